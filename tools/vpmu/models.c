/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * A core's caches, and its branch predictor. */
#include "predictor.h"
#include "profile.h"
#include "streams.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

struct cache geometry[LEVELS];
UInt line_bits;

static struct directory directory;

static struct cache new_level(enum level level)
{
    static struct cache shared_llc;

    if (level != LLC || !shares_llc)
        return cache_new(geometry[level].sets, geometry[level].ways);
    if (!shared_llc.tags)
        shared_llc = cache_new(geometry[LLC].sets, geometry[LLC].ways);
    return shared_llc;
}

/* Only those that the chosen events need, and that the core lacks. */
void core_build_models(struct core *core)
{
    static const UInt needed_by[LEVELS] = {NEEDS_L1D, NEEDS_L1I, NEEDS_L2, NEEDS_LLC, NEEDS_DTLB};

    for (enum level level = 0; level < LEVELS; level++) {
        if (chosen_events & needed_by[level] && !core->caches[level].tags)
            core->caches[level] = new_level(level);
    }
    if (chosen_events & NEEDS_PREDICTOR && model > 1 && !core->predictor)
        core->predictor = VG_(calloc)("vpmu.predictor", 1, sizeof *core->predictor);
    if (chosen_events & NEEDS_STREAMS && !core->streams)
        core->streams = VG_(calloc)("vpmu.streams", 1, sizeof *core->streams);
    if (chosen_events & NEEDS_TIMING && !core->timing)
        core->timing = timing_new();
}

/* A range far larger than a cache empties it. */
void core_flush(struct core *core, Addr start, SizeT size)
{
    ULong first = start >> line_bits;
    ULong count = size ? ((start + size - 1) >> line_bits) - first + 1 : ~0ULL;

    for (int level = L1D; level <= LLC; level++) {
        const struct cache *cache = &core->caches[level];
        Bool is_whole = count >= 64 * cache->sets * cache->stride;

        if (cache->tags && is_whole)
            cache_empty(cache);
        for (ULong line = first; !is_whole && line < first + count; line++)
            cache_drop(cache, line);
    }
    if (core->timing)
        timing_flush(core->timing, start, size);
}

void core_take_line(ULong line)
{
    if (directory_take(&directory, line, running_core))
        return;
    for (const struct core *other = all_cores; other; other = other->next) {
        if (other != running_core && other->caches[L1D].tags)
            cache_drop(&other->caches[L1D], line);
        if (other != running_core && other->caches[L2].tags)
            cache_drop(&other->caches[L2], line);
    }
}

void core_share_line(ULong line)
{
    directory_share(&directory, line);
}

void core_free(struct core *core)
{
    for (int level = 0; level < LEVELS; level++) {
        if (level != LLC || !shares_llc)
            cache_free(&core->caches[level]);
    }
    if (core->timing)
        timing_free(core->timing);
    if (core->follower->regions_by_node)
        VG_(HT_destruct)(core->follower->regions_by_node, VG_(free));
    if (core->follower->fetches)
        VG_(HT_destruct)(core->follower->fetches, VG_(free));
    VG_(free)(core->follower->frames);
    VG_(free)(core->predictor);
    VG_(free)(core->streams);
    VG_(free)(core->follower);
    VG_(free)(core);
}

/* In model 1, an indirect branch is expected to go where it last went. A conditional one follows a
 * two-bit counter, chosen by its address and the outcomes of the last ten. */
Bool branch_is_mispredicted(struct core *core, Bool is_indirect, Addr after, Addr target)
{
    Bool taken = target != after;
    UChar *counter = &core->patterns[(after ^ core->history << 4) % PATTERNS];
    Bool expected_taken = *counter >= 2;

    if (core->predictor)
        return is_indirect ? predictor_misses_target(core->predictor, after, target)
                           : predictor_misses_direction(core->predictor, bias_of(after), taken);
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
