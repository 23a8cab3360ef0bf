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
 * so no constant depends on the compiler. Hence THE RULE for changing the fast path: no loop or
 * branch may depend on data, unless it chooses between routes, or is the same for the thread's
 * whole life, as its shape is. That is why conditions are joined with | and not ||, and why a site
 * is looked up by one probe of a table without collisions.
 *
 *     FAST         the site cache has the node, it is closed, and the guard holds
 *     REENTRY      the same, but the node is open
 *     UNSELECTED   PMC_REGIONS leaves the node out, so only the stack changes
 *     EARLY        none of those: to the slow path, before any read
 *     STALE        FAST but for the guard: the same
 *     LATE         the first counter's page changed during its read: to the slow path
 *     CALL         a public function: straight to the slow path
 *
 * A name from run time is hashed first. That costs a fixed number of instructions, and another for
 * each byte, and both are added to `skew`. It then takes any of the macros' routes.
 *
 * A route that reads can also leave later, when a further counter fails or a value is a new minimum
 * or maximum. It then hands its reading of column 0 to the slow path, and is charged its `before`.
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
 *     BEGIN reads         1025    325      700   the frame keeps start = 1025 and skew = 325
 *     BEGIN returns       1045    345      700
 *     END is called       1545    345     1200
 *     END reads           1572    372     1200   overhead = 372 - 325, value = 1572 - 1025 - 47
 *     END returns         1660    460     1200
 *
 * The region reads 500, and so does one around it, though the counter gained 660.
 *
 * Two changes spare a fast BEGIN all of this arithmetic. Every `before` is lowered by BEGIN's, and
 * every `after` raised by as much, which changes no difference of two readings. And BEGIN's `after`
 * is not added until the END: each open frame stands for it. A fast END needs only the difference
 * between the thread's skew and its frame's, in which the frames below cancel. The slow path adds
 * them in, by pmci_skew_of_stack().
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
 * A switch during the slow path's first read does lengthen it: it reads again, and is charged the
 * calibrated cost of the failed attempt.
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

/* ---- Ways out. Each must be a tail call, so that all slow paths return by the same way. ---- */

/* `held` is how many columns were read, into `frozen`. */
static PMCI_NOINLINE void pmci_fast_go_slow(enum pmci_route route, struct pmci_thread *thread,
                                            unsigned held)
{
    for (unsigned i = 0; i < held; i++)
        thread->frozen.values[i] += pmci_column_bias(thread, i);
    pmci_slow_path(thread,
                   thread->tallied            ? pmci_work_finish_end
                   : pmci_route_begins(route) ? pmci_work_begin_site
                                              : pmci_work_end_site,
                   (const void *)thread->dispatch.busy, route, held);
}

/* With the first counter's value in hand, the way here has cost the same as `route` itself. */
static PMCI_NOINLINE void pmci_fast_hand_over(enum pmci_route route, struct pmci_thread *thread,
                                              uint64_t first_value)
{
    thread->frozen.values[0] = first_value;
    if (thread->is_corrected)
        pmci_fast_go_slow(route, thread, 1);
    else
        pmci_fast_go_slow(pmci_late_route(route), thread, 0);
}

/* For a new minimum or maximum in `column`. Those before it are tallied, and all are in `frozen`.
 */
PMCI_INLINE void pmci_fast_abandon_tally(struct pmci_thread *thread, unsigned column)
{
    thread->tallied = column + 1;
    pmci_fast_go_slow(PMCI_FAST_END, thread, thread->set.columns);
}

/* ---- The steps that all fast routes share ---- */

PMCI_INLINE void pmci_fast_move_to(struct pmci_thread *thread, struct pmci_frame *top,
                                   struct pmci_node *node)
{
    thread->top = top;
    PMCI_ARCH_KEEP_APART();
    PMCI_STORE_FENCED(thread->node, node);
    PMCI_ARCH_STAY_SECOND(thread);
}

/* The frame has its key and its starts. */
PMCI_INLINE void pmci_fast_push(struct pmci_thread *thread, struct pmci_frame *frame,
                                struct pmci_node *node, uint64_t skew)
{
    PMCI_ASSERT((thread->pauses == 0) & (thread->deep == 0) & (thread->failing == 0));
    frame->skew = skew;
    frame->enabled = 0;
    pmci_fast_move_to(thread, frame, node);
    PMCI_STORE_FENCED(node->key, (uint64_t)PMCI_NODE_OPEN);
}

