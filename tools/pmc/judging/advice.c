/* Why a check cannot be judged, and what to do about it. */
#include "internal.h"

#include <pmc_impl/format/metrics.h>

static bool has_unsteady_calls(const struct results *results, const struct region *region)
{
    struct pmci_report_problem like = {.kind = pmci_problem_name(PMCI_UNSTEADY_CALLS),
                                       .message = interned(text_of("\"%s\"", region->name))};

    return results_count_alike(results, &like) > 0;
}

/* Counts of instructions, branches, loads and stores follow from the work alone. */
static bool follows_the_work(const struct finding *finding)
{
    unsigned role = pmci_facts_of(finding->event).role;

    return finding->is_simulated || role == PMCI_SIM_INSTRUCTIONS || role == PMCI_SIM_BRANCHES ||
           role == PMCI_SIM_LOADS || role == PMCI_SIM_STORES;
}

static const char *cause_of_noise(const struct finding *finding, const struct results *results,
                                  const struct region *region, int column)
{
    bool clock_repeats = text_order(results->conditions[CLOCK], "repeating") == 0;

    if (region->values[column].first_run_differs)
        return "The first run stands apart, so it may leave a file that the others use";
    if (has_unsteady_calls(results, region))
        return "The number of its calls varies";
    if (!follows_the_work(finding))
        return "This event follows what else the machine does, which --pin can lessen";
    if (clock_repeats)
        return "The likely cause is a wait for a time-out or for another process, or input that "
               "changes, such as a file that a run writes";
    if (results->report.threads > 1)
        return "The likely cause is threads that wait for each other";
    if (is_old_baseline(results) && finding->is_simulated)
        return "The likely cause is the clock or a random seed; a new baseline makes those repeat";
    return text_of("The likely cause is the clock or a random seed, as of a hash table; those "
                   "repeat under `pmc gate --pmu sim`%s",
                   finding->is_simulated ? " without --real-clock" : "");
}

const char *why_unstable(const struct finding *finding, const struct results *old,
                         const struct results *new)
{
    bool is_old = finding->rule->kind != BUDGET &&
                  finding->old.high - finding->old.low > finding->new.high - finding->new.low;
    const char *cause = is_old
                            ? cause_of_noise(finding, old, finding->old_region, finding->old_column)
                            : cause_of_noise(finding, new, finding->region, finding->column);

    return text_of("the region is unstable: its %sruns differ by %s among themselves, too much to "
                   "judge by this limit. %s. Make its work repeatable, %s with more runs (-r), or "
                   "give it a wider limit or `off`",
                   is_old && old != new ? "old " : "", figure_text(finding_noise(finding)), cause,
                   is_old && is_baseline(old) ? "save the baseline" : "measure");
}

const char *why_vanished(const struct finding *finding, const struct results *old)
{
    if (is_of_process(finding->old_region))
        return "the new run has no " PROCESS_REGION "; measure it with `pmc run` or `pmc gate`";
    if (is_baseline(old))
        return "the region has vanished; if that is meant, accept it into the baseline";
    if (old->is_of_revision)
        return text_of("the region has vanished; if that is meant, add the line `Pmc-Rename: %s -> "
                       "NEW` or `Pmc-Accept: %s` to a commit message",
                       finding->path, finding->path);
    return text_of("the region has vanished; if that is meant, add --limit '%s=off@%s'",
                   finding->event, finding->path);
}

const char *why_unmatched(const struct rule *rule)
{
    if (rule->is_stored)
        return text_of("the baseline's rule %s matches nothing; to replace its rules, save it with "
                       "--limit or --rules",
                       rule->text);
    return text_of("the rule %s matches nothing; check its event, and its glob, which is matched "
                   "against the whole path if it has a /, or else against the name",
                   rule->text);
}
