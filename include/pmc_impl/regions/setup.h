/* Builds and frees a thread's state. Building takes no lock and calls no malloc, since a thread's
 * first region may be in a signal handler. */
#ifndef PMCI_REGIONS_SETUP_H
#define PMCI_REGIONS_SETUP_H

#include "../events/schedule.h"
#include "calibrate.h"
#include "event_status.h"
#include "task.h"

/* The first calibration serves every thread with the same columns, read the same way. */
static struct {
    int phase; /* enum pmci_phase */
    uint64_t key;
    struct pmci_calibration calibration;
    int pmu_is_taken; /* the last thread never got the PMU, so the next does not wait */
    int schedule_phase;
    struct {
        unsigned group, traits;
        int error;
        const char *reason;
    } outcomes[PMC_MAX_EVENTS]; /* by event, as the first thread's trials found them */
} pmci_shared_setup;

static uint64_t pmci_calibration_key(const struct pmci_thread *thread)
{
    uint64_t has_bits = (thread->shape & PMCI_SHAPE_COLUMN_BITS) != 0;

    return pmci_columns_key(&thread->set) << 2 | has_bits << 1 | (thread->paged_columns > 0);
}

static int pmci_calibration_reuse(struct pmci_thread *thread)
{
    if (PMCI_RECEIVE(pmci_shared_setup.phase) != PMCI_SET ||
        pmci_shared_setup.key != pmci_calibration_key(thread))
        return 0;
    memcpy(&thread->calibration, &pmci_shared_setup.calibration,
           pmci_calibration_size(&thread->set));
    return 1;
}

static void pmci_calibration_publish(const struct pmci_thread *thread)
{
    if (!thread->calibration.succeeded || !pmci_phase_claim(&pmci_shared_setup.phase))
        return;
    pmci_shared_setup.key = pmci_calibration_key(thread);
    memcpy(&pmci_shared_setup.calibration, &thread->calibration,
           pmci_calibration_size(&thread->set));
    PMCI_PUBLISH(pmci_shared_setup.phase, PMCI_SET);
}

static void pmci_events_withdraw(struct pmc_counters *set, int source, int error, const char *why)
{
    for (unsigned i = 0; i < set->size; i++) {
        if (set->events[i].source == source && !set->events[i].error) {
            set->events[i].error = error;
            set->events[i].reason = why;
        }
    }
}

static void pmci_schedule_publish(const struct pmc_counters *set)
{
    if (!pmci_phase_claim(&pmci_shared_setup.schedule_phase))
        return;
    for (unsigned i = 0; i < set->size; i++) {
        pmci_shared_setup.outcomes[i].group = set->events[i].group;
        pmci_shared_setup.outcomes[i].traits = set->events[i].traits;
        pmci_shared_setup.outcomes[i].error = set->events[i].error;
        pmci_shared_setup.outcomes[i].reason = set->events[i].reason;
    }
    PMCI_PUBLISH(pmci_shared_setup.schedule_phase, PMCI_SET);
}

static int pmci_schedule_reuse(struct pmc_counters *set)
{
    if (PMCI_RECEIVE(pmci_shared_setup.schedule_phase) != PMCI_SET)
        return 0;
    for (unsigned i = 0; i < set->size; i++) {
        set->events[i].group = pmci_shared_setup.outcomes[i].group;
        set->events[i].traits = pmci_shared_setup.outcomes[i].traits;
        set->events[i].error = pmci_shared_setup.outcomes[i].error;
        set->events[i].reason = pmci_shared_setup.outcomes[i].reason;
    }
    return 1;
}

static void pmci_thread_schedule(struct pmc_counters *set)
{
    int is_split = 0;

    if (!pmci_schedule_reuse(set)) {
        pmci_events_schedule(set->events, set->size);
        pmci_schedule_publish(set);
    }
    for (unsigned i = 0; i < set->size; i++)
        is_split |= set->events[i].group != 0 && set->events[i].group != PMCI_UNSCHEDULED;
    for (unsigned i = 0; pmci_must_pin() && !is_split && i < set->size; i++)
        set->events[i].flags |= PMCI_ATTR_PINNED;
}

static int pmci_column_is_readable(const struct pmc_counters *set, unsigned column)
{
    struct pmci_slot slot = set->slots[column];

    return pmci_column_decode(set, set->groups, column, &slot);
}

/* If the pages cannot be read even while the first group runs, they are unmapped, so that the
 * thread always reads in the same way. Returns whether it runs. */
