/* Tries this process's own counters. Only the header's counter sets are compiled in: its regions
 * would make the command write a report of its own. */
#include "chase.h"
#include "internal.h"

#include <pmc_impl/counters/inspect.h>
#include <pmc_impl/counters/standalone.h>
#include <pmc_impl/sys/caches.h>

enum {
    TURNS = 500000,
    READS = 200,
    ATTEMPTS = 7
};

static struct pmc_counters set;

static uint64_t least_count_of_loop(void)
{
    uint64_t least = UINT64_MAX;

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct pmc_reading before;
        struct pmc_reading after;
        struct pmc_delta delta = {0};

        pmc_counters_read(&set, &before);
        pmci_arch_spin(TURNS);
        pmc_counters_read(&set, &after);
        if (pmc_counters_delta(&set, &before, &after, &delta) == 0 &&
            delta.counts[0].status == PMC_EXACT)
            least = pmci_min(least, delta.counts[0].value);
    }
    return least;
}

struct probe probe_counters(void)
{
    struct probe probe = {.error = pmc_counters_open(&set, "instructions", 0),
                          .expected = (uint64_t)TURNS * PMCI_ARCH_SPIN_LENGTH};

    if (probe.error) {
        probe.reason = pmci_counters_reason(&set);
        return probe;
    }
    probe.counted = least_count_of_loop();
    probe.reads_in_user_space = pmci_counters_were_read_by_page(&set);
    if (probe.counted == UINT64_MAX)
        probe.reason = PMCI_WHY_NEVER_RAN;
    else if (probe.counted == 0)
        probe.reason = PMCI_WHY_DEAD;
    else if (pmci_loop_is_miscounted(probe.counted, probe.expected))
        probe.reason = PMCI_WHY_MISCOUNTED;
    pmc_counters_close(&set);
    return probe;
}

unsigned probe_events(struct pmci_event *events, unsigned count)
{
    return pmci_events_probe(&set, events, count);
}

/* Negative if it was not counted. */
static double count_a_step(size_t size)
{
    const size_t steps = 200000;
    struct arena memory = arena_new(size);
    void **at = memory.start ? chase(ring_new(memory.start, size), size / LINE) : NULL;
    struct pmc_reading before;
    struct pmc_reading after;
    struct pmc_delta delta = {0};

    if (!at)
        return -1;
    pmc_counters_read(&set, &before);
    PMC_KEEP(chase(at, steps));
    pmc_counters_read(&set, &after);
    arena_free(memory);
    pmc_counters_delta(&set, &before, &after, &delta);
    return delta.size && delta.counts[0].status <= PMC_SCALED
               ? (double)delta.counts[0].value / (double)steps
               : -1;
}

/* A share of the last level may be all that a core gets, so "inside" is no more than L2. */
struct chase_probe probe_chase(const char *event, enum pmc_cache level)
{
    size_t size = (size_t)pmci_cache_size(level);
    struct chase_probe probe = {0};

    if (pmc_counters_open(&set, event, 0) < 0)
        return (struct chase_probe){.reason = pmci_counters_reason(&set)};
    if (size == 0 || size > 256 << 20) {
        probe.reason = "it is not checked, as the cache's size is unknown or over 256 MiB";
    } else {
        probe.inside = count_a_step((size_t)pmci_min(size / 4, pmci_cache_size(PMC_L2)));
        probe.beyond = count_a_step(size * 4);
        probe.reason =
            probe.inside < 0 || probe.beyond < 0 ? "the chase could not be counted" : NULL;
    }
    pmc_counters_close(&set);
    return probe;
}

double time_a_read(const char *events, bool by_system_call)
{
    uint64_t least = UINT64_MAX;

    if (pmc_counters_open(&set, events, 0) < 0)
        return -1;
    if (by_system_call)
        pmci_counters_unmap(&set);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t start = pmci_sys_now();
        struct pmc_reading reading;

        for (int i = 0; i < READS; i++)
            pmc_counters_read(&set, &reading);
        least = pmci_min(least, pmci_sys_now() - start);
    }
    pmc_counters_close(&set);
    return (double)least / READS;
}
