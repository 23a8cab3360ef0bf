/* Measuring what pmc did not start: a running process, or every CPU. */
#include "internal.h"

#include <pmc_impl/events/explain.h>
#include <sched.h>
#include <sys/resource.h>

enum {
    MOST_ATTEMPTS = 50,
    DUMMY_EVENT = 9
};

bool is_attached(const struct attachment *attachment)
{
    return attachment->process || attachment->all_cpus;
}

/* 0, or a negative errno. */
static int try_watching(pid_t target, int cpu)
{
    struct pmci_attr attr = {.type = PMCI_TYPE_SOFTWARE,
                             .size = sizeof attr,
                             .config = DUMMY_EVENT,
                             .flags = PMCI_ATTR_DISABLED | PMCI_ATTR_EXCLUDE_KERNEL |
                                      PMCI_ATTR_EXCLUDE_HYPERVISOR};
    int descriptor = pmci_sys_perf_open_for(&attr, target, cpu, -1);

    return descriptor < 0 ? descriptor : close(descriptor);
}

static struct ids threads_of(pid_t process)
{
    char folder[32];

    snprintf(folder, sizeof folder, "/proc/%d/task", process);
    return ids_in(folder);
}

/* The main thread may have ended before the others. */
static void check_process(pid_t process)
{
    struct ids threads = threads_of(process);
    int error = -ESRCH;

    for (size_t i = 0; error == -ESRCH && i < threads.count; i++)
        error = try_watching(threads.list[i], -1);
    free(threads.list);
    if (error == -ESRCH)
        die("there is no running process %d", process);
    if (error)
        die("cannot measure process %d: %s; it must be your own, and not setuid, or else pmc needs "
            "sudo or CAP_PERFMON",
            process, strerror(-error));
}

static void check_permission(const struct attachment *attachment)
{
    const struct pmci_event user_code = {.source = PMCI_SOFTWARE,
                                         .flags = PMCI_ATTR_EXCLUDE_KERNEL};
    int error = try_watching(0, -1);

    if (attachment->all_cpus && (error == 0 || error == -EACCES) &&
        try_watching(EVERY_PROCESS, sched_getcpu()) < 0)
        die("--all-cpus needs sudo, CAP_PERFMON, or `sudo sysctl kernel.perf_event_paranoid=0`");
    if (error)
        die("cannot measure a running process: %s", pmci_explain_open(&user_code, error, 0));
    if (attachment->process)
        check_process(attachment->process);
}

void attachment_check(const struct plan_options *options, const char *verb, char **command)
{
    const struct attachment *attachment = &options->attachment;
    const char *option = attachment->process ? "--pid" : "--all-cpus";

    if (!is_attached(attachment) && !command[0])
        die("%s needs a command, as in `pmc %s -- ./program`, or --pid", verb, verb);
    if (attachment->duration > 0 && command[0])
        die("--duration goes with --pid, and not with a command; put `timeout %g` before that",
            attachment->duration);
    if (!is_attached(attachment))
        return;
    if (attachment->process && (attachment->all_cpus || command[0]))
        die("give --pid or %s, but not both", command[0] ? "a command" : "--all-cpus");
    if (options->pmu == PMU_SIMULATOR || options->cache || options->shows_valgrind_log)
        die("%s cannot use the simulator, which has to start the program itself", option);
    if (options->runs > 1 || options->passes || options->pin || options->functions)
        die("%s cannot be used with --repeat, --passes, --pin or --functions", option);
    check_permission(attachment);
}

int attachment_end(const struct attachment *attachment)
{
    int end = (int)PMCI_SYSCALL(SYS_pidfd_open, (long)attachment->process, 0L);

    if (end < 0)
        die("cannot follow process %d: %s; give the id of a process, and not of a thread",
            attachment->process, strerror(-end));
    return end;
}

/* Returns false if a thread was started meanwhile. That one may or may not have inherited the
 * events. */
static bool open_on_threads(pid_t process, struct watcher watcher)
{
    struct ids before = threads_of(process);
    struct ids after;
    bool is_whole = true;

    for (size_t i = 0; i < before.count; i++)
        watcher.open(watcher.context, before.list[i], true);
    after = threads_of(process);
    for (size_t i = 0; i < after.count; i++)
        is_whole &= ids_hold(&before, after.list[i]);
    free(before.list);
    free(after.list);
    return is_whole;
}

/* Each event takes a descriptor for each thread. */
static void attach_to_process(pid_t process, struct watcher watcher)
{
    struct rlimit limit = {0, 0};
    int attempts = 1;

    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    while (!open_on_threads(process, watcher)) {
        if (attempts++ == MOST_ATTEMPTS) {
            say("the process starts threads so fast that those of this moment may be missed");
            return;
        }
        watcher.close(watcher.context);
    }
}

void attach(const struct attachment *attachment, struct watcher watcher)
{
    if (attachment->all_cpus)
        watcher.open(watcher.context, EVERY_PROCESS, true);
    else
        attach_to_process(attachment->process, watcher);
    watcher.start(watcher.context, attachment->all_cpus ? EVERY_PROCESS : attachment->process);
}
