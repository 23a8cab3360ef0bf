/* The reading that a fast BEGIN or END takes. Unlike a set's, it never retries: it says how far it
 * got, and the slow path goes on from there.
 *
 * A page is tested after its counter is read. Only the first is also tested before, as the guard: a
 * switch of tasks moves all of a group's pages, so each test clears the next counter for reading.
 */
#ifndef PMCI_REGIONS_FAST_READ_H
#define PMCI_REGIONS_FAST_READ_H

#include "thread.h"

enum pmci_progress {
    PMCI_READ_NOTHING,
    PMCI_READ_FIRST,
    PMCI_READ_ALL
};

/* Nonzero after a switch of tasks, in a pause, or after an alert. */
PMCI_INLINE uint64_t pmci_guard_differs(const struct pmci_thread *thread)
{
    return pmci_page_plain(thread->set.slots[0].page)->state.word ^
           PMCI_LOAD_FENCED(thread->guard_state);
}

/* As pmci_clock_follow(). The line may hold for one CPU only, so the guard is tested again. */
PMCI_INLINE int pmci_fast_read_ticks(const struct pmci_thread *thread, int has_page, uint64_t *ns)
{
    const struct pmci_clock *clock = &thread->set.clock;
    uint64_t ticks = pmci_arch_ticks() - clock->tick;

    if (PMCI_UNLIKELY(ticks >= clock->reach))
        return 0;
    *ns = pmci_clock_ns_after(clock, ticks);
    return !PMCI_ARCH_TICKS_DIFFER || !has_page || !pmci_guard_differs(thread);
}

/* ---- For a shape with bits ---- */

/* What a reading needs of its thread from start to end. No signal handler changes it meanwhile. */
struct pmci_fast_reading {
    int begins; /* the values go to the frame, and otherwise to `values` */
    struct pmci_frame *frame;
    uint64_t *values;
    uint64_t first_value;
    uint64_t skew;
    const volatile struct pmci_page *page; /* the latest slot's, as is `state` */
    uint64_t state;
};

PMCI_INLINE void pmci_fast_load_slot(const struct pmci_thread *thread,
                                     struct pmci_fast_reading *reading, unsigned column)
{
    const struct pmci_slot *slot = &thread->set.slots[column];

    PMCI_LOAD_PAIR(reading->page, reading->state, slot->page, slot->state);
}

PMCI_INLINE int pmci_fast_is_allowed(struct pmci_shape shape,
                                     const struct pmci_fast_reading *reading)
{
    return !PMCI_ARCH_CAPABILITY_MATTERS || !pmci_shape_has_counter(shape, 0) ||
           pmci_page_allows_read(reading->page);
}

/* Tests the guard, and loads what the rest of the reading needs. */
PMCI_INLINE int pmci_fast_may_read(const struct pmci_thread *thread, struct pmci_shape shape,
                                   struct pmci_fast_reading *reading)
{
    uint64_t guard;

    PMCI_LOAD_PAIR(reading->skew, guard, thread->skew, thread->guard_state);
    if (!pmci_shape_has_counter(shape, 0))
        return guard != PMCI_STALE;
    pmci_fast_load_slot(thread, reading, 0);
    return pmci_page_plain(reading->page)->state.word == guard &&
           pmci_fast_is_allowed(shape, reading);
}

/* For after the reading. */
PMCI_INLINE uint64_t pmci_fast_skew(const struct pmci_thread *thread,
                                    const struct pmci_fast_reading *reading)
{
    return PMCI_ARCH_SPARE_REGISTERS ? reading->skew : thread->skew;
}

PMCI_INLINE void pmci_fast_keep(struct pmci_fast_reading *reading, size_t column, uint64_t value,
                                uint64_t self_sum)
{
    if (reading->begins) {
        struct pmci_frame_column *kept = pmci_column_in(reading->frame, column);

        kept->start = value;
        PMCI_ARCH_KEEP_APART();
        kept->self_sum = self_sum;
    } else {
        reading->values[column] = value;
    }
}

/* Keeps the count less its bias, and returns whether that is good. */
PMCI_INLINE int pmci_fast_read_counter(const struct pmci_thread *thread, struct pmci_shape shape,
                                       struct pmci_fast_reading *reading, unsigned column)
{
    const struct pmci_slot *slot = &thread->set.slots[column];
    int is_sole = shape.is_all_known && !pmci_shape_has_counter(shape, 1);
    uint64_t raw = column == 0 ? pmci_arch_read_first_counter(slot->selector, is_sole)
                               : pmci_arch_read_counter(slot->selector);
    uint64_t self_sum = 0;
    uint64_t base = slot->base;

    if (reading->begins)
        PMCI_LOAD_PAIR(base, self_sum, slot->base, slot->self_sum);
    if (column > 0 || !PMCI_ARCH_SPARE_REGISTERS)
        pmci_fast_load_slot(thread, reading, column);
    if (column == 0 && !reading->begins && PMCI_ARCH_SPARE_REGISTERS)
        reading->first_value = base + pmci_arch_extend(raw);
    else
        pmci_fast_keep(reading, column, base + pmci_arch_extend(raw), self_sum);
    return pmci_page_plain(reading->page)->state.word == reading->state;
}

