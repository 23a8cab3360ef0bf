/* Turns the figures that one process shares into results, as its own report would have given them.
 *
 * Its trees are first copied into trees of this process. They may be changing, and a crash may have
 * written over them, so every pointer and range is checked on the way. */
#include "internal.h"

#include <pmc_impl/tree/merge.h>

enum {
    DEEPEST_PATH = 2 * PMCI_MAX_DEPTH,
    MOST_COPY_ATTEMPTS = 1000
};

struct reader {
    const struct pmci_board *board;
    const struct piece *pieces;
    size_t count;
    unsigned events;
    uint64_t steps_left; /* ends a circle of pointers */
    bool is_damaged;
    struct pmci_tree sum;
    struct pmci_status status;
};

/* How many bytes can be read from one of the process's addresses on, and where they are here. */
static size_t locate(const struct reader *reader, uintptr_t address, const char **start)
{
    size_t below = count_up_to(reader->pieces, reader->count, sizeof *reader->pieces, address);
    const struct piece *piece = below ? &reader->pieces[below - 1] : NULL;

    if (!piece || address - piece->address >= piece->size || address % 8 != 0)
        return 0;
    *start = piece->start + (address - piece->address);
    return piece->size - (address - piece->address);
}

/* NULL for NULL, and once anything is found damaged. `before` bytes below the pointer count too. */
static const void *follow(struct reader *reader, const void *pointer, size_t before, size_t size)
{
    const char *start = NULL;

    if (!pointer || reader->is_damaged)
        return NULL;
    reader->is_damaged = locate(reader, (uintptr_t)pointer - before, &start) < before + size ||
                         reader->steps_left-- == 0;
    return reader->is_damaged ? NULL : start + before;
}

static const char *follow_text(struct reader *reader, const char *pointer)
{
    const char *start = "";
    size_t size = locate(reader, (uintptr_t)pointer, &start);

    reader->is_damaged |= !memchr(start, '\0', size);
    return reader->is_damaged ? "" : start;
}

static struct pmci_node *follow_node(struct reader *reader, const struct pmci_node *pointer,
                                     unsigned columns)
{
    return (struct pmci_node *)follow(reader, pointer, columns * sizeof(struct pmci_tally_extra),
                                      sizeof *pointer + columns * sizeof(struct pmci_tally));
}

static void copy_column(struct reader *reader, struct pmci_tree *tree, struct pmci_node *to,
                        unsigned column, const struct pmci_node_copy *from)
{
    const struct pmci_tally *source = &from->tallies[column];
    struct pmci_tally *tally = &pmci_tallies(to)[column];
    struct pmci_tally_extra *extra = pmci_tally_extra_of(to, column);
    uint64_t first = pmci_bucket_of(source->min);
    size_t size = (pmci_bucket_of(source->max) + 1 - first) * sizeof(uint64_t);
    const void *buckets;

    *extra = from->extras[column];
    tally->total = source->total;
    tally->self = source->self;
    if (!pmci_tally_has_samples(source))
        return;
    buckets = follow(reader, pmci_bucket_at(source->origin, first), 0, size);
    if (buckets && pmci_tally_widen(tally, extra, &tree->arena, source->min, source->max))
        memcpy(pmci_bucket_at(tally->origin, first), buckets, size);
}

/* A copy that is not whole keeps an odd sequence, which makes it a problem of the sum. */
static void copy_figures(struct reader *reader, struct pmci_tree *tree, struct pmci_node *to,
                         struct pmci_node *from)
{
    static struct pmci_node_copy copy;
    bool is_whole = false;

    for (int attempt = 0; !is_whole && attempt < MOST_COPY_ATTEMPTS; attempt++)
        is_whole = pmci_node_try_copy(&copy, from, tree->columns);
    to->sequence = 2 * copy.calls + !is_whole;
    to->reentries = pmci_min(copy.reentries, copy.calls);
    to->orphans = copy.unfinished;
    to->overhead = copy.overhead;
    to->threads = from->threads;
    to->inherited_calls = from->inherited_calls;
    to->slow_halves = from->slow_halves;
    to->unselected_calls = from->unselected_calls;
    to->overlaps = from->overlaps;
    to->is_borrowed = from->is_borrowed;
    for (unsigned column = 0; column < tree->columns; column++)
        copy_column(reader, tree, to, column, &copy);
}

