/* Measures what each route through pmc costs, by taking it on a scratch tree.
 *
 * The thread is kept paused. A trial resumes it, makes one call through the real entry points, and
 * pauses it again; what the counters gained, less an empty trial's gain, is that call's cost. */
#ifndef PMCI_REGIONS_CALIBRATE_H
#define PMCI_REGIONS_CALIBRATE_H

#include "begin_end_fast.h"

enum {
    PMCI_ROUNDS = 5, /* undisturbed ones; their median is kept */
    PMCI_MOST_ROUNDS = 200,
    PMCI_BURST = 4, /* pairs in a row, to see what one costs in each event */
    PMCI_KNOWN_TURNS = 2000
};

struct pmci_rehearsal {
    struct pmci_thread *thread;
    struct pmci_site begin, end, hidden_begin, hidden_end;
    struct pmci_calibration *result;
    unsigned group; /* the only one that runs */
    int disturbed;
};

/* The barriers keep the last call from becoming a jump, which would put an epilogue before it. */
static PMCI_NOINLINE void pmci_trial_of_nothing(void)
{
    pmc_resume();
    pmc_pause();
    PMCI_COMPILER_BARRIER();
}

static PMCI_NOINLINE void pmci_trial_of_site(struct pmci_site *site)
{
    pmc_resume();
    site->call(site);
    pmc_pause();
    PMCI_COMPILER_BARRIER();
}

static PMCI_NOINLINE void pmci_trial_of_pairs(struct pmci_site *begin, struct pmci_site *end)
{
    pmc_resume();
    PMCI_EACH_COLUMN(i, PMCI_BURST) {
        begin->call(begin);
        end->call(end);
    }
    pmc_pause();
    PMCI_COMPILER_BARRIER();
}

static PMCI_NOINLINE void pmci_trial_of_loop(void)
{
    pmc_resume();
    pmci_arch_spin(PMCI_KNOWN_TURNS);
    pmc_pause();
    PMCI_COMPILER_BARRIER();
}

/* Notes in the root's frame where each column would stand after an empty trial. */
static const struct pmci_cell *pmci_rehearsal_origin(const struct pmci_rehearsal *rehearsal)
{
    const struct pmci_thread *thread = rehearsal->thread;
    struct pmci_cell *origin = pmci_cells(thread->bottom);

    for (unsigned i = 0; i < thread->set.columns; i++) {
        origin[i].start =
            pmci_still_count(thread, i) + rehearsal->result->columns[i].routes[PMCI_CALL].after;
        origin[i].claimed = thread->set.slots[i].claimed;
    }
    return origin;
}

/* Where a route read a column, as the frame that it opened or closed shows. `frame` was on top. */
static uint64_t pmci_reading_in_trial(const struct pmci_thread *thread, struct pmci_frame *frame,
                                      unsigned column)
{
    const struct pmci_cell *cell = &pmci_cells(frame)[column];

    if (thread->top > frame)
        return pmci_cells(thread->top)[column].start;
    return cell->start + thread->set.slots[column].claimed - cell->claimed;
}

static void pmci_rehearse_route(struct pmci_rehearsal *rehearsal, struct pmci_site *site,
                                enum pmci_route route)
{
    struct pmci_thread *thread = rehearsal->thread;
    struct pmci_calibration *result = rehearsal->result;
    const struct pmci_cell *origin = pmci_rehearsal_origin(rehearsal);
    struct pmci_frame *frame = thread->top;
    uint64_t ticks = thread->edges.outside + result->ticks[PMCI_CALL];
    unsigned long detours = thread->detours + (route >= PMCI_EARLY_BEGIN ? 3 : 2);
    int reads = route != PMCI_HIDDEN_BEGIN && route != PMCI_HIDDEN_END;

    if (route == PMCI_EARLY_BEGIN || route == PMCI_EARLY_END)
        site->hash = PMCI_UNUSED_SITE;
    thread->rehearsing_late = route >= PMCI_LATE_BEGIN;
    pmci_trial_of_site(site);
    thread->rehearsing_late = 0;
    rehearsal->disturbed |= thread->detours != detours;
    result->ticks[route] = thread->edges.outside - ticks;
    for (unsigned i = 0; i < thread->set.columns; i++) {
        struct pmci_cost *cost = &result->columns[i].routes[route];

        cost->before = reads ? pmci_reading_in_trial(thread, frame, i) - origin[i].start : 0;
        cost->after = pmci_still_count(thread, i) - origin[i].start - cost->before;
    }
}

