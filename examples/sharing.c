/* False sharing. Each thread adds to a counter of its own, but when two counters lie in one cache
 * line, that line moves between the cores.
 *
 *     ./sharing                                             the time
 *     pmc run --pmu sim --cache shared -e l1d-misses ./sharing   the misses that explain it
 */
#define PMC_BENCH_MAIN
#include <pmc.h>
#include <stdatomic.h>

enum {
    APART = 16 /* counters; some CPUs fetch lines in pairs */
};

static _Alignas(128) atomic_long counters[2 * APART];

PMC_BENCH_WITH(own_lines, .threads = PMC_VALUES(2))
{
    atomic_long *own = &counters[(size_t)bench->thread * APART];

    PMC_LOOP(bench)
        atomic_fetch_add(own, 1);
}

PMC_BENCH_WITH(one_line, .threads = PMC_VALUES(2), .baseline = "own_lines")
{
    atomic_long *own = &counters[bench->thread];

    PMC_LOOP(bench)
        atomic_fetch_add(own, 1);
}
