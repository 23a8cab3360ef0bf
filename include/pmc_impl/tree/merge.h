/* Adds one tree into another, while the first one's thread may be writing to it. */
#ifndef PMCI_TREE_MERGE_H
#define PMCI_TREE_MERGE_H

#include "problems.h"

struct pmci_merge {
    struct pmci_tree *into; /* has a column for each of the process's events */
    const struct pmci_tree_head *from;
    /* Called after each attempt to copy a node, with the number that have failed. It returns
     * whether to try again. NULL if nothing can be writing to the source. */
    int (*after_attempt)(void *writer, int failures, int is_whole);
    void *writer;
};

struct pmci_node_copy {
    uint64_t calls, reentries, overhead;
    uint64_t threads;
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
    copy->extras[column].least = node->threads ? extra->least : copy->tallies[column].total;
    copy->extras[column].most = node->threads ? extra->most : copy->tallies[column].total;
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
    int failures = 0;
    int is_whole;

    do {
        is_whole = pmci_node_try_copy(copy, node, merge->from->columns);
        failures += !is_whole;
    } while (merge->after_attempt && merge->after_attempt(merge->writer, failures, is_whole));
    if (!is_whole)
        pmci_problem_note(merge->into, PMCI_TORN_FIGURES, node->name);
    copy->unfinished = pmci_min(copy->unfinished, copy->reentries);
    copy->threads = node->threads ? node->threads : copy->calls > copy->reentries;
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
        pmci_count_loss(PMCI_LOST_TO_MEMORY);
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
    if (copy->threads) {
        extra->least = to->threads ? pmci_min(extra->least, entries->least) : entries->least;
        extra->most = pmci_max(extra->most, entries->most);
    }
    pmci_samples_merge(tree, to, event, from);
}

static PMCI_COLD void pmci_node_merge(const struct pmci_merge *merge, struct pmci_node *to,
                                      struct pmci_node *from)
{
    struct pmci_node_copy copy;

    pmci_node_take_copy(merge, &copy, from);
    if (PMCI_LOAD(from->overlaps) == PMCI_OVERLAPS)
        pmci_problem_add(merge->into, PMCI_OVERLAP, from->name, "", copy.reentries);
    pmci_problem_add(merge->into, PMCI_UNFINISHED_RECURSION, from->name, "", copy.unfinished);
    to->sequence += 2 * (copy.calls - copy.unfinished);
    to->reentries += copy.reentries - copy.unfinished;
    to->inherited_calls += from->inherited_calls;
    to->slow_halves += PMCI_LOAD(from->slow_halves);
    to->unselected_calls += PMCI_LOAD(from->unselected_calls);
    to->overhead = pmci_add_capped(to->overhead, copy.overhead);
    for (unsigned i = 0; i < merge->into->columns; i++) {
        unsigned column = merge->from->column_of[i];

        if (column == PMCI_NO_COLUMN)
            pmci_tally_extra_of(to, i)->unmeasured += copy.calls - copy.reentries;
        else
            pmci_column_merge(merge->into, to, i, &copy, column);
    }
    to->threads += copy.threads;
}

/* Adds what ran in `from` to the sums by which `to` works out its overhead, or takes it off them.
 */
static PMCI_COLD void pmci_node_add_inner_costs(struct pmci_node *to, struct pmci_node *from,
                                                const struct pmci_merge *merge, uint64_t sign)
{
    to->slow_halves += sign * PMCI_LOAD(from->slow_halves);
    to->unselected_calls += sign * PMCI_LOAD(from->unselected_calls);
    for (unsigned i = 0; i < merge->into->columns; i++) {
        unsigned column = merge->from->column_of[i];

        if (column != PMCI_NO_COLUMN)
            pmci_tally_extra_of(to, i)->slow_path_cost +=
                sign * PMCI_LOAD(pmci_tally_extra_of(from, column)->slow_path_cost);
    }
}

/* A borrowed node is open on another thread, so the pairs below it are not in its overhead. */
static void pmci_node_exempt_lender(const struct pmci_merge *merge, struct pmci_node *twin,
                                    struct pmci_node *node)
{
    struct pmci_node *above = node;

    while (above->parent && !PMCI_LOAD(above->is_borrowed)) {
        above = above->parent;
        twin = twin->parent;
    }
    if (!above->parent)
        return;
    twin->inherited_calls += PMCI_LOAD(node->sequence) / 2;
    pmci_node_add_inner_costs(twin, node, merge, UINT64_MAX);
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
            pmci_count_loss(PMCI_LOST_TO_MEMORY);
            return;
        }
        pmci_node_merge(merge, twin, node);
        if (merge->from->has_borrowed_nodes)
            pmci_node_exempt_lender(merge, twin, node);
        to = twin;
        depth++;
    }
}

/* For a thread whose open regions will never end. */
static void pmci_note_open_regions(struct pmci_tree *sum, const struct pmci_node *root)
{
    PMCI_EACH_NODE(node, root) {
        if (pmci_state_of(node) == PMCI_NODE_OPEN)
            pmci_problem_note(sum, PMCI_MISSING_END, node->name);
    }
}

/* Copies one thread's totals, with their nodes. */
static PMCI_COLD struct pmci_node *pmci_totals_copy(const struct pmci_merge *merge,
                                                    struct pmci_node *from,
                                                    const struct pmci_thread_label *label)
{
    struct pmci_tree *tree = merge->into;
    struct pmci_thread_totals *totals = PMCI_TAKE(&tree->arena, struct pmci_thread_totals, 1);
    struct pmci_node *root = pmci_node_new(tree, "");

    if (!totals || !root) {
        pmci_count_loss(PMCI_LOST_TO_MEMORY);
        return NULL;
    }
    pmci_nodes_merge(merge, root, from);
    totals->root = root;
    totals->label = *label;
    totals->next = tree->head->thread_totals;
    PMCI_PUBLISH(tree->head->thread_totals, totals);
    return root;
}

/* Adds all of the source. With a `label`, a thread's own figures are kept too. It is then copied
 * once, and the sum is made from that copy, so the two agree. */
static PMCI_COLD void pmci_tree_merge(const struct pmci_merge *merge,
                                      const struct pmci_thread_label *label)
{
    const struct pmci_tree_head *from = merge->from;
    struct pmci_tree *into = merge->into;
    const struct pmci_merge within = {into, into->head, NULL, NULL};
    struct pmci_node *copy =
        label && !from->is_sum ? pmci_totals_copy(merge, from->root, label) : NULL;

    into->head->threads += from->is_sum ? from->threads : 1;
    pmci_nodes_merge(copy ? &within : merge, into->root, copy ? copy : from->root);
    for (const struct pmci_thread_totals *totals = from->thread_totals; totals;
         totals = totals->next)
        pmci_totals_copy(merge, totals->root, &totals->label);
    for (const struct pmci_problem *problem = PMCI_RECEIVE(from->problems); problem;
         problem = problem->next)
        pmci_problem_add(into, problem->kind, problem->names[0], problem->names[1],
                         PMCI_LOAD(problem->count));
}

#endif
