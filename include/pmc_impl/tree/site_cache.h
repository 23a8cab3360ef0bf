/* The hot path finds a call site's node in one probe of the parent's table. The table is indexed by
 * the top bits of the hash times a factor, chosen so that no two sites collide: regions that take
 * turns cost no more than one that repeats, and the cost never varies. */
#ifndef PMCI_TREE_SITE_CACHE_H
#define PMCI_TREE_SITE_CACHE_H

#include "tree.h"

enum {
    PMCI_LARGEST_TABLE = 1 << 16,
    PMCI_FACTORS_TRIED = 48 /* at each size */
};

struct pmci_shortcut {
    struct pmci_shortcut *next;
    struct pmci_node *node;
};

PMCI_INLINE struct pmci_node **pmci_shortcut_place(const struct pmci_shortcuts *shortcuts,
                                                   uint64_t hash)
{
    return &shortcuts->table[hash * shortcuts->factor >> (shortcuts->factor & 63)];
}

/* Returns how many found their place taken. */
static unsigned pmci_shortcuts_fill(struct pmci_node *parent)
{
    unsigned collisions = 0;

    for (const struct pmci_shortcut *each = parent->shortcut_list; each; each = each->next) {
        struct pmci_node **place = pmci_shortcut_place(&parent->shortcuts, each->node->hash);

        collisions += *place != &pmci_no_node;
        *place = each->node;
    }
    return collisions;
}

static int pmci_shortcuts_search(struct pmci_node *parent)
{
    uint64_t *factor = &parent->shortcuts.factor;

    for (int tried = 0; tried < PMCI_FACTORS_TRIED; tried++) {
        for (const struct pmci_shortcut *each = parent->shortcut_list; each; each = each->next)
            *pmci_shortcut_place(&parent->shortcuts, each->node->hash) = &pmci_no_node;
        *factor += UINT64_C(0x9e3779b97f4a7c00); /* leaves the shift alone */
        if (pmci_shortcuts_fill(parent) == 0)
            return 1;
    }
    return 0;
}

static int pmci_shortcuts_grow(struct pmci_tree *tree, struct pmci_node *parent)
{
    uint32_t size = 2U << (64 - (parent->shortcuts.factor & 63));
    struct pmci_node **table =
        size <= PMCI_LARGEST_TABLE ? PMCI_TAKE(&tree->arena, struct pmci_node *, size) : NULL;

    if (!table)
        return 0;
    for (uint32_t i = 0; i < size; i++)
        table[i] = &pmci_no_node;
    parent->shortcuts.table = table;
    parent->shortcuts.factor--;
    return 1;
}

/* A site that gets no shortcut is measured all the same, by the slow path. */
static void pmci_shortcuts_add(struct pmci_tree *tree, struct pmci_node *parent,
                               struct pmci_node *node)
{
    struct pmci_shortcut *added;
    struct pmci_node **place = pmci_shortcut_place(&parent->shortcuts, node->hash);

    if (*place == node || (parent->crowded && *place != &pmci_no_node))
        return;
    added = PMCI_TAKE(&tree->arena, struct pmci_shortcut, 1);
    if (!added)
        return;
    added->node = node;
    added->next = parent->shortcut_list;
    parent->shortcut_list = added;
    if (*place == &pmci_no_node) {
        *place = node;
        return;
    }
    while (!parent->crowded && !pmci_shortcuts_search(parent))
        parent->crowded = !pmci_shortcuts_grow(tree, parent);
}

#endif
