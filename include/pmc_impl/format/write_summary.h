/* The summary table: a row for each region, and a column for each event. */
#ifndef PMCI_FORMAT_WRITE_SUMMARY_H
#define PMCI_FORMAT_WRITE_SUMMARY_H

#include "write_ranges.h"

enum {
    PMCI_SHORTEST_CALL_NS = 100 /* a few steps of the coarsest clock that is read by its ticks */
};

static PMCI_COLD void pmci_put_total(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                     const struct pmci_row *row, const struct pmci_column *column)
{
    if (row)
        pmci_put_marked_total(sink, sheet, column->event, &row->stats[column->event]);
    else
        pmci_put_event_name(sink, sheet, column->event);
}

/* At the top, the whole process stands in for the parent. It is the first row, if it is there. */
static const struct pmci_row *pmci_whole_of(const struct pmci_section *section,
                                            const struct pmci_row *row)
{
    const struct pmci_row *first = section->rows;

    if (row->parent || row == first)
        return row->parent;
    return PMCI_REPEATS_WORK && strcmp(first->name, PMCI_PROCESS_REGION) == 0 ? first : NULL;
}

static PMCI_COLD void pmci_put_share(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                     const struct pmci_row *row, const struct pmci_column *column)
{
    const struct pmci_row *parent = row ? pmci_whole_of(sheet->table.section, row) : NULL;
    const struct pmc_stats *whole = parent && parent->stats ? &parent->stats[column->event] : NULL;
    const struct pmc_stats *part = row ? &row->stats[column->event] : NULL;
    double percent;

    pmci_put(sink, row ? "" : "share");
    if (!whole || !pmci_has_value(whole) || !pmci_has_value(part) || whole->total == 0)
        return;
    percent = 100 * pmci_quotient(part->total, whole->total);
    if (whole->status == PMC_SCALED || part->status == PMC_SCALED)
        pmci_put_term(sink, sheet, PMCI_TERM_INEXACT);
    if (percent > 0 && percent < 0.05)
        pmci_put_text(sink, "<0.1", sheet->table.escape);
    else
        pmci_put_decimal(sink, percent, percent < 99.95);
    pmci_put(sink, "%");
}

/* From the least total to the greatest, as a share of the median. */
static PMCI_COLD void pmci_put_spread(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                      const struct pmci_row *row, const struct pmci_column *column)
{
    const struct pmci_spread *spread = row ? pmci_spread_of(row, column->event) : NULL;
    double percent;

    pmci_put(sink, row ? "" : "spread");
    if (!spread)
        return;
    percent = 100 * (double)(spread->most - spread->least) /
              (double)pmci_max(row->stats[column->event].total, 1);
    if (percent <= 0)
        pmci_put(sink, "0");
    else if (percent < 0.01)
        pmci_put_text(sink, "<0.01", sheet->table.escape);
    else
        pmci_put_briefly(sink, percent);
    pmci_put(sink, "%");
}

static PMCI_COLD void pmci_put_unevenness(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                          const struct pmci_row *row,
                                          const struct pmci_column *column)
{
    const struct pmci_range *range = row ? pmci_range_of(row, column->event, 0) : NULL;

    if (!row)
        pmci_put_term(sink, sheet, PMCI_TERM_UNEVEN);
    else if (range && range->count > 1)
        pmci_put_imbalance(sink, range, &row->stats[column->event]);
}

static int pmci_is_ipc(const struct pmci_report_metric *metric)
{
    return !metric->is_share && metric->factor <= 1;
}

static PMCI_COLD void pmci_put_metric(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                      const struct pmci_row *row, const struct pmci_column *column)
{
    const struct pmci_report_metric *metric = &sheet->table.report->metrics[column->item];
    struct pmci_ratio ratio;

    if (!row) {
        if (sheet->style == PMCI_IN_FULL || pmci_is_ipc(metric))
            pmci_put_text(sink, metric->heading, sheet->table.escape);
        else if (metric->is_share)
            pmci_put(sink, "ratio");
        else
            pmci_put_term(sink, sheet, PMCI_TERM_MPKI);
        return;
    }
    ratio = pmci_metric_value(sheet->table.report, row, column->item);
    if (ratio.status > PMC_SCALED) {
        pmci_put(sink, "-");
        return;
    }
    if (ratio.status == PMC_SCALED)
        pmci_put_term(sink, sheet, PMCI_TERM_INEXACT);
    pmci_put_briefly(sink, metric->is_share ? 100 * ratio.value : ratio.value);
    pmci_put(sink, metric->is_share ? "%" : "");
}

