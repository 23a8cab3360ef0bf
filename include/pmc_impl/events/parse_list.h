/* From a list in perf's syntax to its events. Callers go through check_list.h. */
#ifndef PMCI_EVENTS_PARSE_LIST_H
#define PMCI_EVENTS_PARSE_LIST_H

#include "filtered.h"
#include "parse_event.h"
#include "topdown.h"

#define PMCI_DEFAULT_EVENTS "time,instructions,cycles,l2-misses,llc-misses"
#define PMCI_MAX_ITEM 1023

struct pmci_list {
    struct pmci_event *events;
    unsigned size;
    int overflowed;
    struct pmci_cores cores;
    struct pmci_reasons *reasons;
};

/* NULL if the list is full. */
static struct pmci_event *pmci_list_start_event(struct pmci_list *list, const char *name,
                                                struct pmci_draft *draft)
{
    struct pmci_event *event = &list->events[list->size];

    list->overflowed |= list->size == PMC_MAX_EVENTS;
    if (list->overflowed)
        return NULL;
    memset(event, 0, sizeof *event);
    pmci_append(event->name, sizeof event->name, name);
    event->bundle = list->size++;
    draft->event = event;
    draft->cores = &list->cores;
    draft->reasons = list->reasons;
    draft->label = NULL;
    draft->shared = "";
    return event;
}

static void pmci_list_refuse(struct pmci_list *list, const char *text, const char *why)
{
    struct pmci_draft draft;

    if (pmci_list_start_event(list, text, &draft))
        pmci_draft_refuse(&draft, why, "", "");
}

static void pmci_list_add_event(struct pmci_list *list, char *text, const char *modifiers)
{
    struct pmci_draft draft;

    if (!*text || !pmci_list_start_event(list, text, &draft))
        return;
    draft.shared = modifiers;
    pmci_event_resolve(&draft, text);
}

/* {a,b}:MODIFIERS. With W, the members may be parted like any others. */
static void pmci_list_add_group(struct pmci_list *list, char *text)
{
    char *closing = strrchr(text, '}');
    char *members = text + 1;
    unsigned first = list->size;
    uint64_t leader_flags = 0;
    const char *modifiers;

    if (!closing || strchr(members, '{')) {
        pmci_list_refuse(list, text, "write a group as {EVENT,EVENT}, with no group inside");
        return;
    }
    *closing = '\0';
    modifiers = closing + 1 + strspn(closing + 1, ": ");
    while (members)
        pmci_list_add_event(list, pmci_list_cut(&members), modifiers);
    for (unsigned i = first; i < list->size; i++)
        leader_flags |= list->events[i].flags & PMCI_LEADER_FLAGS;
    for (unsigned i = first; i < list->size && !strchr(modifiers, 'W'); i++) {
        list->events[i].bundle = first;
        list->events[i].flags |= leader_flags;
    }
}

/* Takes the first item, and returns what follows it; NULL after the last. */
static const char *pmci_list_add_item(struct pmci_list *list, const char *text)
{
    char copy[PMCI_MAX_ITEM + 2];
    char *rest = copy;
    size_t length = 0;
    char *item;

    for (; length <= PMCI_MAX_ITEM && text[length]; length++)
        copy[length] = text[length];
    copy[length] = '\0';
    item = pmci_list_cut(&rest);
    if (!rest && length > PMCI_MAX_ITEM)
        pmci_list_refuse(list, item,
                         "an event or a group may have at most " PMCI_QUOTE(
                             PMCI_MAX_ITEM) " bytes, so the list is left out from here");
    else if (*item == '{')
        pmci_list_add_group(list, item);
    else
        pmci_list_add_event(list, item, "");
    return rest ? text + (rest - copy) : NULL;
}

/* Whether an event has all of these traits. */
static int pmci_list_has(const struct pmci_list *list, unsigned traits)
{
    for (unsigned i = 0; i < list->size; i++) {
        if ((list->events[i].traits & traits) == traits)
            return 1;
    }
    return 0;
}

