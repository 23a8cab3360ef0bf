/* An OpenMP loop. With `inherit`, every thread's "kernel" stands under the main thread's "step".
 * Later rows are longer, so the table by thread shows an imbalance.
 *
 *     cc -O2 -fopenmp -DPMC_IMPLEMENTATION openmp.c && pmc run -- ./a.out
 */
#include <pmc.h>

enum {
    STEPS = 10,
    ROWS = 40,
    THREADS = 4
};

static void kernel(int row)
{
    PMC_SCOPE("kernel");
    for (int i = 0; i < 1000 * (row + 1); i++)
        PMC_KEEP(i);
}

int main(void)
{
    pmc_configure(&(struct pmc_config){.inherit = 1});
    for (int step = 0; step < STEPS; step++) {
        PMC_SCOPE("step");
#pragma omp parallel for schedule(static) num_threads(THREADS)
        for (int row = 0; row < ROWS; row++)
            kernel(row);
    }
}