/* What has been subtracted may be as much as what is left, since it is known almost exactly. */
static int pmci_is_too_short(const struct pmci_report_event *event, const struct pmc_stats *stats)
{
    if (!pmci_has_value(stats))
        return 0;
    if (event->is_time && stats->total / PMCI_SHORTEST_CALL_NS < stats->calls)
        return 1;
    return stats->overhead > (event->is_corrected ? stats->total : stats->total / 4);
}

static PMCI_COLD void pmci_put_marks(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                     const struct pmci_row *row, const struct pmci_column *column)
{
    const struct pmci_report *report = sheet->table.report;
    int is_short = 0;

    (void)column;
    if (!row)
        return;
    for (unsigned i = 0; i < report->event_count; i++)
        is_short |=
            sheet->cost_events >> i & 1 && pmci_is_too_short(&report->events[i], &row->stats[i]);
    if (is_short && !pmci_is_benchmark(row))
        pmci_put_term(sink, sheet, PMCI_TERM_SHORT);
    if (row->other_threads)
        pmci_put_term(sink, sheet,
                      strcmp(row->other_threads, PMCI_THREADS_EXCLUDED) == 0 ? PMCI_TERM_EXCLUDED
                                                                             : PMCI_TERM_INCLUDED);
}

/* A ratio of misses follows those, and IPC the later of its two events. */
static void pmci_summary_add_metrics(struct pmci_sheet *sheet, unsigned event)
{
    const struct pmci_report *report = sheet->table.report;

    for (unsigned i = 0; i < report->metric_count; i++) {
        const struct pmci_report_metric *metric = &report->metrics[i];
        int is_ipc = pmci_is_ipc(metric);

        if (event == pmci_max(metric->numerator, is_ipc ? metric->denominator : 0) &&
            !report->events[metric->numerator].reason &&
            !report->events[metric->denominator].reason)
            pmci_sheet_add(sheet, pmci_put_metric, event, i,
                           is_ipc || metric->is_share ? PMCI_FOLLOWS : PMCI_DISPENSABLE);
    }
}

static int pmci_runs_differ(const struct pmci_section *section, unsigned event)
{
    for (const struct pmci_row *row = section->rows; row < section->rows + section->size; row++) {
        const struct pmci_spread *spread = row->stats ? pmci_spread_of(row, event) : NULL;

        if (spread && spread->least != spread->most)
            return 1;
    }
    return 0;
}

/* The share and the threads' balance are those of the first event. A region with few misses may
 * well be long, so only time, cycles and instructions can show it to be short. */
static void pmci_put_summary(struct pmci_sink *sink, struct pmci_sheet *sheet)
{
    const struct pmci_report *report = sheet->table.report;

    pmci_sheet_add(sheet, pmci_put_calls, 0, 0, PMCI_MAY_LEAD);
    for (unsigned i = 0; i < report->event_count; i++) {
        unsigned role = pmci_facts_of(report->events[i].name).role;
        int is_first = sheet->count == 1;

        if (!pmci_event_is_shown(report, i))
            continue;
        if (report->events[i].is_time || role == PMCI_CYCLES || role == PMCI_SIM_INSTRUCTIONS)
            sheet->cost_events |= 1U << i;
        pmci_sheet_add(sheet, pmci_put_total, i, 0, PMCI_MAY_LEAD);
        if (PMCI_REPEATS_WORK && (is_first || pmci_runs_differ(sheet->table.section, i)))
            pmci_sheet_add(sheet, pmci_put_spread, i, 0, PMCI_FOLLOWS);
        if (is_first)
            pmci_sheet_add(sheet, pmci_put_share, i, 0, PMCI_FOLLOWS);
        if (is_first && pmci_has_ranges(sheet->table.section, i, 0))
            pmci_sheet_add(sheet, pmci_put_unevenness, i, 0, PMCI_FOLLOWS);
        pmci_summary_add_metrics(sheet, i);
    }
    sheet->put_title = pmci_put_region_title;
    sheet->put_remark = pmci_put_marks;
    sheet->may_round = !report->shows_details;
    pmci_sheet_put(sink, sheet);
}

#endif
