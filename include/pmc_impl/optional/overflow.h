/* Calls a function every N events, compiled under PMC_OVERFLOW.
 *
 * The event is armed for one overflow at a time, and again when the function has returned. So the
 * function's own events bring the next call no nearer, and signals cannot pile up. */
#ifndef PMCI_OPTIONAL_OVERFLOW_H
#define PMCI_OPTIONAL_OVERFLOW_H

#include "../events/check_list.h"
#include "../events/explain.h"
#include "../events/schedule.h"

#if !defined(SA_SIGINFO) || !defined(SA_RESTART)
#error "PMC_OVERFLOW needs sigaction(); compile with -D_POSIX_C_SOURCE=200809L, or -std=gnu99"
#endif

enum {
    PMCI_SETSIG = 10,
    PMCI_GETSIG = 11,
    PMCI_SETOWN_EX = 15,
    PMCI_ASYNC = 020000,
    PMCI_SIGNALS = 128,
    PMCI_LEAST_HARDWARE_PERIOD = 1000,
    PMCI_LEAST_CLOCK_PERIOD = 10000
};

PMCI_STATIC_ASSERT(PMCI_LENGTH(((struct pmc_overflow *)0)->pmci.descriptors) == PMCI_MAX_KINDS,
                   "an overflow has a descriptor for each kind of core");

#define PMCI_ATTR_REMOVE_ON_EXEC PMCI_FLAG_BIT(36)

/* The calling thread's. Changed only with its signals blocked. */
static __thread struct pmc_overflow *pmci_overflows;

static struct {
    int is_locked;
    struct {
        unsigned users;
        struct sigaction before;
    } signals[PMCI_SIGNALS];
} pmci_handlers;

static int pmci_overflow_arm(int descriptor)
{
    return (int)PMCI_SYSCALL(SYS_ioctl, (long)descriptor, (long)_IO('$', 2), 1L);
}

static struct pmc_overflow *pmci_overflow_with(int descriptor)
{
    for (struct pmc_overflow *each = pmci_overflows; each; each = each->pmci.next) {
        PMCI_EACH_KIND(kind, each->pmci.kinds) {
            if (each->pmci.descriptors[kind] == descriptor)
                return each;
        }
    }
    return NULL;
}

static void pmci_on_overflow(int number, siginfo_t *info, void *context)
{
    struct pmc_overflow *overflow = info->si_code > 0 ? pmci_overflow_with(info->si_fd) : NULL;
    int saved_errno = errno;

    (void)number;
    if (overflow) {
        overflow->function(overflow, context);
        if (pmci_overflow_with(info->si_fd)) /* unless the function has stopped it */
            pmci_overflow_arm(info->si_fd);
    }
    errno = saved_errno;
}

/* With signals blocked, the holder cannot be interrupted by a function that stops an overflow. */
static void pmci_handlers_lock(sigset_t *mask)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, mask);
    while (__atomic_exchange_n(&pmci_handlers.is_locked, 1, __ATOMIC_ACQUIRE))
        pmci_sys_sleep_briefly();
}

