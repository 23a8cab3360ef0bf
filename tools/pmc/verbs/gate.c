/* pmc gate */
#include "../judging/judging.h"
#include "../measure/measure.h"
#include "verbs.h"

#include <pmc_impl/events/check_list.h>
#include <pmc_impl/format/metrics.h>

static const char help[] =
    "Usage: pmc gate (--save FILE | --baseline FILE | --against PROGRAM) [OPTION]... -- "
    "COMMAND...\n"
    "Measures a command's regions with the noise held down, and fails if they cost more than "
    "before.\n"
    "Exits with 0 on a pass, 1 on a regression, 2 on a usage error, and 3 if it cannot judge.\n"
    "\n"
    "      --save FILE        record a baseline\n"
    "      --accept GLOB      with --save, update only these regions in the baseline\n"
    "      --baseline FILE    check against one, measuring as it was measured\n"
    "      --against PROGRAM  check against the same command with PROGRAM as its first "
    "word\n" JUDGING_HELP
    "      --libc-strings     keep libc's string routines, whose counts depend on alignment\n"
    "  It takes the options of `pmc run` too, but prefers the simulator.\n"
    "\n"
    "Examples:\n"
    "  pmc gate --save perf.json -- ./program input.txt\n"
    "  pmc gate --baseline perf.json --limit 'instructions=0.1%@parse*' -- ./program input.txt\n"
    "  pmc gate --against old/program -o verdict.md -- new/program input.txt\n";

enum {
    OPTION_SAVE = FIRST_OWN_OPTION,
    OPTION_BASELINE,
    OPTION_AGAINST,
    OPTION_ACCEPT,
    OPTION_LIBC_STRINGS
};

enum {
    SIMULATED_RUNS = 3,
    NATIVE_RUNS = 5
};

struct gate {
    struct plan_options measuring;
    struct judging_options judging;
    int mode; /* one of the first three options */
    char *subject;
    struct texts accepted;
    bool keeps_libc_strings;
    struct plan plan;
};

static bool is_a_wrapper(const char *command)
{
    static const char *const wrappers[] = {"env",     "taskset", "nice", "numactl",
                                           "timeout", "setarch", "chrt", "stdbuf"};

    for (size_t i = 0; i < PMCI_LENGTH(wrappers); i++) {
        if (strcmp(basename(command), wrappers[i]) == 0)
            return true;
    }
    return false;
}

static void parse_options(struct gate *gate, int argc, char **argv)
{
    static const struct option known[] = {
        PLAN_OPTIONS,
        JUDGING_OPTIONS,
        {"save", required_argument, NULL, OPTION_SAVE},
        {"baseline", required_argument, NULL, OPTION_BASELINE},
        {"against", required_argument, NULL, OPTION_AGAINST},
        {"accept", required_argument, NULL, OPTION_ACCEPT},
        {"libc-strings", no_argument, NULL, OPTION_LIBC_STRINGS},
        {0},
    };
    int modes = 0;

    gate->judging.rules = rules_new();
    for (int option; (option = next_option(argc, argv, "+:e:r:l:f:o:h", known, help)) != -1;) {
        if (take_plan_option(&gate->measuring, option) ||
            take_judging_option(&gate->judging, option))
            continue;
        if (option == OPTION_ACCEPT) {
            texts_add(&gate->accepted, optarg);
        } else if (option == OPTION_LIBC_STRINGS) {
            gate->keeps_libc_strings = true;
        } else {
            gate->mode = option;
            gate->subject = optarg;
            modes++;
        }
    }
    if (modes != 1)
        die("gate takes just one of --save, --baseline and --against; to update a baseline, check "
            "first and then save");
    if (gate->accepted.count > 0 && gate->mode != OPTION_SAVE)
        die("--accept changes a baseline, so it goes with --save");
    if (optind == argc)
        die("gate needs a command, as in `pmc gate --save perf.json -- ./program`");
    if (gate->mode == OPTION_AGAINST && is_a_wrapper(argv[optind]) && !is_a_wrapper(gate->subject))
        die("--against would take the place of %s, and not of the program; put %s before `pmc`",
            argv[optind], argv[optind]);
}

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
    if (!options->runs)
        options->runs = (unsigned long)pmci_min(old->report.runs, MOST_RUNS);
    if (!options->functions && old->conditions[FUNCTION_GLOBS]) {
        options->functions = old->conditions[FUNCTION_GLOBS];
        options->most_functions =
            options->most_functions ? options->most_functions : MOST_FUNCTIONS;
    }
    options->baseline = old;
    options->passes |= old->conditions[PASSES] != NULL;
    gate->keeps_libc_strings |= text_order(old->conditions[STRING_ROUTINES], "libc") == 0;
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

