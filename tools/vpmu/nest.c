/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Opens and closes the frames of a thread's nest. A call ends when the stack pointer rises above
 * its return address. That holds for a return, an exception and longjmp() alike, and leaves a tail
 * call inside its caller. */
#include "nest.h"
#include "system.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>

struct frame {
    struct entry *entry; /* NULL for a benchmark, and for one of the program's regions */
    struct context kind; /* what its context is, whatever the parent; no name if it has none */
    struct tally *tally; /* with no context of its own, its parent's */
    Addr stack_pointer;  /* with no entry, its parent's */
    Bool is_call;        /* and not the rest of one, as after a fork */
    ULong starts[PMCI_SIM_EVENTS];
};

Bool nests;

struct nest *nest_new(void)
{
    static ULong threads;
    struct nest *nest = VG_(calloc)("vpmu.nest", 1, sizeof *nest);

    nest->limit = NO_FRAME;
    nest->root = tally_of(NULL, ++threads);
    return nest;
}

void nest_free(struct nest *nest)
{
    if (nest) {
        VG_(free)(nest->frames);
        VG_(free)(nest);
    }
}

static struct tally *tally_below(const struct nest *nest, UInt depth)
{
    return depth ? nest->frames[depth - 1].tally : nest->root;
}

/* It must come before each change. The estimate of cycles steps back on the way into pmc. */
static void catch_up(struct nest *nest, const ULong *thread_counts)
{
    struct tally *tally = tally_below(nest, nest->depth);

    for (UInt i = 0; i < tallied_count; i++) {
        ULong now = VG_MAX(thread_counts[tallied[i]], nest->read_at[i]);
        ULong passed = nest->stops ? 0 : now - nest->read_at[i];

        nest->clocks[i] += passed;
        tally->sums[i].self += passed;
        nest->read_at[i] = now;
    }
}

static struct nest *begin_change(void)
{
    trace_drain();
    catch_up(running_core->nest, counts);
    return running_core->nest;
}

static void end_change(struct nest *nest)
{
    nest->limit = nest->depth ? nest->frames[nest->depth - 1].stack_pointer : NO_FRAME;
    running_core->follower->region = nest->stops ? NULL : tally_below(nest, nest->depth)->context;
}

/* A function that is on the path already is that region again. */
static struct tally *find_tally(const struct frame *frame, const struct tally *parent)
{
    struct context wanted = frame->kind;

    for (const struct context *outer = parent->context; frame->entry && outer;
         outer = outer->parent) {
        if (!outer->origin && !outer->is_dropped && VG_(strcmp)(outer->name, wanted.name) == 0)
            return tally_of(outer, parent->thread);
    }
    wanted.parent = parent->context;
    wanted.is_nested = True;
    return tally_of(context_like(wanted), parent->thread);
}

/* Puts the frame at `depth` under the one below it. */
static void hang(struct nest *nest, UInt depth)
{
    struct frame *frame = &nest->frames[depth];
    struct tally *parent = tally_below(nest, depth);
    struct entry *entry = frame->entry;

    if (!entry)
        frame->stack_pointer = depth ? frame[-1].stack_pointer : NO_FRAME;
    if (!frame->kind.name) {
        frame->tally = parent;
        return;
    }
    frame->tally =
        entry && entry->last_parent == parent ? entry->last_tally : find_tally(frame, parent);
    frame->tally->open++;
    if (entry) {
        entry->last_parent = parent;
        entry->last_tally = frame->tally;
    }
}

static void push(struct nest *nest, struct entry *entry, struct context kind, Addr stack_pointer)
{
    struct frame *frame;

    if (nest->depth == nest->capacity) {
        nest->capacity = 2 * nest->capacity + 8;
        nest->frames = VG_(realloc)("vpmu.frames", nest->frames, nest->capacity * sizeof *frame);
    }
    frame = &nest->frames[nest->depth];
    frame->entry = entry;
    frame->kind = kind;
    frame->stack_pointer = stack_pointer;
    frame->is_call = True;
    for (UInt i = 0; i < tallied_count; i++)
        frame->starts[i] = nest->clocks[i];
    hang(nest, nest->depth++);
}

static void count_call(struct nest *nest, const struct frame *frame)
{
    struct tally *tally = frame->tally;

    tallied_threads += !nest->has_regions;
    nest->has_regions = True;
    tally->calls += frame->is_call;
    tally->open--;
    for (UInt i = 0; tally->open == 0 && i < tallied_count; i++) {
        tally->sums[i].total += nest->clocks[i] - frame->starts[i];
        if (frame->is_call)
            tally_add_sample(tally, i, nest->clocks[i] - frame->starts[i]);
    }
}

/* A function may begin a region and return, or end one. So frames above this one move down, and
 * each call counts at the path where it ends. */
static void end_frame(struct nest *nest, UInt depth)
{
    if (nest->frames[depth].kind.name)
        count_call(nest, &nest->frames[depth]);
    nest->depth--;
    for (; depth < nest->depth; depth++) {
        nest->frames[depth] = nest->frames[depth + 1];
        nest->frames[depth].tally->open -= nest->frames[depth].kind.name != NULL;
        hang(nest, depth);
    }
}

