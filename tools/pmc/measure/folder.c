/* The folder in which a run's processes leave their files, and the sweeper: a process that clears
 * up if pmc is killed. */
#include "internal.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/wait.h>

static char *folder; /* while the run lasts */
static key_t key;
static int semaphores = -1;
static pid_t sweeper;
static pid_t running_command; /* or 0 */
static int to_sweeper;        /* a pipe, which closes when pmc ends */

static void remove_files(void)
{
    DIR *listing = opendir(folder);

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(folder);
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
static struct ids find_family(int signal)
{
    struct ids family = {0};
    size_t known = 0;

    if (running_command > 0)
        kill(*APPEND(family.list, family.count) = running_command, signal);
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

struct ids running_family(void)
{
    return find_family(0);
}

/* All are stopped first, as the children of a process that has died cannot be found. A process that
 * is being killed may yet make a file. */
static void clear_up(void)
{
    struct ids family = find_family(SIGSTOP);

    for (size_t i = 0; i < family.count; i++)
        kill(family.list[i], SIGKILL);
    free(family.list);
    semctl(semaphores, 0, IPC_RMID);
    for (int attempt = 0; attempt < 100 && access(folder, F_OK) == 0; attempt++)
        remove_files();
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
static _Noreturn void sweep(int from_pmc)
{
    setsid();
    prctl(PR_SET_NAME, "sweeper");
    dup2(from_pmc, STDIN_FILENO);
    close_all_but_stdin();
    while (read(STDIN_FILENO, &running_command, sizeof running_command) > 0)
        continue;
    clear_up();
    _exit(EXIT_SUCCESS);
}

void folder_note_command(pid_t command)
{
    running_command = command;
    pmci_sys_write(to_sweeper, (const char *)&command, sizeof command);
}

void folder_remove(void)
{
    if (!folder)
        return;
    clear_up();
    if (sweeper > 0 && kill(sweeper, SIGKILL) == 0)
        waitpid(sweeper, NULL, 0);
    close(to_sweeper);
    folder = NULL;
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
static void make_semaphores(bool keeps_key)
{
    do {
        if (!keeps_key)
            key = (key_t)(pmci_sys_now() % INT32_MAX) + 1;
        keeps_key = false;
        semaphores = semget(key, PMCI_MISSING_KINDS, IPC_CREAT | IPC_EXCL | 0622);
    } while (semaphores < 0 && errno == EEXIST);
}

const char *folder_make(bool like_the_last)
{
    static bool is_removed_at_exit;
    static char *last;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0 || (to_sweeper = pmci_sys_keep_off_streams(ends[1])) < 0)
        die("cannot make a pipe: %s", strerror(errno));
    like_the_last = like_the_last && last && mkdir(last, 0700) == 0;
    folder = last = like_the_last ? last : new_folder();
    is_removed_at_exit = is_removed_at_exit || atexit(folder_remove) == 0;
    make_semaphores(like_the_last);
    sweeper = fork();
    if (sweeper == 0) {
        close(to_sweeper);
        sweep(ends[0]);
    }
    close(ends[0]);
    if (sweeper < 0)
        die("cannot start a process: %s", strerror(errno));
    return folder;
}

const char *folder_semaphore_key(void)
{
    return semaphores < 0 ? NULL : text_of("%08x", (unsigned)key);
}

int folder_semaphore(enum pmci_missing kind)
{
    return semctl(semaphores, (int)kind, GETVAL);
}

char **folder_files(const char *start)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    char **paths = NEW(char *, count > 0 ? (size_t)count : 0);
    size_t found = 0;

    for (int i = 0; i < count; i++) {
        if (pmci_after_name(entries[i]->d_name, start))
            paths[found++] = path_in(folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return paths;
}
