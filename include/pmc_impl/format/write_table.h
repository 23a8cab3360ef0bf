/* The report for people, on a terminal or in Markdown: the tree of regions once for each event. */
#ifndef PMCI_FORMAT_WRITE_TABLE_H
#define PMCI_FORMAT_WRITE_TABLE_H

#include "write_benchmarks.h"
#include "write_ranges.h"

/* After the name and the calls come the fields of a value, but for `raw`, and then the spread of
 * repeated runs and a note. */
enum {
    PMCI_FIRST_FIELD_COLUMN = 2,
    PMCI_P999_COLUMN = PMCI_FIRST_FIELD_COLUMN + 6,
    PMCI_SPREAD_COLUMN = PMCI_FIRST_FIELD_COLUMN + PMCI_LENGTH(pmci_stats_fields),
    PMCI_OVERHEAD_COLUMN = PMCI_SPREAD_COLUMN - 1,
    PMCI_NOTE_COLUMN = PMCI_SPREAD_COLUMN + 1
};

static size_t pmci_field_in_column(unsigned column)
{
    if (column == PMCI_P999_COLUMN)
        return PMCI_P999_FIELD;
    return column - PMCI_FIRST_FIELD_COLUMN - (column > PMCI_P999_COLUMN);
}

/* Whether the total is just what was counted, with nothing added for the time that was missed. */
static int pmci_is_unscaled(const struct pmci_report_event *event, const struct pmc_stats *stats)
{
    return stats->total + (event->is_corrected ? stats->overhead : 0) == stats->raw;
}

static void pmci_put_note(struct pmci_sink *sink, const struct pmci_report_event *event,
                          const struct pmci_row *row, unsigned index)
{
    const struct pmc_stats *stats = &row->stats[index];

    if (row->other_threads && pmci_has_value(stats)) {
        pmci_put(sink, "other threads ");
        pmci_put(sink, row->other_threads);
        pmci_put(sink, stats->status == PMC_SCALED ? "; " : "");
    }
    if (stats->status == PMC_SCALED && stats->coverage >= 1) {
        pmci_put(sink, "doubtful");
    } else if (stats->status == PMC_SCALED) {
        double percent = stats->coverage * 100;

        pmci_put(sink, pmci_is_unscaled(event, stats) ? "covers " : "scaled from ");
        pmci_put_decimal(sink, percent > 99.9 ? 99.9 : percent, 1);
        pmci_put(sink, "%");
    } else if (!pmci_has_value(stats)) {
        pmci_put(sink, stats->calls ? "not counted" : "no call has ended");
    }
}

/* From the least total to the greatest, as a share of the median. */
static void pmci_put_spread(struct pmci_sink *sink, const struct pmci_row *row, unsigned event)
{
    const struct pmci_spread *spread = pmci_spread_of(row, event);
    double percent;

    if (!spread)
        return;
    percent =
        100 * (double)(spread->most - spread->least) / (double)pmci_max(row->stats[event].total, 1);
    pmci_put(sink, percent > 0 && percent < 0.01 ? "<" : "");
    pmci_put_decimal(sink, percent > 0 && percent < 0.01 ? 0.01 : percent, percent > 0 ? 2 : 0);
    pmci_put(sink, "%");
}

static void pmci_put_event_heading(struct pmci_sink *sink, const struct pmci_table *table,
                                   unsigned column)
{
    if (column == 0)
        pmci_put_title_cell(sink, table, table->report->events[table->event].name, table->event);
    else if (column < PMCI_FIRST_FIELD_COLUMN)
        pmci_put(sink, "calls");
    else if (column == PMCI_P999_COLUMN)
        pmci_put(sink, "p99.9");
    else if (column < PMCI_SPREAD_COLUMN)
        pmci_put(sink, pmci_stats_fields[pmci_field_in_column(column)].name);
    else if (column == PMCI_SPREAD_COLUMN)
        pmci_put(sink, "spread");
}

