/* Starts a command so that it cannot tell pmc from its shell: same input, output and signals. */
#include "internal.h"

#include <libgen.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

static int interrupted; /* by this signal */

const char *helper_file(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *folder = path_in(self ? dirname(dirname(self)) : "/", "libexec/pmc");

    free(self);
    return name[0] ? path_in(folder, name) : folder;
}

/* 0 if it can be executed, or else an errno. */
static int check_file(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

static int search_path(const char *name, const char **file)
{
    const char *path = getenv("PATH");
    char *rest = checked(strdup(path ? path : "/bin:/usr/bin"));
    int error = ENOENT;

    for (char *folder; error && name[0] && (folder = strsep(&rest, ":"));) {
        int found = check_file(*file = path_in(folder[0] ? folder : ".", name));

        error = found == 0 || found == EACCES ? found : error;
    }
    return error;
}

const char *command_file(const char *name)
{
    const char *file = name;

    return strchr(name, '/') || search_path(name, &file) == 0 ? file : NULL;
}

int check_command(const char *name)
{
    const char *file;
    int error = strchr(name, '/') ? check_file(name) : search_path(name, &file);

    if (error == ENOENT && !strchr(name, '/') && check_file(name) == 0)
        say("cannot run %s: it is not on PATH; write ./%s", name, name);
    else if (error)
        say("cannot run %s: %s", name, strerror(error));
    return !error ? 0 : error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

struct waiting {
    int any; /* can be read when one of the others can */
    int signals, ticks, seconds;
    sigset_t mask; /* as it was before */
    struct watcher watcher;
    struct ticker ticker;
};

static int watch(const struct waiting *waiting, int descriptor)
{
    if (descriptor < 0 || epoll_ctl(waiting->any, EPOLL_CTL_ADD, descriptor,
                                    &(struct epoll_event){.events = EPOLLIN}) != 0)
        die("cannot wait for the measurement's end: %s", strerror(errno));
    return descriptor;
}

static int new_timer(const struct waiting *waiting)
{
    return watch(waiting, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
}

/* It never rings if `seconds` is 0. */
static void start_timer(int timer, double seconds)
{
    struct timespec period = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};

    timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
}

static bool can_be_read(int descriptor)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) > 0;
}