PMCI_INLINE uint64_t pmci_fast_value(const struct pmci_fast_reading *reading,
                                     struct pmci_shape shape, unsigned column)
{
    if (reading->begins)
        return pmci_frame_columns(reading->frame)[column].start;
    if (column == 0 && pmci_shape_has_counter(shape, 0) && PMCI_ARCH_SPARE_REGISTERS)
        return reading->first_value;
    return reading->values[column];
}

PMCI_INLINE enum pmci_progress pmci_fast_read(const struct pmci_thread *thread,
                                              struct pmci_shape shape,
                                              struct pmci_fast_reading *reading)
{
    size_t last = pmci_shape_clock_column(shape);
    uint64_t ns;

    if (!pmci_shape_has_counter(shape, 0))
        pmci_arch_fence();
    PMCI_UNROLL
    for (unsigned i = 0; i < PMCI_SHAPE_COUNTERS; i++) {
        if (!pmci_shape_has_counter(shape, i))
            break;
        if (PMCI_UNLIKELY(!pmci_fast_read_counter(thread, shape, reading, i)))
            return i == 0 ? PMCI_READ_NOTHING : PMCI_READ_FIRST;
    }
    if (pmci_shape_has(shape, PMCI_SHAPE_CLOCK)) {
        if (PMCI_UNLIKELY(!pmci_fast_read_ticks(thread, pmci_shape_has_counter(shape, 0), &ns)))
            return last > 0 ? PMCI_READ_FIRST : PMCI_READ_NOTHING;
        pmci_fast_keep(reading, last, ns, thread->set.slots[last].self_sum);
    }
    return PMCI_READ_ALL;
}

/* ---- For any shape. These read into `frozen`, which is free outside the slow path. ---- */

/* Whether some column takes a system call, or may. */
PMCI_INLINE int pmci_has_slow_columns(const struct pmc_counters *set)
{
    return set->software.size > 0 || set->has_clock > set->clock.has_ticks;
}

/* Returns 0 if the slow path must read them again. */
static PMCI_NOINLINE int pmci_general_read_slow_columns(struct pmc_counters *set, uint64_t *values)
{
    struct pmci_group_times unused;
    int good = set->software.size == 0 || !pmci_group_read(set, &set->software, values, &unused);

    if (set->has_clock > set->clock.has_ticks)
        values[set->columns - 1] = pmci_counters_time(set);
    return good;
}

static PMCI_NOINLINE enum pmci_progress pmci_general_read_by_syscall(struct pmc_counters *set,
                                                                     uint64_t *values)
{
    struct pmci_group_times times;

    if (pmci_group_read(set, set->groups, values, &times) < 0)
        return PMCI_READ_NOTHING;
    set->times.enabled = times.whole.enabled - set->groups[0].skipped.enabled;
    return times.whole.missed == set->groups[0].latest.missed ? PMCI_READ_ALL : PMCI_READ_FIRST;
}

PMCI_INLINE int pmci_general_read_counter(const struct pmci_slot *slot,
                                          enum pmci_read_position position, uint64_t *value)
{
    *value = pmci_slot_count(slot, position) - PMCI_USUAL_BIAS;
    return pmci_page_plain(slot->page)->state.word == slot->state;
}

/* `follows_calls` says that a fence and system calls have come since the guard was tested. */
PMCI_INLINE enum pmci_progress pmci_general_read_hardware(struct pmci_thread *thread,
                                                          int follows_calls)
{
    struct pmc_counters *set = &thread->set;
    uint64_t *values = thread->frozen.values;
    unsigned paged = thread->paged_columns;

    if (paged == 0) {
        if (!follows_calls)
            pmci_arch_fence();
        return set->group_count > 0 ? pmci_general_read_by_syscall(set, values) : PMCI_READ_ALL;
    }
    if (PMCI_UNLIKELY(follows_calls && pmci_guard_differs(thread)) ||
        PMCI_UNLIKELY(!pmci_page_allows_read(set->slots[0].page)) ||
        PMCI_UNLIKELY(!pmci_general_read_counter(set->slots, PMCI_FIRST_READ, values)))
        return PMCI_READ_NOTHING;
    for (unsigned i = 1; i < paged; i++) {
        if (PMCI_UNLIKELY(!pmci_general_read_counter(&set->slots[i], PMCI_LATER_READ, &values[i])))
            return PMCI_READ_FIRST;
    }
    return PMCI_READ_ALL;
}

/* System calls for other columns are kept out of the hardware's counts: they come before those at
 * a BEGIN, and after them at an END. */
PMCI_INLINE enum pmci_progress pmci_general_read(struct pmci_thread *thread, int begins)
{
    struct pmc_counters *set = &thread->set;
    uint64_t *values = thread->frozen.values;
    int has_slow_columns = pmci_has_slow_columns(set);
    enum pmci_progress progress;
    int good = 1;

    if (begins && has_slow_columns) {
        pmci_arch_fence();
        good = pmci_general_read_slow_columns(set, values);
    }
    progress = pmci_general_read_hardware(thread, begins && has_slow_columns);
    if (PMCI_UNLIKELY(progress != PMCI_READ_ALL))
        return progress;
    if (set->clock.has_ticks & set->has_clock)
        good &= pmci_fast_read_ticks(thread, 1, &values[set->columns - 1]);
    if (!begins && has_slow_columns)
        good &= pmci_general_read_slow_columns(set, values);
    return good ? PMCI_READ_ALL : PMCI_READ_FIRST;
}

#endif
