/* Starts a command so that it cannot tell pmc from its shell: same input, output and signals. */
#include "internal.h"

#include <libgen.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

static bool interrupted, drops_output;

const char *helper_file(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *folder = path_in(self ? dirname(dirname(self)) : "/", "libexec/pmc");

    free(self);
    return name[0] ? path_in(folder, name) : folder;
}

void drop_command_output(void)
{
    drops_output = true;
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

/* The terminal signals the whole group by itself; only what another process sends is passed on. */
static int wait_and_relay(pid_t child, int signals, struct launch_hooks hooks)
{
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        struct signalfd_siginfo info;

        if (hooks.wait)
            hooks.wait(signals, hooks.context);
        else
            poll(&(struct pollfd){signals, POLLIN, 0}, 1, -1);
        if (read(signals, &info, sizeof info) != sizeof info || info.ssi_signo == SIGCHLD)
            continue;
        interrupted |=
            info.ssi_signo != SIGUSR1 && info.ssi_signo != SIGUSR2 && info.ssi_signo != SIGALRM;
        if (info.ssi_code <= 0 && (pid_t)info.ssi_pid != child)
            kill(child, (int)info.ssi_signo);
    }
    return status;
}

static _Noreturn void exec_command(char **command, char **variables, int go, int failure,
                                   const sigset_t *mask)
{
    char byte;
    int error;

    if (read(go, &byte, 1) == 1) {
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (drops_output)
            dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execvpe(command[0], command, variables);
    }
    error = errno;
    _exit(write(failure, &error, sizeof error) < 0 ? EXIT_RUN_FAILED : EXIT_CANNOT_EXECUTE);
}

int launch(char **command, const struct environment *environment, struct launch_hooks hooks)
{
    static const int watched[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no status */
    sigset_t signals;
    sigset_t mask;
    int go[2];
    int failure[2];
    int error = 0;
    int arrivals;
    int status;
    pid_t child;

    sigemptyset(&signals);
    for (size_t i = 0; i < PMCI_LENGTH(watched); i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    arrivals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (arrivals < 0 || pipe2(go, O_CLOEXEC) != 0 || pipe2(failure, O_CLOEXEC) != 0 ||
        (child = fork()) < 0)
        die("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        signal(SIGCHLD, on_child);
        close(go[1]);
        exec_command(command, environment->list, go[0], failure[1], &mask);
    }
    close(failure[1]);
    if (hooks.prepare)
        hooks.prepare(child, hooks.context);
    if (write(go[1], "", 1) != 1 || read(failure[0], &error, sizeof error) < 0)
        die("cannot start %s: %s", command[0], strerror(errno));
    close(go[0]);
    close(go[1]);
    close(failure[0]);
    status = wait_and_relay(child, arrivals, hooks);
    close(arrivals);
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    errno = error;
    return error ? -1 : status;
}

bool was_interrupted(void)
{
    return interrupted;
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
