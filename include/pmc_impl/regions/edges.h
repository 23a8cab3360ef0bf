/* A slow path's first and last reading, its edges. All that varies, such as decoding the set's
 * slots or a read() for the times, lies between the two. So the part of a slow path that regions
 * count is small, and can be calibrated. For `instructions` it is the same even after a switch of
 * tasks. */
#ifndef PMCI_REGIONS_EDGES_H
#define PMCI_REGIONS_EDGES_H

#include "thread.h"

/* Reads one column through its page, decoded afresh. Returns 0 if it is not on the PMU. */
static PMCI_NOINLINE int pmci_edge_read_page(const struct pmc_counters *set, unsigned column,
                                             uint64_t *value)
{
    const struct pmci_group *group = &set->groups[set->group_of[column]];
    struct pmci_slot slot;

    slot.page = set->slots[column].page;
    for (int attempt = 0; group->mapped && attempt < PMCI_READ_ATTEMPTS; attempt++) {
        int is_read;

        if (!pmci_column_decode(set, group, column, &slot))
            break;
        is_read = pmci_slot_read(&slot, PMCI_FIRST_READ, value);
        pmci_arch_fence();
        if (is_read)
            return 1;
    }
    return 0;
}

/* Whether the first group runs, but on a counter that not every kind of core has. Only other users
 * of the PMU can push it there, and calibration has not seen what the edges then cost. */
static int pmci_counter_is_out_of_reach(const struct pmc_counters *set)
{
    const struct pmci_group *group = &set->groups[0];
    int is_out = 0;

    PMCI_EACH_KIND(kind, group->mapped && group->traits & PMCI_ON_MIXED_CORES ? group->kinds : 0) {
        uint32_t index = set->handles[0][kind].page->state.field.index;

        is_out |= index != 0 && !pmci_arch_can_read(index, 1);
    }
    return is_out;
}

static PMCI_NOINLINE unsigned pmci_edge_read_by_syscall(const struct pmc_counters *set,
                                                        uint64_t *values)
{
    const struct pmci_group *group = &set->groups[0];
    struct pmci_group_times unused;

    if (group->mapped && pmci_group_contended(group) && !pmci_counter_is_out_of_reach(set))
        return 0; /* it is off the PMU, and a system call would only add to the time missed */
    return pmci_group_read(set, group, values, &unused) < 0 ? 0 : group->size;
}

/* `instructions` is read outside all the others, and by any means. Returns how many of the leading
 * columns that gave. */
PMCI_INLINE unsigned pmci_edge_read_instructions(const struct pmc_counters *set, uint64_t *values)
{
    return pmci_edge_read_page(set, 0, values) ? 1 : pmci_edge_read_by_syscall(set, values);
}

/* ---- The clock ---- */

static int pmci_line_is_in_doubt(const struct pmci_thread *thread)
{
    const struct pmc_counters *set = &thread->set;

    /* The page of a group that is off the PMU shows no switch of tasks. */
    return thread->edges.line_is_local &&
           (set->slots[0].page->state.word != thread->edges.line_state ||
            pmci_group_contended(set->groups));
}

static uint64_t pmci_time_at_first_edge(const struct pmci_thread *thread)
{
    const struct pmci_clock *clock = &thread->set.clock;
    uint64_t ns;

    if (clock->has_ticks && pmci_clock_follow(clock, thread->edges.began, &ns) &&
        !pmci_line_is_in_doubt(thread))
        return ns;
    return pmci_counters_time(&thread->set);
}

/* Leaves a line that the fast path can follow. */
static uint64_t pmci_time_at_last_edge(struct pmci_thread *thread)
{
    struct pmc_counters *set = &thread->set;
    uint64_t skipped = set->skipped_values[set->columns - 1];
    uint64_t ns;

    if (pmci_line_is_in_doubt(thread)) {
        thread->edges.line_state = set->slots[0].page->state.word;
        pmci_clock_anchor(&set->clock, skipped);
    }
    ns = pmci_clock_read(&set->clock, skipped);
    return pmci_line_is_in_doubt(thread) ? pmci_counters_time(set) : ns;
}

