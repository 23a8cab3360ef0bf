/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * What the kernel would do for perf events: open, map, enable, read and close. The client is not
 * trusted with a handle or a pointer. */
#include "profile.h"
#include "system.h"

#include <pub_tool_clreq.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_vki.h>

enum {
    MOST_HANDLES = 1 << 14,
    MOST_MEMBERS = 64,
    NO_HANDLE = -1,
    CAPABILITIES = 1 << 1 | 1 << 2 /* cap_bit0_is_deprecated and cap_user_rdpmc */
};

/* The start of struct perf_event_mmap_page. */
struct page {
    UInt version, compat_version, lock, index;
    ULong offset, time_enabled, time_running, capabilities;
    UShort pmc_width;
} __attribute__((aligned(1 << PAGE_BITS)));

struct handle {
    Bool is_open, is_enabled;
    UInt event;
    ThreadId thread; /* VG_INVALID_THREADID once it has ended */
    Word leader, next_member;
    ULong offset; /* the count, less the thread's own while it is enabled */
};

static struct handle handles[MOST_HANDLES];
static Word handles_end;

/* A page each, as on hardware, where they all fall in one set of the L1 cache. The client can write
 * to them, so nothing is taken from them but the lock. */
static struct page pages[MOST_HANDLES];

static struct handle *handle_of(UWord number)
{
    return number < (UWord)handles_end && handles[number].is_open ? &handles[number] : NULL;
}

static struct handle *leader_of(UWord number)
{
    return handle_of(number) && handles[number].leader == (Word)number ? &handles[number] : NULL;
}

static struct handle *next_member(const struct handle *handle)
{
    return handle->next_member == NO_HANDLE ? NULL : &handles[handle->next_member];
}

static ULong count_of(const struct handle *handle)
{
    return handle->offset + (handle->is_enabled ? thread_count(handle->thread, handle->event) : 0);
}

/* A counter has the width of a real one, which the header reads fastest, until it nears that. */
static Bool is_wide(const struct handle *handle)
{
    return handle->is_enabled && thread_count(handle->thread, handle->event) >= WIDE_COUNT;
}

static void switch_handle(struct handle *handle, Bool on)
{
    struct page *page = &pages[handle - handles];
    ULong count = count_of(handle);

    handle->is_enabled = on && handle->thread != VG_INVALID_THREADID;
    handle->offset = 0;
    handle->offset = count - count_of(handle);
    page->lock += 2;
    page->index = handle->is_enabled ? handle->event + 1 : 0;
    page->offset = handle->offset;
    page->capabilities = CAPABILITIES;
    page->pmc_width = is_wide(handle) ? 64 : USUAL_WIDTH;
}

void handles_widen(ThreadId thread)
{
    for (Word number = 0; number < handles_end; number++) {
        struct handle *handle = &handles[number];

        if (handle->is_open && handle->thread == thread && is_wide(handle) &&
            pages[number].pmc_width != 64)
            switch_handle(handle, handle->is_enabled);
    }
}

void handles_freeze(ThreadId thread)
{
    for (Word number = 0; number < handles_end; number++) {
        if (handles[number].is_open && handles[number].thread == thread) {
            switch_handle(&handles[number], False);
            handles[number].thread = VG_INVALID_THREADID;
        }
    }
}

static Word open_handle(ThreadId thread, UWord event, UWord leader)
{
    struct handle *last = leader_of(leader);
    Word number = 0;

    if (event >= PMCI_SIM_EVENTS || !(PMCI_SIM_ALL >> event & 1) ||
        (NEEDS_ALLOCATORS >> event & 1 && !is_muted &&
         !allocations_are_known(VG_(get_IP)(thread)) && chosen_events & NEEDS_ALLOCATORS))
        return -VKI_ENOENT;
    if ((Word)leader != NO_HANDLE && (!last || last->thread != thread))
        return -VKI_EBADF;
    for (int members = 1; last && next_member(last); last = next_member(last)) {
        if (++members == MOST_MEMBERS)
            return -VKI_EINVAL;
    }
    while (number < MOST_HANDLES && handles[number].is_open)
        number++;
    if (number == MOST_HANDLES)
        return -VKI_EMFILE;
    handles_end = VG_MAX(handles_end, number + 1);
    handles[number] = (struct handle){
        True, False, (UInt)event, thread, last ? (Word)leader : number, NO_HANDLE, 0,
    };
    if (last)
        last->next_member = number;
    threads_choose_events(1U << event);
    switch_handle(&handles[number], last && last->is_enabled);
    return number;
}

