/* Pairs with only `time`, beside two fenced reads of the CPU's ticks. All take turns in one
 * process, so that a change of the machine's speed hits them alike. */
#include "overhead.h"

#include <pmc.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    OPERATIONS = 1000,
    TURNS = 1001,
    RIVALS = 3
};

static void read_ticks(int operations)
{
    for (int i = 0; i < 2 * operations; i++) {
        uint64_t ticks;

        pmci_arch_fence();
        ticks = pmci_arch_ticks();
        pmci_arch_fence();
        PMC_KEEP(ticks);
    }
}

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_medians(void)
{
    static const struct contender ticks = {"two fenced reads of the ticks", NULL, read_ticks};
    const struct contender *rivals[RIVALS] = {&ticks, &pmc_pair_contender, &pmc_named_contender};
    static double ns[RIVALS][TURNS];

    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < RIVALS; i++) {
            double start = now_ns();

            rivals[i]->run(OPERATIONS);
            ns[i][turn] = (now_ns() - start) / OPERATIONS;
        }
    }
    printf("\ntime, in turns\n  %-30s %10s %12s\n", "", "median ns", "ratio");
    for (int i = 0; i < RIVALS; i++) {
        qsort(ns[i], TURNS, sizeof ns[i][0], by_value);
        printf("  %-30s %10.1f %12.2f\n", rivals[i]->name, ns[i][TURNS / 2],
               ns[i][TURNS / 2] / ns[0][TURNS / 2]);
    }
}

bool compare_with_ticks(void)
{
    const struct workload workload = {"time", NULL, 0};
    int status = -1;

    fflush(stdout);
    if (fork() == 0) {
        if (pmc_pair_contender.prepare(&workload))
            _exit(EXIT_FAILURE);
        print_medians();
        _exit(fflush(stdout));
    }
    wait(&status);
    return status == 0;
}
