/* The system calls for a report's file, and for the command's folder. */
#ifndef PMCI_SYS_FILES_H
#define PMCI_SYS_FILES_H

#include <poll.h>
#include <sys/stat.h>

#include "paths.h"

enum {
    PMCI_OFD_GETLK = 36,
    PMCI_OFD_SETLK = 37
};

struct pmci_file_lock {
    short type, whence;
    int64_t start, length;
    int32_t pid;
};

/* Puts a shared lock on one byte. The lock belongs to the open file, so two copies of pmc in one
 * process see each other's, and it lasts as long as a mapping of the file does. */
static int pmci_sys_lock_byte(int descriptor, uint64_t byte)
{
    struct pmci_file_lock lock = {F_RDLCK, SEEK_SET, (int64_t)byte, 1, 0};

    return (int)PMCI_SYSCALL(PMCI_SYS_FCNTL, (long)descriptor, (long)PMCI_OFD_SETLK, &lock);
}

/* Whether anyone else has such a lock. */
static int pmci_sys_byte_is_locked(int descriptor, uint64_t byte)
{
    struct pmci_file_lock lock = {F_WRLCK, SEEK_SET, (int64_t)byte, 1, 0};

    return PMCI_SYSCALL(PMCI_SYS_FCNTL, (long)descriptor, (long)PMCI_OFD_GETLK, &lock) == 0 &&
           lock.type != F_UNLCK;
}

/* Waits until a pipe has no reader left, or for that long. */
static void pmci_sys_await_hang_up(int pipe, long seconds)
{
    struct pollfd end = {pipe, 0, 0};
    long time_left[2] = {seconds, 0};

    while (PMCI_SYSCALL(SYS_ppoll, &end, 1L, time_left, NULL, 0L) == -EINTR)
        continue;
}

/* 0 if the descriptor is not open. */
static uint64_t pmci_sys_inode(int descriptor)
{
    struct stat status;

    return fstat(descriptor, &status) == 0 ? (uint64_t)status.st_ino : 0;
}

/* 0 if there is no such file. */
static mode_t pmci_sys_file_mode(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? status.st_mode : 0;
}

/* For reading, for good; NULL on failure. */
static inline const char *pmci_sys_map_file(const char *path)
{
    int file = pmci_sys_open(path, O_RDONLY);
    void *text = MAP_FAILED;
    struct stat status;

    if (file < 0)
        return NULL;
    if (fstat(file, &status) == 0)
        text = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    pmci_sys_close(file);
    return text == MAP_FAILED ? NULL : (const char *)text;
}

static int pmci_sys_read_link(const char *path, char target[PMCI_PATH_SIZE])
{
    long length =
        PMCI_SYSCALL(SYS_readlinkat, (long)PMCI_AT_CWD, path, target, (size_t)PMCI_PATH_SIZE - 1);

    target[length < 0 ? 0 : length] = '\0';
    return length < 0 ? (int)length : 0;
}

static int pmci_sys_working_folder(char path[PMCI_PATH_SIZE])
{
    return PMCI_SYSCALL(SYS_getcwd, path, (size_t)PMCI_PATH_SIZE) > 0 && path[0] == '/';
}

static void pmci_sys_set_mode(int descriptor, mode_t mode)
{
    PMCI_SYSCALL(SYS_fchmod, (long)descriptor, (long)(mode & 0777));
}

static int pmci_sys_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 ? 0 : -errno;
}

static void pmci_sys_remove(const char *path)
{
    unlink(path);
}

static long pmci_sys_process_id(void)
{
    return getpid();
}

static int pmci_sys_thread_has_ended(long id)
{
    return PMCI_SYSCALL(SYS_tgkill, pmci_sys_process_id(), id, 0L) == -ESRCH;
}

#endif
