/* The layout of a counter set, and its inline read. This continues pmc.h, and needs its names. */
#ifndef PMCI_READ_H
#define PMCI_READ_H

#include "page.h"

/* Nanoseconds that the hardware group was enabled, and of those, was off the PMU. */
struct pmci_times {
    uint64_t enabled, missed;
};

/* Values are kept by column: hardware events, then software events, then the clock. */
struct pmc_reading {
    struct pmci_times times;
    uint32_t failed; /* a bit for each column that could not be read */
    uint32_t stop;   /* which of the set's disabled spells this falls in; 0 if enabled */
    uint64_t values[PMC_MAX_EVENTS];
};

struct pmci_event {
    char name[64];
    uint64_t config;
    uint32_t type;
    int source;         /* enum pmci_source */
    int error;          /* a negative errno if the event is unavailable */
    const char *reason; /* and a sentence that says why */
};

struct pmci_group {
    unsigned first, size; /* in columns */
};

/* Nanoseconds as a straight line through the CPU's ticks; see pmc_impl/clock.h. */
struct pmci_clock {
    uint64_t tick, ns; /* a point on the line */
    uint64_t rate;     /* ns a tick, with 32 fraction bits */
    uint64_t reach;    /* ticks for which the line holds */
    uint64_t origin_tick, origin_ns;
    int has_ticks;
};

struct pmc_counters {
    uintptr_t inline_owner;  /* `owner` while the slots alone make a reading; otherwise 0 */
    uintptr_t further_slots; /* in use, after the first */
    struct pmci_times times;
    struct pmci_clock clock;
    struct pmci_slot slots[PMC_MAX_EVENTS];

    uintptr_t owner;     /* the token of the thread that is counted; 0 if the set is closed */
    unsigned long forks; /* how many forks had led to the process that opened it */
    struct pmci_group hardware, software;
    unsigned columns;
    int has_clock, mapped, mixed_cores;
    unsigned paths; /* enum pmci_path: how the hardware group has been read */
    uint32_t stops, disabled;
    uint64_t stopped_at;
    volatile int updating;     /* keeps a signal handler's read away from the decoded state */
    struct pmci_times latest;  /* as the kernel gave them */
    uint64_t contended_until;  /* enabled time; till then, expect to lose the PMU again */
    struct pmci_times skipped; /* subtracted from every reading, as are: */
    uint64_t skipped_values[PMC_MAX_EVENTS];
    int descriptors[PMC_MAX_EVENTS];
    uint64_t ids[PMC_MAX_EVENTS];

    unsigned size;
    struct pmci_event events[PMC_MAX_EVENTS];
    unsigned char column_of[PMC_MAX_EVENTS]; /* for the events that opened */
    char error[512];
};

/* Unique to each thread that has opened a set, and changed by a fork. Never 0. */
extern __thread uintptr_t pmci_thread_token;

PMCI_API int pmci_counters_read_slowly(struct pmc_counters *set, struct pmc_reading *out);

/* Each page has a lock of its own, and each is checked. A switch of tasks moves them all, so if
 * the last check passes, the set's times held throughout. */
PMCI_INLINE int pmci_slots_read(const struct pmc_counters *set, uint64_t *values)
{
    const struct pmci_slot *slot = set->slots;

    pmci_arch_fence();
    if (PMCI_UNLIKELY(!pmci_slot_read(slot, values)))
        return 0;
    for (uintptr_t left = set->further_slots; left > 0; left--) {
        if (PMCI_UNLIKELY(!pmci_slot_read(++slot, ++values)))
            return 0;
    }
    pmci_arch_fence();
    return 1;
}

PMCI_INLINE int pmc_counters_read(struct pmc_counters *set, struct pmc_reading *out)
{
    /* Another thread would read its own CPU's counters, and a forked child has no pages. */
    if (PMCI_UNLIKELY(__atomic_load_n(&set->inline_owner, __ATOMIC_RELAXED) != pmci_thread_token))
        return pmci_counters_read_slowly(set, out);
    out->times = set->times;
    out->failed = 0;
    out->stop = 0;
    if (PMCI_UNLIKELY(!pmci_slots_read(set, out->values)))
        return pmci_counters_read_slowly(set, out);
    return 0;
}

#endif
