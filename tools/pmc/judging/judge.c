/* Sets each region's new figures beside its old ones, and applies the rules. */
#include "internal.h"

struct judging {
    struct results *old, *new;
    struct rules *rules;
    struct verdict verdict;
    struct texts events; /* of both reports */
    bool is_comparable;
};

/* NULL if one side's value is exact, in every run. */
static const char *why_unfit(const struct results *results, const struct region *region, int column,
                             const char *side)
{
    const struct value *value = region && column >= 0 ? &region->values[column] : NULL;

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
        return why_vanished(finding, judging->old);
    if (finding->column < 0 && finding->old_column < 0)
        return "neither run has this event";
    why = why_unfit(judging->new, finding->region, finding->column, "the new run");
    if (why || finding->rule->kind == BUDGET)
        return why;
    why = why_unfit(judging->old, finding->old_region, finding->old_column, "the old run");
    if (why || !finding->old_region)
        return why;
    if (!finding->region->operations != !finding->old_region->operations)
        return "it is a benchmark in only one of the runs";
    return why_events_differ(&judging->old->report.events[finding->old_column],
                             &judging->new->report.events[finding->column]);
}

static void apply_rule(struct judging *judging, struct finding finding, const struct rule *rule)
{
    finding = rule && rule->per_call ? for_each_call(finding) : finding;
    finding.rule = rule;
    finding.runs_differ = !judging->is_comparable;
    finding.reason = rule ? why_unjudged(judging, &finding) : NULL;
    finding.outcome = !rule ? SHOWN : finding.reason ? UNJUDGED : weigh(&finding, rule);
    finding.is_unstable = finding.outcome == UNJUDGED && !finding.reason;
    if (finding.is_unstable)
        finding.reason = why_unstable(&finding, judging->old, judging->new);
    if (finding.outcome == REGRESSED)
        find_culprits(&finding);
    if (rule || finding.old.exists || finding.new.exists)
        *APPEND(judging->verdict.findings, judging->verdict.count) = finding;
}

static bool has_clearly_fallen(const struct finding *finding)
{
    return finding->outcome == PASSED && finding->rule->kind == GROWTH &&
           finding->new.high <= finding->old.low *(1 - NOTABLE_ESTIMATE / 100.0) &&
           finding->old.low > 0;
}

/* Among the findings of one region, from `first` on. A budget holds all the same. */
static void excuse_instructions(struct verdict *verdict, size_t first)
{
    const struct finding *estimate = NULL;

    for (size_t i = first; i < verdict->count; i++) {
        if (same_event(verdict->findings[i].event, ESTIMATE) &&
            has_clearly_fallen(&verdict->findings[i]))
            estimate = &verdict->findings[i];
    }
    for (size_t i = first; estimate && i < verdict->count; i++) {
        struct finding *finding = &verdict->findings[i];

        if (finding->outcome != REGRESSED || finding->rule->kind != GROWTH ||
            finding->per_call != estimate->per_call || !same_event(finding->event, "instructions"))
            continue;
        finding->outcome = PASSED;
        finding->culprit_count = 0;
        texts_add(&verdict->notes,
                  text_of("%s passes with %s instructions, as its estimated cycles changed by %s",
                          finding->path, change_text(finding_change(finding)),
                          change_text(finding_change(estimate))));
    }
}

static void judge_region(struct judging *judging, const struct region *old,
                         const struct region *new)
{
    const struct region *either = new ? new : old;
    struct finding finding = {.region = new,
                              .old_region = old,
                              .path = region_path(either),
                              .per_operation = either->operations > 0};
    size_t first = judging->verdict.count;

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
        if (growth && !old && is_of_process(either))
            texts_add(&judging->verdict.obstacles,
                      text_of("the old run has no %s; %s", either->name,
                              is_baseline(judging->old) ? "save it again, with this rule"
                                                        : "measure it with `pmc run`"));
        if (budget)
            apply_rule(judging, finding, budget);
        if (growth && old)
            apply_rule(judging, finding, growth);
        else if (!budget && !region_is_outside(either) && (old || !region_is_process(either)))
            apply_rule(judging, finding, NULL);
    }
    if (judging->rules->aim == AIM_SPEED)
        excuse_instructions(&judging->verdict, first);
}

static void judge_regions(struct judging *judging)
{
    struct region_pairs pairs = pair_regions(judging->old, judging->new);

    for (size_t i = 0; i < pairs.count; i++)
        judge_region(judging, pairs.list[i].old, pairs.list[i].new);
    free(pairs.list);
}

