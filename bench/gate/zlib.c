/* Compresses words, a kilobyte at a time. */
#include "workloads.h"

#include <pmc.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    SIZE = 64 << 10,
    CHUNK = 1 << 10
};

static void feed_chunk(z_stream *stream, unsigned char *chunk)
{
    SUSPECT();
    stream->next_in = chunk;
    stream->avail_in = CHUNK;
    deflate(stream, Z_NO_FLUSH);
}

static void *take_memory(void *unused, unsigned count, unsigned size)
{
    SUSPECT();
    (void)unused;
    return calloc(count, size);
}

void run_zlib(void)
{
    unsigned char *text = malloc(SIZE + 64);
    unsigned char *packed = malloc(2 * SIZE);
    z_stream stream = {.zalloc = take_memory, .next_out = packed, .avail_out = 2 * SIZE};

    for (char *end = (char *)text; end < (char *)text + SIZE;) {
        char *word = new_word();

        end = stpcpy(end, word) + 1;
        free(word);
    }
    PMC_BEGIN("zlib");
    deflateInit(&stream, Z_DEFAULT_COMPRESSION);
    for (size_t at = 0; at < SIZE; at += CHUNK)
        feed_chunk(&stream, text + at);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    PMC_END("zlib");
    free(text);
    free(packed);
}
