/* The tree of regions. Each thread writes one, and reports merge them into another.
 *
 * A name that is already on the path leads back to that node, so no path repeats a name and
 * recursion adds no nodes. */
#ifndef PMCI_TREE_TREE_H
#define PMCI_TREE_TREE_H

#include "node.h"

#define PMCI_MAX_REGIONS 1000000

enum {
    PMCI_NO_COLUMN = 255
};

/* Which thread some figures are of. */
struct pmci_thread_label {
    unsigned long ordinal; /* from 1, in the order of first use */
    long id;
    char name[PMCI_THREAD_NAME_SIZE];
};

/* One thread's own figures, in a tree that adds up several under PMC_THREADS. */
struct pmci_thread_totals {
    struct pmci_thread_totals *next;
    struct pmci_node *root;
    struct pmci_thread_label label;
};

/* All that it takes to add a tree to another. It is the first thing in the tree's arena, where the
 * command finds it. */
struct pmci_tree_head {
    struct pmci_node *root;
    struct pmci_problem *problems;
    unsigned long generation; /* pmci_generation when the tree was last cleared */
    unsigned columns;
    unsigned char column_of[PMC_MAX_EVENTS]; /* by event; PMCI_NO_COLUMN if it did not open */
    int is_sum;                              /* of any number of threads */
    int has_borrowed_nodes;
    struct pmci_thread_label label; /* unless it is a sum */
    unsigned long threads;          /* of a sum, as is the next */
    struct pmci_thread_totals *thread_totals;
};

struct pmci_tree {
    struct pmci_arena arena;
    struct pmci_tree_head *head;
    struct pmci_node *root; /* these two are the head's */
    unsigned columns;
    struct pmci_node *indexes[PMCI_INDEXES];
    uint32_t nodes;
    unsigned problem_count;
};

/* What an empty bucket of a site cache points at. It matches no call site. */
static struct pmci_node pmci_no_node = {"",
                                        PMCI_NO_HASH,
                                        NULL,
                                        NULL,
                                        NULL,
                                        {{NULL}},
                                        NULL,
                                        NULL,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        {NULL, 0, {NULL}},
                                        PMCI_NO_HASH,
                                        0,
                                        0};

/* A node with no parent; NULL if memory has run out. */
static struct pmci_node *pmci_node_new(struct pmci_tree *tree, const char *name)
{
    size_t extras = tree->columns * sizeof(struct pmci_tally_extra);
    size_t tallies = tree->columns * sizeof(struct pmci_tally);
    const char *copy = pmci_arena_copy(&tree->arena, name);
    size_t cold = pmci_whole_lines(extras + offsetof(struct pmci_node, key));
    size_t hot = sizeof(struct pmci_node) - offsetof(struct pmci_node, key) + tallies;
    char *memory = (char *)pmci_arena_take_aligned(&tree->arena, cold + hot, PMCI_CACHE_LINE);
    struct pmci_node *node;

    if (!copy || !memory)
        return NULL;
    node = (struct pmci_node *)(void *)(memory + cold - offsetof(struct pmci_node, key));
    node->name = copy;
    node->key = node->hash = PMCI_NO_HASH;
    node->number = tree->nodes++;
    node->site_cache.table = node->site_cache.first_table;
    node->site_cache.factor = 62;
    for (size_t i = 0; i < PMCI_LENGTH(node->site_cache.first_table); i++)
        node->site_cache.first_table[i] = &pmci_no_node;
    pmci_node_clear(node, tree->columns);
    return node;
}

/* Each event has the column of its own number. Returns 0 if memory has run out. */
static PMCI_COLD int pmci_tree_init(struct pmci_tree *tree, unsigned columns, int is_shared)
{
    memset(tree, 0, sizeof *tree);
    tree->arena.is_shared = is_shared;
    tree->columns = columns;
    tree->head = PMCI_TAKE(&tree->arena, struct pmci_tree_head, 1);
    tree->root = tree->head ? pmci_node_new(tree, "") : NULL;
    if (!tree->root)
        return 0;
    tree->head->columns = columns;
    for (unsigned i = 0; i < columns; i++)
        tree->head->column_of[i] = (unsigned char)i;
    PMCI_PUBLISH(tree->head->root, tree->root);
    return 1;
}

static PMCI_NOINLINE void pmci_tree_release(struct pmci_tree *tree)
{
    pmci_arena_release(&tree->arena);
    memset(tree, 0, sizeof *tree);
}

/* An index is a binary tree in which each level goes by one more bit of a hash. Nothing in it ever
 * moves, so other threads can search it too. Returns the link to the node, or where that would go.
 * With no `parent`, it searches by the name alone. */
static PMCI_NOINLINE struct pmci_node **pmci_index_link(const struct pmci_tree *tree,
                                                        const struct pmci_node *parent,
                                                        const char *name, uint64_t hash)
{
    enum pmci_index index = parent ? PMCI_BY_PATH : PMCI_BY_NAME;
    struct pmci_node **link = (struct pmci_node **)(uintptr_t)&tree->indexes[index];
    uint64_t bits = (hash + (parent ? parent->number : 0)) * UINT64_C(0x9e3779b97f4a7c15);

    for (struct pmci_node *node; (node = PMCI_RECEIVE(*link)) != NULL; bits <<= 1) {
        if ((!parent || node->parent == parent) && pmci_node_is(node, name, hash))
            break;
        link = &node->in_index[index][bits >> 63];
    }
    return link;
}

/* With no `parent`, the first of the nodes that have the name. */
static struct pmci_node *pmci_tree_child(const struct pmci_tree *tree,
                                         const struct pmci_node *parent, const char *name,
                                         uint64_t hash)
{
    struct pmci_node *node = PMCI_RECEIVE(*pmci_index_link(tree, parent, name, hash));

    /* The tree's thread may just have put another node there. */
    return node && node->hash == hash && (!parent || node->parent == parent) ? node : NULL;
}

static void pmci_index_insert(struct pmci_tree *tree, struct pmci_node *node)
{
    struct pmci_node **by_name = pmci_index_link(tree, NULL, node->name, node->hash);

    if (*by_name) {
        by_name = &(*by_name)->next_of_name;
        node->next_of_name = *by_name;
    }
    PMCI_PUBLISH(*by_name, node);
    PMCI_PUBLISH(*pmci_index_link(tree, node->parent, node->name, node->hash), node);
}

/* Where a BEGIN under `from` leads, if that node exists. */
static struct pmci_node *pmci_tree_find(const struct pmci_tree *tree, struct pmci_node *from,
                                        const char *name, uint64_t hash)
{
    struct pmci_node *child = pmci_tree_child(tree, from, name, hash);

    if (child)
        return child;
    while (from && !pmci_node_is(from, name, hash))
        from = from->parent;
    return from;
}

/* NULL if memory has run out. */
static PMCI_COLD struct pmci_node *pmci_tree_add(struct pmci_tree *tree, struct pmci_node *parent,
                                                 const char *name, uint64_t hash,
                                                 enum pmci_node_state state)
{
    struct pmci_node *node = pmci_node_new(tree, name);

    if (!node)
        return NULL;
    node->hash = hash;
    pmci_node_set_state(node, state);
    node->parent = parent;
    node->depth = parent->depth + 1;
    node->next_sibling = parent->first_child;
    pmci_index_insert(tree, node);
    PMCI_PUBLISH(parent->first_child, node);
    PMCI_RELEASE_FENCE(); /* for a thread that inherits, and finds it as this one's open node */
    return node;
}

#endif