/* The members of a closed leader each become a group of one. */
static Word close_handle(struct handle *handle)
{
    struct handle *before = &handles[handle->leader];

    if (before == handle) {
        for (struct handle *member = next_member(handle), *next; member; member = next) {
            next = next_member(member);
            member->leader = member - handles;
            member->next_member = NO_HANDLE;
        }
    } else {
        while (next_member(before) != handle)
            before = next_member(before);
        before->next_member = handle->next_member;
    }
    switch_handle(handle, False);
    handle->is_open = False;
    return 0;
}

static Word switch_group(struct handle *leader, Bool on)
{
    for (struct handle *member = leader; member; member = next_member(member))
        switch_handle(member, on);
    return 0;
}

/* The group never leaves the PMU, so both its times are given as 0. */
static Word read_group(const struct handle *leader, Addr buffer, SizeT size)
{
    ULong data[3 + MOST_MEMBERS] = {0};
    SizeT used;

    for (const struct handle *member = leader; member; member = next_member(member))
        data[3 + data[0]++] = count_of(member);
    used = (3 + data[0]) * sizeof data[0];
    if (size < used)
        return -VKI_EINVAL;
    if (!writable(buffer, used))
        return -VKI_EFAULT;
    VG_(memcpy)((void *)buffer, data, used);
    return (Word)used;
}

static Word cache_size(UWord depth)
{
    static const enum level levels[] = {L1D, L2, LLC};

    if (depth - 1 >= LENGTH(levels))
        return -VKI_EINVAL;
    return (Word)(geometry[levels[depth - 1]].sets * geometry[levels[depth - 1]].ways << line_bits);
}

/* Since the thread opened its events, only pmc has read the clock. */
static Word start_regions(Addr watch)
{
    if (mends && !VG_(getenv)(PMCI_RUN_VARIABLE))
        log_line("unreported\n");
    clock_use = running_core->clock_before_set_up;
    return watch_start(watch);
}

static Word answer(ThreadId thread, const UWord *arguments)
{
    struct handle *handle = handle_of(arguments[1]);
    struct handle *leader = leader_of(arguments[1]);

    switch (arguments[0]) {
    case PMCI_SIM_HELLO:
        return arguments[1] == PMCI_PROTOCOL_VERSION ? 1 : 2;
    case PMCI_SIM_OPEN:
        running_core->clock_before_set_up = clock_use;
        return open_handle(thread, arguments[1], arguments[2]);
    case PMCI_SIM_MAP:
        return handle ? (Word)&pages[handle - handles] : -VKI_EBADF;
    case PMCI_SIM_SWITCH:
        return leader ? switch_group(leader, arguments[2] != 0) : -VKI_EBADF;
    case PMCI_SIM_READ:
        return leader ? read_group(leader, arguments[2], arguments[3]) : -VKI_EBADF;
    case PMCI_SIM_CLOSE:
        return handle ? close_handle(handle) : -VKI_EBADF;
    case PMCI_SIM_WATCH:
        return start_regions(arguments[1]);
    case PMCI_SIM_CACHE_SIZE:
        return cache_size(arguments[1]);
    case PMCI_SIM_FLUSH:
        trace_drain();
        core_flush(running_core, arguments[1], arguments[2]);
        trace_forget_lines();
        return 0;
    case PMCI_SIM_WORK:
        return (Word)(arguments[1] ? threads_instructions() - counts[PMCI_SIM_INSTRUCTIONS]
                                   : counts[PMCI_SIM_INSTRUCTIONS] + counts[HIDDEN_WORK]);
    case REQUEST_CHARGE:
        return strings_add(arguments[1], arguments[2], arguments[3]);
    case REQUEST_SCRATCH:
        return (Word)strings_scratch(arguments[1]);
    default:
        return -VKI_ENOSYS;
    }
}

Bool handle_request(ThreadId thread, UWord *arguments, UWord *result)
{
    if (!VG_IS_TOOL_USERREQ('P', 'M', arguments[0]))
        return False;
    *result = (UWord)answer(thread, arguments);
    return True;
}
