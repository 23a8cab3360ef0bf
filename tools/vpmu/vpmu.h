/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The simulated PMU, a Valgrind tool. Translated code counts instructions and appends the rest of
 * what happens to a trace; the models work the trace off whenever someone wants a count. */
#ifndef VPMU_H
#define VPMU_H

#include <pub_tool_basics.h>
#include <pub_tool_tooliface.h>

#include <pmc_impl/sys/protocol.h>

#include "../steady/routines.h"
#include "cache.h"
#include "core.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define EVENT_BIT(event) (1U << PMCI_SIM_##event)

/* The events that need each part of the simulation. */
enum {
    NEEDS_STREAMS = EVENT_BIT(L2_EXPOSED_MISSES) | EVENT_BIT(LLC_EXPOSED_MISSES),
    NEEDS_LLC = EVENT_BIT(LLC_MISSES) | EVENT_BIT(LLC_EXPOSED_MISSES),
    NEEDS_L2 = NEEDS_LLC | NEEDS_STREAMS | EVENT_BIT(LLC_ACCESSES) | EVENT_BIT(L2_MISSES),
    NEEDS_L1D = NEEDS_L2 | EVENT_BIT(L2_ACCESSES) | EVENT_BIT(L1D_MISSES),
    NEEDS_L1I = NEEDS_L2 | EVENT_BIT(L2_ACCESSES) | EVENT_BIT(L1I_MISSES),
    NEEDS_DTLB = EVENT_BIT(DTLB_MISSES),
    NEEDS_EVERY_ACCESS =
        NEEDS_DTLB | EVENT_BIT(LOADS) | EVENT_BIT(STORES) | EVENT_BIT(L1D_ACCESSES),
    NEEDS_DATA = NEEDS_L1D | NEEDS_EVERY_ACCESS,
    NEEDS_PREDICTOR = EVENT_BIT(BRANCH_MISSES),
    NEEDS_BRANCHES = NEEDS_PREDICTOR | EVENT_BIT(BRANCHES),
    NEEDS_TRACE = NEEDS_DATA | NEEDS_L1I | NEEDS_BRANCHES,
    NEEDS_TIMING = EVENT_BIT(ESTIMATED_CYCLES),
    NEEDS_ALLOCATORS = EVENT_BIT(ALLOCATIONS) | EVENT_BIT(ALLOCATED_BYTES),
    FOR_CALLERS =
        NEEDS_ALLOCATORS | EVENT_BIT(SYSCALLS), /* a profile gives them to the program's line */
    PER_INSTRUCTION = EVENT_BIT(INSTRUCTIONS) | EVENT_BIT(L1I_ACCESSES) /* always counted */
};

/* ---- main.c ---- */

extern UInt chosen_events;
extern Bool repeats; /* the clock, process ids, random numbers and turns */
extern Bool mends;   /* false if a baseline was measured without that; see limits.c */

extern Bool is_muted; /* only instructions count, whatever the program opens */

/* A baseline is checked with the model that it recorded. In 1, prefetch instructions do nothing,
 * and the branch predictor is a simple one. */
extern UInt model;

/* At its exit, or before an exec. */
void program_ends(void);

/* ---- log.c ---- */

extern const HChar *log_path;

void log_line(const HChar *line);
void log_limit(const HChar *name, const HChar *detail); /* once for each */

/* Called by translated code just before an instruction that Valgrind cannot run. */
void note_unknown_instruction(UWord is_avx512);

/* ---- trace.c ---- */

/* An entry is address << ADDRESS_SHIFT | size << SIZE_SHIFT | kind. */
enum trace_kind {
    TRACE_LOAD,
    TRACE_STORE,
    TRACE_LANE,  /* more of the same load: Valgrind splits some vector operands */
    TRACE_FETCH, /* of code; with a size, a software prefetch */
    TRACE_BLOCK, /* code runs from here, which tells how the last branch went */
    /* The address is the one after the branch. Calls and returns are never mispredicted. */
    TRACE_CONDITIONAL,
    TRACE_INDIRECT,
    TRACE_CERTAIN,
    TRACE_NOTHING /* never in the trace */
};

