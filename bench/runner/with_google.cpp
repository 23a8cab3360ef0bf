#include "operations.h"

#include <benchmark/benchmark.h>

template <class Operation> static void measure(benchmark::State &state)
{
    Operation operation;

    for ([[maybe_unused]] auto turn : state)
        operation();
}

#define REGISTER(name, Operation) benchmark::RegisterBenchmark(#name, measure<Operation>);

int main(int argc, char **argv)
{
    OPERATIONS(REGISTER)
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
