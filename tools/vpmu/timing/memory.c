/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The core's caches, with the time at which each line arrives in L1. They are apart from those that
 * count misses, as these have prefetchers and never change their size. */
#include "timing.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

enum {
    LINES_IN_PAGE = 1 << (PAGE_BITS - LINE_BITS),
    PREFETCHES_AT_ONCE = 3
};

static struct directory directory;

static void drop_way(struct l1_set *set, UInt way)
{
    set->tags[way] = 0;
    set->last_uses[way] = way;
}

static void empty_l1(struct timing *core)
{
    for (UInt i = 0; i < L1_SETS * L1_WAYS; i++)
        drop_way(&core->l1[i / L1_WAYS], i % L1_WAYS);
}

struct timing *timing_new(void)
{
    static struct cache shared_llc;
    struct timing *core = VG_(calloc)("vpmu.timing", 1, sizeof *core);

    core->code = cache_new(L1_SETS, L1_WAYS);
    core->l2 = cache_new(1024, 16);
    core->llc = shared_llc.tags ? shared_llc : cache_new(8192, 16);
    empty_l1(core);
    if (shares_llc)
        shared_llc = core->llc;
    return core;
}

void timing_free(struct timing *core)
{
    cache_free(&core->code);
    cache_free(&core->l2);
    if (!shares_llc)
        cache_free(&core->llc);
    VG_(free)(core);
}

/* The outer levels go by physical addresses, in which a stride of many pages meets all sets. This
 * spreads those too, and keeps consecutive pages from colliding. */
static Addr scattered(Addr line)
{
    return line ^ (line >> 13 & 0x7f) * LINES_IN_PAGE ^ (line >> 10 & 7) * LINES_IN_PAGE;
}

static ULong outer_latency(struct timing *core, Addr line)
{
    if (!cache_misses(&core->l2, scattered(line)))
        return L2_LATENCY;
    return cache_misses(&core->llc, scattered(line)) ? MEMORY_LATENCY : LLC_LATENCY;
}

static Bool misses_tlb(struct timing *core, Addr page)
{
    UInt *entry = &core->tlb[(page ^ page / TLB_ENTRIES) % TLB_ENTRIES];
    Bool is_miss = *entry != (UInt)page;

    *entry = (UInt)page;
    return is_miss;
}

static ULong *first_free(ULong *slots, UInt count)
{
    ULong least = ~0ULL;

#pragma GCC unroll 24
    for (UInt i = 0; i < count; i++)
        least = VG_MIN(least, slots[i] * 32 + i);
    return &slots[least % 32];
}

/* Returns when the line arrives. Lines from L2 come too soon to run out of slots. */
static inline __attribute__((always_inline)) ULong fetch(struct timing *core, Addr line, ULong when,
                                                         ULong *slots, UInt count)
{
    ULong latency = outer_latency(core, line);
    ULong walk = misses_tlb(core, line / LINES_IN_PAGE) ? WALK_LATENCY : 0;
    ULong *bank_free = &core->l1[line % L1_SETS].bank_free;
    ULong soonest = core->l2_free = later(core->l2_free, core->front) + L2_INTERVAL;
    ULong *slot;

    soonest = later(soonest, *bank_free = later(*bank_free, core->front) + SET_INTERVAL);
    if (shares_llc)
        directory_share(&directory, line);
    if (latency == L2_LATENCY)
        return later(soonest, when + latency + walk);
    if (latency == MEMORY_LATENCY)
        soonest = later(soonest, core->memory_free =
                                     later(core->memory_free, core->front) + MEMORY_INTERVAL);
    slot = first_free(slots, count);
    return *slot = later(soonest, later(when, *slot) + latency + walk);
}

/* Lines are evicted here in program order, but a real core runs ahead, and all its loads of a line
 * that is on its way wait for that one. Without this, nine lines that take turns in one set, as in
 * a blocked matrix product, would miss at every access. */
static ULong fetch_on_demand(struct timing *core, Addr line, ULong when)
{
    struct fill *fill = &core->fills[line * SPREAD >> (64 - FILL_BITS)];

    if (fill->line != line || fill->arrival <= core->front)
        *fill = (struct fill){line, fetch(core, line, when, core->miss_slots, MISS_SLOTS)};
    return fill->arrival;
}

static UInt oldest_way(const struct l1_set *set)
{
    const ULong *uses = set->last_uses;

    return VG_MIN(VG_MIN(VG_MIN(uses[0], uses[1]), VG_MIN(uses[2], uses[3])),
                  VG_MIN(VG_MIN(uses[4], uses[5]), VG_MIN(uses[6], uses[7]))) %
           L1_WAYS;
}

