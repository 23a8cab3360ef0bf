/* Succeeds if the regions of this file and of the library are in one tree. */
#include <pmc.h>

#include <errno.h>

int library_work(int value);

int main(void)
{
    struct pmc_stats stats;
    int failures = 0;
    int error;

    for (int i = 0; i < 100; i++) {
        PMC_SCOPE("main");
        failures += library_work(1);
    }
    error = pmc_region_stats("main/library/twice in a block/named", "time", &stats);
    if (error == -ENOSYS)
        return failures;
    return failures || error || stats.calls != 100 || stats.status != PMC_EXACT || !stats.total;
}
