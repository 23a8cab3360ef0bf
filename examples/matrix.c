/* Row against column order. Both add up the same numbers, but a column takes one number from each
 * cache line, and has lost the line by the time that it wants the next. */
#define PMC_BENCH_MAIN
#include <pmc.h>

static void sum_matrix(struct pmc_bench *bench, size_t outer_step, size_t inner_step)
{
    size_t side = bench->size;
    unsigned *matrix = malloc(side * side * sizeof *matrix);

    for (size_t i = 0; i < side * side; i++)
        matrix[i] = (unsigned)i;
    bench->items = side * side;
    PMC_LOOP(bench) {
        unsigned sum = 0;

        for (size_t outer = 0; outer < side; outer++) {
            for (size_t inner = 0; inner < side; inner++)
                sum += matrix[outer * outer_step + inner * inner_step];
        }
        PMC_KEEP(sum);
    }
    free(matrix);
}

PMC_BENCH_SIZES(by_rows, 64, 2048)
{
    sum_matrix(bench, bench->size, 1);
}

PMC_BENCH_SIZES(by_columns, 64, 2048)
{
    sum_matrix(bench, 1, bench->size);
}
