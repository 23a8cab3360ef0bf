/* What PMC_KEEP and PMC_OPAQUE expand to: an empty asm that takes the value where it is. KEEP's
 * clobber also keeps the stores to whatever a pointer points at. */
#ifndef PMCI_KEEP_H
#define PMCI_KEEP_H

#include "../pmc_arch/registers.h"

#define PMCI_KEEP_IN(place, value) __asm__ __volatile__("" : : place(value) : "memory")
#define PMCI_OPAQUE_IN(place, variable) __asm__ __volatile__("" : "+" place(variable))

/* The comma turns a bit-field into a value. NOLINTBEGIN(bugprone-suspicious-string-compare) */
#define PMCI_SIZE_OF(value) sizeof(__typeof__((void)0, (value)))
#define PMCI_FITS(value, bytes) \
    (PMCI_SIZE_OF(value) <= (bytes) && __builtin_popcountl(PMCI_SIZE_OF(value)) == 1)
#define PMCI_IS_REAL(value) (__builtin_classify_type(value) == __builtin_classify_type(0.0))

/* A vector has no class before gcc 14 and clang 18, and then has 19. */
#define PMCI_IS_VECTOR(value) \
    (__builtin_classify_type(value) < 0 || __builtin_classify_type(value) == 19)
#define PMCI_IS_IN_FLOATS(value)                                                \
    (PMCI_IS_REAL(value) ? PMCI_SIZE_OF(value) == 4 || PMCI_SIZE_OF(value) == 8 \
                         : PMCI_IS_VECTOR(value) && PMCI_ARCH_HOLDS_VECTOR(PMCI_SIZE_OF(value)))

#if defined(__clang__)

/* clang takes memory whenever a constraint allows that, so each type gets just its own registers.
 * It checks the branches that are not taken too, so those get this, which is never defined. */
extern float pmci_stand_in;

#ifdef __cplusplus
#define PMCI_IS_ARRAY(value) __is_array(__typeof__(value))
#else
#define PMCI_IS_ARRAY(value) \
    !__builtin_types_compatible_p(__typeof__(value), __typeof__((void)0, (value)))
#endif

#define PMCI_IS_LONG_DOUBLE(value) __extension__ _Generic(value, long double : 1, default : 0)

/* An integer or a pointer, or a struct or a union of a word or less. */
#define PMCI_IS_IN_WORD(value)                                                          \
    ((__builtin_classify_type(value) > 0 && __builtin_classify_type(value) <= 5) ||     \
     ((__builtin_classify_type(value) == 12 || __builtin_classify_type(value) == 13) && \
      PMCI_FITS(value, sizeof(long))))

#define PMCI_PASS_IF(condition, pass, place, value)                                            \
    __builtin_choose_expr(                                                                     \
        condition, ({ pass(place, __builtin_choose_expr(condition, value, pmci_stand_in)); }), \
        (void)0)

#define PMCI_PASS(pass, value, is_word, memory)                                                    \
    __extension__({                                                                                \
        PMCI_PASS_IF(PMCI_IS_IN_FLOATS(value), pass, PMCI_ARCH_FLOATS, value);                     \
        PMCI_PASS_IF(PMCI_IS_LONG_DOUBLE(value), pass, PMCI_ARCH_LONG_DOUBLES, value);             \
        PMCI_PASS_IF(is_word, pass, "r", value);                                                   \
        PMCI_PASS_IF(!PMCI_IS_IN_FLOATS(value) && !PMCI_IS_LONG_DOUBLE(value) && !(is_word), pass, \
                     memory, value);                                                               \
    })

#define PMCI_IS_VARIABLE_IN_WORD(variable) (PMCI_IS_IN_WORD(variable) && !PMCI_IS_ARRAY(variable))
#define PMCI_OPAQUE(variable) \
    PMCI_PASS(PMCI_OPAQUE_IN, variable, PMCI_IS_VARIABLE_IN_WORD(variable), "m")

/* A lambda may not stand in a sizeof. */
#ifdef __cplusplus
#define PMCI_KEEP(value)                                                              \
    do {                                                                              \
        const auto &pmci_kept = value;                                                \
        PMCI_PASS(PMCI_KEEP_IN, pmci_kept, PMCI_IS_VARIABLE_IN_WORD(pmci_kept), "m"); \
    } while (0)
#else
#define PMCI_KEEP(value) PMCI_PASS(PMCI_KEEP_IN, value, PMCI_IS_IN_WORD(value), "g")
#endif

#elif defined(__GNUC__)

/* gcc picks the cheapest of several places. It fails on some types, or moves them about, if it is
 * offered all places at once. Each branch must allow memory, for a class that cannot be copied. */
#define PMCI_OPAQUE(variable)                                                        \
    do {                                                                             \
        if (PMCI_IS_REAL(variable) && PMCI_SIZE_OF(variable) > sizeof(double))       \
            PMCI_OPAQUE_IN("m" PMCI_ARCH_LONG_DOUBLES, variable);                    \
        else if (PMCI_IS_IN_FLOATS(variable))                                        \
            PMCI_OPAQUE_IN("m" PMCI_ARCH_FLOATS, variable);                          \
        else if (PMCI_IS_VECTOR(variable) || !PMCI_FITS(variable, 2 * sizeof(long))) \
            PMCI_OPAQUE_IN("m," PMCI_ARCH_FLOATS, variable);                         \
        else                                                                         \
            PMCI_OPAQUE_IN("g", variable);                                           \
    } while (0)

/* A lambda may not stand in a sizeof, and a reference would cost instructions at -O0. */
#define PMCI_KEEP(value) PMCI_KEEP_IN("g," PMCI_ARCH_FLOATS "," PMCI_ARCH_LONG_DOUBLES, value)

#else

#define PMCI_OPAQUE(variable)                            \
    do {                                                 \
        volatile char *pmci_first = (char *)&(variable); \
        *pmci_first = *pmci_first;                       \
    } while (0)
#define PMCI_KEEP(value)                    \
    do {                                    \
        volatile int pmci_kept = !!(value); \
        (void)pmci_kept;                    \
    } while (0)

#endif

/* NOLINTEND(bugprone-suspicious-string-compare) */

#ifdef __GNUC__
#define PMCI_CLOBBER() __asm__ __volatile__("" ::: "memory")
#else
#define PMCI_CLOBBER() PMCI_KEEP(0)
#endif

#endif
