/* Prints the microseconds from nothing to the end of a first region, with the default events. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

int main(void)
{
    uint64_t start = pmci_sys_now();

    PMC_BEGIN("first");
    PMC_END("first");
    printf("%lu\n", (unsigned long)((pmci_sys_now() - start) / 1000));
    return 0;
}
