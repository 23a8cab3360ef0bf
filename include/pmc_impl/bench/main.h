/* The benchmark runner, compiled once under PMC_BENCH_MAIN: the list of benchmarks, and main(). */
#ifndef PMCI_BENCH_MAIN_H
#define PMCI_BENCH_MAIN_H

#include "../format/write_google.h"
#include "../process/api.h"
#include "options.h"
#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

static struct pmci_benchmark *pmci_benchmarks;

void pmci_bench_register(struct pmci_benchmark *benchmark)
{
    struct pmci_benchmark **end = &pmci_benchmarks;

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

size_t pmc_cache_size(enum pmc_cache level)
{
    return level >= PMC_L1 && level <= PMC_LLC ? (size_t)pmci_cache_size(level) : 0;
}

#ifdef __cplusplus
}
#endif

enum {
    PMCI_EXIT_FAILED = 1,
    PMCI_EXIT_USAGE = 2
};

/* One benchmark at one size. The nodes are its path, for globs and for the simulator's profile. */
struct pmci_job {
    const struct pmci_benchmark *benchmark;
    uint64_t size;
    char size_text[24];
    const char *name;
    struct pmci_node outer, inner, *node;
    struct pmci_job *next;
};

static struct {
    struct pmci_bench_command command;
    struct pmci_arena arena;
    struct pmci_globs filter;
    const char *old_batches; /* from a gate, or NULL */
    struct pmci_node root;
    struct pmci_job *jobs, **end;
    size_t job_count;
    struct pmci_passes passes;
    struct pmci_case test;
    struct pmci_report report;
    struct pmci_section section;
} pmci_runner;

static int pmci_runner_refuse(const char *subject, const char *message, int status)
{
    pmci_settings.quiet = 0;
    pmci_notice(subject, message);
    return status;
}

/* Returns 0 if memory has run out. */
static int pmci_runner_add_job(const struct pmci_benchmark *benchmark, uint64_t size)
{
    struct pmci_job *job = PMCI_TAKE(&pmci_runner.arena, struct pmci_job, 1);
    const char *parts[2] = {benchmark->name, ""};
    int is_chosen;

    if (!job)
        return 0;
    job->benchmark = benchmark;
    job->size = size;
    job->outer.name = benchmark->name;
    job->outer.parent = &pmci_runner.root;
    job->inner.name = parts[1] = job->size_text;
    job->inner.parent = &job->outer;
    job->node = benchmark->sizes ? &job->inner : &job->outer;
    (void)snprintf(job->size_text, sizeof job->size_text, "%llu", (unsigned long long)size);
    job->name = pmci_fill_in(&pmci_runner.arena, benchmark->sizes ? "\1/\2" : "\1", parts);
    is_chosen = pmci_globs_select(&pmci_runner.filter, pmci_node_path(NULL, benchmark->name));
    is_chosen |= benchmark->sizes &&
                 pmci_globs_select(&pmci_runner.filter, pmci_node_path(&job->outer, parts[1]));
    for (const struct pmci_job *other = pmci_runner.jobs; job->name && other; other = other->next)
        is_chosen &= other->benchmark != benchmark || other->size != size;
    if (is_chosen) {
        *pmci_runner.end = job;
        pmci_runner.end = &job->next;
        pmci_runner.job_count++;
    }
    return job->name != NULL;
}

static int pmci_runner_add_benchmark(const struct pmci_benchmark *benchmark)
{
    uint64_t sizes[PMCI_MAX_SIZES] = {0};
    size_t count = benchmark->sizes ? benchmark->sizes(sizes) : 1;

    for (const struct pmci_benchmark *other = benchmark->next; other; other = other->next) {
        if (strcmp(other->name, benchmark->name) == 0)
            return pmci_runner_refuse(other->name, "two benchmarks have this name; rename one",
                                      PMCI_EXIT_FAILED);
    }
    if (count == 0 || count > PMCI_MAX_SIZES)
        return pmci_runner_refuse(benchmark->name,
                                  "it needs 1 to 256 sizes; a range needs 0 < first <= last, and a "
                                  "factor of 2 or more",
                                  PMCI_EXIT_FAILED);
    for (size_t i = 0; i < count; i++) {
        if (!pmci_runner_add_job(benchmark, sizes[i]))
            return pmci_runner_refuse(NULL, "out of memory", PMCI_EXIT_FAILED);
    }
    return 0;
}

