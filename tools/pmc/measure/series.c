/* Several runs of a command: one for each group of events, a native one beside the simulator's, and
 * repeats. */
#include "internal.h"

static unsigned long runs_made;

static bool must_stop(int status)
{
    return status != 0 || was_interrupted() || spent_input();
}

static struct results *measure_again(const struct plan *plan, int *status)
{
    struct results *results;

    runs_made++;
    rewind_inputs();
    results = plan->jobs > 1 ? jobs_measure(plan, status) : measure(plan, status);
    if (!results)
        exit(failure_status == EXIT_RUN_FAILED ? EXIT_CANNOT_EXECUTE : failure_status);
    return results;
}

/* The events that take no counter go with the first group. */
static struct plan *pass_of(const struct plan *plan, unsigned group)
{
    struct plan *pass = memcpy(NEW(struct plan, 0), plan, sizeof *plan);

    pass->event_count = 0;
    pass->process_needs = 0;
    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->events[i].group != group)
            continue;
        pass->process_needs |= (plan->process_needs >> i & 1) << pass->event_count;
        pass->events[pass->event_count] = plan->events[i];
        pass->events[pass->event_count++].traits &= ~(unsigned)PMCI_TAKES_TURNS;
    }
    if (plan->has_native_pass && group == NATIVE_GROUP) {
        pass->simulates = false;
        pass->groups = probe_events(pass->events, pass->event_count);
        pass->functions = plan->simulates_functions ? NULL : plan->functions;
    }
    return pass;
}

/* Without the simulator's regions of functions, the program's own would stand at other paths. */
static void join_native_pass(struct results *whole, const struct results *pass,
                             const struct plan *plan)
{
    struct region *process = region_find(pass->root, PROCESS_REGION);
    struct region root = {.children = &process, .child_count = process != NULL};
    struct results *part = memcpy(NEW(struct results, 0), pass, sizeof *pass);

    for (unsigned i = 0; i < pass->report.event_count; i++) {
        const struct pmci_report_event *event = &pass->report.events[i];

        whole->report.events[pmci_report_event_named(&whole->report, event->name)] = *event;
    }
    part->root = plan->simulates_functions ? &root : pass->root;
    results_join(whole, part, false);
    free(part);
}

/* Where the CPU has one counter for an event, the whole process gets it in a run of its own. */
static struct results *measure_pass(struct plan *pass, int *status)
{
    struct results *results = measure_again(pass, status);
    struct results *process_run;

    if (must_stop(*status) || pass->records || pass->simulates || !meters_gave_way(results))
        return results;
    pass->counts_process_only = true;
    process_run = measure_again(pass, status);
    if (*status == 0)
        meters_fill_in(results, process_run);
    else
        results_add_problems(results, process_run);
    results_free(process_run);
    return results;
}

static struct results *measure_passes(const struct plan *plan, int *status)
{
    struct results *whole;

    if (!plan->passes)
        return measure_again(plan, status);
    if (plan->groups == 1)
        return measure_pass(pass_of(plan, 0), status);
    whole = results_of_plan(plan);
    *status = 0;
    for (unsigned group = 0; group < plan->groups && !must_stop(*status); group++) {
        struct results *pass = measure_pass(pass_of(plan, group), status);

        if (plan->has_native_pass && group == NATIVE_GROUP)
            join_native_pass(whole, pass, plan);
        else
            results_join(whole, pass, group == 0);
        results_free(pass);
    }
    if (plan->has_native_pass && runs_made == 1 && (*status != 0 || spent_input()))
        say("the native run was not made; the problems below say why");
    return whole;
}

/* pmc's own work follows the other counts, so (process) is compared only if it is gated. */
static bool has_same_totals(const struct region *a, const struct region *b, unsigned event,
                            bool counts_process)
{
    if (!b || a->child_count != b->child_count || !a->values != !b->values || a->calls != b->calls)
        return false;
    if (a->values && a->values[event].stats.total != b->values[event].stats.total &&
        (counts_process || !region_is_process(a) || region_is_lone_process(a)))
        return false;
    for (size_t i = 0; i < a->child_count; i++) {
        if (!has_same_totals(a->children[i], region_find(b, a->children[i]->name), event,
                             counts_process))
            return false;
    }
    return true;
}

static bool are_identical(const struct plan *plan, const struct results *a, const struct results *b)
{
    for (unsigned event = 0; event < a->report.event_count; event++) {
        if (!has_same_totals(a->root, b->root, event, plan->process_needs))
            return false;
    }
    for (size_t i = 0; i < a->report.problem_count; i++) {
        const struct pmci_report_problem *problem = &a->report.problems[i];

        if (results_count_alike(a, problem) != results_count_alike(b, problem))
            return false;
    }
    return a->report.problem_count == b->report.problem_count;
}

static void copy_values(struct region *to, const struct region *from, unsigned events)
{
    if (from->values)
        memcpy(to->values, from->values, events * sizeof *to->values);
    for (size_t i = 0; i < from->child_count; i++)
        copy_values(region_find(to, from->children[i]->name), from->children[i], events);
}

static bool can_mute(const struct plan *plan)
{
    for (unsigned i = 0; plan->repeats && plan->event_count > 1 && i < plan->event_count; i++) {
        if (pmci_same_name(plan->events[i].name, "instructions"))
            return true;
    }
    return false;
}

