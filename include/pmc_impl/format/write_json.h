/* The JSON report. One event of one region is one line, so that two reports diff well. */
#ifndef PMCI_FORMAT_WRITE_JSON_H
#define PMCI_FORMAT_WRITE_JSON_H

#include "metrics.h"

static void pmci_json_string(struct pmci_sink *sink, const char *text)
{
    pmci_put(sink, text ? "\"" : "null");
    if (text) {
        pmci_put_text(sink, text, PMCI_FOR_JSON);
        pmci_put(sink, "\"");
    }
}

static void pmci_json_key(struct pmci_sink *sink, const char *before, const char *key)
{
    pmci_put(sink, before);
    pmci_json_string(sink, key);
    pmci_put(sink, ": ");
}

static PMCI_NOINLINE void pmci_json_text(struct pmci_sink *sink, const char *before,
                                         const char *key, const char *text)
{
    pmci_json_key(sink, before, key);
    pmci_json_string(sink, text);
}

static PMCI_NOINLINE void pmci_json_number(struct pmci_sink *sink, const char *key, uint64_t number)
{
    pmci_json_key(sink, ", ", key);
    pmci_put_number(sink, number);
}

/* Starts the line of the item that `before` others precede. */
static void pmci_json_item(struct pmci_sink *sink, size_t before, size_t indent)
{
    pmci_put(sink, before ? ",\n" : "\n");
    pmci_put_spaces(sink, indent);
}

static void pmci_json_end_list(struct pmci_sink *sink, size_t items, size_t indent)
{
    if (items)
        pmci_json_item(sink, 0, indent);
    pmci_put(sink, "]");
}

/* As [bucket, calls] pairs. */
static void pmci_json_histogram(struct pmci_sink *sink, const struct pmci_tally *tally)
{
    const char *opening = "[";

    pmci_put(sink, ", \"histogram\": [");
    for (uint64_t i = pmci_bucket_of(tally->min); i <= pmci_bucket_of(tally->max); i++) {
        if (*pmci_bucket_at(tally->origin, i) == 0)
            continue;
        pmci_put(sink, opening);
        pmci_put_number(sink, i);
        pmci_put(sink, ", ");
        pmci_put_number(sink, *pmci_bucket_at(tally->origin, i));
        pmci_put(sink, "]");
        opening = ", [";
    }
    pmci_put(sink, "]");
}

static void pmci_json_spread(struct pmci_sink *sink, const struct pmci_spread *spread)
{
    pmci_put(sink, ", \"spread\": {\"runs\": ");
    pmci_put_number(sink, spread->runs);
    pmci_json_number(sink, "least", spread->least);
    pmci_json_number(sink, "most", spread->most);
    if (spread->has_interval) {
        pmci_json_number(sink, "low", spread->low);
        pmci_json_number(sink, "high", spread->high);
    }
    pmci_put(sink, "}");
}

static PMCI_NOINLINE void pmci_json_field(struct pmci_sink *sink, const struct pmci_row *row,
                                          unsigned event, size_t field, const char *key)
{
    uint64_t value;

    pmci_json_key(sink, ", ", key);
    if (pmci_stats_field(row, event, field, &value))
        pmci_put_number(sink, value);
    else
        pmci_put(sink, "null");
}

static void pmci_json_range(struct pmci_sink *sink, const struct pmci_row *row, unsigned event,
                            int of_ranks)
{
    const struct pmci_range *range = pmci_range_of(row, event, of_ranks);

    if (!range || (!of_ranks && range->count == 1))
        return;
    pmci_put(sink, of_ranks ? ", \"by_rank\": {\"count\": " : ", \"by_thread\": {\"count\": ");
    pmci_put_number(sink, range->count);
    pmci_json_number(sink, "least", range->least);
    pmci_json_number(sink, "mean", pmci_range_mean(range, &row->stats[event]));
    pmci_json_number(sink, "most", range->most);
    if (of_ranks)
        pmci_json_text(sink, ", ", "slowest", row->details[event].slowest);
    pmci_put(sink, "}");
}

static void pmci_json_stats(struct pmci_sink *sink, const struct pmci_report *report,
                            const struct pmci_row *row, unsigned event)
{
    const struct pmc_stats *stats = &row->stats[event];
    const struct pmci_spread *spread = pmci_spread_of(row, event);

    pmci_json_text(sink, "{", "status", pmci_status_name(stats->status));
    for (size_t i = 0; i < (report->is_brief ? 2 : PMCI_LENGTH(pmci_stats_fields)); i++)
        pmci_json_field(sink, row, event, i, pmci_stats_fields[i].name);
    if (!report->is_brief) {
        pmci_json_field(sink, row, event, PMCI_P999_FIELD, "p999");
        pmci_json_range(sink, row, event, 0);
        pmci_json_range(sink, row, event, 1);
    }
    if (stats->status == PMC_SCALED || stats->status == PMC_NOT_COUNTED) {
        pmci_json_key(sink, ", ", "coverage");
        pmci_put_decimal(sink, stats->coverage, 6);
    }
    if (stats->reason)
        pmci_json_text(sink, ", ", "reason", stats->reason);
    if (spread && !(report->is_brief && spread->least == spread->most))
        pmci_json_spread(sink, spread);
    if (row->tallies && row->tallies[event].origin && stats->samples > 0)
        pmci_json_histogram(sink, &row->tallies[event]);
    pmci_put(sink, "}");
}

