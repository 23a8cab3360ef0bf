/* Every read that the inline one cannot make: decoding the pages anew, and read(). Both give the
 * kernel's one running total, so a delta may start on either and end on the other. */
#ifndef PMCI_COUNTERS_READ_H
#define PMCI_COUNTERS_READ_H

#include "open.h"

enum pmci_read_method {
    PMCI_BY_PAGE = 1,
    PMCI_BY_SYSCALL = 2
};

PMCI_STATIC_ASSERT(PMCI_BY_PAGE == 1 && PMCI_BY_SYSCALL == 2, "reports index their names");

enum {
    PMCI_READ_ATTEMPTS = 8 /* then read() is the surer way, as under a debugger's single steps */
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
    slot->upper = UINT64_MAX << (width - 1);
    slot->base = page->offset - slot->upper - skipped;
    PMCI_COMPILER_BARRIER();
    slot->state = seen.state.word;
    return 1;
}

/* With a copy on each kind of core, the slot follows the one that runs. The others stand still
 * until the thread migrates, which moves that one's lock, and their offsets are their counts.
 * There is no branch on which it is, for a constant cost. */
static PMCI_NOINLINE int pmci_slot_decode_copies(const struct pmc_counters *set, unsigned kinds,
                                                 unsigned column, struct pmci_slot *slot)
{
    uintptr_t running = (uintptr_t)slot->page;
    int sound = 1;

    PMCI_EACH_KIND(kind, kinds) {
        const volatile struct pmci_page *page = set->handles[column][kind].page;

        running ^= (running ^ (uintptr_t)page) & (0 - (uintptr_t)(page->state.field.index != 0));
    }
    slot->page = (const volatile struct pmci_page *)running;
    if (!pmci_slot_decode(slot, 1, set->skipped_values[column]))
        return 0;
    PMCI_EACH_KIND(kind, kinds) {
        const volatile struct pmci_page *page = set->handles[column][kind].page;

        slot->base += page->offset & (0 - (uint64_t)(page != slot->page));
        sound &= (page->capabilities & PMCI_CAP_USER_READ) != 0;
    }
    return sound;
}

