/* A node of a tree: the figures of one region at one path. */
#ifndef PMCI_TREE_NODE_H
#define PMCI_TREE_NODE_H

#include "../sys/simulator.h"
#include "glob.h"
#include "tally.h"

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

#define PMCI_MATCHES_NOTHING(hash) \
    ((hash) > PMCI_KIND_BITS && ((hash) ^ PMCI_NO_HASH) > PMCI_KIND_BITS)

PMCI_STATIC_ASSERT(PMCI_NODE_UNSELECTED <= PMCI_KIND_BITS &&
                       PMCI_MATCHES_NOTHING(PMCI_UNUSED_SITE) &&
                       PMCI_MATCHES_NOTHING(PMCI_UNUSED_LIBRARY_SITE),
                   "a site with no hash yet must match no node and no frame");

/* A tree finds its nodes by their parent and name, and by their name alone. */
enum pmci_index {
    PMCI_BY_PATH,
    PMCI_BY_NAME,
    PMCI_INDEXES
};

/* See regions/overlap.h. The last three are values of a node's `overlaps`. */
enum {
    PMCI_WATCHED_CALLS = 32,
    PMCI_ENDED_ABOVE = 1,
    PMCI_ENDED_BELOW = 2,
    PMCI_OVERLAPS = PMCI_ENDED_ABOVE | PMCI_ENDED_BELOW
};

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
    struct pmci_node *in_index[PMCI_INDEXES][2]; /* the nodes below it there */
    struct pmci_node *next_of_name;
    struct pmci_site_cache_entry *site_cache_entries;
    uint32_t number; /* in its tree */
    uint32_t depth;
    unsigned char crowded;                  /* no site cache has room for all its children */
    unsigned char watched_calls, overlaps;  /* see regions/overlap.h */
    unsigned char is_borrowed, is_parallel; /* see regions/inherit.h */
    uint64_t deep_open;                     /* entries that are open beyond the depth limit */
    uint64_t nested;                        /* calls below this node; filled in by reports */
    uint64_t threads;                       /* that ended a call; 0 in a thread's own tree */
    /* Reports add those of the nodes below to these three. */
    uint64_t inherited_calls;  /* made below it by threads that did not have it open */
    uint64_t slow_halves;      /* BEGINs and ENDs directly inside it that took the slow path */
    uint64_t unselected_calls; /* of an unselected node, on the fast path */

    uint64_t reentries; /* calls made while it was open */
    /* The latest unbroken run of re-entries: its length, and the node's calls when it ended. While
     * no other call has ended since, the outermost call around the run is still open. */
    uint64_t run_length, run_end;
    uint64_t orphans; /* re-entries whose outermost call was discarded */

    struct pmci_site_cache site_cache;

    /* Its hash while it is closed, so that one test finds both. Or else its state, with the hash
     * too if it is unselected. */
    uint64_t key;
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

static enum pmci_node_state pmci_state_of(const struct pmci_node *node)
{
    uint64_t key = PMCI_LOAD(node->key);

    if (key == PMCI_NODE_OPEN)
        return PMCI_NODE_OPEN;
    return (key & PMCI_KIND_BITS) == PMCI_NODE_UNSELECTED ? PMCI_NODE_UNSELECTED : PMCI_NODE_CLOSED;
}

static int pmci_node_is_watched(const struct pmci_node *node)
{
    return node->watched_calls > 0 && node->watched_calls < PMCI_WATCHED_CALLS;
}

/* A node that is watched matches no call site even while it is closed. */
static void pmci_node_set_state(struct pmci_node *node, enum pmci_node_state state)
{
    uint64_t key = state;

    if (state == PMCI_NODE_UNSELECTED)
        key |= node->hash;
    else if (state == PMCI_NODE_CLOSED && !pmci_node_is_watched(node))
        key = node->hash;
    PMCI_STORE(node->key, key);
}

PMCI_INLINE uint64_t pmci_calls(const struct pmci_node *node)
{
    return node->sequence / 2;
}

PMCI_INLINE struct pmci_tally *pmci_tallies(struct pmci_node *node)
{
    return (struct pmci_tally *)(node + 1);
}

/* The same as an index into those, but gcc then addresses all from the node's one register. */
PMCI_INLINE struct pmci_tally *pmci_tally_of(struct pmci_node *node, size_t column)
{
    struct pmci_whole_node {
        struct pmci_node node;
        struct pmci_tally tallies[PMC_MAX_EVENTS];
    };

    return &((struct pmci_whole_node *)node)->tallies[column];
}

static struct pmci_tally_extra *pmci_tally_extra_of(struct pmci_node *node, unsigned column)
{
    return (struct pmci_tally_extra *)(void *)node - 1 - column;
}

/* Names are matched by this alone, so every bit has to depend on every byte. Each byte must also
 * cost the same, so the loop is kept as it is. `length` counts the final zero. */
PMCI_INLINE uint64_t pmci_hash_measuring(const char *name, size_t *length)
{
    const uint64_t factor = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = factor;
    const char *next = name;

    PMCI_KEEP_ROLLED
    do
        hash = ((hash << 29 | hash >> 35) ^ (unsigned char)*next) * factor;
    while (*next++);
    *length = (size_t)(next - name);
    return (hash | (uint64_t)1 << 63) & ~(uint64_t)PMCI_KIND_BITS;
}

static PMCI_NOINLINE uint64_t pmci_hash(const char *name)
{
    size_t unused;

    return pmci_hash_measuring(name, &unused);
}

static PMCI_NOINLINE void pmci_node_clear(struct pmci_node *node, unsigned columns)
{
    node->sequence = node->reentries = node->overhead = 0;
    node->slow_halves = node->unselected_calls = 0;
    node->run_length = node->run_end = node->orphans = 0;
    for (unsigned i = 0; i < columns; i++)
        pmci_tally_clear(&pmci_tallies(node)[i], pmci_tally_extra_of(node, i));
}

static int pmci_node_is(const struct pmci_node *node, const char *name, uint64_t hash)
{
    return node->hash == hash && strcmp(node->name, name) == 0;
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
