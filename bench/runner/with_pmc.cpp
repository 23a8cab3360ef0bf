#define PMC_BENCH_MAIN
#include "operations.h"

#include <pmc.h>

#define DEFINE(name, Operation) \
    PMC_BENCH(name)             \
    {                           \
        Operation operation;    \
                                \
        PMC_LOOP(bench)         \
            operation();        \
    }

OPERATIONS(DEFINE)
