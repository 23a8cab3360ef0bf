/* Quick ways to the thread-local word whose symbol is pmci_current.
 *
 * In a shared library the compiler finds such a word by a call, which costs up to a fifth of a
 * pair. The model that spares the call, initial-exec, can make dlopen() fail. But a library that
 * was loaded with the program has its words at a fixed offset from every thread's pointer, and so
 * has one that dlopen() found room for. A TLS descriptor shows whether that is so.
 *
 * PMCI_ARCH_TLS_BY_OFFSET       whether this is such a library, and the next two exist
 * pmci_arch_tls_offset()        the word's offset; 0 if it differs from thread to thread
 * pmci_arch_tls_at(offset)      its value
 * PMCI_ARCH_TLS_LOAD(word)      its value, in any build
 */
#ifndef PMCI_ARCH_TLS_H
#define PMCI_ARCH_TLS_H

#include "arch.h"

#if defined(__PIC__) && !defined(__PIE__) && defined(__LP64__) && !defined(__ANDROID__) && \
    (defined(__x86_64__) || defined(__aarch64__))
#define PMCI_ARCH_TLS_BY_OFFSET 1
#else
#define PMCI_ARCH_TLS_BY_OFFSET 0
#endif

#if PMCI_ARCH_TLS_BY_OFFSET && defined(__x86_64__)

/* A descriptor is a function and its argument. For a fixed offset, the function just returns the
 * argument. In a program, the linker puts the offset in place of the descriptor's address. The
 * caller has made the word exist, so the function calls no other. */
PMCI_INLINE intptr_t pmci_arch_tls_offset(void)
{
    const intptr_t *descriptor;
    intptr_t offset;

    __asm__ __volatile__("lea -128(%%rsp), %%rsp\n" /* the red zone */
                         "lea pmci_current@TLSDESC(%%rip), %%rax\n"
                         "mov %%rax, %1\n"
                         "call *pmci_current@TLSCALL(%%rax)\n"
                         "lea 128(%%rsp), %%rsp"
                         : "=&a"(offset), "=&r"(descriptor)
                         :
                         : "cc", "memory");
    return (intptr_t)descriptor == offset || descriptor[1] == offset ? offset : 0;
}

PMCI_INLINE void *pmci_arch_tls_at(intptr_t offset)
{
    void *value;

    __asm__ __volatile__("mov %%fs:(%1), %0" : "=r"(value) : "r"(offset) : "memory");
    return value;
}

#elif PMCI_ARCH_TLS_BY_OFFSET

/* As on x86-64. In a program, the linker leaves out the load of the function. */
PMCI_INLINE intptr_t pmci_arch_tls_offset(void)
{
    register intptr_t offset __asm__("x0");
    register uintptr_t function __asm__("x1") = 0;
    const intptr_t *descriptor;

    __asm__ __volatile__("adrp x0, :tlsdesc:pmci_current\n"
                         "ldr x1, [x0, :tlsdesc_lo12:pmci_current]\n"
                         "add x0, x0, :tlsdesc_lo12:pmci_current\n"
                         "mov %2, x0\n"
                         ".tlsdesccall pmci_current\n"
                         "blr x1"
                         : "=&r"(offset), "+r"(function), "=&r"(descriptor)
                         :
                         : "x30", "cc", "memory");
    return !function || descriptor[1] == offset ? offset : 0;
}

PMCI_INLINE void *pmci_arch_tls_at(intptr_t offset)
{
    return *(void *volatile *)(void *)((char *)__builtin_thread_pointer() + offset);
}

#endif

#if defined(__aarch64__) && defined(__LP64__) && (!defined(__PIC__) || defined(__PIE__)) && \
    !defined(__ANDROID__) && !defined(__clang__)
/* gcc takes one instruction more. */
#define PMCI_ARCH_TLS_LOAD(word)                                            \
    __extension__({                                                         \
        __typeof__(word) pmci_value;                                        \
        __asm__ __volatile__("mrs %0, tpidr_el0\n"                          \
                             "add %0, %0, :tprel_hi12:" #word ", lsl #12\n" \
                             "ldr %0, [%0, :tprel_lo12_nc:" #word "]"       \
                             : "=r"(pmci_value)                             \
                             :                                              \
                             : "memory");                                   \
        pmci_value;                                                         \
    })
#else
#define PMCI_ARCH_TLS_LOAD(word) (word)
#endif

#endif
