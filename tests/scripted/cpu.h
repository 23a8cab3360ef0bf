/* A CPU with counters, for a machine that has none. The header's real rdpmc faults, and a signal
 * handler supplies the answer. With the trap flag set, another runs after every instruction: it
 * counts them, and can act as the kernel between any two. */
#ifndef CPU_H
#define CPU_H

#include "support/check.h"
#include "support/fake_kernel.h"

struct cpu {
    unsigned width;
    bool denies_access; /* pages lack cap_user_rdpmc */
    bool hides_index;   /* pages have index 0 */
    bool counts_reads;  /* each rdpmc is an instruction, even when not stepping */
    unsigned first_counter;
    unsigned long rdpmcs, forbidden_rdpmcs;
    unsigned long faults; /* reads of a counter that an E-core lacks */
    unsigned long steps;
    unsigned long event_step; /* `event` is called after this step */
    void (*event)(void);
    void (*watch)(const void *instruction); /* called while stepping, before each one runs */
};

extern volatile struct cpu cpu;

/* Skips the test where rdpmc does not fault. */
void cpu_set_up(void);

/* The kernel puts each event on another counter, arms it anew, and publishes that. */
void cpu_reschedule(void);

/* The thread moves to the other kind of core. */
void cpu_migrate(void);

/* Only the last event's counter overflows, and is armed anew. */
void cpu_rearm_last(void);

/* Arms every counter `distance` below its overflow. */
void cpu_arm_at(uint64_t distance);

/* Makes the ticks and clock_gettime() go by instructions, or by the real time again. A stepped
 * instruction takes so long that the header's line through the ticks would run out. */
void cpu_script_time(bool on);

/* While stepping, each instruction adds one to every enabled event. */
void cpu_start_stepping(void);
void cpu_stop_stepping(void);

#endif
