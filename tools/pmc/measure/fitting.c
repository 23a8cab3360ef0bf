/* Shares the hardware counters out between a command's regions and pmc's meters of its whole
 * process. What fits is found by trial, as the NMI watchdog may hold a counter, and some events can
 * use only certain ones. */
#include "internal.h"

#include <pmc_impl/events/pmus.h>
#include <pmc_impl/events/schedule.h>

/* The events of the regions, and those of the meters. An event in both takes two counters. */
struct demand {
    const struct plan *plan;
    uint32_t masks[2];
};

struct trial {
    int descriptors[2 * PMC_MAX_EVENTS];
    bool leads[2 * PMC_MAX_EVENTS];
    unsigned size;
};

uint32_t events_on_counters(const struct plan *plan)
{
    uint32_t mask = 0;

    for (unsigned i = 0; i < plan->event_count; i++) {
        const struct pmci_event *event = &plan->events[i];

        if (event->source == PMCI_HARDWARE && !event->error && !(event->traits & PMCI_OFF_CORE))
            mask |= 1U << i;
    }
    return mask;
}

static unsigned first_of(uint32_t mask)
{
    return (unsigned)__builtin_ctz(mask);
}

static uint32_t with_traits(const struct plan *plan, uint32_t mask, unsigned traits)
{
    for (unsigned i = 0; i < plan->event_count; i++) {
        if (!(plan->events[i].traits & traits))
            mask &= ~(1U << i);
    }
    return mask;
}

/* The first event of a mask, and all that must stay with it. */
static uint32_t first_bundle(const struct plan *plan, uint32_t mask)
{
    const struct pmci_event *first = &plan->events[first_of(mask)];
    uint32_t members = events_on_counters(plan);

    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->events[i].bundle != first->bundle ||
            !pmci_events_can_share_group(&plan->events[i], first))
            members &= ~(1U << i);
    }
    return members;
}

/* As one pinned group, which gets the PMU at once or not at all. Returns whether all opened. */
static bool open_bundle(struct trial *trial, const struct plan *plan, uint32_t members,
                        unsigned kind)
{
    int leader = -1;

    while (members) {
        uint32_t leaders = with_traits(plan, members, PMCI_LEADS);
        unsigned index = first_of(leaders ? leaders : members);
        int descriptor = pmci_event_open(&plan->events[index], kind, leader, PMCI_ATTR_PINNED);

        if (descriptor < 0)
            return false;
        trial->leads[trial->size] = leader < 0;
        trial->descriptors[trial->size++] = descriptor;
        leader = leader < 0 ? descriptor : leader;
        members &= ~(1U << index);
    }
    return true;
}

/* A pinned group that does not fit reads as empty. */
static bool trial_runs(const struct trial *trial)
{
    struct pmci_group_data data;
    bool runs = true;

    for (unsigned i = 0; i < trial->size; i++) {
        if (trial->leads[i])
            pmci_sys_perf_switch(trial->descriptors[i], 1);
    }
    for (unsigned i = 0; runs && i < trial->size; i++)
        runs =
            !trial->leads[i] || pmci_sys_perf_read(trial->descriptors[i], &data, sizeof data) > 0;
    return runs;
}

/* pmc must be running on that kind of core. */
static bool fits_kind(unsigned kind, void *context)
{
    const struct demand *demand = context;
    const struct plan *plan = demand->plan;
    struct trial trial = {0};
    bool fits = true;

    for (size_t copy = 0; copy < PMCI_LENGTH(demand->masks); copy++) {
        for (uint32_t left = demand->masks[copy]; fits && left; left &= ~first_bundle(plan, left)) {
            if (plan->events[first_of(left)].kinds >> kind & 1)
                fits = open_bundle(&trial, plan, first_bundle(plan, left), kind);
        }
    }
    fits = fits && trial_runs(&trial);
    while (trial.size > 0)
        close(trial.descriptors[--trial.size]);
    return fits;
}

