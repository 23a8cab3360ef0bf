/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * A clock that repeats. It moves when it is read, and when a wait runs out.
 *
 * A read adds a nanosecond for each instruction since the last, rounded down to 1,024 times a power
 * of 16. So a loop that works until a deadline ends in a bounded time. And it is that coarse so
 * that two builds mostly see the same times: they draw the same seeds, and a dearer loop does not
 * hide its cost by making fewer turns. Where they do not, the log shows it, and the verdict says
 * so. */
#include "system.h"

#include <pub_tool_libcprint.h>

#define FIRST_DATE (2000000000 * SECOND) /* after that of any file */
#define FIRST_UPTIME (1000 * SECOND)

enum {
    LEAST_STEP = 1024,
    STEP_FACTOR = 16,
    TICK = 10000000 /* of times() */
};

Bool clock_is_watched;
struct clock_use clock_use;

static Long now;
static Long worked;        /* the part of it that stands for this process's CPU time */
static Long caught_up;     /* and the part that does not repeat */
static ULong instructions; /* at the last read; 0 before the first */

void clock_start(void)
{
    now = self->time;
}

void clock_leave(void)
{
    HChar line[64];

    self->time = now - caught_up;
    VG_(sprintf)(line, "clock %lld %lld\n", clock_use.reads, clock_use.time);
    if (clock_use.reads)
        log_line(line);
    clock_use = (struct clock_use){0};
}

Long clock_peek(void)
{
    return now;
}

void clock_reach(Long time)
{
    now = VG_MAX(now, time);
}

void clock_follow(const struct member *child)
{
    clock_reach(child->time + caught_up);
}

void clock_catch_up(Long time)
{
    caught_up += VG_MAX(now, time) - now;
    clock_reach(time);
}

Long clock_read(void)
{
    Long since = instructions ? (Long)(threads_instructions() - instructions) : 0;
    Long step = LEAST_STEP;

    while (step * STEP_FACTOR <= since)
        step *= STEP_FACTOR;
    instructions = threads_instructions();
    clock_use.reads++;
    clock_use.time += step;
    worked += step;
    now += step;
    clock_is_watched = True;
    timers_check();
    return now;
}

Long clock_origin(Word clock)
{
    enum {
        REAL_COARSE = 5,
        REAL_ALARM = 8,
        ATOMIC = 11
    };

    return clock == CLOCK_REAL || clock == REAL_COARSE || clock == REAL_ALARM || clock == ATOMIC
               ? FIRST_DATE
               : FIRST_UPTIME;
}

Long real_time(Word clock)
{
    struct vki_timespec time = {0, 0};

    ask_kernel(__NR_clock_gettime, (UWord)clock, (UWord)&time, 0);
    return time.tv_sec * SECOND + time.tv_nsec;
}

struct vki_timespec timespec_of(Long time)
{
    return (struct vki_timespec){time / SECOND, time % SECOND};
}

static struct vki_timeval timeval_of(Long time)
{
    return (struct vki_timeval){time / SECOND, time % SECOND / 1000};
}

static Long cpu_time(void)
{
    clock_read();
    return worked;
}

static Long time_on(Int clock)
{
    Bool is_of_cpu =
        clock < 0 || clock == VKI_CLOCK_PROCESS_CPUTIME_ID || clock == VKI_CLOCK_THREAD_CPUTIME_ID;

    return is_of_cpu ? cpu_time() : clock_origin(clock) + clock_read();
}

/* The kernel has just written to the same places. Valgrind leaves the program no vDSO. */
void clock_after(struct call *call)
{
    void *first = (void *)call->arguments[0];
    void *second = (void *)call->arguments[1];

    switch (call->number) {
    case __NR_clock_gettime:
        *(struct vki_timespec *)second = timespec_of(time_on((Int)call->arguments[0]));
        break;
    case __NR_gettimeofday:
        if (first)
            *(struct vki_timeval *)first = timeval_of(time_on(CLOCK_REAL));
        break;
    case __NR_time:
        call_return(call, time_on(CLOCK_REAL) / SECOND);
        if (first)
            *(Word *)first = call->result;
        break;
    case __NR_times:
        call_return(call, time_on(CLOCK_STEADY) / TICK);
        if (first)
            *(struct vki_tms *)first = (struct vki_tms){.tms_utime = worked / TICK};
        break;
    case __NR_getrusage:
        ((struct vki_rusage *)second)->ru_utime = timeval_of(cpu_time());
        ((struct vki_rusage *)second)->ru_stime = timeval_of(0);
        break;
    default:
        break;
    }
}
