/* What rose without being gated. It fails nothing, but stands near the top of the verdict. */
#include "internal.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_UNGATED = 5,
    /* pmc's own instructions lie outside regions. These are above what each takes. */
    COST_OF_SET_UP = 10000,
    COST_OF_REGION = 30000,
    COST_OF_CALL = 500
};

/* Misses and times move with the layout of code, so a smaller rise is not worth a word. */
static const struct rule notable_rise = {.kind = GROWTH, .percent = 10, .amount = 100};

static const struct rule notable_estimate = {.kind = GROWTH, .percent = NOTABLE_ESTIMATE};

static bool is_estimate(const struct finding *finding)
{
    return same_event(finding->event, ESTIMATE);
}

static bool is_comparable(const struct finding *finding)
{
    return finding->old.exists && finding->new.exists && !finding->old.why_estimated &&
           !finding->new.why_estimated;
}

static const char *rise_text(const struct finding *finding)
{
    struct finding plain = {.old = finding->old, .new = finding->new};

    return text_of("%s -> %s (%s)", figure_text(finding->old.value),
                   figure_text(finding->new.value), change_text(finding_change(&plain)));
}

/* The total passed, and may have fallen. */
static void caution_on_calls(struct verdict *verdict, const struct finding *finding)
{
    struct finding each = for_each_call(*finding);
    struct rule rule = *finding->rule;

    if (rule.kind != GROWTH || finding->per_call || finding->per_operation ||
        !finding->region->calls || finding->region->calls >= finding->old_region->calls)
        return;
    rule.amount /= (double)finding->old_region->calls;
    if (weigh(&each, &rule) == REGRESSED)
        texts_add(&verdict->cautions,
                  text_of("%s, %s for each call: %s; its total passes as its calls fell from "
                          "%" PRIu64 " to %" PRIu64 ". The rule %s/call=%s gates that",
                          finding->path, finding->event, rise_text(&each),
                          finding->old_region->calls, finding->region->calls, finding->event,
                          rule.amount > 0 ? "1%" : rule.limit));
}

struct sums {
    double regions, calls, count;
};

static void add_up(struct sums *sums, const struct region *region, int column)
{
    if (region_is_process(region))
        return;
    if (region->values) {
        sums->regions++;
        sums->calls += (double)region->calls;
        sums->count += (double)region->values[column].stats.self;
    }
    for (size_t i = 0; i < region->child_count; i++)
        add_up(sums, region->children[i], column);
}

/* Under 1% of the regions' work is too little to have come out of them. If they fell, any rise may
 * have, but rounding takes up to 0.5% of a baseline's figure. */
static struct rule rule_for_outside(const struct finding *finding, const struct results *old,
                                    const struct results *new)
{
    struct sums before = {0};
    struct sums after = {0};
    struct rule rule = notable_rise;

    add_up(&before, old->root, finding->old_column);
    add_up(&after, new->root, finding->column);
    if (same_event(finding->event, "instructions")) {
        rule.percent = after.count > 0.9 * before.count ? 2 : finding->old_region ? 0 : 0.6;
        rule.amount = COST_OF_SET_UP + COST_OF_REGION * fmax(after.regions - before.regions, 0) +
                      COST_OF_CALL * fmax(after.calls - before.calls, 0);
    }
    rule.amount = fmax(rule.amount, before.count / 100);
    return rule;
}

static struct figure old_outside_figure(const struct finding *finding, const struct results *old)
{
    const char *rounded = old->conditions[OUTSIDE_FIGURE];
    double value = rounded ? strtod(rounded, NULL) : 0;

    if (finding->old_region || !rounded || !same_event(finding->event, "instructions"))
        return figure_of(old, finding->old_region, finding->old_column);
    return exact_figure(value);
}

/* `finding` is any of the event's. */
static void caution_on_outside(struct verdict *verdict, struct finding finding,
                               const struct results *old, const struct results *new)
{
    struct rule rule;

    finding = (struct finding){.region = outside_regions(new),
                               .old_region = outside_regions(old),
                               .event = finding.event,
                               .column = finding.column,
                               .old_column = finding.old_column,
                               .rule = &rule};
    rule = rule_for_outside(&finding, old, new);
    finding.old = old_outside_figure(&finding, old);
    finding.new = figure_of(new, finding.region, finding.column);
    if (!is_comparable(&finding) || weigh(&finding, &rule) != REGRESSED)
        return;
    find_culprits(&finding);
    texts_add(&verdict->cautions,
              text_of("work outside all regions, %s: %s%s%s. The rule '%s=1%%@" OUTSIDE_REGIONS
                      "' gates that",
                      finding.event, rise_text(&finding),
                      finding.culprit_count ? ", most of all in " : "",
                      finding.culprit_count ? finding.culprits[0].function : "", finding.event));
}

