/* What the calling thread's BEGIN and END lead to: its state, or a stand-in. */
#ifndef PMCI_PROCESS_CURRENT_H
#define PMCI_PROCESS_CURRENT_H

#include "../regions/fast_shapes.h"

/* These are in lifecycle.h. */
static pmci_handler pmci_first_begin, pmci_first_end, pmci_dormant_begin, pmci_dormant_end;

static void pmci_ignore(struct pmci_site *site, struct pmci_thread *unused)
{
    (void)site;
    (void)unused;
}

static void pmci_drop(struct pmci_site *site, struct pmci_thread *unused)
{
    pmci_ignore(site, unused);
    pmci_count_loss(PMCI_LOST_TO_MEMORY);
}

static void pmci_skip_after_end(struct pmci_site *site, struct pmci_thread *unused)
{
    pmci_ignore(site, unused);
    pmci_count_loss(PMCI_LOST_AFTER_END);
}

/* Stand-ins for a thread that has no state, or must not use it. They spare the fast path a test for
 * NULL. */
static struct pmci_dispatch pmci_not_set_up = {pmci_first_begin, pmci_first_end, 1};
static struct pmci_dispatch pmci_inside_pmc = {pmci_count_interruption, pmci_ignore, 1};
static struct pmci_dispatch pmci_out_of_memory = {pmci_drop, pmci_ignore, 1};
static struct pmci_dispatch pmci_thread_is_over = {pmci_skip_after_end, pmci_ignore, 1};
static struct pmci_dispatch pmci_switched_off = {pmci_ignore, pmci_ignore, 1};

/* The stand-in of a thread that has met only a library's regions, while nobody asks for them. */
static __thread struct pmci_dormant {
    struct pmci_dispatch dispatch;
    unsigned long open; /* regions and pauses that were skipped, and have not ended */
} pmci_dormant = {{pmci_dormant_begin, pmci_dormant_end, 1}, 0};

static __thread struct pmci_dispatch *pmci_current = &pmci_not_set_up;

static int pmci_awaits_set_up(const struct pmci_dispatch *dispatch)
{
    return dispatch == &pmci_not_set_up || dispatch->begin == pmci_dormant_begin;
}

/* NULL for a stand-in. */
static PMCI_NOINLINE struct pmci_thread *pmci_thread_behind(struct pmci_dispatch *dispatch)
{
    if (pmci_awaits_set_up(dispatch) || dispatch == &pmci_inside_pmc ||
        dispatch == &pmci_thread_is_over || dispatch == &pmci_out_of_memory ||
        dispatch == &pmci_switched_off)
        return NULL;
    return (struct pmci_thread *)(void *)dispatch;
}

static struct pmci_thread *pmci_current_thread(void)
{
    return pmci_thread_behind(pmci_current);
}

static void pmci_make_current(struct pmci_dispatch *dispatch)
{
    PMCI_COMPILER_BARRIER();
    PMCI_STORE(pmci_current, dispatch);
    PMCI_COMPILER_BARRIER();
}

#endif
