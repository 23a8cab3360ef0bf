/* One thread's state: its counters, its stack of open regions and its tree. The top of
 * begin_end_fast.h explains how BEGIN and END use it. */
#ifndef PMCI_REGIONS_THREAD_H
#define PMCI_REGIONS_THREAD_H

#include "../counters/read.h"
#include "../tree/problems.h"
#include "routes.h"
#include "shape.h"

struct pmci_thread;

/* Carries out a BEGIN or an END for a thread that has been entered. */
typedef void pmci_handler(uint64_t hash, struct pmci_thread *thread);

/* What the thread-local pointer leads to. It is the start of a pmci_thread, or for a thread that
 * has none, one of the stand-ins in process/current.h. */
struct pmci_dispatch {
    pmci_handler *begin;
    /* Set while the thread is inside pmc, and always in a stand-in. The fast path keeps its call
     * site here, which frees a register. */
    uintptr_t busy;
};

/* Bits that other threads set, to send a thread to the slow path. */
enum pmci_alert {
    PMCI_WAS_RESET = 1,
    PMCI_BEING_COPIED = 2,
    PMCI_SHUT_DOWN = 4
};

/* A slow path's edges are its first and its last reading; see edges.h. Times here are in ticks. */
struct pmci_edges {
    uint64_t began, ended; /* the latest slow path's */
    uint64_t outside;      /* the sum of all spans from one slow path's end to the next's start */
    uint64_t aged;         /* the groups' times have been brought up to here */
    uint64_t inner_ns;     /* between the last slow path's two readings, by the kernel's times */
    uint32_t read_columns; /* the columns of `frozen` that were read at the first edge */
    uint32_t read_groups;  /* the groups that have only such columns */
    uint32_t quiet_groups; /* those of them that kept their counters, and so need no more reading */
    uint32_t steady_groups;        /* 1 if the first needs none either; see pmci_edge_is_steady() */
    struct pmci_group_times given; /* by the latest read() at an edge */
    uint32_t timed_groups;         /* those whose times the kernel gave at the last end */
    uint32_t forces_retry;         /* in calibration: the first edge's first attempt fails */
    int keeps_times;     /* there are hardware groups, and ticks to correct their times with */
    int line_is_local;   /* the clock's line holds only while the first page stays */
    uint64_t line_state; /* in this state */
};

/* Where in the program a frame was opened; see overlap.h. All zero if it is not known. */
struct pmci_origin {
    uintptr_t stack;
    uintptr_t caller; /* the return address and the site in one; only a macro's is known */
};

/* Only the thread itself writes here, but for `alerts`, `guard_state` and `next`. Whenever it is
 * not busy, these hold; pmci_thread_check() asserts them:
 * - `top` is from `bottom` up to PMCI_FRAMES above it, and `node` is the top frame's;
 * - the node of each frame of the kind OUTERMOST is open;
 * - `skew` is 0 unless column 0 is `instructions`;
 * - `guard_state` is PMCI_STALE while it is paused, and for good if it is `always_slow`;
 * - entries are open beyond `last` only if the top frame is marked. */
struct pmci_thread {
    struct pmci_dispatch dispatch;
    uint64_t skew;        /* pmc's own instructions in column 0 so far, without the open frames' */
    uint64_t guard_state; /* the fast path runs only while the first slot's page is in this state */
    struct pmci_frame *top;
    struct pmci_node *node;
    uint32_t shape;
    uint32_t pair_costs; /* what a fast pair adds to itself, and 16 bits higher, in all */
    pmci_handler *end;
    struct pmc_counters set;

