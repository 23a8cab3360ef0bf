/* An MPI job in which each rank has more to do than the one before.
 *
 *     mpicc -O2 -DPMC_IMPLEMENTATION mpi.c
 *     PMC_OUTPUT=rank-%r.json mpirun -n 4 ./a.out
 *     pmc report rank-*.json
 */
#include <mpi.h>
#include <pmc.h>

enum {
    STEPS = 10,
    TURNS = 100000
};

static void compute(int turns)
{
    PMC_SCOPE("compute");
    for (int i = 0; i < turns; i++)
        PMC_KEEP(i);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < STEPS; step++) {
        compute(TURNS * (rank + 1));
        PMC_BEGIN("wait");
        MPI_Barrier(MPI_COMM_WORLD);
        PMC_END("wait");
    }
    return MPI_Finalize();
}
