/* Opening, switching and closing a set. Hardware events form one group and software events
 * another, because a software member would send the whole group through read(). */
#ifndef PMCI_COUNTERS_OPEN_H
#define PMCI_COUNTERS_OPEN_H

#include "clock.h"
#include "explain.h"

enum {
    PMCI_NO_TOKEN = 1
};

__thread uintptr_t pmci_thread_token = PMCI_NO_TOKEN;
static uintptr_t pmci_last_token = PMCI_NO_TOKEN;
static unsigned long pmci_forks; /* raised in each child, which disowns the sets it inherited */

static int pmci_counters_inherited(const struct pmc_counters *set)
{
    return set->forks != pmci_forks;
}

static unsigned pmci_counters_descriptors(const struct pmc_counters *set)
{
    return set->hardware.size + set->software.size;
}

static void pmci_group_add(struct pmc_counters *set, struct pmci_group *group, unsigned index)
{
    struct pmci_event *event = &set->events[index];
    int joins = group->size > 0;
    int descriptor = pmci_event_open(event, joins ? set->descriptors[group->first] : -1);

    if (descriptor < 0) {
        event->error = descriptor;
        event->reason = pmci_explain_open(event, descriptor, joins);
        return;
    }
    set->descriptors[set->columns] = descriptor;
    set->ids[set->columns] = pmci_sys_perf_id(descriptor);
    set->column_of[index] = (unsigned char)set->columns++;
    group->size++;
}

/* `instructions` goes first, where regions look for it. */
static void pmci_group_open(struct pmc_counters *set, struct pmci_group *group, int source)
{
    group->first = set->columns;
    for (int first = 1; first >= 0; first--) {
        for (unsigned i = 0; i < set->size; i++) {
            const struct pmci_event *event = &set->events[i];

            if (event->source == source && !event->error &&
                pmci_event_is_instructions(event) == first)
                pmci_group_add(set, group, i);
        }
    }
}

static void pmci_counters_add_clock(struct pmc_counters *set)
{
    for (unsigned i = 0; i < set->size; i++) {
        if (set->events[i].source == PMCI_CLOCK && pmci_sys_is_simulated()) {
            set->events[i].error = -ENOENT;
            set->events[i].reason = PMCI_WHY_NOT_SIMULATED;
        } else if (set->events[i].source == PMCI_CLOCK) {
            set->column_of[i] = (unsigned char)set->columns;
            set->has_clock = 1;
        }
    }
    if (set->has_clock) {
        set->columns++;
        pmci_clock_start(&set->clock);
    }
}

/* A forked child has no such mappings, and may have others at their addresses. */
static void pmci_counters_unmap(struct pmc_counters *set)
{
    PMCI_STORE(set->inline_owner, (uintptr_t)0);
    set->mapped = 0;
    for (unsigned i = 0; i < set->hardware.size; i++) {
        if (set->slots[i].page && !pmci_counters_inherited(set))
            pmci_sys_perf_unmap(set->slots[i].page, 0);
        set->slots[i].page = NULL;
    }
}

/* One page that is refused sends the group through read(). */
static void pmci_counters_map(struct pmc_counters *set)
{
    static int mixed;

    if (set->hardware.size == 0)
        return;
    for (unsigned i = 0; i < set->hardware.size; i++) {
        set->slots[i].state = PMCI_STALE;
        set->slots[i].page = pmci_sys_perf_map(set->descriptors[i]);
        if (!set->slots[i].page) {
            pmci_counters_unmap(set);
            return;
        }
        PMC_KEEP(set->slots[i].page->version); /* takes the page fault now */
    }
    set->mapped = 1;
    set->further_slots = set->hardware.size - 1;
    set->mixed_cores =
        !pmci_sys_is_simulated() && pmci_sys_remember(&mixed, pmci_sys_has_mixed_cores);
}

/* Opens those of set->events that can be, disabled: a page first mapped while its event runs can
 * be wrong by 2^width. The rest of the set must be zero. */
static void pmci_counters_open_events(struct pmc_counters *set)
{
    if (pmci_thread_token == PMCI_NO_TOKEN)
        pmci_thread_token = PMCI_COUNT(pmci_last_token);
    set->owner = pmci_thread_token;
    set->forks = pmci_forks;
    pmci_group_open(set, &set->hardware, PMCI_HARDWARE);
    pmci_group_open(set, &set->software, PMCI_SOFTWARE);
    pmci_counters_add_clock(set);
    pmci_counters_map(set);
    set->disabled = set->stops = 1;
    set->stopped_at = set->has_clock ? pmci_sys_now() : 0;
}

static void pmci_counters_invalidate(struct pmc_counters *set)
{
    PMCI_STORE(set->inline_owner, (uintptr_t)0);
    for (unsigned i = 0; i < set->hardware.size; i++)
        set->slots[i].state = PMCI_STALE;
    PMCI_COMPILER_BARRIER();
}

static int pmci_group_switch(const struct pmc_counters *set, const struct pmci_group *group, int on)
{
    return group->size ? pmci_sys_perf_switch(set->descriptors[group->first], on) : 0;
}

/* Takes `amount` off all later readings of a column. The kernel's own reset is never used: it
 * leaves the page wrong by 2^width. */
static void pmci_counters_skip_column(struct pmc_counters *set, unsigned column, uint64_t amount)
{
    set->skipped_values[column] += amount;
    if (column < set->hardware.size)
        set->slots[column].base -= amount;
    else if (column == pmci_counters_descriptors(set))
        set->clock.ns -= amount;
}

static int pmci_counters_switch(struct pmc_counters *set, int on)
{
    int error;

    if (on == !set->disabled)
        return 0;
    pmci_counters_invalidate(set);
    error = pmci_group_switch(set, &set->software, on);
    if (!error)
        error = pmci_group_switch(set, &set->hardware, on);
    if (error)
        return error;
    if (set->has_clock && !on)
        set->stopped_at = pmci_sys_now();
    else if (set->has_clock)
        pmci_counters_skip_column(set, set->columns - 1, pmci_sys_now() - set->stopped_at);
    set->disabled = on ? 0 : ++set->stops;
    return 0;
}

/* A program may close every descriptor and reuse the numbers, so each is checked to be ours. */
static void pmci_counters_close_descriptors(struct pmc_counters *set)
{
    for (unsigned i = pmci_counters_descriptors(set); i-- > 0;) {
        if (set->descriptors[i] >= 0 && pmci_sys_perf_id(set->descriptors[i]) == set->ids[i])
            pmci_sys_perf_close(set->descriptors[i]);
        set->descriptors[i] = -1;
    }
}

static void pmci_counters_release(struct pmc_counters *set)
{
    pmci_counters_unmap(set);
    pmci_counters_close_descriptors(set);
    set->owner = 0;
}

/* Gives up the events of a set whose thread may yet glance at its pages. */
static void pmci_counters_abandon(struct pmc_counters *set)
{
    for (unsigned i = 0; set->mapped && i < set->hardware.size; i++)
        pmci_sys_perf_unmap(set->slots[i].page, 1);
    pmci_counters_close_descriptors(set);
}

#endif
