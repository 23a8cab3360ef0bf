/* One event while its text is being resolved, and the sentence that says why it cannot be. */
#ifndef PMCI_EVENTS_PARSE_DRAFT_H
#define PMCI_EVENTS_PARSE_DRAFT_H

#include "event.h"
#include "pmus.h"

/* Room for the reasons of a list's wrong events, which point into it. */
struct pmci_reasons {
    char text[2048];
    size_t used;
};

struct pmci_draft {
    struct pmci_event *event;
    const struct pmci_cores *cores;
    struct pmci_reasons *reasons;
    const char *label;  /* from a `name=` term */
    const char *shared; /* the modifiers of its {group} */
};

/* Marks the event as wrong, unless it is already. Returns 0, for the caller to pass on. */
static PMCI_COLD int pmci_draft_refuse(struct pmci_draft *draft, const char *before,
                                       const char *subject, const char *after)
{
    struct pmci_reasons *reasons = draft->reasons;
    size_t size = strlen(before) + strlen(subject) + strlen(after) + 1;
    char *reason = reasons->text + reasons->used;

    if (draft->event->error)
        return 0;
    draft->event->source = PMCI_UNKNOWN_SOURCE;
    draft->event->error = -EINVAL;
    draft->event->reason = "this is no event that pmc knows; `pmc list` shows those that it does";
    if (size > sizeof reasons->text - reasons->used)
        return 0;
    reason[0] = '\0';
    pmci_append(reason, size, before);
    pmci_append(reason, size, subject);
    pmci_append(reason, size, after);
    reasons->used += size;
    draft->event->reason = reason;
    return 0;
}

/* Gives the event its code on the PMU of that type, and returns it. */
static struct pmci_code *pmci_draft_place(struct pmci_draft *draft, uint32_t type)
{
    struct pmci_event *event = draft->event;
    unsigned kind = 0;

    while (kind < draft->cores->count && draft->cores->kinds[kind].type != type)
        kind++;
    if (kind == draft->cores->count) {
        kind = 0;
        if (type != PMCI_TYPE_HARDWARE && type != PMCI_TYPE_SOFTWARE && type != PMCI_TYPE_CACHE &&
            type != PMCI_TYPE_RAW)
            event->traits |= PMCI_OFF_CORE;
    }
    event->source = type == PMCI_TYPE_SOFTWARE ? PMCI_SOFTWARE : PMCI_HARDWARE;
    event->kinds |= 1U << kind;
    event->codes[kind].type = type;
    return &event->codes[kind];
}

/* Ends the first item of a list at its comma, and returns it trimmed; `*list` becomes the rest, or
 * NULL. A comma inside quotes, /.../ or {...} belongs to the item. */
static char *pmci_list_cut(char **list)
{
    char *start = *list;
    char *end = start;
    int in_quotes = 0;
    int in_terms = 0;
    int in_group = 0;

    for (; *end && (*end != ',' || in_quotes || in_terms || in_group); end++) {
        in_quotes ^= *end == '\'';
        in_terms ^= *end == '/' && !in_quotes;
        if (!in_quotes && (*end == '{' || *end == '}'))
            in_group = *end == '{';
    }
    *list = *end ? end + 1 : NULL;
    *end = '\0';
    return pmci_trim(start);
}

#endif
