/* The fast routes that are less common: a re-entry, and any call with a shape that has no bits.
 * Each has one copy, and finds its cost in the thread's table. The guard has been tested. */
#ifndef PMCI_REGIONS_BEGIN_END_OTHER_H
#define PMCI_REGIONS_BEGIN_END_OTHER_H

#include "begin_end_fast.h"

PMCI_INLINE void pmci_other_push(struct pmci_thread *thread, enum pmci_route route,
                                 struct pmci_frame *frame, struct pmci_node *node)
{
    const struct pmci_cost *cost = &thread->costs[route];

    pmci_fast_push(thread, frame, node, thread->skew + cost->before);
    thread->skew += cost->before + cost->after - pmci_skew_of_frame(thread);
}

/* Begins to tally the top frame's call. Returns what pmc ran during it. */
PMCI_INLINE uint64_t pmci_other_start_call(const struct pmci_thread *thread, enum pmci_route route,
                                           struct pmci_closing *call)
{
    call->frame = thread->top;
    call->node = thread->node;
    call->outer = call->frame->outer;
    call->hash = call->frame->key;
    pmci_fast_start_call(call);
    return thread->skew + pmci_skew_of_frame(thread) + thread->costs[route].before -
           call->frame->skew;
}

PMCI_INLINE void pmci_other_pop(struct pmci_thread *thread, enum pmci_route route,
                                const struct pmci_closing *call, uint64_t own)
{
    const struct pmci_shape shape = {0, thread->shape, 0};

    pmci_fast_pop(thread, shape, call, call->frame->skew + own + thread->costs[route].after);
}

/* A re-entry is in no total, and only adds to the region's self. */
PMCI_INLINE void pmci_reentry_tally(struct pmci_thread *thread, const struct pmci_closing *call,
                                    unsigned column, uint64_t now)
{
    const struct pmci_frame_column *saved = pmci_column_in(call->frame, column);
    uint64_t value = column == 0 ? pmci_at_least_zero(now - saved->start) : now - saved->start;

    PMCI_ADD(pmci_tally_of(call->node, column)->self,
             pmci_add_self(&thread->set.slots[column], saved->self_sum, value));
}

PMCI_INLINE void pmci_reentry_finish(struct pmci_thread *thread, const struct pmci_closing *call,
                                     uint64_t own)
{
    pmci_node_add_reentry(call->node);
    pmci_node_finish_call(call->node);
    pmci_other_pop(thread, PMCI_REENTRY_END, call, own);
}

/* ---- A re-entry, for a shape with bits ---- */

static PMCI_NOINLINE PMCI_ARCH_IN_ORDER void
pmci_reentry_open(struct pmci_frame *frame, struct pmci_thread *thread, struct pmci_node *node)
{
    const struct pmci_shape shape = {0, thread->shape, 0};
    struct pmci_fast_reading reading = {1, frame, NULL, 0, 0, NULL, 0};

    if (pmci_fast_take_reading(thread, shape, PMCI_REENTRY_BEGIN, &reading)) {
        pmci_other_push(thread, PMCI_REENTRY_BEGIN, frame, node);
        pmci_fast_leave_begin(thread, shape);
    }
}

static PMCI_NOINLINE PMCI_ARCH_IN_ORDER void pmci_reentry_close(struct pmci_thread *thread)
{
    const struct pmci_shape shape = {0, thread->shape, 0};
    uint64_t values[PMCI_SHAPE_COUNTERS + 1];
    struct pmci_fast_reading reading = {0, NULL, values, 0, 0, NULL, 0};
    struct pmci_closing call;
    uint64_t own;

    if (!pmci_fast_take_reading(thread, shape, PMCI_REENTRY_END, &reading))
        return;
    own = pmci_other_start_call(thread, PMCI_REENTRY_END, &call);
    pmci_reentry_tally(thread, &call, 0, pmci_fast_value(&reading, shape, 0) - own);
    for (unsigned i = 1; i < thread->set.columns; i++)
        pmci_reentry_tally(thread, &call, i, values[i]);
    pmci_reentry_finish(thread, &call, own);
}

/* ---- Any call, for any shape ---- */

/* As pmci_fast_take_reading(). */
PMCI_INLINE int pmci_general_take_reading(struct pmci_thread *thread, enum pmci_route route,
                                          int begins)
{
    enum pmci_progress progress = pmci_general_read(thread, begins);

    if (PMCI_UNLIKELY(progress == PMCI_READ_NOTHING))
        pmci_fast_go_slow(pmci_late_route(route), thread, 0);
    else if (PMCI_UNLIKELY(progress == PMCI_READ_FIRST))
        pmci_fast_hand_over(route, thread, thread->frozen.values[0]);
    else
        pmci_arch_fence();
    return progress == PMCI_READ_ALL;
}

static PMCI_NOINLINE void pmci_general_open(enum pmci_route route, struct pmci_thread *thread,
                                            struct pmci_frame *frame, struct pmci_node *node)
{
    struct pmci_fast_reading reading = {1, frame, NULL, 0, 0, NULL, 0};

    if (!pmci_general_take_reading(thread, route, 1))
        return;
    for (unsigned i = 0; i < thread->set.columns; i++)
        pmci_fast_keep(&reading, i, thread->frozen.values[i], thread->set.slots[i].self_sum);
    pmci_other_push(thread, route, frame, node);
    if (thread->paged_columns == 0) {
        pmci_frame_complete(frame, node, thread->set.times.enabled); /* read() has just given it */
        pmci_origin_forget(thread, frame);
    }
    pmci_thread_leave(thread);
}

static PMCI_NOINLINE void pmci_general_close(enum pmci_route route, struct pmci_thread *thread)
{
    const uint64_t *values = thread->frozen.values;
    unsigned columns = thread->set.columns;
    struct pmci_closing call;
    uint64_t own;

    if (!pmci_general_take_reading(thread, route, 0))
        return;
    own = pmci_other_start_call(thread, route, &call);
    if (route == PMCI_REENTRY_END) {
        for (unsigned i = 0; i < columns; i++)
            pmci_reentry_tally(thread, &call, i, values[i] - (i == 0 ? own : 0));
        pmci_reentry_finish(thread, &call, own);
        return;
    }
    for (unsigned i = 0; i < columns; i++) {
        if (PMCI_UNLIKELY(!pmci_fast_tally(thread, &call, i, values[i], &own))) {
            pmci_fast_abandon_tally(thread, i);
            return;
        }
    }
    pmci_fast_finish_call(&call, own);
    pmci_other_pop(thread, route, &call, own);
}

#endif
