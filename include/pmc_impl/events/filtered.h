/* Finds events that open, run and stay at 0. A hypervisor's event filter does that, and nothing in
 * the guest says so. The only test is to cause the event, and see whether it was counted. */
#ifndef PMCI_EVENTS_FILTERED_H
#define PMCI_EVENTS_FILTERED_H

#include "cpu_table.h"

enum {
    PMCI_TEST_LINES = 32,
    PMCI_TEST_ROUNDS = 8,     /* an event that works has counted after the first */
    PMCI_TEST_LEAST_NS = 1000 /* they cannot all have run on the PMU in less */
};

#define PMCI_WHY_FILTERED                                                                          \
    "the counter opens but would count nothing: it stayed at 0 in a loop that causes this event. " \
    "A hypervisor filters it, as EC2 does below a full socket; use a larger or bare-metal "        \
    "instance"

/* A new page misses the TLB, a flushed line misses every cache, and the branch cannot be learnt.
 * Returns 0 if there is no memory for it. */
static int pmci_cause_events(uint64_t *random)
{
    const size_t size = (size_t)PMCI_TEST_LINES * PMCI_CACHE_LINE;
    volatile char *lines = (volatile char *)pmci_sys_map(size);

    if (!lines)
        return 0;
    lines[0] = lines[1];
    for (size_t at = 0; at < size; at += PMCI_CACHE_LINE)
        pmci_arch_flush((const void *)(uintptr_t)&lines[at]);
    pmci_arch_await_flushes();
    for (unsigned i = 0; i < PMCI_TEST_LINES; i++) {
        volatile char *line = &lines[(size_t)i * 13 % PMCI_TEST_LINES * PMCI_CACHE_LINE];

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

static int pmci_role_is_testable(unsigned role)
{
    return role != PMCI_NO_ROLE && role != PMCI_SIM_INSTRUCTIONS && role != PMCI_CYCLES &&
           role != PMCI_SIM_L1I_MISSES;
}

/* A code is known by pmc's own table, or as one of a P-core's retired loads that miss. */
static int pmci_code_is_testable(const struct pmci_code *code, unsigned core)
{
    uint64_t config = code->config[0];
    uint64_t cache = config & 0xff;
    int is_known =
        core & PMCI_P_CORES && (config == 0x08d1 || config == 0x10d1 || config == 0x20d1);

    if (code->type == PMCI_TYPE_CACHE) /* of loads or stores */
        return (cache == PMCI_L1D || cache == PMCI_LLC || cache == PMCI_DTLB) &&
               (config >> 8 & 0xff) <= 1;
    for (size_t i = 0; i < PMCI_LENGTH(pmci_event_table); i++) {
        const struct pmci_table_row *row = &pmci_event_table[i];

        is_known |= row->cores & core && row->config == config && pmci_role_is_testable(row->role);
    }
    return is_known && config != 0 && code->type >= PMCI_TYPE_RAW;
}

/* Whether that loop is sure to cause it. */
static int pmci_event_is_testable(const struct pmci_event *event, const struct pmci_cores *cores)
{
    int is_known = !(event->traits & PMCI_OFF_CORE);

    if (event->flags & (PMCI_ATTR_EXCLUDE_USER | PMCI_ATTR_EXCLUDE_HOST))
        return 0;
    if (event->role != PMCI_NO_ROLE)
        return pmci_role_is_testable(event->role);
    PMCI_EACH_KIND(kind, event->kinds)
        is_known &= pmci_code_is_testable(&event->codes[kind], pmci_core_of(cores, kind));
    return is_known;
}

/* Runs an event's copies through the loop. One that gets no counter is taken to work. */
static int pmci_copies_stay_at_zero(const int *descriptors, unsigned kinds)
{
    uint64_t random = 1;
    uint64_t running = 0;

    PMCI_EACH_KIND(kind, kinds)
        pmci_sys_perf_switch(descriptors[kind], 1);
    for (int round = 0; round < PMCI_TEST_ROUNDS; round++) {
        if (!pmci_cause_events(&random))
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
    return running >= PMCI_TEST_LEAST_NS;
}

/* Not under Valgrind, which ignores the flushes. */
static void pmci_event_refuse_if_filtered(struct pmci_event *event)
{
    int descriptors[PMCI_MAX_KINDS];

    if (!PMCI_ARCH_CAN_FLUSH || !(event->traits & PMCI_TESTABLE) || pmci_sys_under_valgrind() ||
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
