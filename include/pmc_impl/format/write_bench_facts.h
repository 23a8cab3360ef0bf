/* The tables of benchmarks' ratios to their baselines, and of their own counters. */
#ifndef PMCI_FORMAT_WRITE_BENCH_FACTS_H
#define PMCI_FORMAT_WRITE_BENCH_FACTS_H

#include "write_benchmarks.h"

enum pmci_comparison_column {
    PMCI_RATIO_COLUMN = 1,
    PMCI_INTERVAL_COLUMN,
    PMCI_VERDICT_COLUMN,
    PMCI_BASELINE_COLUMN
};

/* In words, as a ratio below 1 is hard to read. */
static void pmci_put_difference(struct pmci_sink *sink, const struct pmci_comparison *comparison)
{
    static const char *const words[2][2] = {{"x more", "x fewer"}, {"x slower", "x faster"}};
    int is_less = comparison->ratio < 1;

    if (comparison->has_interval && comparison->low <= 1 && comparison->high >= 1) {
        pmci_put(sink, "not clear");
    } else if (comparison->ratio > 0 && (comparison->ratio < 0.995 || comparison->ratio >= 1.005)) {
        pmci_put_average(sink, is_less ? 1 / comparison->ratio : comparison->ratio);
        pmci_put(sink, words[pmci_same_name(comparison->event, "time")][is_less]);
    }
}

/* All rows have the same. */
static void pmci_put_compared_event(struct pmci_sink *sink, const struct pmci_operations *table)
{
    const struct pmci_section *all = table->report->sections;
    const char *event = NULL;

    for (size_t i = 0; !event && i < all->size; i++)
        event = all->rows[i].facts ? all->rows[i].facts->comparison.event : NULL;
    pmci_put_text(sink, event ? event : "", table->escape);
}

static void pmci_put_comparison_cell(struct pmci_sink *sink, const struct pmci_grid *grid,
                                     size_t line, unsigned column)
{
    static const char *const headings[] = {"relative ", "ratio", "95% interval", "", "baseline"};
    const struct pmci_operations *table = (const struct pmci_operations *)grid->content;
    const struct pmci_row *row = line ? &table->report->sections->rows[line - 1] : NULL;
    const struct pmci_comparison *comparison = row && row->facts ? &row->facts->comparison : NULL;

    if (!row) {
        pmci_put(sink, headings[column]);
        if (column == 0)
            pmci_put_compared_event(sink, table);
    } else if (!comparison || !comparison->baseline) {
        return;
    } else if (column == 0) {
        pmci_put_benchmark_name(sink, table, row);
    } else if (column == PMCI_RATIO_COLUMN) {
        pmci_put_average(sink, comparison->ratio);
    } else if (column == PMCI_INTERVAL_COLUMN && comparison->has_interval) {
        pmci_put_average(sink, comparison->low);
        pmci_put(sink, " to ");
        pmci_put_average(sink, comparison->high);
    } else if (column == PMCI_VERDICT_COLUMN) {
        pmci_put_difference(sink, comparison);
    } else if (column == PMCI_BASELINE_COLUMN) {
        pmci_put_shortened(sink, comparison->baseline, table->name_width / 2, table->escape);
    }
}

/* Line 0 has the headings, and each row then has a line for each figure that it may have. */
static void pmci_put_figure_cell(struct pmci_sink *sink, const struct pmci_grid *grid, size_t line,
                                 unsigned column)
{
    static const char *const headings[] = {"own counters", "name", "value"};
    const struct pmci_operations *table = (const struct pmci_operations *)grid->content;
    const struct pmci_row *row =
        line ? &table->report->sections->rows[(line - 1) / PMCI_MOST_FIGURES] : NULL;
    const struct pmci_bench_figure *figure;

    if (!row)
        pmci_put(sink, headings[column]);
    if (!row || !row->facts || (line - 1) % PMCI_MOST_FIGURES >= row->facts->figure_count)
        return;
    figure = &row->facts->figures[(line - 1) % PMCI_MOST_FIGURES];
    if (column == 0) {
        pmci_put_benchmark_name(sink, table, row);
    } else if (column == 1) {
        pmci_put_shortened(sink, figure->name, table->name_width, table->escape);
    } else {
        pmci_put(sink, figure->value < 0 ? "-" : "");
        pmci_put_average(sink, figure->value < 0 ? -figure->value : figure->value);
    }
}

static void pmci_put_unless_empty(struct pmci_sink *sink, struct pmci_grid *grid)
{
    memset(grid->widths, 0, sizeof grid->widths);
    pmci_grid_measure(grid);
    if (grid->widths[1] == 0)
        return;
    pmci_put(sink, "\n");
    pmci_grid_put(sink, grid);
}

static void pmci_put_bench_facts(struct pmci_sink *sink, const struct pmci_report *report,
                                 enum pmci_escape escape)
{
    const size_t for_figures = 43;
    size_t name_width = (size_t)pmci_at_least_zero(pmci_table_width(sink) - for_figures) * 2 / 3;
    struct pmci_operations table = {report, 0, 0, (size_t)pmci_max(name_width, 16), 0, escape};
    struct pmci_grid grid = {1 + report->sections->size,
                             PMCI_BASELINE_COLUMN + 1,
                             1 << PMCI_VERDICT_COLUMN | 1 << PMCI_BASELINE_COLUMN,
                             escape == PMCI_FOR_MARKDOWN,
                             report->colour && escape == PMCI_FOR_TERMINAL,
                             pmci_put_comparison_cell,
                             &table,
                             {0}};

    pmci_put_unless_empty(sink, &grid);
    grid.lines = 1 + report->sections->size * PMCI_MOST_FIGURES;
    grid.columns = 3;
    grid.also_left = 1 << 1;
    grid.put_cell = pmci_put_figure_cell;
    pmci_put_unless_empty(sink, &grid);
}

#endif
