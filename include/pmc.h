/* SPDX-License-Identifier: MIT
 *
 * pmc: a program reads its own hardware counters, from user space.
 *
 *     #define PMC_IMPLEMENTATION      // in exactly one file of the program; or link libpmc
 *     #include <pmc.h>
 *
 *     PMC_BEGIN("parse");
 *     parse(input);
 *     PMC_END("parse");
 *
 * At exit a table on stderr shows what each region cost. No set-up call is needed.
 *
 *     PMC_EVENTS    what to count, in perf's syntax; "none" turns pmc off; if unset,
 *                   "time,instructions,cycles,l2-misses,llc-misses"
 *     PMC_REGIONS   globs that select the regions to measure; all if unset
 *     PMC_OUTPUT    the report's path; .json, .csv and .md choose a format; %p is the pid, %r the
 *                   MPI rank and %h the host
 *     PMC_DETAILS   1 adds distributions and pmc's overhead to the table
 *     PMC_THREADS   1 adds each thread's own figures to the report
 *     PMC_INHERIT   1 puts other threads' regions under those that the main thread has open
 *
 * With -DPMC_DISABLE, and off Linux, regions vanish and the functions are stubs. PMC_KEEP stays.
 * With -DPMC_LIBRARY, a file's regions do nothing until the program or the environment asks for
 * pmc, and its pmc_configure() and pmc_reset() fail with -EPERM.
 * With -DPMC_COUNTERS_ONLY, the implementation has just the counter sets, and is much smaller.
 * These add to it:
 *
 *     -DPMC_LIBPFM     the CPU vendors' names for events; link with -lpfm
 *     -DPMC_FUNCTIONS  with -finstrument-functions, lets `pmc run --functions` make regions
 *     -DPMC_OVERFLOW   pmc_overflow_start() and _stop(); strict C needs _POSIX_C_SOURCE=200809L
 *
 * A function that returns int gives 0 or a negative errno, and none changes errno.
 * Names that start with pmci_ or PMCI_ are private.
 */
#ifndef PMC_H
#define PMC_H

#include <stdint.h>
#include <stdio.h>

#include "pmc_inline/compiler.h"
#include "pmc_inline/keep.h"

#define PMC_VERSION "0.1.0"

/* The most events that one list may name. */
#define PMC_MAX_EVENTS 32

