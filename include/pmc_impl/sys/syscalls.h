/* The basic system calls. Functions return a negative errno, and may change errno.
 *
 * Calls go through syscall(): that needs no feature macro, is safe in a signal handler, is never
 * a cancellation point, and costs the same number of instructions every time. */
#ifndef PMCI_SYS_SYSCALLS_H
#define PMCI_SYS_SYSCALLS_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h> /* struct timespec, also in strict modes */
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base.h"

extern long pmci_libc_syscall(long number, ...) __asm__("syscall");
extern int pmci_libc_fileno(FILE *stream) __asm__("fileno");

/* With a 64-bit time_t on a 32-bit CPU, glibc and musl each rename the function. */
#if defined(__GLIBC__) && defined(__USE_TIME_BITS64) && defined(__TIMESIZE) && __TIMESIZE == 32 || \
    defined(_REDIR_TIME64) && _REDIR_TIME64
extern int pmci_libc_clock_gettime(int clock, struct timespec *now) __asm__("__clock_gettime64");
#else
extern int pmci_libc_clock_gettime(int clock, struct timespec *now) __asm__("clock_gettime");
#endif

#ifdef SYS_fcntl64
#define PMCI_SYS_FCNTL SYS_fcntl64
#else
#define PMCI_SYS_FCNTL SYS_fcntl
#endif

#ifdef O_CLOEXEC
#define PMCI_O_CLOEXEC O_CLOEXEC
#else
#define PMCI_O_CLOEXEC __O_CLOEXEC
#endif

enum {
    PMCI_AT_CWD = -100,
    PMCI_CLOCK_MONOTONIC = 1,
    PMCI_CLOCK_OF_PROCESS = 2,
    PMCI_CLOCK_OF_THREAD = 3,
    PMCI_F_DUPFD_CLOEXEC = 1030,
    PMCI_MADV_DONTNEED = 4,
    PMCI_MADV_REMOVE = 9,
    PMCI_MADV_DONTFORK = 10,
    PMCI_MADV_NOHUGEPAGE = 15,
    PMCI_PR_GET_NAME = 16,
    PMCI_THREAD_NAME_SIZE = 16
};

static long pmci_sys_result(long result)
{
    return result < 0 ? -errno : result;
}

#define PMCI_SYSCALL(...) pmci_sys_result(pmci_libc_syscall(__VA_ARGS__))

/* ---- Files ---- */

static int pmci_sys_open(const char *path, int flags)
{
    return (int)PMCI_SYSCALL(SYS_openat, (long)PMCI_AT_CWD, path, (long)(flags | PMCI_O_CLOEXEC),
                             0666L);
}

static int pmci_sys_close(int descriptor)
{
    return (int)PMCI_SYSCALL(SYS_close, (long)descriptor);
}

/* For a descriptor that stays open. If the program has closed a standard stream, its number is left
 * free, or the program would use pmc's file as that stream. */
static int pmci_sys_keep_off_streams(int descriptor)
{
    int moved;

    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    moved = (int)PMCI_SYSCALL(PMCI_SYS_FCNTL, (long)descriptor, (long)PMCI_F_DUPFD_CLOEXEC,
                              STDERR_FILENO + 1L);
    pmci_sys_close(descriptor);
    return moved;
}

static inline uint64_t pmci_sys_descriptor_limit(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (uint64_t)limit.rlim_cur : UINT64_MAX;
}

static long pmci_sys_read(int descriptor, void *buffer, size_t size)
{
    return PMCI_SYSCALL(SYS_read, (long)descriptor, buffer, size);
}

/* Reads the start of a file in /proc or /sys as a string, without its last newline. */
static PMCI_COLD int pmci_sys_read_text(const char *path, char *text, size_t size)
{
    int descriptor = pmci_sys_open(path, O_RDONLY);
    long length;

    text[0] = '\0';
    if (descriptor < 0)
        return descriptor;
    length = pmci_sys_read(descriptor, text, size - 1);
    pmci_sys_close(descriptor);
    if (length < 0)
        return (int)length;
    text[length > 0 && text[length - 1] == '\n' ? length - 1 : length] = '\0';
    return 0;
}

/* 0 unless it is a terminal that knows its size. */
static unsigned pmci_sys_terminal_columns(int descriptor)
{
    unsigned short rows_and_columns[4] = {0, 0, 0, 0};

    PMCI_SYSCALL(SYS_ioctl, (long)descriptor, (long)TIOCGWINSZ, rows_and_columns);
    return rows_and_columns[1];
}

struct pmci_folder_entry {
    uint64_t inode, next;
    uint16_t length;
    unsigned char type;
    char name[1];
};

/* Walks a folder in /sys. Start with pmci_folder_open(), and end with pmci_folder_close(). */
struct pmci_folder {
    int descriptor;
    long at, size;
    uint64_t buffer[64];
};

static void pmci_folder_open(struct pmci_folder *folder, const char *path)
{
    folder->descriptor = pmci_sys_open(path, O_RDONLY);
    folder->at = folder->size = 0;
}

