/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Works the trace off through the running thread's models. */
#include "vpmu.h"

ULong trace[TRACE_LENGTH + BLOCK_ENTRIES];
ULong *trace_end = trace;
ULong counts[COUNTERS];

static void go_beyond_l1(const struct core *core, ULong line)
{
    if (!core->caches[L2].tags || !cache_misses(&core->caches[L2], line))
        return;
    counts[PMCI_SIM_L2_MISSES]++;
    if (core->caches[LLC].tags && cache_misses(&core->caches[LLC], line))
        counts[PMCI_SIM_LLC_MISSES]++;
}

static inline void touch_data(const struct core *core, Addr first, Addr last)
{
    if (core->caches[L1D].tags) {
        for (ULong line = first >> line_bits; line <= last >> line_bits; line++) {
            if (UNLIKELY(cache_misses(&core->caches[L1D], line))) {
                counts[PMCI_SIM_L1D_MISSES]++;
                go_beyond_l1(core, line);
            }
        }
    }
    if (UNLIKELY(core->caches[DTLB].tags)) {
        for (ULong page = first >> PAGE_BITS; page <= last >> PAGE_BITS; page++)
            counts[PMCI_SIM_DTLB_MISSES] += cache_misses(&core->caches[DTLB], page);
    }
}

static inline void fetch(const struct core *core, Addr address)
{
    if (UNLIKELY(cache_misses(&core->caches[L1I], address >> line_bits))) {
        counts[PMCI_SIM_L1I_MISSES]++;
        go_beyond_l1(core, address >> line_bits);
    }
}

static enum trace_kind kind_of(ULong entry)
{
    return (enum trace_kind)(entry & ((1U << SIZE_SHIFT) - 1));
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
    } else if (kind_of(entry) != TRACE_NOTHING) {
        counts[PMCI_SIM_BRANCHES]++;
        core->last_branch = kind_of(entry) == TRACE_CERTAIN ? 0 : entry;
    }
}

static void derive_counts(void)
{
    counts[PMCI_SIM_L1D_ACCESSES] = counts[PMCI_SIM_LOADS] + counts[PMCI_SIM_STORES];
    counts[PMCI_SIM_L1I_ACCESSES] = counts[PMCI_SIM_INSTRUCTIONS];
    counts[PMCI_SIM_L2_ACCESSES] = counts[PMCI_SIM_L1D_MISSES] + counts[PMCI_SIM_L1I_MISSES];
    counts[PMCI_SIM_LLC_ACCESSES] = counts[PMCI_SIM_L2_MISSES];
}

void trace_drain(void)
{
    struct core *core = running_core;
    const ULong *end = trace_end;
    ULong accesses = 0;
    ULong stores = 0;

    for (const ULong *next = trace; next < end; next++) {
        ULong entry = *next;
        Addr address = entry >> ADDRESS_SHIFT;

        if (LIKELY(kind_of(entry) <= TRACE_STORE)) {
            accesses++;
            stores += kind_of(entry);
            touch_data(core, address, address + ((UShort)entry >> SIZE_SHIFT) - 1);
        } else if (kind_of(entry) == TRACE_FETCH) {
            fetch(core, address);
        } else {
            follow_control(core, entry);
        }
    }
    trace_end = trace;
    counts[PMCI_SIM_LOADS] += accesses - stores;
    counts[PMCI_SIM_STORES] += stores;
    derive_counts();
}
