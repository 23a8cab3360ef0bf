/* A library with a copy of pmc to itself. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

void *plugin_work(void *unused);

void *plugin_work(void *unused)
{
    PMC_SCOPE("plugin");
    return unused;
}
