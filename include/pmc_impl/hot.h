/* The hot path: BEGIN and END of a region that this thread has seen before.
 *
 * Each route through here runs a fixed number of instructions, which calibration measures. All
 * that would vary leaves for the detour, from one of three places whose distance from the caller
 * is known: before the counters, at the first counter, or with that counter's value in hand. */
#ifndef PMCI_HOT_H
#define PMCI_HOT_H

#include "detour.h"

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

/* Nonzero after a switch of tasks, in a pause, or when another thread wants something. */
PMCI_INLINE uint64_t pmci_hot_objection(const struct pmci_thread *thread)
{
    return (pmci_glance(thread->guard)->state.word ^ thread->guard_state) |
           PMCI_LOAD(thread->attention);
}

/* Returns 0 if the slow path must read them again. */
static PMCI_NOINLINE int pmci_hot_read_other(struct pmc_counters *set, uint64_t *values)
{
    struct pmci_group_times unused;
    int good = set->software.size == 0 || !pmci_group_read(set, &set->software, values, &unused);

    if (set->has_clock && set->clock.has_ticks)
        good &= pmci_clock_follow(&set->clock, &values[set->columns - 1]);
    else if (set->has_clock)
        values[set->columns - 1] = pmci_counters_time(set);
    return good;
}

PMCI_INLINE int pmci_hot_read_rest(struct pmci_thread *thread, struct pmci_shape shape,
                                   uint64_t *values)
{
    if (shape.other)
        return pmci_hot_read_other(&thread->set, values);
    return !shape.ticks || pmci_clock_follow(&thread->set.clock, &values[shape.columns - 1]);
}

enum pmci_progress {
    PMCI_READ_NOTHING,
    PMCI_READ_FIRST,
    PMCI_READ_ALL
};

static PMCI_NOINLINE enum pmci_progress pmci_hot_read_by_syscall(struct pmc_counters *set,
                                                                 uint64_t *values)
{
    struct pmci_group_times times;

    if (pmci_group_read(set, set->groups, values, &times) < 0)
        return PMCI_READ_NOTHING;
    set->times.enabled = times.whole.enabled - set->groups[0].skipped.enabled;
    return times.whole.missed == set->groups[0].latest.missed ? PMCI_READ_ALL : PMCI_READ_FIRST;
}

PMCI_INLINE enum pmci_progress pmci_hot_read_hardware(struct pmci_thread *thread,
                                                      struct pmci_shape shape, uint64_t *values)
{
    const struct pmci_slot *slots = thread->set.slots;

    if (shape.paged == 0) {
        if (shape.other && thread->set.group_count > 0)
            return pmci_hot_read_by_syscall(&thread->set, values);
        return PMCI_READ_ALL;
    }
    /* The first page is the guard, which has just been checked, unless a system call came since. */
    if (PMCI_UNLIKELY(shape.other ? !pmci_slot_read(slots, values)
                                  : !pmci_slot_read_from(slots, slots->page, slots->state, values)))
        return PMCI_READ_NOTHING;
    PMCI_EACH_COLUMN(i, shape.paged - 1) {
        if (PMCI_UNLIKELY(!pmci_slot_read(&slots[i + 1], &values[i + 1])))
            return PMCI_READ_FIRST;
    }
    return PMCI_READ_ALL;
}

/* Leaves the hot path from among the counters. */
static PMCI_NOINLINE void pmci_hot_give_up(struct pmci_site *site, struct pmci_thread *thread,
                                           int begins, unsigned held)
{
    static const enum pmci_route routes[2][2] = {{PMCI_LATE_END, PMCI_FAST_END},
                                                 {PMCI_LATE_BEGIN, PMCI_FAST_BEGIN}};

    pmci_detour(thread, begins ? pmci_work_begin_site : pmci_work_end_site, site,
                routes[begins][held > 0], held);
}

PMCI_INLINE void pmci_hot_abandon_read(struct pmci_site *site, struct pmci_thread *thread,
                                       int begins, enum pmci_progress progress,
                                       const uint64_t *values)
{
    int holds_first = progress != PMCI_READ_NOTHING && thread->corrects;

    if (holds_first)
        thread->still.values[0] = values[0];
    pmci_hot_give_up(site, thread, begins, (unsigned)holds_first);
}

/* A region that PMC_REGIONS leaves out reads no counter. */
PMCI_INLINE void pmci_hot_begin_aside(struct pmci_site *site, struct pmci_thread *thread,
                                      struct pmci_node *node, unsigned columns)
{
    if ((node->hash ^ PMCI_LOAD(site->hash)) | (node->state ^ PMCI_HIDDEN) |
        (thread->top == thread->last)) {
        pmci_detour(thread, pmci_work_begin_site, site, PMCI_EARLY_BEGIN, 0);
        return;
    }
    thread->top = pmci_frame_above(thread->top, columns);
    pmci_frame_init(thread->top, node, node->hash | PMCI_UNSELECTED, columns);
    thread->skew += thread->costs[PMCI_HIDDEN_BEGIN].after;
    pmci_thread_leave(thread);
}

