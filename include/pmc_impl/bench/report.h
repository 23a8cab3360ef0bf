/* From a benchmark's samples to a row of an ordinary report, with the warnings that it deserves. */
#ifndef PMCI_BENCH_REPORT_H
#define PMCI_BENCH_REPORT_H

#include "../format/machine.h"
#include "../format/metrics.h"
#include "../process/report_problems.h"
#include "case.h"

#define PMCI_UNSTABLE_SPREAD 0.1

static int pmci_sample_order(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;

    return (a > b) - (a < b);
}

static uint64_t pmci_sample_at(const struct pmci_samples *samples, unsigned percent)
{
    return pmci_rounded(samples->values[(samples->size - 1) * percent / 100]);
}

/* A call is a batch. The total is that of as many median batches, so that total / operations is
 * the median of one operation. */
static struct pmc_stats pmci_samples_summarise(struct pmci_samples *samples, uint64_t calls)
{
    struct pmc_stats stats = pmci_stats_withheld(calls, PMC_EXACT, NULL);

    qsort(samples->values, samples->size, sizeof samples->values[0], pmci_sample_order);
    stats.samples = samples->size;
    stats.coverage = 1;
    if (samples->size > 0) {
        stats.min = pmci_sample_at(samples, 0);
        stats.p50 = pmci_sample_at(samples, 50);
        stats.p90 = pmci_sample_at(samples, 90);
        stats.p99 = stats.max = pmci_sample_at(samples, 100);
    } else {
        stats.status = samples->worst.status;
        stats.reason = samples->worst.reason;
        stats.coverage = samples->worst.coverage;
    }
    stats.raw = stats.self = stats.total =
        (samples->size ? stats.p50 : samples->worst.value) * calls;
    return stats;
}

/* Where counts repeat, a costly batch is no accident but amortised work, which a gate must see. */
static void pmci_samples_add_up(const struct pmci_samples *samples, struct pmc_stats *stats)
{
    double sum = 0.5;

    for (unsigned i = 0; i < samples->size; i++)
        sum += samples->values[i];
    stats->raw = stats->self = stats->total = (uint64_t)sum;
}

static void pmci_samples_tally(const struct pmci_samples *samples, struct pmci_tally *tally,
                               struct pmci_arena *arena)
{
    struct pmci_tally_extra extra;

    memset(&extra, 0, sizeof extra);
    pmci_tally_clear(tally, &extra);
    for (unsigned i = 0; i < samples->size; i++) {
        uint64_t value = pmci_rounded(samples->values[i]);

        if (pmci_tally_widen(tally, &extra, arena, value, value))
            pmci_tally_sample(tally, value);
    }
}

/* Returns 0 if memory has run out. */
static int pmci_case_fill_row(struct pmci_case *test, struct pmci_row *row,
                              struct pmci_arena *arena)
{
    unsigned events = test->passes->event_count;
    struct pmc_stats *stats = PMCI_TAKE(arena, struct pmc_stats, events);
    struct pmci_tally *tallies = PMCI_TAKE(arena, struct pmci_tally, events);

    if (!stats || !tallies)
        return 0;
    for (unsigned i = 0; i < events; i++) {
        stats[i] = pmci_samples_summarise(&test->results[i], test->samples);
        pmci_samples_tally(&test->results[i], &tallies[i], arena);
        if (test->options->is_gated && test->results[i].size == test->samples &&
            (pmci_sys_is_simulated() || pmci_event_is_corrected(&test->passes->events[i])))
            pmci_samples_add_up(&test->results[i], &stats[i]);
    }
    row->calls = test->samples;
    row->operations = test->iterations * test->samples * test->team.size;
    row->items = test->members->batch.bench.items;
    row->bytes = test->members->batch.bench.bytes;
    row->stats = stats;
    row->tallies = pmci_settings.reports_to_command ? tallies : NULL;
    return 1;
}

/* Returns 0 if memory has run out. */
static int pmci_case_fill_facts(struct pmci_case *test, struct pmci_bench_facts *facts,
                                struct pmci_arena *arena)
{
    const struct pmci_batch *batch = &test->members->batch;
    struct pmci_samples *cpu = &test->results[test->passes->event_count];
    int has_memory = 1;

    facts->threads = test->team.size;
    facts->has_cpu_ns = cpu->size > 0;
    facts->cpu_ns =
        (double)pmci_samples_summarise(cpu, 1).p50 / (double)(test->iterations * test->team.size);
    for (; facts->figure_count < batch->figure_count; facts->figure_count++) {
        const struct pmci_own_figure *from = &batch->figures[facts->figure_count];
        struct pmci_bench_figure *to = &facts->figures[facts->figure_count];
        double growth = (double)test->growths[facts->figure_count];

        to->name = pmci_arena_copy(arena, from->name);
        to->value = from->variable ? growth / (double)test->operations : from->value;
        has_memory &= to->name != NULL;
    }
    return has_memory;
}

/* Instructions show for sure whether the body is empty. Time is only a hint, as a short body can
 * overlap with the loop. */
static int pmci_case_seems_empty(const struct pmci_case *test, const struct pmci_row *row)
{
    int seems_empty = 0;

    for (unsigned i = 0; i < test->passes->event_count; i++) {
        const struct pmci_event *event = &test->passes->events[i];

        if (row->stats[i].samples && pmci_event_is_corrected(event))
            return 2 * row->stats[i].total < row->operations;
        if (row->stats[i].samples && event->source == PMCI_CLOCK)
            seems_empty =
                (double)row->stats[i].min < 1.25 * test->results[i].empty_loop * test->team.size;
    }
    return seems_empty;
}

