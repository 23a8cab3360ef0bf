/* A report as plain data, which both the header and the command fill in for the writers. */
#ifndef PMCI_FORMAT_REPORT_H
#define PMCI_FORMAT_REPORT_H

#include "../events/describe.h"
#include "../sys/rank.h"
#include "../sys/text.h"
#include "../tree/problem_kinds.h"
#include "../tree/stats.h"

/* The whole command, under `pmc run`. It is no region's parent, and includes pmc's own cost. */
#define PMCI_PROCESS_REGION "(process)"

#define PMCI_BAD_DETAILS "PMC_DETAILS is ignored: set it to 1 for distributions and overhead, or 0"

struct pmci_report_event {
    const char *name;
    const char *source;             /* NULL if the name is wrong */
    const char *read;               /* NULL if no thread has opened it */
    const char *reason;             /* why it is unavailable, or NULL */
    const char *encoding, *meaning; /* either may be NULL */
    double scale;                   /* a count times this is in `scale_unit`s; 0 if there is none */
    const char *scale_unit;         /* may be NULL */
    int matches_accesses;           /* as PMCI_MATCHES_ACCESSES */
    int is_time;
    int is_corrected; /* pmc's overhead has been subtracted from its totals */
};

/* factor * numerator / denominator, where those two are events. */
struct pmci_report_metric {
    char name[PMCI_NAME_SIZE + 32];
    char heading[PMCI_NAME_SIZE + 32];
    unsigned numerator, denominator;
    double factor;
    int is_share; /* of accesses that miss */
};

/* The least and the greatest total over repeated runs. */
struct pmci_spread {
    uint64_t runs, least, most;
    uint64_t low, high; /* the interval in which their median lies */
    int has_interval;
};

/* Whether a region's figures hold those of the regions that other threads entered under it. */
#define PMCI_THREADS_EXCLUDED "excluded"
#define PMCI_THREADS_INCLUDED "included"

enum {
    PMCI_MOST_FIGURES = 8
};

struct pmci_bench_figure {
    const char *name;
    double value;
};

struct pmci_comparison {
    const char *baseline, *event; /* NULL if there is none */
    double ratio, low, high;
    int has_interval;
};

/* What the runner knows of a benchmark, besides its events. */
struct pmci_bench_facts {
    uint64_t threads;
    int has_cpu_ns;
    double cpu_ns;                                       /* of one operation */
    struct pmci_bench_figure figures[PMCI_MOST_FIGURES]; /* its own */
    unsigned figure_count;
    struct pmci_comparison comparison;
};

struct pmci_row {
    const struct pmci_row *parent;
    const struct pmci_row *next_step; /* see pmci_first_step() */
    const char *name;
    unsigned depth; /* 0 at the top */
    uint64_t calls;
    uint64_t threads;                     /* that ended a call; 0 if it is not known */
    const char *other_threads;            /* one of the two above; NULL if there were none */
    uint64_t operations;                  /* in all calls together, if it is a benchmark; or 0 */
    uint64_t items, bytes;                /* in one operation, or 0 */
    const struct pmci_bench_facts *facts; /* may be NULL */
    const void *origin;                   /* for the report's `put_more` */
    const struct pmc_stats *stats;      /* by event; NULL if it is only a step in the paths below */
    const struct pmci_details *details; /* by event, or NULL */
    const struct pmci_spread *spreads;  /* by event, or NULL */
    const struct pmci_tally *tallies;   /* by event, if the histograms are to be written */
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
    const char *kind; /* a name from problem_kinds.h, or in a stored report, from a later release */
    const char *message;
    uint64_t count;
    int announced; /* stderr has had it as a notice */
};

