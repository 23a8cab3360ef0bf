/* Measures a command as a gate does, for `gate` and `history`. */
#include "gate.h"

bool take_gate_option(struct gate *gate, int option)
{
    if (take_judging_option(&gate->judging, option))
        return true;
    if (option == OPTION_BUILD)
        gate->build = optarg;
    else if (option == OPTION_LIBC_STRINGS)
        gate->keeps_libc_strings = true;
    else if (option == OPTION_REAL_CLOCK)
        gate->keeps_real_clock = true;
    else if (!take_plan_option(&gate->measuring, option))
        return false;
    if (option != 'j')
        texts_add(&gate->method, text_of("%d %s", option, optarg ? optarg : ""));
    return true;
}

bool has_two_sides(const struct gate *gate)
{
    return gate->mode == OPTION_AGAINST || gate->mode == OPTION_AGAINST_REV;
}

static _Noreturn void refuse_pipe(const struct gate *gate, const char *name)
{
    bool is_standard = strcmp(name, "standard input") == 0;

    give_up(text_of("%s is a pipe or a socket, which only the first run would get; %s", name,
                    is_standard ? "if the command reads it, use <FILE, and if not, </dev/null"
                                : "put its contents into a file"),
            &gate->judging);
}

static void guard_inputs(const struct gate *gate)
{
    if (gate->measuring.runs == 1 && !has_two_sides(gate) && !gate->plan.passes &&
        !gate->native.event_count)
        return;
    if (input_is_piped_in())
        refuse_pipe(gate, "standard input");
    watch_inputs(gate->plan.command);
}

void gate_prepare(struct gate *gate, const struct results *old, char **command)
{
    gate_make_plans(gate, old, command);
    guard_inputs(gate);
    drop_command_output();
}

void expect_new_side(struct gate *gate)
{
    gate->plan.ends_early = gate->may_end_early;
    expect_series(&gate->plan, gate->measuring.runs);
}

static void stop_if_interrupted(const struct gate *gate)
{
    if (was_interrupted())
        give_up("the measurement was interrupted", &gate->judging);
}

/* A failure in any of the runs is among the problems of the results. */
static struct results *measure_by(const struct gate *gate, struct plan *plan,
                                  const struct results *old, int *status)
{
    struct results *results;

    if (!plan->simulates)
        jobs_wait_for_running();
    stop_if_interrupted(gate);
    plan->old_root = old ? old->root : NULL;
    results = measure_repeatedly(plan, gate->measuring.runs, status);
    stop_if_interrupted(gate);
    if (spent_input())
        refuse_pipe(gate, spent_input());
    return results;
}

struct results *measure_steadily(struct gate *gate, char **command, const struct results *old)
{
    struct results *results;
    int status;

    gate->plan.command = gate->native.command = command;
    /* If the old runs differed, the new ones may too. */
    gate->plan.ends_early = gate->may_end_early && (!old || old->conditions[ENDED_EARLY]);
    results = measure_by(gate, &gate->plan, old, &status);
    if (gate->native.event_count > 0 && status == 0)
        results_append_events(results, measure_by(gate, &gate->native, results, &status));
    steady_describe(&gate->plan, results);
    trim_places(results->root, results->report.event_count);
    results->conditions[EVENT_LIST] = gate->measuring.events;
    return results;
}