static int pmci_runner_choose_jobs(void)
{
    const char *filter = pmci_runner.command.filter;
    int status = 0;

    pmci_runner.end = &pmci_runner.jobs;
    if (pmci_globs_parse(&pmci_runner.filter, filter ? filter : "") < 0)
        return pmci_runner_refuse("--filter", "it is too long; use wider globs", PMCI_EXIT_USAGE);
    for (const struct pmci_benchmark *each = pmci_benchmarks; each && !status; each = each->next)
        status = pmci_runner_add_benchmark(each);
    for (unsigned i = 0; !status && i < pmci_runner.filter.size; i++) {
        if (!pmci_runner.filter.matched[i])
            status = pmci_runner_refuse(pmci_runner.filter.list[i],
                                        "this matches no benchmark; see --list", PMCI_EXIT_USAGE);
    }
    if (!status && !pmci_benchmarks)
        return pmci_runner_refuse(NULL, "this program has no PMC_BENCH", PMCI_EXIT_FAILED);
    return status;
}

/* One notice for each reason. */
static void pmci_runner_announce_events(void)
{
    const char *reasons[PMC_MAX_EVENTS];
    char subject[PMCI_SUBJECT_SIZE];

    for (unsigned i = 0; i < pmci_runner.passes.event_count; i++)
        reasons[i] = pmci_runner.passes.events[i].reason;
    for (unsigned i = 0; i < pmci_runner.passes.event_count; i++) {
        const char *reason = reasons[i];

        if (!reason)
            continue;
        reason = pmci_name_events_alike(pmci_runner.passes.events, pmci_runner.passes.event_count,
                                        reasons, i, subject);
        pmci_notice(subject, reason);
        pmci_bench_warn(&pmci_runner.report, &pmci_runner.arena, PMCI_UNAVAILABLE_EVENT, "\1: \2",
                        subject, reason);
        pmci_runner.report.problems[pmci_runner.report.problem_count - 1].announced = 1;
    }
}

/* Under `pmc run`, the command's list takes the place of the program's. */
static int pmci_runner_open_events(void)
{
    struct pmci_passes *passes = &pmci_runner.passes;
    const char *given = pmci_settings.reports_to_command ? NULL : pmci_runner.command.events;
    const char *list = given ? given : pmci_setting("PMC_EVENTS", NULL, PMCI_DEFAULT_EVENTS);
    struct pmci_list_check check = pmci_events_take(list, PMCI_DROP_REPEATS, passes->events,
                                                    &passes->event_count, &passes->reasons);

    if (check.error)
        return pmci_runner_refuse(NULL, check.message, PMCI_EXIT_USAGE);
    pmci_runner.report.problems = PMCI_TAKE(&pmci_runner.arena, struct pmci_report_problem,
                                            pmci_runner.job_count + PMC_MAX_EVENTS);
    pmci_runner.section.rows =
        PMCI_TAKE(&pmci_runner.arena, struct pmci_row, 2 * pmci_runner.job_count);
    if (!pmci_runner.report.problems || !pmci_runner.section.rows ||
        !pmci_passes_open(passes, &pmci_runner.arena))
        return pmci_runner_refuse(NULL, "out of memory", PMCI_EXIT_FAILED);
    pmci_runner_announce_events();
    for (unsigned i = 0; i < passes->event_count; i++) {
        if (!passes->events[i].error)
            return 0;
    }
    return pmci_runner_refuse(NULL, "there is nothing to count, so nothing was run",
                              PMCI_EXIT_FAILED);
}

/* A benchmark with sizes has a row of its own, with no figures, above theirs. */
static struct pmci_row *pmci_runner_add_row(const struct pmci_job *job)
{
    struct pmci_section *section = &pmci_runner.section;
    const struct pmci_row *parent =
        section->size ? pmci_row_at_depth(&section->rows[section->size - 1], 0) : NULL;
    struct pmci_row *row;

    if (job->benchmark->sizes && (!parent || parent->name != job->outer.name)) {
        section->rows[section->size].name = job->outer.name;
        parent = &section->rows[section->size++];
    }
    row = &section->rows[section->size++];
    row->name = job->node->name;
    row->parent = job->benchmark->sizes ? parent : NULL;
    row->depth = row->parent != NULL;
    return row;
}

/* 0 leaves the choice to the runner. */
static uint64_t pmci_runner_iterations_for(const struct pmci_job *job)
{
    uint64_t iterations = pmci_runner.command.options.iterations;

    for (const char *at = pmci_runner.old_batches; at && *at && !iterations; at += strlen(at) + 1) {
        if (!pmci_take_number(&at, 16, &iterations) || strcmp(at + 1, job->name) != 0)
            iterations = 0;
    }
    return pmci_min(iterations, PMCI_MOST_ITERATIONS);
}

