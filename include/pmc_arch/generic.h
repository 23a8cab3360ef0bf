/* Any other architecture: no counter is readable, so every read is a read(), and time comes from
 * clock_gettime(). The contract is in arch.h. */
#ifndef PMCI_ARCH_GENERIC_H
#define PMCI_ARCH_GENERIC_H

#include "../pmc_inline/compiler.h"

#define PMCI_ARCH_NAME "other"
#define PMCI_ARCH_CONFIG1 0
#define PMCI_ARCH_CLOCKSOURCE "(none)"
#define PMCI_ARCH_SPIN_LENGTH 0

PMCI_INLINE int pmci_arch_can_read(uint32_t index, int mixed_cores)
{
    (void)index;
    (void)mixed_cores;
    return 0;
}

PMCI_INLINE uintptr_t pmci_arch_selector(uint32_t index)
{
    return index;
}

PMCI_INLINE uint64_t pmci_arch_read_counter(uintptr_t selector)
{
    (void)selector;
    return 0;
}

PMCI_INLINE uint64_t pmci_arch_read_first_counter(uintptr_t selector, int is_sole)
{
    (void)is_sole;
    return pmci_arch_read_counter(selector);
}

PMCI_INLINE void pmci_arch_fence(void)
{
    PMCI_COMPILER_BARRIER();
}

PMCI_INLINE void pmci_arch_order_stores(void)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

PMCI_INLINE uint64_t pmci_arch_ticks(void)
{
    return 0;
}

PMCI_INLINE void pmci_arch_spin(unsigned long turns)
{
    while (turns-- > 0)
        PMCI_COMPILER_BARRIER();
}

PMCI_INLINE uintptr_t pmci_arch_ask_valgrind(const uintptr_t *request)
{
    (void)request;
    return 0;
}

#endif
