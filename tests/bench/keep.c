/* PMC_KEEP and PMC_OPAQUE on every kind of type, as C or C++. keep.sh counts the instructions in
 * the chains' loops, and main() checks that an argument is evaluated once. */
#include <pmc.h>

#ifdef __cplusplus
#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>
#define EXPORTED extern "C"
#else
#define EXPORTED
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one */
#define CHAIN(function, type, then)               \
    EXPORTED void function(type *at, long steps); \
    EXPORTED void function(type *at, long steps)  \
    {                                             \
        type value = at[0];                       \
        const type step = at[1];                  \
                                                  \
        do {                                      \
            value = (type)(value + step);         \
            then;                                 \
            PMC_OPAQUE(steps);                    \
        } while (--steps);                        \
        at[0] = value;                            \
    }

/* A compiler may have a constant in no register and in no memory. */
#define CONSTANT(function, type)      \
    EXPORTED void function(type *at); \
    EXPORTED void function(type *at)  \
    {                                 \
        const type one = {1};         \
        type value = one;             \
                                      \
        PMC_KEEP(one);                \
        PMC_OPAQUE(value);            \
        *at = value;                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define CHAINS(name, type)                    \
    CONSTANT(constant_##name, type)           \
    CHAIN(kept_##name, type, PMC_KEEP(value)) \
    CHAIN(opaque_##name, type, PMC_OPAQUE(value))

#define VECTOR(name, type, size)                          \
    typedef type name __attribute__((vector_size(size))); \
    CHAINS(name, name)

typedef long double long_double;

CHAINS(char, char)
CHAINS(int, int)
CHAINS(long, long)
CHAINS(float, float)
CHAINS(double, double)
CHAINS(long_double, long_double)
VECTOR(floats8, float, 8)
VECTOR(floats16, float, 16)
VECTOR(ints16, int, 16)
VECTOR(doubles32, double, 32)
VECTOR(chars32, char, 32)
VECTOR(floats64, float, 64)
VECTOR(ints128, int, 128)

struct small {
    short x, y;
};

struct odd {
    char bytes[3];
};

struct large {
    double values[40];
    unsigned flag : 3;
};

struct wrapped {
    doubles32 lanes;
};

union either {
    int number;
    float real;
};

enum colour {
    RED
};

static struct large make_large(double value)
{
    struct large large = {{value}, 0};

    return large;
}

EXPORTED int take_any(struct small small, struct odd odd, union either either,
                      volatile int *shared);
EXPORTED int take_any(struct small small, struct odd odd, union either either, volatile int *shared)
{
    struct large large = make_large(2);
    __extension__ _Complex double complex_number = 1;
    struct wrapped wrapped = {{0}};
    enum colour colour = RED;
    char word[8] = "word";
    const char *text = word;

#ifndef __clang__
    PMC_OPAQUE(large.flag);
#endif
    PMC_OPAQUE(small);
    PMC_OPAQUE(odd);
    PMC_OPAQUE(large);
    PMC_OPAQUE(large.values[3]);
    PMC_OPAQUE(either);
    PMC_OPAQUE(colour);
    PMC_OPAQUE(word);
    PMC_OPAQUE(text);
    PMC_OPAQUE(complex_number);
    PMC_OPAQUE(*shared);
    PMC_OPAQUE(wrapped);
    PMC_KEEP(wrapped);
    PMC_KEEP(small);
    PMC_KEEP(odd);
    PMC_KEEP(large);
    PMC_KEEP(large.flag);
    PMC_KEEP(make_large(3));
    PMC_KEEP(either);
    PMC_KEEP(colour);
    PMC_KEEP(word);
    PMC_KEEP(text);
    PMC_KEEP("literal");
    PMC_KEEP(complex_number * complex_number);
    PMC_KEEP(*shared);
    PMC_KEEP(&make_large);
    PMC_KEEP(small.x < small.y);
    PMC_KEEP(1.5L);
    if (small.x)
        PMC_KEEP(0);
    else
        PMC_CLOBBER();
    return small.x;
}

#ifdef __cplusplus
template <class Value, int index> static void take_any_template(Value value)
{
    PMC_OPAQUE(value);
    PMC_KEEP(value);
    PMC_KEEP(std::move(value));
}

EXPORTED void take_any_class(std::vector<int> &numbers, std::array<int, 2> &two);
EXPORTED void take_any_class(std::vector<int> &numbers, std::array<int, 2> &two)
{
    take_any_template<std::map<int, int>, 0>({});
    take_any_template<std::unique_ptr<int>, 0>(nullptr);
    take_any_template<std::string, 0>("text");
    take_any_template<std::pair<long, double>, 0>({1, 2});
    take_any_template<double, 0>(1);
    take_any_template<bool, 0>(true);
    PMC_OPAQUE(numbers);
    PMC_OPAQUE(std::get<1>(two));
    PMC_KEEP(numbers);
    PMC_KEEP(std::vector<int>{1, 2, 3});
    PMC_KEEP(std::pair<int, int>(1, 2));
    PMC_KEEP(small{1, 2});
    PMC_KEEP(std::count_if(numbers.begin(), numbers.end(), [](int number) { return number > 0; }));
    PMC_KEEP(nullptr);
    PMC_KEEP(&small::x);
}
#endif

static int calls;

static double counted(void)
{
    return ++calls;
}

int main(void)
{
    int numbers[2] = {1, 2};
    int *next = numbers;
    long double wide = 1.5L;

    PMC_KEEP(counted());
    PMC_OPAQUE(*next++);
    PMC_OPAQUE(wide);
    return calls != 1 || next != numbers + 1 || wide < 1.5L || wide > 1.5L;
}
