/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Knows each file whose code runs, and asks the command about it; see answer.h. */
#include "objects.h"
#include "system.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_mallocfree.h>

enum {
    NAME_SIZE = 64
};

struct object *all_objects;

struct object *object_at(Addr address, ULong *offset)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    struct object *object = all_objects;
    struct object wanted;

    if (!path)
        return NULL;
    *offset = address - segment->start + (ULong)segment->offset;
    while (object && (object->device != segment->dev || object->inode != segment->ino))
        object = object->next;
    if (object)
        return object;
    wanted = (struct object){.next = all_objects, .device = segment->dev, .inode = segment->ino};
    wanted.path = VG_(strdup)("vpmu.path", path);
    all_objects = VG_(malloc)("vpmu.object", sizeof *all_objects);
    *all_objects = wanted;
    return all_objects;
}

static Int open_run_file(const HChar *name, Int flags)
{
    HChar path[VKI_PATH_MAX];

    VG_(snprintf)(path, sizeof path, "%s/%s", VG_(dirname)(log_path), name);
    return VG_(fd_open)(path, flags, 0);
}

void *read_run_file(const HChar *name)
{
    Int file = open_run_file(name, VKI_O_RDONLY);
    struct vg_stat status;
    HChar *content = NULL;

    if (file < 0)
        return NULL;
    if (VG_(fstat)(file, &status) == 0) {
        content = VG_(calloc)("vpmu.content", (SizeT)status.size + 1, 1);
        VG_(read)(file, content, (Int)status.size);
    }
    VG_(close)(file);
    return content;
}

/* Returns false if the command has gone, or this process has lost the right to its folder. An
 * empty question only tests that. */
static Bool put_question(const HChar *question, Int size)
{
    Int pipe = open_run_file(QUESTIONS_PIPE, VKI_O_WRONLY | VKI_O_NONBLOCK);
    Bool is_put = pipe >= 0 && VG_(write)(pipe, question, size) == size;

    if (pipe >= 0)
        VG_(close)(pipe);
    return is_put;
}

/* No other thread runs meanwhile, so turns are not disturbed. */
static const struct answer *ask_about(const HChar *path)
{
    static const struct answer nothing;
    const struct vki_timespec pause = {0, 200000};
    HChar name[NAME_SIZE];
    HChar question[VKI_PATH_MAX];
    struct vg_stat status;
    const struct answer *answer;
    Int size;

    if (sr_isError(VG_(stat)(path, &status)))
        return &nothing;
    VG_(sprintf)(name, ANSWER_FILE, status.ino, status.mtime * SECOND + status.mtime_nsec);
    size = (Int)VG_(snprintf)(question, sizeof question, "%s %s", name, path) + 1;
    while (!(answer = read_run_file(name))) {
        if (!put_question(question, size))
            return &nothing;
        size = 0;
        ask_kernel(__NR_nanosleep, (UWord)&pause, 0, 0);
    }
    return answer;
}

static void learn(struct object *object)
{
    const struct answer *answer = object->answer = ask_about(object->path);
    const struct answer_item *items = answer->items + answer->range_count;
    const HChar *texts = (const HChar *)(items + answer->entry_count);

    object->entries = VG_(HT_construct)("vpmu.entries");
    for (const struct answer_item *item = items; item < items + answer->entry_count; item++) {
        struct entry *entry = VG_(malloc)("vpmu.entry", sizeof *entry);

        *entry = (struct entry){.offset = item->start,
                                .size = item->end - item->start,
                                .kind = (enum entry_kind)item->kind,
                                .name = texts + item->name};
        VG_(HT_add_node)(object->entries, entry);
    }
}

static const struct object *known_object_at(Addr address, ULong *offset)
{
    struct object *object = object_at(address, offset);

    if (object && !object->answer)
        learn(object);
    return object;
}

struct entry *entry_at(Addr address)
{
    ULong offset;
    const struct object *object = known_object_at(address, &offset);

    return object ? VG_(HT_lookup)(object->entries, offset) : NULL;
}

Bool is_own_code(Addr address)
{
    ULong offset;
    const struct object *object = known_object_at(address, &offset);
    ULong low = 0;

    for (ULong high = object ? object->answer->range_count : 0; low < high;) {
        ULong middle = (low + high) / 2;

        if (object->answer->items[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && offset < object->answer->items[low - 1].end;
}
