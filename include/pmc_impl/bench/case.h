/* Measures one benchmark at one size: finds how many iterations make a batch, which also warms up,
 * and then takes samples in each pass, less what an empty loop counts. */
#ifndef PMCI_BENCH_CASE_H
#define PMCI_BENCH_CASE_H

#include "batch.h"
#include "passes.h"

enum {
    PMCI_MOST_SAMPLES = 21,
    PMCI_STEADY_SAMPLES = 5,
    PMCI_STEADY_INSTRUCTIONS = 100000, /* in a batch that is not sized by the clock */
    PMCI_STEADY_ITERATIONS = 64,       /* where there is no counter for that either */
    PMCI_EMPTY_BATCHES = 5,
    PMCI_EMPTY_PAUSES = 64,
    PMCI_MOST_ITERATIONS = 1 << 30
};

struct pmci_bench_options {
    uint64_t max_ns, iterations; /* 0 iterations leaves the choice to the runner */
    enum pmc_cache cold;
    int is_steady; /* nothing may depend on the clock */
    int is_gated;
};

struct pmci_samples {
    struct pmc_count worst;           /* of those that were not exact, or else one that was */
    double values[PMCI_MOST_SAMPLES]; /* the exact ones, each of a whole batch */
    unsigned size;
    double loop; /* what was taken off each */
};

struct pmci_case {
    const struct pmci_benchmark *benchmark;
    const struct pmci_bench_options *options;
    struct pmci_passes *passes;
    struct pmci_batch batch;
    struct pmci_evictor evictor;
    uint64_t given_iterations; /* by the user or by a gate; or 0 */
    int is_warming, is_sizing, is_done;
    uint64_t iterations;
    unsigned samples, pass, taken;
    double empty[PMC_MAX_EVENTS], pause[PMC_MAX_EVENTS]; /* by the events of the pass's set */
    struct pmci_samples results[PMC_MAX_EVENTS];
};

/* ---- The empty loop ---- */

struct pmci_empty_run {
    uint64_t iterations;
    unsigned batches_left;
    double *least;
};

static void pmci_plan_empty(struct pmci_batch *batch)
{
    struct pmci_empty_run *run = (struct pmci_empty_run *)batch->context;

    for (unsigned i = 0; batch->iterations && i < batch->set->size; i++) {
        double value = (double)batch->counts[i].value;

        if (batch->counts[i].status == PMC_EXACT && (run->least[i] < 0 || value < run->least[i]))
            run->least[i] = value;
    }
    batch->iterations = run->batches_left-- > 0 ? run->iterations : 0;
}

static PMCI_NOINLINE void pmci_loop_of_pauses(struct pmc_bench *bench)
{
    PMCI_LOOP(bench) {
        pmc_pause();
        pmc_resume();
    }
}

/* The least that each event counts in a batch of `loop`; 0 if it was never exact. */
static void pmci_run_empty(const struct pmci_case *test, pmci_bench_body *loop, uint64_t iterations,
                           const struct pmci_evictor *evictor, double *least)
{
    struct pmci_empty_run run = {iterations, PMCI_EMPTY_BATCHES, least};
    struct pmci_batch batch;

    memset(&batch, 0, sizeof batch);
    batch.plan = pmci_plan_empty;
    batch.context = &run;
    batch.set = test->batch.set;
    batch.evictor = evictor;
    for (unsigned i = 0; i < PMC_MAX_EVENTS; i++)
        least[i] = -1;
    pmci_batch_run(&batch, loop);
    for (unsigned i = 0; i < PMC_MAX_EVENTS; i++)
        least[i] = least[i] < 0 ? 0 : least[i];
}

/* A pause that ends with an eviction costs misses of its own, but there is time for only a few. */
static void pmci_case_measure_empty_loops(struct pmci_case *test)
{
    const struct pmci_evictor warm = {NULL, 0};
    int is_cold = test->evictor.memory && test->batch.pauses;
    uint64_t pauses = is_cold ? 1 : (uint64_t)PMCI_EMPTY_PAUSES;
    double without[PMC_MAX_EVENTS];

    pmci_run_empty(test, pmci_loop_of_pauses, pauses, is_cold ? &test->evictor : &warm,
                   test->pause);
    pmci_run_empty(test, test->benchmark->empty, pauses, is_cold ? &test->evictor : &warm, without);
    for (unsigned i = 0; i < PMC_MAX_EVENTS; i++)
        test->pause[i] = (test->pause[i] - without[i]) / (double)pauses;
    pmci_run_empty(test, test->benchmark->empty, test->iterations, &test->evictor, test->empty);
}

/* ---- Sampling ---- */

static void pmci_case_use_set(struct pmci_case *test, struct pmc_counters *set)
{
    if (test->batch.set)
        pmci_counters_switch(test->batch.set, 0);
    test->batch.set = set;
    if (set)
        pmci_counters_switch(set, 1);
}

static void pmci_case_start_pass(struct pmci_case *test, unsigned pass)
{
    test->pass = pass;
    test->taken = 0;
    test->is_done = pass == test->passes->count;
    test->batch.iterations = test->is_done ? 0 : test->iterations;
    pmci_case_use_set(test, test->is_done ? NULL : &test->passes->sets[pass]);
    if (!test->is_done)
        pmci_case_measure_empty_loops(test);
}

