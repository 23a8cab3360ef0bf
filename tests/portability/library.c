/* Uses every macro and function, with pmc.h as the only include. C and C++ alike. */
#include <pmc.h>

#ifdef __cplusplus
extern "C" {
#endif

int library_work(int value)
{
    const char *only_used_as_a_name = "named";
    struct pmc_counters set;
    struct pmc_reading before;
    struct pmc_reading after;
    struct pmc_delta delta;
    struct {
        unsigned bits : 3;
    } small = {1};
    double real = value / 3.0;
    PMC_SCOPE("library");
    PMC_SCOPE("twice in a block");

    pmc_region_begin(only_used_as_a_name);
    pmc_pause();
    pmc_resume();
    pmc_region_end(only_used_as_a_name);
    if (value)
        PMC_BEGIN("branch");
    else
        PMC_KEEP(real);
    PMC_KEEP(value * 2);
    PMC_KEEP(&set);
    PMC_KEEP(+small.bits);
    PMC_END("branch");

    if (pmc_counters_open(&set, NULL, 0) < 0)
        return puts(pmc_counters_error(&set)) < 0;
    pmc_counters_read(&set, &before);
    pmc_counters_disable(&set);
    pmc_counters_enable(&set);
    pmc_counters_read(&set, &after);
    value = pmc_counters_delta(&set, &before, &after, &delta);
    pmc_counters_close(&set);
    return value != 0 || delta.counts[0].status != PMC_EXACT;
}

#ifdef __cplusplus
}
#endif