/* ---- The edges ---- */

/* Reads a group's columns from `first` on. Returns a bit for each that was read, and sets
 * `is_current` if the slots' decoding served for all. */
PMCI_INLINE uint32_t pmci_edge_read_group(const struct pmc_counters *set,
                                          const struct pmci_group *group, unsigned first,
                                          uint64_t *values, int *is_current)
{
    unsigned end = group->first + group->size;
    uintptr_t further = end - first - 1;
    uint32_t read_columns = 0;

    *is_current = group->mapped &&
                  (first >= end || pmci_slots_read(&set->slots[first], &further, &values[first]));
    if (*is_current)
        return first >= end ? 0 : UINT32_MAX >> (32 - end) >> first << first;
    for (unsigned column = first; group->mapped && column < end; column++)
        read_columns |= (uint32_t)pmci_edge_read_page(set, column, &values[column]) << column;
    return read_columns;
}

/* Whether the thread has kept its CPU, and the group its counters, since its slots were decoded. */
PMCI_INLINE int pmci_group_is_undisturbed(const struct pmc_counters *set,
                                          const struct pmci_group *group)
{
    const struct pmci_slot *slot = &set->slots[group->first];

    return slot->page->state.word == slot->state && !pmci_group_contended(group);
}

/* Reads what it can into thread->frozen, after the `held` columns that are there already. */
static void pmci_read_first_edge(struct pmci_thread *thread, unsigned held)
{
    const struct pmc_counters *set = &thread->set;
    uint32_t read_columns = held ? UINT32_MAX >> (32 - held) : 0;
    uint32_t quiet = 0;

    for (unsigned i = 0; i < set->group_count; i++) {
        const struct pmci_group *group = &set->groups[i];
        int is_current;

        read_columns |= pmci_edge_read_group(set, group, (unsigned)pmci_max(held, group->first),
                                             thread->frozen.values, &is_current);
        quiet |= (uint32_t)(is_current && pmci_group_is_undisturbed(set, group)) << i;
    }
    if (set->has_clock && held < set->columns) {
        thread->frozen.values[set->columns - 1] = pmci_time_at_first_edge(thread);
        read_columns |= 1U << (set->columns - 1);
    }
    thread->edges.read_columns = read_columns;
    thread->edges.quiet_groups = quiet;
}

/* Makes the columns read as they did at the first edge; all but a corrected one. */
static void pmci_read_last_edge(struct pmci_thread *thread)
{
    struct pmc_counters *set = &thread->set;
    const uint64_t *frozen = thread->frozen.values;
    uint64_t values[PMC_MAX_EVENTS];

    if (set->has_clock)
        pmci_counters_skip_column(set, set->columns - 1,
                                  pmci_time_at_last_edge(thread) - frozen[set->columns - 1]);
    for (unsigned i = set->group_count; i-- > 0;) {
        const struct pmci_group *group = &set->groups[i];
        int is_current;
        uint32_t read_columns =
            pmci_edge_read_group(set, group, i == 0 ? (unsigned)thread->is_corrected : group->first,
                                 values, &is_current);

        for (read_columns &= ~thread->failing; read_columns; read_columns &= read_columns - 1) {
            unsigned column = (unsigned)__builtin_ctz(read_columns);

            pmci_counters_skip_column(set, column, values[column] - frozen[column]);
        }
    }
}

/* The last thing that a slow path does with the counters. */
PMCI_INLINE void pmci_edge_skip_instructions(struct pmci_thread *thread)
{
    uint64_t values[PMC_MAX_EVENTS];
    unsigned count = pmci_edge_read_instructions(&thread->set, values);

    /* A counter that is off the PMU sees none of pmc's instructions. */
    if (count == 0 || values[0] == thread->frozen.values[0])
        return;
    for (unsigned i = 0; i < count; i++)
        pmci_counters_skip_column(&thread->set, i, values[i] - thread->frozen.values[i]);
    thread->skew += thread->costs[PMCI_CALL].after;
}

#endif
