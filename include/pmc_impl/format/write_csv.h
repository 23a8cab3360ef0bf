/* The CSV report: a line for each value, ratio, encoding and problem. */
#ifndef PMCI_FORMAT_WRITE_CSV_H
#define PMCI_FORMAT_WRITE_CSV_H

#include "metrics.h"

/* A spreadsheet takes a cell that starts with one of these for a formula, even inside quotes. */
static PMCI_NOINLINE void pmci_csv_open_text(struct pmci_sink *sink, const char *text)
{
    char first = text[strspn(text, " ")];

    pmci_put(sink, first && strchr("=+-@", first) ? ",\"'" : ",\"");
}

static PMCI_NOINLINE void pmci_csv_text(struct pmci_sink *sink, const char *text)
{
    if (!text) {
        pmci_put(sink, ",");
        return;
    }
    pmci_csv_open_text(sink, text);
    pmci_put_text(sink, text, PMCI_FOR_CSV);
    pmci_put(sink, "\"");
}

/* Names are joined by slashes, so a name's own slashes and backslashes get a backslash. */
static void pmci_csv_path(struct pmci_sink *sink, const struct pmci_row *row)
{
    const struct pmci_row *step = pmci_first_step(row);

    pmci_csv_open_text(sink, step->name);
    for (unsigned depth = 0; depth <= row->depth; depth++, step = step->next_step) {
        const char *name = step->name;

        pmci_put(sink, depth ? "/" : "");
        while (*name) {
            pmci_put(sink, *name == '/' || *name == '\\' ? "\\" : "");
            name = pmci_put_character(sink, name, PMCI_FOR_CSV);
        }
    }
    pmci_put(sink, "\"");
}

static PMCI_NOINLINE void pmci_csv_skip(struct pmci_sink *sink, size_t cells)
{
    while (cells-- > 0)
        pmci_put(sink, ",");
}

/* `count` stands in `calls`. */
static PMCI_NOINLINE void pmci_csv_start_count(struct pmci_sink *sink, const char *record,
                                               const struct pmci_section *section,
                                               const struct pmci_row *row, uint64_t count)
{
    pmci_put(sink, record);
    pmci_put(sink, ",");
    if (section->thread_name)
        pmci_put_number(sink, section->thread);
    else
        pmci_put(sink, "all");
    pmci_csv_path(sink, row);
    pmci_put(sink, ",");
    pmci_put_number(sink, count);
}

static void pmci_csv_start_line(struct pmci_sink *sink, const char *record,
                                const struct pmci_section *section, const struct pmci_row *row)
{
    pmci_csv_start_count(sink, record, section, row, row->calls);
}

static void pmci_csv_describe(struct pmci_sink *sink, const char *name,
                              const struct pmci_report_event *event, const char *unit)
{
    pmci_csv_text(sink, name);
    pmci_csv_text(sink, event->source);
    pmci_put(sink, ",");
    pmci_put(sink, unit);
    pmci_put(sink, ",");
}

static void pmci_csv_event(struct pmci_sink *sink, const struct pmci_report_event *event,
                           const struct pmci_row *row, unsigned index)
{
    const struct pmc_stats *stats = &row->stats[index];

    pmci_csv_describe(sink, event->name, event, event->is_time ? "ns" : "count");
    pmci_put(sink, pmci_status_name(stats->status));
    for (size_t i = 0; i < PMCI_LENGTH(pmci_stats_fields); i++) {
        uint64_t value;

        pmci_put(sink, ",");
        if (pmci_stats_field(row, index, i, &value))
            pmci_put_number(sink, value);
    }
    pmci_put(sink, ",");
    if (stats->status != PMC_UNAVAILABLE)
        pmci_put_decimal(sink, stats->coverage, 6);
    pmci_csv_text(sink, stats->reason);
    pmci_put(sink, "\n");
}

