/* Measures what each route through pmc costs, by taking it on a scratch tree.
 *
 * The thread is kept paused. Each measurement resumes it, makes one call through the real entry
 * points, and pauses it again. What the counters gained, less what they gain with no call, is that
 * call's cost. */
#ifndef PMCI_REGIONS_CALIBRATE_H
#define PMCI_REGIONS_CALIBRATE_H

#include "dispatch.h"

enum {
    PMCI_ROUNDS =
        4, /* undisturbed ones; the first runs in cold caches, so the lower median is kept */
    PMCI_MOST_ROUNDS = 200,
    PMCI_BURST = 4, /* pairs in a row, to see what one costs in each event */
    PMCI_KNOWN_TURNS = 2000
};

struct pmci_calibrator {
    struct pmci_thread *thread;
    struct pmci_site begin, end, unselected_begin, unselected_end;
    struct pmci_calibration *result;
    unsigned group; /* the only one that runs */
    int disturbed;
};

/* The barriers keep the last call from becoming a jump, which would put an epilogue before it. */
static PMCI_NOINLINE void pmci_unpaused_nothing(void)
{
    pmc_resume();
    pmc_pause();
    PMCI_COMPILER_BARRIER();
}

static PMCI_NOINLINE void pmci_unpaused_site(struct pmci_site *site)
{
    pmc_resume();
    site->call(site);
    pmc_pause();
    PMCI_COMPILER_BARRIER();
}

static PMCI_NOINLINE void pmci_unpaused_name(void (*call)(const char *), const char *name)
{
    pmc_resume();
    call(name);
    pmc_pause();
    PMCI_COMPILER_BARRIER();
}

static PMCI_NOINLINE void pmci_unpaused_pairs(struct pmci_site *begin, struct pmci_site *end)
{
    pmc_resume();
    PMCI_UNROLL
    for (int i = 0; i < PMCI_BURST; i++) {
        begin->call(begin);
        end->call(end);
    }
    pmc_pause();
    PMCI_COMPILER_BARRIER();
}

static PMCI_NOINLINE void pmci_unpaused_loop(void)
{
    pmc_resume();
    pmci_arch_spin(PMCI_KNOWN_TURNS);
    pmc_pause();
    PMCI_COMPILER_BARRIER();
}

/* Notes in the root's frame where each column would stand after a measurement with no call. */
static const struct pmci_frame_column *
pmci_calibrator_origin(const struct pmci_calibrator *calibrator)
{
    const struct pmci_thread *thread = calibrator->thread;
    struct pmci_frame_column *origin = pmci_frame_columns(thread->bottom);

    for (unsigned i = 0; i < thread->set.columns; i++) {
        origin[i].start =
            pmci_frozen_count(thread, i) + calibrator->result->columns[i].routes[PMCI_CALL].after;
        origin[i].self_sum = thread->set.slots[i].self_sum;
    }
    return origin;
}

/* Where a route read a column, as the frame that it opened or closed shows. `frame` was on top. */
static uint64_t pmci_reading_of_route(const struct pmci_thread *thread, struct pmci_frame *frame,
                                      unsigned column)
{
    const struct pmci_frame_column *saved = &pmci_frame_columns(frame)[column];

    if (thread->top > frame)
        return pmci_frame_columns(thread->top)[column].start;
    return saved->start + thread->set.slots[column].self_sum - saved->self_sum;
}

/* With no `site`, it begins the region by its name. */
static void pmci_calibrate_route(struct pmci_calibrator *calibrator, struct pmci_site *site,
                                 enum pmci_route route)
{
    struct pmci_thread *thread = calibrator->thread;
    struct pmci_calibration *result = calibrator->result;
    const struct pmci_frame_column *origin = pmci_calibrator_origin(calibrator);
    struct pmci_frame *frame = thread->top;
    uint64_t ticks = thread->edges.outside + result->ticks[PMCI_CALL];
    unsigned long slow_paths = thread->slow_paths + (route >= PMCI_EARLY_BEGIN ? 3 : 2);
    int reads = route != PMCI_UNSELECTED_BEGIN && route != PMCI_UNSELECTED_END;

