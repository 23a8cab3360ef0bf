/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "streams.h"

enum {
    LINE = 64,
    PAGE = 4096,
    LONGEST_STRIDE = 2048
};

static struct stream *stream_at(struct streams *streams, Addr address)
{
    return &streams->list[address / PAGE * 0x9e3779b97f4a7c15ULL >> (64 - STREAM_BITS)];
}

static Bool is_within(Long distance, Long limit)
{
    return (ULong)(distance + limit) <= (ULong)(2 * limit);
}

/* It may have come from the page next to this one. */
static struct stream *stream_near(struct streams *streams, Addr address)
{
    struct stream *own = stream_at(streams, address);
    struct stream *neighbour =
        stream_at(streams, address % PAGE < PAGE / 2 ? address - PAGE : address + PAGE);

    Bool has_come = (own->last / PAGE != address / PAGE) &
                    is_within((Long)(address - neighbour->last), LONGEST_STRIDE);

    return has_come ? neighbour : own;
}

/* A stride that is no multiple of a line makes steps that differ by one. */
struct stream *streams_follow(struct streams *streams, Addr address)
{
    const struct stream before = *stream_near(streams, address);
    struct stream *stream = stream_at(streams, address);
    Long lines = (Long)(address / LINE - before.last / LINE);
    Long distance = lines < 0 ? -lines : lines;
    Long stride = distance <= 2 ? (lines >> 63 | 1) * LINE : (Long)(address - before.last);
    Bool is_short = is_within(stride, LONGEST_STRIDE);
    Bool goes_on = (before.stride != 0) & is_within(stride - before.stride, LINE) & is_short;

    if (lines == 0)
        return NULL;
    *stream = (struct stream){address, stride & -(Long)is_short, 0};
    if (!goes_on)
        return NULL;
    stream->lead = VG_MAX(before.lead - (distance <= 2 ? distance : 1), 0);
    return stream;
}
