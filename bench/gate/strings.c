/* Counts the instructions of libc's string routines at many alignments: strings FILE LENGTH...
 * Each line of the file is a case, a length, and the least, mean and greatest count. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pmc.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST = 1 << 20,
    SLACK = 4096,
    FAR = 300 /* a limit that is not reached */
};

/* What a case's arguments stand for. Both texts have the length, and hold only x. */
enum argument {
    NONE,
    TEXT,
    OTHER,
    LENGTH,
    ONE_MORE,
    FAR_MORE,
    OVERLAPPING,
    EMPTY,     /* the second buffer, with nothing in it */
    DIFFERENT, /* the second text, which goes on */
    SHORT,
    BACKWARDS, /* the text, with a y after FAR - 1 more bytes */
    PROSE,     /* a text of many letters */
    X,
    Y,
    ZERO,
    X_SET,
    XZ_SET,
    Y_SET,
    YZ_SET,
    LETTERS,
    WORD
};

static const struct {
    const char *name, *routine;
    enum argument arguments[3];
} cases[] = {
    {"memcpy_apart", "memcpy", {OTHER, TEXT, LENGTH}},
    {"memset_whole", "memset", {TEXT, X, LENGTH}},
    {"memcmp_equal", "memcmp", {TEXT, OTHER, LENGTH}},
    {"memcmp_differing", "memcmp", {TEXT, DIFFERENT, FAR_MORE}},
    {"memcmpeq_equal", "__memcmpeq", {TEXT, OTHER, LENGTH}},
    {"memcmpeq_differing", "__memcmpeq", {TEXT, DIFFERENT, FAR_MORE}},
    {"memchr_missing", "memchr", {TEXT, Y, LENGTH}},
    {"memchr_found", "memchr", {TEXT, ZERO, FAR_MORE}},
    {"rawmemchr_found", "rawmemchr", {TEXT, ZERO}},
    {"memrchr_missing", "memrchr", {TEXT, Y, LENGTH}},
    {"memrchr_found", "memrchr", {BACKWARDS, Y, FAR_MORE}},
    {"strlen_whole", "strlen", {TEXT}},
    {"strnlen_whole", "strnlen", {TEXT, FAR_MORE}},
    {"strnlen_limited", "strnlen", {DIFFERENT, LENGTH}},
    {"strchr_found", "strchr", {DIFFERENT, Y}},
    {"strchrnul_found", "strchrnul", {DIFFERENT, Y}},
    {"strrchr_missing", "strrchr", {TEXT, Y}},
    {"strrchr_everywhere", "strrchr", {TEXT, X}},
    {"strcmp_equal", "strcmp", {TEXT, OTHER}},
    {"strncmp_limited", "strncmp", {TEXT, OTHER, LENGTH}},
    {"strncmp_differing", "strncmp", {TEXT, DIFFERENT, FAR_MORE}},
    {"strncasecmp_differing", "strncasecmp", {TEXT, DIFFERENT, FAR_MORE}},
    {"strcasecmp_equal", "strcasecmp", {TEXT, OTHER}},
    {"strncasecmp_limited", "strncasecmp", {TEXT, OTHER, LENGTH}},
    {"strcpy_whole", "strcpy", {OTHER, TEXT}},
    {"strncpy_whole", "strncpy", {OTHER, TEXT, ONE_MORE}},
    {"strncpy_limited", "strncpy", {OTHER, TEXT, LENGTH}},
    {"strncpy_padding", "strncpy", {TEXT, EMPTY, LENGTH}},
    {"strcat_whole", "strcat", {EMPTY, TEXT}},
    {"strcat_after", "strcat", {TEXT, SHORT}},
    {"strncat_whole", "strncat", {EMPTY, TEXT, FAR_MORE}},
    {"strncat_limited", "strncat", {EMPTY, TEXT, LENGTH}},
    {"strspn_one", "strspn", {TEXT, X_SET}},
    {"strspn_two", "strspn", {TEXT, XZ_SET}},
    {"strcspn_one", "strcspn", {TEXT, Y_SET}},
    {"strcspn_two", "strcspn", {TEXT, YZ_SET}},
    {"strcspn_set", "strcspn", {EMPTY, TEXT}},
    {"strpbrk_one", "strpbrk", {TEXT, Y_SET}},
    {"strpbrk_two", "strpbrk", {TEXT, YZ_SET}},
    /* The simulator has no curves for those with a hyphen. They check the ones that it has. */
    {"memmove-overlapping", "memmove", {OVERLAPPING, TEXT, LENGTH}},
    {"mempcpy-apart", "mempcpy", {OTHER, TEXT, LENGTH}},
    {"memcmp-last", "memcmp", {TEXT, DIFFERENT, ONE_MORE}},
    {"memchr-last", "memchr", {TEXT, ZERO, ONE_MORE}},
    {"strnlen-last", "strnlen", {TEXT, ONE_MORE}},
    {"strchr-missing", "strchr", {TEXT, Y}},
    {"strrchr-last", "strrchr", {DIFFERENT, Y}},
    {"strrchr-early", "strrchr", {BACKWARDS, Y}},
    {"strcmp-differing", "strcmp", {TEXT, DIFFERENT}},
    {"strncmp-whole", "strncmp", {TEXT, OTHER, FAR_MORE}},
    {"strncmp-last", "strncmp", {TEXT, DIFFERENT, ONE_MORE}},
    {"strncmp-first", "strncmp", {TEXT, Y_SET, LENGTH}},
    {"strncasecmp-first", "strncasecmp", {TEXT, Y_SET, LENGTH}},
    {"strcmp-first", "strcmp", {TEXT, Y_SET}},
    {"memcmp-first", "memcmp", {PROSE, OTHER, LENGTH}},
    {"memchr-first", "memchr", {TEXT, X, LENGTH}},
    {"memrchr-first", "memrchr", {TEXT, X, LENGTH}},
    {"strchr-first", "strchr", {TEXT, X}},
    {"memmove-same", "memmove", {TEXT, TEXT, LENGTH}},
    {"stpcpy-whole", "stpcpy", {OTHER, TEXT}},
    {"stpncpy-padded", "stpncpy", {OTHER, TEXT, FAR_MORE}},
    {"strcat-both", "strcat", {OTHER, TEXT}},
    {"strncat-both", "strncat", {OTHER, TEXT, LENGTH}},
    {"strspn-letters", "strspn", {TEXT, LETTERS}},
    {"strstr-missing", "strstr", {TEXT, WORD}},
    {"strstr-prose", "strstr", {PROSE, WORD}},
    {"strstr-periodic", "strstr", {TEXT, DIFFERENT}},
    {"strstr-byte", "strstr", {DIFFERENT, Y_SET}},
};