    unsigned alerts;
    struct pmci_cost costs[PMCI_ROUTES]; /* in `instructions` */
    uint64_t skew_of_unselected;         /* what such a frame stands for, beyond any other */
    struct pmci_site named_site;         /* stands in for the site of a name from run time */
    unsigned paged_columns;              /* the leading ones, which are read through their pages */
    unsigned tallied; /* if an END left in the midst of its tallies, 1 more than it had done */
    struct pmci_frame *last;   /* at PMCI_MAX_DEPTH; only a fast BEGIN opens a frame above it */
    int is_corrected;          /* column 0 is `instructions` */
    int always_slow;           /* for several groups, or a trail */
    struct pmc_reading frozen; /* what the counters read during a slow path or a pause */
    uint64_t frozen_skew;
    uint32_t failing; /* the columns that the last reading lacked */
    unsigned long pauses;
    struct pmci_edges edges;
    struct pmci_frame *pause_floor; /* frames above it were opened in this pause */
    uint64_t deep;                  /* entries that are open beyond `last` */

    struct pmci_name_cost name_ns; /* kept out of the times that scale counts; see own_time.h */
    const struct pmci_name_cost *name_costs_end;
    struct pmci_name_cost name_costs[PMC_MAX_EVENTS]; /* by column */

    struct pmci_frame *bottom;   /* holds the root */
    struct pmci_times *starts;   /* by depth and group: when each frame began */
    struct pmci_origin *origins; /* by depth */
    uintptr_t caller;            /* of the slow path that is about to run, as in an origin */
    struct pmci_tree tree;
    struct pmci_node *null_node; /* stands in for a node that could not be made */
    unsigned long slow_paths;    /* taken so far */
    unsigned long unseen; /* regions and pauses of a library that began before pmc was asked for */
    int is_calibrating, forces_stale_guard, forces_late_exit;
    int inherits;             /* see inherit.h */
    int has_moved_task;       /* in this slow path */
    struct pmci_trail *trail; /* only under `pmc record` */

    struct pmci_thread *next;            /* in the registry */
    size_t size;                         /* of its mapping, with the frames */
    struct pmci_calibration calibration; /* last, as most of it is never touched */
};

PMCI_STATIC_ASSERT(offsetof(struct pmci_thread, dispatch) == 0, "one pointer leads to both");
PMCI_STATIC_ASSERT(offsetof(struct pmci_thread, set.slots) <= PMCI_CACHE_LINE,
                   "a pair touches one cache line of the thread, and its events' slots");

/* Recursion stops at the limit, and a path of the tree may stand on top of it. Besides those, there
 * are the root's frame and some to spare. */
enum {
    PMCI_FRAMES = 2 * PMCI_MAX_DEPTH + 4
};

/* Raised by each reset. */
static unsigned long pmci_generation;

/* For the two ends of a slow path. */
PMCI_INLINE void pmci_thread_check(const struct pmci_thread *thread)
{
    const struct pmci_frame *top = thread->top;
    size_t height = (size_t)((const char *)top - (const char *)thread->bottom);

    (void)height;
    PMCI_ASSERT(thread->dispatch.busy);
    PMCI_ASSERT(height % pmci_frame_size(thread->set.columns) == 0);
    PMCI_ASSERT(height / pmci_frame_size(thread->set.columns) < PMCI_FRAMES);
    PMCI_ASSERT(top->node == thread->node);
    PMCI_ASSERT(top->key != thread->node->hash || top->key == PMCI_NO_HASH ||
                pmci_state_of(thread->node) == PMCI_NODE_OPEN);
    PMCI_ASSERT(thread->is_corrected || thread->skew == 0);
    PMCI_ASSERT(PMCI_LOAD(thread->guard_state) == PMCI_STALE || thread->is_calibrating ||
                !(thread->pauses || thread->always_slow));
    PMCI_ASSERT(thread->deep == 0 || top->key == PMCI_NO_HASH);
}

/* What each open frame adds to `skew`: the `after` of a fast BEGIN. */
PMCI_INLINE uint64_t pmci_skew_of_frame(const struct pmci_thread *thread)
{
    return thread->costs[PMCI_FAST_BEGIN].after;
}

static uint64_t pmci_column_bias(const struct pmci_thread *thread, unsigned column)
{
    return column < thread->paged_columns ? PMCI_USUAL_BIAS : 0;
}