static int pmci_thread_choose_read_method(struct pmc_counters *set)
{
    struct pmci_group *group = &set->groups[0];
    int running;
    int readable;

    pmci_counters_run_groups(set, 1);
    running = pmci_counters_await_turn(
        set, 0, PMCI_RECEIVE(pmci_shared_setup.pmu_is_taken) ? 0 : PMCI_TURN_TIMEOUT_NS);
    /* Groups that take turns on mixed cores would come to lie on counters that are out of reach. */
    readable =
        group->mapped && running && !(set->group_count > 1 && group->traits & PMCI_ON_MIXED_CORES);
    for (unsigned i = 0; readable && i < group->size; i++)
        readable = pmci_column_is_readable(set, i) ||
                   (pmci_counters_await_turn(set, 0, PMCI_TURN_TIMEOUT_NS) &&
                    pmci_column_is_readable(set, i));
    if (!readable)
        pmci_counters_unmap(set);
    PMCI_PUBLISH(pmci_shared_setup.pmu_is_taken, !running && group->latest.missed > 0);
    return running;
}

/* Where the kernel does not trust the ticks, they may differ between CPUs. They can still be used
 * if the thread has a page, since that shows each switch of tasks. */
static void pmci_thread_choose_clock(struct pmci_thread *thread)
{
    struct pmc_counters *set = &thread->set;
    struct pmci_edges *edges = &thread->edges;

    memset(edges, 0, sizeof *edges);
    edges->began = edges->aged = pmci_arch_ticks();
    edges->keeps_times = set->group_count > 0 && edges->began && !pmci_sys_is_simulated();
    if (edges->keeps_times && !set->has_clock)
        pmci_clock_start(&set->clock);
    edges->line_is_local =
        PMCI_ARCH_TICKS_DIFFER && set->has_clock && !set->clock.has_ticks && set->groups[0].mapped;
    set->clock.has_ticks |= edges->line_is_local;
}

/* `skew` is only ever taken off column 0. */
PMCI_INLINE int pmci_corrected_event_is_first(const struct pmc_counters *set)
{
    int is_first = 1;

    for (unsigned i = 0; i < set->size; i++)
        is_first &= set->events[i].error || !pmci_event_is_corrected(&set->events[i]) ||
                    set->column_of[i] == 0;
    return is_first;
}

#define PMCI_WHY_LEFT_TO_PROGRAM                                                                   \
    "the last file descriptors are left to the program, and each event needs one in each thread; " \
    "raise the limit with `ulimit -n`"

/* The last quarter is the program's: at least 64, but no more than half. The kernel gives out the
 * lowest free number, so a number that high shows that all others are taken. */
static int pmci_counters_crowd_program(const struct pmc_counters *set)
{
    uint64_t limit = pmci_sys_descriptor_limit();
    uint64_t first_left = limit - pmci_min(pmci_max(limit / 4, 64), limit / 2);
    int crowds = 0;

    for (unsigned column = 0; column < pmci_clock_column(set); column++) {
        for (unsigned kind = 0; kind < PMCI_MAX_KINDS; kind++)
            crowds |= (uint64_t)set->handles[column][kind].descriptor >= first_left;
    }
    return crowds && !pmci_sys_is_simulated();
}

static void pmci_thread_open_events(struct pmc_counters *set, int hardware_is_dead, int has_room)
{
    pmci_counters_init(set, pmci_settings.events, pmci_settings.event_count);
    pmci_thread_schedule(set);
    if (hardware_is_dead)
        pmci_events_withdraw(set, PMCI_HARDWARE, -ENODATA, PMCI_WHY_DEAD);
    if (!has_room) {
        pmci_events_withdraw(set, PMCI_HARDWARE, -EMFILE, PMCI_WHY_LEFT_TO_PROGRAM);
        pmci_events_withdraw(set, PMCI_SOFTWARE, -EMFILE, PMCI_WHY_LEFT_TO_PROGRAM);
    }
    pmci_counters_open_events(set);
}

/* Returns whether the first group got its counters. */
static int pmci_thread_open_counters(struct pmci_thread *thread, int hardware_is_dead)
{
    struct pmc_counters *set = &thread->set;
    int is_running;

    pmci_thread_open_events(set, hardware_is_dead, 1);
    if (pmci_counters_crowd_program(set)) {
        pmci_counters_release(set);
        pmci_thread_open_events(set, hardware_is_dead, 0);
    }
    pmci_counters_switch(set, 1); /* if this fails, the counters are found dead */
    thread->is_corrected = 0;
    for (unsigned i = 0; i < set->size; i++)
        thread->is_corrected |= !set->events[i].error && pmci_event_is_corrected(&set->events[i]);
    PMCI_ASSERT(pmci_corrected_event_is_first(set));
    thread->always_slow = set->group_count > 1;
    is_running = set->group_count == 0 || pmci_thread_choose_read_method(set);
    pmci_thread_choose_clock(thread);
    pmci_thread_choose_shape(thread);
    return is_running;
}

