/* One batch of a benchmark's loop: starting it, pausing it, and what it counted. */
#ifndef PMCI_BENCH_BATCH_H
#define PMCI_BENCH_BATCH_H

#include "../counters/api.h"
#include "cold.h"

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
    struct pmc_count counts[PMC_MAX_EVENTS]; /* by the set's events */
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

static void pmci_batch_add_span(struct pmci_batch *batch)
{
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
    pmci_batch_read(batch, &batch->to);
}

static struct pmci_batch *pmci_running_batch; /* NULL outside a loop */

/* Neither this nor pmci_bench_next() is inlined: the empty loop must run the user's code. Set-up
 * in a pause has warmed the caches again. */
static PMCI_NOINLINE void pmci_batch_take_pause(int pauses)
{
    struct pmci_batch *batch = pmci_running_batch;

    if (batch && pauses && batch->depth++ == 0) {
        pmci_batch_stop_span(batch);
        batch->pauses++;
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

PMCI_NOINLINE uint64_t pmci_bench_next(struct pmc_bench *bench, uint64_t left)
{
    struct pmci_batch *batch = (struct pmci_batch *)bench;

    if (batch->iterations) {
        pmci_batch_stop_span(batch);
        batch->wall_ns = pmci_sys_now() - batch->started_at;
    }
    pmci_running_batch = NULL;
    pmci_batch_check(batch, left);
    if (!batch->mistake)
        batch->plan(batch);
    if (batch->mistake || batch->iterations == 0)
        return batch->iterations = 0;
    memset(batch->counts, 0, sizeof batch->counts);
    batch->pauses = 0;
    batch->started_at = pmci_sys_now();
    pmci_running_batch = batch;
    pmci_batch_cool(batch);
    pmci_batch_start_span(batch);
    return batch->iterations;
}

#endif
