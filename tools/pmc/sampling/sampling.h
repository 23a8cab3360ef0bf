/* Sampling a command through the kernel. Each CPU has a ring, which is drained while the command
 * runs; what is kept grows with the distinct places, and not with time. */
#ifndef SAMPLING_SAMPLING_H
#define SAMPLING_SAMPLING_H

#include "../symbols/symbols.h"

struct sampling_plan {
    const struct pmci_event *events;
    unsigned event_count;
    enum detail detail;
    unsigned long period, frequency; /* 0 for the default */
};

/* Dies if callers are wanted and cannot be had, and says if the frequency is too high. */
void sampling_check_plan(const struct sampling_plan *plan);

/* Gives the event its precise codes, or if the kernel cannot sample it, its error and reason. */
void sampling_check_event(const struct sampling_plan *plan, struct pmci_event *event);

/* The next two are for launch(), with the sampler as their context. */
struct sampler *sampler_new(struct sampling_plan plan, const char *folder, struct results *results);
void sampler_open(pid_t child, void *context);
void sampler_wait(int signals, void *context);
void sampler_collect(struct sampler *sampler);

/* Gives the regions figures from their samples. The processes' reports must be in, for the calls.
 */
void estimate_regions(struct results *results);

#endif