static void pmci_thread_fill_head(struct pmci_thread *thread)
{
    struct pmci_tree_head *head = thread->tree.head;

    head->generation = __atomic_load_n(&pmci_generation, __ATOMIC_SEQ_CST);
    for (unsigned i = 0; i < thread->set.size; i++)
        head->column_of[i] =
            thread->set.events[i].error ? (unsigned char)PMCI_NO_COLUMN : thread->set.column_of[i];
    head->label.id = pmci_sys_thread_id();
    pmci_sys_thread_name(head->label.name);
}

/* Gives the thread an empty tree and stack, and leaves it paused. */
static PMCI_COLD int pmci_thread_init_stack(struct pmci_thread *thread, int is_shared)
{
    unsigned columns = thread->set.columns;

    pmci_tree_release(&thread->tree);
    if (!pmci_tree_init(&thread->tree, columns, is_shared))
        return 0;
    pmci_thread_fill_head(thread);
    thread->null_node = pmci_node_new(&thread->tree, "");
    thread->top = thread->pause_floor = thread->bottom =
        (struct pmci_frame *)(void *)((char *)thread + pmci_whole_lines(sizeof *thread));
    thread->last = (struct pmci_frame *)(void *)((char *)thread->bottom +
                                                 PMCI_MAX_DEPTH * pmci_frame_size(columns));
    thread->starts = (struct pmci_times *)(void *)((char *)thread->bottom +
                                                   PMCI_FRAMES * pmci_frame_size(columns));
    thread->origins =
        (struct pmci_origin *)(thread->starts + (size_t)PMCI_FRAMES * thread->set.group_count);
    thread->node = thread->bottom->node = thread->tree.root;
    thread->bottom->key = PMCI_NO_HASH;
    thread->pauses = 1;
    thread->guard_state = PMCI_STALE;
    thread->edges.timed_groups = 0;
    thread->edges.began = pmci_arch_ticks();
    pmci_read_first_edge(thread, 0);
    thread->edges.quiet_groups = thread->edges.steady_groups = 0; /* its times are yet to be read */
    pmci_thread_freeze(thread, PMCI_CALL);
    return thread->null_node != NULL;
}

/* Calibration calls pmc as a user would, so for its length the thread is made `current`. */
static void pmci_thread_calibrate(struct pmci_thread *thread, struct pmci_dispatch **current)
{
    struct pmci_dispatch *stand_in = *current;

    if (pmci_calibration_reuse(thread) || !pmci_thread_init_stack(thread, 0))
        return;
    thread->is_calibrating = 1;
    PMCI_STORE(*current, &thread->dispatch);
    pmci_thread_leave(thread);
    pmci_calibrate(thread);
    pmci_thread_enter(thread);
    PMCI_STORE(*current, stand_in);
    thread->is_calibrating = 0;
    pmci_calibration_publish(thread);
}

/* Returns 0 if `instructions` counted nothing in calibration's loop. */
static int pmci_thread_check_counters(const struct pmci_thread *thread)
{
    uint64_t expected = (uint64_t)PMCI_KNOWN_TURNS * PMCI_ARCH_SPIN_LENGTH;
    uint64_t counted = thread->calibration.known_loop;

    if (!thread->is_corrected)
        return 1;
    if (!thread->calibration.succeeded)
        pmci_status_raise_doubt(PMCI_UNCALIBRATED);
    else if (counted == 0 && thread->calibration.columns[0].routes[PMCI_CALL].after == 0)
        return 0;
    else if (pmci_loop_is_miscounted(counted, expected))
        pmci_status_raise_doubt(PMCI_MISCOUNTED);
    return 1;
}

/* Shifts them so that a fast BEGIN adds nothing to `skew`, as begin_end_fast.h explains. */
static void pmci_thread_take_costs(struct pmci_thread *thread)
{
    const struct pmci_cost *routes = thread->calibration.columns[0].routes;
    uint64_t shift = routes[PMCI_FAST_BEGIN].before;
    uint64_t inside;
    uint64_t pair;

    for (unsigned i = 0; i < thread->set.columns; i++)
        thread->name_costs[i] = thread->calibration.columns[i].name;
    if (!thread->is_corrected)
        return;
    memcpy(thread->costs, routes, sizeof thread->costs);
    for (int route = 0; route < PMCI_ROUTES; route++) {
        if (route != PMCI_UNSELECTED_BEGIN && route != PMCI_UNSELECTED_END) {
            thread->costs[route].before -= shift;
            thread->costs[route].after += shift;
        }
    }
    inside = pmci_skew_of_frame(thread) + thread->costs[PMCI_FAST_END].before;
    pair = inside + thread->costs[PMCI_FAST_END].after;
    thread->pair_costs = (uint32_t)(inside | pair << 16);
    thread->always_slow |= (inside | pair) > UINT16_MAX; /* the slow path has room for any */
    thread->costs[PMCI_UNSELECTED_BEGIN].after -= pmci_skew_of_frame(thread);
    if (thread->shape & PMCI_SHAPE_COLUMN_BITS)
        thread->skew_of_unselected = thread->costs[PMCI_UNSELECTED_BEGIN].after;
    thread->costs[PMCI_UNSELECTED_END].after +=
        pmci_skew_of_frame(thread) + thread->skew_of_unselected;
}

