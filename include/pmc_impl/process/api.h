/* The entry points that need the calling thread's state, or the process's hooks. */
#ifndef PMCI_PROCESS_API_H
#define PMCI_PROCESS_API_H

#include "../counters/api.h"
#include "lifecycle.h"
#include "query.h"

PMCI_INLINE void pmci_begin_or_end(struct pmci_site *site, struct pmci_dispatch *dispatch,
                                   int begins)
{
    struct pmci_thread *thread = (struct pmci_thread *)(void *)dispatch;
    pmci_handler *handler;
    uintptr_t busy;

    PMCI_LOAD_PAIR(handler, busy, dispatch->begin, dispatch->busy);
    if (PMCI_UNLIKELY(busy)) {
        pmci_call_while_busy(site, begins, dispatch);
        return;
    }
    pmci_thread_enter_from(thread, site);
    handler = PMCI_ARCH_SPARE_REGISTERS ? handler : dispatch->begin;
    PMCI_ARCH_JUMP(begins ? handler : thread->end, PMCI_LOAD(site->hash), thread);
}

/* No entry point is inlined, even at link time: calibration must see the code that users call. */
PMCI_ENTRY(pmci_begin, struct pmci_site *, site, pmci_begin_or_end, 1)
PMCI_ENTRY(pmci_end, struct pmci_site *, site, pmci_begin_or_end, 0)

/* A file with PMC_LIBRARY has entry points of its own. They differ from the public ones only for a
 * thread that has no state, so they cost what calibration found for those. */
enum pmci_caller {
    PMCI_PROGRAM,
    PMCI_LIBRARY
};

static int pmci_call_for(const void *argument, pmci_work *work, enum pmci_caller caller);

/* The benchmark runner has no regions, and takes its thread's pauses. */
static __thread void (*pmci_take_pause)(int pauses);

static PMCI_NOINLINE int pmci_call_without_thread(const void *argument, pmci_work *work,
                                                  enum pmci_caller caller)
{
    int opens = work == pmci_work_begin_name || work == pmci_work_pause;

    if (caller == PMCI_LIBRARY && pmci_library_skips(opens ? 1 : -1))
        return 0;
    if (pmci_take_pause && (work == pmci_work_pause || work == pmci_work_resume)) {
        pmci_take_pause(work == pmci_work_pause);
        return 0;
    }
    if (pmci_awaits_set_up(pmci_current)) {
        pmci_on_first_use();
        return pmci_call_for(argument, work, caller);
    }
    if (pmci_current == &pmci_switched_off.dispatch)
        return PMCI_RECEIVE(pmci_registry.is_shut_down) ? -ESHUTDOWN : 0;
    if (work == pmci_work_begin_name)
        pmci_call_while_busy(NULL, 1, pmci_current); /* counts it as skipped or dropped */
    return pmci_current == &pmci_out_of_memory.dispatch ? -ENOMEM : -EBUSY;
}

/* Runs `work` on the calling thread's state, which is set up if need be. */
static PMCI_NOINLINE int pmci_call_for(const void *argument, pmci_work *work,
                                       enum pmci_caller caller)
{
    struct pmci_dispatch *dispatch = pmci_current;
    struct pmci_thread *thread = (struct pmci_thread *)(void *)dispatch;

    if (PMCI_UNLIKELY(dispatch->busy))
        return pmci_call_without_thread(argument, work, caller);
    pmci_thread_enter(thread);
    return pmci_slow_path(thread, work, argument, PMCI_CALL, 0);
}

PMCI_INLINE int pmci_call(const void *argument, pmci_work *work)
{
    return pmci_call_for(argument, work, PMCI_PROGRAM);
}

/* A stale guard may mean a counter that is off the PMU, and would not see the hashing. */
PMCI_INLINE void pmci_call_by_name(const char *name, struct pmci_dispatch *dispatch, int begins,
                                   enum pmci_caller caller)
{
    struct pmci_thread *thread = (struct pmci_thread *)(void *)dispatch;
    pmci_work *work = begins ? pmci_work_begin_name : pmci_work_end_name;

    if (PMCI_UNLIKELY(dispatch->busy || !name)) {
        pmci_call_for(name, work, caller);
        return;
    }
    pmci_thread_enter_from(thread, &thread->named_site);
    if (PMCI_UNLIKELY(PMCI_LOAD(thread->guard_state) == PMCI_STALE))
        pmci_slow_path(thread, work, name, PMCI_BY_NAME_SLOWLY, 0);
    else
        (begins ? dispatch->begin : thread->end)(pmci_thread_name_site(thread, name), thread);
}

PMCI_ENTRY(pmc_region_begin, const char *, name, pmci_call_by_name, 1, PMCI_PROGRAM)
PMCI_ENTRY(pmc_region_end, const char *, name, pmci_call_by_name, 0, PMCI_PROGRAM)
PMCI_ENTRY(pmci_library_region_begin, const char *, name, pmci_call_by_name, 1, PMCI_LIBRARY)
PMCI_ENTRY(pmci_library_region_end, const char *, name, pmci_call_by_name, 0, PMCI_LIBRARY)

PMCI_NOINLINE void pmc_pause(void)
{
    pmci_call(NULL, pmci_work_pause);
}

