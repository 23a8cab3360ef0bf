/* Adds one tree into another, while the first one's thread may be writing to it. */
#ifndef PMCI_PROCESS_MERGE_H
#define PMCI_PROCESS_MERGE_H

#include "../regions/thread.h"

enum {
    PMCI_QUIET_ATTEMPTS = 3, /* before the thread is asked to wait */
    PMCI_EAGER_ATTEMPTS = 1000,
    PMCI_MOST_ATTEMPTS = 11000 /* about a second of short sleeps */
};

struct pmci_merge {
    struct pmci_tree *into; /* has a column for each of the process's events */
    /* The source's thread, or NULL if the source has the same columns and does not change. */
    struct pmci_thread *thread;
    int is_own_thread;
};

struct pmci_node_copy {
    uint64_t calls, reentries, overhead;
    uint64_t unfinished; /* re-entries that are in no total */
    struct pmci_tally tallies[PMC_MAX_EVENTS];
    struct pmci_tally_extra extras[PMC_MAX_EVENTS];
};

static void pmci_column_copy(struct pmci_node_copy *copy, struct pmci_node *node, unsigned column)
{
    const struct pmci_tally *tally = &pmci_tallies(node)[column];
    const struct pmci_tally_extra *extra = pmci_tally_extra_of(node, column);

    copy->tallies[column].min = PMCI_LOAD(tally->min);
    copy->tallies[column].max = PMCI_LOAD(tally->max);
    PMCI_ACQUIRE_FENCE(); /* even in a torn copy, the buckets span the range */
    copy->tallies[column].origin = PMCI_LOAD(tally->origin);
    copy->tallies[column].total = PMCI_LOAD(tally->total);
    copy->tallies[column].self = PMCI_LOAD(tally->self);
    copy->extras[column].unmeasured = PMCI_LOAD(extra->unmeasured);
    copy->extras[column].partial = PMCI_LOAD(extra->partial);
    copy->extras[column].timed = PMCI_LOAD(extra->timed);
    copy->extras[column].running = PMCI_LOAD(extra->running);
    copy->extras[column].missed = PMCI_LOAD(extra->missed);
    copy->extras[column].slow_path_cost = PMCI_LOAD(extra->slow_path_cost);
}

/* Returns whether the copy lies between two calls. */
static int pmci_node_try_copy(struct pmci_node_copy *copy, struct pmci_node *node, unsigned columns)
{
    copy->calls = PMCI_LOAD(node->sequence) / 2;
    PMCI_ACQUIRE_FENCE();
    copy->reentries = PMCI_LOAD(node->reentries);
    copy->overhead = PMCI_LOAD(node->overhead);
    copy->unfinished = PMCI_LOAD(node->orphans) +
                       (PMCI_LOAD(node->run_end) == copy->calls ? PMCI_LOAD(node->run_length) : 0);
    for (unsigned i = 0; i < columns; i++)
        pmci_column_copy(copy, node, i);
    PMCI_ACQUIRE_FENCE();
    return PMCI_LOAD(node->sequence) == 2 * copy->calls;
}

static void pmci_node_take_copy(const struct pmci_merge *merge, struct pmci_node_copy *copy,
                                struct pmci_node *node)
{
    struct pmci_thread *thread = merge->thread;
    unsigned columns = thread ? thread->tree.columns : merge->into->columns;
    int most = thread && !merge->is_own_thread ? PMCI_MOST_ATTEMPTS : 1;
    int attempts = 0;

    while (!pmci_node_try_copy(copy, node, columns) && ++attempts < most) {
        if (attempts == PMCI_QUIET_ATTEMPTS)
            pmci_thread_alert(thread, PMCI_BEING_COPIED);
        if (attempts > PMCI_EAGER_ATTEMPTS)
            pmci_sys_sleep_briefly();
    }
    if (attempts >= PMCI_QUIET_ATTEMPTS)
        __atomic_and_fetch(&thread->alerts, ~(unsigned)PMCI_BEING_COPIED, __ATOMIC_SEQ_CST);
    if (attempts == most)
        pmci_problem_note(merge->into, PMCI_TORN_FIGURES, node->name);
}

