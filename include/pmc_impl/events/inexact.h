/* Why the value of an event that did open is not exact, and the cure. */
#ifndef PMCI_EVENTS_INEXACT_H
#define PMCI_EVENTS_INEXACT_H

#include "event.h"

#define PMCI_WHY_SHARED                                                                           \
    "the counters were shared with other events, so this is an estimate; count fewer at a time, " \
    "or use `pmc run --passes`"
#define PMCI_WHY_NO_TURN                                                                        \
    "the events take turns of 1 to 10 ms on the counters, and this one had none here; measure " \
    "for longer, count fewer at a time, or use `pmc run --passes`"
#define PMCI_WHY_TAKEN                                                                    \
    "the counters were shared for a while with another profiler, another set or the NMI " \
    "watchdog, so this is an estimate; stop that, or count fewer events"
#define PMCI_WHY_TAKEN_OR_MOVED                                                              \
    "the events did not all fit one kind of core, or its counters were shared with another " \
    "profiler, so this is an estimate; count fewer events, or pin the thread"
#define PMCI_WHY_NEVER_RAN                                                                     \
    "the counters were taken the whole time; ask for fewer events or a smaller {group}, stop " \
    "other profilers, or free one with `sudo sysctl kernel.nmi_watchdog=0`"
#define PMCI_WHY_OTHER_CORES                                                                 \
    "only some kinds of core have this event, and the time on others is not filled in; pin " \
    "the thread to such a core"
#define PMCI_WHY_UNPINNED                                                                          \
    "the pinned (:D) group lost its counters for a while, and the kernel keeps no time for that; " \
    "leave :D out to get an estimate"

/* These two take an event's traits. */
static const char *pmci_why_partial(unsigned traits)
{
    if (traits & PMCI_ON_SOME_KINDS)
        return PMCI_WHY_OTHER_CORES;
    if (traits & PMCI_TAKES_TURNS)
        return PMCI_WHY_SHARED;
    return traits & PMCI_ON_MIXED_CORES ? PMCI_WHY_TAKEN_OR_MOVED : PMCI_WHY_TAKEN;
}

static const char *pmci_why_never_ran(unsigned traits)
{
    if (traits & PMCI_ON_SOME_KINDS)
        return PMCI_WHY_OTHER_CORES;
    return traits & PMCI_TAKES_TURNS ? PMCI_WHY_NO_TURN : PMCI_WHY_NEVER_RAN;
}

#define PMCI_WHY_UNREADABLE \
    "the counters could not be read; their descriptors must stay open, and do not survive a fork"

#define PMCI_WHY_DEAD                                                                              \
    "the counters open but count nothing in a loop of known length, as in some virtual machines; " \
    "run on bare metal, or turn on the hypervisor's virtual PMU"
#define PMCI_WHY_MISCOUNTED                                                                        \
    "a loop of known length was miscounted, so this machine's counters cannot be trusted; run on " \
    "bare metal, and not under a debugger or emulator"

/* `expected` is 0 where the loop's length is not known. */
static int pmci_loop_is_miscounted(uint64_t counted, uint64_t expected)
{
    return expected && (counted < expected * 95 / 100 || counted > expected * 105 / 100);
}

#endif
