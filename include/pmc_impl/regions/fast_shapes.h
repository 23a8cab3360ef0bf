/* A copy of the fast path for each usual list of events, and the choice among them. */
#ifndef PMCI_REGIONS_FAST_SHAPES_H
#define PMCI_REGIONS_FAST_SHAPES_H

#include "begin_end_fast.h"

static PMCI_NOINLINE void pmci_count_interruption(struct pmci_site *site,
                                                  struct pmci_thread *thread)
{
    (void)site;
    (void)thread;
    pmci_count_loss(PMCI_LOST_INSIDE_PMC);
}

/* A handler that interrupts pmc finds the thread busy at its BEGIN, and again at its END. */
#define PMCI_FAST_HALF(half, name, when_busy, ...)                                      \
    static PMCI_NOINLINE void pmci_##half##_uncommon_##name(struct pmci_site *site,     \
                                                            struct pmci_thread *thread) \
    {                                                                                   \
        const struct pmci_shape shape = {__VA_ARGS__};                                  \
                                                                                        \
        pmci_fast_##half##_uncommon(site, thread, shape);                               \
    }                                                                                   \
    static PMCI_UNINSTRUMENTED void pmci_##half##_##name(struct pmci_site *site,        \
                                                         struct pmci_thread *thread)    \
    {                                                                                   \
        const struct pmci_shape shape = {__VA_ARGS__};                                  \
                                                                                        \
        if (PMCI_UNLIKELY(thread->dispatch.busy)) {                                     \
            when_busy;                                                                  \
            return;                                                                     \
        }                                                                               \
        pmci_thread_enter_from(thread, site);                                           \
        pmci_fast_##half(site, thread, shape, pmci_##half##_uncommon_##name);           \
    }

#define PMCI_FAST_PATH(name, ...)                                                   \
    PMCI_FAST_HALF(begin, name, pmci_count_interruption(site, thread), __VA_ARGS__) \
    PMCI_FAST_HALF(end, name, (void)0, __VA_ARGS__)

PMCI_INLINE unsigned pmci_paged_columns(const struct pmc_counters *set)
{
    return set->groups[0].mapped ? set->groups[0].size : 0;
}

/* A name, and then the fields of a pmci_shape. */
PMCI_FAST_PATH(1, 1, 1, 0, 0)
PMCI_FAST_PATH(2, 2, 2, 0, 0)
PMCI_FAST_PATH(3, 3, 3, 0, 0)
PMCI_FAST_PATH(4, 4, 4, 0, 0)
PMCI_FAST_PATH(clock, 0, 1, 1, 0)
PMCI_FAST_PATH(2_and_clock, 2, 3, 1, 0)
PMCI_FAST_PATH(4_and_clock, 4, 5, 1, 0)
PMCI_FAST_PATH(any, pmci_paged_columns(&thread->set), thread->set.columns, 0, 1)

static void pmci_thread_choose_handlers(struct pmci_thread *thread)
{
    static const struct {
        unsigned paged, ticks;
        pmci_handler *begin, *end;
    } shapes[] = {
        {1, 0, pmci_begin_1, pmci_end_1},
        {2, 0, pmci_begin_2, pmci_end_2},
        {3, 0, pmci_begin_3, pmci_end_3},
        {4, 0, pmci_begin_4, pmci_end_4},
        {0, 1, pmci_begin_clock, pmci_end_clock},
        {2, 1, pmci_begin_2_and_clock, pmci_end_2_and_clock},
        {4, 1, pmci_begin_4_and_clock, pmci_end_4_and_clock},
    };
    const struct pmc_counters *set = &thread->set;
    unsigned paged = pmci_paged_columns(set);
    unsigned ticks = set->has_clock && set->clock.has_ticks;

    thread->dispatch.begin = pmci_begin_any;
    thread->dispatch.end = pmci_end_any;
    for (size_t i = 0; i < PMCI_LENGTH(shapes) && paged + ticks == set->columns; i++) {
        if (shapes[i].paged == paged && shapes[i].ticks == ticks) {
            thread->dispatch.begin = shapes[i].begin;
            thread->dispatch.end = shapes[i].end;
        }
    }
    if (!paged)
        thread->set.slots[0].page = &pmci_blank_page;
    thread->guard_state = PMCI_STALE;
}

#endif
