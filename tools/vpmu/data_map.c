/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Knows which data lie at an address. A block keeps its name after it is freed, until its memory is
 * given out again or unmapped, so an allocator's work on it counts with it. */
#include "data.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_oset.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_xarray.h>

enum {
    LARGEST_SMALL_BLOCK = 4096
};

struct span {
    Addr start, end;
    struct datum *datum;
};

/* Large blocks and globals lie inside mappings. The spans of one set do not overlap. */
static OSet *blocks, *mappings;
static VgHashTable *data;
static XArray *data_by_id;

/* Those that overlap are equal. */
static Word span_order(const void *first, const void *second)
{
    const struct span *a = first;
    const struct span *b = second;

    return a->end <= b->start ? -1 : a->start >= b->end;
}

static void prepare(void)
{
    if (data)
        return;
    blocks = VG_(OSetGen_Create_With_Pool)(0, span_order, VG_(malloc), "vpmu.spans", VG_(free),
                                           1024, sizeof(struct span));
    mappings = VG_(OSetGen_EmptyClone)(blocks);
    data = VG_(HT_construct)("vpmu.data");
    data_by_id = VG_(newXA)(VG_(malloc), "vpmu.ids", VG_(free), sizeof(void *));
}

static void insert(OSet *set, struct span span)
{
    struct span *kept;

    if (span.start >= span.end)
        return;
    kept = VG_(OSetGen_AllocNode)(set, sizeof *kept);
    *kept = span;
    VG_(OSetGen_Insert)(set, kept);
}

/* A mapping keeps what it has outside the span. */
static void clear(OSet *set, struct span span)
{
    for (struct span *old; span.start < span.end && (old = VG_(OSetGen_Remove)(set, &span));) {
        if (set == mappings) {
            insert(set, (struct span){old->start, span.start, old->datum});
            insert(set, (struct span){span.end, old->end, old->datum});
        }
        VG_(OSetGen_FreeNode)(set, old);
    }
}

static Word data_differ(const void *first, const void *second)
{
    const struct datum *a = first;
    const struct datum *b = second;

    return a->kind != b->kind || a->chain != b->chain || a->file != b->file ||
           a->address != b->address;
}

static struct datum *datum_like(struct datum wanted)
{
    struct datum *datum;

    prepare();
    wanted.key = ((UWord)wanted.chain + wanted.address) * 31 + wanted.file;
    datum = VG_(HT_gen_lookup)(data, &wanted, data_differ);
    if (datum)
        return datum;
    datum = VG_(malloc)("vpmu.datum", sizeof *datum);
    *datum = wanted;
    datum->name = wanted.name ? VG_(strdup)("vpmu.symbol", wanted.name) : NULL;
    VG_(HT_add_node)(data, datum);
    return datum;
}

static struct datum *listed(struct datum *datum)
{
    if (!datum->id)
        datum->id = (UInt)VG_(addToXA)(data_by_id, &datum) + 1;
    return datum;
}

struct datum *datum_with_id(UInt id)
{
    return data && id - 1 < VG_(sizeXA)(data_by_id) ? *(void **)VG_(indexXA)(data_by_id, id - 1)
                                                    : NULL;
}

static void add_allocated(enum memory_kind kind, Addr start, SizeT size)
{
    struct span span = {start, start + size, NULL};
    const struct context *chain;

    trace_drain();
    chain = chain_of_own_calls();
    if (kind == MEMORY_MAPPED)
        data_lose_memory(start, size);
    if (kind == MEMORY_MAPPED && !chain) /* the loader maps each library */
        return;
    span.datum = listed(datum_like((struct datum){.kind = kind, .chain = chain}));
    span.datum->blocks++;
    span.datum->bytes += size;
    clear(blocks, span);
    if (kind == MEMORY_HEAP && size <= LARGEST_SMALL_BLOCK)
        small_blocks_add(start, size, span.datum->id);
    else
        insert(kind == MEMORY_HEAP ? blocks : mappings, span);
}

void data_add_block(Addr start, SizeT size)
{
    add_allocated(MEMORY_HEAP, start, size);
}

void data_add_mapping(Addr start, SizeT size)
{
    add_allocated(MEMORY_MAPPED, start, size);
}

struct loaded_file {
    UInt number;
    Addr bias;
};

/* Of several names for one global, the first is kept. */
static void add_global(const HChar *name, ULong address, ULong size, void *context)
{
    const struct loaded_file *file = context;
    struct span span = {address + file->bias, address + file->bias + size, NULL};

    if (size == 0 || VG_(OSetGen_Contains)(blocks, &span))
        return;
    span.datum = datum_like((struct datum){.kind = MEMORY_GLOBAL,
                                           .file = file->number,
                                           .address = address,
                                           .name = name,
                                           .bytes = size});
    insert(blocks, span);
}

void data_add_globals(Addr code)
{
    ULong offset;
    struct object *object = object_at(code, &offset);
    struct loaded_file file;

    if (!object || object->code_with_globals)
        return;
    object->code_with_globals = code;
    prepare();
    if (running_core)
        trace_drain();
    file = (struct loaded_file){file_number(object->path),
                                code - address_in_file(object->path, offset)};
    visit_globals(object->path, add_global, &file);
}

void data_lose_memory(Addr start, SizeT size)
{
    struct span span = {start, start + size, NULL};

    if (!data)
        return;
    if (running_core)
        trace_drain();
    clear(blocks, span);
    clear(mappings, span);
    small_blocks_clear(start, size);
    for (struct object *object = all_objects; object; object = object->next) {
        if (object->code_with_globals - start < size)
            object->code_with_globals = 0;
    }
}

static Bool is_on_a_stack(Addr address)
{
    for (const struct core *core = all_cores; core; core = core->next) {
        if (VG_(thread_get_stack_max)(core->thread) - address <
            VG_(thread_get_stack_size)(core->thread))
            return True;
    }
    return False;
}

static struct datum *find_datum(Addr address)
{
    const struct span wanted = {address, address + 1, NULL};
    const struct span *span = VG_(OSetGen_Lookup)(blocks, &wanted);
    UInt small = span ? 0 : small_block_at(address);
    const NSegment *segment;

    if (small)
        return datum_with_id(small);
    if (!span && is_on_a_stack(address))
        return datum_like((struct datum){.kind = MEMORY_STACK});
    span = span ? span : VG_(OSetGen_Lookup)(mappings, &wanted);
    if (span)
        return span->datum;
    segment = VG_(am_find_nsegment)(address);
    if (segment && VG_(am_get_filename)(segment))
        return datum_like((struct datum){.kind = MEMORY_OF_FILE,
                                         .file = file_number(VG_(am_get_filename)(segment))});
    return datum_like((struct datum){.kind = MEMORY_UNKNOWN});
}

const struct datum *datum_at(Addr address)
{
    prepare();
    return listed(find_datum(address));
}

void data_forget_blocks(void)
{
    for (UInt id = 1; datum_with_id(id); id++) {
        if (datum_with_id(id)->kind != MEMORY_GLOBAL)
            datum_with_id(id)->blocks = datum_with_id(id)->bytes = 0;
    }
}