/* On every kind of core, since a program may move itself to any. */
static bool fits(const struct plan *plan, uint32_t regions, uint32_t meters)
{
    struct demand demand = {plan, {regions, meters}};
    char cpus[PMCI_MAX_KINDS][1024];
    const char *lists[PMCI_MAX_KINDS];
    struct pmci_cores cores;

    pmci_cores_find(&cores);
    if (cores.count <= 1)
        return fits_kind(0, &demand);
    for (unsigned kind = 0; kind < cores.count; kind++) {
        pmci_pmu_read(cores.kinds[kind].name, "", "cpus", cpus[kind], sizeof cpus[kind]);
        lists[kind] = cpus[kind];
    }
    return holds_on_each(lists, cores.count, fits_kind, &demand);
}

uint32_t first_meters(const struct plan *plan)
{
    uint32_t all = events_on_counters(plan);
    uint32_t wanted = all & plan->process_needs;
    uint32_t meters = 0;

    if (!wanted)
        wanted = with_traits(plan, all, PMCI_CORRECTED);
    if (!wanted && all)
        wanted = 1U << first_of(all);
    for (; wanted; wanted &= ~meters)
        meters |= first_bundle(plan, wanted);
    return meters;
}

/* Adds to `meters` each bundle of the `candidates` that still fits. */
static uint32_t add_meters(const struct plan *plan, uint32_t regions, uint32_t meters,
                           uint32_t candidates)
{
    for (candidates &= ~meters; candidates; candidates &= ~first_bundle(plan, candidates)) {
        if (fits(plan, regions, meters | first_bundle(plan, candidates)))
            meters |= first_bundle(plan, candidates);
    }
    return meters;
}

uint32_t meters_that_fit(const struct plan *plan)
{
    uint32_t all = events_on_counters(plan);

    if (!all || fits(plan, all, all))
        return all;
    return add_meters(plan, all, add_meters(plan, all, 0, first_meters(plan)), all);
}

bool fit_default_events(struct plan *plan, uint32_t needed)
{
    uint32_t all = events_on_counters(plan);
    uint32_t first = first_meters(plan);
    uint32_t regions = (needed | plan->process_needs) & all;
    uint32_t meters = plan->process_needs & all;
    bool needed_fit;

    if (!all || fits(plan, all, first))
        return true;
    regions = regions ? regions : first;
    needed_fit = fits(plan, regions, meters);
    meters = add_meters(plan, regions, meters, first & regions);
    for (uint32_t left = all & ~regions; left; left &= left - 1) {
        struct pmci_event *event = &plan->events[first_of(left)];

        if (fits(plan, regions | 1U << first_of(left), meters)) {
            regions |= 1U << first_of(left);
        } else {
            event->error = -ENOSPC;
            event->reason = PMCI_WHY_NO_ROOM;
        }
    }
    return needed_fit;
}

/* The first bundle of `left`, and each other that it can have in its pass. */
static uint32_t fill_pass(const struct plan *plan, uint32_t left)
{
    const struct pmci_event *first = &plan->events[first_of(left)];
    uint32_t pass = first_bundle(plan, left);

    for (left &= ~pass; left; left &= ~first_bundle(plan, left)) {
        uint32_t larger = pass | first_bundle(plan, left);

        if (pmci_events_can_share_group(&plan->events[first_of(left)], first) &&
            fits(plan, larger, larger))
            pass = larger;
    }
    return pass;
}

unsigned fit_passes(struct plan *plan)
{
    uint32_t left = events_on_counters(plan);
    unsigned unshared = 0;

    for (unsigned i = 0; i < plan->event_count; i++)
        plan->events[i].group = 0;
    for (plan->groups = 0; left; plan->groups++) {
        uint32_t pass = fill_pass(plan, left);

        unshared += !fits(plan, pass, pass);
        for (left &= ~pass; pass; pass &= pass - 1)
            plan->events[first_of(pass)].group = plan->groups;
    }
    plan->groups = (unsigned)pmci_max(plan->groups, 1);
    return unshared;
}
