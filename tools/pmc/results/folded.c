/* Folded stacks, for flame graphs. The format has no place for labels, so the event is the root
 * frame. Regions stand on that, and in a profile, functions on those. */
#include "writers.h"

/* Up to the end of its line. A semicolon would split the frame. */
static const char *put_frame(struct pmci_sink *sink, const char *name, char end)
{
    while (*name && *name != end) {
        if (*name == ';') {
            pmci_put_hex(sink, "\\x", ';');
            name++;
        } else {
            name = pmci_put_character(sink, name, PMCI_FOR_TERMINAL);
        }
    }
    return name;
}

static void put_path(struct pmci_sink *sink, const struct pmci_row *row)
{
    if (row->parent)
        put_path(sink, row->parent);
    pmci_put(sink, ";");
    put_frame(sink, row->name, 0);
}

static void put_regions(struct pmci_sink *sink, const struct results *results,
                        const struct pmci_row *row, int event)
{
    put_frame(sink, results->report.events[event].name, 0);
    pmci_put(sink, pmci_is_simulated(&results->report.events[event]) ? " (simulated)" : "");
    if (region_is_process(row->origin)) {
        pmci_put(sink,
                 results->root->child_count > 1 || !results->is_profile ? ";" OUTSIDE_REGIONS : "");
        return;
    }
    put_path(sink, row);
}

static void end_stack(struct pmci_sink *sink, uint64_t count)
{
    pmci_put(sink, " ");
    pmci_put_number(sink, count);
    pmci_put(sink, "\n");
}

static int by_stack(const void *first, const void *second)
{
    const struct place *a = *(struct place *const *)first;
    const struct place *b = *(struct place *const *)second;
    int order = text_order(a->callers, b->callers);

    return order ? order : text_order(a->function, b->function);
}

static void put_places(struct pmci_sink *sink, const struct results *results,
                       const struct pmci_row *row, int event)
{
    const struct region *region = row->origin;
    struct place **places = region->places;
    uint64_t count = 0;

    if (region->place_count > 1)
        qsort(places, region->place_count, sizeof *places, by_stack);
    for (size_t i = 0; i < region->place_count; i++) {
        count += places[i]->counts[event];
        if (count == 0 ||
            (i + 1 < region->place_count && by_stack(&places[i], &places[i + 1]) == 0))
            continue;
        put_regions(sink, results, row, event);
        for (const char *caller = places[i]->callers; caller && *caller; caller++) {
            pmci_put(sink, ";");
            caller = put_frame(sink, caller, '\n');
        }
        pmci_put(sink, ";");
        put_frame(sink, places[i]->function, 0);
        end_stack(sink, count);
        count = 0;
    }
}

uint64_t rest_of_process(const struct region *root, int event)
{
    uint64_t process = region_total(region_find(root, PROCESS_REGION), event);

    return pmci_at_least_zero(process - (region_total(root, event) - process));
}

void write_folded(struct pmci_sink *sink, const struct results *results, int event)
{
    const struct pmci_section *section = &results->report.sections[0];

    for (const struct pmci_row *row = section->rows; row < section->rows + section->size; row++) {
        if (row->stats && results->is_profile) {
            put_places(sink, results, row, event);
        } else if (row->stats && pmci_has_value(&row->stats[event])) {
            put_regions(sink, results, row, event);
            pmci_put(sink, row->stats[event].status == PMC_SCALED ? " (scaled)" : "");
            end_stack(sink, region_is_process(row->origin) ? rest_of_process(results->root, event)
                                                           : row->stats[event].self);
        }
    }
}
