/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Works the trace off through the running thread's models. */
#include "profile.h"
#include "streams.h"

#include <pub_tool_libcbase.h>

ULong trace[TRACE_LENGTH + BLOCK_ENTRIES];
struct trace_cursor trace_cursor;
ULong counts[COUNTERS];

ULong latest_lines[2][FILTERED_SETS];

/* Lines on their way through the caches, in order. Each level takes them in batches, so that none
 * waits on an unpredictable branch of the one before. */
enum {
    BATCH = 1024,
    LONGEST_ACCESS = 1 << (ADDRESS_SHIFT - SIZE_SHIFT) /* in bytes, and so in lines */
};

static ULong batch[BATCH + LONGEST_ACCESS];
static UInt beyond_l1; /* so many at its start have missed L1; the rest have yet to look in L1D */

static Bool is_access(ULong entry)
{
    return kind_of(entry) <= TRACE_LANE;
}

static Addr first_byte(ULong entry)
{
    return entry >> ADDRESS_SHIFT;
}

static Addr last_byte(ULong entry)
{
    return first_byte(entry) + ((UShort)entry >> SIZE_SHIFT) - 1;
}

/* Keeps only the lines that miss this level too, and returns their number. */
static UInt pass_through(const struct cache *level, ULong *lines, UInt count)
{
    return level->tags ? cache_keep_misses(level, lines, count) : 0;
}

/* The streams only tell which misses a prefetcher would have hidden. They bring no line in. */
static void go_beyond_l1_with_streams(const struct core *core, UInt count)
{
    for (UInt i = 0; i < count; i++) {
        Bool is_exposed = !streams_follow(core->streams, batch[i] << line_bits);

        if (!cache_misses(&core->caches[L2], batch[i]))
            continue;
        counts[PMCI_SIM_L2_MISSES]++;
        counts[PMCI_SIM_L2_EXPOSED_MISSES] += is_exposed;
        if (!core->caches[LLC].tags || !cache_misses(&core->caches[LLC], batch[i]))
            continue;
        counts[PMCI_SIM_LLC_MISSES]++;
        counts[PMCI_SIM_LLC_EXPOSED_MISSES] += is_exposed;
    }
}

/* These take the end of the batch, and return the new one. */
static ULong *pass_l1d(const struct core *core, const ULong *end)
{
    ULong *first = batch + beyond_l1;
    UInt misses = pass_through(&core->caches[L1D], first, (UInt)(end - first));

    counts[PMCI_SIM_L1D_MISSES] += misses;
    beyond_l1 += misses;
    return first + misses;
}

static ULong *pass_all_levels(const struct core *core, const ULong *end)
{
    UInt count = (UInt)(pass_l1d(core, end) - batch);

    if (core->streams) {
        go_beyond_l1_with_streams(core, count);
    } else {
        count = pass_through(&core->caches[L2], batch, count);
        counts[PMCI_SIM_L2_MISSES] += count;
        counts[PMCI_SIM_LLC_MISSES] += pass_through(&core->caches[LLC], batch, count);
    }
    beyond_l1 = 0;
    return batch;
}

/* A miss goes to L2 after those of the data before it. */
static ULong *fetch(const struct core *core, ULong *end, ULong line)
{
    if (!cache_misses(&core->caches[L1I], line))
        return end;
    counts[PMCI_SIM_L1I_MISSES]++;
    end = pass_l1d(core, end);
    *end = line;
    beyond_l1++;
    return end + 1;
}

/* It brings the line into every level, and is no miss. */
static ULong *prefetch(const struct core *core, ULong *end, ULong line)
{
    static const enum level levels[] = {L1D, L2, LLC};

    end = pass_all_levels(core, end);
    for (UInt i = 0; i < LENGTH(levels); i++) {
        if (!core->caches[levels[i]].tags || !cache_misses(&core->caches[levels[i]], line))
            break;
    }
    return end;
}

/* Other threads' caches do not change during this turn, so this can go before the rest. */
void keep_coherent(const ULong *entry, const ULong *end)
{
    for (; entry < end; entry++) {
        Addr first = first_byte(*entry);
        Addr last = last_byte(*entry);
        enum trace_kind kind = kind_of(*entry);

        for (ULong line = first >> line_bits; kind <= TRACE_FETCH && line <= last >> line_bits;
             line++)
            (kind == TRACE_STORE ? core_take_line : core_share_line)(line);
    }
}

static void count_accesses(const struct core *core, const ULong *entry, const ULong *end)
{
    const struct cache *tlb = &core->caches[DTLB];
    ULong loads = 0;
    ULong stores = 0;

    for (; entry < end; entry++) {
        loads += kind_of(*entry) == TRACE_LOAD;
        stores += kind_of(*entry) == TRACE_STORE;
        if (!tlb->tags || !is_access(*entry))
            continue;
        for (ULong page = first_byte(*entry) >> PAGE_BITS; page <= last_byte(*entry) >> PAGE_BITS;
             page++)
            counts[PMCI_SIM_DTLB_MISSES] += cache_misses(tlb, page);
    }
    counts[PMCI_SIM_LOADS] += loads;
    counts[PMCI_SIM_STORES] += stores;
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

/* Takes the accesses that come in a row, while the batch has room. */
static ULong *gather_lines(ULong *next, const ULong **cursor, const ULong *end)
{
    const UInt shift = line_bits;
    const ULong *entry = *cursor;

    do {
        ULong line = first_byte(*entry) >> shift;
        ULong last = last_byte(*entry) >> shift;

        *next++ = line;
        while (UNLIKELY(line < last))
            *next++ = ++line;
    } while (++entry < end && is_access(*entry) && next < batch + BATCH);
    *cursor = entry;
    return next;
}

void trace_work_off(struct core *core, const ULong *entry, const ULong *end)
{
    ULong *next = batch;

    if (shares_llc)
        keep_coherent(entry, end);
    if (chosen_events & NEEDS_EVERY_ACCESS)
        count_accesses(core, entry, end);
    while (entry < end) {
        if (is_access(*entry))
            next = gather_lines(next, &entry, end);
        else if (kind_of(*entry) != TRACE_FETCH)
            follow_control(core, *entry++);
        else if (UNLIKELY(first_byte(*entry) == last_byte(*entry)))
            next = prefetch(core, next, first_byte(*entry++) >> line_bits);
        else
            next = fetch(core, next, first_byte(*entry++) >> line_bits);
        if (UNLIKELY(next >= batch + BATCH))
            next = pass_all_levels(core, next);
    }
    if (next > batch)
        pass_all_levels(core, next);
    derive_counts();
}
void trace_drain(void)
{
    UInt length = trace_cursor.next - trace_cursor.unsettled;
    const ULong *end = running_core->string_call.is_rehearsal ? trace : trace + length;

    trace_cursor = (struct trace_cursor){0};
    if (profiled_events)
        profile_work_off(running_core, trace, end);
    trace_work_off(running_core, profiled_events ? end : trace, end);
    if (running_core->timing)
        counts[PMCI_SIM_ESTIMATED_CYCLES] = timing_cycles(running_core->timing);
}

void trace_enter_line(ULong line)
{
    ULong *latest = &latest_lines[L1I][line & (geometry[L1I].sets - 1)];
    UInt is_new = *latest != line;

    if (trace_cursor.next >= TRACE_LENGTH)
        trace_drain();
    trace[trace_cursor.next] = line << line_bits << ADDRESS_SHIFT | TRACE_FETCH;
    trace_cursor = (struct trace_cursor){trace_cursor.next + is_new, is_new};
    *latest = line;
}
