/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * A core's caches, and its branch predictor. */
#include "profile.h"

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