PMCI_INLINE int pmci_column_decode(const struct pmc_counters *set, const struct pmci_group *group,
                                   unsigned column, struct pmci_slot *slot)
{
    if (pmci_several_kinds(group->kinds))
        return pmci_slot_decode_copies(set, group->kinds, column, slot);
    return pmci_slot_decode(slot, (group->traits & PMCI_ON_MIXED_CORES) != 0,
                            set->skipped_values[column]);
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

/* While the group has the PMU to itself a reading needs no clock: if `missed` is unchanged, nothing
 * was lost. Once it has lost the PMU, deltas may need scaling. It is then called contended for a
 * second, and each reading takes the true enabled time. */
static int pmci_group_contended(const struct pmci_group *group)
{
    return group->latest.enabled < group->contended_until;
}

static void pmci_group_note_times(struct pmci_group *group, struct pmci_times times)
{
    if (times.missed != group->latest.missed) {
        group->contended_until = times.enabled + PMCI_CONTENTION_NS;
        if (!(group->traits & PMCI_ON_SOME_KINDS))
            pmci_meters_make_more_room();
    } else { /* a page's time can be older than that of an earlier reading */
        times.enabled = pmci_max(group->latest.enabled, times.enabled);
    }
    group->latest = times;
}

/* Returns 0 if the times must be true, and the page cannot give them. After a migration only read()
 * can tell whether the time away was counted on another kind of core. */
static int pmci_page_times(const struct pmc_counters *set, const struct pmci_group *group,
                           struct pmci_times *times)
{
    const volatile struct pmci_page *page = set->slots[group->first].page;
    uint64_t enabled = page->time_enabled;
    uint64_t gap = enabled - page->time_running;
    unsigned kind = 0;

    times->enabled = enabled;
    times->missed = group->latest.missed;
    if (pmci_several_kinds(group->kinds)) {
        while (set->handles[group->first][kind].page != page)
            kind++;
        return gap == group->gaps[kind] && !pmci_group_contended(group);
    }
    if (gap == group->latest.missed && !pmci_group_contended(group))
        return 1;
    if (!(page->capabilities & PMCI_CAP_USER_TIME))
        return 0;
    times->enabled += pmci_at_least_zero(pmci_page_age(page));
    times->missed = gap;
    return 1;
}

/* Whether every slot's decoding still holds. */
static int pmci_group_is_decoded(const struct pmc_counters *set, const struct pmci_group *group)
{
    int holds = 1;

    PMCI_EACH_MEMBER(column, group)
        holds &= set->slots[column].page->state.word == set->slots[column].state;
    return holds;
}

/* With no `values`, it only tests the slots, and reads no counter. */
static int pmci_group_read_slots(const struct pmc_counters *set, const struct pmci_group *group,
                                 uint64_t *values)
{
    uintptr_t further = group->size - 1;

    if (!values)
        return pmci_group_is_decoded(set, group);
    return pmci_slots_read(&set->slots[group->first], &further, &values[group->first]);
}

/* Returns whether the slots are decoded, and have given the values. If the pages cannot give the
 * times, read() will have to give both, and so no counter is read here. */
static int pmci_pages_read(struct pmc_counters *set, const struct pmci_group *group,
                           uint64_t *values, struct pmci_times *times, int *has_times)
{
    for (int attempt = 0; attempt < PMCI_READ_ATTEMPTS; attempt++) {
        PMCI_EACH_MEMBER(column, group) {
            if (!pmci_column_decode(set, group, column, &set->slots[column]))
                return 0;
        }
        *has_times = pmci_page_times(set, group, times);
        if (pmci_group_read_slots(set, group, *has_times ? values : NULL))
            return 1;
    }
    return 0;
}

static int pmci_group_read_into(const struct pmc_counters *set, const struct pmci_group *group,
                                struct pmc_reading *out, struct pmci_group_times *times)
{
    int error = group->size ? pmci_group_read(set, group, out->values, times) : 0;

    if (!error)
        return 0;
    PMCI_EACH_MEMBER(column, group) {
        out->values[column] = 0;
        out->failed |= 1U << column;
    }
    return error;
}

/* `values` are those of `out`, or NULL if they may be left as they are. */
static PMCI_NOINLINE int pmci_group_read_anew(struct pmc_counters *set, struct pmci_group *group,
                                              struct pmc_reading *out, uint64_t *values)
{
    struct pmci_group_times times = {{0, 0}, 0, {0}};
    int has_times = 0;
    int is_decoded;
    int by_page;
    int error = 0;

    PMCI_ASSERT(!pmci_counters_inherited(set));
    pmci_group_invalidate(set, group);
    is_decoded = group->mapped && pmci_pages_read(set, group, values, &times.whole, &has_times);
    by_page = is_decoded && has_times;
    if (!by_page) {
        error = pmci_group_read_into(set, group, out, &times);
        memcpy(group->gaps, times.gaps, sizeof group->gaps);
    }
    PMCI_STORE(set->read_methods, set->read_methods | (by_page ? PMCI_BY_PAGE : PMCI_BY_SYSCALL));
    if (!error)
        pmci_group_note_times(group, times.whole);
    else if (error == -EIO && group->is_pinned && group->is_on)
        pmci_group_restart_pinned(set, group);
    set->times = pmci_times_since(set->groups[0].latest, set->groups[0].skipped);
    if (!is_decoded || error)
        pmci_group_invalidate(set, group);
    else if (set->columns == group->size && !pmci_group_contended(group))
        PMCI_STORE(set->inline_owner, set->owner);
    return error;
}

static uint64_t pmci_counters_time(const struct pmc_counters *set)
{
    return (set->disabled ? set->stopped_at : pmci_sys_now()) -
           set->skipped_values[set->columns - 1];
}

/* For the set's own thread. It leaves out the clock, and the groups that have a bit in `unwanted`.
 * Of those in `only_timed`, it leaves the values as they are if that spares a read. */
static int pmci_counters_read_groups(struct pmc_counters *set, struct pmc_reading *out,
                                     uint32_t unwanted, uint32_t only_timed)
{
    struct pmci_group_times unused;
    int error;

    out->failed = 0;
    out->stop = set->disabled;
    error = pmci_group_read_into(set, &set->software, out, &unused);
    for (unsigned i = 0; i < set->group_count; i++) {
        struct pmci_group *group = &set->groups[i];
        uint64_t *values = only_timed >> i & 1 ? NULL : out->values;

        if (!(unwanted >> i & 1) && (!group->mapped || pmci_group_contended(group) ||
                                     !pmci_group_read_slots(set, group, values))) {
            int group_error = pmci_group_read_anew(set, group, out, values);

            error = group_error ? group_error : error;
        }
        out->times[i] = pmci_times_since(group->latest, group->skipped);
    }
    out->times[0] = set->times;
    return error;
}

static int pmci_counters_read_own(struct pmc_counters *set, struct pmc_reading *out)
{
    unsigned last = set->columns - 1;

    if (set->has_clock)
        out->values[last] = set->disabled ? pmci_counters_time(set)
                                          : pmci_clock_read(&set->clock, set->skipped_values[last]);
    return pmci_counters_read_groups(set, out, 0, 0);
}

/* Changes nothing in the set. For another thread, or a handler that interrupted the set's own. */
static int pmci_counters_read_without_updating(const struct pmc_counters *set,
                                               struct pmc_reading *out)
{
    struct pmci_group_times times = {{0, 0}, 0, {0}};
    int error;

    out->failed = 0;
    out->stop = set->disabled;
    error = pmci_group_read_into(set, &set->software, out, &times);
    if (set->has_clock)
        out->values[set->columns - 1] = pmci_counters_time(set);
    for (unsigned i = 0; i < set->group_count; i++) {
        const struct pmci_group *group = &set->groups[i];
        int group_error = pmci_group_read_into(set, group, out, &times);

        out->times[i] =
            pmci_times_since(group_error ? group->skipped : times.whole, group->skipped);
        error = group_error ? group_error : error;
    }
    return error;
}

/* Makes the set read as if nothing had happened between two of its readings. */
static void pmci_counters_skip(struct pmc_counters *set, const struct pmc_reading *from,
                               const struct pmc_reading *to)
{
    for (unsigned i = 0; i < set->group_count; i++) {
        struct pmci_times span = pmci_times_since(to->times[i], from->times[i]);

        set->groups[i].skipped.enabled += span.enabled;
        set->groups[i].skipped.missed += span.missed;
    }
    set->times = from->times[0];
    for (unsigned i = 0; i < set->columns; i++) {
        if (!((from->failed | to->failed) >> i & 1))
            pmci_counters_skip_column(set, i, to->values[i] - from->values[i]);
    }
}

#endif
