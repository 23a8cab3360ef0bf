/* Where the report at exit goes.
 *
 * Child processes, and other copies of pmc in this one, see the same PMC_OUTPUT. The first to start
 * claims the name with a lock on its folder, which leaves no file behind and ends with the process.
 * The others write beside it, under names of their own. */
#ifndef PMCI_FORMAT_DESTINATION_H
#define PMCI_FORMAT_DESTINATION_H

#include "../sys/files.h"
#include "../sys/rank.h"
#include "../tree/node.h"

struct pmci_destination {
    char pattern[PMCI_PATH_SIZE]; /* "" for stderr */
    char folder[PMCI_PATH_SIZE];  /* the working folder when it was set */
    int owns_name;
    int lock; /* a descriptor, if lock_inode is not 0 */
    uint64_t lock_inode;
    char own_path[PMCI_PATH_SIZE]; /* the name taken instead, once there is one */
};

/* Replaces `piece`, which holds the letter after a percent sign. */
static void pmci_path_piece(char piece[PMCI_HOST_SIZE])
{
    const char *rank = piece[0] == 'r' ? pmci_rank_text() : NULL;

    if (piece[0] == 'p')
        (void)snprintf(piece, PMCI_HOST_SIZE, "%ld", pmci_sys_process_id());
    else if (piece[0] == 'r')
        (void)snprintf(piece, PMCI_HOST_SIZE, "%s", rank ? rank : "0");
    else if (piece[0] == 'h')
        pmci_sys_host(piece);
}

/* %p is the pid, %r the rank, %h the host, and %% a percent sign. */
static PMCI_COLD int pmci_path_expand(char path[PMCI_PATH_SIZE], const char *folder,
                                      const char *pattern)
{
    int error = 0;

    pmci_path_join(path, PMCI_PATH_SIZE, pattern[0] == '/' ? "" : folder, "");
    for (const char *at = pattern; *at && !error; at++) {
        char piece[PMCI_HOST_SIZE] = {*at};

        if (at[0] == '%' && at[1] && strchr("prh%", at[1])) {
            piece[0] = *++at;
            pmci_path_piece(piece);
        }
        error = pmci_path_append(path, piece);
    }
    return error;
}

/* Devices, pipes and the names of open descriptors are written to, never replaced. */
static int pmci_path_is_stream(const char *path)
{
    mode_t mode = pmci_sys_file_mode(path);

    return (mode && !S_ISREG(mode)) || strncmp(path, "/dev/std", 8) == 0 ||
           strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/fd/", 14) == 0;
}

static void pmci_destination_unlock(struct pmci_destination *to)
{
    if (to->lock_inode && pmci_sys_inode(to->lock) == to->lock_inode)
        pmci_sys_close(to->lock);
    to->lock_inode = 0;
    to->owns_name = 0;
    to->own_path[0] = '\0';
}

/* Programs with any release of this header must come to the same byte. */
static uint64_t pmci_lock_byte_for(const char *name)
{
    uint64_t hash = UINT64_C(0x243f6a8885a308d3);

    do {
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    } while (*name++);
    return (hash | (uint64_t)1 << 63) >> 2;
}

/* The winner holds the lock until the process ends, even if this copy of pmc is unloaded. */
static PMCI_COLD void pmci_destination_claim(struct pmci_destination *to)
{
    char *path = to->own_path; /* borrowed, to spare a signal handler's stack */
    uint64_t byte;

    pmci_path_expand(path, to->folder, to->pattern);
    byte = pmci_lock_byte_for(pmci_path_name(path));
    to->owns_name = 1;
    if (!pmci_path_is_stream(path)) {
        pmci_path_rename(path, "");
        to->lock = pmci_sys_keep_off_streams(pmci_sys_open(path[0] ? path : ".", O_RDONLY));
        to->lock_inode = to->lock >= 0 ? pmci_sys_inode(to->lock) : 0;
    }
    if (to->lock_inode && pmci_sys_lock_byte(to->lock, byte) == 0 &&
        pmci_sys_byte_is_locked(to->lock, byte))
        pmci_destination_unlock(to);
    path[0] = '\0';
}

static void pmci_destination_set(struct pmci_destination *to, const char *pattern)
{
    pmci_path_append(to->pattern, pattern);
    if (!pmci_sys_working_folder(to->folder))
        to->folder[0] = '\0';
    pmci_destination_claim(to);
}

/* For a folder in which every process takes a name of its own. */
static void pmci_destination_share(struct pmci_destination *to, const char *folder,
                                   const char *name)
{
    to->pattern[0] = to->folder[0] = '\0';
    pmci_path_append(to->pattern, name);
    pmci_path_append(to->folder, folder);
}

/* Creates report.PID.json for report.json, or report.PID-2.json if that exists, and so on. */
static int pmci_destination_take_own_path(struct pmci_destination *to, char *wanted)
{
    const char *name = pmci_path_name(wanted);
    const char *dot = strrchr(name, '.');
    const char *extension = dot && dot != name ? dot : name + strlen(name);
    int file = -EEXIST;

    for (int attempt = 1; file == -EEXIST; attempt++) {
        char suffix[48];

        (void)snprintf(suffix, sizeof suffix, attempt == 1 ? ".%ld" : ".%ld-%d",
                       pmci_sys_process_id(), attempt);
        memcpy(to->own_path, wanted, PMCI_PATH_SIZE);
        to->own_path[extension - wanted] = '\0';
        pmci_path_append(to->own_path, suffix);
        file = pmci_path_append(to->own_path, extension);
        if (file == 0)
            file = pmci_sys_open(to->own_path, O_WRONLY | O_CREAT | O_EXCL);
    }
    if (file < 0)
        to->own_path[0] = '\0';
    return file < 0 ? file : pmci_sys_close(file);
}

static int pmci_destination_path(struct pmci_destination *to, char path[PMCI_PATH_SIZE])
{
    int error = pmci_path_expand(path, to->folder, to->pattern);

    /* A forked child has given up its parent's claim; with %p it has a name of its own. */
    if (!error && !to->owns_name && !to->own_path[0] && strstr(to->pattern, "%p"))
        pmci_destination_claim(to);
    if (error || to->owns_name || pmci_path_is_stream(path))
        return error;
    if (!to->own_path[0])
        error = pmci_destination_take_own_path(to, path);
    if (!error)
        memcpy(path, to->own_path, PMCI_PATH_SIZE);
    return error;
}

#endif
