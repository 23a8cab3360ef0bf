/* The sizes of the data caches: the simulator's, or hwloc's under PMC_HWLOC, or those in sysfs. */
#ifndef PMCI_SYS_CACHES_H
#define PMCI_SYS_CACHES_H

#include "simulator.h"

#ifdef PMC_HWLOC

#include <hwloc.h>

/* NULL if hwloc fails. */
static hwloc_topology_t pmci_topology(void)
{
    static hwloc_topology_t topology;

    if (!topology && hwloc_topology_init(&topology) == 0 && hwloc_topology_load(topology) != 0) {
        hwloc_topology_destroy(topology);
        topology = NULL;
    }
    return topology;
}

/* The CPU that the thread is on, or NULL. */
static hwloc_obj_t pmci_current_cpu(void)
{
    hwloc_bitmap_t set = pmci_topology() ? hwloc_bitmap_alloc() : NULL;
    hwloc_obj_t cpu = NULL;

    if (set && hwloc_get_last_cpu_location(pmci_topology(), set, HWLOC_CPUBIND_THREAD) == 0)
        cpu = hwloc_get_pu_obj_by_os_index(pmci_topology(), (unsigned)hwloc_bitmap_first(set));
    hwloc_bitmap_free(set);
    return cpu;
}

static inline void pmci_pin_thread(void)
{
    hwloc_obj_t cpu = pmci_sys_is_simulated() ? NULL : pmci_current_cpu();

    if (cpu)
        hwloc_set_cpubind(pmci_topology(), cpu->cpuset, HWLOC_CPUBIND_THREAD);
}

static uint64_t pmci_real_cache_size(unsigned level)
{
    for (hwloc_obj_t above = pmci_current_cpu(); above; above = above->parent) {
        if (hwloc_obj_type_is_dcache(above->type) && above->attr->cache.depth == level)
            return above->attr->cache.size;
    }
    return 0;
}

#else

static inline void pmci_pin_thread(void)
{
}

/* A number, or for a size, one with a K after it. */
static uint64_t pmci_cache_fact(unsigned index, const char *fact, char text[32])
{
    char path[80];

    (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%u/%s", index, fact);
    pmci_sys_read_text(path, text, 32);
    return strtoull(text, NULL, 10);
}

static uint64_t pmci_real_cache_size(unsigned level)
{
    char text[32];

    for (unsigned index = 0; index < 8; index++) {
        if (pmci_cache_fact(index, "level", text) != level)
            continue;
        pmci_cache_fact(index, "type", text);
        if (strcmp(text, "Instruction") != 0)
            return pmci_cache_fact(index, "size", text) << 10;
    }
    return 0;
}

#endif

/* 0 if it is not known. A CPU with two levels gives its L2 as the last. */
static uint64_t pmci_cache_size(enum pmc_cache level)
{
    uint64_t size;

    if (pmci_sys_is_simulated())
        return pmci_at_least_zero((uint64_t)pmci_sys_simulate(PMCI_SIM_CACHE_SIZE, level, 0, 0));
    size = pmci_real_cache_size((unsigned)level);
    return size || level != PMC_LLC ? size : pmci_real_cache_size(PMC_L2);
}

#endif
