/* The regions' figures, from their samples. */
#include "sampling.h"

#include <pmc_impl/events/scaling.h>

#define ENOUGH_SHARE 0.75

enum {
    LEAST_NS = 20000000,
    LEAST_EVENTS = 1000
};

/* A region's samples are scaled just as the whole process's count was. */
static uint64_t scaled_like(const struct pmc_stats *whole, uint64_t count)
{
    return whole->total > whole->raw
               ? pmci_estimate(count, count, whole->raw, whole->total - whole->raw)
               : count;
}

/* `like` is the figure of a region with no samples. Returns the sum of their periods. */
static uint64_t estimate(struct region *region, unsigned event, const struct pmc_stats *whole,
                         struct pmc_stats like)
{
    uint64_t self = region_own_count(region, event);
    uint64_t total = self;

    if (region_is_process(region))
        return 0;
    for (size_t i = 0; i < region->child_count; i++)
        total += estimate(region->children[i], event, whole, like);
    if (!region->values)
        return total;
    like.calls = region->calls;
    if (pmci_has_value(&like) && like.coverage > 0) {
        like.self = scaled_like(whole, self);
        like.total = scaled_like(whole, total);
        like.raw = total;
    }
    region->values[event] = (struct value){.stats = like};
    region->operations = 0;
    region->other_threads = region->other_threads ? PMCI_THREADS_INCLUDED : NULL;
    return total;
}

static void note_gaps(struct results *results)
{
    if (results->lost_samples)
        results_add_problem(results, PMCI_LOST_SAMPLES,
                            "a sample was lost as they came too fast, so the shares may be "
                            "skewed; lower --frequency, or raise --period",
                            results->lost_samples);
    if (results->throttlings)
        results_add_problem(results, PMCI_THROTTLED,
                            "the kernel stopped an event for a while because samples came too "
                            "fast; lower --frequency, or raise --period",
                            results->throttlings);
}

/* Too few events may make no sample at all, and that is no surprise. */
static void note_shortfall(struct results *results, unsigned index, const struct pmc_stats *whole)
{
    const struct pmci_report_event *event = &results->report.events[index];
    double share =
        (double)region_count_below(results->root, index) / (double)pmci_max(whole->raw, 1);

    if (!pmci_has_value(whole) || whole->raw < (event->is_time ? LEAST_NS : LEAST_EVENTS) ||
        share >= ENOUGH_SHARE || results->lost_samples)
        return;
    results_add_problem(
        results, PMCI_UNSAMPLED,
        text_of("the samples stand for only %.0f%% of %s; %sa thread that ends within one period "
                "gives none, so lower --period",
                100 * share, event->name,
                event->is_time ? "time in the kernel is sampled only with :uk, and " : ""),
        1);
}

void estimate_regions(struct results *results)
{
    const struct region *process = region_find(results->root, PROCESS_REGION);

    for (unsigned event = 0; event < results->report.event_count; event++) {
        const struct pmc_stats *whole = &process->values[event].stats;
        struct pmc_stats like = {
            .status = whole->status, .reason = whole->reason, .coverage = whole->coverage};

        /* Only a sample of every event makes a count. */
        if (whole->status == PMC_EXACT && results->sampling[event].samples != whole->total) {
            like.status = PMC_SCALED;
            like.reason = "this is an estimate from samples; `pmc run` counts it";
        }
        estimate(results->root, event, whole, like);
        note_shortfall(results, event, whole);
    }
    results->view_count = 0;
    note_gaps(results);
}
