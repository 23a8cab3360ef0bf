/* From a merged node's sums to the figures that a user sees. */
#ifndef PMCI_TREE_STATS_H
#define PMCI_TREE_STATS_H

#include "node.h"
#include "status.h"

#define PMCI_WHY_NO_CALL "no call of this region has ended"
#define PMCI_WHY_UNMEASURED                                                                   \
    "calls went unmeasured: their counters could not be opened, or the program closed their " \
    "descriptors, or they were nested too deep"

static void pmci_node_add_to_parent(struct pmci_node *node, unsigned columns)
{
    struct pmci_node *parent = node->parent;

    parent->nested += node->nested + pmci_calls(node);
    parent->inherited_calls += node->inherited_calls;
    parent->slow_halves += node->slow_halves;
    parent->unselected_calls += node->unselected_calls;
    for (unsigned i = 0; i < columns; i++)
        pmci_tally_extra_of(parent, i)->slow_path_cost +=
            pmci_tally_extra_of(node, i)->slow_path_cost;
}

/* Counts the calls below each node. Children follow their parent, so each is added as it is left.
 */
static PMCI_COLD void pmci_count_nested_calls(struct pmci_node *root, unsigned columns)
{
    PMCI_EACH_NODE(node, root) {
        for (struct pmci_node *left = node->first_child ? root : node; left != root;
             left = left->parent) {
            pmci_node_add_to_parent(left, columns);
            if (left->next_sibling)
                break;
        }
    }
}

/* The pairs that ran inside the node's own calls. */
static uint64_t pmci_pairs_inside(const struct pmci_node *node)
{
    return pmci_at_least_zero(node->nested - node->inherited_calls) + node->reentries;
}

/* For `instructions`, what was subtracted. For the others, calibration's figures for each pair, as
 * if all had been fast, and then what the slow paths have booked. */
static void pmci_stats_overhead(const struct pmci_status *process, struct pmc_stats *stats,
                                struct pmci_node *node, unsigned event)
{
    const struct pmci_event_status *status = &process->events[event];

    if (pmci_event_is_corrected(&process->list[event])) {
        stats->overhead = pmci_at_least_zero(node->overhead);
        stats->raw = pmci_add_capped(stats->raw, stats->overhead);
        return;
    }
    if (process->list[event].role == PMCI_SIM_ESTIMATED_CYCLES)
        return; /* the simulator gives pmc no time */
    stats->overhead =
        pmci_at_least_zero((pmci_calls(node) - node->reentries) * PMCI_LOAD(status->inside) +
                           pmci_pairs_inside(node) * PMCI_LOAD(status->pair) +
                           node->unselected_calls * PMCI_LOAD(status->unselected_pair) +
                           pmci_tally_extra_of(node, event)->slow_path_cost);
}

/* The time that the fast pairs inside a region took. For a few it is below the error of the
 * region's own times, and is ignored. */
static uint64_t pmci_fast_pairs_ns(const struct pmci_status *process, const struct pmci_node *node)
{
    uint64_t pairs = pmci_at_least_zero(pmci_pairs_inside(node) - node->slow_halves / 2);

    return pairs < PMCI_MANY_CALLS ? 0 : pairs * PMCI_LOAD(process->pair_ns);
}

/* Fills in what the event would have counted while it was off the PMU. pmc's own time is not in the
 * time missed, so it is also taken off the time that gives the rate. */
static void pmci_stats_fill(const struct pmci_status *process, struct pmc_stats *stats,
                            struct pmci_node *node, unsigned event)
{
    const struct pmci_tally_extra *extra = pmci_tally_extra_of(node, event);
    uint64_t counted = pmci_max(stats->total, 1);
    uint64_t own_ns = pmci_scale(pmci_fast_pairs_ns(process, node), extra->timed, counted);
    /* pmc's time is an estimate, and must not bring this near 0. */
    uint64_t ns = pmci_max(pmci_at_least_zero(extra->running - own_ns), extra->running / 64 + 1);

    stats->total = pmci_estimate(stats->total, extra->timed, ns, extra->missed);
}

static const char *pmci_why_unmeasured(const struct pmci_status *process, unsigned event)
{
    return process->list[event].flags & PMCI_ATTR_PINNED ? PMCI_WHY_UNPINNED : PMCI_WHY_UNMEASURED;
}

/* Time off the PMU is filled in at the rate of the calls around it. Calls that give no rate are
 * taken to be like the others. */
static void pmci_stats_scale(const struct pmci_status *process, struct pmc_stats *stats,
                             struct pmci_node *node, unsigned event)
{
    const struct pmci_tally_extra *extra = pmci_tally_extra_of(node, event);
    unsigned traits = PMCI_LOAD(process->events[event].traits);
    uint64_t outermost = pmci_calls(node) - node->reentries;
    uint64_t seen = outermost - extra->unmeasured;
    uint64_t counted = stats->total;
    double timed_share = 1;

