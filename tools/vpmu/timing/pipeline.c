/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Runs a block's plan on the thread's core.
 *
 * Issue times are out of order, so whatever limits throughput is booked against the time of
 * dispatch, which never runs backwards. */
#include "timing.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    WAY_INTO_PMC = 24,     /* instructions, at most, before it says that it is busy */
    LONG_WAIT = CYCLES(30) /* for a load, beyond which its block stays in the scheduler */
};

Addr accessed[MOST_STEPS];

static ULong clock_of(const struct timing *core)
{
    return later(core->front, core->retired);
}

/* To a whole cycle, so that what follows does not depend on the fraction. */
static void set_clock(struct timing *core, ULong time)
{
    core->front = core->retired = core->last_call = core->blamed = time / CYCLES(1) * CYCLES(1);
}

/* pmc's own blocks take no time, and leave no trace in the core. They last from the call that led
 * there to the return. The work before them ends first, as it does at the fence before a reading.
 */
static __attribute__((noinline)) void skip_block(struct timing *core, Bool returns)
{
    if (core->is_rehearsing)
        return;
    if (!core->is_halted) {
        Bool was_called = core->instructions - core->instructions_at_call <= WAY_INTO_PMC;

        set_clock(core, was_called ? core->last_call : clock_of(core));
    }
    core->is_halted = *watched || !returns;
}

ALWAYS_INLINE Bool is_skipped(struct timing *core, Bool returns)
{
    if (LIKELY(!(*watched | core->is_halted)))
        return False;
    skip_block(core, returns);
    return True;
}

void timing_rehearse(struct timing *core, Bool is_on)
{
    if (core && (is_on ? !core->is_halted : core->is_rehearsing))
        core->is_halted = core->is_rehearsing = is_on;
}

/* A ring tells when the instruction so many places back was retired. */
ALWAYS_INLINE ULong ring_get(const ULong *ring, ULong position)
{
    return ring[(position >> RING_BITS) % RING];
}

ALWAYS_INLINE ULong ring_advance(ULong *ring, ULong position, UInt count, ULong time)
{
    ULong end = position + count;

    ring[(end >> RING_BITS) % RING] = time;
    if (UNLIKELY(count > 1 << RING_BITS)) {
        for (position += 1 << RING_BITS; position < end; position += 1 << RING_BITS)
            ring[(position >> RING_BITS) % RING] = time;
    }
    return end;
}

ALWAYS_INLINE struct forward *forward_of(struct timing *core, Addr address)
{
    return &core->forwards[address / sizeof(UInt) % FORWARDS];
}

ALWAYS_INLINE ULong run_load(struct timing *core, Addr address, ULong issue)
{
    const struct forward *forward = forward_of(core, address);
    ULong done = later(issue + L1_LATENCY, memory_access(core, address, issue));

    return later(done, forward->time & -(ULong)(forward->address == address));
}

/* Stores leave in order, each once its line is there. Dispatch waits while too many have not. */
ALWAYS_INLINE ULong run_store(struct timing *core, Addr address, ULong issue)
{
    ULong *place = &core->store_buffer[core->stores++ % STORE_BUFFER];
    ULong start = core->front = later(core->front, *place);

    if (UNLIKELY(shares_llc))
        memory_take_line(address >> LINE_BITS);
    *place = core->committed =
        later(later(core->committed, issue), memory_access(core, address, start));
    *forward_of(core, address) = (struct forward){address, issue + FORWARD_LATENCY};
    return issue;
}

static ULong run_rare_step(struct timing *core, const struct step *step, ULong issue)
{
    switch (step->kind) {
    case PREFETCH:
        memory_prefetch(core, accessed[step->operand], issue);
        return issue;
    case DIVIDE:
        core->divider_free = later(core->divider_free, core->front) + step->operand / 2;
        return later(issue + step->operand, core->divider_free);
    default:
        return core->lock_free = later(later(issue, core->lock_free), core->committed) + LOCK;
    }
}

ALWAYS_INLINE ULong issue_time(const ULong *ready, const struct time *time, ULong start)
{
    ULong first = later(start + time->start, ready[time->inputs[0].slot] + time->inputs[0].delay);

    return later(first, later(ready[time->inputs[1].slot] + time->inputs[1].delay,
                              ready[time->inputs[2].slot] + time->inputs[2].delay));
}

ALWAYS_INLINE void blame_until(struct timing *core, ULong *ticks, ULong time)
{
    *ticks += later(time, core->blamed) - core->blamed;
    core->blamed = later(time, core->blamed);
}

/* Returns when its last load is done. `blame` may be NULL. */
ALWAYS_INLINE ULong run_steps(struct timing *core, const struct plan *plan, ULong start,
                              struct blame *blame)
{
    ULong retired = core->retired;
    ULong loaded = 0;

    for (const struct step *step = plan->steps, *end = step + plan->step_count; step < end;
         step++) {
        ULong time = issue_time(core->ready, &step->time, start);

        if (step->kind == LOAD) {
            time = run_load(core, accessed[step->operand], time);
            loaded = later(loaded, time);
        } else if (step->kind == STORE) {
            time = run_store(core, accessed[step->operand], time);
        } else if (UNLIKELY(step->kind == LOAD_TARGET)) {
            core->ready[step->to] = run_load(core, accessed[step->operand], time);
            continue; /* it matters only if the guess was wrong */
        } else if (UNLIKELY(step->kind != COMPUTE)) {
            time = run_rare_step(core, step, time);
        }
        core->ready[step->to] = time;
        retired = later(retired, time);
        if (blame)
            blame_until(core, &blame->ticks[step->instruction], retired);
    }
    core->retired = retired;
    return loaded;
}

