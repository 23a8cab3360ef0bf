/* Measures a contender from outside, with counters that are opened and read without pmc. Only
 * the simulator has to be asked through a set. */
#include "overhead.h"

#include <pmc.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    OPERATIONS = 200, /* few enough for most batches to fall between two timer ticks */
    BATCHES = 15,
    BRANCHES_IN_TEST = 100,
    CLOCK = -1,
    SIMULATOR = -2
};

static struct pmc_counters simulated;
static struct pmc_reading simulated_start;

struct perf_event_attr attr_of(const struct event *event)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = event->type,
        .config = event->config,
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
}

int open_event(struct perf_event_attr *attr, int leader)
{
    return (int)syscall(SYS_perf_event_open, attr, 0, -1, leader, 0);
}

static int open_meter(const struct event *event, bool with_kernel)
{
    struct perf_event_attr attr = attr_of(event);

    attr.exclude_kernel = !with_kernel;
    return open_event(&attr, -1);
}

bool can_count(const struct event *event, bool with_kernel)
{
    int meter = open_meter(event, with_kernel);

    return meter >= 0 && close(meter) == 0;
}

static struct pmc_count simulated_instructions(void)
{
    struct pmc_reading now;
    struct pmc_delta delta;

    pmc_counters_read(&simulated, &now);
    pmc_counters_delta(&simulated, &simulated_start, &now, &delta);
    return delta.counts[0];
}

bool is_simulated(void)
{
    bool answer = pmc_counters_open(&simulated, "instructions", 0) == 0 &&
                  pmc_counters_read(&simulated, &simulated_start) == 0 &&
                  simulated_instructions().simulated;

    if (!answer)
        pmc_counters_close(&simulated);
    return answer;
}

/* Returns false if the meter has had to share its counter. */
static bool read_meter(int meter, uint64_t *value)
{
    uint64_t size_enabled_running_value[4] = {0};
    struct timespec now;

    if (meter == SIMULATOR) {
        *value = simulated_instructions().value;
        return true;
    }
    if (meter == CLOCK) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        *value = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
        return true;
    }
    if (read(meter, size_enabled_running_value, sizeof size_enabled_running_value) < 0)
        return false;
    *value = size_enabled_running_value[3];
    return size_enabled_running_value[1] == size_enabled_running_value[2];
}

static void run_nothing(int operations)
{
    for (int i = 0; i < operations; i++)
        __asm__ __volatile__("" ::: "memory");
}

static double least_batch(int meter, void (*run)(int operations))
{
    double least = -1;

    for (int batch = 0; batch < BATCHES; batch++) {
        uint64_t before;
        uint64_t after;

        if (!read_meter(meter, &before))
            return -1;
        run(OPERATIONS);
        if (!read_meter(meter, &after))
            return -1;
        if (least < 0 || (double)(after - before) < least)
            least = (double)(after - before);
    }
    return least;
}

static double per_operation(int meter, void (*run)(int operations))
{
    double batch = least_batch(meter, run);
    double empty = least_batch(meter, run_nothing);

    return batch < 0 || empty < 0 ? -1 : (batch - empty) / OPERATIONS;
}

/* One meter at a time, to leave the contender its counters. */
static double count(uint64_t config, bool with_kernel, void (*run)(int operations))
{
    const struct event event = {.type = PERF_TYPE_HARDWARE, .config = config};
    int meter = open_meter(&event, with_kernel);
    double cost = meter < 0 ? -1 : per_operation(meter, run);

    if (meter >= 0)
        close(meter);
    return cost;
}

static void run_branches(int operations)
{
    pmci_arch_spin((unsigned long)operations * BRANCHES_IN_TEST);
}

bool counts_branches(void)
{
    return count(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, false, run_branches) > BRANCHES_IN_TEST / 2.0;
}

static struct cost measure_natively(void (*run)(int operations))
{
    struct cost cost = {.kernel_instructions = -1};
    double user = count(PERF_COUNT_HW_INSTRUCTIONS, false, run);
    double all = count(PERF_COUNT_HW_INSTRUCTIONS, true, run);

    cost.instructions = all < 0 ? user : all;
    if (all >= 0 && user >= 0)
        cost.kernel_instructions = all > user ? all - user : 0;
    cost.cycles = count(PERF_COUNT_HW_CPU_CYCLES, all >= 0, run);
    cost.ns = per_operation(CLOCK, run);
    return cost;
}

struct cost measure(void (*run)(int operations))
{
    if (is_simulated())
        return (struct cost){per_operation(SIMULATOR, run), -1, -1, -1};
    return measure_natively(run);
}
