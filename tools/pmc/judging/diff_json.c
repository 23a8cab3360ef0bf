/* A diff as JSON, which docs/diff.md describes. */
#include "diff.h"
#include "json.h"

#include <math.h>

static const char *const side_keys[] = {"old", "new"};

static json_t *side_json(const struct change *change, enum side side)
{
    const struct figure *figure = &change->figures[side];
    bool has_noise = change->knows_noise[side];

    if (!figure->exists)
        return json_null();
    return json_pack("{sosososssb}", "value", number_json(figure->value), "low",
                     number_json(has_noise ? figure->low : NAN), "high",
                     number_json(has_noise ? figure->high : NAN), "status",
                     pmci_status_name(figure->why_estimated ? PMC_SCALED : PMC_EXACT),
                     "per_operation", change->is_per_operation[side]);
}

/* Adds its keys to `json`. */
static json_t *with_change(json_t *json, const struct change *change)
{
    json_object_update_new(
        json, json_pack("{sososososososo}", "old", side_json(change, OLD_SIDE), "new",
                        side_json(change, NEW_SIDE), "only_in", text_json(only_side(change)),
                        "difference", number_json(change->difference), "ratio",
                        number_json(change->ratio), "noise", number_json(change->noise), "standing",
                        text_json(standing_word(change->standing))));
    return json;
}

static json_t *file_json(const struct diff *diff, enum side side)
{
    const struct results *results = diff->results[side];
    const struct pmci_report *report = &results->report;

    return json_pack("{sosbsIsososososo}", "file", text_json(diff->files[side]), "profile",
                     results->is_profile, "runs", (json_int_t)report->runs, "command",
                     texts_json(&results->command), "date", text_json(results->date), "host",
                     text_json(report->host[0] ? report->host : NULL), "cpu",
                     text_json(report->cpu[0] ? report->cpu : NULL), "cache_model",
                     text_json(report->cache_model));
}

static json_t *place_json(const struct place_change *place)
{
    json_t *lines = json_array();
    json_t *json = with_change(
        json_pack("{soso}", "name", text_json(place->name), "old_name", text_json(place->old_name)),
        &place->change);

    for (const struct place_change *line = place->parts; line < place->parts + place->part_count;
         line++)
        json_array_append_new(
            lines, with_change(json_pack("{soso}", "old_line", text_json(line->lines[OLD_SIDE]),
                                         "new_line", text_json(line->lines[NEW_SIDE])),
                               &line->change));
    json_object_set_new(json, "lines", lines);
    return json;
}

static json_t *places_json(const struct diff *diff, const struct event_diff *event)
{
    static const char *const groupings[] = {"line", "function", "object", "data"};
    struct shown_places shown = places_shown(diff, event, SIZE_MAX);
    json_t *list = json_array();

    for (size_t i = 0; i < shown.count; i++)
        json_array_append_new(list, place_json(&event->places[i]));
    return json_pack("{sssosos{sIso}}", "by", groupings[diff->options.view.grouping], "total",
                     number_json(event->place_total), "changes", list, "rest", "count",
                     (json_int_t)shown.rest_count, "difference",
                     number_json(shown.rest_difference));
}

static json_t *event_json(const void *content, size_t index)
{
    const struct diff *diff = content;
    const struct event_diff *event = &diff->events[index];
    json_t *json = json_pack("{soss}", "name", text_json(event->name), "unit",
                             event->is_time ? "ns" : "count");

    for (enum side side = OLD_SIDE; side < SIDES; side++) {
        const struct pmci_report_event *own = event_on(diff, event, side);

        json_object_set_new(json, side_keys[side],
                            own ? json_pack("{sosb}", "source", text_json(own->source), "sampled",
                                            event->weights[side] > 0)
                                : json_null());
    }
    json_object_set_new(json, "places", event->has_places ? places_json(diff, event) : json_null());
    return json;
}

static json_t *value_json(const struct diff *diff, struct region_pair pair,
                          const struct event_diff *event)
{
    struct change change = region_change(diff, pair, event);

    return with_change(json_pack("{soso}", "old_reason",
                                 text_json(value_reason(pair, event, OLD_SIDE)), "new_reason",
                                 text_json(value_reason(pair, event, NEW_SIDE))),
                       &change);
}

static json_t *facts_json(const struct region *region)
{
    if (!region)
        return json_null();
    return json_pack("{soso}", "calls", number_json((double)region->calls), "operations",
                     number_json(region->operations ? (double)region->operations : NAN));
}

static json_t *region_json(const void *content, size_t index)
{
    const struct diff *diff = content;
    struct region_pair pair = diff->regions.list[index];
    json_t *values = json_object();

    for (unsigned i = 0; i < diff->event_count; i++)
        json_object_set_new(values, diff->events[i].name, value_json(diff, pair, &diff->events[i]));
    return json_pack("{sosososo}", "path", path_json(either_region(pair)), "old",
                     facts_json(pair.old), "new", facts_json(pair.new), "events", values);
}

void write_diff_json(struct pmci_sink *sink, const void *content)
{
    const struct diff *diff = content;

    pmci_put(sink, "{\n  \"format\": \"pmc-diff\",\n  \"version\": 1");
    put_json_member(sink, "old", file_json(diff, OLD_SIDE));
    put_json_member(sink, "new", file_json(diff, NEW_SIDE));
    put_json_list(sink, "events", event_json, diff, diff->event_count);
    put_json_list(sink, "regions", region_json, diff, diff->regions.count);
    put_json_member(sink, "cautions", texts_json(&diff->cautions));
    put_json_member(sink, "notes", texts_json(&diff->notes));
    pmci_put(sink, "\n}\n");
}
