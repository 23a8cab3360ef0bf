/* A process that removes the private work tree, so that it goes even if pmc is killed outright. */
#include "internal.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    SWEEP_NOW = 1, /* in the place of a job's id */
    PAUSE_US = 10000,
    MOST_PAUSES = 200
};

static pid_t owner, sweeper;
static int to_sweeper = -1;

/* A build may leave folders that cannot be written, as Go's does. */
static bool empty_folder_at(int parent, const char *name)
{
    bool is_empty = true;
    DIR *listing;

    fchmodat(parent, name, S_IRWXU, 0);
    listing = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *child = entry->d_name;
        int folder = dirfd(listing);

        if (strcmp(child, ".") == 0 || strcmp(child, "..") == 0 || unlinkat(folder, child, 0) == 0)
            continue;
        is_empty &= errno == EISDIR && empty_folder_at(folder, child) &&
                    unlinkat(folder, child, AT_REMOVEDIR) == 0;
    }
    closedir(listing);
    return is_empty;
}

bool empty_folder(const char *path)
{
    return empty_folder_at(AT_FDCWD, path);
}

/* It is asked first, so that make can delete a file that is half written. */
static void stop(pid_t job)
{
    kill(job, SIGTERM);
    for (int i = 0; i < MOST_PAUSES; i++) {
        if (kill(job, 0) != 0)
            return;
        usleep(PAUSE_US);
    }
    kill(job, SIGKILL);
}

/* A process that is being killed may yet make a file. */
static _Noreturn void sweep(int from_pmc, const char *folder)
{
    pid_t job = 0;

    setsid();
    prctl(PR_SET_NAME, "sweeper");
    close(STDOUT_FILENO);
    for (pid_t note; read(from_pmc, &note, sizeof note) > 0 && note != SWEEP_NOW;)
        job = note;
    if (job)
        stop(job);
    for (int i = 0; i < MOST_PAUSES; i++) {
        empty_folder(folder);
        if (rmdir(folder) == 0 || errno == ENOENT)
            _exit(EXIT_SUCCESS);
        usleep(PAUSE_US);
    }
    say("cannot remove %s: %s", folder, strerror(errno));
    _exit(EXIT_FAILURE);
}

void sweeper_note_job(pid_t job)
{
    if (to_sweeper >= 0)
        pmci_sys_write(to_sweeper, (const char *)&job, sizeof job);
}

/* Safe in a signal handler. It reaps the job and its orphans too, whose end the sweeper waits for.
 */
static void sweep_and_wait(void)
{
    if (getpid() != owner)
        return;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sweeper_note_job(SWEEP_NOW);
    for (pid_t ended = 0; ended != sweeper && (ended >= 0 || errno == EINTR);)
        ended = wait(NULL);
}

static void end_by_signal(int number)
{
    sweep_and_wait();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_endings(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    struct sigaction action = {.sa_handler = end_by_signal};

    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < PMCI_LENGTH(endings); i++) {
        struct sigaction former;

        if (sigaction(endings[i], NULL, &former) == 0 && former.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
    }
    atexit(sweep_and_wait);
}

void sweeper_start(const char *folder)
{
    int ends[2];

    owner = getpid();
    if (pipe2(ends, O_CLOEXEC) != 0 || (to_sweeper = pmci_sys_keep_off_streams(ends[1])) < 0 ||
        (sweeper = fork()) < 0) {
        const char *why = strerror(errno);

        rmdir(folder);
        die("cannot start the process that clears up: %s", why);
    }
    if (sweeper == 0) {
        close(to_sweeper);
        sweep(pmci_sys_keep_off_streams(ends[0]), folder);
    }
    close(ends[0]);
    catch_endings();
}