static void pmci_put_field(struct pmci_sink *sink, const struct pmci_table *table,
                           const struct pmci_row *row, unsigned column)
{
    const struct pmci_report_event *event = &table->report->events[table->event];
    const struct pmc_stats *stats = &row->stats[table->event];
    uint64_t value;

    if (column == PMCI_P999_COLUMN && row->calls < PMCI_CALLS_FOR_P999)
        return;
    if (column == PMCI_OVERHEAD_COLUMN && event->is_corrected)
        pmci_put(sink, pmci_has_value(stats) && stats->overhead > 0 ? "removed" : "-");
    else if (pmci_stats_field(row, table->event, pmci_field_in_column(column), &value))
        pmci_put_count(sink, event, value);
    else
        pmci_put(sink, "-");
}

static PMCI_COLD void pmci_put_event_cell(struct pmci_sink *sink, const struct pmci_grid *grid,
                                          size_t line, unsigned column)
{
    const struct pmci_table *table = (const struct pmci_table *)grid->content;
    const struct pmci_row *row = line ? &table->section->rows[line - 1] : NULL;

    if (!row)
        pmci_put_event_heading(sink, table, column);
    else if (column == 0)
        pmci_put_region_name(sink, table, row);
    else if (!row->stats)
        return;
    else if (column < PMCI_FIRST_FIELD_COLUMN)
        pmci_put_grouped(sink, row->calls, ',');
    else if (column < PMCI_SPREAD_COLUMN)
        pmci_put_field(sink, table, row, column);
    else if (column == PMCI_SPREAD_COLUMN)
        pmci_put_spread(sink, row, table->event);
    else
        pmci_put_note(sink, &table->report->events[table->event], row, table->event);
}

static int pmci_metric_is_available(const struct pmci_report *report, unsigned index)
{
    return !report->events[report->metrics[index].numerator].reason &&
           !report->events[report->metrics[index].denominator].reason;
}

static PMCI_COLD void pmci_put_metric_cell(struct pmci_sink *sink, const struct pmci_grid *grid,
                                           size_t line, unsigned column)
{
    const struct pmci_table *table = (const struct pmci_table *)grid->content;
    const struct pmci_row *row = line ? &table->section->rows[line - 1] : NULL;
    unsigned index = table->event + column - 1;

    if (!row && column == 0) {
        pmci_put_title_cell(sink, table, "ratios", table->report->metrics[0].numerator);
    } else if (!row) {
        pmci_put_text(sink, table->report->metrics[index].heading, table->escape);
    } else if (column == 0) {
        pmci_put_region_name(sink, table, row);
    } else if (row->stats && pmci_metric_is_available(table->report, index)) {
        struct pmci_ratio ratio = pmci_metric_value(table->report, row, index);
        int is_share = table->report->metrics[index].is_share;

        pmci_put(sink, ratio.status == PMC_EXACT    ? ""
                       : ratio.status == PMC_SCALED ? "about "
                                                    : "-");
        if (ratio.status <= PMC_SCALED) {
            pmci_put_decimal(sink, is_share ? 100 * ratio.value : ratio.value, 2);
            pmci_put(sink, is_share ? "%" : "");
        }
    }
}

static void pmci_put_ratios(struct pmci_sink *sink, struct pmci_table *table,
                            const struct pmci_grid *like)
{
    const unsigned most = 6; /* side by side */

    for (table->event = 0; table->event < table->report->metric_count; table->event += most) {
        unsigned count = (unsigned)pmci_min(table->report->metric_count - table->event, most);
        struct pmci_grid grid = {like->lines,    1 + count,           0,
                                 like->markdown, like->bold_headings, pmci_put_metric_cell,
                                 table,          {like->widths[0]}};
        int any = 0;

        for (unsigned i = 0; i < count; i++)
            any |= pmci_metric_is_available(table->report, table->event + i);
        if (!any)
            continue;
        pmci_grid_measure(&grid);
        pmci_put(sink, "\n");
        pmci_grid_put(sink, &grid);
    }
}

/* An unavailable event has no table, unless there is no other to show the calls. */
static int pmci_event_is_shown(const struct pmci_report *report, unsigned event)
{
    unsigned available = 0;

    for (unsigned i = 0; i < report->event_count; i++)
        available += !report->events[i].reason;
    return available ? !report->events[event].reason : event == 0;
}

