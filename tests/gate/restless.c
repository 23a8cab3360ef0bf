/* A program that uses the clock, its id and random numbers: restless MODE. It exits with 1, and
 * prints the line, if they do not behave as the kernel's do. */
#define _GNU_SOURCE
#include "../support/internals.h"

#include <limits.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#define MS 1000000L
#define REQUIRE(condition) require(condition, __LINE__)

static void require(int condition, int line)
{
    if (!condition) {
        fprintf(stderr, "restless.c:%d\n", line);
        exit(1);
    }
}

static long now(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static struct timespec in_100_ms(clockid_t clock)
{
    long time = now(clock) + 100 * MS;

    return (struct timespec){time / (1000 * MS), time % (1000 * MS)};
}

static void work_by(const char *name, uint64_t seed)
{
    pmc_region_begin(name);
    pmci_arch_spin(1 + (seed * UINT64_C(0x9e3779b97f4a7c15) >> 48));
    pmc_region_end(name);
}

static uint64_t from_kernel(void)
{
    uint64_t bits = 0;

    REQUIRE(getrandom(&bits, sizeof bits, 0) == sizeof bits);
    return bits;
}

static uint64_t from_device(void)
{
    uint64_t bits = 0;

    REQUIRE(read(open("/dev/urandom", O_RDONLY), &bits, sizeof bits) == sizeof bits);
    return bits;
}

static void use_seeds(void)
{
    struct timeval day;

    gettimeofday(&day, NULL);
    work_by("gettimeofday", (uint64_t)day.tv_usec + (uint64_t)time(NULL));
    work_by("clock_gettime", (uint64_t)now(CLOCK_MONOTONIC));
    work_by("clock", (uint64_t)clock());
    work_by("rdtsc", pmci_arch_ticks());
    work_by("getpid", (uint64_t)getpid());
    work_by("getrandom", from_kernel());
    work_by("urandom", from_device());
    work_by("AT_RANDOM", *(const uint64_t *)getauxval(AT_RANDOM));
    REQUIRE(from_kernel() != from_kernel());
}

static void sleep_for(void)
{
    usleep(100000);
}

static void sleep_until(void)
{
    struct timespec end = in_100_ms(CLOCK_MONOTONIC);

    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

static void poll_nothing(void)
{
    poll(NULL, 0, 100);
}

static void wait_for_condition(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    struct timespec end = in_100_ms(CLOCK_REALTIME);

    pthread_mutex_lock(&lock);
    REQUIRE(pthread_cond_timedwait(&never, &lock, &end) == ETIMEDOUT);
}

static void wait_for_timer(void)
{
    int timer = timerfd_create(CLOCK_REALTIME, 0);
    uint64_t rings;

    timerfd_settime(timer, TFD_TIMER_ABSTIME,
                    &(struct itimerspec){.it_value = in_100_ms(CLOCK_REALTIME)}, NULL);
    REQUIRE(read(timer, &rings, sizeof rings) == sizeof rings);
}

static void wait_for_child(void)
{
    if (fork() == 0) {
        sleep_for();
        _exit(0);
    }
    wait(NULL);
}

static void wait_for_socket(void)
{
    int ends[2];
    char byte;

    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 110000},
               sizeof(struct timeval));
    REQUIRE(read(ends[0], &byte, 1) < 0);
}

static void wait_while_woken(void)
{
    sem_t *posts =
        mmap(NULL, sizeof *posts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct timespec end = in_100_ms(CLOCK_REALTIME);
    int woken = 0;
    pid_t child = sem_init(posts, 1, 0) == 0 ? fork() : -1;

    while (child == 0 && usleep(20000) == 0)
        sem_post(posts);
    while (sem_timedwait(posts, &end) == 0 && woken < 100)
        woken++;
    REQUIRE(child > 0 && kill(child, SIGTERM) == 0 && wait(NULL) == child && woken < 100);
}

static void spin_on_clock(void)
{
    for (long end = now(CLOCK_MONOTONIC) + 100 * MS; now(CLOCK_MONOTONIC) < end;)
        continue;
}

/* Each waits for a tenth of a second. */
static void wait_in_every_way(void)
{
    void (*const ways[])(void) = {sleep_for,          sleep_until,      poll_nothing,
                                  wait_for_condition, wait_for_timer,   wait_for_child,
                                  wait_for_socket,    wait_while_woken, spin_on_clock};
    PMC_SCOPE("waits");

    for (size_t i = 0; i < PMCI_LENGTH(ways); i++) {
        long start = now(CLOCK_MONOTONIC);

        ways[i]();
        REQUIRE(now(CLOCK_MONOTONIC) - start >= 100 * MS);
        REQUIRE(now(CLOCK_MONOTONIC) - start < 200 * MS || ways[i] == wait_for_socket ||
                ways[i] == wait_while_woken); /* those follow the real clock */
    }
}

static void use_own_id(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    struct signalfd_siginfo sent;
    char path[32];
    char program[PATH_MAX] = "";
    sigset_t signals;
    clockid_t clock;
    timer_t timer;

    snprintf(path, sizeof path, "/proc/%d/exe", getpid());
    REQUIRE(readlink(path, program, sizeof program - 1) > 0 && strstr(program, "restless"));
    event._sigev_un._tid = gettid();
    REQUIRE(clock_getcpuclockid(getpid(), &clock) == 0 && timer_create(clock, &event, &timer) == 0);
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1);
    REQUIRE(read(signalfd(-1, &signals, 0), &sent, sizeof sent) > 0 &&
            sent.ssi_pid == (uint32_t)getpid());
}

