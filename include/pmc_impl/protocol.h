/* What passes between the header, the `pmc` command and the simulated PMU. A program keeps its copy
 * of the header while the other two move on, so these numbers are never reused or changed.
 * This file needs no libc, as the simulator has none. */
#ifndef PMCI_PROTOCOL_H
#define PMCI_PROTOCOL_H

#define PMCI_PROTOCOL_VERSION 1

/* `pmc run` sets this variable to VERSION:FOLDER. Each process that has regions then leaves a JSON
 * report with histograms in the folder, under a name that starts as below, and prints nothing. */
#define PMCI_RUN_VARIABLE "PMC_RUN"
#define PMCI_RUN_REPORT "pmc-run"

/* `pmc gate` also sets this, so that benchmarks size their batches without the clock. */
#define PMCI_GATE_VARIABLE "PMC_GATE"

/* Valgrind client requests. They mirror the system calls: a negative errno is a failure. */
enum pmci_simulator_request {
    /* (version) -> 1 if the simulator speaks it, or else 2. Other tools answer 0. */
    PMCI_SIM_HELLO = 'P' << 24 | 'M' << 16,
    PMCI_SIM_OPEN,       /* (event, leader or -1) -> a handle; a leader starts disabled */
    PMCI_SIM_MAP,        /* (handle) -> the address of its page */
    PMCI_SIM_SWITCH,     /* (leader, on) */
    PMCI_SIM_READ,       /* (leader, buffer, size) -> the bytes written, laid out as by read() */
    PMCI_SIM_CLOSE,      /* (handle) */
    PMCI_SIM_WATCH,      /* (struct pmci_watch *) */
    PMCI_SIM_CACHE_SIZE, /* (level from 1 to 3) -> its bytes for data */
    PMCI_SIM_FLUSH /* (address, size): those lines leave every level; a size of 0 empties them all
                    */
};

/* Where the simulator finds the calling thread's region. It changes only while `busy` is not 0. */
struct pmci_watch {
    unsigned long busy, node, pauses;           /* the addresses of these words */
    unsigned long name_in_node, parent_in_node; /* offsets; the root has no parent */
};

enum pmci_simulated_event {
    PMCI_SIM_INSTRUCTIONS,
    PMCI_SIM_BRANCHES,
    PMCI_SIM_BRANCH_MISSES,
    PMCI_SIM_LOADS,
    PMCI_SIM_STORES,
    PMCI_SIM_L1D_ACCESSES,
    PMCI_SIM_L1D_MISSES,
    PMCI_SIM_L1I_ACCESSES,
    PMCI_SIM_L1I_MISSES,
    PMCI_SIM_L2_ACCESSES,
    PMCI_SIM_L2_MISSES,
    PMCI_SIM_LLC_ACCESSES,
    PMCI_SIM_LLC_MISSES,
    PMCI_SIM_DTLB_MISSES,
    PMCI_SIM_EVENTS
};

#endif
