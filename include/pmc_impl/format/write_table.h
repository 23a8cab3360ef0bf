/* The report for people, on a terminal or in Markdown: its title, its tables and their notes. */
#ifndef PMCI_FORMAT_WRITE_TABLE_H
#define PMCI_FORMAT_WRITE_TABLE_H

#include "write_bench_facts.h"
#include "write_details.h"
#include "write_ranges.h"
#include "write_summary.h"

static void pmci_put_section(struct pmci_sink *sink, const struct pmci_table *table,
                             struct pmci_legend *legend)
{
    struct pmci_sheet sheet;

    if (table->section->size == 0) {
        pmci_put(sink, "\nNo region was recorded.\n");
        return;
    }
    pmci_sheet_init(&sheet, table, legend);
    pmci_put_summary(sink, &sheet);
    if (table->report->shows_details)
        pmci_put_details(sink, &sheet);
    pmci_put_ranges(sink, &sheet);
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
    pmci_put(sink, section->thread_name ? "" : "pmc: ");
    pmci_wrap_line(sink, section->thread_name ? 0 : strlen("pmc: "), table->escape);
    if (section->thread_name) {
        pmci_put(sink, "Thread ");
        pmci_put_number(sink, section->thread);
        pmci_put(sink, ": ");
        pmci_put_text(sink, section->thread_name, table->escape);
        pmci_put(sink, ", tid ");
        pmci_put_number(sink, (uint64_t)section->thread_id);
    } else if (PMCI_REPEATS_WORK && table->report->is_of_suite) {
        pmci_put(sink, "benchmarks: means of one iteration, with the suite's loop");
    } else if (pmci_has_benchmarks(table->report)) {
        pmci_put(sink, "benchmarks: medians of the threads that run the loop");
        pmci_put_how_read(sink, table->report);
    } else if (table->report->threads == 0) {
        pmci_put(sink, "no regions");
    } else {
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
        pmci_put_bullet(sink, escape);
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
        pmci_put(sink, count ? "" : "\nWhere a value is not exact\n");
        pmci_put_bullet(sink, escape);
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
        pmci_put_bullet(sink, escape);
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
    struct pmci_legend legend = {0};

    for (size_t i = 0; i < report->section_count; i++) {
        struct pmci_table table = {report, &report->sections[i], 0, escape, 0};

        pmci_put_title(sink, &table);
        if (i == 0 && pmci_has_benchmarks(report)) {
            pmci_put_operations(sink, report, escape);
            pmci_put_bench_facts(sink, report, escape);
        }
        if (pmci_shows_regions(report, table.section))
            pmci_put_section(sink, &table, &legend);
    }
    pmci_put_legend(sink, &legend, escape);
    pmci_put_meanings(sink, report, escape);
    pmci_put_reasons(sink, report, escape);
    pmci_put_problems(sink, report, escape);
}

#endif
