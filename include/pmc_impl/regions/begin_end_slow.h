/* The slow path, for every BEGIN and END that the fast path cannot do, and for the public
 * functions. It reads the counters, does its work, reads them again, and takes the difference off
 * all later readings. To the thread they seem frozen meanwhile, so the work may cost whatever it
 * likes. The top of begin_end_fast.h has the whole argument. */
#ifndef PMCI_REGIONS_BEGIN_END_SLOW_H
#define PMCI_REGIONS_BEGIN_END_SLOW_H

#include "edges.h"
#include "event_status.h"
#include "own_time.h"
#include "stack.h"

typedef int pmci_work(struct pmci_thread *thread, const void *argument);

/* Stands in for the first page of a thread whose counters have no pages. */
static const struct pmci_page pmci_blank_page = {0, 0, {0}, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};

enum {
    PMCI_MOST_WAITING_SPINS = 20000
};

/* Does what other threads have asked for. A reset is carried out here because only the thread may
 * write its tree; until then, reports leave the tree out. */
static void pmci_thread_handle_alerts(struct pmci_thread *thread)
{
    unsigned long generation;

    /* A report is copying this thread's figures, and they change too fast for it. */
    for (int i = 0; i < PMCI_MOST_WAITING_SPINS && PMCI_RECEIVE(thread->alerts) & PMCI_BEING_COPIED;
         i++)
        continue;
    if (PMCI_RECEIVE(thread->alerts) & PMCI_WAS_RESET)
        __atomic_and_fetch(&thread->alerts, ~(unsigned)PMCI_WAS_RESET, __ATOMIC_SEQ_CST);
    generation = __atomic_load_n(&pmci_generation, __ATOMIC_SEQ_CST);
    if (generation == thread->tree.head->generation)
        return;
    PMCI_EACH_NODE(node, thread->tree.root)
        pmci_node_clear(node, thread->tree.columns);
    for (struct pmci_problem *problem = thread->tree.head->problems; problem;
         problem = problem->next)
        problem->count = 0;
    PMCI_PUBLISH(thread->tree.head->generation, generation);
}

/* Whether the edges' readings are all that is needed. */
PMCI_INLINE int pmci_thread_is_quiet(const struct pmci_thread *thread)
{
    uint64_t all_groups = ((uint64_t)1 << thread->set.group_count) - 1;

    return thread->edges.quiet_groups == all_groups && thread->set.software.size == 0;
}

/* Gives thread->frozen what the first edge could not. Returns whether column 0 has run on since. */
static PMCI_NOINLINE int pmci_thread_read_at_freeze(struct pmci_thread *thread,
                                                    enum pmci_route route)
{
    struct pmc_counters *set = &thread->set;
    const struct pmci_edges *edges = &thread->edges;
    struct pmc_reading now;
    int runs;

    memcpy(now.values, thread->frozen.values, set->columns * sizeof now.values[0]);
    if (edges->steady_groups) {
        pmci_group_note_times(set->groups, edges->given.whole);
        set->times = pmci_times_since(set->groups[0].latest, set->groups[0].skipped);
    }
    pmci_counters_read_groups(set, &now, edges->quiet_groups | edges->steady_groups,
                              edges->read_groups);
    runs = thread->is_corrected &&
           (edges->steady_groups || (set->groups[0].mapped && set->slots[0].state != PMCI_STALE) ||
            now.values[0] != thread->frozen.values[0]);
    if (thread->edges.timed_groups)
        pmci_times_trim(thread, &now, route);
    if (now.failed || now.times[0].missed != thread->frozen.times[0].missed)
        pmci_stack_mark(thread, now.failed);
    for (unsigned i = 0; i < pmci_clock_column(&thread->set); i++) {
        if (!(thread->edges.read_columns >> i & 1))
            thread->frozen.values[i] = now.values[i];
    }
    for (unsigned i = 0; i < thread->set.group_count; i++)
        thread->frozen.times[i] = now.times[i];
    thread->frozen.failed = now.failed;
    return runs;
}

