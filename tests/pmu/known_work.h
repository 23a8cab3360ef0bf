/* What the tests on real counters share. They run wherever there is a PMU, and in the guest.
 *
 * PMC_TEST_EXPECT, if set, says how counters must be read (user or syscall), and forbids a skip. */
#ifndef KNOWN_WORK_H
#define KNOWN_WORK_H

#include "support/check.h"

#include <pmc_arch/arch.h>

/* That many instructions, and one or two to load the number. */
#define SPEND(instructions) pmci_arch_spin((instructions) / 2)

/* Eight for each pair. Real x86 counters also gain an instruction at each interrupt. */
uint64_t slack(uint64_t pairs, uint64_t instructions);

void require_pmu(void);
bool expects_user_reads(void);

/* A thread that keeps waking up on the caller's CPU, and so preempts it. */
void start_pest(void);
/* Returns how many times the caller was preempted. */
long stop_pest(void);

/* Opens sets of cycles until the PMU has to take turns. */
void crowd_the_pmu(void);

#endif
