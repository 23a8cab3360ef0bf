/* Keeps the process's pmci_status, as its threads start. */
#ifndef PMCI_REGIONS_EVENT_STATUS_H
#define PMCI_REGIONS_EVENT_STATUS_H

#include "settings.h"
#include "thread.h"

static struct pmci_status pmci_status = {pmci_settings.events, {{0, 0, NULL, 0, 0, 0, 0, 0}}, 0, 0};

/* Copies it to the board. Of threads that do so at once, the last sees every change. */
static PMCI_COLD void pmci_status_share(void)
{
    static unsigned long changes;
    struct pmci_board *board = pmci_own_board();

    for (unsigned long seen = PMCI_COUNT(changes); board; seen = PMCI_RECEIVE(changes)) {
        board->status = pmci_status;
        for (unsigned i = 0; i < pmci_settings.event_count; i++) {
            const char *reason = board->status.events[i].reason;

            if (reason && !board->reasons[i][0])
                pmci_append(board->reasons[i], PMCI_BOARD_REASON_SIZE, reason);
        }
        if (seen == __atomic_load_n(&changes, __ATOMIC_SEQ_CST))
            break;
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

    if (!__atomic_compare_exchange_n(&pmci_status.doubt, &none, (int)doubt, 0, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        return;
    pmci_notice(NULL, pmci_doubt_text((int)doubt));
    pmci_status_share();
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
            reason = pmci_name_events_alike(thread->set.events, thread->set.size, news, i, subject);
            pmci_notice(subject, reason);
        }
    }
}

static PMCI_COLD void pmci_status_note_read_methods(const struct pmci_thread *thread)
{
    for (unsigned i = 0; i < thread->set.size; i++) {
        const struct pmci_event *event = &thread->set.events[i];
        unsigned methods = event->source == PMCI_CLOCK ? PMCI_BY_PAGE : PMCI_BY_SYSCALL;

        if (event->source == PMCI_HARDWARE)
            methods = PMCI_LOAD(thread->set.read_methods);
        if (!event->error)
            __atomic_or_fetch(&pmci_status.events[i].read_methods, methods, __ATOMIC_RELAXED);
    }
}

#endif
