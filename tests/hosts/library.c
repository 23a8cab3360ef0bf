/* A library with regions, which wrongly tries to turn pmc off. Built with -DPMC_LIBRARY. */
#include <errno.h>
#include <pmc.h>

int library_work(int calls, void (*callback)(void));

__attribute__((constructor)) static void set_up(void)
{
    pmc_configure(&(struct pmc_config){.events = "none"});
}

int library_work(int calls, void (*callback)(void))
{
    PMC_SCOPE("library");
    pmc_region_begin("named");
    pmc_pause();
    pmc_resume();
    if (callback)
        callback();
    pmc_region_end("named");
    for (int i = 0; i < calls; i++) {
        PMC_SCOPE("inner");
    }
    return pmc_reset() != -EPERM;
}
