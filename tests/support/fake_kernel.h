/* A kernel with a PMU that counts what the test tells it to. It is built on the real
 * <linux/perf_event.h>, and so also checks the header's own copy of that ABI.
 *
 * It takes over hardware events once `fake.active` is set. All else goes to the real kernel. */
#ifndef FAKE_KERNEL_H
#define FAKE_KERNEL_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    FAKE_DESCRIPTORS = 1024,
    FAKE_CONFIGS = PERF_COUNT_HW_MAX
};

struct fake_event {
    bool open, enabled;
    long thread;
    int leader; /* a descriptor; its own if it leads */
    unsigned position;
    bool lacks_counter;
    struct perf_event_attr attr;
    uint64_t id, count, time_enabled, time_running;
    struct perf_event_mmap_page *page;
};

struct fake_kernel {
    bool active;
    int open_error;                  /* for every hardware event */
    int open_error_of[FAKE_CONFIGS]; /* for one generic event */
    unsigned counters;               /* the most in a group; 0 for any number */
    unsigned free_counters;          /* a larger group opens, and never runs; 0 for any number */
    bool pins_fail;                  /* such a group, if pinned, reads as empty */
    unsigned turns;                  /* each group runs one part in so many; 0 for always */
    unsigned core;                   /* on mixed cores, the PMU type of the one that runs */
    uint64_t ns_per_call;            /* passes at each enable, disable and read() */
    int (*refusal)(const struct perf_event_attr *attr, const struct perf_event_attr *leader);
    uint64_t dead_config;     /* `per_read` is not added to this one, unless it is 0 */
    unsigned pages;           /* how many mmaps succeed */
    bool reads_nothing;       /* read() gives 0 bytes */
    bool refuses_memory;      /* anonymous mmaps fail */
    uint64_t per_read;        /* what each read() adds to its group's counts */
    uint64_t missed_per_read; /* and to its time off the PMU */
    const char *root;         /* files here stand in for those of /proc and /sys */
    void (*on_change)(struct fake_event *event); /* after it is mapped, enabled or disabled */

    unsigned long reads, calls; /* of read() on an event, and of any system call */
    struct fake_event events[FAKE_DESCRIPTORS];
    int end; /* above the highest descriptor used */
};

extern struct fake_kernel fake;

/* The calling thread's enabled events each count `amount`, in as many nanoseconds. */
void fake_work(uint64_t amount);

/* Whether the event is enabled, and can be on the PMU of the current core. */
bool fake_runs(const struct fake_event *event);

/* Time passes for them while they are off the PMU. */
void fake_miss(uint64_t ns);

/* The open event at that place in the first group, or NULL. */
struct fake_event *fake_event_at(unsigned position);

/* Puts `text` at `path` under fake.root, which becomes the working folder. */
void fake_file(const char *path, const char *text);

/* Mock sysfs trees. A PMU gets x86's formats, and `cpus` unless that is NULL. */
void fake_pmu(const char *name, unsigned type, const char *cpus);
void fake_pmu_file(const char *pmu, const char *file, const char *text);
void fake_cpu(unsigned vendor, unsigned family, unsigned model);

enum {
    INTEL = 0,
    AMD = 2,
    P_CORE = PERF_TYPE_RAW,
    E_CORE = 10
};

/* An Intel CPU with both kinds of core, which runs on a P-core. */
void fake_hybrid(unsigned model);

#endif