/* Once for each event that is gated, unless a rule sees that work already. A benchmark's runner
 * works outside regions as it sees fit, and the times of threads do not add up to the process's.
 * The instructions there say what the estimate would. */
static void caution_on_outsides(struct verdict *verdict, const struct results *old,
                                const struct results *new)
{
    const struct finding *gated[PMC_MAX_EVENTS] = {0};
    bool is_seen[PMC_MAX_EVENTS] = {0};

    for (const struct finding *each = verdict->findings; each < verdict->findings + verdict->count;
         each++) {
        if (each->per_operation)
            return;
        if (!each->rule || each->column < 0 || each->old_column < 0)
            continue;
        gated[each->column] = each;
        is_seen[each->column] |= is_of_process(finding_region(each));
    }
    for (unsigned i = 0; i < new->report.event_count; i++) {
        if (gated[i] && !is_seen[i] && !new->report.events[i].is_time && !is_estimate(gated[i]))
            caution_on_outside(verdict, *gated[i], old, new);
    }
}

/* But estimated cycles go before the rest. */
static int greatest_rise_first(const void *first, const void *second)
{
    const struct finding *a = *(const struct finding *const *)first;
    const struct finding *b = *(const struct finding *const *)second;

    if (is_estimate(a) != is_estimate(b))
        return is_estimate(a) ? -1 : 1;
    return finding_change(a) != finding_change(b) ? ORDER(finding_change(b), finding_change(a))
                                                  : ORDER(a, b);
}

static bool is_process_gated(const struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        if (verdict->findings[i].rule && region_is_process(finding_region(&verdict->findings[i])))
            return true;
    }
    return false;
}

static void caution_on_ungated(struct verdict *verdict, const struct results *old,
                               const struct results *new)
{
    const struct finding **risen = NEW(const struct finding *, verdict->count);
    bool takes_process = is_process_gated(verdict);
    size_t count = 0;

    for (const struct finding *each = verdict->findings; each < verdict->findings + verdict->count;
         each++) {
        if (!each->rule && is_comparable(each) && (takes_process || !is_of_process(each->region)) &&
            !why_events_differ(&old->report.events[each->old_column],
                               &new->report.events[each->column]) &&
            weigh(each, is_estimate(each) ? &notable_estimate : &notable_rise) == REGRESSED)
            risen[count++] = each;
    }
    qsort(risen, count, sizeof *risen, greatest_rise_first);
    for (size_t i = 0; i < count && i < MOST_UNGATED; i++)
        texts_add(&verdict->cautions,
                  text_of("%s, %s%s: %s, and no rule gates it%s", risen[i]->path, risen[i]->event,
                          risen[i]->per_operation ? "/op" : "", rise_text(risen[i]),
                          is_estimate(risen[i]) && !is_of_process(risen[i]->region)
                              ? "; --judge speed does"
                              : ""));
    if (count > MOST_UNGATED)
        texts_add(
            &verdict->cautions,
            text_of("%zu more that no rule gates rose as well; Markdown and JSON have them all",
                    count - MOST_UNGATED));
    free(risen);
}

static void caution_on_clock(struct verdict *verdict, const struct results *old,
                             const struct results *new)
{
    const double notable = 1.5;
    double before = strtod(old->conditions[CLOCK_STEP] ? old->conditions[CLOCK_STEP] : "", NULL);
    double after = strtod(new->conditions[CLOCK_STEP] ? new->conditions[CLOCK_STEP] : "", NULL);

    if (before > 0 && after > 0 && fmax(before / after, after / before) > notable)
        texts_add(
            &verdict->cautions,
            text_of("the simulator's clock moved %s ns for each read, and now moves %s; if the "
                    "program works by the clock, the two runs did different work, so give it a "
                    "fixed amount",
                    figure_text(before), figure_text(after)));
}

void add_cautions(struct verdict *verdict, const struct results *old, const struct results *new)
{
    if (old == new)
        return;
    for (size_t i = 0; i < verdict->count; i++) {
        if (verdict->findings[i].outcome == PASSED)
            caution_on_calls(verdict, &verdict->findings[i]);
    }
    caution_on_outsides(verdict, old, new);
    caution_on_ungated(verdict, old, new);
    caution_on_clock(verdict, old, new);
}
