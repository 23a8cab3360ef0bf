/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * A set-associative cache that evicts the least recently used line. Which way hits is as good as
 * random, so up to 16 ways are searched and reordered without a branch. */
#ifndef VPMU_CACHE_H
#define VPMU_CACHE_H

#include <pub_tool_basics.h>

enum {
    PACKED_WAYS = 16
};

struct cache {
    ULong sets, ways;
    UInt set_bits; /* log2 of sets, rounded down */
    UInt stride;   /* tags to a set: ways, rounded up to 8 or 16 */
    UInt *tags;    /* 0 is empty */
    ULong *orders; /* each set's ways, four bits each and the latest lowest, xor FIRST_ORDER */
};

struct cache cache_new(ULong sets, ULong ways);
void cache_free(const struct cache *cache);
void cache_empty(const struct cache *cache);

/* The line's way keeps its place in the order, and so is not reused before its turn. */
void cache_drop(const struct cache *cache, ULong line);

#define FIRST_ORDER 0xfedcba9876543210ULL
#define EACH_NIBBLE 0x1111111111111111ULL

typedef Int four_tags __attribute__((vector_size(16), aligned(4), may_alias));

/* A bit for each of eight tags that equals `tag`. */
static inline UInt match_eight(const UInt *tags, UInt tag)
{
    typedef float four_signs __attribute__((vector_size(16)));
    const four_tags *fours = (const four_tags *)tags;

    return (UInt)(__builtin_ia32_movmskps((four_signs)(fours[0] == (Int)tag)) |
                  __builtin_ia32_movmskps((four_signs)(fours[1] == (Int)tag)) << 4);
}

static inline ULong move_to_front(ULong order, ULong way)
{
    ULong differences = order ^ way * EACH_NIBBLE;
    ULong zeros = (differences - EACH_NIBBLE) & ~differences & 8 * EACH_NIBBLE;
    ULong up_to_way = zeros ^ (zeros - 1);

    return (order & ~up_to_way) | (order << 4 & up_to_way) | way;
}

/* With more ways, the tags themselves are kept in order. */
Bool wide_set_misses(UInt *tags, ULong ways, UInt tag);

static inline __attribute__((always_inline)) Bool cache_misses(const struct cache *cache,
                                                               ULong line)
{
    ULong sets = cache->sets;
    ULong set = UNLIKELY(sets & (sets - 1)) ? line % sets : line & (sets - 1);
    UInt *tags = cache->tags + set * cache->stride;
    UInt tag = (UInt)(line >> cache->set_bits) + 1;
    ULong order;
    UInt matches;
    ULong way;

    if (UNLIKELY(cache->ways > PACKED_WAYS))
        return wide_set_misses(tags, cache->ways, tag);
    order = cache->orders[set] ^ FIRST_ORDER;
    matches = match_eight(tags, tag) | (cache->stride > 8 ? match_eight(tags + 8, tag) << 8 : 0);
    /* With no match, the bit found is that of the oldest way, 16 places up. */
    way = (ULong)__builtin_ctz(matches | 0x10000U << (order >> 4 * (cache->ways - 1) & 15)) & 15;
    tags[way] = tag;
    cache->orders[set] = move_to_front(order, way) ^ FIRST_ORDER;
    return matches == 0;
}

#endif
