/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The estimate of cycles: one fixed, generic out-of-order core. docs/estimate.md describes it.
 *
 * No cycle is stepped through. One pass in program order gives each value the time at which it is
 * ready: the latest of its inputs and of its own dispatch, plus its latency. Dispatch is held up by
 * the core's width, by a full window and by mispredictions. So independent work overlaps, and
 * dependent work does not.
 *
 * reduce.c turns a block into a plan once, and pipeline.c runs that each time the block has run.
 * Any change to a result needs a new model, as baselines hold the old one's; see `model`. */
#ifndef TIMING_H
#define TIMING_H

#include "../block.h"
#include "../predictor.h"
#include "../streams.h"

/* Times are in ticks. */
#define CYCLES(count) ((count)*30U)

enum {
    DISPATCH = CYCLES(1) / 6, /* of one instruction */
    WINDOW = 256,             /* instructions */
    SCHEDULER = 96,           /* of those, how many may wait for a miss */
    STORE_BUFFER = 64,
    MISS_SLOTS = 16,
    PREFETCH_SLOTS = 32,
    PREFETCH_DISTANCE = 32, /* strides */

    L1_LATENCY = CYCLES(4),
    L2_LATENCY = CYCLES(14),
    LLC_LATENCY = CYCLES(55),
    MEMORY_LATENCY = CYCLES(330),
    WALK_LATENCY = CYCLES(80),
    FORWARD_LATENCY = CYCLES(4), /* from a store to a load */
    VECTOR_FORWARD = CYCLES(4),  /* and so much more for a vector or a floating-point number */
    L2_INTERVAL = CYCLES(2),     /* between two lines that come into L1 */
    SET_INTERVAL = CYCLES(8),    /* and into one set of it, as they share a bank */
    MEMORY_INTERVAL = CYCLES(7),

    MISPREDICTION = CYCLES(17),
    LOCK = CYCLES(12),
    REP_START = CYCLES(30),
    REP_LINE = CYCLES(2),
    SYSTEM_CALL = CYCLES(800),
    CLOCK_CALL = CYCLES(60), /* which the vDSO answers */
    FIRST_TOUCH = CYCLES(5000)
};

/* ---- costs.c ---- */

enum unit {
    INTEGER_UNIT,
    MULTIPLIER,
    VECTOR_UNIT,
    DIVIDER,
    MICROCODE, /* nothing else is dispatched meanwhile */
    UNITS
};

struct cost {
    UChar cycles, unit;
};

struct cost cost_of(const struct instruction *instruction);

/* ---- rep.c ---- */

void rep_add_statement(struct block *block, const IRStmt *statement);

/* ---- plans.c ---- */

/* A slot holds the time at which a value is ready. A block's own values come after the registers.
 */
enum slot {
    ALWAYS_READY,
    FIRST_INTEGER,
    FLAGS = FIRST_INTEGER + 16,
    FIRST_VECTOR,
    X87_STACK = FIRST_VECTOR + 17,
    REGISTERS,
    MOST_STEPS = 2048,
    SLOTS = REGISTERS + MOST_STEPS
};

enum {
    MOST_INPUTS = 3
};

/* The latest of `start` after the block's own dispatch, and of each slot's time plus its delay. A
 * chain of arithmetic only adds to the delays, so it takes no step of its own. */
struct time {
    UShort start;
    struct input {
        UShort slot, delay;
    } inputs[MOST_INPUTS];
};

enum step_kind {
    COMPUTE,
    LOAD,
    STORE,
    LOAD_TARGET, /* of an indirect branch */
    PREFETCH,
    DIVIDE,
    LOCKED
};

struct step {
    struct time time;
    UShort to;
    UChar kind;
    UChar instruction; /* its number in the block */
    UShort operand;    /* the latency of a division, or the index of an address */
};

enum ending {
    GOES_ON, /* or branches where it is certain to */
    CONDITIONAL,
    INDIRECT
};

struct plan {
    UInt step_count, instructions;
    UInt ticks[2]; /* for its dispatch or its busiest unit, by whether its branch is taken */
    UInt waiting;  /* instructions from its first load on */
    enum ending ending;
    Bool calls, returns;
    struct time decider; /* what its branch waits for; it is needed only after a misprediction */
    Addr first_line, last_line;
    Addr branch;
    UInt bias;                 /* its place in the predictor */
    UChar first_set, last_set; /* of those lines */
    struct blame *blame;       /* NULL unless cycles are profiled */
    struct step steps[];
};

/* The ticks that each instruction has cost since the profile last got them. */
struct blame {
    const struct place *run;
    const struct context *region, *chain;
    ULong shared; /* by all of them */
    ULong ticks[];
};

