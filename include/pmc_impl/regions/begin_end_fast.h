/* The fast path: BEGIN and END of a region that this thread has seen before.
 *
 * Each route through here runs a fixed number of instructions, which calibration measures. All
 * that would vary leaves for the slow path, from one of three places whose distance from the caller
 * is known: before the counters, at the first counter, or with that counter's value in hand. */
#ifndef PMCI_REGIONS_BEGIN_END_FAST_H
#define PMCI_REGIONS_BEGIN_END_FAST_H

#include "begin_end_slow.h"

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

/* What a half needs of its thread. It is loaded once, ahead of the barriers; no signal handler
 * changes it while the thread is busy. */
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

/* Nonzero after a switch of tasks, in a pause, or when another thread wants something. */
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

/* Leaves the fast path from among the counters. */
static PMCI_NOINLINE void pmci_fast_go_slow(struct pmci_thread *thread, int begins, unsigned held)
{
    static const enum pmci_route routes[2][2] = {{PMCI_LATE_END, PMCI_FAST_END},
                                                 {PMCI_LATE_BEGIN, PMCI_FAST_BEGIN}};

    pmci_slow_path(thread, begins ? pmci_work_begin_site : pmci_work_end_site,
                   (const void *)thread->dispatch.busy, routes[begins][held > 0], held);
}

PMCI_INLINE void pmci_fast_abandon_read(struct pmci_thread *thread, int begins,
                                        enum pmci_progress progress, const uint64_t *values)
{
    int holds_first = progress != PMCI_READ_NOTHING && thread->is_corrected;

    if (holds_first)
        thread->frozen.values[0] = values[0];
    pmci_fast_go_slow(thread, begins, (unsigned)holds_first);
}

static PMCI_NOINLINE void pmci_count_interruption(struct pmci_site *site,
                                                  struct pmci_thread *thread)
{
    (void)site;
    (void)thread;
    PMCI_COUNT(pmci_interruptions);
}

PMCI_INLINE void pmci_fast_open(struct pmci_thread *thread, struct pmci_shape shape,
                                const struct pmci_snapshot *snapshot, struct pmci_node *node,
                                uint64_t hash, enum pmci_frame_kind kind)
{
    struct pmci_frame *frame = pmci_frame_above(snapshot->top, shape.columns);
    uint64_t values[PMC_MAX_EVENTS];
    enum pmci_progress progress;
    uint64_t skew;
    int good = 1;

    pmci_frame_fill(frame, snapshot->node, hash | kind);
    frame->skew = snapshot->skew;
    if (shape.other) { /* its system calls are kept out of the counters */
        values[0] = 0; /* there may be no column at all */
        pmci_arch_fence();
        good = pmci_fast_read_software_and_clock(&thread->set, values);
    }
    progress = pmci_fast_read_hardware(thread, shape, snapshot, values);
    if (PMCI_UNLIKELY(progress != PMCI_READ_ALL ||
                      !(shape.other ? good : pmci_fast_read_rest(thread, shape, values)))) {
        pmci_fast_abandon_read(thread, 1, progress, values);
        return;
    }
    pmci_arch_fence();
    skew = pmci_snapshot_again(thread, snapshot).skew;
    thread->top = frame;
    thread->node = node;
    thread->skew = skew + (kind == PMCI_FRAME_OUTERMOST ? (uint64_t)thread->after_begin
                                                        : thread->costs[PMCI_REENTRY_BEGIN].after);
    if (shape.other && shape.paged == 0)
        pmci_frame_complete(frame, node, thread->set.times.enabled); /* read() has just given it */
    values[0] -= skew;
    PMCI_EACH_COLUMN(i, shape.columns) {
        pmci_frame_columns(frame)[i].self_sum = thread->set.slots[i].self_sum;
        pmci_frame_columns(frame)[i].start = values[i];
    }
    PMCI_STORE(node->key, (uint64_t)PMCI_NODE_OPEN);
    pmci_thread_leave(thread);
}

/* Only recursion can make the stack deeper than the tree, so only it is held to the limit here. A
 * region that PMC_REGIONS leaves out reads no counter. */
PMCI_INLINE void pmci_fast_begin_uncommon(struct pmci_site *site, struct pmci_thread *thread,
                                          struct pmci_shape shape)
{
    uint64_t hash = PMCI_LOAD(site->hash);
    struct pmci_node *node = *pmci_site_cache_bucket(&thread->node->site_cache, hash);
    uint64_t unfit = (node->hash ^ hash) | (thread->top >= thread->last);
    struct pmci_snapshot snapshot;

    if (!(unfit | (node->key ^ PMCI_NODE_UNSELECTED))) {
        pmci_frame_push(thread, node, hash | PMCI_FRAME_UNSELECTED, shape.columns);
        thread->skew += thread->costs[PMCI_UNSELECTED_BEGIN].after;
        PMCI_ADD(node->unselected_calls, 1);
        pmci_thread_leave(thread);
        return;
    }
    snapshot = pmci_snapshot_of(thread);
    if (unfit | (node->key ^ PMCI_NODE_OPEN) | pmci_guard_differs(&snapshot)) {
        pmci_slow_path(thread, pmci_work_begin_site, site, PMCI_EARLY_BEGIN, 0);
        return;
    }
    thread->skew = snapshot.skew += thread->costs[PMCI_REENTRY_BEGIN].before;
    pmci_fast_open(thread, shape, &snapshot, node, hash, PMCI_FRAME_REENTRY);
}

