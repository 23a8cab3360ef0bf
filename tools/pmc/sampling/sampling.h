/* Sampling a command through the kernel. Each CPU has a ring, which is drained while the command
 * runs; what is kept grows with the distinct places, and not with time. */
#ifndef SAMPLING_SAMPLING_H
#define SAMPLING_SAMPLING_H

#include "../symbols/symbols.h"

enum {
    EVERY_PROCESS = -1
};

/* What pmc opens on a command or a running process. Any function may be NULL. */
struct watcher {
    /* For a child that has run nothing yet, which starts it by its exec; or for a running thread,
     * or EVERY_PROCESS. */
    void (*open)(void *context, pid_t target, bool is_running);
    void (*close)(void *context);                /* all that it has opened, to try again */
    void (*start)(void *context, pid_t process); /* for those that were running */
    /* Called again and again. It must return once `others` can be read. */
    void (*wait)(void *context, int others);
    void *context;
};

struct sampling_plan {
    const struct pmci_event *events;
    unsigned event_count;
    enum detail detail;
    unsigned long period, frequency; /* 0 for the default */
    bool is_of_all_cpus;
};

/* Dies if callers are wanted and cannot be had, and says if the frequency is too high. */
void sampling_check_plan(const struct sampling_plan *plan);

/* Gives the event its precise codes, or if the kernel cannot sample it, its error and reason. */
void sampling_check_event(const struct sampling_plan *plan, struct pmci_event *event);

struct sampler *sampler_new(struct sampling_plan plan, const char *folder, struct results *results);
struct watcher sampler_watcher(struct sampler *sampler);
void sampler_collect(struct sampler *sampler);

/* Gives the regions figures from their samples. The processes' reports must be in, for the calls.
 */
void estimate_regions(struct results *results);

#endif
