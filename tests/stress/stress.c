/* Far more than usual of everything: stress NAME SIZE. Each case checks its own counts, and ends by
 * printing its time and peak memory. `stress` alone lists the cases with their usual sizes. */
#define _GNU_SOURCE
#include "../support/internals.h"

#include "support/descriptors.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static unsigned long size;
static long mmaps_left = -1; /* negative for no limit */
static pthread_barrier_t barrier;

static void require(int condition, const char *text, int line)
{
    if (!condition) {
        fprintf(stderr, "FAILED at line %d: %s\n", line, text);
        _exit(1);
    }
}

void *__real_mmap(void *address, size_t length, int protection, int flags, int file, off_t offset);
void *__wrap_mmap(void *address, size_t length, int protection, int flags, int file, off_t offset);

void *__wrap_mmap(void *address, size_t length, int protection, int flags, int file, off_t offset)
{
    if (mmaps_left == 0) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    if (mmaps_left > 0)
        mmaps_left--;
    return __real_mmap(address, length, protection, flags, file, offset);
}

static uint64_t calls_of(const char *region)
{
    const char *events = getenv("PMC_EVENTS");
    char first[64] = "time";
    struct pmc_stats stats;

    sscanf(events ? events : "", "%63[^,]", first);
    pmc_region_stats(region, first, &stats);
    return stats.calls;
}

static bool report_has(const char *part)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    bool has;

    REQUIRE(pmc_report_print(stream, PMC_CSV) == 0 && fclose(stream) == 0);
    has = strstr(text, part) != NULL;
    free(text);
    return has;
}

/* From /proc/self/statm: 0 is the address space, and 1 what is resident. */
static long kibibytes(int field)
{
    char text[128];
    char *at = text;

    pmci_sys_read_text("/proc/self/statm", text, sizeof text);
    if (field == 1)
        at += strcspn(text, " ");
    return strtol(at, NULL, 10) * (long)(pmci_sys_page_size() / 1024);
}

static void *one_job(void *unused)
{
    PMC_SCOPE("job");
    return unused;
}

static void on_a_thread(void *(*work)(void *))
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void short_threads(void)
{
    long descriptors_before;
    long mapped_before;

    on_a_thread(one_job);
    descriptors_before = open_descriptors();
    mapped_before = kibibytes(0);
    for (unsigned long i = 1; i < size; i++)
        on_a_thread(one_job);
    REQUIRE(open_descriptors() == descriptors_before && kibibytes(0) < mapped_before + 2048);
    REQUIRE(calls_of("job") == size);
}