static void note_needs(struct gate *gate)
{
    const struct rules *rules = &gate->judging.rules;

    for (unsigned i = 0; i < gate->plan.event_count; i++) {
        const char *event = gate->plan.events[i].name;

        gate->measuring.region_needs |= (uint32_t)!is_off_everywhere(rules, event) << i;
        for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
            if (rule->kind != OFF && text_order(rule->glob, PROCESS_REGION) == 0 &&
                same_event(rule->event, event))
                gate->measuring.process_needs |= 1U << i;
        }
    }
}

/* The events that were asked for, and then those that only the rules name. */
static void choose_events(struct gate *gate)
{
    struct plan_options *options = &gate->measuring;
    const struct rules *rules = &gate->judging.rules;
    struct plan *plan = &gate->plan;
    bool can_simulate = !simulator_missing();
    const char *list = options->events;

    for (size_t i = 0; i < rules->count; i++) {
        if (!is_off_everywhere(rules, rules->list[i].event))
            can_simulate &= pmci_facts_of(rules->list[i].event).role < PMCI_SIM_EVENTS;
    }
    if (options->pmu == PMU_AUTO)
        options->pmu = can_simulate ? PMU_SIMULATOR : PMU_HARDWARE;
    options->is_gates_list |= !list;
    if (!list)
        list = options->pmu == PMU_SIMULATOR ? SIMULATED_EVENTS : PMCI_DEFAULT_EVENTS;
    for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        bool is_listed = is_off_everywhere(rules, rule->event);

        plan_take_events(plan, list);
        for (unsigned i = 0; i < plan->event_count; i++)
            is_listed |= same_event(plan->events[i].name, rule->event);
        list = is_listed ? list : text_of("%s,%s", list, rule->event);
    }
    plan_take_events(plan, list);
    options->events = list + strspn(list, ",");
    note_needs(gate);
}

static void make_plan(struct gate *gate, char **command)
{
    struct plan *plan = &gate->plan;
    const char *missing = gate->keeps_libc_strings ? NULL : string_routines_missing();

    choose_events(gate);
    if (gate->measuring.cache)
        cache_model_parse(gate->measuring.cache);
    failure_status = EXIT_CANNOT_JUDGE;
    if (!missing && gate->measuring.pmu == PMU_SIMULATOR)
        missing = simulator_missing();
    if (missing)
        give_up(missing, &gate->judging);
    if ((gate->measuring.runs != 1 || gate->mode == OPTION_AGAINST) && input_is_piped_in())
        give_up("standard input is a pipe, which only the first run would get; if the command "
                "reads it, use <FILE, and if not, </dev/null",
                &gate->judging);
    gate->measuring.tolerates_no_events = true;
    if (plan_make(plan, &gate->measuring, command) != 0 ||
        (gate->mode == OPTION_AGAINST && check_command(gate->subject) != 0))
        give_up("the command cannot be run", &gate->judging);
    if (!gate->measuring.runs)
        gate->measuring.runs = plan->simulates ? SIMULATED_RUNS : NATIVE_RUNS;
    plan->is_steady = true;
    plan->steadies_strings = !gate->keeps_libc_strings;
    for (unsigned i = 0; plan->simulates && i < plan->event_count; i++)
        plan->profiled |= (uint32_t)!is_off_everywhere(&gate->judging.rules, plan->events[i].name)
                          << i;
    drop_command_output();
}

