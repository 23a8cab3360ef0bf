/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Makes a region of each benchmark in a Google Benchmark suite.
 *
 * The library runs a benchmark's function in rounds, each with a new State, until one has taken
 * long enough. Here the tool sets each State's iterations, and stops the library's clock until the
 * round that is to be the last. Rounds have 1, 1, 16, 256 and so on, and the final count comes
 * twice. So the whole series follows from that count, and two builds that are given the same do the
 * same work. Only the last round is kept, and the earlier ones have warmed it up. */
#include "nest.h"
#include "system.h"

#include <pub_tool_libcprint.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>

enum {
    GROWTH = 16,
    MOST_ITERATIONS = 1 << 16,
    ENOUGH_WORK = 500000,      /* instructions in a thread's loop, with what is paused */
    TOO_MUCH_WORK = 100000000, /* to go on to the old build's count */
    LONG_ENOUGH = 1000000      /* seconds, for any minimum time */
};

/* The start of benchmark::State. Its header's inline code depends on this. */
struct state {
    ULong iterations_left, batch_leftover, iterations;
};

struct round {
    Bool is_dropped;
};

/* The benchmark that is running. */
static struct {
    const HChar *name; /* NULL if it is not known */
    Addr arguments;
    UInt threads, states;
    ULong iterations, wanted; /* for each thread; `wanted` is the old build's, or 0 */
    ULong work, operations;   /* in this round */
    Bool is_fixed;            /* the suite has chosen its iterations */
    Bool has_enough, is_repeat, is_skipped;
    struct round *round;
} current;

static void log_problem(const HChar *problem)
{
    HChar line[512];

    VG_(snprintf)(line, sizeof line - 1, "suite %s %s", problem, current.name ? current.name : "");
    log_line(VG_(strcat)(line, "\n"));
}

/* protocol.h has the file's format. */
static ULong old_iterations(const HChar *name)
{
    static const HChar *batches;

    batches = batches ? batches : read_run_file(PMCI_BATCHES_FILE);
    for (const HChar *line = batches; line && *line; line += VG_(strlen)(line) + 1) {
        HChar *rest;
        ULong iterations = VG_(strtoull16)(line, &rest);

        if (VG_(strcmp)(rest + 1, name) == 0)
            return iterations;
    }
    return 0;
}

/* The library allows a name twice. */
static const HChar *unique_name(const HChar *name)
{
    static struct used {
        struct used *next;
        const HChar *name;
    } * all_used;
    struct used *used = VG_(malloc)("vpmu.used", sizeof *used);
    HChar *numbered;
    UInt uses = 0;

    *used = (struct used){all_used, name};
    for (all_used = used; used; used = used->next)
        uses += VG_(strcmp)(used->name, name) == 0;
    if (uses == 1)
        return name;
    numbered = VG_(malloc)("vpmu.name", VG_(strlen)(name) + sizeof " #4294967295");
    VG_(sprintf)(numbered, "%s #%u", name, uses);
    return numbered;
}

static void begin_benchmark(Addr arguments, UInt threads, ULong iterations)
{
    VG_(memset)(&current, 0, sizeof current);
    current.name = suite_name_of(arguments, threads);
    current.arguments = arguments;
    current.threads = threads;
    current.iterations = iterations;
    if (!current.name) {
        log_problem("unreadable");
        return;
    }
    current.name = unique_name(current.name);
    current.wanted = old_iterations(current.name);
    current.is_fixed = iterations != 1 || VG_(strstr)(current.name, "/iterations:");
}

/* The first round says nothing of the work, as it may set things up. */
static void begin_round(void)
{
    UInt earlier_rounds = current.states / current.threads;

    current.has_enough &= earlier_rounds > 1;
    current.is_repeat = earlier_rounds == 1 || current.has_enough;
    if (earlier_rounds > 1 && !current.has_enough && !current.is_fixed)
        current.iterations *= GROWTH;
    current.work = current.operations = 0;
    if (current.round)
        current.round->is_dropped = True;
    current.round = VG_(calloc)("vpmu.round", 1, sizeof *current.round);
    current.round->is_dropped = current.is_skipped;
}

/* `arguments` are the constructor's, from the iterations on. */
static void take_state(struct attempt *attempt, Addr address, const UWord *arguments)
{
    struct state *state = writable(address, sizeof *state);
    UInt threads = (UInt)arguments[3];

    attempt->state = 0;
    if (!state || state->iterations != arguments[0] || threads == 0) {
        log_problem("unreadable");
        return;
    }
    if (arguments[1] != current.arguments || threads != current.threads)
        begin_benchmark(arguments[1], threads, arguments[0]);
    if (!current.name)
        return;
    if (current.states % threads == 0)
        begin_round();
    current.states++;
    if (!current.is_fixed)
        state->iterations = current.iterations;
    attempt->state = address;
    attempt->round = current.round;
    attempt->ends_search = False;
}

