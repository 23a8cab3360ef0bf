/* Work whose cycles, misses, allocations and system calls are known: known MODE */
#define _GNU_SOURCE
#include <pmc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    TURNS = 100000,
    LINES = 1 << 18 /* twice the last level */
};

#define LOOP(name, instructions)                                 \
    do {                                                         \
        PMC_SCOPE(name);                                         \
        for (int i = 0; i < TURNS; i++)                          \
            __asm__ volatile(".rept 10\n" instructions "\n.endr" \
                             : "+a"(value)                       \
                             :                                   \
                             : "rcx", "rdx", "xmm0");            \
    } while (0)

struct line {
    struct line *next;
    long rest[7];
} __attribute__((aligned(64))) lines[LINES];

static uint32_t next_random(void)
{
    static uint64_t state = 1;

    state = state * UINT64_C(6364136223846793005) + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

static void *run_chains(void *unused)
{
    static const void *const itself = &itself;
    const void *value = &itself;

    LOOP("loads", "mov (%0), %0");
    LOOP("sums", "add %%rcx, %0");
    LOOP("products", "imul %%rcx, %0");
    LOOP("floating", "addsd %%xmm0, %%xmm0");
    LOOP("independent", "lea 1(%%rcx), %%rdx");
    return unused;
}

static void run_chains_in_threads(void)
{
    pthread_t threads[3];

    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, run_chains, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void run_short_regions(void)
{
    uint64_t value = 1;
    PMC_SCOPE("parent");

    for (int i = 0; i < 10000; i++) {
        PMC_BEGIN("empty");
        PMC_END("empty");
        PMC_BEGIN("short");
        __asm__ volatile(".rept 10\nimul %0, %0\n.endr" : "+r"(value));
        PMC_END("short");
    }
}

/* An odd step visits every line. */
static void walk(const char *name, size_t step, int shuffles)
{
    const struct line *at = lines;

    for (size_t i = 0; i < LINES; i++)
        lines[i].next = &lines[(shuffles ? i * 5 + 12345 : i + step) % LINES];
    pmc_region_begin(name);
    for (int i = 0; i < TURNS; i++)
        at = at->next; /* the guilty line */
    PMC_KEEP(at);
    pmc_region_end(name);
}

static void gather(const char *name, int prefetches)
{
    static uint32_t order[TURNS + 16];

    for (int i = 0; i < TURNS + 16; i++)
        order[i] = next_random() % LINES;
    pmc_region_begin(name);
    for (int i = 0; i < TURNS; i++) {
        if (prefetches)
            __builtin_prefetch(&lines[order[i + 16]]);
        PMC_KEEP(lines[order[i]].rest[0] + 1);
    }
    pmc_region_end(name);
}

static void use_memory(void)
{
    walk("in order", 1, 0);
    walk("strided", 7, 0);
    walk("shuffled", 1, 1);
    gather("gather", 0);
    gather("prefetched", 1);
}

#define HANDLER(name)                                \
    static __attribute__((noinline)) void name(void) \
    {                                                \
        PMC_KEEP(__LINE__);                          \
    }
HANDLER(first)
HANDLER(second)
HANDLER(third)
HANDLER(fourth)

static void branch(const char *calls, const char *branches, int call_period, int branch_period)
{
    static void (*const handlers[])(void) = {first, second, third, fourth};
    static uint32_t choices[TURNS];

    for (int i = 0; i < TURNS; i++)
        choices[i] = i < branch_period ? next_random() : choices[i - branch_period];
    pmc_region_begin(calls);
    for (int i = 0; i < TURNS; i++)
        handlers[call_period ? (uint32_t)i % 4 : choices[i] >> 20 & 3]();
    pmc_region_end(calls);
    pmc_region_begin(branches);
    for (int i = 0; i < TURNS; i++) {
        if (choices[i] >> 20 & 1)
            __asm__ volatile("nop");
    }
    pmc_region_end(branches);
}

static void use_branches(void)
{
    branch("cycle", "periodic", 4, 1000);
    branch("random calls", "random", 0, TURNS);
}

static pthread_barrier_t start_together;

static void *count_up(void *counter)
{
    pthread_barrier_wait(&start_together);
    pmc_region_begin((long *)counter < lines[2].rest ? "one line" : "own lines");
    for (int i = 0; i < 5 * TURNS; i++)
        ++*(volatile long *)counter;
    pmc_region_end((long *)counter < lines[2].rest ? "one line" : "own lines");
    return NULL;
}

static void *read_table(void *name)
{
    pmc_region_begin(name);
    for (int i = 0; i < LINES / 4; i++)
        PMC_KEEP(lines[i].rest[0] + 1);
    pmc_region_end(name);
    return NULL;
}

static void count_in_two_threads(long *one, long *other)
{
    pthread_t thread;

    pthread_barrier_init(&start_together, NULL, 2);
    pthread_create(&thread, NULL, count_up, other);
    count_up(one);
    pthread_join(thread, NULL);
}

static void share(void)
{
    pthread_t thread;

    count_in_two_threads(&lines[0].rest[0], &lines[0].rest[1]);
    count_in_two_threads(lines[4].rest, lines[8].rest);
    read_table("first reader");
    pthread_create(&thread, NULL, read_table, "new thread");
    pthread_join(thread, NULL);
}

/* 600 allocations of 100 * (10 + 6 + 40 + 64 + 3 + 128) bytes. */
static __attribute__((noinline)) void allocate(void)
{
    PMC_SCOPE("allocating");

    for (int i = 0; i < 100; i++) {
        void *volatile blocks[] = {malloc(10), calloc(2, 3), aligned_alloc(64, 64), strdup("ab"),
                                   NULL};

        blocks[0] = reallocarray(blocks[0], 10, 4);
        if (posix_memalign((void **)&blocks[4], 64, 128) != 0)
            exit(1);
        for (int j = 0; j < 5; j++)
            free(blocks[j]);
    }
}

/* 100 system calls, and as many readings of the clock that are none. */
static __attribute__((noinline)) void call_kernel(void)
{
    struct timespec time;
    PMC_SCOPE("calling");

    for (int i = 0; i < 100; i++) {
        PMC_SCOPE("inner");
        PMC_KEEP(getppid());
        clock_gettime(CLOCK_MONOTONIC, &time);
    }
}

static void use_system(void)
{
    allocate();
    call_kernel();
    PMC_BEGIN("hot");
    PMC_END("hot");
}

static void run_chains_once(void)
{
    run_chains(NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"chains", run_chains_once},  {"threads", run_chains_in_threads},
                 {"short", run_short_regions}, {"memory", use_memory},
                 {"branches", use_branches},   {"share", share},
                 {"system", use_system}};

    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) == 0)
            modes[i].run();
    }
    return 0;
}
