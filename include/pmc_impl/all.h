/* The implementation, compiled once under PMC_IMPLEMENTATION. CONTRIBUTING.md has a map. */
#ifndef PMCI_ALL_H
#define PMCI_ALL_H

#if defined(PMC_COUNTERS_ONLY) && (defined(PMC_FUNCTIONS) || defined(PMC_BENCH_MAIN))
#error "PMC_FUNCTIONS and PMC_BENCH_MAIN need the whole of pmc; leave PMC_COUNTERS_ONLY out"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifdef PMC_COUNTERS_ONLY
/* The parts that it shares with regions have some functions that only those use. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#endif

/* Outside any #if, since the single-file pmc.h has each file only where it is first included. */
#include "counters/api.h"

#ifdef PMC_COUNTERS_ONLY
#include "counters/standalone.h"
#pragma GCC diagnostic pop
#else
#include "process/api.h"
#endif

#ifdef PMC_FUNCTIONS
#include "optional/functions.h"
#endif
#ifdef PMC_OVERFLOW
#include "optional/overflow.h"
#endif

#ifdef __cplusplus
}
#endif

#ifdef PMC_BENCH_MAIN
#include "bench/main.h"
#endif

#endif
