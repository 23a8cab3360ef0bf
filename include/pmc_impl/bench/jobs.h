/* The program's benchmarks, and a job for each combination of a benchmark's parameters. */
#ifndef PMCI_BENCH_JOBS_H
#define PMCI_BENCH_JOBS_H

#include "../process/report_problems.h"
#include "case.h"

enum {
    PMCI_EXIT_FAILED = 1,
    PMCI_EXIT_USAGE = 2,
    PMCI_PARAMETERS = 4,
    PMCI_MOST_COMBINATIONS = 10000,
    PMCI_MOST_BENCH_THREADS = 1024
};

/* What a macro or a call of pmc_bench_add() has added. */
struct pmci_entry {
    const char *name, *baseline;
    pmci_bench_body *body, *empty;
    const struct pmc_fixture *fixture;
    void *data;
    void (*release)(void *data);
    struct pmci_entry *next;
};

struct pmci_job {
    const struct pmci_entry *entry;
    struct pmc_bench bench;
    const char *name;       /* its whole path */
    const char *variation;  /* the end of that, after the entry's name */
    uint64_t hash;          /* of its name */
    struct pmci_node *node; /* the path's last, for globs and for the simulator's profile */
    struct pmci_job *baseline;
    int is_chosen, is_baseline, has_run;
    const char *mistake;
    struct pmci_case *test; /* while it runs */
    struct pmci_row row;    /* with its figures, once it has */
    struct pmci_bench_facts facts;
    double compared[PMCI_MOST_SAMPLES]; /* one operation in each turn, if it took turns */
    unsigned turns;
    struct pmci_job *next;
};

static struct {
    struct pmci_benchmark *registered;
    struct pmci_arena arena;
    struct pmci_globs filter;
    struct pmci_node root;
    struct pmci_entry *entries;
    struct pmci_job *first, *last;
    int is_open; /* to pmc_bench_add() */
    int status;  /* not 0 once something has been refused */
} pmci_jobs;

static int pmci_runner_refuse(const char *subject, const char *message, int status)
{
    pmci_settings.quiet = 0;
    pmci_notice(subject, message);
    return status;
}

/* Only the first is told. */
static void pmci_jobs_refuse(const char *subject, const char *message)
{
    if (!pmci_jobs.status)
        pmci_jobs.status = pmci_runner_refuse(subject, message, PMCI_EXIT_FAILED);
}

/* The runner has nothing to report yet, and main() is its own. */
static void *pmci_jobs_needed(const void *memory)
{
    if (!memory)
        exit(pmci_runner_refuse(NULL, "out of memory", PMCI_EXIT_FAILED));
    return (void *)(uintptr_t)memory;
}

#define PMCI_JOBS_TAKE(type, count) \
    ((type *)pmci_jobs_needed(PMCI_TAKE(&pmci_jobs.arena, type, count)))

static const char *pmci_jobs_text(const char *pattern, const char *first, const char *second)
{
    const char *const parts[2] = {first, second};

    return (const char *)pmci_jobs_needed(pmci_fill_in(&pmci_jobs.arena, pattern, parts));
}

static void pmci_job_add_step(struct pmci_job *job, const char *name)
{
    struct pmci_node *node = PMCI_JOBS_TAKE(struct pmci_node, 1);

    node->name = name;
    node->parent = job->node ? job->node : &pmci_jobs.root;
    job->is_chosen |= pmci_globs_select(&pmci_jobs.filter, pmci_node_path(job->node, name));
    job->name = job->node ? pmci_jobs_text("\1/\2", job->name, name) : name;
    job->node = node;
}

static void pmci_job_add_number(struct pmci_job *job, const char *label, uint64_t number)
{
    char digits[24];

    (void)snprintf(digits, sizeof digits, "%llu", (unsigned long long)number);
    pmci_job_add_step(job, pmci_jobs_text("\1\2", label, digits));
}

static struct pmci_job *pmci_job_named(const char *name)
{
    uint64_t hash = pmci_hash(name);
    struct pmci_job *job = pmci_jobs.first;

    while (job && (job->hash != hash || strcmp(job->name, name) != 0))
        job = job->next;
    return job;
}

