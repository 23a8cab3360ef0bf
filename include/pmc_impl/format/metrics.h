/* The ratios that a report's events allow. They go by names, so a stored report has them too. */
#ifndef PMCI_FORMAT_METRICS_H
#define PMCI_FORMAT_METRICS_H

#include "../events/names.h"
#include "report.h"

struct pmci_name_facts {
    unsigned role;
    uint64_t levels; /* as the attr's flags */
    int counts_misses;
};

static const struct pmci_miss_role {
    unsigned misses, accesses;
    const char *ratio;
} pmci_miss_roles[] = {
    {PMCI_SIM_BRANCH_MISSES, PMCI_SIM_BRANCHES, "branch-miss-ratio"},
    {PMCI_SIM_L1D_MISSES, PMCI_SIM_L1D_ACCESSES, "l1d-miss-ratio"},
    {PMCI_SIM_L1I_MISSES, PMCI_SIM_L1I_ACCESSES, "l1i-miss-ratio"},
    {PMCI_SIM_L2_MISSES, PMCI_SIM_L2_ACCESSES, "l2-miss-ratio"},
    {PMCI_SIM_LLC_MISSES, PMCI_SIM_LLC_ACCESSES, "llc-miss-ratio"},
    {PMCI_CACHE_MISSES, PMCI_CACHE_REFERENCES, "cache-miss-ratio"},
};

/* NULL unless the role counts misses, and another their accesses. */
static const struct pmci_miss_role *pmci_accesses_of(unsigned role)
{
    for (size_t i = 0; i < PMCI_LENGTH(pmci_miss_roles); i++) {
        if (pmci_miss_roles[i].misses == role)
            return &pmci_miss_roles[i];
    }
    return NULL;
}

static struct pmci_name_facts pmci_facts_of(const char *text)
{
    struct pmci_name_facts facts = {PMCI_NO_ROLE, 0, 0};
    char base[PMCI_NAME_SIZE];
    const char *modifiers = pmci_name_split(text, base);
    const char *spelling;
    const struct pmci_name *name = pmci_name_find(base, &spelling);

    facts.levels = pmci_modifiers_apply(modifiers, PMCI_USER_ONLY) & PMCI_LEVEL_FLAGS;
    if (name) {
        facts.role = name->role;
        facts.counts_misses = pmci_accesses_of(name->role) || name->role == PMCI_SIM_DTLB_MISSES;
    } else {
        facts.counts_misses = pmci_cache_name_parse(base) >= PMCI_CACHE_CONFIG(0, 0, 1);
    }
    return facts;
}

/* Adds the metric if an event of that role counts at the same levels as its numerator. */
static PMCI_NOINLINE void pmci_metric_add(struct pmci_report *report,
                                          const struct pmci_name_facts *facts,
                                          struct pmci_report_metric metric,
                                          unsigned denominator_role)
{
    for (unsigned i = 0; i < report->metric_count; i++) {
        if (strcmp(report->metrics[i].name, metric.name) == 0)
            return;
    }
    for (metric.denominator = 0; metric.denominator < report->event_count; metric.denominator++) {
        if (facts[metric.denominator].role == denominator_role &&
            facts[metric.denominator].levels == facts[metric.numerator].levels) {
            report->metrics[report->metric_count++] = metric;
            return;
        }
    }
}

/* Its name and its heading are each made of two parts. */
static struct pmci_report_metric pmci_metric_named(unsigned numerator, const char *name,
                                                   const char *name_end, const char *heading,
                                                   const char *heading_end)
{
    struct pmci_report_metric metric = {"", "", numerator, 0, 1, 0};

    pmci_append(metric.name, sizeof metric.name, name);
    pmci_append(metric.name, sizeof metric.name, name_end);
    pmci_append(metric.heading, sizeof metric.heading, heading);
    pmci_append(metric.heading, sizeof metric.heading, heading_end);
    return metric;
}

static void pmci_add_metrics_of(struct pmci_report *report, const struct pmci_name_facts *facts,
                                unsigned event)
{
    const char *name = report->events[event].name;
    char base[PMCI_NAME_SIZE];
    const char *levels = facts[event].levels == PMCI_USER_ONLY ? "" : pmci_name_split(name, base);
    const struct pmci_miss_role *pair = pmci_accesses_of(facts[event].role);
    struct pmci_report_metric metric;

    if (facts[event].role == PMCI_SIM_INSTRUCTIONS)
        pmci_metric_add(report, facts, pmci_metric_named(event, "ipc", levels, "IPC", levels),
                        PMCI_CYCLES);
    if (facts[event].counts_misses) {
        metric = pmci_metric_named(event, name, "-per-1k-instructions", name, "/1k instr");
        metric.factor = 1000;
        pmci_metric_add(report, facts, metric, PMCI_SIM_INSTRUCTIONS);
    }
    if (pair) {
        metric = pmci_metric_named(event, pair->ratio, levels, pair->ratio, levels);
        metric.is_share = 1;
        pmci_metric_add(report, facts, metric, pair->accesses);
    }
}

