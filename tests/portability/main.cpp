// Succeeds if a scope ends when an exception leaves it, in one tree with the C library's regions.
#include <stdexcept>

#include <pmc.h>

extern "C" int library_work(int value);

template <typename Error> inline void throwing_work()
{
    PMC_SCOPE("throws");
    library_work(1);
    throw Error("on purpose");
}

int main()
{
    pmc_stats outer;
    pmc_stats inner;

    try {
        throwing_work<std::runtime_error>();
    } catch (const std::runtime_error &) {
        PMC_KEEP(0);
    }
    return pmc_region_stats("throws", "time", &outer) != 0 ||
           pmc_region_stats("throws/library", "time", &inner) != 0;
}
