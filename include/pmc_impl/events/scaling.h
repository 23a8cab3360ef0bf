/* Scaling: the estimate of what an event would have counted, had it been counting all the time.
 *
 * There is one rule, for sets, regions, the whole process and samples: what was missed is filled in
 * at the rate of what was seen. An event that only some kinds of core have is never filled in, as
 * the work on the other kinds may be of another sort. */
#ifndef PMCI_EVENTS_SCALING_H
#define PMCI_EVENTS_SCALING_H

#include "inexact.h"

PMCI_STATIC_ASSERT(PMC_EXACT == 0 && PMC_SCALED == 1 && PMC_NOT_COUNTED == 2 &&
                       PMC_UNAVAILABLE == 3,
                   "the worse of two statuses is the greater, and tables go by them");

/* `counted`, and `missed` more units at the rate of `sample` events in `seen` units. The unit is
 * the caller's: nanoseconds or calls. */
static uint64_t pmci_estimate(uint64_t counted, uint64_t sample, uint64_t seen, uint64_t missed)
{
    return pmci_add_capped(counted, pmci_scale(sample, missed, seen));
}

static int pmci_is_filled_in(unsigned traits)
{
    return !(traits & PMCI_ON_SOME_KINDS);
}

static void pmci_count_withhold(struct pmc_count *count, enum pmc_status status, const char *why)
{
    count->status = status;
    count->reason = why;
    count->value = count->raw = 0;
    count->coverage = 0;
}

/* From the two times that read() gives. An event that never ran has missed something, even if it
 * was never enabled. */
static inline struct pmci_times pmci_span_of(uint64_t enabled, uint64_t running)
{
    struct pmci_times span = {enabled,
                              running ? pmci_at_least_zero(enabled - running) : enabled + 1};

    return span;
}

/* Takes an exact count, and makes it an estimate or withholds it if any of `span` was missed. */
static void pmci_count_scale(struct pmc_count *count, const struct pmci_event *event,
                             struct pmci_times span)
{
    uint64_t running =
        pmci_at_least_zero(span.enabled) > span.missed ? span.enabled - span.missed : 0;
    int is_filled_in = pmci_is_filled_in(event->traits);

    if (span.missed == 0)
        return;
    if (running == 0) {
        pmci_count_withhold(count, PMC_NOT_COUNTED,
                            event->flags & PMCI_ATTR_PINNED && is_filled_in
                                ? PMCI_WHY_UNPINNED
                                : pmci_why_never_ran(event->traits));
        return;
    }
    count->status = PMC_SCALED;
    count->reason = pmci_why_partial(event->traits);
    count->coverage = (double)running / (double)span.enabled;
    if (is_filled_in)
        count->value = pmci_estimate(count->raw, count->raw, running, span.missed);
}

#endif
