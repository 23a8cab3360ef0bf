/* The implementation, compiled once under PMC_IMPLEMENTATION. docs/design.md has a map. */
#ifndef PMCI_ALL_H
#define PMCI_ALL_H

#ifdef __cplusplus
extern "C" {
#endif

#include "process/api.h"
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