PMCI_ALLOW_C_STYLE
#ifdef __cplusplus
extern "C" {
#endif

/* How far a value can be trusted. Under the last two there is no value. */
enum pmc_status {
    PMC_EXACT,       /* counted throughout */
    PMC_SCALED,      /* an estimate: counted in part and scaled up, or by doubtful counters */
    PMC_NOT_COUNTED, /* the event is open, but counted none of this */
    PMC_UNAVAILABLE  /* the event did not open */
};

/* ---- Regions ---------------------------------------------------------------------------------
 *
 * A region is known by its path: its name, under the regions open on the same thread. The macros
 * take a string literal. All of this section may be used in a signal handler.
 */

/* Statements. The two may stand in different functions, but must run on one thread or in one task.
 */
#define PMC_BEGIN(name) PMCI_CALL_SITE(pmci_begin, name)
#define PMC_END(name) PMCI_CALL_SITE(pmci_end, name)

/* A declaration. The region ends with the enclosing block. */
#define PMC_SCOPE(name) PMCI_SCOPE(name)

/* The same, named after the enclosing function; in C++, with its class and its parameters. */
#define PMC_SCOPE_FUNCTION() PMCI_SCOPE_FUNCTION()

/* Makes the optimiser compute a value that nothing else uses. It may be of any type. */
#define PMC_KEEP(...) PMCI_KEEP((__VA_ARGS__))

/* Makes it forget what a variable holds, so that work on that is not moved out of a loop. */
#define PMC_OPAQUE(...) PMCI_OPAQUE((__VA_ARGS__))

/* Makes it finish its stores to all memory that PMC_KEEP has been given a pointer to. */
#define PMC_CLOBBER() PMCI_CLOBBER()

/* For names known only at run time. The name is copied, and hashed at each call. */
PMCI_API void pmc_region_begin(const char *name);
PMCI_API void pmc_region_end(const char *name);

/* What this thread does between the two counts for no region or benchmark. Pauses nest. */
PMCI_API void pmc_pause(void);
PMCI_API void pmc_resume(void);

/* Opens this thread's counters now, and not in its first region. Fails if any event is
 * unavailable; regions then still count the others. */
PMCI_API int pmc_thread_prepare(void);

/* ---- Tasks -----------------------------------------------------------------------------------
 *
 *     struct pmc_task task = {0};
 *
 *     pmc_task_resume(&task);      // each time it gets a thread, the first time too
 *     run_until_it_yields();
 *     pmc_task_suspend(&task);
 *
 * For a fiber, a coroutine or a request that moves between threads. Its regions count only while
 * it runs. The caller provides the storage, zeroed, and may move it; its fields are private.
 */
struct pmc_task {
    struct {
        uint32_t state, floor;
        unsigned long forks;
        uint64_t columns;
        size_t size;
        void *mapping; /* if `storage` is too small */
        uint64_t storage[123];
    } pmci;
};

/* Opens the task's regions again, inside those that this thread has open.
 * -E2BIG: some did not fit within the limit of open regions. */
PMCI_API int pmc_task_resume(struct pmc_task *task);

/* Takes the regions that were opened since this thread resumed the task; all, if it is new. A task
 * with none open holds nothing, and needs no clean-up. -EALREADY: it is suspended. */
PMCI_API int pmc_task_suspend(struct pmc_task *task);

/* ---- Settings and results --------------------------------------------------------------------
 *
 * For any thread at any time, but not for signal handlers.
 */

/* Zero means the default. The environment overrides each field, except in a setuid program. */
struct pmc_config {
    const char *events;  /* as PMC_EVENTS */
    const char *regions; /* as PMC_REGIONS */
    const char *output;  /* as PMC_OUTPUT; "/dev/null" for no report at exit */
    int threads;         /* as PMC_THREADS */
    int quiet;           /* no notices on stderr; reports still list the problems */
    int inherit;         /* as PMC_INHERIT */
};

/* Copies the settings. -EBUSY: too late, they were fixed by an earlier call into pmc.
 * -EINVAL: part of them is wrong; a notice says which, and the rest applies. */
PMCI_API int pmc_configure(const struct pmc_config *config) PMCI_CONFIG_SYMBOL;

/* One event in one region, over all threads. */
struct pmc_stats {
    enum pmc_status status;
    const char *reason; /* a sentence, unless the status is PMC_EXACT */
    uint64_t calls;     /* calls that have ended, recursive ones included */
    uint64_t total;     /* with nested regions */
    uint64_t self;      /* without them */
    uint64_t raw;       /* the total before scaling, and before overhead is subtracted */
    uint64_t overhead;  /* pmc's own share of raw; subtracted only from `instructions` */
    uint64_t samples;   /* fully counted outermost calls; if 0, the next five mean nothing */
    uint64_t min, p50, p90, p99, max;
    double coverage; /* the share that was counted, from 0 to 1 */
    int simulated;   /* by `pmc run`, and not counted by hardware */
};

/* `region` is a path ("load/parse"), or a name, which stands for every region of that name.
 * -ENOENT: no such region has run. -EINVAL: the event is not in the list. */
PMCI_API int pmc_region_stats(const char *region, const char *event, struct pmc_stats *out);

/* Forgets every thread's figures. The caller's open regions count from here on. */
PMCI_API int pmc_reset(void);

enum pmc_format {
    PMC_TABLE,
    PMC_JSON,
    PMC_CSV,
    PMC_MARKDOWN
};

/* Report the calls that have ended so far. Saving replaces the file atomically, and takes %p and
 * the extension as PMC_OUTPUT does. Under PMC_EVENTS=none both write nothing. */
PMCI_API int pmc_report_print(FILE *stream, enum pmc_format format);
PMCI_API int pmc_report_save(const char *path);

/* ---- Counters --------------------------------------------------------------------------------
 *
 *     struct pmc_counters set;
 *     struct pmc_reading before, after;
 *     struct pmc_delta delta;
 *
 *     if (pmc_counters_open(&set, "instructions,cycles", 0) < 0)
 *         return fail(pmc_counters_error(&set));
 *     pmc_counters_read(&set, &before);
 *     work();
 *     pmc_counters_read(&set, &after);
 *     pmc_counters_delta(&set, &before, &after, &delta);
 *     pmc_counters_close(&set);
 *
 * A set counts the thread that opened it, and is independent of regions. The caller provides the
 * storage for sets and readings; their fields are private.
 */
struct pmc_counters;
struct pmc_reading;

struct pmc_count {
    const char *event; /* valid until the set is closed */
    enum pmc_status status;
    const char *reason; /* a sentence, unless the status is PMC_EXACT */
    uint64_t value;
    uint64_t raw;     /* before scaling */
    double coverage;  /* the share of the time that was counted, from 0 to 1 */
    int simulated;    /* by `pmc run`, and not counted by hardware */
    double scale;     /* value * scale is in `unit`s; 1 unless sysfs gives the event a scale */
    const char *unit; /* "ns", what sysfs gives, or "" */
};

struct pmc_delta {
    unsigned size;
    struct pmc_count counts[PMC_MAX_EVENTS]; /* in the order of the list */
};

enum pmc_open_flags {
    PMC_OPEN_PARTIAL = 1, /* succeed if any event opens; the others are PMC_UNAVAILABLE */
    PMC_OPEN_DISABLED = 2 /* wait for pmc_counters_enable() */
};

/* Opens and starts a comma-separated list of events. NULL asks for as much of the default list as
 * this machine has. A set that failed to open holds nothing, and need not be closed. */
PMCI_API int pmc_counters_open(struct pmc_counters *set, const char *events, unsigned flags)
    PMCI_SET_SYMBOL(pmc_counters_open);

/* Why an event of the set did not open, and the cure; "" if all did. */
PMCI_API const char *pmc_counters_error(const struct pmc_counters *set)
    PMCI_SET_SYMBOL(pmc_counters_error);

/* On the set's own thread this makes no system call where the kernel allows that, and is safe in
 * a signal handler. Other threads get the same counts through read(). -ESTALE: the set was opened
 * before a fork; close it and open it again. A failed reading gives a delta that is not counted. */
PMCI_INLINE int pmc_counters_read(struct pmc_counters *set, struct pmc_reading *out);

/* What was counted between two readings, the reads' own cost included.
 * -EINVAL: the readings are in the wrong order. */
PMCI_API int pmc_counters_delta(const struct pmc_counters *set, const struct pmc_reading *before,
                                const struct pmc_reading *after, struct pmc_delta *out)
    PMCI_SET_SYMBOL(pmc_counters_delta);

/* A disabled set stands still, its `time` too, and leaves the hardware to other sets.
 * -EPERM: the caller is not the set's own thread. */
PMCI_API int pmc_counters_enable(struct pmc_counters *set) PMCI_SET_SYMBOL(pmc_counters_enable);
PMCI_API int pmc_counters_disable(struct pmc_counters *set) PMCI_SET_SYMBOL(pmc_counters_disable);

PMCI_API void pmc_counters_close(struct pmc_counters *set) PMCI_SET_SYMBOL(pmc_counters_close);

/* ---- Overflow --------------------------------------------------------------------------------
 *
 *     struct pmc_overflow overflow = {.event = "cycles", .period = 1000000, .function = tick};
 *
 *     if (pmc_overflow_start(&overflow) < 0)
 *         return fail(overflow.error);
 *     work();
 *     pmc_overflow_stop(&overflow);
 *
 * This needs -DPMC_OVERFLOW. The event takes a counter of its own, and leaves regions and sets as
 * they are.
 */
struct pmc_overflow {
    const char *event;
    uint64_t period; /* in events, or in nanoseconds for task-clock */
    /* Runs as a signal handler, and gets its ucontext_t. Its work is left out of the period. */
    void (*function)(struct pmc_overflow *overflow, void *context);
    void *data;      /* the caller's */
    int signal;      /* a real-time signal that has no other handler; 0 means SIGRTMIN + 4 */
    char error[512]; /* after a failed start: why, and the cure */
    struct {
        struct pmc_overflow *self, *next;
        long thread;
        unsigned kinds;
        int signal, descriptors[4];
    } pmci;
};

/* Calls the function on this thread after each `period` of its events. Until it is stopped, the
 * struct must stay where it is, and the signal has pmc's handler. -EBUSY: it is running already;
 * each thread needs a struct of its own. */
PMCI_API int pmc_overflow_start(struct pmc_overflow *overflow);

/* For the same thread, before it ends; the function itself may call this.
 * -EPERM: this thread has not started it. */
PMCI_API int pmc_overflow_stop(struct pmc_overflow *overflow);

/* ---- Benchmarks ------------------------------------------------------------------------------
 *
 *     #define PMC_BENCH_MAIN          // in one file, in place of PMC_IMPLEMENTATION
 *     #include <pmc.h>
 *
 *     PMC_BENCH_RANGE(sum, 1 << 10, 1 << 24, 4)
 *     {
 *         int *numbers = make_numbers(bench->size);
 *
 *         PMC_LOOP(bench)
 *             PMC_KEEP(sum(numbers, bench->size));
 *         free(numbers);
 *     }
 *
 * That file gets a main(); see its --help. Only the loop's body is counted, on the threads that run
 * it, and each turn of it is one operation. With -DPMC_HWLOC and -lhwloc those are pinned. But for
 * pmc_cache_size(), this section needs Linux, and does not exist under PMC_DISABLE.
 */
enum pmc_cache {
    PMC_WARM,
    PMC_L1,
    PMC_L2,
    PMC_LLC
};

/* In bytes, for data; the simulator's when it is simulated. 0 if it is not known. */
PMCI_API size_t pmc_cache_size(enum pmc_cache level);

/* What a benchmark's body has as `bench`. */
struct pmc_bench {
    size_t size; /* its first parameter */
    /* The body may set these five, before its loop. */
    uint64_t items, bytes; /* in one operation */
    enum pmc_cache cold;   /* evict this level and those inside it before each operation */
    const void *flush;     /* or take just this buffer out of all levels */
    size_t flush_size;
    uint64_t parameters[4];
    unsigned thread, threads; /* from 0, and their number; each runs the whole body */
    void *fixture;            /* what its set_up() returned */
    void *data;               /* from its options */
};

/* Each is followed by the body. The sizes are evaluated at run time. */
#define PMC_BENCH(name) PMCI_BENCH(name, PMCI_NULL)
#define PMC_BENCH_SIZES(name, ...) PMCI_BENCH_SIZES(name, __VA_ARGS__)
#define PMC_BENCH_RANGE(name, first, last, factor) PMCI_BENCH_RANGE(name, first, last, factor)

/* Followed by a statement, like `for`. A body has one, and lets it run to its end. */
#define PMC_LOOP(bench) PMCI_LOOP(bench)

/* At most 256 numbers, which these two expressions make. The fields are private. */
struct pmc_values {
    struct {
        size_t count;
        uint64_t list[256];
    } pmci;
};

#define PMC_VALUES(...) PMCI_VALUES(__VA_ARGS__)
#define PMC_RANGE(first, last, factor) PMCI_RANGE(first, last, factor)

/* It is set up before the first benchmark that has it, and torn down after the last. */
struct pmc_fixture {
    void *(*set_up)(void);          /* NULL means that it failed */
    void (*tear_down)(void *state); /* may be NULL */
};

/* Zero means the default. The benchmark runs for each combination of its parameters and threads. */
struct pmc_bench_options {
    struct pmc_values parameters[4];
    struct pmc_values threads;
    const char *baseline; /* the name of the benchmark to compare it with */
    const struct pmc_fixture *fixture;
    void *data;
};

/* PMC_BENCH with options, as designated initialisers; C++ wants them in their order:
 *
 *     PMC_BENCH_WITH(radix_sort, .parameters = {PMC_VALUES(100, 10000)}, .baseline = "qsort")
 */
#define PMC_BENCH_WITH(name, ...) PMCI_BENCH_WITH(name, __VA_ARGS__)

/* Followed by a block, which main() runs first, to add benchmarks. `id` is any identifier. */
#define PMC_BENCHMARKS(id) PMCI_BENCHMARKS(id)

#if PMCI_ENABLED
/* For that block. It copies the name and the options, which may be NULL. In C++ those may be left
 * out, and the body may be a lambda, which takes the place of `data`. */
PMCI_INLINE void pmc_bench_add(const char *name, void (*body)(struct pmc_bench *bench),
                               const struct pmc_bench_options *options);

/* Figures of the benchmark's own, at most 8. The first is for before the loop, and reports by how
 * much the variable grows in one operation. The second reports a value as it is. */
PMCI_API void pmc_bench_counter(struct pmc_bench *bench, const char *name,
                                const uint64_t *variable);
PMCI_API void pmc_bench_value(struct pmc_bench *bench, const char *name, double value);

#include "pmc_inline/bench.h"
#include "pmc_inline/library.h"
#include "pmc_inline/read.h"
#include "pmc_inline/site.h"
#else
#include "pmc_inline/stubs.h"
#endif

#ifdef __cplusplus
}
#endif
PMCI_END_C_STYLE

#endif /* PMC_H */

#if (defined(PMC_IMPLEMENTATION) || defined(PMC_BENCH_MAIN)) && PMCI_ENABLED
PMCI_ALLOW_C_STYLE
#include "pmc_impl/all.h"
PMCI_END_C_STYLE
#endif

#if defined(PMC_BENCH_MAIN) && !PMCI_ENABLED
#error "pmc's benchmarks need Linux and gcc or clang, and cannot be built with PMC_DISABLE"
#endif