enum {
    SIZE_SHIFT = 3,
    ADDRESS_SHIFT = 16,
    TRACE_LENGTH = 4096, /* a power of two */
    FILTERED_SETS = 512,
    BLOCK_ENTRIES = 8192, /* more than a block can add: Valgrind's longest have 100 instructions */
    COUNTERS = 32         /* a power of two, so that any ECX can be masked into range */
};

static inline enum trace_kind kind_of(ULong entry)
{
    return (enum trace_kind)(entry & ((1U << SIZE_SHIFT) - 1));
}

extern ULong trace[TRACE_LENGTH + BLOCK_ENTRIES];

/* A block's entries count once it has stored its cursor over both fields, so a fault takes back
 * those that it has made so far. */
extern struct trace_cursor {
    UInt next;
    UInt unsettled; /* of the entries before that */
} trace_cursor;

/* The last of the counts is no event: it is the work that instructions do not show. */
#define HIDDEN_WORK (COUNTERS - 1)

extern ULong counts[COUNTERS]; /* the running thread's, as of the last trace_drain() */

/* The line that each L1 set saw last. Another access to it changes nothing in any cache, so
 * translated code leaves it out of the trace. */
extern ULong latest_lines[2][FILTERED_SETS];

struct core;

void trace_forget_lines(void);
void trace_work_off(struct core *core, const ULong *entry, const ULong *end);
void trace_drain(void);
void trace_enter_line(ULong line); /* makes room, and adds the fetch of a block's first line */
void keep_coherent(const ULong *entry, const ULong *end);

/* ---- strings.c, string_costs.c ---- */

/* A thread's call of a string routine that is charged by length. */
struct string_call {
    Addr stack_after; /* its return; 0 if there is no such call */
    Addr address;
    UWord arguments[3];
    ULong instructions; /* the thread's count before it */
    Bool is_rehearsal;  /* see REQUEST_SCRATCH */
    void *scratch;
    SizeT scratch_size;
};

Word strings_add(UWord routine, Addr address, Addr neighbour);
Addr strings_scratch(SizeT size);
void strings_interrupt(struct core *core); /* which may be NULL */
enum routine routine_at(Addr address);
Bool may_end_routine(Addr address);
ULong cost_by_length(enum routine routine, const UWord *arguments, UWord result);

/* Called by translated code. */
void routine_starts(Addr address, Addr stack_pointer, UWord first, UWord second, UWord third);
void routine_returns(UWord result, UWord second_result);

/* ---- models.c ---- */

enum level {
    L1D,
    L1I,
    L2,
    LLC,
    DTLB,
    LEVELS
};

enum {
    PAGE_BITS = 12,
    PATTERNS = 1 << 14,
    TARGETS = 1 << 10
};

struct clock_use {
    Long reads, time;
};

/* Each thread has a core to itself, so its counts do not depend on how threads take turns. */
struct core {
    ULong counts[COUNTERS]; /* while it is not running */
    struct cache caches[LEVELS];
    ThreadId thread;
    ULong last_branch; /* the entry of a branch whose outcome is not yet known, or 0 */
    UInt history;
    UChar patterns[PATTERNS];
    Addr targets[TARGETS];
    struct predictor *predictor; /* these three are NULL unless an event needs them */
    struct streams *streams;
    struct timing *timing;
    struct follower *follower;
    struct nest *nest;    /* NULL unless the tool makes regions */
    Addr allocator_stack; /* at the start of the allocator that is running, or 0 */
    struct {
        SizeT size;
        Addr result; /* where it puts the block's address, if it does not return it */
    } allocation;
    struct core *next;
    struct string_call string_call;
    struct clock_use clock_before_set_up; /* of its regions */
};

extern struct cache geometry[LEVELS];
extern UInt line_bits;

Bool can_filter(enum level level); /* by latest_lines; in trace.c */
void core_build_models(struct core *core);
void core_flush(struct core *core, Addr start, SizeT size);
void core_take_line(ULong line); /* for the running core, from the others */
void core_share_line(ULong line);
void core_free(struct core *core);
Bool branch_is_mispredicted(struct core *core, Bool is_indirect, Addr after, Addr target);

/* ---- threads.c ---- */

extern struct core *running_core, *all_cores;

