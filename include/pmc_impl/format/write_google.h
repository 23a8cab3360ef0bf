/* A report's benchmarks in Google Benchmark's JSON, for the dashboards that read that. */
#ifndef PMCI_FORMAT_WRITE_GOOGLE_H
#define PMCI_FORMAT_WRITE_GOOGLE_H

#include "write_json.h"

static void pmci_google_name(struct pmci_sink *sink, const char *before, const char *key,
                             const struct pmci_row *row)
{
    pmci_json_key(sink, before, key);
    for (unsigned depth = 0; depth <= row->depth; depth++) {
        pmci_put(sink, depth ? "/" : "\"");
        pmci_put_text(sink, pmci_row_at_depth(row, depth)->name, PMCI_FOR_JSON);
    }
    pmci_put(sink, "\"");
}

static void pmci_google_number(struct pmci_sink *sink, const char *key, double number)
{
    pmci_json_real(sink, ", ", key, number);
}

/* One whose name the format or an event has gets a prefix. */
static void pmci_google_figure(struct pmci_sink *sink, const struct pmci_report *report,
                               const struct pmci_bench_figure *figure)
{
    static const char *const keys[] = {"name",        "run_name",         "run_type",
                                       "repetitions", "threads",          "iterations",
                                       "real_time",   "cpu_time",         "time_unit",
                                       "label",       "items_per_second", "bytes_per_second"};
    int is_taken = pmci_report_event_named(report, figure->name) >= 0;

    for (size_t i = 0; i < PMCI_LENGTH(keys); i++)
        is_taken |= strcmp(keys[i], figure->name) == 0;
    pmci_put(sink, is_taken ? ", \"counter:" : ", \"");
    pmci_put_text(sink, figure->name, PMCI_FOR_JSON);
    pmci_put(sink, "\": ");
    pmci_put_real(sink, figure->value);
}

/* The format has no place for a status, so only exact values are given. Readers want
 * `cpu_time` beside `real_time`; where that is not known, it is the wall time too. */
static void pmci_google_benchmark(struct pmci_sink *sink, const struct pmci_report *report,
                                  const struct pmci_row *row)
{
    double ns = pmci_per_operation_of(report, row, "time");
    double cpu_ns = pmci_per_operation_of(report, row, "task-clock");
    double in_a_second = pmci_operations_in_a_second(report, row);

    if (cpu_ns < 0 && row->facts && row->facts->has_cpu_ns)
        cpu_ns = row->facts->cpu_ns;
    pmci_google_name(sink, "{", "name", row);
    pmci_google_name(sink, ", ", "run_name", row);
    pmci_put(sink, ", \"run_type\": \"iteration\", \"repetitions\": 1");
    pmci_json_number(sink, "threads", row->facts ? row->facts->threads : 1);
    pmci_json_number(sink, "iterations", row->operations);
    if (ns >= 0) {
        pmci_google_number(sink, "real_time", ns);
        pmci_google_number(sink, "cpu_time", cpu_ns >= 0 ? cpu_ns : ns);
    }
    pmci_json_text(sink, ", ", "time_unit", "ns");
    if (ns > 0 && row->items)
        pmci_google_number(sink, "items_per_second", (double)row->items * in_a_second);
    if (ns > 0 && row->bytes)
        pmci_google_number(sink, "bytes_per_second", (double)row->bytes * in_a_second);
    for (unsigned i = 0; i < report->event_count; i++) {
        if (row->stats[i].status == PMC_EXACT && !report->events[i].is_time)
            pmci_google_number(sink, report->events[i].name, pmci_per_operation(row, i));
    }
    for (unsigned i = 0; row->facts && i < row->facts->figure_count; i++)
        pmci_google_figure(sink, report, &row->facts->figures[i]);
    if (pmci_is_simulated(&report->events[0]) || report->cache_model)
        pmci_json_text(sink, ", ", "label", "simulated");
    pmci_put(sink, "}");
}

/* A CPU with two levels has its second as the last. How many CPUs share one is not known. */
static void pmci_google_caches(struct pmci_sink *sink, const uint64_t *sizes)
{
    pmci_put(sink, ", \"caches\": [");
    for (unsigned i = 0; i < 3 && sizes[i] && (i == 0 || sizes[i] != sizes[i - 1]); i++) {
        pmci_json_text(sink, i ? ", {" : "{", "type", i ? "Unified" : "Data");
        pmci_json_number(sink, "level", i + 1);
        pmci_json_number(sink, "size", sizes[i]);
        pmci_put(sink, ", \"num_sharing\": 0}");
    }
    pmci_put(sink, "]");
}

static void pmci_write_google(struct pmci_sink *sink, const struct pmci_report *report)
{
    const struct pmci_section *all = &report->sections[0];
    size_t written = 0;

    pmci_json_text(sink, "{\n  \"context\": {", "library_version", "pmc " PMC_VERSION);
    pmci_json_text(sink, ", ", "cpu", report->cpu);
    pmci_google_caches(sink, report->cache_sizes);
    pmci_put(sink, ", \"json_schema_version\": 1},\n  \"benchmarks\": [");
    for (const struct pmci_row *row = all->rows; row < all->rows + all->size; row++) {
        if (row->operations) {
            pmci_json_item(sink, written++, 4);
            pmci_google_benchmark(sink, report, row);
        }
    }
    pmci_json_end_list(sink, written, 2);
    pmci_put(sink, "\n}\n");
}

#endif
