/* The folder in which a run's processes leave their files, and the sweeper: a process that clears
 * up if pmc is killed. */
#include "internal.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/wait.h>

static struct folder *all_folders; /* that exist */

static void remove_files(const char *path)
{
    DIR *listing = opendir(path);

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(path);
}

/* 0 if it has gone. Its name may hold anything, so the fields count from the last bracket. */
static pid_t parent_of(pid_t process)
{
    char path[32];
    char status[256];
    const char *name_end;

    snprintf(path, sizeof path, "/proc/%d/stat", process);
    pmci_sys_read_text(path, status, sizeof status);
    name_end = strrchr(status, ')');
    return name_end ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

/* Each gets the signal as it is found, unless that is 0. */
static struct ids find_family(pid_t command, int signal)
{
    struct ids family = {0};
    size_t known = 0;

    if (command > 0)
        kill(*APPEND(family.list, family.count) = command, signal);
    while (known < family.count) {
        struct ids all = ids_in("/proc");

        known = family.count;
        for (size_t i = 0; i < all.count; i++) {
            if (!ids_hold(&family, all.list[i]) && ids_hold(&family, parent_of(all.list[i])))
                kill(*APPEND(family.list, family.count) = all.list[i], signal);
        }
        free(all.list);
    }
    return family;
}

struct ids running_family(const struct folder *folder)
{
    return find_family(folder->command, 0);
}

/* All are stopped first, as the children of a process that has died cannot be found. A process that
 * is being killed may yet make a file. */
static void clear_up(const struct folder *folder)
{
    struct ids family = find_family(folder->command, SIGSTOP);

    for (size_t i = 0; i < family.count; i++)
        kill(family.list[i], SIGKILL);
    free(family.list);
    semctl(folder->semaphores, 0, IPC_RMID);
    for (int attempt = 0; attempt < 100 && access(folder->path, F_OK) == 0; attempt++)
        remove_files(folder->path);
}

static void close_all_but_stdin(void)
{
    struct ids descriptors = ids_in("/proc/self/fd");

    for (size_t i = 0; i < descriptors.count; i++) {
        if (descriptors.list[i] != STDIN_FILENO)
            close(descriptors.list[i]);
    }
    free(descriptors.list);
}

/* It has a session and a name of its own, so that what kills pmc spares it. */
static _Noreturn void sweep(struct folder *folder, int from_pmc)
{
    setsid();
    prctl(PR_SET_NAME, "sweeper");
    dup2(from_pmc, STDIN_FILENO);
    close_all_but_stdin();
    while (read(STDIN_FILENO, &folder->command, sizeof folder->command) > 0)
        continue;
    clear_up(folder);
    _exit(EXIT_SUCCESS);
}

static void start_sweeper(struct folder *folder)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0 ||
        (folder->to_sweeper = pmci_sys_keep_off_streams(ends[1])) < 0)
        die("cannot make a pipe: %s", strerror(errno));
    folder->sweeper = fork();
    if (folder->sweeper == 0) {
        close(folder->to_sweeper);
        sweep(folder, ends[0]);
    }
    close(ends[0]);
    if (folder->sweeper < 0)
        die("cannot start a process: %s", strerror(errno));
}

void folder_note_command(struct folder *folder, pid_t command)
{
    folder->command = command;
    pmci_sys_write(folder->to_sweeper, (const char *)&command, sizeof command);
}

void folder_remove(struct folder *folder)
{
    struct folder **link = &all_folders;

    clear_up(folder);
    /* If pmc has run out of descriptors, the sweeper can still do it. */
    if (folder->sweeper > 0 && access(folder->path, F_OK) != 0)
        kill(folder->sweeper, SIGKILL);
    close(folder->to_sweeper);
    if (folder->sweeper > 0)
        waitpid(folder->sweeper, NULL, 0);
    while (*link != folder)
        link = &(*link)->next;
    *link = folder->next;
    free(folder);
}

static void remove_all(void)
{
    while (all_folders)
        folder_remove(all_folders);
}

/* LD_PRELOAD takes no space or colon, and nor do many builds. */
const char *temporary_folder(void)
{
    const char *chosen = pmci_sys_variable("TMPDIR");

    if (!chosen || chosen[0] != '/' || (strpbrk(chosen, " :") && access("/tmp", W_OK) == 0))
        return "/tmp";
    return chosen;
}

/* Its name has the same length in every run, as the environment's size moves cache counts. */
static char *new_folder(void)
{
    char *name = path_in(temporary_folder(), "pmc-XXXXXX");

    if (!mkdtemp(name))
        die("cannot make a folder like %s: %s; set TMPDIR to one that can be written", name,
            strerror(errno));
    return name;
}

/* A process of any user may change them. */
static void make_semaphores(struct folder *folder)
{
    for (key_t key = folder->key;; key = 0) {
        folder->key = key ? key : (key_t)(pmci_sys_now() % INT32_MAX) + 1;
        folder->semaphores = semget(folder->key, PMCI_MISSING_KINDS, IPC_CREAT | IPC_EXCL | 0622);
        if (folder->semaphores >= 0 || errno != EEXIST)
            return;
    }
}

struct folder *folder_make(bool like_the_last)
{
    static struct folder last;
    struct folder *folder = NEW(struct folder, 0);

    if (!last.path)
        atexit(remove_all);
    like_the_last = like_the_last && last.path && mkdir(last.path, 0700) == 0;
    *folder = (struct folder){.path = like_the_last ? last.path : new_folder(),
                              .key = like_the_last ? last.key : 0,
                              .to_sweeper = -1,
                              .shown = folder,
                              .next = all_folders};
    make_semaphores(folder);
    all_folders = folder;
    last = *folder;
    start_sweeper(folder);
    return folder;
}

const char *folder_link(const struct folder *folder, const char *name, const char *target)
{
    const char *shown = path_in(folder->shown->path, name);

    if (symlink(target, path_in(folder->path, name)) != 0)
        return NULL;
    return symlink(target, shown) == 0 || errno == EEXIST ? shown : NULL;
}

const char *folder_semaphore_key(const struct folder *folder)
{
    return folder->semaphores < 0 ? NULL : text_of("%08x", (unsigned)folder->shown->key);
}

int folder_semaphore(const struct folder *folder, enum pmci_missing kind)
{
    return semctl(folder->semaphores, (int)kind, GETVAL);
}

char **folder_files(const struct folder *folder, const char *start)
{
    struct dirent **entries = NULL;
    int count = scandir(folder->path, &entries, NULL, versionsort);
    char **paths = NEW(char *, count > 0 ? (size_t)count : 0);
    size_t found = 0;

    for (int i = 0; i < count; i++) {
        if (pmci_after_name(entries[i]->d_name, start))
            paths[found++] = path_in(folder->path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return paths;
}
