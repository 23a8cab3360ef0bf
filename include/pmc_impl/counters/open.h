/* Opening, switching and closing a set. Software events have a group of their own, because such a
 * member would send a hardware group through read(). */
#ifndef PMCI_COUNTERS_OPEN_H
#define PMCI_COUNTERS_OPEN_H

#include "clock.h"
#include "group.h"
#include "owner.h"

static unsigned pmci_clock_column(const struct pmc_counters *set)
{
    return set->hardware_columns + set->software.size;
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

static void pmci_counters_unmap(struct pmc_counters *set)
{
    PMCI_STORE(set->inline_owner, (uintptr_t)0);
    for (unsigned i = 0; i < set->group_count; i++)
        pmci_group_unmap(set, &set->groups[i],
                         pmci_counters_inherited(set) ? PMCI_FORGET : PMCI_UNMAP);
}

/* Opens those of set->events that can be, in the groups that they were scheduled in. They start
 * disabled: a page first mapped while its event runs can be wrong by 2^width. The rest of the set
 * must be zero. */
static PMCI_COLD void pmci_counters_open_events(struct pmc_counters *set)
{
    pmci_counters_take_ownership(set);
    for (unsigned number = 0; number < set->size; number++) {
        struct pmci_group *group = &set->groups[set->group_count];

        pmci_group_open(set, group, PMCI_HARDWARE, number);
        if (group->size > 0) {
            pmci_group_map(set, group);
            set->group_count++;
        }
    }
    set->hardware_columns = set->columns;
    set->further_slots = set->columns - 1;
    pmci_group_open(set, &set->software, PMCI_SOFTWARE, 0);
    pmci_counters_add_clock(set);
    set->disabled = set->stops = 1;
    set->stopped_at = set->has_clock ? pmci_sys_now() : 0;
}

/* Empties a set, and gives it events that are parsed already. */
static inline void pmci_counters_init(struct pmc_counters *set, const struct pmci_event *events,
                                      unsigned count)
{
    memset(set, 0, sizeof *set);
    memcpy(set->events, events, count * sizeof *events);
    set->size = count;
}

static void pmci_group_invalidate(struct pmc_counters *set, const struct pmci_group *group)
{
    PMCI_STORE(set->inline_owner, (uintptr_t)0);
    PMCI_EACH_MEMBER(column, group)
        set->slots[column].state = PMCI_STALE;
    PMCI_COMPILER_BARRIER();
}

enum {
    PMCI_CONTENTION_NS = 1000000000
};

#define PMCI_ALL_GROUPS UINT32_MAX

/* Turns on the hardware groups that have a bit in `wanted`, and turns off the others. */
static PMCI_NOINLINE int pmci_counters_run_groups(struct pmc_counters *set, uint32_t wanted)
{
    int error = 0;

    for (unsigned i = 0; !error && i < set->group_count; i++) {
        struct pmci_group *group = &set->groups[i];

        pmci_group_invalidate(set, group);
        error = pmci_group_switch(set, group, (wanted >> i & 1) != 0);
        if (wanted == PMCI_ALL_GROUPS && set->group_count > 1) /* they will take turns */
            group->contended_until = group->latest.enabled + PMCI_CONTENTION_NS;
    }
    return error;
}

/* Takes `amount` off all later readings of a column. The kernel's own reset is never used: it
 * leaves the page wrong by 2^width. */
static void pmci_counters_skip_column(struct pmc_counters *set, unsigned column, uint64_t amount)
{
    PMCI_ASSERT(column < set->columns);
    set->skipped_values[column] += amount;
    if (column < set->hardware_columns)
        set->slots[column].base -= amount;
    else if (column == pmci_clock_column(set))
        set->clock.ns -= amount;
}

static int pmci_counters_switch(struct pmc_counters *set, int on)
{
    int error;

    if (on == !set->disabled)
        return 0;
    error = pmci_group_switch(set, &set->software, on);
    if (!error)
        error = pmci_counters_run_groups(set, on ? PMCI_ALL_GROUPS : 0);
    if (error)
        return error;
    if (set->has_clock && !on)
        set->stopped_at = pmci_sys_now();
    else if (set->has_clock)
        pmci_counters_skip_column(set, set->columns - 1, pmci_sys_now() - set->stopped_at);
    set->disabled = on ? 0 : ++set->stops;
    return 0;
}

static void pmci_counters_close_descriptors(struct pmc_counters *set)
{
    pmci_group_close(set, &set->software);
    for (unsigned i = 0; i < set->group_count; i++)
        pmci_group_close(set, &set->groups[i]);
}

static PMCI_COLD void pmci_counters_release(struct pmc_counters *set)
{
    pmci_counters_unmap(set);
    pmci_counters_close_descriptors(set);
    set->owner = 0;
}

/* Gives up the events of a set whose thread may still read its pages. */
static void pmci_counters_abandon(struct pmc_counters *set)
{
    for (unsigned i = 0; i < set->group_count; i++)
        pmci_group_unmap(set, &set->groups[i], PMCI_LEAVE_ZEROS);
    pmci_counters_close_descriptors(set);
}

#endif
