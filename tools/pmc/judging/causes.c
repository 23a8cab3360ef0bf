/* A function may cost more only because it is called more often. This follows such calls up to the
 * caller that is not itself called more. */
#include "internal.h"

enum {
    MOST_STEPS = 20 /* functions may call each other in a circle */
};

struct calls {
    double old, new;
};

/* From any caller if that is NULL. */
static struct calls calls_of(struct shares shares, const char *callee, const char *caller)
{
    struct calls calls = {0, 0};

    for (const struct share *share = shares.list; share < shares.list + shares.count; share++) {
        if (text_order(share->place->callee, callee) == 0 &&
            (!caller || strcmp(share->place->function, caller) == 0))
            *(share->is_new ? &calls.new : &calls.old) += share->calls;
    }
    return calls;
}

/* Whether they account for at least half of a rise. */
static bool explain(struct calls calls, struct calls rise)
{
    if (calls.old == 0 || rise.old == 0)
        return calls.old == 0 && rise.old == 0;
    return 2 * (calls.new / calls.old - 1) >= rise.new / rise.old - 1;
}

static struct cause greatest_caller(struct shares shares, const char *callee)
{
    struct cause cause = {.callee.function = callee};

    for (size_t first = 0, end = 0; first < shares.count; first = end) {
        const char *caller = shares.list[first].place->function;
        struct calls calls;

        while (end < shares.count && strcmp(shares.list[end].place->function, caller) == 0)
            end++;
        calls = calls_of((struct shares){shares.list + first, end - first}, callee, NULL);
        if (calls.new - calls.old > cause.callee.more_calls) {
            cause.caller = caller;
            cause.callee.more_calls = calls.new - calls.old;
        }
    }
    return cause;
}

/* All of the caller's lines are paired, as they tell a new call from the one beside it. */
static const char *line_of(struct cause cause, struct shares shares)
{
    struct lines old = {0};
    struct lines new = {0};
    const char *line;

    for (const struct share *share = shares.list; share < shares.list + shares.count; share++) {
        const struct place *place = share->place;
        struct lines *lines = share->is_new ? &new : &old;
        bool is_the_call = text_order(place->callee, cause.callee.function) == 0;

        if (place->line && strcmp(place->function, cause.caller) == 0)
            *APPEND(lines->list, lines->count) =
                (struct line_cost){place->line, place->callee, is_the_call ? share->calls : 0, 0};
    }
    find_rises(old, &new);
    line = new.count > 0 ? new.list[0].line : NULL;
    free(old.list);
    free(new.list);
    return line;
}

void find_cause(struct culprit *culprit, struct shares shares)
{
    struct calls rise = {culprit->old, culprit->new};
    const char *callee = culprit->function;

    for (int i = 0; i < MOST_STEPS && explain(calls_of(shares, callee, NULL), rise); i++) {
        struct cause cause = greatest_caller(shares, callee);

        if (cause.callee.more_calls < LEAST_CALLS)
            break;
        culprit->cause = cause;
        rise = calls_of(shares, callee, cause.caller);
        callee = cause.caller;
    }
    if (culprit->cause.caller)
        culprit->cause.line = line_of(culprit->cause, shares);
}
