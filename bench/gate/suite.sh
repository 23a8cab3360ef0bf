#!/bin/bash
# Times a default gate of a Google Benchmark suite with 20 small benchmarks, beside one native run of
# it. It needs Debian's libbenchmark-dev.
#
#   suite.sh BUILD_FOLDER
set -euo pipefail
pmc=$(realpath "${1:?usage: suite.sh BUILD_FOLDER}")/bin/pmc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >suite.cpp <<'CPP'
#include <algorithm>
#include <benchmark/benchmark.h>
#include <map>
#include <numeric>
#include <string>

using Numbers = std::vector<long>;

static long sum(const Numbers &all) { return std::accumulate(all.begin(), all.end(), 0L); }
static long sort(const Numbers &all) { auto copy = all; std::sort(copy.begin(), copy.end()); return copy[0]; }
static long tally(const Numbers &all) { std::map<long, int> map; for (long n : all) map[n]++; return map.size(); }
static long print(const Numbers &all) { std::string text; for (long n : all) text += std::to_string(n); return text.size(); }

template <long (*work)(const Numbers &)> static void measure(benchmark::State &state)
{
    Numbers numbers(state.range(0));

    std::generate(numbers.begin(), numbers.end(), random);
    for (auto _ : state)
        benchmark::DoNotOptimize(work(numbers));
}
BENCHMARK(measure<sum>)->RangeMultiplier(4)->Range(16, 4096);
BENCHMARK(measure<sort>)->RangeMultiplier(4)->Range(16, 4096);
BENCHMARK(measure<tally>)->RangeMultiplier(4)->Range(16, 4096);
BENCHMARK(measure<print>)->RangeMultiplier(4)->Range(16, 4096);
BENCHMARK_MAIN();
CPP
c++ -O2 -g suite.cpp -lbenchmark -pthread -o suite
TIMEFORMAT='native: %1R s'
time ./suite &>/dev/null
TIMEFORMAT='gate: %1R s'
time "$pmc" gate --against ./suite -- ./suite </dev/null
