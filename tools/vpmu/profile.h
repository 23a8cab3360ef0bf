/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The profile: which instruction, in which region and under which calls, each event belongs to. */
#ifndef PROFILE_H
#define PROFILE_H

#include "vpmu.h"

#include <pub_tool_hashtable.h>

/* In the size field of a TRACE_BLOCK entry. Size 0 is the start of a block. */
enum marker {
    MARK_RUN = 1, /* the address is a place whose instructions have just run */
    MARK_CAUSE,   /* the address is the place that the next entries come from */
    MARK_STACK,   /* the address is the stack pointer after a call or a return */
    MARK_CALL,    /* the address is the place of that call */
    MARK_JUMP     /* or of a jump out of the program's own code, which may be a tail call */
};

static inline UInt marker_of(ULong entry)
{
    return kind_of(entry) == TRACE_BLOCK ? (UShort)entry >> SIZE_SHIFT : 0;
}

#define NO_FRAME (~(Addr)0)

enum {
    LONGEST_RUN = 128,
    DEEPEST_CHAIN = 127,
    MOST_FRAMES = 1 << 20
};

/* A region under its parent, or a call under its caller. The root of each kind is NULL. */
struct context {
    struct context *next; /* the first two fields are the hash table's */
    UWord key;
    const struct context *parent;
    const HChar *name;            /* of a region */
    const struct place *call;     /* or else */
    const struct place *callee;   /* if the call leaves the program's own code; see blame.c */
    const struct context *origin; /* in a nest, the program's region that it stands for */
    const Bool *is_dropped;       /* in a nest, of a benchmark's round */
    const struct context *same_as;
    UInt id;
    Bool is_nested;
    Bool is_unselected; /* a region that PMC_REGIONS leaves out */
};

/* Instructions that run one after the other. */
struct place {
    struct place *next;
    UWord key;
    UInt file; /* from 1; 0 for code that is in none */
    ULong offset;
    struct cell *latest;
    const struct context *as_chain; /* of this call alone, once it has been made */
    Bool is_own;                    /* set only under `records` */
    UInt length;
    UShort starts[]; /* from `offset` */
};

struct cell {
    struct cell *next;
    UWord key;
    const struct place *place;
    const struct context *region, *chain;
    const struct datum *datum;
    ULong fetched, used; /* bytes; see data.c */
    ULong calls;         /* only at a chain's callee */
    ULong counts[];      /* one for each profiled event */
};

/* What the profile follows of one thread. */
struct follower {
    Addr limit;              /* for blame.c, the top frame's stack pointer; it must come first */
    struct pmci_watch watch; /* all zero until the thread has regions */
    UWord was_busy;
    VgHashTable *regions_by_node;
    const struct context *region;
    struct place *cause;
    VgHashTable *fetches; /* see data.c */
    UInt depth, room;
    struct call_frame {
        Addr stack_pointer;
        const struct place *call;
        /* All the calls if they are profiled, and else the latest from the program's own code. */
        const struct context *chain;
    } * frames;
};

/* ---- profile.c ---- */

extern UInt profiled_events;
extern Bool records; /* for `pmc record`, which follows every call and return */
extern Bool profiles_calls;

struct place *place_of(const Addr *instructions, UInt length);
struct place *place_in_run(const struct place *run, UInt index);
const struct context *context_like(struct context wanted);
Bool is_in_runtime(const struct place *place);
UInt file_number(const HChar *path);
void profile_work_off(struct core *core, ULong *entry, const ULong *end);

static inline const struct context *chain_of(const struct follower *follower)
{
    return follower->depth ? follower->frames[follower->depth - 1].chain : NULL;
}

void profile_add(const struct context *region, const struct context *chain, struct place *place,
                 UInt event, ULong amount);

/* Works entries off that come from one instruction, and gives it their events. Returns its cell for
 * that datum, or NULL if there were no events. `address` is that of the data, or 0. */
struct cell *charge_cause(struct core *core, const ULong *entry, const ULong *end, Addr address);

void profile_count_call(const struct context *region, const struct context *chain);

/* Adds to the running thread's count. The profile gives it to the nearest call from outside the
 * runtime's libraries, unless `instruction` is there itself. */
void count_for_caller(UInt event, ULong amount, Addr instruction);

/* For a string routine, whose own instructions are left out. */
void profile_charge(const struct follower *follower, Addr address, ULong instructions);

/* Appends all that was gathered since the last call to that process's file; 0 discards it. */
void profile_flush(Int process);

/* ---- frames.c ---- */

void unwind_to(struct follower *follower, Addr stack_pointer);
struct call_frame *push_frame(struct follower *follower,
                              Addr stack_pointer); /* NULL if it is too deep */
void enter_call(struct follower *follower, struct place *call, Addr stack_pointer);
void enter_tail_call(struct follower *follower, struct place *jump, Addr stack_pointer);

/* The running thread's latest calls from the program's own code, or else from outside the runtime.
 */
const struct context *chain_of_own_calls(void);

/* ---- blame.c ---- */

extern Bool blames;

/* ---- watch.c ---- */

/* Translated code calls watch_notice() when the word at `watched` is not `watched_value`. */
extern const UWord *watched;
extern UWord watched_value;

void watch_notice(void);
void watch_resume(const struct follower *follower);
Word watch_start(Addr address);
void watch_forget(struct follower *follower, Addr start, SizeT size);

#endif