static void pmci_put_section(struct pmci_sink *sink, struct pmci_table *table)
{
    const struct pmci_report *report = table->report;
    struct pmci_grid grid = {1 + table->section->size,
                             PMCI_NOTE_COLUMN + 1,
                             0,
                             table->escape == PMCI_FOR_MARKDOWN,
                             report->colour && table->escape == PMCI_FOR_TERMINAL,
                             pmci_put_event_cell,
                             table,
                             {0}};

    if (table->section->size == 0) {
        pmci_put(sink, "\nNo region was recorded.\n");
        return;
    }
    for (table->event = 0; table->event < report->event_count; table->event++) {
        if (pmci_event_is_shown(report, table->event))
            pmci_grid_measure(&grid);
    }
    for (table->event = 0; table->event < report->event_count; table->event++) {
        if (pmci_event_is_shown(report, table->event)) {
            pmci_put(sink, "\n");
            pmci_grid_put(sink, &grid);
        }
    }
    pmci_put_ratios(sink, table, &grid);
    pmci_put_ranges(sink, table, &grid);
}

static void pmci_put_how_read(struct pmci_sink *sink, const struct pmci_report *report)
{
    for (unsigned i = 0; i < report->event_count; i++) {
        const char *read = report->events[i].read;

        if (read && report->events[i].source && strcmp(report->events[i].source, "hardware") == 0) {
            pmci_put(sink, "; counters read ");
            pmci_put(sink, strcmp(read, "mixed") == 0 ? "partly " : "");
            pmci_put(sink, strcmp(read, "user") == 0 ? "from user space" : "by system call");
            return;
        }
    }
}

PMCI_INLINE int pmci_has_benchmarks(const struct pmci_report *report)
{
    for (size_t i = 0; PMCI_REPEATS_WORK && i < report->sections->size; i++) {
        if (pmci_is_benchmark(&report->sections->rows[i]))
            return 1;
    }
    return 0;
}

static int pmci_has_plain_regions(const struct pmci_section *section)
{
    for (const struct pmci_row *row = section->rows; row < section->rows + section->size; row++) {
        if (row->stats && !pmci_is_benchmark(row) && strcmp(row->name, PMCI_PROCESS_REGION) != 0)
            return 1;
    }
    return 0;
}

/* Beside benchmarks, the whole process alone gets no table. */
static int pmci_shows_regions(const struct pmci_report *report, const struct pmci_section *section)
{
    return !pmci_has_benchmarks(report) || pmci_has_plain_regions(section);
}

static void pmci_put_title(struct pmci_sink *sink, const struct pmci_table *table)
{
    const struct pmci_section *section = table->section;

    pmci_put(sink, section->thread_name ? "\n" : "");
    pmci_put(sink, table->escape == PMCI_FOR_MARKDOWN ? "### " : "");
    if (section->thread_name) {
        pmci_put(sink, "Thread ");
        pmci_put_number(sink, section->thread);
        pmci_put(sink, ": ");
        pmci_put_text(sink, section->thread_name, table->escape);
        pmci_put(sink, ", tid ");
        pmci_put_number(sink, (uint64_t)section->thread_id);
    } else if (PMCI_REPEATS_WORK && table->report->is_of_suite) {
        pmci_put(sink, "pmc: benchmarks: means of one iteration, with the suite's loop");
    } else if (pmci_has_benchmarks(table->report)) {
        pmci_put(sink, "pmc: benchmarks: medians, minus an empty loop, of the loop's own thread");
        pmci_put_how_read(sink, table->report);
    } else if (table->report->threads == 0) {
        pmci_put(sink, "pmc: no regions");
    } else {
        pmci_put(sink, "pmc: ");
        pmci_put_grouped(sink, table->report->threads, ',');
        pmci_put(sink, table->report->threads == 1 ? " thread" : " threads");
        pmci_put(sink, "; each region counts the thread that entered it");
        pmci_put_how_read(sink, table->report);
    }
    if (PMCI_REPEATS_WORK && !section->thread_name && table->report->ranks > 1) {
        pmci_put(sink, "; the sum of ");
        pmci_put_grouped(sink, table->report->ranks, ',');
        pmci_put(sink, table->report->are_ranks ? " ranks" : " reports");
    }
    if (!section->thread_name && table->report->runs > 1) {
        pmci_put(sink, "; the median of ");
        pmci_put_number(sink, table->report->runs);
        pmci_put(sink, " runs");
    }
    pmci_put(sink, "\n");
}

