/* The input and output of a run that goes at the same time as others. It reads the files that it
 * inherits from a position of its own. What it prints is kept in files, to be passed on in turn. */
#include "internal.h"

#include <sys/stat.h>

struct stream {
    int own, inherited; /* the command gets the first in place of the second */
    off_t passed_on;
};

struct streams {
    struct stream *inputs, *outputs;
    size_t input_count, output_count;
    bool are_joined; /* stderr goes where stdout does, so one file keeps their order */
};

static bool drops_output;

void drop_command_output(void)
{
    drops_output = true;
}

bool output_is_dropped(void)
{
    return drops_output;
}

/* A copy by dup() would share its position. */
static void add_input(struct streams *streams, struct input_file file)
{
    struct stat status;
    char path[32];
    int own;

    if (fstat(file.descriptor, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)))
        return;
    snprintf(path, sizeof path, "/proc/self/fd/%d", file.descriptor);
    own = open(path, (fcntl(file.descriptor, F_GETFL) & O_ACCMODE) | O_CLOEXEC);
    if (own < 0 || (own = pmci_sys_keep_off_streams(own)) < 0 ||
        lseek(own, file.start, SEEK_SET) < 0)
        die("cannot open the input on descriptor %d for each run: %s; leave --jobs out",
            file.descriptor, strerror(errno));
    *APPEND(streams->inputs, streams->input_count) = (struct stream){own, file.descriptor, 0};
}

/* Not if it is closed, or a device such as /dev/null. */
static bool is_worth_keeping(int descriptor, struct stat *status)
{
    return fcntl(descriptor, F_GETFD) == 0 && fstat(descriptor, status) == 0 &&
           (!S_ISCHR(status->st_mode) || isatty(descriptor));
}

static void add_output(struct streams *streams, const struct folder *folder, int inherited)
{
    char *path = text_of("%s/output.%d", folder->path, inherited);
    int own = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

    if (own < 0 || (own = pmci_sys_keep_off_streams(own)) < 0)
        die("cannot write %s: %s; give fewer --jobs", path, strerror(errno));
    *APPEND(streams->outputs, streams->output_count) = (struct stream){own, inherited, 0};
    free(path);
}

struct streams *streams_new(const struct folder *folder)
{
    struct streams *streams = NEW(struct streams, 0);
    struct input_files files = input_files();
    struct stat out;
    struct stat errors;
    bool keeps_out = !drops_output && is_worth_keeping(STDOUT_FILENO, &out);
    bool keeps_errors = is_worth_keeping(STDERR_FILENO, &errors);

    for (size_t i = 0; i < files.count; i++)
        add_input(streams, files.list[i]);
    streams->are_joined =
        keeps_out && keeps_errors && out.st_dev == errors.st_dev && out.st_ino == errors.st_ino;
    if (keeps_out)
        add_output(streams, folder, STDOUT_FILENO);
    if (keeps_errors && !streams->are_joined)
        add_output(streams, folder, STDERR_FILENO);
    return streams;
}

void streams_take_over(const struct streams *streams)
{
    for (size_t i = 0; i < streams->input_count; i++)
        dup2(streams->inputs[i].own, streams->inputs[i].inherited);
    for (size_t i = 0; i < streams->output_count; i++)
        dup2(streams->outputs[i].own, streams->outputs[i].inherited);
    if (streams->are_joined)
        dup2(STDOUT_FILENO, STDERR_FILENO);
}

void streams_close_inputs(struct streams *streams)
{
    while (streams->input_count > 0)
        close(streams->inputs[--streams->input_count].own);
}

/* Only up to its present end, as a run may print without pause. */
static void pass_on(struct stream *stream)
{
    off_t end = lseek(stream->own, 0, SEEK_END);
    char buffer[1 << 16];

    while (stream->passed_on < end) {
        ssize_t size = pread(stream->own, buffer, sizeof buffer, stream->passed_on);

        if (size <= 0)
            return;
        pmci_sys_write(stream->inherited, buffer, (size_t)size);
        stream->passed_on += size;
    }
}

void streams_pass_on(struct streams *streams)
{
    for (size_t i = 0; i < streams->output_count; i++)
        pass_on(&streams->outputs[i]);
}

void streams_free(struct streams *streams)
{
    for (size_t i = 0; i < streams->output_count; i++)
        close(streams->outputs[i].own);
    free(streams->inputs);
    free(streams->outputs);
    free(streams);
}
