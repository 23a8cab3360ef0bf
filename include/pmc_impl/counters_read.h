/* Every read that the inline one cannot make: decoding the pages anew, and read(). Both give the
 * kernel's one running total, so a delta may start on either and end on the other. */
#ifndef PMCI_COUNTERS_READ_H
#define PMCI_COUNTERS_READ_H

#include "counters_open.h"

enum pmci_path {
    PMCI_BY_PAGE = 1,
    PMCI_BY_SYSCALL = 2
};

enum {
    PMCI_READ_ATTEMPTS = 8, /* then read() is the surer way, as under a debugger's single steps */
    PMCI_CONTENTION_NS = 1000000000
};

/* Returns 0 if the page says that its counter must not be read from user space. The decoding is
 * sound only if the state is found unchanged afterwards, as pmci_slot_read() checks. */
PMCI_INLINE int pmci_slot_decode(struct pmci_slot *slot, int mixed_cores, uint64_t skipped)
{
    const uint64_t needed = PMCI_CAP_DISTINCT_BITS | PMCI_CAP_USER_READ;
    const volatile struct pmci_page *page = slot->page;
    struct pmci_page seen;
    unsigned width;

    seen.state.field.lock = page->state.field.lock;
    seen.state.field.index = page->state.field.index;
    width = page->pmc_width;
    if (seen.state.field.index == 0 || seen.state.field.lock % 2 != 0 ||
        (page->capabilities & needed) != needed || width == 0 || width > 64 ||
        !pmci_arch_can_read(seen.state.field.index, mixed_cores))
        return 0;
    slot->selector = pmci_arch_selector(seen.state.field.index);
    slot->sign = (uint64_t)1 << (width - 1);
    slot->mask = slot->sign | (slot->sign - 1);
    slot->base = page->offset - slot->sign - skipped;
    PMCI_COMPILER_BARRIER();
    slot->state = seen.state.word;
    return 1;
}

/* Nanoseconds since the kernel wrote the page's times. Needs PMCI_CAP_USER_TIME. */
static uint64_t pmci_page_age(const volatile struct pmci_page *page)
{
    uint64_t ticks = pmci_arch_ticks();
    uint64_t mult = page->time_mult;
    unsigned shift = page->time_shift % 64U;
    uint64_t fraction;

    if (page->capabilities & PMCI_CAP_SHORT_TIME)
        ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
    fraction = ticks & (((uint64_t)1 << shift) - 1);
    return page->time_offset + (ticks >> shift) * mult + (fraction * mult >> shift);
}

static struct pmci_times pmci_times_since(struct pmci_times now, struct pmci_times then)
{
    now.enabled -= then.enabled;
    now.missed -= then.missed;
    return now;
}

/* While the group has the PMU to itself a reading needs no clock: an unchanged `missed` proves a
 * delta whole. Once it has lost the PMU, deltas may need scaling, so for a while every reading
 * comes this way and takes the true time. */
static int pmci_counters_contended(const struct pmc_counters *set)
{
    return set->latest.enabled < set->contended_until;
}

static void pmci_counters_note_times(struct pmc_counters *set, struct pmci_times times)
{
    /* A page's time can be older than that of an earlier read(). */
    set->latest.enabled = pmci_max(set->latest.enabled, times.enabled);
    if (times.missed != set->latest.missed)
        set->contended_until = set->latest.enabled + PMCI_CONTENTION_NS;
    set->latest.missed = times.missed;
    set->times = pmci_times_since(set->latest, set->skipped);
}

/* Returns 0 if the times must be true, and the page cannot give them. */
static int pmci_page_times(const struct pmc_counters *set, struct pmci_times *times)
{
    const volatile struct pmci_page *page = set->slots[0].page;

    times->enabled = page->time_enabled;
    times->missed = times->enabled - page->time_running;
    if (times->missed == set->latest.missed && !pmci_counters_contended(set))
        return 1;
    if (!(page->capabilities & PMCI_CAP_USER_TIME))
        return 0;
    times->enabled += pmci_at_least_zero(pmci_page_age(page));
    return 1;
}

static int pmci_pages_read(struct pmc_counters *set, uint64_t *values, struct pmci_times *times)
{
    for (int attempt = 0; attempt < PMCI_READ_ATTEMPTS; attempt++) {
        int has_times;

        for (unsigned i = 0; i < set->hardware.size; i++) {
            if (!pmci_slot_decode(&set->slots[i], set->mixed_cores, set->skipped_values[i]))
                return 0;
        }
        has_times = pmci_page_times(set, times);
        if (pmci_slots_read(set, values))
            return has_times;
    }
    return 0;
}

