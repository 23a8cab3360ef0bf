// An ordinary Google Benchmark suite.
#include <algorithm>
#include <benchmark/benchmark.h>
#include <string>
#include <vector>

static std::vector<std::string> make_words(long count)
{
    std::vector<std::string> words(static_cast<size_t>(count));

    for (size_t i = 0; i < words.size(); i++)
        words[i].assign(20 + i * 7 % 13, static_cast<char>('a' + i % 26));
    return words;
}

static size_t longest(const std::vector<std::string> &words)
{
    size_t most = 0;

    for (const auto &word : words)
        most = std::max(most, word.size());
    return most;
}

static void BM_longest(benchmark::State &state)
{
    const auto words = make_words(state.range(0));

    for ([[maybe_unused]] auto _ : state)
        benchmark::DoNotOptimize(longest(words));
}
BENCHMARK(BM_longest)->Arg(10)->Arg(100);

static void BM_sort(benchmark::State &state)
{
    for ([[maybe_unused]] auto _ : state) {
        state.PauseTiming();
        auto words = make_words(50);
        state.ResumeTiming();
        std::sort(words.begin(), words.end());
    }
}
BENCHMARK(BM_sort);

BENCHMARK_MAIN();
