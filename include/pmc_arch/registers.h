/* Where an architecture keeps numbers that are not integers, for PMC_KEEP and PMC_OPAQUE. Unlike
 * the rest of this folder, every file that includes pmc.h gets this.
 *
 * PMCI_ARCH_FLOATS               the constraint of the registers for float, double and vectors
 * PMCI_ARCH_HOLDS_VECTOR(size)   whether a vector of so many bytes fits in one of those
 * PMCI_ARCH_LONG_DOUBLES         the constraint for a long double
 */
#ifndef PMCI_ARCH_REGISTERS_H
#define PMCI_ARCH_REGISTERS_H

#if defined(__x86_64__) && defined(__SSE2__)

#define PMCI_ARCH_FLOATS "v"
#define PMCI_ARCH_LONG_DOUBLES "t"
#if defined(__AVX512F__)
#define PMCI_ARCH_HOLDS_VECTOR(size) ((size) >= 16 && (size) <= 64)
#elif defined(__AVX__)
#define PMCI_ARCH_HOLDS_VECTOR(size) ((size) >= 16 && (size) <= 32)
#else
#define PMCI_ARCH_HOLDS_VECTOR(size) ((size) == 16)
#endif

#elif defined(__aarch64__) && defined(__ARM_NEON)

#define PMCI_ARCH_FLOATS "w"
#define PMCI_ARCH_LONG_DOUBLES "w"
#define PMCI_ARCH_HOLDS_VECTOR(size) ((size) == 8 || (size) == 16)

#else

#if defined(__i386__) && !defined(_SOFT_FLOAT)
#define PMCI_ARCH_LONG_DOUBLES "t"
#else
#define PMCI_ARCH_LONG_DOUBLES "g"
#endif
#if defined(__riscv_flen) && __riscv_flen >= 64
#define PMCI_ARCH_FLOATS "f"
#else
#define PMCI_ARCH_FLOATS "g"
#endif
#define PMCI_ARCH_HOLDS_VECTOR(size) 0

#endif

#endif