/* One read() for the group. Any thread may call it, and its cost in user space is constant. */
static int pmci_group_read(const struct pmc_counters *set, const struct pmci_group *group,
                           uint64_t *values, struct pmci_times *times)
{
    struct pmci_group_data data;
    size_t size = offsetof(struct pmci_group_data, values) + group->size * sizeof data.values[0];
    int saved_errno = errno;
    long result = pmci_sys_perf_read(set->descriptors[group->first], &data, size);

    errno = saved_errno;
    if (result != (long)size || data.size != group->size)
        return result < 0 ? (int)result : -EIO;
    for (unsigned i = 0; i < group->size; i++)
        values[group->first + i] = data.values[i] - set->skipped_values[group->first + i];
    times->enabled = data.enabled;
    times->missed = data.enabled - data.running;
    return 0;
}

static int pmci_group_read_into(const struct pmc_counters *set, const struct pmci_group *group,
                                struct pmc_reading *out, struct pmci_times *times)
{
    int error = group->size ? pmci_group_read(set, group, out->values, times) : 0;

    for (unsigned i = group->first; error && i < group->first + group->size; i++) {
        out->values[i] = 0;
        out->failed |= 1U << i;
    }
    return error;
}

static int pmci_hardware_read(struct pmc_counters *set, struct pmc_reading *out)
{
    struct pmci_times times = set->latest;
    int by_page;
    int error = 0;

    if (set->mapped && pmci_slots_read(set, out->values))
        return 0;
    pmci_counters_invalidate(set);
    by_page = set->mapped && pmci_pages_read(set, out->values, &times);
    if (!by_page)
        error = pmci_group_read_into(set, &set->hardware, out, &times);
    PMCI_STORE(set->paths, set->paths | (by_page ? PMCI_BY_PAGE : PMCI_BY_SYSCALL));
    pmci_counters_note_times(set, times);
    if (!by_page || pmci_counters_contended(set))
        pmci_counters_invalidate(set);
    else if (set->columns == set->hardware.size)
        PMCI_STORE(set->inline_owner, set->owner);
    return error;
}

static uint64_t pmci_counters_time(const struct pmc_counters *set)
{
    return (set->disabled ? set->stopped_at : pmci_sys_now()) -
           set->skipped_values[set->columns - 1];
}

/* For the set's own thread. */
static int pmci_counters_read_own(struct pmc_counters *set, struct pmc_reading *out)
{
    struct pmci_times unused;
    int error;

    out->failed = 0;
    out->stop = set->disabled;
    error = pmci_group_read_into(set, &set->software, out, &unused);
    if (set->has_clock) {
        unsigned last = set->columns - 1;

        out->values[last] = set->disabled ? pmci_counters_time(set)
                                          : pmci_clock_read(&set->clock, set->skipped_values[last]);
    }
    if (set->hardware.size > 0) {
        int hardware_error = pmci_hardware_read(set, out);

        error = hardware_error ? hardware_error : error;
    }
    out->times = set->times;
    return error;
}

/* Changes nothing in the set. For another thread, or a handler that interrupted the set's own. */
static int pmci_counters_read_aloof(const struct pmc_counters *set, struct pmc_reading *out)
{
    struct pmci_times times = set->skipped;
    struct pmci_times unused;
    int software_error;
    int hardware_error;

    out->failed = 0;
    out->stop = set->disabled;
    software_error = pmci_group_read_into(set, &set->software, out, &unused);
    if (set->has_clock)
        out->values[set->columns - 1] = pmci_counters_time(set);
    hardware_error = pmci_group_read_into(set, &set->hardware, out, &times);
    out->times = pmci_times_since(times, set->skipped);
    return hardware_error ? hardware_error : software_error;
}

/* Makes the set read as if nothing had happened between two of its readings. */
static void pmci_counters_skip(struct pmc_counters *set, const struct pmc_reading *from,
                               const struct pmc_reading *to)
{
    struct pmci_times span = pmci_times_since(to->times, from->times);

    set->skipped.enabled += span.enabled;
    set->skipped.missed += span.missed;
    set->times = from->times;
    for (unsigned i = 0; i < set->columns; i++) {
        if (!((from->failed | to->failed) >> i & 1))
            pmci_counters_skip_column(set, i, to->values[i] - from->values[i]);
    }
}

/* Reads column 0 alone. Whether or not the page has changed since the last read, it takes the same
 * number of instructions before and after the counter. Returns 0 on failure. */
static PMCI_NOINLINE int pmci_counters_stamp(const struct pmc_counters *set, uint64_t *value)
{
    struct pmci_slot slot;
    struct pmci_times unused;
    uint64_t values[PMC_MAX_EVENTS];

    slot.page = set->slots[0].page;
    for (int attempt = 0; set->mapped && attempt < PMCI_READ_ATTEMPTS; attempt++) {
        if (!pmci_slot_decode(&slot, set->mixed_cores, set->skipped_values[0]))
            break;
        if (pmci_slot_read(&slot, value))
            return 1;
    }
    if (set->mapped && pmci_counters_contended(set))
        return 0; /* it is off the PMU, and a system call would only add to the time missed */
    values[0] = 0;
    if (pmci_group_read(set, &set->hardware, values, &unused) < 0)
        return 0;
    *value = values[0];
    return 1;
}

#endif
