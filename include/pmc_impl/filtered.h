/* Finds events that open, run and stay at 0. A hypervisor's event filter does that, and nothing in
 * the guest says so. The only test is to cause the event, and see whether it was counted. */
#ifndef PMCI_FILTERED_H
#define PMCI_FILTERED_H

#include "event_names.h"

enum {
    PMCI_PROVOKED_LINES = 32,
    PMCI_PROVOCATIONS = 8,      /* an event that works has counted after the first */
    PMCI_PROVOCATIONS_NS = 1000 /* they cannot all have run on the PMU in less */
};

#define PMCI_WHY_FILTERED                                                                          \
    "the counter opens but would count nothing: it stayed at 0 in a loop that causes this event. " \
    "A hypervisor filters it, as EC2 does below a full socket; use a larger or bare-metal "        \
    "instance"

/* A new page misses the TLB, a flushed line misses every cache, and the branch cannot be learnt.
 * Returns 0 if there is no memory for it. */
static int pmci_provoke_events(uint64_t *random)
{
    const size_t size = (size_t)PMCI_PROVOKED_LINES * PMCI_CACHE_LINE;
    volatile char *lines = (volatile char *)pmci_sys_map(size);

    if (!lines)
        return 0;
    lines[0] = lines[1];
    for (size_t at = 0; at < size; at += PMCI_CACHE_LINE)
        pmci_arch_flush((const void *)(uintptr_t)&lines[at]);
    pmci_arch_await_flushes();
    for (unsigned i = 0; i < PMCI_PROVOKED_LINES; i++) {
        volatile char *line = &lines[(size_t)i * 13 % PMCI_PROVOKED_LINES * PMCI_CACHE_LINE];

        *random = *random * UINT64_C(6364136223846793005) + 1;
        if (*random >> 63)
            *line = 1;
        else
            PMC_KEEP(*line);
    }
    pmci_arch_await_flushes();
    pmci_sys_unmap(lines, size);
    return 1;
}

/* Whether that loop is sure to cause it. Nothing is known of a code of the user's own. */
static int pmci_event_is_provoked(const struct pmci_event *event)
{
    const struct pmci_code *code = &event->codes[pmci_first_kind(event->kinds)];
    uint64_t cache = code->config[0] & 0xff;
    int is_prefetch = (code->config[0] >> 8 & 0xff) > 1;

    if (event->flags & (PMCI_ATTR_EXCLUDE_USER | PMCI_ATTR_EXCLUDE_HOST))
        return 0;
    if (code->type == PMCI_TYPE_CACHE)
        return (cache == PMCI_L1D || cache == PMCI_LLC || cache == PMCI_DTLB) && !is_prefetch;
    return event->role != PMCI_NO_ROLE && event->role != PMCI_SIM_INSTRUCTIONS &&
           event->role != PMCI_CYCLES && event->role != PMCI_SIM_L1I_MISSES;
}

/* Runs an event's copies through the loop. An event that gets no counter is given the benefit. */
static int pmci_copies_stay_at_zero(const int *descriptors, unsigned kinds)
{
    uint64_t random = 1;
    uint64_t running = 0;

    PMCI_EACH_KIND(kind, kinds)
        pmci_sys_perf_switch(descriptors[kind], 1);
    for (int round = 0; round < PMCI_PROVOCATIONS; round++) {
        if (!pmci_provoke_events(&random))
            return 0;
        running = 0;
        PMCI_EACH_KIND(kind, kinds) {
            struct pmci_group_data data;

            if (pmci_sys_perf_read(descriptors[kind], &data, sizeof data) <= 0 ||
                data.values[0] > 0)
                return 0;
            running += data.running;
        }
    }
    return running >= PMCI_PROVOCATIONS_NS;
}

/* Valgrind does not flush. */
static void pmci_event_refuse_if_filtered(struct pmci_event *event)
{
    int descriptors[PMCI_MAX_KINDS];

    if (!PMCI_ARCH_CAN_FLUSH || !pmci_event_is_provoked(event) || pmci_sys_under_valgrind() ||
        pmci_event_open_copies(event, NULL, PMCI_ATTR_PINNED, descriptors) < 0)
        return;
    if (pmci_copies_stay_at_zero(descriptors, event->kinds)) {
        event->error = -ENODATA;
        event->reason = PMCI_WHY_FILTERED;
    }
    PMCI_EACH_KIND(kind, event->kinds)
        pmci_sys_perf_close(descriptors[kind]);
}

#endif
