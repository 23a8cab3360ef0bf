/* Programs that pmc must not hurt, or that do not exit. The first argument chooses one. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pmc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static pthread_barrier_t barrier;
static const char *argument;

static void touch_pages(size_t count)
{
    size_t size = count * (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(pages, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += size / count)
        pages[at] = 1;
    munmap(pages, size);
}

static void *serve(void *unused)
{
    for (int i = 1; i <= 100; i++) {
        PMC_SCOPE("request");
        for (int turn = 0; turn < 100 * i; turn++)
            PMC_KEEP(turn);
    }
    return unused;
}

static void *serve_and_stay(void *unused)
{
    serve(unused);
    pthread_barrier_wait(&barrier);
    pause();
    return unused;
}

static void start_threads(unsigned count, void *(*work)(void *))
{
    pthread_attr_t small;
    pthread_t thread;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    pthread_barrier_init(&barrier, NULL, count + 1);
    while (count-- > 0)
        pthread_create(&thread, &small, work, NULL);
    pthread_barrier_wait(&barrier);
}

static int crowd(void)
{
    int files = 0;

    start_threads(100, serve_and_stay);
    while (open("/dev/null", O_RDONLY) >= 0)
        files++;
    printf("%d\n", files);
    return close(files) != 0; /* one for the report */
}

/* Every number, those of pmc too, becomes a pipe that holds 1,000 bytes. */
static int reuse_descriptors(void)
{
    static char bytes[2000];
    struct pmc_counters set;
    struct pmc_reading reading;
    int ends[2];

    if (pmc_counters_open(&set, "page-faults", 0) != 0 || pipe2(ends, O_NONBLOCK) != 0 ||
        write(ends[1], bytes, 1000) != 1000)
        return 1;
    serve(NULL);
    for (int descriptor = 3; descriptor < 64; descriptor++)
        dup2(ends[0], descriptor);
    serve(NULL);
    if (pmc_counters_read(&set, &reading) == 0)
        return 1;
    pmc_counters_close(&set);
    return read(3, bytes, sizeof bytes) != 1000;
}

static int close_streams(void)
{
    close(STDIN_FILENO);
    close(STDERR_FILENO);
    serve(NULL);
    return fcntl(STDIN_FILENO, F_GETFD) >= 0 || fcntl(STDERR_FILENO, F_GETFD) >= 0;
}

static int lock_memory(void)
{
    if (mlockall(MCL_FUTURE) != 0)
        return 77;
    start_threads(16, serve_and_stay);
    return system("awk '/VmLck|VmRSS/ { print $2 }' /proc/$PPID/status"); // NOLINT(cert-env33-c)
}

static int query_each(void)
{
    for (long i = strtol(argument, NULL, 10); i > 0; i--) {
        struct pmc_stats by_name;
        struct pmc_stats by_path;
        char path[48];
        size_t length = (size_t)sprintf(path, "test %ld", i);

        pmc_region_begin(path);
        pmc_region_begin("body");
        pmc_region_end("body");
        pmc_region_end(path);
        pmc_region_stats(path, "instructions", &by_name);
        memcpy(path + length, "/body", sizeof "/body");
        pmc_region_stats(path, "instructions", &by_path);
        if (by_name.calls != 1 || by_path.calls != 1)
            return 1;
    }
    return 0;
}

static ucontext_t contexts[3];

static void yielding_call(int self)
{
    pmc_region_begin("request");
    swapcontext(&contexts[self], &contexts[!self]);
    pmc_region_end("request");
}

/* The argument says which of the two has the higher stack. */
static int overlap_fibers(void)
{
    static char stacks[2][1 << 17];

    for (int i = 0; i < 2; i++) {
        getcontext(&contexts[i]);
        contexts[i].uc_stack =
            (stack_t){.ss_sp = stacks[i ^ (argument[0] == '0')], .ss_size = sizeof *stacks};
        contexts[i].uc_link = &contexts[i + 1];
        makecontext(&contexts[i], (void (*)(void))yielding_call, 1, i);
    }
    return swapcontext(&contexts[2], &contexts[0]);
}