PMCI_NOINLINE void pmc_resume(void)
{
    pmci_call(NULL, pmci_work_resume);
}

static int pmci_work_prepare(struct pmci_thread *thread, const void *unused)
{
    (void)unused;
    for (unsigned i = 0; i < thread->set.size; i++) {
        if (thread->set.events[i].error)
            return thread->set.events[i].error;
    }
    return 0;
}

int pmc_thread_prepare(void)
{
    return pmci_call(NULL, pmci_work_prepare);
}

/* A task that has nothing to reopen needs no state on its thread. */
static PMCI_NOINLINE int pmci_call_for_task(struct pmc_task *task, pmci_work *work)
{
    int has_no_state =
        pmci_awaits_set_up(pmci_current) || pmci_current == &pmci_switched_off.dispatch;

    return has_no_state && task->pmci.size == 0 ? work(NULL, task) : pmci_call(task, work);
}

PMCI_NOINLINE int pmc_task_resume(struct pmc_task *task)
{
    if (PMCI_UNLIKELY(pmci_current->busy))
        return pmci_call_for_task(task, pmci_work_resume_task);
    return pmci_call(task, pmci_work_resume_task);
}

PMCI_NOINLINE int pmc_task_suspend(struct pmc_task *task)
{
    if (PMCI_UNLIKELY(pmci_current->busy))
        return pmci_call_for_task(task, pmci_work_suspend_task);
    return pmci_call(task, pmci_work_suspend_task);
}

PMCI_NOINLINE void pmci_library_pause(void)
{
    pmci_call_for(NULL, pmci_work_pause, PMCI_LIBRARY);
}

PMCI_NOINLINE void pmci_library_resume(void)
{
    pmci_call_for(NULL, pmci_work_resume, PMCI_LIBRARY);
}

int pmci_library_is_dormant(void)
{
    return pmci_library_skips(0);
}

/* Runs `work` for a thread that has no state, and opens no counters for it. */
static PMCI_NOINLINE int pmci_call_without_set_up(const void *argument, pmci_work *work,
                                                  const struct pmc_config *config)
{
    struct pmci_dispatch *dispatch = pmci_current;
    int saved_errno = errno;
    int result;

    if (PMCI_RECEIVE(pmci_registry.is_shut_down))
        return -ESHUTDOWN;
    if (dispatch == &pmci_inside_pmc.dispatch || pmci_current_thread())
        return -EBUSY;
    pmci_make_current(&pmci_inside_pmc.dispatch);
    pmci_load();
    if (!pmci_settings_fix(config) && config)
        result = -EBUSY;
    else
        result = pmci_settings.off ? 0 : work(NULL, argument);
    pmci_make_current(dispatch);
    errno = saved_errno;
    return result;
}

PMCI_INLINE int pmci_call_from_anywhere(const void *argument, pmci_work *work)
{
    return pmci_current->busy ? pmci_call_without_set_up(argument, work, NULL)
                              : pmci_call(argument, work);
}

static int pmci_work_check_settings(struct pmci_thread *thread, const void *unused)
{
    int error = pmci_settings.mistake_count ? -EINVAL : 0;

    (void)thread;
    (void)unused;
    for (unsigned i = 0; i < pmci_settings.event_count; i++) {
        const struct pmci_event *event = &pmci_settings.events[i];

        if (event->error && pmci_set_once(&pmci_status.events[i].reason, event->reason))
            pmci_notice(event->name, event->reason);
        error = event->error ? event->error : error;
    }
    return error;
}

int pmc_configure(const struct pmc_config *config)
{
    return config ? pmci_call_without_set_up(NULL, pmci_work_check_settings, config) : -EINVAL;
}

/* For objects and other languages that know the struct as it was before it had `inherit`. */
PMCI_API int pmci_configure_layout1(const void *old) __asm__("pmc_configure");

int pmci_configure_layout1(const void *old)
{
    struct pmc_config config = {NULL, NULL, NULL, 0, 0, 0};

    return pmc_configure(
        old ? (struct pmc_config *)memcpy(&config, old, offsetof(struct pmc_config, inherit))
            : NULL);
}

int pmc_region_stats(const char *region, const char *event, struct pmc_stats *out)
{
    struct pmci_query request = {region, event, out};
    int error;

    *out = pmci_stats_withheld(0, PMC_UNAVAILABLE, "pmc is not measuring");
    if (!region || !event)
        return -EINVAL;
    error = pmci_call_from_anywhere(&request, pmci_work_query);
    return !error && out->calls == 0 ? -ENOENT : error;
}

int pmc_reset(void)
{
    return pmci_call_from_anywhere(NULL, pmci_work_reset);
}

int pmc_report_print(FILE *stream, enum pmc_format format)
{
    struct pmci_print_request request = {stream, format};

    if (!stream || (unsigned)format > PMC_MARKDOWN)
        return -EINVAL;
    return pmci_call_from_anywhere(&request, pmci_work_print);
}

int pmc_report_save(const char *path)
{
    return path && path[0] ? pmci_call_from_anywhere(path, pmci_work_save) : -EINVAL;
}

int pmc_counters_open(struct pmc_counters *set, const char *events, unsigned flags)
{
    pmci_load();
    return pmci_counters_open(set, events, flags);
}

#endif
