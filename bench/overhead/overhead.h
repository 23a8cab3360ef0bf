/* What the parts of the overhead benchmark share. */
#ifndef OVERHEAD_H
#define OVERHEAD_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_EVENTS = 4
};

struct event {
    const char *name, *papi_name;
    uint32_t type;
    uint64_t config;
};

struct workload {
    const char *list;           /* as pmc spells it */
    const struct event *events; /* NULL if only pmc has them */
    int size;
};

struct contender {
    const char *name;
    /* Runs in a process of its own. Returns NULL, or why it cannot take part. */
    const char *(*prepare)(const struct workload *workload);
    void (*run)(int operations); /* a multiple of 8 */
};

extern const struct contender pmc_read_contender, pmc_pair_contender, pmc_siblings_contender,
    pmc_named_contender, pmc_unselected_contender, pmc_recursive_contender, syscall_contender,
    papi_read_contender, papi_region_contender, libperf_contender;

/* For one operation; negative where it could not be measured. */
struct cost {
    double instructions, kernel_instructions, cycles, ns;
};

/* For user code, in a group that gives its times, as pmc opens it. */
struct perf_event_attr attr_of(const struct event *event);
int open_event(struct perf_event_attr *attr, int leader);

bool can_count(const struct event *event, bool with_kernel);
bool counts_branches(void); /* of a known loop, as no emulated PMU does */
bool is_simulated(void);
struct cost measure(void (*run)(int operations));

/* Prints how long pairs with only `time` take beside the two reads of the ticks that they need. */
bool compare_with_ticks(void);

#endif
