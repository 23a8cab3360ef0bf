/* The layout of a counter set, and its inline read. This continues pmc.h, and needs its names. */
#ifndef PMCI_READ_H
#define PMCI_READ_H

#include "page.h"

enum {
    PMCI_MAX_KINDS = 4, /* of core, each with a PMU of its own */
    PMCI_NAME_SIZE = 128
};

/* Nanoseconds that a hardware group was enabled, and of those, was off the PMU. */
struct pmci_times {
    uint64_t enabled, missed;
};

/* Values are kept by column: hardware events group by group, software events, then the clock. */
struct pmc_reading {
    uint32_t failed; /* a bit for each column that could not be read */
    uint32_t stop;   /* 0 if the set was enabled; or else the number of that stop */
    uint64_t values[PMC_MAX_EVENTS];
    struct pmci_times times[PMC_MAX_EVENTS]; /* by group */
};

/* An event as one kind of core knows it. */
struct pmci_code {
    uint64_t config[3];
    uint32_t type;
    uint32_t factor;     /* if not 0, its count is multiplied by this; such an event takes read() */
    const char *meaning; /* NULL if it is the user's own code */
};

struct pmci_event {
    char name[PMCI_NAME_SIZE];
    struct pmci_code codes[PMCI_MAX_KINDS];
    unsigned kinds;  /* a bit for each code in use */
    uint64_t flags;  /* the attr's */
    unsigned traits; /* enum pmci_trait */
    unsigned role;   /* enum pmci_role */
    unsigned bundle; /* events that share it must share a group */
    unsigned group;
    double scale;
    char unit[32];
    int source;         /* enum pmci_source */
    int error;          /* a negative errno if the event is unavailable */
    const char *reason; /* and a sentence that says why */
};

/* Events that are on the PMU together. The kernel has a copy of them for each kind of core. */
struct pmci_group {
    unsigned first, size;   /* in columns */
    unsigned kinds, traits; /* as its events have them */
    int mapped, is_on, was_on, is_pinned;
    struct pmci_times latest;      /* as the kernel gave them */
    struct pmci_times skipped;     /* subtracted from every reading */
    uint64_t contended_until;      /* enabled time; till then, expect to lose the PMU again */
    uint64_t gaps[PMCI_MAX_KINDS]; /* each copy's enabled less its running time, as last read() */
    uint64_t lag;                  /* how much longer the first copy has been off than the others */
};

/* Nanoseconds as a straight line through the CPU's ticks; see pmc_impl/counters/clock.h. */
struct pmci_clock {
    uint64_t tick, ns; /* a point on the line */
    uint64_t rate;     /* ns a tick, with 32 fraction bits */
    uint64_t reach;    /* ticks for which the line holds */
    uint64_t origin_tick, origin_ns;
    int has_ticks;
};

/* An event is an entry of the user's list. A column is a place in a reading, which only the events
 * that opened have; `column_of` leads from one to the other. Only the owner changes a set, and only
 * while `updating` is set. */
struct pmc_counters {
    struct pmci_slot slots[PMC_MAX_EVENTS];
    uintptr_t inline_owner;  /* `owner` while the slots alone make a reading; otherwise 0 */
    uintptr_t further_slots; /* in use, after the first */
    struct pmci_times times; /* the first group's */
    struct pmci_clock clock;

    uintptr_t owner;     /* the token of the thread that is counted; 0 if the set is closed */
    unsigned long forks; /* pmci_forks when it was opened */
    unsigned columns, hardware_columns, group_count;
    int has_clock;
    unsigned read_methods; /* enum pmci_read_method: how the hardware has been read */
    uint32_t stops, disabled;
    uint64_t stopped_at;
    volatile int updating; /* keeps a signal handler's read away from the decoded state */
    struct pmci_group software, groups[PMC_MAX_EVENTS];
    unsigned char group_of[PMC_MAX_EVENTS];  /* by hardware column */
    uint64_t skipped_values[PMC_MAX_EVENTS]; /* subtracted from every reading */
    struct {
        int descriptor;
        unsigned factor;
        uint64_t id;
        const volatile struct pmci_page *page;
    } handles[PMC_MAX_EVENTS][PMCI_MAX_KINDS];

    unsigned size;
    struct pmci_event events[PMC_MAX_EVENTS];
    unsigned char column_of[PMC_MAX_EVENTS]; /* for the events that opened */
    char error[512];
};

PMCI_STATIC_ASSERT(PMC_MAX_EVENTS <= 32, "masks of columns and groups have 32 bits");
PMCI_STATIC_ASSERT(sizeof(void *) != 8 ||
                       (sizeof(struct pmc_counters) == 21328 && sizeof(struct pmc_reading) == 776 &&
                        sizeof(struct pmc_delta) == 2312),
                   "a new layout needs a new number in PMCI_SET_SYMBOL");

/* Unique to each thread that has opened a set, and changed by a fork. Never 0. */
extern __thread uintptr_t pmci_thread_token PMCI_SET_SYMBOL(pmci_thread_token);

PMCI_API int pmci_counters_read_slowly(struct pmc_counters *set, struct pmc_reading *out)
    PMCI_SET_SYMBOL(pmci_counters_read_slowly);

/* Reads a slot and the `further` ones after it. Each page has a lock of its own, and each is
 * checked. A switch of tasks moves them all, so if the last check passes, the times held. */
PMCI_INLINE int pmci_slots_read(const struct pmci_slot *slot, const uintptr_t *further,
                                uint64_t *values)
{
    if (PMCI_UNLIKELY(!pmci_slot_read(slot, PMCI_FIRST_READ, values)))
        return 0;
    for (uintptr_t left = *further; left > 0; left--) {
        if (PMCI_UNLIKELY(!pmci_slot_read(++slot, PMCI_LATER_READ, ++values)))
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
    out->times[0] = set->times;
    out->failed = 0;
    out->stop = 0;
    if (PMCI_UNLIKELY(!pmci_slots_read(set->slots, &set->further_slots, out->values)))
        return pmci_counters_read_slowly(set, out);
    return 0;
}

#endif
