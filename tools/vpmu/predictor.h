/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Predicts branches from the outcomes that came before.
 *
 * For a direction, tables for ever longer histories each give a vote, and the sum decides, as in
 * Seznec's GEHL. For a target, the longest history that has been seen before answers. */
#ifndef PREDICTOR_H
#define PREDICTOR_H

#include <pub_tool_basics.h>

enum {
    BRANCH_BITS = 13,
    VOTERS = 3,
    VOTE_BITS = 13,
    TARGET_HISTORIES = 3,
    TARGET_BITS = 11,
    LONG_STREAK = 250
};

#define SPREAD 0x9e3779b97f4a7c15ULL

struct predictor {
    ULong history;
    struct bias {
        Char vote;
        UChar streak; /* of outcomes that went with that */
    } biases[1 << BRANCH_BITS];
    Char votes[VOTERS][1 << VOTE_BITS];
    struct target {
        UShort tag, digest;
        Bool is_sure;
    } targets[1 + TARGET_HISTORIES][1 << TARGET_BITS];
};

Bool predictor_learn(struct predictor *predictor, UInt place, Bool is_taken);
Bool predictor_misses_target(struct predictor *predictor, Addr branch, Addr target);

static inline UInt bias_of(Addr branch)
{
    return (UInt)(branch * SPREAD >> (64 - BRANCH_BITS));
}

/* `place` is the branch's bias_of(). One that has long gone one way tells nothing, and so stays out
 * of the history. */
static inline Bool predictor_misses_direction(struct predictor *predictor, UInt place,
                                              Bool is_taken)
{
    struct bias *bias = &predictor->biases[place];

    if (bias->streak == LONG_STREAK && (bias->vote > 0) == is_taken)
        return False;
    return predictor_learn(predictor, place, is_taken);
}

#endif
