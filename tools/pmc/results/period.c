/* For `pmc run --interval`: the difference between two sums of a run that goes on. */
#include "results.h"

#include <pmc_impl/format/sheet.h>

struct period {
    const struct pmci_report *report;
    struct results *gains; /* a region has values only if it gained */
    struct pmci_row *rows;
    size_t row_count;
};

enum percentile {
    P50,
    P99,
    P999
};

static uint64_t bucket_of(const struct value *value, uint64_t bucket)
{
    bool exists = bucket >= value->extra.first_bucket && bucket < value->extra.end_bucket;

    return exists ? *pmci_bucket_at(value->tally.origin, bucket) : 0;
}

static struct value gain_of(struct results *owner, const struct value *now,
                            const struct value *before)
{
    struct value gain = {.stats = {.status = now->stats.status}};

    gain.stats.total = pmci_at_least_zero(now->stats.total - before->stats.total);
    for (uint64_t i = now->extra.first_bucket; !now->lacks_histogram && i < now->extra.end_bucket;
         i++) {
        if (bucket_of(now, i) > bucket_of(before, i))
            value_add_samples(owner, &gain, i, bucket_of(now, i) - bucket_of(before, i));
    }
    if (gain.extra.end_bucket > 0) {
        gain.stats.min = gain.tally.min;
        gain.stats.max = gain.tally.max;
        value_summarise(&gain);
    }
    return gain;
}

/* Figures that have fallen were reset by the program meanwhile. */
static void take_gains(struct period *period, struct region *gains, const struct region *now,
                       const struct region *before)
{
    static const struct value none;
    bool has_base = before && before->values && before->calls <= now->calls;

    gains->calls = now->calls - (has_base ? before->calls : 0);
    if (now->values && (gains->calls > 0 || region_is_process(now)))
        gains->values = NEW(struct value, period->report->event_count);
    for (unsigned i = 0; now->values && gains->values && i < period->report->event_count; i++)
        gains->values[i] =
            gain_of(period->gains, &now->values[i], has_base ? &before->values[i] : &none);
    for (size_t i = 0; i < now->child_count; i++) {
        const char *name = now->children[i]->name;

        take_gains(period, region_child(gains, name), now->children[i], region_find(before, name));
    }
}

/* A row's `stats` says only that it has figures, which are those of its origin. */
static void add_rows(struct period *period, struct region *parent, unsigned depth)
{
    sort_children(parent, -1);
    for (size_t i = 0; i < parent->child_count; i++) {
        struct region *region = parent->children[i];
        size_t before = period->row_count;

        *APPEND(period->rows, period->row_count) =
            (struct pmci_row){.name = region->name,
                              .depth = depth,
                              .calls = region->calls,
                              .origin = region,
                              .stats = region->values ? &region->values->stats : NULL};
        add_rows(period, region, depth + 1);
        if (!region->values && period->row_count == before + 1)
            period->row_count--;
    }
}

static const struct value *value_in(const struct pmci_row *row, const struct pmci_column *column)
{
    return &((const struct region *)row->origin)->values[column->event];
}

static void put_calls(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                      const struct pmci_row *row, const struct pmci_column *column)
{
    if (!row || !region_is_process(row->origin))
        pmci_put_calls(sink, sheet, row, column);
}

static void put_total(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                      const struct pmci_row *row, const struct pmci_column *column)
{
    if (row)
        pmci_put_marked_total(sink, sheet, column->event, &value_in(row, column)->stats);
    else
        pmci_put_event_name(sink, sheet, column->event);
}

static void put_percentile(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                           const struct pmci_row *row, const struct pmci_column *column)
{
    static const char *const headings[] = {" p50", "p99", "p99.9"};
    const struct value *value = row ? value_in(row, column) : NULL;

    if (!row) {
        if (column->item == P50)
            pmci_put_event_name(sink, sheet, column->event);
        pmci_put(sink, headings[column->item]);
    } else if (value->stats.samples > 0 &&
               (column->item != P999 || row->calls >= PMCI_CALLS_FOR_P999)) {
        const uint64_t percentiles[] = {value->stats.p50, value->stats.p99, value->details.p999};

        pmci_put_figure(sink, sheet, column->event, percentiles[column->item]);
    }
}

/* The percentiles are those of the first event. */
static void put_table(struct pmci_sink *sink, const struct period *period)
{
    const struct pmci_section section = {.rows = period->rows, .size = period->row_count};
    static struct pmci_legend explained;
    struct pmci_legend legend = {0};
    struct pmci_sheet sheet;

    pmci_sheet_init(&sheet, &(struct pmci_table){.report = period->report, .section = &section},
                    &legend);
    sheet.put_title = pmci_put_region_title;
    sheet.may_round = true;
    pmci_sheet_add(&sheet, put_calls, 0, 0, PMCI_MAY_LEAD);
    for (unsigned i = 0; i < period->report->event_count; i++) {
        if (pmci_event_is_shown(period->report, i))
            pmci_sheet_add(&sheet, put_total, i, 0, PMCI_MAY_LEAD);
    }
    for (unsigned item = P50; item <= P999; item++)
        pmci_sheet_add(&sheet, put_percentile, sheet.columns[1].event, item,
                       item == P50 ? PMCI_MAY_LEAD : PMCI_FOLLOWS);
    pmci_sheet_put(sink, &sheet);
    legend.terms &= ~explained.terms;
    explained.terms |= legend.terms;
    pmci_put_legend(sink, &legend, PMCI_FOR_TERMINAL);
}

void period_print(struct results *now, const struct results *before, double from, double to)
{
    struct period period = {.report = &now->report, .gains = results_new()};
    struct pmci_sink sink;

    take_gains(&period, period.gains->root, now->root, before ? before->root : NULL);
    add_rows(&period, period.gains->root, 0);
    say("from %.2f s to %.2f s%s", from, to, period.row_count ? "" : ", no call ended");
    pmci_sink_init(&sink, NULL, STDERR_FILENO);
    if (period.row_count > 0)
        put_table(&sink, &period);
    pmci_put(&sink, "\n");
    pmci_sink_flush(&sink);
    free(period.rows);
    results_free(period.gains);
}