/* A value that one benchmark lists twice runs once. */
static void pmci_jobs_append(struct pmci_job *job)
{
    const struct pmci_job *other = pmci_job_named(job->name);

    if (other && other->entry != job->entry)
        pmci_jobs_refuse(job->name, "two benchmarks have this name; rename one");
    if (other)
        return;
    job->hash = pmci_hash(job->name);
    job->variation = job->name + strlen(job->entry->name);
    *(pmci_jobs.last ? &pmci_jobs.last->next : &pmci_jobs.first) = job;
    pmci_jobs.last = job;
}

/* Takes the value for the `*index`th of `*combinations`. The first list changes most slowly. */
static uint64_t pmci_values_pick(const struct pmc_values *values, size_t *index,
                                 size_t *combinations)
{
    size_t position;

    *combinations /= values->pmci.count;
    position = *index / *combinations;
    *index %= *combinations;
    return values->pmci.list[position];
}

static void pmci_jobs_add_combination(const struct pmci_entry *entry,
                                      const struct pmc_bench_options *options, size_t index,
                                      size_t combinations)
{
    struct pmci_job *job = PMCI_JOBS_TAKE(struct pmci_job, 1);
    uint64_t threads = 1;

    job->entry = entry;
    pmci_job_add_step(job, entry->name);
    for (unsigned i = 0; i < PMCI_PARAMETERS; i++) {
        if (options->parameters[i].pmci.count == 0)
            continue;
        job->bench.parameters[i] = pmci_values_pick(&options->parameters[i], &index, &combinations);
        pmci_job_add_number(job, "", job->bench.parameters[i]);
    }
    if (options->threads.pmci.count > 0) {
        threads = pmci_values_pick(&options->threads, &index, &combinations);
        pmci_job_add_number(job, "threads:", threads);
    }
    if (threads - 1 >= PMCI_MOST_BENCH_THREADS)
        pmci_jobs_refuse(entry->name, "it needs 1 to 1,024 threads");
    job->bench.size = (size_t)job->bench.parameters[0];
    job->bench.threads = (unsigned)threads;
    job->bench.data = entry->data;
    pmci_jobs_append(job);
}

/* 0 if a list is wrong. */
static size_t pmci_count_combinations(const struct pmc_bench_options *options)
{
    uint64_t combinations = 1;

    for (unsigned i = 0; i <= PMCI_PARAMETERS; i++) {
        size_t count =
            (i < PMCI_PARAMETERS ? &options->parameters[i] : &options->threads)->pmci.count;

        combinations *= count > PMCI_MAX_SIZES ? 0 : pmci_max(count, 1);
    }
    return (size_t)pmci_min(combinations, PMCI_MOST_COMBINATIONS + 1);
}

/* Returns NULL, or why it cannot be added. */
static const char *pmci_why_not_added(const char *name, pmci_bench_body *body,
                                      const struct pmc_bench_options *options)
{
    if (!pmci_jobs.is_open)
        return "pmc_bench_add() was called outside a block of PMC_BENCHMARKS; move it into one";
    if (!name || !name[0] || !body)
        return "pmc_bench_add() needs a name and a body";
    if (options->fixture && !options->fixture->set_up)
        return "its fixture needs a set_up()";
    if (pmci_count_combinations(options) == 0)
        return "it needs 1 to 256 sizes or values in a list; a range needs 0 < first <= last, and "
               "a factor of 2 or more";
    return pmci_count_combinations(options) > PMCI_MOST_COMBINATIONS
               ? "its parameters have more than 10,000 combinations"
               : NULL;
}

#ifdef __cplusplus
extern "C" {
#endif

void pmci_bench_register(struct pmci_benchmark *benchmark)
{
    struct pmci_benchmark **end = &pmci_jobs.registered;

    while (*end)
        end = &(*end)->next;
    *end = benchmark;
}

size_t pmci_bench_range(uint64_t *out, uint64_t first, uint64_t last, uint64_t factor)
{
    size_t count = 0;

    if (first == 0 || first > last || factor < 2)
        return 0;
    while (first < last) {
        out[count++] = first;
        first = first > last / factor ? last : first * factor;
    }
    out[count] = last;
    return count + 1;
}

void pmci_bench_add(const char *name, pmci_bench_body *run, pmci_bench_body *empty,
                    const struct pmc_bench_options *options, void (*release)(void *data))
{
    static struct pmc_bench_options none;
    const struct pmc_bench_options *given = options ? options : &none;
    const char *why = pmci_why_not_added(name, run, given);
    size_t combinations = why ? 0 : pmci_count_combinations(given);
    struct pmci_entry *entry = PMCI_JOBS_TAKE(struct pmci_entry, 1);

    if (why)
        pmci_jobs_refuse(name, why);
    entry->name = pmci_jobs_text("\1", name ? name : "", "");
    entry->baseline = given->baseline ? pmci_jobs_text("\1", given->baseline, "") : NULL;
    entry->body = run;
    entry->empty = empty;
    entry->fixture = given->fixture;
    entry->data = given->data;
    entry->release = release;
    entry->next = pmci_jobs.entries;
    pmci_jobs.entries = entry;
    for (size_t i = 0; i < combinations && !pmci_jobs.status; i++)
        pmci_jobs_add_combination(entry, given, i, combinations);
}

#ifdef __cplusplus
}
#endif