static void pmci_rehearse_routes(struct pmci_rehearsal *rehearsal)
{
    int has_fast_routes = rehearsal->thread->set.group_count <= 1;

    if (has_fast_routes) {
        pmci_rehearse_route(rehearsal, &rehearsal->begin, PMCI_FAST_BEGIN);
        pmci_rehearse_route(rehearsal, &rehearsal->begin, PMCI_REENTRY_BEGIN);
        pmci_rehearse_route(rehearsal, &rehearsal->end, PMCI_REENTRY_END);
        pmci_rehearse_route(rehearsal, &rehearsal->end, PMCI_FAST_END);
    }
    pmci_rehearse_route(rehearsal, &rehearsal->hidden_begin, PMCI_HIDDEN_BEGIN);
    pmci_rehearse_route(rehearsal, &rehearsal->hidden_end, PMCI_HIDDEN_END);
    pmci_rehearse_route(rehearsal, &rehearsal->begin, PMCI_EARLY_BEGIN);
    pmci_rehearse_route(rehearsal, &rehearsal->end, PMCI_EARLY_END);
    if (has_fast_routes && rehearsal->thread->set.groups[0].mapped) {
        pmci_rehearse_route(rehearsal, &rehearsal->begin, PMCI_LATE_BEGIN);
        pmci_rehearse_route(rehearsal, &rehearsal->end, PMCI_LATE_END);
    }
}

static void pmci_rehearse_nothing(struct pmci_rehearsal *rehearsal)
{
    struct pmci_thread *thread = rehearsal->thread;
    const struct pmci_cell *origin = pmci_rehearsal_origin(rehearsal);
    uint64_t ticks = thread->edges.outside;

    pmci_trial_of_nothing();
    rehearsal->result->ticks[PMCI_CALL] = thread->edges.outside - ticks;
    for (unsigned i = 0; i < thread->set.columns; i++)
        rehearsal->result->columns[i].routes[PMCI_CALL].after =
            pmci_still_count(thread, i) - origin[i].start;
}

static void pmci_rehearse_loop(struct pmci_rehearsal *rehearsal)
{
    const struct pmci_cell *origin = pmci_rehearsal_origin(rehearsal);

    pmci_trial_of_loop();
    rehearsal->result->known_loop = pmci_still_count(rehearsal->thread, 0) - origin->start;
}

static void pmci_rehearse_pairs(struct pmci_rehearsal *rehearsal)
{
    struct pmci_thread *thread = rehearsal->thread;
    const struct pmci_cell *origin = pmci_rehearsal_origin(rehearsal);
    unsigned long detours =
        thread->detours + 2 + (thread->set.group_count > 1 ? 2 * PMCI_BURST : 0);

    pmci_trial_of_pairs(&rehearsal->begin, &rehearsal->end);
    for (unsigned i = 0; i < thread->set.columns; i++) {
        uint64_t gained = pmci_at_least_zero(pmci_still_count(thread, i) - origin[i].start);
        uint64_t inside = thread->set.slots[i].claimed - origin[i].claimed;

        rehearsal->result->columns[i].inside = inside / PMCI_BURST;
        rehearsal->result->columns[i].pair = pmci_max(gained, inside) / PMCI_BURST;
    }
    rehearsal->disturbed |= thread->detours != detours;
}

/* Returns whether every call took the route meant for it, with the counters running throughout. */
static int pmci_rehearse(struct pmci_rehearsal *rehearsal, struct pmci_calibration *result)
{
    struct pmci_thread *thread = rehearsal->thread;
    struct pmci_group *group = &thread->set.groups[rehearsal->group];
    uint64_t missed = group->latest.missed;

    memset(result, 0, pmci_calibration_size(&thread->set));
    rehearsal->result = result;
    rehearsal->disturbed = 0;
    /* Groups that will take turns are rehearsed on the path that they will then be read by. */
    group->contended_until = thread->set.group_count > 1 ? UINT64_MAX : 0;
    pmci_rehearse_nothing(rehearsal);
    pmci_rehearse_pairs(rehearsal);
    if (thread->corrects && rehearsal->group == 0)
        pmci_rehearse_loop(rehearsal);
    pmci_rehearse_routes(rehearsal);
    result->succeeded = !rehearsal->disturbed && !thread->failing && group->latest.missed == missed;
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
        memcpy((char *)out + at, &sorted[PMCI_ROUNDS / 2], sizeof sorted[0]);
    }
}

/* Reports go by a burst of pairs, which varies less than one does. The fast routes are made to add
 * up to that, so that a slow path's difference from them leaves just its own cost. */
