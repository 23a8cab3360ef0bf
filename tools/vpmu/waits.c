/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Keeps sleeps, time-outs and timers working under the clock that repeats. They take real time, so
 * a deadline is put into the kernel's terms; and when one runs out, the program's clock moves to
 * it. A wait that ends early takes no time, unless the program keeps waiting for something outside.
 */
#include "system.h"

#define NEVER (5000000000 * SECOND)

enum unit {
    TIMESPEC,
    TIMEVAL,
    MILLISECONDS
};

enum {
    TIMED_OUT = 110, /* ETIMEDOUT */
    RELATIVE = -1,   /* in place of a clock */
    IS_ABSOLUTE = 1  /* the flag of timers and of clock_nanosleep() */
};

struct time_out {
    UWord number;
    UInt argument;
    enum unit unit;
    Word on_expiry;
    Word clock;
};

static const struct time_out time_outs[] = {
    {__NR_nanosleep, 0, TIMESPEC, 0, RELATIVE},
    {__NR_clock_nanosleep, 2, TIMESPEC, 0, RELATIVE},
    {__NR_futex, 3, TIMESPEC, -TIMED_OUT, RELATIVE},
    {CALL_FUTEX_WAITV, 3, TIMESPEC, -TIMED_OUT, CLOCK_STEADY},
    {__NR_poll, 2, MILLISECONDS, 0, RELATIVE},
    {__NR_ppoll, 2, TIMESPEC, 0, RELATIVE},
    {__NR_select, 4, TIMEVAL, 0, RELATIVE},
    {__NR_pselect6, 4, TIMESPEC, 0, RELATIVE},
    {__NR_epoll_wait, 3, MILLISECONDS, 0, RELATIVE},
    {__NR_epoll_pwait, 3, MILLISECONDS, 0, RELATIVE},
    {CALL_EPOLL_PWAIT2, 3, TIMESPEC, 0, RELATIVE},
    {__NR_rt_sigtimedwait, 2, TIMESPEC, -VKI_EAGAIN, RELATIVE},
    {__NR_semtimedop, 3, TIMESPEC, -VKI_EAGAIN, RELATIVE},
    {__NR_io_getevents, 4, TIMESPEC, 0, RELATIVE},
    {__NR_mq_timedsend, 4, TIMESPEC, -TIMED_OUT, CLOCK_REAL},
    {__NR_mq_timedreceive, 4, TIMESPEC, -TIMED_OUT, CLOCK_REAL},
};

static struct timer {
    UWord kind, id; /* the call that sets it, and its first argument */
    Long due, real_due, period;
} timers[64];

static UInt timer_count;

/* -1 if there is none, or it is as good as never. */
static Long time_at(UWord argument, enum unit unit)
{
    const Word *words = unit == MILLISECONDS ? NULL : readable(argument, 2 * sizeof *words);
    Long scale = unit == TIMEVAL ? 1000 : 1;

    if (unit == MILLISECONDS)
        return (Int)argument < 0 ? -1 : (Int)argument * (SECOND / 1000);
    if (!words || (UWord)words[0] >= NEVER / SECOND || (UWord)words[1] >= (UWord)(SECOND / scale))
        return -1;
    return words[0] * SECOND + words[1] * scale;
}

/* Returns whether the operation takes a time-out. */
static Bool find_futex_clock(UWord operation, Word *clock)
{
    enum {
        LOCK_PI2 = 13
    };

    switch (operation & (VKI_FUTEX_PRIVATE_FLAG - 1)) {
    case VKI_FUTEX_WAIT:
        return True;
    case VKI_FUTEX_LOCK_PI:
        *clock = CLOCK_REAL;
        return True;
    case VKI_FUTEX_WAIT_BITSET:
    case VKI_FUTEX_WAIT_REQUEUE_PI:
    case LOCK_PI2:
        *clock = operation & VKI_FUTEX_CLOCK_REALTIME ? CLOCK_REAL : CLOCK_STEADY;
        return True;
    default:
        return False;
    }
}

static void take_time_out(struct call *call, struct time_out form)
{
    Long time = time_at(call->arguments[form.argument], form.unit);

    if (time < 0 ||
        (call->number == __NR_futex && !find_futex_clock(call->arguments[1], &form.clock)))
        return;
    if (call->number == __NR_clock_nanosleep && call->arguments[1] & IS_ABSOLUTE)
        form.clock = (Int)call->arguments[0];
    if (call->number == CALL_FUTEX_WAITV)
        form.clock = (Int)call->arguments[4];
    if (form.clock != RELATIVE) {
        time = VG_MAX(time - clock_origin(form.clock) - clock_peek(), 0);
        call->times[0] = timespec_of(real_time(form.clock) + time);
        call_swap(call, form.argument, (UWord)call->times);
        clock_is_watched = True; /* by the kernel, for the program */
    }
    call->wait.length = time;
    call->wait.deadline = clock_peek() + time;
    call->wait.on_expiry = form.on_expiry;
}

