/* Under PMC_DETAILS, a table for each event: what one call costs, and pmc's own share. */
#ifndef PMCI_FORMAT_WRITE_DETAILS_H
#define PMCI_FORMAT_WRITE_DETAILS_H

#include "sheet.h"

/* In pmci_stats_fields. */
enum {
    PMCI_MIN_FIELD = 2,
    PMCI_MAX_FIELD = 6,
    PMCI_OVERHEAD_FIELD
};

/* Whether the total is just what was counted, with nothing added for the time that was missed. */
static int pmci_is_unscaled(const struct pmci_report_event *event, const struct pmc_stats *stats)
{
    return stats->total + (event->is_corrected ? stats->overhead : 0) == stats->raw;
}

static PMCI_COLD void pmci_put_note(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                    const struct pmci_row *row, const struct pmci_column *column)
{
    const struct pmc_stats *stats = row ? &row->stats[column->event] : NULL;

    if (!stats)
        return;
    if (stats->status == PMC_SCALED && stats->coverage >= 1) {
        pmci_put(sink, "doubtful");
    } else if (stats->status == PMC_SCALED) {
        double percent = stats->coverage * 100;

        pmci_put(sink, pmci_is_unscaled(&sheet->table.report->events[column->event], stats)
                           ? "covers "
                           : "scaled from ");
        pmci_put_decimal(sink, percent > 99.9 ? 99.9 : percent, 1);
        pmci_put(sink, "%");
    } else if (!pmci_has_value(stats)) {
        pmci_put(sink, stats->calls ? "not counted" : "no call has ended");
    }
}

/* One call has no distribution. The total and self are never rounded. */
static PMCI_COLD void pmci_put_field(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                     const struct pmci_row *row, const struct pmci_column *column)
{
    const struct pmci_report_event *event = &sheet->table.report->events[column->event];
    unsigned field = column->item;
    uint64_t value;

    if (!row) {
        pmci_put(sink, field == PMCI_P999_FIELD ? "p99.9" : pmci_stats_fields[field].name);
        return;
    }
    if (field == PMCI_P999_FIELD ? row->calls < PMCI_CALLS_FOR_P999
                                 : pmci_stats_fields[field].needs_samples && row->calls == 1)
        return;
    if (!pmci_stats_field(row, column->event, field, &value))
        pmci_put(sink, "-");
    else if (field == PMCI_OVERHEAD_FIELD && event->is_corrected)
        pmci_put(sink, value > 0 ? "removed" : "-");
    else if (field < PMCI_MIN_FIELD)
        pmci_put_count(sink, event, value);
    else
        pmci_put_figure(sink, sheet, column->event, value);
}

static PMCI_COLD void pmci_put_event_title(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                           const struct pmci_row *row,
                                           const struct pmci_column *column)
{
    (void)row;
    pmci_put_event_name(sink, sheet, column->event);
}

static void pmci_put_details(struct pmci_sink *sink, struct pmci_sheet *sheet)
{
    sheet->put_title = pmci_put_event_title;
    sheet->put_remark = pmci_put_note;
    sheet->may_round = 1;
    for (unsigned event = 0; event < sheet->table.report->event_count; event++) {
        if (!pmci_event_is_shown(sheet->table.report, event))
            continue;
        pmci_sheet_add(sheet, pmci_put_calls, event, 0, PMCI_MAY_LEAD);
        for (unsigned field = 0; field <= PMCI_OVERHEAD_FIELD; field++) {
            if (field == PMCI_MAX_FIELD)
                pmci_sheet_add(sheet, pmci_put_field, event, PMCI_P999_FIELD, PMCI_FOLLOWS);
            pmci_sheet_add(sheet, pmci_put_field, event, field,
                           field == PMCI_MIN_FIELD ? PMCI_MAY_LEAD : PMCI_FOLLOWS);
        }
        pmci_sheet_put(sink, sheet);
    }
}

#endif
