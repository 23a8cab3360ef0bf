/* Benchmarks whose costs are known, and some that are wrong on purpose. */
#include "../support/internals.h"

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
        pmc_pause();
        pmci_arch_spin(1000);
        pmc_resume();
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

PMC_BENCH(refilled)
{
    bench->cold = PMC_L1;
    PMC_LOOP(bench) {
        pmc_pause();
        touch_lines();
        pmc_resume();
        touch_lines();
    }
}

/* The slower build is just enough slower to be given a smaller batch. */
PMC_BENCH(uneven)
{
    unsigned long turn = 0;

    PMC_LOOP(bench) {
        pmci_arch_spin(500 + 100 * EXTRA_TURNS);
        pmci_arch_spin(1 + turn++ % 1000);
    }
}

PMC_BENCH(amortised)
{
    unsigned long turn = 0;

    PMC_LOOP(bench)
        pmci_arch_spin(++turn % 4096 ? 100 : 100000 + 100000 * EXTRA_TURNS);
}

PMC_BENCH(opaque)
{
    unsigned number = 7;

    PMC_LOOP(bench) {
        PMC_OPAQUE(number);
        PMC_KEEP((number ^ number >> 3) * 77 + 5);
    }
}

PMC_BENCH_RANGE(many, 1, UINT64_C(1) << 62, 2)
{
    PMC_LOOP(bench)
        NOPS(10);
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

PMC_BENCH_SIZES(wrong, 1, 2, 3, 4, 5)
{
    bench->flush = bench->size == 5 ? lines : NULL;
    if (bench->size == 1)
        return;
    PMC_LOOP(bench) {
        if (bench->size == 2)
            break;
        if (bench->size == 3)
            pmc_pause();
        NOPS(10);
    }
    PMC_LOOP(bench)
        NOPS(10);
}