/* Completes thread->frozen, after the first edge. */
static void pmci_thread_freeze(struct pmci_thread *thread, enum pmci_route route)
{
    int runs = 1;

    if (thread->edges.keeps_times)
        pmci_times_age(thread, thread->edges.began, pmci_programs_ns(thread, route));
    thread->frozen.failed = 0;
    if (!pmci_thread_is_quiet(thread))
        runs = pmci_thread_read_at_freeze(thread, route);
    /* A counter that is off the PMU saw none of pmc's instructions. */
    if (thread->edges.read_columns & 1 && runs)
        thread->skew += thread->costs[route].before;
    thread->frozen_skew = thread->skew + pmci_skew_of_stack(thread, thread->top);
}

/* Skips what the last edge cannot. Returns a bit for each group that was off the PMU meanwhile. */
static PMCI_NOINLINE uint32_t pmci_thread_read_at_thaw(struct pmci_thread *thread)
{
    struct pmc_counters *set = &thread->set;
    struct pmc_reading now;
    uint32_t off = 0;

    memcpy(now.values, thread->frozen.values, set->columns * sizeof now.values[0]);
    pmci_counters_read_groups(set, &now, thread->edges.quiet_groups | thread->edges.steady_groups,
                              PMCI_ALL_GROUPS);
    if (thread->edges.keeps_times)
        pmci_times_note_end(thread, &now);
    if (thread->is_corrected && pmci_counter_is_out_of_reach(set))
        pmci_status_raise_doubt(PMCI_OUT_OF_REACH);
    for (unsigned i = 0; i < set->group_count; i++)
        off |= (uint32_t)(now.times[i].missed != thread->frozen.times[i].missed) << i;
    pmci_counters_skip(set, &thread->frozen, &now);
    thread->failing = now.failed | thread->frozen.failed;
    if (thread->failing)
        pmci_stack_mark(thread, thread->failing);
    return off;
}

/* Goes by the pages, as the slots of a group that is off the PMU are not decoded. */
static int pmci_thread_has_usual_widths(const struct pmci_thread *thread)
{
    int is_usual = 1;

    for (unsigned i = 0; i < thread->paged_columns; i++)
        is_usual &= thread->set.slots[i].page->pmc_width == PMCI_ARCH_USUAL_WIDTH;
    return is_usual;
}

/* Whether the next BEGIN or END may take the fast path. */
static int pmci_thread_may_be_fast(const struct pmci_thread *thread)
{
    if (thread->shape & PMCI_SHAPE_COLUMN_BITS && !pmci_thread_has_usual_widths(thread))
        return 0;
    if (thread->is_calibrating)
        return thread->set.group_count <= 1 && !thread->forces_stale_guard;
    return !(thread->failing || thread->always_slow || pmci_group_contended(thread->set.groups) ||
             thread->top >= thread->last);
}

/* Returns as pmci_thread_read_at_thaw() does. */
static uint32_t pmci_thread_thaw(struct pmci_thread *thread)
{
    struct pmc_counters *set = &thread->set;
    uint32_t off = 0;
    uint64_t state;

    for (uint32_t left = thread->edges.quiet_groups; left; left &= left - 1) {
        if (!pmci_group_is_undisturbed(set, &set->groups[__builtin_ctz(left)]))
            thread->edges.quiet_groups &= ~(left & (0 - left));
    }
    if (thread->edges.keeps_times) {
        pmci_times_find_rate(set);
        pmci_times_age(thread, pmci_arch_ticks(), 0);
    }
    thread->failing = thread->edges.timed_groups = 0;
    if (!pmci_thread_is_quiet(thread))
        off = pmci_thread_read_at_thaw(thread);
    thread->skew = thread->frozen_skew - pmci_skew_of_stack(thread, thread->top);
    state = set->groups[0].mapped ? set->slots[0].state : pmci_blank_page.state.word;
    pmci_thread_guard(thread, pmci_thread_may_be_fast(thread) ? state : PMCI_STALE);
    if (thread->forces_late_exit)
        set->slots[0].state = PMCI_STALE;
    return off;
}

/* Where a slow path found the thread. */
struct pmci_slow_entry {
    enum pmci_route route;
    struct pmci_frame *top;
    struct pmci_node *node;
    int was_paused;
};