/* A bit for the way that has it, used or not. */
static UInt ways_with(const struct l1_set *set, Addr line)
{
    return match_eight(set->tags, l1_tag(line)) | match_eight(set->tags, l1_tag(line) | 1);
}

/* A prefetch never faults. */
static void prefetch(struct timing *core, Addr address, ULong when, Bool is_of_stream)
{
    Addr line = address >> LINE_BITS;
    struct l1_set *set = &core->l1[line % L1_SETS];
    UInt way = oldest_way(set);

    if (ways_with(set, line) || !page_is_present(address))
        return;
    set->tags[way] = l1_tag(line) | is_of_stream;
    set->arrivals[way] = is_of_stream
                             ? fetch(core, line, when, core->prefetch_slots, PREFETCH_SLOTS)
                             : fetch_on_demand(core, line, when);
    use_way(core, set, way);
}

void memory_prefetch(struct timing *core, Addr address, ULong when)
{
    prefetch(core, address, when, False);
}

static void run_ahead(struct timing *core, Addr address, ULong when)
{
    struct stream *stream = streams_follow(&core->streams, address);

    for (UInt i = 0; stream && i < PREFETCHES_AT_ONCE && stream->lead < PREFETCH_DISTANCE; i++)
        prefetch(core, address + (Addr)(++stream->lead * stream->stride), when, True);
}

/* All waits for the kernel, which leaves a page that it has cleared in the caches. */
static ULong take_fault(struct timing *core, Addr address, ULong when)
{
    Addr first = address >> PAGE_BITS << (PAGE_BITS - LINE_BITS);
    Bool is_cleared = page_fault(address);

    for (Addr line = first; is_cleared && line < first + LINES_IN_PAGE; line++)
        outer_latency(core, line);
    return core->front = later(later(core->front, core->retired), when) + FIRST_TOUCH;
}

/* Streams learn from misses, and from the first use of what they have prefetched. */
ULong memory_search(struct timing *core, Addr address, ULong when)
{
    Addr line = address >> LINE_BITS;
    struct l1_set *set = &core->l1[line % L1_SETS];
    UInt prefetched = match_eight(set->tags, l1_tag(line) | 1);
    UInt way = prefetched ? (UInt)__builtin_ctz(prefetched) : oldest_way(set);
    ULong arrival;

    if (!prefetched) {
        when = page_is_present(address) ? when : take_fault(core, address, when);
        set->arrivals[way] = fetch_on_demand(core, line, when);
    }
    set->tags[way] = l1_tag(line);
    arrival = use_way(core, set, way);
    run_ahead(core, address, when);
    return arrival;
}

/* Fetch runs ahead of dispatch, which hides half of a miss. Returns the other. */
ULong memory_fetch_code(struct timing *core, Addr first_line, Addr last_line)
{
    ULong ticks = 0;

    for (Addr line = first_line; line <= last_line; line++) {
        core->latest_code[line % L1_SETS] = line;
        ticks += cache_misses(&core->code, line) ? outer_latency(core, line) / 2 : 0;
    }
    return ticks;
}

static void drop_private_line(struct timing *core, Addr line)
{
    struct l1_set *set = &core->l1[line % L1_SETS];

    if (ways_with(set, line))
        drop_way(set, (UInt)__builtin_ctz(ways_with(set, line)));
    cache_drop(&core->l2, scattered(line));
}

void memory_take_line(Addr line)
{
    if (directory_take(&directory, line, running_core))
        return;
    for (struct core *other = all_cores; other; other = other->next) {
        if (other != running_core && other->timing)
            drop_private_line(other->timing, line);
    }
}

/* A size of 0, or one far larger than the caches, empties them. */
void timing_flush(struct timing *core, Addr start, SizeT size)
{
    if (size > 0 && size < 1 << 28) {
        for (Addr line = start >> LINE_BITS; line <= (start + size - 1) >> LINE_BITS; line++) {
            drop_private_line(core, line);
            cache_drop(&core->llc, scattered(line));
        }
        return;
    }
    empty_l1(core);
    VG_(memset)(core->latest_code, 0, sizeof core->latest_code);
    cache_empty(&core->code);
    cache_empty(&core->l2);
    cache_empty(&core->llc);
}

void timing_lose_memory(struct timing *core, Addr start, SizeT size)
{
    for (UInt i = 0; i < L1_SETS * L1_WAYS; i++) {
        struct l1_set *set = &core->l1[i / L1_WAYS];
        Addr line = ((Addr)set->tags[i % L1_WAYS] / 2 - 1) * L1_SETS + i / L1_WAYS;

        if ((line << LINE_BITS) - start < size)
            drop_way(set, i % L1_WAYS);
    }
}
