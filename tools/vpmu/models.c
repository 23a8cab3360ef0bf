/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Set-associative caches that evict the least recently used line, and a branch predictor. */
#include "vpmu.h"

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
            cache->tags = VG_(calloc)("vpmu.cache", cache->sets * cache->ways, sizeof(ULong));
        }
    }
}

void core_free(struct core *core)
{
    for (int level = 0; level < LEVELS; level++)
        VG_(free)(core->caches[level].tags);
    VG_(free)(core);
}

/* Puts the tag first, and shifts the others down as far as where it was. */
Bool cache_misses_slowly(const struct cache *cache, ULong *set, ULong tag)
{
    ULong carried = tag;

    for (const ULong *end = set + cache->ways; set < end; set++) {
        ULong displaced = *set;

        *set = carried;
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
