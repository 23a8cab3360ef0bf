/* The start of every BEGIN and END: it finds the node or the frame, and chooses the route. The
 * thread has been entered, with the call site in `busy`.
 *
 * The shortest lists have code of their own. All others of up to PMCI_SHAPE_COUNTERS counters share
 * one copy, which skips what a list lacks. So leaving an event out never costs more. */
#ifndef PMCI_REGIONS_DISPATCH_H
#define PMCI_REGIONS_DISPATCH_H

#include "begin_end_other.h"

/* The usual BEGIN needs no test of the depth: it enters a node that is not open, so it adds at most
 * one path of the tree to the stack. */
static PMCI_NOINLINE void pmci_begin_uncommon(uint64_t hash, struct pmci_thread *thread,
                                              struct pmci_node *node, struct pmci_frame *frame)
{
    if ((node->hash ^ hash) | (node->key ^ PMCI_NODE_OPEN) | (thread->top >= thread->last) |
        pmci_guard_differs(thread)) {
        thread->caller = (uintptr_t)__builtin_return_address(0) ^ thread->dispatch.busy;
        pmci_fast_go_slow(PMCI_EARLY_BEGIN, thread, 0);
        return;
    }
    frame->key = hash | PMCI_FRAME_REENTRY;
    if (thread->shape & PMCI_SHAPE_COLUMN_BITS)
        pmci_reentry_open(frame, thread, node);
    else
        pmci_general_open(PMCI_REENTRY_BEGIN, thread, frame, node);
}

static PMCI_NOINLINE void pmci_end_uncommon(uint64_t kind, struct pmci_thread *thread)
{
    if ((kind ^ PMCI_FRAME_REENTRY) | pmci_guard_differs(thread))
        pmci_fast_go_slow(PMCI_EARLY_END, thread, 0);
    else if (thread->shape & PMCI_SHAPE_COLUMN_BITS)
        pmci_reentry_close(thread);
    else
        pmci_general_close(PMCI_REENTRY_END, thread);
}

/* gcc copies the pointer for the longest route; this keeps that out of the unselected one. */
PMCI_INLINE struct pmci_thread *pmci_thread_anew(struct pmci_thread *thread)
{
    return (struct pmci_thread *)(uintptr_t)pmci_opaque((uintptr_t)thread);
}

PMCI_INLINE void pmci_open_outermost(struct pmci_thread *thread, struct pmci_shape shape,
                                     struct pmci_frame *frame, struct pmci_node *node)
{
    if (shape.known)
        pmci_fast_open(pmci_thread_anew(thread), shape, frame, node);
    else if (PMCI_UNLIKELY(pmci_guard_differs(thread)))
        pmci_fast_go_slow(PMCI_STALE_BEGIN, thread, 0);
    else
        pmci_general_open(PMCI_FAST_BEGIN, thread, frame, node);
}

PMCI_INLINE void pmci_close_outermost(struct pmci_thread *thread, struct pmci_shape shape,
                                      struct pmci_closing *call)
{
    if (shape.known)
        pmci_fast_close(pmci_thread_anew(thread), shape, call);
    else if (PMCI_UNLIKELY(pmci_guard_differs(thread)))
        pmci_fast_go_slow(PMCI_STALE_END, thread, 0);
    else
        pmci_general_close(PMCI_FAST_END, thread);
}

/* Its cost is left to the END, as with any other frame. But where there are no bits, a frame above
 * may be complete from the start, and no slow path would then come down to count this one. */
PMCI_INLINE void pmci_open_unselected(struct pmci_thread *thread, struct pmci_shape shape,
                                      struct pmci_frame *frame, struct pmci_node *node)
{
    if (!shape.known) {
        frame->node = node;
        thread->skew += thread->costs[PMCI_UNSELECTED_BEGIN].after;
    }
    frame->enabled = 0;
    pmci_fast_move_to(thread, frame, node);
    pmci_thread_leave(thread);
}

PMCI_INLINE void pmci_dispatch_begin(uint64_t hash, struct pmci_thread *thread,
                                     struct pmci_shape shape)
{
    struct pmci_node *outer;
    struct pmci_frame *top;
    struct pmci_frame *frame;
    struct pmci_node *node;
    uint64_t key;
    uint64_t kind;

    PMCI_LOAD_PAIR(top, outer, thread->top, thread->node);
    frame = pmci_shape_frame_above(shape, top);
    node = *pmci_site_cache_bucket(&outer->site_cache, hash);
    key = node->key;
    pmci_frame_fill(frame, outer, key);
    kind = pmci_opaque(key - hash);
    if (PMCI_LIKELY(kind == PMCI_FRAME_OUTERMOST)) {
        pmci_open_outermost(thread, shape, frame, node);
    } else if ((kind == PMCI_FRAME_UNSELECTED) & (top < thread->last)) {
        pmci_open_unselected(thread, shape, frame, node);
    } else {
        pmci_begin_uncommon(hash, thread, node, frame);
    }
}

PMCI_INLINE void pmci_dispatch_end(uint64_t hash, struct pmci_thread *thread,
                                   struct pmci_shape shape)
{
    struct pmci_closing call;
    uint64_t kind;

