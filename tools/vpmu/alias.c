/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * A program finds the run's folder and the key of its semaphores in its environment, and its counts
 * can follow those bytes, as when an interpreter hashes them. Runs that go at the same time need
 * their own. So all are shown the same ones, and the kernel gets the real ones here. */
#include "system.h"

#include <pub_tool_libcfile.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>

static const HChar *shown_folder; /* NULL if there is no alias; the real one is as long */
static Int real_key, shown_key;

Bool alias_parse(const HChar *text)
{
    HChar *rest;

    if (!*text)
        return True;
    real_key = (Int)VG_(strtoll10)(text, &rest);
    if (*rest != ',')
        return False;
    shown_key = (Int)VG_(strtoll10)(rest + 1, &rest);
    shown_folder = rest + 1;
    return *rest == ',';
}

/* A bit for each argument that is a path, in the calls that the header and the loader make. */
static UInt path_arguments(UWord number)
{
    switch (number) {
    case __NR_unlink:
        return 1;
    case __NR_rename:
        return 1 | 2;
    case __NR_unlinkat:
        return 2;
    case __NR_renameat:
    case __NR_renameat2:
        return 2 | 8;
    default:
        return path_argument(number) < 0 ? 0 : 1U << path_argument(number);
    }
}

/* The kernel may read it while other threads run, so each thread has room for its own two. */
static HChar *room_for_paths(ThreadId thread)
{
    static HChar **rooms;

    if (!rooms)
        rooms = VG_(calloc)("vpmu.rooms", VG_N_THREADS, sizeof *rooms);
    if (!rooms[thread])
        rooms[thread] = VG_(malloc)("vpmu.room", 2 * (SizeT)VKI_PATH_MAX);
    return rooms[thread];
}

static void swap_path(struct call *call, UInt argument, HChar *path)
{
    SizeT length = VG_(strlen)(shown_folder);

    if (take_path(call->arguments[argument], shown_folder, path, VKI_PATH_MAX) &&
        (path[length] == '/' || !path[length]))
        call_swap(call, argument, (UWord)VG_(memcpy)(path, log_path, length));
}

void alias_before(struct call *call)
{
    UInt paths = shown_folder ? path_arguments(call->number) : 0;

    if (shown_folder && call->number == __NR_semget && (Int)call->arguments[0] == shown_key)
        call_swap(call, 0, (UWord)real_key);
    for (SizeT used = 0; paths; paths &= paths - 1, used += VKI_PATH_MAX)
        swap_path(call, (UInt)__builtin_ctz(paths), room_for_paths(call->thread) + used);
}