/* The call that an END closes. */
struct pmci_closing {
    struct pmci_frame *frame;
    struct pmci_node *node, *outer;
    uint64_t hash;
    uint64_t overhead, sequence; /* the node's, before this call */
};

/* Where registers are few, loading again is cheaper than saving them. */
PMCI_INLINE void pmci_fast_reload(const struct pmci_thread *thread, struct pmci_closing *call)
{
    if (!PMCI_ARCH_SPARE_REGISTERS) {
        call->frame = thread->top;
        call->node = thread->node;
    }
}

PMCI_INLINE void pmci_fast_pop(struct pmci_thread *thread, struct pmci_shape shape,
                               const struct pmci_closing *call, uint64_t skew)
{
    struct pmci_node *outer = PMCI_ARCH_SPARE_REGISTERS ? call->outer : call->frame->outer;

    PMCI_ASSERT((call->frame > thread->bottom) & (thread->deep == 0));
    pmci_fast_move_to(thread, pmci_shape_frame_below(shape, call->frame), outer);
    pmci_thread_leave_with(thread, skew);
}

/* Adds an outermost call to one column, unless it is a new minimum or maximum there. `own` is what
 * pmc ran during the call, or NULL if the column cannot be `instructions`. */
PMCI_INLINE int pmci_fast_tally(struct pmci_thread *thread, const struct pmci_closing *call,
                                unsigned column, uint64_t now, const uint64_t *own)
{
    const struct pmci_frame_column *saved = pmci_column_in(call->frame, column);
    struct pmci_tally *tally = pmci_tally_of(call->node, column);
    struct pmci_frame_column start;
    struct pmci_tally old;
    uint64_t value;
    uint64_t self;

    PMCI_LOAD_PAIR(start.start, start.self_sum, saved->start, saved->self_sum);
    value = column == 0 && own ? pmci_at_least_zero(now - start.start - *own) : now - start.start;
    PMCI_LOAD_PAIR(old.min, old.max, tally->min, tally->max);
    if (PMCI_UNLIKELY(!pmci_tally_covers(&old, value)))
        return 0;
    self = pmci_add_self(&thread->set.slots[column], start.self_sum, value);
    PMCI_LOAD_PAIR(old.total, old.self, tally->total, tally->self);
    PMCI_STORE_FENCED(tally->total, old.total + value);
    PMCI_ARCH_KEEP_APART();
    PMCI_STORE_FENCED(tally->self, (PMCI_ARCH_SPARE_REGISTERS ? old.self : tally->self) + self);
    pmci_tally_sample(tally, value);
    return 1;
}

/* As pmci_node_start_call(). */
PMCI_INLINE void pmci_fast_start_call(struct pmci_closing *call)
{
    struct pmci_node *node = call->node;

    PMCI_LOAD_PAIR(call->overhead, call->sequence, node->overhead, node->sequence);
    PMCI_ASSERT((node->key == PMCI_NODE_OPEN) & (call->sequence % 2 == 0));
    PMCI_STORE_FENCED(node->sequence, call->sequence + 1);
    PMCI_RELEASE_FENCE();
}

/* For an outermost call. */
PMCI_INLINE void pmci_fast_finish_call(const struct pmci_closing *call, uint64_t own)
{
    struct pmci_node *node = call->node;
    int is_held = PMCI_ARCH_SPARE_REGISTERS;

    PMCI_ASSERT(call->hash == node->hash);
    PMCI_STORE_FENCED(node->overhead, (is_held ? call->overhead : node->overhead) + own);
    PMCI_ARCH_KEEP_APART();
    PMCI_STORE_FENCED(node->key, is_held ? call->hash : call->frame->key);
    PMCI_RELEASE_FENCE();
    PMCI_STORE_FENCED(node->sequence, is_held ? call->sequence + 2 : node->sequence + 1);
}

/* ---- An outermost call, for a shape with bits ---- */

/* Returns whether it has the whole reading. If not, the slow path has done the rest. The fence
 * after it is here only if it has counters; see pmci_fast_leave_begin(). */
PMCI_INLINE int pmci_fast_take_reading(struct pmci_thread *thread, struct pmci_shape shape,
                                       enum pmci_route route, struct pmci_fast_reading *reading)
{
    int may_read = pmci_fast_may_read(thread, shape, reading);
    enum pmci_progress progress;

