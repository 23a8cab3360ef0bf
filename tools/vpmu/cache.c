/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Which way hits is as good as random, so on a host with AVX2, up to 16 ways are searched and
 * reordered without a branch. */
#include "cache.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>

#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline))
#define AVX2 __attribute__((target("avx2")))

enum {
    LANES = 8, /* tags in a vector */
    ROUND = 8, /* lines between two looks for repeats */
    HOST_LINE = 64
};

/* Puts the tag first, and shifts the others down as far as where it was. Returns whether it was
 * nowhere. */
typedef Bool promoter(UInt *tags, ULong ways, UInt tag);

INLINE Bool promote_one_by_one(UInt *tags, ULong ways, UInt tag)
{
    UInt carried = tag;

    for (ULong way = 0; way < ways; way++) {
        UInt displaced = tags[way];

        tags[way] = carried;
        if (displaced == tag)
            return False;
        carried = displaced;
    }
    return True;
}

AVX2 INLINE UInt matches_in(__m256i tags, __m256i tag)
{
    return (UInt)_mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(tags, tag));
}

/* Each lane moves up by one, and the last becomes the first. */
AVX2 INLINE __m256i rotated(__m256i tags)
{
    return _mm256_permutevar8x32_epi32(tags, _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6));
}

/* For a vector of the ways from `first` on: `moved` up to way `last`, and `old` beyond. */
AVX2 INLINE __m256i moved_up_to(__m256i old, __m256i moved, UInt first, UInt last)
{
    static const Int moves[4 * LANES]
        __attribute__((aligned(HOST_LINE))) = {[0 ... 2 * LANES - 1] = -1};
    __m256i mask = _mm256_loadu_si256((const __m256i *)(&moves[2 * LANES - 1 + first] - last));

    return old ^ ((old ^ moved) & mask);
}

AVX2 INLINE Bool promote_in_one_vector(UInt *tags, ULong ways, UInt tag)
{
    __m256i *set = (__m256i *)tags;
    __m256i wanted = _mm256_set1_epi32((Int)tag);
    UInt matches = matches_in(*set, wanted);
    UInt way = (UInt)__builtin_ctz(matches | 1U << (ways - 1));

    *set = moved_up_to(*set, _mm256_blend_epi32(rotated(*set), wanted, 1), 0, way);
    return matches == 0;
}

AVX2 INLINE Bool promote_in_two_vectors(UInt *tags, ULong ways, UInt tag)
{
    __m256i *set = (__m256i *)tags;
    __m256i low = set[0];
    __m256i high = set[1];
    __m256i wanted = _mm256_set1_epi32((Int)tag);
    UInt matches = matches_in(low, wanted) | matches_in(high, wanted) << LANES;
    UInt way = (UInt)__builtin_ctz(matches | 1U << (ways - 1));

    set[0] = moved_up_to(low, _mm256_blend_epi32(rotated(low), wanted, 1), 0, way);
    set[1] = moved_up_to(high, _mm256_blend_epi32(rotated(high), rotated(low), 1), LANES, way);
    return matches == 0;
}

INLINE Bool has_power_of_two(const struct cache *cache)
{
    return (cache->sets & (cache->sets - 1)) == 0;
}

INLINE UInt *set_of(const struct cache *cache, ULong line)
{
    ULong set = LIKELY(has_power_of_two(cache)) ? line & (cache->sets - 1) : line % cache->sets;

    return cache->tags + set * cache->stride;
}

INLINE UInt tag_of(const struct cache *cache, ULong line)
{
    return (UInt)(line >> cache->set_bits) + 1;
}

/* A copy between buffers that share their sets asks for the same two lines over and over, and each
 * search would wait for the one before. With two ways or more, only the first changes anything.
 * Returns the first line that does not repeat the two at `pair`. */
INLINE const ULong *skip_repeats(const ULong *next, const ULong *end, const ULong pair[2])
{
    while (end - next >= 2 && ((next[0] ^ pair[0]) | (next[1] ^ pair[1])) == 0)
        next += 2;
    return next;
}

/* `cache` is a copy, so that it stays in registers. */
INLINE UInt keep_misses(struct cache cache, ULong *lines, UInt count, promoter *promote)
{
    const ULong *next = lines;
    const ULong *end = lines + count;
    ULong *kept = lines;

    while (end - next >= ROUND && has_power_of_two(&cache) && cache.ways > 1) {
        const ULong pair[2] = {next[ROUND - 2], next[ROUND - 1]};

#pragma GCC unroll 8
        for (UInt i = 0; i < ROUND; i++, next++) {
            *kept = *next;
            kept += promote(set_of(&cache, *kept), cache.ways, tag_of(&cache, *kept));
        }
        next = skip_repeats(next, end, pair);
    }
    for (; next < end; next++) {
        *kept = *next;
        kept += promote(set_of(&cache, *kept), cache.ways, tag_of(&cache, *kept));
    }
    return (UInt)(kept - lines);
}

static Bool plain_misses(const struct cache *cache, ULong line)
{
    return promote_one_by_one(set_of(cache, line), cache->ways, tag_of(cache, line));
}

static UInt plain_keep(const struct cache *cache, ULong *lines, UInt count)
{
    return keep_misses(*cache, lines, count, promote_one_by_one);
}

AVX2 static Bool one_vector_misses(const struct cache *cache, ULong line)
{
    return promote_in_one_vector(set_of(cache, line), cache->ways, tag_of(cache, line));
}

AVX2 static UInt one_vector_keep(const struct cache *cache, ULong *lines, UInt count)
{
    return keep_misses(*cache, lines, count, promote_in_one_vector);
}

AVX2 static Bool two_vectors_misses(const struct cache *cache, ULong line)
{
    return promote_in_two_vectors(set_of(cache, line), cache->ways, tag_of(cache, line));
}

AVX2 static UInt two_vectors_keep(const struct cache *cache, ULong *lines, UInt count)
{
    return keep_misses(*cache, lines, count, promote_in_two_vectors);
}

static const struct search *search_for(ULong ways)
{
    static const struct search plain = {plain_misses, plain_keep};
    static const struct search one_vector = {one_vector_misses, one_vector_keep};
    static const struct search two_vectors = {two_vectors_misses, two_vectors_keep};
    VexArchInfo host;

    VG_(machine_get_VexArchInfo)(NULL, &host);
    if (!(host.hwcaps & VEX_HWCAPS_AMD64_AVX2) || ways > 2 * LANES)
        return &plain;
    return ways > LANES ? &two_vectors : &one_vector;
}

struct cache cache_new(ULong sets, ULong ways)
{
    struct cache cache = {.sets = sets,
                          .ways = ways,
                          .set_bits = 63 - (UInt)__builtin_clzll(sets),
                          .stride = (UInt)VG_ROUNDUP(ways, LANES),
                          .search = search_for(ways)};

    cache.memory = VG_(calloc)("vpmu.tags", sets * cache.stride * sizeof(UInt) + HOST_LINE, 1);
    cache.tags = (UInt *)VG_ROUNDUP(cache.memory, HOST_LINE);
    return cache;
}

void cache_free(const struct cache *cache)
{
    VG_(free)(cache->memory);
}

void cache_empty(const struct cache *cache)
{
    VG_(memset)(cache->tags, 0, cache->sets * cache->stride * sizeof(UInt));
}

void cache_drop(const struct cache *cache, ULong line)
{
    UInt *tags = set_of(cache, line);

    for (ULong way = 0; way < cache->ways; way++)
        tags[way] = tags[way] == tag_of(cache, line) ? 0 : tags[way];
}