static void copy_children(struct reader *reader, struct pmci_tree *tree, struct pmci_node *to,
                          const struct pmci_node *parent)
{
    reader->is_damaged |= to->depth > DEEPEST_PATH;
    for (struct pmci_node *from =
             parent ? follow_node(reader, PMCI_RECEIVE(parent->first_child), tree->columns) : NULL;
         from; from = follow_node(reader, from->next_sibling, tree->columns)) {
        const char *name = follow_text(reader, from->name);
        struct pmci_node *node;

        reader->is_damaged |= pmci_tree_child(tree, to, name, pmci_hash(name)) != NULL;
        if (reader->is_damaged)
            return;
        node = checked(pmci_tree_add(tree, to, name, pmci_hash(name), pmci_state_of(from)));
        copy_figures(reader, tree, node, from);
        copy_children(reader, tree, node, from);
    }
}

static void copy_problems(struct reader *reader, struct pmci_tree *tree,
                          const struct pmci_problem *first)
{
    for (const struct pmci_problem *problem = follow(reader, first, 0, sizeof *problem); problem;
         problem = follow(reader, problem->next, 0, sizeof *problem)) {
        reader->is_damaged |= problem->kind >= PMCI_LENGTH(pmci_problem_messages);
        if (!reader->is_damaged)
            pmci_problem_add(tree, problem->kind, follow_text(reader, problem->names[0]),
                             follow_text(reader, problem->names[1]), problem->count);
    }
}

static void copy_totals(struct reader *reader, struct pmci_tree *tree,
                        const struct pmci_thread_totals *first)
{
    for (const struct pmci_thread_totals *from = follow(reader, first, 0, sizeof *from); from;
         from = follow(reader, from->next, 0, sizeof *from)) {
        struct pmci_thread_totals *totals =
            checked(PMCI_TAKE(&tree->arena, struct pmci_thread_totals, 1));

        *totals = (struct pmci_thread_totals){tree->head->thread_totals,
                                              checked(pmci_node_new(tree, "")), from->label};
        tree->head->thread_totals = totals;
        copy_children(reader, tree, totals->root, follow_node(reader, from->root, tree->columns));
    }
}

static bool has_sound_columns(const struct reader *reader, const struct pmci_tree_head *head)
{
    bool is_sound =
        head->columns <= PMC_MAX_EVENTS && (!head->is_sum || head->columns == reader->events);

    for (unsigned i = 0; i < reader->events; i++)
        is_sound &= head->column_of[i] < head->columns || head->column_of[i] == PMCI_NO_COLUMN;
    return is_sound;
}

static void add_tree(struct reader *reader, struct pmci_tree_head head)
{
    struct pmci_tree tree;

    reader->is_damaged |= !has_sound_columns(reader, &head);
    if (reader->is_damaged)
        return;
    if (!pmci_tree_init(&tree, head.columns, 0))
        die("out of memory");
    copy_children(reader, &tree, tree.root, follow_node(reader, head.root, head.columns));
    copy_problems(reader, &tree, head.problems);
    copy_totals(reader, &tree, head.thread_totals);
    head.root = tree.root;
    head.problems = tree.head->problems;
    head.thread_totals = tree.head->thread_totals;
    pmci_tree_merge(&(struct pmci_merge){&reader->sum, &head, NULL, NULL},
                    reader->board->lists_threads ? &head.label : NULL);
    pmci_note_open_regions(&reader->sum, tree.root);
    pmci_tree_release(&tree);
}

/* A tree's head follows the first chunk of its arena. */
static void add_trees(struct reader *reader)
{
    for (const struct piece *piece = reader->pieces; piece < reader->pieces + reader->count;
         piece++) {
        const struct pmci_chunk *chunk = (const void *)piece->start;
        const struct pmci_tree_head *head = (const void *)(chunk + 1);

        if (!chunk->older && PMCI_RECEIVE(head->root) &&
            head->generation == reader->board->generation)
            add_tree(reader, *head);
    }
}

static const char *text_in(const char *field, size_t size)
{
    return interned(checked(strndup(field, size)));
}

static void fill_region(const struct reader *reader, struct results *results, struct region *region,
                        struct pmci_node *node)
{
    region->calls = pmci_calls(node);
    region->threads = node->threads;
    region->other_threads = node->inherited_calls ? PMCI_THREADS_EXCLUDED : NULL;
    region->values = NEW(struct value, reader->events);
    for (unsigned i = 0; i < reader->events; i++) {
        struct value *value = &region->values[i];
        const struct pmci_tally *tally = &pmci_tallies(node)[i];

        value->stats = pmci_stats_of(&reader->status, node, i);
        value->details = pmci_details_of(node, i, &value->stats);
        for (uint64_t bucket = pmci_bucket_of(tally->min);
             value->stats.samples && bucket <= pmci_bucket_of(tally->max); bucket++)
            value_add_samples(results, value, bucket, *pmci_bucket_at(tally->origin, bucket));
    }
}

