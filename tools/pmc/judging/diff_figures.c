/* Two figures side by side, and how their difference compares with their noise. */
#include "diff.h"
#include "internal.h"

#include <limits.h>
#include <math.h>

/* The root of a number of samples has a standard deviation of 1/2. So this is 2.3 of those, and the
 * interval holds 98 times in 100, as that of repeated runs does. */
#define ROOT_MARGIN 1.15

const struct region *region_on(struct region_pair pair, enum side side)
{
    return side == OLD_SIDE ? pair.old : pair.new;
}

const struct pmci_report_event *event_on(const struct diff *diff, const struct event_diff *event,
                                         enum side side)
{
    int column = event->columns[side];

    return column < 0 ? NULL : &diff->results[side]->report.events[column];
}

double place_scale(const struct results *results, int column)
{
    const struct region *process = region_find(results->root, PROCESS_REGION);
    const struct pmc_stats *whole =
        process && process->values ? &process->values[column].stats : NULL;

    if (!whole || whole->status != PMC_SCALED || whole->raw == 0)
        return 1;
    return fmax((double)whole->total / (double)whole->raw, 1);
}

double sample_weight(const struct results *results, int column)
{
    uint64_t samples = column < 0 ? 0 : results->sampling[column].samples;
    double count = samples ? (double)region_count_below(results->root, (unsigned)column) : 0;

    /* Counts are the mean of all runs, and samples their sum. */
    if (count * (double)results->report.runs <= (double)samples)
        return 0;
    return place_scale(results, column) * count / (double)samples;
}

void add_sampling_noise(struct figure *figure, double weight)
{
    double samples = figure->value / weight;

    figure->low = fmin(figure->low, weight * pow(fmax(sqrt(samples) - ROOT_MARGIN, 0), 2));
    figure->high = fmax(figure->high, weight * pow(sqrt(samples + 1) + ROOT_MARGIN, 2));
    figure->runs = ULONG_MAX; /* this interval needs no margin for resting on few runs */
}

/* Beyond the noise is what a gate with a limit of 0 would fail, in one direction or the other. */
static enum standing standing_of(const struct change *change, double noise)
{
    static const struct rule any_rise = {.kind = GROWTH};
    struct finding rise = {.old = change->figures[change->difference < 0],
                           .new = change->figures[change->difference >= 0]};
    bool knows_both = change->knows_noise[OLD_SIDE] && change->knows_noise[NEW_SIDE];

    if (knows_both && weigh(&rise, &any_rise) == REGRESSED)
        return BEYOND_NOISE;
    if (fabs(change->difference) <= noise && (knows_both || noise > 0))
        return WITHIN_NOISE;
    return knows_both ? NEAR_NOISE : NOISE_UNKNOWN;
}

void change_weigh(struct change *change)
{
    struct finding both = {.old = change->figures[OLD_SIDE], .new = change->figures[NEW_SIDE]};

    change->difference = change->ratio = change->noise = NAN;
    change->standing = NOT_COMPARED;
    if (!both.old.exists || !both.new.exists ||
        change->is_per_operation[OLD_SIDE] != change->is_per_operation[NEW_SIDE])
        return;
    change->difference = both.new.value - both.old.value;
    if (both.old.value > 0)
        change->ratio = both.new.value / both.old.value;
    change->standing = standing_of(change, finding_noise(&both));
    if (change->standing != NOISE_UNKNOWN)
        change->noise = finding_noise(&both);
}

/* A profile's whole process is counted, and only its regions are sampled. */
struct change region_change(const struct diff *diff, struct region_pair pair,
                            const struct event_diff *event)
{
    struct change change = {0};

    for (enum side side = OLD_SIDE; side < SIDES; side++) {
        const struct region *region = region_on(pair, side);
        int column = event->columns[side];

        change.is_in[side] = region && column >= 0;
        change.figures[side] = figure_of(diff->results[side], region, column);
        if (!region || !change.figures[side].exists)
            continue;
        change.is_per_operation[side] = region->operations > 0;
        change.knows_noise[side] = knows_noise(diff->results[side], region, column);
        if (event->weights[side] > 0 && !region_is_process(region)) {
            add_sampling_noise(&change.figures[side], event->weights[side]);
            change.knows_noise[side] = true;
        }
    }
    change_weigh(&change);
    return change;
}

struct change calls_change(struct region_pair pair)
{
    struct change change = {0};

    for (enum side side = OLD_SIDE; side < SIDES; side++) {
        const struct region *region = region_on(pair, side);

        change.is_in[side] = region != NULL;
        if (region)
            change.figures[side] = exact_figure((double)region->calls);
    }
    change_weigh(&change);
    return change;
}

const char *standing_word(enum standing standing)
{
    static const char *const words[] = {NULL, "noise-unknown", "within-noise", "near-noise",
                                        "beyond-noise"};

    return words[standing];
}

const char *only_side(const struct change *change)
{
    if (change->is_in[OLD_SIDE] == change->is_in[NEW_SIDE])
        return NULL;
    return change->is_in[OLD_SIDE] ? "old" : "new";
}

const char *value_reason(struct region_pair pair, const struct event_diff *event, enum side side)
{
    const struct region *region = region_on(pair, side);
    const struct pmc_stats *stats =
        region && event->columns[side] >= 0 ? &region->values[event->columns[side]].stats : NULL;

    if (!stats || stats->status == PMC_EXACT)
        return NULL;
    return stats->reason ? stats->reason : "no reason was recorded";
}
