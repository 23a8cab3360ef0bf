/* A thread's first region and its end; fork; loading, exit and unloading. */
#ifndef PMCI_PROCESS_LIFECYCLE_H
#define PMCI_PROCESS_LIFECYCLE_H

#include "../regions/setup.h"
#include "results.h"

static void pmci_first_begin(struct pmci_site *site, struct pmci_thread *unused);
static void pmci_first_end(struct pmci_site *site, struct pmci_thread *unused);

static void pmci_ignore(struct pmci_site *site, struct pmci_thread *unused)
{
    (void)site;
    (void)unused;
}

static void pmci_drop(struct pmci_site *site, struct pmci_thread *unused)
{
    pmci_ignore(site, unused);
    PMCI_COUNT(pmci_memory_failures);
}

/* Stand-ins for a thread that has no state, or must not use it. They spare the fast path a test for
 * NULL. */
static struct pmci_dispatch pmci_not_set_up = {pmci_first_begin, pmci_first_end, 1};
static struct pmci_dispatch pmci_inside_pmc = {pmci_count_interruption, pmci_ignore, 1};
static struct pmci_dispatch pmci_out_of_memory = {pmci_drop, pmci_ignore, 1};
static struct pmci_dispatch pmci_switched_off = {pmci_ignore, pmci_ignore, 1};

static __thread struct pmci_dispatch *pmci_current = &pmci_not_set_up;
/* In the child of a fork, the thread's state from before, until its first region. */
static __thread struct pmci_thread *pmci_thread_before_fork;

static pthread_once_t pmci_hooks_once = PTHREAD_ONCE_INIT;
static pthread_key_t pmci_exit_key;
static int pmci_has_exit_key;

static __thread struct {
    struct pmci_dispatch *dispatch;
    int locked;
} pmci_at_fork;

/* NULL for a stand-in. */
static struct pmci_thread *pmci_thread_behind(struct pmci_dispatch *dispatch)
{
    if (dispatch == &pmci_not_set_up || dispatch == &pmci_inside_pmc ||
        dispatch == &pmci_out_of_memory || dispatch == &pmci_switched_off)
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

/* ---- Threads ---- */

/* Writes a last entry in a thread's trail, unless the thread was interrupted inside pmc. */
static void pmci_thread_last_note(struct pmci_thread *thread, enum pmci_trail_region region)
{
    if (thread && thread->trail && !thread->dispatch.busy)
        pmci_trail_note(&thread->trail, (uintptr_t)region);
}

static void pmci_free_thread_before_fork(void)
{
    if (pmci_thread_before_fork)
        pmci_thread_free(pmci_thread_before_fork);
    pmci_thread_before_fork = NULL;
}

/* A later destructor of the thread may enter a region, which starts the thread afresh. So this asks
 * to run in three of libc's four rounds; after that nothing would free a new state. */
static PMCI_COLD void pmci_on_thread_exit(void *unused)
{
    static __thread int rounds;
    struct pmci_thread *thread = pmci_current_thread();

    (void)unused;
    pmci_make_current(&pmci_inside_pmc);
    pmci_free_thread_before_fork();
    if (thread && pmci_registry_lock()) {
        if (!pmci_registry.is_shut_down)
            pmci_summary_add_thread(&pmci_registry.ended, thread, 1);
        pmci_registry_remove(thread);
        pmci_registry_unlock();
        pmci_thread_last_note(thread, PMCI_TRAIL_OUTSIDE);
        pmci_thread_free(thread);
    }
    if (++rounds < 3 && pthread_setspecific(pmci_exit_key, &rounds) == 0)
        pmci_make_current(&pmci_not_set_up);
}

static PMCI_COLD void pmci_install_hooks(void);

static struct pmci_dispatch *pmci_set_up_thread(void)
{
    struct pmci_thread *thread;

