/* The figures of one event in one region, with a histogram for its percentiles.
 *
 * There are eight buckets to each power of two, so the middle of a bucket is within 6.25% of any
 * value in it, and values below 16 are exact. Only the buckets around [min, max] exist. */
#ifndef PMCI_TREE_TALLY_H
#define PMCI_TREE_TALLY_H

#include "../../pmc_arch/fast.h"
#include "../sys/arena.h"

/* For the fast path: a = first, b = second, from adjacent words. */
#define PMCI_LOAD_PAIR(a, b, first, second) \
    do {                                    \
        (a) = PMCI_LOAD_FENCED(first);      \
        (b) = PMCI_LOAD_FENCED(second);     \
        PMCI_ARCH_PAIR(a, b);               \
    } while (0)

enum {
    PMCI_BUCKETS = 496,
    PMCI_ORIGIN_BUCKET = 480, /* cancels the constant that pmci_bucket_of() may have */
    PMCI_BUCKET_MARGIN = 8,
    PMCI_MANY_CALLS = 64 /* enough to go by their mean */
};

/* All that the fast path touches. The buckets of [min, max] always exist. */
struct pmci_tally {
    uint64_t min, max; /* of the fully counted calls; min > max until there is one */
    uint64_t total, self;
    uintptr_t origin; /* where PMCI_ORIGIN_BUCKET would be */
};

/* The rest: which buckets exist, slow paths, and the calls that were not counted in full. */
struct pmci_tally_extra {
    uint32_t first_bucket, end_bucket;
    uint64_t unmeasured;      /* outermost calls with no count at all */
    uint64_t partial;         /* those during which the counter was off the PMU at times */
    uint64_t timed;           /* the count of all calls made while the PMU was contended, */
    uint64_t running, missed; /* and their nanoseconds on and off it */
    /* What the slow paths in the region added to the count, beyond what fast ones would have. It
     * can be below zero. Reports add that of the regions below. */
    uint64_t slow_path_cost;
    uint64_t least, most; /* in a sum, of its threads' totals */
};

PMCI_INLINE uint64_t pmci_bucket_of(uint64_t value)
{
    return pmci_arch_top_bits(value) + PMCI_ARCH_TOP_BITS_BIAS;
}

static uint64_t pmci_bucket_middle(uint64_t bucket)
{
    uint64_t shift = bucket < 16 ? 0 : bucket / 8 - 1;

    return ((bucket - shift * 8) << shift) + ((uint64_t)1 << shift) / 2;
}

PMCI_INLINE uint64_t *pmci_bucket_at(uintptr_t origin, uint64_t bucket)
{
    return (uint64_t *)(origin + (uintptr_t)(bucket - PMCI_ORIGIN_BUCKET) * sizeof(uint64_t));
}

static int pmci_tally_has_samples(const struct pmci_tally *tally)
{
    return tally->min <= tally->max;
}

PMCI_INLINE int pmci_tally_covers(const struct pmci_tally *tally, uint64_t value)
{
    return (value >= tally->min) & (value <= tally->max);
}

/* Keeps the buckets that exist. */
static void pmci_tally_clear(struct pmci_tally *tally, struct pmci_tally_extra *extra)
{
    if (extra->end_bucket > 0)
        memset(pmci_bucket_at(tally->origin, extra->first_bucket), 0,
               (extra->end_bucket - extra->first_bucket) * sizeof(uint64_t));
    tally->min = UINT64_MAX;
    tally->max = tally->total = tally->self = 0;
    extra->unmeasured = extra->partial = extra->timed = extra->running = extra->missed = 0;
    extra->slow_path_cost = 0;
}

/* Each move adds at least half as many buckets again, so those left behind add up to little. */
static int pmci_tally_move(struct pmci_tally *tally, struct pmci_tally_extra *extra,
                           struct pmci_arena *arena, uint64_t first, uint64_t end)
{
    uint64_t old_size = extra->end_bucket - extra->first_bucket;
    uint64_t *buckets;
    uintptr_t origin;

