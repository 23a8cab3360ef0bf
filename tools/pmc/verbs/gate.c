/* pmc gate */
#include "gate.h"
#include "verbs.h"

#include <sys/stat.h>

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
    "      --libc-strings     count libc's string routines as they run, not by length\n"
    "      --real-clock       do not make the clock, process ids and random numbers repeat\n"
    "  It takes the options of `pmc run` too, but prefers the simulator.\n"
    "\n"
    "Examples:\n"
    "  pmc gate --save perf.json -- ./program input.txt\n"
    "  pmc gate --baseline perf.json --limit 'instructions=0.1%@parse*' -- ./program input.txt\n"
    "  pmc gate --judge speed --against old/program -o verdict.md -- new/program input.txt\n";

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
        {"real-clock", no_argument, NULL, OPTION_REAL_CLOCK},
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
        } else if (option == OPTION_REAL_CLOCK) {
            gate->keeps_real_clock = true;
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
    if (gate->measuring.runs == 1 && gate->mode != OPTION_AGAINST && !gate->plan.passes &&
        !gate->native.event_count)
        return;
    if (input_is_piped_in())
        refuse_pipe(gate, "standard input");
    watch_inputs(gate->plan.command);
}

/* A failure in any of the runs is among the problems of the results. */
static struct results *measure_by(const struct gate *gate, struct plan *plan,
                                  const struct results *old, int *status)
{
    struct results *results;

    plan->old_root = old ? old->root : NULL;
    results = measure_repeatedly(plan, gate->measuring.runs, status);
    if (was_interrupted())
        give_up("the measurement was interrupted", &gate->judging);
    if (spent_input())
        refuse_pipe(gate, spent_input());
    return results;
}

/* `old` may be NULL. */
static struct results *measure_steadily(struct gate *gate, char *program, const struct results *old)
{
    struct results *results;
    int status;

    gate->plan.command[0] = program;
    results = measure_by(gate, &gate->plan, old, &status);
    if (gate->native.event_count > 0 && status == 0)
        results_append_events(results, measure_by(gate, &gate->native, results, &status));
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
    old->conditions[RULES] = new->conditions[RULES];
    old->conditions[JUDGE] = new->conditions[JUDGE];
    for (size_t i = 0; i < gate->accepted.count; i++) {
        if (baseline_accept(old, new, gate->accepted.list[i]) == 0)
            die("--accept %s matches no region, so nothing was saved", gate->accepted.list[i]);
    }
}

/* The work outside regions is what they leave of the process, so the two must be of one run. */
static void check_accepted(const struct gate *gate)
{
    const struct rules *rules = &gate->judging.rules;

    if (gate->accepted.count == 0 || texts_hold(&gate->accepted, OUTSIDE_REGIONS) ||
        texts_hold(&gate->accepted, PROCESS_REGION))
        return;
    for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        if (rule->kind != OFF && text_order(rule->glob, OUTSIDE_REGIONS) == 0)
            die("the work outside regions is gated, and changes with any region; add --accept '%s'",
                OUTSIDE_REGIONS);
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

/* A baseline that is saved anew keeps its rules and its aim, unless others are given. */
static void keep_rules(struct gate *gate)
{
    struct rules *rules = &gate->judging.rules;
    struct stat status;
    const char *why;
    bool exists = stat(gate->subject, &status) == 0 && S_ISREG(status.st_mode);
    struct results *former = exists ? results_load(gate->subject, &why) : NULL;
    struct rules kept;

    if (former && !rules->aim && aim_of(former)) {
        rules_set_aim(rules, aim_of(former));
        say("keeping the baseline's --judge speed");
    }
    kept = *rules;
    if (!former || rules->count > rules_default_count(rules) || rules_add_stored(&kept, former))
        return;
    *rules = kept;
    for (size_t i = rules_default_count(rules); i < rules->count; i++)
        say("keeping the baseline's rule %s", rules->list[i].text);
}

static int judge_against(struct gate *gate, char *program)
{
    struct results *old = measure_steadily(gate, gate->subject, NULL);
    struct results *new = measure_steadily(gate, program, old);
    struct sharing sharing =
        find_shared_libraries((struct side){gate->subject, old}, (struct side){program, new});
    struct verdict verdict = judge(old, new, &gate->judging.rules);

    if (sharing.is_one_program && strcmp(gate->subject, program) != 0)
        texts_add(&verdict.cautions, text_of("%s and %s are one file", gate->subject, program));
    if (sharing.obstacle)
        verdict_add_obstacle(&verdict, sharing.obstacle);
    for (size_t i = 0; i < sharing.others.count; i++)
        texts_add(&verdict.notes, text_of("both programs use %s, so a change in it is not measured",
                                          sharing.others.list[i]));
    return deliver(&verdict, &gate->judging);
}

int gate_verb(int argc, char **argv)
{
    static struct gate gate;
    struct results *old = NULL;
    struct verdict verdict;
    char *program;

    parse_options(&gate, argc, argv);
    program = argv[optind];
    if (gate.mode == OPTION_SAVE) {
        check_output(gate.subject);
        protect_from_outputs(gate.subject, &gate.judging);
    }
    if (gate.mode == OPTION_BASELINE || gate.accepted.count > 0)
        old = load_with_rules(gate.subject, &gate.judging);
    else if (gate.mode == OPTION_SAVE)
        keep_rules(&gate);
    check_accepted(&gate);
    gate_make_plans(&gate, old, argv + optind);
    if (gate.mode == OPTION_AGAINST && check_command(gate.subject) != 0)
        give_up("the command cannot be run", &gate.judging);
    guard_inputs(&gate);
    drop_command_output();
    if (gate.mode == OPTION_AGAINST)
        return judge_against(&gate, program);
    if (gate.mode == OPTION_SAVE)
        return save(&gate, old, measure_steadily(&gate, program, NULL));
    verdict = judge(old, measure_steadily(&gate, program, old), &gate.judging.rules);
    return deliver(&verdict, &gate.judging);
}
