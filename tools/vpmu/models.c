/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * A core's caches, and its branch predictor. */
#include "profile.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

struct cache geometry[LEVELS];
UInt line_bits;

/* Only those that the chosen events need, and that the core lacks. */
void core_build_caches(struct core *core)
{
    static const UInt needed_by[LEVELS] = {NEEDS_L1D, NEEDS_L1I, NEEDS_L2, NEEDS_LLC, NEEDS_DTLB};

    for (int level = 0; level < LEVELS; level++) {
        struct cache *cache = &core->caches[level];

        if (chosen_events & needed_by[level] && !cache->tags) {
            *cache = geometry[level];
            cache->set_bits = 63 - (UInt)__builtin_clzll(cache->sets);
            cache->stride = (UInt)(cache->ways + 7) / 8 * 8;
            cache->tags = VG_(calloc)("vpmu.tags", cache->sets * cache->stride, sizeof(UInt));
            cache->orders = VG_(calloc)("vpmu.orders", cache->sets, sizeof(ULong));
        }
    }
}

static void flush_lines(const struct cache *cache, ULong first, ULong count)
{
    for (ULong line = first; line < first + count; line++) {
        UInt *tags = cache->tags + line % cache->sets * cache->stride;

        for (ULong way = 0; way < cache->ways; way++)
            tags[way] = tags[way] == (UInt)(line >> cache->set_bits) + 1 ? 0 : tags[way];
    }
}

/* A flushed line's way keeps its place in the order, and so is not reused before its turn.
 * A range far larger than a cache empties it. */
void core_flush(struct core *core, Addr start, SizeT size)
{
    ULong first = start >> line_bits;
    ULong count = size ? ((start + size - 1) >> line_bits) - first + 1 : ~0ULL;

    for (int level = L1D; level <= LLC; level++) {
        const struct cache *cache = &core->caches[level];

        if (cache->tags && count >= 64 * cache->sets * cache->stride)
            VG_(memset)(cache->tags, 0, cache->sets * cache->stride * sizeof(UInt));
        else if (cache->tags)
            flush_lines(cache, first, count);
    }
}

void core_free(struct core *core)
{
    for (int level = 0; level < LEVELS; level++) {
        VG_(free)(core->caches[level].tags);
        VG_(free)(core->caches[level].orders);
    }
    if (core->follower && core->follower->regions_by_node)
        VG_(HT_destruct)(core->follower->regions_by_node, VG_(free));
    VG_(free)(core->follower);
    VG_(free)(core);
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

/* An indirect branch is expected to go where it last went. A conditional one follows a two-bit
 * counter, chosen by its address and the outcomes of the last ten. */
Bool branch_is_mispredicted(struct core *core, Bool is_indirect, Addr after, Addr target)
{
    Bool taken = target != after;
    UChar *counter = &core->patterns[(after ^ core->history << 4) % PATTERNS];
    Bool expected_taken = *counter >= 2;

    if (is_indirect) {
        Addr expected = core->targets[after % TARGETS];

        core->targets[after % TARGETS] = target;
        return expected != target;
    }
    if (taken && *counter < 3)
        ++*counter;
    if (!taken && *counter > 0)
        --*counter;
    core->history = core->history << 1 | taken;
    return expected_taken != taken;
}