/* One kind of core may lack a generic event that another has. All have instructions and cycles, and
 * the kernel opens any code of pmc's table. */
static void pmci_event_drop_lacking_kinds(struct pmci_event *event)
{
    int is_from_table = event->role != PMCI_NO_ROLE && event->codes[0].type >= PMCI_TYPE_RAW;
    unsigned lacking = 0;

    if (is_from_table || event->role == PMCI_SIM_INSTRUCTIONS || event->role == PMCI_CYCLES)
        return;
    PMCI_EACH_KIND(kind, event->kinds) {
        int error = pmci_event_try(event, kind);

        lacking |= (unsigned)(error == -ENOENT || error == -EINVAL || error == -EOPNOTSUPP) << kind;
    }
    if (lacking != event->kinds)
        event->kinds &= ~lacking;
}

static void pmci_list_fit_event(const struct pmci_list *list, struct pmci_event *event)
{
    if (event->source != PMCI_HARDWARE)
        return;
    if (list->cores.count > 1)
        event->traits |= PMCI_ON_MIXED_CORES;
    if (pmci_several_kinds(event->kinds) && !(event->traits & PMCI_TOPDOWN))
        pmci_event_drop_lacking_kinds(event);
    if (list->cores.count > 1 && !(event->traits & PMCI_OFF_CORE) &&
        event->kinds != (1U << list->cores.count) - 1)
        event->traits |= PMCI_ON_SOME_KINDS;
    if (pmci_event_is_testable(event, &list->cores))
        event->traits |= PMCI_TESTABLE;
    if (pmci_event_simulated_as(event) == PMCI_SIM_INSTRUCTIONS &&
        !(event->traits & PMCI_LABELLED) && !pmci_list_has(list, PMCI_CORRECTED))
        event->traits |= PMCI_CORRECTED | PMCI_LEADS;
}

/* The hardware has one filter for all topdown events. */
static void pmci_list_fit_topdown(struct pmci_list *list)
{
    char slots[] = "4/config=0x400,name=slots/";
    const struct pmci_event *topdown = NULL;

    for (unsigned i = 0; i < list->size; i++) {
        struct pmci_event *event = &list->events[i];

        pmci_event_mark_topdown(event, &list->cores);
        topdown = !topdown && event->traits & PMCI_TOPDOWN ? event : topdown;
        if (event->traits & PMCI_TOPDOWN && event->flags != topdown->flags) {
            event->error = -EINVAL;
            event->reason = "all topdown events share one filter; give them the same modifiers";
        }
    }
    if (topdown && !pmci_list_has(list, PMCI_TOPDOWN | PMCI_LEADS)) {
        pmci_list_add_event(list, slots, "");
        if (!list->overflowed) {
            list->events[list->size - 1].flags = topdown->flags;
            pmci_event_mark_topdown(&list->events[list->size - 1], &list->cores);
        }
    }
    pmci_topdown_choose_kinds(list->events, list->size, &list->cores);
}

/* A wrong name becomes an event with an error, whose reason is in `reasons`. Returns -E2BIG if
 * events had to be left out. */
static PMCI_COLD int pmci_events_parse(const char *text, struct pmci_event *events, unsigned *size,
                                       struct pmci_reasons *reasons)
{
    struct pmci_list list;

    list.events = events;
    list.size = 0;
    list.overflowed = 0;
    list.reasons = reasons;
    reasons->used = 0;
    pmci_cores_find(&list.cores);
    while (text && !list.overflowed)
        text = pmci_list_add_item(&list, text + strspn(text, ", \t\r\n"));
    pmci_list_fit_topdown(&list);
    for (unsigned i = 0; i < list.size; i++)
        pmci_list_fit_event(&list, &events[i]);
    *size = list.size;
    return list.overflowed ? -E2BIG : 0;
}

#endif
