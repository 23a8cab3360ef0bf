/* The slow path. It stops the thread's counters, does some work, and starts them again, so the work
 * may cost whatever it likes. `instructions` is read once more at the very start and the very end,
 * where the distance to the caller is fixed. */
#ifndef PMCI_DETOUR_H
#define PMCI_DETOUR_H

#include "stack.h"

typedef int pmci_work(struct pmci_thread *thread, const void *argument);

/* Stands in for the first page of a thread whose counters have no pages. */
static const struct pmci_page pmci_blank_page = {0, 0, {0}, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};

enum {
    PMCI_COURTESY_SPINS = 20000
};

/* Does what other threads have asked for. A reset is carried out here because only the thread may
 * write its tree; until then, reports pass the tree by. */
static void pmci_thread_attend(struct pmci_thread *thread)
{
    unsigned long generation;

    /* A report is copying this thread's figures, which never hold still for long enough. */
    for (int i = 0; i < PMCI_COURTESY_SPINS && PMCI_RECEIVE(thread->attention) & PMCI_OBSERVED; i++)
        continue;
    if (PMCI_RECEIVE(thread->attention) & PMCI_WAS_RESET)
        __atomic_and_fetch(&thread->attention, ~(unsigned)PMCI_WAS_RESET, __ATOMIC_SEQ_CST);
    generation = __atomic_load_n(&pmci_generation, __ATOMIC_SEQ_CST);
    if (generation == thread->generation)
        return;
    PMCI_EACH_NODE(node, thread->tree.root)
        pmci_node_clear(node, thread->tree.columns);
    for (struct pmci_problem *problem = thread->tree.problems; problem; problem = problem->next)
        problem->count = 0;
    PMCI_PUBLISH(thread->generation, generation);
}

/* The first `held` columns of thread->still were read earlier, and are kept. */
static void pmci_thread_stop(struct pmci_thread *thread, unsigned held, uint64_t cost_so_far)
{
    struct pmc_reading now;

    pmci_counters_read_own(&thread->set, &now);
    PMCI_ADD(thread->node->edges, 1);
    if (now.failed || now.times[0].missed != thread->still.times[0].missed)
        pmci_stack_mark(thread, now.failed);
    /* A counter that is off the PMU saw none of pmc's instructions. */
    if (held > 0 && thread->corrects && now.values[0] != thread->still.values[0])
        thread->skew += cost_so_far;
    for (unsigned i = held; i < thread->set.columns; i++)
        thread->still.values[i] = now.values[i];
    for (unsigned i = 0; i < thread->set.group_count; i++)
        thread->still.times[i] = now.times[i];
    thread->still.failed = now.failed;
    thread->still_skew = thread->skew;
}

static void pmci_thread_start(struct pmci_thread *thread)
{
    struct pmc_counters *set = &thread->set;
    struct pmc_reading now;
    uint64_t state;
    int hot;

    PMCI_ADD(thread->node->edges, 1);
    pmci_counters_read_own(set, &now);
    pmci_counters_skip(set, &thread->still, &now);
    thread->skew = thread->still_skew;
    thread->failing = now.failed | thread->still.failed;
    if (thread->failing)
        pmci_stack_mark(thread, thread->failing);
    hot = (thread->rehearsing && set->group_count <= 1) ||
          !(thread->failing || thread->always_slow || pmci_group_contended(set->groups) ||
            thread->top >= thread->last);
    state = set->groups[0].mapped ? set->slots[0].state : pmci_blank_page.state.word;
    pmci_thread_guard(thread, hot ? state : PMCI_STALE);
    if (thread->rehearsing_late)
        set->slots[0].state = PMCI_STALE;
}

static PMCI_NOINLINE int pmci_detour_work(struct pmci_thread *thread, pmci_work *work,
                                          const void *argument, unsigned held, uint64_t cost_so_far)
{
    int saved_errno = errno;
    int result;

    if (thread->trail)
        pmci_trail_note(&thread->trail, PMCI_TRAIL_INSIDE_PMC);
    thread->detours++;
    pmci_stack_complete(thread);
    if (!thread->pauses)
        pmci_thread_stop(thread, held, cost_so_far);
    else if (thread->pause_floor > thread->top)
        thread->pause_floor = thread->top;
    pmci_thread_attend(thread);
    result = work(thread, argument);
    if (thread->pauses)
        pmci_thread_guard(thread, PMCI_STALE);
    else
        pmci_thread_start(thread);
    if (thread->trail)
        pmci_trail_note(&thread->trail,
                        thread->pauses ? (uintptr_t)PMCI_TRAIL_OUTSIDE : (uintptr_t)thread->node);
    errno = saved_errno;
    return result;
}

