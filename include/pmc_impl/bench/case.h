/* Measures one benchmark with one set of parameters: finds how many iterations make a batch, which
 * also warms up, and then takes samples in each pass, less what the runner adds.
 *
 * As a rule the body runs once for all that. A benchmark that is compared with others runs once to
 * be sized, and then once for each sample, in turn with them. */
#ifndef PMCI_BENCH_CASE_H
#define PMCI_BENCH_CASE_H

#include "empty.h"
#include "passes.h"
#include "team.h"

enum {
    PMCI_MOST_SAMPLES = 21,
    PMCI_STEADY_SAMPLES = 5,
    /* A batch that is not sized by the clock grows until it has one of these. */
    PMCI_STEADY_INSTRUCTIONS = 100000,
    PMCI_STEADY_WORK = 2000000,  /* in the simulator */
    PMCI_STEADY_NS = 200000000,  /* elsewhere */
    PMCI_STEADY_ITERATIONS = 64, /* where there is no counter for instructions */
    PMCI_MOST_ITERATIONS = 1 << 30
};

struct pmci_run_options {
    uint64_t max_ns, iterations; /* 0 iterations leaves the choice to the runner */
    enum pmc_cache cold;
    int is_steady; /* nothing may depend on the clock */
    int is_gated;
};

struct pmci_samples {
    struct pmc_count worst;           /* of those that were not exact, or else one that was */
    double values[PMCI_MOST_SAMPLES]; /* the exact ones, each of a whole batch on all threads */
    unsigned size;
    double taken_off, pause; /* for each thread's batch, and for each pause in it */
    double empty_loop;       /* what a batch of that counts, but for the reads */
};

struct pmci_case;

/* One of its threads. The first is the runner's own, and does the planning. */
struct pmci_member {
    struct pmci_batch batch;
    struct pmci_case *test;
    struct pmci_passes *passes;
    pthread_t thread;
};

enum pmci_stage {
    PMCI_NOT_STARTED,
    PMCI_FIRST_USE,
    PMCI_SIZING,
    PMCI_WARMING_AGAIN,
    PMCI_SAMPLING,
    PMCI_DONE
};

struct pmci_case {
    pmci_bench_body *body, *empty;
    struct pmc_bench bench; /* as each run of the body starts with it */
    const struct pmci_run_options *options;
    struct pmci_passes *passes;
    struct pmci_node *const *node; /* for the simulator's profile */
    uint64_t given_iterations;     /* by the user or by a gate; or 0 */
    int takes_turns;
    struct pmci_member *members;
    struct pmci_team team;
    struct pmci_evictor evictor;
    enum pmci_stage stage;
    uint64_t iterations;        /* 0 until it is sized */
    uint64_t batch_ns, loop_ns; /* of the last batch in sizing, and of all batches so far */
    unsigned samples, samples_in_run, pass, taken;
    struct pmci_effort effort;                       /* in all samples, as are the next two */
    uint64_t operations, growths[PMCI_MOST_FIGURES]; /* of its own counters */
    struct pmci_samples results[PMC_MAX_EVENTS + 1]; /* by event, and then for CPU time */
};

/* ---- Sampling ---- */

static void pmci_batch_use_set(struct pmci_batch *batch, struct pmc_counters *set)
{
    if (batch->set == set)
        return;
    if (batch->set)
        pmci_counters_switch(batch->set, 0);
    batch->set = set;
    if (set)
        pmci_counters_switch(set, 1);
}

static void pmci_case_learn_own_costs(struct pmci_case *test)
{
    const struct pmci_passes *passes = test->passes;
    struct pmci_own_costs costs;

    pmci_measure_own_costs(&test->members->batch, test->empty, test->iterations, &costs);
    for (unsigned event = 0; event <= passes->event_count; event++) {
        struct pmci_samples *samples = &test->results[event];
        unsigned index = passes->index_of[event];
        int adds_up = event < passes->event_count && pmci_event_adds_up(&passes->events[event]);

        if (passes->pass_of[event] != test->pass)
            continue;
        samples->taken_off = adds_up ? costs.loop[index] : costs.reads[index];
        samples->pause = costs.pause[index];
        samples->empty_loop = costs.loop[index] - costs.reads[index];
    }
}

static void pmci_case_start_pass(struct pmci_case *test, unsigned pass)
{
    struct pmci_batch *batch = &test->members->batch;

    test->pass = pass;
    test->taken = 0;
    test->stage = pass == test->passes->count ? PMCI_DONE : PMCI_SAMPLING;
    batch->is_sizing = 0;
    batch->iterations = test->stage == PMCI_DONE ? 0 : test->iterations;
    pmci_batch_use_set(batch, test->stage == PMCI_DONE ? NULL : &test->passes->sets[pass]);
    if (test->stage == PMCI_DONE)
        test->samples += test->samples_in_run;
    else if (test->samples == 0)
        pmci_case_learn_own_costs(test);
}

/* The threads' counts add up. Each has the wall time of the slowest, as they ran side by side. */
static void pmci_case_sample_event(struct pmci_case *test, unsigned event)
{
    const struct pmci_passes *passes = test->passes;
    struct pmci_samples *samples = &test->results[event];
    struct pmc_count worst = test->members->batch.counts[passes->index_of[event]];
    double sum = 0;
    double most = 0;

    for (unsigned i = 0; i < test->team.size; i++) {
        const struct pmci_batch *batch = &test->members[i].batch;
        struct pmc_count count = batch->counts[passes->index_of[event]];
        double net =
            (double)count.value - samples->taken_off - (double)batch->pauses * samples->pause;

        sum += net > 0 ? net : 0;
        most = net > most ? net : most;
        worst = count.status > worst.status ? count : worst;
    }
    if (event < passes->event_count && passes->events[event].source == PMCI_CLOCK)
        sum = most * test->team.size;
    worst.value = (uint64_t)sum;
    if (worst.status == PMC_EXACT)
        samples->values[samples->size++] = sum;
    else
        samples->worst = worst;
}