/* A cache event on hardware means something else on each CPU. */
static void pmci_put_meanings(struct pmci_sink *sink, const struct pmci_report *report,
                              enum pmci_escape escape)
{
    const char *heading = escape == PMCI_FOR_MARKDOWN ? "\n### On this CPU\n\n" : "\nOn this CPU\n";

    for (unsigned i = 0; i < report->event_count; i++) {
        const struct pmci_report_event *event = &report->events[i];
        unsigned role = pmci_facts_of(event->name).role;

        if (event->reason || !event->encoding || !event->meaning || role < PMCI_SIM_LOADS ||
            role == PMCI_CYCLES || role == PMCI_NO_ROLE || pmci_is_simulated(event))
            continue;
        pmci_put(sink, heading);
        heading = "";
        pmci_put(sink, "- ");
        pmci_put_text(sink, event->name, escape);
        pmci_put(sink, ": ");
        pmci_put_text(sink, event->meaning, escape);
        pmci_put(sink, " (");
        pmci_put_text(sink, event->encoding, escape);
        pmci_put(sink, ")\n");
    }
}

/* Why values are estimated or missing, once for each reason. */
static void pmci_put_reasons(struct pmci_sink *sink, const struct pmci_report *report,
                             enum pmci_escape escape)
{
    const struct pmci_section *all = &report->sections[0];
    int shows_regions = pmci_shows_regions(report, all);
    const char *reasons[8];
    size_t count = 0;

    for (size_t cell = 0; cell < all->size * report->event_count; cell++) {
        const struct pmci_row *row = &all->rows[cell / report->event_count];
        int is_shown = row->stats && (pmci_is_benchmark(row) || shows_regions);
        const struct pmc_stats *stats = is_shown ? &row->stats[cell % report->event_count] : NULL;
        size_t known = 0;

        if (!stats || !stats->reason || !stats->calls || stats->status == PMC_UNAVAILABLE ||
            (stats->status == PMC_SCALED && stats->coverage >= 1))
            continue;
        while (known < count && strcmp(reasons[known], stats->reason) != 0)
            known++;
        if (known < count || count == PMCI_LENGTH(reasons))
            continue;
        pmci_put(sink, count ? "- " : "\nWhere a value is not exact\n- ");
        pmci_put_text(sink, reasons[count++] = stats->reason, escape);
        pmci_put(sink, "\n");
    }
}

static void pmci_put_problems(struct pmci_sink *sink, const struct pmci_report *report,
                              enum pmci_escape escape)
{
    const char *heading = escape == PMCI_FOR_MARKDOWN ? "\n### Problems\n\n" : "\nProblems\n";

    for (size_t i = 0; i < report->problem_count; i++) {
        const struct pmci_report_problem *problem = &report->problems[i];

        if (problem->announced && report->follows_notices)
            continue;
        pmci_put(sink, heading);
        heading = "";
        pmci_put(sink, "- ");
        pmci_put_text(sink, problem->message, escape);
        if (problem->count > 1) {
            pmci_put(sink, " (");
            pmci_put_grouped(sink, problem->count, ',');
            pmci_put(sink, " times)");
        }
        pmci_put(sink, "\n");
    }
}

static void pmci_write_table(struct pmci_sink *sink, const struct pmci_report *report,
                             enum pmci_escape escape)
{
    for (size_t i = 0; i < report->section_count; i++) {
        struct pmci_table table = {report, &report->sections[i], 0, escape, 0};

        pmci_put_title(sink, &table);
        if (i == 0 && pmci_has_benchmarks(report))
            pmci_put_operations(sink, report, escape);
        if (pmci_shows_regions(report, table.section))
            pmci_put_section(sink, &table);
    }
    pmci_put_meanings(sink, report, escape);
    pmci_put_reasons(sink, report, escape);
    pmci_put_problems(sink, report, escape);
}

#endif
