#include "operations.h"

#include <benchmark/benchmark.h>

template <class Operation> static void measure(benchmark::State &state)
{
    Operation operation;

    for ([[maybe_unused]] auto turn : state)
        operation();
}

#define REGISTER(name, Operation) BENCHMARK(measure<Operation>)->Name(#name);

OPERATIONS(REGISTER)

BENCHMARK_MAIN();
