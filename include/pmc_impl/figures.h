/* From a merged node's sums to the figures that a user sees. */
#ifndef PMCI_FIGURES_H
#define PMCI_FIGURES_H

#include "census.h"

#define PMCI_WHY_NO_CALL "no call of this region has ended"
#define PMCI_WHY_UNMEASURED                                                                       \
    "calls went unmeasured: their counters could not be opened or read, or they were nested too " \
    "deep"

/* Counts the calls below each node. Children follow their parent, so each is added as it is left.
 */
static void pmci_count_nested_calls(struct pmci_node *root)
{
    PMCI_EACH_NODE(node, root) {
        for (struct pmci_node *left = node->first_child ? root : node; left != root;
             left = left->parent) {
            left->parent->nested += left->nested + pmci_calls(left);
            left->parent->edges += left->edges;
            if (left->next_sibling)
                break;
        }
    }
}

/* For `instructions`, what was subtracted. For the others, calibration's figures times the number
 * of pairs, with a surcharge for each slow path that stood in for half a pair. */
static void pmci_figures_overhead(struct pmc_stats *stats, const struct pmci_node *node,
                                  unsigned event)
{
    const struct pmci_event_census *census = &pmci_census.events[event];
    uint64_t pair = PMCI_LOAD(census->pair);
    uint64_t surcharge = pmci_at_least_zero(PMCI_LOAD(census->detour) - pair / 2);

    if (pmci_event_is_corrected(&pmci_settings.events[event])) {
        stats->overhead = pmci_at_least_zero(node->overhead);
        stats->raw = pmci_add_capped(stats->raw, stats->overhead);
        return;
    }
    stats->overhead = pmci_add_capped(
        pmci_scale(pmci_calls(node) - node->reentries, PMCI_LOAD(census->inside), 1),
        pmci_scale(node->nested + node->reentries, pair, 1));
    stats->overhead = pmci_add_capped(stats->overhead, pmci_scale(node->edges, surcharge, 2));
}

/* Time off the PMU is filled in at the rate of the calls around it. Calls that give no rate are
 * taken to be like the others. */
static void pmci_figures_scale(struct pmc_stats *stats, const struct pmci_ledger *ledger,
                               uint64_t outermost, unsigned event)
{
    uint64_t seen = outermost - ledger->unmeasured;
    uint64_t counted = stats->total;
    double timed_share = 1;

    stats->status = PMC_SCALED;
    stats->reason = ledger->partial ? PMCI_WHY_SHARED : PMCI_WHY_UNMEASURED;
    if (ledger->running > 0) {
        timed_share = (double)ledger->running / ((double)ledger->running + (double)ledger->missed);
        stats->total =
            pmci_add_capped(counted, pmci_scale(ledger->timed, ledger->missed, ledger->running));
    }
    if (seen < outermost)
        stats->total = pmci_scale(stats->total, outermost, seen);
    if (ledger->partial && pmci_settings.events[event].traits & PMCI_ON_SOME_KINDS) {
        stats->coverage = counted ? (double)counted / (double)stats->total : timed_share;
        stats->total = counted;
        stats->reason = PMCI_WHY_OTHER_CORES;
    } else if (counted > 0) {
        stats->self = pmci_scale(stats->self, stats->total, counted);
        stats->coverage = (double)counted / (double)stats->total;
    } else {
        stats->coverage = timed_share * (double)seen / (double)outermost;
    }
}

static struct pmc_stats pmci_figures_withheld(uint64_t calls, enum pmc_status status,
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
static const char *pmci_why_unavailable(unsigned event)
{
    const struct pmci_event_census *census = &pmci_census.events[event];

    return PMCI_RECEIVE(census->opened) ? NULL : PMCI_RECEIVE(census->reason);
}

/* A doubt is raised on `instructions`. One about the PMU itself extends to all its events. */
static const char *pmci_why_doubtful(unsigned event)
{
    const char *doubt = PMCI_RECEIVE(pmci_census.doubt);

    if (pmci_event_is_corrected(&pmci_settings.events[event]))
        return doubt;
    return doubt == pmci_why_miscounted && pmci_settings.events[event].source == PMCI_HARDWARE
               ? doubt
               : NULL;
}

static void pmci_figures_doubt(struct pmc_stats *stats, const char *doubt)
{
    stats->status = PMC_SCALED;
    stats->reason = doubt;
}

static struct pmc_stats pmci_figures_of(struct pmci_node *node, unsigned event)
{
    const struct pmci_tally *tally = &pmci_tallies(node)[event];
    const struct pmci_ledger *ledger = pmci_ledger_of(node, event);
    const char *why_unavailable = pmci_why_unavailable(event);
    uint64_t outermost = pmci_calls(node) - node->reentries;
    struct pmc_stats stats = pmci_figures_withheld(pmci_calls(node), PMC_EXACT, NULL);

    if (why_unavailable)
        return pmci_figures_withheld(pmci_calls(node), PMC_UNAVAILABLE, why_unavailable);
    if (outermost == 0)
        return pmci_figures_withheld(pmci_calls(node), PMC_NOT_COUNTED, PMCI_WHY_NO_CALL);
    if (ledger->unmeasured >= outermost)
        return pmci_figures_withheld(pmci_calls(node), PMC_NOT_COUNTED,
                                     ledger->partial
                                         ? pmci_why_never_ran(&pmci_settings.events[event])
                                         : PMCI_WHY_UNMEASURED);
    stats.raw = stats.total = tally->total;
    stats.self = pmci_min(tally->self, tally->total);
    stats.coverage = 1;
    pmci_figures_overhead(&stats, node, event);
    pmci_tally_summarise(tally, &stats);
    if (ledger->partial || ledger->unmeasured)
        pmci_figures_scale(&stats, ledger, outermost, event);
    else if (pmci_why_doubtful(event))
        pmci_figures_doubt(&stats, pmci_why_doubtful(event));
    if (!pmci_event_is_corrected(&pmci_settings.events[event]))
        stats.overhead = pmci_min(stats.overhead, stats.total);
    if (stats.total > INT64_MAX || stats.raw > INT64_MAX) /* beyond most readers of JSON */
        return pmci_figures_withheld(pmci_calls(node), PMC_NOT_COUNTED, PMCI_WHY_TOO_LARGE);
    return stats;
}

#endif
