/* A budget asserted from inside a Criterion test. With no PMU, run it as `pmc run -- ./budget`. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

#include <criterion/criterion.h>

static unsigned checksum(const unsigned char *bytes, size_t size)
{
    unsigned sum = 0;

    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + bytes[i];
    return sum;
}

Test(checksum, takes_at_most_20_instructions_a_byte)
{
    static unsigned char bytes[10000];
    struct pmc_stats stats;

    PMC_KEEP(bytes);
    PMC_BEGIN("checksum");
    PMC_KEEP(checksum(bytes, sizeof bytes));
    PMC_END("checksum");

    /* What was not measured must not pass. */
    pmc_region_stats("checksum", "instructions", &stats);
    cr_assert_eq(stats.status, PMC_EXACT, "%s", stats.reason);
    cr_assert_leq(stats.total, 20 * sizeof bytes);
}
