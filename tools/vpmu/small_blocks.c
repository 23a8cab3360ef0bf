/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Has a datum's id for every 16 bytes of the small heap blocks. A program may have many millions of
 * those, and a search among them at each miss would take most of the run. */
#include "data.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

enum {
    GRAIN_BITS = 4,
    CHUNK_BITS = 16,
    GRAINS = 1 << (CHUNK_BITS - GRAIN_BITS)
};

struct chunk {
    struct chunk *next; /* the first two fields are the hash table's */
    UWord key;
    UInt ids[GRAINS];
};

static VgHashTable *chunks;

static struct chunk *chunk_at(Addr address)
{
    return chunks ? VG_(HT_lookup)(chunks, address >> CHUNK_BITS) : NULL;
}

UInt small_block_at(Addr address)
{
    const struct chunk *chunk = chunk_at(address);

    return chunk ? chunk->ids[(address >> GRAIN_BITS) % GRAINS] : 0;
}

void small_blocks_add(Addr start, SizeT size, UInt id)
{
    struct chunk *chunk = NULL;

    chunks = chunks ? chunks : VG_(HT_construct)("vpmu.chunks");
    for (Addr grain = start >> GRAIN_BITS; grain <= (start + size - 1) >> GRAIN_BITS; grain++) {
        if (!chunk || grain % GRAINS == 0)
            chunk = chunk_at(grain << GRAIN_BITS);
        if (!chunk) {
            chunk = VG_(calloc)("vpmu.chunk", 1, sizeof *chunk);
            chunk->key = grain / GRAINS;
            VG_(HT_add_node)(chunks, chunk);
        }
        chunk->ids[grain % GRAINS] = id;
    }
}

static void clear_chunk(struct chunk *chunk, Addr start, Addr end)
{
    Addr base = chunk->key << CHUNK_BITS;
    Addr from = VG_MAX(start, base);
    Addr to = VG_MIN(end, base + (1 << CHUNK_BITS));

    if (from < to)
        VG_(memset)
    (&chunk->ids[(from - base) >> GRAIN_BITS], 0, ((to - from) >> GRAIN_BITS) * sizeof(UInt));
}

void small_blocks_clear(Addr start, SizeT size)
{
    if (!chunks || size == 0)
        return;
    if (size >> CHUNK_BITS > VG_(HT_count_nodes)(chunks)) {
        VG_(HT_ResetIter)(chunks);
        for (struct chunk *chunk; (chunk = VG_(HT_Next)(chunks));)
            clear_chunk(chunk, start, start + size);
        return;
    }
    for (Addr key = start >> CHUNK_BITS; key <= (start + size - 1) >> CHUNK_BITS; key++) {
        if (chunk_at(key << CHUNK_BITS))
            clear_chunk(chunk_at(key << CHUNK_BITS), start, start + size);
    }
}