static void pmci_jobs_add_registered(const struct pmci_benchmark *benchmark)
{
    struct pmc_bench_options options;
    struct pmc_values *sizes = &options.parameters[0];

    memset(&options, 0, sizeof options);
    sizes->pmci.count = benchmark->sizes ? benchmark->sizes(sizes->pmci.list) : 0;
    if (benchmark->sizes && sizes->pmci.count == 0)
        sizes->pmci.count = SIZE_MAX;
    pmci_bench_add(benchmark->name, benchmark->run, benchmark->empty, &options, NULL);
}

static int pmci_jobs_have_entry(const char *name)
{
    const struct pmci_entry *entry = pmci_jobs.entries;

    while (entry && strcmp(entry->name, name) != 0)
        entry = entry->next;
    return entry != NULL;
}

/* It is that benchmark's job with the same parameters, or its only one if it has none. `for_all`
 * may be NULL. */
static void pmci_job_find_baseline(struct pmci_job *job, const char *for_all)
{
    const char *name = for_all ? for_all : job->entry->baseline;
    struct pmci_job *baseline =
        name ? pmci_job_named(pmci_jobs_text("\1\2", name, job->variation)) : NULL;

    baseline = baseline || !name ? baseline : pmci_job_named(name);
    if (name && !baseline && !pmci_jobs_have_entry(name))
        pmci_jobs_refuse(name, "this baseline is no benchmark's name; see --list");
    if (!baseline || baseline == job || !baseline->is_chosen || !job->is_chosen)
        return;
    job->baseline = baseline;
    baseline->is_baseline = 1;
}

static void pmci_jobs_drop_unchosen(void)
{
    for (struct pmci_job **link = &pmci_jobs.first; *link;) {
        if ((*link)->is_baseline && (*link)->baseline)
            pmci_jobs_refuse((*link)->name,
                             "this is a baseline, and has one; compare all with one");
        if ((*link)->is_chosen)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
}

/* Either may be NULL. Returns 0, or after saying why, the status to exit with. */
static int pmci_jobs_choose(const char *filter, const char *baseline)
{
    if (pmci_globs_parse(&pmci_jobs.filter, filter ? filter : "") < 0)
        return pmci_runner_refuse("--filter", "it is too long; use wider globs", PMCI_EXIT_USAGE);
    pmci_jobs.is_open = 1;
    for (const struct pmci_benchmark *each = pmci_jobs.registered; each; each = each->next) {
        if (each->run)
            pmci_jobs_add_registered(each);
        else
            ((const struct pmci_bench_block *)(const void *)each)->add();
    }
    pmci_jobs.is_open = 0;
    for (struct pmci_job *job = pmci_jobs.first; job; job = job->next)
        pmci_job_find_baseline(job, baseline);
    pmci_jobs_drop_unchosen();
    for (unsigned i = 0; !pmci_jobs.status && i < pmci_jobs.filter.size; i++) {
        if (!pmci_jobs.filter.matched[i])
            return pmci_runner_refuse(pmci_jobs.filter.list[i],
                                      "this matches no benchmark; see --list", PMCI_EXIT_USAGE);
    }
    if (!pmci_jobs.entries)
        pmci_jobs_refuse(NULL, "this program has no PMC_BENCH");
    return pmci_jobs.status;
}

static void pmci_jobs_release(void)
{
    for (const struct pmci_entry *entry = pmci_jobs.entries; entry; entry = entry->next) {
        if (entry->release)
            entry->release(entry->data);
    }
}

#endif