PMCI_INLINE void pmci_hot_end_aside(struct pmci_site *site, struct pmci_thread *thread,
                                    uint64_t kind, unsigned columns)
{
    if (kind != PMCI_UNSELECTED) {
        pmci_detour(thread, pmci_work_end_site, site, PMCI_EARLY_END, 0);
        return;
    }
    pmci_frame_pop_unrecorded(thread, columns);
    thread->skew += thread->costs[PMCI_HIDDEN_END].after;
    pmci_thread_leave(thread);
}

static PMCI_NOINLINE void pmci_hot_skip(struct pmci_site *site, struct pmci_thread *thread)
{
    (void)site;
    (void)thread;
    PMCI_COUNT(pmci_interruptions);
}

/* The look-up comes first and the hardware last, so that little of this is inside the region. */
PMCI_INLINE void pmci_hot_begin(struct pmci_site *site, struct pmci_thread *thread,
                                struct pmci_shape shape)
{
    struct pmci_frame *frame = thread->top;
    uint64_t hash = PMCI_LOAD(site->hash);
    struct pmci_node *node = *pmci_shortcut_place(&frame->node->shortcuts, hash);
    uint64_t values[PMC_MAX_EVENTS];
    enum pmci_progress progress;
    uint64_t skew;
    int good;

    if (PMCI_UNLIKELY((node->hash ^ hash) | (node->state & PMCI_HIDDEN) | (frame == thread->last) |
                      pmci_hot_objection(thread))) {
        pmci_hot_begin_aside(site, thread, node, shape.columns);
        return;
    }
    frame = pmci_frame_above(frame, shape.columns);
    frame->key = hash | node->state;
    frame->node = node;
    if (shape.other)
        values[0] = 0; /* there may be no column at all */
    pmci_arch_fence();
    good = pmci_hot_read_rest(thread, shape, values);
    progress = pmci_hot_read_hardware(thread, shape, values);
    pmci_arch_fence();
    if (PMCI_UNLIKELY(progress != PMCI_READ_ALL || !good)) {
        pmci_hot_abandon_read(site, thread, 1, progress, values);
        return;
    }
    skew = thread->skew + thread->costs[PMCI_FAST_BEGIN].before;
    thread->skew = skew + thread->costs[PMCI_FAST_BEGIN].after;
    frame->skew = skew;
    frame->enabled = thread->set.times.enabled;
    values[0] -= skew;
    PMCI_EACH_COLUMN(i, shape.columns) {
        pmci_cells(frame)[i].start = values[i];
        pmci_cells(frame)[i].children = 0;
    }
    PMCI_STORE(node->state, (uint64_t)PMCI_OPEN);
    thread->top = frame;
    pmci_thread_leave(thread);
}

PMCI_INLINE void pmci_hot_record(struct pmci_thread *thread, struct pmci_frame *frame,
                                 unsigned columns, const uint64_t *costs, uint64_t skew,
                                 int outermost)
{
    struct pmci_frame *parent = pmci_frame_below(frame, columns);
    struct pmci_node *node = frame->node;
    uint64_t calls = node->calls + 1;
    uint64_t overhead = node->overhead + skew - frame->skew;

    thread->top = parent;
    thread->skew = skew + thread->costs[outermost ? PMCI_FAST_END : PMCI_REENTRY_END].after;
    PMCI_STORE(node->started, calls);
    PMCI_RELEASE_FENCE();
    PMCI_EACH_COLUMN(i, columns) {
        struct pmci_tally *tally = &pmci_tallies(node)[i];
        uint64_t total = tally->total + costs[i];
        uint64_t self = tally->self + costs[i] - pmci_cells(frame)[i].children;

        pmci_cells(parent)[i].children += costs[i];
        PMCI_STORE(tally->self, self);
        if (outermost) {
            PMCI_STORE(tally->total, total);
            pmci_tally_sample(tally, costs[i]);
        }
    }
    if (outermost) {
        PMCI_STORE(node->overhead, overhead);
        PMCI_STORE(node->state, (uint64_t)PMCI_CLOSED);
    } else {
        pmci_node_add_reentry(node);
    }
    PMCI_RELEASE_FENCE();
    PMCI_STORE(node->calls, calls);
    pmci_thread_leave(thread);
}

