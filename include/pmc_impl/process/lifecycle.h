/* A thread's first region and its end; loading, exit and unloading. */
#ifndef PMCI_PROCESS_LIFECYCLE_H
#define PMCI_PROCESS_LIFECYCLE_H

#include "fork.h"
#include "results.h"

static pthread_once_t pmci_hooks_once = PTHREAD_ONCE_INIT;
static pthread_key_t pmci_exit_key;
static int pmci_has_exit_key;

/* ---- Threads ---- */

/* Writes a last entry in a thread's trail, unless the thread was interrupted inside pmc. */
static void pmci_thread_last_note(struct pmci_thread *thread, enum pmci_trail_region region)
{
    if (thread && thread->trail && !thread->dispatch.busy)
        pmci_trail_note(&thread->trail, (uintptr_t)region);
}

static void pmci_retire_own_thread(struct pmci_dispatch *stand_in)
{
    struct pmci_thread *thread = pmci_current_thread();

    pmci_make_current(stand_in);
    pmci_free_thread_before_fork();
    pmci_thread_last_note(thread, PMCI_TRAIL_OUTSIDE);
    if (thread && pmci_registry_lock()) {
        pmci_registry_retire(thread);
        pmci_registry_unlock();
    }
}

/* Other destructors of the thread may enter regions, so this waits for the third of libc's four
 * rounds. The sanitizers take the last for themselves. */
static PMCI_COLD void pmci_on_thread_exit(void *unused)
{
    static __thread int rounds;

    (void)unused;
    if (++rounds >= 3 || pthread_setspecific(pmci_exit_key, &rounds) != 0)
        pmci_retire_own_thread(&pmci_thread_is_over.dispatch);
}

static PMCI_COLD void pmci_install_hooks(void);

static struct pmci_dispatch *pmci_set_up_thread(void)
{
    struct pmci_thread *thread;

    if (PMCI_RECEIVE(pmci_registry.is_shut_down))
        return &pmci_switched_off.dispatch;
    pthread_once(&pmci_hooks_once, pmci_install_hooks);
    pmci_settings_fix(NULL);
    if (pmci_settings.off)
        return &pmci_switched_off.dispatch;
    pmci_board_open();
    pmci_registry_sweep();
    thread = pmci_thread_new(&pmci_current);
    if (!thread)
        return &pmci_out_of_memory.dispatch;
    pmci_thread_go_on_after_fork(thread);
    thread->unseen = pmci_dormant.skipped;
    pmci_dormant.skipped = 0;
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
        __atomic_exchange_n(&pmci_current, &pmci_inside_pmc.dispatch, __ATOMIC_SEQ_CST);
    int saved_errno = errno;

    pmci_make_current(pmci_awaits_set_up(dispatch) ? pmci_set_up_thread() : dispatch);
    errno = saved_errno;
}

/* The program asks for a library's regions by using pmc itself, which fixes the settings. */
PMCI_INLINE int pmci_program_asks(void)
{
    return __atomic_load_n(&pmci_settings.phase, __ATOMIC_RELAXED) != PMCI_UNSET;
}

/* For a call from a file with PMC_LIBRARY, which opens or closes `step` things. Returns whether it
 * is to be skipped. A thread looks at the environment only once. */
static PMCI_NOINLINE int pmci_library_skips(int step)
{
    static const char *const variables[] = {"PMC_EVENTS", "PMC_OUTPUT", "PMC_REGIONS",
                                            PMCI_RUN_VARIABLE};

    if (pmci_program_asks() || !pmci_awaits_set_up(pmci_current))
        return 0;
    for (size_t i = 0; pmci_current == &pmci_not_set_up.dispatch && i < PMCI_LENGTH(variables);
         i++) {
        if (pmci_sys_variable(variables[i]))
            return 0;
    }
    pmci_make_current(&pmci_dormant.dispatch);
    pmci_dormant.skipped += (unsigned long)(step < 0 && pmci_dormant.skipped == 0 ? 0 : step);
    return 1;
}

