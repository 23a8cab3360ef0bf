/* libpmc: the implementation, for programs that would rather link it than compile it. */
#define PMC_IMPLEMENTATION
#define PMC_OVERFLOW
#include <pmc.h>
