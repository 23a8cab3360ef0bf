/* The table that shows how evenly threads or ranks shared each region's work. */
#ifndef PMCI_FORMAT_WRITE_RANGES_H
#define PMCI_FORMAT_WRITE_RANGES_H

#include "sheet.h"

enum pmci_range_item {
    PMCI_RANGE_COUNT,
    PMCI_RANGE_LEAST,
    PMCI_RANGE_MEAN,
    PMCI_RANGE_MOST,
    PMCI_RANGE_IMBALANCE
};

static const char *pmci_range_member(const struct pmci_table *table)
{
    if (!PMCI_REPEATS_WORK || !table->of_ranks)
        return "thread";
    return table->report->are_ranks ? "rank" : "report";
}

static PMCI_COLD void pmci_put_range_title(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                           const struct pmci_row *row,
                                           const struct pmci_column *column)
{
    (void)row;
    pmci_put_event_name(sink, sheet, column->event);
    pmci_put(sink, " by ");
    pmci_put(sink, pmci_range_member(&sheet->table));
}

static void pmci_put_imbalance(struct pmci_sink *sink, const struct pmci_range *range,
                               const struct pmc_stats *stats)
{
    uint64_t mean = pmci_range_mean(range, stats);

    if (mean > 0)
        pmci_put_decimal(sink, pmci_quotient(range->most, mean), 2);
}

static PMCI_COLD void pmci_put_range_cell(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                          const struct pmci_row *row,
                                          const struct pmci_column *column)
{
    static const char headings[][10] = {"s", "least", "mean", "most", "most/mean"};
    unsigned event = column->event;
    const struct pmci_range *range = row ? pmci_range_of(row, event, sheet->table.of_ranks) : NULL;

    if (!row) {
        pmci_put(sink, column->item == PMCI_RANGE_COUNT ? pmci_range_member(&sheet->table) : "");
        pmci_put(sink, headings[column->item]);
    } else if (!range) {
        return;
    } else if (column->item == PMCI_RANGE_COUNT) {
        pmci_put_grouped(sink, range->count, ',');
    } else if (column->item == PMCI_RANGE_IMBALANCE) {
        pmci_put_imbalance(sink, range, &row->stats[event]);
    } else if (column->item == PMCI_RANGE_MEAN) {
        pmci_put_figure(sink, sheet, event, pmci_range_mean(range, &row->stats[event]));
    } else {
        pmci_put_figure(sink, sheet, event,
                        column->item == PMCI_RANGE_LEAST ? range->least : range->most);
    }
}

static PMCI_COLD void pmci_put_slowest(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                       const struct pmci_row *row, const struct pmci_column *column)
{
    if (!row)
        pmci_put(sink, "slowest");
    else if (pmci_range_of(row, column->event, 1))
        pmci_put_shortened(sink, row->details[column->event].slowest,
                           sheet->style == PMCI_IN_FULL ? sheet->width : sheet->width / 4,
                           sheet->table.escape);
}

/* Where each rank has one thread, the ranks' table says it all. */
static PMCI_NOINLINE int pmci_has_ranges(const struct pmci_section *section, unsigned event,
                                         int of_ranks)
{
    for (const struct pmci_row *row = section->rows; row < section->rows + section->size; row++) {
        const struct pmci_range *range = pmci_range_of(row, event, of_ranks);
        const struct pmci_range *ranks = of_ranks ? NULL : pmci_range_of(row, event, 1);

        if (range && range->count > (ranks ? ranks->count : 1))
            return 1;
    }
    return 0;
}

/* The details have a table for each event that some region has in more than one thread, and the
 * same for ranks. Without them there is only the first of the ranks', which names the slowest. */
static void pmci_put_ranges(struct pmci_sink *sink, struct pmci_sheet *sheet)
{
    struct pmci_table *table = &sheet->table;
    int shows_details = table->report->shows_details;

    sheet->put_title = pmci_put_range_title;
    sheet->may_round = 1;
    for (int of_ranks = !shows_details; of_ranks <= PMCI_REPEATS_WORK; of_ranks++) {
        table->of_ranks = of_ranks;
        sheet->put_remark = PMCI_REPEATS_WORK && of_ranks ? pmci_put_slowest : NULL;
        for (unsigned event = 0; event < table->report->event_count; event++) {
            if (!pmci_has_ranges(table->section, event, of_ranks))
                continue;
            for (unsigned item = 0; item <= PMCI_RANGE_IMBALANCE; item++)
                pmci_sheet_add(sheet, pmci_put_range_cell, event, item, PMCI_FOLLOWS);
            pmci_sheet_put(sink, sheet);
            if (!shows_details)
                return;
        }
    }
}

#endif