/* The fast route that a slow path stood in for; PMCI_ROUTES if no call began or ended. */
static enum pmci_route pmci_route_replaced(const struct pmci_thread *thread,
                                           const struct pmci_slow_entry *entry)
{
    int begins = thread->top > entry->top;

    if (thread->top == entry->top || thread->has_moved_task ||
        pmci_state_of(begins ? thread->node : entry->node) == PMCI_NODE_UNSELECTED)
        return PMCI_ROUTES;
    return begins ? PMCI_FAST_BEGIN : PMCI_FAST_END;
}

/* For the events that are not corrected, a report works out the overhead as if every call had been
 * fast. This records what a slow path cost beyond that: its way in under the region that was open
 * then, and its way out under the one that is open now. The groups in `off` counted neither. */
static void pmci_thread_book_edges(struct pmci_thread *thread, const struct pmci_slow_entry *entry,
                                   uint32_t off)
{
    const struct pmc_counters *set = &thread->set;
    enum pmci_route replaced = pmci_route_replaced(thread, entry);
    const struct pmci_cost none = {0, 0};

    if (replaced != PMCI_ROUTES)
        PMCI_ADD((replaced == PMCI_FAST_BEGIN ? entry->node : thread->node)->slow_halves, 1);
    for (unsigned i = (unsigned)thread->is_corrected; i < set->columns; i++) {
        const struct pmci_cost *routes = thread->calibration.columns[i].routes;
        const struct pmci_cost *fast = replaced != PMCI_ROUTES ? &routes[replaced] : &none;
        int is_seen = i >= set->hardware_columns || !(off >> set->group_of[i] & 1);
        uint64_t before = is_seen ? routes[entry->route].before : 0;
        uint64_t after = is_seen ? routes[PMCI_CALL].after : 0;

        if (!entry->was_paused)
            PMCI_ADD(pmci_tally_extra_of(entry->node, i)->slow_path_cost, before - fast->before);
        if (!thread->pauses)
            PMCI_ADD(pmci_tally_extra_of(thread->node, i)->slow_path_cost, after - fast->after);
    }
}

static PMCI_NOINLINE int pmci_slow_path_work(struct pmci_thread *thread, pmci_work *work,
                                             const void *argument, enum pmci_route route)
{
    const struct pmci_slow_entry entry = {route, thread->top, thread->node, thread->pauses > 0};
    int saved_errno = errno;
    uint32_t off = 0;
    int result;

    if (thread->trail)
        pmci_trail_note(&thread->trail, PMCI_TRAIL_INSIDE_PMC);
    thread->slow_paths++;
    pmci_stack_complete(thread);
    pmci_thread_check(thread);
    if (!thread->pauses) {
        thread->edges.outside += thread->edges.began - thread->edges.ended;
        pmci_thread_freeze(thread, route);
    } else if (thread->pause_floor > thread->top) {
        thread->pause_floor = thread->top;
    }
    if (!thread->tallied) /* or else they wait for the next slow path */
        pmci_thread_handle_alerts(thread);
    result = work(thread, argument);
    if (thread->pauses) {
        thread->edges.steady_groups = 0; /* it may lose time before the pause ends */
        pmci_thread_guard(thread, PMCI_STALE);
    } else {
        off = pmci_thread_thaw(thread);
    }
    pmci_thread_check(thread);
    pmci_thread_book_edges(thread, &entry, off);
    thread->has_moved_task = 0;
    thread->caller = 0;
    if (thread->trail)
        pmci_trail_note(&thread->trail,
                        thread->pauses ? (uintptr_t)PMCI_TRAIL_OUTSIDE : (uintptr_t)thread->node);
    if (!thread->pauses)
        pmci_read_last_edge(thread);
    errno = saved_errno;
    return result;
}

PMCI_INLINE void pmci_take_first_edge(struct pmci_thread *thread, unsigned held)
{
    unsigned by_edge = 0;

    if (held == 0 && thread->is_corrected)
        by_edge = pmci_edge_read_instructions(thread, 1, thread->frozen.values);
    pmci_read_first_edge(thread, held + by_edge);
    if (thread->paged_columns > 0 && !thread->tallied)
        pmci_arch_fence();
    thread->edges.steady_groups = (uint32_t)pmci_edge_is_steady(thread, by_edge);
}

/* Runs `work` with the counters frozen, and leaves the thread, which the caller has entered.
 * `route` tells how the caller came here, and `held` how many columns it read on the way. */