/* Opens a frame with no counts. */
PMCI_INLINE struct pmci_frame *pmci_frame_push(struct pmci_thread *thread, struct pmci_node *node,
                                               uint64_t key, unsigned columns)
{
    thread->top = pmci_frame_above(thread->top, columns);
    pmci_frame_fill(thread->top, thread->node, key);
    thread->top->node = node;
    thread->top->unselected = (uint16_t)(pmci_frame_below(thread->top, columns)->unselected +
                                         ((key & PMCI_KIND_BITS) == PMCI_FRAME_UNSELECTED));
    PMCI_STORE_FENCED(thread->node, node);
    return thread->top;
}

PMCI_INLINE void pmci_frame_pop(struct pmci_thread *thread, unsigned columns)
{
    PMCI_STORE_FENCED(thread->node, thread->top->outer);
    thread->top = pmci_frame_below(thread->top, columns);
}

static int pmci_frame_is_marked(const struct pmci_frame *frame)
{
    return frame->key == PMCI_NO_HASH;
}

/* 0 for the root's. */
static size_t pmci_frame_depth(const struct pmci_thread *thread, const struct pmci_frame *frame)
{
    return (size_t)((const char *)frame - (const char *)thread->bottom) /
           pmci_frame_size(thread->set.columns);
}

/* The part of the skew that the frames up to this one stand for. */
static uint64_t pmci_skew_of_stack(const struct pmci_thread *thread, const struct pmci_frame *top)
{
    return pmci_frame_depth(thread, top) * pmci_skew_of_frame(thread) +
           top->unselected * thread->skew_of_unselected;
}

PMCI_INLINE struct pmci_origin *pmci_origin_of(const struct pmci_thread *thread,
                                               const struct pmci_frame *frame)
{
    return &thread->origins[pmci_frame_depth(thread, frame)];
}

PMCI_INLINE void pmci_origin_forget(const struct pmci_thread *thread,
                                    const struct pmci_frame *frame)
{
    memset(pmci_origin_of(thread, frame), 0, sizeof *thread->origins);
}

static struct pmci_times *pmci_frame_starts(const struct pmci_thread *thread,
                                            const struct pmci_frame *frame)
{
    return &thread->starts[pmci_frame_depth(thread, frame) * thread->set.group_count];
}

/* Every change of `missed` marks all frames, so one that is not marked began under this value. */
static void pmci_frame_mark(const struct pmci_thread *thread, struct pmci_frame *frame)
{
    if (pmci_frame_is_marked(frame))
        return;
    frame->kind = (uint16_t)(frame->key & PMCI_KIND_BITS);
    frame->failed = 0;
    pmci_frame_starts(thread, frame)->missed = thread->frozen.times[0].missed;
    frame->key = PMCI_NO_HASH;
}

/* Marks every open frame, as lacking the columns in `failed`. */
static void pmci_stack_mark(struct pmci_thread *thread, uint32_t failed)
{
    for (struct pmci_frame *frame = thread->top; frame != thread->bottom;
         frame = pmci_frame_below(frame, thread->set.columns)) {
        pmci_frame_mark(thread, frame);
        frame->failed |= failed;
    }
}

/* From any thread. The reason is set first, so that pmci_thread_guard() sees it if it undoes this.
 */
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

/* The barriers keep every change of the thread's state between these, where a signal handler finds
 * it busy. */
PMCI_INLINE void pmci_thread_enter_from(struct pmci_thread *thread, const void *place)
{
    PMCI_STORE(thread->dispatch.busy, (uintptr_t)place);
    PMCI_COMPILER_BARRIER();
}

PMCI_INLINE void pmci_thread_enter(struct pmci_thread *thread)
{
    pmci_thread_enter_from(thread, thread);
}

PMCI_INLINE void pmci_thread_leave_with(struct pmci_thread *thread, uint64_t skew)
{
    PMCI_ARCH_STORE_AND_CLEAR(thread->skew, skew, thread->dispatch.busy);
}

PMCI_INLINE void pmci_thread_leave(struct pmci_thread *thread)
{
    PMCI_COMPILER_BARRIER();
    PMCI_STORE(thread->dispatch.busy, (uintptr_t)0);
}

#endif
