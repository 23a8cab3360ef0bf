/* Programs whose counts can be worked out by hand: subject NAME [NUMBER]. */
#define _GNU_SOURCE
#include "../support/internals.h"

#include <sys/resource.h>
#include <sys/wait.h>

#ifndef EXTRA_TURNS
#define EXTRA_TURNS 0
#endif

static const char *program;
static unsigned long number;

static void require(int condition)
{
    if (!condition)
        _exit(99);
}

static void *spin(void *unused)
{
    unsigned long turns = number + EXTRA_TURNS;

    PMC_BEGIN("spin");
    pmci_arch_spin(turns);
    PMC_END("spin");
    return unused;
}

static void loop(void)
{
    spin(NULL);
}

static void family(void)
{
    pthread_t threads[3];

    for (int i = 0; i < 3; i++)
        require(!pthread_create(&threads[i], NULL, spin, NULL));
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    if (fork() == 0) {
        spin(NULL);
        exit(0);
    }
    if (fork() == 0) {
        execl("/no/such/program", "", NULL);
        _exit(execl(program, program, "loop", "5000", NULL));
    }
    while (wait(NULL) > 0)
        continue;
}

static void crash(void)
{
    family();
    raise(SIGSEGV);
}

static void entries(void)
{
    struct rusage usage;

    for (unsigned long i = 0; i < number; i++) {
        PMC_SCOPE("entry");
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
}

/* Valgrind logs a warning of this. */
static void unknown_call(void)
{
    require(syscall(9999) == -1);
}

/* Four laps of a ring through `number` bytes, a line at a step, after one to warm up. */
static void chase(void)
{
    size_t lines = number / 64;
    void **ring = aligned_alloc(4096, number);
    void **at = ring;

    for (size_t i = 0; i < lines; i++)
        ring[i * 8] = &ring[(i + 1) % lines * 8];
    PMC_BEGIN("chase");
    pmc_pause();
    for (size_t i = 0; i < lines; i++)
        at = *at;
    PMC_KEEP(at);
    pmc_resume();
    for (size_t i = 0; i < 4 * lines; i++)
        at = *at;
    PMC_KEEP(at);
    PMC_END("chase");
    free(ring);
}

static void branches(void)
{
    uint64_t state = 1;

    for (int is_random = 0; is_random < 2; is_random++) {
        pmc_region_begin(is_random ? "random" : "steady");
        for (unsigned long i = 0; i < number; i++) {
            state = state * UINT64_C(6364136223846793005) + 1;
            if (state >> 63 & (uint64_t)is_random)
                __asm__ __volatile__("nop"); /* something to jump over */
        }
        pmc_region_end(is_random ? "random" : "steady");
    }
}

/* The events are not the command's, so the simulator has to add them as it goes. */
static void own_set(void)
{
    static char memory[1000];
    struct pmc_counters set;
    struct pmc_reading readings[3];
    struct pmc_delta delta;

    require(pmc_counters_open(&set, "stores,cycles", PMC_OPEN_PARTIAL) == 0);
    for (int i = 0; i < 3; i++) {
        require(pmc_counters_read(&set, &readings[i]) == 0);
        require(i == 0 || pmc_counters_disable(&set) == 0);
        for (size_t at = 0; at < sizeof memory; at++)
            *(volatile char *)&memory[at] = 1;
    }
    require(pmc_counters_delta(&set, &readings[0], &readings[2], &delta) == 0);
    require(delta.counts[0].simulated && delta.counts[1].status == PMC_UNAVAILABLE);
    require(delta.counts[0].value >= 1000 && delta.counts[0].value < 1100);
}

static void bad_requests(void)
{
    long handle = pmci_sys_simulate(PMCI_SIM_OPEN, PMCI_SIM_INSTRUCTIONS, (uintptr_t)-1, 0);
    uintptr_t page = (uintptr_t)pmci_sys_simulate(PMCI_SIM_MAP, handle, 0, 0);
    const uintptr_t not_ours[] = {0, (uintptr_t) "read-only", page, (uintptr_t)-8};
    uint64_t data[4];

    for (size_t i = 0; i < PMCI_LENGTH(not_ours); i++)
        require(pmci_sys_simulate(PMCI_SIM_READ, handle, not_ours[i], sizeof data) == -EFAULT);
    require(pmci_sys_simulate(PMCI_SIM_READ, handle, (uintptr_t)data, 8) == -EINVAL);
    require(pmci_sys_simulate(PMCI_SIM_READ, handle, (uintptr_t)data, sizeof data) == sizeof data);
    require(pmci_sys_simulate(PMCI_SIM_WATCH, 8, 0, 0) == -EFAULT);
    require(pmci_sys_simulate(PMCI_SIM_WATCH, (long)&(struct pmci_watch){.busy = 8}, 0, 0) ==
            -EFAULT);
    require(pmci_sys_simulate(PMCI_SIM_OPEN, 1000, (uintptr_t)-1, 0) == -ENOENT);
    require(pmci_sys_simulate(PMCI_SIM_CLOSE, handle, 0, 0) == 0);
    require(pmci_sys_simulate(PMCI_SIM_CLOSE, handle, 0, 0) == -EBADF);
    require(pmci_sys_simulate(PMCI_SIM_MAP, -7, 0, 0) == -EBADF);
    require(pmci_sys_simulate(PMCI_SIM_HELLO, 999, 0, 0) == PMCI_FOREIGN_SIMULATOR);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } subjects[] = {
        {"loop", loop},
        {"family", family},
        {"crash", crash},
        {"entries", entries},
        {"chase", chase},
        {"branches", branches},
        {"own-set", own_set},
        {"bad-requests", bad_requests},
        {"unknown-call", unknown_call},
    };
    size_t i = 0;

    program = argv[0];
    number = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    while (strcmp(argv[1], subjects[i].name) != 0)
        require(++i < PMCI_LENGTH(subjects));
    subjects[i].run();
    return 0;
}
