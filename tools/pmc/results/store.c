/* What only the command writes into JSON and CSV. Each place has a line, for the sake of diffs. */
#include "writers.h"

#include <pmc_impl/format/write_csv.h>
#include <pmc_impl/format/write_json.h>

static void put_conditions(struct pmci_sink *sink, const struct results *results)
{
    const char *before = ",\n  \"conditions\": {\n    ";

    for (int i = 0; i < CONDITIONS; i++) {
        if (results->conditions[i]) {
            pmci_json_text(sink, before, condition_keys[i], results->conditions[i]);
            before = ",\n    ";
        }
    }
    pmci_put(sink, strchr(before, '{') ? "" : "\n  }");
}

static void put_sampling(struct pmci_sink *sink, const struct results *results)
{
    size_t written = 0;

    pmci_put(sink, ",\n  \"sampling\": {\"lost\": ");
    pmci_put_number(sink, results->lost_samples);
    pmci_json_number(sink, "throttled", results->throttlings);
    pmci_put(sink, results->has_callers ? ", \"callers\": true" : ", \"callers\": false");
    pmci_put(sink, ", \"events\": {");
    for (unsigned i = 0; i < results->report.event_count; i++) {
        const struct sampling *sampling = &results->sampling[i];

        if (!sampling->mechanism)
            continue;
        pmci_json_item(sink, written++, 4);
        pmci_json_key(sink, "", results->report.events[i].name);
        pmci_json_text(sink, "{", "mechanism", sampling->mechanism);
        if (strcmp(sampling->mechanism, BY_SIMULATOR) != 0) {
            pmci_json_number(sink, "precision", sampling->precision);
            pmci_json_number(sink, "samples", sampling->samples);
        }
        pmci_put(sink, sampling->has_fetches ? ", \"fetches\": true}" : "}");
    }
    pmci_put(sink, "\n  }}");
}

/* Of texts that each end with a newline. An empty one is null. */
static void put_chain(struct pmci_sink *sink, const char *key, const char *texts)
{
    if (!texts)
        return;
    pmci_json_key(sink, ", ", key);
    pmci_put(sink, "[");
    while (*texts) {
        bool is_null = *texts == '\n';

        pmci_put(sink, is_null ? "null" : "\"");
        while (*texts != '\n')
            texts = pmci_put_character(sink, texts, PMCI_FOR_JSON);
        pmci_put(sink, is_null ? "" : "\"");
        pmci_put(sink, *++texts ? ", " : "");
    }
    pmci_put(sink, "]");
}

static void put_if_set(struct pmci_sink *sink, const char *key, const char *text)
{
    if (text)
        pmci_json_text(sink, ", ", key, text);
}

static void put_unless_zero(struct pmci_sink *sink, const char *key, uint64_t number)
{
    if (number)
        pmci_json_number(sink, key, number);
}

static void put_origin(struct pmci_sink *sink, const struct results *results)
{
    if (results->date)
        pmci_json_text(sink, ",\n  ", "date", results->date);
    for (size_t i = 0; i < results->command.count; i++) {
        pmci_put(sink, i ? ", " : ",\n  \"command\": [");
        pmci_json_string(sink, results->command.list[i]);
    }
    pmci_put(sink, results->command.count ? "]" : "");
}

static void put_data(struct pmci_sink *sink, const struct results *results)
{
    pmci_put(sink, ",\n  \"data\": [");
    for (size_t i = 0; i < results->datum_count; i++) {
        const struct datum *datum = results->data[i];

        pmci_json_item(sink, i, 4);
        pmci_json_text(sink, "{", "id", datum->id);
        pmci_json_text(sink, ", ", "kind", datum_kinds[datum->kind]);
        pmci_json_text(sink, ", ", "name", datum->name);
        put_if_set(sink, "object", datum->object);
        put_if_set(sink, "line", datum->line);
        put_unless_zero(sink, "column", datum->column);
        put_chain(sink, "callers", datum->callers);
        put_chain(sink, "caller_lines", datum->caller_lines);
        put_unless_zero(sink, "blocks", datum->blocks);
        put_unless_zero(sink, "bytes", datum->bytes);
        pmci_put(sink, "}");
    }
    pmci_json_end_list(sink, results->datum_count, 2);
}