    /* A re-entry has tested the guard already, so that its way out has one length. */
    if (route <= PMCI_FAST_END && PMCI_UNLIKELY(!may_read)) {
        pmci_fast_go_slow(reading->begins ? PMCI_STALE_BEGIN : PMCI_STALE_END, thread, 0);
        return 0;
    }
    progress = route <= PMCI_FAST_END || pmci_fast_is_allowed(shape, reading)
                   ? pmci_fast_read(thread, shape, reading)
                   : PMCI_READ_NOTHING;
    if (PMCI_UNLIKELY(progress == PMCI_READ_NOTHING))
        pmci_fast_go_slow(pmci_late_route(route), thread, 0);
    else if (PMCI_UNLIKELY(progress == PMCI_READ_FIRST))
        pmci_fast_hand_over(route, thread, pmci_fast_value(reading, shape, 0));
    else if (pmci_shape_has_counter(shape, 0))
        pmci_arch_fence();
    return progress == PMCI_READ_ALL;
}

/* With only the clock, the fence that keeps the region's work from starting early comes last, so
 * that the bookkeeping overlaps the read. An END then needs none: later work can add to a count,
 * but not to a time that is being read. */
PMCI_INLINE void pmci_fast_leave_begin(struct pmci_thread *thread, struct pmci_shape shape)
{
    pmci_thread_leave(thread);
    if (!pmci_shape_has_counter(shape, 0))
        pmci_arch_fence();
}

/* The frame comes first and the hardware last, so that little of this is inside the region. */
PMCI_INLINE void pmci_fast_open(struct pmci_thread *thread, struct pmci_shape shape,
                                struct pmci_frame *frame, struct pmci_node *node)
{
    struct pmci_fast_reading reading = {1, frame, NULL, 0, 0, NULL, 0};

    if (pmci_fast_take_reading(thread, shape, PMCI_FAST_BEGIN, &reading)) {
        pmci_fast_push(thread, frame, node, pmci_fast_skew(thread, &reading));
        pmci_fast_leave_begin(thread, shape);
    }
}

/* Column `first_left` has a new minimum or maximum. */
PMCI_INLINE void pmci_fast_leave_tallies(struct pmci_thread *thread, struct pmci_shape shape,
                                         const struct pmci_fast_reading *reading,
                                         unsigned first_left)
{
    size_t columns = shape.is_all_known ? pmci_shape_columns(shape) : thread->set.columns;

    thread->frozen.values[0] = pmci_fast_value(reading, shape, 0);
    for (size_t i = 1; i < columns; i++)
        PMCI_STORE(thread->frozen.values[i], reading->values[i]);
    pmci_fast_abandon_tally(thread, first_left);
}

PMCI_INLINE void pmci_fast_record(struct pmci_thread *thread, struct pmci_shape shape,
                                  struct pmci_closing *call,
                                  const struct pmci_fast_reading *reading)
{
    int has_skew = pmci_shape_has_counter(shape, 0);
    uint64_t costs = has_skew ? pmci_opaque(thread->pair_costs) : 0;
    uint64_t nested = has_skew ? pmci_fast_skew(thread, reading) - call->frame->skew : 0;
    uint64_t own = pmci_opaque(pmci_opaque(nested) + (uint16_t)costs);

    pmci_fast_start_call(call);
    PMCI_UNROLL
    for (unsigned i = 0; i <= PMCI_SHAPE_COUNTERS; i++) {
        if (!pmci_shape_has_column(shape, i))
            break;
        if (PMCI_UNLIKELY(!pmci_fast_tally(thread, call, i, pmci_fast_value(reading, shape, i),
                                           has_skew ? &own : NULL))) {
            pmci_fast_leave_tallies(thread, shape, reading, i);
            return;
        }
    }
    pmci_fast_finish_call(call, own);
    costs = PMCI_ARCH_SPARE_REGISTERS ? costs : thread->pair_costs;
    pmci_fast_pop(thread, shape, call,
                  has_skew ? pmci_fast_skew(thread, reading) + (costs >> 16) : 0);
}

PMCI_INLINE void pmci_fast_close(struct pmci_thread *thread, struct pmci_shape shape,
                                 struct pmci_closing *call)
{
    uint64_t values[PMCI_SHAPE_COUNTERS + 1];
    struct pmci_fast_reading reading = {0, NULL, values, 0, 0, NULL, 0};

    if (pmci_fast_take_reading(thread, shape, PMCI_FAST_END, &reading)) {
        pmci_fast_reload(thread, call);
        pmci_fast_record(thread, shape, call, &reading);
    }
}

#endif