static void pmci_csv_metric(struct pmci_sink *sink, const struct pmci_report *report,
                            const struct pmci_row *row, unsigned index)
{
    struct pmci_ratio ratio = pmci_metric_value(report, row, index);

    pmci_csv_describe(sink, report->metrics[index].name,
                      &report->events[report->metrics[index].numerator], "ratio");
    pmci_put(sink, pmci_status_name(ratio.status));
    pmci_put(sink, ",");
    if (ratio.status <= PMC_SCALED)
        pmci_put_digits(sink, ratio.value, 4);
    pmci_csv_skip(sink, PMCI_LENGTH(pmci_stats_fields));
    pmci_csv_text(sink, ratio.reason);
    pmci_put(sink, "\n");
}

static void pmci_csv_operation(struct pmci_sink *sink, const struct pmci_report_event *event,
                               const struct pmci_row *row, unsigned index)
{
    pmci_csv_describe(sink, event->name, event, event->is_time ? "ns" : "count");
    pmci_put(sink, pmci_status_name(row->stats[index].status));
    pmci_put(sink, ",");
    if (pmci_has_value(&row->stats[index]))
        pmci_put_real(sink, pmci_per_operation(row, index));
    pmci_csv_skip(sink, PMCI_LENGTH(pmci_stats_fields) + 1);
    pmci_put(sink, "\n");
}

/* The rest of a line that has figures only in `total`, `min` and `max`. Each may be NULL. */
static PMCI_NOINLINE void pmci_csv_figures(struct pmci_sink *sink,
                                           const struct pmci_report_event *event,
                                           const uint64_t *total, const struct pmci_range *range,
                                           const char *text)
{
    pmci_csv_describe(sink, event->name, event, event->is_time ? "ns" : "count");
    pmci_csv_skip(sink, 1);
    if (total)
        pmci_put_number(sink, *total);
    pmci_csv_skip(sink, 2);
    if (range)
        pmci_put_number(sink, range->least);
    pmci_csv_skip(sink, 4);
    if (range)
        pmci_put_number(sink, range->most);
    pmci_csv_skip(sink, 3);
    pmci_csv_text(sink, text);
    pmci_put(sink, "\n");
}

/* These are lines of their own, as the columns may not change. */
static void pmci_csv_details(struct pmci_sink *sink, const struct pmci_report_event *event,
                             const struct pmci_section *section, const struct pmci_row *row,
                             unsigned index)
{
    const struct pmci_spread *spread = pmci_spread_of(row, index);
    uint64_t value;

    if (spread) {
        const struct pmci_range range = {spread->runs, spread->least, spread->most};

        pmci_csv_start_line(sink, "spread", section, row);
        pmci_csv_figures(sink, event, NULL, &range, NULL);
    }
    if (row->calls >= PMCI_CALLS_FOR_P999 &&
        pmci_stats_field(row, index, PMCI_P999_FIELD, &value)) {
        pmci_csv_start_line(sink, "p999", section, row);
        pmci_csv_figures(sink, event, &value, NULL, NULL);
    }
    for (int of_ranks = 0; of_ranks <= PMCI_REPEATS_WORK; of_ranks++) {
        const struct pmci_range *range = pmci_range_of(row, index, of_ranks);

        if (!range || (!of_ranks && range->count == 1))
            continue;
        value = pmci_range_mean(range, &row->stats[index]);
        pmci_csv_start_count(sink, of_ranks ? "ranks" : "threads", section, row, range->count);
        pmci_csv_figures(sink, event, &value, range, of_ranks ? row->details[index].slowest : NULL);
    }
}

/* The rest of a line, up to and with `total`. */
static inline void pmci_csv_fact(struct pmci_sink *sink, const char *name, const char *unit,
                                 double value)
{
    pmci_csv_text(sink, name);
    pmci_put(sink, ",,");
    pmci_put(sink, unit);
    pmci_put(sink, ",,");
    pmci_put_real(sink, value);
}

static inline void pmci_csv_comparison(struct pmci_sink *sink,
                                       const struct pmci_comparison *comparison)
{
    pmci_csv_fact(sink, comparison->event, "ratio", comparison->ratio);
    pmci_csv_skip(sink, 2);
    if (comparison->has_interval)
        pmci_put_real(sink, comparison->low);
    pmci_csv_skip(sink, 4);
    if (comparison->has_interval)
        pmci_put_real(sink, comparison->high);
    pmci_csv_skip(sink, 3);
    pmci_csv_text(sink, comparison->baseline);
    pmci_put(sink, "\n");
}

