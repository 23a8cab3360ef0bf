/* libc's string routines take other paths as the alignment of their data changes, so one unrelated
 * malloc can move a region's instructions by percents. The cost of these depends only on the
 * lengths and the contents, but is many times libc's. They are preloaded only for a baseline that
 * was measured with them, so their instructions must not change. */
#include "words.h"

void *malloc(size_t size);
_Noreturn void abort(void);

INLINE void copy_word(char *to, const char *from)
{
    *(loose_word *)to = *(const loose_word *)from;
}

INLINE void copy_upwards(char *to, const char *from, size_t size)
{
    size_t at = 0;

#pragma GCC unroll 4
    for (; at + WORD <= size; at += WORD)
        copy_word(to + at, from + at);
    for (; at < size; at++)
        to[at] = from[at];
}

/* Only a real overlap goes downwards, so which of two buffers lies higher does not matter. */
void *memmove(void *destination, const void *source, size_t size)
{
    char *to = destination;
    const char *from = source;

    if ((uintptr_t)to - (uintptr_t)from >= size) {
        copy_upwards(to, from, size);
        return to;
    }
    for (; size >= WORD; size -= WORD)
        copy_word(to + size - WORD, from + size - WORD);
    while (size-- > 0)
        to[size] = from[size];
    return to;
}

/* Old programs rely on its being memmove. */
void *memcpy(void *to, const void *from, size_t size) __attribute__((alias("memmove")));

void *mempcpy(void *to, const void *from, size_t size)
{
    return (char *)memmove(to, from, size) + size;
}

void *memset(void *destination, int byte, size_t size)
{
    char *to = destination;
    size_t at = 0;

#pragma GCC unroll 4
    for (; at + WORD <= size; at += WORD)
        *(loose_word *)(to + at) = ONES * (unsigned char)byte;
    for (; at < size; at++)
        to[at] = (char)byte;
    return to;
}

int memcmp(const void *first, const void *second, size_t size)
{
    const unsigned char *a = first;
    const unsigned char *b = second;
    size_t at = 0;

    for (; at + WORD <= size; at += WORD) {
        uint64_t differences = load(a + at) ^ load(b + at);

        if (differences)
            return a[at + first_byte(differences)] - b[at + first_byte(differences)];
    }
    while (at < size && a[at] == b[at])
        at++;
    return at < size ? a[at] - b[at] : 0;
}

int bcmp(const void *a, const void *b, size_t size) __attribute__((alias("memcmp")));
int __memcmpeq(const void *a, const void *b, size_t size) __attribute__((alias("memcmp")));

void *memchr(const void *memory, int byte, size_t size)
{
    size_t at = scan(memory, size, (unsigned char)byte, (unsigned char)byte);

    return at < size ? (char *)memory + at : NULL;
}

void *rawmemchr(const void *memory, int byte)
{
    return memchr(memory, byte, SIZE_MAX);
}

void *memrchr(const void *memory, int byte, size_t size)
{
    unsigned char *bytes = (unsigned char *)memory;

    for (; size >= WORD; size -= WORD) {
        uint64_t found = zeros(load(bytes + size - WORD) ^ ONES * (unsigned char)byte);

        if (found)
            return bytes + size - WORD + last_byte(found);
    }
    while (size > 0 && bytes[size - 1] != (unsigned char)byte)
        size--;
    return size ? bytes + size - 1 : NULL;
}

size_t strlen(const char *text)
{
    for (size_t at = 0;; at += WORD) {
        uint64_t ends = zeros(peek(text + at, SIZE_MAX, 0, 0));

        if (ends)
            return at + first_byte(ends);
    }
}

size_t strnlen(const char *text, size_t limit)
{
    return scan(text, limit, 0, 0);
}

char *strchrnul(const char *text, int byte)
{
    return (char *)text + scan(text, SIZE_MAX, (unsigned char)byte, 0);
}

char *strchr(const char *text, int byte)
{
    char *found = strchrnul(text, byte);

    return *found == (char)byte ? found : NULL;
}

char *strrchr(const char *text, int byte)
{
    return memrchr(text, byte, strlen(text) + 1);
}

INLINE int compare(const char *a, const char *b, size_t limit)
{
    for (; limit > 0; a += WORD, b += WORD, limit -= WORD) {
        uint64_t first = peek(a, limit, 0, 0);
        uint64_t second = peek(b, limit, 0, 0);
        uint64_t stops = (first ^ second) | zeros(first);

        if (limit <= WORD)
            stops |= UINT64_C(1) << 8 * (limit - 1);
        if (stops)
            return byte_at(first, first_byte(stops)) - byte_at(second, first_byte(stops));
    }
    return 0;
}

int strcmp(const char *a, const char *b)
{
    return compare(a, b, SIZE_MAX);
}

int strncmp(const char *a, const char *b, size_t limit)
{
    return compare(a, b, limit);
}

char *stpcpy(char *to, const char *from)
{
    return (char *)mempcpy(to, from, strlen(from) + 1) - 1;
}

char *strcpy(char *to, const char *from)
{
    stpcpy(to, from);
    return to;
}

char *stpncpy(char *to, const char *from, size_t size)
{
    size_t length = strnlen(from, size);

    return memset(mempcpy(to, from, length), 0, size - length);
}

char *strncpy(char *to, const char *from, size_t size)
{
    stpncpy(to, from, size);
    return to;
}

char *strncat(char *to, const char *from, size_t limit)
{
    *(char *)mempcpy(to + strlen(to), from, strnlen(from, limit)) = '\0';
    return to;
}

char *strcat(char *to, const char *from)
{
    return strncat(to, from, SIZE_MAX);
}

char *strndup(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    char *copy = malloc(length + 1);

    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

char *strdup(const char *text)
{
    return strndup(text, SIZE_MAX);
}

/* How far the bytes are in the set, or are not. */
INLINE size_t span(const char *text, const char *set, uint64_t is_inside)
{
    const unsigned char *at = (const unsigned char *)text;
    uint64_t members[4] = {!is_inside, 0, 0, 0}; /* the end of the text always stops it */

    for (const unsigned char *c = (const unsigned char *)set; *c; c++)
        members[*c / 64] |= UINT64_C(1) << *c % 64;
    while ((members[*at / 64] >> *at % 64 & 1) == is_inside)
        at++;
    return (size_t)((const char *)at - text);
}

size_t strspn(const char *text, const char *set)
{
    return span(text, set, 1);
}

size_t strcspn(const char *text, const char *set)
{
    return span(text, set, 0);
}

char *strpbrk(const char *text, const char *set)
{
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

char *strstr(const char *text, const char *part)
{
    size_t length = strlen(part);

    while (length > 0 && (text = strchr(text, *part)) && strncmp(text, part, length) != 0)
        text++;
    return (char *)text;
}

/* What _FORTIFY_SOURCE calls in their place. */

INLINE void check(size_t size, size_t room)
{
    if (size > room)
        abort();
}

void *__memmove_chk(void *to, const void *from, size_t size, size_t room)
{
    check(size, room);
    return memmove(to, from, size);
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
    __attribute__((alias("__memmove_chk")));

void *__memset_chk(void *to, int byte, size_t size, size_t room)
{
    check(size, room);
    return memset(to, byte, size);
}

char *__stpcpy_chk(char *to, const char *from, size_t room)
{
    size_t size = strlen(from) + 1;

    return (char *)__memmove_chk(to, from, size, room) + size - 1;
}

char *__strcpy_chk(char *to, const char *from, size_t room)
{
    return __memmove_chk(to, from, strlen(from) + 1, room);
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room)
{
    check(size, room);
    return strncpy(to, from, size);
}