static void catch_signals(struct waiting *waiting)
{
    static const int watched[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t signals;

    sigemptyset(&signals);
    for (size_t i = 0; i < PMCI_LENGTH(watched); i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &waiting->mask);
    waiting->any = epoll_create1(EPOLL_CLOEXEC);
    waiting->signals = watch(waiting, signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}

static void note_signal(const struct signalfd_siginfo *info)
{
    if (info->ssi_signo != SIGCHLD && info->ssi_signo != SIGUSR1 && info->ssi_signo != SIGUSR2 &&
        info->ssi_signo != SIGALRM)
        interrupted = (int)info->ssi_signo;
}

/* Ctrl-C may end the command before pmc has seen it. Left pending, it would end pmc too, before
 * anything is saved. */
static void release_signals(const struct waiting *waiting)
{
    struct signalfd_siginfo info;

    while (read(waiting->signals, &info, sizeof info) == sizeof info)
        note_signal(&info);
    close(waiting->signals);
    sigprocmask(SIG_SETMASK, &waiting->mask, NULL);
}

/* Returns whether a signal has come, other than a child's. */
static bool wait_once(const struct waiting *waiting, struct signalfd_siginfo *info)
{
    uint64_t rings;

    if (waiting->watcher.wait)
        waiting->watcher.wait(waiting->watcher.context, waiting->any);
    else
        poll(&(struct pollfd){waiting->any, POLLIN, 0}, 1, -1);
    if (read(waiting->ticks, &rings, sizeof rings) > 0)
        waiting->ticker.tick(waiting->ticker.context);
    if (read(waiting->seconds, &rings, sizeof rings) > 0)
        waiting->ticker.each_second(waiting->ticker.context);
    return read(waiting->signals, info, sizeof *info) == sizeof *info && info->ssi_signo != SIGCHLD;
}

/* The terminal signals the whole group by itself; only what another process sends is passed on. */
int wait_for_news(const struct waiting *waiting, pid_t *sender)
{
    struct signalfd_siginfo info;

    if (!wait_once(waiting, &info))
        return 0;
    note_signal(&info);
    *sender = (pid_t)info.ssi_pid;
    return info.ssi_code <= 0 ? (int)info.ssi_signo : 0;
}

static int wait_and_relay(struct folder *folder, const struct waiting *waiting)
{
    int status = 0;

    while (waitpid(folder->command, &status, WNOHANG) == 0) {
        pid_t sender;
        int signal = wait_for_news(waiting, &sender);

        if (signal && sender != folder->command)
            kill(folder->command, signal);
    }
    folder_note_command(folder, 0);
    return status;
}

static void wait_attached(const struct attachment *attachment, struct waiting *waiting)
{
    int end = attachment->process ? watch(waiting, attachment_end(attachment)) : -1;
    struct signalfd_siginfo info;
    int timer = new_timer(waiting);

    attach(attachment, waiting->watcher);
    if (attachment->duration <= 0)
        say("measuring until Ctrl-C%s", attachment->process ? ", or the end of the process" : "");
    start_timer(timer, attachment->duration);
    start_timer(waiting->ticks, waiting->ticker.seconds);
    while (!wait_once(waiting, &info) && !can_be_read(timer) && !can_be_read(end))
        continue;
    close(timer);
    close(end);
}

static _Noreturn void exec_command(const struct run *run, int go, int failure, const sigset_t *mask)
{
    char byte;
    int error;

    if (read(go, &byte, 1) == 1) {
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (output_is_dropped())
            dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execvpe(run->command[0], run->command, run->environment.list);
    }
    error = errno;
    _exit(write(failure, &error, sizeof error) < 0 ? EXIT_RUN_FAILED : EXIT_CANNOT_EXECUTE);
}

/* While SIGCHLD is ignored, a child leaves no status. Returns whether commands are to ignore it. */
static bool heed_children(void)
{
    static bool was_ignored;

    was_ignored |= signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    return was_ignored;
}

int start_command(const struct run *run, const struct streams *streams,
                  const struct waiting *waiting)
{
    bool ignores_children = heed_children();
    int go[2];
    int failure[2];
    int error = 0;
    pid_t child;

    if (pipe2(go, O_CLOEXEC) != 0 || pipe2(failure, O_CLOEXEC) != 0 || (child = fork()) < 0)
        die("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        signal(SIGCHLD, ignores_children ? SIG_IGN : SIG_DFL);
        close(go[1]);
        if (streams)
            streams_take_over(streams);
        exec_command(run, go[0], failure[1], &waiting->mask);
    }
    folder_note_command(run->folder, child);
    close(failure[1]);
    if (is_attached(&run->plan->attachment))
        attach(&run->plan->attachment, waiting->watcher);
    else if (waiting->watcher.open)
        waiting->watcher.open(waiting->watcher.context, child, false);
    start_timer(waiting->ticks, waiting->ticker.seconds);
    if (write(go[1], "", 1) != 1 || read(failure[0], &error, sizeof error) < 0)
        die("cannot start %s: %s", run->command[0], strerror(errno));
    close(go[0]);
    close(go[1]);
    close(failure[0]);
    return error;
}

struct waiting *waiting_new(struct watcher watcher, struct ticker ticker)
{
    struct waiting *waiting = NEW(struct waiting, 0);

    *waiting = (struct waiting){.watcher = watcher, .ticker = ticker};
    catch_signals(waiting);
    waiting->ticks = new_timer(waiting);
    waiting->seconds = new_timer(waiting);
    start_timer(waiting->seconds, 1);
    return waiting;
}

void waiting_end(struct waiting *waiting)
{
    close(waiting->ticks);
    close(waiting->seconds);
    close(waiting->any);
    release_signals(waiting);
    free(waiting);
}

int launch(const struct run *run, struct watcher watcher, struct ticker ticker)
{
    struct waiting *waiting = waiting_new(watcher, ticker);
    int status = 0;
    int error = 0;

    if (run->command[0]) {
        error = start_command(run, NULL, waiting);
        status = wait_and_relay(run->folder, waiting);
    } else {
        wait_attached(&run->plan->attachment, waiting);
    }
    waiting_end(waiting);
    errno = error;
    return error ? -1 : status;
}

int interruption(void)
{
    return interrupted;
}

bool was_interrupted(void)
{
    return interrupted != 0;
}

/* A shell tells death by a signal from any exit status, and stops a loop at Ctrl-C only then. */
void exit_as(int wait_status)
{
    const struct rlimit no_core = {0, 0};

    if (WIFEXITED(wait_status))
        exit(WEXITSTATUS(wait_status));
    setrlimit(RLIMIT_CORE, &no_core);
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    exit(128 + WTERMSIG(wait_status));
}
