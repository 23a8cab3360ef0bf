/* One thread's regions: its counters, its stack of open regions and its tree.
 *
 * The thread sees its counters as standing still while pmc runs. For `instructions`, each route
 * through pmc has a fixed, calibrated cost that goes into `skew`. Anything whose cost varies runs
 * between two readings, and what lies between those is taken off every event. */
#ifndef PMCI_REGIONS_THREAD_H
#define PMCI_REGIONS_THREAD_H

#include "../counters/read.h"
#include "../tree/problems.h"

struct pmci_thread;

typedef void pmci_handler(struct pmci_site *site, struct pmci_thread *thread);

/* What the thread-local pointer leads to: the start of a pmci_thread, or a stand-in for one. */
struct pmci_dispatch {
    pmci_handler *begin, *end;
    /* Set while the thread is inside pmc, and always in a stand-in. The fast path keeps its call
     * site here, which frees a register. */
    uintptr_t busy;
};

enum pmci_route {
    PMCI_FAST_BEGIN,
    PMCI_FAST_END,
    PMCI_REENTRY_BEGIN,
    PMCI_REENTRY_END,
    PMCI_UNSELECTED_BEGIN,
    PMCI_UNSELECTED_END,
    PMCI_EARLY_BEGIN, /* left the fast path before its counters */
    PMCI_EARLY_END,
    PMCI_LATE_BEGIN, /* left it at the first counter */
    PMCI_LATE_END,
    PMCI_CALL, /* a function, not a macro; its `after` ends every slow route */
    PMCI_ROUTES
};

/* What an event counts from the call site to its reading, and from there back. Only sums of the two
 * can be observed, so each may be off by a constant that the other makes up for. */
struct pmci_cost {
    uint64_t before, after;
};

struct pmci_column_costs {
    struct pmci_cost routes[PMCI_ROUTES];
    uint64_t inside; /* what an empty region reads */
    uint64_t pair;   /* what it adds to the region around it */
};

/* All numbers, so that each can be the median of several rounds. */
struct pmci_calibration {
    uint64_t succeeded;
    uint64_t known_loop;         /* the instructions counted in a loop of known length */
    uint64_t ticks[PMCI_ROUTES]; /* of each route, but for those between a slow path's edges */
    struct pmci_column_costs columns[PMC_MAX_EVENTS];
};

/* Of the part that is in use. */
static size_t pmci_calibration_size(const struct pmc_counters *set)
{
    return offsetof(struct pmci_calibration, columns) +
           set->columns * sizeof(struct pmci_column_costs);
}

enum pmci_frame_kind {
    PMCI_FRAME_OUTERMOST,
    PMCI_FRAME_REENTRY,
    PMCI_FRAME_UNSELECTED,
    PMCI_FRAME_UNRECORDED /* inherited through a fork, or without a node */
};

/* A slot's `self_sum` is the sum of the selfs of all calls that have ended. What it gains during a
 * call is the total of the regions directly inside, so no END need touch the frame below. */
struct pmci_frame_column {
    uint64_t start;
    uint64_t self_sum; /* at the start */
};

/* An open region. Followed in memory by a cell for each column. */
struct pmci_frame {
    /* These two hold only in a marked frame: one whose END must take the slow path. */
    uint32_t kind;
    uint32_t failed; /* a bit for each column that cannot be known */

    struct pmci_node *node; /* not yet filled in while `enabled` is 0 */
    uint64_t skew;
    uint64_t key; /* the name's hash with the kind in its low bits; PMCI_NO_HASH once marked */
    struct pmci_node *outer; /* the node of the frame below */
    uint64_t enabled;        /* the first group's time at the start, plus 1 */
};

/* Bits that other threads set, to draw a thread off the fast path. */
enum pmci_alert {
    PMCI_WAS_RESET = 1,
    PMCI_BEING_COPIED = 2,
    PMCI_SHUT_DOWN = 4
};

/* When the slow path last began and ended, in ticks; see edges.h. */
struct pmci_edges {
    uint64_t began, ended;
    uint64_t outside;      /* the sum of all spans from an end to the next beginning */
    uint64_t aged;         /* the groups' times have been brought up to here */
    uint64_t inner_ns;     /* between the last slow path's two readings, by the kernel's times */
    uint32_t read_columns; /* the columns of `frozen` that were read at the first edge */
    uint32_t quiet_groups; /* those that need no reading between the edges */
    uint32_t timed_groups; /* those whose times the kernel gave at the last end */
    int keeps_times;
    int line_is_local;   /* the clock's line holds only while the first page stays */
    uint64_t line_state; /* in this state */
};

/* A pair touches the first cache line of this, and its events' slots. */
struct pmci_thread {
    struct pmci_dispatch dispatch;
    int16_t after_begin, before_end, after_end; /* the fast routes' costs */
    struct pmci_frame *top;
    struct pmci_node *node; /* the top frame's */
    uint64_t skew;
    uint64_t guard_state; /* the fast path runs only while the first slot's page is in this state */
    struct pmc_counters set;