static void pmci_json_metrics(struct pmci_sink *sink, const struct pmci_report *report,
                              const struct pmci_row *row)
{
    const char *before = "}, \"metric_reasons\": {";

    pmci_put(sink, ", \"metrics\": {");
    for (unsigned i = 0; i < report->metric_count; i++) {
        struct pmci_ratio ratio = pmci_metric_value(report, row, i);

        pmci_json_key(sink, i ? ", " : "", report->metrics[i].name);
        if (ratio.status <= PMC_SCALED)
            pmci_put_digits(sink, ratio.value, 4);
        else
            pmci_put(sink, "null");
    }
    for (unsigned i = 0; i < report->metric_count; i++) {
        const char *reason = pmci_metric_value(report, row, i).reason;

        if (reason) {
            pmci_json_text(sink, before, report->metrics[i].name, reason);
            before = ", ";
        }
    }
    pmci_put(sink, "}");
}

static inline void pmci_json_real(struct pmci_sink *sink, const char *before, const char *key,
                                  double value)
{
    pmci_json_key(sink, before, key);
    pmci_put_real(sink, value);
}

static inline void pmci_json_facts(struct pmci_sink *sink, const struct pmci_bench_facts *facts)
{
    const struct pmci_comparison *comparison = &facts->comparison;

    pmci_put(sink, ", \"benchmark\": {\"threads\": ");
    pmci_put_number(sink, facts->threads);
    if (facts->has_cpu_ns)
        pmci_json_real(sink, ", ", "cpu_time", facts->cpu_ns);
    for (unsigned i = 0; i < facts->figure_count; i++)
        pmci_json_real(sink, i ? ", " : ", \"counters\": {", facts->figures[i].name,
                       facts->figures[i].value);
    pmci_put(sink, facts->figure_count ? "}" : "");
    if (comparison->baseline) {
        pmci_json_text(sink, ", \"relative\": {", "baseline", comparison->baseline);
        pmci_json_text(sink, ", ", "event", comparison->event);
        pmci_json_real(sink, ", ", "ratio", comparison->ratio);
    }
    if (comparison->has_interval) {
        pmci_json_real(sink, ", ", "low", comparison->low);
        pmci_json_real(sink, ", ", "high", comparison->high);
    }
    pmci_put(sink, comparison->baseline ? "}}" : "}");
}

static void pmci_json_region(struct pmci_sink *sink, const struct pmci_report *report,
                             const struct pmci_row *row, size_t indent)
{
    const struct pmci_row *step = pmci_first_step(row);

    pmci_put(sink, "{\"path\": [");
    for (unsigned depth = 0; depth <= row->depth; depth++, step = step->next_step) {
        pmci_put(sink, depth ? ", " : "");
        pmci_json_string(sink, step->name);
    }
    pmci_put(sink, "]");
    pmci_json_number(sink, "calls", row->calls);
    if (row->threads && !report->is_brief)
        pmci_json_number(sink, "thread_count", row->threads);
    if (row->other_threads)
        pmci_json_text(sink, ", ", "other_threads", row->other_threads);
    if (pmci_is_benchmark(row))
        pmci_json_number(sink, "operations", row->operations);
    if (row->items)
        pmci_json_number(sink, "items", row->items);
    if (row->bytes)
        pmci_json_number(sink, "bytes", row->bytes);
    if (pmci_facts_of_row(row) && !report->is_brief)
        pmci_json_facts(sink, row->facts);
    pmci_put(sink, ", \"events\": {");
    for (unsigned i = 0; i < report->event_count; i++) {
        pmci_json_item(sink, i, indent + 2);
        pmci_json_key(sink, "", report->events[i].name);
        pmci_json_stats(sink, report, row, i);
    }
    pmci_json_item(sink, 0, indent);
    pmci_put(sink, "}");
    if (!report->is_brief)
        pmci_json_metrics(sink, report, row);
    if (report->put_more)
        report->put_more(sink, report, row);
    pmci_put(sink, "}");
}

static void pmci_json_regions(struct pmci_sink *sink, const struct pmci_report *report,
                              const struct pmci_section *section, size_t indent)
{
    size_t written = 0;

    pmci_put(sink, "\"regions\": [");
    for (size_t i = 0; i < section->size; i++) {
        if (section->rows[i].stats) {
            pmci_json_item(sink, written++, indent + 2);
            pmci_json_region(sink, report, &section->rows[i], indent + 2);
        }
    }
    pmci_json_end_list(sink, written, indent);
}

