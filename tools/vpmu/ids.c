/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Where process ids pass between the program and the kernel, each gets the one that it knows. */
#include "system.h"

#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_machine.h>

enum {
    BY_PROCESS = 1, /* waitid()'s P_PID and P_PGID */
    BY_GROUP = 2,
    FROM_SIGQUEUE = -1
};

/* A bit for each argument that is the id of a process, a group or a thread. */
static UInt id_arguments(const struct call *call)
{
    switch (call->number) {
    case __NR_kill:
    case __NR_tkill:
    case __NR_rt_sigqueueinfo:
    case __NR_wait4:
    case __NR_getpgid:
    case __NR_getsid:
    case __NR_sched_setparam ... __NR_sched_getscheduler:
    case __NR_sched_rr_get_interval:
    case __NR_sched_setaffinity:
    case __NR_sched_getaffinity:
    case __NR_sched_setattr:
    case __NR_sched_getattr:
    case __NR_prlimit64:
    case __NR_process_vm_readv:
    case __NR_process_vm_writev:
    case CALL_PIDFD_OPEN:
        return 1;
    case __NR_tgkill:
    case __NR_rt_tgsigqueueinfo:
    case __NR_setpgid:
        return 3;
    case __NR_getpriority:
    case __NR_setpriority:
    case __NR_ioprio_get:
    case __NR_ioprio_set:
    case __NR_ptrace:
    case __NR_perf_event_open:
        return 2;
    case __NR_waitid:
        return call->arguments[0] == BY_PROCESS || call->arguments[0] == BY_GROUP ? 2 : 0;
    case __NR_fcntl:
        return call->arguments[1] == VKI_F_SETOWN ? 4 : 0;
    default:
        return 0;
    }
}

Int path_argument(UWord number)
{
    switch (number) {
    case __NR_open:
    case __NR_stat:
    case __NR_lstat:
    case __NR_access:
    case __NR_readlink:
    case __NR_chdir:
        return 0;
    case __NR_openat:
    case CALL_OPENAT2:
    case __NR_newfstatat:
    case __NR_statx:
    case __NR_faccessat:
    case __NR_faccessat2:
    case __NR_readlinkat:
        return 1;
    default:
        return -1;
    }
}

Bool take_path(Addr address, const HChar *start, HChar *path, SizeT size)
{
    SizeT length = VG_(strlen)(start);

    for (SizeT i = 0; i < size; i++) {
        if ((i == 0 || (address + i) % VKI_PAGE_SIZE == 0) && !readable(address + i, 1))
            return False;
        path[i] = ((const HChar *)address)[i];
        if (i < length && path[i] != start[i])
            return False;
        if (!path[i])
            return True;
    }
    return False;
}

/* No real id has more digits than a shown one. Valgrind answers for the program's own exe and
 * cmdline only if the path is in the program's memory, so it goes below the stack's red zone. */
static void swap_proc_path(struct call *call, UInt argument)
{
    HChar path[sizeof call->path];
    HChar *to = call->path;

    if (!take_path(call->arguments[argument], "/proc/", path, sizeof path))
        return;
    for (HChar *from = path; *from;) {
        HChar *end = from;
        Long id =
            from > path && from[-1] == '/' && VG_(isdigit)(*from) ? VG_(strtoll10)(from, &end) : 0;

        if (real_id(id) == id) {
            *to++ = *from++;
        } else {
            to += VG_(sprintf)(to, "%lld", real_id(id));
            from = end;
        }
    }
    *to = '\0';
    to = writable(VG_(get_SP)(call->thread) - VG_STACK_REDZONE_SZB - sizeof path, sizeof path);
    if (VG_(strcmp)(path, call->path) != 0)
        call_swap(call, argument, (UWord)(to ? VG_(strcpy)(to, call->path) : call->path));
}

static Bool is_fork(const struct call *call)
{
    return call->number == __NR_fork || call->number == __NR_vfork ||
           (call->number == __NR_clone && !(call->arguments[0] & VKI_CLONE_THREAD));
}

/* The clock of a process's CPU time has the id in its number. */
static void swap_cpu_clock(struct call *call)
{
    Int clock = (Int)call->arguments[0];
    Bool takes_clock = call->number == __NR_clock_gettime || call->number == __NR_clock_getres ||
                       call->number == __NR_clock_nanosleep || call->number == __NR_timer_create;

    if (takes_clock && clock < 0)
        call_swap(call, 0, ~(UWord)real_id(~(clock >> 3)) << 3 | (clock & 7));
}

