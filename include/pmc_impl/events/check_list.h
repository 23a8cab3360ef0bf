/* The way in for a list of events: parses it, and finds what is wrong with it. */
#ifndef PMCI_EVENTS_CHECK_LIST_H
#define PMCI_EVENTS_CHECK_LIST_H

#include "parse_list.h"

#define PMCI_TOO_MANY_EVENTS \
    "a list may name at most " PMCI_QUOTE(PMC_MAX_EVENTS) " events; split it over several runs"
#define PMCI_SHARED_NAME                                                                        \
    "a name stands twice, for two events or in a {group}, and a report can have it only once; " \
    "give one a name= term, or another spelling such as instructions:u"

enum pmci_list_fault {
    PMCI_LIST_TOO_LONG = 1, /* the last events are left out */
    PMCI_LIST_EMPTY = 2,
    PMCI_LIST_WRONG_NAME = 4, /* that event is kept, with its error */
    PMCI_LIST_SHARED_NAME = 8 /* the later of the two is left out */
};

enum pmci_repeats {
    PMCI_KEEP_REPEATS, /* a set's counts go by their position in the list */
    PMCI_DROP_REPEATS  /* a report's go by name */
};

struct pmci_list_check {
    unsigned faults;   /* enum pmci_list_fault */
    int error;         /* a negative errno for the first fault, or 0 */
    char message[512]; /* its cause and its cure */
};

static int pmci_events_are_alike(const struct pmci_event *a, const struct pmci_event *b)
{
    if (a->source != b->source || a->kinds != b->kinds || a->flags != b->flags)
        return 0;
    PMCI_EACH_KIND(kind, a->kinds) {
        if (a->codes[kind].type != b->codes[kind].type ||
            memcmp(a->codes[kind].config, b->codes[kind].config, sizeof a->codes->config) != 0)
            return 0;
    }
    return 1;
}

static int pmci_event_has_partner(const struct pmci_event *events, unsigned size, unsigned index)
{
    return events[index].bundle != index ||
           (index + 1 < size && events[index + 1].bundle == events[index].bundle);
}

/* A report has one key for each name. Returns 0 if an event that was no repeat had to go. */
static int pmci_events_drop_repeats(struct pmci_event *events, unsigned *size)
{
    unsigned kept = 0;
    int lossless = 1;

    for (unsigned i = 0; i < *size; i++) {
        unsigned earlier = 0;

        while (earlier < kept && !pmci_same_name(events[earlier].name, events[i].name))
            earlier++;
        if (earlier == kept)
            memmove(&events[kept++], &events[i], sizeof events[i]);
        else
            lossless &=
                pmci_events_are_alike(&events[earlier], &events[i]) &&
                (events[i].traits & PMCI_TOPDOWN || !pmci_event_has_partner(events, *size, i));
    }
    *size = kept;
    return lossless;
}

/* `subject` may be "". */
static void pmci_list_add_fault(struct pmci_list_check *check, enum pmci_list_fault fault,
                                const char *subject, const char *why)
{
    if (!check->faults) {
        check->error = fault == PMCI_LIST_TOO_LONG ? -E2BIG : -EINVAL;
        pmci_append(check->message, sizeof check->message, subject);
        pmci_append(check->message, sizeof check->message, subject[0] ? ": " : "");
        pmci_append(check->message, sizeof check->message, why);
    }
    check->faults |= (unsigned)fault;
}

/* Fills in `events` and `size` with as much as can be had, whatever the faults. */
static PMCI_COLD struct pmci_list_check pmci_events_take(const char *text,
                                                         enum pmci_repeats repeats,
                                                         struct pmci_event *events, unsigned *size,
                                                         struct pmci_reasons *reasons)
{
    struct pmci_list_check check = {0, 0, ""};

    if (pmci_events_parse(text, events, size, reasons) < 0)
        pmci_list_add_fault(&check, PMCI_LIST_TOO_LONG, "", PMCI_TOO_MANY_EVENTS);
    if (*size == 0)
        pmci_list_add_fault(&check, PMCI_LIST_EMPTY, "",
                            "the list names no event; give no list at all for the default");
    for (unsigned i = 0; i < *size; i++) {
        if (events[i].source == PMCI_UNKNOWN_SOURCE)
            pmci_list_add_fault(&check, PMCI_LIST_WRONG_NAME, events[i].name, events[i].reason);
    }
    if (repeats == PMCI_DROP_REPEATS && !pmci_events_drop_repeats(events, size))
        pmci_list_add_fault(&check, PMCI_LIST_SHARED_NAME, "", PMCI_SHARED_NAME);
    return check;
}

#endif
