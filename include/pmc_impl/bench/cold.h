/* Makes the caches cold before an operation. */
#ifndef PMCI_BENCH_COLD_H
#define PMCI_BENCH_COLD_H

#include "../sys/caches.h"

enum {
    PMCI_SHORTEST_LINE = 32
};

struct pmci_evictor {
    char *memory;
    size_t size;
};

/* A level that may be unknown is taken to be as large as any such cache. */
static size_t pmci_eviction_size(enum pmc_cache level)
{
    static const uint64_t largest[] = {0, 128 << 10, 4 << 20, 128 << 20};
    uint64_t size = 0;

    /* Caches may be exclusive, and need not evict the oldest line. */
    for (int inner = PMC_L1; inner <= (int)level; inner++) {
        uint64_t known = pmci_cache_size((enum pmc_cache)inner);

        size += 2 * (known ? known : largest[inner]);
    }
    return (size_t)size;
}

/* Returns 0 if memory has run out. Pages that were never written would all be one page of zeros. */
static int pmci_evictor_prepare(struct pmci_evictor *evictor, enum pmc_cache level)
{
    evictor->size = pmci_eviction_size(level);
    evictor->memory = (char *)pmci_sys_map(evictor->size);
    for (size_t at = 0; evictor->memory && at < evictor->size; at += 4096)
        evictor->memory[at] = (char)(1 + at / 4096);
    return evictor->memory != NULL;
}

static void pmci_evictor_release(struct pmci_evictor *evictor)
{
    if (evictor->memory)
        pmci_sys_unmap(evictor->memory, evictor->size);
    evictor->memory = NULL;
}

static void pmci_evict(const struct pmci_evictor *evictor)
{
    for (size_t at = 0; evictor->memory && at < evictor->size; at += PMCI_CACHE_LINE)
        (void)*(const volatile char *)&evictor->memory[at];
}

static int pmci_can_flush(void)
{
    return PMCI_ARCH_CAN_FLUSH || pmci_sys_is_simulated();
}

static void pmci_flush(const void *buffer, size_t size)
{
    if (size == 0 || !pmci_can_flush())
        return;
    if (pmci_sys_is_simulated()) {
        pmci_sys_simulate(PMCI_SIM_FLUSH, (long)(uintptr_t)buffer, size, 0);
        return;
    }
    for (size_t at = 0; at < size; at += PMCI_SHORTEST_LINE)
        pmci_arch_flush((const char *)buffer + at);
    pmci_arch_flush((const char *)buffer + size - 1);
    pmci_arch_await_flushes();
}

#endif
