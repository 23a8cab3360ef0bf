/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Which pages the process has touched. The kernel's own record would count Valgrind's touches too,
 * and follow the machine's huge pages and its load. */
#include "timing.h"

#include <pub_tool_aspacehl.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_mallocfree.h>

enum {
    PAGES = 1 << 25,        /* Valgrind gives the program no address beyond those */
    MOST_AT_ONCE = 1 << 30, /* bytes; a larger mapping is mostly a reservation */
    FAULT_AROUND = 16       /* pages of a file that the kernel maps at once */
};

static ULong present[PAGES / 64];

static void set_present(Addr page, Bool is_present)
{
    ULong *word = &present[page % PAGES / 64];

    if ((*word >> page % 64 & 1) != is_present)
        *word ^= 1ULL << page % 64;
}

/* A masked-off access comes as one to address 0. */
Bool page_is_present(Addr address)
{
    Addr page = address >> PAGE_BITS;

    return page == 0 || present[page % PAGES / 64] >> page % 64 & 1;
}

Bool page_fault(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    Bool is_of_file = segment && segment->kind == SkFileC;
    Addr page = address >> PAGE_BITS;
    Addr first =
        is_of_file ? VG_MAX(page - page % FAULT_AROUND, segment->start >> PAGE_BITS) : page;
    Addr last = is_of_file ? VG_MIN(page | (FAULT_AROUND - 1), segment->end >> PAGE_BITS) : page;

    for (page = first; page <= last; page++)
        set_present(page, True);
    return !is_of_file;
}

void pages_set(Addr start, SizeT size, Bool are_present)
{
    const Addr rest = (1 << PAGE_BITS) - 1;

    for (Addr page = (start + rest) >> PAGE_BITS; page < (start + size + rest) >> PAGE_BITS; page++)
        set_present(page, are_present);
}

void pages_set_all_present(void)
{
    Int count;
    Addr *starts = VG_(get_segment_starts)(SkAnonC, &count);

    for (Int i = 0; i < count; i++) {
        const NSegment *segment = VG_(am_find_nsegment)(starts[i]);

        if (segment && segment->hasW)
            pages_set(segment->start, VG_MIN(segment->end + 1 - segment->start, MOST_AT_ONCE),
                      True);
    }
    VG_(free)(starts);
}
