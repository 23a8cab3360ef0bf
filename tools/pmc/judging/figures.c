/* A region's figure with its noise, and whether a change in it is more than a rule allows. */
#include "internal.h"

#include <math.h>

/* The range of a few runs says little of their noise. So a rise must stand above its limit by a
 * margin, in units of that range, which falls with each run until the interval can be trusted. */
#define WIDEST_MARGIN 3
#define MARGIN_PER_RUN 0.6
#define TRUSTED_RUNS 8

int column_of(const struct results *results, const char *event)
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

static struct figure divided(struct figure figure, uint64_t parts)
{
    double *const totals[] = {&figure.value, &figure.least, &figure.most, &figure.low,
                              &figure.high};

    for (size_t i = 0; parts && i < PMCI_LENGTH(totals); i++)
        *totals[i] /= (double)parts;
    return figure;
}

/* A baseline leaves the spread out where all runs agree. */
static unsigned long runs_behind(const struct results *results, const struct pmci_spread *spread)
{
    if (!spread->runs && results->conditions[CLOCK])
        return results->report.runs;
    return spread->has_interval ? (unsigned long)spread->runs : 0;
}

struct figure figure_of(const struct results *results, const struct region *region, int column)
{
    const struct value *value = region && column >= 0 ? &region->values[column] : NULL;
    struct figure figure = {.exists = true};

    if (!value || !pmci_has_value(&value->stats))
        return (struct figure){0};
    figure.value = figure.least = figure.most = (double)value->stats.total;
    if (value->stats.status != PMC_EXACT)
        figure.why_estimated = value->stats.reason ? value->stats.reason : "no reason was recorded";
    if (has_noisy_batches(results, region, column)) {
        figure.least = (double)value->stats.min * (double)region->calls;
        figure.most = (double)value->stats.p90 * (double)region->calls;
    } else if (value->spread.runs) {
        figure.least = (double)value->spread.least;
        figure.most = (double)value->spread.most;
    }
    figure.runs = runs_behind(results, &value->spread);
    figure.low = value->spread.has_interval ? (double)value->spread.low : figure.least;
    figure.high = value->spread.has_interval ? (double)value->spread.high : figure.most;
    return divided(figure, region->operations);
}

struct figure exact_figure(double value)
{
    return (struct figure){true, value, value, value, value, value, 0, NULL};
}

bool knows_noise(const struct results *results, const struct region *region, int column)
{
    const struct pmci_spread *spread = &region->values[column].spread;

    if (has_noisy_batches(results, region, column))
        return region->calls > 1;
    return spread->runs > 1 || runs_behind(results, spread) > 1;
}

struct finding for_each_call(struct finding finding)
{
    if (finding.per_operation || finding.per_call)
        return finding;
    finding.per_call = true;
    finding.old = divided(finding.old, finding.old_region ? finding.old_region->calls : 0);
    finding.new = divided(finding.new, finding.region ? finding.region->calls : 0);
    return finding;
}

static double noise_of(const struct figure *figure)
{
    return figure->high - figure->low;
}

double finding_noise(const struct finding *finding)
{
    return fmax(noise_of(&finding->old), noise_of(&finding->new));
}

static double margin_for(const struct finding *finding)
{
    double runs = fmin((double)finding->old.runs, (double)finding->new.runs);

    return fmin(fmax(MARGIN_PER_RUN * (TRUSTED_RUNS - runs), 0), WIDEST_MARGIN);
}

/* If the old runs disagree, it is not known which of them the new ones should be held against. */
static bool passes(const struct figure *old, const struct figure *new, double allowed)
{
    if (noise_of(old) > allowed)
        return old->low - new->high > noise_of(old);
    return new->value - old->value <= allowed &&
           (noise_of(new) <= allowed || new->high - old->low <= allowed);
}

enum outcome weigh(const struct finding *finding, const struct rule *rule)
{
    const struct figure *old = &finding->old;
    const struct figure *new = &finding->new;
    /* The last term keeps a rise of just the limit from failing by rounding. */
    double allowed = old->value * rule->percent / 100 + rule->amount + old->value * 1e-14;
    double margin = margin_for(finding) * finding_noise(finding);

    if (rule->kind == BUDGET)
        return new->high <= rule->amount ? PASSED : new->low > rule->amount ? REGRESSED : UNJUDGED;
    if (passes(old, new, allowed))
        return PASSED;
    return new->value - old->value > allowed + margin &&new->low - old->high > allowed ? REGRESSED
                                                                                       : UNJUDGED;
}
