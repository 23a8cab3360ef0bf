/* The routes that a call can take through pmc, and what calibration measures of each. The top of
 * begin_end_fast.h explains how those costs are subtracted. */
#ifndef PMCI_REGIONS_ROUTES_H
#define PMCI_REGIONS_ROUTES_H

#include "../sys/base.h"

/* Each BEGIN is followed by its END. */
enum pmci_route {
    PMCI_FAST_BEGIN, /* of a selected region that is not open yet */
    PMCI_FAST_END,
    PMCI_REENTRY_BEGIN, /* of one that is open: recursion */
    PMCI_REENTRY_END,
    PMCI_UNSELECTED_BEGIN, /* of one that PMC_REGIONS leaves out; it reads no counter */
    PMCI_UNSELECTED_END,
    PMCI_EARLY_BEGIN, /* left for the slow path, as none of those applies */
    PMCI_EARLY_END,
    PMCI_STALE_BEGIN, /* left a fast route at the guard */
    PMCI_STALE_END,
    PMCI_LATE_BEGIN, /* left it when the read of the first counter failed */
    PMCI_LATE_END,
    PMCI_LATE_REENTRY_BEGIN,
    PMCI_LATE_REENTRY_END,
    PMCI_BY_NAME_SLOWLY, /* a name from run time, while the guard is stale */
    PMCI_CALL,           /* any other function; its `after` ends every slow route */
    PMCI_ROUTES
};

PMCI_INLINE int pmci_route_begins(enum pmci_route route)
{
    return route % 2 == 0;
}

PMCI_INLINE enum pmci_route pmci_late_route(enum pmci_route route)
{
    return (enum pmci_route)(route + (PMCI_LATE_BEGIN - PMCI_FAST_BEGIN));
}

PMCI_STATIC_ASSERT(PMCI_LATE_REENTRY_END - PMCI_REENTRY_END == PMCI_LATE_BEGIN - PMCI_FAST_BEGIN &&
                       PMCI_UNSELECTED_END + 1 == PMCI_EARLY_BEGIN,
                   "slow and late routes are told by their order");

/* What an event counts from the call site to the route's reading, and from there back. Only sums of
 * the two can be observed, so each may be off by a constant that the other makes up for. */
struct pmci_cost {
    uint64_t before, after;
};

/* What a name from run time adds to the `before` of any route. */
struct pmci_name_cost {
    uint64_t fixed, per_byte;
};

/* The sizes of the two names by which that is measured. */
enum {
    PMCI_SHORT_NAME = 2,
    PMCI_LONG_NAME = PMCI_SHORT_NAME + 32
};

static struct pmci_name_cost pmci_name_cost_through(uint64_t of_short, uint64_t of_long)
{
    struct pmci_name_cost cost;

    cost.per_byte = pmci_at_least_zero(of_long - of_short) / (PMCI_LONG_NAME - PMCI_SHORT_NAME);
    cost.fixed = pmci_at_least_zero(of_short - PMCI_SHORT_NAME * cost.per_byte);
    return cost;
}

PMCI_INLINE uint64_t pmci_name_cost_of(const struct pmci_name_cost *cost, size_t size)
{
    return cost->fixed + size * cost->per_byte;
}

struct pmci_column_costs {
    struct pmci_cost routes[PMCI_ROUTES];
    struct pmci_name_cost name;
    uint64_t inside; /* what an empty region reads */
    uint64_t pair;   /* what it adds to the region around it */
};

/* All numbers, so that each can be the median of several rounds. */
struct pmci_calibration {
    uint64_t succeeded;
    uint64_t known_loop;         /* the instructions counted in a loop of known length */
    uint64_t retry;              /* those of a failed attempt at a slow path's first reading */
    uint64_t ticks[PMCI_ROUTES]; /* that each route takes outside a slow path's edges */
    uint64_t name_ticks[2];      /* that a short and a long name add to a route */
    struct pmci_column_costs columns[PMC_MAX_EVENTS];
};

PMCI_STATIC_ASSERT(sizeof(struct pmci_calibration) ==
                       sizeof(uint64_t) *
                           (5 + PMCI_ROUTES + PMC_MAX_EVENTS * (2 * PMCI_ROUTES + 4)),
                   "the medians are taken word by word");

/* Of the part that is in use. */
static size_t pmci_calibration_size(const struct pmc_counters *set)
{
    return offsetof(struct pmci_calibration, columns) +
           set->columns * sizeof(struct pmci_column_costs);
}

#endif
