/* How far a region's totals differ over repeated runs.
 *
 * Their range only grows with more runs. The interval for their median shrinks, and a few outliers
 * do not move it. Of n totals, the number below the true median is binomial, with a standard
 * deviation of half the root of n, whatever the noise is like. So the interval runs between the two
 * totals that lie 2.3 of those from the middle, and holds the true median 98 times in 100. Up to 9
 * runs, those are the least and the greatest. */
#include "results.h"

#include <math.h>
#include <pmc_impl/format/metrics.h>

enum {
    FEWEST_RUNS = 4, /* that have an interval */
    FAR = 20         /* times the range of the other runs */
};

static int by_size(const void *first, const void *second)
{
    return ORDER(*(const uint64_t *)first, *(const uint64_t *)second);
}

static size_t left_out_on_each_side(size_t count)
{
    double rank = floor(((double)count + 1) / 2 - 2.3 * sqrt((double)count) / 2);

    return rank > 1 ? (size_t)rank - 1 : 0;
}

static bool stands_apart(uint64_t total, const uint64_t *sorted, size_t count)
{
    if (count < 3)
        return false;
    if (total == sorted[0])
        return (sorted[1] - total) / FAR > sorted[count - 1] - sorted[1];
    return total == sorted[count - 1] &&
           (total - sorted[count - 2]) / FAR > sorted[count - 2] - sorted[0];
}

/* A first run with other instructions did other work, such as filling a cache on disk. That is no
 * outlier, as only it may have run the code that changed. */
void value_take_spread(struct value *median, const uint64_t *totals, size_t count,
                       const struct pmci_report_event *event)
{
    uint64_t *sorted = memcpy(NEW(uint64_t, count), totals, count * sizeof *totals);
    size_t left_out = left_out_on_each_side(count);
    struct pmci_spread *spread = &median->spread;

    qsort(sorted, count, sizeof *sorted, by_size);
    *spread = (struct pmci_spread){.runs = count,
                                   .least = sorted[0],
                                   .most = sorted[count - 1],
                                   .low = sorted[left_out],
                                   .high = sorted[count - 1 - left_out],
                                   .has_interval = count >= FEWEST_RUNS};
    median->first_run_differs = pmci_facts_of(event->name).role == PMCI_SIM_INSTRUCTIONS &&
                                stands_apart(totals[0], sorted, count);
    if (median->first_run_differs) {
        spread->low = pmci_min(spread->low, totals[0]);
        spread->high = pmci_max(spread->high, totals[0]);
    }
    free(sorted);
}