/* A new file is new, and one that is dated by the clock is left for the caller to look at. */
static void use_files(void)
{
    struct timespec times[] = {{time(NULL) - 60, 0}, {time(NULL) - 60, 0}};
    struct stat status;
    PMC_SCOPE("files");

    REQUIRE(usleep(20000) == 0 && creat("new", 0600) >= 0 && stat("new", &status) == 0);
    REQUIRE(time(NULL) >= status.st_mtime && time(NULL) - status.st_mtime < 5);
    REQUIRE(futimens(creat("dated", 0600), times) == 0);
}

static void work_until_deadline(unsigned long turns)
{
    PMC_SCOPE("deadline");

    for (long end = now(CLOCK_MONOTONIC) + 2 * MS; now(CLOCK_MONOTONIC) < end;)
        pmci_arch_spin(turns);
}

/* Each call is the longest yet, and so takes pmc's slow path. */
static void read_clock_around_regions(void)
{
    long start;
    long steps;
    PMC_SCOPE("all");

    start = now(CLOCK_MONOTONIC);
    for (unsigned long i = 1; i < 5; i++) {
        PMC_SCOPE("growing");
        pmci_arch_spin(i);
    }
    steps = (now(CLOCK_MONOTONIC) - start) / 1024;
    REQUIRE(steps == 1 || steps == 16);
}

static void use_ids(void)
{
    struct {
        pid_t self, parent;
        uint64_t bits;
    } told = {0};
    siginfo_t end = {0};
    char path[32];
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    PMC_SCOPE("ids");

    if (child == 0) {
        told.self = getpid();
        told.parent = getppid();
        told.bits = from_kernel();
        REQUIRE(write(ends[1], &told, sizeof told) == sizeof told);
        pause();
    }
    REQUIRE(child > 0 && read(ends[0], &told, sizeof told) == sizeof told);
    REQUIRE(told.self == child && told.parent == getpid() && told.bits != from_kernel());
    snprintf(path, sizeof path, "/proc/%d/status", child);
    REQUIRE(access(path, R_OK) == 0 && kill(child, SIGTERM) == 0);
    REQUIRE(waitid(P_PID, (id_t)child, &end, WEXITED) == 0);
    REQUIRE(end.si_pid == child && end.si_status == SIGTERM);
    use_own_id();
}

static void *take_spin_lock(void *lock)
{
    PMC_SCOPE("spinning");

    for (int i = 0; i < 100; i++) {
        pthread_spin_lock(lock);
        pmci_arch_spin(20000);
        pthread_spin_unlock(lock);
        pmci_arch_spin(30000);
    }
    return NULL;
}

/* A thread that finds the lock taken spins to the end of its turn. */
static void spin_in_threads(void)
{
    static pthread_spinlock_t lock;
    pthread_t threads[4];

    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
    for (size_t i = 0; i < PMCI_LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, take_spin_lock, (void *)&lock);
    for (size_t i = 0; i < PMCI_LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";

    if (strcmp(mode, "waits") == 0)
        wait_in_every_way();
    else if (strcmp(mode, "ids") == 0)
        use_ids();
    else if (strcmp(mode, "growing") == 0)
        read_clock_around_regions();
    else if (strcmp(mode, "files") == 0)
        use_files();
    else if (strcmp(mode, "deadline") == 0)
        work_until_deadline(strtoul(argv[2], NULL, 10));
    else if (strcmp(mode, "spin") == 0)
        spin_in_threads();
    else
        use_seeds();
    return 0;
}
