/* A thread's shape: one word that tells the fast path which columns there are, and how they are
 * read. It has a bit for each column, since testing a bit is the cheapest way to leave a loop. */
#ifndef PMCI_REGIONS_SHAPE_H
#define PMCI_REGIONS_SHAPE_H

#include "frame.h"

enum {
    PMCI_SHAPE_COUNTERS = 6, /* the most that have bits */

    /* Bit 0 and up: the column is a counter of the usual width, read through its page. */
    PMCI_SHAPE_FIRST_COLUMN = 6,    /* this bit and up: the column exists */
    PMCI_SHAPE_CLOCK = 1 << 13,     /* the column after the counters is read from the ticks */
    PMCI_SHAPE_FIRST_COUNT = 16,    /* these three bits: how many counters there are */
    PMCI_SHAPE_FIRST_SIZE = 19,     /* this bit and up: the size of a frame */
    PMCI_SHAPE_COLUMN_BITS = 0x3fff /* all clear if the columns are of other kinds, or too many */
};

/* What `upper` is in the slot of a counter of the usual width. The fast path does not add it to a
 * count, so it is also left out of a frame's starts in every column that is read through a page. */
#define PMCI_USUAL_BIAS (UINT64_MAX << (PMCI_ARCH_USUAL_WIDTH - 1))

/* Keeps the compiler from working a value out again, in some other way, where it is used. */
PMCI_INLINE uint64_t pmci_opaque(uint64_t value)
{
    if (PMCI_ARCH_SPARE_REGISTERS)
        __asm__("" : "+r"(value));
    return value;
}

PMCI_INLINE uint64_t pmci_shape_of_size(unsigned columns)
{
    return (uint64_t)pmci_frame_size(columns) << PMCI_SHAPE_FIRST_SIZE;
}

PMCI_INLINE uint64_t pmci_shape_of(unsigned counters, unsigned has_clock)
{
    unsigned columns = counters + has_clock;

    return ((1U << counters) - 1) | ((1U << columns) - 1) << PMCI_SHAPE_FIRST_COLUMN |
           counters << PMCI_SHAPE_FIRST_COUNT | has_clock * PMCI_SHAPE_CLOCK |
           pmci_shape_of_size(columns);
}

/* What a copy of the fast path knows of the shape: some bits when it is compiled, and the rest
 * when it runs. */
struct pmci_shape {
    uint64_t known, rest;
    int is_all_known;
};

PMCI_INLINE int pmci_shape_has(struct pmci_shape shape, uint64_t bit)
{
    return shape.known & bit || (!shape.is_all_known && shape.rest & bit);
}

PMCI_INLINE int pmci_shape_has_counter(struct pmci_shape shape, unsigned column)
{
    return pmci_shape_has(shape, (uint64_t)1 << column);
}

PMCI_INLINE int pmci_shape_has_column(struct pmci_shape shape, unsigned column)
{
    return pmci_shape_has(shape, (uint64_t)1 << PMCI_SHAPE_FIRST_COLUMN << column);
}

PMCI_INLINE size_t pmci_shape_clock_column(struct pmci_shape shape)
{
    return (shape.is_all_known ? shape.known : shape.rest) >> PMCI_SHAPE_FIRST_COUNT & 7;
}

PMCI_INLINE size_t pmci_shape_columns(struct pmci_shape shape)
{
    return pmci_shape_clock_column(shape) + (size_t)pmci_shape_has(shape, PMCI_SHAPE_CLOCK);
}

PMCI_INLINE size_t pmci_shape_frame_size(struct pmci_shape shape)
{
    return (size_t)((shape.is_all_known ? shape.known : shape.rest) >> PMCI_SHAPE_FIRST_SIZE);
}

PMCI_INLINE struct pmci_frame *pmci_shape_frame_above(struct pmci_shape shape,
                                                      struct pmci_frame *frame)
{
    return (struct pmci_frame *)(void *)((char *)frame + pmci_shape_frame_size(shape));
}

PMCI_INLINE struct pmci_frame *pmci_shape_frame_below(struct pmci_shape shape,
                                                      struct pmci_frame *frame)
{
    return (struct pmci_frame *)(void *)((char *)frame - pmci_shape_frame_size(shape));
}

#endif
