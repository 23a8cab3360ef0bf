/* The work that a process does outside all its regions: its total, less what each region has for
 * itself. That includes pmc's own. */
#include "internal.h"

static uint64_t less(uint64_t total, uint64_t part)
{
    return total - pmci_min(total, part);
}

/* The noise of a region is in that of the outermost one around it. */
static void take_away(struct value *rest, const struct region *region, unsigned event,
                      bool is_outermost)
{
    const struct value *value = region->values ? &region->values[event] : NULL;

    if (value && value->stats.status > rest->stats.status) {
        rest->stats.status = value->stats.status;
        rest->stats.reason = value->stats.reason;
    }
    if (value) {
        const struct pmci_spread *spread = &value->spread;
        uint64_t total = value->stats.total;
        uint64_t self = value->stats.self;
        bool has_noise = is_outermost && spread->runs;

        rest->stats.total = less(rest->stats.total, self);
        rest->spread.least =
            less(rest->spread.least, self + (has_noise ? spread->most - total : 0));
        rest->spread.low = less(rest->spread.low, self + (has_noise ? spread->high - total : 0));
        rest->spread.high = less(rest->spread.high + (has_noise ? total - spread->low : 0), self);
        rest->spread.most = less(rest->spread.most + (has_noise ? total - spread->least : 0), self);
    }
    for (size_t i = 0; i < region->child_count; i++) {
        if (!region_is_process(region->children[i]))
            take_away(rest, region->children[i], event, is_outermost && !value);
    }
}

const struct region *outside_regions(const struct results *results)
{
    const struct region *process = region_find(results->root, PROCESS_REGION);
    struct region *outside;

    if (!process || !process->values)
        return NULL;
    outside = NEW(struct region, 0);
    *outside = (struct region){.name = outside_name,
                               .parent = results->root,
                               .calls = 1,
                               .places = process->places,
                               .place_count = process->place_count,
                               .values = NEW(struct value, results->report.event_count)};
    for (unsigned event = 0; event < results->report.event_count; event++) {
        outside->values[event] = process->values[event];
        take_away(&outside->values[event], results->root, event, true);
    }
    return outside;
}

/* The environment moves its last digits, and a baseline should change only with the program. */
const char *rounded_outside_figure(const struct results *results)
{
    struct figure figure =
        figure_of(results, outside_regions(results), column_of(results, "instructions"));

    if (!figure.exists || figure.why_estimated)
        return NULL;
    return text_of("%.0f", strtod(text_of("%.2e", figure.value), NULL));
}
