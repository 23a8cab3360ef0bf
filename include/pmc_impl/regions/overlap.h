/* Tells recursion from calls that only overlap, as those of fibers and coroutines do.
 *
 * A recursive call lies deeper on the same stack as the call around it, and ends where it began.
 * The fast path keeps no such facts. So from its first re-entry a node is watched: its next
 * PMCI_WATCHED_CALLS calls take the slow path, which notes where each came from. */
#ifndef PMCI_REGIONS_OVERLAP_H
#define PMCI_REGIONS_OVERLAP_H

#include "thread.h"

/* A BEGIN or END may stand in a helper function, so less than this is not taken for another stack.
 */
enum {
    PMCI_HELPERS_STACK = 12 << 10,
    PMCI_LARGEST_STACK_FRAME = 64 << 20
};

static int pmci_is_far_above(uintptr_t stack, uintptr_t other)
{
    return other && stack > other && stack - other > PMCI_HELPERS_STACK;
}

/* Recursion that the compiler has inlined is no deeper either, but comes from another instruction.
 */
static int pmci_is_outside(const struct pmci_origin *call, const struct pmci_origin *outer)
{
    return pmci_is_far_above(call->stack, outer->stack) ||
           outer->stack > call->stack + PMCI_LARGEST_STACK_FRAME ||
           (call->caller && call->caller == outer->caller && call->stack >= outer->stack);
}

static PMCI_COLD void pmci_overlap_watch(struct pmci_thread *thread, int is_reentry)
{
    struct pmci_node *node = thread->node;
    struct pmci_frame *outer = pmci_frame_below(thread->top, thread->set.columns);

    node->watched_calls++;
    pmci_stack_mark(thread, 0); /* so that their ENDs take the slow path too */
    while (outer != thread->bottom && outer->node != node)
        outer = pmci_frame_below(outer, thread->set.columns);
    if (is_reentry &&
        pmci_is_outside(pmci_origin_of(thread, thread->top), pmci_origin_of(thread, outer)))
        PMCI_STORE(node->overlaps, (unsigned char)PMCI_OVERLAPS);
}

/* For the frame that has just been opened. */
static void pmci_overlap_check_begin(struct pmci_thread *thread, int is_reentry, const void *stack)
{
    const struct pmci_origin origin = {(uintptr_t)stack, thread->caller};
    unsigned watched = thread->node->watched_calls;

    *pmci_origin_of(thread, thread->top) = origin;
    if ((is_reentry || watched > 0) && watched < PMCI_WATCHED_CALLS && !thread->is_calibrating)
        pmci_overlap_watch(thread, is_reentry);
}

/* For the frame that is about to be closed. An END that is a tail call lies above its BEGIN, and
 * one after alloca() below it. Only calls that end on each other's stacks do both. */
static void pmci_overlap_check_end(const struct pmci_thread *thread, const void *stack)
{
    uintptr_t begin = pmci_origin_of(thread, thread->top)->stack;
    struct pmci_node *node = thread->node;

    if (node->watched_calls > 0 && pmci_is_far_above((uintptr_t)stack, begin))
        PMCI_STORE(node->overlaps, (unsigned char)(node->overlaps | PMCI_ENDED_ABOVE));
    if (node->watched_calls > 0 && pmci_is_far_above(begin, (uintptr_t)stack))
        PMCI_STORE(node->overlaps, (unsigned char)(node->overlaps | PMCI_ENDED_BELOW));
}

#endif
