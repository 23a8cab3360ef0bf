// Ways to sort, compared with std::sort, for two types and two sizes.
#define PMC_BENCH_MAIN
#include <pmc.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace
{

template <class Number, class Sort>
void add(const std::string &name, const std::string &baseline, Sort sort)
{
    pmc_bench_options options = {};

    options.parameters[0] = PMC_VALUES(1000, 100000);
    options.baseline = baseline.c_str();
    auto body = [sort](pmc_bench *bench) {
        std::vector<Number> numbers(bench->size);
        std::mt19937 random(std::mt19937::default_seed + bench->size);

        bench->items = bench->size;
        PMC_LOOP(bench) {
            pmc_pause();
            std::generate(numbers.begin(), numbers.end(), std::ref(random));
            pmc_resume();
            sort(numbers);
            PMC_KEEP(numbers);
        }
    };
    pmc_bench_add(name.c_str(), body, &options);
}

template <class Number> void add_sorts(const std::string &type)
{
    using Numbers = std::vector<Number>;
    const std::string baseline = "sort<" + type + ">";

    add<Number>(baseline, baseline, [](Numbers &all) { std::sort(all.begin(), all.end()); });
    add<Number>("heap_sort<" + type + ">", baseline, [](Numbers &all) {
        std::make_heap(all.begin(), all.end());
        std::sort_heap(all.begin(), all.end());
    });
}

} // namespace

PMC_BENCHMARKS(sorts)
{
    add_sorts<unsigned>("unsigned");
    add_sorts<double>("double");
}