/* Lists the ratios whose events are both in the report. */
static void pmci_report_add_metrics(struct pmci_report *report)
{
    struct pmci_name_facts facts[PMC_MAX_EVENTS];

    report->metric_count = 0;
    for (unsigned i = 0; i < report->event_count; i++)
        facts[i] = pmci_facts_of(report->events[i].name);
    for (unsigned i = 0; i < report->event_count; i++)
        pmci_add_metrics_of(report, facts, i);
}

static double pmci_net_total(const struct pmci_report *report, const struct pmci_row *row,
                             unsigned event)
{
    const struct pmc_stats *stats = &row->stats[event];
    uint64_t overhead = report->events[event].is_corrected ? 0 : stats->overhead;

    return (double)(stats->total - pmci_min(overhead, stats->total));
}

/* What is left is then the difference of two estimates. */
static int pmci_is_mostly_overhead(const struct pmci_report *report, const struct pmci_row *row,
                                   unsigned event)
{
    return row->stats[event].status == PMC_SCALED &&
           2 * pmci_net_total(report, row, event) < (double)row->stats[event].total;
}

static double pmci_per_operation(const struct pmci_row *row, unsigned event)
{
    return (double)row->stats[event].total / (double)row->operations;
}

/* Negative unless the report has an exact value under that name. */
static double pmci_per_operation_of(const struct pmci_report *report, const struct pmci_row *row,
                                    const char *name)
{
    int event = pmci_report_event_named(report, name);

    return event >= 0 && row->stats[event].status == PMC_EXACT
               ? pmci_per_operation(row, (unsigned)event)
               : -1;
}

/* On all its threads together; 0 if its time is not known. */
static inline double pmci_operations_in_a_second(const struct pmci_report *report,
                                                 const struct pmci_row *row)
{
    double ns = pmci_per_operation_of(report, row, "time");

    return ns > 0 ? 1e9 / ns * (double)(row->facts ? row->facts->threads : 1) : 0;
}

/* From a benchmark's least batch to its 90th percentile, as a share of the median. */
static double pmci_relative_spread(const struct pmc_stats *stats)
{
    return stats->samples && stats->p50 ? (double)(stats->p90 - stats->min) / (double)stats->p50
                                        : 0;
}

struct pmci_ratio {
    enum pmc_status status;
    double value;
    const char *reason; /* unless it is exact */
};

/* Both sides are net of pmc's overhead. The status is the worse of the two inputs'. */
static struct pmci_ratio pmci_metric_value(const struct pmci_report *report,
                                           const struct pmci_row *row, unsigned index)
{
    static const char *const reasons[] = {NULL, "one of its events is scaled",
                                          "one of its events was not counted",
                                          "one of its events is unavailable"};
    const struct pmci_report_metric *metric = &report->metrics[index];
    enum pmc_status above = row->stats[metric->numerator].status;
    enum pmc_status below = row->stats[metric->denominator].status;
    struct pmci_ratio ratio = {above > below ? above : below, 0, NULL};
    double denominator = pmci_net_total(report, row, metric->denominator);

    ratio.reason = reasons[ratio.status];
    if (ratio.status > PMC_SCALED)
        return ratio;
    if (metric->is_share && !report->events[metric->numerator].matches_accesses) {
        ratio.status = PMC_UNAVAILABLE;
        ratio.reason = "its two events are not known to count the same requests on this CPU";
    } else if (pmci_is_mostly_overhead(report, row, metric->numerator) ||
               pmci_is_mostly_overhead(report, row, metric->denominator)) {
        ratio.status = PMC_NOT_COUNTED;
        ratio.reason = "one of its events is scaled, and mostly pmc's own; measure a longer region";
    } else if (denominator <= 0) {
        ratio.status = PMC_NOT_COUNTED;
        ratio.reason = "its denominator is 0, once pmc's own share is taken off";
    } else {
        ratio.value = metric->factor * pmci_net_total(report, row, metric->numerator) / denominator;
    }
    return ratio;
}

#endif
