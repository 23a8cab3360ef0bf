/* The tree of regions. Each thread writes one, and reports merge them into another.
 *
 * A name that is already on the path leads back to that node, so no path repeats a name and
 * recursion adds no nodes. */
#ifndef PMCI_TREE_TREE_H
#define PMCI_TREE_TREE_H

#include "../sys/simulator.h"
#include "glob.h"
#include "tally.h"

#define PMCI_MAX_REGIONS 1000000

enum pmci_node_state {
    PMCI_NODE_OPEN,
    PMCI_NODE_CLOSED,
    PMCI_NODE_UNSELECTED /* PMC_REGIONS leaves it out; it is kept only as a step in the paths below
                          */
};

/* A name's hash has its top bit set, and these bits clear for a frame's kind. */
#define PMCI_KIND_BITS 3U

/* The key of what must match no call site. */
#define PMCI_NO_HASH 8

PMCI_STATIC_ASSERT(PMCI_NODE_UNSELECTED<PMCI_UNUSED_SITE && PMCI_UNUSED_SITE> PMCI_KIND_BITS &&
                       (PMCI_NO_HASH ^ PMCI_UNUSED_SITE) > PMCI_KIND_BITS,
                   "a site with no hash yet must match no node and no frame");

struct pmci_node;

/* From a call site's hash to a node, in one probe; see site_cache.h. */
struct pmci_site_cache {
    struct pmci_node **table;
    uint64_t factor; /* its low six bits are also the shift */
    struct pmci_node *first_table[4];
};

/* A region at one path. In memory, a pmci_tally_extra for each column comes before it, and a
 * pmci_tally for each after it. A pair touches one cache line of the parent, which ends with the
 * site cache, and the node's own from `key` on.
 *
 * Only the tree's thread writes a node. It changes a call's figures only while `sequence` is odd,
 * and another thread's copy is whole if `sequence` was even and the same before and after. */
struct pmci_node {
    const char *name;
    uint64_t hash;
    struct pmci_node *parent, *first_child, *next_sibling;
    struct pmci_node *next_in_index;
    struct pmci_site_cache_entry *site_cache_entries;
    uint32_t depth;
    uint32_t crowded;   /* no site cache has room for all its children */
    uint64_t deep_open; /* entries that are open beyond the depth limit */
    uint64_t nested;    /* calls below this node; filled in by reports */
    /* Reports add those of the nodes below to these two. */
    uint64_t slow_halves;      /* BEGINs and ENDs directly inside it that took the slow path */
    uint64_t unselected_calls; /* of an unselected node, on the fast path */

    uint64_t reentries; /* calls made while it was open */
    /* The latest unbroken run of re-entries: its length, and the node's calls when it ended. While
     * no other call has ended since, the outermost call around the run is still open. */
    uint64_t run_length, run_end;
    uint64_t orphans; /* re-entries whose outermost call was discarded */

    struct pmci_site_cache site_cache;

    uint64_t key;      /* its hash while it is closed, so one test finds both; or else its state */
    uint64_t overhead; /* pmc's own instructions, which were subtracted from the total */
    uint64_t sequence; /* a sequence lock: twice its calls, and odd while one is being tallied */
};

PMCI_STATIC_ASSERT(offsetof(struct pmci_node, site_cache) + sizeof(struct pmci_site_cache) ==
                           offsetof(struct pmci_node, key) &&
                       sizeof(struct pmci_site_cache) <= PMCI_CACHE_LINE,
                   "the site cache lies in the one cache line before `key`");
PMCI_STATIC_ASSERT(offsetof(struct pmci_node, key) + 3 * sizeof(uint64_t) ==
                           sizeof(struct pmci_node) &&
                       3 * sizeof(uint64_t) + sizeof(struct pmci_tally) <= PMCI_CACHE_LINE,
                   "the first tally shares the cache line of `key`");

struct pmci_tree {
    struct pmci_arena arena;
    struct pmci_node *root;
    unsigned columns;
    struct pmci_node **index; /* by parent and name */
    size_t index_size, nodes;
    struct pmci_problem *problems;
    unsigned problem_count;
};