/* NULL after the last name. */
static const char *pmci_folder_next(struct pmci_folder *folder)
{
    while (folder->descriptor >= 0) {
        const char *entry;
        uint16_t length;

        if (folder->at >= folder->size) {
            folder->at = 0;
            folder->size = PMCI_SYSCALL(SYS_getdents64, (long)folder->descriptor, folder->buffer,
                                        sizeof folder->buffer);
        }
        if (folder->size <= 0)
            break;
        entry = (const char *)folder->buffer + folder->at;
        memcpy(&length, entry + offsetof(struct pmci_folder_entry, length), sizeof length);
        folder->at += length;
        if (entry[offsetof(struct pmci_folder_entry, name)] != '.')
            return entry + offsetof(struct pmci_folder_entry, name);
    }
    return NULL;
}

static void pmci_folder_close(struct pmci_folder *folder)
{
    if (folder->descriptor >= 0)
        pmci_sys_close(folder->descriptor);
}

/* The kernel's signal set; libc's is hidden in strict modes. */
struct pmci_signals {
    unsigned long bits[8 / sizeof(unsigned long)];
};

static void pmci_sys_discard_signal(int number, const struct pmci_signals *unless_in)
{
    struct pmci_signals one = {{1UL << (number - 1)}};
    uint64_t no_wait[2] = {0, 0};

    if (!(unless_in->bits[0] & one.bits[0]))
        PMCI_SYSCALL(SYS_rt_sigtimedwait, &one, NULL, no_wait, sizeof one);
}

/* Writes all of it. A closed pipe or a file size limit gives an error, and no signal that would
 * end the program. */
static int pmci_sys_write(int descriptor, const char *data, size_t size)
{
    struct pmci_signals fatal = {{1UL << (SIGPIPE - 1) | 1UL << (SIGXFSZ - 1)}};
    struct pmci_signals blocked = {{0}};
    long result = 0;

    PMCI_SYSCALL(SYS_rt_sigprocmask, (long)PMCI_ARCH_SIG_BLOCK, &fatal, &blocked, sizeof fatal);
    while (size > 0 && (result >= 0 || result == -EINTR)) {
        result = PMCI_SYSCALL(SYS_write, (long)descriptor, data, size);
        if (result == 0)
            result = -EIO;
        if (result > 0) {
            data += result;
            size -= (size_t)result;
        }
    }
    if (result == -EPIPE || result == -EFBIG)
        pmci_sys_discard_signal(result == -EPIPE ? SIGPIPE : SIGXFSZ, &blocked);
    fatal.bits[0] &= ~blocked.bits[0];
    PMCI_SYSCALL(SYS_rt_sigprocmask, (long)PMCI_ARCH_SIG_UNBLOCK, &fatal, NULL, sizeof fatal);
    return result < 0 ? (int)result : 0;
}

/* ---- Memory ---- */

static size_t pmci_sys_page_size(void)
{
    return (size_t)getauxval(AT_PAGESZ);
}

/* Under mlockall(), a new mapping is filled and locked at once. That would be at the cost of the
 * program's own locked memory, so it is undone. `drop` is the advice that frees its pages, which
 * only a locked mapping refuses. */
static void pmci_sys_leave_unlocked(void *memory, size_t size, long drop)
{
    if (PMCI_SYSCALL(SYS_madvise, memory, size, drop) != -EINVAL)
        return;
    PMCI_SYSCALL(SYS_munlock, memory, size);
    PMCI_SYSCALL(SYS_madvise, memory, size, drop);
}

/* Zeroed memory that costs nothing until it is touched; NULL on failure. Unlike malloc, this is
 * safe in a signal handler, and leaves the layout of the program's heap alone. */
static PMCI_NOINLINE void *pmci_sys_map(size_t size)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | PMCI_ARCH_MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return NULL;
    PMCI_SYSCALL(SYS_madvise, memory, size, (long)PMCI_MADV_NOHUGEPAGE);
    pmci_sys_leave_unlocked(memory, size, PMCI_MADV_DONTNEED);
    return memory;
}

static void pmci_sys_unmap(const volatile void *memory, size_t size)
{
    munmap((void *)(uintptr_t)memory, size);
}

/* ---- The process and its time ---- */

PMCI_INLINE uint64_t pmci_sys_clock(int clock)
{
    struct timespec now = {0, 0};

    pmci_libc_clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static uint64_t pmci_sys_now(void)
{
    return pmci_sys_clock(PMCI_CLOCK_MONOTONIC);
}

/* Lets a thread of lower priority run too, which a yield does not. */
static void pmci_sys_sleep_briefly(void)
{
    long fifty_microseconds[2] = {0, 50000};

    PMCI_SYSCALL(SYS_nanosleep, fifty_microseconds, NULL);
}

static long pmci_sys_thread_id(void)
{
    return PMCI_SYSCALL(SYS_gettid);
}

static void pmci_sys_thread_name(char name[PMCI_THREAD_NAME_SIZE])
{
    PMCI_SYSCALL(SYS_prctl, (long)PMCI_PR_GET_NAME, name, 0L, 0L, 0L);
}

/* NULL if unset or empty, and always in a program with more privilege than its caller. */
static const char *pmci_sys_variable(const char *name)
{
    const char *value = getauxval(AT_SECURE) ? NULL : getenv(name);

    return value && value[0] ? value : NULL;
}

static int pmci_sys_under_valgrind(void)
{
    const uintptr_t is_valgrind_running[6] = {0x1001, 0, 0, 0, 0, 0};

    return pmci_arch_ask_valgrind(is_valgrind_running) != 0;
}

#endif