void threads_start(void);
void thread_runs(ThreadId thread);
struct core *thread_core(ThreadId thread); /* NULL until it has run */
void thread_ends(ThreadId thread);
void threads_lose_memory(Addr start, SizeT size);
void threads_lose_pages(Addr start, SizeT size); /* their contents, at least */
void threads_choose_events(UInt events);
ULong thread_count(ThreadId thread, UInt event);
ULong threads_instructions(void); /* of all that the process has had */

/* What all threads have counted since the last call. */
void threads_take_totals(ULong totals[PMCI_SIM_EVENTS]);

/* ---- sharing.c ---- */

enum {
    OWNERS = 1 << 14
};

/* The lines that only one core has. */
struct directory {
    struct owner {
        ULong line;
        const struct core *core;
    } owners[OWNERS];
};

extern Bool shares_llc;

/* For a store. Returns whether it was that core's alone already. */
Bool directory_take(struct directory *directory, ULong line, const struct core *core);
void directory_share(struct directory *directory, ULong line); /* for the running core's miss */
void sharing_shorten_turn(ThreadId thread);

/* ---- timing/ ---- */

struct timing *timing_new(void);
void timing_free(struct timing *core);
ULong timing_cycles(const struct timing *core);
void timing_flush(struct timing *core, Addr start, SizeT size);
void timing_lose_memory(struct timing *core, Addr start, SizeT size);
void timing_system_call(Addr instruction, Bool is_for_the_vdso);
void timing_rehearse(struct timing *core, Bool is_on); /* `core` may be NULL */
void timing_hand_over_blame(void);
void timing_forget_block(Addr translation, VexGuestExtents extents);
void pages_set(Addr start, SizeT size, Bool are_present);
void pages_set_all_present(void); /* of those that are mapped now */

/* Called by translated code, before a reading. */
void timing_fence(void);

/* ---- symbols.c, allocations.c ---- */

/* `place` is a function's offset in the file, and a global's address as the file has it. */
typedef void symbol_visitor(const HChar *name, ULong place, ULong size, void *context);

void visit_functions(const HChar *path, symbol_visitor *visit, void *context);
void visit_globals(const HChar *path, symbol_visitor *visit, void *context);
ULong address_in_file(const HChar *path, ULong offset);

/* False for a static program with no symbols. `code` is any of the program's. */
Bool allocations_are_known(Addr code);

/* ---- requests.c ---- */

Bool handle_request(ThreadId thread, UWord *arguments, UWord *result);
void handles_freeze(ThreadId thread);

/* For a thread that has a count of WIDE_COUNT or more, before it reads that. */
#define USUAL_WIDTH 48
#define WIDE_COUNT (1ULL << (USUAL_WIDTH - 2))
void handles_widen(ThreadId thread);

/* ---- decode.c ---- */

enum opcode_map {
    ONE_BYTE,
    MAP_0F,
    MAP_0F38,
    MAP_0F3A
};

enum {
    REX_WIDE = 8,
    NO_REGISTER = -1
};

struct instruction {
    const UChar *opcode; /* its last byte */
    enum opcode_map map;
    UChar rex;
    Bool has_rep, is_vex;
    enum trace_kind branch; /* TRACE_NOTHING if it is none */
    Bool is_string, repeats, is_rdpmc, is_avx512, is_ud2, uses_long_double;
    Bool loads_float_modes, saves_float_modes, saves_x87_status;
    Bool is_full_fence, is_prefetch;
    Bool has_false_accesses; /* Valgrind does its work through memory, where the CPU does not */
    struct memory_operand {  /* only of a prefetch */
        Int base, index;
        UChar scale;
        Bool is_relative; /* to the next instruction */
        Long displacement;
    } memory;
};

/* Of an opcode that is told apart by its ModRM byte. */
static inline UInt operation_of(const UChar *opcode)
{
    return opcode[1] >> 3 & 7;
}

static inline Int register_offset(Int number)
{
    return (Int)GUEST_REGISTER(RAX) + number * (Int)sizeof(ULong);
}

struct instruction decode(Addr address);

/* Whether the flags may be read after a block that ends with it. */
Bool keeps_flags(const struct instruction *instruction, Addr next_address);

/* ---- instrument.c ---- */

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);

#endif
