/* The benchmark runner, compiled once under PMC_BENCH_MAIN: the order of its jobs, and main(). */
#ifndef PMCI_BENCH_MAIN_H
#define PMCI_BENCH_MAIN_H

#include "../format/write_google.h"
#include "compare.h"
#include "fixtures.h"
#include "options.h"
#include "run.h"

static struct {
    struct pmci_bench_command command;
    const char *old_batches; /* from a gate, or NULL */
    size_t job_count, jobs_started;
    struct pmci_passes passes;
    struct pmci_report report;
    struct pmci_section section;
} pmci_runner;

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
        pmci_bench_warn(&pmci_runner.report, &pmci_jobs.arena, PMCI_UNAVAILABLE_EVENT, "\1: \2",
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
    for (const struct pmci_job *job = pmci_jobs.first; job; job = job->next)
        pmci_runner.job_count++;
    pmci_runner.report.problems =
        PMCI_JOBS_TAKE(struct pmci_report_problem, 2 * pmci_runner.job_count + PMC_MAX_EVENTS);
    if (!pmci_passes_plan(passes, &pmci_jobs.arena))
        return pmci_runner_refuse(NULL, "out of memory", PMCI_EXIT_FAILED);
    pmci_runner_announce_events();
    for (unsigned i = 0; i < passes->event_count; i++) {
        if (!passes->events[i].error)
            return 0;
    }
    return pmci_runner_refuse(NULL, "there is nothing to count, so nothing was run",
                              PMCI_EXIT_FAILED);
}

/* The steps of its path get rows with no figures, unless the last row has those steps too. */
static struct pmci_row *pmci_runner_add_row(const struct pmci_node *node, int is_step)
{
    struct pmci_section *section = &pmci_runner.section;
    const struct pmci_row *parent =
        node->parent->parent ? pmci_runner_add_row(node->parent, 1) : NULL;
    unsigned depth = parent ? parent->depth + 1 : 0;
    struct pmci_row *row = &section->rows[section->size];
    const struct pmci_row *before = section->size ? pmci_row_at_depth(row - 1, depth) : NULL;

    if (is_step && before && before->parent == parent && strcmp(before->name, node->name) == 0)
        return &section->rows[before - section->rows];
    section->size++;
    row->name = node->name;
    row->parent = parent;
    row->depth = depth;
    return row;
}

static void pmci_runner_lay_out(void)
{
    pmci_runner.section.rows =
        PMCI_JOBS_TAKE(struct pmci_row, (PMCI_PARAMETERS + 2) * pmci_runner.job_count + 1);
    for (struct pmci_job *job = pmci_jobs.first; job; job = job->next) {
        struct pmci_row *row = job->row.stats ? pmci_runner_add_row(job->node, 0) : NULL;

        pmci_job_compare(job, &pmci_runner.passes);
        if (!row)
            continue;
        job->row.name = row->name;
        job->row.parent = row->parent;
        job->row.depth = row->depth;
        *row = job->row;
    }
    pmci_runner.report.sections = &pmci_runner.section;
    pmci_runner.report.section_count = 1;
    pmci_bench_describe(&pmci_runner.report, &pmci_runner.passes, &pmci_jobs.arena);
}

/* 0 leaves the choice to the runner. */
static uint64_t pmci_runner_iterations_for(const struct pmci_job *job)
{
    uint64_t iterations = pmci_runner.command.options.iterations;

    for (const char *at = pmci_runner.old_batches; at && *at && !iterations; at += strlen(at) + 1) {
        if (!pmci_take_number(&at, 16, &iterations) || strcmp(at + 1, job->name) != 0)
            iterations = 0;
        iterations /= job->bench.threads;
    }
    return pmci_min(iterations, PMCI_MOST_ITERATIONS);
}

static int pmci_runner_shows_progress(void)
{
    return !pmci_runner.command.options.is_gated && isatty(STDERR_FILENO);
}

/* Runs it whole, or if it takes turns, sizes it. Returns the nanoseconds of one of those. */
static uint64_t pmci_runner_start(struct pmci_job *job, int takes_turns, struct pmci_arena *arena)
{
    struct pmci_case *test = PMCI_TAKE(arena, struct pmci_case, 1);
    uint64_t start;

    if (pmci_runner_shows_progress())
        (void)fprintf(stderr, "\033[K%zu of %zu: %s\r", ++pmci_runner.jobs_started,
                      pmci_runner.job_count, job->name);
    job->has_run = 1;
    pmci_job_take_fixture(job);
    if (test)
        test->members = (struct pmci_member *)pmci_arena_take_aligned(
            arena, job->bench.threads * sizeof *test->members, PMCI_CACHE_LINE);
    if (!test || !test->members)
        job->mistake = "out of memory";
    if (job->mistake)
        return 0;
    job->test = test;
    test->body = job->entry->body;
    test->empty = job->entry->empty;
    test->bench = job->bench;
    test->options = &pmci_runner.command.options;
    test->passes = &pmci_runner.passes;
    test->node = &job->node;
    test->given_iterations = pmci_runner_iterations_for(job);
    test->takes_turns = takes_turns;
    start = pmci_sys_now();
    job->mistake = pmci_case_run(test);
    return pmci_at_least_zero(pmci_sys_now() - start - test->loop_ns) +
           test->batch_ns * test->passes->count;
}

