/* Child processes other than the measured command: git, builds, and copies of pmc. */
#include "internal.h"

#include <sys/wait.h>

static pid_t new_child(void)
{
    pid_t child;

    signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no status */
    child = fork();
    if (child < 0)
        die("cannot start a process: %s", strerror(errno));
    return child;
}

static int status_of(pid_t child)
{
    int status = 0;

    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    sweeper_note_job(0);
    return status;
}

/* In a group of its own, so that all that it starts can be stopped. */
static _Noreturn void become(struct job job, int output)
{
    int nothing = open("/dev/null", O_RDWR);

    setpgid(0, 0);
    sweeper_note_job(-getpid());
    signal(SIGTTOU, SIG_IGN);
    dup2(output, STDOUT_FILENO);
    dup2(nothing, STDIN_FILENO);
    if (job.hides_errors)
        dup2(nothing, STDERR_FILENO);
    if (!job.folder || chdir(job.folder) == 0)
        execvpe(job.words[0], (char *const *)job.words,
                job.environment ? job.environment : environ);
    say("cannot run %s: %s", job.words[0], strerror(errno));
    _exit(EXIT_NOT_FOUND);
}

static void read_all(int descriptor, struct output *output)
{
    FILE *stream = checked(open_memstream(&output->text, &output->size));
    char buffer[4096];

    for (ssize_t size; (size = read(descriptor, buffer, sizeof buffer)) > 0;)
        fwrite(buffer, 1, (size_t)size, stream);
    fclose(stream);
}

int run_job(struct job job)
{
    int ends[2] = {-1, STDERR_FILENO};
    pid_t child;

    if (job.output && pipe2(ends, O_CLOEXEC) != 0)
        die("cannot make a pipe for %s: %s", job.words[0], strerror(errno));
    child = new_child();
    if (child == 0)
        become(job, ends[1]);
    if (job.output) {
        close(ends[1]);
        read_all(ends[0], job.output);
        close(ends[0]);
    }
    return status_of(child);
}

int run_apart(int (*function)(void *context), void *context)
{
    pid_t child = new_child();

    if (child > 0)
        return status_of(child);
    sweeper_note_job(getpid());
    exit(function(context));
}
