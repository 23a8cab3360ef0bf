/* Steps of the fast path that compilers make longer than they need be. Each has a plain form, which
 * is right anywhere.
 *
 * PMCI_ARCH_USUAL_WIDTH         of nearly every counter, in bits; others take longer to read
 * PMCI_ARCH_SPARE_REGISTERS     whether holding values across a read beats loading them again
 * PMCI_ARCH_CAPABILITY_MATTERS  whether a page with an index can still forbid the read
 * PMCI_ARCH_IN_ORDER            marks a function whose instructions are best left in their order
 *
 * PMCI_ARCH_PAIR(a, b)
 *     Asks that two variables, just set from adjacent words, be loaded as one.
 * PMCI_ARCH_STAY_SECOND(argument)
 *     Asks that a second argument be left in its register until here.
 * PMCI_ARCH_STORE_AND_CLEAR(place, value, flag)
 *     `flag` is the word before `place`, and is not cleared first.
 * PMCI_ARCH_KEEP_APART()
 *     Stands between stores that are cheaper alone than as a vector.
 * PMCI_ARCH_JUMP(function, ...)
 *     Ends a function with a call through a pointer.
 * pmci_arch_extend(raw)
 *     Extends the sign of a counter of the usual width.
 * pmci_arch_top_bits(value)
 *     Its four leading bits, plus 8 for each bit that follows them, less PMCI_ARCH_TOP_BITS_BIAS.
 */
#ifndef PMCI_ARCH_FAST_H
#define PMCI_ARCH_FAST_H

#include "arch.h"

#if defined(__aarch64__) && defined(__LP64__)

#define PMCI_ARCH_USUAL_WIDTH 32
#define PMCI_ARCH_SPARE_REGISTERS 1
/* The kernel sets cap_user_rdpmc at the open, and withholds access by an index of 0. */
#define PMCI_ARCH_CAPABILITY_MATTERS 0

/* gcc would load the pointer into another register, and then move it. */
#define PMCI_ARCH_JUMP(function, ...)                                          \
    do {                                                                       \
        register __typeof__(function) pmci_target __asm__("x16") = (function); \
                                                                               \
        __asm__("" : "+r"(pmci_target));                                       \
        pmci_target(__VA_ARGS__);                                              \
    } while (0)

#define PMCI_ARCH_PAIR(a, b) __asm__ __volatile__("" : : "r"(a), "r"(b))

#define PMCI_ARCH_STAY_SECOND(argument)                              \
    do {                                                             \
        register const void *pmci_second __asm__("x1") = (argument); \
                                                                     \
        __asm__ __volatile__("" : : "r"(pmci_second));               \
    } while (0)

/* clang lacks the constraint. */
#if !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define PMCI_ARCH_STORE_AND_CLEAR(place, value, flag) \
    __asm__ __volatile__("stp xzr, %2, %0" : "=Ump"(flag), "=m"(place) : "r"(value) : "memory")
#endif

/* Or gcc hoists loads until it runs out of registers. Before gcc 12 this would also undo the
 * other flags. */
#if !defined(__clang__) && __GNUC__ >= 12
#define PMCI_ARCH_IN_ORDER __attribute__((optimize("no-schedule-insns")))
#endif

#elif defined(__x86_64__)

#define PMCI_ARCH_USUAL_WIDTH 48
#define PMCI_ARCH_KEEP_APART() PMCI_COMPILER_BARRIER()
#define PMCI_ARCH_TOP_BITS_BIAS 0

PMCI_INLINE uint64_t pmci_arch_top_bits(uint64_t value)
{
    uint64_t shift;

    __asm__("bsr %1, %0" : "=r"(shift) : "0"(value >> 3 | 1) : "cc");
    return (value >> shift) + shift * 8;
}

#elif defined(__i386__)
#define PMCI_ARCH_USUAL_WIDTH 48
#else
#define PMCI_ARCH_USUAL_WIDTH 64
#endif

#ifndef PMCI_ARCH_SPARE_REGISTERS
#define PMCI_ARCH_SPARE_REGISTERS 0
#define PMCI_ARCH_CAPABILITY_MATTERS 1
#define PMCI_ARCH_PAIR(a, b) ((void)0)
#define PMCI_ARCH_STAY_SECOND(argument) ((void)0)
#define PMCI_ARCH_JUMP(function, ...) (function)(__VA_ARGS__)
#endif

#ifndef PMCI_ARCH_STORE_AND_CLEAR
#define PMCI_ARCH_STORE_AND_CLEAR(place, value, flag) \
    do {                                              \
        (place) = (value);                            \
        PMCI_COMPILER_BARRIER();                      \
        PMCI_STORE(flag, (uintptr_t)0);               \
    } while (0)
#endif

#ifndef PMCI_ARCH_IN_ORDER
#define PMCI_ARCH_IN_ORDER
#endif

#ifndef PMCI_ARCH_KEEP_APART
#define PMCI_ARCH_KEEP_APART() ((void)0)
#endif

#ifndef PMCI_ARCH_TOP_BITS_BIAS
#define PMCI_ARCH_TOP_BITS_BIAS 480

PMCI_INLINE uint64_t pmci_arch_top_bits(uint64_t value)
{
    uint64_t zeros = (uint64_t)__builtin_clzll(value | 8);

    return (value << zeros >> 60) - zeros * 8;
}
#endif

PMCI_INLINE uint64_t pmci_arch_extend(uint64_t raw)
{
    return (uint64_t)((int64_t)(raw << (64 - PMCI_ARCH_USUAL_WIDTH)) >>
                      (64 - PMCI_ARCH_USUAL_WIDTH));
}

#endif
