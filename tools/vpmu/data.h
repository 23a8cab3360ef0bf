/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * For `pmc record --data`: which data each event was about. */
#ifndef DATA_H
#define DATA_H

#include "objects.h"
#include "profile.h"

struct datum {
    struct datum *next; /* the first two fields are the hash table's */
    UWord key;
    enum memory_kind kind;
    const struct context *chain; /* of the calls that allocated it */
    UInt file;                   /* that it is a part of, or 0 */
    ULong address;               /* of a global, as its file has it */
    const HChar *name;           /* its symbol */
    ULong blocks, bytes;
    UInt id; /* 0 until it has a block or an event */
};

/* ---- data.c ---- */

extern UInt profiles_data; /* 0, or 1 + the level whose fetches are followed: L1I for none */

/* Up to a marker that is not MARK_CAUSE, which it returns. */
ULong *data_work_off(struct core *core, ULong *entry, const ULong *end);

/* ---- small_blocks.c ---- */

UInt small_block_at(Addr address); /* its datum's id, or 0 */
void small_blocks_add(Addr start, SizeT size, UInt id);
void small_blocks_clear(Addr start, SizeT size);

/* ---- data_map.c ---- */

struct datum *datum_with_id(UInt id); /* NULL after the last */
const struct datum *datum_at(Addr address);

/* The running thread has got these from an allocator, or from the kernel. */
void data_add_block(Addr start, SizeT size);
void data_add_mapping(Addr start, SizeT size);

void data_add_globals(Addr code); /* those of its file, once */
void data_lose_memory(Addr start, SizeT size);
void data_forget_blocks(void); /* their numbers and sizes, once those are written */

#endif
