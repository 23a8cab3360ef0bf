/* What pmc needs from the compiler. */
#ifndef PMCI_COMPILER_H
#define PMCI_COMPILER_H

#include <stdint.h> /* also tells which libc this is */

#if defined(__linux__) && defined(__GNUC__) && !defined(PMC_DISABLE)
#define PMCI_ENABLED 1
#else
#define PMCI_ENABLED 0
#endif

#if PMCI_ENABLED

/* Through the PLT, a first call would run the dynamic linker inside the caller's region. */
#if defined(__clang__) || __GNUC__ < 6
#define PMCI_API extern
#else
#define PMCI_API extern __attribute__((noplt))
#endif

#define PMCI_INLINE static inline __attribute__((always_inline))
#define PMCI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PMCI_COMPILER_BARRIER() __asm__ __volatile__("" ::: "memory")

/* glibc's default model for libraries may call malloc, which a signal handler must not. musl's
 * never does, and musl cannot load a library that uses this one. */
#if defined(__GLIBC__) && defined(__PIC__) && !defined(__PIE__)
#define PMCI_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#else
#define PMCI_THREAD_LOCAL __thread
#endif

#else
#define PMCI_API static inline
#define PMCI_INLINE static inline
#endif

/* The clobber also keeps the stores to whatever a pointer points at. clang spills to memory
 * whenever it is offered the choice, so it is offered a register first. */
#if defined(__clang__)
#define PMCI_KEEP(value) __asm__ __volatile__("" : : "r,m"(value) : "memory")
#elif defined(__GNUC__)
#define PMCI_KEEP(value) __asm__ __volatile__("" : : "g"(value) : "memory")
#else
#define PMCI_KEEP(value)                    \
    do {                                    \
        volatile int pmci_kept = !!(value); \
        (void)pmci_kept;                    \
    } while (0)
#endif

#endif