/* What an empty bucket of a site cache points at. It matches no call site. */
static struct pmci_node pmci_no_node = {
    "", PMCI_NO_HASH,      NULL,         NULL, NULL, NULL, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0,  {NULL, 0, {NULL}}, PMCI_NO_HASH, 0,    0};

static enum pmci_node_state pmci_state_of(const struct pmci_node *node)
{
    uint64_t key = PMCI_LOAD(node->key);

    return key == PMCI_NODE_OPEN         ? PMCI_NODE_OPEN
           : key == PMCI_NODE_UNSELECTED ? PMCI_NODE_UNSELECTED
                                         : PMCI_NODE_CLOSED;
}

static void pmci_node_set_state(struct pmci_node *node, enum pmci_node_state state)
{
    PMCI_STORE(node->key, state == PMCI_NODE_CLOSED ? node->hash : (uint64_t)state);
}

PMCI_INLINE uint64_t pmci_calls(const struct pmci_node *node)
{
    return node->sequence / 2;
}

PMCI_INLINE struct pmci_tally *pmci_tallies(struct pmci_node *node)
{
    return (struct pmci_tally *)(node + 1);
}

static struct pmci_tally_extra *pmci_tally_extra_of(struct pmci_node *node, unsigned column)
{
    return (struct pmci_tally_extra *)(void *)node - 1 - column;
}

/* Call sites are matched by this alone, so every bit has to depend on every byte. */
static uint64_t pmci_hash(const char *name)
{
    uint64_t hash = UINT64_C(0x243f6a8885a308d3);

    do {
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    } while (*name++);
    return (hash | (uint64_t)1 << 63) & ~(uint64_t)PMCI_KIND_BITS;
}

static void pmci_node_clear(struct pmci_node *node, unsigned columns)
{
    node->sequence = node->reentries = node->overhead = 0;
    node->slow_halves = node->unselected_calls = 0;
    node->run_length = node->run_end = node->orphans = 0;
    for (unsigned i = 0; i < columns; i++)
        pmci_tally_clear(&pmci_tallies(node)[i], pmci_tally_extra_of(node, i));
}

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
    node->site_cache.table = node->site_cache.first_table;
    node->site_cache.factor = 62;
    for (size_t i = 0; i < PMCI_LENGTH(node->site_cache.first_table); i++)
        node->site_cache.first_table[i] = &pmci_no_node;
    pmci_node_clear(node, tree->columns);
    return node;
}

static int pmci_tree_init(struct pmci_tree *tree, unsigned columns)
{
    memset(tree, 0, sizeof *tree);
    tree->columns = columns;
    tree->root = pmci_node_new(tree, "");
    return tree->root != NULL;
}

static PMCI_NOINLINE void pmci_tree_release(struct pmci_tree *tree)
{
    pmci_arena_release(&tree->arena);
    memset(tree, 0, sizeof *tree);
}

