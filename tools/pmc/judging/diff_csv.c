/* A diff as CSV: a line for each region's calls and events, and for each place and line. */
#include "diff.h"

#include <math.h>
#include <pmc_impl/format/write_csv.h>

struct csv_row {
    const char *record;
    const struct region *region; /* NULL for a place */
    const char *name;            /* of that */
    const char *lines[SIDES];
    const struct event_diff *event; /* NULL for calls */
};

static void put_number(struct pmci_sink *sink, double number)
{
    char text[32] = "";

    if (!isnan(number))
        snprintf(text, sizeof text, number == floor(number) ? "%.0f" : "%.12g", number);
    pmci_put(sink, ",");
    pmci_put(sink, text);
}

static void put_word(struct pmci_sink *sink, const char *word)
{
    pmci_put(sink, ",");
    pmci_put(sink, word ? word : "");
}

static void put_side(struct pmci_sink *sink, const struct pmci_report_event *event,
                     const struct change *change, enum side side)
{
    const struct figure *figure = &change->figures[side];
    bool has_figure = figure->exists;

    put_number(sink, has_figure ? figure->value : NAN);
    put_word(sink, !has_figure ? NULL : change->is_per_operation[side] ? "operation" : "run");
    put_word(sink,
             has_figure ? pmci_status_name(figure->why_estimated ? PMC_SCALED : PMC_EXACT) : NULL);
    pmci_csv_text(sink, event ? event->source : NULL);
}

static void put_row(struct pmci_sink *sink, const struct diff *diff, struct csv_row row,
                    struct change change)
{
    char *path = row.region ? region_escaped_path(row.region) : NULL;

    pmci_put(sink, row.record);
    pmci_csv_text(sink, path ? path : row.name);
    pmci_csv_text(sink, row.lines[OLD_SIDE]);
    pmci_csv_text(sink, row.lines[NEW_SIDE]);
    pmci_csv_text(sink, row.event ? row.event->name : NULL);
    put_word(sink, row.event && row.event->is_time ? "ns" : "count");
    for (enum side side = OLD_SIDE; side < SIDES; side++)
        put_side(sink, row.event ? event_on(diff, row.event, side) : NULL, &change, side);
    put_word(sink, only_side(&change));
    put_number(sink, change.difference);
    put_number(sink, change.ratio);
    put_number(sink, change.noise);
    put_word(sink, standing_word(change.standing));
    pmci_put(sink, "\n");
    free(path);
}

static void put_region(struct pmci_sink *sink, const struct diff *diff, struct region_pair pair)
{
    struct csv_row row = {.record = "calls", .region = either_region(pair)};

    put_row(sink, diff, row, calls_change(pair));
    row.record = "region";
    for (row.event = diff->events; row.event < diff->events + diff->event_count; row.event++)
        put_row(sink, diff, row, region_change(diff, pair, row.event));
}

static void put_place(struct pmci_sink *sink, const struct diff *diff,
                      const struct event_diff *event, const struct place_change *place)
{
    struct csv_row row = {.record = "place", .name = place->name, .event = event};

    put_row(sink, diff, row, place->change);
    row.record = "line";
    for (size_t i = 0; i < place->part_count; i++) {
        memcpy(row.lines, place->parts[i].lines, sizeof row.lines);
        put_row(sink, diff, row, place->parts[i].change);
    }
}

static void put_remarks(struct pmci_sink *sink, const char *record, const struct texts *texts)
{
    const size_t other_columns = 17;

    for (size_t i = 0; i < texts->count; i++) {
        pmci_put(sink, record);
        pmci_csv_text(sink, texts->list[i]);
        pmci_csv_skip(sink, other_columns);
        pmci_put(sink, "\n");
    }
}

void write_diff_csv(struct pmci_sink *sink, const void *content)
{
    const struct diff *diff = content;

    pmci_put(sink, "record,name,old_line,new_line,event,unit,old,old_per,old_status,old_source,"
                   "new,new_per,new_status,new_source,only_in,difference,ratio,noise,standing\n");
    for (size_t i = 0; i < diff->regions.count; i++)
        put_region(sink, diff, diff->regions.list[i]);
    for (const struct event_diff *event = diff->events; event < diff->events + diff->event_count;
         event++) {
        size_t count = places_shown(diff, event, SIZE_MAX).count;

        for (size_t i = 0; i < count; i++)
            put_place(sink, diff, event, &event->places[i]);
    }
    put_remarks(sink, "caution", &diff->cautions);
    put_remarks(sink, "note", &diff->notes);
}
