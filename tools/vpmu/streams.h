/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Finds the streams that a hardware prefetcher would follow: misses in one line after another, or
 * at a fixed stride of up to 2 KiB, in either direction. */
#ifndef STREAMS_H
#define STREAMS_H

#include <pub_tool_basics.h>

enum {
    STREAM_BITS = 6
};

/* By the page of their last miss. */
struct streams {
    struct stream {
        Addr last;
        Long stride;
        Long lead; /* how many strides beyond `last` have been prefetched */
    } list[1 << STREAM_BITS];
};

/* Takes a miss. Returns its stream if that had already made the same step. */
struct stream *streams_follow(struct streams *streams, Addr address);

#endif
