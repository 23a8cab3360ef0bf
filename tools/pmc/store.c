/* The JSON keys that only the command writes. Each place has a line, for the sake of diffs. */
#include "model.h"

#include <pmc_impl/write_json.h>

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
    const struct region *region = row ? row->origin : NULL;

    if (!region)
        put_conditions(sink, (const struct results *)report); /* which starts with its report */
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