static void pmci_case_take_sample(struct pmci_case *test)
{
    const struct pmci_batch *batch = &test->batch;

    for (unsigned event = 0; event < test->passes->event_count; event++) {
        struct pmci_samples *samples = &test->results[event];
        unsigned index = test->passes->index_of[event];
        struct pmc_count count = batch->counts[index];
        double net;

        if (test->passes->pass_of[event] != test->pass)
            continue;
        samples->loop = test->empty[index];
        net = (double)count.value - samples->loop - (double)batch->pauses * test->pause[index];
        net = net > 0 ? net : 0;
        count.value = (uint64_t)net;
        if (count.status == PMC_EXACT)
            samples->values[samples->size++] = net;
        else
            samples->worst = count;
    }
    if (++test->taken == test->samples)
        pmci_case_start_pass(test, test->pass + 1);
}

/* ---- Sizing ---- */

static int pmci_case_is_cold(const struct pmci_case *test)
{
    return test->evictor.memory || test->batch.bench.flush_size;
}

/* Half of the time is for the samples; the rest is for sizing, the empty loop and surprises. */
static uint64_t pmci_case_ns_for_pass(const struct pmci_case *test)
{
    return test->options->max_ns / 2 / test->passes->count;
}

/* 0 if the last batch was long enough. Steps of four make a small change of the body keep the
 * number, where it does not go by the clock. */
static uint64_t pmci_case_next_size(const struct pmci_case *test)
{
    const struct pmci_batch *batch = &test->batch;
    uint64_t wanted_ns = pmci_case_ns_for_pass(test) / PMCI_MOST_SAMPLES;

    if (pmci_case_is_cold(test) || batch->iterations >= PMCI_MOST_ITERATIONS ||
        batch->iterations == test->given_iterations)
        return 0;
    if (test->given_iterations) /* by the same steps, so that the samples get the same turns */
        return pmci_min(batch->iterations * 4, test->given_iterations);
    if (test->options->is_steady && test->passes->sizing_set)
        return batch->counts[0].value >= PMCI_STEADY_INSTRUCTIONS || batch->counts[0].value == 0
                   ? 0
                   : batch->iterations * 4;
    if (test->options->is_steady)
        return batch->iterations >= PMCI_STEADY_ITERATIONS ? 0 : batch->iterations * 4;
    if (batch->wall_ns >= wanted_ns / 2)
        return 0;
    return pmci_min(batch->iterations * 10,
                    pmci_scale(batch->iterations, wanted_ns, pmci_max(batch->wall_ns, 1)));
}

static void pmci_case_size(struct pmci_case *test)
{
    uint64_t next = pmci_case_next_size(test);
    uint64_t affordable = pmci_case_ns_for_pass(test) / pmci_max(test->batch.wall_ns, 1);

    if (next) {
        test->batch.iterations = next;
        return;
    }
    test->is_sizing = 0;
    test->iterations = test->batch.iterations;
    test->samples = test->options->is_steady
                        ? (unsigned)PMCI_STEADY_SAMPLES
                        : (unsigned)pmci_max(pmci_min(affordable, PMCI_MOST_SAMPLES), 1);
    test->batch.is_sizing = 0;
    pmci_case_start_pass(test, 0);
}

/* The body has said by now how cold it wants the caches. */
static void pmci_case_start(struct pmci_case *test)
{
    struct pmci_batch *batch = &test->batch;
    enum pmc_cache level = test->options->cold ? test->options->cold : batch->bench.cold;
    struct pmc_counters *sizing_set = test->options->is_steady ? test->passes->sizing_set : NULL;

    if (batch->bench.flush_size && !pmci_can_flush())
        level = PMC_LLC;
    if ((unsigned)level > PMC_LLC)
        batch->mistake = "its `cold` is none of PMC_L1, PMC_L2 and PMC_LLC";
    else if (level && !pmci_evictor_prepare(&test->evictor, level))
        batch->mistake = "there is no memory for the buffer that evicts the caches";
    else if (!batch->bench.flush != !batch->bench.flush_size)
        batch->mistake = "it sets only one of `flush` and `flush_size`";
    test->is_warming = test->is_sizing = 1;
    batch->iterations = 1;
    pmci_case_use_set(test, sizing_set ? sizing_set : test->passes->sets);
}

/* The first batch may pay for lazy set-up, so it is run again, unless there is no time for that. */
static int pmci_case_was_first_use(struct pmci_case *test)
{
    int was_first = test->is_warming;

    test->is_warming = 0;
    return was_first &&
           (test->options->is_steady || test->batch.wall_ns < pmci_case_ns_for_pass(test));
}

static void pmci_plan_case(struct pmci_batch *batch)
{
    struct pmci_case *test = (struct pmci_case *)batch->context;

    if (test->is_done)
        batch->mistake = "it has a second PMC_LOOP; make that a benchmark of its own";
    else if (batch->iterations == 0)
        pmci_case_start(test);
    else if (!test->is_sizing)
        pmci_case_take_sample(test);
    else if (!pmci_case_was_first_use(test))
        pmci_case_size(test);
}

/* `test` is zero but for its first three fields and `given_iterations`. Returns NULL, or what the
 * benchmark does wrong. */
static const char *pmci_case_run(struct pmci_case *test, uint64_t size)
{
    struct pmci_batch *batch = &test->batch;

    batch->bench.size = (size_t)size;
    batch->plan = pmci_plan_case;
    batch->context = test;
    batch->evictor = &test->evictor;
    batch->is_sizing = batch->is_outside_profile = 1;
    pmci_batch_run(batch, test->benchmark->run);
    pmci_running_batch = NULL;
    batch->is_outside_profile = 1;
    pmci_case_use_set(test, NULL);
    pmci_evictor_release(&test->evictor);
    if (!batch->mistake && !test->is_done)
        return "it returned before its PMC_LOOP had ended, or has none";
    return batch->mistake;
}

#endif
