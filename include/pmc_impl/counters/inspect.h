/* What the `pmc` command needs to know of a set beyond the public API. No program compiles this. */
#ifndef PMCI_COUNTERS_INSPECT_H
#define PMCI_COUNTERS_INSPECT_H

#include "api.h"

/* Opens the events as a thread would, and closes them again. Each gets the number of its group, or
 * its error and reason. Returns the number of groups. */
static inline unsigned pmci_events_probe(struct pmc_counters *scratch, struct pmci_event *events,
                                         unsigned count)
{
    pmci_events_schedule(events, count);
    pmci_counters_init(scratch, events, count);
    pmci_counters_open_events(scratch);
    memcpy(events, scratch->events, count * sizeof *events);
    for (unsigned i = 0; i < count; i++) {
        int has_counter = events[i].source == PMCI_HARDWARE && !events[i].error;

        events[i].group = has_counter ? scratch->group_of[scratch->column_of[i]] : 0;
    }
    pmci_counters_release(scratch);
    return (unsigned)pmci_max(scratch->group_count, 1);
}

/* After a failure to open one event: why, without the event's name in front. */
static inline const char *pmci_counters_reason(const struct pmc_counters *set)
{
    return set->events[0].reason ? set->events[0].reason : set->error;
}

static inline int pmci_counters_were_read_by_page(const struct pmc_counters *set)
{
    return (set->read_methods & PMCI_BY_PAGE) != 0;
}

#endif
