/* The implementation, compiled once under PMC_IMPLEMENTATION. CONTRIBUTING.md has a map. */
#ifndef PMCI_ALL_H
#define PMCI_ALL_H

#if defined(PMC_COUNTERS_ONLY) && (defined(PMC_FUNCTIONS) || defined(PMC_BENCH_MAIN))
#error "PMC_FUNCTIONS and PMC_BENCH_MAIN need the whole of pmc; leave PMC_COUNTERS_ONLY out"
#endif

/* With PMC_LIBRARY, the public names lead to pmc_inline/library.h; but not in here. */
#undef PMCI_FUNCTION
#define PMCI_FUNCTION(name) pmc_##name

#ifdef __cplusplus
extern "C" {
#endif

#ifdef PMC_COUNTERS_ONLY
/* The parts that it shares with regions have some functions that only those use. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#endif

/* What only parses, sets up or reports is compiled for size, and by gcc without the passes that
 * cost it time and save next to no bytes. A header goes by the place where it is first included.
 * Before gcc 12 the pragma would also undo the other flags. */
#if !defined(__clang__) && __GNUC__ >= 12 && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define PMCI_COMPILE_SMALL                                                                         \
    PMCI_PRAGMA(GCC push_options)                                                                  \
    PMCI_PRAGMA(GCC optimize(                                                                      \
        "Oz", "no-tree-pre", "no-code-hoisting", "no-tree-vrp", "no-gcse",                         \
        "no-rerun-cse-after-loop", "no-expensive-optimizations", "no-schedule-insns2",             \
        "no-tree-dominator-opts", "no-thread-jumps", "no-tree-loop-optimize",                      \
        "no-move-loop-invariants", "no-if-conversion", "no-inline-functions",                      \
        "no-inline-small-functions", "no-optimize-sibling-calls", "no-shrink-wrap", "no-tree-pta", \
        "no-tree-vectorize", "no-tree-dse", "no-dse", "no-ipa-modref", "no-ipa-sra",               \
        "no-tree-slsr", "no-ssa-phiopt", "no-tree-bit-ccp", "no-ipa-icf", "no-ipa-vrp",            \
        "no-ipa-bit-cp", "no-partial-inlining"))
#define PMCI_COMPILE_AS_ASKED PMCI_PRAGMA(GCC pop_options)
#elif defined(__clang__) && __clang_major__ >= 14 && defined(__OPTIMIZE__)
#define PMCI_COMPILE_SMALL \
    PMCI_PRAGMA(clang attribute push(__attribute__((minsize)), apply_to = function))
#define PMCI_COMPILE_AS_ASKED PMCI_PRAGMA(clang attribute pop)
#else
#define PMCI_COMPILE_SMALL
#define PMCI_COMPILE_AS_ASKED
#endif

/* Outside any #if, since the single-file pmc.h has each file only where it is first included. */
#include "sys/debug.h"
#include "sys/perf.h"
PMCI_COMPILE_SMALL
#include "events/check_list.h"
#include "events/explain.h"
#include "events/meters.h"
#include "events/scaling.h"
#include "events/schedule.h"
PMCI_COMPILE_AS_ASKED
#include "counters/api.h"

#ifdef PMC_COUNTERS_ONLY
#include "counters/standalone.h"
#pragma GCC diagnostic pop
#else
PMCI_COMPILE_SMALL
#include "sys/arena.h"
#include "sys/rank.h"
#include "tree/glob.h"
PMCI_COMPILE_AS_ASKED
#include "tree/board.h"
PMCI_COMPILE_SMALL
#include "format/machine.h"
#include "format/output.h"
#include "regions/settings.h"
#include "tree/merge.h"
#include "tree/problems.h"
PMCI_COMPILE_AS_ASKED
#include "process/current.h"
#include "regions/calibrate.h"
#include "regions/task.h"
PMCI_COMPILE_SMALL
#include "process/fork.h"
#include "process/query.h"
#include "process/results.h"
PMCI_COMPILE_AS_ASKED
#include "process/api.h"
#endif

#ifdef PMC_FUNCTIONS
#include "optional/functions.h"
#endif
#ifdef PMC_OVERFLOW
PMCI_COMPILE_SMALL
#include "optional/overflow.h"
PMCI_COMPILE_AS_ASKED
#endif

#ifdef __cplusplus
}
#endif

#ifdef PMC_BENCH_MAIN
#include "bench/main.h"
#endif

#undef PMCI_FUNCTION
#define PMCI_FUNCTION(name) pmci_library_##name

#endif
