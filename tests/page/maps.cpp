// Two maps, of which one is too large for the cache.
#include <pmc.h>

#include <cstdlib>
#include <unordered_map>

using Map = std::unordered_map<long, long>;

static long look_up(const Map &prices, const Map &orders, long turns)
{
    long total = 0;

    for (long i = 0; i < turns; i++) {
        total += prices.at(i % 100);
        total += orders.at(i * 7919 % 40000);
    }
    return total;
}

int main(int argc, char **argv)
{
    Map prices;
    Map orders;

    PMC_BEGIN("fill");
    for (long i = 0; i < 100; i++)
        prices[i] = i;
    for (long i = 0; i < 40000; i++)
        orders[i] = i;
    PMC_END("fill");
    for (long round = 1; round <= 8; round++) {
        PMC_BEGIN("look up");
        long total = look_up(prices, orders, round * (argc > 1 ? atol(argv[1]) : 4000));

        PMC_KEEP(total);
        PMC_END("look up");
    }
}
