/* The `time` event: CLOCK_MONOTONIC, at the cost of reading the CPU's ticks.
 *
 * clock_gettime() is no system call, but runs a varying number of instructions, which could not be
 * subtracted from an enclosing region. So it is only used to fit a straight line from ticks to
 * nanoseconds. The line is extended for no longer than the span that it was measured over, so its
 * error stays near that of one clock_gettime(), and a suspend or a change of rate is soon put
 * right.
 *
 * Where the kernel keeps time by another clock, as in most KVM guests, each CPU's ticks may be its
 * own. A line then holds only until the thread is switched out. Regions see that in a counter's
 * page, and anchor the line anew; all else calls clock_gettime(). */
#ifndef PMCI_COUNTERS_CLOCK_H
#define PMCI_COUNTERS_CLOCK_H

#include "../sys/perf.h"

enum {
    PMCI_CLOCK_LEAST_NS = 10000, /* the shortest span that gives a rate */
    PMCI_CLOCK_LEAST_TICKS = 512,
    PMCI_CLOCK_MOST_NS = 20000000 /* the longest that a line is followed */
};

PMCI_INLINE uint64_t pmci_fenced_ticks(void)
{
    uint64_t ticks;

    pmci_arch_fence();
    ticks = pmci_arch_ticks();
    pmci_arch_fence();
    return ticks;
}

/* Takes the tightest of three tries, as any one may be interrupted. */
static void pmci_clock_take_point(struct pmci_clock *clock)
{
    uint64_t tightest = UINT64_MAX;

    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = pmci_arch_ticks();
        uint64_t ns = pmci_sys_now();
        uint64_t width;

        pmci_arch_fence();
        width = pmci_arch_ticks() - before;
        if (width <= tightest) {
            tightest = width;
            clock->tick = before + width / 2;
            clock->ns = ns;
        }
    }
}

static void pmci_clock_move_origin(struct pmci_clock *clock)
{
    clock->origin_tick = clock->tick;
    clock->origin_ns = clock->ns;
}

/* `skipped` is what the set takes off its times; the line has it taken off already. */
static void pmci_clock_redraw(struct pmci_clock *clock, uint64_t skipped)
{
    uint64_t old_rate = clock->rate;
    uint64_t ticks;
    uint64_t ns;

    clock->reach = 0;
    pmci_clock_take_point(clock);
    ticks = clock->tick - clock->origin_tick;
    ns = clock->ns - clock->origin_ns;
    if (ns >= PMCI_CLOCK_LEAST_NS && ticks >= PMCI_CLOCK_LEAST_TICKS) {
        uint64_t rate = pmci_scale(ns, (uint64_t)1 << 32, ticks);
        int jumped = rate == 0 || (old_rate && pmci_max(rate, old_rate) - pmci_min(rate, old_rate) >
                                                   old_rate / 64);

        clock->rate = jumped ? 0 : rate;
        if (!jumped)
            clock->reach = pmci_scale(ticks, pmci_min(ns, PMCI_CLOCK_MOST_NS), ns);
        if (jumped || ns >= PMCI_CLOCK_MOST_NS)
            pmci_clock_move_origin(clock);
    }
    clock->ns -= skipped;
}

static void pmci_clock_start(struct pmci_clock *clock)
{
    clock->has_ticks = pmci_sys_ticks_are_steady();
    pmci_clock_take_point(clock);
    pmci_clock_move_origin(clock);
}

/* For a thread that may be on another CPU now. What was measured of the rate is kept. */
static void pmci_clock_anchor(struct pmci_clock *clock, uint64_t skipped)
{
    uint64_t ticks = clock->tick - clock->origin_tick;
    uint64_t ns = clock->ns + skipped - clock->origin_ns;

    pmci_clock_take_point(clock);
    clock->origin_tick = clock->tick - ticks;
    clock->origin_ns = clock->ns - ns;
    clock->ns -= skipped;
}

PMCI_INLINE uint64_t pmci_clock_ns_after(const struct pmci_clock *clock, uint64_t ticks)
{
    return clock->ns + (ticks * clock->rate >> 32);
}

/* The time at `tick`. Returns 0 if the line does not reach it. Its cost is constant either way. */
PMCI_INLINE int pmci_clock_follow(const struct pmci_clock *clock, uint64_t tick, uint64_t *ns)
{
    uint64_t ticks = tick - clock->tick;

    *ns = pmci_clock_ns_after(clock, ticks);
    return ticks < clock->reach;
}

/* Redraws the line when it is half used, so that a reader who only follows it has some left.
 * Returns whether it did. */
static int pmci_clock_refresh(struct pmci_clock *clock, uint64_t tick, uint64_t skipped)
{
    int is_due = tick - clock->tick >= clock->reach / 2;

    if (is_due)
        pmci_clock_redraw(clock, skipped);
    return is_due;
}

static uint64_t pmci_clock_read(struct pmci_clock *clock, uint64_t skipped)
{
    uint64_t tick;
    uint64_t ns;

    if (!clock->has_ticks)
        return pmci_sys_now() - skipped;
    tick = pmci_fenced_ticks();
    if (pmci_clock_refresh(clock, tick, skipped))
        tick = pmci_fenced_ticks();
    return pmci_clock_follow(clock, tick, &ns) ? ns : pmci_sys_now() - skipped;
}

#endif
