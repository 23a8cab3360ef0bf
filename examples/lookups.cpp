// Two maps that are used alike, of which one misses. `pmc record --data -- ./lookups` says which.
#include <cstdio>
#include <unordered_map>

int main()
{
    std::unordered_map<long, long> countries;
    std::unordered_map<long, long> orders;
    long sum = 0;

    for (long id = 0; id < 200; id++)
        countries[id] = id;
    for (long id = 0; id < 100000; id++)
        orders[id] = id % 200;

    for (long i = 0; i < 300000; i++) {
        long country = orders.at(i * 7919 % 100000);

        sum += countries.at(country);
    }
    std::printf("%ld\n", sum);
}