static inline void pmci_csv_facts(struct pmci_sink *sink, const struct pmci_section *section,
                                  const struct pmci_row *row)
{
    const struct pmci_bench_facts *facts = row->facts;

    for (unsigned i = 0; i < facts->figure_count + (unsigned)facts->has_cpu_ns; i++) {
        pmci_csv_start_line(sink, i < facts->figure_count ? "counter" : "cpu", section, row);
        if (i < facts->figure_count)
            pmci_csv_fact(sink, facts->figures[i].name, "", facts->figures[i].value);
        else
            pmci_csv_fact(sink, "cpu_time", "ns", facts->cpu_ns);
        pmci_csv_skip(sink, PMCI_LENGTH(pmci_stats_fields) + 1);
        pmci_put(sink, "\n");
    }
    if (facts->comparison.baseline) {
        pmci_csv_start_line(sink, "relative", section, row);
        pmci_csv_comparison(sink, &facts->comparison);
    }
}

static void pmci_csv_region(struct pmci_sink *sink, const struct pmci_report *report,
                            const struct pmci_section *section, const struct pmci_row *row)
{
    for (unsigned i = 0; i < report->event_count; i++) {
        pmci_csv_start_line(sink, "event", section, row);
        pmci_csv_event(sink, &report->events[i], row, i);
        pmci_csv_details(sink, &report->events[i], section, row, i);
    }
    for (unsigned i = 0; pmci_is_benchmark(row) && i < report->event_count; i++) {
        pmci_csv_start_line(sink, "operation", section, row);
        pmci_csv_operation(sink, &report->events[i], row, i);
    }
    if (pmci_facts_of_row(row))
        pmci_csv_facts(sink, section, row);
    for (unsigned i = 0; i < report->metric_count; i++) {
        pmci_csv_start_line(sink, "metric", section, row);
        pmci_csv_metric(sink, report, row, i);
    }
}

static void pmci_csv_problem(struct pmci_sink *sink, const struct pmci_report_problem *problem)
{
    pmci_put(sink, "problem,all,,");
    pmci_put_number(sink, problem->count);
    pmci_csv_text(sink, problem->kind);
    pmci_csv_skip(sink, PMCI_LENGTH(pmci_stats_fields) + 4);
    pmci_csv_text(sink, problem->message);
    pmci_put(sink, "\n");
}

/* What an event is. A scale stands in `total`. */
static void pmci_csv_definition(struct pmci_sink *sink, const struct pmci_report_event *event)
{
    if (!event->encoding)
        return;
    pmci_put(sink, "encoding,all");
    pmci_csv_text(sink, event->encoding);
    pmci_put(sink, ",");
    pmci_csv_text(sink, event->name);
    pmci_csv_text(sink, event->source);
    pmci_csv_text(sink, event->scale_unit);
    pmci_csv_skip(sink, 2);
    if (event->scale > 0)
        pmci_put_scientific(sink, event->scale);
    pmci_csv_skip(sink, PMCI_LENGTH(pmci_stats_fields));
    pmci_csv_text(sink, event->meaning);
    pmci_put(sink, "\n");
}

static void pmci_write_csv(struct pmci_sink *sink, const struct pmci_report *report)
{
    pmci_put(sink, "record,thread,path,calls,name,source,unit,status");
    for (size_t i = 0; i < PMCI_LENGTH(pmci_stats_fields); i++) {
        pmci_put(sink, ",");
        pmci_put(sink, pmci_stats_fields[i].name);
    }
    pmci_put(sink, ",coverage,reason\n");
    for (size_t i = 0; i < report->section_count; i++) {
        const struct pmci_section *section = &report->sections[i];

        for (size_t row = 0; row < section->size; row++) {
            if (section->rows[row].stats)
                pmci_csv_region(sink, report, section, &section->rows[row]);
        }
    }
    for (unsigned i = 0; i < report->event_count; i++)
        pmci_csv_definition(sink, &report->events[i]);
    for (size_t i = 0; i < report->problem_count; i++)
        pmci_csv_problem(sink, &report->problems[i]);
}

#endif
