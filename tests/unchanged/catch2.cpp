// Catch2's benchmarks, by the recipe in the docs.
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>

#include "../../examples/catch2.hpp"

static long spin(long turns)
{
    asm volatile("1: dec %0; jnz 1b" : "+r"(turns));
    return turns;
}

TEST_CASE("loops")
{
    BENCHMARK("with a result")
    {
        return spin(5000);
    };
    BENCHMARK("with none")
    {
        spin(10000);
    };
}
