/* A library with a copy of pmc to itself. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

void *plugin_work(void *unused);

/* More than the loader has room for, should pmc ever force thread-local data to be static. */
_Thread_local char plugin_buffer[65536];

void *plugin_work(void *unused)
{
    PMC_SCOPE("plugin");
    return unused;
}
