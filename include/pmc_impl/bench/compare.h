/* A benchmark's ratio to its baseline. Samples that were taken in the same turn met the same state
 * of the machine, so each turn gives one ratio, and their median is reported. */
#ifndef PMCI_BENCH_COMPARE_H
#define PMCI_BENCH_COMPARE_H

#include "jobs.h"
#include "report.h"

enum {
    PMCI_FEWEST_TURNS = 6 /* of fewer, not even the least and the greatest give 95% */
};

/* What stands best for time; at least one event has opened. */
static unsigned pmci_event_to_compare(const struct pmci_passes *passes)
{
    unsigned best = 0;
    int best_rank = -1;

    for (unsigned i = 0; i < passes->event_count; i++) {
        const struct pmci_event *event = &passes->events[i];
        int is_cycles = event->role == PMCI_CYCLES || event->role == PMCI_SIM_ESTIMATED_CYCLES;
        int rank = event->source == PMCI_CLOCK ? 2 : is_cycles || pmci_event_is_time(event);

        if (!event->error && rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

/* Before its samples are sorted. */
static void pmci_job_note_turns(struct pmci_job *job, unsigned event)
{
    const struct pmci_case *test = job->test;
    const struct pmci_samples *samples = &test->results[event];

    job->turns = test->takes_turns && samples->size == test->samples ? samples->size : 0;
    for (unsigned i = 0; i < job->turns; i++)
        job->compared[i] = samples->values[i] / (double)(test->iterations * test->team.size);
}

/* How many of so many sorted values to leave out at each end, for an interval that holds their
 * true median in 95% of cases. Each is below that as often as a coin shows heads. */
static unsigned pmci_outside_interval(unsigned count)
{
    double chance = 1 / (double)(UINT32_C(1) << count);
    double below = chance;
    unsigned outside = 0;

    for (;; outside++) {
        chance = chance * (count - outside) / (outside + 1);
        below += chance;
        if (below > 0.025)
            return outside;
    }
}

static void pmci_job_compare_turns(struct pmci_job *job, struct pmci_comparison *comparison)
{
    unsigned count = job->turns;
    double ratios[PMCI_MOST_SAMPLES];

    for (unsigned i = 0; i < count; i++) {
        if (!(job->baseline->compared[i] > 0))
            return;
        ratios[i] = job->compared[i] / job->baseline->compared[i];
    }
    qsort(ratios, count, sizeof *ratios, pmci_sample_order);
    comparison->ratio = (ratios[(count - 1) / 2] + ratios[count / 2]) / 2;
    comparison->low = ratios[pmci_outside_interval(count)];
    comparison->high = ratios[count - 1 - pmci_outside_interval(count)];
    comparison->has_interval = 1;
}

static void pmci_job_compare(struct pmci_job *job, const struct pmci_passes *passes)
{
    const struct pmci_job *baseline = job->baseline;
    struct pmci_comparison *comparison = &job->facts.comparison;
    unsigned event = pmci_event_to_compare(passes);

    if (!baseline || !job->row.stats || !baseline->row.stats ||
        job->row.stats[event].status != PMC_EXACT ||
        baseline->row.stats[event].status != PMC_EXACT || baseline->row.stats[event].total == 0)
        return;
    comparison->baseline = baseline->entry->name;
    comparison->event = passes->events[event].name;
    comparison->ratio =
        pmci_per_operation(&job->row, event) / pmci_per_operation(&baseline->row, event);
    if (job->turns >= PMCI_FEWEST_TURNS && job->turns == baseline->turns)
        pmci_job_compare_turns(job, comparison);
}

#endif
