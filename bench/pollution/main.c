/* What a read of the counters does to the caches. A ring that just fits L1, and then L2, is walked
 * after each way of reading, and compared with a walk after nothing. Under the simulator, it counts
 * the distinct data cache lines that a pair touches instead. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

#include "../../tools/pmc/measure/chase.h"
#include "../overhead/overhead.h"

#include <pmc_impl/sys/caches.h>
#include <sys/wait.h>

enum {
    ROUNDS = 4001,
    L2_ROUNDS = 601,
    FIGURES = 3
};

static struct pmc_counters meter;

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Time, L1D misses and L2 misses of one lap; each negative if it is not counted. */
static void walk(void **ring, size_t size, double figures[FIGURES])
{
    static struct pmc_reading before;
    static struct pmc_reading after;
    static struct pmc_delta delta;

    pmc_counters_read(&meter, &before);
    PMC_KEEP(chase(ring, size / LINE));
    pmc_counters_read(&meter, &after);
    pmc_counters_delta(&meter, &before, &after, &delta);
    for (int i = 0; i < FIGURES; i++)
        figures[i] = delta.counts[i].status == PMC_EXACT ? (double)delta.counts[i].value : -1;
}

/* Disturbed and quiet laps take turns, so that both meet the same weather. */
static void print_harm(const struct contender *contender, size_t size, size_t rounds)
{
    static double laps[2][FIGURES][ROUNDS];
    struct arena arena = arena_new(size);
    void **ring;

    if (!arena.start) {
        printf(" not measured: out of memory");
        return;
    }
    ring = ring_new(arena.start, size);
    for (size_t lap = 0; lap < 2 * rounds; lap++) {
        double figures[FIGURES];

        PMC_KEEP(chase(ring, 3 * size / LINE));
        contender->run((int)(lap % 2));
        walk(ring, size, figures);
        for (int i = 0; i < FIGURES; i++)
            laps[lap % 2][i][lap / 2] = figures[i];
    }
    for (int i = 0; i < FIGURES; i++) {
        qsort(laps[0][i], rounds, sizeof(double), by_value);
        qsort(laps[1][i], rounds, sizeof(double), by_value);
        if (i == 0)
            printf(" %10.0f", laps[0][i][rounds / 2]);
        printf(laps[0][i][0] < 0 ? "          -" : " %+10.0f",
               laps[1][i][rounds / 2] - laps[0][i][rounds / 2]);
    }
    arena_free(arena);
}

/* Each library is set up once in a process, and _exit() spares us their reports. */
static void compete(const struct contender *contender, const struct workload *workload,
                    enum pmc_cache level)
{
    const char *failure;

    printf("  %-27s", contender->name);
    fflush(stdout);
    if (fork() != 0) {
        wait(NULL);
        printf("\n");
        return;
    }
    failure = contender->prepare(workload);
    if (failure || pmc_counters_open(&meter, "time,l1d-misses,l2-misses", PMC_OPEN_PARTIAL) < 0)
        printf(" not measured: %s", failure ? failure : pmc_counters_error(&meter));
    else
        print_harm(contender, (size_t)pmci_cache_size(level) / 16 * 15,
                   level == PMC_L1 ? ROUNDS : L2_ROUNDS);
    fflush(stdout);
    _exit(0);
}

static void compare_walks(void)
{
    static const struct event events[] = {
        {"instructions", "perf::INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        {"page-faults", "perf::PAGE-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}};
    bool has_pmu = can_count(&events[0], false);
    const struct workload own = {has_pmu ? "instructions" : "time", NULL, 1};
    const struct workload peers = {events[!has_pmu].name, &events[!has_pmu], 1};

    puts("What one read adds to the median lap of a ring that fills 15/16 of a cache.");
    if (!has_pmu)
        puts("There is no PMU, so pmc reads only `time`, and the others a software event.\n"
             "`pmc run --pmu sim` on this program counts the lines that a pair touches.");
    for (enum pmc_cache level = PMC_L1; level <= PMC_L2 && pmci_cache_size(level); level++) {
        printf("\nL%d: %-25s %10s %10s %10s %10s\n", level, "", "lap, ns", "more ns", "L1D misses",
               "L2 misses");
        compete(&pmc_read_contender, &own, level);
        compete(&pmc_pair_contender, &own, level);
        compete(&syscall_contender, &peers, level);
#ifdef WITH_PAPI
        compete(&papi_read_contender, &peers, level);
        compete(&papi_region_contender, &peers, level);
#endif
    }
}

/* With the caches emptied, each line misses once. The simulator's counter is read bare, which
 * touches no memory. */
static PMCI_NOINLINE uint64_t lines_of_a_pair(void)
{
    uint64_t before;

    pmci_sys_simulate(PMCI_SIM_FLUSH, 0, 0, 0);
    before = pmci_arch_read_counter(PMCI_SIM_L1D_MISSES);
    PMC_BEGIN("pair");
    PMC_END("pair");
    return pmci_arch_read_counter(PMCI_SIM_L1D_MISSES) - before;
}

/* Wherever the stack stands in its line. The first calls take the slow path, and are dropped. */
static uint64_t most_lines_of_a_pair(void)
{
    uint64_t most = 0;

    for (size_t shift = 16; shift <= LINE; shift += 16) {
        char padding[shift];
        uint64_t least = UINT64_MAX;

        PMC_KEEP(&padding[0]);
        for (int i = 0; i < 10; i++)
            least = pmci_min(least, lines_of_a_pair());
        most = pmci_max(most, least);
    }
    return most;
}

static void print_lines(const char *events)
{
    fflush(stdout);
    if (fork() != 0) {
        wait(NULL);
        return;
    }
    setenv("PMC_EVENTS", events, 1);
    pmc_counters_open(&meter, "l1d-misses", 0);
    printf("%3u  %s\n", (unsigned)most_lines_of_a_pair(), events);
    fflush(stdout);
    _exit(0);
}

int main(void)
{
    pmci_pin_thread();
    if (!pmci_sys_is_simulated()) {
        compare_walks();
        return 0;
    }
    puts("Distinct data cache lines that one PMC_BEGIN and PMC_END touch (simulated).\n"
         "Each event's page is one of them, and all of those fall in the same set of L1.\n");
    print_lines("instructions");
    print_lines("instructions,branches,loads,stores");
    return 0;
}
