/* A frame is an open call of a region, on its thread's stack. */
#ifndef PMCI_REGIONS_FRAME_H
#define PMCI_REGIONS_FRAME_H

#include "../tree/tree.h"

enum pmci_frame_kind {
    PMCI_FRAME_OUTERMOST,
    PMCI_FRAME_REENTRY,
    PMCI_FRAME_UNSELECTED,
    PMCI_FRAME_UNRECORDED /* inherited through a fork, or without a node */
};

PMCI_STATIC_ASSERT(PMCI_FRAME_OUTERMOST == 0 && (int)PMCI_FRAME_UNRECORDED <= (int)PMCI_KIND_BITS,
                   "a frame's key XOR the site's hash is its kind, and 0 for the usual one");
PMCI_STATIC_ASSERT(PMCI_FRAME_REENTRY == 1, "the kinds that are recorded come first");

/* A slot's `self_sum` adds up the self of every call that has ended on the thread. What it gains
 * during a call is thus the total of the regions directly inside, so
 *
 *     self = value - (self_sum at END - self_sum at BEGIN)
 *
 * and no END need touch the frame below. */
struct pmci_frame_column {
    uint64_t start;    /* the count at BEGIN, less the column's bias; see shape.h */
    uint64_t self_sum; /* at BEGIN */
};

/* Followed in memory by a pmci_frame_column for each column.
 *
 * The fast path stores as little as it can, so a frame is in one of three states.
 * - Bare (`enabled` is 0): just as a fast BEGIN left it, with no `node`.
 * - Complete: the next slow path has filled in `node`, `unselected` and `enabled`. All bare frames
 * lie above all complete ones.
 * - Marked (`key` is PMCI_NO_HASH): complete, and no END matches it on the fast path. A frame is
 *   marked when a counter is lost or fails while it is open. */
struct pmci_frame {
    uint16_t kind;       /* only when it is marked; until then the kind is in `key` */
    uint16_t unselected; /* only when it is complete: the frames of that kind up to this one */
    uint32_t failed;     /* only when it is marked: a bit for each column that cannot be known */

    struct pmci_node *node;
    uint64_t key;            /* the name's hash, with the kind in its low bits */
    struct pmci_node *outer; /* the node of the frame below */
    uint64_t skew;           /* the thread's at BEGIN's reading, without the frames below */
    uint64_t enabled;        /* the first group's enabled time at BEGIN, plus 1 */
};

PMCI_INLINE struct pmci_frame_column *pmci_frame_columns(struct pmci_frame *frame)
{
    return (struct pmci_frame_column *)(frame + 1);
}

/* As pmci_tally_of(). */
PMCI_INLINE struct pmci_frame_column *pmci_column_in(struct pmci_frame *frame, size_t column)
{
    struct pmci_whole_frame {
        struct pmci_frame frame;
        struct pmci_frame_column columns[PMC_MAX_EVENTS];
    };

    return &((struct pmci_whole_frame *)frame)->columns[column];
}

PMCI_INLINE size_t pmci_frame_size(unsigned columns)
{
    return pmci_whole_lines(sizeof(struct pmci_frame) + columns * sizeof(struct pmci_frame_column));
}

PMCI_INLINE struct pmci_frame *pmci_frame_above(struct pmci_frame *frame, unsigned columns)
{
    return (struct pmci_frame *)(void *)((char *)frame + pmci_frame_size(columns));
}

PMCI_INLINE struct pmci_frame *pmci_frame_below(struct pmci_frame *frame, unsigned columns)
{
    return (struct pmci_frame *)(void *)((char *)frame - pmci_frame_size(columns));
}

PMCI_INLINE void pmci_frame_fill(struct pmci_frame *frame, struct pmci_node *outer, uint64_t key)
{
    frame->key = key;
    PMCI_ARCH_KEEP_APART();
    frame->outer = outer;
}

PMCI_INLINE void pmci_frame_complete(struct pmci_frame *frame, struct pmci_node *node,
                                     uint64_t enabled)
{
    frame->node = node;
    frame->enabled = enabled + 1;
}

/* Returns a call's self in one column, and adds that to the slot's sum. */
PMCI_INLINE uint64_t pmci_add_self(struct pmci_slot *slot, uint64_t sum_at_begin, uint64_t value)
{
    uint64_t self = sum_at_begin + value - slot->self_sum;

    slot->self_sum = sum_at_begin + value;
    return self;
}

#endif
