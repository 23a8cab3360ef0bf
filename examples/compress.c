/* Compresses files with zlib on several threads, and checks that they come back whole. The files
 * are only read. pmc prints what each step cost at exit.
 *
 *     cc -O2 -Iinclude examples/compress.c -lz -o compress
 *     ./compress FILE...
 */
#define PMC_IMPLEMENTATION
#include <pmc.h>

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    THREADS = 4,
    BLOCK_SIZE = 1 << 16
};

/* Takes every THREADS-th file, so that each run shares the work out alike. */
struct worker {
    pthread_t thread;
    char **paths;
    int first, end;
    unsigned long long bytes_in, bytes_out;
    bool failed;
    unsigned char plain[BLOCK_SIZE], packed[2 * BLOCK_SIZE], unpacked[BLOCK_SIZE];
};

static size_t read_block(struct worker *worker, FILE *file)
{
    PMC_SCOPE("read");
    return fread(worker->plain, 1, BLOCK_SIZE, file);
}

static bool comes_back_whole(struct worker *worker, uLong size, uLong packed_size)
{
    PMC_SCOPE("verify");
    uLong unpacked_size = BLOCK_SIZE;

    PMC_BEGIN("inflate");
    int status = uncompress(worker->unpacked, &unpacked_size, worker->packed, packed_size);
    PMC_END("inflate");

    return status == Z_OK && unpacked_size == size &&
           memcmp(worker->plain, worker->unpacked, size) == 0;
}

static bool compress_block(struct worker *worker, uLong size)
{
    uLong packed_size = sizeof worker->packed;

    PMC_BEGIN("deflate");
    int status = compress(worker->packed, &packed_size, worker->plain, size);
    PMC_END("deflate");

    worker->bytes_in += size;
    worker->bytes_out += packed_size;
    return status == Z_OK && comes_back_whole(worker, size, packed_size);
}

/* Returns NULL, or what went wrong. */
static const char *compress_file(struct worker *worker, const char *path)
{
    PMC_SCOPE("file");
    FILE *file = fopen(path, "rb");
    const char *failure = NULL;
    size_t size;

    if (!file)
        return strerror(errno);
    while (!failure && !feof(file) && (size = read_block(worker, file)) > 0)
        failure = compress_block(worker, size) ? NULL : "zlib did not give the data back";
    if (ferror(file))
        failure = strerror(errno);
    fclose(file);
    return failure;
}

static void *work(void *argument)
{
    struct worker *worker = argument;

    for (int i = worker->first; i < worker->end; i += THREADS) {
        const char *failure = compress_file(worker, worker->paths[i]);

        if (failure) {
            fprintf(stderr, "compress: %s: %s\n", worker->paths[i], failure);
            worker->failed = true;
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static struct worker workers[THREADS];
    unsigned long long bytes_in = 0;
    unsigned long long bytes_out = 0;
    int threads = argc - 1 < THREADS ? argc - 1 : THREADS; /* this one among them */
    bool failed = false;

    if (argc < 2) {
        fputs("usage: compress FILE...\n", stderr);
        return 2;
    }
    for (int i = 0; i < threads; i++) {
        workers[i].paths = argv;
        workers[i].first = 1 + i;
        workers[i].end = argc;
        if (i > 0 && pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) {
            fputs("compress: cannot start a thread\n", stderr);
            return EXIT_FAILURE;
        }
    }
    work(&workers[0]);
    for (int i = 0; i < threads; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        bytes_in += workers[i].bytes_in;
        bytes_out += workers[i].bytes_out;
        failed |= workers[i].failed;
    }
    printf("compressed %llu bytes to %llu\n", bytes_in, bytes_out);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
