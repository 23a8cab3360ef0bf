/* Every run of a command must get the same input. Files are rewound; a pipe cannot be. */
#include "internal.h"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>

struct input {
    int id; /* of its watch */
    const char *name;
};

static int watcher = -1;
static struct input *watched;
static size_t watched_count;

static bool is_inherited(int descriptor)
{
    return fcntl(descriptor, F_GETFD) == 0;
}

static bool is_for_reading(int descriptor)
{
    return is_inherited(descriptor) &&
           (descriptor == STDIN_FILENO || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY);
}

struct input_files input_files(void)
{
    static struct input_files files;
    static bool is_listed;
    struct ids open = is_listed ? (struct ids){0} : ids_in("/proc/self/fd");

    for (size_t i = 0; i < open.count; i++) {
        off_t start = is_for_reading(open.list[i]) ? lseek(open.list[i], 0, SEEK_CUR) : -1;

        if (start >= 0)
            *APPEND(files.list, files.count) = (struct input_file){open.list[i], start};
    }
    is_listed = true;
    free(open.list);
    return files;
}

void rewind_inputs(void)
{
    struct input_files files = input_files();

    for (size_t i = 0; i < files.count; i++)
        lseek(files.list[i].descriptor, files.list[i].start, SEEK_SET);
}

bool input_is_a_pipe(void)
{
    struct stat status;

    return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* A CI job's input is often a pipe that stays open and empty. */
bool input_is_piped_in(void)
{
    const int timeout_ms = 100;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};

    return input_is_a_pipe() && poll(&input, 1, timeout_ms) > 0 && input.revents & POLLIN;
}

/* make hands both ends of a pipe to its jobs, which all read from it. */
static bool has_both_ends(const struct ids *open, const struct stat *pipe)
{
    for (size_t i = 0; i < open->count; i++) {
        struct stat other;

        if (is_inherited(open->list[i]) &&
            (fcntl(open->list[i], F_GETFL) & O_ACCMODE) == O_WRONLY &&
            fstat(open->list[i], &other) == 0 && other.st_ino == pipe->st_ino &&
            other.st_dev == pipe->st_dev)
            return true;
    }
    return false;
}

/* The kernel tells of each read that got something. */
static void watch(const char *path, const char *name)
{
    int id;

    watcher = watcher < 0 ? inotify_init1(IN_CLOEXEC | IN_NONBLOCK) : watcher;
    id = inotify_add_watch(watcher, path, IN_ACCESS | IN_ONESHOT);
    if (id < 0)
        die("cannot watch whether the command reads %s, which only one run would get: %s; give it "
            "a "
            "file or /dev/null, or raise fs.inotify.max_user_instances",
            name, strerror(errno));
    *APPEND(watched, watched_count) = (struct input){.id = id, .name = name};
}

void watch_inputs(char **command)
{
    struct ids open = ids_in("/proc/self/fd");
    struct stat status;

    for (size_t i = 0; i < open.count; i++) {
        int descriptor = open.list[i];
        bool is_standard = descriptor == STDIN_FILENO;

        if (!is_for_reading(descriptor) || fstat(descriptor, &status) != 0)
            continue;
        if (S_ISFIFO(status.st_mode) ? !has_both_ends(&open, &status)
                                     : is_standard && S_ISSOCK(status.st_mode))
            watch(text_of("/proc/self/fd/%d", descriptor),
                  is_standard ? "standard input" : text_of("/dev/fd/%d", descriptor));
    }
    for (char **word = command + 1; *word; word++) {
        const char *path = strchr(*word, '=') && **word == '-' ? strchr(*word, '=') + 1 : *word;

        if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode) &&
            !pmci_after_name(path, "/dev/") && !pmci_after_name(path, "/proc/"))
            watch(path, path);
    }
    free(open.list);
}

const char *spent_input(void)
{
    static const char *name;
    struct inotify_event event;

    while (!name && watcher >= 0 && read(watcher, &event, sizeof event) == sizeof event) {
        for (size_t i = 0; i < watched_count && event.mask & IN_ACCESS; i++)
            name = watched[i].id == event.wd ? watched[i].name : name;
    }
    return name;
}
