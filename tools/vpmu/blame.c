/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * For a gate, what a library does is laid on the call that led there from the program's own code.
 * Only such calls are followed, and each is a chain by itself. */
#include "block.h"
#include "objects.h"

#include <pub_tool_mallocfree.h>

/* A call, with one of its targets. */
struct way_out {
    struct way_out *next; /* the first two fields are the hash table's */
    UWord key;
    const struct place *call;
    Addr target;
    const struct context *chain; /* NULL if it stays in the program's own code */
};

Bool blames;

static Word ways_differ(const void *first, const void *second)
{
    const struct way_out *a = first;
    const struct way_out *b = second;

    return a->call != b->call || a->target != b->target;
}

static const struct context *chain_for(const struct place *call, Addr target)
{
    static VgHashTable *ways;
    struct way_out wanted = {.key = (UWord)call * 31 + target, .call = call, .target = target};
    struct way_out *way;

    ways = ways ? ways : VG_(HT_construct)("vpmu.ways");
    way = VG_(HT_gen_lookup)(ways, &wanted, ways_differ);
    if (way)
        return way->chain;
    way = VG_(malloc)("vpmu.way", sizeof *way);
    *way = wanted;
    if (!is_own_code(target))
        way->chain = context_like((struct context){.call = call, .callee = place_of(&target, 1)});
    VG_(HT_add_node)(ways, way);
    return way->chain;
}

/* The three below are called by translated code. */

static void come_back(Addr stack_pointer)
{
    struct follower *follower = running_core->follower;

    trace_drain();
    unwind_to(follower, stack_pointer);
    follower->limit =
        follower->depth ? follower->frames[follower->depth - 1].stack_pointer : NO_FRAME;
}

static void go_out(const struct context *chain, Addr stack_pointer)
{
    struct follower *follower = running_core->follower;
    struct call_frame *frame;

    come_back(stack_pointer + 1);
    profile_count_call(follower->region, chain);
    frame = push_frame(follower, stack_pointer);
    if (!frame)
        return;
    frame->chain = chain;
    follower->limit = stack_pointer;
}

static void go_anywhere(const struct place *call, Addr target, Addr stack_pointer)
{
    const struct context *chain = chain_for(call, target);

    if (chain)
        go_out(chain, stack_pointer);
}

/* A jump to a known place may be a tail call. The other jumps are mostly those of a switch. */
Bool jumps_out(const struct block *block, const IRSB *in)
{
    return in->jumpkind == Ijk_Boring && block->instruction.branch == TRACE_CERTAIN &&
           in->next->tag == Iex_Const && is_own_code(block->address) &&
           !is_own_code(in->next->Iex.Const.con->Ico.U64);
}

void blame_end_block(struct block *block, const IRSB *in)
{
    Bool is_direct = in->next->tag == Iex_Const;
    Bool calls_out = in->jumpkind == Ijk_Call && is_own_code(block->address) &&
                     !(is_direct && is_own_code(in->next->Iex.Const.con->Ico.U64));
    const struct place *place;
    IRExpr *stack_pointer;

    if (in->jumpkind == Ijk_Ret && !is_own_code(block->address))
        call_if_above(block, offsetof(struct core, follower), "come_back", come_back);
    if (!calls_out && !jumps_out(block, in))
        return;
    place = place_of(&block->address, 1);
    stack_pointer = get_register(block, GUEST_REGISTER(RSP));
    if (is_direct)
        call(block, "go_out", go_out,
             mkIRExprVec_2(address_of(chain_for(place, in->next->Iex.Const.con->Ico.U64)),
                           stack_pointer));
    else
        call(block, "go_anywhere", go_anywhere,
             mkIRExprVec_3(address_of(place), in->next, stack_pointer));
}