static void pmci_thread_note_own_times(struct pmci_thread *thread)
{
    const uint64_t *ticks = thread->calibration.ticks;
    const uint64_t *name_ticks = thread->calibration.name_ticks;

    if (!thread->edges.keeps_times || !thread->calibration.succeeded)
        return;
    PMCI_STORE(pmci_status.pair_ns,
               pmci_ticks_to_ns(thread, ticks[PMCI_FAST_BEGIN] + ticks[PMCI_FAST_END]));
    thread->name_ns = pmci_name_cost_through(pmci_ticks_to_ns(thread, name_ticks[0]),
                                             pmci_ticks_to_ns(thread, name_ticks[1]));
}

static PMCI_COLD void pmci_thread_free(struct pmci_thread *thread)
{
    pmci_counters_release(&thread->set);
    pmci_trail_close(&thread->trail);
    if (thread == PMCI_RECEIVE(pmci_main_thread)) {
        PMCI_PUBLISH(pmci_main_thread, (struct pmci_thread *)NULL);
        return;
    }
    pmci_tree_release(&thread->tree);
    pmci_sys_unmap(thread, thread->size);
}

static void pmci_thread_start_inheriting(struct pmci_thread *thread)
{
    thread->inherits = thread->tree.head->label.id != pmci_sys_process_id();
    thread->tree.head->has_borrowed_nodes = thread->inherits;
    if (!thread->inherits)
        PMCI_PUBLISH(pmci_main_thread, thread);
}

static void pmci_thread_start_trail(struct pmci_thread *thread)
{
    thread->trail = pmci_trail_open();
    thread->always_slow = 1;
    if (!thread->trail)
        pmci_problem_note(&thread->tree, PMCI_UNTRACED_THREAD, "");
}

/* Returns the calling thread's state, entered and paused; NULL if memory has run out. */
static PMCI_COLD struct pmci_thread *pmci_thread_new(struct pmci_dispatch **current)
{
    size_t size = pmci_whole_lines(sizeof(struct pmci_thread)) +
                  PMCI_FRAMES * (pmci_frame_size(pmci_settings.event_count) +
                                 pmci_settings.event_count * sizeof(struct pmci_times) +
                                 sizeof(struct pmci_origin));
    struct pmci_thread *thread = (struct pmci_thread *)pmci_sys_map(size);

    if (!thread)
        return NULL;
    thread->size = size;
    pmci_thread_enter(thread);
    if (pmci_thread_open_counters(thread, 0))
        pmci_thread_calibrate(thread, current);
    if (!pmci_thread_check_counters(thread)) {
        pmci_counters_release(&thread->set);
        pmci_thread_open_counters(thread, 1);
        memset(&thread->calibration, 0, sizeof thread->calibration);
        pmci_thread_calibrate(thread, current);
    }
    pmci_counters_run_groups(&thread->set, PMCI_ALL_GROUPS);
    if (!pmci_thread_init_stack(thread, pmci_own_board() != NULL)) {
        pmci_thread_free(thread);
        return NULL;
    }
    if (pmci_own_board() && !thread->tree.arena.chunk->piece.offset)
        PMCI_PUBLISH(pmci_own_board()->lacks_threads, 1);
    pmci_thread_take_costs(thread);
    thread->set.read_methods = thread->set.groups[0].mapped ? PMCI_BY_PAGE : PMCI_BY_SYSCALL;
    pmci_status_add_thread(thread);
    pmci_status_note_read_methods(thread);
    pmci_thread_note_own_times(thread);
    pmci_status_share();
    if (pmci_settings.inherit)
        pmci_thread_start_inheriting(thread);
    pmci_show_to_simulator(&thread->dispatch.busy, &thread->node, &thread->pauses);
    if (pmci_settings.is_sampled)
        pmci_thread_start_trail(thread);
    return thread;
}

#endif
