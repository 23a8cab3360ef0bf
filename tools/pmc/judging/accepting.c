/* Pmc-Accept: passes a rise, or a region's removal, that a commit message says is meant. */
#include "commits.h"
#include "internal.h"

/* A budget holds all the same. */
static bool has_risen(const struct finding *finding)
{
    return finding->outcome == REGRESSED && finding->rule->kind == GROWTH;
}

static bool has_vanished(const struct finding *finding)
{
    return finding->outcome == UNJUDGED && !finding->runs_differ && !finding->region &&
           !is_of_process(finding->old_region);
}

/* The path as the verdict prints it will do too, whatever it would mean as a glob. */
static bool names(const struct rule *rule, const struct finding *finding)
{
    return text_order(rule->glob, finding->path) == 0 || rule_covers(rule, finding_region(finding));
}

static bool accepts(const char *text, const struct finding *finding)
{
    struct rule rule;
    struct finding weighed;

    if (parse_rule(&rule, text))
        return names(&(struct rule){.glob = text}, finding);
    if (!same_event(rule.event, finding->event) || !names(&rule, finding))
        return false;
    weighed = rule.per_call ? for_each_call(*finding) : *finding;
    return rule.kind == OFF || (finding->region && weigh(&weighed, &rule) == PASSED);
}

static struct trailer *acceptor_of(const struct finding *finding, struct trailers *trailers)
{
    for (size_t i = 0; i < trailers->count; i++) {
        if (trailers->list[i].kind == TRAILER_ACCEPT && accepts(trailers->list[i].value, finding))
            return &trailers->list[i];
    }
    return NULL;
}

static void let_pass(struct finding *finding)
{
    finding->culprit_count = 0;
    finding->reason = NULL;
    finding->outcome = finding->region ? PASSED : SHOWN;
    finding->rule = finding->region ? finding->rule : NULL;
}

/* The findings on totals that trailers have accepted. */
struct accepted {
    struct finding *list;
    size_t count;
};

static bool is_total(const struct finding *finding)
{
    return finding->region && !finding->per_call && !finding->per_operation;
}

/* By how much the accepted regions at or below `region` rose. */
static double accepted_rise(const struct accepted *accepted, const struct region *region,
                            int column)
{
    double rise = 0;

    for (size_t i = 0; i < accepted->count; i++) {
        const struct finding *each = &accepted->list[i];

        if (each->region == region && each->column == column)
            return each->new.value - each->old.value;
    }
    for (size_t i = 0; i < region->child_count; i++)
        rise += accepted_rise(accepted, region->children[i], column);
    return rise;
}

/* A region's total includes those inside it. The rest of it must still be within its limit. */
static bool rose_only_inside(const struct accepted *accepted, struct finding finding)
{
    const struct region *region = finding.region;
    double rise = accepted_rise(accepted, region_is_process(region) ? region->parent : region,
                                finding.column);

    finding.new.value -= rise;
    finding.new.low -= rise;
    finding.new.high -= rise;
    return weigh(&finding, finding.rule) == PASSED;
}

static void accept_parents(struct verdict *verdict, const struct accepted *accepted)
{
    for (size_t i = 0; i < verdict->count; i++) {
        struct finding *finding = &verdict->findings[i];

        if (!has_risen(finding) || !is_total(finding) || !rose_only_inside(accepted, *finding))
            continue;
        texts_add(&verdict->cautions,
                  text_of("accepted with the regions inside it: %s", finding_text(finding)));
        let_pass(finding);
    }
}

void accept_findings(struct verdict *verdict, struct trailers *trailers)
{
    struct accepted accepted = {0};
    bool has_changed = false;

    for (size_t i = 0; i < verdict->count; i++) {
        struct finding *finding = &verdict->findings[i];
        bool is_acceptable = has_risen(finding) || has_vanished(finding);
        struct trailer *trailer = is_acceptable ? acceptor_of(finding, trailers) : NULL;

        if (!trailer)
            continue;
        trailer->is_used = true;
        texts_add(&verdict->cautions,
                  text_of("accepted by %s: %s", trailer->source,
                          finding->region ? finding_text(finding)
                                          : text_of("%s is gone", finding->path)));
        let_pass(finding);
        has_changed = true;
        if (is_total(finding))
            *APPEND(accepted.list, accepted.count) = *finding;
    }
    if (!has_changed)
        return;
    accept_parents(verdict, &accepted);
    if (verdict->outcome != MISUSED)
        verdict->outcome = verdict->obstacles.count ? UNJUDGED : PASSED;
    sort_findings(verdict);
    if (verdict->outcome < verdict->findings[0].outcome)
        verdict->outcome = verdict->findings[0].outcome;
    free(accepted.list);
}
