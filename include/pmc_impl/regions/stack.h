/* BEGIN and END in full, as the slow path runs them. Their reading is `thread->frozen`. */
#ifndef PMCI_REGIONS_STACK_H
#define PMCI_REGIONS_STACK_H

#include "../tree/site_cache.h"
#include "inherit.h"
#include "overlap.h"

/* A call this short that was counted in part spent most of its time in the interrupt that took the
 * counter. With many others to go by, those give the better estimate. */
enum {
    PMCI_SHORT_CALL_NS = 250000
};

/* A column's count while the counters are frozen, in the terms of a frame's start. */
static uint64_t pmci_frozen_count(const struct pmci_thread *thread, unsigned column)
{
    return thread->frozen.values[column] - pmci_column_bias(thread, column);
}

/* The skew while the counters are frozen, in the terms of that frame's. */
static uint64_t pmci_frozen_skew(const struct pmci_thread *thread, struct pmci_frame *frame)
{
    return thread->frozen_skew -
           pmci_skew_of_stack(thread, pmci_frame_below(frame, thread->set.columns));
}

/* What the program has counted in a column since the frame was opened. */
static uint64_t pmci_frame_value(const struct pmci_thread *thread, struct pmci_frame *frame,
                                 unsigned column)
{
    uint64_t own = column == 0 ? pmci_frozen_skew(thread, frame) - frame->skew : 0;

    return pmci_at_least_zero(pmci_frozen_count(thread, column) -
                              pmci_frame_columns(frame)[column].start - own);
}

/* Fills in what the fast path left out of its frames. They all began at the time of `frozen`. */
static void pmci_stack_complete(struct pmci_thread *thread)
{
    struct pmci_node *node = thread->node;
    struct pmci_frame *frame = thread->top;

    for (; frame != thread->bottom && frame->enabled == 0;
         frame = pmci_frame_below(frame, thread->set.columns)) {
        pmci_frame_complete(frame, node, thread->frozen.times[0].enabled);
        pmci_origin_forget(thread, frame);
        node = frame->outer;
    }
    for (unsigned unselected = frame->unselected; frame != thread->top;) {
        frame = pmci_frame_above(frame, thread->set.columns);
        unselected += (frame->key & PMCI_KIND_BITS) == PMCI_FRAME_UNSELECTED;
        frame->unselected = (uint16_t)unselected;
    }
}

static void pmci_frame_start_now(struct pmci_thread *thread, struct pmci_frame *frame)
{
    for (unsigned i = 0; i < thread->set.columns; i++) {
        pmci_frame_columns(frame)[i].start = pmci_frozen_count(thread, i);
        pmci_frame_columns(frame)[i].self_sum = thread->set.slots[i].self_sum;
    }
    frame->skew = pmci_frozen_skew(thread, frame);
    pmci_frame_complete(frame, frame->node, thread->frozen.times[0].enabled);
    for (unsigned group = 0; group < thread->set.group_count; group++)
        pmci_frame_starts(thread, frame)[group] = thread->frozen.times[group];
}

/* Creates the node if need be. Returns thread->null_node if it cannot. */
static struct pmci_node *pmci_stack_resolve(struct pmci_thread *thread, const char *name,
                                            uint64_t hash)
{
    struct pmci_node *parent =
        pmci_is_inheriting(thread) ? pmci_inherited_parent(thread, name, hash) : thread->node;
    struct pmci_node *node = pmci_tree_find(&thread->tree, parent, name, hash);

    if (!node)
        node = pmci_thread_add_node(thread, parent, name, hash);
    if (node->is_borrowed)
        PMCI_STORE(node->is_borrowed, (unsigned char)0);
    return node;
}

static void pmci_stack_push(struct pmci_thread *thread, struct pmci_node *node, uint64_t hash,
                            int recorded)
{
    static const uint64_t kinds[] = {PMCI_FRAME_REENTRY, PMCI_FRAME_OUTERMOST,
                                     PMCI_FRAME_UNSELECTED};
    PMCI_STATIC_ASSERT(PMCI_NODE_OPEN == 0 && PMCI_NODE_CLOSED == 1 && PMCI_NODE_UNSELECTED == 2,
                       "those go by the node's state");
    enum pmci_node_state state = pmci_state_of(node);
    struct pmci_frame *frame =
        pmci_frame_push(thread, node, hash | kinds[state], thread->set.columns);

    pmci_frame_start_now(thread, frame);
    if (!recorded || node == thread->null_node) {
        pmci_frame_mark(thread, frame);
        frame->kind = PMCI_FRAME_UNRECORDED;
    } else if (state == PMCI_NODE_CLOSED) {
        pmci_node_set_state(node, PMCI_NODE_OPEN);
    }
}