typedef uintptr_t routine(uintptr_t, uintptr_t, uintptr_t);

static char buffers[2][2 * LONGEST + SLACK] __attribute__((aligned(4096)));
static struct pmc_counters counters;

static char *write_text(char *text, size_t length)
{
    memset(text, 'x', length);
    text[length] = '\0';
    return text;
}

static char *write_prose(char *text, size_t length)
{
    unsigned seed = 1;

    for (size_t i = 0; i < length; i++) {
        seed = seed * 1103515245 + 12345;
        text[i] = "etaoin shrdlucm "[seed >> 28];
    }
    text[length] = '\0';
    return text;
}

static char *with_y(char *text, size_t at)
{
    text[at] = 'y';
    return text;
}

static uintptr_t value_of(enum argument argument, char *first, char *second, size_t length)
{
    static const char *const sets[] = {"x",       "xz", "y", "yz", "abcdefghijklmnopqrstuvwx",
                                       "the end!"};
    const uintptr_t numbers[WORD] = {[LENGTH] = length,
                                     [ONE_MORE] = length + 1,
                                     [FAR_MORE] = length + FAR,
                                     [X] = 'x',
                                     [Y] = 'y'};

    switch (argument) {
    case TEXT:
        return (uintptr_t)write_text(first, length);
    case OTHER:
        return (uintptr_t)write_text(second, length);
    case OVERLAPPING:
        return (uintptr_t)(first + 1 + (uintptr_t)second % 64);
    case EMPTY:
    case SHORT:
        return (uintptr_t)write_text(second, argument == SHORT);
    case DIFFERENT:
        return (uintptr_t)with_y(write_text(second, length + 1), length);
    case BACKWARDS:
        return (uintptr_t)with_y(write_text(first, length + FAR), FAR - 1);
    case PROSE:
        return (uintptr_t)write_prose(first, length);
    default:
        return argument >= X_SET ? (uintptr_t)sets[argument - X_SET] : numbers[argument];
    }
}

static __attribute__((noinline)) uint64_t count(routine *call, const uintptr_t *values)
{
    struct pmc_reading before;
    struct pmc_reading after;
    struct pmc_delta delta;

    pmc_counters_read(&counters, &before);
    call(values[0], values[1], values[2]);
    pmc_counters_read(&counters, &after);
    pmc_counters_delta(&counters, &before, &after, &delta);
    return delta.counts[0].value;
}

static uintptr_t two_instructions(uintptr_t first, uintptr_t second, uintptr_t third)
{
    (void)second, (void)third;
    return first;
}

/* Long texts get fewer alignments, as those matter less there. */
static void measure(FILE *file, size_t index, routine *call, size_t length)
{
    static routine *volatile empty = two_instructions;
    unsigned trials = length <= 1024 ? 256 : length <= 16384 ? 16 : 4;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    uint64_t sum = 0;

    for (unsigned trial = 0; trial < trials; trial++) {
        char *first = buffers[0] + trial * 13 % 64;
        char *second = buffers[1] + 1024 + (trial * 6 + trial / 16 * 5 + 5) % 64;
        uintptr_t values[3];
        uint64_t cost;

        for (int i = 0; i < 3; i++)
            values[i] = value_of(cases[index].arguments[i], first, second, length);
        cost = count(call, values) - count(empty, values) + 2;
        least = cost < least ? cost : least;
        most = cost > most ? cost : most;
        sum += cost;
    }
    fprintf(file, "%s %zu %llu %.1f %llu\n", cases[index].name, length, (unsigned long long)least,
            (double)sum / trials, (unsigned long long)most);
}

int main(int argc, char **argv)
{
    FILE *file = argc > 1 ? fopen(argv[1], "w") : NULL;
    PMC_SCOPE("strings");

    if (!file || pmc_counters_open(&counters, "instructions", 0) != 0)
        return 1;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        routine *call = (routine *)dlsym(RTLD_DEFAULT, cases[i].routine);

        for (int next = 2; call && next < argc; next++)
            measure(file, i, call, strtoul(argv[next], NULL, 10) % (LONGEST + 1));
    }
    return fclose(file) != 0;
}
