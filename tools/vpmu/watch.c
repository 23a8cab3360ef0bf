/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Learns the running thread's region, at no cost to the program. The region changes only while the
 * thread is inside pmc, so each block checks the word that says so, and the rest is read from the
 * client's memory when it changes. No pointer in there is trusted. */
#include "nest.h"
#include "system.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_vki.h>

enum {
    DEEPEST_PATH = 2048,
    STATE_BITS = 3
};

struct known_node {
    struct known_node *next;
    UWord key;
    const struct context *region;
};

static const UWord never_busy;
const UWord *watched = &never_busy;
UWord watched_value;

/* 0 if there is none. */
static UWord word_at(Addr address)
{
    return readable(address, sizeof(UWord)) ? *(const UWord *)address : 0;
}

/* "" if it does not end in the program's memory. */
static const HChar *name_at(Addr address)
{
    for (const HChar *end = (const HChar *)address; address && readable((Addr)end, 1); end++) {
        if (!*end)
            return (const HChar *)address;
    }
    return "";
}

static const struct context *region_of(struct follower *follower, Addr node, UInt depth)
{
    struct known_node *known = VG_(HT_lookup)(follower->regions_by_node, node);
    const struct context *outer;
    Addr parent;

    if (known)
        return known->region;
    parent = word_at(node + follower->watch.parent_in_node);
    if (!parent || depth == DEEPEST_PATH)
        return NULL;
    outer = region_of(follower, parent, depth + 1);
    known = VG_(malloc)("vpmu.node", sizeof *known);
    known->key = node;
    known->region = context_like(
        (struct context){.parent = outer,
                         .name = name_at(word_at(node + follower->watch.name_in_node)),
                         .is_unselected = (word_at(node + follower->watch.state_in_node) &
                                           STATE_BITS) == follower->watch.unselected_state});
    VG_(HT_add_node)(follower->regions_by_node, known);
    return known->region;
}

void watch_resume(const struct follower *follower)
{
    watched = follower->watch.busy ? (const UWord *)follower->watch.busy : &never_busy;
    watched_value = follower->was_busy;
}

/* pmc's own work, and a pause, belong to no region. */
void watch_notice(void)
{
    struct follower *follower = running_core->follower;
    const struct pmci_watch *watch = &follower->watch;
    Bool is_stopped = *watched || word_at(watch->pauses);
    const struct context *region = NULL;

    trace_drain();
    follower->was_busy = watched_value = *watched;
    if (watch->busy && !is_stopped)
        region = region_of(follower, word_at(watch->node), 0);
    if (nests)
        nest_follow(region, is_stopped);
    else
        follower->region = region;
}

Word watch_start(Addr address)
{
    struct follower *follower = running_core->follower;
    const struct pmci_watch *watch = (const struct pmci_watch *)address;

    if (!readable(address, sizeof *watch) || !readable(watch->busy, sizeof(UWord)))
        return -VKI_EFAULT;
    if (follower->regions_by_node)
        VG_(HT_destruct)(follower->regions_by_node, VG_(free));
    follower->regions_by_node = VG_(HT_construct)("vpmu.nodes");
    follower->watch = *watch;
    watch_resume(follower);
    if (profiled_events || nests)
        watch_notice();
    return 0;
}

void watch_forget(struct follower *follower, Addr start, SizeT size)
{
    if (follower->watch.busy - start >= size)
        return;
    follower->watch.busy = follower->was_busy = 0;
    if (!nests)
        follower->region = NULL;
    if (running_core)
        watch_resume(running_core->follower);
}