    PMCI_LOAD_PAIR(call.frame, call.node, thread->top, thread->node);
    PMCI_LOAD_PAIR(call.hash, call.outer, call.frame->key, call.frame->outer);
    kind = pmci_opaque(call.hash - hash);
    if (PMCI_LIKELY(kind == PMCI_FRAME_OUTERMOST)) {
        pmci_close_outermost(thread, shape, &call);
    } else if (kind == PMCI_FRAME_UNSELECTED) {
        PMCI_STORE_FENCED(call.node->unselected_calls, call.node->unselected_calls + 1);
        pmci_fast_pop(thread, shape, &call,
                      thread->skew + thread->costs[PMCI_UNSELECTED_END].after);
    } else {
        pmci_end_uncommon(kind, thread);
    }
}

/* A name, and then the fields of a pmci_shape. */
#define PMCI_HANDLERS(name, ...)                                                                   \
    static PMCI_UNINSTRUMENTED PMCI_ARCH_IN_ORDER void pmci_begin_##name(                          \
        uint64_t hash, struct pmci_thread *thread)                                                 \
    {                                                                                              \
        const struct pmci_shape shape = {__VA_ARGS__};                                             \
                                                                                                   \
        pmci_dispatch_begin(hash, thread, shape);                                                  \
    }                                                                                              \
    static PMCI_UNINSTRUMENTED PMCI_ARCH_IN_ORDER void pmci_end_##name(uint64_t hash,              \
                                                                       struct pmci_thread *thread) \
    {                                                                                              \
        const struct pmci_shape shape = {__VA_ARGS__};                                             \
                                                                                                   \
        pmci_dispatch_end(hash, thread, shape);                                                    \
    }

PMCI_HANDLERS(clock, pmci_shape_of(0, 1), 0, 1)
PMCI_HANDLERS(counter, pmci_shape_of(1, 0), 0, 1)
PMCI_HANDLERS(counter_and_clock, pmci_shape_of(1, 1), 0, 1)
PMCI_HANDLERS(counters, pmci_shape_of(2, 0) & PMCI_SHAPE_COLUMN_BITS, pmci_opaque(thread->shape), 0)
PMCI_HANDLERS(general, 0, thread->shape, 0)

/* ---- Names from run time ---- */

/* Hashing the name costs the same for each byte, so that is charged, and a site is made up for the
 * rest. The thread has been entered, and its guard is not stale. */
PMCI_INLINE uint64_t pmci_thread_name_site(struct pmci_thread *thread, const char *name)
{
    const struct pmci_name_cost *cost = thread->name_costs;
    struct pmci_tally_extra *extra = pmci_tally_extra_of(thread->node, 0);
    size_t length;
    uint64_t hash = pmci_hash_measuring(name, &length);

    thread->named_site.name = name;
    thread->set.groups[0].skipped.enabled += pmci_name_cost_of(&thread->name_ns, length);
    if (thread->is_corrected)
        thread->skew += pmci_name_cost_of(cost, length);
    else if (thread->set.columns > 0)
        PMCI_ADD(extra->slow_path_cost, pmci_name_cost_of(cost, length));
    while (++cost < thread->name_costs_end) {
        extra--;
        PMCI_ADD(extra->slow_path_cost, pmci_name_cost_of(cost, length));
    }
    return hash;
}

/* ---- The choice of a shape ---- */

static void pmci_thread_choose_handlers(struct pmci_thread *thread, unsigned paged, unsigned ticks)
{
    static pmci_handler *const handlers[][2] = {
        {pmci_begin_general, pmci_end_general},
        {pmci_begin_clock, pmci_end_clock},
        {pmci_begin_counter, pmci_end_counter},
        {pmci_begin_counter_and_clock, pmci_end_counter_and_clock},
        {pmci_begin_counters, pmci_end_counters},
    };
    uint64_t choice = thread->shape & PMCI_SHAPE_COLUMN_BITS ? pmci_min(2 * paged + ticks, 4) : 0;

    thread->dispatch.begin = handlers[choice][0];
    thread->end = handlers[choice][1];
}

/* Once the counters are open. Calibration holds only for the shape that it saw. */
static void pmci_thread_choose_shape(struct pmci_thread *thread)
{
    struct pmc_counters *set = &thread->set;
    unsigned paged = set->groups[0].mapped ? set->groups[0].size : 0;
    unsigned ticks = set->has_clock && set->clock.has_ticks;
    int has_bits;

    thread->paged_columns = paged;
    has_bits = set->columns == paged + ticks && paged <= PMCI_SHAPE_COUNTERS &&
               pmci_thread_has_usual_widths(thread);
    thread->name_costs_end = thread->name_costs + set->columns;
    thread->shape =
        (uint32_t)(has_bits ? pmci_shape_of(paged, ticks) : pmci_shape_of_size(set->columns));
    pmci_thread_choose_handlers(thread, paged, ticks);
    if (!paged)
        set->slots[0].page = &pmci_blank_page;
}

#endif
