/* Keeps pmc's own time out of a thread's enabled and missed times.
 *
 * Counts leave the slow path out, so the times that scale them must leave it out too. Otherwise the
 * estimate for a parent of short regions would include pmc's time. The kernel's times cannot show
 * where the slow path begins and ends, but the ticks at its edges can. */
#ifndef PMCI_REGIONS_OWN_TIME_H
#define PMCI_REGIONS_OWN_TIME_H

#include "thread.h"

enum {
    /* Outside its two readings a slow path makes at most three read()s for each one between them.
     */
    PMCI_MOST_OUTER_SHARE = 4
};

/* A set that does not follow the ticks for its `time` has their rate measured once. */
PMCI_INLINE void pmci_times_find_rate(struct pmc_counters *set)
{
    if (!set->clock.rate && !(set->has_clock && set->clock.has_ticks))
        pmci_clock_redraw(&set->clock, 0);
}

/* 0 if the rate is not known. A negative number of ticks counts as none. */
PMCI_INLINE uint64_t pmci_ticks_to_ns(const struct pmci_thread *thread, uint64_t ticks)
{
    uint64_t rate = thread->set.clock.rate;

    if (ticks >> 20 == 0)
        return ticks * rate >> 32;
    return pmci_scale(pmci_at_least_zero(ticks), rate, (uint64_t)1 << 32);
}

/* From the last slow path to this one, which was reached by `route`, less the way out and in. */
PMCI_INLINE uint64_t pmci_programs_ns(const struct pmci_thread *thread, enum pmci_route route)
{
    return pmci_ticks_to_ns(thread, thread->edges.began - thread->edges.ended -
                                        thread->calibration.ticks[route]);
}

/* A quiet group's enabled time is not read from the kernel, so this advances it by the ticks. Of
 * the time up to `tick`, `programs_ns` was the program's, and the rest is skipped. */
static void pmci_times_age(struct pmci_thread *thread, uint64_t tick, uint64_t programs_ns)
{
    struct pmc_counters *set = &thread->set;
    uint64_t ns = pmci_ticks_to_ns(thread, tick - thread->edges.aged);
    uint64_t kept = pmci_min(ns, programs_ns);

    thread->edges.aged = tick;
    for (uint32_t left = thread->edges.quiet_groups; left; left &= left - 1) {
        int i = __builtin_ctz(left);

        set->groups[i].latest.enabled += ns;
        set->groups[i].skipped.enabled += ns - kept;
        thread->frozen.times[i] = pmci_times_since(set->groups[i].latest, set->groups[i].skipped);
    }
    set->times = pmci_times_since(set->groups[0].latest, set->groups[0].skipped);
}

/* Shortens a span to `ns` or towards it. The time missed keeps its share, and is never lost. */
static struct pmci_times pmci_span_trimmed(struct pmci_times span, uint64_t ns, uint64_t most_cut)
{
    struct pmci_times trimmed;

    if ((int64_t)span.enabled <= (int64_t)ns)
        return span;
    trimmed.enabled = pmci_max(span.enabled - pmci_min(span.enabled - ns, most_cut), 1);
    trimmed.missed =
        span.missed ? pmci_max(pmci_scale(span.missed, trimmed.enabled, span.enabled), 1) : 0;
    return trimmed;
}

/* Cuts the times since the last slow path down to the program's own. `now` is the reading at the
 * start of this one, which was reached by `route`. */
static void pmci_times_trim(struct pmci_thread *thread, struct pmc_reading *now,
                            enum pmci_route route)
{
    struct pmc_counters *set = &thread->set;
    const struct pmci_edges *edges = &thread->edges;
    uint64_t ns = pmci_programs_ns(thread, route);

    for (unsigned i = 0; set->clock.rate && i < set->group_count; i++) {
        struct pmci_group *group = &set->groups[i];
        struct pmci_times span = pmci_times_since(now->times[i], thread->frozen.times[i]);
        struct pmci_times cut;

        if (!(edges->timed_groups >> i & 1) || now->failed)
            continue;
        cut = pmci_times_since(
            span, pmci_span_trimmed(span, ns, PMCI_MOST_OUTER_SHARE * edges->inner_ns));
        group->skipped.enabled += cut.enabled;
        group->skipped.missed += cut.missed;
        now->times[i] = pmci_times_since(now->times[i], cut);
    }
    set->times = now->times[0];
}

/* `now` is the reading at the end of a slow path. */
static void pmci_times_note_end(struct pmci_thread *thread, const struct pmc_reading *now)
{
    const struct pmc_counters *set = &thread->set;

    thread->edges.inner_ns =
        pmci_at_least_zero(now->times[0].enabled - thread->frozen.times[0].enabled);
    thread->edges.timed_groups = 0;
    for (unsigned i = 0; i < set->group_count; i++) {
        if (!set->groups[i].mapped || pmci_group_contended(&set->groups[i]))
            thread->edges.timed_groups |= 1U << i;
    }
}

#endif
