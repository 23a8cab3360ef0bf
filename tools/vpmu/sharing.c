/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * With --cache shared, threads have one last level, and a store takes its line out of the other
 * threads' own caches. */
#include "vpmu.h"

#include <pub_tool_machine.h>

enum {
    SHORT_TURN = 1000 /* blocks; Valgrind's own turns have 100,000 */
};

Bool shares_llc;

/* It remembers only some owners. For any other line, the caches are searched. */
Bool directory_take(struct directory *directory, ULong line, const struct core *core)
{
    struct owner *owner = &directory->owners[line % OWNERS];
    Bool had_it = owner->line == line && owner->core == core;

    *owner = (struct owner){line, core};
    return had_it;
}

void directory_share(struct directory *directory, ULong line)
{
    struct owner *owner = &directory->owners[line % OWNERS];

    if (owner->line == line && owner->core != running_core)
        owner->core = NULL;
}

/* A line changes hands at most once in a turn, so short turns show more of that. */
void sharing_shorten_turn(ThreadId thread)
{
    const PtrdiffT offset = offsetof(VexGuestAMD64State, host_EvC_COUNTER);
    Int blocks_left;

    if (!shares_llc || !all_cores->next)
        return;
    VG_(get_shadow_regs_area)(thread, (UChar *)&blocks_left, 0, offset, sizeof blocks_left);
    blocks_left = VG_MIN(blocks_left, SHORT_TURN);
    VG_(set_shadow_regs_area)(thread, 0, offset, sizeof blocks_left, (const UChar *)&blocks_left);
}