/* A delay of 0 or less stops it. */
static void set_timer(UWord kind, UWord id, Long delay, Long period)
{
    for (UInt i = timer_count; i-- > 0;) {
        if (timers[i].kind == kind && (UInt)timers[i].id == (UInt)id)
            timers[i] = timers[--timer_count];
    }
    if (delay > 0 && timer_count < LENGTH(timers))
        timers[timer_count++] =
            (struct timer){kind, id, clock_peek() + delay, real_time(CLOCK_STEADY) + delay, period};
}

/* The call does not say which clock a deadline is of, but the two are decades apart. */
static void take_timer(struct call *call)
{
    Long period = time_at(call->arguments[2], TIMESPEC);
    Long delay = time_at(call->arguments[2] + sizeof(struct vki_timespec), TIMESPEC);

    if (delay > 0 && period >= 0 && call->arguments[1] & IS_ABSOLUTE) {
        delay -= clock_origin(delay > clock_origin(CLOCK_REAL) / 2 ? CLOCK_REAL : CLOCK_STEADY);
        delay = VG_MAX(delay - clock_peek(), 1);
        call->times[0] = timespec_of(period);
        call->times[1] = timespec_of(delay);
        call_swap(call, 1, 0);
        call_swap(call, 2, (UWord)call->times);
    }
    set_timer(call->number, call->arguments[0], delay, period);
}

static void follow_timers(struct call *call)
{
    const UWord *arguments = call->arguments;

    if (call->number == __NR_timerfd_settime || call->number == __NR_timer_settime)
        take_timer(call);
    else if (call->number == __NR_close)
        set_timer(__NR_timerfd_settime, arguments[0], 0, 0);
    else if (call->number == __NR_timer_delete)
        set_timer(__NR_timer_settime, arguments[0], 0, 0);
    else if (call->number == __NR_alarm)
        set_timer(__NR_setitimer, 0, (UInt)arguments[0] * SECOND, 0);
    else if (call->number == __NR_setitimer && arguments[0] == 0) /* ITIMER_REAL */
        set_timer(__NR_setitimer, 0, time_at(arguments[1] + sizeof(struct vki_timeval), TIMEVAL),
                  time_at(arguments[1], TIMEVAL));
}

void timers_check(void)
{
    Long real_now = timer_count ? real_time(CLOCK_STEADY) : 0;

    for (UInt i = timer_count; i-- > 0;) {
        struct timer *timer = &timers[i];
        Long late = real_now - timer->real_due;
        Long periods = timer->period > 0 ? late - late % timer->period : 0;

        if (late < 0)
            continue;
        clock_catch_up(timer->due + periods);
        timer->due += periods + timer->period;
        timer->real_due += periods + timer->period;
        if (timer->period <= 0)
            *timer = timers[--timer_count];
    }
}

void timers_forget(void)
{
    timer_count = 0;
}

/* These wait for the run's own threads and processes, which move the clock themselves. */
static Bool waits_for_family(const struct call *call)
{
    return (call->number == __NR_futex && call->wait.length < 0) || call->number == __NR_wait4 ||
           call->number == __NR_waitid;
}

void waits_before(struct call *call)
{
    Bool is_timed;

    call->wait.length = -1;
    for (UInt i = 0; i < LENGTH(time_outs); i++) {
        if (time_outs[i].number == call->number)
            take_time_out(call, time_outs[i]);
    }
    follow_timers(call);
    is_timed = clock_is_watched && !waits_for_family(call);
    call->wait.real_start = is_timed || call->wait.length > 0 ? real_time(CLOCK_STEADY) : 0;
    call->wait.instructions = threads_instructions();
}

/* A program that watches the clock between waits for something outside must see it move in the end.
 * So real time in which the process did nothing is owed, and is paid once it comes to a second or
 * to the wait's time-out. */
static void owe(Long waited, Long time_out)
{
    static Long debt;

    if (waited < SECOND / 1000)
        return;
    clock_is_watched = False;
    debt += waited;
    if (debt >= (time_out > 0 ? VG_MIN(time_out, SECOND) : SECOND)) {
        clock_catch_up(clock_peek() + debt);
        debt = 0;
    }
}

void waits_after(const struct call *call)
{
    Long length = call->wait.length;
    Long waited = call->wait.real_start ? real_time(CLOCK_STEADY) - call->wait.real_start : 0;

    if (length >= 0 && call->result == call->wait.on_expiry)
        clock_reach(call->wait.deadline);
    else if (length >= 0 && call->result == -VKI_EINTR)
        clock_catch_up(call->wait.deadline - length + VG_MIN(waited, length));
    else if (call->result == -VKI_EAGAIN && call->number != __NR_futex && waited > SECOND / 200)
        clock_catch_up(clock_peek() + waited); /* a socket's own time-out */
    else if (clock_is_watched && !waits_for_family(call) &&
             threads_instructions() == call->wait.instructions)
        owe(waited, length);
}
