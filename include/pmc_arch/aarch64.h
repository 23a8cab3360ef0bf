/* 64-bit Arm. The contract is in arch.h. */
#ifndef PMCI_ARCH_AARCH64_H
#define PMCI_ARCH_AARCH64_H

#include "../pmc_inline/compiler.h"

#define PMCI_ARCH_NAME "aarch64"
/* Only `rdpmc`. With `long` too, older cores refuse the event, or make it wait for the one cycle
 * counter; the kernel extends 32-bit counters anyway. */
#define PMCI_ARCH_CONFIG1 2
#define PMCI_ARCH_CLOCKSOURCE "arch_sys_counter"
#define PMCI_ARCH_SPIN_LENGTH 2
#define PMCI_ARCH_CAN_FLUSH 1

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define PMCI_ARM_LANDING_PAD "hint 34\n" /* bti c */
#define PMCI_ARM_STUB_SIZE 12
#else
#define PMCI_ARM_LANDING_PAD ""
#define PMCI_ARM_STUB_SIZE 8
#endif

/* Access is granted by one kind of core's PMU, so the read would trap on the other kind. */
PMCI_INLINE int pmci_arch_can_read(uint32_t index, int mixed_cores)
{
    return index <= 32 && !mixed_cores;
}

/* The register's name is part of the instruction, and the kernel clobbers PMSELR_EL0. So the
 * selector is the address of a stub that reads one register. */
static __attribute__((noinline, unused)) uintptr_t pmci_arch_selector(uint32_t index)
{
    uintptr_t stubs;

    /* clang-format off */
    __asm__("adr %0, 1f\n"
            "b 2f\n"
            "1:\n"
            ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
            PMCI_ARM_LANDING_PAD "mrs x16, pmevcntr\\n\\()_el0\n ret\n"
            ".endr\n"
            PMCI_ARM_LANDING_PAD "mrs x16, pmccntr_el0\n ret\n"
            "2:"
            : "=r"(stubs));
    /* clang-format on */
    return stubs + (uintptr_t)(index - 1) * PMCI_ARM_STUB_SIZE;
}

PMCI_INLINE uint64_t pmci_arch_read_counter(uintptr_t selector)
{
    register uint64_t raw __asm__("x16");

    __asm__ __volatile__("blr %1" : "=r"(raw) : "r"(selector) : "x30", "memory");
    return raw;
}

/* Keeping the return address in a register spares the function a stack frame. */
PMCI_INLINE uint64_t pmci_arch_read_sole_counter(uintptr_t selector)
{
    register uint64_t stub_then_raw __asm__("x16") = selector;

    __asm__ __volatile__("mov x17, x30\n isb\n blr %0\n mov x30, x17"
                         : "+r"(stub_then_raw)
                         :
                         : "x17", "memory");
    return stub_then_raw;
}

PMCI_INLINE uint64_t pmci_arch_read_first_counter(uintptr_t selector, int is_sole)
{
    register uint64_t raw __asm__("x16");

    if (is_sole)
        return pmci_arch_read_sole_counter(selector);
    __asm__ __volatile__("isb\n blr %1" : "=r"(raw) : "r"(selector) : "x30", "memory");
    return raw;
}

PMCI_INLINE void pmci_arch_fence(void)
{
    __asm__ __volatile__("isb" ::: "memory");
}

PMCI_INLINE void pmci_arch_order_stores(void)
{
    __asm__ __volatile__("dmb ishst" ::: "memory");
}

PMCI_INLINE void pmci_arch_flush(const void *address)
{
    __asm__ __volatile__("dc civac, %0" : : "r"(address) : "memory");
}

PMCI_INLINE void pmci_arch_await_flushes(void)
{
    __asm__ __volatile__("dsb ish" ::: "memory");
}

PMCI_INLINE uint64_t pmci_arch_ticks(void)
{
    uint64_t ticks;

    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
}

PMCI_INLINE void pmci_arch_spin(unsigned long turns)
{
    __asm__ __volatile__("1: subs %0, %0, 1\n b.ne 1b" : "+r"(turns) : : "cc", "memory");
}

PMCI_INLINE uintptr_t pmci_arch_ask_valgrind(const uintptr_t *request)
{
    register uintptr_t answer __asm__("x3") = 0;
    register const uintptr_t *question __asm__("x4") = request;

    __asm__ __volatile__("ror x12, x12, 3\n ror x12, x12, 13\n ror x12, x12, 51\n"
                         "ror x12, x12, 61\n orr x10, x10, x10"
                         : "+r"(answer)
                         : "r"(question)
                         : "cc", "memory");
    return answer;
}

#endif
