/* How a gate measures: which events, on which PMU, and what it holds still. */
#include "gate.h"

#include <pmc_impl/events/check_list.h>
#include <pmc_impl/format/metrics.h>

enum {
    SIMULATED_RUNS = 3,
    NATIVE_RUNS = 5
};

/* An option that was given wins, and the two runs may then not be comparable. */
static void measure_like(struct gate *gate, const struct results *old)
{
    struct plan_options *options = &gate->measuring;
    const char *list = old->conditions[EVENT_LIST];

    for (unsigned i = 0; !old->conditions[EVENT_LIST] && i < old->report.event_count; i++)
        list = text_of("%s,%s", list ? list : "", old->report.events[i].name);
    options->is_gates_list = !options->events && list && pmci_after_name(list, PMCI_DEFAULT_EVENTS);
    options->events = text_of("%s,%s", list ? list : "", options->events ? options->events : "");
    if (options->pmu == PMU_AUTO)
        options->pmu = old->report.cache_model ? PMU_SIMULATOR : PMU_HARDWARE;
    if (!options->cache && options->pmu == PMU_SIMULATOR)
        options->cache = old->report.cache_model;
    gate->may_end_early &= old->conditions[ENDED_EARLY] != NULL;
    if (!options->runs)
        options->runs = gate->may_end_early ? SIMULATED_RUNS
                                            : (unsigned long)pmci_min(old->report.runs, MOST_RUNS);
    if (!options->functions && old->conditions[FUNCTION_GLOBS]) {
        options->functions = old->conditions[FUNCTION_GLOBS];
        options->most_functions =
            options->most_functions ? options->most_functions : MOST_FUNCTIONS;
    }
    options->baseline = old;
    options->reads_suite |= old->conditions[SUITE] != NULL;
    options->passes |= old->conditions[PASSES] != NULL;
    gate->keeps_libc_strings |= text_order(old->conditions[STRING_ROUTINES], STRINGS_OF_LIBC) == 0;
    gate->keeps_real_clock |= text_order(old->conditions[CLOCK], "real") == 0;
}

static bool is_off_everywhere(const struct rules *rules, const char *event)
{
    bool is_off = true;

    for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        if (same_event(rule->event, event) && (rule->kind != OFF || !rule->glob))
            is_off = rule->kind == OFF;
    }
    return is_off;
}

static void note_needs(struct plan_options *options, const struct rules *rules)
{
    struct plan *plan = NEW(struct plan, 0);

    plan_take_events(plan, options->events);
    for (unsigned i = 0; i < plan->event_count; i++) {
        const char *event = plan->events[i].name;

        options->region_needs |= (uint32_t)!is_off_everywhere(rules, event) << i;
        for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
            if (rule->kind != OFF && rule_needs_process(rule) && same_event(rule->event, event))
                options->process_needs |= 1U << i;
        }
    }
    free(plan);
}

/* The simulator, if it has all the events that are gated; or some, and there are no counters. */
static enum pmu_choice choose_pmu(const struct rules *rules)
{
    bool has_all = true;
    bool has_any = false;

    for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        unsigned role = pmci_facts_of(rule->event).role;
        bool has_it = pmci_role_is_simulated(role);

        if (is_off_everywhere(rules, rule->event))
            continue;
        if (pmci_role_is_only_simulated(role))
            return PMU_SIMULATOR;
        has_all &= has_it;
        has_any |= has_it;
    }
    return !simulator_missing() && (has_all || (has_any && probe_counters().reason)) ? PMU_SIMULATOR
                                                                                     : PMU_HARDWARE;
}

/* The events that were asked for, and then those that only the rules name. */
static void choose_events(struct gate *gate)
{
    struct plan_options *options = &gate->measuring;
    const struct rules *rules = &gate->judging.rules;
    struct plan *plan = &gate->plan;
    const char *list = options->events;

    if (options->pmu == PMU_AUTO)
        options->pmu = choose_pmu(rules);
    options->is_gates_list |= !list;
    if (!list)
        list = options->pmu == PMU_SIMULATOR ? SIMULATED_EVENTS "," ESTIMATE : PMCI_DEFAULT_EVENTS;
    for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        bool is_listed = is_off_everywhere(rules, rule->event);

        plan_take_events(plan, list);
        for (unsigned i = 0; i < plan->event_count; i++)
            is_listed |= same_event(plan->events[i].name, rule->event);
        list = is_listed ? list : text_of("%s,%s", list, rule->event);
    }
    plan_take_events(plan, list);
    options->events = list + strspn(list, ",");
}

