/* Zeroed memory that is only ever freed as a whole, so a reader on another thread never follows a
 * pointer into something reused. Only the pages that are touched cost anything. */
#ifndef PMCI_SYS_ARENA_H
#define PMCI_SYS_ARENA_H

#include "debug.h"
#include "shared.h"

enum {
    PMCI_CHUNK_SIZE = 1 << 20
};

struct pmci_chunk {
    struct pmci_piece piece; /* all zero unless it is shared */
    struct pmci_chunk *older;
    size_t size, used;
};

struct pmci_arena {
    struct pmci_chunk *chunk;
    int is_shared; /* with the command, as far as that can be done */
};

/* Makes sure that the next `size` bytes can be taken with no system call. */
static PMCI_NOINLINE int pmci_arena_reserve(struct pmci_arena *arena, size_t size)
{
    struct pmci_chunk *chunk = arena->chunk;
    size_t chunk_size =
        (size_t)pmci_max(((size + sizeof *chunk) | (PMCI_PIECE_STEP - 1)) + 1, PMCI_CHUNK_SIZE);

    if (chunk && chunk->size - chunk->used >= size)
        return 1;
    chunk = arena->is_shared ? (struct pmci_chunk *)pmci_shared_map(chunk_size) : NULL;
    if (!chunk)
        chunk = (struct pmci_chunk *)pmci_sys_map(chunk_size);
    if (!chunk)
        return 0;
    chunk->older = arena->chunk;
    chunk->size = chunk_size;
    chunk->used = sizeof *chunk;
    arena->chunk = chunk;
    return 1;
}

/* NULL if memory has run out. `alignment` is a power of two. */
static PMCI_NOINLINE void *pmci_arena_take_aligned(struct pmci_arena *arena, size_t size,
                                                   size_t alignment)
{
    size_t start;

    PMCI_ASSERT((alignment & (alignment - 1)) == 0);
    if (!pmci_arena_reserve(arena, size + alignment))
        return NULL;
    start = (arena->chunk->used + alignment - 1) & ~(alignment - 1);
    arena->chunk->used = start + size;
    return (char *)arena->chunk + start;
}

#define PMCI_TAKE(arena, type, count) \
    ((type *)pmci_arena_take_aligned(arena, sizeof(type) * (count), 8))

static const char *pmci_arena_copy(struct pmci_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = PMCI_TAKE(arena, char, size);

    return copy ? (const char *)memcpy(copy, text, size) : NULL;
}

/* What is shared stays for the command, unless `is_shared` is still set. */
static PMCI_NOINLINE void pmci_arena_release(struct pmci_arena *arena)
{
    while (arena->chunk) {
        struct pmci_chunk *chunk = arena->chunk;
        size_t size = chunk->size;

        arena->chunk = chunk->older;
        if (arena->is_shared && chunk->piece.offset)
            pmci_shared_free(&chunk->piece);
        pmci_sys_unmap(chunk, size);
    }
}

/* For the child of a fork, which has none of the shared chunks. */
static inline void pmci_arena_disown(struct pmci_arena *arena)
{
    if (arena->is_shared)
        arena->chunk = NULL;
}

#endif
