/* Runs the four workloads. HEAP_SEED shuffles the heap first, as an unrelated change would. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

#include "workloads.h"

uint64_t next_random(void)
{
    static uint64_t state = 1;

    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return state >> 33;
}

char *new_word(void)
{
    size_t length = 3 + next_random() % 32;
    char *word = calloc(length + 1, 1);

    for (size_t i = 0; i < length; i++)
        word[i] = "etaoinsh"[next_random() % (i < length / 2 ? 2 : 8)];
    return word;
}

static void shuffle_heap(unsigned seed)
{
    static void *blocks[40];
    size_t count = (size_t)rand_r(&seed) % PMCI_LENGTH(blocks);

    for (size_t i = 0; i < count; i++)
        blocks[i] = malloc((size_t)rand_r(&seed) % 3000);
    for (size_t i = 0; i < count; i += 3)
        free(blocks[i]);
}

int main(void)
{
    const char *seed = getenv("HEAP_SEED");

    if (seed)
        shuffle_heap((unsigned)strtoul(seed, NULL, 10));
    run_zlib();
    run_hash();
    run_sort();
    run_lines();
    return 0;
}
