/* Binary search against a tree with a cache line for each node. The first takes one key from each
 * line that it visits; the second takes sixteen, and so visits a quarter as many. */
#define PMC_BENCH_MAIN
#include <pmc.h>

enum {
    KEYS = 16, /* in a node */
    LOOKUPS = 10000
};

static unsigned random_key(size_t size)
{
    static uint64_t state;

    state = state * UINT64_C(6364136223846793005) + 1;
    return (unsigned)((state >> 32) * size >> 32);
}

/* Both return the least key that is not below `key`. */

static unsigned search_sorted(const unsigned *keys, size_t size, unsigned key)
{
    while (size > 1) {
        size_t half = size / 2;

        keys += keys[half - 1] < key ? half : 0;
        size -= half;
    }
    return *keys;
}

static unsigned search_tree(const unsigned *keys, size_t size, unsigned key)
{
    unsigned found = 0;

    for (size_t node = 0; node < size / KEYS;) {
        unsigned below = 0;

        for (size_t i = 0; i < KEYS; i++)
            below += keys[node * KEYS + i] < key;
        found = below < KEYS ? keys[node * KEYS + below] : found;
        node = node * (KEYS + 1) + below + 1;
    }
    return found;
}

static void fill_tree(unsigned *keys, size_t size, size_t node, unsigned *next_key)
{
    for (size_t i = 0; node < size / KEYS && i <= KEYS; i++) {
        fill_tree(keys, size, node * (KEYS + 1) + i + 1, next_key);
        if (i < KEYS)
            keys[node * KEYS + i] = (*next_key)++;
    }
}

PMC_BENCH_SIZES(binary_search, 1 << 10, 1 << 24)
{
    unsigned *keys = aligned_alloc(64, bench->size * sizeof *keys);

    for (size_t i = 0; i < bench->size; i++)
        keys[i] = (unsigned)i;
    bench->items = LOOKUPS;
    PMC_LOOP(bench) {
        for (int i = 0; i < LOOKUPS; i++)
            PMC_KEEP(search_sorted(keys, bench->size, random_key(bench->size)));
    }
    free(keys);
}

PMC_BENCH_SIZES(line_tree, 1 << 10, 1 << 24)
{
    unsigned *keys = aligned_alloc(64, bench->size * sizeof *keys);
    unsigned next_key = 0;

    fill_tree(keys, bench->size, 0, &next_key);
    bench->items = LOOKUPS;
    PMC_LOOP(bench) {
        for (int i = 0; i < LOOKUPS; i++)
            PMC_KEEP(search_tree(keys, bench->size, random_key(bench->size)));
    }
    free(keys);
}
