/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Works the trace off through the running thread's models. */
#include "profile.h"
#include "streams.h"

#include <pub_tool_libcbase.h>

ULong trace[TRACE_LENGTH + BLOCK_ENTRIES];
ULong *trace_end = trace;
ULong counts[COUNTERS];

ULong latest_lines[2][FILTERED_SETS];

/* The lines that missed L1, in order. The outer levels take them in batches, so that no level waits
 * on an unpredictable branch of the one before. */
enum {
    BATCH = 256
};

static ULong missed[BATCH];

/* Keeps only the lines that miss this level too, and returns their number. */
static UInt pass_through(const struct cache *level, UInt count)
{
    const struct cache cache = *level;
    UInt left = 0;

    for (UInt i = 0; cache.tags && i < count; i++) {
        missed[left] = missed[i];
        left += cache_misses(&cache, missed[left]);
    }
    return left;
}

/* The streams only tell which misses a prefetcher would have hidden. They bring no line in. */
static void go_beyond_l1_with_streams(const struct core *core, UInt count)
{
    for (UInt i = 0; i < count; i++) {
        Bool is_exposed = !streams_follow(core->streams, missed[i] << line_bits);

        if (!cache_misses(&core->caches[L2], missed[i]))
            continue;
        counts[PMCI_SIM_L2_MISSES]++;
        counts[PMCI_SIM_L2_EXPOSED_MISSES] += is_exposed;
        if (!core->caches[LLC].tags || !cache_misses(&core->caches[LLC], missed[i]))
            continue;
        counts[PMCI_SIM_LLC_MISSES]++;
        counts[PMCI_SIM_LLC_EXPOSED_MISSES] += is_exposed;
    }
}

static void go_beyond_l1(const struct core *core, UInt count)
{
    if (core->streams) {
        go_beyond_l1_with_streams(core, count);
        return;
    }
    count = pass_through(&core->caches[L2], count);
    counts[PMCI_SIM_L2_MISSES] += count;
    counts[PMCI_SIM_LLC_MISSES] += pass_through(&core->caches[LLC], count);
}

/* `count` is the number of lines in the batch; returns the new one. */
static inline __attribute__((always_inline)) UInt
touch_l1(const struct core *core, const struct cache *cache, ULong line, UInt count, ULong *misses)
{
    Bool is_miss = cache_misses(cache, line);

    missed[count] = line;
    count += is_miss;
    *misses += is_miss;
    if (LIKELY(count < BATCH))
        return count;
    go_beyond_l1(core, count);
    return 0;
}

/* It brings the line into every level, and is no miss. Earlier misses must have gone before it. */
static void prefetch(const struct core *core, ULong line)
{
    static const enum level levels[] = {L1D, L2, LLC};

    for (UInt i = 0; i < LENGTH(levels); i++) {
        if (!core->caches[levels[i]].tags || !cache_misses(&core->caches[levels[i]], line))
            return;
    }
}

/* Other threads' caches do not change during this turn, so this can go before the rest. */
void keep_coherent(const ULong *entry, const ULong *end)
{
    for (; entry < end; entry++) {
        Addr first = *entry >> ADDRESS_SHIFT;
        Addr last = first + ((UShort)*entry >> SIZE_SHIFT) - 1;
        enum trace_kind kind = kind_of(*entry);

        for (ULong line = first >> line_bits; kind <= TRACE_FETCH && line <= last >> line_bits;
             line++)
            (kind == TRACE_STORE ? core_take_line : core_share_line)(line);
    }
}

static void translate(const struct core *core, Addr first, Addr last)
{
    for (ULong page = first >> PAGE_BITS; page <= last >> PAGE_BITS; page++)
        counts[PMCI_SIM_DTLB_MISSES] += cache_misses(&core->caches[DTLB], page);
}

static void follow_control(struct core *core, ULong entry)
{
    ULong branch = core->last_branch;

    if (kind_of(entry) == TRACE_BLOCK) {
        core->last_branch = 0;
        if (branch)
            counts[PMCI_SIM_BRANCH_MISSES] +=
                branch_is_mispredicted(core, kind_of(branch) == TRACE_INDIRECT,
                                       branch >> ADDRESS_SHIFT, entry >> ADDRESS_SHIFT);
    } else {
        counts[PMCI_SIM_BRANCHES]++;
        core->last_branch = kind_of(entry) == TRACE_CERTAIN ? 0 : entry;
    }
}

Bool can_filter(enum level level)
{
    ULong sets = geometry[level].sets;

    return sets > 1 && sets <= FILTERED_SETS && (sets & (sets - 1)) == 0 &&
           (level == L1I || !(chosen_events & NEEDS_EVERY_ACCESS || shares_llc));
}

void trace_forget_lines(void)
{
    for (int level = L1D; level <= L1I; level++) {
        SizeT sets = VG_MIN(geometry[level].sets, FILTERED_SETS);

        VG_(memset)(latest_lines[level], 0, sets * sizeof(ULong));
    }
}

static void derive_counts(void)
{
    counts[PMCI_SIM_L1D_ACCESSES] = counts[PMCI_SIM_LOADS] + counts[PMCI_SIM_STORES];
    counts[PMCI_SIM_L1I_ACCESSES] = counts[PMCI_SIM_INSTRUCTIONS];
    counts[PMCI_SIM_L2_ACCESSES] = counts[PMCI_SIM_L1D_MISSES] + counts[PMCI_SIM_L1I_MISSES];
    counts[PMCI_SIM_LLC_ACCESSES] = counts[PMCI_SIM_L2_MISSES];
}

void trace_work_off(struct core *core, const ULong *entry, const ULong *end)
{
    const struct cache l1d = core->caches[L1D];
    const UInt shift = line_bits;
    ULong accesses = 0;
    ULong stores = 0;
    ULong misses = 0;
    UInt batch = 0;

    if (shares_llc)
        keep_coherent(entry, end);
    for (; entry < end; entry++) {
        Addr first = *entry >> ADDRESS_SHIFT;
        Addr last = first + ((UShort)*entry >> SIZE_SHIFT) - 1;

        if (LIKELY(kind_of(*entry) <= TRACE_LANE)) {
            accesses += kind_of(*entry) != TRACE_LANE;
            stores += kind_of(*entry) == TRACE_STORE;
            if (UNLIKELY(core->caches[DTLB].tags))
                translate(core, first, last);
            for (ULong line = first >> shift; l1d.tags && line <= last >> shift; line++)
                batch = touch_l1(core, &l1d, line, batch, &misses);
        } else if (UNLIKELY(kind_of(*entry) == TRACE_FETCH && last == first)) {
            go_beyond_l1(core, batch);
            batch = 0;
            prefetch(core, first >> shift);
        } else if (kind_of(*entry) == TRACE_FETCH) {
            batch = touch_l1(core, &core->caches[L1I], first >> shift, batch,
                             &counts[PMCI_SIM_L1I_MISSES]);
        } else {
            follow_control(core, *entry);
        }
    }
    go_beyond_l1(core, batch);
    counts[PMCI_SIM_LOADS] += accesses - stores;
    counts[PMCI_SIM_STORES] += stores;
    counts[PMCI_SIM_L1D_MISSES] += misses;
    derive_counts();
}

void trace_drain(void)
{
    const ULong *end = running_core->string_call.is_rehearsal ? trace : trace_end;

    trace_end = trace;
    if (profiled_events)
        profile_work_off(running_core, trace, end);
    trace_work_off(running_core, profiled_events ? end : trace, end);
    if (running_core->timing)
        counts[PMCI_SIM_ESTIMATED_CYCLES] = timing_cycles(running_core->timing);
}
