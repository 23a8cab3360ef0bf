/* Gets one commit's results: those that were kept, or else by building and measuring it. */
#include "history.h"

#include <sys/wait.h>

/* Of a rule, only its event and its scope affect what is measured. So a new limit costs nothing. */
static struct texts method_of(const struct gate *gate)
{
    const struct rules *rules = &gate->judging.rules;
    struct texts method = {0};
    bool order_matters = false;

    for (size_t i = 0; i < gate->method.count; i++)
        texts_add(&method, gate->method.list[i]);
    for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        const char *need = rule->kind == OFF
                               ? rule->text
                               : text_of("%s %d", rule->event, rule_needs_process(rule));

        order_matters |= rule->kind == OFF;
        if (order_matters || !texts_hold(&method, need))
            texts_add(&method, need);
    }
    return method;
}

/* results_save() takes % as the start of a placeholder. */
static const char *with_percents_doubled(const char *path)
{
    const char *percent = strchr(path, '%');

    return percent ? text_of("%.*s%%%%%s", (int)(percent - path), path,
                             with_percents_doubled(percent + 1))
                   : path;
}

struct measurement {
    struct gate *gate;
    struct setting setting;
    const char *path;
};

/* In a process of its own, as pmc remembers programs by their paths and gives up by exit(). */
static int measure_and_keep(void *context)
{
    const struct measurement *measurement = context;
    struct gate *gate = measurement->gate;
    struct verdict verdict = {.outcome = UNJUDGED};
    struct results *results;
    int error;

    dup2(STDERR_FILENO, STDOUT_FILENO);
    gate->judging = (struct judging_options){.rules = gate->judging.rules};
    setting_enter(measurement->setting);
    gate_prepare(gate, NULL, measurement->setting.command);
    results = measure_steadily(gate, measurement->setting.command, NULL);
    if (!remark_on_runs(&verdict, results, results))
        return deliver(&verdict, &gate->judging);
    baseline_trim(results, &gate->judging.rules);
    error = results_save(results, (struct view_options){.event = -1}, PMC_JSON,
                         with_percents_doubled(measurement->path));
    failure_status = EXIT_USAGE;
    if (error)
        die("cannot write %s: %s", measurement->path, strerror(-error));
    return EXIT_SUCCESS;
}

/* Each commit gets standard input from the same place. */
static int run_with_same_input(struct measurement *measurement)
{
    off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    int status = run_apart(measure_and_keep, measurement);

    if (start >= 0)
        lseek(STDIN_FILENO, start, SEEK_SET);
    return status;
}

/* Returns NULL, or why the commit is skipped. */
static const char *measure_built_tree(struct survey *survey, const char *path)
{
    struct measurement measurement = {&survey->gate, setting_in_tree(survey->tree, survey->command),
                                      path};
    enum program_state state = program_state(survey->tree, measurement.setting, survey->command[0]);
    int status;

    if (state == PROGRAM_MISSING)
        return text_of("it has no %s", survey->command[0]);
    if (state == PROGRAM_OVERWRITTEN)
        die("%s", why_overwritten(survey->command[0]));
    lend_inputs(survey->tree, survey->command);
    status = run_with_same_input(&measurement);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_USAGE)
        exit(EXIT_USAGE);
    return status == 0 ? NULL : "the command failed, or could not be measured";
}

static const char *build_and_measure(struct survey *survey, const struct commit *commit,
                                     const char *path)
{
    const char *why;

    survey->tree = survey->tree ? survey->tree : work_tree_new(survey->repository);
    say("building %s %s", commit->short_id, commit->subject);
    why = check_out(survey->tree, commit);
    why = why ? why : build_in_tree(survey->tree, survey->gate.build);
    return why ? why : measure_built_tree(survey, path);
}

/* A failure is not kept, as its cause may be a full disk or a missing package. */
bool survey_visit(struct survey *survey, struct point *point)
{
    struct texts method = method_of(&survey->gate);
    const char *path;
    const char *why;

    if (point->results || point->why_skipped)
        return point->results;
    path = kept_path(survey->repository, point->commit, &method, survey->command);
    point->results = survey->ignores_kept ? NULL : results_load(path, &why);
    if (!point->results)
        point->why_skipped = build_and_measure(survey, point->commit, path);
    if (!point->results && !point->why_skipped)
        point->results = results_load(path, &point->why_skipped);
    if (point->results)
        point->results->is_loaded = false; /* so no advice is to save a baseline anew */
    return point->results;
}
