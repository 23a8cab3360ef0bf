/* Splits a list's hardware events into groups that really run.
 *
 * The kernel accepts any group that would fit an empty PMU, but the NMI watchdog may hold a
 * counter, and then the group never runs. So each is tried. The trial is pinned, which gets it the
 * PMU at once if it can have it at all, with no wait for its turn. */
#ifndef PMCI_EVENTS_SCHEDULE_H
#define PMCI_EVENTS_SCHEDULE_H

#include "filtered.h"
#include "meters.h"

enum {
    PMCI_UNSCHEDULED = PMC_MAX_EVENTS
};

struct pmci_trial {
    int descriptors[PMC_MAX_EVENTS][PMCI_MAX_KINDS];
    unsigned size, kinds;
    uint64_t leader_flags;
    uint64_t enabled, running; /* so far */
    int is_elsewhere;          /* on another kind of core, so only the kernel's own test applies */
};

static void pmci_trial_start(struct pmci_trial *trial, unsigned kinds, uint64_t leader_flags)
{
    trial->size = 0;
    trial->kinds = kinds;
    trial->leader_flags = leader_flags;
    trial->is_elsewhere = 0;
    trial->enabled = trial->running = 0;
}

static void pmci_trial_shrink(struct pmci_trial *trial, unsigned size)
{
    while (trial->size > size) {
        trial->size--;
        PMCI_EACH_KIND(kind, trial->kinds)
            pmci_sys_perf_close(trial->descriptors[trial->size][kind]);
    }
}

/* An event that does not open even alone takes no room. Returns 0 if it finds none. */
static int pmci_trial_add(struct pmci_trial *trial, const struct pmci_event *event)
{
    if (trial->size == PMC_MAX_EVENTS)
        return 0;
    if (pmci_event_open_copies(event, trial->size ? trial->descriptors[0] : NULL,
                               trial->leader_flags, trial->descriptors[trial->size]) < 0)
        return trial->size == 0 || pmci_event_try(event, pmci_first_kind(event->kinds)) < 0;
    trial->size++;
    return 1;
}

/* A pinned group that did not fit reads as empty. */
static int pmci_trial_runs(struct pmci_trial *trial)
{
    uint64_t enabled = trial->enabled;
    uint64_t running = trial->running;
    int is_read = 1;

    if (trial->size == 0 || trial->is_elsewhere)
        return 1;
    for (int on = 1; on >= 0; on--) {
        PMCI_EACH_KIND(kind, trial->kinds)
            pmci_sys_perf_switch(trial->descriptors[0][kind], on);
    }
    trial->enabled = trial->running = 0;
    PMCI_EACH_KIND(kind, trial->kinds) {
        struct pmci_group_data data;

        data.enabled = data.running = 0;
        is_read &= pmci_sys_perf_read(trial->descriptors[0][kind], &data, sizeof data) > 0;
        trial->enabled += data.enabled;
        trial->running += data.running;
    }
    if (!is_read) {
        trial->enabled = enabled;
        trial->running = running;
    }
    return is_read && (trial->running > running || trial->enabled == enabled);
}

static int pmci_event_is_waiting(const struct pmci_event *event)
{
    return event->source == PMCI_HARDWARE && !event->error && event->group == PMCI_UNSCHEDULED;
}

static int pmci_events_can_share_group(const struct pmci_event *a, const struct pmci_event *b)
{
    return a->kinds == b->kinds && !((a->traits ^ b->traits) & PMCI_READ_BY_SYSCALL) &&
           !((a->flags ^ b->flags) & PMCI_LEADER_FLAGS) &&
           (!(a->traits & PMCI_OFF_CORE) || a->codes[0].type == b->codes[0].type);
}

struct pmci_schedule {
    struct pmci_event *events;
    unsigned size;
};

/* A bit for `event`, and for each that must go with it. */
static uint32_t pmci_bundle_of(const struct pmci_schedule *schedule, const struct pmci_event *event)
{
    uint32_t members = 0;

    for (unsigned i = 0; i < schedule->size; i++) {
        const struct pmci_event *other = &schedule->events[i];

        if (pmci_event_is_waiting(other) && other->bundle == event->bundle &&
            pmci_events_can_share_group(other, event))
            members |= 1U << i;
    }
    return members;
}

static void pmci_schedule_assign(const struct pmci_schedule *schedule, uint32_t members,
                                 unsigned group)
{
    for (; members; members &= members - 1)
        schedule->events[__builtin_ctz(members)].group = group;
}

/* Returns whether the trial still runs with these events. If not, it is left as it was. */
static int pmci_trial_takes(struct pmci_trial *trial, const struct pmci_schedule *schedule,
                            uint32_t members)
{
    unsigned size = trial->size;
    int fits = 1;

    for (; fits && members; members &= members - 1)
        fits = pmci_trial_add(trial, &schedule->events[__builtin_ctz(members)]);
    if (fits && (trial->size == size || pmci_trial_runs(trial)))
        return 1;
    pmci_trial_shrink(trial, size);
    if (size == 0) /* the next leader's times start anew */
        trial->enabled = trial->running = 0;
    return 0;
}

/* Starts a group with one event's bundle, and adds each other bundle that fits. Returns 0 if the
 * first was found not to run even alone. */
