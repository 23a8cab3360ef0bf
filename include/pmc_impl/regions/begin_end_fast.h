/* The fast path of BEGIN and END, and why its counts are right.
 *
 * SKEW
 *
 * The `instructions` counter counts pmc's instructions as well as the program's. A thread adds up
 * its own in `skew`, so that at every reading
 *
 *     counter - skew = the program's instructions so far + a constant
 *
 * and a call's value is the difference of two such readings. Only column 0 has a skew, and only if
 * it is `instructions`: what pmc costs in any other event does not repeat exactly.
 *
 * ROUTES
 *
 * pmc cannot count its instructions as it runs them, so it only takes routes of a fixed length. A
 * route runs `before` instructions from the call site to its reading, and `after` from there back:
 *
 *     skew += before;  use counter - skew;  skew += after;
 *
 * At start-up calibrate.h measures both for each route of routes.h, through the real entry points,
 * so no constant depends on the compiler. Hence THE RULE for changing this file: no loop or branch
 * may depend on data, unless it chooses between routes. That is why conditions are joined with |
 * and not ||, and why a site is looked up by one probe of a table without collisions.
 *
 *     FAST         the site cache has the node, it is closed, and the guard holds
 *     REENTRY      the same, but the node is open
 *     UNSELECTED   PMC_REGIONS leaves the node out, so only the stack changes
 *     EARLY        none of those: to the slow path, before any read
 *     LATE         the first counter's page changed during its read: to the slow path
 *     CALL         a public function: straight to the slow path
 *
 * A FAST route can also leave later, when a further counter fails or a value is a new minimum or
 * maximum. It then hands its reading of column 0 to the slow path, and is charged its own `before`.
 *
 * The slow path may vary as it likes. It reads the counters at its first edge, works, reads them at
 * its last edge, and takes the difference off every later reading of every column. That leaves the
 * fixed way in, which is its route's `before`, and the fixed way out, which is CALL's `after`.
 *
 * A WORKED PAIR
 *
 * Say BEGIN costs 25 + 20, END costs 27 + 88, and the program runs 500 instructions between them.
 *
 *                      counter   skew   counter - skew
 *     BEGIN is called     1000    300      700
 *     BEGIN reads         1025    325      700   the frame keeps start = 700 and skew = 325
 *     BEGIN returns       1045    345      700
 *     END is called       1545    345     1200
 *     END reads           1572    372     1200   value = 1200 - 700, overhead = 372 - 325
 *     END returns         1660    460     1200
 *
 * The region reads 500, and so does one around it, though the counter gained 660. In the code every
 * `before` is lowered by BEGIN's, and every `after` raised by as much. That changes no difference
 * of two readings, and spares a fast BEGIN an addition.
 *
 * A TASK SWITCH AT ANY INSTRUCTION
 *
 * The kernel changes the lock in each event's page whenever it puts the event back on a counter.
 * The guard is that lock, with the counter's index, as the last slow path saw it in the first page.
 * - Before the guard is tested: the test fails, and the route is EARLY.
 * - After that, but before the first page is tested again behind its read: the value may be another
 *   event's, so it is thrown away, and the route is LATE. A BEGIN has written only above the top
 *   frame by then, and an END nothing, so the slow path starts afresh.
 * - Among the further counters, or at the clock: the first value is good, and is handed over.
 * - After the last test: the values were right when they were read, and the rest is arithmetic on
 *   the thread's own memory. The next BEGIN or END finds the guard changed.
 * The kernel's instructions are not counted, so none of these changes a route's length. Counters
 * are also only lost to other events in such a switch, so the fast path never has to scale.
 *
 * A SIGNAL AT ANY INSTRUCTION
 *
 * A BEGIN or END sets `busy` before it loads any of the thread's state, and clears it after its
 * last store, with a compiler barrier at each.
 * - While it is clear, the state is whole. A handler's pairs run like any others, add their own
 *   routes to `skew`, and leave the stack as they found it.
 * - While it is set, a handler's BEGIN only counts an interruption, and its END does nothing.
 * Either way the handler's own instructions count as the program's. The exception is a handler that
 * runs between the edges of a slow path, which is left out with it.
 *
 * OTHER THREADS
 *
 * They never write a thread's stack or figures. To reset, copy or stop a thread, they set a bit in
 * its `alerts` and then spoil its guard, which sends its next reading to the slow path. */
#ifndef PMCI_REGIONS_BEGIN_END_FAST_H
#define PMCI_REGIONS_BEGIN_END_FAST_H

#include "begin_end_slow.h"
#include "fast_read.h"

/* Leaves the fast path after the guard. `held` is how many columns were read, into `frozen`. With
 * the first counter's value in hand, the way here has cost the same as the fast route's. */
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
    PMCI_ASSERT((thread->pauses == 0) & (thread->deep == 0) & (thread->failing == 0));
    skew = pmci_snapshot_again(thread, snapshot).skew;
    thread->top = frame;
    PMCI_STORE_FENCED(thread->node, node);
    thread->skew = skew + (kind == PMCI_FRAME_OUTERMOST ? (uint64_t)thread->after_begin
                                                        : thread->costs[PMCI_REENTRY_BEGIN].after);
    if (shape.other && shape.paged == 0) {
        pmci_frame_complete(frame, node, thread->set.times.enabled); /* read() has just given it */
        pmci_origin_forget(thread, frame);
    }
    values[0] -= skew;
    PMCI_EACH_COLUMN(i, shape.columns) {
        pmci_frame_columns(frame)[i].self_sum = thread->set.slots[i].self_sum;
        pmci_frame_columns(frame)[i].start = values[i];
    }
    PMCI_STORE(node->key, (uint64_t)PMCI_NODE_OPEN);
    pmci_thread_leave(thread);
}

/* The unselected route, the re-entry and the early exit. The usual BEGIN needs no test of the
 * depth: it enters a node that is not open, so it adds at most one path of the tree to the stack.
 */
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
        thread->caller = (uintptr_t)__builtin_return_address(0) ^ (uintptr_t)site;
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

/* `snapshot` has the skew at the reading, and `self_sum` is what the frame saved for each column.
 */
PMCI_INLINE void pmci_fast_record(struct pmci_thread *thread, unsigned columns,
                                  const struct pmci_snapshot *snapshot, const uint64_t *costs,
                                  const uint64_t *self_sum, enum pmci_frame_kind kind)
{
    struct pmci_node *node = snapshot->node;
    uint64_t overhead = node->overhead;
    uint64_t sequence = node->sequence;
    uint64_t skew_at_start = snapshot->top->skew;
    uint64_t hash = snapshot->top->key;

    PMCI_ASSERT((snapshot->top > thread->bottom) & (thread->pauses == 0) & (thread->deep == 0));
    PMCI_ASSERT((node->key == PMCI_NODE_OPEN) & ((hash ^ node->hash) == kind) &
                (sequence % 2 == 0));
    PMCI_ARCH_PAIR(skew_at_start, hash);
    PMCI_STORE_FENCED(thread->node, snapshot->top->outer);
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

#endif
