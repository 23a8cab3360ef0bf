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

/* A block of PMC_BENCHMARKS. It is in the same list, with no `run`. */
struct pmci_bench_block {
    struct pmci_benchmark link;
    void (*add)(void);
};

enum {
    PMCI_MAX_SIZES = 256
};

PMCI_STATIC_ASSERT(sizeof(void *) != 8 ||
                       (sizeof(struct pmci_benchmark) == 40 && sizeof(struct pmc_bench) == 104 &&
                        sizeof(struct pmc_bench_options) == 10304),
                   "a new layout needs a new name for the next, so that old objects do not link");

PMCI_API void pmci_bench_register(struct pmci_benchmark *benchmark);
PMCI_API size_t pmci_bench_range(uint64_t *out, uint64_t first, uint64_t last, uint64_t factor);

/* `release` may be NULL; it gets the options' data in the end. */
PMCI_API void pmci_bench_add(const char *name, pmci_bench_body *run, pmci_bench_body *empty,
                             const struct pmc_bench_options *options, void (*release)(void *data));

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

/* Each file has its own, which is compiled as its benchmarks are. */
static inline void pmci_empty_loop(struct pmc_bench *bench)
{
    PMCI_LOOP(bench)
        PMCI_COMPILER_BARRIER();
}

PMCI_INLINE void pmc_bench_add(const char *name, pmci_bench_body *body,
                               const struct pmc_bench_options *options)
{
    pmci_bench_add(name, body, pmci_empty_loop, options, PMCI_NULL);
}

/* A count beyond the limit is refused when the benchmark is added. */
static inline struct pmc_values pmci_values(const uint64_t *list, size_t count)
{
    struct pmc_values values = {{count, {0}}};

    for (size_t i = 0; i < count && i < PMCI_MAX_SIZES; i++)
        values.pmci.list[i] = list[i];
    return values;
}

static inline struct pmc_values pmci_range(uint64_t first, uint64_t last, uint64_t factor)
{
    uint64_t list[PMCI_MAX_SIZES] = {0};
    size_t count = pmci_bench_range(list, first, last, factor);

    return pmci_values(list, count ? count : SIZE_MAX);
}

#ifdef __cplusplus

extern "C++" {
template <class... Numbers> static inline pmc_values pmci_values_of(Numbers... numbers)
{
    const uint64_t list[] = {static_cast<uint64_t>(numbers)...};

    return pmci_values(list, sizeof...(numbers));
}

/* No name here has pmci_, which would make a profile take the body for pmc's own work. */
template <class Body>
static inline void pmc_bench_add(const char *name, Body body,
                                 const pmc_bench_options *options = nullptr)
{
    pmc_bench_options with_body = options ? *options : pmc_bench_options();

    with_body.data = new Body(static_cast<Body &&>(body));
    pmci_bench_add(
        name, [](pmc_bench *bench) { (*static_cast<Body *>(bench->data))(bench); }, pmci_empty_loop,
        &with_body, [](void *data) { delete static_cast<Body *>(data); });
}
}

#define PMCI_VALUES(...) pmci_values_of(__VA_ARGS__)
#define PMCI_RANGE(first, last, factor) pmci_range_from(pmci_values_of(first, last, factor))

static inline pmc_values pmci_range_from(const pmc_values &three)
{
    return pmci_range(three.pmci.list[0], three.pmci.list[1], three.pmci.list[2]);
}

#else

#define PMCI_VALUES(...)                         \
    pmci_values((const uint64_t[]){__VA_ARGS__}, \
                sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
#define PMCI_RANGE(first, last, factor) pmci_range(first, last, factor)

#endif

/* The body's name has no pmci_, which would make a profile take it for pmc's own work. */
#define PMCI_BENCH(name, sizes)                                                                 \
    static void pmc_benchmark_##name(struct pmc_bench *bench);                                  \
    __attribute__((constructor)) static void pmci_register_##name(void)                         \
    {                                                                                           \
        static struct pmci_benchmark it = {#name, pmc_benchmark_##name, pmci_empty_loop, sizes, \
                                           PMCI_NULL};                                          \
                                                                                                \
        pmci_bench_register(&it);                                                               \
    }                                                                                           \
    static void pmc_benchmark_##name(struct pmc_bench *bench)

#define PMCI_BENCHMARKS(id)                                                                     \
    static void pmc_benchmarks_##id(void);                                                      \
    __attribute__((constructor)) static void pmci_register_block_##id(void)                     \
    {                                                                                           \
        static struct pmci_bench_block it = {{#id, PMCI_NULL, PMCI_NULL, PMCI_NULL, PMCI_NULL}, \
                                             pmc_benchmarks_##id};                              \
                                                                                                \
        pmci_bench_register(&it.link);                                                          \
    }                                                                                           \
    static void pmc_benchmarks_##id(void)

/* Before C++20, designated initialisers are an extension. */
#define PMCI_BENCH_WITH(name, ...)                                            \
    static void pmc_benchmark_##name(struct pmc_bench *bench);                \
    PMCI_PRAGMA(GCC diagnostic push)                                          \
    PMCI_PRAGMA(GCC diagnostic ignored "-Wmissing-field-initializers")        \
    PMCI_BENCHMARKS(with_##name)                                              \
    {                                                                         \
        __extension__ const struct pmc_bench_options options = {__VA_ARGS__}; \
                                                                              \
        pmc_bench_add(#name, pmc_benchmark_##name, &options);                 \
    }                                                                         \
    PMCI_PRAGMA(GCC diagnostic pop)                                           \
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