PMCI_INLINE int pmci_is_librarys(const struct pmci_site *site)
{
    return PMCI_LOAD_FENCED(site->hash) == PMCI_UNUSED_LIBRARY_SITE;
}

static PMCI_NOINLINE void pmci_first_begin(struct pmci_site *site, struct pmci_stand_in *unused)
{
    (void)unused;
    if (pmci_is_librarys(site) && pmci_library_skips(1))
        return;
    pmci_on_first_use();
    pmci_begin(site);
}

static PMCI_NOINLINE void pmci_first_end(struct pmci_site *site, struct pmci_stand_in *unused)
{
    (void)unused;
    if (pmci_is_librarys(site) && pmci_library_skips(-1))
        return;
    pmci_on_first_use();
    pmci_end(site);
}

static PMCI_UNINSTRUMENTED void pmci_dormant_begin(struct pmci_site *site,
                                                   struct pmci_stand_in *dormant)
{
    if (PMCI_UNLIKELY(!pmci_is_librarys(site) || pmci_program_asks()))
        pmci_first_begin(site, dormant);
    else
        dormant->skipped++;
}

static PMCI_UNINSTRUMENTED void pmci_dormant_end(struct pmci_site *site,
                                                 struct pmci_stand_in *dormant)
{
    if (PMCI_UNLIKELY((long)--dormant->skipped < 0)) {
        PMCI_STORE(dormant->skipped, 0UL);
        pmci_first_end(site, dormant);
    }
}

/* ---- Loading, exit and unloading ---- */

/* These calls may allocate, so they are made at load time, and not in a first region. The report's
 * name is claimed now too, ahead of any child process. Regions in the allocator are ignored
 * meanwhile. */
static PMCI_COLD void pmci_install_hooks(void)
{
    const char *output = pmci_sys_variable("PMC_OUTPUT");
    const char *events = pmci_setting("PMC_EVENTS", NULL, "");
    struct pmci_dispatch *dispatch = pmci_current;
    int saved_errno = errno;

    pmci_make_current(&pmci_switched_off.dispatch);
    pmci_current_find();
    pmci_has_exit_key = pthread_key_create(&pmci_exit_key, pmci_on_thread_exit) == 0;
    pthread_atfork(pmci_before_fork, pmci_in_forking_parent, pmci_in_forked_child);
    if (output && !pmci_sys_variable(PMCI_RUN_VARIABLE) &&
        !pmci_equal_ignoring_case(events, "none"))
        pmci_destination_set(&pmci_settings.destination, output);
    pmci_make_current(dispatch);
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
        own->tree.arena.is_shared = 0;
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
    if (!PMCI_RECEIVE(pmci_registry.joined) && !PMCI_RECEIVE(pmci_losses[PMCI_LOST_TO_MEMORY]) &&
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
        pmci_current != &pmci_inside_pmc.dispatch || PMCI_RECEIVE(pmci_settings.phase) == PMCI_SET;

    pmci_make_current(&pmci_switched_off.dispatch);
    if (pmci_board_is_parents())
        return;
    pmci_thread_last_note(own, PMCI_TRAIL_INSIDE_PMC);
    if (can_report && pmci_must_report())
        pmci_report_finally();
    pmci_thread_last_note(own, PMCI_TRAIL_OUTSIDE);
    if (pmci_registry_lock()) {
        PMCI_PUBLISH(pmci_registry.is_shut_down, 1);
        pmci_shut_down_threads(own && own->tree.head && own->tree.head->label.ordinal ? own : NULL);
        pmci_registry.ended.arena.is_shared = 0;
        pmci_tree_release(&pmci_registry.ended);
        pmci_registry_unlock();
    }
    pmci_free_thread_before_fork();
    if (pmci_has_exit_key)
        pthread_key_delete(pmci_exit_key);
    errno = saved_errno;
}

#endif
