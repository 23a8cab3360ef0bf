/* One batch of a benchmark's loop: starting it, pausing it, and what it counted. */
#ifndef PMCI_BENCH_BATCH_H
#define PMCI_BENCH_BATCH_H

#include "../counters/api.h"
#include "../format/report.h"
#include "cold.h"

enum {
    PMCI_FIGURE_NAME_SIZE = 64
};

/* One of the benchmark's own. */
struct pmci_own_figure {
    char name[PMCI_FIGURE_NAME_SIZE];
    const uint64_t *variable; /* NULL for a value */
    uint64_t at_start, growth;
    double value;
};

/* CPU time, or under the simulator, what PMCI_SIM_WORK gives. */
struct pmci_effort {
    uint64_t own, of_others;
};

struct pmci_batch;

/* Takes in the batch that has ended, if its `iterations` are not 0, and sets those of the next. */
typedef void pmci_planner(struct pmci_batch *batch);

/* It is aligned, so that the empty loop's batch lies on as many cache lines as a benchmark's. */
struct __attribute__((aligned(PMCI_CACHE_LINE))) pmci_batch {
    struct pmc_bench bench;
    pmci_planner *plan;
    void *context;
    struct pmc_counters *set;
    const struct pmci_evictor *evictor;
    uint64_t iterations, pauses;
    uint64_t started_at, wall_ns; /* with all that is not counted */
    int depth;                    /* of pauses */
    const char *mistake;
    unsigned long is_sizing, is_outside_profile; /* for the simulator's profile */
    struct pmc_reading from, to;
    /* By the set's events. If it has a clock, the thread's CPU time follows them. */
    struct pmc_count counts[PMC_MAX_EVENTS + 1];
    uint64_t cpu_at_start;
    struct pmci_effort effort; /* from its start to its end, pauses included */
    struct pmci_own_figure figures[PMCI_MOST_FIGURES];
    unsigned figure_count;
};

PMCI_STATIC_ASSERT(offsetof(struct pmci_batch, bench) == 0,
                   "the user's pointer leads to the batch");

/* Starts `body` on a stack of fixed alignment. In a cold benchmark each line of the stack is a
 * miss, and their number must not depend on the size of the environment. */
static PMCI_NOINLINE void pmci_batch_run(struct pmci_batch *batch, pmci_bench_body *body)
{
    char aligned __attribute__((aligned(PMCI_CACHE_LINE))) = 0;

    body(&batch->bench);
    PMC_KEEP(&aligned);
}

/* A system call in each pause would disturb the caches that hardware events look at. */
static int pmci_batch_has_cpu_time(const struct pmci_batch *batch)
{
    return batch->set->has_clock && !(batch->pauses && batch->set->hardware_columns);
}

static void pmci_batch_add_span(struct pmci_batch *batch)
{
    struct pmc_count *cpu = &batch->counts[batch->set->size];

    if (pmci_batch_has_cpu_time(batch))
        cpu->value += pmci_sys_clock(PMCI_CLOCK_OF_THREAD) - batch->cpu_at_start;
    else
        cpu->status = PMC_NOT_COUNTED;
    for (unsigned i = 0; i < batch->set->size; i++) {
        struct pmc_count span = pmci_count_between(batch->set, i, &batch->from, &batch->to);
        struct pmc_count *sum = &batch->counts[i];

        span.value += sum->value;
        if (span.status >= sum->status)
            *sum = span;
        sum->value = span.value;
    }
}

static PMCI_NOINLINE void pmci_batch_read(struct pmci_batch *batch, struct pmc_reading *reading)
{
    pmc_counters_read(batch->set, reading);
}

PMCI_INLINE void pmci_batch_start_span(struct pmci_batch *batch)
{
    batch->is_outside_profile = batch->is_sizing;
    pmci_batch_read(batch, &batch->from);
}

PMCI_INLINE void pmci_batch_stop_span(struct pmci_batch *batch)
{
    pmci_batch_read(batch, &batch->to);
    batch->is_outside_profile = 1;
    pmci_batch_add_span(batch);
}

/* Makes the caches as cold as they are to be, but for what the reads touch. */
static void pmci_batch_cool(struct pmci_batch *batch)
{
    pmci_evict(batch->evictor);
    pmci_flush(batch->bench.flush, batch->bench.flush_size);
    if (pmci_batch_has_cpu_time(batch))
        batch->cpu_at_start = pmci_sys_clock(PMCI_CLOCK_OF_THREAD);
    pmci_batch_read(batch, &batch->to);
}

static __thread struct pmci_batch *pmci_running_batch; /* NULL outside a loop */

/* Neither this nor pmci_bench_next() is inlined: the empty loop must run the user's code. Set-up
 * in a pause has warmed the caches again. */