static void note_piped_input(const struct plan *plan, struct results *results)
{
    if (plan->has_native_pass && spent_input())
        results_add_problem(
            results, PMCI_PIPED_INPUT,
            text_of("%s is a pipe or a socket that a run has read, so no further run "
                    "was made; give the command a file instead",
                    spent_input()),
            1);
    else if (!plan->has_native_pass && runs_made > 1 && input_is_a_pipe())
        results_add_problem(results, PMCI_PIPED_INPUT,
                            "standard input is a pipe, so what one run read was gone for the next; "
                            "if the command reads it, use <FILE, and if not, </dev/null",
                            1);
}

struct series {
    struct plan *later; /* for the runs after the first */
    struct results **all;
    size_t done, runs;
    bool may_end_early;
};

static struct plan *plan_of_repeats(const struct plan *plan)
{
    struct plan *later = memcpy(NEW(struct plan, 0), plan, sizeof *plan);

    later->profiled = plan->records ? plan->profiled : 0;
    later->is_muted = can_mute(plan);
    return later;
}

void expect_series(const struct plan *plan, unsigned long runs)
{
    struct plan *later = plan_of_repeats(plan);
    unsigned long repeats = plan->ends_early ? 1 : runs - 1;
    bool is_like_later = later->profiled == plan->profiled && !later->is_muted;

    if (plan->jobs > 1) {
        jobs_expect(plan, is_like_later ? 1 + repeats : 1);
        jobs_expect(later, repeats);
    }
    free(later);
}

static void expect_more(const struct series *series)
{
    if (series->later->jobs > 1)
        jobs_expect(series->later, series->may_end_early ? 1 : series->runs - series->done);
}

static void unmute(struct series *series)
{
    jobs_cancel(series->later->command);
    series->later->is_muted = false;
    expect_more(series);
}

/* Where all else is held still, the same instructions give the same misses and cycles. So a repeat
 * first counts only those, which is many times quicker. That would change a (process) that has
 * regions, so it is not tried if that is gated. */
static struct results *repeat(struct series *series, int *status)
{
    const struct plan *plan = series->later;
    const struct results *first = series->all[0];
    int event = pmci_report_event_named(&first->report, "instructions");
    struct results *results;

    if (plan->is_muted && plan->process_needs && has_regions(first->root))
        unmute(series);
    results = measure_passes(plan, status);
    if (!plan->is_muted || must_stop(*status))
        return results;
    if (has_same_totals(first->root, results->root, (unsigned)event, false)) {
        copy_values(results->root, first->root, first->report.event_count);
        return results;
    }
    results_free(results);
    series->may_end_early = false;
    unmute(series);
    return measure_passes(plan, status);
}

/* Returns whether it ended early. */
static bool make_runs(struct series *series, const struct plan *plan, int *status)
{
    do {
        struct results *results;

        if (series->runs > 1 && isatty(STDERR_FILENO))
            say("run %zu of %s%zu", series->done + 1, series->may_end_early ? "at most " : "",
                series->runs);
        results = series->done == 0 ? measure_passes(plan, status) : repeat(series, status);
        series->all[series->done++] = results;
        if (must_stop(*status))
            return false;
        if (series->done == 2 && series->may_end_early) {
            if (are_identical(plan, series->all[0], results))
                return true;
            series->may_end_early = false;
            expect_more(series);
        }
    } while (series->done < series->runs);
    return false;
}

struct results *measure_repeatedly(const struct plan *plan, unsigned long runs, int *status)
{
    struct results **all = NEW(struct results *, runs);
    struct series series = {plan_of_repeats(plan), all, 0, runs, plan->ends_early};
    struct results *results;
    bool has_ended_early;

    if (plan->has_native_pass)
        watch_inputs(plan->command);
    expect_series(plan, runs);
    has_ended_early = make_runs(&series, plan, status);
    jobs_cancel(plan->command);
    if (plan->jobs > 1 && *status != 0 && !was_interrupted())
        say("the command failed under --jobs; if its runs share a file or a port, leave that out");
    if (series.done > 1 && (*status != 0 || was_interrupted()))
        results_add_problems(all[0], all[--series.done]);
    note_piped_input(plan, all[0]);
    results = series.done > 1 ? results_median(all, series.done) : all[0];
    results->conditions[ENDED_EARLY] = has_ended_early ? "yes" : NULL;
    free(all);
    return results;
}

/* A gate has a guard of its own for its input. */
static void check_jobs(struct plan *plan, unsigned long runs)
{
    if (plan->jobs > 1 && runs <= 1) {
        say("--jobs does nothing for one run; add --repeat");
        plan->jobs = 1;
    }
    if (plan->jobs > 1 && input_is_piped_in())
        die("standard input is a pipe, of which each of the --jobs would get a part; if the "
            "command reads it, use <FILE, and if not, </dev/null");
}

void measure_and_exit(struct plan *plan, unsigned long runs, struct view_options view,
                      const char *output)
{
    struct results *results;
    int status;
    int error;

    check_jobs(plan, runs);
    results = measure_repeatedly(plan, runs ? runs : 1, &status);
    error = output ? results_save(results, view, format_of_path(output), output) : 0;
    results->report.follows_notices = 1;
    results_print(results, view, PMC_TABLE, stderr);
    if (error)
        die("cannot write %s: %s", output, strerror(-error));
    if (plan->records)
        say("saved %s", output);
    exit_as(status);
}