struct pmci_report {
    char cpu[128], kernel[128];
    const char *architecture;
    char host[PMCI_HOST_SIZE];   /* only from the command, or with a rank */
    const char *rank;            /* in digits, if a launcher gave the process one; or NULL */
    const char *compiler, *libc; /* of the program; either may be NULL */
    const char *cache_model;     /* the simulator's, or NULL */
    uint64_t cache_sizes[3];     /* only from the benchmark runner; 0 if one is not known */
    struct pmci_report_event events[PMC_MAX_EVENTS];
    unsigned event_count;
    struct pmci_report_metric metrics[2 * PMC_MAX_EVENTS];
    unsigned metric_count;
    unsigned long threads; /* that had regions */
    unsigned long runs;    /* more than 1 if each value is the median of several */
    unsigned long ranks;   /* the reports that were added up, if the rows have their ranges */
    int are_ranks;         /* and each of them had a rank */
    int colour;
    int shows_details;             /* the table adds distributions and overhead */
    int is_brief;                  /* JSON has only what a gate needs */
    struct pmci_section *sections; /* all threads together, then each one under PMC_THREADS */
    size_t section_count;
    struct pmci_report_problem *problems;
    size_t problem_count;
    int is_of_suite;     /* its benchmarks are those of another library */
    int follows_notices; /* the reader has seen stderr, so announced problems are left out */
    /* The command's own JSON keys: a row's, or with NULL the report's. Each starts with a comma. */
    void (*put_more)(struct pmci_sink *sink, const struct pmci_report *report,
                     const struct pmci_row *row);
};

/* Only the benchmark runner and the command have operations, repeated runs and ranks. The writers
 * ask for them through these functions, so that other programs do not compile that part of each. */
#if defined(PMC_IMPLEMENTATION) && !defined(PMC_BENCH_MAIN)
#define PMCI_REPEATS_WORK 0
#else
#define PMCI_REPEATS_WORK 1
#endif

PMCI_INLINE int pmci_is_benchmark(const struct pmci_row *row)
{
    return PMCI_REPEATS_WORK && row->operations > 0;
}

PMCI_INLINE const struct pmci_bench_facts *pmci_facts_of_row(const struct pmci_row *row)
{
    return pmci_is_benchmark(row) ? row->facts : NULL;
}

/* NULL if the value comes from a single run. */
PMCI_INLINE const struct pmci_spread *pmci_spread_of(const struct pmci_row *row, unsigned event)
{
    int has_spread = PMCI_REPEATS_WORK && row->spreads && row->spreads[event].runs > 0;

    return has_spread ? &row->spreads[event] : NULL;
}

/* By enum pmci_read_method. */
static const char *const pmci_read_method_names[] = {NULL, "user", "syscall", "mixed"};

static const char *pmci_keep_unless_empty(struct pmci_arena *arena, const char *text)
{
    return text[0] ? pmci_arena_copy(arena, text) : NULL;
}

/* All but how it was read, and why it was not. */
static struct pmci_report_event pmci_report_event_of(const struct pmci_event *event, int simulated,
                                                     struct pmci_arena *arena)
{
    const char *const sources[] = {simulated ? "simulated" : "hardware", "software", "clock", NULL};
    struct pmci_report_event described;
    char text[PMCI_DESCRIPTION_SIZE];

    memset(&described, 0, sizeof described);
    described.name = event->name;
    described.source = sources[event->source];
    described.is_time = pmci_event_is_time(event);
    described.is_corrected = pmci_event_is_corrected(event);
    if (simulated) {
        described.matches_accesses = 1;
        described.is_corrected |= event->role == PMCI_SIM_ESTIMATED_CYCLES;
        if (pmci_event_simulated_as(event) != PMCI_SIM_NONE)
            described.meaning = pmci_simulated_meanings[event->role];
        return described;
    }
    described.matches_accesses = (event->traits & PMCI_MATCHES_ACCESSES) != 0;
    described.scale_unit = pmci_keep_unless_empty(arena, event->unit);
    if (event->scale < 1 || event->scale > 1 || event->unit[0])
        described.scale = event->scale;
    pmci_event_encoding(event, text);
    described.encoding = pmci_keep_unless_empty(arena, text);
    pmci_event_meaning(event, text);
    described.meaning = pmci_keep_unless_empty(arena, text);
    return described;
}