/* The look-up comes first and the hardware last, so that little of this is inside the region. */
PMCI_INLINE void pmci_fast_begin(struct pmci_site *site, struct pmci_thread *thread,
                                 struct pmci_shape shape, pmci_handler *uncommon)
{
    const struct pmci_snapshot snapshot = pmci_snapshot_of(thread);
    uint64_t hash = PMCI_LOAD(site->hash);
    struct pmci_node *node = *pmci_site_cache_bucket(&snapshot.node->site_cache, hash);

    if (PMCI_UNLIKELY((node->key ^ hash) | pmci_guard_differs(&snapshot)))
        uncommon(site, thread);
    else
        pmci_fast_open(thread, shape, &snapshot, node, hash, PMCI_FRAME_OUTERMOST);
}

/* `snapshot` has the skew at the reading, and `self_sum` is what each cell had. */
PMCI_INLINE void pmci_fast_record(struct pmci_thread *thread, unsigned columns,
                                  const struct pmci_snapshot *snapshot, const uint64_t *costs,
                                  const uint64_t *self_sum, enum pmci_frame_kind kind)
{
    struct pmci_node *node = snapshot->node;
    uint64_t overhead = node->overhead;
    uint64_t sequence = node->sequence;
    uint64_t skew_at_start = snapshot->top->skew;
    uint64_t hash = snapshot->top->key;

    PMCI_ARCH_PAIR(skew_at_start, hash);
    thread->node = snapshot->top->outer;
    thread->top = pmci_frame_below(snapshot->top, columns);
    thread->skew =
        snapshot->skew + (kind == PMCI_FRAME_OUTERMOST ? (uint64_t)thread->after_end
                                                       : thread->costs[PMCI_REENTRY_END].after);
    PMCI_STORE(node->sequence, sequence + 1);
    PMCI_RELEASE_FENCE();
    PMCI_EACH_COLUMN(i, columns) {
        struct pmci_tally *tally = &pmci_tallies(node)[i];
        uint64_t total = tally->total + costs[i];
        uint64_t self = tally->self + pmci_add_self(&thread->set.slots[i], self_sum[i], costs[i]);

        PMCI_STORE_FENCED(tally->self, self);
        if (kind == PMCI_FRAME_OUTERMOST) {
            PMCI_STORE_FENCED(tally->total, total);
            pmci_tally_sample(tally, costs[i]);
        }
    }
    if (kind == PMCI_FRAME_OUTERMOST) {
        PMCI_STORE_FENCED(node->key, hash);
        PMCI_STORE_FENCED(node->overhead, overhead + snapshot->skew - skew_at_start);
    } else {
        pmci_node_add_reentry(node);
    }
    PMCI_RELEASE_FENCE();
    PMCI_STORE(node->sequence, sequence + 2);
    pmci_thread_leave(thread);
}

/* A call that sets a new minimum or maximum takes the slow path, with the values read here. */
PMCI_INLINE void pmci_fast_finish(struct pmci_thread *thread, unsigned columns,
                                  struct pmci_snapshot snapshot, const uint64_t *values,
                                  enum pmci_frame_kind kind)
{
    uint64_t costs[PMC_MAX_EVENTS];
    uint64_t self_sum[PMC_MAX_EVENTS];

    snapshot.skew += (uint64_t)thread->before_end;
    PMCI_EACH_COLUMN(i, columns) {
        uint64_t start = pmci_frame_columns(snapshot.top)[i].start;

        self_sum[i] = pmci_frame_columns(snapshot.top)[i].self_sum;
        PMCI_ARCH_PAIR(start, self_sum[i]);
        costs[i] =
            i == 0 ? pmci_at_least_zero(values[i] - start - snapshot.skew) : values[i] - start;
    }
    PMCI_EACH_COLUMN(i, columns) {
        if (PMCI_UNLIKELY(kind == PMCI_FRAME_OUTERMOST &&
                          !pmci_tally_covers(&pmci_tallies(snapshot.node)[i], costs[i])))
            goto new_extreme;
    }
    pmci_fast_record(thread, columns, &snapshot, costs, self_sum, kind);
    return;

new_extreme:
    PMCI_EACH_COLUMN(i, columns)
        thread->frozen.values[i] = values[i];
    pmci_fast_go_slow(thread, 0, columns);
}