static Bool is_on_signal_stack(Addr address)
{
    ThreadId thread = VG_(get_running_tid)();

    return address - VG_(thread_get_altstack_min)(thread) < VG_(thread_get_altstack_size)(thread);
}

/* For a stack pointer above the frame's. A signal's handler leaves the interrupted call open. */
static Bool has_left(Addr frame, Addr stack_pointer)
{
    if (stack_pointer == frame + sizeof(Addr))
        return True;
    if (is_on_signal_stack(stack_pointer) && !is_on_signal_stack(frame))
        return False;
    if (!is_on_signal_stack(frame) &&
        VG_(am_find_nsegment)(frame) != VG_(am_find_nsegment)(stack_pointer))
        log_limit("stacks", "");
    return True;
}

/* A function may end by jumping to the END of its region, whose last block then returns for it. */
void nest_unwind(Addr stack_pointer)
{
    struct nest *nest = begin_change();

    if (*watched != watched_value)
        watch_notice();
    while (nest->limit < stack_pointer && has_left(nest->limit, stack_pointer)) {
        UInt depth = nest->depth - 1;
        enum entry_kind kind;

        while (!nest->frames[depth].entry)
            depth--;
        kind = nest->frames[depth].entry->kind;
        end_frame(nest, depth);
        end_change(nest);
        if (kind > ENTRY_PART)
            suite_returns(kind);
    }
}

static Bool is_split_from(const struct entry *entry, const struct entry *caller)
{
    return entry->kind == ENTRY_PART && caller && caller->kind == ENTRY_FUNCTION &&
           VG_(strcmp)(entry->name, caller->name) == 0;
}

static void enter_function(struct nest *nest, struct entry *entry, Addr stack_pointer)
{
    const struct frame *top = nest->depth ? &nest->frames[nest->depth - 1] : NULL;
    Bool is_rest = top && is_split_from(entry, top->entry);

    /* Functions that jump to each other for ever take no more stack, and so no more frames. */
    if (top && top->entry && top->kind.name && top->stack_pointer == stack_pointer &&
        top->tally->open > 1)
        end_frame(nest, nest->depth - 1);
    push(nest, entry, (struct context){.name = is_rest ? NULL : entry->name}, stack_pointer);
}

/* A string routine's count is taken back at its end, so nothing inside it can be a region. */
void nest_enter(struct entry *entry, Addr address, Addr stack_pointer)
{
    struct nest *nest = running_core->nest;

    nest_unwind(stack_pointer);
    if (nest->loop == address) {
        nest->loop = 0;
    } else if (entry->kind > ENTRY_PART) {
        suite_enters(entry->kind);
        push(nest, entry, (struct context){0}, stack_pointer);
    } else if (!nest->stops && !running_core->string_call.stack_after) {
        enter_function(nest, entry, stack_pointer);
    }
    end_change(nest);
}

void nest_stop(enum stop reason, Bool is_on)
{
    struct nest *nest = begin_change();

    nest->stops = is_on ? nest->stops | reason : nest->stops & ~(UInt)reason;
    end_change(nest);
}

static Bool is_inside(const struct context *inner, const struct context *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner == outer;
}

static void begin_own(struct nest *nest, const struct context *region)
{
    if (region == nest->own)
        return;
    begin_own(nest, region->parent);
    push(nest, NULL, (struct context){.name = region->name, .origin = region}, 0);
    nest->own = region;
}

void nest_follow(const struct context *own_region, Bool is_stopped)
{
    struct nest *nest = running_core->nest;

    nest_stop(STOPPED_BY_PMC, is_stopped);
    if (is_stopped)
        return;
    for (UInt depth = nest->depth; !is_inside(own_region, nest->own);) {
        if (nest->frames[--depth].kind.origin) {
            end_frame(nest, depth);
            nest->own = nest->own->parent;
        }
    }
    begin_own(nest, own_region);
    end_change(nest);
}

void nest_begin_benchmark(const HChar *name, const Bool *is_dropped)
{
    struct nest *nest = begin_change();

    push(nest, NULL, (struct context){.name = name, .is_dropped = is_dropped}, 0);
    end_change(nest);
}

void nest_end_benchmark(ULong operations)
{
    struct nest *nest = begin_change();

    for (UInt depth = nest->depth; depth-- > 0;) {
        if (nest->frames[depth].kind.is_dropped) {
            nest->frames[depth].tally->operations += operations;
            end_frame(nest, depth);
        }
    }
    nest_stop(STOPPED_BY_SUITE, False);
}

void nest_end(struct core *core)
{
    struct nest *nest = core->nest;

    if (!nest)
        return;
    if (core == running_core)
        trace_drain();
    catch_up(nest, core == running_core ? counts : core->counts);
    while (nest->depth > 0)
        end_frame(nest, nest->depth - 1);
    nest->limit = NO_FRAME;
    nest->own = core->follower->region = NULL;
}

/* The parent counts the calls that are open. */
void nest_in_child(void)
{
    struct nest *nest = begin_change();

    nest->has_regions = False;
    for (struct frame *frame = nest->frames; frame < nest->frames + nest->depth; frame++) {
        frame->is_call = False;
        VG_(memcpy)(frame->starts, nest->clocks, sizeof frame->starts);
    }
}