    if (route == PMCI_EARLY_BEGIN || route == PMCI_EARLY_END)
        site->hash = PMCI_UNUSED_SITE;
    thread->forces_stale_guard = route == PMCI_STALE_BEGIN || route == PMCI_STALE_END || !site;
    thread->forces_late_exit = route >= PMCI_LATE_BEGIN && site;
    if (site)
        pmci_unpaused_site(site);
    else
        pmci_unpaused_name(pmc_region_begin, calibrator->begin.name);
    thread->forces_stale_guard = thread->forces_late_exit = 0;
    calibrator->disturbed |= thread->slow_paths != slow_paths;
    result->ticks[route] = thread->edges.outside - ticks;
    for (unsigned i = 0; i < thread->set.columns; i++) {
        struct pmci_cost *cost = &result->columns[i].routes[route];

        cost->before = reads ? pmci_reading_of_route(thread, frame, i) - origin[i].start : 0;
        cost->after = pmci_frozen_count(thread, i) - origin[i].start - cost->before;
    }
}

/* An outermost call with a re-entry inside, by the routes from `first` on. */
static void pmci_calibrate_recursion(struct pmci_calibrator *calibrator, enum pmci_route first)
{
    static const enum pmci_route order[] = {PMCI_FAST_BEGIN, PMCI_REENTRY_BEGIN, PMCI_REENTRY_END,
                                            PMCI_FAST_END};

    for (size_t i = 0; i < PMCI_LENGTH(order); i++)
        pmci_calibrate_route(calibrator, i < 2 ? &calibrator->begin : &calibrator->end,
                             (enum pmci_route)(first + order[i]));
}

static void pmci_calibrate_routes(struct pmci_calibrator *calibrator)
{
    const struct pmc_counters *set = &calibrator->thread->set;

    if (set->group_count <= 1)
        pmci_calibrate_recursion(calibrator, PMCI_FAST_BEGIN);
    if (set->group_count <= 1 && set->groups[0].mapped)
        pmci_calibrate_recursion(calibrator, PMCI_LATE_BEGIN);
    pmci_calibrate_route(calibrator, &calibrator->unselected_begin, PMCI_UNSELECTED_BEGIN);
    pmci_calibrate_route(calibrator, &calibrator->unselected_end, PMCI_UNSELECTED_END);
    pmci_calibrate_route(calibrator, &calibrator->begin, PMCI_EARLY_BEGIN);
    pmci_calibrate_route(calibrator, &calibrator->end, PMCI_EARLY_END);
    pmci_calibrate_route(calibrator, &calibrator->begin, PMCI_STALE_BEGIN);
    pmci_calibrate_route(calibrator, &calibrator->end, PMCI_STALE_END);
    pmci_calibrate_route(calibrator, NULL, PMCI_BY_NAME_SLOWLY);
    calibrator->end.call(&calibrator->end);
}

/* Gives what an unselected BEGIN costs by that name, beyond what the macro does; and returns the
 * same in ticks. */
static uint64_t pmci_calibrate_name(struct pmci_calibrator *calibrator, const char *name,
                                    uint64_t *costs)
{
    struct pmci_thread *thread = calibrator->thread;
    const struct pmci_calibration *result = calibrator->result;
    const struct pmci_frame_column *origin = pmci_calibrator_origin(calibrator);
    uint64_t ticks =
        thread->edges.outside + result->ticks[PMCI_CALL] + result->ticks[PMCI_UNSELECTED_BEGIN];
    unsigned long slow_paths = thread->slow_paths + 2;

    pmci_unpaused_name(pmc_region_begin, name);
    calibrator->disturbed |= thread->slow_paths != slow_paths;
    for (unsigned i = 0; i < thread->set.columns; i++)
        costs[i] = pmci_frozen_count(thread, i) - origin[i].start -
                   result->columns[i].routes[PMCI_UNSELECTED_BEGIN].after;
    pmc_region_end(name);
    return thread->edges.outside - ticks;
}

static void pmci_calibrate_names(struct pmci_calibrator *calibrator)
{
    struct pmci_calibration *result = calibrator->result;
    uint64_t costs[2][PMC_MAX_EVENTS];

    for (int i = 0; i < 2; i++)
        result->name_ticks[i] =
            pmci_calibrate_name(calibrator, pmci_calibration_names[1 + i], costs[i]);
    for (unsigned i = 0; i < calibrator->thread->set.columns; i++)
        result->columns[i].name = pmci_name_cost_through(costs[0][i], costs[1][i]);
}

static void pmci_calibrate_nothing(struct pmci_calibrator *calibrator)
{
    struct pmci_thread *thread = calibrator->thread;
    const struct pmci_frame_column *origin = pmci_calibrator_origin(calibrator);
    uint64_t ticks = thread->edges.outside;

    pmci_unpaused_nothing();
    calibrator->result->ticks[PMCI_CALL] = thread->edges.outside - ticks;
    for (unsigned i = 0; i < thread->set.columns; i++)
        calibrator->result->columns[i].routes[PMCI_CALL].after =
            pmci_frozen_count(thread, i) - origin[i].start;
}

