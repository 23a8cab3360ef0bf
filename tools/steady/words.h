/* Reads memory eight bytes at a time, in the same instructions wherever it lies. The first byte is
 * the lowest of a word. */
#ifndef WORDS_H
#define WORDS_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

typedef uint64_t __attribute__((may_alias, aligned(1))) loose_word;

enum {
    WORD = sizeof(uint64_t)
};

#define ONES (UINT64_MAX / 0xff)
#define TOPS (ONES << 7)

INLINE uint64_t load(const void *place)
{
    return le64toh(*(const loose_word *)place);
}

/* The top bit of each byte that is zero. */
INLINE uint64_t zeros(uint64_t word)
{
    return ~(((word & ~TOPS) + ~TOPS) | word) & TOPS;
}

/* Of each byte that is either `a` or `b`. */
INLINE uint64_t matches(uint64_t word, unsigned char a, unsigned char b)
{
    return zeros(word ^ ONES * a) | zeros(word ^ ONES * b);
}

INLINE size_t first_byte(uint64_t marks)
{
    return (size_t)__builtin_ctzll(marks) / 8;
}

INLINE size_t last_byte(uint64_t marks)
{
    return (size_t)(63 - __builtin_clzll(marks)) / 8;
}

INLINE int byte_at(uint64_t word, size_t index)
{
    return (int)(word >> 8 * index & 0xff);
}

/* The eight bytes at `text`. Those after an `a`, a `b` or the `limit` are junk: they may be on a
 * page that is not there. So only aligned words are read, and the second only if it is needed,
 * which is decided without a branch. */
INLINE uint64_t peek(const char *text, size_t limit, unsigned char a, unsigned char b)
{
    size_t skipped = (uintptr_t)text % WORD;
    const char *aligned = text - skipped;
    uint64_t low = load(aligned);
    size_t goes_on = (size_t)(matches(low, a, b) >> 8 * skipped == 0) & (skipped != 0) &
                     (limit > WORD - skipped);

    __asm__("" : "+r"(goes_on));
    return low >> 8 * skipped | load(aligned + goes_on * WORD) << 1 << (63 - 8 * skipped);
}

/* The index of the first `a` or `b`, or else `limit`. */
INLINE size_t scan(const char *text, size_t limit, unsigned char a, unsigned char b)
{
    for (size_t at = 0; at < limit; at += WORD) {
        uint64_t found = matches(peek(text + at, limit - at, a, b), a, b);

        /* A mark in the junk must not change the way out, so the limit is one more mark. */
        if (limit - at < WORD)
            found |= UINT64_C(0x80) << 8 * (limit - at);
        if (found)
            return at + first_byte(found);
    }
    return limit;
}

#endif
