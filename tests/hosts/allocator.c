/* A replacement allocator with regions in it, and threads that end. Prints how many descriptors and
 * MiB of address space those leave behind. */
#include "support/descriptors.h"

#include <pmc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char pool[1 << 24];
static atomic_size_t used;

void *malloc(size_t size)
{
    PMC_SCOPE("malloc");
    return pool + atomic_fetch_add(&used, (size | 15) + 1);
}

void *calloc(size_t nmemb, size_t size)
{
    return malloc(nmemb * size);
}

void *realloc(void *ptr, size_t size)
{
    return ptr ? memmove(malloc(size), ptr, size) : malloc(size);
}

void free(void *ptr)
{
    PMC_SCOPE("free");
    (void)ptr;
}

static void *allocate_or_not(void *size)
{
    return size ? malloc((size_t)size) : NULL;
}

static long mapped_mebibytes(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char pages[32] = "";

    if (!file || !fgets(pages, sizeof pages, file) || fclose(file) != 0)
        abort();
    return strtol(pages, NULL, 10) / 256;
}

int main(void)
{
    int descriptors = open_descriptors();
    long mebibytes = mapped_mebibytes();

    for (uintptr_t i = 0; i < 200; i++) {
        pthread_t thread;

        pthread_create(&thread, NULL, allocate_or_not, (void *)(i % 2));
        pthread_join(thread, NULL);
    }
    printf("%d %ld\n", open_descriptors() - descriptors, mapped_mebibytes() - mebibytes);
}
