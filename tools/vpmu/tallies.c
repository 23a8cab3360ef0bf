/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The figures of the regions that the tool makes by itself. */
#include "nest.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

enum {
    KEPT_BITS = 4 /* of a call's count; the header's histograms tell no more apart */
};

/* How many calls had about this count. */
struct sample {
    struct sample *next; /* the first two fields are the hash table's */
    UWord key;
    const struct context *context;
    UInt event;
    ULong count, calls;
};

UInt tallied[PMCI_SIM_EVENTS], tallied_count, tallied_threads;

static VgHashTable *tallies, *samples;

void tallies_start(UInt events)
{
    tallies = VG_(HT_construct)("vpmu.tallies");
    samples = VG_(HT_construct)("vpmu.samples");
    for (events |= EVENT_BIT(INSTRUCTIONS); events; events &= events - 1)
        tallied[tallied_count++] = (UInt)__builtin_ctz(events);
}

static void clear(struct tally *tally)
{
    tally->calls = tally->operations = 0;
    for (UInt i = 0; i < tallied_count; i++)
        tally->sums[i] = (struct sum){.min = ~0ULL};
}

static Word tallies_differ(const void *first, const void *second)
{
    const struct tally *a = first;
    const struct tally *b = second;

    return a->context != b->context || a->thread != b->thread;
}

struct tally *tally_of(const struct context *context, ULong thread)
{
    struct tally wanted = {.key = (UWord)context + thread, .context = context, .thread = thread};
    struct tally *tally = VG_(HT_gen_lookup)(tallies, &wanted, tallies_differ);

    if (tally)
        return tally;
    tally = VG_(malloc)("vpmu.tally", sizeof *tally + tallied_count * sizeof *tally->sums);
    *tally = wanted;
    clear(tally);
    VG_(HT_add_node)(tallies, tally);
    return tally;
}

static Word samples_differ(const void *first, const void *second)
{
    const struct sample *a = first;
    const struct sample *b = second;

    return a->context != b->context || a->event != b->event || a->count != b->count;
}

static struct sample *sample_like(struct sample wanted)
{
    struct sample *sample;

    wanted.key = ((UWord)wanted.context * 31 + wanted.event) * 31 + wanted.count;
    sample = VG_(HT_gen_lookup)(samples, &wanted, samples_differ);
    if (!sample) {
        sample = VG_(malloc)("vpmu.sample", sizeof *sample);
        *sample = wanted;
        VG_(HT_add_node)(samples, sample);
    }
    return sample;
}

void tally_add_sample(struct tally *tally, UInt column, ULong count)
{
    struct sum *sum = &tally->sums[column];
    Int dropped = 64 - KEPT_BITS - __builtin_clzll(count | 1 << (KEPT_BITS - 1));
    ULong rounded = count >> dropped << dropped;

    sum->min = VG_MIN(sum->min, count);
    sum->max = VG_MAX(sum->max, count);
    if (!sum->latest || sum->latest->count != rounded)
        sum->latest = sample_like(
            (struct sample){.context = tally->context, .event = tallied[column], .count = rounded});
    sum->latest->calls++;
}

static void write_tally(VgFile *out, const struct tally *tally)
{
    if (!tally->context || (tally->calls == 0 && tally->sums[0].total == 0))
        return;
    VG_(fprintf)(out, "calls %u %llu %llu\n", tally->context->id, tally->calls, tally->operations);
    for (UInt i = 0; i < tallied_count; i++) {
        const struct sum *sum = &tally->sums[i];

        VG_(fprintf)
        (out, "sum %u %u %llu %llu ", tally->context->id, tallied[i], sum->total, sum->self);
        VG_(fprintf)(out, "%llu %llu\n", sum->min, sum->max);
    }
}

void tallies_flush(VgFile *out)
{
    if (out)
        VG_(fprintf)(out, "threads %u\n", tallied_threads);
    tallied_threads = 0;
    VG_(HT_ResetIter)(tallies);
    for (struct tally *tally; (tally = VG_(HT_Next)(tallies));) {
        if (out)
            write_tally(out, tally);
        clear(tally);
    }
    VG_(HT_ResetIter)(samples);
    for (struct sample *sample; (sample = VG_(HT_Next)(samples));) {
        if (out && sample->calls)
            VG_(fprintf)
        (out, "sample %u %u %llu %llu\n", sample->context->id, sample->event, sample->count,
         sample->calls);
        sample->calls = 0;
    }
}