static void pmci_json_events(struct pmci_sink *sink, const struct pmci_report *report)
{
    pmci_put(sink, ",\n  \"events\": [");
    for (unsigned i = 0; i < report->event_count; i++) {
        const struct pmci_report_event *event = &report->events[i];

        pmci_json_item(sink, i, 4);
        pmci_json_text(sink, "{", "name", event->name);
        pmci_json_text(sink, ", ", "unit", event->is_time ? "ns" : "count");
        pmci_json_text(sink, ", ", "source", event->source);
        pmci_json_text(sink, ", ", "read", event->read);
        pmci_json_key(sink, ", ", "overhead_subtracted");
        pmci_put(sink, event->is_corrected ? "true" : "false");
        pmci_json_text(sink, ", ", "encoding", event->encoding);
        pmci_json_text(sink, ", ", "meaning", event->meaning);
        if (event->matches_accesses && pmci_accesses_of(pmci_facts_of(event->name).role))
            pmci_put(sink, ", \"matches_accesses\": true");
        if (event->scale > 0) {
            pmci_json_key(sink, ", ", "scale");
            pmci_put_scientific(sink, event->scale);
            pmci_json_text(sink, ", ", "scale_unit", event->scale_unit);
        }
        if (event->reason)
            pmci_json_text(sink, ", ", "reason", event->reason);
        pmci_put(sink, "}");
    }
    pmci_json_end_list(sink, report->event_count, 2);
}

static void pmci_json_threads(struct pmci_sink *sink, const struct pmci_report *report)
{
    pmci_put(sink, ",\n  \"threads\": [");
    for (size_t i = 1; i < report->section_count; i++) {
        const struct pmci_section *section = &report->sections[i];

        pmci_json_item(sink, i - 1, 4);
        pmci_json_text(sink, "{", "name", section->thread_name);
        pmci_json_number(sink, "thread", section->thread);
        pmci_json_number(sink, "tid", (uint64_t)section->thread_id);
        pmci_put(sink, ", ");
        pmci_json_regions(sink, report, section, 4);
        pmci_put(sink, "}");
    }
    pmci_json_end_list(sink, report->section_count - 1, 2);
}

static void pmci_json_problems(struct pmci_sink *sink, const struct pmci_report *report)
{
    pmci_put(sink, ",\n  \"problems\": [");
    for (size_t i = 0; i < report->problem_count; i++) {
        pmci_json_item(sink, i, 4);
        pmci_json_text(sink, "{", "kind", report->problems[i].kind);
        pmci_json_number(sink, "count", report->problems[i].count);
        pmci_json_text(sink, ", ", "message", report->problems[i].message);
        pmci_put(sink, "}");
    }
    pmci_json_end_list(sink, report->problem_count, 2);
}

static void pmci_write_json(struct pmci_sink *sink, const struct pmci_report *report)
{
    pmci_put(sink, "{\n  \"format\": \"pmc-report\",\n  \"version\": 1,\n  \"machine\": ");
    pmci_json_text(sink, "{", "architecture", report->architecture);
    pmci_json_text(sink, ", ", "cpu", report->cpu[0] ? report->cpu : NULL);
    pmci_json_text(sink, ", ", "kernel", report->kernel[0] ? report->kernel : NULL);
    pmci_json_text(sink, ", ", "compiler", report->compiler);
    pmci_json_text(sink, ", ", "libc", report->libc);
    if (report->cache_model)
        pmci_json_text(sink, ", ", "cache_model", report->cache_model);
    for (size_t i = 0; PMCI_REPEATS_WORK && report->cache_sizes[0] && !report->is_brief && i < 3;
         i++) {
        pmci_put(sink, i ? ", " : ", \"cache_sizes\": [");
        pmci_put_number(sink, report->cache_sizes[i]);
        pmci_put(sink, i == 2 ? "]" : "");
    }
    if (report->host[0] && !report->is_brief)
        pmci_json_text(sink, ", ", "host", report->host);
    pmci_put(sink, report->rank ? "},\n  \"rank\": " : "}");
    pmci_put(sink, report->rank ? report->rank : "");
    if (report->put_more)
        report->put_more(sink, report, NULL);
    pmci_put(sink, ",\n  \"runs\": ");
    pmci_put_number(sink, pmci_max(report->runs, 1));
    pmci_put(sink, ",\n  \"thread_count\": ");
    pmci_put_number(sink, report->threads);
    pmci_json_events(sink, report);
    pmci_put(sink, ",\n  ");
    pmci_json_regions(sink, report, &report->sections[0], 2);
    if (report->section_count > 1)
        pmci_json_threads(sink, report);
    pmci_json_problems(sink, report);
    pmci_put(sink, "\n}\n");
}

#endif
