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
    pmci_json_key(sink, ", ", key);
    pmci_put_decimal(sink, number, 4);
}

/* The format has no place for a status, so only exact values are given. Readers want
 * `cpu_time` beside `real_time`; it is the wall time too, unless task-clock was counted. */
static void pmci_google_benchmark(struct pmci_sink *sink, const struct pmci_report *report,
                                  const struct pmci_row *row)
{
    double ns = pmci_per_operation_of(report, row, "time");
    double cpu_ns = pmci_per_operation_of(report, row, "task-clock");

    pmci_google_name(sink, "{", "name", row);
    pmci_google_name(sink, ", ", "run_name", row);
    pmci_put(sink, ", \"run_type\": \"iteration\", \"repetitions\": 1, \"threads\": 1");
    pmci_json_number(sink, "iterations", row->operations);
    if (ns >= 0) {
        pmci_google_number(sink, "real_time", ns);
        pmci_google_number(sink, "cpu_time", cpu_ns >= 0 ? cpu_ns : ns);
    }
    pmci_json_text(sink, ", ", "time_unit", "ns");
    if (ns > 0 && row->items)
        pmci_google_number(sink, "items_per_second", (double)row->items * 1e9 / ns);
    if (ns > 0 && row->bytes)
        pmci_google_number(sink, "bytes_per_second", (double)row->bytes * 1e9 / ns);
    for (unsigned i = 0; i < report->event_count; i++) {
        if (row->stats[i].status == PMC_EXACT && !report->events[i].is_time)
            pmci_google_number(sink, report->events[i].name, pmci_per_operation(row, i));
    }
    if (pmci_is_simulated(&report->events[0]) || report->cache_model)
        pmci_json_text(sink, ", ", "label", "simulated");
    pmci_put(sink, "}");
}

static void pmci_write_google(struct pmci_sink *sink, const struct pmci_report *report)
{
    const struct pmci_section *all = &report->sections[0];
    size_t written = 0;

    pmci_json_text(sink, "{\n  \"context\": {", "library_version", "pmc " PMC_VERSION);
    pmci_json_text(sink, ", ", "cpu", report->cpu);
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
