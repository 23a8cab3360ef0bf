/* The reading that a fast BEGIN or END takes. Unlike a set's, it never retries: it says how far it
 * got, and the slow path goes on from there. */
#ifndef PMCI_REGIONS_FAST_READ_H
#define PMCI_REGIONS_FAST_READ_H

#include "thread.h"

/* A thread's columns. The usual shapes get code of their own, in which these are constants. */
struct pmci_shape {
    unsigned paged; /* the leading columns, read through their pages */
    unsigned columns;
    int ticks; /* the last column is the clock, read from the CPU */
    int other; /* any of the rest may need a system call */
};

#if defined(__clang__)
#define PMCI_UNROLL _Pragma("clang loop unroll_count(5)")
#elif __GNUC__ >= 8
#define PMCI_UNROLL _Pragma("GCC unroll 5")
#else
#define PMCI_UNROLL
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is being declared */
#define PMCI_EACH_COLUMN(i, count) PMCI_UNROLL for (unsigned i = 0; (i) < (count); (i)++)

/* What a BEGIN or an END needs of its thread. It is loaded once, ahead of the barriers; no signal
 * handler changes it while the thread is busy. */
struct pmci_snapshot {
    struct pmci_frame *top;
    struct pmci_node *node;
    uint64_t skew, guard_state;
    const volatile struct pmci_page *page; /* the first slot's, as is `state` */
    uint64_t state;
};

PMCI_INLINE struct pmci_snapshot pmci_snapshot_of(const struct pmci_thread *thread)
{
    struct pmci_snapshot snapshot;

    snapshot.top = thread->top;
    snapshot.node = thread->node;
    PMCI_ARCH_PAIR(snapshot.top, snapshot.node);
    snapshot.skew = thread->skew;
    snapshot.guard_state = PMCI_LOAD_FENCED(thread->guard_state);
    PMCI_ARCH_PAIR(snapshot.skew, snapshot.guard_state);
    snapshot.page = thread->set.slots[0].page;
    snapshot.state = thread->set.slots[0].state;
    PMCI_ARCH_PAIR(snapshot.page, snapshot.state);
    return snapshot;
}

/* For after the read. Where registers are few, loading again is cheaper than saving them. */
PMCI_INLINE struct pmci_snapshot pmci_snapshot_again(const struct pmci_thread *thread,
                                                     const struct pmci_snapshot *snapshot)
{
    return PMCI_ARCH_SPARE_REGISTERS ? *snapshot : pmci_snapshot_of(thread);
}

/* Nonzero after a switch of tasks, in a pause, or after an alert. */
PMCI_INLINE uint64_t pmci_guard_differs(const struct pmci_snapshot *snapshot)
{
    return pmci_page_plain(snapshot->page)->state.word ^ snapshot->guard_state;
}

/* Returns 0 if the slow path must read them again. */
static PMCI_NOINLINE int pmci_fast_read_software_and_clock(struct pmc_counters *set,
                                                           uint64_t *values)
{
    struct pmci_group_times unused;
    int good = set->software.size == 0 || !pmci_group_read(set, &set->software, values, &unused);

    if (set->has_clock && set->clock.has_ticks)
        good &= pmci_clock_follow(&set->clock, pmci_arch_ticks(), &values[set->columns - 1]);
    else if (set->has_clock)
        values[set->columns - 1] = pmci_counters_time(set);
    return good;
}

/* What follows the counters. The clock's line may hold for one CPU only, so the guard is checked
 * again. */
PMCI_INLINE int pmci_fast_read_rest(struct pmci_thread *thread, struct pmci_shape shape,
                                    uint64_t *values)
{
    struct pmci_snapshot snapshot;

    if (!shape.other && !shape.ticks)
        return 1;
    if (shape.other
            ? !pmci_fast_read_software_and_clock(&thread->set, values)
            : !pmci_clock_follow(&thread->set.clock, pmci_arch_ticks(), &values[shape.columns - 1]))
        return 0;
    if (!PMCI_ARCH_TICKS_DIFFER || shape.paged == 0)
        return 1;
    snapshot = pmci_snapshot_of(thread);
    return !pmci_guard_differs(&snapshot);
}

enum pmci_progress {
    PMCI_READ_NOTHING,
    PMCI_READ_FIRST,
    PMCI_READ_ALL
};

static PMCI_NOINLINE enum pmci_progress pmci_fast_read_by_syscall(struct pmc_counters *set,
                                                                  uint64_t *values)
{
    struct pmci_group_times times;

    if (pmci_group_read(set, set->groups, values, &times) < 0)
        return PMCI_READ_NOTHING;
    set->times.enabled = times.whole.enabled - set->groups[0].skipped.enabled;
    return times.whole.missed == set->groups[0].latest.missed ? PMCI_READ_ALL : PMCI_READ_FIRST;
}

/* Its page has just been checked, as the guard. */
PMCI_INLINE int pmci_fast_read_first(const struct pmci_thread *thread,
                                     const struct pmci_snapshot *snapshot,
                                     enum pmci_read_position position, uint64_t *value)
{
    const struct pmci_slot copy = thread->set.slots[0];

    if (PMCI_UNLIKELY(!pmci_page_allows_read(snapshot->page)))
        return 0;
    *value = pmci_slot_count(PMCI_ARCH_SPARE_REGISTERS ? &copy : thread->set.slots, position);
    PMCI_COMPILER_BARRIER();
    return pmci_page_plain(snapshot->page)->state.word ==
           pmci_snapshot_again(thread, snapshot).state;
}

PMCI_INLINE enum pmci_progress pmci_fast_read_hardware(struct pmci_thread *thread,
                                                       struct pmci_shape shape,
                                                       const struct pmci_snapshot *snapshot,
                                                       uint64_t *values)
{
    if (shape.paged == 0) {
        pmci_arch_fence();
        if (shape.other && thread->set.group_count > 0)
            return pmci_fast_read_by_syscall(&thread->set, values);
        return PMCI_READ_ALL;
    }
    /* A system call may have come since the guard was checked. */
    if (PMCI_UNLIKELY(
            shape.other ? !pmci_slot_read(thread->set.slots, PMCI_FIRST_READ, values)
                        : !pmci_fast_read_first(thread, snapshot,
                                                shape.paged == 1 ? PMCI_SOLE_READ : PMCI_FIRST_READ,
                                                values)))
        return PMCI_READ_NOTHING;
    PMCI_EACH_COLUMN(i, shape.paged - 1) {
        if (PMCI_UNLIKELY(
                !pmci_slot_read(&thread->set.slots[i + 1], PMCI_LATER_READ, &values[i + 1])))
            return PMCI_READ_FIRST;
    }
    return PMCI_READ_ALL;
}

#endif
