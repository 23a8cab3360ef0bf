/* x86-64, and i386 with SSE2. The contract is in arch.h. */
#ifndef PMCI_ARCH_X86_H
#define PMCI_ARCH_X86_H

#include "../pmc_inline/compiler.h"

#ifdef __x86_64__
#define PMCI_ARCH_NAME "x86_64"
#define PMCI_X86_VALGRIND_MARK \
    "rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
typedef uint64_t pmci_x86_register;
#else
#define PMCI_ARCH_NAME "i686"
#define PMCI_X86_VALGRIND_MARK \
    "roll $3, %%edi; roll $13, %%edi; roll $29, %%edi; roll $19, %%edi; xchgl %%ebx, %%ebx"
typedef uint32_t pmci_x86_register;
#endif

#define PMCI_ARCH_CONFIG1 0
#define PMCI_ARCH_CLOCKSOURCE "tsc"
#define PMCI_ARCH_TICKS_DIFFER 1
#define PMCI_ARCH_SPIN_LENGTH 2
#define PMCI_ARCH_CAN_FLUSH 1

PMCI_INLINE int pmci_arch_can_read(uint32_t index, int mixed_cores)
{
    const uint32_t fixed = 1U << 30;
    const uint32_t topdown_metrics = 1U << 29; /* eight fractions, not a count */
    uint32_t counter = index - 1;

    if (mixed_cores) /* every kind of core has six general and three fixed counters */
        return counter < 6 || counter - fixed < 3;
    return (counter & topdown_metrics) == 0;
}

PMCI_INLINE uintptr_t pmci_arch_selector(uint32_t index)
{
    return index - 1;
}

PMCI_INLINE uint64_t pmci_arch_read_counter(uintptr_t selector)
{
    pmci_x86_register low;
    pmci_x86_register high;

    __asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(selector) : "memory");
    return (uint64_t)high << 32 | low;
}

PMCI_INLINE uint64_t pmci_arch_read_first_counter(uintptr_t selector, int is_sole)
{
    pmci_x86_register low;
    pmci_x86_register high;

    (void)is_sole;
    __asm__ __volatile__("lfence; rdpmc" : "=a"(low), "=d"(high) : "c"(selector) : "memory");
    return (uint64_t)high << 32 | low;
}

/* cpuid would also drain the stores, but costs a hundred cycles, and an exit in a guest. */
PMCI_INLINE void pmci_arch_fence(void)
{
    __asm__ __volatile__("lfence" ::: "memory");
}

PMCI_INLINE void pmci_arch_order_stores(void)
{
    PMCI_COMPILER_BARRIER();
}

PMCI_INLINE void pmci_arch_flush(const void *address)
{
    __asm__ __volatile__("clflush (%0)" : : "r"(address) : "memory");
}

PMCI_INLINE void pmci_arch_await_flushes(void)
{
    __asm__ __volatile__("mfence" ::: "memory");
}

PMCI_INLINE uint64_t pmci_arch_ticks(void)
{
    pmci_x86_register low;
    pmci_x86_register high;

    __asm__ __volatile__("rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

PMCI_INLINE void pmci_arch_spin(unsigned long turns)
{
    __asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(turns) : : "cc", "memory");
}

PMCI_INLINE uintptr_t pmci_arch_ask_valgrind(const uintptr_t *request)
{
    uintptr_t answer = 0;

    __asm__ __volatile__(PMCI_X86_VALGRIND_MARK : "+d"(answer) : "a"(request) : "cc", "memory");
    return answer;
}

#endif
