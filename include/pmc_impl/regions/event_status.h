/* What the threads have found out about each event: whether it opens, and what pmc costs in it. */
#ifndef PMCI_REGIONS_EVENT_STATUS_H
#define PMCI_REGIONS_EVENT_STATUS_H

#include "settings.h"
#include "thread.h"

struct pmci_event_status {
    unsigned long opened, failed; /* threads */
    const char *reason;           /* of the first failure */
    unsigned read_methods;        /* enum pmci_read_method, over the threads that have ended */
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

static struct {
    struct pmci_event_status events[PMC_MAX_EVENTS];
    uint64_t pair_ns; /* what a pair takes on the fast path */
    int doubt;        /* enum pmci_doubt: the first that was raised */
} pmci_status;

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

/* Returns whether this call was the one to set it. */
static int pmci_set_once(const char **place, const char *text)
{
    const char *unset = NULL;

    return __atomic_compare_exchange_n(place, &unset, text, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

static void pmci_status_raise_doubt(enum pmci_doubt doubt)
{
    int none = PMCI_NO_DOUBT;

    if (__atomic_compare_exchange_n(&pmci_status.doubt, &none, (int)doubt, 0, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        pmci_notice(NULL, pmci_doubt_text((int)doubt));
}

static void pmci_status_note_costs(struct pmci_event_status *status,
                                   const struct pmci_column_costs *costs)
{
    PMCI_STORE(status->inside, costs->inside);
    PMCI_STORE(status->pair, costs->pair);
    PMCI_STORE(status->unselected_pair,
               pmci_at_least_zero(costs->routes[PMCI_UNSELECTED_BEGIN].after +
                                  costs->routes[PMCI_UNSELECTED_END].after));
}

/* Says why an event is missing, but only for the first thread that misses it. */
static void pmci_status_add_thread(const struct pmci_thread *thread)
{
    const char *news[PMC_MAX_EVENTS] = {NULL};

    for (unsigned i = 0; i < thread->set.size; i++) {
        const struct pmci_event *event = &thread->set.events[i];
        struct pmci_event_status *status = &pmci_status.events[i];

        if (event->error) {
            news[i] = pmci_set_once(&status->reason, event->reason) ? event->reason : NULL;
            PMCI_COUNT(status->failed);
        } else if (PMCI_COUNT(status->opened) == 1) {
            PMCI_STORE(status->traits, event->traits);
            pmci_status_note_costs(status, &thread->calibration.columns[thread->set.column_of[i]]);
        }
    }
    for (unsigned i = 0; i < thread->set.size; i++) {
        const char *reason = news[i];
        char subject[PMCI_SUBJECT_SIZE];

        if (reason) {
            pmci_name_events_alike(thread->set.events, thread->set.size, news, i, subject);
            pmci_notice(subject, reason);
        }
    }
}

/* The caller holds the registry's lock. */
static void pmci_status_note_read_methods(const struct pmci_thread *thread)
{
    for (unsigned i = 0; i < thread->set.size; i++) {
        const struct pmci_event *event = &thread->set.events[i];

        if (event->error)
            continue;
        if (event->source == PMCI_HARDWARE)
            pmci_status.events[i].read_methods |= PMCI_LOAD(thread->set.read_methods);
        else
            pmci_status.events[i].read_methods |=
                event->source == PMCI_CLOCK ? PMCI_BY_PAGE : PMCI_BY_SYSCALL;
    }
}

#endif
