/* The source files of a profile's lines: a mark of each when it is recorded, and its text later. */
#include "results.h"

#include <inttypes.h>
#include <search.h>
#include <sys/stat.h>

enum {
    LARGEST_SOURCE = 64 << 20,
    TAB_WIDTH = 4
};

struct file {
    struct source_text source; /* but for its state */
    const char *hash;          /* NULL if it cannot be read */
    struct timespec modified;
};

/* FNV-1a. Lines are taken without their ends, which a checkout on Windows changes. */
static const char *hash_of(const struct texts *lines)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (size_t i = 0; i < lines->count; i++) {
        for (size_t at = 0; at == 0 || lines->list[i][at - 1]; at++)
            hash = (hash ^ (unsigned char)lines->list[i][at]) * UINT64_C(0x100000001b3);
    }
    return interned(text_of("%016" PRIx64, hash));
}

static void read_lines(struct file *file)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct texts *lines = &file->source.lines;
    struct stat status;
    bool is_plain = stat(file->source.path, &status) == 0 && S_ISREG(status.st_mode) &&
                    status.st_size <= LARGEST_SOURCE;
    FILE *stream = is_plain ? fopen(file->source.path, "re") : NULL;
    char *line = NULL;
    size_t size = 0;

    if (!stream)
        return;
    while (getline(&line, &size, stream) > 0) {
        const char *text = line + (strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0);

        *APPEND(lines->list, lines->count) = checked(strndup(text, strcspn(text, "\r\n")));
    }
    free(line);
    fclose(stream);
    file->hash = hash_of(lines);
    file->modified = status.st_mtim;
}

static int by_file_path(const void *a, const void *b)
{
    return text_order(((const struct file *)a)->source.path, ((const struct file *)b)->source.path);
}

/* NULL if it is no FILE:NUMBER. */
static const char *path_of(const char *line)
{
    unsigned long number;
    size_t length = split_line(line, &number);

    return length ? interned(checked(strndup(line, length))) : NULL;
}

static struct file *file_at(const char *path)
{
    static void *files;
    struct file key = {.source.path = path};
    struct file **found = tfind(&key, &files, by_file_path);

    if (found)
        return *found;
    read_lines(&key);
    return kept_like(&key, sizeof key, &files, by_file_path);
}

/* How many marks come before that path. */
static size_t position_of(const struct results *results, const char *path)
{
    size_t low = 0;

    for (size_t high = results->source_count; low < high;) {
        size_t middle = (low + high) / 2;

        if (text_order(results->sources[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct source_mark *mark_of(const struct results *results, const char *path)
{
    size_t at = position_of(results, path);

    return at < results->source_count && text_order(results->sources[at].path, path) == 0
               ? &results->sources[at]
               : NULL;
}

void results_add_mark(struct results *results, struct source_mark mark)
{
    size_t at = position_of(results, mark.path);

    if (mark_of(results, mark.path))
        return;
    results->sources = grown(results->sources, results->source_count, sizeof mark);
    memmove(&results->sources[at + 1], &results->sources[at],
            (results->source_count++ - at) * sizeof mark);
    results->sources[at] = mark;
}

void results_mark_source(struct results *results, const char *line, const struct timespec *built)
{
    const char *path = path_of(line);
    const struct file *file = path ? file_at(path) : NULL;

    if (file && file->hash)
        results_add_mark(results,
                         (struct source_mark){path, file->hash,
                                              built && time_order(file->modified, *built) > 0});
}

const struct source_text *source_of(const struct results *results, const char *line)
{
    const char *path = path_of(line);
    struct file *file = path ? file_at(path) : NULL;
    const struct source_mark *mark = path ? mark_of(results, path) : NULL;

    if (!file)
        return NULL;
    if (!file->hash)
        file->source.state = SOURCE_MISSING;
    else if (!mark)
        file->source.state = SOURCE_UNCHECKED;
    else if (text_order(mark->hash, file->hash) != 0)
        file->source.state = SOURCE_CHANGED;
    else
        file->source.state = mark->is_newer ? SOURCE_NEWER : SOURCE_SAME;
    return &file->source;
}

const char *text_of_line(const struct source_text *source, unsigned long number)
{
    const char *line = number - 1 < source->lines.count ? source->lines.list[number - 1] : NULL;
    char *text = line ? NEW(char, TAB_WIDTH *strlen(line)) : NULL;

    for (size_t length = 0; line && *line; line++) {
        size_t width = *line == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 1;

        memset(text + length, *line == '\t' ? ' ' : *line, width);
        length += width;
    }
    return text ? interned(text) : NULL;
}

const char *source_doubt(const struct source_text *source)
{
    static const char *const doubts[] = {
        [SOURCE_NEWER] = "is newer than the program, so lines may have moved",
        [SOURCE_CHANGED] = "has changed since it was recorded, so lines may have moved",
        [SOURCE_UNCHECKED] = "may have changed: the profile does not say what it held",
        [SOURCE_MISSING] = "cannot be read here"};

    return doubts[source->state];
}