static PMCI_NOINLINE int pmci_slow_path(struct pmci_thread *thread, pmci_work *work,
                                        const void *argument, enum pmci_route route, unsigned held)
{
    int result;

    if (PMCI_RECEIVE(thread->alerts) & PMCI_SHUT_DOWN) {
        pmci_thread_leave(thread);
        return -ESHUTDOWN;
    }
    if (held == 0)
        pmci_arch_fence();
    thread->edges.began = pmci_arch_ticks();
    if (!thread->pauses)
        pmci_take_first_edge(thread, held);
    result = pmci_slow_path_work(thread, work, argument, route);
    if (thread->is_corrected && !thread->pauses && !(thread->failing & 1))
        pmci_edge_skip_instructions(thread);
    thread->edges.ended = pmci_arch_ticks();
    pmci_arch_fence();
    pmci_thread_leave(thread);
    return result;
}

/* ---- The work ---- */

/* Calibration's regions are known by these pointers. Any other name during calibration comes from a
 * signal handler. */
static const char pmci_calibration_names[3][PMCI_LONG_NAME] = {"a", "b",
                                                               "a name that has 32 more bytes too"};

static int pmci_name_is_usable(struct pmci_thread *thread, const char *name, int begins)
{
    if (thread->is_calibrating &&
        (uintptr_t)name - (uintptr_t)pmci_calibration_names >= sizeof pmci_calibration_names) {
        if (begins)
            pmci_count_loss(PMCI_LOST_INSIDE_PMC);
        return 0;
    }
    if (!name)
        pmci_problem_note(&thread->tree, PMCI_NULL_NAME, "");
    return name != NULL;
}

/* Threads that reach a new site at the same time all write the same value. */
static uint64_t pmci_site_hash(const struct pmci_site *site)
{
    struct pmci_site *shared = (struct pmci_site *)(uintptr_t)site;
    uint64_t hash = pmci_hash(site->name);

    if (PMCI_LOAD(shared->hash) != hash)
        PMCI_STORE(shared->hash, hash);
    return hash;
}

static int pmci_work_begin_site(struct pmci_thread *thread, const void *argument)
{
    const struct pmci_site *site = (const struct pmci_site *)argument;
    int is_macro = site != &thread->named_site;

    if (!is_macro)
        thread->caller = 0; /* an interpreter makes all its calls from one place */
    if (pmci_name_is_usable(thread, site->name, 1))
        pmci_stack_begin(thread, site->name, pmci_site_hash(site), is_macro);
    return 0;
}

static int pmci_work_end_site(struct pmci_thread *thread, const void *argument)
{
    const struct pmci_site *site = (const struct pmci_site *)argument;

    if (pmci_name_is_usable(thread, site->name, 0))
        pmci_stack_end(thread, site->name, pmci_site_hash(site));
    return 0;
}

static int pmci_work_finish_end(struct pmci_thread *thread, const void *unused)
{
    (void)unused;
    pmci_stack_pop(thread, 1);
    thread->tallied = 0;
    return 0;
}

static int pmci_work_begin_name(struct pmci_thread *thread, const void *argument)
{
    const char *name = (const char *)argument;

    if (pmci_name_is_usable(thread, name, 1))
        pmci_stack_begin(thread, name, pmci_hash(name), 0);
    return 0;
}

static int pmci_work_end_name(struct pmci_thread *thread, const void *argument)
{
    const char *name = (const char *)argument;

    if (pmci_name_is_usable(thread, name, 0))
        pmci_stack_end(thread, name, pmci_hash(name));
    return 0;
}

/* A pause is a slow path that leaves the counters frozen. */
static int pmci_work_pause(struct pmci_thread *thread, const void *unused)
{
    (void)unused;
    if (thread->pauses++ == 0)
        thread->pause_floor = thread->top;
    return 0;
}

static int pmci_work_resume(struct pmci_thread *thread, const void *unused)
{
    (void)unused;
    if (thread->pauses > 0)
        thread->pauses--;
    else if (thread->unseen > 0)
        thread->unseen--;
    else
        pmci_problem_note(&thread->tree, PMCI_STRAY_RESUME, "");
    return 0;
}

#endif
