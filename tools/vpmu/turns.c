/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Makes threads take their turns in the same order in every run.
 *
 * Valgrind runs one thread at a time, under a lock. It gives that up after a fixed number of
 * blocks, and around each system call that may block. So all that varies is who gets the lock next,
 * which is a race between threads on their way back from the kernel. Here, whoever wins it first
 * waits until each other thread either wants the lock too or sleeps. A thread that was woken is
 * runnable from the moment of the call that woke it, so the set of those that want the lock is then
 * the same in every run, and the turn goes round that set in a fixed order.
 *
 * Threads that are woken by a time-out or from outside still come when they come. */
#include "system.h"

#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>

enum {
    MOST_THREADS = 64 /* as each turn asks the kernel about all that sleep */
};

/* How long a thread is waited for. Its call may need another of the process's threads. */
#define PATIENCE SECOND
#define OPENING_PATIENCE (SECOND / 100)

/* A thread marks itself in `wanting` without the lock. All else is the lock holder's. */
static Int ids[MOST_THREADS]; /* 0 for a free seat */
static ULong seated, wanting;
static ULong opening, overdue;
static Int chosen = -1, last;

static ULong bit(Int seat)
{
    return 1ULL << seat;
}

static Int seat_of(Int id)
{
    for (Int seat = 0; seat < MOST_THREADS; seat++) {
        if (__atomic_load_n(&ids[seat], __ATOMIC_SEQ_CST) == id)
            return seat;
    }
    return -1;
}

static ULong those_wanting(void)
{
    return __atomic_load_n(&wanting, __ATOMIC_SEQ_CST);
}

static Bool has_company(void)
{
    ULong seats = __atomic_load_n(&seated, __ATOMIC_SEQ_CST);

    return (seats & (seats - 1)) != 0;
}

static void put_on_seat(Int seat, Int id)
{
    __atomic_store_n(&ids[seat], id, __ATOMIC_SEQ_CST);
    __atomic_store_n(&seated, id ? seated | bit(seat) : seated & ~bit(seat), __ATOMIC_SEQ_CST);
    opening &= ~bit(seat);
    overdue &= ~bit(seat);
}

/* As /proc gives it; Z if the thread has gone. */
static HChar state_of(Int id)
{
    HChar text[96];
    const HChar *name_end;
    Word file;
    Int length;

    VG_(sprintf)(text, "/proc/self/task/%d/stat", id);
    file = ask_kernel(__NR_open, (UWord)text, VKI_O_RDONLY, 0);
    if (file < 0)
        return file == -VKI_ENOENT || file == -VKI_ESRCH ? 'Z' : 'S';
    length = VG_(read)((Int)file, text, sizeof text - 1);
    VG_(close)((Int)file);
    text[VG_MAX(length, 0)] = '\0';
    name_end = VG_(strrchr)(text, ')');
    return (HChar)(name_end ? name_end[2] : 'Z');
}

/* Returns those that are neither asleep nor gone. */
static ULong those_moving(ULong away)
{
    ULong moving = 0;

    for (; away; away &= away - 1) {
        Int seat = __builtin_ctzll(away);
        HChar state = state_of(ids[seat]);

        if (state == 'Z' || state == 'X')
            put_on_seat(seat, 0);
        else if (state != 'S')
            moving |= bit(seat);
    }
    return moving;
}

/* One that came to want the lock during a look may have woken one that had been seen asleep. While
 * a thread opens a file, /proc is left alone, as a look would take the descriptor that is its due.
 */
static void await_stillness(void)
{
    Long start = 0;

    for (;;) {
        ULong before = those_wanting();
        ULong away = seated & ~before & ~overdue;
        ULong moving = away & opening ? away & opening : those_moving(away);

        if (!moving && those_wanting() == before)
            return;
        start = start ? start : real_time(CLOCK_STEADY);
        if (real_time(CLOCK_STEADY) - start > (moving & opening ? OPENING_PATIENCE : PATIENCE))
            overdue |= moving;
        ask_kernel(__NR_sched_yield, 0, 0, 0);
    }
}

static Int choose(void)
{
    Int seat = last;

    await_stillness();
    do
        seat = (seat + 1) % MOST_THREADS;
    while (!(those_wanting() & bit(seat)));
    return seat;
}

/* A new thread may get here before its parent has seated it, which it has by the time of the lock.
 */
void __wrap_vgModuleLocal_acquire_sched_lock(void *lock)
{
    Int seat = has_company() ? seat_of(VG_(gettid)()) : -1;

    if (seat >= 0)
        __atomic_or_fetch(&wanting, bit(seat), __ATOMIC_SEQ_CST);
    __real_vgModuleLocal_acquire_sched_lock(lock);
    if (seat < 0 && (!has_company() || (seat = seat_of(VG_(gettid)())) < 0))
        return;
    __atomic_or_fetch(&wanting, bit(seat), __ATOMIC_SEQ_CST);
    while ((chosen = chosen < 0 ? choose() : chosen) != seat) {
        vgModuleLocal_release_sched_lock(lock);
        __real_vgModuleLocal_acquire_sched_lock(lock);
    }
    __atomic_and_fetch(&wanting, ~bit(seat), __ATOMIC_SEQ_CST);
    opening &= ~bit(seat);
    overdue &= ~bit(seat);
    last = seat;
    chosen = -1;
}

/* Also for the child of a fork. */
void turns_start(void)
{
    VG_(memset)(ids, 0, sizeof ids);
    seated = wanting = opening = overdue = 0;
    chosen = -1;
    last = 0;
    put_on_seat(0, VG_(gettid)());
}

void turns_before(const struct call *call)
{
    Bool opens = call->number == __NR_open || call->number == __NR_openat;
    Int seat = opens && has_company() ? seat_of(VG_(gettid)()) : -1;

    if (seat >= 0)
        opening |= bit(seat);
}

void turns_after(const struct call *call)
{
    Int seat;

    if (call->number != __NR_clone || !(call->arguments[0] & VKI_CLONE_THREAD) || call->result <= 0)
        return;
    seat = seat_of(0);
    if (seat < 0) {
        log_limit("turns", "");
        return;
    }
    put_on_seat(seat, (Int)call->result);
    __atomic_or_fetch(&wanting, bit(seat), __ATOMIC_SEQ_CST);
}
