/* The routes that a call can take through pmc, and what calibration measures of each. The top of
 * begin_end_fast.h explains how those costs are subtracted. */
#ifndef PMCI_REGIONS_ROUTES_H
#define PMCI_REGIONS_ROUTES_H

#include "../sys/base.h"

enum pmci_route {
    PMCI_FAST_BEGIN, /* of a selected region that is not open yet */
    PMCI_FAST_END,
    PMCI_REENTRY_BEGIN, /* of one that is open: recursion */
    PMCI_REENTRY_END,
    PMCI_UNSELECTED_BEGIN, /* of one that PMC_REGIONS leaves out; it reads no counter */
    PMCI_UNSELECTED_END,
    PMCI_EARLY_BEGIN, /* left for the slow path before any counter was read */
    PMCI_EARLY_END,
    PMCI_LATE_BEGIN, /* left when the read of the first counter failed */
    PMCI_LATE_END,
    PMCI_CALL, /* a function, and not a macro; its `after` ends every slow route */
    PMCI_ROUTES
};

PMCI_STATIC_ASSERT(PMCI_UNSELECTED_END + 1 == PMCI_EARLY_BEGIN &&
                       PMCI_EARLY_END + 1 == PMCI_LATE_BEGIN && PMCI_LATE_END + 1 == PMCI_CALL,
                   "calibration tells slow and late routes by their order");

/* What an event counts from the call site to the route's reading, and from there back. Only sums of
 * the two can be observed, so each may be off by a constant that the other makes up for. */
struct pmci_cost {
    uint64_t before, after;
};

struct pmci_column_costs {
    struct pmci_cost routes[PMCI_ROUTES];
    uint64_t inside; /* what an empty region reads */
    uint64_t pair;   /* what it adds to the region around it */
};

/* All numbers, so that each can be the median of several rounds. */
struct pmci_calibration {
    uint64_t succeeded;
    uint64_t known_loop;         /* the instructions counted in a loop of known length */
    uint64_t ticks[PMCI_ROUTES]; /* that each route takes outside a slow path's edges */
    struct pmci_column_costs columns[PMC_MAX_EVENTS];
};

PMCI_STATIC_ASSERT(sizeof(struct pmci_calibration) ==
                       sizeof(uint64_t) *
                           (2 + PMCI_ROUTES + PMC_MAX_EVENTS * (2 * PMCI_ROUTES + 2)),
                   "the medians are taken word by word");

/* Of the part that is in use. */
static size_t pmci_calibration_size(const struct pmc_counters *set)
{
    return offsetof(struct pmci_calibration, columns) +
           set->columns * sizeof(struct pmci_column_costs);
}

#endif
