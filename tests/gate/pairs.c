/* What pmc's own gate measures: regions that hold nothing but pairs of each kind. */
#include <pmc.h>

#define REPEAT(region, pair)          \
    PMC_BEGIN(region);                \
    for (int i = 0; i < 10000; i++) { \
        pair;                         \
    }                                 \
    PMC_END(region)

static void by_macros(void)
{
    PMC_BEGIN("empty");
    PMC_END("empty");
}

static void by_name(void)
{
    pmc_region_begin("empty");
    pmc_region_end("empty");
}

static void unselected(void)
{
    PMC_BEGIN("unselected");
    PMC_END("unselected");
}

static void reentry(void)
{
    PMC_BEGIN("pairs-in-recursion");
    PMC_END("pairs-in-recursion");
}

int main(void)
{
    const struct pmc_config config = {.regions = "pairs*,empty"};

    pmc_configure(&config);
    REPEAT("pairs", by_macros());
    REPEAT("pairs-by-name", by_name());
    REPEAT("pairs-unselected", unselected());
    REPEAT("pairs-in-recursion", reentry());
    return 0;
}