/* The buckets are read as they are now, which may be a few calls later than the copy. */
static void pmci_samples_merge(struct pmci_tree *tree, struct pmci_node *to, unsigned event,
                               const struct pmci_tally *from)
{
    struct pmci_tally *tally = &pmci_tallies(to)[event];

    if (!pmci_tally_has_samples(from))
        return;
    if (!pmci_tally_widen(tally, pmci_tally_extra_of(to, event), &tree->arena, from->min,
                          from->max)) {
        PMCI_COUNT(pmci_memory_failures);
        return;
    }
    for (uint64_t i = pmci_bucket_of(from->min); i <= pmci_bucket_of(from->max); i++)
        *pmci_bucket_at(tally->origin, i) += PMCI_LOAD(*pmci_bucket_at(from->origin, i));
}

static void pmci_column_merge(struct pmci_tree *tree, struct pmci_node *to, unsigned event,
                              const struct pmci_node_copy *copy, unsigned column)
{
    const struct pmci_tally *from = &copy->tallies[column];
    const struct pmci_tally_extra *entries = &copy->extras[column];
    struct pmci_tally *tally = &pmci_tallies(to)[event];
    struct pmci_tally_extra *extra = pmci_tally_extra_of(to, event);
    /* Subtraction can leave the self of an empty region a few instructions below zero. */
    uint64_t self = from->self > from->total ? pmci_at_least_zero(from->self) : from->self;

    tally->total = pmci_add_capped(tally->total, from->total);
    tally->self = pmci_add_capped(tally->self, self);
    extra->unmeasured += entries->unmeasured;
    extra->partial += entries->partial;
    extra->timed = pmci_add_capped(extra->timed, entries->timed);
    extra->running = pmci_add_capped(extra->running, entries->running);
    extra->missed = pmci_add_capped(extra->missed, entries->missed);
    extra->slow_path_cost += entries->slow_path_cost;
    pmci_samples_merge(tree, to, event, from);
}

static PMCI_COLD void pmci_node_merge(const struct pmci_merge *merge, struct pmci_node *to,
                                      struct pmci_node *from)
{
    const struct pmc_counters *set = merge->thread ? &merge->thread->set : NULL;
    struct pmci_node_copy copy;

    pmci_node_take_copy(merge, &copy, from);
    copy.unfinished = pmci_min(copy.unfinished, copy.reentries);
    pmci_problem_add(merge->into, PMCI_UNFINISHED_RECURSION, from->name, "", copy.unfinished);
    to->sequence += 2 * (copy.calls - copy.unfinished);
    to->reentries += copy.reentries - copy.unfinished;
    to->slow_halves += PMCI_LOAD(from->slow_halves);
    to->unselected_calls += PMCI_LOAD(from->unselected_calls);
    to->overhead = pmci_add_capped(to->overhead, copy.overhead);
    for (unsigned i = 0; i < merge->into->columns; i++) {
        if (set && set->events[i].error)
            pmci_tally_extra_of(to, i)->unmeasured += copy.calls - copy.reentries;
        else
            pmci_column_merge(merge->into, to, i, &copy, set ? set->column_of[i] : i);
    }
}

/* Adds all below `from` to all below `to`. */
static PMCI_COLD void pmci_nodes_merge(const struct pmci_merge *merge, struct pmci_node *to,
                                       struct pmci_node *from)
{
    uint32_t depth = 0;

    PMCI_EACH_NODE(node, from) {
        struct pmci_node *twin;

        for (; depth >= node->depth - from->depth; depth--)
            to = to->parent;
        twin = pmci_tree_child(merge->into, to, node->name, node->hash);
        if (!twin)
            twin = pmci_tree_add(merge->into, to, node->name, node->hash,
                                 pmci_state_of(node) == PMCI_NODE_UNSELECTED ? PMCI_NODE_UNSELECTED
                                                                             : PMCI_NODE_CLOSED);
        if (!twin) {
            PMCI_COUNT(pmci_memory_failures);
            return;
        }
        pmci_node_merge(merge, twin, node);
        to = twin;
        depth++;
    }
}

static void pmci_problems_merge(struct pmci_tree *into, const struct pmci_tree *from)
{
    for (const struct pmci_problem *problem = PMCI_RECEIVE(from->problems); problem;
         problem = problem->next)
        pmci_problem_add(into, problem->kind, problem->names[0], problem->names[1],
                         PMCI_LOAD(problem->count));
}

#endif
