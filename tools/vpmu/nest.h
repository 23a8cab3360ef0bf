/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Regions that the tool makes by itself, of functions and of a suite's benchmarks. Each thread has
 * a nest: a stack of those that are open, with the program's own regions among them. */
#ifndef NEST_H
#define NEST_H

#include "objects.h"
#include "profile.h"

#include <pub_tool_libcprint.h>

/* Why a thread's regions are not counting. */
enum stop {
    STOPPED_BY_PMC = 1, /* for its own work, or a pause */
    STOPPED_BY_SUITE = 2
};

/* What one thread has counted in one context. */
struct tally {
    struct tally *next; /* the first two fields are the hash table's */
    UWord key;
    const struct context *context;
    ULong thread;
    ULong calls, operations;
    UInt open; /* frames; only the outermost adds to the total */
    struct sum {
        ULong total, self, min, max;
        struct sample *latest;
    } sums[]; /* one for each tallied event */
};

/* A thread's run of a benchmark's function; see suite.c. */
struct attempt {
    UWord arguments[6]; /* of the library's function that is running */
    Addr state;
    struct round *round;
    UInt timer_depth; /* how many of the library's functions that read the clock are running */
    Bool is_looping, ends_search;
    ULong instructions; /* the thread's count at the start of the loop */
};

struct nest {
    Addr limit; /* a stack pointer above this has left a frame; it must come first */
    Addr loop;  /* the start of a function, while that function itself jumps there */
    struct frame *frames;
    UInt depth, capacity;
    struct tally *root;
    const struct context *own; /* the program's innermost region */
    UInt stops;
    Bool has_regions;
    ULong read_at[PMCI_SIM_EVENTS]; /* the thread's counts at the last change, by tallied event */
    ULong clocks[PMCI_SIM_EVENTS];  /* the same, less all that was stopped */
    struct attempt attempt;
};

/* ---- nest.c; but for nest_end(), these are for the running thread ---- */

extern Bool nests;

struct nest *nest_new(void);

/* Open calls count up to here. */
void nest_end(struct core *core);
void nest_free(struct nest *nest);
void nest_in_child(void);

void nest_follow(const struct context *own_region, Bool is_stopped);
void nest_stop(enum stop reason, Bool is_on);
void nest_begin_benchmark(const HChar *name, const Bool *is_dropped);
void nest_end_benchmark(ULong operations);

/* Called by translated code. */
void nest_enter(struct entry *entry, Addr address, Addr stack_pointer);
void nest_unwind(Addr stack_pointer);

/* ---- tallies.c ---- */

extern UInt tallied[PMCI_SIM_EVENTS], tallied_count;
extern UInt tallied_threads; /* that have had a region */

void tallies_start(UInt events);
struct tally *tally_of(const struct context *context, ULong thread);
void tally_add_sample(struct tally *tally, UInt column, ULong count);

/* Writes them as profile.c describes, and starts from nothing. `out` may be NULL. */
void tallies_flush(VgFile *out);

/* ---- suite.c ---- */

void suite_enters(enum entry_kind kind);
void suite_returns(enum entry_kind kind);

/* ---- suite_names.c ---- */

void suite_note_name(Addr address, Addr string, Bool is_libcxx);
const HChar *suite_name_of(Addr arguments, UInt threads); /* NULL if it cannot be found */

#endif