/* Takes a plan whose steps each write a slot of their own, and the slots of the registers' last
 * values. `steps` must have room for a copy to each register. */
struct plan *plan_finish(struct plan plan, struct step *steps, UShort finals[REGISTERS]);
void plan_keep(struct plan *plan, Addr translation, const Addr *instructions);
void plan_hand_over_blame(struct plan *plan);

/* ---- memory.c ---- */

enum {
    LINE_BITS = 6,
    L1_SETS = 64,
    L1_WAYS = 8,
    TLB_ENTRIES = 2048,
    FORWARDS = 256,
    FILL_BITS = 6,
    RING = 64, /* of retirement times, for eight instructions each */
    RING_BITS = 3
};

/* A tag's lowest bit marks a line that a stream has prefetched, and that is still unused. */
struct l1_set {
    UInt tags[L1_WAYS];
    ULong last_uses[L1_WAYS]; /* each has its way in its lowest bits */
    ULong arrivals[L1_WAYS];
    ULong bank_free;
};

/* A bit for each of eight tags that equals `tag`. */
static inline UInt match_eight(const UInt *tags, UInt tag)
{
    typedef Int four_tags __attribute__((vector_size(16), aligned(4), may_alias));
    typedef float four_signs __attribute__((vector_size(16)));
    const four_tags *fours = (const four_tags *)tags;

    return (UInt)(__builtin_ia32_movmskps((four_signs)(fours[0] == (Int)tag)) |
                  __builtin_ia32_movmskps((four_signs)(fours[1] == (Int)tag)) << 4);
}

static inline UInt l1_tag(Addr line)
{
    return (UInt)(line / L1_SETS + 1) << 1;
}

struct timing {
    ULong front;                           /* when the next instruction can be dispatched */
    ULong retired;                         /* when all so far are done */
    ULong last_call, instructions_at_call; /* the time just before it */
    ULong blamed;                          /* what the profile has got */
    ULong instructions, waiting, stores, accesses;
    ULong committed, divider_free, lock_free, l2_free, memory_free;
    Bool has_changed_frame; /* the trace holds a call or a return that the profile must see */
    UWord is_halted;        /* for pmc, or for the rehearsal of a string routine */
    Bool is_rehearsing;
    ULong window[RING], scheduler[RING], store_buffer[STORE_BUFFER];
    ULong miss_slots[MISS_SLOTS], prefetch_slots[PREFETCH_SLOTS];
    Addr latest_code[L1_SETS];
    struct l1_set l1[L1_SETS];
    UInt tlb[TLB_ENTRIES];
    struct forward {
        Addr address;
        ULong time;
    } forwards[FORWARDS];
    struct fill {
        Addr line;
        ULong arrival;
    } fills[1 << FILL_BITS]; /* the latest that were asked for, by a hash of their line */
    struct cache code, l2, llc;
    struct streams streams;
    struct predictor predictor;
    ULong ready[SLOTS];
};

ULong memory_search(struct timing *core, Addr address, ULong when);
ULong memory_fetch_code(struct timing *core, Addr first_line, Addr last_line);
void memory_prefetch(struct timing *core, Addr address, ULong when);
void memory_take_line(Addr line);

static inline ULong use_way(struct timing *core, struct l1_set *set, UInt way)
{
    core->accesses += L1_WAYS;
    set->last_uses[way] = core->accesses | way;
    return set->arrivals[way];
}

/* When the line is in L1, if it is asked for at `when`. An access to two lines counts as its first.
 */
static inline ULong memory_access(struct timing *core, Addr address, ULong when)
{
    Addr line = address >> LINE_BITS;
    struct l1_set *set = &core->l1[line % L1_SETS];
    UInt matches = match_eight(set->tags, l1_tag(line));

    if (UNLIKELY(!matches))
        return memory_search(core, address, when);
    return use_way(core, set, (UInt)__builtin_ctz(matches));
}

/* ---- pages.c ---- */

Bool page_is_present(Addr address);

/* Makes it present. Returns whether it had to be cleared. */
Bool page_fault(Addr address);

/* ---- pipeline.c; these are called by translated code ---- */

extern Addr accessed[MOST_STEPS];

void pipeline_run(const struct plan *plan, UWord outcome);
void pipeline_run_and_blame(struct plan *plan, UWord outcome);
void pipeline_rep_line(Addr address, UWord is_store);
void pipeline_rep_end(Addr instruction);

static inline ULong later(ULong a, ULong b)
{
    return a > b ? a : b;
}

#endif