/* Runs `work` with the counters stopped, and leaves the thread, which the caller has entered.
 * `route` tells how the caller came here, and `held` how many columns it read on the way. */
static PMCI_NOINLINE int pmci_detour(struct pmci_thread *thread, pmci_work *work,
                                     const void *argument, enum pmci_route route, unsigned held)
{
    uint64_t stamp;
    int result;

    if (PMCI_RECEIVE(thread->attention) & PMCI_STOPPED) {
        pmci_thread_leave(thread);
        return -ESHUTDOWN;
    }
    if (held == 0 && thread->corrects && !thread->pauses)
        held = (unsigned)pmci_counters_stamp(&thread->set, &thread->still.values[0]);
    result = pmci_detour_work(thread, work, argument, held, thread->costs[route].before);
    if (thread->corrects && !thread->pauses && !thread->failing &&
        pmci_counters_stamp(&thread->set, &stamp) && stamp != thread->still.values[0])
        thread->skew += stamp - thread->still.values[0] + thread->costs[PMCI_CALL].after;
    pmci_thread_leave(thread);
    return result;
}

/* ---- The work ---- */

/* Calibration's regions go by this very pointer. Any other name then is from a signal handler. */
static const char pmci_rehearsal_names[2][2] = {"a", "b"};

static int pmci_name_is_usable(struct pmci_thread *thread, const char *name, int begins)
{
    if (thread->rehearsing && name != pmci_rehearsal_names[0] && name != pmci_rehearsal_names[1]) {
        if (begins)
            PMCI_COUNT(pmci_interruptions);
        return 0;
    }
    if (!name)
        pmci_problem_note(&thread->tree, PMCI_NULL_NAME, "");
    return name != NULL;
}

/* Threads that meet a site together all write the same value. */
static uint64_t pmci_site_hash(const struct pmci_site *site)
{
    struct pmci_site *shared = (struct pmci_site *)(uintptr_t)site;
    uint64_t hash = pmci_hash(site->name);

    if (PMCI_LOAD(shared->hash) != hash)
        PMCI_STORE(shared->hash, hash);
    return hash;
}

static int pmci_work_begin_site(struct pmci_thread *thread, const void *argument)
{
    const struct pmci_site *site = (const struct pmci_site *)argument;

    if (pmci_name_is_usable(thread, site->name, 1))
        pmci_stack_begin(thread, site->name, pmci_site_hash(site), 1);
    return 0;
}

static int pmci_work_end_site(struct pmci_thread *thread, const void *argument)
{
    const struct pmci_site *site = (const struct pmci_site *)argument;

    if (pmci_name_is_usable(thread, site->name, 0))
        pmci_stack_end(thread, site->name, pmci_site_hash(site));
    return 0;
}

static int pmci_work_begin_name(struct pmci_thread *thread, const void *argument)
{
    const char *name = (const char *)argument;

    if (pmci_name_is_usable(thread, name, 1))
        pmci_stack_begin(thread, name, pmci_hash(name), 0);
    return 0;
}

static int pmci_work_end_name(struct pmci_thread *thread, const void *argument)
{
    const char *name = (const char *)argument;

    if (pmci_name_is_usable(thread, name, 0))
        pmci_stack_end(thread, name, pmci_hash(name));
    return 0;
}

/* A pause is a detour that does not start the counters again. */
static int pmci_work_pause(struct pmci_thread *thread, const void *unused)
{
    (void)unused;
    if (thread->pauses++ == 0)
        thread->pause_floor = thread->top;
    return 0;
}

static int pmci_work_resume(struct pmci_thread *thread, const void *unused)
{
    (void)unused;
    if (thread->pauses > 0)
        thread->pauses--;
    else
        pmci_problem_note(&thread->tree, PMCI_STRAY_RESUME, "");
    return 0;
}

#endif
