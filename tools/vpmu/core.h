/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * What the tool needs of Valgrind's core beyond its interface for tools. The tool is linked with
 * the core, so these can be called, and those that CMakeLists.txt names can be wrapped. */
#ifndef CORE_H
#define CORE_H

#include <libvex_guest_amd64.h>
#include <pub_tool_basics.h>

SysRes VG_(do_syscall)(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f, UWord g,
                       UWord h);
SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT length, UInt protection, Int file,
                                               Off64T offset);

/* How the core runs one system call. */
struct handlers {
    void (*before)(ThreadId thread, void *layout, void *arguments, void *status, UWord *flags);
    void (*after)(ThreadId thread, void *arguments, void *status);
};

enum {
    MAY_BLOCK = 1 << 1 /* among those flags: other threads run meanwhile, and signals come */
};

#define WRAPPED(type, name, ...)     \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

WRAPPED(ULong, vgPlain_di_notify_mmap, Addr address, Bool allow_file_v, Int descriptor);
WRAPPED(void, sanityCheckIRSB, const IRSB *block, const HChar *caller, Bool is_flat, IRType word);
WRAPPED(void, vgPlain_client_syscall, ThreadId thread, UInt kind);
WRAPPED(const struct handlers *, vgModuleLocal_get_linux_syscall_entry, UInt number);
WRAPPED(void, vgModuleLocal_am_barf_toolow, const HChar *table);
WRAPPED(void, vgModuleLocal_acquire_sched_lock, void *lock);
void vgModuleLocal_release_sched_lock(void *lock);

#define GUEST_REGISTER(name) offsetof(VexGuestAMD64State, guest_##name)

/* Valgrind keeps a second set after the program's, for tools. They stay 0 in this one. */
#define SHADOW_REGISTERS sizeof(VexGuestAMD64State)

#endif