static void put_sources(struct pmci_sink *sink, const struct results *results)
{
    pmci_put(sink, ",\n  \"sources\": [");
    for (size_t i = 0; i < results->source_count; i++) {
        pmci_json_item(sink, i, 4);
        pmci_json_text(sink, "{", "path", results->sources[i].path);
        pmci_json_text(sink, ", ", "hash", results->sources[i].hash);
        pmci_put(sink, results->sources[i].is_newer ? ", \"newer_than_code\": true}" : "}");
    }
    pmci_json_end_list(sink, results->source_count, 2);
}

static void put_place(struct pmci_sink *sink, const struct pmci_report *report,
                      const struct place *place)
{
    const char *before = "";

    pmci_json_text(sink, "{", "function", place->function);
    put_if_set(sink, "object", place->object);
    put_if_set(sink, "line", place->line);
    put_if_set(sink, "own_function", place->own_function);
    put_if_set(sink, "own_line", place->own_line);
    put_if_set(sink, "callee", place->callee);
    if (place->callee)
        pmci_json_number(sink, "calls", place->calls);
    put_chain(sink, "callers", place->callers);
    put_chain(sink, "caller_lines", place->caller_lines);
    put_if_set(sink, "data", place->data);
    put_unless_zero(sink, "fetched_bytes", place->fetched);
    put_unless_zero(sink, "used_bytes", place->used);
    pmci_put(sink, ", \"counts\": {");
    for (unsigned i = 0; i < report->event_count; i++) {
        if (place->counts[i] == 0)
            continue;
        pmci_json_key(sink, before, report->events[i].name);
        pmci_put_number(sink, place->counts[i]);
        before = ", ";
    }
    pmci_put(sink, "}}");
}

static int by_key(const void *a, const void *b)
{
    return place_order(*(struct place *const *)a, *(struct place *const *)b);
}

static void put_report_keys(struct pmci_sink *sink, const struct results *results)
{
    const struct pmci_report *report = &results->report;

    put_conditions(sink, results);
    if (report->is_brief)
        return;
    put_origin(sink, results);
    if (report->ranks > 1) {
        pmci_put(sink, ",\n  \"sum\": {\"reports\": ");
        pmci_put_number(sink, report->ranks);
        pmci_put(sink, report->are_ranks ? ", \"ranks\": true}" : ", \"ranks\": false}");
    }
    if (results->is_profile)
        put_sampling(sink, results);
    if (results->has_data)
        put_data(sink, results);
    if (results->source_count > 0)
        put_sources(sink, results);
}

void put_own_keys(struct pmci_sink *sink, const struct pmci_report *report,
                  const struct pmci_row *row)
{
    const struct region *region = row ? row->origin : NULL;

    if (!region)
        put_report_keys(sink, (const struct results *)report);
    if (!region || region->place_count == 0)
        return;
    qsort(region->places, region->place_count, sizeof *region->places, by_key);
    pmci_put(sink, ", \"places\": [");
    for (size_t i = 0; i < region->place_count; i++) {
        pmci_json_item(sink, i, 6);
        put_place(sink, report, region->places[i]);
    }
    pmci_json_end_list(sink, region->place_count, 4);
}

/* The count stands in `self`, and the place in `reason`. */
static void put_place_as_csv(struct pmci_sink *sink, const struct pmci_report *report,
                             const struct pmci_row *row, const struct place *place)
{
    char *text = text_of("%s%s%s%s%s%s", place->callers ? place->callers : "", place->function,
                         place->line ? " at " : "", place->line ? place->line : "",
                         place->object ? " in " : "", place->object ? place->object : "");

    for (char *gap = text; (gap = strchr(gap, '\n'));)
        *gap = ';';
    for (const struct pmci_report_event *event = report->events;
         event < report->events + report->event_count; event++) {
        if (place->counts[event - report->events] == 0)
            continue;
        pmci_csv_start_line(sink, "place", report->sections, row);
        pmci_csv_describe(sink, event->name, event, event->is_time ? "ns" : "count");
        pmci_put(sink, pmci_status_name(row->stats[event - report->events].status));
        pmci_csv_skip(sink, 2);
        pmci_put_number(sink, place->counts[event - report->events]);
        pmci_csv_skip(sink, PMCI_LENGTH(pmci_stats_fields) - 1);
        pmci_csv_text(sink, text);
        pmci_put(sink, "\n");
    }
    free(text);
}

void write_places_as_csv(struct pmci_sink *sink, const struct pmci_report *report)
{
    const struct pmci_section *section = report->sections;

    for (const struct pmci_row *row = section->rows; row < section->rows + section->size; row++) {
        const struct region *region = row->origin;

        for (size_t i = 0; region && i < region->place_count; i++)
            put_place_as_csv(sink, report, row, region->places[i]);
    }
}