static int pmci_runner_finish(struct pmci_job *job)
{
    struct pmci_arena *arena = &pmci_jobs.arena;

    pmci_job_return_fixture(job);
    if (!job->mistake) {
        pmci_job_note_turns(job, pmci_event_to_compare(&pmci_runner.passes));
        if (!pmci_case_fill_facts(job->test, &job->facts, arena) ||
            !pmci_case_fill_row(job->test, &job->row, arena))
            job->mistake = "out of memory";
    }
    job->row.facts = &job->facts;
    if (job->mistake)
        pmci_bench_warn(&pmci_runner.report, arena, PMCI_BROKEN_BENCHMARK,
                        "\1 was not measured: \2", job->name, job->mistake);
    else
        pmci_case_warn(job->test, &job->row, job->name, &pmci_runner.report, arena);
    return job->mistake ? PMCI_EXIT_FAILED : 0;
}

/* Every other turn goes backwards, so that a drift favours none. */
static void pmci_runner_take_turns(struct pmci_job **group, size_t size, uint64_t ns_of_turn)
{
    uint64_t affordable = pmci_runner.command.options.max_ns * size / pmci_max(ns_of_turn, 1);
    uint64_t turns = pmci_max(pmci_min(affordable, PMCI_MOST_SAMPLES), PMCI_FEWEST_TURNS);

    for (unsigned turn = 0; turn < turns; turn++) {
        for (size_t i = 0; i < size; i++) {
            struct pmci_job *job = group[turn % 2 ? size - 1 - i : i];

            if (!job->mistake)
                job->mistake = pmci_case_run(job->test);
        }
    }
}

/* A job, or where the clock matters, a baseline with all that are compared with it. */
static int pmci_runner_run_group(struct pmci_job *first, struct pmci_job **group)
{
    const struct pmci_job *baseline = first->baseline ? first->baseline : first;
    int takes_turns = baseline->is_baseline && !pmci_runner.command.options.is_steady;
    struct pmci_arena arena;
    uint64_t ns_of_turn = 0;
    size_t size = 0;
    int status = 0;

    memset(&arena, 0, sizeof arena);
    for (struct pmci_job *job = first; job; job = takes_turns ? job->next : NULL) {
        if (job == first || job == baseline || job->baseline == baseline)
            ns_of_turn += pmci_runner_start(group[size++] = job, takes_turns, &arena);
    }
    if (takes_turns)
        pmci_runner_take_turns(group, size, ns_of_turn);
    for (size_t i = 0; i < size; i++)
        status |= pmci_runner_finish(group[i]);
    pmci_arena_release(&arena);
    return status;
}

static int pmci_runner_run_jobs(void)
{
    struct pmci_job **group = PMCI_JOBS_TAKE(struct pmci_job *, pmci_runner.job_count + 1);
    int status = 0;

    for (struct pmci_job *job = pmci_jobs.first; job; job = job->next)
        status |= job->has_run ? 0 : pmci_runner_run_group(job, group);
    if (pmci_runner_shows_progress())
        (void)fputs("\033[K", stderr);
    pmci_runner_lay_out();
    return status | pmci_jobs.status;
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
    struct pmci_run_options *options = &pmci_runner.command.options;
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

/* Regions would be counted as the benchmarks' own work. One that was entered before main() has
 * given the thread counters, which the runner needs, and the process figures, which are dropped. */
static void pmci_runner_turn_regions_off(void)
{
    pmci_settings_fix(NULL);
    pmci_settings.off = 1;
    pmci_retire_own_thread(&pmci_switched_off.dispatch);
    pmci_board_set_reported(1);
}

static int pmci_runner_main(int argc, char **argv)
{
    struct pmci_bench_command *command = &pmci_runner.command;
    int status;

    pmci_runner_turn_regions_off();
    if (!pmci_bench_parse(command, argc, argv))
        return pmci_runner_refuse(NULL, "see --help", PMCI_EXIT_USAGE);
    if (command->helps)
        return printf("Usage: %s [OPTION]...\n%s", argv[0], pmci_bench_help) < 0;
    pmci_notice_lacking_format(command->format < 0 ? command->output : NULL);
    pmci_runner_take_command_settings();
    pmci_pin_first_thread();
    status = pmci_jobs_choose(command->filter, command->baseline);
    for (const struct pmci_job *job = pmci_jobs.first; command->lists && job; job = job->next)
        (void)puts(job->name);
    if (!status && !command->lists)
        status = pmci_runner_open_events();
    if (status || command->lists)
        return status;
    status = pmci_runner_run_jobs();
    return status | pmci_runner_deliver();
}

int main(int argc, char **argv)
{
    int status = pmci_runner_main(argc, argv);

    pmci_jobs_release();
    return status;
}

#endif
