/* For `pmc run --interval`: the difference between two sums of a run that goes on. */
#include "results.h"

#include <pmc_impl/format/cells.h>

enum {
    EVENTS_ABREAST = 6,
    PERCENTILES = 3, /* of the first event */
    FIRST_EVENT_COLUMN = 2
};

struct period {
    const struct pmci_report *report;
    struct results *gains; /* a region has values only if it gained */
    struct pmci_row *rows;
    size_t row_count;
    unsigned events[PMC_MAX_EVENTS], event_count; /* those that are counted */
    unsigned first, abreast;                      /* of those, in the grid that is being written */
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

static void add_rows(struct period *period, struct region *parent, unsigned depth)
{
    sort_children(parent, -1);
    for (size_t i = 0; i < parent->child_count; i++) {
        struct region *region = parent->children[i];
        size_t before = period->row_count;

        *APPEND(period->rows, period->row_count) =
            (struct pmci_row){.name = region->name, .depth = depth, .origin = region};
        add_rows(period, region, depth + 1);
        if (!region->values && period->row_count == before + 1)
            period->row_count--;
    }
}

static void put_heading(struct pmci_sink *sink, const struct period *period, unsigned column)
{
    static const char *const percentiles[PERCENTILES] = {"p50", "p99", "p99.9"};
    const struct pmci_table table = {.report = period->report, .escape = PMCI_FOR_TERMINAL};
    unsigned index = column - FIRST_EVENT_COLUMN;
    unsigned event = period->events[index < period->abreast ? period->first + index : 0];

    if (column < FIRST_EVENT_COLUMN) {
        pmci_put(sink, column ? "calls" : "region");
    } else if (index < period->abreast) {
        pmci_put_title_cell(sink, &table, period->report->events[event].name, event);
    } else {
        pmci_put_text(sink, index == period->abreast ? period->report->events[event].name : "",
                      table.escape);
        pmci_put(sink, index == period->abreast ? " " : "");
        pmci_put(sink, percentiles[index - period->abreast]);
    }
}

static void put_figure(struct pmci_sink *sink, const struct period *period,
                       const struct region *region, unsigned index)
{
    unsigned event = period->events[index < period->abreast ? period->first + index : 0];
    const struct value *value = &region->values[event];
    const uint64_t percentiles[PERCENTILES] = {value->stats.p50, value->stats.p99,
                                               value->details.p999};

    if (index >= period->abreast) {
        if (value->stats.samples > 0 &&
            (index - period->abreast < 2 || region->calls >= PMCI_CALLS_FOR_P999))
            pmci_put_count(sink, &period->report->events[event],
                           percentiles[index - period->abreast]);
    } else if (pmci_has_value(&value->stats)) {
        pmci_put(sink, value->stats.status == PMC_SCALED ? "about " : "");
        pmci_put_count(sink, &period->report->events[event], value->stats.total);
    } else {
        pmci_put(sink, "-");
    }
}

static void put_cell(struct pmci_sink *sink, const struct pmci_grid *grid, size_t line,
                     unsigned column)
{
    const struct period *period = grid->content;
    const struct region *region = line ? period->rows[line - 1].origin : NULL;

    if (!region)
        put_heading(sink, period, column);
    else if (column == 0)
        pmci_put_region_name(sink, &(struct pmci_table){.escape = PMCI_FOR_TERMINAL},
                             &period->rows[line - 1]);
    else if (region->values && column >= FIRST_EVENT_COLUMN)
        put_figure(sink, period, region, column - FIRST_EVENT_COLUMN);
    else if (region->values && !region_is_process(region))
        pmci_put_grouped(sink, region->calls, ',');
}

/* The percentiles stand after the first few events. */
static void put_grids(struct pmci_sink *sink, struct period *period)
{
    for (period->first = 0; period->first < period->event_count; period->first += period->abreast) {
        struct pmci_grid grid = {
            .lines = 1 + period->row_count, .put_cell = put_cell, .content = period};

        period->abreast = (unsigned)pmci_min(period->event_count - period->first, EVENTS_ABREAST);
        grid.columns =
            FIRST_EVENT_COLUMN + period->abreast + (period->first == 0 ? PERCENTILES : 0);
        pmci_grid_measure(&grid);
        pmci_grid_put(sink, &grid);
    }
}

void period_print(struct results *now, const struct results *before, double from, double to)
{
    struct period period = {.report = &now->report, .gains = results_new()};
    struct pmci_sink sink;

    for (unsigned i = 0; i < now->report.event_count; i++) {
        if (!now->report.events[i].reason)
            period.events[period.event_count++] = i;
    }
    take_gains(&period, period.gains->root, now->root, before ? before->root : NULL);
    add_rows(&period, period.gains->root, 0);
    say("from %.2f s to %.2f s%s", from, to, period.row_count ? "" : ", no call ended");
    pmci_sink_init(&sink, NULL, STDERR_FILENO);
    if (period.row_count > 0)
        put_grids(&sink, &period);
    pmci_put(&sink, "\n");
    pmci_sink_flush(&sink);
    free(period.rows);
    results_free(period.gains);
}
