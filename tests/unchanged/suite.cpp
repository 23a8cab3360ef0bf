// A Google Benchmark suite that knows nothing of pmc. A turn of spin() takes two instructions.
#include <benchmark/benchmark.h>

#ifndef TURNS
#define TURNS 100
#endif

static void spin(long turns)
{
    asm volatile("1: dec %0; jnz 1b" : "+r"(turns));
}

static void BM_spin(benchmark::State &state)
{
    const long turns = state.range(0);

    spin(300000);
    for ([[maybe_unused]] auto _ : state)
        spin(turns);
    spin(300000);
}
BENCHMARK(BM_spin)->Arg(64)->Arg(4096)->Arg(1000000);
BENCHMARK(BM_spin)->Name("threaded")->Arg(50)->Threads(1)->Threads(3);
BENCHMARK(BM_spin)->Name("fixed")->Arg(50)->Iterations(77);
BENCHMARK(BM_spin)->Name("patient")->Arg(50)->MinTime(60)->Repetitions(2);

static void BM_paused(benchmark::State &state)
{
    for ([[maybe_unused]] auto _ : state) {
        state.PauseTiming();
        spin(20000);
        state.ResumeTiming();
        spin(1000);
    }
}
BENCHMARK(BM_paused);

static void BM_batches(benchmark::State &state)
{
    while (state.KeepRunningBatch(1000))
        spin(100000);
}
BENCHMARK(BM_batches);

static void BM_manual(benchmark::State &state)
{
    for ([[maybe_unused]] auto _ : state) {
        spin(1000);
        state.SetIterationTime(1e-12);
    }
}
BENCHMARK(BM_manual)->UseManualTime();

// Its first iteration is dear, and so is each that finds the table cold.
static void BM_warm(benchmark::State &state)
{
    static char table[1 << 14];
    static bool is_ready;

    for ([[maybe_unused]] auto _ : state) {
        if (!is_ready)
            spin(1000000);
        is_ready = true;
        for (unsigned i = 0; i < sizeof table; i += 64)
            benchmark::DoNotOptimize(++table[i]);
    }
}
BENCHMARK(BM_warm);

// Each round's buffer is fresh from the kernel.
static void BM_fresh(benchmark::State &state)
{
    const size_t size = 64 << 20;
    char *const buffer = new char[size];

    benchmark::DoNotOptimize(buffer);
    for ([[maybe_unused]] auto _ : state) {
        for (size_t i = 0; i < 1000; i++)
            buffer[i * 4160] = 1;
        benchmark::ClobberMemory();
        spin(500000);
    }
    delete[] buffer;
}
BENCHMARK(BM_fresh);

static void BM_changed(benchmark::State &state)
{
    for ([[maybe_unused]] auto _ : state)
        spin(TURNS);
}
BENCHMARK(BM_changed)->Arg(1);
BENCHMARK(BM_spin)->Name("twice")->Arg(10);
BENCHMARK(BM_spin)->Name("twice")->Arg(10);

static const auto *const registered =
    benchmark::RegisterBenchmark("lambda", [](benchmark::State &state) {
        for ([[maybe_unused]] auto _ : state) {
#line 900
            for (int i = 0; i < TURNS; i++)
                benchmark::DoNotOptimize(i);
        }
    });

static void BM_skipped(benchmark::State &state)
{
    state.SkipWithError("no input");
    for ([[maybe_unused]] auto _ : state)
        spin(1);
}
BENCHMARK(BM_skipped);

BENCHMARK_MAIN();
