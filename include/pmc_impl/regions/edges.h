/* A slow path's first and last reading, its edges. All that varies, such as decoding the set's
 * slots or a read() for the times, lies between the two. So the part of a slow path that regions
 * count is small, and can be calibrated. For `instructions` it is the same even after a switch of
 * tasks. A switch during the first edge's own read spoils that attempt, which is charged as well.
 *
 * Each edge reads each counter once, and nothing between them reads one through its page. The first
 * is a fence, the ticks, `instructions` with the fence that it always has, the other counters and a
 * fence. The last is a fence, the other counters, the time, `instructions` with its fence, the
 * ticks and a fence. What a list lacks, or the fast path has done already, is left out with its
 * fence. */
#ifndef PMCI_REGIONS_EDGES_H
#define PMCI_REGIONS_EDGES_H

#include "thread.h"

/* Reads one column through its page, decoded afresh. Returns how many attempts that took, or 0 if
 * it is not on the PMU. Attempts have one length, wherever the page changes; `spoils_first` lets
 * calibration measure it. */
static PMCI_NOINLINE unsigned pmci_edge_read_page(const struct pmc_counters *set, unsigned column,
                                                  int is_first, uint64_t spoils_first,
                                                  uint64_t *value)
{
    const struct pmci_group *group = &set->groups[set->group_of[column]];
    struct pmci_slot slot;

    slot.page = set->slots[column].page;
    for (unsigned attempts = 1; group->mapped && attempts <= PMCI_READ_ATTEMPTS; attempts++) {
        if (!pmci_column_decode(set, group, column, &slot))
            break;
        if (PMCI_ARCH_STALE_FAULTS && slot.page->state.word != slot.state)
            continue; /* a shorter attempt, but the risk of a fault is less */
        *value = pmci_slot_count(&slot, is_first ? PMCI_FIRST_READ : PMCI_LATER_READ);
        PMCI_COMPILER_BARRIER();
        if (pmci_opaque((pmci_page_plain(slot.page)->state.word ^ slot.state) | spoils_first) == 0)
            return attempts;
        spoils_first = 0;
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

static PMCI_NOINLINE unsigned pmci_edge_read_by_syscall(struct pmci_thread *thread,
                                                        uint64_t *values)
{
    const struct pmc_counters *set = &thread->set;
    const struct pmci_group *group = &set->groups[0];

    if (group->mapped && pmci_group_contended(group) && !pmci_counter_is_out_of_reach(set))
        return 0; /* it is off the PMU, and a system call would only add to the time missed */
    return pmci_group_read(set, group, values, &thread->edges.given) < 0 ? 0 : group->size;
}

/* `instructions` is read outside all the others, and by any means. Returns how many of the leading
 * columns that gave. */
PMCI_INLINE unsigned pmci_edge_read_instructions(struct pmci_thread *thread, int is_first_edge,
                                                 uint64_t *values)
{
    unsigned attempts = pmci_edge_read_page(&thread->set, 0, 1,
                                            is_first_edge ? thread->edges.forces_retry : 0, values);

    if (attempts == 0)
        return pmci_edge_read_by_syscall(thread, values);
    if (PMCI_UNLIKELY(is_first_edge && attempts > 1))
        thread->skew += (attempts - 1) * thread->calibration.retry;
    return 1;
}

/* Whether the first group has just been read by read(), and has lost no time. That is then all that
 * the slow path needs to know of it. */
static int pmci_edge_is_steady(const struct pmci_thread *thread, unsigned held)
{
    const struct pmci_group *group = &thread->set.groups[0];

    return held > 0 && !group->mapped && !pmci_several_kinds(group->kinds) &&
           !pmci_group_contended(group) && thread->edges.given.whole.missed == group->latest.missed;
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

static uint64_t pmci_time_at(const struct pmci_thread *thread, uint64_t tick)
{
    const struct pmci_clock *clock = &thread->set.clock;
    uint64_t ns;

    if (clock->has_ticks && pmci_clock_follow(clock, tick, &ns) && !pmci_line_is_in_doubt(thread))
        return ns;
    return pmci_counters_time(&thread->set);
}

/* Leaves a line that the fast path can follow. */
static void pmci_line_prepare(struct pmci_thread *thread)
{
    struct pmc_counters *set = &thread->set;
    uint64_t skipped = set->skipped_values[set->columns - 1];

    if (pmci_line_is_in_doubt(thread)) {
        thread->edges.line_state = set->slots[0].page->state.word;
        pmci_clock_anchor(&set->clock, skipped);
    }
    pmci_clock_refresh(&set->clock, pmci_arch_ticks(), skipped);
}

/* ---- The edges ---- */

/* Reads the columns from `first` on that can be read through their pages. Returns a bit for each.
 * With `fences`, the first of them comes straight after a fence. */
static uint32_t pmci_edge_read_counters(const struct pmc_counters *set, unsigned first, int fences,
                                        uint64_t *values)
{
    uint32_t read_columns = 0;

    for (unsigned i = first; i < set->hardware_columns; i++) {
        int is_first = fences && !read_columns;

        if (set->groups[set->group_of[i]].mapped &&
            (pmci_slot_read(&set->slots[i], is_first ? PMCI_FIRST_READ : PMCI_LATER_READ,
                            &values[i]) ||
             pmci_edge_read_page(set, i, is_first, 0, &values[i])))
            read_columns |= 1U << i;
    }
    return read_columns;
}

/* Whether the thread has kept its CPU, and the group its counters, since its slots were decoded. */
static int pmci_group_is_undisturbed(const struct pmc_counters *set, const struct pmci_group *group)
{
    return group->mapped && pmci_group_is_decoded(set, group) && !pmci_group_contended(group);
}

static uint32_t pmci_columns_of(const struct pmci_group *group)
{
    return UINT32_MAX >> (32 - group->size) << group->first;
}

/* Reads what it can into thread->frozen, after the `held` columns that are there already. */
static void pmci_read_first_edge(struct pmci_thread *thread, unsigned held)
{
    const struct pmc_counters *set = &thread->set;
    struct pmci_edges *edges = &thread->edges;
    uint32_t read_columns = pmci_edge_read_counters(set, held, held == 0, thread->frozen.values);

    if (set->has_clock && held < set->columns) {
        thread->frozen.values[set->columns - 1] = pmci_time_at(thread, edges->began);
        read_columns |= 1U << pmci_clock_column(set);
    }
    edges->read_columns = read_columns | (held ? UINT32_MAX >> (32 - held) : 0);
    edges->quiet_groups = edges->read_groups = 0;
    for (unsigned i = 0; i < set->group_count; i++) {
        const struct pmci_group *group = &set->groups[i];

        if (pmci_columns_of(group) & ~edges->read_columns)
            continue;
        edges->read_groups |= 1U << i;
        edges->quiet_groups |= (uint32_t)pmci_group_is_undisturbed(set, group) << i;
    }
}

/* Makes the columns read as they did at the first edge; all but a corrected one. */
static void pmci_read_last_edge(struct pmci_thread *thread)
{
    struct pmc_counters *set = &thread->set;
    const uint64_t *frozen = thread->frozen.values;
    uint64_t values[PMC_MAX_EVENTS];
    uint32_t read_columns;

    if (set->has_clock && set->clock.has_ticks)
        pmci_line_prepare(thread);
    read_columns = pmci_edge_read_counters(set, (unsigned)thread->is_corrected, 1, values);
    if (set->has_clock) {
        if (!read_columns)
            pmci_arch_fence();
        values[set->columns - 1] = pmci_time_at(thread, pmci_arch_ticks());
        read_columns |= 1U << pmci_clock_column(set);
    }
    for (read_columns &= ~thread->failing; read_columns; read_columns &= read_columns - 1) {
        unsigned column = (unsigned)__builtin_ctz(read_columns);

        pmci_counters_skip_column(set, column, values[column] - frozen[column]);
    }
}

/* Skips the time since the first edge, if the thaw did not. It has no branch, for a constant cost.
 */
PMCI_INLINE void pmci_edge_skip_steady_time(struct pmci_thread *thread)
{
    struct pmci_group *group = &thread->set.groups[0];
    uint64_t ns =
        (thread->edges.given.whole.enabled - group->latest.enabled) * thread->edges.steady_groups;

    group->latest.enabled += ns;
    group->skipped.enabled += ns;
}

/* The last thing that a slow path does with the counters. */
PMCI_INLINE void pmci_edge_skip_instructions(struct pmci_thread *thread)
{
    uint64_t values[PMC_MAX_EVENTS];
    unsigned count = pmci_edge_read_instructions(thread, 0, values);

    /* A counter that is off the PMU sees none of pmc's instructions. */
    if (count == 0 || values[0] == thread->frozen.values[0])
        return;
    for (unsigned i = 0; i < count; i++)
        pmci_counters_skip_column(&thread->set, i, values[i] - thread->frozen.values[i]);
    pmci_edge_skip_steady_time(thread);
    thread->skew += thread->costs[PMCI_CALL].after;
}

#endif
