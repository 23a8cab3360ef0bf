/* Only holds and opens a set, with none of the header's inline code. */
#include <pmc.h>

int main(void)
{
    static struct pmc_counters set;

    return pmc_counters_open(&set, "page-faults", 0) < 0;
}
