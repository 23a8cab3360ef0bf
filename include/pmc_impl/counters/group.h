/* One group of a set, and its copies on each kind of core: open, map, switch, read() and close. */
#ifndef PMCI_COUNTERS_GROUP_H
#define PMCI_COUNTERS_GROUP_H

#include "../events/explain.h"
#include "../events/meters.h"
#include "../events/scaling.h"
#include "../sys/debug.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `column` is being declared */
#define PMCI_EACH_MEMBER(column, group) \
    for (unsigned column = (group)->first; (column) < (group)->first + (group)->size; (column)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A program may close every descriptor and reuse the numbers, so each use checks that this one is
 * still the event. Returns -1 if not. */
static int pmci_descriptor_of(const struct pmc_counters *set, unsigned column, unsigned kind)
{
    int descriptor = set->handles[column][kind].descriptor;

    return pmci_sys_perf_id(descriptor) == set->handles[column][kind].id ? descriptor : -1;
}

static void pmci_group_add(struct pmc_counters *set, struct pmci_group *group, unsigned index)
{
    struct pmci_event *event = &set->events[index];
    int leaders[PMCI_MAX_KINDS];
    int descriptors[PMCI_MAX_KINDS];

    for (unsigned kind = 0; kind < PMCI_MAX_KINDS; kind++)
        leaders[kind] = set->handles[group->first][kind].descriptor;
    event->error = pmci_event_open_copies(event, group->size ? leaders : NULL, 0, descriptors);
    if (event->error) {
        event->reason = pmci_explain_open(event, event->error, group->size > 0);
        return;
    }
    PMCI_EACH_KIND(kind, event->kinds) {
        set->handles[set->columns][kind].descriptor = descriptors[kind];
        set->handles[set->columns][kind].factor = pmci_code_factor(&event->codes[kind]);
        set->handles[set->columns][kind].id = pmci_sys_perf_id(descriptors[kind]);
    }
    set->group_of[set->columns] = (unsigned char)set->group_count;
    set->column_of[index] = (unsigned char)set->columns++;
    group->kinds = event->kinds;
    group->traits = event->traits;
    group->is_pinned = (event->flags & PMCI_ATTR_PINNED) != 0;
    group->size++;
}

/* Opens the events of a source that were scheduled under `number`. */
static void pmci_group_open(struct pmc_counters *set, struct pmci_group *group, int source,
                            unsigned number)
{
    group->first = set->columns;
    for (int leads = 1; leads >= 0; leads--) {
        for (unsigned i = 0; i < set->size; i++) {
            const struct pmci_event *event = &set->events[i];

            if (event->source == source && !event->error &&
                (source == PMCI_SOFTWARE || event->group == number) &&
                !!(event->traits & PMCI_LEADS) == leads)
                pmci_group_add(set, group, i);
        }
    }
}

enum pmci_unmap_mode {
    PMCI_UNMAP,
    PMCI_FORGET,     /* a forked child has no such mappings, and may have others in their place */
    PMCI_LEAVE_ZEROS /* the set's thread may still read them */
};

static PMCI_COLD void pmci_group_unmap(struct pmc_counters *set, struct pmci_group *group,
                                       enum pmci_unmap_mode mode)
{
    PMCI_EACH_MEMBER(column, group) {
        PMCI_EACH_KIND(kind, group->kinds) {
            if (set->handles[column][kind].page && mode != PMCI_FORGET)
                pmci_sys_perf_unmap(set->handles[column][kind].page, mode == PMCI_LEAVE_ZEROS);
            if (mode != PMCI_LEAVE_ZEROS)
                set->handles[column][kind].page = NULL;
        }
    }
    if (mode != PMCI_LEAVE_ZEROS)
        group->mapped = 0;
}

/* One page that is refused sends the group through read(). */
static void pmci_group_map(struct pmc_counters *set, struct pmci_group *group)
{
    if (group->traits & PMCI_READ_BY_SYSCALL)
        return;
    PMCI_EACH_MEMBER(column, group) {
        PMCI_EACH_KIND(kind, group->kinds) {
            const volatile struct pmci_page *page =
                pmci_sys_perf_map(set->handles[column][kind].descriptor);

            if (!page) {
                pmci_group_unmap(set, group, PMCI_UNMAP);
                return;
            }
            PMC_KEEP(page->version); /* takes the page fault now */
            set->slots[column].page = set->handles[column][kind].page = page;
            set->slots[column].state = PMCI_STALE;
        }
    }
    group->mapped = 1;
}

/* What read() says of a group's time. */
struct pmci_group_times {
    struct pmci_times whole;
    uint64_t running;              /* of all copies */
    uint64_t gaps[PMCI_MAX_KINDS]; /* as in the group */
};

/* All copies are enabled all the time, and each runs only on its own kind of core, so their counts
 * and running times add up. They cannot be read at one instant. But the first is the last to be
 * enabled and the first to be read, so the error can only hide microseconds that were missed, and
 * never invents any. */
PMCI_INLINE int pmci_group_read_copies(const struct pmc_counters *set,
                                       const struct pmci_group *group, unsigned kinds,
                                       uint64_t *values, struct pmci_group_times *times)
{
    struct pmci_group_data data;
    size_t first = group->first;
    size_t members = group->size;
    size_t size = offsetof(struct pmci_group_data, values) + members * sizeof data.values[0];
    uint64_t enabled = 0;
    uint64_t running = 0;

    PMCI_EACH_KIND(kind, kinds) {
        int is_first = kind == pmci_first_kind(kinds);
        int saved_errno = errno;
        long result = pmci_sys_perf_read_checked(set->handles[first][kind].descriptor,
                                                 set->handles[first][kind].id, &data, size);

        errno = saved_errno;
        if (result != (long)size || data.size != members)
            return result < 0 ? (int)result : -EIO;
        for (size_t i = 0; i < members; i++) {
            uint64_t so_far = is_first ? 0 - set->skipped_values[first + i] : values[first + i];

            values[first + i] = so_far + data.values[i] * set->handles[first + i][kind].factor;
        }
        if (is_first)
            enabled = data.enabled;
        running += data.running;
        times->gaps[kind] = data.enabled - data.running;
    }
    times->running = running;
    times->whole.enabled = enabled;
    times->whole.missed = enabled - running;
    if (pmci_several_kinds(kinds))
        times->whole.missed =
            pmci_max(pmci_at_least_zero(enabled - running + group->lag), group->latest.missed);
    return 0;
}

/* One check and one read() for each copy. Any thread may call it, and its cost in user space is
 * constant. The usual single copy gets code without the loop. */
static int pmci_group_read(const struct pmc_counters *set, const struct pmci_group *group,
                           uint64_t *values, struct pmci_group_times *times)
{
    if (PMCI_LIKELY(group->kinds == 1))
        return pmci_group_read_copies(set, group, 1, values, times);
    return pmci_group_read_copies(set, group, group->kinds, values, times);
}

/* The copies are switched one after the other, which makes their times differ a little. While all
 * are off, their times are exact, so that difference can be measured. */
static void pmci_group_settle_lag(const struct pmc_counters *set, struct pmci_group *group)
{
    uint64_t values[PMC_MAX_EVENTS];
    struct pmci_group_times times;

    if (pmci_group_read(set, group, values, &times) == 0)
        group->lag = times.whole.missed - (times.whole.enabled - times.running);
}

static int pmci_group_switch_copies(const struct pmc_counters *set, struct pmci_group *group,
                                    int on)
{
    int error = 0;

    if (on && pmci_several_kinds(group->kinds))
        pmci_group_settle_lag(set, group);
    for (unsigned step = 0; !error && step < PMCI_MAX_KINDS; step++) {
        unsigned kind = on ? PMCI_MAX_KINDS - 1 - step : step;

        if (group->kinds >> kind & 1)
            error = pmci_sys_perf_switch(pmci_descriptor_of(set, group->first, kind), on);
    }
    if (!error)
        group->is_on = on;
    return error;
}

/* Runs it for a moment, and returns whether it was on the PMU. What that counted is skipped. */
static PMCI_COLD int pmci_group_try_running(struct pmc_counters *set, struct pmci_group *group)
{
    uint64_t before[PMC_MAX_EVENTS];
    uint64_t after[PMC_MAX_EVENTS];
    struct pmci_group_times from;
    struct pmci_group_times to;

    if (pmci_group_read(set, group, before, &from) || pmci_group_switch_copies(set, group, 1) ||
        pmci_group_switch_copies(set, group, 0) || pmci_group_read(set, group, after, &to))
        return 1; /* more room would not help */
    PMCI_EACH_MEMBER(column, group)
        set->skipped_values[column] += after[column] - before[column];
    group->skipped.enabled += to.whole.enabled - from.whole.enabled;
    group->skipped.missed += to.whole.missed - from.whole.missed;
    group->latest = to.whole;
    return to.running > from.running;
}

/* Other sets may have been enabled since this one was opened, so at its first start the command's
 * meters are closed, step by step, until it runs. Its slots must be stale. */
static int pmci_group_switch(struct pmc_counters *set, struct pmci_group *group, int on)
{
    int may_need_room =
        !group->was_on && group != &set->software && !(group->traits & PMCI_ON_SOME_KINDS);

    if (group->size == 0 || on == group->is_on)
        return 0;
    group->was_on = 1;
    while (may_need_room && pmci_meters_remain() && !pmci_group_try_running(set, group))
        pmci_meters_make_more_room();
    return pmci_group_switch_copies(set, group, on);
}

/* The kernel stops a pinned group for good when it loses its counters, and its times with it. So it
 * is started again, and no span across the gap may have a value: each is made to have missed more
 * than its whole length. The amount is odd, so that no number of gaps adds up to nothing. */
static void pmci_group_restart_pinned(const struct pmc_counters *set, struct pmci_group *group)
{
    int saved_errno = errno;

    group->skipped.missed -= UINT64_C(0x1e3779b97f4a7c15);
    PMCI_EACH_KIND(kind, group->kinds)
        pmci_sys_perf_switch(pmci_descriptor_of(set, group->first, kind), 1);
    errno = saved_errno;
}

static PMCI_COLD void pmci_group_close(struct pmc_counters *set, const struct pmci_group *group)
{
    for (unsigned column = group->first + group->size; column-- > group->first;) {
        PMCI_EACH_KIND(kind, group->kinds) {
            int descriptor = pmci_descriptor_of(set, column, kind);

            if (descriptor >= 0)
                pmci_sys_perf_close(descriptor);
            set->handles[column][kind].descriptor = -1;
        }
    }
}

#endif
