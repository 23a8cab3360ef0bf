/* pmc history */
#include "history.h"
#include "verbs.h"

enum {
    OPTION_BISECT = FIRST_HISTORY_OPTION,
    OPTION_AFRESH
};

static const char help[] =
    "Usage: pmc history RANGE --build COMMAND [OPTION]... -- COMMAND...\n"
    "Measures each commit of a git range as `pmc gate` does, and names those where a cost "
    "stepped.\n"
    "Exits with 0 if no cost rose, 1 if one did, 2 on a usage error, and 3 if it cannot judge.\n"
    "\n"
    "      --build COMMAND    the shell command that builds a commit, in a private work tree\n"
    "      --bisect           measure only the commits that it takes to find the steps\n"
    "      --afresh           measure again, though results were kept\n"
    "  -l, --limit RULE       how large a step must be; see `pmc gate --help`\n"
    "      --rules FILE       a rule on each line\n"
    "      --judge WHAT       instructions or speed\n"
    "  -f, --format FORMAT    of stdout: text, markdown, html or json\n"
    "  -o, --output FILE      also write it to FILE.txt, .md, .html or .json\n" STEADY_HELP
        REPEAT_HELP "  It takes the options of `pmc run` too, but prefers the simulator.\n"
    "\n"
    "Examples:\n"
    "  pmc history HEAD~10..HEAD --build make -- ./program input.txt\n"
    "  pmc history v1.0..main --bisect --build make -l instructions=5% -- ./program\n";

/* The range may stand anywhere among the options. */
static void parse_options(struct survey *survey, int argc, char **argv)
{
    static const struct option known[] = {
        GATE_OPTIONS,
        {"bisect", no_argument, NULL, OPTION_BISECT},
        {"afresh", no_argument, NULL, OPTION_AFRESH},
        {0},
    };

    survey->gate.judging.rules = rules_new();
    for (;;) {
        int option = next_option(argc, argv, GATE_LETTERS, known, help);

        if (option == -1 && (survey->range || !argv[optind] || strcmp(argv[optind - 1], "--") == 0))
            break;
        if (option == -1)
            survey->range = argv[optind++];
        else if (option == OPTION_BISECT)
            survey->bisects = true;
        else if (option == OPTION_AFRESH)
            survey->ignores_kept = true;
        else
            take_gate_option(&survey->gate, option);
    }
    if (!survey->range || !argv[optind])
        die("history needs a range and a command, as in `pmc history HEAD~10..HEAD --build make -- "
            "./program`");
    if (survey->gate.measuring.is_dry_run)
        die("--dry-run lists the functions of one build; give it to `pmc run`");
}

static void add_point(struct survey *survey, const struct commit *commit)
{
    struct commits brought = {commit, 1};

    if (commit->is_merge)
        brought = commits_in(survey->repository, text_of("%s..%s", commit->parent, commit->id));
    *APPEND(survey->history.points, survey->history.count) =
        (struct point){.commit = commit, .trailers = trailers_of(brought)};
}

/* The first commit's parent comes first, or a step at that commit could not be seen. */
static void list_points(struct survey *survey)
{
    struct commits commits = first_parents_in(survey->repository, survey->range);
    const struct commit *parent;

    if (commits.count == 0)
        die("git finds no commits in \"%s\"; give a range such as HEAD~10..HEAD%s", survey->range,
            is_shallow(survey->repository) ? ", after `git fetch --unshallow`" : "");
    parent = find_commit(survey->repository, text_of("%s^", commits.list[0].id));
    if (parent)
        add_point(survey, parent);
    for (size_t i = 0; i < commits.count; i++)
        add_point(survey, &commits.list[i]);
}

/* Its regions get the names that they have at the range's end. */
static bool visit(struct survey *survey, size_t index)
{
    struct history *history = &survey->history;
    struct point *point = &history->points[index];
    bool is_new = !point->results;

    if (!survey_visit(survey, point))
        return false;
    for (size_t i = index + 1; is_new && i < history->count; i++)
        rename_regions(point->results, &history->points[i].trailers);
    return true;
}

/* The commit between the two that is nearest the middle and can be measured; `from` if none. */
static size_t visit_middle(struct survey *survey, size_t from, size_t to)
{
    size_t middle = (from + to) / 2;

    for (size_t distance = 0; middle + distance < to; distance++) {
        if (middle - from > distance && visit(survey, middle - distance))
            return middle - distance;
        if (middle + distance > from && visit(survey, middle + distance))
            return middle + distance;
    }
    return from;
}

static void bisect_between(struct survey *survey, size_t from, size_t to)
{
    size_t middle;

    if (!history_differs(&survey->history, from, to, &survey->gate.judging.rules))
        return;
    middle = visit_middle(survey, from, to);
    if (middle == from)
        return;
    bisect_between(survey, from, middle);
    bisect_between(survey, middle, to);
}

static void bisect(struct survey *survey)
{
    size_t first = 0;
    size_t last = survey->history.count - 1;

    while (first < last && !visit(survey, first))
        first++;
    while (!visit(survey, last) && last > first)
        last--;
    if (first < last)
        bisect_between(survey, first, last);
}

int history_verb(int argc, char **argv)
{
    static struct survey survey;
    struct gate *gate = &survey.gate;

    parse_options(&survey, argc, argv);
    check_history_formats(&gate->judging);
    survey.repository = repository_open();
    survey.command = portable_command(survey.repository, argv + optind);
    list_points(&survey);
    gate->mode = OPTION_AGAINST_REV; /* each commit needs the same input */
    gate->judging.rules.take_lone_process = true;
    if (survey.bisects)
        bisect(&survey);
    for (size_t i = 0; !survey.bisects && i < survey.history.count; i++)
        visit(&survey, i);
    history_judge(&survey.history, &gate->judging.rules, gate->measuring.events);
    return deliver_history(&survey.history, &gate->judging);
}
