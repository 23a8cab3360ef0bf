/* What one read and one region cost with pmc and with its peers, side by side. */
#include "overhead.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct event usual_events[MOST_EVENTS] = {
    {"instructions", "perf::INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cycles", "perf::CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"branches", "perf::BRANCHES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", "perf::BRANCH-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
};

/* QEMU's Arm PMU has only two events, so they are counted twice. */
static const struct event emulated_events[MOST_EVENTS] = {
    {"instructions", "perf::INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cycles", "perf::CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"r08", "INST_RETIRED", PERF_TYPE_RAW, 0x08},
    {"r11", "CPU_CYCLES", PERF_TYPE_RAW, 0x11},
};

static const struct event page_faults = {"page-faults", "perf::PAGE-FAULTS", PERF_TYPE_SOFTWARE,
                                         PERF_COUNT_SW_PAGE_FAULTS};

static const struct contender *const own[] = {
    &pmc_read_contender,
    &pmc_pair_contender,
    &pmc_siblings_contender,
    &pmc_unselected_contender,
    &pmc_named_contender,
    &pmc_recursive_contender,
    NULL,
};

static const struct contender *const peers[] = {
#ifdef WITH_LIBPERF
    &libperf_contender,
#endif
    &syscall_contender,
#ifdef WITH_PAPI
    &papi_read_contender,
    &papi_region_contender,
#endif
    NULL,
};

static bool is_emulated;

static void print_figure(double figure)
{
    if (figure < 0)
        printf(" %12s", "-");
    else
        printf(" %12.0f", figure);
}

static void print_cost(const struct contender *contender, const struct workload *workload)
{
    const char *failure = contender->prepare(workload);
    struct cost cost;

    if (failure) {
        printf(" not measured: %s", failure);
        return;
    }
    cost = measure(contender->run);
    print_figure(cost.instructions);
    print_figure(cost.kernel_instructions);
    print_figure(is_emulated ? -1 : cost.cycles);
    print_figure(is_emulated ? -1 : cost.ns);
}

/* Each library is set up once in a process, and _exit() spares us their reports. */
static bool compete(const struct contender *contender, const struct workload *workload)
{
    int status = -1;

    printf("  %-28s", contender->name);
    fflush(stdout);
    if (fork() == 0) {
        print_cost(contender, workload);
        _exit(fflush(stdout));
    }
    wait(&status);
    puts(status == 0 ? "" : " failed");
    return status == 0;
}

static bool run_workload(struct workload workload)
{
    bool good = true;

    printf("\n%s\n  %-28s %12s %12s %12s %12s\n", workload.list, "", "instructions", "in kernel",
           "cycles", "ns");
    for (int i = 0; own[i]; i++)
        good &= compete(own[i], &workload);
    for (int i = 0; workload.events && peers[i]; i++)
        good &= compete(peers[i], &workload);
    return good;
}

/* The peers count the same group, and leave the time out. */
static bool run_list(const struct event *events, int size, bool with_time)
{
    char list[128] = "";

    for (int i = with_time ? -1 : 0; i < size; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", list[0] ? "," : "",
                 i < 0 ? "time" : events[i].name);
    return run_workload((struct workload){list, events, size});
}

static bool run_hardware_workloads(void)
{
    const struct event *events =
        can_count(&usual_events[2], false) ? usual_events : emulated_events;
    bool good;

    if (is_emulated)
        puts("The PMU does not count branches, so it is taken to be emulated: nothing is timed.");
    if (!can_count(&events[0], true))
        puts("Only user code is counted; run as root to count the kernel's share too.");
    good = run_list(events, 1, false);
    good &= run_list(events, 1, true);
    good &= run_list(events, MOST_EVENTS - 1, true);
    good &= run_list(events, MOST_EVENTS, false);
    good &= run_list(events, MOST_EVENTS, true);
    return (is_emulated || compare_with_ticks()) && good;
}

int main(void)
{
    bool good;

    unsetenv("PMC_EVENTS");
    unsetenv("PMC_REGIONS");
    puts("The cost of one operation: the least of many batches, less an empty loop.");
    if (is_simulated()) {
        puts("These are simulated instructions. The peers cannot use the simulator.");
        good = run_workload((struct workload){"instructions", NULL, 0});
        good &= run_workload(
            (struct workload){"instructions,l1d-misses,l2-misses,llc-misses", NULL, 0});
        return good ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (can_count(&usual_events[0], false)) {
        is_emulated = !counts_branches();
        return run_hardware_workloads() ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    puts("No hardware counter opens here, so only the clock and a software event are timed.");
    good = run_workload((struct workload){"time", NULL, 0});
    good &= run_workload((struct workload){page_faults.name, &page_faults, 1});
    good &= compare_with_ticks();
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
