#include <pmc.h>

#ifndef TURNS
#define TURNS 500
#endif

PMC_BENCH(spin)
{
    PMC_LOOP(bench)
        pmci_arch_spin(TURNS);
}