/* The threads' counters of one name add up. */
static void pmci_case_add_growths(struct pmci_case *test, const struct pmci_batch *batch)
{
    const struct pmci_batch *first = &test->members->batch;

    for (unsigned i = 0; i < first->figure_count; i++) {
        for (unsigned j = 0; j < batch->figure_count; j++) {
            if (strcmp(first->figures[i].name, batch->figures[j].name) == 0)
                test->growths[i] += batch->figures[j].growth;
        }
    }
    test->operations += test->iterations;
}

static void pmci_case_take_sample(struct pmci_case *test)
{
    for (unsigned event = 0; event <= test->passes->event_count; event++) {
        if (test->passes->pass_of[event] == test->pass)
            pmci_case_sample_event(test, event);
    }
    for (unsigned i = 0; i < test->team.size; i++)
        pmci_case_add_growths(test, &test->members[i].batch);
    test->effort.own += test->members->batch.effort.own;
    test->effort.of_others += test->members->batch.effort.of_others;
    if (++test->taken == test->samples_in_run)
        pmci_case_start_pass(test, test->pass + 1);
}

/* ---- Sizing ---- */

static int pmci_case_is_cold(const struct pmci_case *test)
{
    return test->evictor.memory || test->members->batch.bench.flush_size;
}

/* Half of the time is for the samples; the rest is for sizing, the empty loop and surprises. */
static uint64_t pmci_case_ns_for_pass(const struct pmci_case *test)
{
    return test->options->max_ns / 2 / test->passes->count;
}

/* One instruction may copy a megabyte, sleep, or set other threads to work. */
static int pmci_case_is_steadily_long(const struct pmci_case *test)
{
    const struct pmci_batch *batch = &test->members->batch;

    if (pmci_sys_is_simulated() ? batch->effort.own + batch->effort.of_others >= PMCI_STEADY_WORK
                                : test->batch_ns >= PMCI_STEADY_NS)
        return 1;
    if (!test->passes->sizing_set)
        return batch->iterations >= PMCI_STEADY_ITERATIONS;
    return batch->counts[0].value >= PMCI_STEADY_INSTRUCTIONS || batch->counts[0].value == 0;
}

/* 0 if the last batch was long enough. Steps of four make a small change of the body keep the
 * number, where it does not go by the clock. */
static uint64_t pmci_case_next_size(const struct pmci_case *test)
{
    uint64_t iterations = test->members->batch.iterations;
    uint64_t wanted_ns = pmci_case_ns_for_pass(test) / PMCI_MOST_SAMPLES;

    if (pmci_case_is_cold(test) || iterations >= PMCI_MOST_ITERATIONS ||
        iterations == test->given_iterations)
        return 0;
    if (test->given_iterations) /* by the same steps, so that the samples get the same turns */
        return pmci_min(iterations * 4, test->given_iterations);
    if (test->options->is_steady)
        return pmci_case_is_steadily_long(test) ? 0 : iterations * 4;
    if (test->batch_ns >= wanted_ns / 2)
        return 0;
    return pmci_min(iterations * 10, pmci_scale(iterations, wanted_ns, test->batch_ns));
}

static void pmci_case_size(struct pmci_case *test)
{
    uint64_t next = pmci_case_next_size(test);
    uint64_t affordable = pmci_case_ns_for_pass(test) / test->batch_ns;

    test->stage = PMCI_SIZING;
    if (next) {
        test->members->batch.iterations = next;
        return;
    }
    test->iterations = test->members->batch.iterations;
    test->samples_in_run = test->options->is_steady
                               ? (unsigned)PMCI_STEADY_SAMPLES
                               : (unsigned)pmci_max(pmci_min(affordable, PMCI_MOST_SAMPLES), 1);
    if (test->takes_turns)
        test->samples_in_run = 0;
    pmci_case_start_pass(test, test->takes_turns ? test->passes->count : 0);
}

/* The body has said by now how cold it wants the caches. */
static void pmci_case_start(struct pmci_case *test)
{
    struct pmci_batch *batch = &test->members->batch;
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
    test->stage = test->iterations ? PMCI_WARMING_AGAIN : PMCI_FIRST_USE;
    test->samples_in_run = 1;
    batch->iterations = pmci_max(test->iterations / 4, 1);
    pmci_batch_use_set(batch, sizing_set ? sizing_set : test->passes->sets);
}

/* Of the batch that has ended, on the slowest thread. */
static uint64_t pmci_case_wall_ns(const struct pmci_case *test)
{
    uint64_t ns = 1;

    for (unsigned i = 0; i < test->team.size; i++)
        ns = pmci_max(ns, test->members[i].batch.wall_ns);
    return ns;
}

/* The first batch may pay for lazy set-up, so it is run again, unless there is no time for that. */
static void pmci_case_plan(struct pmci_case *test)
{
    uint64_t ns = pmci_case_wall_ns(test);

    test->loop_ns += ns;
    if (test->stage <= PMCI_SIZING && !test->iterations)
        test->batch_ns = ns;
    if (test->stage == PMCI_NOT_STARTED)
        pmci_case_start(test);
    else if (test->stage == PMCI_WARMING_AGAIN)
        pmci_case_start_pass(test, 0);
    else if (test->stage == PMCI_SAMPLING)
        pmci_case_take_sample(test);
    else if (test->stage == PMCI_FIRST_USE &&
             (test->options->is_steady || ns < pmci_case_ns_for_pass(test)))
        test->stage = PMCI_SIZING;
    else
        pmci_case_size(test);
}

#endif
