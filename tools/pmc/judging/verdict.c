/* What both the making and the writing of a verdict need. */
#include "internal.h"

#include <math.h>

void texts_add(struct texts *texts, const char *text)
{
    if (texts->count == 0 || strcmp(texts->list[texts->count - 1], text) != 0)
        *APPEND(texts->list, texts->count) = text;
}

double finding_change(const struct finding *finding)
{
    bool has_budget = finding->rule && finding->rule->kind == BUDGET;
    double base = has_budget ? finding->rule->amount : finding->old.value;

    if (!finding->new.exists || !(has_budget || finding->old.exists))
        return NAN;
    return finding->new.value == base ? 0 : (finding->new.value - base) / base;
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