/* Parents come before their children. Safe while the tree's thread adds to it. */
static PMCI_NOINLINE struct pmci_node *pmci_node_next(const struct pmci_node *node,
                                                      const struct pmci_node *root)
{
    struct pmci_node *child = PMCI_RECEIVE(node->first_child);

    if (child)
        return child;
    while (node != root && !node->next_sibling)
        node = node->parent;
    return node == root ? NULL : node->next_sibling;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `node` is being declared */
#define PMCI_EACH_NODE(node, root)                                  \
    for (struct pmci_node *node = pmci_node_next(root, root); node; \
         (node) = pmci_node_next(node, root))
/* NOLINTEND(bugprone-macro-parentheses) */

static const char *pmci_node_up(const void **parent)
{
    const struct pmci_node *node = (const struct pmci_node *)*parent;

    *parent = node->parent;
    return node->parent ? node->name : NULL;
}

/* Of the region `name` under `parent`, which need not exist yet. */
static struct pmci_glob_path pmci_node_path(const struct pmci_node *parent, const char *name)
{
    struct pmci_glob_path path = {name, parent, pmci_node_up};

    return path;
}

/* The parent's place in its chunk, unlike its address, is the same in every run. */
static struct pmci_node **pmci_index_chain(const struct pmci_tree *tree,
                                           const struct pmci_node *parent, uint64_t hash)
{
    uint64_t path = parent->hash * UINT64_C(0x9e3779b97f4a7c15) + (uintptr_t)parent % 4096 * 509;

    return &tree->index[((hash >> 8) + (path >> 3)) & (tree->index_size - 1)];
}

static void pmci_index_insert(struct pmci_tree *tree, struct pmci_node *node)
{
    struct pmci_node **chain = pmci_index_chain(tree, node->parent, node->hash);

    node->next_in_index = *chain;
    *chain = node;
}

static int pmci_index_grow(struct pmci_tree *tree)
{
    struct pmci_node **old = tree->index;
    size_t old_size = tree->index_size;
    size_t size = old_size ? old_size * 4 : 16;
    struct pmci_node **index = PMCI_TAKE(&tree->arena, struct pmci_node *, size);

    if (!index)
        return 0;
    tree->index = index;
    tree->index_size = size;
    for (size_t i = 0; i < old_size; i++) {
        while (old[i]) {
            struct pmci_node *node = old[i];

            old[i] = node->next_in_index;
            pmci_index_insert(tree, node);
        }
    }
    return 1;
}

static int pmci_node_is(const struct pmci_node *node, const char *name, uint64_t hash)
{
    return node->hash == hash && strcmp(node->name, name) == 0;
}

static struct pmci_node *pmci_tree_child(const struct pmci_tree *tree,
                                         const struct pmci_node *parent, const char *name,
                                         uint64_t hash)
{
    struct pmci_node *node = tree->index ? *pmci_index_chain(tree, parent, hash) : NULL;

    while (node && !(node->parent == parent && pmci_node_is(node, name, hash)))
        node = node->next_in_index;
    return node;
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
    struct pmci_node *node;

    if (tree->nodes >= tree->index_size && !pmci_index_grow(tree))
        return NULL;
    node = pmci_node_new(tree, name);
    if (!node)
        return NULL;
    node->hash = hash;
    pmci_node_set_state(node, state);
    node->parent = parent;
    node->depth = parent->depth + 1;
    node->next_sibling = parent->first_child;
    pmci_index_insert(tree, node);
    tree->nodes++;
    PMCI_PUBLISH(parent->first_child, node);
    return node;
}

PMCI_INLINE void pmci_node_start_call(struct pmci_node *node)
{
    PMCI_ASSERT(node->sequence % 2 == 0);
    PMCI_STORE(node->sequence, node->sequence + 1);
    PMCI_RELEASE_FENCE();
}

PMCI_INLINE void pmci_node_finish_call(struct pmci_node *node)
{
    PMCI_ASSERT(node->sequence % 2 == 1);
    PMCI_RELEASE_FENCE();
    PMCI_STORE(node->sequence, node->sequence + 1);
}

/* Gives the simulator the addresses of the three words by which it follows a thread's region. */
static void pmci_show_to_simulator(const void *busy, struct pmci_node *const *node,
                                   const void *pauses)
{
    const struct pmci_watch watch = {(uintptr_t)busy,
                                     (uintptr_t)node,
                                     (uintptr_t)pauses,
                                     offsetof(struct pmci_node, name),
                                     offsetof(struct pmci_node, parent),
                                     offsetof(struct pmci_node, key),
                                     PMCI_NODE_UNSELECTED};

    if (pmci_sys_pmu() == PMCI_SIMULATED_PMU)
        pmci_sys_simulate(PMCI_SIM_WATCH, (long)(uintptr_t)&watch, 0, 0);
}

/* For a figure that only the calling thread writes. */
#define PMCI_ADD(place, amount) PMCI_STORE(place, (place) + (amount))

/* Between the start and the finish of the call. It has no branch, for a constant cost. */
PMCI_INLINE void pmci_node_add_reentry(struct pmci_node *node)
{
    PMCI_ADD(node->reentries, 1);
    PMCI_STORE(node->run_length, node->run_length * (node->run_end == pmci_calls(node)) + 1);
    PMCI_STORE(node->run_end, pmci_calls(node) + 1);
}

#endif
