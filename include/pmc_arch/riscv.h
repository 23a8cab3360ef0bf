/* 64-bit RISC-V. The contract is in arch.h. */
#ifndef PMCI_ARCH_RISCV_H
#define PMCI_ARCH_RISCV_H

#include "../pmc_inline/compiler.h"

#define PMCI_ARCH_NAME "riscv64"
#define PMCI_ARCH_CONFIG1 0
#define PMCI_ARCH_CLOCKSOURCE "riscv_clocksource"
#define PMCI_ARCH_STALE_FAULTS 1
#define PMCI_ARCH_SPIN_LENGTH 2

/* Higher indexes are firmware events, which have no CSR. */
PMCI_INLINE int pmci_arch_can_read(uint32_t index, int mixed_cores)
{
    return index <= 32 && !mixed_cores;
}

/* The CSR's number is part of the instruction, so the selector is the address of a stub that reads
 * one CSR. Stubs are uncompressed, to be eight bytes each, and are called through t2, the register
 * that needs no landing pad. */
static __attribute__((noinline, unused)) uintptr_t pmci_arch_selector(uint32_t index)
{
    uintptr_t stubs;

    /* clang-format off */
    __asm__(".option push\n"
            ".option norvc\n"
            "lla %0, 1f\n"
            "j 2f\n"
            "1:\n"
            ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
            "csrr t2, 0xc00 + \\n\n jr t0\n"
            ".endr\n"
            "2:\n"
            ".option pop"
            : "=r"(stubs));
    /* clang-format on */
    return stubs + (uintptr_t)(index - 1) * 8;
}

PMCI_INLINE uint64_t pmci_arch_read_counter(uintptr_t selector)
{
    register uint64_t stub_then_raw __asm__("t2") = selector;

    __asm__ __volatile__("jalr t0, %0, 0" : "+r"(stub_then_raw) : : "t0", "memory");
    return stub_then_raw;
}

PMCI_INLINE uint64_t pmci_arch_read_first_counter(uintptr_t selector, int is_sole)
{
    register uint64_t stub_then_raw __asm__("t2") = selector;

    (void)is_sole;
    __asm__ __volatile__("fence iorw, iorw\n jalr t0, %0, 0"
                         : "+r"(stub_then_raw)
                         :
                         : "t0", "memory");
    return stub_then_raw;
}

/* The strongest order on offer: a CSR read counts as device input. */
PMCI_INLINE void pmci_arch_fence(void)
{
    __asm__ __volatile__("fence iorw, iorw" ::: "memory");
}

PMCI_INLINE void pmci_arch_order_stores(void)
{
    __asm__ __volatile__("fence w, w" ::: "memory");
}

PMCI_INLINE uint64_t pmci_arch_ticks(void)
{
    uint64_t ticks;

    __asm__ __volatile__("rdtime %0" : "=r"(ticks) : : "memory");
    return ticks;
}

PMCI_INLINE void pmci_arch_spin(unsigned long turns)
{
    __asm__ __volatile__("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(turns) : : "memory");
}

PMCI_INLINE uintptr_t pmci_arch_ask_valgrind(const uintptr_t *request)
{
    register uintptr_t answer __asm__("a3") = 0;
    register const uintptr_t *question __asm__("a4") = request;

    __asm__ __volatile__(".option push\n .option norvc\n"
                         "srli zero, zero, 3\n srli zero, zero, 13\n srli zero, zero, 51\n"
                         "srli zero, zero, 61\n or a0, a0, a0\n"
                         ".option pop"
                         : "+r"(answer)
                         : "r"(question)
                         : "memory");
    return answer;
}

#endif
