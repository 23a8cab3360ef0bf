/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The files whose code runs, and the functions in them at which the tool steps in. */
#ifndef OBJECTS_H
#define OBJECTS_H

#include "../pmc/symbols/answer.h"
#include "vpmu.h"

#include <pub_tool_hashtable.h>

struct entry {
    struct entry *next; /* the first two fields are the hash table's */
    UWord offset;
    ULong size;
    enum entry_kind kind;
    const HChar *name;
    struct tally *last_parent, *last_tally; /* of its latest call */
};

struct object {
    struct object *next;
    ULong device, inode;
    const HChar *path;
    VgHashTable *allocators; /* NULL until they are needed, as are the next two */
    VgHashTable *entries;
    const struct answer *answer;
    Addr code_with_globals; /* any of its code, while its globals are in the map of data; or 0 */
};

extern struct object *all_objects;

/* NULL for code that is in no file. */
struct object *object_at(Addr address, ULong *offset);

/* These ask the command. */
struct entry *entry_at(Addr address);
Bool is_own_code(Addr address);

/* A file of the run's folder, with a zero byte after it; NULL if there is none. */
void *read_run_file(const HChar *name);

#endif
