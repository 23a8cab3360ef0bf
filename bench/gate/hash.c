/* Counts words in a chained hash table that owns copies of its keys. */
#include "workloads.h"

#include <pmc.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORDS = 8000,
    BUCKETS = 2048
};

struct entry {
    struct entry *next;
    char *key;
    unsigned count;
};

static struct entry *table[BUCKETS];

static size_t hash_word(const char *word)
{
    size_t length = strlen(word);
    uint32_t hash = 2166136261U;

    SUSPECT();
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)word[i]) * 16777619U;
    return hash % BUCKETS;
}

static struct entry *add_entry(struct entry **bucket, const char *word)
{
    struct entry *entry = malloc(sizeof *entry);

    SUSPECT();
    *entry = (struct entry){*bucket, strdup(word), 0};
    return *bucket = entry;
}

static void count_word(const char *word)
{
    struct entry **bucket = &table[hash_word(word)];
    struct entry *entry = *bucket;

    while (entry && strcmp(entry->key, word) != 0)
        entry = entry->next;
    (entry ? entry : add_entry(bucket, word))->count++;
}

void run_hash(void)
{
    static char *words[WORDS];

    for (size_t i = 0; i < WORDS; i++)
        words[i] = new_word();
    PMC_BEGIN("hash");
    for (size_t i = 0; i < 3 * WORDS; i++)
        count_word(words[i % WORDS]);
    PMC_END("hash");
}
