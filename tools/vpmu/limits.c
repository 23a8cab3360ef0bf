/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Where Valgrind would make the program take another path than it does natively. Some of that is
 * mended here, and the rest is logged. */
#include "system.h"

#include <cpuid.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_threadstate.h>

enum {
    FEATURE_LEAF = 7,
    LARGE_MAPPING = 1 << 30,
    RESERVED_SIGNAL = 64
};

static const HChar *object_at(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;

    return path && VG_(strrchr)(path, '/') ? VG_(strrchr)(path, '/') + 1 : "generated code";
}

void note_long_double(Addr address)
{
    log_limit("long-double", object_at(address));
}

void note_float_modes(UWord modes)
{
    const UWord all_but_flags = 0xffc0;
    const UWord usual = 0x1f80;

    if ((modes & all_but_flags) != usual)
        log_limit("float-modes", "");
}

/* Every C++ and Rust program has these, and they choose none of its code by the answer. */
static Bool only_asks(const HChar *object)
{
    return VG_(strstr)(object, "libgcc_s.so") || VG_(strstr)(object, "libstdc++.so");
}

/* Valgrind can run ADX, but does not say so. The rest it cannot run. libc asks before it has set
 * up the thread pointer, in every program, and is left out. */
UWord after_cpuid(UWord leaf, UWord subleaf, Addr thread_pointer, Addr address)
{
    UInt a = 0;
    UInt b = 0;
    UInt c = 0;
    UInt d = 0;
    UInt added;

    if ((UInt)leaf != FEATURE_LEAF || (UInt)subleaf != 0)
        return 0;
    __get_cpuid_count(FEATURE_LEAF, 0, &a, &b, &c, &d);
    added = mends && b & bit_AVX2 ? b & bit_ADX : 0;
    if (thread_pointer && !only_asks(object_at(address)) &&
        (b & ~added & (bit_ADX | bit_SHA | bit_AVX512F) ||
         c & (bit_GFNI | bit_VAES | bit_VPCLMULQDQ)))
        log_limit("features", object_at(address));
    return added;
}

/* These make no mapping and no thread, so Valgrind need not understand them. */
static Bool can_pass_through(UInt number)
{
    return number == CALL_MLOCK2 || number == CALL_PIDFD_SEND_SIGNAL || number == CALL_PIDFD_OPEN ||
           number == CALL_OPENAT2 || number == CALL_PIDFD_GETFD || number == CALL_EPOLL_PWAIT2 ||
           number == CALL_FUTEX_WAITV || number == CALL_CACHESTAT || number == CALL_FCHMODAT2;
}

static void let_block(ThreadId thread, void *layout, void *arguments, void *status, UWord *flags)
{
    (void)thread, (void)layout, (void)arguments, (void)status;
    *flags |= MAY_BLOCK;
}

/* Valgrind 3.19 would keep its lock through io_uring_enter(). */
const struct handlers *__wrap_vgModuleLocal_get_linux_syscall_entry(UInt number)
{
    static const struct handlers plain = {let_block, NULL};
    const struct handlers *own = __real_vgModuleLocal_get_linux_syscall_entry(number);

    return number == CALL_IO_URING_ENTER || (!own && mends && can_pass_through(number)) ? &plain
                                                                                        : own;
}

/* libc tries rseq() and clone3() in every program, and does as well without. */
static Bool is_refused(const struct call *call)
{
    return call->result == -VKI_ENOSYS && call->number != CALL_RSEQ &&
           call->number != CALL_CLONE3 &&
           !__wrap_vgModuleLocal_get_linux_syscall_entry((UInt)call->number);
}

static Bool kernel_would_map(SizeT size, UWord protection, UWord flags)
{
    SysRes trial = VG_(do_syscall)(
        __NR_mmap, 0, size, protection,
        VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS | (flags & VKI_MAP_NORESERVE), (UWord)-1, 0, 0, 0);

    if (!sr_isError(trial))
        ask_kernel(__NR_munmap, sr_Res(trial), size, 0);
    return !sr_isError(trial);
}

static Bool lacks_address_space(const struct call *call)
{
    const UWord *arguments = call->arguments;
    UWord protection = arguments[3] & VKI_MAP_ANONYMOUS ? arguments[2] : VKI_PROT_NONE;

    return call->number == __NR_mmap && arguments[1] >= LARGE_MAPPING &&
           (call->result == -VKI_ENOMEM || call->result == -VKI_EINVAL) &&
           kernel_would_map(arguments[1], protection, arguments[3]);
}

/* Valgrind gives the program the soft limit as its hard one, and refuses any other. */
static Bool lacks_descriptors(const struct call *call)
{
    Bool sets_limit = (call->number == __NR_setrlimit && call->arguments[0] == VKI_RLIMIT_NOFILE) ||
                      (call->number == __NR_prlimit64 && call->arguments[1] == VKI_RLIMIT_NOFILE);

    return call->result == -VKI_EMFILE || (sets_limit && call->result == -VKI_EPERM);
}

/* malloc() goes on with mmap(), and does as well. */
void limits_before(struct call *call)
{
    if (call->lacks_heap && call->number != __NR_mmap && call->number != __NR_brk)
        log_limit("heap", "");
    call->lacks_heap = False;
}

void limits_after(struct call *call)
{
    HChar number[24];

    call->lacks_heap = call->number == __NR_brk && (UWord)call->result < call->arguments[0];
    if (call->result >= 0)
        return;
    if (is_refused(call)) {
        VG_(sprintf)(number, "%lu", call->number);
        log_limit("call", number);
    } else if (lacks_address_space(call)) {
        VG_(sprintf)(number, "%lu", call->arguments[1] / LARGE_MAPPING);
        log_limit("address-space", number);
    } else if (lacks_descriptors(call)) {
        log_limit("descriptors", "");
    } else if (call->number == __NR_rt_sigaction && call->arguments[0] == RESERVED_SIGNAL &&
               call->arguments[1] && readable(call->arguments[1], sizeof(UWord)) &&
               *(const UWord *)call->arguments[1] > (UWord)VKI_SIG_IGN) {
        log_limit("signal", "");
    }
}

void limits_check_thread(ThreadId parent, ThreadId child)
{
    (void)parent;
    if (child == VG_N_THREADS - 1)
        log_limit("threads", "");
}

/* Valgrind ends the process after this. */
void __wrap_vgModuleLocal_am_barf_toolow(const HChar *table)
{
    log_limit("mappings", "");
    __real_vgModuleLocal_am_barf_toolow(table);
}
