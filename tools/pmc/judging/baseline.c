/* Makes results into a baseline, or takes some of their regions into one. */
#include "internal.h"

/* A function with less than this share of each of its region's counts is too small to blame. */
#define LEAST_SHARE 1e-5

static bool is_worth_keeping(const struct place *place, const struct region *region,
                             unsigned events)
{
    for (unsigned i = 0; i < events; i++) {
        if ((double)place->counts[i] > LEAST_SHARE * (double)region->values[i].stats.total)
            return true;
    }
    return place->calls > 0; /* one more call may double the work */
}

void trim_places(struct region *region, unsigned events)
{
    size_t kept = 0;

    for (size_t i = 0; region->values && i < region->place_count; i++) {
        if (is_worth_keeping(region->places[i], region, events))
            region->places[kept++] = region->places[i];
    }
    region->place_count = kept;
    for (size_t i = 0; i < region->child_count; i++)
        trim_places(region->children[i], events);
}

/* What changes from one run to the next for no reason is left out, so that it stays out of diffs.
 */
void baseline_trim(struct results *results, const struct rules *rules)
{
    struct pmci_report *report = &results->report;
    struct region *process = region_find(results->root, PROCESS_REGION);
    bool is_gated = rules->take_lone_process && !has_regions(results->root);

    results->conditions[JUDGE] = rules->aim == AIM_SPEED ? "speed" : NULL;
    results->conditions[RULES] = rules_text(rules);
    results->conditions[OUTSIDE_FIGURE] = rounded_outside_figure(results);
    for (size_t i = 0; i < rules->count; i++)
        is_gated |= rule_needs_process(&rules->list[i]);
    if (process && !is_gated)
        process->values = NULL;
    results_drop_problems(results, PMCI_PIPED_INPUT);
    report->kernel[0] = '\0';
    report->rank = NULL;
    if (report->cache_model)
        report->cpu[0] = '\0';
    results->view_count = 0;
}

/* The first events of the new run are the baseline's, so its columns fit. */
static size_t accept_regions(struct region *old, struct region *new, const char *glob)
{
    const struct rule chooser = {.glob = glob};
    size_t accepted = 0;

    if (old->parent && (old->values || new->values) && rule_covers(&chooser, old)) {
        old->calls = new->calls;
        region_take_facts(old, new);
        old->values = new->values;
        old->places = new->places;
        old->place_count = new->place_count;
        accepted++;
    }
    for (size_t i = 0; i < new->child_count; i++)
        region_child(old, new->children[i]->name);
    for (size_t i = 0; i < old->child_count; i++)
        accepted +=
            accept_regions(old->children[i], region_child(new, old->children[i]->name), glob);
    return accepted;
}

size_t baseline_accept(struct results *old, struct results *new, const char *glob)
{
    if (!rule_needs_process(&(struct rule){.glob = glob}))
        return accept_regions(old->root, new->root, glob);
    old->conditions[OUTSIDE_FIGURE] = new->conditions[OUTSIDE_FIGURE];
    return accept_regions(old->root, new->root, PROCESS_REGION) +
           (new->conditions[OUTSIDE_FIGURE] != NULL);
}
