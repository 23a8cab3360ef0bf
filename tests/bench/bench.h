/* What the tests of the benchmark runner share. */
#ifndef BENCH_H
#define BENCH_H

#include "command/command.h"

#define BUILT(path) " '" BUILD_FOLDER "/" path "' "
#define SIMULATE PMC "run --pmu sim -o r.json "

static inline uint64_t operations_of(const char *path)
{
    return number_at(find_region(saved(), path), "operations");
}

static inline uint64_t per_operation(const char *path, const char *event)
{
    return (total_of(path, event) + operations_of(path) / 2) / operations_of(path);
}

#endif
