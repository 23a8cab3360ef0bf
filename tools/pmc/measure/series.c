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
    results = measure(plan, status);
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

static bool has_same_instructions(const struct region *a, const struct region *b, unsigned event,
                                  bool counts_process)
{
    if (!b || a->child_count != b->child_count || !a->values != !b->values || a->calls != b->calls)
        return false;
    if (a->values && a->values[event].stats.total != b->values[event].stats.total &&
        (counts_process || !region_is_process(a) || region_is_lone_process(a)))
        return false;
    for (size_t i = 0; i < a->child_count; i++) {
        if (!has_same_instructions(a->children[i], region_find(b, a->children[i]->name), event,
                                   counts_process))
            return false;
    }
    return true;
}

static void copy_values(struct region *to, const struct region *from, unsigned events)
{
    if (from->values)
        memcpy(to->values, from->values, events * sizeof *to->values);
    for (size_t i = 0; i < from->child_count; i++)
        copy_values(region_find(to, from->children[i]->name), from->children[i], events);
}

/* Where all else is held still, the same instructions give the same misses and cycles. So a repeat
 * first counts only those, which is many times quicker. pmc's own work follows the other counts, so
 * (process) is compared only if it is gated. */
static struct results *repeat(struct plan *plan, const struct results *first, int *status)
{
    struct results *results = measure_passes(plan, status);
    int event = pmci_report_event_named(&first->report, "instructions");

    if (!plan->is_muted || must_stop(*status))
        return results;
    if (has_same_instructions(first->root, results->root, (unsigned)event, plan->process_needs)) {
        copy_values(results->root, first->root, first->report.event_count);
        return results;
    }
    results_free(results);
    plan->is_muted = false;
    return measure_passes(plan, status);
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

struct results *measure_repeatedly(const struct plan *plan, unsigned long runs, int *status)
{
    struct results **all = NEW(struct results *, runs);
    struct plan *unprofiled = memcpy(NEW(struct plan, 0), plan, sizeof *plan);
    struct results *results;
    size_t done = 0;

    if (plan->has_native_pass)
        watch_inputs(plan->command);
    unprofiled->profiled = plan->records ? plan->profiled : 0;
    unprofiled->is_muted = can_mute(plan);
    do {
        if (runs > 1 && isatty(STDERR_FILENO))
            say("run %zu of %lu", done + 1, runs);
        all[done] = done == 0 ? measure_passes(plan, status) : repeat(unprofiled, all[0], status);
        done++;
    } while (done < runs && !must_stop(*status));
    if (done > 1 && (*status != 0 || was_interrupted()))
        results_add_problems(all[0], all[--done]);
    note_piped_input(plan, all[0]);
    results = done > 1 ? results_median(all, done) : all[0];
    free(all);
    return results;
}

void measure_and_exit(const struct plan *plan, unsigned long runs, struct view_options view,
                      const char *output)
{
    int status;
    struct results *results = measure_repeatedly(plan, runs ? runs : 1, &status);
    int error = output ? results_save(results, view, format_of_path(output), output) : 0;

    results->report.follows_notices = 1;
    results_print(results, view, PMC_TABLE, stderr);
    if (error)
        die("cannot write %s: %s", output, strerror(-error));
    if (plan->records)
        say("saved %s", output);
    exit_as(status);
}
