/* Ordinary programs with no regions, to run under the simulator and under Valgrind's own tools:
 * workload zlib|sort|hash MEGABYTES. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static uint32_t next_random(void)
{
    static uint64_t state = 1;

    state = state * UINT64_C(6364136223846793005) + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

static unsigned long deflate_text(uint32_t *memory, size_t words)
{
    unsigned char *text = (unsigned char *)memory;
    size_t size = words * sizeof *memory;
    uLong packed_size = size;

    for (size_t i = 0; i < size; i++)
        text[i] = (unsigned char)"etaoin shrdlu  \n"[next_random() % 16];
    return compress(text + size, &packed_size, text, size) == Z_OK ? packed_size : 0;
}

static int compare(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static unsigned long sort_numbers(uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = next_random();
    qsort(numbers, count, sizeof *numbers, compare);
    return numbers[count / 2];
}

static unsigned long count_distinct(uint32_t *table, size_t keys)
{
    unsigned long distinct = 0;

    for (size_t i = 0; i < 20 * keys; i++) {
        uint32_t key = 1 + next_random() % (uint32_t)keys;
        size_t place = (uint32_t)(key * 2654435761U) % (2 * keys);

        while (table[place] && table[place] != key)
            place = (place + 1) % (2 * keys);
        distinct += !table[place];
        table[place] = key;
    }
    return distinct;
}

int main(int argc, char **argv)
{
    size_t words = argc == 3 ? strtoul(argv[2], NULL, 10) << 18 : 0;
    uint32_t *memory = words ? calloc(2 * words, sizeof *memory) : NULL;
    unsigned long result = 0;

    if (memory && strcmp(argv[1], "zlib") == 0)
        result = deflate_text(memory, words);
    if (memory && strcmp(argv[1], "sort") == 0)
        result = sort_numbers(memory, words);
    if (memory && strcmp(argv[1], "hash") == 0)
        result = count_distinct(memory, words);
    free(memory);
    if (result == 0)
        fputs("usage: workload zlib|sort|hash MEGABYTES\n", stderr);
    return result == 0;
}
