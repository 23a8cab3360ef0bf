/* What the tests on real counters share. They run wherever there is a PMU, and in the guest.
 *
 * PMC_TEST_EXPECT, if set, says how counters must be read (user or syscall), and forbids a skip. */
#ifndef KNOWN_WORK_H
#define KNOWN_WORK_H

#include "support/check.h"

#include <pmc_arch/arch.h>

/* That many instructions, and one or two to load the number. */
#define SPEND(instructions) pmci_arch_spin((instructions) / 2)

enum {
    BLOCK = 1000
};

/* That many within 0.3%, and the same number for each block. QEMU runs this far faster. */
void spend_in_blocks(uint64_t instructions);

/* How many that is exactly, with the call, as a set of its own counts them. */
uint64_t count_blocks(uint64_t instructions);

/* Eight for each pair. Real x86 counters also gain an instruction at each interrupt. */
uint64_t slack(uint64_t pairs, uint64_t instructions);

/* Instructions per cycle, which only the guests' CPUs have fixed; skips the test elsewhere. */
double known_ipc(void);

/* `instructions`, and so many more spellings of its raw code. It lasts until the next call. */
char *instructions_and_copies(int copies);

void require_pmu(void);
bool expects_user_reads(void);

void stay_on_this_cpu(void);

/* A thread that keeps waking up on the caller's CPU, and so preempts it. */
void start_pest(void);
/* Returns how many times the caller was preempted. */
long stop_pest(void);

/* Opens sets of cycles until the PMU has to take turns. */
void crowd_the_pmu(void);

/* Takes every counter of this thread with pinned events, ahead of all that are not pinned. */
void take_the_pmu(void);
void give_back_the_pmu(void);

#endif