/* Beyond the last frame, an entry is a call of its region and no more. */
static PMCI_COLD void pmci_stack_begin_deep(struct pmci_thread *thread, struct pmci_node *node)
{
    pmci_frame_mark(thread, thread->top);
    thread->deep++;
    node->deep_open++;
    if (node == thread->null_node || pmci_state_of(node) == PMCI_NODE_UNSELECTED || thread->pauses)
        return;
    pmci_problem_note(&thread->tree, PMCI_TOO_DEEP, node->name);
    pmci_node_start_call(node);
    if (pmci_state_of(node) == PMCI_NODE_OPEN)
        pmci_node_add_reentry(node);
    for (unsigned i = 0; pmci_state_of(node) == PMCI_NODE_CLOSED && i < thread->set.columns; i++)
        PMCI_ADD(pmci_tally_extra_of(node, i)->unmeasured, 1);
    pmci_node_finish_call(node);
}

/* Many names from run time are used only once, and those are kept out of the site cache. */
static void pmci_stack_begin(struct pmci_thread *thread, const char *name, uint64_t hash,
                             int is_macro)
{
    struct pmci_node *parent = thread->node;
    struct pmci_node *node = pmci_stack_resolve(thread, name, hash);
    int is_reentry = pmci_state_of(node) == PMCI_NODE_OPEN;
    int may_recur = is_macro || pmci_calls(node) > 0 || pmci_state_of(node) != PMCI_NODE_CLOSED;
    int may_be_fast = may_recur && node != thread->null_node && !pmci_is_inheriting(thread);

    if (thread->top >= thread->last) {
        pmci_stack_begin_deep(thread, node);
        return;
    }
    pmci_stack_push(thread, node, hash, 1);
    pmci_overlap_check_begin(thread, is_reentry, __builtin_frame_address(0));
    if (may_be_fast && !(is_reentry && pmci_node_is_watched(node)))
        pmci_site_cache_add(&thread->tree, parent, node);
}

/* Adds an outermost call to one column. `span` is all zero unless the PMU was contended. */
static void pmci_node_record(struct pmci_tree *tree, struct pmci_node *node, unsigned column,
                             uint64_t value, struct pmci_times span)
{
    struct pmci_tally *tally = &pmci_tallies(node)[column];
    struct pmci_tally_extra *extra = pmci_tally_extra_of(node, column);
    int is_like_others = span.enabled < PMCI_SHORT_CALL_NS &&
                         pmci_calls(node) - extra->unmeasured >= PMCI_MANY_CALLS;

    if (span.missed && (span.enabled <= span.missed || is_like_others)) {
        PMCI_ADD(extra->unmeasured, 1);
        PMCI_ADD(extra->partial, 1);
        return;
    }
    PMCI_ADD(tally->total, value);
    if (span.enabled || span.missed) {
        PMCI_ADD(extra->timed, value);
        PMCI_ADD(extra->running, span.enabled - span.missed);
        PMCI_ADD(extra->missed, span.missed);
    }
    if (span.missed)
        PMCI_ADD(extra->partial, 1);
    else if (pmci_tally_widen(tally, extra, &tree->arena, value, value))
        pmci_tally_sample(tally, value);
    else
        pmci_problem_note(tree, PMCI_NO_MEMORY, "");
}

/* How long a marked frame was open, for a column's group; all zero unless that was contended. */
static struct pmci_times pmci_frame_span(const struct pmci_thread *thread,
                                         const struct pmci_frame *frame, unsigned column)
{
    unsigned group = thread->set.group_of[column];
    struct pmci_times start = pmci_frame_starts(thread, frame)[group];
    struct pmci_times span = {0, 0};

    if (column >= thread->set.hardware_columns)
        return span;
    if (group == 0)
        start.enabled = frame->enabled - 1;
    if (thread->frozen.times[group].missed != start.missed ||
        pmci_group_contended(&thread->set.groups[group]))
        span = pmci_times_since(thread->frozen.times[group], start);
    span.enabled = pmci_at_least_zero(span.enabled);
    return span;
}