static void add_event(struct texts *events, const char *name)
{
    for (size_t i = 0; i < events->count; i++) {
        if (same_event(events->list[i], name))
            return;
    }
    *APPEND(events->list, events->count) = name;
}

/* A rule that was given on a default's event is unjudged without it, and no mistake. */
static void list_events(struct judging *judging)
{
    const struct rules *rules = judging->rules;

    for (unsigned i = 0; i < judging->new->report.event_count; i++)
        add_event(&judging->events, judging->new->report.events[i].name);
    for (unsigned i = 0; i < judging->old->report.event_count; i++)
        add_event(&judging->events, judging->old->report.events[i].name);
    for (size_t i = 1; i < rules->count; i++) {
        if (same_event(rules->list[i].event, rules->list[0].event) || rules->list[i].is_default)
            add_event(&judging->events, rules->list[i].event);
    }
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

void sort_findings(struct verdict *verdict)
{
    if (verdict->count > 1)
        qsort(verdict->findings, verdict->count, sizeof *verdict->findings, worst_first);
}

bool has_nothing_to_gate(const struct results *results, const struct rules *rules)
{
    return !has_regions(results->root) && !gates_process(rules);
}

static const char *why_nothing_is_gated(const struct judging *judging)
{
    if (judging->rules->list[0].has_matched || judging->new->report.event_count == 0)
        return "no rule applies to a region that both runs have";
    return text_of("neither run has instructions, which the default rule gates; give a rule on an "
                   "event that they have, such as --limit %s=10%%",
                   judging->new->report.events[0].name);
}

static void conclude(struct judging *judging)
{
    struct verdict *verdict = &judging->verdict;

    sort_findings(verdict);
    verdict->outcome = verdict->count ? verdict->findings[0].outcome : SHOWN;
    if (judging->is_comparable && !has_regions(judging->new->root) && verdict->outcome != PASSED &&
        verdict->outcome != REGRESSED && !gates_process(judging->rules) &&
        !judging->rules->take_lone_process) {
        texts_add(&verdict->obstacles,
                  "no regions were recorded; build without PMC_DISABLE and end by exit(), choose "
                  "some by --functions, or gate "
                  "the whole process with --limit 'instructions=1%@" PROCESS_REGION "'");
        judging->is_comparable = false;
    }
    if (verdict->outcome == SHOWN && verdict->obstacles.count == 0)
        texts_add(&verdict->obstacles, why_nothing_is_gated(judging));
    if (verdict->obstacles.count > 0 && verdict->outcome < UNJUDGED)
        verdict->outcome = UNJUDGED;
}

/* A waiver that waives nothing lets nothing through. */
static void check_rule(struct verdict *verdict, const struct rule *rule)
{
    if (rule->has_matched && !rule->has_won && !rule->is_stored)
        texts_add(
            &verdict->notes,
            text_of("the rule %s is not used, as later ones override it; put general rules first",
                    rule->text));
    if (rule->has_matched)
        return;
    if (rule->kind == OFF) {
        texts_add(&verdict->notes, text_of("the rule %s matches nothing, and can go", rule->text));
        return;
    }
    texts_add(&verdict->obstacles, why_unmatched(rule));
    verdict->outcome = MISUSED;
}

struct verdict judge(struct results *old, struct results *new, struct rules *rules)
{
    struct judging judging = {
        .old = old, .new = new, .rules = rules, .verdict.is_of_one_run = old == new};
    struct verdict *verdict = &judging.verdict;
    const struct region *old_outside = outside_regions(old);
    const struct region *new_outside = outside_regions(new);

    judging.is_comparable = remark_on_runs(verdict, old, new);
    list_events(&judging);
    judge_regions(&judging);
    if (old_outside || new_outside)
        judge_region(&judging, old_outside, new_outside);
    conclude(&judging);
    if (!judging.is_comparable)
        return *verdict;
    if (rules->take_lone_process && has_nothing_to_gate(new, rules))
        texts_add(&verdict->notes, "the program has no regions, so the whole process is gated, "
                                   "with its start-up; --functions can choose parts of it");
    add_cautions(verdict, old, new);
    remark_on_regions(verdict, old);
    for (size_t i = rules_default_count(rules); i < rules->count; i++)
        check_rule(verdict, &rules->list[i]);
    return *verdict;
}
