/* Assertions of the invariants, compiled under -DPMCI_DEBUG. The test suites run with them.
 *
 * On the fast path a condition must take the same instructions whenever it holds, or calibration
 * could not measure it. So there it uses & and |, and not && and ||. */
#ifndef PMCI_SYS_DEBUG_H
#define PMCI_SYS_DEBUG_H

#include "syscalls.h"

#ifdef PMCI_DEBUG

/* Unlike assert(), this is safe in a signal handler. */
static inline __attribute__((noreturn, cold)) void pmci_assertion_failed(const char *message)
{
    pmci_sys_write(STDERR_FILENO, message, strlen(message));
    abort();
}

#define PMCI_ASSERT(condition)                                            \
    ((condition) ? (void)0                                                \
                 : pmci_assertion_failed("pmc: " __FILE__ ":" PMCI_QUOTE( \
                       __LINE__) ": invariant broken: " #condition "\n"))

#else

#define PMCI_ASSERT(condition) ((void)sizeof(!(condition)))

#endif

#endif