    if (PMCI_RECEIVE(pmci_registry.is_shut_down))
        return &pmci_switched_off;
    pthread_once(&pmci_hooks_once, pmci_install_hooks);
    pmci_settings_fix(NULL);
    if (pmci_settings.off)
        return &pmci_switched_off;
    thread = pmci_thread_new(&pmci_current);
    if (!thread)
        return &pmci_out_of_memory;
    if (pmci_thread_before_fork)
        pmci_thread_inherit(thread, pmci_thread_before_fork);
    pmci_free_thread_before_fork();
    if (pmci_has_exit_key)
        pthread_setspecific(pmci_exit_key, thread);
    pmci_registry_join(thread);
    pmci_slow_path(thread, pmci_work_resume, NULL, PMCI_CALL, 0);
    return &thread->dispatch;
}

static PMCI_NOINLINE void pmci_on_first_use(void)
{
    /* A signal handler may have got here first. */
    struct pmci_dispatch *dispatch =
        __atomic_exchange_n(&pmci_current, &pmci_inside_pmc, __ATOMIC_SEQ_CST);
    int saved_errno = errno;

    pmci_make_current(dispatch == &pmci_not_set_up ? pmci_set_up_thread() : dispatch);
    errno = saved_errno;
}

static void pmci_first_begin(struct pmci_site *site, struct pmci_thread *unused)
{
    (void)unused;
    pmci_on_first_use();
    pmci_current->begin(site, pmci_current_thread());
}

static void pmci_first_end(struct pmci_site *site, struct pmci_thread *unused)
{
    (void)unused;
    pmci_on_first_use();
    pmci_current->end(site, pmci_current_thread());
}

/* ---- fork ---- */

/* The child has no perf pages, and may run a signal handler, or another library's fork handler,
 * before it runs pmc's. So the thread is kept away from its pages for the length of the fork. */
static void pmci_before_fork(void)
{
    pmci_at_fork.dispatch = pmci_current;
    pmci_sets_before_fork();
    pmci_make_current(&pmci_inside_pmc);
    pmci_at_fork.locked = pmci_registry_lock();
}

static void pmci_after_fork(void)
{
    if (pmci_at_fork.locked)
        pmci_registry_unlock();
    pmci_make_current(pmci_at_fork.dispatch);
}

static void pmci_in_forking_parent(void)
{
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
    for (struct pmci_thread *thread = pmci_registry_first(); thread; thread = next) {
        next = thread->next;
        pmci_counters_close_descriptors(&thread->set);
        if (thread != own && !thread->dispatch.busy)
            pmci_thread_free(thread);
    }
    pmci_registry.threads = NULL;
    pmci_registry.joined = 0;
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
        pmci_at_fork.dispatch = &pmci_not_set_up;
    }
    pmci_after_fork();
    errno = saved_errno;
}

/* ---- Loading, exit and unloading ---- */

/* These calls may allocate, so they are made at load time, and not in a first region. The report's
 * name is claimed now too, ahead of any child process. */
static PMCI_COLD void pmci_install_hooks(void)
{
    const char *output = pmci_sys_variable("PMC_OUTPUT");
    const char *events = pmci_setting("PMC_EVENTS", NULL, "");
    int saved_errno = errno;

    pmci_has_exit_key = pthread_key_create(&pmci_exit_key, pmci_on_thread_exit) == 0;
    pthread_atfork(pmci_before_fork, pmci_in_forking_parent, pmci_in_forked_child);
    if (output && !pmci_sys_variable(PMCI_RUN_VARIABLE) &&
        !pmci_equal_ignoring_case(events, "none"))
        pmci_destination_set(&pmci_settings.destination, output);
    errno = saved_errno;
}

/* Exported, so that a copy of pmc whose functions are overridden by another's claims nothing. */
PMCI_API void pmci_load(void);

PMCI_NOINLINE void pmci_load(void)
{
    pthread_once(&pmci_hooks_once, pmci_install_hooks);
}

__attribute__((constructor)) static void pmci_on_load(void)
{
    void (*volatile load)(void) = pmci_load;

    load();
}

/* Exit cannot be told from unloading, so other threads may be running regions yet, and their memory
 * has to stay. Each is told to stop; after a short sleep, one that is not inside pmc will see that
 * before it reads a counter, and its events can be closed. */
static void pmci_shut_down_threads(struct pmci_thread *own)
{
    pmci_registry_alert(PMCI_SHUT_DOWN);
    if (own && !own->dispatch.busy) {
        pmci_registry_remove(own);
        pmci_thread_free(own);
    }
    if (pmci_registry_first())
        pmci_sys_sleep_briefly();
    for (struct pmci_thread *thread = pmci_registry_first(); thread; thread = thread->next) {
        if (PMCI_RECEIVE(thread->alerts) & PMCI_SHUT_DOWN && !PMCI_LOAD(thread->dispatch.busy))
            pmci_counters_abandon(&thread->set);
    }
}

/* A run with no regions replaces the file too, or an earlier run's report would be taken for it. */
static int pmci_must_report(void)
{
    if (!PMCI_RECEIVE(pmci_registry.joined) && !PMCI_RECEIVE(pmci_memory_failures) &&
        !pmci_settings.destination.owns_name)
        return 0;
    pmci_settings_fix(NULL);
    return !pmci_settings.off;
}

/* The lowest priority runs last: after atexit handlers and the module's other destructors. */
__attribute__((destructor(101))) static void pmci_on_unload(void)
{
    int saved_errno = errno;
    struct pmci_thread *own = pmci_current_thread();
    /* exit() from a handler that interrupted the first set-up must not wait for it. */
    int can_report =
        pmci_current != &pmci_inside_pmc || PMCI_RECEIVE(pmci_settings.phase) == PMCI_SET;

    pmci_make_current(&pmci_switched_off);
    pmci_thread_last_note(own, PMCI_TRAIL_INSIDE_PMC);
    if (can_report && pmci_must_report())
        pmci_report_finally();
    pmci_thread_last_note(own, PMCI_TRAIL_OUTSIDE);
    if (pmci_registry_lock()) {
        PMCI_PUBLISH(pmci_registry.is_shut_down, 1);
        pmci_shut_down_threads(own && own->ordinal ? own : NULL);
        pmci_summary_release(&pmci_registry.ended);
        pmci_registry_unlock();
    }
    pmci_free_thread_before_fork();
    if (pmci_has_exit_key)
        pthread_key_delete(pmci_exit_key);
    errno = saved_errno;
}

#endif
