/* A program that asks more than Valgrind gives: demanding MODE. It exits with 1 if it is refused.
 */
#define _GNU_SOURCE
#include <cpuid.h>
#include <fcntl.h>
#include <fenv.h>
#include <linux/io_uring.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static int ends[2];

static int long_double(void)
{
    volatile long double one = 1;

    return one + 0x1p-60L != one;
}

static int rounding(void)
{
    volatile double one = 1;
    volatile double nearest = one / 3;

    fesetround(FE_UPWARD);
    return one / 3 != nearest;
}

static int overflow_flag(void)
{
    volatile double large = 1e308;

    large *= large;
    return fetestexcept(FE_OVERFLOW) != 0;
}

static int heap(void)
{
    return (intptr_t)sbrk(64 << 20) != -1;
}

/* Neither makes the simulator differ. */
static int large_heap_and_sine(void)
{
    volatile double angle = 1;

    for (int i = 0; i < 400; i++)
        angle = malloc(64 << 10) ? sin(angle) : 0; /* NOLINT(clang-analyzer-unix.Malloc) */
    return angle > 0;
}

static unsigned features(void)
{
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    unsigned d = 0;

    __get_cpuid_count(7, 0, &a, &b, &c, &d);
    return b;
}

static int adx(void)
{
    return (features() & bit_ADX) != 0;
}

static int wide_vectors(void)
{
    return (features() & (bit_AVX512F | bit_SHA)) != 0;
}

static int pidfd(void)
{
    return syscall(SYS_pidfd_open, getpid(), 0) >= 0;
}

static int unknown_call(void)
{
    return syscall(999) == 0;
}

static void *map(size_t size, int protection)
{
    return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static int reservation(void)
{
    return map(1UL << 40, PROT_NONE) != MAP_FAILED;
}

static int mappings(void)
{
    for (int i = 0; i < 40000; i++) {
        if (map(4096, i % 2 ? PROT_READ : PROT_NONE) == MAP_FAILED)
            return 0;
    }
    return 1;
}

static int descriptors(void)
{
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, 200}) == 0;
}

static void ignore(int signal)
{
    (void)signal;
}

static int last_signal(void)
{
    return signal(SIGRTMAX, ignore) != SIG_ERR;
}

static void *feed_pipe(void *unused)
{
    usleep(200000);
    return write(ends[1], "x", 1) == 1 ? unused : NULL;
}

static void *map_ring(int ring, off_t part)
{
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part);
}

static int io_uring(void)
{
    struct io_uring_params layout = {0};
    int ring = (int)syscall(SYS_io_uring_setup, 1, &layout);
    char byte = 0;
    pthread_t thread;

    if (ring < 0 || pipe(ends) != 0)
        return 0;
    *(struct io_uring_sqe *)map_ring(ring, IORING_OFF_SQES) = (struct io_uring_sqe){
        .opcode = IORING_OP_READ, .fd = ends[0], .addr = (uintptr_t)&byte, .len = 1};
    ((unsigned *)map_ring(ring, IORING_OFF_SQ_RING))[layout.sq_off.tail / sizeof(unsigned)] = 1;
    pthread_create(&thread, NULL, feed_pipe, NULL);
    syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
    return *(volatile char *)&byte == 'x';
}

static void *unlock(void *unused)
{
    usleep(200000);
    close(ends[0]);
    return unused;
}

/* Valgrind does not know that this call can wait. */
static int lock_twice(int is_unlocked_later)
{
    struct flock whole = {.l_type = F_WRLCK};
    pthread_t thread;

    ends[0] = creat("locked", 0600);
    ends[1] = creat("locked", 0600);
    if (fcntl(ends[0], F_OFD_SETLK, &whole) != 0)
        return 0;
    if (is_unlocked_later)
        pthread_create(&thread, NULL, unlock, NULL);
    return fcntl(ends[1], F_OFD_SETLKW, &whole) == 0;
}

static int hang(void)
{
    return lock_twice(1);
}

static int hang_alone(void)
{
    return lock_twice(0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*works)(void);
    } modes[] = {
        {"long-double", long_double}, {"adx", adx},           {"rounding", rounding},
        {"flag", overflow_flag},      {"heap", heap},         {"plain", large_heap_and_sine},
        {"vectors", wide_vectors},    {"pidfd", pidfd},       {"call", unknown_call},
        {"reservation", reservation}, {"mappings", mappings}, {"descriptors", descriptors},
        {"signal", last_signal},      {"io_uring", io_uring}, {"hang", hang},
        {"hang-alone", hang_alone},
    };

    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) == 0)
            return !modes[i].works();
    }
    return 0;
}
