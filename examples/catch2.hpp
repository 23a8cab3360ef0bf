// Makes a region of each BENCHMARK in Catch2's tests. Include it after Catch2's own header, and
// link libpmc. The body runs a fixed number of times, so that its counts repeat.
#ifndef PMC_EXAMPLE_CATCH2_HPP
#define PMC_EXAMPLE_CATCH2_HPP

#include <pmc.h>
#include <string>
#include <type_traits>

struct CountedBenchmark {
    static constexpr int runs = 16;
    std::string name;

    template <typename Body> void run(Body &body) const
    {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
        } else {
            auto result = body();

            PMC_KEEP(&result);
        }
    }

    template <typename Body> void operator<<(Body body) const
    {
        run(body); // to warm up
        for (int i = 0; i < runs; i++) {
            pmc_region_begin(name.c_str());
            run(body);
            pmc_region_end(name.c_str());
        }
    }
};

#undef BENCHMARK
#define BENCHMARK(name) CountedBenchmark{name} << [&]()

#endif
