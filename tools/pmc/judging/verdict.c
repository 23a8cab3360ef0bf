/* What both the making and the writing of a verdict need. */
#include "internal.h"

#include <math.h>

const char outside_name[] = OUTSIDE_REGIONS;

bool region_is_outside(const struct region *region)
{
    return region->name == outside_name;
}

bool is_of_process(const struct region *region)
{
    return region_is_process(region) || region_is_outside(region);
}

const struct region *finding_region(const struct finding *finding)
{
    return finding->region ? finding->region : finding->old_region;
}

double finding_change(const struct finding *finding)
{
    bool has_budget = finding->rule && finding->rule->kind == BUDGET;
    double base = has_budget ? finding->rule->amount : finding->old.value;

    if (!finding->new.exists || !(has_budget || finding->old.exists))
        return NAN;
    return finding->new.value == base ? 0 : (finding->new.value - base) / base;
}

void verdict_add_obstacle(struct verdict *verdict, const char *obstacle)
{
    texts_add(&verdict->obstacles, obstacle);
    if (verdict->outcome < UNJUDGED)
        verdict->outcome = UNJUDGED;
}

int verdict_status(const struct verdict *verdict)
{
    static const int statuses[] = {[SHOWN] = EXIT_CANNOT_JUDGE,
                                   [PASSED] = EXIT_SUCCESS,
                                   [UNJUDGED] = EXIT_CANNOT_JUDGE,
                                   [REGRESSED] = EXIT_REGRESSION,
                                   [MISUSED] = EXIT_USAGE};

    return statuses[verdict->outcome];
}