static PMCI_NOINLINE void pmci_batch_take_pause(int pauses)
{
    struct pmci_batch *batch = pmci_running_batch;

    if (batch && pauses && batch->depth++ == 0) {
        batch->pauses++;
        pmci_batch_stop_span(batch);
    } else if (batch && !pauses && --batch->depth == 0) {
        pmci_batch_cool(batch);
        pmci_batch_start_span(batch);
    }
}

static void pmci_batch_check(struct pmci_batch *batch, uint64_t left)
{
    if (left > 0)
        batch->mistake = "its PMC_LOOP was left by `break`; let every iteration run";
    if (batch->depth != 0)
        batch->mistake = "its calls of pmc_pause() and pmc_resume() do not pair up";
}

/* The clocks are read in such an order that no time of this thread's is taken for the others'. */
static struct pmci_effort pmci_effort_so_far(int is_at_start)
{
    struct pmci_effort effort;
    uint64_t process;

    if (pmci_sys_is_simulated()) {
        effort.own = (uint64_t)pmci_sys_simulate(PMCI_SIM_WORK, 0, 0, 0);
        effort.of_others = (uint64_t)pmci_sys_simulate(PMCI_SIM_WORK, 1, 0, 0);
        return effort;
    }
    process = is_at_start ? 0 : pmci_sys_clock(PMCI_CLOCK_OF_PROCESS);
    effort.own = pmci_sys_clock(PMCI_CLOCK_OF_THREAD);
    effort.of_others = (is_at_start ? pmci_sys_clock(PMCI_CLOCK_OF_PROCESS) : process) - effort.own;
    return effort;
}

static PMCI_NOINLINE void pmci_batch_close(struct pmci_batch *batch)
{
    struct pmci_effort now = pmci_effort_so_far(0);

    batch->wall_ns = pmci_sys_now() - batch->started_at;
    batch->effort.own = now.own - batch->effort.own;
    batch->effort.of_others = pmci_at_least_zero(now.of_others - batch->effort.of_others);
    for (unsigned i = 0; i < batch->figure_count; i++) {
        if (batch->figures[i].variable)
            batch->figures[i].growth = *batch->figures[i].variable - batch->figures[i].at_start;
    }
}

static PMCI_NOINLINE void pmci_batch_open(struct pmci_batch *batch)
{
    memset(batch->counts, 0, sizeof batch->counts);
    batch->pauses = 0;
    for (unsigned i = 0; i < batch->figure_count; i++) {
        if (batch->figures[i].variable)
            batch->figures[i].at_start = *batch->figures[i].variable;
    }
    batch->effort = pmci_effort_so_far(1);
    batch->started_at = pmci_sys_now();
}

PMCI_NOINLINE uint64_t pmci_bench_next(struct pmc_bench *bench, uint64_t left)
{
    struct pmci_batch *batch = (struct pmci_batch *)bench;

    if (batch->iterations) {
        pmci_batch_stop_span(batch);
        pmci_batch_close(batch);
    }
    pmci_running_batch = NULL;
    pmci_batch_check(batch, left);
    if (!batch->mistake)
        batch->plan(batch);
    if (batch->mistake || batch->iterations == 0)
        return batch->iterations = 0;
    pmci_batch_open(batch);
    pmci_running_batch = batch;
    pmci_batch_cool(batch);
    pmci_batch_start_span(batch);
    return batch->iterations;
}

/* NULL, with the batch's mistake set, if it cannot be had. */
static struct pmci_own_figure *pmci_batch_figure(struct pmci_batch *batch, const char *name)
{
    struct pmci_own_figure *figure = batch->figures;

    if (!name || !name[0] || strlen(name) >= PMCI_FIGURE_NAME_SIZE) {
        batch->mistake = "a counter or a value of its own needs a name of 1 to 63 bytes";
        return NULL;
    }
    while (figure < batch->figures + batch->figure_count && strcmp(figure->name, name) != 0)
        figure++;
    if (figure == batch->figures + PMCI_MOST_FIGURES) {
        batch->mistake = "it has more than 8 counters and values of its own";
        return NULL;
    }
    batch->figure_count += figure == batch->figures + batch->figure_count;
    memcpy(figure->name, name, strlen(name) + 1);
    return figure;
}

void pmc_bench_counter(struct pmc_bench *bench, const char *name, const uint64_t *variable)
{
    struct pmci_batch *batch = (struct pmci_batch *)bench;
    struct pmci_own_figure *figure = pmci_batch_figure(batch, name);

    if (batch->started_at || !variable)
        batch->mistake = "pmc_bench_counter() needs a variable, and must come before its PMC_LOOP";
    else if (figure)
        figure->variable = variable;
}

void pmc_bench_value(struct pmc_bench *bench, const char *name, double value)
{
    struct pmci_batch *batch = (struct pmci_batch *)bench;
    struct pmci_own_figure *figure = pmci_batch_figure(batch, name);

    if (!(value > -1e18 && value < 1e18))
        batch->mistake = "a value of its own is no number, or is beyond 1e18";
    else if (figure)
        figure->value = value;
}

#endif
