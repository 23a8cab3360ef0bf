/* Sorts words with qsort, and counts the distinct ones. */
#include "workloads.h"

#include <pmc.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORDS = 8000
};

static int compare_words(const void *a, const void *b)
{
    SUSPECT();
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int is_distinct(char *const *word)
{
    SUSPECT();
    return strcmp(word[-1], word[0]) != 0;
}

void run_sort(void)
{
    char **words = malloc(WORDS * sizeof *words);
    int distinct = 1;

    for (size_t i = 0; i < WORDS; i++)
        words[i] = new_word();
    PMC_BEGIN("sort");
    qsort(words, WORDS, sizeof *words, compare_words);
    for (size_t i = 1; i < WORDS; i++)
        distinct += is_distinct(&words[i]);
    PMC_KEEP(distinct);
    PMC_END("sort");
    free(words);
}
