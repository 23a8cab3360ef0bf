/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * What stands between the program and the kernel. For a gate, it makes the clock, the process ids,
 * random numbers and the turns of threads repeat. In every run, it notes where Valgrind changes
 * what the program would do. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "vpmu.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

#define SECOND 1000000000LL

/* Those that some versions of Valgrind do not name. */
enum {
    CALL_MLOCK2 = 325,
    CALL_RSEQ = 334,
    CALL_PIDFD_SEND_SIGNAL = 424,
    CALL_IO_URING_ENTER = 426,
    CALL_PIDFD_OPEN = 434,
    CALL_CLONE3 = 435,
    CALL_OPENAT2 = 437,
    CALL_PIDFD_GETFD = 438,
    CALL_EPOLL_PWAIT2 = 441,
    CALL_FUTEX_WAITV = 449,
    CALL_CACHESTAT = 451,
    CALL_FCHMODAT2 = 452
};

/* ---- start_up.c ---- */

extern Bool checks_blocks;

/* ---- calls.c ---- */

/* A thread's system call. */
struct call {
    ThreadId thread;
    UWord number, arguments[6]; /* as the program gave them */
    Word result;                /* or a negative errno */
    UInt swapped;               /* a bit for each argument that the kernel gets another for */
    union {                     /* what those may point to */
        struct vki_timespec times[2];
        HChar path[128];
    };
    struct {
        Long length, deadline; /* of its time-out, on the program's clock; -1 if it has none */
        Word on_expiry;        /* its result then */
        Long real_start;       /* 0 if it is not timed */
        ULong instructions;    /* the process's, at that time */
    } wait;
    Bool lacks_heap;     /* the last one was a brk() that Valgrind refused */
    Bool has_new_signal; /* a handler is about to start */
};

void calls_register(void);
void calls_start(void);
void call_swap(struct call *call, UInt argument, UWord value);
void call_return(struct call *call, Word result);
void calls_resume(ThreadId thread);

UWord thread_register(ThreadId thread, PtrdiffT offset);
void set_register(ThreadId thread, PtrdiffT offset, UWord value);

/* A system call of the tool's own. Returns a negative errno on failure. */
Word ask_kernel(UWord number, UWord a, UWord b, UWord c);

/* NULL unless the program may use that memory so. */
const void *readable(Addr address, SizeT size);
void *writable(Addr address, SizeT size);

/* ---- family.c ---- */

/* What a process of the run keeps across exec, and leaves to its parent. */
struct member {
    Int process; /* its real id */
    Long time;
    ULong draws; /* of random numbers */
};

extern struct member *self;
extern UInt own_number; /* in the order of birth */

void family_join(void);
void family_expect_child(void);
void family_add_child(Int process);
void family_in_child(void);

/* The time that a child took has passed for its parent too. */
void family_follow_child(Int process);
Int shown_id(Int process);
Long real_id(Long id); /* a group's may be negative */

/* ---- ids.c ---- */

void ids_before(struct call *call);
void ids_after(struct call *call);

/* Changes the real process id in it to the one that the program knows. */
void ids_relabel(vki_siginfo_t *signal);

/* Which argument is a path, in a call that opens or looks at one; -1 for any other. */
Int path_argument(UWord number);

/* Copies a path of the program's, unless it is too long or does not begin with `start`. */
Bool take_path(Addr address, const HChar *start, HChar *path, SizeT size);

/* ---- alias.c ---- */

/* "REAL_KEY,SHOWN_KEY,SHOWN_FOLDER", or nothing. */
Bool alias_parse(const HChar *text);
void alias_before(struct call *call);

/* ---- clock.c; times are in nanoseconds since the run's start ---- */

enum {
    CLOCK_REAL,
    CLOCK_STEADY
};

extern struct clock_use clock_use; /* by the program, since the log last got it */

void clock_start(void);
void clock_leave(void);
void clock_after(struct call *call);
Long clock_read(void); /* each read moves it on */
Long clock_peek(void);
void clock_reach(Long time);
void clock_follow(const struct member *child); /* that has ended */

/* As clock_reach(), for a time that depends on the real clock. Programs that are started later are
 * spared.
 */
void clock_catch_up(Long time);

/* What a clock of the kernel's shows the program at the run's start. */
Long clock_origin(Word clock);
Long real_time(Word clock);
struct vki_timespec timespec_of(Long time);

/* Whether the program has read the clock since this was last cleared. */
extern Bool clock_is_watched;

/* ---- waits.c ---- */

void waits_before(struct call *call);
void waits_after(const struct call *call);

/* Moves the clock past each timer that has rung. */
void timers_check(void);
void timers_forget(void);

/* ---- file_times.c ---- */

extern Long gate_start; /* on the real clock */

void file_times_before(struct call *call);
void file_times_after(const struct call *call);

/* ---- entropy.c ---- */

void entropy_start(void);
void entropy_after(const struct call *call);
ULong entropy_draw(void);

/* ---- turns.c ---- */

void turns_start(void);
void turns_before(const struct call *call);
void turns_after(const struct call *call);

/* ---- suite.c ---- */

/* Returns whether it was a read of the clock for a benchmark's timer. */
Bool suite_sets_clock(const struct call *call);

/* ---- kernel_costs.c ---- */

void kernel_costs_before(const struct call *call);
void kernel_costs_after(const struct call *call);

/* ---- limits.c ---- */

void limits_before(struct call *call);
void limits_after(struct call *call);
void limits_check_thread(ThreadId parent, ThreadId child);
void note_long_double(Addr address);

/* Called by translated code, with what is loaded into MXCSR. */
void note_float_modes(UWord modes);

/* Called by translated code. Returns the bits to add to EBX. */
UWord after_cpuid(UWord leaf, UWord subleaf, Addr thread_pointer, Addr address);

#endif
