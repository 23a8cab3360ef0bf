/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "predictor.h"

enum {
    STRONGEST_VOTE = 31,
    CLEAR_MAJORITY = 8, /* beyond which a right guess teaches nothing */
    BITS_OF_TARGET = 4  /* in the history */
};

static ULong hash_of(ULong history, UInt length, Addr branch)
{
    ULong recent = history << (64 - length);

    return (recent ^ recent >> 33 ^ branch) * SPREAD;
}

static void move_vote(Char *vote, Int change)
{
    Int moved = *vote + change;

    *vote = (Char)(moved - ((UInt)(moved + STRONGEST_VOTE) > 2 * STRONGEST_VOTE ? change : 0));
}

/* Returns whether the guess was wrong. It has no branch that the host could mispredict in turn. */
Bool predictor_learn(struct predictor *predictor, UInt place, Bool is_taken)
{
    static const UInt lengths[VOTERS] = {8, 20, 64};
    struct bias *bias = &predictor->biases[place];
    Int sign = 2 * is_taken - 1;
    Char *votes[VOTERS];
    Int sum = (Int)bias->vote; /* NOLINT(bugprone-signed-char-misuse): it is a number */
    Int change;

#pragma GCC unroll 3
    for (UInt i = 0; i < VOTERS; i++) {
        votes[i] =
            &predictor
                 ->votes[i][hash_of(predictor->history, lengths[i], place) >> (64 - VOTE_BITS)];
        sum += *votes[i];
    }
    change = sign & -(sum * sign <= CLEAR_MAJORITY);
    bias->streak = (UChar)((bias->streak + 1) & -((bias->vote > 0) == is_taken));
    move_vote(&bias->vote, change);
#pragma GCC unroll 3
    for (UInt i = 0; i < VOTERS; i++)
        move_vote(votes[i], change);
    predictor->history = predictor->history << 1 | is_taken;
    return (sum > 0) != is_taken;
}

/* A target that has been right survives one miss. */
static void learn_target(struct target *known, UShort digest)
{
    Bool is_right = known->digest == digest;

    known->digest = known->is_sure ? known->digest : digest;
    known->is_sure = is_right;
}

/* After a miss, the next longer history gets the target. */
Bool predictor_misses_target(struct predictor *predictor, Addr branch, Addr target)
{
    static const UInt lengths[TARGET_HISTORIES] = {8, 24, 56};
    UShort digest = (UShort)(target * SPREAD >> 48);
    struct target *known = &predictor->targets[0][branch * SPREAD >> (64 - TARGET_BITS)];
    struct target *longer = NULL;
    UShort longer_tag = 0;
    Bool is_wrong;

    for (UInt i = TARGET_HISTORIES; i > 0; i--) {
        ULong hash = hash_of(predictor->history, lengths[i - 1], branch);
        struct target *place = &predictor->targets[i][hash >> (64 - TARGET_BITS)];
        UShort tag = (UShort)(hash >> 37) | 1;

        if (place->tag == tag) {
            known = place;
            break;
        }
        longer = place;
        longer_tag = tag;
    }
    is_wrong = known->digest != digest;
    learn_target(known, digest);
    if (is_wrong && longer)
        *longer = longer->is_sure ? (struct target){longer->tag, longer->digest, False}
                                  : (struct target){longer_tag, digest, False};
    predictor->history = predictor->history << BITS_OF_TARGET ^ digest >> (16 - 2 * BITS_OF_TARGET);
    return is_wrong;
}