static void pmci_handlers_unlock(const sigset_t *mask)
{
    PMCI_PUBLISH(pmci_handlers.is_locked, 0);
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

static int pmci_handler_install(int number)
{
    struct sigaction *before = &pmci_handlers.signals[number].before;
    struct sigaction action;

    memset(&action, 0, sizeof action);
    action.sa_sigaction = pmci_on_overflow;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    if (pmci_handlers.signals[number].users == 0) {
        if (sigaction(number, NULL, before) != 0 ||
            (before->sa_handler != SIG_DFL && before->sa_handler != SIG_IGN))
            return -EBUSY;
        if (sigaction(number, &action, NULL) != 0)
            return -EBUSY;
    }
    pmci_handlers.signals[number].users++;
    return 0;
}

/* Ignoring the signal discards one that is pending, which would otherwise end the program. */
static void pmci_handler_remove(int number)
{
    struct sigaction ignore;

    memset(&ignore, 0, sizeof ignore);
    ignore.sa_handler = SIG_IGN;
    if (--pmci_handlers.signals[number].users == 0) {
        sigaction(number, &ignore, NULL);
        sigaction(number, &pmci_handlers.signals[number].before, NULL);
    }
}

static int pmci_overflow_refuse(struct pmc_overflow *overflow, int error, const char *why)
{
    pmci_append(overflow->error, sizeof overflow->error, why);
    return error;
}

/* Returns a descriptor that signals this thread. A signal that outlived an exec would be fatal. */
static int pmci_overflow_open(const struct pmc_overflow *overflow, const struct pmci_event *event,
                              unsigned kind)
{
    const int owner[2] = {0, (int)overflow->pmci.thread}; /* F_OWNER_TID */
    struct pmci_attr attr = pmci_event_attr(event, kind, 1);
    int descriptor;

    attr.sample_period = overflow->period;
    attr.wakeup_events = 1;
    attr.flags |= PMCI_ATTR_REMOVE_ON_EXEC;
    descriptor = pmci_sys_perf_open(&attr, -1);
    attr.flags &= ~PMCI_ATTR_REMOVE_ON_EXEC;
    if (descriptor == -EINVAL) /* before Linux 5.13 */
        descriptor = pmci_sys_perf_open(&attr, -1);
    if (descriptor >= 0 &&
        (PMCI_SYSCALL(PMCI_SYS_FCNTL, (long)descriptor, (long)PMCI_SETOWN_EX, owner) < 0 ||
         fcntl(descriptor, PMCI_SETSIG, overflow->pmci.signal) != 0 ||
         fcntl(descriptor, F_SETFL, PMCI_ASYNC) != 0)) {
        pmci_sys_close(descriptor);
        return -EIO;
    }
    return descriptor;
}

/* NULL if the event can be used. */
static const char *pmci_overflow_mistake(const struct pmc_overflow *overflow,
                                         const struct pmci_event *event)
{
    if (event->error)
        return event->reason;
    if (event->source == PMCI_CLOCK)
        return "wall time does not overflow; use task-clock";
    if (overflow->period < (event->source == PMCI_HARDWARE ? PMCI_LEAST_HARDWARE_PERIOD
                            : pmci_event_is_time(event)    ? PMCI_LEAST_CLOCK_PERIOD
                                                           : 1) ||
        overflow->period > INT64_MAX)
        return "the period must be at least 1,000 for a hardware event, 10,000 ns for a clock and "
               "1 for the rest, and less than 2^63";
    if (overflow->pmci.signal < SIGRTMIN || overflow->pmci.signal > SIGRTMAX)
        return "the signal must be from SIGRTMIN to SIGRTMAX, or 0 for the default";
    return NULL;
}

/* -1 if the program has closed it, and may have another file under its number. */
static int pmci_overflow_descriptor(const struct pmc_overflow *overflow, unsigned kind)
{
    int descriptor = overflow->pmci.descriptors[kind];
    int is_ours =
        pmci_sys_perf_id(descriptor) && fcntl(descriptor, PMCI_GETSIG) == overflow->pmci.signal;

    return is_ours ? descriptor : -1;
}

static void pmci_overflow_close(struct pmc_overflow *overflow)
{
    PMCI_EACH_KIND(kind, overflow->pmci.kinds)
        pmci_sys_close(pmci_overflow_descriptor(overflow, kind));
    overflow->pmci.kinds = 0;
}

struct pmci_overflow_list {
    struct pmci_event events[PMC_MAX_EVENTS];
    struct pmci_reasons reasons;
};

static int pmci_overflow_open_all(struct pmc_overflow *overflow, struct pmci_overflow_list *list)
{
    const struct pmci_event *event = list->events;
    unsigned count = 0;
    const char *mistake;

    if (overflow->event)
        pmci_events_take(overflow->event, PMCI_KEEP_REPEATS, list->events, &count, &list->reasons);
    mistake = count == 1 && overflow->function ? pmci_overflow_mistake(overflow, event)
                                               : "an overflow needs one event and a function";
    if (mistake)
        return pmci_overflow_refuse(overflow, -EINVAL, mistake);
    if (pmci_sys_is_simulated() || pmci_sys_under_valgrind())
        return pmci_overflow_refuse(overflow, -ENOTSUP,
                                    "simulated events do not overflow; use `pmc record`");
    pmci_events_schedule(list->events, 1);
    if (event->error)
        return pmci_overflow_refuse(overflow, event->error, event->reason);
    PMCI_EACH_KIND(kind, event->kinds) {
        int descriptor = pmci_overflow_open(overflow, event, kind);

        if (descriptor < 0)
            return pmci_overflow_refuse(overflow, descriptor,
                                        pmci_explain_open(event, descriptor, 0));
        overflow->pmci.descriptors[kind] = descriptor;
        overflow->pmci.kinds |= 1U << kind;
    }
    return 0;
}

static int pmci_overflow_enlist(struct pmc_overflow *overflow)
{
    sigset_t mask;
    int error;

    pmci_handlers_lock(&mask);
    error = pmci_handler_install(overflow->pmci.signal);
    if (!error) {
        overflow->pmci.next = pmci_overflows;
        pmci_overflows = overflow;
    }
    pmci_handlers_unlock(&mask);
    return error ? pmci_overflow_refuse(overflow, error,
                                        "the program has a handler of its own for this signal; "
                                        "choose another in `signal`")
                 : 0;
}

/* The link that leads to it; one that leads to NULL if this thread has not started it. */
static struct pmc_overflow **pmci_overflow_link(const struct pmc_overflow *overflow)
{
    struct pmc_overflow **link = &pmci_overflows;

    while (*link && *link != overflow)
        link = &(*link)->pmci.next;
    return link;
}

static int pmci_overflow_start(struct pmc_overflow *overflow)
{
    struct pmci_overflow_list *list = (struct pmci_overflow_list *)pmci_sys_map(sizeof *list);
    int error;

    if (!list)
        return pmci_overflow_refuse(overflow, -ENOMEM, "out of memory");
    overflow->pmci.kinds = 0;
    overflow->pmci.thread = pmci_sys_thread_id();
    overflow->pmci.signal = overflow->signal ? overflow->signal : SIGRTMIN + 4;
    error = pmci_overflow_open_all(overflow, list);
    pmci_sys_unmap(list, sizeof *list);
    if (!error)
        error = pmci_overflow_enlist(overflow);
    if (error)
        pmci_overflow_close(overflow);
    PMCI_EACH_KIND(kind, overflow->pmci.kinds)
        pmci_overflow_arm(overflow->pmci.descriptors[kind]);
    return error;
}

int pmc_overflow_start(struct pmc_overflow *overflow)
{
    static const char is_running[] =
        "it is running already; stop it first, or give each thread its own";
    int saved_errno = errno;
    int error;

    if (__atomic_exchange_n(&overflow->pmci.self, overflow, __ATOMIC_ACQUIRE) == overflow) {
        memcpy(overflow->error, is_running, sizeof is_running);
        return -EBUSY;
    }
    overflow->error[0] = '\0';
    error = pmci_overflow_start(overflow);
    if (error)
        PMCI_PUBLISH(overflow->pmci.self, (struct pmc_overflow *)NULL);
    errno = saved_errno;
    return error;
}

int pmc_overflow_stop(struct pmc_overflow *overflow)
{
    int saved_errno = errno;
    sigset_t mask;

    if (!*pmci_overflow_link(overflow))
        return -EPERM;
    pmci_handlers_lock(&mask);
    *pmci_overflow_link(overflow) = overflow->pmci.next;
    /* After a fork both processes hold the parent's event, and closing it does not end it. */
    PMCI_EACH_KIND(kind, overflow->pmci.thread == pmci_sys_thread_id() ? overflow->pmci.kinds : 0)
        pmci_sys_perf_switch(pmci_overflow_descriptor(overflow, kind), 0);
    pmci_overflow_close(overflow);
    pmci_handler_remove(overflow->pmci.signal);
    PMCI_PUBLISH(overflow->pmci.self, (struct pmc_overflow *)NULL);
    pmci_handlers_unlock(&mask);
    errno = saved_errno;
    return 0;
}

#endif
