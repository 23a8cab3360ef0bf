/* A history as JSON. Its figures and findings are as a verdict's. */
#include "commits.h"
#include "json.h"

static json_t *point_json(const struct point *point)
{
    const char *state = point->results ? "measured" : point->why_skipped ? "skipped" : "left-out";

    return json_pack("{sssossso}", "id", point->commit->id, "subject",
                     text_json(point->commit->subject), "state", state, "reason",
                     text_json(point->why_skipped));
}

static json_t *series_json(const struct history *history, const struct series *series)
{
    static const char *const keys[] = {"path", "event", "simulated", "per_operation", "per_call"};
    json_t *finding = finding_json(&series->finding);
    json_t *object = json_object();
    json_t *figures = json_array();

    for (size_t i = 0; i < PMCI_LENGTH(keys); i++)
        json_object_set(object, keys[i], json_object_get(finding, keys[i]));
    for (size_t i = 0; i < history->count; i++)
        json_array_append_new(figures, figure_json(&series->figures[i]));
    json_object_set_new(object, "figures", figures);
    json_decref(finding);
    return object;
}

static json_t *findings_json(const struct finding *findings, size_t count)
{
    json_t *list = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, finding_json(&findings[i]));
    return list;
}

static json_t *step_json(const struct history *history, const struct step *step)
{
    return json_pack("{sssssbsoso}", "from", history->points[step->from].commit->id, "to",
                     history->points[step->to].commit->id, "gradual", step->is_gradual, "rises",
                     findings_json(step->rises, step->rise_count), "falls",
                     findings_json(step->falls, step->fall_count));
}

void write_history_json(struct pmci_sink *sink, const void *content)
{
    const struct history *history = content;
    json_t *commits = json_array();
    json_t *series = json_array();
    json_t *steps = json_array();

    for (size_t i = 0; i < history->count; i++)
        json_array_append_new(commits, point_json(&history->points[i]));
    for (size_t i = 0; i < history->series_count; i++)
        json_array_append_new(series, series_json(history, &history->series[i]));
    for (size_t i = 0; i < history->step_count; i++)
        json_array_append_new(steps, step_json(history, &history->steps[i]));
    put_json(sink, json_pack("{sssisssisosososo}", "format", "pmc-history", "version", 1, "result",
                             outcome_word(history->outcome), "exit_status", history_status(history),
                             "obstacles", texts_json(&history->obstacles), "steps", steps,
                             "commits", commits, "series", series));
}
