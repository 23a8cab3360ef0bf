/* Puts the regions that the simulator has made among those that the program has reported.
 *
 * The program's own regions move to the paths at which they ran, inside functions too. One that ran
 * at a single path keeps the program's figures, from which pmc's cost is subtracted. Only the
 * simulator can tell apart one that ran at several. */
#include "internal.h"

#include <search.h>

struct nested {
    struct region *at, *origin;
    struct nests *nests;
    struct region figures;
};

struct nests {
    const struct plan *plan;
    struct results *results;
    struct nested **list;
    size_t count;
    uint64_t threads;
    void *by_region; /* for tsearch() */
};

struct nests *nests_new(const struct plan *plan, struct results *results)
{
    struct nests *nests = NEW(struct nests, 0);

    nests->plan = plan;
    nests->results = results;
    return nests;
}

void nests_add_threads(struct nests *nests, uint64_t count)
{
    nests->threads += count;
}

static int by_region(const void *a, const void *b)
{
    return ORDER((uintptr_t)((const struct nested *)a)->at,
                 (uintptr_t)((const struct nested *)b)->at);
}

struct nested *nested_at(struct nests *nests, struct region *at, struct region *origin)
{
    struct nested key = {.at = at, .origin = origin};
    struct nested *nested = kept_like(&key, sizeof key, &nests->by_region, by_region);
    const struct plan *plan = nests->plan;

    if (nested->nests)
        return nested;
    nested->nests = nests;
    nested->origin = origin;
    nested->figures.values = NEW(struct value, plan->event_count);
    for (unsigned i = 0; i < plan->event_count; i++) {
        nested->figures.values[i].stats =
            plan->events[i].error
                ? (struct pmc_stats){.status = PMC_UNAVAILABLE, .reason = plan->events[i].reason}
                : (struct pmc_stats){.status = PMC_EXACT, .coverage = 1, .min = UINT64_MAX};
    }
    return *APPEND(nests->list, nests->count) = nested;
}

void nested_add_calls(struct nested *nested, const uint64_t *numbers)
{
    nested->figures.threads++;
    nested->figures.calls += numbers[0];
    nested->figures.operations += numbers[1];
}

/* NULL if that column does not have the simulator's event. */
static struct value *value_of(const struct nested *nested, unsigned column, uint64_t role)
{
    const struct pmci_event *event = &nested->nests->plan->events[column];

    return !event->error && event->role == role ? &nested->figures.values[column] : NULL;
}

void nested_add_sum(struct nested *nested, const uint64_t *numbers)
{
    for (unsigned i = 0; i < nested->nests->plan->event_count; i++) {
        struct value *value = value_of(nested, i, numbers[0]);
        struct pmci_range *threads = value ? &value->details.threads : NULL;

        if (!value)
            continue;
        value->stats.raw = value->stats.total += numbers[1];
        value->stats.self += numbers[2];
        value->stats.min = pmci_min(value->stats.min, numbers[3]);
        value->stats.max = pmci_max(value->stats.max, numbers[4]);
        threads->least = threads->count++ ? pmci_min(threads->least, numbers[1]) : numbers[1];
        threads->most = pmci_max(threads->most, numbers[1]);
    }
}

void nested_add_sample(struct nested *nested, const uint64_t *numbers)
{
    for (unsigned i = 0; i < nested->nests->plan->event_count; i++) {
        struct value *value = value_of(nested, i, numbers[0]);

        if (value) {
            value_add_samples(nested->nests->results, value, pmci_bucket_of(numbers[1]),
                              numbers[2]);
            value->stats.samples += numbers[2];
        }
    }
}

static void summarise(struct region *figures, unsigned events)
{
    for (struct value *value = figures->values; value < figures->values + events; value++) {
        value->stats.calls = figures->calls;
        if (value->stats.samples > 0)
            value_summarise(value);
        else
            value->stats.min = 0;
    }
}

/* The program's self includes the functions inside. */
static void take_reported(struct region *figures, const struct region *reported, unsigned events)
{
    for (unsigned i = 0; i < events; i++) {
        const struct pmc_stats *simulated = &figures->values[i].stats;
        uint64_t inside = simulated->total - pmci_min(simulated->self, simulated->total);
        struct value value = reported->values[i];

        value.stats.self =
            pmci_min(value.stats.self, value.stats.total - pmci_min(inside, value.stats.total));
        figures->values[i] = value;
    }
    figures->calls = reported->calls;
    region_take_facts(figures, reported);
}

static int by_origin(const void *a, const void *b)
{
    return ORDER((uintptr_t)(*(struct nested *const *)a)->origin,
                 (uintptr_t)(*(struct nested *const *)b)->origin);
}

/* Leaves those that were called, with those of one origin together. */
static void keep_called(struct nests *nests)
{
    size_t kept = 0;

    for (size_t i = 0; i < nests->count; i++) {
        if (nests->list[i]->figures.threads > 0)
            nests->list[kept++] = nests->list[i];
        else
            free(nests->list[i]->figures.values);
    }
    nests->count = kept;
    if (kept > 1)
        qsort(nests->list, kept, sizeof *nests->list, by_origin);
}

static bool is_alone(const struct nests *nests, size_t index)
{
    const struct region *origin = nests->list[index]->origin;

    return (index == 0 || nests->list[index - 1]->origin != origin) &&
           (index + 1 == nests->count || nests->list[index + 1]->origin != origin);
}

static void empty(struct region *region)
{
    free(region->values);
    region->values = NULL;
    region->calls = 0;
    region_take_facts(region, &(struct region){0});
}

void nests_settle(struct nests *nests)
{
    struct pmci_report *report = &nests->results->report;
    unsigned events = nests->plan->event_count;

    report->threads = pmci_max(report->threads, nests->threads);
    keep_called(nests);
    for (size_t i = 0; i < nests->count; i++) {
        struct nested *nested = nests->list[i];

        summarise(&nested->figures, events);
        if (nested->origin && nested->origin->values && is_alone(nests, i))
            take_reported(&nested->figures, nested->origin, events);
        if (nested->origin)
            empty(nested->origin);
    }
    for (size_t i = 0; i < nests->count; i++) {
        struct nested *nested = nests->list[i];

        empty(nested->at);
        nested->at->values = nested->figures.values;
        nested->at->calls = nested->figures.calls;
        region_take_facts(nested->at, &nested->figures);
    }
    tdestroy(nests->by_region, free);
    free(nests->list);
    free(nests);
}
