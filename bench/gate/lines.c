/* Finds the lines of a text, and keeps the start of each. The macros move work into and out of
 * libc, and each makes it dearer. */
#include "workloads.h"

#include <pmc.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE = 256 << 10,
    WORDS_IN_LINE = 6
};

static char key[256];

static const char *end_of_line(const char *line, const char *end)
{
#ifdef SEARCH_BY_HAND
    while (line < end && *line != '\n')
        line++;
    return line;
#else
    return memchr(line, '\n', (size_t)(end - line));
#endif
}

static void keep_start(const char *line)
{
#ifdef COPY_BY_LIBC
    memcpy(key, line, strnlen(line, 8));
#else
    memcpy(key, line, 8);
#endif
#ifdef SEARCH_TWICE
    PMC_KEEP(strchr(line, '\n'));
#endif
    PMC_KEEP(&key[0]);
}

void run_lines(void)
{
    char *text = calloc(SIZE + 64, 1);
    char *end = text;

    for (int words = 1; end < text + SIZE; words++) {
        char *word = new_word();

        end = stpcpy(end, word);
        *end++ = words % WORDS_IN_LINE ? ' ' : '\n';
        free(word);
    }
    end[-1] = '\n';
    PMC_BEGIN("lines");
    for (const char *line = text; line < end; line = end_of_line(line, end) + 1)
        keep_start(line);
    PMC_END("lines");
    free(text);
}