    unsigned alerts;
    struct pmci_cost costs[PMCI_ROUTES]; /* shifted, so that none comes before a fast BEGIN */
    struct pmci_frame *last;             /* a frame above it is measured only if it is no trouble */
    int is_corrected;                    /* column 0 is `instructions` */
    int always_slow;                     /* for several groups, or a trail */
    struct pmc_reading frozen;           /* what the counters read while pmc runs, or is paused */
    uint64_t frozen_skew;
    uint32_t failing; /* the columns that the last reading lacked */
    unsigned long pauses;
    struct pmci_edges edges;
    struct pmci_frame *pause_floor; /* frames above it were opened in this pause */
    uint64_t deep;                  /* entries that are open beyond `last` */

    struct pmci_frame *bottom; /* holds the root */
    struct pmci_times *starts; /* by depth and group: when each frame began */
    struct pmci_tree tree;
    struct pmci_node *null_node; /* the node of a region that could get none */
    unsigned long generation;    /* the reset that the tree's figures follow */
    unsigned long slow_paths;
    int is_calibrating, forces_late_exit;
    struct pmci_trail *trail; /* only under `pmc record` */

    struct pmci_thread *next;
    size_t size;
    unsigned long ordinal;
    long id;
    char name[PMCI_THREAD_NAME_SIZE];
    struct pmci_calibration calibration; /* last, as most of it is never touched */
};

static unsigned long pmci_generation;

PMCI_INLINE struct pmci_frame_column *pmci_frame_columns(struct pmci_frame *frame)
{
    return (struct pmci_frame_column *)(frame + 1);
}

PMCI_INLINE size_t pmci_frame_size(unsigned columns)
{
    return pmci_whole_lines(sizeof(struct pmci_frame) + columns * sizeof(struct pmci_frame_column));
}

PMCI_INLINE struct pmci_frame *pmci_frame_above(struct pmci_frame *frame, unsigned columns)
{
    return (struct pmci_frame *)(void *)((char *)frame + pmci_frame_size(columns));
}

PMCI_INLINE struct pmci_frame *pmci_frame_below(struct pmci_frame *frame, unsigned columns)
{
    return (struct pmci_frame *)(void *)((char *)frame - pmci_frame_size(columns));
}

PMCI_INLINE void pmci_frame_fill(struct pmci_frame *frame, struct pmci_node *outer, uint64_t key)
{
    frame->key = key;
    frame->outer = outer;
    frame->enabled = 0;
}

PMCI_INLINE void pmci_frame_complete(struct pmci_frame *frame, struct pmci_node *node,
                                     uint64_t enabled)
{
    frame->node = node;
    frame->enabled = enabled + 1;
}

/* Opens a frame with no counts. */
PMCI_INLINE struct pmci_frame *pmci_frame_push(struct pmci_thread *thread, struct pmci_node *node,
                                               uint64_t key, unsigned columns)
{
    thread->top = pmci_frame_above(thread->top, columns);
    pmci_frame_fill(thread->top, thread->node, key);
    thread->top->node = thread->node = node;
    return thread->top;
}

PMCI_INLINE void pmci_frame_pop(struct pmci_thread *thread, unsigned columns)
{
    thread->node = thread->top->outer;
    thread->top = pmci_frame_below(thread->top, columns);
}

/* Claims a call's value in one column, given its cell's `self_sum`, and returns its self. */
PMCI_INLINE uint64_t pmci_add_self(struct pmci_slot *slot, uint64_t at_start, uint64_t value)
{
    uint64_t self = at_start + value - slot->self_sum;

    slot->self_sum = at_start + value;
    return self;
}

/* From any thread. The reason is set first, so pmci_thread_guard() cannot undo this unawares. */
static void pmci_thread_alert(struct pmci_thread *thread, enum pmci_alert reason)
{
    __atomic_or_fetch(&thread->alerts, (unsigned)reason, __ATOMIC_SEQ_CST);
    PMCI_STORE(thread->guard_state, PMCI_STALE);
}

static void pmci_thread_guard(struct pmci_thread *thread, uint64_t state)
{
    if (PMCI_LOAD(thread->guard_state) == state)
        return;
    PMCI_STORE(thread->guard_state, state);
    /* An exchange, and not a load, so that the store is seen before this looks. */
    if (state != PMCI_STALE && __atomic_fetch_or(&thread->alerts, 0U, __ATOMIC_SEQ_CST))
        PMCI_STORE(thread->guard_state, PMCI_STALE);
}

/* The barriers keep the thread's state whole in the eyes of a signal handler. */
PMCI_INLINE void pmci_thread_enter_from(struct pmci_thread *thread, const void *place)
{
    PMCI_STORE(thread->dispatch.busy, (uintptr_t)place);
    PMCI_COMPILER_BARRIER();
}

PMCI_INLINE void pmci_thread_enter(struct pmci_thread *thread)
{
    pmci_thread_enter_from(thread, thread);
}

PMCI_INLINE void pmci_thread_leave(struct pmci_thread *thread)
{
    PMCI_COMPILER_BARRIER();
    PMCI_STORE(thread->dispatch.busy, (uintptr_t)0);
}

#endif