    stats->status = PMC_SCALED;
    stats->reason = extra->partial ? pmci_why_partial(traits) : pmci_why_unmeasured(process, event);
    if (extra->running > 0) {
        timed_share = (double)extra->running / ((double)extra->running + (double)extra->missed);
        pmci_stats_fill(process, stats, node, event);
    }
    if (seen < outermost)
        stats->total = pmci_estimate(stats->total, stats->total, seen, outermost - seen);
    if (extra->partial && !pmci_is_filled_in(traits)) {
        stats->coverage = counted ? (double)counted / (double)stats->total : timed_share;
        stats->total = counted;
        return;
    }
    /* The total has grown with the overhead that was counted in it. */
    if (extra->partial && counted > 0 && !pmci_event_is_corrected(&process->list[event]))
        stats->overhead = pmci_scale(stats->overhead, stats->total, counted);
    if (counted > 0) {
        stats->self = pmci_scale(stats->self, stats->total, counted);
        stats->coverage = (double)counted / (double)stats->total;
    } else {
        stats->coverage = timed_share * (double)seen / (double)outermost;
    }
}

static struct pmc_stats pmci_stats_withheld(uint64_t calls, enum pmc_status status,
                                            const char *reason)
{
    struct pmc_stats stats;

    memset(&stats, 0, sizeof stats);
    stats.calls = calls;
    stats.status = status;
    stats.reason = reason;
    stats.simulated = pmci_sys_is_simulated();
    return stats;
}

/* NULL unless every thread that tried has failed to open the event. */
static const char *pmci_why_unavailable(const struct pmci_status *process, unsigned event)
{
    const struct pmci_event_status *status = &process->events[event];

    return PMCI_RECEIVE(status->opened) ? NULL : PMCI_RECEIVE(status->reason);
}

/* A doubt concerns `instructions`, but a PMU that miscounts those is not trusted with any event. */
static const char *pmci_why_doubtful(const struct pmci_status *process, unsigned index)
{
    const struct pmci_event *event = &process->list[index];
    int doubt = PMCI_RECEIVE(process->doubt);

    if (pmci_event_is_corrected(event) ||
        (doubt == PMCI_MISCOUNTED && event->source == PMCI_HARDWARE))
        return pmci_doubt_text(doubt);
    return NULL;
}

static void pmci_stats_doubt(struct pmc_stats *stats, const char *doubt)
{
    stats->status = PMC_SCALED;
    stats->reason = doubt;
}

static PMCI_COLD struct pmc_stats pmci_stats_of(const struct pmci_status *process,
                                                struct pmci_node *node, unsigned event)
{
    const struct pmci_tally *tally = &pmci_tallies(node)[event];
    const struct pmci_tally_extra *extra = pmci_tally_extra_of(node, event);
    const char *why_unavailable = pmci_why_unavailable(process, event);
    uint64_t outermost = pmci_calls(node) - node->reentries;
    struct pmc_stats stats = pmci_stats_withheld(pmci_calls(node), PMC_EXACT, NULL);

    if (why_unavailable)
        return pmci_stats_withheld(pmci_calls(node), PMC_UNAVAILABLE, why_unavailable);
    if (outermost == 0)
        return pmci_stats_withheld(pmci_calls(node), PMC_NOT_COUNTED, PMCI_WHY_NO_CALL);
    if (extra->unmeasured >= outermost)
        return pmci_stats_withheld(
            pmci_calls(node), PMC_NOT_COUNTED,
            extra->partial ? pmci_why_never_ran(PMCI_LOAD(process->events[event].traits))
                           : pmci_why_unmeasured(process, event));
    stats.raw = stats.total = tally->total;
    stats.self = pmci_min(tally->self, tally->total);
    stats.coverage = 1;
    pmci_stats_overhead(process, &stats, node, event);
    pmci_tally_summarise(tally, &stats);
    if (extra->partial || extra->unmeasured)
        pmci_stats_scale(process, &stats, node, event);
    else if (pmci_why_doubtful(process, event))
        pmci_stats_doubt(&stats, pmci_why_doubtful(process, event));
    if (!pmci_event_is_corrected(&process->list[event]))
        stats.overhead = pmci_min(stats.overhead, stats.total);
    if (stats.total > INT64_MAX || stats.raw > INT64_MAX) /* beyond most readers of JSON */
        return pmci_stats_withheld(pmci_calls(node), PMC_NOT_COUNTED, PMCI_WHY_TOO_LARGE);
    return stats;
}

/* The least and the greatest total among some threads or ranks. */
struct pmci_range {
    uint64_t count, least, most;
};

/* What a report has of a value, beyond the public struct. */
struct pmci_details {
    uint64_t p999;
    int has_p999;
    int lacks_percentiles;            /* it adds up reports that had no histograms */
    struct pmci_range threads, ranks; /* either has a count of 0 if it is not known */
    const char *slowest;              /* the rank with the greatest total */
};

/* A thread's own total is not scaled, so only an exact value has their range. */
static struct pmci_details pmci_details_of(struct pmci_node *node, unsigned event,
                                           const struct pmc_stats *stats)
{
    const struct pmci_tally_extra *extra = pmci_tally_extra_of(node, event);
    struct pmci_details details = {
        0, stats->samples > 0, 0, {0, extra->least, extra->most}, {0, 0, 0}, NULL};

    if (details.has_p999)
        details.p999 = pmci_tally_percentile(&pmci_tallies(node)[event], stats->samples, 999);
    if (stats->status == PMC_EXACT)
        details.threads.count = node->threads;
    return details;
}

#endif