static void pmci_calibrate_loop(struct pmci_calibrator *calibrator)
{
    const struct pmci_frame_column *origin = pmci_calibrator_origin(calibrator);

    pmci_unpaused_loop();
    calibrator->result->known_loop = pmci_frozen_count(calibrator->thread, 0) - origin->start;
}

static void pmci_calibrate_retry(struct pmci_calibrator *calibrator)
{
    struct pmci_thread *thread = calibrator->thread;
    const struct pmci_frame_column *origin = pmci_calibrator_origin(calibrator);

    thread->edges.forces_retry = 1;
    pmci_unpaused_nothing();
    thread->edges.forces_retry = 0;
    calibrator->result->retry = pmci_frozen_count(thread, 0) - origin->start;
}

static void pmci_calibrate_pairs(struct pmci_calibrator *calibrator)
{
    struct pmci_thread *thread = calibrator->thread;
    const struct pmci_frame_column *origin = pmci_calibrator_origin(calibrator);
    unsigned long slow_paths =
        thread->slow_paths + 2 + (thread->set.group_count > 1 ? 2 * PMCI_BURST : 0);

    pmci_unpaused_pairs(&calibrator->begin, &calibrator->end);
    for (unsigned i = 0; i < thread->set.columns; i++) {
        uint64_t gained = pmci_at_least_zero(pmci_frozen_count(thread, i) - origin[i].start);
        uint64_t inside = thread->set.slots[i].self_sum - origin[i].self_sum;

        calibrator->result->columns[i].inside = inside / PMCI_BURST;
        calibrator->result->columns[i].pair = pmci_max(gained, inside) / PMCI_BURST;
    }
    calibrator->disturbed |= thread->slow_paths != slow_paths;
}

/* Returns whether every call took the route meant for it, with the counters running throughout. */
static int pmci_calibrate_round(struct pmci_calibrator *calibrator, struct pmci_calibration *result)
{
    struct pmci_thread *thread = calibrator->thread;
    struct pmci_group *group = &thread->set.groups[calibrator->group];
    uint64_t missed = group->latest.missed;

    memset(result, 0, pmci_calibration_size(&thread->set));
    calibrator->result = result;
    calibrator->disturbed = 0;
    /* Groups that will take turns are calibrated with the kind of read that they will then get. */
    group->contended_until = thread->set.group_count > 1 ? UINT64_MAX : 0;
    pmci_calibrate_nothing(calibrator);
    pmci_calibrate_pairs(calibrator);
    if (thread->is_corrected && calibrator->group == 0)
        pmci_calibrate_loop(calibrator);
    if (thread->is_corrected && calibrator->group == 0 && group->mapped)
        pmci_calibrate_retry(calibrator);
    pmci_calibrate_routes(calibrator);
    if (thread->set.group_count <= 1)
        pmci_calibrate_names(calibrator);
    result->succeeded =
        !calibrator->disturbed && !thread->failing && group->latest.missed == missed;
    return (int)result->succeeded;
}

static void pmci_take_medians(struct pmci_calibration *out, const struct pmci_calibration *rounds,
                              size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(int64_t)) {
        int64_t sorted[PMCI_ROUNDS];

        for (int i = 0; i < PMCI_ROUNDS; i++) {
            int place = i;
            int64_t value;

            memcpy(&value, (const char *)&rounds[i] + at, sizeof value);
            for (; place > 0 && sorted[place - 1] > value; place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = value;
        }
        memcpy((char *)out + at, &sorted[(PMCI_ROUNDS - 1) / 2], sizeof sorted[0]);
    }
}

/* A report's overhead comes from a burst of pairs, which varies less than a single pair. The fast
 * routes' costs are adjusted to add up to that, since a slow path records its difference from them.
 */
static void pmci_costs_reconcile(struct pmci_column_costs *costs)
{
    const struct pmci_cost *begin = &costs->routes[PMCI_FAST_BEGIN];
    struct pmci_cost *end = &costs->routes[PMCI_FAST_END];

    end->before = costs->inside - begin->after;
    end->after = costs->pair - costs->inside - begin->before;
}

static int pmci_calibrator_add_node(struct pmci_tree *tree, const char *name,
                                    enum pmci_node_state state)
{
    struct pmci_node *node = pmci_tree_add(tree, tree->root, name, pmci_hash(name), state);
    int good = node != NULL;

