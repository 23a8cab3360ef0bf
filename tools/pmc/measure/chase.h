/* A random pointer chase. No prefetcher can follow it, so in a ring that is well beyond a cache
 * each step is one miss. `pmc doctor` and the benchmarks of the caches share it. */
#ifndef CHASE_H
#define CHASE_H

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    LINE = 64,
    HUGE_PAGE = 2 << 20
};

/* Memory on huge pages where the kernel gives them, so that the TLB stays out of the picture. */
struct arena {
    char *start; /* NULL if there is no memory */
    void *mapping;
    size_t mapped;
};

static inline struct arena arena_new(size_t size)
{
    struct arena arena = {.mapped = size + 2 * HUGE_PAGE};

    arena.mapping =
        mmap(NULL, arena.mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (arena.mapping == MAP_FAILED)
        return arena;
    madvise(arena.mapping, arena.mapped, MADV_HUGEPAGE);
    arena.start = (char *)arena.mapping + HUGE_PAGE - (uintptr_t)arena.mapping % HUGE_PAGE;
    return arena;
}

static inline void arena_free(struct arena arena)
{
    munmap(arena.mapping, arena.mapped);
}

/* One cycle through every line, always the same. Each line is put in after a random earlier one. */
static inline void **ring_new(char *memory, size_t size)
{
    uint64_t state = 1;

    *(void **)memory = memory;
    for (size_t line = 1; line < size / LINE; line++) {
        void **earlier;

        state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        earlier = (void **)(memory + ((state >> 32) * line >> 32) * LINE);
        *(void **)(memory + line * LINE) = *earlier;
        *earlier = memory + line * LINE;
    }
    return (void **)memory;
}

static inline void **chase(void **at, size_t steps)
{
    while (steps-- > 0)
        at = (void **)*(void *volatile *)at;
    return at;
}

#endif
