/* Names for generated code, from the map that a JIT compiler writes for perf. Each line of that is
 * START SIZE NAME, with the numbers in hexadecimal. */
#include "symbols.h"

#include <sys/stat.h>

struct entry {
    uint64_t start, size;
    size_t line; /* a later one has replaced the code of an earlier */
    const char *name;
};

struct map {
    pid_t process;
    bool is_loaded;
    struct entry *entries;
    size_t count;
    uint64_t longest;
};

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct entry *)a)->start, ((const struct entry *)b)->start);
}

/* A map that is older than pmc itself, or someone else's, is of another process with that id. */
static FILE *open_map(pid_t process)
{
    char *path = text_of("/tmp/perf-%d.map", (int)process);
    FILE *file = NULL;
    struct stat status;

    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
        status.st_mtime >= start_time - 1)
        file = fopen(path, "re");
    free(path);
    return file;
}

static void load(struct map *map)
{
    FILE *file = open_map(map->process);
    char *line = NULL;
    size_t size = 0;

    while (file && getline(&line, &size, file) > 0) {
        struct entry entry = {.line = map->count};
        char *rest;

        entry.start = strtoull(line, &rest, 16);
        entry.size = strtoull(rest, &rest, 16);
        rest = pmci_trim(rest);
        if (entry.size == 0 || !*rest)
            continue;
        entry.name = checked(strdup(rest));
        map->longest = pmci_max(map->longest, entry.size);
        *APPEND(map->entries, map->count) = entry;
    }
    if (map->count > 1)
        qsort(map->entries, map->count, sizeof *map->entries, by_start);
    if (file)
        fclose(file);
    free(line);
    map->is_loaded = true;
}

static const char *name_at(const struct map *map, uint64_t address)
{
    const struct entry *latest = NULL;
    size_t i = count_up_to(map->entries, map->count, sizeof *map->entries, address);

    while (i-- > 0 && address - map->entries[i].start < map->longest) {
        const struct entry *entry = &map->entries[i];

        if (address - entry->start < entry->size && (!latest || entry->line > latest->line))
            latest = entry;
    }
    return latest ? latest->name : NULL;
}

static int by_process(const void *a, const void *b)
{
    return ORDER(((const struct map *)a)->process, ((const struct map *)b)->process);
}

struct code generated_code(pid_t process, uint64_t address)
{
    static void *maps;
    struct map key = {.process = process};
    struct map *map = kept_like(&key, sizeof key, &maps, by_process);

    if (!map->is_loaded)
        load(map);
    return (struct code){.offset = address, .symbol = name_at(map, address)};
}
