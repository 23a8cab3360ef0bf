/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The calls that a thread is in. */
#include "profile.h"

#include <pub_tool_mallocfree.h>

enum {
    OWN_CALLS = 8,
    FRAMES_SEARCHED = 256
};

/* Going by the stack pointer also unwinds what longjmp and exceptions leave behind. */
void unwind_to(struct follower *follower, Addr stack_pointer)
{
    while (follower->depth && follower->frames[follower->depth - 1].stack_pointer < stack_pointer)
        follower->depth--;
}

struct call_frame *push_frame(struct follower *follower, Addr stack_pointer)
{
    if (follower->depth == MOST_FRAMES)
        return NULL;
    if (follower->depth == follower->room) {
        follower->room = 2 * follower->room + 64;
        follower->frames = VG_(realloc)("vpmu.frames", follower->frames,
                                        follower->room * sizeof *follower->frames);
    }
    follower->frames[follower->depth].stack_pointer = stack_pointer;
    return &follower->frames[follower->depth++];
}

static const struct context *chain_with(const struct follower *follower, struct place *call)
{
    const struct context *outer = chain_of(follower);

    if (profiles_calls)
        return follower->depth < DEEPEST_CHAIN
                   ? context_like((struct context){.parent = outer, .call = call})
                   : outer;
    if (call->is_own && !call->as_chain)
        call->as_chain = context_like((struct context){.call = call});
    return call->is_own ? call->as_chain : outer;
}

static void push_call(struct follower *follower, struct place *call, Addr stack_pointer)
{
    const struct context *chain = chain_with(follower, call);
    struct call_frame *frame = push_frame(follower, stack_pointer);

    if (frame)
        *frame = (struct call_frame){stack_pointer, call, chain};
}

void enter_call(struct follower *follower, struct place *call, Addr stack_pointer)
{
    unwind_to(follower, stack_pointer + 1);
    push_call(follower, call, stack_pointer);
}

/* It shares its stack pointer with the call before it, and takes the place of an earlier one. */
void enter_tail_call(struct follower *follower, struct place *jump, Addr stack_pointer)
{
    const struct call_frame *frames = follower->frames;

    if (follower->depth == 0 || frames[follower->depth - 1].stack_pointer != stack_pointer)
        return;
    if (follower->depth > 1 && frames[follower->depth - 2].stack_pointer == stack_pointer)
        follower->depth--;
    push_call(follower, jump, stack_pointer);
}

/* Innermost first, and each call once. Returns their number. */
static UInt find_calls(const struct place **calls, Bool must_be_own)
{
    const struct follower *follower = running_core->follower;
    UInt count = 0;

    for (UInt up = 1; up <= VG_MIN(follower->depth, FRAMES_SEARCHED) && count < OWN_CALLS; up++) {
        const struct place *call = follower->frames[follower->depth - up].call;
        Bool is_wanted = must_be_own ? call->is_own : !is_in_runtime(call);

        for (UInt i = 0; i < count; i++)
            is_wanted &= calls[i] != call;
        if (is_wanted)
            calls[count++] = call;
    }
    return count;
}

const struct context *chain_of_own_calls(void)
{
    const struct place *calls[OWN_CALLS];
    const struct context *chain = NULL;
    UInt count = find_calls(calls, True);

    for (count = count ? count : find_calls(calls, False); count > 0; count--)
        chain = context_like((struct context){.parent = chain, .call = calls[count - 1]});
    return chain;
}
