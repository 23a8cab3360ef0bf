/* The fast path finds a call site's node in one probe of the parent's table. The table is indexed
 * by the top bits of the hash times a factor, chosen so that no two sites collide: regions that
 * take turns cost no more than one that repeats, and the cost never varies. */
#ifndef PMCI_TREE_SITE_CACHE_H
#define PMCI_TREE_SITE_CACHE_H

#include "tree.h"

enum {
    PMCI_LARGEST_TABLE = 1 << 16,
    PMCI_FACTORS_TRIED = 48 /* at each size */
};

struct pmci_site_cache_entry {
    struct pmci_site_cache_entry *next;
    struct pmci_node *node;
};

PMCI_INLINE struct pmci_node **pmci_site_cache_bucket(const struct pmci_site_cache *site_cache,
                                                      uint64_t hash)
{
    struct pmci_node **table;
    uint64_t factor;

    PMCI_LOAD_PAIR(table, factor, site_cache->table, site_cache->factor);
    return &table[hash * factor >> (factor & 63)];
}

/* Returns how many found their place taken. */
static unsigned pmci_site_cache_fill(struct pmci_node *parent)
{
    unsigned collisions = 0;

    for (const struct pmci_site_cache_entry *each = parent->site_cache_entries; each;
         each = each->next) {
        struct pmci_node **bucket = pmci_site_cache_bucket(&parent->site_cache, each->node->hash);

        collisions += *bucket != &pmci_no_node;
        *bucket = each->node;
    }
    return collisions;
}

static int pmci_site_cache_search(struct pmci_node *parent)
{
    uint64_t *factor = &parent->site_cache.factor;

    for (int tried = 0; tried < PMCI_FACTORS_TRIED; tried++) {
        for (const struct pmci_site_cache_entry *each = parent->site_cache_entries; each;
             each = each->next)
            *pmci_site_cache_bucket(&parent->site_cache, each->node->hash) = &pmci_no_node;
        *factor += UINT64_C(0x9e3779b97f4a7c00); /* leaves the shift alone */
        if (pmci_site_cache_fill(parent) == 0)
            return 1;
    }
    return 0;
}

static int pmci_site_cache_grow(struct pmci_tree *tree, struct pmci_node *parent)
{
    uint32_t size = 2U << (64 - (parent->site_cache.factor & 63));
    struct pmci_node **table =
        size <= PMCI_LARGEST_TABLE ? PMCI_TAKE(&tree->arena, struct pmci_node *, size) : NULL;

    if (!table)
        return 0;
    for (uint32_t i = 0; i < size; i++)
        table[i] = &pmci_no_node;
    parent->site_cache.table = table;
    parent->site_cache.factor--;
    return 1;
}

/* A site that finds no room is measured all the same, by the slow path. */
static void pmci_site_cache_add(struct pmci_tree *tree, struct pmci_node *parent,
                                struct pmci_node *node)
{
    struct pmci_site_cache_entry *added;
    struct pmci_node **bucket = pmci_site_cache_bucket(&parent->site_cache, node->hash);

    if (*bucket == node || (parent->crowded && *bucket != &pmci_no_node))
        return;
    added = PMCI_TAKE(&tree->arena, struct pmci_site_cache_entry, 1);
    if (!added)
        return;
    added->node = node;
    added->next = parent->site_cache_entries;
    parent->site_cache_entries = added;
    if (*bucket == &pmci_no_node) {
        *bucket = node;
        return;
    }
    while (!parent->crowded && !pmci_site_cache_search(parent))
        parent->crowded = !pmci_site_cache_grow(tree, parent);
}

#endif