/* A failure in any of the runs is among the problems of the results. */
static struct results *measure_steadily(struct gate *gate, char *program)
{
    struct results *results;
    int status;

    gate->plan.command[0] = program;
    results = measure_repeatedly(&gate->plan, gate->measuring.runs, &status);
    if (was_interrupted())
        give_up("the measurement was interrupted", &gate->judging);
    steady_describe(&gate->plan, results);
    trim_places(results->root, results->report.event_count);
    results->conditions[EVENT_LIST] = gate->measuring.events;
    return results;
}

static void accept_regions(const struct gate *gate, struct results *old, struct results *new)
{
    struct verdict verdict = {.outcome = UNJUDGED};

    if (!remark_on_runs(&verdict, old, new))
        exit(deliver(&verdict, &gate->judging));
    for (unsigned i = 0; i < old->report.event_count; i++) {
        if (new->report.event_count != old->report.event_count ||
            !pmci_same_name(old->report.events[i].name, new->report.events[i].name) ||
            why_events_differ(&old->report.events[i], &new->report.events[i]))
            give_up("--accept cannot change a baseline's events; save all of it", &gate->judging);
    }
    for (size_t i = 0; i < verdict.notes.count; i++)
        say("%s", verdict.notes.list[i]);
    failure_status = EXIT_USAGE;
    for (size_t i = 0; i < gate->accepted.count; i++) {
        if (baseline_accept(old->root, new->root, gate->accepted.list[i]) == 0)
            die("--accept %s matches no region, so nothing was saved", gate->accepted.list[i]);
    }
}

/* A baseline that could not pass against itself is of no use, so that is tried first. */
static int save(struct gate *gate, struct results *old, struct results *new)
{
    struct verdict verdict = judge(new, new, &gate->judging.rules);
    int error;

    if (verdict.outcome != PASSED) {
        say("%s was not saved", gate->subject);
        return deliver(&verdict, &gate->judging);
    }
    baseline_trim(new, &gate->judging.rules);
    if (old)
        accept_regions(gate, old, new);
    error =
        results_save(old ? old : new, (struct view_options){.event = -1}, PMC_JSON, gate->subject);
    if (error)
        give_up(text_of("cannot write %s: %s", gate->subject, strerror(-error)), &gate->judging);
    say("saved %s", gate->subject);
    return deliver(&verdict, &gate->judging);
}

int gate_verb(int argc, char **argv)
{
    static struct gate gate;
    struct results *old = NULL;
    struct results *new;
    struct verdict verdict;
    char *program;

    parse_options(&gate, argc, argv);
    program = argv[optind];
    if (gate.mode == OPTION_SAVE) {
        check_output(gate.subject);
        protect_from_outputs(gate.subject, &gate.judging);
    }
    if (gate.mode == OPTION_BASELINE || gate.accepted.count > 0) {
        old = load_to_judge(gate.subject, &gate.judging);
        measure_like(&gate, old);
    } else if (!gate.measuring.events) {
        gate.measuring.events = pmci_sys_variable("PMC_EVENTS");
    }
    make_plan(&gate, argv + optind);
    if (gate.mode == OPTION_AGAINST)
        old = measure_steadily(&gate, gate.subject);
    gate.plan.old_root = old && gate.mode != OPTION_SAVE ? old->root : NULL;
    new = measure_steadily(&gate, program);
    if (gate.mode == OPTION_SAVE)
        return save(&gate, old, new);
    verdict = judge(old, new, &gate.judging.rules);
    return deliver(&verdict, &gate.judging);
}
