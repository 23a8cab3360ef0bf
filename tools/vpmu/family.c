/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Process ids that repeat. The run's processes are numbered in the order of their birth, in a file
 * that they share. The ids that they are shown lie above any real one, so a real id passes through
 * unchanged, and a shown one that gets past this file can hit no other process. */
#include "system.h"

#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>

enum {
    REAL_IDS = 1 << 22, /* the kernel's PID_MAX_LIMIT */
    SHOWN_BASE = 5000000,
    MOST_MEMBERS = 1 << 20 /* later ones keep their real ids */
};

static struct family {
    UInt last_number;
    UInt numbers[REAL_IDS]; /* by real id; 0 for a stranger */
    struct member members[MOST_MEMBERS];
} * family;

static struct member outsider;
static UInt childs_number; /* during a fork */

struct member *self = &outsider;
UInt own_number;

static UInt new_number(void)
{
    UInt number = family ? __atomic_add_fetch(&family->last_number, 1, __ATOMIC_SEQ_CST) : 0;

    return number < MOST_MEMBERS ? number : 0;
}

static void enrol(UInt number, Int process)
{
    if (!family)
        return;
    family->members[number].process = process;
    __atomic_store_n(&family->numbers[process], number, __ATOMIC_SEQ_CST);
}

static UInt number_of(Int process)
{
    return family && process > 0 && process < REAL_IDS ? family->numbers[process] : 0;
}

static void become(UInt number)
{
    own_number = number;
    self = number ? &family->members[number] : &outsider;
    enrol(number, VG_(getpid)());
}

/* The first process also numbers its parent, which is pmc. */
void family_join(void)
{
    HChar path[VKI_PATH_MAX];
    SysRes mapping;
    Int file;

    VG_(snprintf)(path, sizeof path, "%s.family", log_path);
    file = VG_(fd_open)(path, VKI_O_RDWR | VKI_O_CREAT, 0600);
    mapping = VG_(am_shared_mmap_file_float_valgrind)(sizeof *family,
                                                      VKI_PROT_READ | VKI_PROT_WRITE, file, 0);
    if (!sr_isError(mapping) && ask_kernel(__NR_ftruncate, (UWord)file, sizeof *family, 0) == 0)
        family = (struct family *)sr_Res(mapping);
    VG_(close)(file);
    if (family && family->last_number == 0)
        enrol(new_number(), (Int)ask_kernel(__NR_getppid, 0, 0, 0));
    become(number_of(VG_(getpid)()) ? number_of(VG_(getpid)()) : new_number());
}

void family_in_child(void)
{
    become(childs_number);
}

Int shown_id(Int process)
{
    return number_of(process) ? SHOWN_BASE + (Int)number_of(process) : process;
}

Long real_id(Long id)
{
    Long number = (id < 0 ? -id : id) - SHOWN_BASE;

    if (!family || number <= 0 || number >= MOST_MEMBERS || !family->members[number].process)
        return id;
    return id < 0 ? -family->members[number].process : family->members[number].process;
}

void family_expect_child(void)
{
    childs_number = new_number();
}

void family_add_child(Int process)
{
    enrol(childs_number, process);
}

void family_follow_child(Int process)
{
    if (number_of(process))
        clock_follow(&family->members[number_of(process)]);
}
