/* Sets each region's new figures beside its old ones, and applies the rules. */
#include "internal.h"

#include <math.h>

/* A rise must stand this many times the noise above its limit, to be blamed on the change. */
#define NOISE_MARGIN 3

struct judging {
    struct results *old, *new;
    struct rules *rules;
    struct verdict verdict;
    struct texts events; /* of both reports */
    bool is_comparable;
};

static int column_of(const struct results *results, const char *event)
{
    int column = pmci_report_event_named(&results->report, event);

    for (unsigned i = 0; column < 0 && i < results->report.event_count; i++)
        column = same_event(results->report.events[i].name, event) ? (int)i : -1;
    return column;
}

/* With no repeats, a benchmark's batches tell its noise. Instructions vary only with the work. */
static bool has_noisy_batches(const struct results *results, const struct region *region,
                              int column)
{
    const struct pmci_report_event *event = &results->report.events[column];

    return region->operations && !region->values[column].spread.runs &&
           region->values[column].stats.samples && !event->is_corrected &&
           !pmci_is_simulated(event);
}

static struct figure figure_of(const struct results *results, const struct region *region,
                               int column)
{
    const struct value *value = region && column >= 0 ? &region->values[column] : NULL;
    double operations = region && region->operations ? (double)region->operations : 1;
    uint64_t total = value ? value->stats.total : 0;
    const char *why = NULL;

    if (!value || !pmci_has_value(&value->stats))
        return (struct figure){0};
    if (value->stats.status != PMC_EXACT)
        why = value->stats.reason ? value->stats.reason : "no reason was recorded";
    if (has_noisy_batches(results, region, column))
        return (struct figure){true, (double)total / operations,
                               (double)value->stats.min * (double)region->calls / operations,
                               (double)value->stats.p90 * (double)region->calls / operations, why};
    return (struct figure){true, (double)total / operations,
                           (double)(value->spread.runs ? value->spread.least : total) / operations,
                           (double)(value->spread.runs ? value->spread.most : total) / operations,
                           why};
}

/* NULL if one side's value is exact, in every run. */
static const char *why_unfit(const struct results *results, const struct region *region, int column,
                             const char *side)
{
    const struct value *value = column >= 0 ? &region->values[column] : NULL;

    if (!value)
        return text_of("%s does not have this event", side);
    if (value->stats.status != PMC_EXACT)
        return text_of("it is %s in %s: %s", pmci_status_name(value->stats.status), side,
                       value->stats.reason ? value->stats.reason : "no reason was recorded");
    if (value->spread.runs && value->spread.runs < results->report.runs)
        return text_of("%s has a value for it in only some runs", side);
    return NULL;
}

static const char *why_unjudged(const struct judging *judging, const struct finding *finding)
{
    const char *why;

    if (!judging->is_comparable)
        return "the runs cannot be compared";
    if (!finding->region)
        return "the region has vanished; if that is meant, accept it into the baseline";
    why = why_unfit(judging->new, finding->region, finding->column, "the new run");
    if (why || finding->rule->kind == BUDGET)
        return why;
    why = why_unfit(judging->old, finding->old_region, finding->old_column, "the old run");
    if (!why && !finding->region->operations != !finding->old_region->operations)
        return "it is a benchmark in only one of the runs";
    return why ? why
               : why_events_differ(&judging->old->report.events[finding->old_column],
                                   &judging->new->report.events[finding->column]);
}

static enum outcome weigh(const struct finding *finding)
{
    const struct figure *old = &finding->old;
    const struct figure *new = &finding->new;
    /* The last term keeps a rise of just the limit from failing by rounding. */
    double allowed =
        old->value * finding->rule->percent / 100 + finding->rule->amount + old->value * 1e-14;
    double noise = fmax(old->most - old->least, new->most - new->least);
    double rise = new->value - old->value;

    if (finding->rule->kind == BUDGET)
        return new->most <= finding->rule->amount   ? PASSED
               : new->least > finding->rule->amount ? REGRESSED
                                                    : UNJUDGED;
    if (rise <= allowed && (noise <= allowed || new->most - old->least <= allowed))
        return PASSED;
    return rise > allowed + NOISE_MARGIN * noise ? REGRESSED : UNJUDGED;
}

static void apply_rule(struct judging *judging, struct finding finding, const struct rule *rule)
{
    finding.rule = rule;
    finding.runs_differ = !judging->is_comparable;
    finding.reason = rule ? why_unjudged(judging, &finding) : NULL;
    finding.outcome = !rule ? SHOWN : finding.reason ? UNJUDGED : weigh(&finding);
    finding.is_unstable = finding.outcome == UNJUDGED && !finding.reason;
    if (finding.is_unstable)
        finding.reason = text_of(
            "the region is unstable: its runs differ by %s among themselves, too much to judge by "
            "this limit; make its work repeatable, or give it a wider limit or `off`",
            figure_text(
                fmax(finding.old.most - finding.old.least, finding.new.most - finding.new.least)));
    if (finding.outcome == REGRESSED)
        find_culprits(&finding);
    if (rule || finding.old.exists || finding.new.exists)
        *APPEND(judging->verdict.findings, judging->verdict.count) = finding;
}

