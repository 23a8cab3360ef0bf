/* What a run's problems mean for its verdict. */
#include "internal.h"

enum gate_effect {
    IGNORED,
    NOTED,
    CAUTIONS,     /* it stands near the top, whichever run had it */
    FAILS_IF_NEW, /* an obstacle, unless the old run had it as often; then a note */
    FAILS         /* an obstacle, and no figure is judged */
};

#define EFFECT(kind, name, effect) effect,

static enum gate_effect effect_of(const struct pmci_report_problem *problem)
{
    /* The last is for a kind of a later release. */
    static const enum gate_effect effects[] = {PMCI_PROBLEM_TABLE(EFFECT) FAILS_IF_NEW};

    return effects[problem_kind(problem)];
}

/* How often each run had that problem, since the counts are of all runs together. */
static double rate_in(const struct results *results, const struct pmci_report_problem *problem)
{
    return (double)results_count_alike(results, problem) /
           (double)pmci_max(results->report.runs, 1);
}

bool remark_on_problems(struct verdict *verdict, const struct results *run,
                        const struct results *old)
{
    bool is_whole = true;

    for (size_t i = 0; i < run->report.problem_count; i++) {
        const struct pmci_report_problem *problem = &run->report.problems[i];
        const char *text = text_of("in the %s run, %s", old ? "new" : "old", problem->message);
        enum gate_effect effect = effect_of(problem);

        if (problem_kind(problem) == PMCI_COMMAND_FAILED &&
            text_order(run->conditions[CLOCK], "repeating") == 0)
            texts_add(&verdict->notes,
                      "each run had the same clock, process ids and random numbers; if the "
                      "command fails only for that, give --real-clock");
        is_whole &= effect != FAILS;
        if (effect == CAUTIONS) {
            if (!old || old == run || !results_have_problem(old, problem))
                texts_add(&verdict->cautions, problem->message);
        } else if (effect == FAILS || (old && effect == FAILS_IF_NEW &&
                                       rate_in(run, problem) > rate_in(old, problem))) {
            texts_add(&verdict->obstacles, text);
        } else if (old && effect != IGNORED) {
            texts_add(&verdict->notes, text);
        }
    }
    return is_whole;
}
