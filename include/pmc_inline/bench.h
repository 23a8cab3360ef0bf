/* What the benchmark macros expand to. This continues pmc.h, and needs its names. */
#ifndef PMCI_INLINE_BENCH_H
#define PMCI_INLINE_BENCH_H

#include "compiler.h"

typedef void pmci_bench_body(struct pmc_bench *bench);

struct pmci_benchmark {
    const char *name;
    pmci_bench_body *run;
    pmci_bench_body *empty; /* a loop with no body, compiled as `run` was */
    /* Fills in at most PMCI_MAX_SIZES, and returns how many it has; NULL if it takes none. */
    size_t (*sizes)(uint64_t *out);
    struct pmci_benchmark *next;
};

enum {
    PMCI_MAX_SIZES = 256
};

PMCI_STATIC_ASSERT(sizeof(void *) != 8 ||
                       (sizeof(struct pmci_benchmark) == 40 && sizeof(struct pmc_bench) == 48),
                   "a new layout needs a new name for the next, so that old objects do not link");

PMCI_API void pmci_bench_register(struct pmci_benchmark *benchmark);
PMCI_API size_t pmci_bench_range(uint64_t *out, uint64_t first, uint64_t last, uint64_t factor);

/* Ends a batch, of which `left` iterations were not run, and starts the next. 0 after the last. */
PMCI_API uint64_t pmci_bench_next(struct pmc_bench *bench, uint64_t left);

/* Hiding the count keeps the optimiser from unrolling the loop, or from merging its turns. */
PMCI_INLINE int pmci_bench_has_more(uint64_t *left)
{
    __asm__ __volatile__("" : "+r"(*left));
    return *left != 0;
}

#define PMCI_LOOP(bench)                                                           \
    for (uint64_t pmci_left = 0; (pmci_left = pmci_bench_next(bench, pmci_left));) \
        for (; pmci_bench_has_more(&pmci_left); pmci_left--)

/* The body's name has no pmci_, which would make a profile take it for pmc's own work. */
#define PMCI_BENCH(name, sizes)                                                                   \
    static void pmc_benchmark_##name(struct pmc_bench *bench);                                    \
    static void pmci_empty_##name(struct pmc_bench *bench)                                        \
    {                                                                                             \
        PMCI_LOOP(bench)                                                                          \
            PMCI_COMPILER_BARRIER();                                                              \
    }                                                                                             \
    __attribute__((constructor)) static void pmci_register_##name(void)                           \
    {                                                                                             \
        static struct pmci_benchmark it = {#name, pmc_benchmark_##name, pmci_empty_##name, sizes, \
                                           PMCI_NULL};                                            \
                                                                                                  \
        pmci_bench_register(&it);                                                                 \
    }                                                                                             \
    static void pmc_benchmark_##name(struct pmc_bench *bench)

#define PMCI_BENCH_RANGE(name, first, last, factor)        \
    static size_t pmci_sizes_##name(uint64_t *out)         \
    {                                                      \
        return pmci_bench_range(out, first, last, factor); \
    }                                                      \
    PMCI_BENCH(name, pmci_sizes_##name)

#define PMCI_BENCH_SIZES(name, ...)                              \
    static size_t pmci_sizes_##name(uint64_t *out)               \
    {                                                            \
        const uint64_t sizes[] = {__VA_ARGS__};                  \
        const size_t count = sizeof sizes / sizeof sizes[0];     \
                                                                 \
        for (size_t i = 0; i < count && i < PMCI_MAX_SIZES; i++) \
            out[i] = sizes[i];                                   \
        return count;                                            \
    }                                                            \
    PMCI_BENCH(name, pmci_sizes_##name)

#endif