/* With calls of many lengths, which fill the histograms. */
static void *twenty_regions(void *unused)
{
    for (unsigned long call = 0; call < 200; call++) {
        char name[16];

        snprintf(name, sizeof name, "region %lu", call % 20);
        pmc_region_begin(name);
        pmci_arch_spin(1UL << (call / 20));
        pmc_region_end(name);
    }
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

/* The figure includes the thread's stack. */
static void live_threads(void)
{
    pthread_t *threads = calloc(size, sizeof *threads);
    long before = kibibytes(1);
    long each;

    pthread_barrier_init(&barrier, NULL, (unsigned)size + 1);
    for (unsigned long i = 0; i < size; i++)
        REQUIRE(pthread_create(&threads[i], NULL, twenty_regions, NULL) == 0);
    pthread_barrier_wait(&barrier);
    each = (kibibytes(1) - before) / (long)size;
    printf("%ld KiB for each thread, ", each);
    REQUIRE(each < 256 && calls_of("region 19") == 10 * size);
    pthread_barrier_wait(&barrier);
    for (unsigned long i = 0; i < size; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(calls_of("region 0") == 10 * size && !report_has("unmeasured-threads"));
    free(threads);
}

static void distinct_regions(void)
{
    char name[32];

    for (unsigned long i = 0; i < size; i++) {
        snprintf(name, sizeof name, "r%lu", i);
        pmc_region_begin(name);
        pmc_region_end(name);
    }
    REQUIRE(calls_of("r0") == 1 && calls_of(name) == 1);
}

static __attribute__((noinline)) void descend(unsigned long depth)
{
    PMC_SCOPE("deep");
    if (depth > 1)
        descend(depth - 1);
}

static void *descend_fully(void *unused)
{
    descend(size);
    return unused;
}

static void recursion(void)
{
    pthread_attr_t large_stack;

    pthread_attr_init(&large_stack);
    pthread_attr_setstacksize(&large_stack, 128 * size + (1 << 20));
    pthread_setattr_default_np(&large_stack);
    on_a_thread(descend_fully);
    REQUIRE(calls_of("deep") == size && report_has("too-deep"));
}

static void entries(void)
{
    for (unsigned long i = 0; i < size; i++)
        one_job(NULL);
    REQUIRE(calls_of("job") == size);
}

static int is_over;

/* Threads start, end and report all the while, so some forks find pmc's lock taken. */
static void *churn(void *jobs)
{
    while (!PMCI_RECEIVE(is_over)) {
        on_a_thread(one_job);
        one_job(NULL);
        REQUIRE(calls_of("job") >= (*(uint64_t *)jobs += 2));
    }
    return NULL;
}

static void forks(void)
{
    pthread_t threads[3];
    uint64_t jobs[3] = {0};

    for (int i = 0; i < 3; i++)
        REQUIRE(pthread_create(&threads[i], NULL, churn, &jobs[i]) == 0);
    for (unsigned long i = 0; i < size; i++) {
        int status = -1;
        PMC_SCOPE("fork");

        if (fork() == 0) {
            alarm(60);
            one_job(NULL);
            _exit(calls_of("job") != 1 || calls_of("fork") != 0);
        }
        REQUIRE(wait(&status) > 0 && status == 0);
    }
    PMCI_PUBLISH(is_over, 1);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(calls_of("fork") == size && calls_of("job") == jobs[0] + jobs[1] + jobs[2]);
}

/* Exits with 0 if memory ran out and that was said, and with 2 if it was enough. */
static _Noreturn void work_with(long mmaps)
{
    bool ran_out;
    int error;

    mmaps_left = mmaps;
    on_a_thread(one_job);
    for (unsigned long i = 0; i < size; i++) {
        char name[32];

        snprintf(name, sizeof name, "r%lu", i);
        pmc_region_begin(name);
        one_job(NULL);
        pmc_region_end(name);
    }
    error = pmc_report_save("/dev/null");
    REQUIRE(error == 0 || error == -ENOMEM);
    ran_out = mmaps_left == 0;
    mmaps_left = -1;
    REQUIRE(calls_of("job") == size + 1 || report_has("out-of-memory"));
    _exit(ran_out ? 0 : 2);
}

static void failing_memory(void)
{
    int status = 0;
    long mmaps = 0;

    while (status == 0) {
        if (fork() == 0)
            work_with(mmaps);
        REQUIRE(wait(&status) > 0);
        mmaps++;
    }
    REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == 2 && mmaps > 5);
}

static const struct {
    const char *name;
    void (*run)(void);
    unsigned long size;
} cases[] = {
    {"short-threads", short_threads, 10000},  {"live-threads", live_threads, 256},
    {"regions", distinct_regions, 100000},    {"recursion", recursion, 100000},
    {"entries", entries, 10000000},           {"forks", forks, 100},
    {"failing-memory", failing_memory, 3000},
};

int main(int argc, char **argv)
{
    uint64_t start = pmci_sys_now();
    struct rlimit limit;
    struct rusage usage;

    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    pmc_configure(&(struct pmc_config){.events = "time", .output = "/dev/null", .quiet = 1});
    for (size_t i = 0; i < PMCI_LENGTH(cases); i++) {
        if (argc == 1)
            printf("%s %lu\n", cases[i].name, cases[i].size);
        if (argc == 1 || strcmp(argv[1], cases[i].name) != 0)
            continue;
        size = argc > 2 ? strtoul(argv[2], NULL, 10) : cases[i].size;
        cases[i].run();
        REQUIRE(pmc_report_save("/dev/null") == 0 && getrusage(RUSAGE_SELF, &usage) == 0);
        printf("%.2f s, %ld MiB\n", (double)(pmci_sys_now() - start) / 1e9, usage.ru_maxrss / 1024);
        return 0;
    }
    return argc == 1 ? 0 : 2;
}
