/* Apart from the callers, as in most programs. */
#define PMC_IMPLEMENTATION
#include <pmc.h>