static void swap_timers_thread(struct call *call)
{
    enum {
        EVENT_SIZE = 64, /* of a struct sigevent */
        THREAD_IN_EVENT = 16
    };
    const void *event =
        call->number == __NR_timer_create ? readable(call->arguments[1], EVENT_SIZE) : NULL;
    Int id;

    if (!event)
        return;
    VG_(memcpy)(call->path, event, EVENT_SIZE);
    VG_(memcpy)(&id, call->path + THREAD_IN_EVENT, sizeof id);
    if (real_id(id) == id)
        return;
    id = (Int)real_id(id);
    VG_(memcpy)(call->path + THREAD_IN_EVENT, &id, sizeof id);
    call_swap(call, 1, (UWord)call->path);
}

void ids_before(struct call *call)
{
    UInt ids = id_arguments(call);

    for (UInt i = 0; ids >> i; i++) {
        if (ids >> i & 1)
            call_swap(call, i, (UWord)real_id((Int)call->arguments[i]));
    }
    if (path_argument(call->number) >= 0)
        swap_proc_path(call, (UInt)path_argument(call->number));
    swap_cpu_clock(call);
    swap_timers_thread(call);
    if (is_fork(call))
        family_expect_child();
}

void ids_relabel(vki_siginfo_t *signal)
{
    if (signal->si_signo == VKI_SIGCHLD || signal->si_code == VKI_SI_USER ||
        signal->si_code == FROM_SIGQUEUE || signal->si_code == VKI_SI_TKILL)
        signal->_sifields._kill._pid = shown_id(signal->_sifields._kill._pid);
}

static void relabel(Addr address)
{
    Int *id = writable(address, sizeof *id);

    if (id)
        *id = shown_id(*id);
}

static Bool is_signalfd(UWord descriptor)
{
    HChar path[32];
    HChar target[32] = "";

    VG_(sprintf)(path, "/proc/self/fd/%d", (Int)descriptor);
    VG_(readlink)(path, target, sizeof target - 1);
    return VG_(strcmp)(target, "anon_inode:[signalfd]") == 0;
}

static void relabel_structures(const struct call *call)
{
    enum {
        SIGNAL_SIZE = 128, /* of a struct signalfd_siginfo */
        SENDER_IN_SIGNAL = 12,
        HOLDER_IN_LOCK = 24,
        PEER_CREDENTIALS = 17
    };
    static Bool has_signalfd;
    const UWord *arguments = call->arguments;

    has_signalfd |= call->number == __NR_signalfd || call->number == __NR_signalfd4;
    if (call->number == __NR_read && has_signalfd && is_signalfd(arguments[0])) {
        for (Word at = 0; at < call->result; at += SIGNAL_SIZE)
            relabel(arguments[1] + (UWord)at + SENDER_IN_SIGNAL);
    } else if (call->number == __NR_fcntl && arguments[1] == VKI_F_GETLK) {
        relabel(arguments[2] + HOLDER_IN_LOCK);
    } else if (call->number == __NR_getsockopt && arguments[1] == VKI_SOL_SOCKET &&
               arguments[2] == PEER_CREDENTIALS) {
        relabel(arguments[3]);
    }
}

void ids_after(struct call *call)
{
    vki_siginfo_t *signal;

    relabel_structures(call);
    switch (call->number) {
    case __NR_waitid:
    case __NR_rt_sigtimedwait:
        signal = writable(call->arguments[call->number == __NR_waitid ? 2 : 1], sizeof *signal);
        if (signal && signal->si_signo == VKI_SIGCHLD)
            family_follow_child(signal->_sifields._kill._pid);
        if (signal)
            ids_relabel(signal);
        return;
    case __NR_wait4:
        family_follow_child((Int)call->result);
        break;
    case __NR_fcntl:
        if (call->arguments[1] != VKI_F_GETOWN)
            return;
        break;
    case __NR_getpid:
    case __NR_gettid: /* the main thread's is the process's; others keep their real ones */
    case __NR_getppid:
    case __NR_getpgrp:
    case __NR_getpgid:
    case __NR_getsid:
    case __NR_setsid:
        break;
    default:
        if (!is_fork(call) || call->result == 0)
            return;
        family_add_child((Int)call->result);
    }
    call_return(call, shown_id((Int)call->result));
}
