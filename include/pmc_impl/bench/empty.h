/* What the runner itself adds to a batch, as loops with no body show it. */
#ifndef PMCI_BENCH_EMPTY_H
#define PMCI_BENCH_EMPTY_H

#include "batch.h"

enum {
    PMCI_EMPTY_BATCHES = 5,
    PMCI_EMPTY_PAUSES = 64
};

/* Each is by a batch's counts. */
struct pmci_own_costs {
    double reads[PMC_MAX_EVENTS + 1]; /* a batch of one iteration */
    double loop[PMC_MAX_EVENTS + 1];  /* a whole batch, with those */
    double pause[PMC_MAX_EVENTS + 1];
};

/* The loop's instructions add to the body's. But a CPU runs them beside it, so their time does not,
 * nor does any count of cycles. */
static int pmci_event_adds_up(const struct pmci_event *event)
{
    static const char *const words[] = {"cycle", "clk", "clock", "slot", "stall", "topdown"};
    int adds_up = !pmci_event_is_time(event) && event->role != PMCI_CYCLES &&
                  event->role != PMCI_SIM_ESTIMATED_CYCLES && !(event->traits & PMCI_TOPDOWN);

    for (const char *at = event->name; *at; at++) {
        for (size_t i = 0; i < PMCI_LENGTH(words); i++)
            adds_up &= !pmci_after_name(at, words[i]);
    }
    return adds_up;
}

struct pmci_empty_run {
    uint64_t iterations;
    unsigned batches_left;
    double *least;
};

static void pmci_plan_empty(struct pmci_batch *batch)
{
    struct pmci_empty_run *run = (struct pmci_empty_run *)batch->context;

    for (unsigned i = 0; batch->iterations && i <= batch->set->size; i++) {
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
static void pmci_run_empty(struct pmc_counters *set, pmci_bench_body *loop, uint64_t iterations,
                           const struct pmci_evictor *evictor, double *least)
{
    struct pmci_empty_run run = {iterations, PMCI_EMPTY_BATCHES, least};
    struct pmci_batch batch;

    memset(&batch, 0, sizeof batch);
    batch.plan = pmci_plan_empty;
    batch.context = &run;
    batch.set = set;
    batch.evictor = evictor;
    for (unsigned i = 0; i <= PMC_MAX_EVENTS; i++)
        least[i] = -1;
    pmci_batch_run(&batch, loop);
    for (unsigned i = 0; i <= PMC_MAX_EVENTS; i++)
        least[i] = least[i] < 0 ? 0 : least[i];
}

/* For batches like this one. A pause that ends with an eviction costs misses of its own, but there
 * is time for only a few. */
static void pmci_measure_own_costs(const struct pmci_batch *like, pmci_bench_body *empty,
                                   uint64_t iterations, struct pmci_own_costs *costs)
{
    const struct pmci_evictor warm = {NULL, 0};
    int is_cold = like->evictor->memory && like->pauses;
    const struct pmci_evictor *in_pauses = is_cold ? like->evictor : &warm;
    uint64_t pauses = is_cold ? 1 : (uint64_t)PMCI_EMPTY_PAUSES;

    pmci_run_empty(like->set, pmci_loop_of_pauses, pauses, in_pauses, costs->pause);
    pmci_run_empty(like->set, empty, pauses, in_pauses, costs->loop);
    for (unsigned i = 0; i <= PMC_MAX_EVENTS; i++)
        costs->pause[i] = (costs->pause[i] - costs->loop[i]) / (double)pauses;
    pmci_run_empty(like->set, empty, iterations, like->evictor, costs->loop);
    memcpy(costs->reads, costs->loop, sizeof costs->reads);
    if (iterations > 1)
        pmci_run_empty(like->set, empty, 1, like->evictor, costs->reads);
}

#endif