static void judge_region(struct judging *judging, const struct region *old,
                         const struct region *new)
{
    const struct region *either = new ? new : old;
    struct finding finding = {.region = new,
                              .old_region = old,
                              .path = region_path(either),
                              .per_operation = either->operations > 0};

    for (size_t i = 0; i < judging->events.count; i++) {
        const struct rule *growth;
        const struct rule *budget;

        finding.event = judging->events.list[i];
        finding.column = column_of(judging->new, finding.event);
        finding.old_column = column_of(judging->old, finding.event);
        finding.new = figure_of(judging->new, new, finding.column);
        finding.old = figure_of(judging->old, old, finding.old_column);
        finding.is_simulated =
            finding.column >= 0 && pmci_is_simulated(&judging->new->report.events[finding.column]);
        growth = rules_find(judging->rules, GROWTH, either, finding.event);
        budget = rules_find(judging->rules, BUDGET, either, finding.event);
        if (growth && !old && region_is_process(either))
            texts_add(&judging->verdict.obstacles,
                      "the old run has no " PROCESS_REGION "; save it again, with this rule");
        if (budget)
            apply_rule(judging, finding, budget);
        if (growth && old)
            apply_rule(judging, finding, growth);
        else if (!budget && (old || !region_is_process(either)))
            apply_rule(judging, finding, NULL);
        if (judging->is_comparable && same_event(finding.event, "instructions"))
            remark_on_region(&judging->verdict, &finding);
    }
}

static const struct region *if_measured(const struct region *region)
{
    return region && region->values ? region : NULL;
}

static void judge_tree(struct judging *judging, const struct region *old, const struct region *new)
{
    if (if_measured(old) || if_measured(new))
        judge_region(judging, if_measured(old), if_measured(new));
    for (size_t i = 0; new &&i < new->child_count; i++)
        judge_tree(judging, region_find(old, new->children[i]->name), new->children[i]);
    for (size_t i = 0; old && i < old->child_count; i++) {
        if (!region_find(new, old->children[i]->name))
            judge_tree(judging, old->children[i], NULL);
    }
}

static void add_event(struct texts *events, const char *name)
{
    for (size_t i = 0; i < events->count; i++) {
        if (same_event(events->list[i], name))
            return;
    }
    *APPEND(events->list, events->count) = name;
}

/* The default rule's event is listed even if no report has it, so that its lack is noticed. */
static void list_events(struct judging *judging)
{
    for (unsigned i = 0; i < judging->new->report.event_count; i++)
        add_event(&judging->events, judging->new->report.events[i].name);
    for (unsigned i = 0; i < judging->old->report.event_count; i++)
        add_event(&judging->events, judging->old->report.events[i].name);
    add_event(&judging->events, judging->rules->list[0].event);
}

static int worst_first(const void *first, const void *second)
{
    const struct finding *a = first;
    const struct finding *b = second;
    int order = strcmp(a->path, b->path);

    if (a->outcome != b->outcome)
        return a->outcome > b->outcome ? -1 : 1;
    if (a->outcome == REGRESSED && finding_change(a) != finding_change(b))
        return finding_change(a) > finding_change(b) ? -1 : 1;
    order = order ? order : a->column - b->column;
    return order ? order : text_order(a->rule ? a->rule->text : "", b->rule ? b->rule->text : "");
}

static bool has_regions(const struct region *region)
{
    for (size_t i = 0; i < region->child_count; i++) {
        if (has_regions(region->children[i]))
            return true;
    }
    return region->values && !region_is_process(region);
}

static void conclude(struct judging *judging)
{
    struct verdict *verdict = &judging->verdict;
    const struct rules *rules = judging->rules;

    if (verdict->count > 1)
        qsort(verdict->findings, verdict->count, sizeof *verdict->findings, worst_first);
    verdict->outcome = verdict->count ? verdict->findings[0].outcome : SHOWN;
    if (judging->is_comparable && !has_regions(judging->new->root) && verdict->outcome != PASSED &&
        verdict->outcome != REGRESSED) {
        texts_add(&verdict->obstacles,
                  "no regions were recorded; build without PMC_DISABLE and end by exit(), or gate "
                  "the whole process with --limit 'instructions=1%@" PROCESS_REGION "'");
        judging->is_comparable = false;
    }
    if (verdict->outcome == SHOWN && verdict->obstacles.count == 0)
        texts_add(&verdict->obstacles, "no rule applies to a region that both runs have");
    if (verdict->obstacles.count > 0 && verdict->outcome < UNJUDGED)
        verdict->outcome = UNJUDGED;
    for (size_t i = 0; judging->is_comparable && i < rules->count; i++) {
        if (rules->list[i].has_matched && !rules->list[i].has_won && !rules->list[i].is_default)
            texts_add(
                &verdict->notes,
                text_of(
                    "the rule %s is not used, as later ones override it; put general rules first",
                    rules->list[i].text));
        if (rules->list[i].has_matched || rules->list[i].is_default)
            continue;
        texts_add(&verdict->obstacles,
                  text_of("the rule %s matches nothing; check its event, and its glob, which is "
                          "matched against the whole path if it has a /, or else against the name",
                          rules->list[i].text));
        verdict->outcome = MISUSED;
    }
}

struct verdict judge(struct results *old, struct results *new, struct rules *rules)
{
    struct judging judging = {
        .old = old, .new = new, .rules = rules, .verdict.is_of_one_run = old == new};

    judging.is_comparable = remark_on_runs(&judging.verdict, old, new);
    list_events(&judging);
    judge_tree(&judging, old->root, new->root);
    conclude(&judging);
    return judging.verdict;
}
