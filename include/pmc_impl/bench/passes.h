/* The runner's counter sets: one for each group of events that runs, so that none is scaled. */
#ifndef PMCI_BENCH_PASSES_H
#define PMCI_BENCH_PASSES_H

#include "../counters/api.h"
#include "../regions/settings.h"

struct pmci_passes {
    struct pmci_event events[PMC_MAX_EVENTS];
    unsigned event_count;
    struct pmci_reasons reasons;
    struct pmc_counters *sets;
    unsigned count;
    /* By event, and after those, for CPU time. That has no pass if there is no clock. */
    unsigned char pass_of[PMC_MAX_EVENTS + 1], index_of[PMC_MAX_EVENTS + 1];
    /* Sizes the batches where they must not depend on the clock; NULL if it does not open. */
    struct pmc_counters *sizing_set;
};

static void pmci_pass_open(struct pmci_passes *passes, unsigned pass)
{
    struct pmc_counters *set = &passes->sets[pass];

    for (unsigned i = 0; i < passes->event_count; i++) {
        if (passes->events[i].group % PMCI_UNSCHEDULED != pass)
            continue;
        passes->pass_of[i] = (unsigned char)pass;
        passes->index_of[i] = (unsigned char)set->size;
        set->events[set->size] = passes->events[i];
        if (pmci_must_pin())
            set->events[set->size].flags |= PMCI_ATTR_PINNED;
        set->events[set->size].traits &= ~(unsigned)PMCI_TAKES_TURNS;
        set->events[set->size++].group = 0;
    }
    pmci_counters_open_events(set);
}

/* Opens the calling thread's sets, which start disabled. Returns 0 if memory has run out. */
static int pmci_passes_open(struct pmci_passes *passes, struct pmci_arena *arena)
{
    passes->sets = PMCI_TAKE(arena, struct pmc_counters, passes->count + 1);
    if (!passes->sets)
        return 0;
    passes->pass_of[passes->event_count] = (unsigned char)passes->count;
    for (unsigned pass = 0; pass < passes->count; pass++) {
        pmci_pass_open(passes, pass);
        if (passes->sets[pass].has_clock) {
            passes->pass_of[passes->event_count] = (unsigned char)pass;
            passes->index_of[passes->event_count] = (unsigned char)passes->sets[pass].size;
        }
    }
    for (unsigned i = 0; i < passes->event_count; i++)
        passes->events[i] = passes->sets[passes->pass_of[i]].events[passes->index_of[i]];
    return 1;
}

/* For the first thread. */
static int pmci_passes_plan(struct pmci_passes *passes, struct pmci_arena *arena)
{
    passes->count = pmci_events_schedule(passes->events, passes->event_count);
    if (!pmci_passes_open(passes, arena))
        return 0;
    passes->sizing_set = &passes->sets[passes->count];
    if (pmci_counters_open(passes->sizing_set, "instructions", PMC_OPEN_DISABLED) < 0)
        passes->sizing_set = NULL;
    return 1;
}

#endif