static int abandon_task(void)
{
    static struct pmc_task task;

    PMC_BEGIN("request");
    return pmc_task_suspend(&task);
}

static void on_signal(int number)
{
    _exit(number);
}

/* The child has had none of fork()'s handlers. */
static int exit_in_raw_child(void)
{
    int status = 1;

    if (syscall(SYS_clone, (long)SIGCHLD, 0L, 0L, 0L, 0L) == 0)
        exit(0);
    wait(&status);
    return status != 0;
}

static int allow_no_more_files(void)
{
    struct rlimit limit = {0, 0};

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 0;
    return setrlimit(RLIMIT_NOFILE, &limit);
}

/* 300 calls that count: on a thread that has ended, one that stays, and this one. */
static int leave(void)
{
    pthread_t thread;

    serve(NULL);
    pmc_reset();
    PMC_BEGIN("open");
    pthread_create(&thread, NULL, serve, NULL);
    pthread_join(thread, NULL);
    start_threads(1, serve_and_stay);
    PMC_END("open");
    serve(NULL);
    PMC_END("stray");
    if (strcmp(argument, "handler") == 0 && signal(SIGTERM, on_signal) != SIG_ERR)
        return raise(SIGTERM);
    if (strcmp(argument, "abort") == 0)
        abort();
    if (strcmp(argument, "_exit") == 0)
        _exit(7);
    if (strcmp(argument, "exec") == 0)
        execl("/bin/true", "true", NULL);
    if (strcmp(argument, "clone") == 0)
        return exit_in_raw_child();
    if (strcmp(argument, "no-files") == 0)
        return allow_no_more_files();
    return raise((int)strtol(argument, NULL, 10));
}

/* Prints the blocks of 512 bytes that are shared in the end. With a leading 0, it lingers first. */
static int fork_workers(void)
{
    PMC_SCOPE("parent");
    for (long i = strtol(argument, NULL, 10); i > 0; i--) {
        if (fork() == 0)
            _exit(serve(NULL) != NULL);
        wait(NULL);
    }
    sleep(argument[0] == '0' ? 3 : 0);
    return system("stat -L -c %b \"${PMC_RUN#*:}/figures\""); // NOLINT(cert-env33-c)
}

static int scribble(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[256];

    serve(NULL);
    while (maps && fgets(line, sizeof line, maps)) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);

        if (strstr(line, "memfd:pmc") && strtoul(rest + 1, NULL, 16) - start > 1 << 16)
            memset((char *)start + strtol(argument, NULL, 10), 0x55, 64);
    }
    _exit(0);
}

static int pace(void)
{
    for (int i = 0; i < 30; i++) {
        PMC_SCOPE("request");
        touch_pages(10);
        usleep(20000);
    }
    return 0;
}

static __attribute__((noinline)) void *fault_on_signal(void *unused)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    touch_pages(1000);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void *fault_at_once(void *unused)
{
    touch_pages(1000);
    return unused;
}

/* Has no regions. After a line of input, three threads that it had and one more fault 1,000 times
 * each. */
static int await_go(void)
{
    pthread_t late;

    start_threads(3, fault_on_signal);
    close(creat("ready", 0600));
    if (getchar() == EOF)
        return 1;
    pthread_barrier_wait(&barrier);
    pthread_create(&late, NULL, fault_at_once, NULL);
    pthread_join(late, NULL);
    pthread_barrier_wait(&barrier);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } programs[] = {
        {"crowd", crowd},
        {"reuse-descriptors", reuse_descriptors},
        {"close-streams", close_streams},
        {"lock-memory", lock_memory},
        {"query-each", query_each},
        {"overlap-fibers", overlap_fibers},
        {"abandon-task", abandon_task},
        {"leave", leave},
        {"fork-workers", fork_workers},
        {"scribble", scribble},
        {"pace", pace},
        {"await-go", await_go},
    };

    argument = argc > 2 ? argv[2] : "";
    for (size_t i = 0; argc > 1 && i < sizeof programs / sizeof programs[0]; i++) {
        if (strcmp(argv[1], programs[i].name) == 0)
            return programs[i].run();
    }
    return 2;
}