    if (good)
        pmci_site_cache_add(tree, tree->root, node);
    if (good && state == PMCI_NODE_CLOSED) /* for its re-entry */
        pmci_site_cache_add(tree, node, node);
    /* With the widest range, no call is a new extreme. */
    for (unsigned i = 0; good && state != PMCI_NODE_UNSELECTED && i < tree->columns; i++)
        good = pmci_tally_widen(&pmci_tallies(node)[i], pmci_tally_extra_of(node, i), &tree->arena,
                                0, UINT64_MAX);
    return good;
}

enum {
    PMCI_TURN_TIMEOUT_NS = 50000000,
    PMCI_TURN_TIMEOUT_READS = 100000
};

/* Waits a little for a hardware group to have its turn on the PMU. */
static int pmci_counters_await_turn(struct pmc_counters *set, unsigned group, uint64_t timeout_ns)
{
    struct pmc_reading first;
    struct pmc_reading now;

    pmci_counters_read_own(set, &first);
    now = first;
    for (int i = 0; i < PMCI_TURN_TIMEOUT_READS; i++) {
        uint64_t missed = now.times[group].missed;

        if (pmci_counters_read_own(set, &now) < 0)
            return 0;
        if (now.times[group].missed == missed)
            return 1;
        if (now.times[group].enabled - first.times[group].enabled >= timeout_ns)
            break;
    }
    return 0;
}

static int pmci_rounds_agree(const struct pmci_calibration *rounds, const struct pmc_counters *set)
{
    return rounds[0].known_loop == rounds[1].known_loop &&
           memcmp(rounds[0].columns, rounds[1].columns, set->columns * sizeof rounds->columns[0]) ==
               0;
}

/* Leaves `out` alone unless enough rounds ran undisturbed. Where no time is kept, as under the
 * simulator, two that agree are enough. */
static void pmci_calibrate_group(struct pmci_calibrator *calibrator,
                                 struct pmci_calibration *rounds, struct pmci_calibration *out)
{
    struct pmci_thread *thread = calibrator->thread;
    int took_turn = 1;
    int good = 0;

    pmci_thread_enter(thread);
    pmci_counters_run_groups(&thread->set, 1U << calibrator->group);
    pmci_thread_leave(thread);
    for (int round = 0; took_turn && round < PMCI_MOST_ROUNDS && good < PMCI_ROUNDS; round++) {
        if (pmci_calibrate_round(calibrator, &rounds[good])) {
            if (++good == 2 && !thread->edges.keeps_times &&
                pmci_rounds_agree(rounds, &thread->set)) {
                memcpy(out, rounds, pmci_calibration_size(&thread->set));
                return;
            }
            continue;
        }
        pmci_thread_enter(thread);
        took_turn = pmci_counters_await_turn(&thread->set, calibrator->group, PMCI_TURN_TIMEOUT_NS);
        pmci_thread_leave(thread);
    }
    if (good == PMCI_ROUNDS)
        pmci_take_medians(out, rounds, pmci_calibration_size(&thread->set));
}

/* The thread must be current, paused and not busy, with a tree that will be thrown away. Groups
 * that would take turns are run one at a time. */
static void pmci_calibrate(struct pmci_thread *thread)
{
    const char *selected = pmci_calibration_names[0];
    const char *unselected = pmci_calibration_names[1];
    struct pmci_calibration *rounds =
        PMCI_TAKE(&thread->tree.arena, struct pmci_calibration, PMCI_ROUNDS + 1);
    struct pmci_calibrator calibrator = {
        thread,
        {pmci_begin, pmci_hash(selected), selected},
        {pmci_end, pmci_hash(selected), selected},
        {pmci_begin, pmci_hash(unselected), unselected},
        {pmci_end, pmci_hash(unselected), unselected},
        NULL,
        0,
        0,
    };

    if (!rounds || !pmci_calibrator_add_node(&thread->tree, selected, PMCI_NODE_CLOSED) ||
        !pmci_calibrator_add_node(&thread->tree, unselected, PMCI_NODE_UNSELECTED) ||
        !pmci_calibrator_add_node(&thread->tree, pmci_calibration_names[2], PMCI_NODE_UNSELECTED))
        return;
    pmci_calibrate_group(&calibrator, rounds, &thread->calibration);
    while (++calibrator.group < thread->set.group_count) {
        struct pmci_calibration *later = &rounds[PMCI_ROUNDS];

        pmci_calibrate_group(&calibrator, rounds, later);
        PMCI_EACH_MEMBER(column, &thread->set.groups[calibrator.group])
            thread->calibration.columns[column] = later->columns[column];
    }
    for (unsigned i = (unsigned)thread->is_corrected; i < thread->set.columns; i++)
        pmci_costs_reconcile(&thread->calibration.columns[i]);
}

#endif
