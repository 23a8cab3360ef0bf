/* Benchmarks with parameters, baselines, fixtures, counters and threads, and those that are hard
 * to time. */
#include "../support/internals.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOPS(count) __asm__ __volatile__(".rept " #count "\nnop\n.endr")

static void note(const char *text)
{
    if (getenv("NOTES"))
        fputs(text, stdout);
}

__attribute__((constructor)) static void enter_a_region_early(void)
{
    if (getenv("EARLY")) {
        PMC_SCOPE("early");
        NOPS(10);
    }
}

PMC_BENCH(paused)
{
    PMC_LOOP(bench) {
        pmc_pause();
        pmci_arch_spin(1000);
        pmc_resume();
        NOPS(100);
    }
}

static void multiply(uint64_t *value)
{
    *value *= *value;
    PMC_OPAQUE(*value);
}

PMC_BENCH(multiply_once)
{
    uint64_t value = 3;

    PMC_LOOP(bench)
        multiply(&value);
}

PMC_BENCH(multiply_often)
{
    uint64_t value = 3;

    PMC_LOOP(bench) {
#pragma GCC unroll 100
        for (int i = 0; i < 100; i++)
            multiply(&value);
    }
}

PMC_BENCH(copy)
{
    static char from[1 << 20];
    static char to[1 << 20];
    size_t size = sizeof from;

    PMC_KEEP(&from[0]);
    PMC_LOOP(bench) {
        PMC_OPAQUE(size);
        memcpy(to, from, size);
        PMC_KEEP(&to[0]);
    }
}

PMC_BENCH(sleeps)
{
    PMC_LOOP(bench)
        nanosleep(&(struct timespec){0, 1000000}, NULL);
}

PMC_BENCH(sleeps_in_a_pause)
{
    PMC_LOOP(bench) {
        pmc_pause();
        nanosleep(&(struct timespec){0, 1000000}, NULL);
        pmc_resume();
        pmci_arch_spin(20000);
    }
}

PMC_BENCH(rare)
{
    static volatile char memory[1 << 20];
    unsigned turn = 0;

    PMC_LOOP(bench) {
        if (++turn % 100000 == 0)
            PMC_KEEP(memory[turn / 100] + 1);
    }
}

static void *work(void *unused)
{
    pmci_arch_spin(1000000);
    return unused;
}

PMC_BENCH(hands_over)
{
    pthread_t thread;

    PMC_LOOP(bench) {
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
    }
}

PMC_BENCH_WITH(grid, .parameters = {PMC_VALUES(10, 20), PMC_RANGE(1, 4, 2)})
{
    uint64_t turns = bench->size * bench->parameters[1];

    PMC_LOOP(bench)
        pmci_arch_spin(turns);
}

static void spin(struct pmc_bench *bench)
{
    uint64_t turns = bench->size * *(const uint64_t *)bench->data;

    note(turns == bench->size ? "1" : "3");
    PMC_LOOP(bench)
        pmci_arch_spin(turns);
}

PMC_BENCHMARKS(spins)
{
    static uint64_t factors[] = {3, 1};
    struct pmc_bench_options options = {.parameters = {PMC_VALUES(1000, 2000)},
                                        .baseline = "spin1"};

    for (int i = 0; i < 2; i++) {
        char name[32];

        snprintf(name, sizeof name, "spin%d", (int)factors[i]);
        options.data = &factors[i];
        pmc_bench_add(name, spin, &options);
    }
}

static void *set_up(void)
{
    note("<");
    return getenv("NO_FIXTURE") ? NULL : strdup("state");
}

static void tear_down(void *state)
{
    note(">");
    free(state);
}

static const struct pmc_fixture fixture = {set_up, tear_down};

PMC_BENCH_WITH(fixed_twice, .parameters = {PMC_VALUES(1, 2)}, .fixture = &fixture)
{
    note(bench->fixture);
    PMC_LOOP(bench)
        NOPS(10);
}

PMC_BENCH_WITH(fixed_once, .fixture = &fixture)
{
    note(bench->fixture);
    PMC_LOOP(bench)
        NOPS(10);
}

PMC_BENCH(fixed_never)
{
    note("none");
    PMC_LOOP(bench)
        NOPS(10);
}

/* Thread n does n + 1 times the work. */
PMC_BENCH_WITH(team, .threads = PMC_VALUES(1, 3))
{
    uint64_t turns = 1000 * (uint64_t)(bench->thread + 1);
    uint64_t hits = 7;

    bench->items = 10;
    pmc_bench_counter(bench, "hits", &hits);
    PMC_LOOP(bench) {
        pmc_pause();
        pmci_arch_spin(500);
        hits += bench->thread + 1;
        pmc_resume();
        pmci_arch_spin(turns);
    }
    pmc_bench_value(bench, "iterations", -0.00025 * bench->threads);
}

PMC_BENCH_WITH(wrong, .parameters = {PMC_VALUES(0, 1, 2, 3, 4, 5)}, .threads = PMC_VALUES(2))
{
    static const uint64_t late;

    if (bench->size == bench->thread)
        return;
    PMC_LOOP(bench) {
        if (bench->size == 2 && bench->thread == 1)
            break;
        NOPS(10);
    }
    if (bench->size == 3)
        pmc_bench_counter(bench, "late", &late);
    for (char name[] = "a"; bench->size == 4 && name[0] < 'j'; name[0]++)
        pmc_bench_value(bench, name, 1);
    if (bench->size == 5)
        pmc_bench_value(bench, "ratio", strtod("nan", NULL));
}

PMC_BENCHMARKS(refused)
{
    const char *given = getenv("REFUSED");
    const char *what = given ? given : "";
    struct pmc_bench_options options = {.baseline = strcmp(what, "chain") == 0 ? "spin3" : NULL};

    options.parameters[0] = strcmp(what, "range") == 0 ? PMC_RANGE(8, 1, 2) : PMC_VALUES(1000);
    if (strcmp(what, "threads") == 0)
        options.threads = PMC_VALUES(0);
    for (int i = 0; strcmp(what, "many") == 0 && i < 4; i++)
        options.parameters[i] = PMC_RANGE(1, UINT64_MAX, 2);
    if (what[0])
        pmc_bench_add(strcmp(what, "twice") == 0 ? "spin1" : "refused", spin, &options);
}
