/* Opens sets of one event until the PMU is full, and prints how many of them count exactly. */
#include <pmc.h>

#include <stdlib.h>

enum {
    MOST_SETS = 16,
    TURNS = 5000000 /* longer than a turn on the PMU */
};

static struct pmc_counters sets[MOST_SETS];

static int all_are_exact(int count)
{
    static struct pmc_reading before[MOST_SETS];
    struct pmc_reading after;
    struct pmc_delta delta;
    int are_exact = 1;

    for (int i = 0; i < count; i++)
        pmc_counters_read(&sets[i], &before[i]);
    pmci_arch_spin(TURNS);
    for (int i = 0; i < count; i++) {
        pmc_counters_read(&sets[i], &after);
        are_exact &= pmc_counters_delta(&sets[i], &before[i], &after, &delta) == 0 &&
                     delta.counts[0].status == PMC_EXACT;
    }
    return are_exact;
}

int main(void)
{
    int count = 0;

    while (count < MOST_SETS && pmc_counters_open(&sets[count], "instructions", 0) == 0 &&
           all_are_exact(count + 1))
        count++;
    printf("%d\n", count);
    return EXIT_SUCCESS;
}
