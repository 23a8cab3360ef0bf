/* The public functions on a caller's own set. pmc_counters_open() also needs the fork handlers, so
 * it is in process/api.h, or under PMC_COUNTERS_ONLY in standalone.h. */
#ifndef PMCI_COUNTERS_API_H
#define PMCI_COUNTERS_API_H

#include "../events/check_list.h"
#include "../events/schedule.h"
#include "../sys/caches.h"
#include "read.h"

static int pmci_counters_refuse(struct pmc_counters *set, int error, const char *why)
{
    pmci_append(set->error, sizeof set->error, why);
    return error;
}

/* Puts the first event's failure to open into words, and returns it. */
static int pmci_counters_first_failure(struct pmc_counters *set)
{
    for (unsigned i = 0; i < set->size; i++) {
        const struct pmci_event *event = &set->events[i];

        if (event->error) {
            pmci_append(set->error, sizeof set->error, event->name);
            pmci_append(set->error, sizeof set->error, ": ");
            return pmci_counters_refuse(set, event->error, event->reason);
        }
    }
    return 0;
}

static int pmci_counters_parse(struct pmc_counters *set, const char *events, unsigned flags)
{
    struct pmci_reasons reasons;
    struct pmci_list_check check;

    if (flags & ~(unsigned)(PMC_OPEN_PARTIAL | PMC_OPEN_DISABLED))
        return pmci_counters_refuse(set, -EINVAL, "unknown flags; use 0 or PMC_OPEN_ values");
    check = pmci_events_take(events, PMCI_KEEP_REPEATS, set->events, &set->size, &reasons);
    return pmci_counters_refuse(set, check.error, check.message);
}

static int pmci_counters_start(struct pmc_counters *set, unsigned flags)
{
    struct pmc_reading first;
    int error;

    pmci_events_schedule(set->events, set->size);
    pmci_counters_open_events(set);
    error = pmci_counters_first_failure(set);
    if (error && (set->columns == 0 || !(flags & PMC_OPEN_PARTIAL)))
        return error;
    if (flags & PMC_OPEN_DISABLED)
        return 0;
    error = pmci_counters_switch(set, 1);
    if (error)
        return pmci_counters_refuse(set, error,
                                    "the kernel opened the events but did not start them");
    pmci_counters_read_own(set, &first); /* decodes the pages ahead of the caller's first read */
    return 0;
}

static PMCI_COLD int pmci_counters_open(struct pmc_counters *set, const char *events,
                                        unsigned flags)
{
    int saved_errno = errno;
    int error;

    memset(set, 0, sizeof *set);
    if (!events)
        flags |= PMC_OPEN_PARTIAL;
    error = pmci_counters_parse(set, events ? events : PMCI_DEFAULT_EVENTS, flags);
    if (!error && !events)
        pmci_events_make_optional(set->events, set->size);
    if (!error)
        error = pmci_counters_start(set, flags);
    if (error)
        pmci_counters_release(set);
    errno = saved_errno;
    return error;
}

const char *pmc_counters_error(const struct pmc_counters *set)
{
    return set->error;
}

static int pmci_counters_usable(const struct pmc_counters *set)
{
    if (!set->owner)
        return -EBADF;
    return pmci_counters_inherited(set) ? -ESTALE : 0;
}

int pmci_counters_read_slowly(struct pmc_counters *set, struct pmc_reading *out)
{
    int error = pmci_counters_usable(set);

    if (error) {
        memset(out, 0, sizeof *out);
        out->failed = UINT32_MAX;
        return error;
    }
    if (set->owner != pmci_thread_token || set->updating)
        return pmci_counters_read_without_updating(set, out);
    set->updating = 1;
    PMCI_COMPILER_BARRIER();
    error = pmci_counters_read_own(set, out);
    PMCI_COMPILER_BARRIER();
    set->updating = 0;
    return error;
}

static struct pmc_count pmci_count_between(const struct pmc_counters *set, unsigned index,
                                           const struct pmc_reading *before,
                                           const struct pmc_reading *after)
{
    const struct pmci_event *event = &set->events[index];
    unsigned column = set->column_of[index];
    unsigned group = set->group_of[column];
    uint64_t raw = pmci_at_least_zero(after->values[column] - before->values[column]);
    struct pmc_count count = {
        event->name,           PMC_EXACT, NULL, raw, raw, 1, pmci_sys_is_simulated(), event->scale,
        pmci_event_unit(event)};

    if (event->error)
        pmci_count_withhold(&count, PMC_UNAVAILABLE, event->reason);
    else if ((before->failed | after->failed) >> column & 1)
        pmci_count_withhold(&count, PMC_NOT_COUNTED,
                            event->flags & PMCI_ATTR_PINNED ? PMCI_WHY_UNPINNED
                                                            : PMCI_WHY_UNREADABLE);
    else if (before->stop && before->stop == after->stop)
        pmci_count_withhold(&count, PMC_NOT_COUNTED, "the set was disabled; enable it first");
    else if (event->source == PMCI_HARDWARE)
        pmci_count_scale(&count, event,
                         pmci_times_since(after->times[group], before->times[group]));
    return count;
}

static int pmci_readings_reversed(const struct pmc_counters *set, const struct pmc_reading *before,
                                  const struct pmc_reading *after)
{
    for (unsigned i = 0; i < set->columns; i++) {
        /* The clock may step back by nanoseconds when its line is redrawn. */
        int64_t slack = i == pmci_clock_column(set) ? PMCI_CLOCK_LEAST_NS : 0;

        if (!((before->failed | after->failed) >> i & 1) &&
            (int64_t)(after->values[i] - before->values[i]) < -slack)
            return 1;
    }
    return 0;
}

int pmc_counters_delta(const struct pmc_counters *set, const struct pmc_reading *before,
                       const struct pmc_reading *after, struct pmc_delta *out)
{
    out->size = 0;
    if (!set->owner)
        return -EBADF;
    if (pmci_readings_reversed(set, before, after))
        return -EINVAL;
    for (; out->size < set->size; out->size++)
        out->counts[out->size] = pmci_count_between(set, out->size, before, after);
    return 0;
}

/* From another thread, the kernel would write the pages under the owner's feet. */
static int pmci_counters_switch_own(struct pmc_counters *set, int on)
{
    int saved_errno = errno;
    int error = pmci_counters_usable(set);

    if (error)
        return error;
    if (set->owner != pmci_thread_token)
        return -EPERM;
    if (set->updating)
        return -EBUSY;
    set->updating = 1;
    PMCI_COMPILER_BARRIER();
    error = pmci_counters_switch(set, on);
    PMCI_COMPILER_BARRIER();
    set->updating = 0;
    errno = saved_errno;
    return error;
}

int pmc_counters_enable(struct pmc_counters *set)
{
    return pmci_counters_switch_own(set, 1);
}

int pmc_counters_disable(struct pmc_counters *set)
{
    return pmci_counters_switch_own(set, 0);
}

PMCI_COLD size_t pmc_cache_size(enum pmc_cache level)
{
    int saved_errno = errno;
    uint64_t size = level >= PMC_L1 && level <= PMC_LLC ? pmci_cache_size(level) : 0;

    errno = saved_errno;
    return (size_t)size;
}

void pmc_counters_close(struct pmc_counters *set)
{
    int saved_errno = errno;

    pmci_counters_release(set);
    errno = saved_errno;
}

#endif
