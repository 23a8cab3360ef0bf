/* Walks each size in each pattern, and counts. */
#include "../../tools/pmc/measure/chase.h"
#include "sweep.h"

#include <pmc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ACCESSES = 1 << 17, /* at least, in each measurement */
    ATTEMPTS = 3,
    ROUNDS = 3, /* over all sizes, so that a busy spell of the machine spoils none for good */
    STRIDE_LINES = 4
};

/* Each returns how many accesses it made. The other two patterns go in whole laps. */

static size_t walk_chase(char *memory, size_t size, size_t least)
{
    static void **at;

    at = chase(least == 0 ? ring_new(memory, size) : at, least == 0 ? size / LINE : least);
    return least;
}

/* Every fourth line, and then those in between, so that the whole size is used. */
static size_t walk_stride(char *memory, size_t size, size_t least)
{
    size_t accesses = 0;

    do {
        for (size_t first = 0; first < STRIDE_LINES * LINE; first += LINE) {
#pragma GCC unroll 8
            for (size_t at = first; at < size; at += STRIDE_LINES * LINE)
                (void)*(volatile uint64_t *)(memory + at);
        }
        accesses += size / LINE;
    } while (accesses < least);
    return accesses;
}

static size_t walk_stream(char *memory, size_t size, size_t least)
{
    size_t accesses = 0;

    do {
#pragma GCC unroll 8
        for (size_t at = 0; at < size; at += sizeof(uint64_t))
            (void)*(volatile uint64_t *)(memory + at);
        accesses += size / sizeof(uint64_t);
    } while (accesses < least);
    return accesses;
}

static void keep_least(double *least, struct pmc_count count, size_t accesses)
{
    double value = (double)count.value / (double)accesses;

    if (count.status == PMC_EXACT && (*least < 0 || value < *least))
        *least = value;
}

/* The first walk warms up. The simulator gives the same every time. */
static void measure_one(struct pmc_counters *set, enum pattern pattern, char *memory, size_t size,
                        struct cost *cost, bool *is_simulated)
{
    static size_t (*const walks[PATTERNS])(char *, size_t, size_t) = {walk_chase, walk_stride,
                                                                      walk_stream};

    walks[pattern](memory, size, 0);
    for (int attempt = 0; attempt < (*is_simulated ? 1 : ATTEMPTS); attempt++) {
        struct pmc_reading before;
        struct pmc_reading after;
        struct pmc_delta delta;
        size_t accesses;

        pmc_counters_read(set, &before);
        accesses = walks[pattern](memory, size, ACCESSES);
        pmc_counters_read(set, &after);
        pmc_counters_delta(set, &before, &after, &delta);
        keep_least(&cost->ns, delta.counts[0], accesses);
        for (int level = 0; level < LEVELS; level++)
            keep_least(&cost->misses[level], delta.counts[1 + level], accesses);
        *is_simulated = delta.counts[1].simulated;
    }
}

static bool has_huge_pages(void)
{
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    bool found = false;
    char line[128];

    while (file && fgets(line, sizeof line, file))
        found |= strstr(line, "AnonHugePages:") && strtoul(strchr(line, ':') + 1, NULL, 10) > 0;
    if (file)
        fclose(file);
    return found;
}

static void measure_round(struct sweep *sweep, struct pmc_counters *set, char *memory, int round)
{
    for (size_t i = 0; i < sweep->count; i++) {
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "\033[K%s %s, %zu of %zu in round %d\r",
                    sweep->is_simulated ? "simulating" : "measuring", size_text(sweep->sizes[i]),
                    i + 1, sweep->count, round + 1);
        for (enum pattern pattern = CHASE; pattern < PATTERNS; pattern++) {
            struct cost *cost = &sweep->costs[pattern][i];

            if (round == 0)
                *cost = (struct cost){-1, {-1, -1, -1}};
            measure_one(set, pattern, memory, sweep->sizes[i], cost, &sweep->is_simulated);
        }
    }
}

bool measure_sweep(struct sweep *sweep)
{
    static struct pmc_counters set;
    struct arena arena = arena_new(sweep->sizes[sweep->count - 1]);
    bool has_misses = false;

    if (!arena.start ||
        pmc_counters_open(&set, "time,l1d-misses,l2-misses,llc-misses", PMC_OPEN_PARTIAL) < 0) {
        fprintf(stderr, "sweep: %s\n",
                arena.start ? pmc_counters_error(&set) : "out of memory; lower --max-size");
        exit(EXIT_FAILURE);
    }
    for (int round = 0; round < (sweep->is_simulated ? 1 : ROUNDS); round++)
        measure_round(sweep, &set, arena.start, round);
    fputs(isatty(STDERR_FILENO) ? "\033[K" : "", stderr);
    for (int level = 0; level < LEVELS; level++)
        has_misses |= sweep->costs[CHASE][0].misses[level] >= 0;
    sweep->has_huge_pages = has_huge_pages();
    pmc_counters_close(&set);
    arena_free(arena);
    return has_misses;
}
