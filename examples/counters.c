/* Looks at the same work through one set of events, and then through another, with no regions.
 *
 *     cc -O2 -Iinclude examples/counters.c -o counters
 *     ./counters
 */
#define PMC_COUNTERS_ONLY
#define PMC_IMPLEMENTATION
#include <pmc.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_SIZE = 64 << 20
};

static void fill_a_new_buffer(void)
{
    char *buffer = malloc(BUFFER_SIZE);

    if (buffer)
        memset(buffer, 1, BUFFER_SIZE);
    PMC_KEEP(buffer);
    free(buffer);
}

static void measure(struct pmc_counters *set)
{
    struct pmc_reading before;
    struct pmc_reading after;
    struct pmc_delta delta;

    pmc_counters_enable(set);
    pmc_counters_read(set, &before);
    fill_a_new_buffer();
    pmc_counters_read(set, &after);
    pmc_counters_disable(set);

    pmc_counters_delta(set, &before, &after, &delta);
    for (unsigned i = 0; i < delta.size; i++) {
        const struct pmc_count *count = &delta.counts[i];

        if (count->status == PMC_EXACT)
            printf("%-14s %" PRIu64 "\n", count->event, count->value);
        else if (count->status == PMC_SCALED)
            printf("%-14s about %" PRIu64 "\n", count->event, count->value);
        else
            printf("%-14s %s\n", count->event, count->reason);
    }
}

int main(void)
{
    static const char *const lists[] = {"time,instructions,cycles", "page-faults,cache-misses"};
    struct pmc_counters sets[2];

    for (int i = 0; i < 2; i++) {
        if (pmc_counters_open(&sets[i], lists[i], PMC_OPEN_PARTIAL | PMC_OPEN_DISABLED) < 0)
            fprintf(stderr, "counters: %s\n", pmc_counters_error(&sets[i]));
    }
    for (int i = 0; i < 2; i++)
        measure(&sets[i]);
    for (int i = 0; i < 2; i++)
        pmc_counters_close(&sets[i]);
    return EXIT_SUCCESS;
}
