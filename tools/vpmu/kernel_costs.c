/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * What a program asks of the kernel: its system calls, and the pages that it gives back. */
#include "data.h"
#include "system.h"

#include <pub_tool_machine.h>

enum {
    POPULATE = 0x8000, /* of mmap() */
    DONT_NEED = 4,     /* of madvise() */
    SYSCALL_LENGTH = 2,
    WORK_OF_A_CALL = 10000 /* it may sleep, or move much data */
};

/* Natively these do not enter the kernel. Valgrind leaves the program no vDSO. */
static Bool is_for_the_vdso(const struct call *call)
{
    const UWord clocks = 1 << 0 | 1 << 1 | 1 << 4 | 1 << 5 | 1 << 6 | 1 << 7 | 1 << 11;
    UInt clock = (UInt)call->arguments[0];

    if (call->number == __NR_clock_gettime || call->number == __NR_clock_getres)
        return clock < 64 && clocks >> clock & 1;
    return call->number == __NR_gettimeofday || call->number == __NR_time ||
           call->number == __NR_getcpu;
}

/* Valgrind refuses clone3(), and libc then makes the same request by clone(). */
void kernel_costs_before(const struct call *call)
{
    Addr instruction = VG_(get_IP)(call->thread) - SYSCALL_LENGTH;

    if (call->number == CALL_CLONE3)
        return;
    if (!is_for_the_vdso(call)) {
        count_for_caller(PMCI_SIM_SYSCALLS, 1, instruction);
        counts[HIDDEN_WORK] += WORK_OF_A_CALL;
    }
    timing_system_call(instruction, is_for_the_vdso(call));
}

void kernel_costs_after(const struct call *call)
{
    const UWord *arguments = call->arguments;

    if (profiles_data && call->number == __NR_mmap && call->result >= 0 &&
        !running_core->allocator_stack)
        data_add_mapping((Addr)call->result, arguments[1]);
    if (call->result < 0 || !(chosen_events & NEEDS_TIMING))
        return;
    if (call->number == __NR_mmap)
        pages_set((Addr)call->result, arguments[1], (arguments[3] & POPULATE) != 0);
    else if (call->number == __NR_madvise && arguments[2] == DONT_NEED)
        threads_lose_pages(arguments[0], arguments[1]);
}