ALWAYS_INLINE ULong dispatch_time(struct timing *core, const struct plan *plan)
{
    ULong start = later(
        core->front, ring_get(core->window, core->instructions + plan->instructions / 2 - WINDOW));

    if (UNLIKELY((core->latest_code[plan->first_set] ^ plan->first_line) |
                 (core->latest_code[plan->last_set] ^ plan->last_line)))
        start += memory_fetch_code(core, plan->first_line, plan->last_line);
    return core->front = start;
}

ALWAYS_INLINE Bool is_mispredicted(struct timing *core, const struct plan *plan, UWord outcome)
{
    if (plan->ending == CONDITIONAL)
        return predictor_misses_direction(&core->predictor, plan->bias, (Bool)outcome);
    return plan->ending == INDIRECT &&
           predictor_misses_target(&core->predictor, plan->branch, outcome);
}

ALWAYS_INLINE void run_plan(struct timing *core, const struct plan *plan, UWord outcome,
                            struct blame *blame)
{
    ULong start = dispatch_time(core, plan);
    ULong loaded = run_steps(core, plan, start, blame);
    ULong front = later(core->front, start + plan->ticks[outcome != 0]);

    core->instructions =
        ring_advance(core->window, core->instructions, plan->instructions, core->retired);
    if (UNLIKELY(loaded > start + LONG_WAIT)) {
        core->waiting = ring_advance(core->scheduler, core->waiting, plan->waiting, loaded);
        front = later(front, ring_get(core->scheduler, core->waiting - SCHEDULER));
    }
    if (plan->calls) {
        core->last_call = later(later(front, start + CYCLES(1)) - CYCLES(1), core->retired);
        core->instructions_at_call = core->instructions;
    }
    if (blame)
        blame_until(core, &blame->shared, front);
    if (is_mispredicted(core, plan, outcome))
        front = later(front, issue_time(core->ready, &plan->decider, start)) + MISPREDICTION;
    core->front = front;
    if (blame)
        blame_until(core, &blame->ticks[plan->instructions - 1], front);
}

void pipeline_run(const struct plan *plan, UWord outcome)
{
    struct timing *core = running_core->timing;

    if (!is_skipped(core, plan->returns))
        run_plan(core, plan, outcome, NULL);
}

void pipeline_run_and_blame(struct plan *plan, UWord outcome)
{
    struct timing *core = running_core->timing;
    const struct follower *follower = running_core->follower;
    struct blame *blame = plan->blame;

    if (core->has_changed_frame)
        trace_drain();
    core->has_changed_frame = records && (plan->calls || plan->returns);
    if (is_skipped(core, plan->returns))
        return;
    if (blame->region != follower->region || blame->chain != chain_of(follower)) {
        plan_hand_over_blame(plan);
        blame->region = follower->region;
        blame->chain = chain_of(follower);
    }
    run_plan(core, plan, outcome, blame);
}

/* For what takes no plan. Returns the cycles that the profile has yet to get. */
static ULong take_unblamed(struct timing *core)
{
    ULong cycles = (later(clock_of(core), core->blamed) - core->blamed) / CYCLES(1);

    core->last_call = clock_of(core);
    core->blamed += cycles * CYCLES(1);
    return cycles;
}

static void blame_instruction(struct timing *core, Addr instruction)
{
    const struct follower *follower = running_core->follower;
    ULong cycles = take_unblamed(core);

    if (profiled_events & EVENT_BIT(ESTIMATED_CYCLES)) {
        trace_drain();
        profile_add(follower->region, chain_of(follower), place_of(&instruction, 1),
                    PMCI_SIM_ESTIMATED_CYCLES, cycles);
    }
}

void pipeline_rep_line(Addr address, UWord is_store)
{
    struct timing *core = running_core->timing;

    if (is_skipped(core, False))
        return;
    core->front = later(core->front + (is_store ? REP_LINE : 0),
                        ring_get(core->window, core->instructions - WINDOW));
    if (is_store && shares_llc)
        memory_take_line(address >> LINE_BITS);
    core->retired = later(core->retired, memory_access(core, address, core->front));
    core->instructions = ring_advance(core->window, core->instructions, 2, core->retired);
}

void pipeline_rep_end(Addr instruction)
{
    struct timing *core = running_core->timing;

    if (is_skipped(core, False))
        return;
    core->front += REP_START;
    blame_instruction(core, instruction);
}

void timing_system_call(Addr instruction, Bool is_for_the_vdso)
{
    struct timing *core = running_core->timing;

    if (!core || is_skipped(core, False))
        return;
    core->front = clock_of(core) + (is_for_the_vdso ? CLOCK_CALL : SYSTEM_CALL);
    blame_instruction(core, instruction);
}

void timing_fence(void)
{
    struct timing *core = running_core->timing;

    if (!core->is_rehearsing)
        set_clock(core, clock_of(core));
}

ULong timing_cycles(const struct timing *core)
{
    return clock_of(core) / CYCLES(1);
}
