/* An array of structs against a struct of arrays. A loop that wants one field of each struct pays
 * for the whole cache line; with that field in an array of its own, a line serves sixteen. */
#define PMC_BENCH_MAIN
#include <pmc.h>

struct particle {
    float position[3], velocity[3], force[3], colour[4], charge, age;
    unsigned mass;
};

PMC_BENCH_SIZES(array_of_structs, 256, 1 << 20)
{
    struct particle *particles = calloc(bench->size, sizeof *particles);

    for (size_t i = 0; i < bench->size; i++)
        particles[i].mass = (unsigned)i;
    bench->items = bench->size;
    PMC_LOOP(bench) {
        unsigned mass = 0;

        for (size_t i = 0; i < bench->size; i++)
            mass += particles[i].mass;
        PMC_KEEP(mass);
    }
    free(particles);
}

PMC_BENCH_SIZES(struct_of_arrays, 256, 1 << 20)
{
    unsigned *masses = calloc(bench->size, sizeof *masses);

    for (size_t i = 0; i < bench->size; i++)
        masses[i] = (unsigned)i;
    bench->items = bench->size;
    PMC_LOOP(bench) {
        unsigned mass = 0;

        for (size_t i = 0; i < bench->size; i++)
            mass += masses[i];
        PMC_KEEP(mass);
    }
    free(masses);
}