static int pmci_runner_run_job(const struct pmci_job *job)
{
    struct pmci_case *test = &pmci_runner.test;
    const char *mistake;
    struct pmci_row *row;

    memset(test, 0, sizeof *test);
    test->benchmark = job->benchmark;
    test->options = &pmci_runner.command.options;
    test->passes = &pmci_runner.passes;
    test->given_iterations = pmci_runner_iterations_for(job);
    test->batch.is_outside_profile = 1;
    pmci_show_to_simulator(&test->batch.is_outside_profile, &job->node,
                           &test->batch.is_outside_profile);
    mistake = pmci_case_run(test, job->size);
    row = mistake ? NULL : pmci_runner_add_row(job);
    if (row && pmci_case_fill_row(test, row, &pmci_runner.arena)) {
        pmci_case_warn(test, row, job->name, &pmci_runner.report, &pmci_runner.arena);
        return 0;
    }
    pmci_bench_warn(&pmci_runner.report, &pmci_runner.arena, PMCI_BROKEN_BENCHMARK,
                    "\1 was not measured: \2", job->name, mistake ? mistake : "out of memory");
    return PMCI_EXIT_FAILED;
}

static int pmci_runner_run_jobs(void)
{
    int shows_progress = isatty(STDERR_FILENO) && !pmci_runner.command.options.is_gated;
    size_t done = 0;
    int status = 0;

    for (const struct pmci_job *job = pmci_runner.jobs; job; job = job->next) {
        if (shows_progress)
            (void)fprintf(stderr, "\033[K%zu of %zu: %s\r", ++done, pmci_runner.job_count,
                          job->name);
        status |= pmci_runner_run_job(job);
    }
    if (shows_progress)
        (void)fputs("\033[K", stderr);
    pmci_runner.report.sections = &pmci_runner.section;
    pmci_runner.report.section_count = 1;
    pmci_bench_describe(&pmci_runner.report, &pmci_runner.passes, &pmci_runner.arena);
    return status;
}

static void pmci_runner_write(struct pmci_sink *sink, const void *format)
{
    if (*(const int *)format == PMCI_GOOGLE_JSON)
        pmci_write_google(sink, &pmci_runner.report);
    else
        pmci_write_report(sink, &pmci_runner.report, (enum pmc_format) * (const int *)format);
}

static int pmci_runner_save(const char *pattern, int format)
{
    char path[PMCI_PATH_SIZE];
    int error = pmci_path_for(pattern, path);

    format = format < 0 ? (int)pmci_format_of(pattern) : format;
    if (!error)
        error = pmci_output_to_path(pmci_runner_write, &format, path);
    return error ? pmci_runner_refuse(pattern, strerror(-error), PMCI_EXIT_FAILED) : 0;
}

/* Under `pmc run` the command prints the table. */
static int pmci_runner_deliver(void)
{
    const struct pmci_bench_command *command = &pmci_runner.command;
    const char *usual = pmci_settings.destination.pattern;
    int format = command->format < 0 || command->output ? PMC_TABLE : command->format;
    int status = command->output ? pmci_runner_save(command->output, command->format) : 0;

    if (usual[0] && (pmci_settings.reports_to_command || !command->output))
        status |= pmci_runner_save(usual, -1);
    if (pmci_settings.reports_to_command && (command->format < 0 || command->output))
        return status;
    pmci_runner.report.follows_notices = format == PMC_TABLE;
    if (pmci_output(pmci_runner_write, &format, stdout, -1) < 0 || fflush(stdout) != 0)
        return pmci_runner_refuse(NULL, "the results cannot be written", PMCI_EXIT_FAILED);
    return status;
}

static void pmci_runner_take_command_settings(void)
{
    struct pmci_bench_options *options = &pmci_runner.command.options;
    char path[PMCI_PATH_SIZE];

    options->is_gated = pmci_sys_variable(PMCI_GATE_VARIABLE) != NULL;
    options->is_steady = options->is_gated || pmci_sys_is_simulated();
    if (!pmci_settings.reports_to_command)
        return;
    pmci_run_path(path, PMCI_BATCHES_FILE);
    pmci_runner.old_batches = pmci_sys_map_file(path);
    if (pmci_runner.command.events)
        pmci_runner_refuse("--events", "this is ignored under `pmc`; give the list to its -e", 0);
    pmci_settings.quiet = 1;
}

int main(int argc, char **argv)
{
    struct pmci_bench_command *command = &pmci_runner.command;
    int status;

    pmci_settings_fix(NULL);
    pmci_settings.off = 1; /* regions would be counted as the benchmarks' own work */
    if (!pmci_bench_parse(command, argc, argv))
        return pmci_runner_refuse(NULL, "see --help", PMCI_EXIT_USAGE);
    if (command->helps)
        return printf("Usage: %s [OPTION]...\n%s", argv[0], pmci_bench_help) < 0;
    pmci_notice_lacking_format(command->format < 0 ? command->output : NULL);
    pmci_runner_take_command_settings();
    pmci_take_pause = pmci_batch_take_pause;
    pmci_pin_thread();
    status = pmci_runner_choose_jobs();
    for (const struct pmci_job *job = pmci_runner.jobs; command->lists && job; job = job->next)
        (void)puts(job->name);
    if (!status && !command->lists)
        status = pmci_runner_open_events();
    if (status || command->lists)
        return status;
    status = pmci_runner_run_jobs();
    return status | pmci_runner_deliver();
}

#endif
