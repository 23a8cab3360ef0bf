/* work CALLS LENGTH [MOVE_US]: so many regions of LENGTH instructions, inside "all". With MOVE_US,
 * a second thread moves the first between CPUs 0 and 1 that often. */
#define _GNU_SOURCE
#include <pmc.h>

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static useconds_t move_us;

static void *move(void *unused)
{
    for (unsigned turn = 1;; turn++) {
        cpu_set_t cpus;

        usleep(move_us + turn % 7);
        CPU_ZERO(&cpus);
        CPU_SET(turn % 2, &cpus);
        sched_setaffinity(getpid(), sizeof cpus, &cpus);
    }
    return unused;
}

int main(int argc, char **argv)
{
    unsigned long calls = strtoul(argv[1], NULL, 10);
    unsigned long turns = strtoul(argv[2], NULL, 10) / PMCI_ARCH_SPIN_LENGTH;
    pthread_t mover;

    move_us = argc > 3 ? (useconds_t)strtoul(argv[3], NULL, 10) : 0;
    if (move_us && pthread_create(&mover, NULL, move, NULL) != 0)
        return EXIT_FAILURE;
    PMC_BEGIN("all");
    for (unsigned long i = 0; i < calls; i++) {
        PMC_BEGIN("one");
        pmci_arch_spin(turns);
        PMC_END("one");
    }
    PMC_END("all");
    return EXIT_SUCCESS;
}