static void choose_method(struct gate *gate, const struct results *old)
{
    struct plan *plan = &gate->plan;
    bool simulates = gate->measuring.pmu == PMU_SIMULATOR;
    const char *missing = simulates ? simulator_missing() : NULL;

    plan->is_unmended = old && is_old_baseline(old);
    plan->repeats = simulates && !plan->is_unmended && !gate->keeps_real_clock;
    if (!gate->keeps_libc_strings)
        plan->strings = plan->is_unmended ? STRINGS_REPLACED
                        : simulates       ? STRINGS_CHARGED
                                          : LIBCS_STRINGS;
    missing = missing ? missing : string_routines_missing(plan->strings);
    if (missing)
        give_up(missing, &gate->judging);
}

static void make_plan(struct gate *gate, struct plan *plan, struct plan_options options,
                      char **command)
{
    note_needs(&options, &gate->judging.rules);
    options.tolerates_no_events = true;
    if (plan_make(plan, &options, command) != 0)
        give_up("the command cannot be run", &gate->judging);
    plan->is_steady = true;
    plan->blames = plan->simulates && (!options.baseline || options.baseline->conditions[PLACES]);
    for (unsigned i = 0; plan->simulates && i < plan->event_count; i++)
        plan->profiled |= (uint32_t)!is_off_everywhere(&gate->judging.rules, plan->events[i].name)
                          << i;
}

/* Under the simulator, the kernel would count Valgrind. */
static void make_both_plans(struct gate *gate, char **command)
{
    struct plan_options first = gate->measuring;
    struct plan_options second = gate->measuring;
    bool can_split = first.pmu == PMU_SIMULATOR && !gate->plan.is_unmended;

    second.events = can_split ? take_native_events(&first.events) : NULL;
    make_plan(gate, &gate->plan, first, command);
    if (!second.events)
        return;
    second.pmu = PMU_HARDWARE;
    second.cache = NULL;
    second.functions = gate->plan.simulates_functions ? NULL : second.functions;
    second.most_functions = 0;
    second.reads_suite = false;
    second.shows_valgrind_log = false;
    second.follows_simulator = true;
    make_plan(gate, &gate->native, second, command);
}

/* One that cannot be read would run by its clock, for minutes. */
static void look_for_suite(struct gate *gate, const char *program)
{
    const char *why = why_unreadable(program);

    if (why && !gate->measuring.functions && !gates_process(&gate->judging.rules))
        give_up(why, &gate->judging);
    gate->measuring.reads_suite |= is_plain_suite(program);
}

void gate_make_plans(struct gate *gate, const struct results *old, char **command)
{
    struct plan_options *options = &gate->measuring;
    bool is_all_simulated;

    gate->may_end_early = !options->runs;
    if (old)
        measure_like(gate, old);
    else if (!options->events)
        options->events = pmci_sys_variable("PMC_EVENTS");
    if (!old && options->pmu != PMU_HARDWARE && !simulator_missing())
        look_for_suite(gate, command[0]);
    if (options->pmu == PMU_AUTO && why_only_simulator(options, command[0]))
        options->pmu = PMU_SIMULATOR;
    choose_events(gate);
    if (options->cache)
        cache_model_parse(options->cache);
    failure_status = EXIT_CANNOT_JUDGE;
    choose_method(gate, old);
    make_both_plans(gate, command);
    is_all_simulated = gate->plan.simulates && !gate->native.event_count;
    gate->may_end_early &= is_all_simulated;
    if (!options->runs)
        options->runs = is_all_simulated ? SIMULATED_RUNS : NATIVE_RUNS;
}
