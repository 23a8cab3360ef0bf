// Ten operations for both runners, from one multiply to a sort of a millisecond, and the shortest
// again unrolled a hundred times. Each is a class whose call does one operation.
#ifndef OPERATIONS_H
#define OPERATIONS_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

// Neither runner's own, so that both time the same instructions.
template <class Value> inline void hide(Value &value)
{
    __asm__ __volatile__("" : "+r"(value) : : "memory");
}

template <int times> struct Multiply {
    uint64_t value = 3;

    void operator()()
    {
#pragma GCC unroll 100
        for (int i = 0; i < times; i++) {
            value *= value;
            __asm__ __volatile__("" : "+r"(value));
        }
    }
};

struct Divide {
    uint64_t value = 1;

    void operator()()
    {
        value = UINT64_MAX / (value | 1);
        __asm__ __volatile__("" : "+r"(value));
    }
};

struct Chase {
    std::vector<void *> links = std::vector<void *>(512);
    void *at = links.data();

    Chase()
    {
        for (size_t i = 0; i < links.size(); i++)
            links[i] = &links[(i + 37) % links.size()];
    }
    void operator()()
    {
        at = *static_cast<void *volatile *>(at);
    }
};

struct Allocate {
    void operator()() const
    {
        void *block = std::malloc(64);

        __asm__ __volatile__("" : : "r"(block) : "memory");
        std::free(block);
    }
};

struct Logarithm {
    double value = 2;

    void operator()()
    {
        volatile double kept = value = std::log(value + 2);

        (void)kept;
    }
};

struct Hash {
    std::string text = std::string(200, 'x');

    void operator()()
    {
        uint64_t hash = 0;

        for (char c : text)
            hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
        hide(hash);
    }
};

struct Copy {
    std::vector<char> from = std::vector<char>(1 << 16, 1), to = from;

    void operator()()
    {
        char *target = to.data();

        std::memcpy(target, from.data(), from.size());
        hide(target);
    }
};

struct Sum {
    std::vector<double> numbers = std::vector<double>(10000, 1.0);

    void operator()()
    {
        auto sum = static_cast<long>(std::accumulate(numbers.begin(), numbers.end(), 0.0));

        hide(sum);
    }
};

struct Fill {
    void operator()() const
    {
        std::unordered_map<int, int> map;
        auto *address = &map;

        for (int key = 0; key < 2000; key++)
            map[key] = key;
        hide(address);
    }
};

struct Sort {
    std::vector<unsigned> numbers = std::vector<unsigned>(20000);
    std::minstd_rand random{numbers.size()};

    void operator()()
    {
        std::generate(numbers.begin(), numbers.end(), std::ref(random));
        std::sort(numbers.begin(), numbers.end());
    }
};

#define OPERATIONS(EACH)                    \
    EACH(multiply, Multiply<1>)             \
    EACH(multiply_100_times, Multiply<100>) \
    EACH(load, Chase)                       \
    EACH(divide, Divide)                    \
    EACH(malloc_and_free, Allocate)         \
    EACH(logarithm, Logarithm)              \
    EACH(hash_200_bytes, Hash)              \
    EACH(copy_64_KiB, Copy)                 \
    EACH(sum_10000, Sum)                    \
    EACH(fill_map_2000, Fill)               \
    EACH(sort_20000, Sort)

#endif
