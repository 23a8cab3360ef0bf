/* A program with one guilty line for each event: guilty MODE [COUNT]. The tests find those lines by
 * their comments. */
#define _GNU_SOURCE
#include "../support/internals.h"

#include <dlfcn.h>
#include <sys/wait.h>

#define APART static __attribute__((noinline))

enum {
    PAGE = 4096,
    LINE = 64
};

static unsigned long count;

static volatile char *fresh_pages(size_t pages)
{
    return pmci_sys_map(pages * PAGE);
}

static inline void touch(volatile char *memory, size_t pages)
{
    for (size_t i = 0; i < pages; i++)
        memory[i * PAGE] = 1; /* guilty of page-faults */
}

APART void fault(size_t pages)
{
    volatile char *memory = fresh_pages(pages);

    touch(memory, pages);
    pmci_sys_unmap(memory, pages * PAGE);
    PMC_CLOBBER();
}

APART void burn(unsigned long turns);

static void fault_in_regions(void)
{
    PMC_SCOPE("load");
    fault(count / 100);
    PMC_BEGIN("pages");
    fault(count);
    PMC_END("pages");
}

static void burn_in_regions(void)
{
    PMC_SCOPE("work");
    PMC_BEGIN("burn");
    burn(count);
    PMC_END("burn");
}

/* More lines than the last level has; few lines, on many pages; and a coin. */
static void miss_in_regions(void)
{
    volatile char *memory = fresh_pages(4096);
    uint64_t random = 1;

    PMC_BEGIN("stream");
    for (size_t i = 0; i < 2 * 4096 * PAGE / LINE; i++)
        PMC_KEEP(memory[i * LINE % (4096 * PAGE)] + 1); /* guilty of llc-misses */
    PMC_END("stream");
    PMC_BEGIN("hop");
    for (size_t i = 0; i < 300000; i++)
        PMC_KEEP(memory[i % 256 * (PAGE + LINE)] + 1); /* guilty of dtlb-misses */
    PMC_END("hop");
    PMC_BEGIN("toss");
    for (size_t i = 0; i < 500000; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        if (random >> 63) /* guilty of branch-misses */
            __asm__ __volatile__("nop");
    }
    PMC_END("toss");
}

/* Far more changes of region than a trail holds, with a fault right beside some of them. */
static void alternate(void)
{
    volatile char *memory = fresh_pages(4);

    for (unsigned long i = 0; i < count; i++) {
        PMC_BEGIN("one");
        if (i % 100 == 0)
            touch(memory, 1);
        PMC_END("one");
        PMC_BEGIN("two");
        if (i % 100 == 0)
            touch(memory + PAGE, 2);
        pmc_pause();
        if (i % 100 == 0)
            touch(memory + 3 * PAGE, 1);
        pmc_resume();
        PMC_END("two");
        if (i % 100 == 0)
            madvise((void *)memory, 4 * PAGE, MADV_DONTNEED);
    }
}

static void *fault_as(void *name)
{
    pmc_region_begin(name);
    fault(count);
    pmc_region_end(name);
    return NULL;
}

static void family(void)
{
    pthread_t threads[2];

    fault_as("parent");
    PMC_BEGIN("fork");
    if (fork() == 0) {
        fault(500);
        PMC_END("fork");
        fault_as("child");
        execl("/proc/self/exe", "guilty", "faults", "300", NULL);
    }
    PMC_END("fork");
    pthread_create(&threads[0], NULL, fault_as, "(process)");
    pthread_create(&threads[1], NULL, fault_as, "bad \xff;name");
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    wait(NULL);
}

/* The second library is likely to get the first one's address. */
static void load_libraries(void)
{
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(i ? "./second.so" : "./first.so", RTLD_NOW);
        void (*work)(volatile char *, size_t);

        *(void **)&work = dlsym(library, "work");
        work(fresh_pages(count), count);
        dlclose(library);
    }
}

/* burn() calls nothing and has no data, so a copy of it runs anywhere. */
static void run_generated_code(void)
{
    const size_t size = 2048;
    char *code =
        mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void (*copy)(unsigned long) = (void (*)(unsigned long))(uintptr_t)code;
    char path[64];
    FILE *map;

    memcpy(code, (const void *)(uintptr_t)burn, size);
    __builtin___clear_cache(code, code + size);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    map = fopen(path, "w");
    fprintf(map, "%p %zx replaced\n%p %zx LazyCompile:~hot a.js:1\n", code, size, code, size);
    fclose(map);
    puts(path);
    copy(count);
}

static void ask_the_time(void)
{
    for (unsigned long i = 0; i < count; i++)
        PMC_KEEP(time(NULL));
}

APART void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        fault(count);
    PMC_CLOBBER();
}

APART void left(void)
{
    descend(20);
    PMC_CLOBBER();
}

APART void right(void)
{
    fault(count / 2);
    PMC_CLOBBER();
}

APART void call_both(void)
{
    left();
    right();
    PMC_CLOBBER();
}

static void interrupt(void)
{
    PMC_SCOPE("endless");
    fault(count);
    kill(0, SIGINT);
    pause();
}

/* With pmc stopped, nothing empties the rings. */
static void overrun(void)
{
    kill(getppid(), SIGSTOP);
    for (unsigned long i = 0; i < count; i += 1000)
        fault(1000);
    kill(getppid(), SIGCONT);
}

static void outlast(void)
{
    kill(getppid(), SIGSTOP);
    alternate();
    kill(getppid(), SIGCONT);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {
        {"faults", fault_in_regions},      {"burn", burn_in_regions}, {"misses", miss_in_regions},
        {"alternate", alternate},          {"family", family},        {"libraries", load_libraries},
        {"generated", run_generated_code}, {"vdso", ask_the_time},    {"callers", call_both},
        {"interrupt", interrupt},          {"overrun", overrun},      {"outlast", outlast}};

    count = argc > 2 ? strtoul(argv[2], NULL, 10) : 1000;
    for (size_t i = 0; argc > 1 && i < PMCI_LENGTH(modes); i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    return 2;
}

APART void burn(unsigned long turns)
{
    while (turns-- > 0)
#line 9001 /* guilty of cycles; the guest's test looks for this number */
        __asm__ __volatile__(".rept 200\nnop\n.endr");
}