/* A call that sets a new minimum or maximum takes the detour, with the values read here. */
PMCI_INLINE void pmci_hot_finish(struct pmci_site *site, struct pmci_thread *thread,
                                 unsigned columns, const uint64_t *values, uint64_t kind)
{
    struct pmci_frame *frame = thread->top;
    uint64_t skew = thread->skew + thread->costs[PMCI_FAST_END].before;
    uint64_t costs[PMC_MAX_EVENTS];

    PMCI_EACH_COLUMN(i, columns) {
        costs[i] = values[i] - pmci_cells(frame)[i].start;
        if (i == 0)
            costs[i] = pmci_at_least_zero(costs[i] - skew);
    }
    if (kind == PMCI_REENTRY) {
        pmci_hot_record(thread, frame, columns, costs, skew, 0);
        return;
    }
    PMCI_EACH_COLUMN(i, columns) {
        if (PMCI_UNLIKELY(!pmci_tally_covers(&pmci_tallies(frame->node)[i], costs[i])))
            goto new_extreme;
    }
    pmci_hot_record(thread, frame, columns, costs, skew, 1);
    return;

new_extreme:
    PMCI_EACH_COLUMN(i, columns)
        thread->still.values[i] = values[i];
    pmci_hot_give_up(site, thread, 0, columns);
}

PMCI_INLINE void pmci_hot_end(struct pmci_site *site, struct pmci_thread *thread,
                              struct pmci_shape shape)
{
    uint64_t kind = thread->top->key ^ PMCI_LOAD(site->hash);
    uint64_t values[PMC_MAX_EVENTS];
    enum pmci_progress progress;

    if (PMCI_UNLIKELY(kind >> 1 | pmci_hot_objection(thread))) {
        pmci_hot_end_aside(site, thread, kind, shape.columns);
        return;
    }
    if (shape.other || shape.paged == 0)
        values[0] = 0;
    pmci_arch_fence();
    progress = pmci_hot_read_hardware(thread, shape, values);
    if (PMCI_UNLIKELY(progress != PMCI_READ_ALL || !pmci_hot_read_rest(thread, shape, values))) {
        pmci_hot_abandon_read(site, thread, 0, progress, values);
        return;
    }
    pmci_arch_fence();
    pmci_hot_finish(site, thread, shape.columns, values, kind);
}

/* A handler that interrupts pmc finds the thread busy at its BEGIN, and again at its END. */
#define PMCI_HOT_PATH(name, ...)                                                      \
    static void pmci_begin_##name(struct pmci_site *site, struct pmci_thread *thread) \
    {                                                                                 \
        const struct pmci_shape shape = {__VA_ARGS__};                                \
                                                                                      \
        if (PMCI_UNLIKELY(thread->gate.busy)) {                                       \
            pmci_hot_skip(site, thread);                                              \
            return;                                                                   \
        }                                                                             \
        pmci_thread_enter(thread);                                                    \
        pmci_hot_begin(site, thread, shape);                                          \
    }                                                                                 \
    static void pmci_end_##name(struct pmci_site *site, struct pmci_thread *thread)   \
    {                                                                                 \
        const struct pmci_shape shape = {__VA_ARGS__};                                \
                                                                                      \
        if (PMCI_UNLIKELY(thread->gate.busy))                                         \
            return;                                                                   \
        pmci_thread_enter(thread);                                                    \
        pmci_hot_end(site, thread, shape);                                            \
    }

static unsigned pmci_paged_columns(const struct pmc_counters *set)
{
    return set->groups[0].mapped ? set->groups[0].size : 0;
}

PMCI_HOT_PATH(1, 1, 1, 0, 0)
PMCI_HOT_PATH(2, 2, 2, 0, 0)
PMCI_HOT_PATH(3, 3, 3, 0, 0)
PMCI_HOT_PATH(4, 4, 4, 0, 0)
PMCI_HOT_PATH(clock, 0, 1, 1, 0)
PMCI_HOT_PATH(2_and_clock, 2, 3, 1, 0)
PMCI_HOT_PATH(4_and_clock, 4, 5, 1, 0)
PMCI_HOT_PATH(any, pmci_paged_columns(&thread->set), thread->set.columns, 0, 1)

static void pmci_hot_choose(struct pmci_thread *thread)
{
    static const struct {
        unsigned paged, ticks;
        pmci_handler *begin, *end;
    } paths[] = {
        {1, 0, pmci_begin_1, pmci_end_1},
        {2, 0, pmci_begin_2, pmci_end_2},
        {3, 0, pmci_begin_3, pmci_end_3},
        {4, 0, pmci_begin_4, pmci_end_4},
        {0, 1, pmci_begin_clock, pmci_end_clock},
        {2, 1, pmci_begin_2_and_clock, pmci_end_2_and_clock},
        {4, 1, pmci_begin_4_and_clock, pmci_end_4_and_clock},
    };
    const struct pmc_counters *set = &thread->set;
    unsigned paged = pmci_paged_columns(set);
    unsigned ticks = set->has_clock && set->clock.has_ticks;

    thread->gate.begin = pmci_begin_any;
    thread->gate.end = pmci_end_any;
    for (size_t i = 0; i < PMCI_LENGTH(paths) && paged + ticks == set->columns; i++) {
        if (paths[i].paged == paged && paths[i].ticks == ticks) {
            thread->gate.begin = paths[i].begin;
            thread->gate.end = paths[i].end;
        }
    }
    thread->guard = paged ? set->slots[0].page : &pmci_blank_page;
    thread->guard_state = PMCI_STALE;
}

#endif
