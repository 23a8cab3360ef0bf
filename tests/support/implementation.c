#define PMC_IMPLEMENTATION
#include <pmc.h>
