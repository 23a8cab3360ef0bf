/* The variables, files and requests by which the header talks to the `pmc` command and the
 * simulated PMU. A program keeps its copy of the header while the other two move on, so nothing
 * here is ever reused or changed. docs/design.md lists what else passes between them. This file
 * needs no libc, as the simulator has none. */
#ifndef PMCI_SYS_PROTOCOL_H
#define PMCI_SYS_PROTOCOL_H

#define PMCI_PROTOCOL_VERSION 1

/* `pmc run` sets this variable to VERSION:FOLDER. Each process that has regions then leaves a JSON
 * report with histograms in the folder, under a name that starts as below, and prints nothing. */
#define PMCI_RUN_VARIABLE "PMC_RUN"
#define PMCI_RUN_REPORT "pmc-run"

/* In PMC_EVENTS, the command writes an event that only the simulator has as "THIS/name='NAME'/". A
 * header that lacks it then sees a PMU that is not there, where the bare name would be a mistake.
 */
#define PMCI_SIMULATORS_NAME "simulated"

/* On hardware the command counts the whole process, with counters that the program may need. So the
 * folder has a named pipe for each step by which it gives them up: this name and a digit. A process
 * writes a byte to one, and waits until the command closes it. If it has no reader, that step has
 * been taken. Older commands have no such pipes. */
#define PMCI_METERS_PIPE "meters."

enum pmci_meters_step {
    PMCI_LEAVE_ROOM, /* for the events of PMC_EVENTS */
    PMCI_KEEP_ONE,
    PMCI_KEEP_NONE,
    PMCI_METERS_STEPS
};

/* `pmc gate` also sets this, so that benchmarks size their batches without the clock. */
#define PMCI_GATE_VARIABLE "PMC_GATE"

/* And so that both runs do the same work, this file in the folder has the old run's batches. It
 * holds "ITERATIONS PATH", in hexadecimal, and a zero byte for each, and then another zero byte. */
#define PMCI_BATCHES_FILE "batches"

/* Under `pmc run --functions`, this file in the folder holds texts that each end with a zero byte:
 * the program's inode, the number of functions, and for each "OFFSET NAME", where the offset is
 * from the entry point. Numbers are in hexadecimal. */
#define PMCI_FUNCTIONS_FILE "functions"

/* `pmc record` sets this when the kernel samples. Each thread with regions then makes a file in the
 * folder that holds a struct pmci_trail, and writes the file's number, as 8 bytes, to the bell: a
 * named pipe. The number's low half is the thread's id. A 0 only wakes the command. */
#define PMCI_TRAIL_VARIABLE "PMC_TRAIL"
#define PMCI_TRAIL_FILE "trail.%llx"
#define PMCI_TRAIL_BELL "bell"

enum {
    PMCI_TRAIL_WORDS = 1 << 14,
    PMCI_TRAIL_LONGEST_NAME = 60000 /* its entry is within half the ring */
};

/* A ring of entries. A change of region is a time and PMCI_TRAIL_REGION. An entry that starts with
 * 0 instead of a time introduces a region, and has all of these words. */
enum pmci_trail_word {
    PMCI_TRAIL_REGION = 1,
    PMCI_TRAIL_PARENT,
    PMCI_TRAIL_IS_UNSELECTED,
    PMCI_TRAIL_LENGTH,
    PMCI_TRAIL_NAME
};

/* Any other number that was never introduced also means that no region is open. */
enum pmci_trail_region {
    PMCI_TRAIL_OUTSIDE,
    PMCI_TRAIL_INSIDE_PMC
};

struct pmci_trail {
    unsigned head;      /* in words; it is never wrapped */
    unsigned has_ticks; /* times are the CPU's ticks, and not CLOCK_MONOTONIC */
    unsigned is_broken; /* the thread has given up waiting */
    unsigned unused[13];
    unsigned tail; /* the command's, in a cache line of its own */
    unsigned also_unused[15];
    unsigned long long words[PMCI_TRAIL_WORDS];
};

/* A process keeps its figures in this file of the folder, if there is one, so that the command has
 * them at any time and however the process ends. It is in memory, and starts with a
 * pmci_shared_file. The rest is pieces, each of which starts with a pmci_piece. A piece that is no
 * longer needed is made a hole. A process's first piece is its board; see tree/board.h. While it
 * has that mapped, it holds an open file description lock on the byte whose number is the board's
 * offset. */
#define PMCI_SHARED_FILE "figures"

enum {
    PMCI_PIECE_STEP = 1 << 16 /* of offsets and sizes */
};

struct pmci_shared_file {
    unsigned long long end, limit; /* a piece is taken by an atomic addition to `end` */
};

struct pmci_piece {
    unsigned long long offset; /* its own; written last */
    unsigned long long size;
    unsigned long long board;        /* the offset of its process's */
    unsigned long long address;      /* in that process */
    unsigned long long layout;       /* of all that follows; the command reads only its own */
    unsigned long long has_reported; /* in a board: the process is writing its report, or has */
};

/* A process whose figures may not reach the command says so through System V semaphores, which take
 * no descriptor and no right to the folder. This variable has the key of their set, in hexadecimal.
 */
#define PMCI_MISSING_VARIABLE "PMC_RUN_MISSING"

enum pmci_missing {
    PMCI_NOT_SHARED,  /* processes that have no board, and have yet to write their report */
    PMCI_NOT_WRITTEN, /* those of them that have failed to */
    PMCI_MISSING_KINDS
};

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
    /* (address, size): those lines leave every level; a size of 0 empties them all */
    PMCI_SIM_FLUSH,
    /* (is of the other threads) -> the instructions so far. The caller's own also have each turn of
     * a `rep`, and a charge for each system call. */
    PMCI_SIM_WORK
};

/* Where the simulator finds the calling thread's region. It changes only while `busy` is not 0. */
struct pmci_watch {
    unsigned long busy, node, pauses;           /* the addresses of these words */
    unsigned long name_in_node, parent_in_node; /* offsets; the root has no parent */
    unsigned long state_in_node,
        unselected_state; /* this word has that value if PMC_REGIONS omits it */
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
    PMCI_SIM_NONE, /* it does not open. This and the next three are roles; see events/event.h. */
    PMCI_SIM_ESTIMATED_CYCLES = PMCI_SIM_NONE + 4,
    PMCI_SIM_L2_EXPOSED_MISSES,
    PMCI_SIM_LLC_EXPOSED_MISSES,
    PMCI_SIM_ALLOCATIONS,
    PMCI_SIM_ALLOCATED_BYTES,
    PMCI_SIM_SYSCALLS,
    PMCI_SIM_EVENTS
};

/* A bit for each event. */
#define PMCI_SIM_ALL (((1U << PMCI_SIM_EVENTS) - 1) & ~(15U << PMCI_SIM_NONE))

#endif