static void pmci_frame_record_column(struct pmci_thread *thread, struct pmci_frame *frame,
                                     unsigned column)
{
    const struct pmci_frame_column *saved = &pmci_frame_columns(frame)[column];
    uint64_t value = pmci_frame_value(thread, frame, column);

    if (frame->failed >> column & 1) {
        PMCI_ADD(pmci_tally_extra_of(frame->node, column)->unmeasured,
                 frame->kind == PMCI_FRAME_OUTERMOST);
        return;
    }
    PMCI_ADD(pmci_tallies(frame->node)[column].self,
             pmci_add_self(&thread->set.slots[column], saved->self_sum, value));
    if (frame->kind == PMCI_FRAME_OUTERMOST)
        pmci_node_record(&thread->tree, frame->node, column, value,
                         pmci_frame_span(thread, frame, column));
}

static void pmci_stack_pop(struct pmci_thread *thread, int recorded)
{
    struct pmci_frame *frame = thread->top;
    struct pmci_node *node = frame->node;

    PMCI_ASSERT(frame > thread->bottom);
    pmci_frame_mark(thread, frame);
    PMCI_ASSERT(frame->kind != PMCI_FRAME_OUTERMOST || pmci_state_of(node) == PMCI_NODE_OPEN);
    if (frame->kind == PMCI_FRAME_OUTERMOST)
        pmci_node_set_state(node, PMCI_NODE_CLOSED);
    if (!recorded && frame->kind == PMCI_FRAME_OUTERMOST && node->run_end == pmci_calls(node)) {
        PMCI_ADD(node->orphans, node->run_length);
        PMCI_STORE(node->run_length, (uint64_t)0);
    }
    pmci_frame_pop(thread, thread->set.columns);
    if (!recorded || frame->kind > PMCI_FRAME_REENTRY ||
        (thread->pauses && frame > thread->pause_floor))
        return;
    if (!thread->tallied)
        pmci_node_start_call(node);
    for (unsigned i = thread->tallied ? thread->tallied - 1 : 0; i < thread->set.columns; i++)
        pmci_frame_record_column(thread, frame, i);
    if (frame->kind == PMCI_FRAME_OUTERMOST)
        PMCI_ADD(node->overhead, pmci_frozen_skew(thread, frame) - frame->skew);
    else
        pmci_node_add_reentry(node);
    pmci_node_finish_call(node);
}

/* Returns whether the END belongs to an entry beyond the last frame. */
static int pmci_stack_end_deep(struct pmci_thread *thread, const char *name, uint64_t hash)
{
    struct pmci_node *node = pmci_tree_find(&thread->tree, thread->node, name, hash);

    if (!node)
        node = thread->null_node;
    if (node->deep_open == 0)
        return 0;
    node->deep_open--;
    thread->deep--;
    return 1;
}

static void pmci_stack_forget_deep(struct pmci_thread *thread)
{
    PMCI_EACH_NODE(node, thread->tree.root)
        node->deep_open = 0;
    thread->null_node->deep_open = thread->deep = 0;
}

/* An END closes the innermost open region of its name, and discards those still open inside. */
static void pmci_stack_end(struct pmci_thread *thread, const char *name, uint64_t hash)
{
    struct pmci_frame *match = thread->top;

    if (thread->deep && pmci_stack_end_deep(thread, name, hash))
        return;
    while (match != thread->bottom && match->node != thread->null_node &&
           !pmci_node_is(match->node, name, hash))
        match = pmci_frame_below(match, thread->set.columns);
    if (match == thread->bottom) {
        if (thread->unseen > 0)
            thread->unseen--;
        else
            pmci_problem_note(&thread->tree, PMCI_STRAY_END, name);
        return;
    }
    if (thread->deep)
        pmci_stack_forget_deep(thread);
    while (thread->top != match) {
        pmci_problem_add(&thread->tree, PMCI_MISMATCHED_END, thread->node->name, name, 1);
        pmci_stack_pop(thread, 0);
    }
    pmci_overlap_check_end(thread, __builtin_frame_address(0));
    pmci_stack_pop(thread, 1);
}

/* Makes the open regions count from now. */
static void pmci_stack_restart(struct pmci_thread *thread)
{
    for (struct pmci_frame *frame = thread->top; frame != thread->bottom;
         frame = pmci_frame_below(frame, thread->set.columns))
        pmci_frame_start_now(thread, frame);
}

#endif
