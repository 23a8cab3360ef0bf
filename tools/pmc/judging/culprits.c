/* The functions inside a region whose counts changed most. */
#include "internal.h"

#include <math.h>

/* Adds the places of a region and all below it to `sums`, by function, as count number `side`. */
static void sum_places(struct region *sums, const struct region *region, int column, int side)
{
    for (size_t i = 0; column >= 0 && i < region->place_count; i++) {
        const struct place *place = region->places[i];

        if (place->counts[column])
            region_place(sums, (struct place){.function = place->function}, 2)[side] +=
                place->counts[column];
    }
    if (region_is_process(region))
        region = region->parent;
    for (size_t i = 0; i < region->child_count; i++) {
        if (!region_is_process(region->children[i]))
            sum_places(sums, region->children[i], column, side);
    }
}

static int greatest_rise_first(const void *first, const void *second)
{
    const struct culprit *a = first;
    const struct culprit *b = second;

    if (a->new - a->old != b->new - b->old)
        return a->new - a->old > b->new - b->old ? -1 : 1;
    return strcmp(a->function, b->function);
}

/* In the unit of the finding's figures. */
static double share_of(uint64_t count, const struct region *region, const struct finding *finding)
{
    uint64_t parts = !region ? 0 : finding->per_call ? region->calls : region->operations;

    return (double)count / (double)(parts ? parts : 1);
}

/* Over a budget with nothing to compare, they are the costliest. The last may be a fall. */
void find_culprits(struct finding *finding)
{
    struct region sums = {0};
    struct culprit *all;
    size_t count;

    if (finding->old_region && finding->rule->kind == GROWTH)
        sum_places(&sums, finding->old_region, finding->old_column, 0);
    if (sums.place_count == 0 && finding->rule->kind == GROWTH && finding->old.value > 0)
        return;
    sum_places(&sums, finding->region, finding->column, 1);
    count = sums.place_count;
    all = NEW(struct culprit, count);
    for (size_t i = 0; i < count; i++)
        all[i] = (struct culprit){sums.places[i]->function,
                                  share_of(sums.places[i]->counts[0], finding->old_region, finding),
                                  share_of(sums.places[i]->counts[1], finding->region, finding)};
    qsort(all, count, sizeof *all, greatest_rise_first);
    for (size_t i = 0; i < count && all[0].new > all[0].old; i++) {
        bool stands_out = fabs(all[i].new - all[i].old) >= (all[0].new - all[0].old) / 100;

        if (stands_out && (i < MOST_CULPRITS - 1 || (i == count - 1 && all[i].new < all[i].old)))
            finding->culprits[finding->culprit_count++] = all[i];
    }
    free(all);
}
