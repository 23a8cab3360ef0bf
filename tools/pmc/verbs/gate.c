/* pmc gate */
#include "gate.h"
#include "verbs.h"

#include <sys/stat.h>

static const char help[] =
    "Usage: pmc gate (--save FILE | --baseline FILE | --against PROGRAM) [OPTION]... -- "
    "COMMAND...\n"
    "       pmc gate --against-rev REV --build COMMAND [OPTION]... -- COMMAND...\n"
    "Measures a command's regions with the noise held down, and fails if they cost more than "
    "before.\n"
    "Exits with 0 on a pass, 1 on a regression, 2 on a usage error, and 3 if it cannot judge.\n"
    "\n"
    "      --save FILE        record a baseline\n"
    "      --accept GLOB      with --save, update only these regions in the baseline\n"
    "      --baseline FILE    check against one, measuring as it was measured\n"
    "      --against PROGRAM  check against the same command with PROGRAM as its first "
    "word\n"
    "      --against-rev REV  check against a git revision, built in a private work tree\n"
    "      --build COMMAND    the shell command that builds it, and the present state in place\n"
    "      --old-args WORDS   the old side's arguments, if they differ\n"
    "      --old-env NAME=VALUE  a variable for the old side\n" JUDGING_HELP STEADY_HELP REPEAT_HELP
    "  It takes the options of `pmc run` too, but prefers the simulator.\n"
    "  With --against-rev, the messages of the commits since REV may have these lines:\n"
    "    Pmc-Accept: GLOB or RULE   a rise is meant, or a region's removal\n"
    "    Pmc-Rename: OLD -> NEW     a region or the program has a new name\n"
    "    Pmc-New: PROGRAM           REV has no such program yet\n"
    "\n"
    "Examples:\n"
    "  pmc gate --save perf.json -- ./program input.txt\n"
    "  pmc gate --baseline perf.json --limit 'instructions=0.1%@parse*' -- ./program input.txt\n"
    "  pmc gate --against-rev main --build make -- ./program input.txt\n"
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

static void check_options(const struct gate *gate, int modes, const char *program)
{
    if (modes != 1)
        die("gate takes just one of --save, --baseline, --against and --against-rev; to update a "
            "baseline, check first and then save");
    if (gate->accepted.count > 0 && gate->mode != OPTION_SAVE)
        die("--accept changes a baseline, so it goes with --save");
    if (gate->build && gate->mode != OPTION_AGAINST_REV)
        die("--build builds two revisions, so it goes with --against-rev");
    if ((gate->old_arguments || gate->old_variables.count > 0) && !has_two_sides(gate))
        die("--old-args and --old-env are for an old program, so they go with --against or "
            "--against-rev");
    if (!program)
        die("gate needs a command, as in `pmc gate --save perf.json -- ./program`");
    if (gate->mode == OPTION_AGAINST && is_a_wrapper(program) && !is_a_wrapper(gate->subject))
        die("--against would take the place of %s, and not of the program; put %s before `pmc`",
            program, program);
}

static void parse_options(struct gate *gate, int argc, char **argv)
{
    static const struct option known[] = {
        GATE_OPTIONS,
        {"save", required_argument, NULL, OPTION_SAVE},
        {"baseline", required_argument, NULL, OPTION_BASELINE},
        {"against", required_argument, NULL, OPTION_AGAINST},
        {"against-rev", required_argument, NULL, OPTION_AGAINST_REV},
        {"accept", required_argument, NULL, OPTION_ACCEPT},
        {"old-args", required_argument, NULL, OPTION_OLD_ARGS},
        {"old-env", required_argument, NULL, OPTION_OLD_ENV},
        {0},
    };
    int modes = 0;

    gate->judging.rules = rules_new();
    for (int option; (option = next_option(argc, argv, GATE_LETTERS, known, help)) != -1;) {
        if (take_gate_option(gate, option) || take_old_side_option(gate, option))
            continue;
        if (option == OPTION_ACCEPT) {
            texts_add(&gate->accepted, optarg);
        } else {
            gate->mode = option;
            gate->subject = optarg;
            modes++;
        }
    }
    check_options(gate, modes, argv[optind]);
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

static int gate_by_baseline(struct gate *gate, char **command)
{
    struct results *old = NULL;
    struct verdict verdict;

    if (gate->mode == OPTION_SAVE) {
        check_output(gate->subject);
        protect_from_outputs(gate->subject, &gate->judging);
    }
    if (gate->mode == OPTION_BASELINE || gate->accepted.count > 0)
        old = load_with_rules(gate->subject, &gate->judging);
    else
        keep_rules(gate);
    check_accepted(gate);
    gate_prepare(gate, old, command);
    if (gate->mode == OPTION_SAVE)
        return save(gate, old, measure_steadily(gate, command, NULL));
    verdict = judge(old, measure_steadily(gate, command, old), &gate->judging.rules);
    return deliver(&verdict, &gate->judging);
}

int gate_verb(int argc, char **argv)
{
    static struct gate gate;

    parse_options(&gate, argc, argv);
    if (gate.mode == OPTION_AGAINST_REV)
        return gate_against_revision(&gate, argv + optind);
    if (gate.mode == OPTION_AGAINST)
        return gate_against_program(&gate, argv + optind);
    return gate_by_baseline(&gate, argv + optind);
}
