/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * A set-associative cache that evicts the least recently used line. */
#ifndef VPMU_CACHE_H
#define VPMU_CACHE_H

#include <pub_tool_basics.h>

struct cache {
    ULong sets, ways;
    UInt set_bits; /* log2 of sets, rounded down */
    UInt stride;   /* tags to a set: ways, rounded up to a multiple of 8 */
    UInt *tags;    /* each set's, the latest first; 0 is empty */
    void *memory;  /* that holds them */
    const struct search {
        Bool (*misses)(const struct cache *cache, ULong line);
        UInt (*keep_misses)(const struct cache *cache, ULong *lines, UInt count);
    } * search; /* the quickest for this shape and this host */
};

struct cache cache_new(ULong sets, ULong ways);
void cache_free(const struct cache *cache);
void cache_empty(const struct cache *cache);

/* The line's way keeps its place in the order, and so is not reused before its turn. */
void cache_drop(const struct cache *cache, ULong line);

/* Afterwards the line is the latest of its set. */
static inline Bool cache_misses(const struct cache *cache, ULong line)
{
    return cache->search->misses(cache, line);
}

/* Does that for each line in turn, and keeps only those that miss. Returns their number. */
static inline UInt cache_keep_misses(const struct cache *cache, ULong *lines, UInt count)
{
    return count ? cache->search->keep_misses(cache, lines, count) : 0;
}

#endif