static void fill_children(const struct reader *reader, struct results *results,
                          struct region *parent, const struct pmci_node *above)
{
    for (struct pmci_node *node = above->first_child; node; node = node->next_sibling) {
        struct region *region =
            pmci_calls(node) || node->nested ? region_child(parent, node->name) : NULL;

        if (region && pmci_state_of(node) != PMCI_NODE_UNSELECTED)
            fill_region(reader, results, region, node);
        if (region)
            fill_children(reader, results, region, node);
    }
}

static struct region *fill_tree(const struct reader *reader, struct results *results,
                                struct region *root, struct pmci_node *from)
{
    pmci_count_nested_calls(from, reader->events);
    fill_children(reader, results, root, from);
    return root;
}

static void describe_events(struct reader *reader, struct results *results)
{
    const struct pmci_board *board = reader->board;
    struct pmci_report *report = &results->report;

    reader->status = board->status;
    reader->status.list = board->list;
    report->event_count = reader->events;
    for (unsigned i = 0; i < reader->events; i++) {
        struct pmci_event_status *status = &reader->status.events[i];

        status->reason =
            status->reason ? text_in(board->reasons[i], sizeof board->reasons[i]) : NULL;
        report->events[i].name = text_in(board->list[i].name, sizeof board->list[i].name);
        report->events[i].read =
            pmci_read_method_names[status->read_methods % PMCI_LENGTH(pmci_read_method_names)];
        if (status->opened && status->reason)
            results_add_problem(results, PMCI_UNMEASURED_THREADS,
                                interned(text_of("cannot count %s in some threads: %s",
                                                 report->events[i].name, status->reason)),
                                status->failed);
    }
}

static void describe_problems(struct reader *reader, struct results *results)
{
    const struct pmci_board *board = reader->board;
    const char *doubt = pmci_doubt_text(reader->status.doubt);

    pmci_problems_add_losses(&reader->sum, board->losses);
    for (const struct pmci_problem *problem = reader->sum.head->problems; problem;
         problem = problem->next) {
        const char *message = checked((char *)pmci_fill_in(
            &reader->sum.arena, pmci_problem_messages[problem->kind], problem->names));

        results_add_problem(results, problem->kind, text_in(message, SIZE_MAX), problem->count);
    }
    if (doubt)
        results_add_problem(results, PMCI_DOUBTFUL_COUNTERS, doubt, 1);
    if (board->moves % 2 != 0)
        results_add_problem(results, PMCI_TORN_FIGURES,
                            "a process was stopped just as a thread ended, so that thread's calls "
                            "may be counted twice",
                            1);
    if (board->lacks_threads)
        results_add_problem(results, PMCI_LOST_REPORT,
                            "some threads of a process are missing, as it wrote no report, and "
                            "could no longer reach the command's folder when they started",
                            1);
}

static struct results *results_of(struct reader *reader)
{
    const struct pmci_board *board = reader->board;
    struct results *results = results_new();

    describe_events(reader, results);
    describe_problems(reader, results);
    results->report.threads = reader->sum.head->threads;
    results->report.rank = board->rank[0] ? text_in(board->rank, sizeof board->rank) : NULL;
    results->report.compiler = text_in(board->compiler, sizeof board->compiler);
    results->report.libc = board->libc[0] ? text_in(board->libc, sizeof board->libc) : NULL;
    memcpy(results->report.host, board->host, sizeof board->host - 1);
    fill_tree(reader, results, results->root, reader->sum.root);
    for (const struct pmci_thread_totals *totals = reader->sum.head->thread_totals; totals;
         totals = totals->next)
        results_add_view(
            results, (struct thread_view){
                         text_in(totals->label.name, sizeof totals->label.name), totals->label.id,
                         fill_tree(reader, results, NEW(struct region, 0), totals->root)});
    return results;
}

struct results *board_read(const struct pmci_board *board, const struct piece *pieces, size_t count,
                           const char **why)
{
    struct reader reader = {.board = board,
                            .pieces = pieces,
                            .count = count,
                            .events = PMCI_RECEIVE(board->event_count)};
    struct results *results;

    *why = "they were written over, or it could no longer reach the command's folder";
    if (reader.events > PMC_MAX_EVENTS || !pmci_tree_init(&reader.sum, reader.events, 0))
        return NULL;
    for (size_t i = 0; i < count; i++)
        reader.steps_left += pieces[i].size / sizeof(uint64_t);
    add_trees(&reader);
    results = reader.is_damaged ? NULL : results_of(&reader);
    pmci_tree_release(&reader.sum);
    return results;
}
