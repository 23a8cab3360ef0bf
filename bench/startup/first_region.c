/* Prints the microseconds to the end of a first region, with the default events. Before that comes
 * the time to open one bare event, since the kernel patches itself for the first on the machine. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

int main(void)
{
    struct pmci_attr attr = {.type = PMCI_TYPE_SOFTWARE, .flags = PMCI_USER_ONLY};
    uint64_t start = pmci_sys_now();
    uint64_t opened;

    pmci_sys_perf_open(&attr, -1);
    opened = pmci_sys_now();
    pmc_configure(&(struct pmc_config){.quiet = 1, .output = "/dev/null"});
    PMC_BEGIN("first");
    PMC_END("first");
    printf("%lu us, after %lu us for a bare event\n",
           (unsigned long)((pmci_sys_now() - opened) / 1000),
           (unsigned long)((opened - start) / 1000));
    return 0;
}