static int pmci_schedule_group(const struct pmci_schedule *schedule, const struct pmci_event *first,
                               unsigned group)
{
    uint32_t founders = pmci_bundle_of(schedule, first);
    struct pmci_trial trial;
    int is_tried = 0;
    int runs = 1;

    pmci_trial_start(&trial, first->kinds, PMCI_ATTR_PINNED);
    pmci_schedule_assign(schedule, founders, group);
    for (unsigned i = 0; i < schedule->size; i++) {
        const struct pmci_event *event = &schedule->events[i];
        uint32_t members;

        if (!pmci_event_is_waiting(event) || !pmci_events_can_share_group(event, first))
            continue;
        if (!is_tried && !pmci_trial_takes(&trial, schedule, founders)) {
            trial.is_elsewhere = (first->traits & PMCI_ON_SOME_KINDS) != 0;
            runs = trial.is_elsewhere && pmci_trial_takes(&trial, schedule, founders);
            if (!runs)
                break;
        }
        is_tried = 1;
        members = pmci_bundle_of(schedule, event);
        if (pmci_trial_takes(&trial, schedule, members))
            pmci_schedule_assign(schedule, members, group);
    }
    pmci_trial_shrink(&trial, 0);
    return runs;
}

/* A pinned trial would push the program's own groups off the PMU before the command's meters, which
 * are older. So first an unpinned trial, which pushes nothing off, has the meters closed until it
 * fits. */
static void pmci_schedule_make_room(const struct pmci_schedule *schedule)
{
    const struct pmci_event *first = NULL;
    struct pmci_trial trial;
    uint32_t members = 0;

    for (unsigned i = 0; i < schedule->size; i++) {
        const struct pmci_event *event = &schedule->events[i];

        if (!pmci_event_is_waiting(event))
            continue;
        pmci_meters_make_room();
        first = first || event->traits & PMCI_ON_SOME_KINDS ? first : event;
        members |= (uint32_t)(first && pmci_events_can_share_group(event, first)) << i;
    }
    if (!first)
        return;
    pmci_trial_start(&trial, first->kinds, 0);
    while (pmci_meters_remain() && !pmci_trial_takes(&trial, schedule, members))
        pmci_meters_make_more_room();
    pmci_trial_shrink(&trial, 0);
}

#define PMCI_WHY_NO_ROOM                                                                 \
    "too few counters are free for all the default events; name those that you need in " \
    "PMC_EVENTS or -e"

/* Taking turns would make every count an estimate, and every region slow. */
static void pmci_schedule_drop_optional(const struct pmci_schedule *schedule,
                                        const struct pmci_event *first)
{
    for (unsigned i = 0; i < schedule->size; i++) {
        struct pmci_event *event = &schedule->events[i];

        if (event->traits & PMCI_OPTIONAL && pmci_event_is_waiting(event) &&
            pmci_events_can_share_group(event, first) &&
            pmci_event_try(event, pmci_first_kind(event->kinds)) == 0) {
            event->error = -ENOSPC;
            event->reason = PMCI_WHY_NO_ROOM;
        }
    }
}

/* An event that does not open has a group's number too, but takes no turn. */
static void pmci_schedule_note_turns(const struct pmci_schedule *schedule, uint32_t running_groups)
{
    uint32_t groups = 0;

    for (const struct pmci_event *event = schedule->events;
         event < schedule->events + schedule->size; event++) {
        if (event->group != PMCI_UNSCHEDULED &&
            event->codes[pmci_first_kind(event->kinds)].type != PMCI_TYPE_NONE)
            groups |= 1U << event->group;
    }
    for (unsigned i = 0; groups & (groups - 1) && i < schedule->size; i++) {
        if (schedule->events[i].group != PMCI_UNSCHEDULED &&
            running_groups >> schedule->events[i].group & 1)
            schedule->events[i].traits |= PMCI_TAKES_TURNS;
    }
}

/* Numbers each hardware event's group, and returns how many there are. `instructions` is in the
 * first. The simulator has room for all. An event that is found to be of no use gets its error. */
static PMCI_COLD unsigned pmci_events_schedule(struct pmci_event *events, unsigned size)
{
    const struct pmci_schedule schedule = {events, size};
    uint32_t running_groups = 0;
    unsigned groups = 0;

    for (unsigned i = 0; i < size; i++)
        events[i].group = pmci_sys_is_simulated() ? 0 : (unsigned)PMCI_UNSCHEDULED;
    pmci_schedule_make_room(&schedule);
    for (unsigned i = 0; i < size; i++) {
        if (pmci_event_is_waiting(&events[i]))
            pmci_event_refuse_if_filtered(&events[i]);
    }
    for (int corrected = 1; corrected >= 0; corrected--) {
        for (unsigned i = 0; i < size; i++) {
            if (!pmci_event_is_waiting(&events[i]) ||
                pmci_event_is_corrected(&events[i]) != corrected)
                continue;
            running_groups |= (uint32_t)pmci_schedule_group(&schedule, &events[i], groups)
                              << groups;
            pmci_schedule_drop_optional(&schedule, &events[i]);
            groups++;
        }
    }
    pmci_schedule_note_turns(&schedule, running_groups);
    return (unsigned)pmci_max(groups, 1);
}

#endif
