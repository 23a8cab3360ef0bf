/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Finds the full name of the benchmark that a State is made for. Before it runs any, the library
 * spells out each name, which is the first member of that benchmark's instance. The instance also
 * holds the arguments that a State is given, or their address. */
#include "nest.h"
#include "system.h"

#include <pub_tool_libcprint.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>

enum {
    SEARCHED_WORDS = 42, /* past an instance's arguments, and short of the next one's */
    LONGEST_NAME = 4095,
    NEARBY_STACK = 1 << 20
};

struct instance {
    struct instance *next; /* the first two fields are the hash table's */
    UWord address;
    struct instance *later; /* in a ring, in the order in which they run */
    const HChar *name;
};

static VgHashTable *instances;
static struct instance *newest, *last_found;

/* libc++ keeps a short string's text in the object, and tells that by the lowest bit. */
static const HChar *copy_of_string(Addr string, Bool is_libcxx)
{
    const UWord *words = readable(string, 3 * sizeof *words);
    Bool is_short = words && is_libcxx && !(words[0] & 1);
    SizeT length;
    const HChar *text;

    if (!words)
        return NULL;
    length = VG_MIN(is_short ? (UChar)words[0] / 2U : words[1], LONGEST_NAME);
    text = readable(is_short ? string + 1 : words[is_libcxx ? 2 : 0], length);
    return text ? VG_(memcpy)(VG_(calloc)("vpmu.name", length + 1, 1), text, length) : NULL;
}

/* One on the stack is only on its way into the library's list. */
void suite_note_name(Addr address, Addr string, Bool is_libcxx)
{
    struct instance *instance;

    if (address - VG_(get_SP)(VG_(get_running_tid)()) < NEARBY_STACK)
        return;
    instances = instances ? instances : VG_(HT_construct)("vpmu.instances");
    instance = VG_(HT_lookup)(instances, address);
    if (!instance) {
        instance = VG_(malloc)("vpmu.instance", sizeof *instance);
        *instance = (struct instance){NULL, address, newest ? newest->later : instance, NULL};
        if (newest)
            newest->later = instance;
        newest = instance;
        VG_(HT_add_node)(instances, instance);
    }
    instance->name = copy_of_string(string, is_libcxx);
}

static Bool holds(const struct instance *instance, Addr arguments)
{
    for (UInt i = 0; i < SEARCHED_WORDS; i++) {
        const UWord *word = readable(instance->address + i * sizeof *word, sizeof *word);

        if (word && ((Addr)word == arguments || *word == arguments))
            return True;
    }
    return False;
}

/* Instances that differ only in their threads share their arguments. */
static Bool suits(const HChar *name, UInt threads)
{
    const HChar *last_part = VG_(strrchr)(name, '/');
    HChar ending[32];

    VG_(sprintf)(ending, "/threads:%u", threads);
    if (last_part && VG_(strncmp)(last_part, ending, VG_(strlen)("/threads:")) == 0)
        return VG_(strcmp)(last_part, ending) == 0;
    return True;
}

const HChar *suite_name_of(Addr arguments, UInt threads)
{
    struct instance *first = last_found ? last_found : newest ? newest->later : NULL;

    for (struct instance *each = first; each; each = each->later == first ? NULL : each->later) {
        if (each->name && holds(each, arguments) && suits(each->name, threads)) {
            last_found = each;
            return each->name;
        }
    }
    return NULL;
}
