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
        pmci_put(sink, "}");
    }
    pmci_put(sink, "\n  }}");
}

static void put_callers(struct pmci_sink *sink, const char *callers)
{
    pmci_put(sink, ", \"callers\": [");
    while (*callers) {
        pmci_put(sink, "\"");
        while (*callers != '\n')
            callers = pmci_put_character(sink, callers, PMCI_FOR_JSON);
        pmci_put(sink, *++callers ? "\", " : "\"");
    }
    pmci_put(sink, "]");
}

static void put_place(struct pmci_sink *sink, const struct pmci_report *report,
                      const struct place *place)
{
    const char *before = "";

    pmci_json_text(sink, "{", "function", place->function);
    if (place->object)
        pmci_json_text(sink, ", ", "object", place->object);
    if (place->line)
        pmci_json_text(sink, ", ", "line", place->line);
    if (place->callee) {
        pmci_json_text(sink, ", ", "callee", place->callee);
        pmci_json_number(sink, "calls", place->calls);
    }
    if (place->callers)
        put_callers(sink, place->callers);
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

void put_own_keys(struct pmci_sink *sink, const struct pmci_report *report,
                  const struct pmci_row *row)
{
    const struct results *results = (const struct results *)report;
    const struct region *region = row ? row->origin : NULL;

    if (!region)
        put_conditions(sink, results);
    if (!region && report->ranks > 1 && !report->is_brief) {
        pmci_put(sink, ",\n  \"sum\": {\"reports\": ");
        pmci_put_number(sink, report->ranks);
        pmci_put(sink, report->are_ranks ? ", \"ranks\": true}" : ", \"ranks\": false}");
    }
    if (!region && results->is_profile)
        put_sampling(sink, results);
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
