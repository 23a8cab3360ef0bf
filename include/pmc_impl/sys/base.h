/* Small tools that every part of the implementation uses. */
#ifndef PMCI_SYS_BASE_H
#define PMCI_SYS_BASE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../../pmc.h"

#define PMCI_CACHE_LINE 64
#define PMCI_NOINLINE PMCI_UNINSTRUMENTED __attribute__((noinline))
/* For what runs once, or only for a report. With all that only it calls, it is compiled for size.
 */
#define PMCI_COLD PMCI_NOINLINE __attribute__((cold))
#define PMCI_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PMCI_QUOTE(number) PMCI_QUOTE_EXPANDED(number)
#define PMCI_QUOTE_EXPANDED(number) #number

/* Each stands before a loop. The first is for one of at most eight turns. */
#if defined(__clang__)
#define PMCI_UNROLL _Pragma("clang loop unroll_count(8)")
#define PMCI_KEEP_ROLLED _Pragma("clang loop unroll(disable)")
#elif __GNUC__ >= 8
#define PMCI_UNROLL _Pragma("GCC unroll 8")
#define PMCI_KEEP_ROLLED _Pragma("GCC unroll 1")
#else
#define PMCI_UNROLL
#define PMCI_KEEP_ROLLED
#endif

#if defined(__SANITIZE_THREAD__)
#define PMCI_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define PMCI_THREAD_SANITIZER
#endif
#endif

/* For a word that one thread writes and others read. Volatile accesses and fences make better code
 * than atomics do, and need no libatomic on 32-bit CPUs. ThreadSanitizer understands neither, so
 * it gets atomics that promise the same order. */
#ifdef PMCI_THREAD_SANITIZER
#define PMCI_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define PMCI_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define PMCI_ACQUIRE_FENCE() PMCI_COMPILER_BARRIER()
#define PMCI_RELEASE_FENCE() PMCI_COMPILER_BARRIER()
#else
#define PMCI_LOAD(place) (*(const volatile __typeof__(place) *)&(place))
#define PMCI_STORE(place, value) ((void)(*(volatile __typeof__(place) *)&(place) = (value)))
#define PMCI_ACQUIRE_FENCE() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define PMCI_RELEASE_FENCE() pmci_arch_order_stores()
#endif

/* The same, for an access between two fences. There the compiler may merge it with another. */
#ifdef PMCI_THREAD_SANITIZER
#define PMCI_LOAD_FENCED PMCI_LOAD
#define PMCI_STORE_FENCED PMCI_STORE
#else
#define PMCI_LOAD_FENCED(place) (place)
#define PMCI_STORE_FENCED(place, value) ((void)((place) = (value)))
#endif

/* Hands over a pointer or a flag, with all that was written before it. */
#define PMCI_PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define PMCI_RECEIVE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

/* For a counter that many threads and signal handlers add to. */
#define PMCI_COUNT(place) __atomic_add_fetch(&(place), 1, __ATOMIC_SEQ_CST)

PMCI_INLINE uint64_t pmci_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

PMCI_INLINE uint64_t pmci_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

PMCI_INLINE size_t pmci_whole_lines(size_t size)
{
    return (size + PMCI_CACHE_LINE - 1) / PMCI_CACHE_LINE * PMCI_CACHE_LINE;
}

/* Takes the difference of two counts, and returns 0 if it is negative. */
PMCI_INLINE uint64_t pmci_at_least_zero(uint64_t difference)
{
    return (int64_t)difference < 0 ? 0 : difference;
}

/* For a value that is not negative. libm's would have to be linked. */
PMCI_INLINE uint64_t pmci_rounded(double value)
{
    return (uint64_t)(value + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
}

/* Stops at UINT64_MAX. */
static uint64_t pmci_add_capped(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* value * numerator / denominator, rounded; stops at UINT64_MAX. */
static PMCI_NOINLINE uint64_t pmci_scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    double scaled = (double)value * (double)numerator / (double)denominator + 0.5;

    return scaled >= (double)UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

/* Appends as much of `text` as fits. */
static PMCI_NOINLINE void pmci_append(char *buffer, size_t size, const char *text)
{
    size_t used = strlen(buffer);
    size_t length = (size_t)pmci_min(strlen(text), size - used - 1);

    memcpy(buffer + used, text, length);
    buffer[used + length] = '\0';
}

/* Unlike those of <ctype.h>, these two ignore the locale. */
static int pmci_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static char pmci_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static PMCI_NOINLINE int pmci_equal_ignoring_case(const char *a, const char *b)
{
    while (*a && pmci_lower(*a) == pmci_lower(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

/* 1 for on, 0 for off, and -1 for any other word. */
static inline int pmci_parse_switch(const char *text)
{
    static const char words[][6] = {"0", "1", "no", "yes", "false", "true", "off", "on"};

    for (int i = 0; i < (int)PMCI_LENGTH(words); i++) {
        if (pmci_equal_ignoring_case(text, words[i]))
            return i % 2;
    }
    return -1;
}

/* In an event's name, case does not matter, and `_` and a space may stand for `-`. */
static char pmci_fold(char c)
{
    return (char)(c == '_' || c == ' ' ? '-' : pmci_lower(c));
}

/* What follows `name` at the start of `text`, or NULL. */
static PMCI_NOINLINE const char *pmci_after_name(const char *text, const char *name)
{
    for (; *name; name++, text++) {
        if (pmci_fold(*text) != pmci_fold(*name))
            return NULL;
    }
    return text;
}

static PMCI_NOINLINE int pmci_same_name(const char *a, const char *b)
{
    const char *rest = pmci_after_name(a, b);

    return rest && *rest == '\0';
}

/* Cuts the spaces from both ends. */
static char *pmci_trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && pmci_is_space(text[length - 1]))
        text[--length] = '\0';
    while (pmci_is_space(*text))
        text++;
    return text;
}

/* Steps over the digits at `*text`. Returns 0 if there are none, or if they overflow. */
static PMCI_NOINLINE int pmci_take_number(const char **text, unsigned base, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    const char *start = *text;
    const char *digit;

    *number = 0;
    while ((digit = (const char *)memchr(digits, pmci_lower(**text), base)) != NULL) {
        uint64_t value = (uint64_t)(digit - digits);

        if (*number > (UINT64_MAX - value) / base)
            return 0;
        *number = *number * base + value;
        ++*text;
    }
    return *text != start;
}

/* Whether all of `text` is a number: in `base`, or in hexadecimal after 0x. */
static int pmci_parse_number(const char *text, unsigned base, uint64_t *number)
{
    const char *hex = pmci_after_name(text, "0x");

    text = hex ? hex : text;
    return pmci_take_number(&text, hex ? 16 : base, number) && *text == '\0';
}

#endif
