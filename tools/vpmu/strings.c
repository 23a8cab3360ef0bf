/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * libc's string routines take other paths as the alignment of their data changes, so one unrelated
 * malloc() can move a region's instructions by percents. For a gate they run as ever, but when one
 * returns, its instructions are taken back, and it is charged its cost by length instead. */
#include "profile.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_transtab.h>
#include <pub_tool_vki.h>

enum {
    MOST_ENTRIES = 64
};

static struct routine_entry {
    Addr address;
    enum routine routine;
    Addr start, end; /* of its mapping */
} entries[MOST_ENTRIES];

static UInt entry_count;

enum routine routine_at(Addr address)
{
    for (UInt i = 0; i < entry_count; i++) {
        if (entries[i].address == address)
            return entries[i].routine;
    }
    return NO_ROUTINE;
}

Bool may_end_routine(Addr address)
{
    for (UInt i = 0; i < entry_count; i++) {
        if (address >= entries[i].start && address <= entries[i].end)
            return True;
    }
    return False;
}

Word strings_add(UWord routine, Addr address, Addr neighbour)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);

    if (!segment || segment != VG_(am_find_nsegment)(neighbour) || routine > SELF_COUNTED ||
        entry_count == MOST_ENTRIES)
        return -VKI_EINVAL;
    if (may_end_routine(address))
        VG_(discard_translations_safely)(address, 1, "vpmu");
    else
        VG_(discard_translations_safely)(segment->start, segment->end + 1 - segment->start, "vpmu");
    entries[entry_count++] =
        (struct routine_entry){address, (enum routine)routine, segment->start, segment->end};
    return 0;
}

/* One routine may go on into another. */
void routine_starts(Addr address, Addr stack_pointer, UWord first, UWord second, UWord third)
{
    struct string_call *call = &running_core->string_call;

    if (call->stack_after)
        return;
    if (profiled_events)
        trace_drain();
    call->stack_after = stack_pointer + sizeof(Addr);
    call->address = address;
    call->arguments[0] = first;
    call->arguments[1] = second;
    call->arguments[2] = third;
    call->instructions = counts[PMCI_SIM_INSTRUCTIONS];
}

void routine_returns(UWord result, UWord second_result)
{
    struct string_call *call = &running_core->string_call;
    enum routine routine = routine_at(call->address);
    ULong cost =
        routine == SELF_COUNTED ? second_result : cost_by_length(routine, call->arguments, result);

    if (profiled_events || call->is_rehearsal)
        trace_drain();
    if (call->is_rehearsal)
        trace_forget_lines();
    counts[PMCI_SIM_INSTRUCTIONS] = call->instructions + cost;
    if (profiled_events)
        profile_charge(running_core->follower, call->address, cost);
    strings_interrupt(running_core);
}

/* A signal's handler may never return, so the call counts as it runs. */
void strings_interrupt(struct core *core)
{
    if (core) {
        core->string_call.stack_after = 0;
        core->string_call.is_rehearsal = False;
        timing_rehearse(core->timing, False);
    }
}

/* It grows with the longest text. None is given while a signal has the call counted as it runs. */
Addr strings_scratch(SizeT size)
{
    struct string_call *call = &running_core->string_call;

    if (!call->stack_after)
        return 0;
    if (size >= call->scratch_size) {
        if (call->scratch)
            VG_(free)(call->scratch);
        call->scratch_size = VG_PGROUNDUP(2 * size + 1);
        call->scratch = VG_(calloc)("vpmu.scratch", call->scratch_size + 2 * VKI_PAGE_SIZE, 1);
    }
    trace_drain();
    call->is_rehearsal = True;
    timing_rehearse(running_core->timing, True);
    return VG_PGROUNDUP(call->scratch);
}
