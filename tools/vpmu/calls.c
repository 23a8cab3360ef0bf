/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Steps in before and after each system call. The kernel may get other arguments than the program
 * gave, and the program another result, but no register shows it afterwards. */
#include "system.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>

static const PtrdiffT argument_registers[] = {GUEST_REGISTER(RDI), GUEST_REGISTER(RSI),
                                              GUEST_REGISTER(RDX), GUEST_REGISTER(R10),
                                              GUEST_REGISTER(R8),  GUEST_REGISTER(R9)};

static struct call *calls; /* by thread */

Word ask_kernel(UWord number, UWord a, UWord b, UWord c)
{
    SysRes result = VG_(do_syscall)(number, a, b, c, 0, 0, 0, 0, 0);

    return sr_isError(result) ? -(Word)sr_Err(result) : (Word)sr_Res(result);
}

static void *if_allowed(Addr address, SizeT size, UInt use)
{
    return address + size > address && VG_(am_is_valid_for_client)(address, size, use)
               ? (void *)address
               : NULL;
}

const void *readable(Addr address, SizeT size)
{
    return if_allowed(address, size, VKI_PROT_READ);
}

void *writable(Addr address, SizeT size)
{
    return if_allowed(address, size, VKI_PROT_WRITE);
}

UWord thread_register(ThreadId thread, PtrdiffT offset)
{
    UWord value;

    VG_(get_shadow_regs_area)(thread, (UChar *)&value, 0, offset, sizeof value);
    return value;
}

void set_register(ThreadId thread, PtrdiffT offset, UWord value)
{
    VG_(set_shadow_regs_area)(thread, 0, offset, sizeof value, (const UChar *)&value);
}

void call_swap(struct call *call, UInt argument, UWord value)
{
    call->swapped |= 1U << argument;
    set_register(call->thread, argument_registers[argument], value);
}

void call_return(struct call *call, Word result)
{
    call->result = result;
    set_register(call->thread, GUEST_REGISTER(RAX), (UWord)result);
}

static void swap_back(struct call *call)
{
    for (UInt i = 0; i < LENGTH(argument_registers); i++) {
        if (call->swapped >> i & 1)
            set_register(call->thread, argument_registers[i], call->arguments[i]);
    }
    call->swapped = 0;
}

static Bool is_exec(UWord number)
{
    return number == __NR_execve || number == __NR_execveat;
}

/* The hook that Valgrind offers comes too late to change an argument. A call that a signal
 * interrupted may come here again, with no end in between. */
void __wrap_vgPlain_client_syscall(ThreadId thread, UInt kind)
{
    struct call *call = &calls[thread];

    swap_back(call);
    call->thread = thread;
    call->number = thread_register(thread, GUEST_REGISTER(RAX));
    for (UInt i = 0; i < LENGTH(argument_registers); i++)
        call->arguments[i] = thread_register(thread, argument_registers[i]);
    limits_before(call);
    kernel_costs_before(call);
    if (is_exec(call->number)) {
        log_line("spawn\n");
        program_ends();
    }
    if (repeats) {
        ids_before(call);
        alias_before(call);
        waits_before(call);
        file_times_before(call);
        turns_before(call);
    }
    __real_vgPlain_client_syscall(thread, kind);
}

static void before_call(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    (void)thread, (void)number, (void)arguments, (void)count;
}

static void after_call(ThreadId thread, UInt number, UWord *arguments, UInt count, SysRes result)
{
    struct call *call = &calls[thread];

    (void)arguments, (void)count;
    swap_back(call);
    call->result = sr_isError(result) ? -(Word)sr_Err(result) : (Word)sr_Res(result);
    if (is_exec(number))
        log_line("start\n"); /* it failed */
    limits_after(call);
    kernel_costs_after(call);
    if (suite_sets_clock(call) || !repeats)
        return;
    turns_after(call);
    waits_after(call);
    if (call->result >= 0) {
        clock_after(call);
        file_times_after(call);
        entropy_after(call);
        ids_after(call);
    }
}

static void before_signal(ThreadId thread, Int signal, Bool has_own_stack)
{
    (void)signal, (void)has_own_stack;
    swap_back(&calls[thread]);
    calls[thread].has_new_signal = repeats;
    strings_interrupt(thread_core(thread));
}

/* A handler's second argument is there only once its frame has been built. */
void calls_resume(ThreadId thread)
{
    vki_siginfo_t *signal;

    if (!calls[thread].has_new_signal)
        return;
    calls[thread].has_new_signal = False;
    signal = writable(thread_register(thread, GUEST_REGISTER(RSI)), sizeof *signal);
    if (signal)
        ids_relabel(signal);
}

void calls_start(void)
{
    calls = VG_(calloc)("vpmu.calls", VG_N_THREADS, sizeof *calls);
}

void calls_register(void)
{
    VG_(needs_syscall_wrapper)(before_call, after_call);
    VG_(track_pre_deliver_signal)(before_signal);
}
