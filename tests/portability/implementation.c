/* Other headers come first, and pmc.h once before the macro is set. */
#include <stdio.h>
#include <time.h>

#include <pmc.h>

#define PMC_IMPLEMENTATION
#include <pmc.h>
