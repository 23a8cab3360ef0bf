/* What a diff says besides its figures. */
#include "diff.h"
#include "internal.h"

enum {
    MOST_PROBLEMS = 5 /* of each report */
};

static const char *const side_names[] = {"old", "new"};

/* Takes the list over. */
static void add_all(struct texts *to, struct texts phrases)
{
    for (size_t i = 0; i < phrases.count; i++)
        texts_add(to, phrases.list[i]);
    free(phrases.list);
}

static void caution_on_problems(struct diff *diff, enum side side)
{
    const struct pmci_report *report = &diff->results[side]->report;
    size_t count = 0;

    for (size_t i = 0; i < report->problem_count; i++) {
        const struct pmci_report_problem *problem = &report->problems[i];

        if (problem_kind(problem) != PMCI_UNAVAILABLE_EVENT && count++ < MOST_PROBLEMS)
            texts_add(&diff->cautions,
                      text_of("in the %s run, %s", side_names[side], problem->message));
    }
    if (count > MOST_PROBLEMS)
        texts_add(&diff->cautions,
                  text_of("the %s run has %zu more problems; `pmc report` lists them",
                          side_names[side], count - MOST_PROBLEMS));
}

/* That only one is simulated has been said of the whole run. */
static void caution_on_event(struct diff *diff, const struct event_diff *event)
{
    const struct pmci_report_event *old = event_on(diff, event, OLD_SIDE);
    const struct pmci_report_event *new = event_on(diff, event, NEW_SIDE);
    const char *why = old && new && !old->reason &&
                              !new->reason &&pmci_is_simulated(old) == pmci_is_simulated(new)
                          ? why_events_differ(old, new)
                          : NULL;

    if (why)
        texts_add(&diff->cautions, text_of("%s is not counted alike: %s", event->name, why));
}

/* Of the first region that lacks a figure, or has only an estimate. */
static const char *first_reason(const struct diff *diff, const struct event_diff *event,
                                enum side side, bool of_estimate)
{
    for (size_t i = 0; i < diff->regions.count; i++) {
        struct region_pair pair = diff->regions.list[i];
        const char *reason = value_reason(pair, event, side);

        if (reason && pmci_has_value(&region_on(pair, side)->values[event->columns[side]].stats) ==
                          of_estimate)
            return reason;
    }
    return NULL;
}

static void note_reasons(struct diff *diff, const struct event_diff *event, bool of_estimate)
{
    const char *const reasons[] = {first_reason(diff, event, OLD_SIDE, of_estimate),
                                   first_reason(diff, event, NEW_SIDE, of_estimate)};
    const char *what = of_estimate ? "is marked ~" : "lacks figures";

    if (reasons[OLD_SIDE] && text_order(reasons[OLD_SIDE], reasons[NEW_SIDE]) == 0) {
        texts_add(&diff->notes, text_of("%s %s: %s", event->name, what, reasons[OLD_SIDE]));
        return;
    }
    for (enum side side = OLD_SIDE; side < SIDES; side++) {
        if (reasons[side])
            texts_add(&diff->notes, text_of("%s %s in the %s run: %s", event->name, what,
                                            side_names[side], reasons[side]));
    }
}

/* What the figures have among them. */
struct survey {
    bool has_unknown, has_near, has_samples, has_simulated, has_moved_lines;
};

static void survey_event(struct survey *survey, const struct diff *diff,
                         const struct event_diff *event)
{
    const struct pmci_report_event *new = event_on(diff, event, NEW_SIDE);

    for (size_t i = 0; i < diff->regions.count; i++) {
        enum standing standing = region_change(diff, diff->regions.list[i], event).standing;

        survey->has_unknown |= standing == NOISE_UNKNOWN;
        survey->has_near |= standing == NEAR_NOISE;
        survey->has_simulated |= standing == NOISE_UNKNOWN && pmci_is_simulated(new);
    }
    survey->has_samples |= event->weights[OLD_SIDE] > 0 || event->weights[NEW_SIDE] > 0;
    for (size_t i = 0; i < event->place_count; i++) {
        for (size_t j = 0; j < event->places[i].part_count; j++)
            survey->has_moved_lines |= line_has_moved(&event->places[i].parts[j]);
    }
}

static void note_survey(struct diff *diff)
{
    struct survey survey = {0};

    for (unsigned i = 0; i < diff->event_count; i++)
        survey_event(&survey, diff, &diff->events[i]);
    if (survey.has_unknown)
        texts_add(&diff->notes,
                  text_of("noise is unknown without repeated runs; measure both with -r 10%s",
                          survey.has_simulated
                              ? ". The simulator adds none, but a program's own work may vary"
                              : ""));
    if (survey.has_near)
        texts_add(&diff->notes, "a change that is near its noise may be chance; more runs (-r) "
                                "would tell");
    if (survey.has_samples)
        texts_add(&diff->notes, "the noise of a sampled figure comes from its number of samples; "
                                "two runs may differ by more");
    if (survey.has_moved_lines)
        texts_add(&diff->notes, "lines that have moved are paired by their order and their costs; "
                                "the figures of functions do not rest on that");
}

static void note_benchmarks(struct diff *diff)
{
    for (size_t i = 0; i < diff->regions.count; i++) {
        struct region_pair pair = diff->regions.list[i];

        if (pair.old && pair.new &&pair.old->place_count &&pair.old->operations &&pair.new
                                ->operations &&pair.old->operations != pair.new->operations)
            texts_add(&diff->notes, "the old places of a benchmark are scaled to its new number of "
                                    "operations");
    }
}

void remark_on_diff(struct diff *diff)
{
    const struct results *old = diff->results[OLD_SIDE];
    const struct results *new = diff->results[NEW_SIDE];

    add_all(&diff->cautions, mismatches_of(old, new));
    for (unsigned i = 0; i < diff->event_count; i++) {
        caution_on_event(diff, &diff->events[i]);
        note_reasons(diff, &diff->events[i], false);
        note_reasons(diff, &diff->events[i], true);
    }
    caution_on_problems(diff, OLD_SIDE);
    caution_on_problems(diff, NEW_SIDE);
    add_all(&diff->notes, changes_of(old, new));
    if (old->is_profile != new->is_profile)
        texts_add(&diff->notes,
                  text_of("only the %s report is a profile, so no places are compared",
                          side_names[new->is_profile]));
    else if (new->is_profile)
        note_benchmarks(diff);
    note_survey(diff);
}