PMCI_INLINE void pmci_fast_close(struct pmci_thread *thread, struct pmci_shape shape,
                                 const struct pmci_snapshot *snapshot, enum pmci_frame_kind kind)
{
    uint64_t values[PMC_MAX_EVENTS];
    enum pmci_progress progress;

    if (shape.other || shape.paged == 0)
        values[0] = 0;
    progress = pmci_fast_read_hardware(thread, shape, snapshot, values);
    if (PMCI_UNLIKELY(progress != PMCI_READ_ALL || !pmci_fast_read_rest(thread, shape, values))) {
        pmci_fast_abandon_read(thread, 0, progress, values);
        return;
    }
    pmci_arch_fence();
    pmci_fast_finish(thread, shape.columns, pmci_snapshot_again(thread, snapshot), values, kind);
}

PMCI_INLINE void pmci_fast_end_uncommon(struct pmci_site *site, struct pmci_thread *thread,
                                        struct pmci_shape shape)
{
    uint64_t kind = thread->top->key ^ PMCI_LOAD(site->hash);
    struct pmci_snapshot snapshot;

    if (kind == PMCI_FRAME_UNSELECTED) {
        pmci_frame_pop(thread, shape.columns);
        thread->skew += thread->costs[PMCI_UNSELECTED_END].after;
        pmci_thread_leave(thread);
        return;
    }
    snapshot = pmci_snapshot_of(thread);
    if ((kind ^ PMCI_FRAME_REENTRY) | pmci_guard_differs(&snapshot)) {
        pmci_slow_path(thread, pmci_work_end_site, site, PMCI_EARLY_END, 0);
        return;
    }
    snapshot.skew += thread->costs[PMCI_REENTRY_END].before - thread->costs[PMCI_FAST_END].before;
    thread->skew = snapshot.skew;
    pmci_fast_close(thread, shape, &snapshot, PMCI_FRAME_REENTRY);
}

PMCI_INLINE void pmci_fast_end(struct pmci_site *site, struct pmci_thread *thread,
                               struct pmci_shape shape, pmci_handler *uncommon)
{
    const struct pmci_snapshot snapshot = pmci_snapshot_of(thread);

    if (PMCI_UNLIKELY((snapshot.top->key ^ PMCI_LOAD(site->hash)) | pmci_guard_differs(&snapshot)))
        uncommon(site, thread);
    else
        pmci_fast_close(thread, shape, &snapshot, PMCI_FRAME_OUTERMOST);
}

/* A handler that interrupts pmc finds the thread busy at its BEGIN, and again at its END. */
#define PMCI_FAST_HALF(half, name, when_busy, ...)                                      \
    static PMCI_NOINLINE void pmci_##half##_uncommon_##name(struct pmci_site *site,     \
                                                            struct pmci_thread *thread) \
    {                                                                                   \
        const struct pmci_shape shape = {__VA_ARGS__};                                  \
                                                                                        \
        pmci_fast_##half##_uncommon(site, thread, shape);                               \
    }                                                                                   \
    static PMCI_UNINSTRUMENTED void pmci_##half##_##name(struct pmci_site *site,        \
                                                         struct pmci_thread *thread)    \
    {                                                                                   \
        const struct pmci_shape shape = {__VA_ARGS__};                                  \
                                                                                        \
        if (PMCI_UNLIKELY(thread->dispatch.busy)) {                                     \
            when_busy;                                                                  \
            return;                                                                     \
        }                                                                               \
        pmci_thread_enter_from(thread, site);                                           \
        pmci_fast_##half(site, thread, shape, pmci_##half##_uncommon_##name);           \
    }

#define PMCI_FAST_PATH(name, ...)                                                   \
    PMCI_FAST_HALF(begin, name, pmci_count_interruption(site, thread), __VA_ARGS__) \
    PMCI_FAST_HALF(end, name, (void)0, __VA_ARGS__)

PMCI_INLINE unsigned pmci_paged_columns(const struct pmc_counters *set)
{
    return set->groups[0].mapped ? set->groups[0].size : 0;
}

PMCI_FAST_PATH(1, 1, 1, 0, 0)
PMCI_FAST_PATH(2, 2, 2, 0, 0)
PMCI_FAST_PATH(3, 3, 3, 0, 0)
PMCI_FAST_PATH(4, 4, 4, 0, 0)
PMCI_FAST_PATH(clock, 0, 1, 1, 0)
PMCI_FAST_PATH(2_and_clock, 2, 3, 1, 0)
PMCI_FAST_PATH(4_and_clock, 4, 5, 1, 0)
PMCI_FAST_PATH(any, pmci_paged_columns(&thread->set), thread->set.columns, 0, 1)

static void pmci_thread_choose_handlers(struct pmci_thread *thread)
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

    thread->dispatch.begin = pmci_begin_any;
    thread->dispatch.end = pmci_end_any;
    for (size_t i = 0; i < PMCI_LENGTH(paths) && paged + ticks == set->columns; i++) {
        if (paths[i].paged == paged && paths[i].ticks == ticks) {
            thread->dispatch.begin = paths[i].begin;
            thread->dispatch.end = paths[i].end;
        }
    }
    if (!paged)
        thread->set.slots[0].page = &pmci_blank_page;
    thread->guard_state = PMCI_STALE;
}

#endif
