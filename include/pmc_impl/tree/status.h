/* What a process's threads have found out about each event: whether it opens, and what pmc costs in
 * it. A tree's sums become figures only with this. */
#ifndef PMCI_TREE_STATUS_H
#define PMCI_TREE_STATUS_H

#include "../events/scaling.h"

struct pmci_event_status {
    unsigned long opened, failed; /* threads */
    const char *reason;           /* of the first failure */
    unsigned read_methods;        /* enum pmci_read_method, over all threads */
    unsigned traits;              /* as it was scheduled */
    uint64_t inside, pair;        /* as in a calibration */
    uint64_t unselected_pair;
};

/* Why `instructions` may be wrong although it was counted throughout. */
enum pmci_doubt {
    PMCI_NO_DOUBT,
    PMCI_MISCOUNTED,
    PMCI_UNCALIBRATED,
    PMCI_OUT_OF_REACH
};

struct pmci_status {
    const struct pmci_event *list; /* the process's events */
    struct pmci_event_status events[PMC_MAX_EVENTS];
    uint64_t pair_ns; /* what a pair takes on the fast path */
    int doubt;        /* enum pmci_doubt: the first that was raised */
};

/* NULL if there is no doubt. */
static const char *pmci_doubt_text(int doubt)
{
    switch (doubt) {
    case PMCI_MISCOUNTED:
        return PMCI_WHY_MISCOUNTED;
    case PMCI_UNCALIBRATED:
        return "pmc's own cost could not be measured, and is not subtracted, because the counters "
               "did not run undisturbed at the start; stop other profilers";
    case PMCI_OUT_OF_REACH:
        return "other events pushed `instructions` onto a counter that only some cores have, where "
               "part of pmc's own cost stays in the count; stop other profilers";
    default:
        return NULL;
    }
}

#endif