/* Misses are few enough to vary by chance, so only the main events are held to this. */
static const char *pmci_case_unstable_event(const struct pmci_case *test,
                                            const struct pmci_row *row)
{
    for (unsigned i = 0; i < test->passes->event_count; i++) {
        const struct pmci_event *event = &test->passes->events[i];
        struct pmc_stats stats = row->stats[i];

        if (pmci_event_is_corrected(event))
            stats.p90 = stats.max; /* no disturbance adds instructions */
        if ((event->source == PMCI_CLOCK || event->role == PMCI_CYCLES ||
             pmci_event_is_corrected(event)) &&
            pmci_relative_spread(&stats) > PMCI_UNSTABLE_SPREAD)
            return event->name;
    }
    return NULL;
}

static void pmci_bench_warn(struct pmci_report *report, struct pmci_arena *arena,
                            enum pmci_problem_kind kind, const char *pattern, const char *name,
                            const char *detail)
{
    const char *const parts[2] = {name, detail};

    pmci_report_add_problem(report, kind, pmci_fill_in(arena, pattern, parts), 1, 0);
}

/* The percentage of its time that it was on a CPU, if that is far from all; or else 100. */
static unsigned pmci_case_share_on_cpu(const struct pmci_case *test, const struct pmci_row *row)
{
    const double least_gap_ns = 10000; /* in a batch; the two clocks are read apart */

    for (unsigned i = 0; row->facts->has_cpu_ns && i < test->passes->event_count; i++) {
        double ns = pmci_per_operation(row, i);
        double gap = ns - row->facts->cpu_ns;

        if (test->passes->events[i].source == PMCI_CLOCK && gap > ns / 10 &&
            gap * (double)test->iterations > least_gap_ns)
            return (unsigned)(100 * row->facts->cpu_ns / ns);
    }
    return 100;
}

/* Returns whether that explains a time that varies. */
static int pmci_case_warn_of_other_work(const struct pmci_case *test, const struct pmci_row *row,
                                        const char *name, struct pmci_report *report,
                                        struct pmci_arena *arena)
{
    unsigned on_cpu = pmci_case_share_on_cpu(test, row);
    char digits[24];

    (void)snprintf(digits, sizeof digits, "%u", on_cpu);
    if (test->team.size == 1 && test->effort.of_others > test->effort.own / 100)
        pmci_bench_warn(report, arena, PMCI_OTHER_THREADS_WORKED,
                        "other threads worked while \1 ran, and their work is not counted, but for "
                        "the wall time that it waited; to count it, give it `threads` instead",
                        name, "");
    else if (on_cpu < 100)
        pmci_bench_warn(report, arena, PMCI_OFF_CPU_BENCHMARK,
                        "\1 had a CPU for only \2% of its time: it waits, or the machine is busy",
                        name, digits);
    return on_cpu < 100;
}

/* The cure is told once. */
static const char *pmci_unstable_pattern(const struct pmci_report *report)
{
    for (size_t i = 0; i < report->problem_count; i++) {
        if (strstr(report->problems[i].message, "; quiet the machine"))
            return "\1 is unstable too, in its \2";
    }
    return "\1 is unstable: its \2 varies by over 10%; quiet the machine, and give each iteration "
           "the same work or raise --iterations";
}

/* Adds at most two problems. */
static void pmci_case_warn(const struct pmci_case *test, const struct pmci_row *row,
                           const char *name, struct pmci_report *report, struct pmci_arena *arena)
{
    const char *unstable = pmci_case_unstable_event(test, row);

    if (pmci_case_warn_of_other_work(test, row, name, report, arena) && unstable &&
        pmci_same_name(unstable, "time"))
        unstable = NULL;
    if (pmci_case_seems_empty(test, row))
        pmci_bench_warn(report, arena, PMCI_EMPTY_BENCHMARK,
                        "\1 costs about as much as an empty loop; if its work was optimised away, "
                        "pass the result to PMC_KEEP, and its inputs to PMC_OPAQUE",
                        name, "");
    else if (test->samples < 3)
        pmci_bench_warn(report, arena, PMCI_UNSTABLE_BENCHMARK,
                        "\1 is too slow for three samples; raise --max-time", name, "");
    else if (unstable)
        pmci_bench_warn(report, arena, PMCI_UNSTABLE_BENCHMARK, pmci_unstable_pattern(report), name,
                        unstable);
}

/* Its sections and problems have their room, and are empty. */
static void pmci_bench_describe(struct pmci_report *report, const struct pmci_passes *passes,
                                struct pmci_arena *arena)
{
    pmci_describe_machine(report);
    pmci_describe_toolchain(report, arena);
    report->threads = 1;
    for (int level = PMC_L1; level <= PMC_LLC; level++)
        report->cache_sizes[level - PMC_L1] = pmci_cache_size((enum pmc_cache)level);
    report->event_count = passes->event_count;
    for (unsigned i = 0; i < passes->event_count; i++) {
        const struct pmci_event *event = &passes->events[i];
        unsigned read_methods = event->source == PMCI_HARDWARE
                                    ? passes->sets[passes->pass_of[i]].read_methods
                                : event->source == PMCI_CLOCK ? (unsigned)PMCI_BY_PAGE
                                                              : (unsigned)PMCI_BY_SYSCALL;

        report->events[i] = pmci_report_event_of(event, pmci_sys_is_simulated(), arena);
        report->events[i].read = pmci_read_method_names[event->error ? 0 : read_methods];
        report->events[i].reason = event->reason;
    }
    pmci_report_add_metrics(report);
}

#endif
