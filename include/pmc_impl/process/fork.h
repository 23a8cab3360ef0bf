/* What a fork does to the parent, and what the child keeps. */
#ifndef PMCI_PROCESS_FORK_H
#define PMCI_PROCESS_FORK_H

#include "current.h"
#include "registry.h"
#include "sharing.h"

static __thread struct {
    struct pmci_dispatch *dispatch;
    int locked;
} pmci_at_fork;

/* The forking thread's open regions, as the child may have none of its tree. The registry's lock
 * guards the first, and the second is the child's. */
static struct pmc_task pmci_regions_at_fork, pmci_regions_before_fork;

/* In the child of a fork, the thread's state from before, until its first region. */
static __thread struct pmci_thread *pmci_thread_before_fork;

static void pmci_free_thread_before_fork(void)
{
    if (!pmci_thread_before_fork)
        return;
    pmci_thread_free(pmci_thread_before_fork);
    pmci_task_clear(&pmci_regions_before_fork);
    pmci_thread_before_fork = NULL;
}

/* Reopens the regions that were open across a fork. Their calls belong to the parent process. */
static void pmci_thread_go_on_after_fork(struct pmci_thread *thread)
{
    if (!pmci_thread_before_fork)
        return;
    pmci_task_restore(thread, &pmci_regions_before_fork, 0);
    thread->pause_floor = thread->top;
    thread->pauses += pmci_thread_before_fork->pauses;
    pmci_free_thread_before_fork();
}

/* The child has no perf pages, and may run a signal handler, or another library's fork handler,
 * before it runs pmc's. So the thread is kept away from its pages for the length of the fork. */
static PMCI_COLD void pmci_before_fork(void)
{
    struct pmci_thread *own = pmci_current_thread();
    int saved_errno = errno;

    pmci_at_fork.dispatch = pmci_current;
    pmci_sets_before_fork();
    pmci_make_current(&pmci_inside_pmc.dispatch);
    pmci_at_fork.locked = pmci_registry_lock();
    if (own && pmci_at_fork.locked && !own->dispatch.busy) {
        pmci_stack_complete(own);
        pmci_task_save(own, &pmci_regions_at_fork, 0);
    }
    errno = saved_errno;
}

static void pmci_after_fork(void)
{
    if (pmci_at_fork.locked)
        pmci_registry_unlock();
    pmci_make_current(pmci_at_fork.dispatch);
}

static void pmci_in_forking_parent(void)
{
    if (pmci_at_fork.locked)
        pmci_task_clear(&pmci_regions_at_fork);
    pmci_sets_in_parent();
    pmci_after_fork();
}

/* If another thread was in the middle of a one-time set-up, the child has to do it again. */
static void pmci_restart_unfinished(int *phase)
{
    if (*phase == PMCI_SETTING)
        *phase = PMCI_UNSET;
}

/* The child keeps nothing of the parent's but the names of the forking thread's open regions. Its
 * counters are opened at its first region, so a child that only calls exec never pays for them. */
static PMCI_COLD void pmci_in_forked_child(void)
{
    int saved_errno = errno;
    struct pmci_thread *own = pmci_thread_behind(pmci_at_fork.dispatch);
    struct pmci_thread *next;

    pmci_sets_in_child();
    pmci_board_close();
    pmci_main_thread = NULL;
    pmci_suspended_tasks = 0;
    for (struct pmci_thread *thread = pmci_registry_first(); thread; thread = next) {
        next = thread->next;
        pmci_counters_close_descriptors(&thread->set);
        pmci_arena_disown(&thread->tree.arena);
        if (thread != own && !thread->dispatch.busy)
            pmci_thread_free(thread);
    }
    pmci_registry.threads = NULL;
    pmci_registry.joined = pmci_registry.next_sweep = 0;
    pmci_arena_disown(&pmci_registry.ended.arena);
    pmci_registry_forget();
    for (unsigned i = 0; i < PMC_MAX_EVENTS; i++)
        pmci_status.events[i].opened = pmci_status.events[i].failed =
            pmci_status.events[i].read_methods = 0;
    pmci_restart_unfinished(&pmci_settings.phase);
    pmci_restart_unfinished(&pmci_shared_setup.phase);
    pmci_restart_unfinished(&pmci_shared_setup.schedule_phase);
    pmci_destination_unlock(&pmci_settings.destination);
    if (own) {
        pmci_thread_before_fork = own;
        pmci_regions_before_fork = pmci_regions_at_fork;
        memset(&pmci_regions_at_fork, 0, sizeof pmci_regions_at_fork);
        pmci_at_fork.dispatch = &pmci_not_set_up.dispatch;
    }
    pmci_after_fork();
    errno = saved_errno;
}

#endif
