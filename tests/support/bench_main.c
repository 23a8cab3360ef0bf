#define PMC_BENCH_MAIN
#include <pmc.h>