    if (old_size > 0) {
        uint64_t margin = pmci_max(old_size / 4, PMCI_BUCKET_MARGIN);

        first = pmci_at_least_zero(pmci_min(first, extra->first_bucket) - margin);
        end = pmci_min(pmci_max(end, extra->end_bucket) + margin, PMCI_BUCKETS);
    }
    buckets = PMCI_TAKE(arena, uint64_t, (size_t)(end - first));
    if (!buckets)
        return 0;
    /* Already zero, but any page fault belongs here, and not in some later call. */
    memset(buckets, 0, (size_t)(end - first) * sizeof *buckets);
    origin = (uintptr_t)buckets - (uintptr_t)(first - PMCI_ORIGIN_BUCKET) * sizeof *buckets;
    for (uint64_t i = extra->first_bucket; i < extra->end_bucket; i++)
        *pmci_bucket_at(origin, i) = *pmci_bucket_at(tally->origin, i);
    extra->first_bucket = (uint32_t)first;
    extra->end_bucket = (uint32_t)end;
    PMCI_RELEASE_FENCE();
    PMCI_STORE(tally->origin, origin);
    PMCI_RELEASE_FENCE(); /* a reader who sees the wider range also sees the buckets for it */
    return 1;
}

/* Stretches [min, max] over a range. Returns 0 if memory has run out. */
static int pmci_tally_widen(struct pmci_tally *tally, struct pmci_tally_extra *extra,
                            struct pmci_arena *arena, uint64_t low, uint64_t high)
{
    uint64_t first = pmci_bucket_of(low);
    uint64_t end = pmci_bucket_of(high) + 1;

    if ((first < extra->first_bucket || end > extra->end_bucket) &&
        !pmci_tally_move(tally, extra, arena, first, end))
        return 0;
    PMCI_STORE(tally->min, pmci_min(tally->min, low));
    PMCI_STORE(tally->max, pmci_max(tally->max, high));
    return 1;
}

/* The tally must cover the value. */
PMCI_INLINE void pmci_tally_sample(struct pmci_tally *tally, uint64_t value)
{
    uint64_t *bucket = pmci_bucket_at(tally->origin, pmci_bucket_of(value));

    PMCI_ASSERT(pmci_tally_covers(tally, value));
    PMCI_STORE_FENCED(*bucket, *bucket + 1);
}

static uint64_t pmci_tally_samples(const struct pmci_tally *tally)
{
    uint64_t samples = 0;

    for (uint64_t i = pmci_bucket_of(tally->min); i <= pmci_bucket_of(tally->max); i++)
        samples += *pmci_bucket_at(tally->origin, i);
    return samples;
}

/* The least value that so many thousandths of the samples do not exceed. */
static PMCI_NOINLINE uint64_t pmci_tally_percentile(const struct pmci_tally *tally,
                                                    uint64_t samples, unsigned thousandths)
{
    uint64_t rank = samples / 1000 * thousandths + (samples % 1000 * thousandths + 999) / 1000;
    uint64_t bucket = pmci_bucket_of(tally->min);
    uint64_t seen = *pmci_bucket_at(tally->origin, bucket);

    if (rank <= 1 || rank == samples)
        return rank <= 1 ? tally->min : tally->max;
    while (seen < rank)
        seen += *pmci_bucket_at(tally->origin, ++bucket);
    return pmci_min(pmci_max(pmci_bucket_middle(bucket), tally->min), tally->max);
}

#define PMCI_WHY_TOO_LARGE \
    "the total does not fit in a signed 64-bit integer; report and reset more often"

static void pmci_tally_summarise(const struct pmci_tally *tally, struct pmc_stats *stats)
{
    stats->samples = pmci_tally_has_samples(tally) ? pmci_tally_samples(tally) : 0;
    if (stats->samples == 0)
        return;
    stats->min = tally->min;
    stats->max = tally->max;
    stats->p50 = pmci_tally_percentile(tally, stats->samples, 500);
    stats->p90 = pmci_tally_percentile(tally, stats->samples, 900);
    stats->p99 = pmci_tally_percentile(tally, stats->samples, 990);
}

#endif
