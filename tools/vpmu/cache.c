/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cache.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

struct cache cache_new(ULong sets, ULong ways)
{
    struct cache cache = {.sets = sets,
                          .ways = ways,
                          .set_bits = 63 - (UInt)__builtin_clzll(sets),
                          .stride = (UInt)(ways + 7) / 8 * 8};

    cache.tags = VG_(calloc)("vpmu.tags", sets * cache.stride, sizeof(UInt));
    cache.orders = VG_(calloc)("vpmu.orders", sets, sizeof(ULong));
    return cache;
}

void cache_free(const struct cache *cache)
{
    VG_(free)(cache->tags);
    VG_(free)(cache->orders);
}

void cache_empty(const struct cache *cache)
{
    VG_(memset)(cache->tags, 0, cache->sets * cache->stride * sizeof(UInt));
}

void cache_drop(const struct cache *cache, ULong line)
{
    UInt *tags = cache->tags + line % cache->sets * cache->stride;

    for (ULong way = 0; way < cache->ways; way++)
        tags[way] = tags[way] == (UInt)(line >> cache->set_bits) + 1 ? 0 : tags[way];
}

/* Puts the tag first, and shifts the others down as far as where it was. */
Bool wide_set_misses(UInt *tags, ULong ways, UInt tag)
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