/* -1 if there is none. */
static inline int pmci_report_event_named(const struct pmci_report *report, const char *name)
{
    int i = (int)report->event_count - 1;

    while (i >= 0 && !pmci_same_name(report->events[i].name, name))
        i--;
    return i;
}

static int pmci_is_simulated(const struct pmci_report_event *event)
{
    return event->source && strcmp(event->source, "simulated") == 0;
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

/* The row's ancestor at `depth`, or the row itself. */
static inline const struct pmci_row *pmci_row_at_depth(const struct pmci_row *row, unsigned depth)
{
    while (row->depth > depth)
        row = row->parent;
    return row;
}

/* The top of the row's path. Until the next call, `next_step` leads from there down to the row.
 * That is the one field which a writer changes. */
static PMCI_NOINLINE const struct pmci_row *pmci_first_step(const struct pmci_row *row)
{
    for (; row->depth > 0; row = row->parent)
        ((struct pmci_row *)(uintptr_t)row->parent)->next_step = row;
    return row;
}

/* The whole numbers of a value, in the order that CSV has a column for each. */
static const struct {
    const char *name;
    size_t offset;
    int needs_samples, is_percentile;
} pmci_stats_fields[] = {
    {"total", offsetof(struct pmc_stats, total), 0, 0},
    {"self", offsetof(struct pmc_stats, self), 0, 0},
    {"min", offsetof(struct pmc_stats, min), 1, 0},
    {"p50", offsetof(struct pmc_stats, p50), 1, 1},
    {"p90", offsetof(struct pmc_stats, p90), 1, 1},
    {"p99", offsetof(struct pmc_stats, p99), 1, 1},
    {"max", offsetof(struct pmc_stats, max), 1, 0},
    {"overhead", offsetof(struct pmc_stats, overhead), 0, 0},
    {"raw", offsetof(struct pmc_stats, raw), 0, 0},
};

enum {
    PMCI_P999_FIELD =
        PMCI_LENGTH(pmci_stats_fields), /* stands for the one that is not among them */
    PMCI_CALLS_FOR_P999 = 1000          /* of fewer, it is the greatest */
};

/* Returns 0 if the field has no value. */
static PMCI_NOINLINE int pmci_stats_field(const struct pmci_row *row, unsigned event, size_t field,
                                          uint64_t *value)
{
    const struct pmci_details *details = row->details ? &row->details[event] : NULL;
    const struct pmc_stats *stats = &row->stats[event];

    if (field == PMCI_P999_FIELD) {
        int has_own = details && details->has_p999;

        *value = has_own ? details->p999 : stats->max;
        return pmci_has_value(stats) && stats->samples > 0 &&
               (has_own || row->calls < PMCI_CALLS_FOR_P999);
    }
    if (pmci_stats_fields[field].is_percentile && details && details->lacks_percentiles)
        return 0;
    memcpy(value, (const char *)stats + pmci_stats_fields[field].offset, sizeof *value);
    return pmci_has_value(stats) && (stats->samples > 0 || !pmci_stats_fields[field].needs_samples);
}

/* Among its threads, or its ranks. NULL if that is not known. */
static const struct pmci_range *pmci_range_of(const struct pmci_row *row, unsigned event,
                                              int of_ranks)
{
    const struct pmci_details *details = row->stats && row->details ? &row->details[event] : NULL;

    if (!details || !pmci_has_value(&row->stats[event]) || (of_ranks && !PMCI_REPEATS_WORK))
        return NULL;
    if (of_ranks)
        return details->ranks.count ? &details->ranks : NULL;
    return details->threads.count ? &details->threads : NULL;
}

static uint64_t pmci_range_mean(const struct pmci_range *range, const struct pmc_stats *stats)
{
    return (stats->total + range->count / 2) / range->count;
}

#endif
