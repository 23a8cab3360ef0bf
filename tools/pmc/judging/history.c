/* Finds the steps among commits' results, by judging each against the one before. */
#include "commits.h"
#include "internal.h"

#include <search.h>

/* A budget is a step only where it is crossed. */
static bool is_rise(const struct finding *finding)
{
    return finding->outcome == REGRESSED &&
           !(finding->rule->kind == BUDGET && finding->old.exists &&
             finding->old.value > finding->rule->amount);
}

/* It would be a regression if it were undone. */
static bool is_fall(const struct finding *finding)
{
    struct finding undone = {.old = finding->new, .new = finding->old};

    return finding->outcome == PASSED && finding->rule->kind == GROWTH &&
           weigh(&undone, finding->rule) == REGRESSED;
}

static struct verdict judge_points(const struct history *history, size_t from, size_t to,
                                   struct rules *rules)
{
    return judge(history->points[from].results, history->points[to].results, rules);
}

/* Regions come and go along a history, so that is no obstacle. */
static bool is_in_doubt(const struct finding *finding)
{
    return finding->outcome == UNJUDGED && finding->region && !finding->runs_differ;
}

/* A region that only one side has may have stepped since it came, or before it went. */
bool history_differs(const struct history *history, size_t from, size_t to, struct rules *rules)
{
    struct verdict verdict = judge_points(history, from, to, rules);
    bool differs = false;

    for (const struct finding *each = verdict.findings; each < verdict.findings + verdict.count;
         each++)
        differs |= is_rise(each) || is_fall(each) || !each->region || !each->old_region;
    free(verdict.findings);
    return differs;
}

static struct series *find_series(const struct history *history, const struct finding *finding)
{
    for (size_t i = 0; i < history->series_count; i++) {
        const struct finding *other = &history->series[i].finding;

        if (strcmp(other->path, finding->path) == 0 && strcmp(other->event, finding->event) == 0 &&
            other->per_call == finding->per_call && other->per_operation == finding->per_operation)
            return &history->series[i];
    }
    return NULL;
}

static void add_figures(struct history *history, size_t point, struct rules *rules,
                        bool shows_ungated)
{
    struct verdict verdict = judge_points(history, point, point, rules);

    for (const struct finding *each = verdict.findings; each < verdict.findings + verdict.count;
         each++) {
        struct series *series = find_series(history, each);

        if (!each->new.exists || !(each->rule || (shows_ungated && !is_of_process(each->region))))
            continue;
        if (!series) {
            series = APPEND(history->series, history->series_count);
            *series = (struct series){*each, NEW(struct figure, history->count), false};
        }
        series->figures[point] = each->new;
    }
    free(verdict.findings);
}

/* A gradual step leaves out what has stepped at a commit. */
static void add_step(struct history *history, struct step step, const struct verdict *verdict)
{
    for (const struct finding *each = verdict->findings; each < verdict->findings + verdict->count;
         each++) {
        struct series *series = find_series(history, each);

        if (!series || (step.is_gradual && series->has_stepped))
            continue;
        if (is_rise(each))
            *APPEND(step.rises, step.rise_count) = *each;
        if (is_fall(each))
            *APPEND(step.falls, step.fall_count) = *each;
        series->has_stepped |= is_rise(each) || is_fall(each);
    }
    if (step.rise_count + step.fall_count > 0)
        *APPEND(history->steps, history->step_count) = step;
}

/* Each is named once, at the first commit that has it. */
static void add_obstacle(struct history *history, void **seen, size_t point, const char *text)
{
    text = interned_copy(text);
    if (tfind(text, seen, address_order))
        return;
    checked(tsearch(text, seen, address_order));
    texts_add(&history->obstacles,
              text_of("at %s: %s", history->points[point].commit->short_id, text));
}

static void compare_neighbours(struct history *history, struct step step, struct rules *rules,
                               void **seen)
{
    struct verdict verdict = judge_points(history, step.from, step.to, rules);
    bool shares_region = false;

    add_step(history, step, &verdict);
    for (const struct finding *each = verdict.findings; each < verdict.findings + verdict.count;
         each++) {
        shares_region |= each->rule && each->region && each->old_region;
        if (is_in_doubt(each))
            add_obstacle(history, seen, step.to, finding_text(each));
    }
    for (size_t i = 0; shares_region && i < verdict.obstacles.count; i++)
        add_obstacle(history, seen, step.to, verdict.obstacles.list[i]);
    if (shares_region && history->outcome < PASSED)
        history->outcome = PASSED;
    if (verdict.outcome == MISUSED)
        history->outcome = MISUSED;
    free(verdict.findings);
}

static void explain_silence(struct history *history, size_t first, size_t last, struct rules *rules)
{
    if (first >= last) {
        texts_add(&history->obstacles, "fewer than two commits could be measured");
        return;
    }
    history->obstacles = judge_points(history, last, last, rules).obstacles;
    if (history->obstacles.count == 0)
        texts_add(&history->obstacles, "no two commits in a row have a gated region in common");
}

static void conclude(struct history *history)
{
    enum outcome outcome = history->obstacles.count ? UNJUDGED : PASSED;

    for (size_t i = 0; i < history->step_count; i++)
        outcome = history->steps[i].rise_count ? REGRESSED : outcome;
    history->outcome = history->outcome == MISUSED ? MISUSED : outcome;
}

/* The figures come first, so that a rule has met every region before it is said to match none. */
void history_judge(struct history *history, struct rules *rules, bool shows_ungated)
{
    void *seen = NULL;
    size_t first = history->count;
    size_t last = 0;

    for (size_t i = 0; i < history->count; i++) {
        if (history->points[i].results)
            add_figures(history, i, rules, shows_ungated);
    }
    for (size_t i = 0; i < history->count; i++) {
        if (!history->points[i].results)
            continue;
        if (first < i)
            compare_neighbours(history, (struct step){.from = last, .to = i}, rules, &seen);
        first = pmci_min(first, i);
        last = i;
    }
    if (history->outcome == SHOWN) {
        explain_silence(history, first, last, rules);
    } else {
        struct verdict whole = judge_points(history, first, last, rules);

        add_step(history, (struct step){.from = first, .to = last, .is_gradual = true}, &whole);
    }
    conclude(history);
}

int history_status(const struct history *history)
{
    return verdict_status(&(struct verdict){.outcome = history->outcome});
}
