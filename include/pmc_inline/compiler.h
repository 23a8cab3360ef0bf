/* What pmc needs from the compiler. */
#ifndef PMCI_COMPILER_H
#define PMCI_COMPILER_H

#include <stdint.h>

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

/* -finstrument-functions would put its hooks even into what is inlined. */
#define PMCI_UNINSTRUMENTED __attribute__((no_instrument_function))
#define PMCI_INLINE static inline PMCI_UNINSTRUMENTED __attribute__((always_inline))
#define PMCI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PMCI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PMCI_COMPILER_BARRIER() __asm__ __volatile__("" ::: "memory")

/* The caller provides a set's storage, and the inline read looks inside. So each symbol that deals
 * with a set carries the number of its layout, and objects that disagree on that do not link. */
#define PMCI_SET_SYMBOL(name) __asm__(#name "_layout2")

/* The same for struct pmc_config. The plain symbol takes the struct without its last field. */
#define PMCI_CONFIG_SYMBOL __asm__("pmc_configure_layout2")

#ifdef __cplusplus
#define PMCI_NULL nullptr
#define PMCI_STATIC_ASSERT(condition, what) static_assert(condition, what)
#else
#define PMCI_NULL NULL
#define PMCI_STATIC_ASSERT(condition, what) __extension__ _Static_assert(condition, what)
#endif

#else
#define PMCI_API static inline
#define PMCI_INLINE static inline
#define PMCI_SET_SYMBOL(name)
#define PMCI_CONFIG_SYMBOL
#endif

/* The header is C, so a C++ project's warnings about style are off between these two. */
#define PMCI_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define PMCI_ALLOW_USELESS_CASTS
#else
#define PMCI_ALLOW_USELESS_CASTS PMCI_PRAGMA(GCC diagnostic ignored "-Wuseless-cast")
#endif
#if defined(__cplusplus) && defined(__GNUC__)
#define PMCI_ALLOW_C_STYLE                                                \
    PMCI_PRAGMA(GCC diagnostic push)                                      \
    PMCI_PRAGMA(GCC diagnostic ignored "-Wold-style-cast")                \
    PMCI_PRAGMA(GCC diagnostic ignored "-Wzero-as-null-pointer-constant") \
    PMCI_ALLOW_USELESS_CASTS
#define PMCI_END_C_STYLE PMCI_PRAGMA(GCC diagnostic pop)
#else
#define PMCI_ALLOW_C_STYLE
#define PMCI_END_C_STYLE
#endif

#endif