static void start_loop(struct attempt *attempt)
{
    if (!current.arguments)
        log_problem("unreadable");
    if (!attempt->state)
        return;
    if (chosen_events & NEEDS_TIMING) /* a long run would touch the set-up's pages only once */
        pages_set_all_present();
    attempt->is_looping = True;
    attempt->instructions = counts[PMCI_SIM_INSTRUCTIONS];
    nest_begin_benchmark(current.name, &attempt->round->is_dropped);
}

static Bool has_enough_work(void)
{
    ULong work = current.work / current.threads;

    if (current.wanted)
        return current.operations / current.threads >= current.wanted || work >= TOO_MUCH_WORK;
    return current.iterations >= MOST_ITERATIONS || work >= ENOUGH_WORK;
}

static void finish_loop(struct attempt *attempt)
{
    const struct state *state = readable(attempt->state, sizeof *state);
    ULong operations = state ? state->iterations + state->batch_leftover : 0;

    if (!attempt->is_looping)
        return;
    attempt->is_looping = False;
    nest_end_benchmark(operations);
    current.operations += operations;
    current.work += counts[PMCI_SIM_INSTRUCTIONS] - attempt->instructions;
    current.has_enough |= has_enough_work();
    attempt->ends_search = current.is_fixed || (current.is_repeat && current.has_enough);
}

static void skip(struct attempt *attempt)
{
    if (attempt->state && !current.is_skipped) {
        current.is_skipped = attempt->round->is_dropped = True;
        log_problem("skipped");
    }
}

/* A benchmark that times itself may say so only inside its loop, before the round's work is known.
 * So one of a single iteration has a round more. */
static void set_manual_time(const struct attempt *attempt)
{
    union {
        double seconds;
        UWord bits;
    } time = {current.is_repeat && current.has_enough ? LONG_ENOUGH : 0};

    if (attempt->state)
        set_register(VG_(get_running_tid)(), GUEST_REGISTER(YMM0), time.bits);
}

static Bool reads_the_clock(enum entry_kind kind)
{
    return kind >= ENTRY_START && kind <= ENTRY_RESUME;
}

void suite_enters(enum entry_kind kind)
{
    static const PtrdiffT registers[] = {GUEST_REGISTER(RDI), GUEST_REGISTER(RSI),
                                         GUEST_REGISTER(RDX), GUEST_REGISTER(RCX),
                                         GUEST_REGISTER(R8),  GUEST_REGISTER(R9)};
    struct attempt *attempt = &running_core->nest->attempt;

    for (UInt i = 0; kind < ENTRY_START && i < LENGTH(registers); i++)
        attempt->arguments[i] = thread_register(VG_(get_running_tid)(), registers[i]);
    attempt->timer_depth += reads_the_clock(kind);
    if (kind == ENTRY_FINISH || kind == ENTRY_STATE || kind == ENTRY_NAMED_STATE)
        finish_loop(attempt); /* one that was skipped may have left it by `break` */
    else if (kind == ENTRY_PAUSE && attempt->is_looping)
        nest_stop(STOPPED_BY_SUITE, True);
    else if (kind == ENTRY_SET_TIME)
        set_manual_time(attempt);
    else if (kind == ENTRY_SKIP)
        skip(attempt);
}

void suite_returns(enum entry_kind kind)
{
    struct attempt *attempt = &running_core->nest->attempt;
    const UWord *arguments = attempt->arguments;

    attempt->timer_depth -= reads_the_clock(kind);
    if (kind == ENTRY_NAME || kind == ENTRY_LIBCXX_NAME)
        suite_note_name(arguments[1], arguments[0], kind == ENTRY_LIBCXX_NAME);
    else if (kind == ENTRY_STATE || kind == ENTRY_NAMED_STATE)
        take_state(attempt, arguments[0], arguments + (kind == ENTRY_STATE ? 1 : 2));
    else if (kind == ENTRY_START)
        start_loop(attempt);
    else if (kind == ENTRY_RESUME)
        nest_stop(STOPPED_BY_SUITE, False);
}

Bool suite_sets_clock(const struct call *call)
{
    const struct nest *nest = nests ? thread_core(call->thread)->nest : NULL;
    struct vki_timespec *time;

    if (!nest || !nest->attempt.timer_depth || !nest->attempt.state ||
        call->number != __NR_clock_gettime)
        return False;
    time = writable(call->arguments[1], sizeof *time);
    if (time)
        *time = (struct vki_timespec){nest->attempt.ends_search ? LONG_ENOUGH : 1, 0};
    return True;
}
