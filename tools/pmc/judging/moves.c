/* Code that has moved to another function, as by a renaming, is no rise there. It is known by its
 * cost, which one function has lost and another gained. */
#include "internal.h"

#include <math.h>

#define TOLERANCE 0.002   /* between the costs of one line in two builds */
#define LEAST_SHARE 0.001 /* of the region; small costs are often equal by chance */

static bool are_alike(const struct share *a, const struct share *b)
{
    return a->is_new != b->is_new && fabs(a->count - b->count) <= TOLERANCE * a->count &&
           text_order(a->place->callee, b->place->callee) == 0;
}

static bool has_stayed(const struct share *share, struct shares shares)
{
    for (const struct share *other = shares.list; other < shares.list + shares.count; other++) {
        if (are_alike(share, other) && strcmp(share->place->function, other->place->function) == 0)
            return true;
    }
    return false;
}

void follow_moves(struct shares shares, double total)
{
    struct share *end = shares.list + shares.count;

    for (struct share *old = shares.list; old < end; old++) {
        if (old->is_new || old->count <= LEAST_SHARE * total || has_stayed(old, shares))
            continue;
        for (const struct share *new = shares.list; new < end; new ++) {
            if (are_alike(old, new) && !has_stayed(new, shares)) {
                old->place = new->place;
                break;
            }
        }
    }
}