static void pmci_costs_reconcile(struct pmci_column_costs *costs)
{
    const struct pmci_cost *begin = &costs->routes[PMCI_FAST_BEGIN];
    struct pmci_cost *end = &costs->routes[PMCI_FAST_END];

    end->before = costs->inside - begin->after;
    end->after = costs->pair - costs->inside - begin->before;
}

static int pmci_rehearsal_add_node(struct pmci_tree *tree, const char *name,
                                   enum pmci_node_state state)
{
    struct pmci_node *node = pmci_tree_add(tree, tree->root, name, pmci_hash(name), state);
    int good = node != NULL;

    /* With the widest range, no call is a new extreme. */
    for (unsigned i = 0; good && state != PMCI_HIDDEN && i < tree->columns; i++)
        good = pmci_tally_widen(&pmci_tallies(node)[i], pmci_ledger_of(node, i), &tree->arena, 0,
                                UINT64_MAX);
    return good;
}

enum {
    PMCI_PATIENCE_NS = 50000000,
    PMCI_PATIENCE_READS = 100000
};

/* Waits a little for a hardware group to have its turn on the PMU. */
static int pmci_counters_await_turn(struct pmc_counters *set, unsigned group, uint64_t patience_ns)
{
    struct pmc_reading first;
    struct pmc_reading now;

    pmci_counters_read_own(set, &first);
    now = first;
    for (int i = 0; i < PMCI_PATIENCE_READS; i++) {
        uint64_t missed = now.times[group].missed;

        if (pmci_counters_read_own(set, &now) < 0)
            return 0;
        if (now.times[group].missed == missed)
            return 1;
        if (now.times[group].enabled - first.times[group].enabled >= patience_ns)
            break;
    }
    return 0;
}

/* Leaves `out` alone unless enough rounds ran undisturbed. */
static void pmci_calibrate_group(struct pmci_rehearsal *rehearsal, struct pmci_calibration *rounds,
                                 struct pmci_calibration *out)
{
    struct pmci_thread *thread = rehearsal->thread;
    int took_turn = 1;
    int good = 0;

    pmci_thread_enter(thread);
    pmci_counters_run_groups(&thread->set, 1U << rehearsal->group);
    pmci_thread_leave(thread);
    for (int round = 0; took_turn && round < PMCI_MOST_ROUNDS && good < PMCI_ROUNDS; round++) {
        if (pmci_rehearse(rehearsal, &rounds[good])) {
            good++;
            continue;
        }
        pmci_thread_enter(thread);
        took_turn = pmci_counters_await_turn(&thread->set, rehearsal->group, PMCI_PATIENCE_NS);
        pmci_thread_leave(thread);
    }
    if (good == PMCI_ROUNDS)
        pmci_take_medians(out, rounds, pmci_calibration_size(&thread->set));
}

/* The thread must be current, paused and not busy, with a tree that will be thrown away. Groups
 * that would take turns are run one at a time. */
static void pmci_calibrate(struct pmci_thread *thread)
{
    const char *shown = pmci_rehearsal_names[0];
    const char *hidden = pmci_rehearsal_names[1];
    struct pmci_calibration *rounds =
        PMCI_TAKE(&thread->tree.arena, struct pmci_calibration, PMCI_ROUNDS + 1);
    struct pmci_rehearsal rehearsal = {
        thread,
        {pmci_begin, PMCI_UNUSED_SITE, shown},
        {pmci_end, PMCI_UNUSED_SITE, shown},
        {pmci_begin, PMCI_UNUSED_SITE, hidden},
        {pmci_end, PMCI_UNUSED_SITE, hidden},
        NULL,
        0,
        0,
    };

    if (!rounds || !pmci_rehearsal_add_node(&thread->tree, shown, PMCI_CLOSED) ||
        !pmci_rehearsal_add_node(&thread->tree, hidden, PMCI_HIDDEN))
        return;
    pmci_calibrate_group(&rehearsal, rounds, &thread->calibration);
    while (++rehearsal.group < thread->set.group_count) {
        struct pmci_calibration *later = &rounds[PMCI_ROUNDS];

        pmci_calibrate_group(&rehearsal, rounds, later);
        PMCI_EACH_MEMBER(column, &thread->set.groups[rehearsal.group])
            thread->calibration.columns[column] = later->columns[column];
    }
    for (unsigned i = (unsigned)thread->corrects; i < thread->set.columns; i++)
        pmci_costs_reconcile(&thread->calibration.columns[i]);
}

#endif
