/* Benchmarks whose costs are known, and some that are wrong on purpose. */
#define PMC_BENCH_MAIN
#include <pmc.h>

#ifndef EXTRA_TURNS
#define EXTRA_TURNS 0
#endif

enum {
    LINES = 100
};

static char lines[LINES][64] __attribute__((aligned(64)));

#define NOPS(count) __asm__ __volatile__(".rept " #count "\nnop\n.endr")

static void touch_lines(void)
{
    for (int i = 0; i < LINES; i++)
        PMC_KEEP(*(volatile char *)lines[i] + 1);
}

PMC_BENCH(hundred)
{
    bench->items = 4;
    bench->bytes = 1000;
    PMC_LOOP(bench)
        NOPS(100);
}

PMC_BENCH_RANGE(spin, 10, 500, 10)
{
    pmci_arch_spin(100000); /* set-up, which must not count */
    PMC_LOOP(bench)
        pmci_arch_spin(bench->size + EXTRA_TURNS);
    pmci_arch_spin(100000);
}

PMC_BENCH(paused)
{
    PMC_LOOP(bench) {
        NOPS(50);
        pmc_bench_pause(bench);
        pmci_arch_spin(1000);
        pmc_bench_resume(bench);
        NOPS(50);
    }
}

PMC_BENCH(warm)
{
    PMC_LOOP(bench)
        touch_lines();
}

PMC_BENCH_SIZES(cold, PMC_L1, PMC_L2, PMC_LLC)
{
    bench->cold = (enum pmc_cache)bench->size;
    PMC_LOOP(bench)
        touch_lines();
}

PMC_BENCH(flushed)
{
    bench->flush = lines;
    bench->flush_size = sizeof lines / 2;
    PMC_LOOP(bench)
        touch_lines();
}

PMC_BENCH(odd_vanished)
{
    unsigned unused = 0;

    PMC_LOOP(bench)
        unused = unused * 3 + 1;
}

PMC_BENCH(odd_growing)
{
    unsigned long turns = 100000;

    PMC_LOOP(bench) {
        pmci_arch_spin(turns);
        turns += turns / 2;
    }
}

PMC_BENCH_SIZES(wrong, 1, 2, 3, 4)
{
    if (bench->size == 1)
        return;
    PMC_LOOP(bench) {
        if (bench->size == 2)
            break;
        if (bench->size == 3)
            pmc_bench_pause(bench);
        NOPS(10);
    }
    PMC_LOOP(bench)
        NOPS(10);
}
