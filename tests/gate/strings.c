/* The gate's string routines against libc's, on text that ends or starts at a missing page. */
#define _GNU_SOURCE
#include "support/check.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

static void *library;
static char *pages[2];
static size_t page_size;

#define OURS(name) ((__typeof__(name) *)dlsym(library, #name))
#define expect_alike(name, ...) cr_assert(OURS(name)(__VA_ARGS__) == name(__VA_ARGS__), #name)
#define SIGN(number) (((number) > 0) - ((number) < 0))
#define expect_same_order(name, ...) \
    cr_assert(SIGN(OURS(name)(__VA_ARGS__)) == SIGN(name(__VA_ARGS__)), #name)

static void set_up(void)
{
    library = dlopen(BUILD_FOLDER "/libexec/pmc/libpmc-strings.so", RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    page_size = (size_t)getpagesize();
    for (int i = 0; i < 2; i++) {
        pages[i] =
            (char *)mmap(NULL, 3 * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
            page_size;
        mprotect(pages[i], page_size, PROT_READ | PROT_WRITE);
    }
}

TestSuite(strings, .init = set_up);

static char *random_text(char *page, size_t *length)
{
    size_t gap = next_random() % 3 ? 0 : next_random() % 9;
    char *text;

    *length = next_random() % 40;
    text = next_random() % 4 ? page + page_size - *length - 1 - gap : page + gap;
    for (size_t i = 0; i < *length; i++)
        text[i] = "aaaaaaaaaaaab\x80\xff\x01"[next_random() % 16];
    text[*length] = '\0';
    return text;
}

Test(strings, search_and_compare_as_libc_does)
{
    for (int round = 0; round < 20000; round++) {
        size_t length;
        size_t other;
        char *a = random_text(pages[0], &length);
        char *b = random_text(pages[1], &other);
        int byte = (const int[]){'a', 'b', -1, 0, 'z'}[next_random() % 5];
        size_t limit = next_random() % 50;

        expect_alike(strlen, a);
        expect_alike(strnlen, a, limit);
        expect_alike(strchr, a, byte);
        expect_alike(strchrnul, a, byte);
        expect_alike(strrchr, a, byte);
        expect_alike(rawmemchr, a, 0);
        expect_alike(memrchr, a, byte, length);
        expect_alike(strspn, a, "a\x80");
        expect_alike(strcspn, a, "b\xff");
        expect_alike(strpbrk, a, "b\xff");
        expect_alike(strstr, a, b + (other > 3 ? other - 3 : 0));
        expect_same_order(strcmp, a, b);
        expect_same_order(strncmp, a, b, limit);
        expect_same_order(memcmp, a, b, length < other ? length : other);
        a[length] = 'a'; /* it has no end now */
        expect_alike(memchr, a, byte, length + 1);
        expect_alike(strnlen, a, length + 1);
        expect_same_order(strncmp, a, b, length + 1);
    }
}

#define expect_same_effect(name, from, ...)                                          \
    do {                                                                             \
        char *to = ours;                                                             \
        ptrdiff_t result = (char *)OURS(name)(to + at, from, ##__VA_ARGS__) - to;    \
                                                                                     \
        to = theirs;                                                                 \
        cr_assert((char *)name(to + at, from, ##__VA_ARGS__) - to == result, #name); \
        cr_assert(memcmp(ours, theirs, sizeof ours) == 0, #name);                    \
    } while (0)

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy) */
Test(strings, copy_as_libc_does)
{
    for (int round = 0; round < 5000; round++) {
        char ours[256];
        char theirs[256];
        size_t length;
        const char *text = random_text(pages[0], &length);
        size_t at = next_random() % 20;
        size_t limit = next_random() % 70;
        char *copy = OURS(strndup)(text, limit);

        for (size_t i = 0; i < sizeof ours; i++)
            ours[i] = theirs[i] = (char)next_random();
        expect_same_effect(memmove, to + 10, limit);
        expect_same_effect(mempcpy, text, length);
        expect_same_effect(memset, 0x180 + round, limit);
        expect_same_effect(stpncpy, text, limit);
        expect_same_effect(stpcpy, text);
        expect_same_effect(strcat, text);
        expect_same_effect(strncat, text, limit);
        cr_assert(strlen(copy) == strnlen(text, limit) && strncmp(copy, text, limit) == 0);
        free(copy);
    }
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.strcpy) */
