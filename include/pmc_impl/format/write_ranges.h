/* The table that shows how evenly threads or ranks shared each region's work. */
#ifndef PMCI_FORMAT_WRITE_RANGES_H
#define PMCI_FORMAT_WRITE_RANGES_H

#include "cells.h"

enum pmci_range_column {
    PMCI_RANGE_COUNT = 1,
    PMCI_RANGE_LEAST,
    PMCI_RANGE_MEAN,
    PMCI_RANGE_MOST,
    PMCI_RANGE_IMBALANCE,
    PMCI_RANGE_SLOWEST
};

static void pmci_put_range_heading(struct pmci_sink *sink, const struct pmci_table *table,
                                   unsigned column)
{
    static const char *const headings[] = {"",     "s",         "least",  "mean",
                                           "most", "most/mean", "slowest"};

    if (column == 0) {
        pmci_put_title_cell(sink, table, table->report->events[table->event].name, table->event);
        pmci_put(sink, " by ");
    }
    if (column <= PMCI_RANGE_COUNT)
        pmci_put(sink, !table->of_ranks ? "thread" : table->report->are_ranks ? "rank" : "report");
    pmci_put(sink, headings[column]);
}

static void pmci_put_range_figure(struct pmci_sink *sink, const struct pmci_table *table,
                                  const struct pmci_row *row, unsigned column)
{
    const struct pmci_range *range = pmci_range_of(row, table->event, table->of_ranks);
    uint64_t mean = range ? pmci_range_mean(range, &row->stats[table->event]) : 0;

    if (!range)
        return;
    if (column == PMCI_RANGE_COUNT)
        pmci_put_grouped(sink, range->count, ',');
    else if (column <= PMCI_RANGE_MOST)
        pmci_put_count(sink, &table->report->events[table->event],
                       column == PMCI_RANGE_LEAST  ? range->least
                       : column == PMCI_RANGE_MEAN ? mean
                                                   : range->most);
    else if (column == PMCI_RANGE_IMBALANCE && mean > 0)
        pmci_put_decimal(sink, (double)range->most / (double)mean, 2);
    else if (column == PMCI_RANGE_SLOWEST && table->of_ranks)
        pmci_put_text(sink, row->details[table->event].slowest, table->escape);
}

static PMCI_COLD void pmci_put_range_cell(struct pmci_sink *sink, const struct pmci_grid *grid,
                                          size_t line, unsigned column)
{
    const struct pmci_table *table = (const struct pmci_table *)grid->content;

    if (line == 0)
        pmci_put_range_heading(sink, table, column);
    else if (column == 0)
        pmci_put_region_name(sink, table, &table->section->rows[line - 1]);
    else
        pmci_put_range_figure(sink, table, &table->section->rows[line - 1], column);
}

/* Where each rank has one thread, the ranks' table says it all. */
static int pmci_has_ranges(const struct pmci_table *table)
{
    for (size_t i = 0; i < table->section->size; i++) {
        const struct pmci_row *row = &table->section->rows[i];
        const struct pmci_range *range = pmci_range_of(row, table->event, table->of_ranks);
        const struct pmci_range *ranks =
            table->of_ranks ? NULL : pmci_range_of(row, table->event, 1);

        if (range && range->count > (ranks ? ranks->count : 1))
            return 1;
    }
    return 0;
}

/* A table for each event that some region has in more than one thread, and the same for ranks. */
static void pmci_put_ranges(struct pmci_sink *sink, struct pmci_table *table,
                            const struct pmci_grid *like)
{
    for (table->of_ranks = 0; table->of_ranks <= PMCI_REPEATS_WORK; table->of_ranks++) {
        for (table->event = 0; table->event < table->report->event_count; table->event++) {
            struct pmci_grid grid = {
                like->lines,    PMCI_RANGE_SLOWEST + 1, 1U << PMCI_RANGE_SLOWEST,
                like->markdown, like->bold_headings,    pmci_put_range_cell,
                table,          {like->widths[0]}};

            if (!pmci_has_ranges(table))
                continue;
            pmci_grid_measure(&grid);
            pmci_put(sink, "\n");
            pmci_grid_put(sink, &grid);
        }
    }
}

#endif
