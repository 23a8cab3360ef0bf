/* A report as plain data. The writers know nothing else. */
#ifndef PMCI_REPORT_H
#define PMCI_REPORT_H

#include "events.h"
#include "tally.h"
#include "text.h"

struct pmci_report_event {
    const char *name;
    const char *source; /* NULL if the name is wrong */
    const char *read;   /* NULL if no thread has opened it */
    const char *reason; /* why it is unavailable, or NULL */
    int is_time;
    int is_corrected; /* pmc's overhead has been subtracted from its totals */
};

/* factor * numerator / denominator, where those two are events. */
struct pmci_report_metric {
    char name[96];
    unsigned numerator, denominator;
    double factor;
};

/* The least and the greatest total over repeated runs. */
struct pmci_spread {
    uint64_t runs, least, most;
};

struct pmci_row {
    const struct pmci_row *parent;
    const char *name;
    unsigned depth; /* 0 at the top */
    uint64_t calls;
    const struct pmc_stats *stats;     /* by event; NULL if it is only a step in the paths below */
    const struct pmci_spread *spreads; /* by event, or NULL */
    const struct pmci_tally *tallies;  /* by event, if the histograms are to be written */
};

/* Rows come parent first, and siblings in the byte order of their names. */
struct pmci_section {
    const char *thread_name; /* NULL for all threads together */
    unsigned long thread;
    long thread_id;
    struct pmci_row *rows;
    size_t size;
};

struct pmci_report_problem {
    const char *kind, *message;
    uint64_t count;
    int announced; /* stderr has had it as a notice */
};

struct pmci_report {
    char cpu[128], kernel[128];
    const char *architecture;
    const char *cache_model; /* the simulator's, or NULL */
    struct pmci_report_event events[PMC_MAX_EVENTS];
    unsigned event_count;
    struct pmci_report_metric metrics[8];
    unsigned metric_count;
    unsigned long threads; /* that had regions */
    unsigned long runs;    /* more than 1 if each value is the median of several */
    int colour;
    struct pmci_section *sections; /* all threads together, then each one under PMC_THREADS */
    size_t section_count;
    struct pmci_report_problem *problems;
    size_t problem_count;
    int follows_notices; /* the reader has seen stderr, so announced problems are left out */
};

/* All but how it was read, and why it was not. */
static struct pmci_report_event pmci_report_event_of(const struct pmci_event *event, int simulated)
{
    const char *const sources[] = {simulated ? "simulated" : "hardware", "software", "clock", NULL};
    struct pmci_report_event described = {
        event->name, sources[event->source],    NULL,
        NULL,        pmci_event_is_time(event), pmci_event_is_instructions(event)};

    return described;
}

/* -1 if there is none. */
static inline int pmci_report_event_named(const struct pmci_report *report, const char *name)
{
    int i = (int)report->event_count - 1;

    while (i >= 0 && !pmci_equal_ignoring_case(report->events[i].name, name))
        i--;
    return i;
}

static int pmci_is_simulated(const struct pmci_report_event *event)
{
    return event->source && strcmp(event->source, "simulated") == 0;
}

/* The first of the report's events that is this one under any name, or else event_count. */
static unsigned pmci_report_find_event(const struct pmci_report *report, const char *name)
{
    struct pmci_event wanted;
    struct pmci_event event;
    unsigned i = 0;

    pmci_event_parse(&wanted, name, strlen(name));
    for (; i < report->event_count; i++) {
        pmci_event_parse(&event, report->events[i].name, strlen(report->events[i].name));
        if (pmci_event_is(&event, wanted.type, wanted.config))
            break;
    }
    return i;
}

/* Adds the ratios whose events are both in the report. */
static void pmci_report_add_metrics(struct pmci_report *report)
{
    static const char *const misses[] = {"cache-misses", "branch-misses", "l1d-misses",
                                         "l1i-misses",   "l2-misses",     "llc-misses",
                                         "dtlb-misses"};
    unsigned instructions = pmci_report_find_event(report, "instructions");
    struct pmci_report_metric ipc = {"ipc", instructions, pmci_report_find_event(report, "cycles"),
                                     1};

    if (instructions == report->event_count)
        return;
    if (ipc.denominator < report->event_count)
        report->metrics[report->metric_count++] = ipc;
    for (size_t i = 0; i < PMCI_LENGTH(misses); i++) {
        struct pmci_report_metric rate = {"", pmci_report_find_event(report, misses[i]),
                                          instructions, 1000};

        pmci_append(rate.name, sizeof rate.name, misses[i]);
        pmci_append(rate.name, sizeof rate.name, "-per-1k-instructions");
        if (rate.numerator < report->event_count)
            report->metrics[report->metric_count++] = rate;
    }
}

static const char *pmci_status_name(enum pmc_status status)
{
    static const char *const names[] = {"exact", "scaled", "not-counted", "unavailable"};

    return names[status];
}

static int pmci_has_value(const struct pmc_stats *stats)
{
    return stats->status <= PMC_SCALED;
}

static double pmci_net_total(const struct pmci_report *report, const struct pmci_row *row,
                             unsigned event)
{
    const struct pmc_stats *stats = &row->stats[event];
    uint64_t overhead = report->events[event].is_corrected ? 0 : stats->overhead;

    return (double)(stats->total - pmci_min(overhead, stats->total));
}

/* Both sides are net of pmc's overhead. The status is the worse of the two inputs'. */
static enum pmc_status pmci_metric_value(const struct pmci_report *report,
                                         const struct pmci_row *row, unsigned index, double *value)
{
    const struct pmci_report_metric *metric = &report->metrics[index];
    enum pmc_status above = row->stats[metric->numerator].status;
    enum pmc_status below = row->stats[metric->denominator].status;
    enum pmc_status status = above > below ? above : below;
    double denominator = pmci_net_total(report, row, metric->denominator);

    *value = 0;
    if (status > PMC_SCALED)
        return status;
    if (denominator <= 0)
        return PMC_NOT_COUNTED;
    *value = metric->factor * pmci_net_total(report, row, metric->numerator) / denominator;
    return status;
}

/* The row's ancestor at `depth`, or the row itself. */
static const struct pmci_row *pmci_row_at_depth(const struct pmci_row *row, unsigned depth)
{
    while (row->depth > depth)
        row = row->parent;
    return row;
}

/* The whole numbers of a value, in the order that JSON and CSV list them. */
static const struct {
    const char *name;
    size_t offset;
    int needs_samples;
} pmci_stats_fields[] = {
    {"total", offsetof(struct pmc_stats, total), 0},
    {"self", offsetof(struct pmc_stats, self), 0},
    {"min", offsetof(struct pmc_stats, min), 1},
    {"p50", offsetof(struct pmc_stats, p50), 1},
    {"p90", offsetof(struct pmc_stats, p90), 1},
    {"p99", offsetof(struct pmc_stats, p99), 1},
    {"max", offsetof(struct pmc_stats, max), 1},
    {"overhead", offsetof(struct pmc_stats, overhead), 0},
    {"raw", offsetof(struct pmc_stats, raw), 0},
};

/* Returns 0 if the field has no value. */
static int pmci_stats_field(const struct pmc_stats *stats, size_t field, uint64_t *value)
{
    memcpy(value, (const char *)stats + pmci_stats_fields[field].offset, sizeof *value);
    return pmci_has_value(stats) && (stats->samples > 0 || !pmci_stats_fields[field].needs_samples);
}

#endif
