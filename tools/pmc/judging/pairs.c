/* Which region of the old run is which of the new. */
#include "internal.h"

/* A function's region that has no namesake in the other run. */
struct orphan {
    const char *name;
    size_t stem; /* its length without the parameters */
    size_t pair;
};

static int by_stem(const void *first, const void *second)
{
    const struct orphan *a = first;
    const struct orphan *b = second;

    return a->stem != b->stem ? ORDER(a->stem, b->stem) : strncmp(a->name, b->name, a->stem);
}

/* Where one of each run has that stem, the new one's pair takes the old one's region. */
static void join_orphans(struct region_pairs pairs, struct orphan *orphans, size_t count)
{
    qsort(orphans, count, sizeof *orphans, by_stem);
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct region_pair *earlier;
        struct region_pair *later;

        while (end < count && by_stem(&orphans[first], &orphans[end]) == 0)
            end++;
        earlier = &pairs.list[pmci_min(orphans[first].pair, orphans[end - 1].pair)];
        later = &pairs.list[pmci_max(orphans[first].pair, orphans[end - 1].pair)];
        if (end - first == 2 && earlier->new && later->old) {
            earlier->old = later->old;
            later->old = NULL;
        }
    }
}

/* A C++ function whose parameters have changed is still the same. */
static void match_overloads(struct region_pairs pairs)
{
    struct orphan *orphans = NEW(struct orphan, pairs.count);
    size_t count = 0;

    for (size_t i = 0; i < pairs.count; i++) {
        struct region_pair pair = pairs.list[i];
        const struct region *region = either_region(pair);
        const char *parameters = strrchr(region->name, '(');

        if (parameters && !(pair.old && pair.new) && !region_is_process(region))
            orphans[count++] =
                (struct orphan){region->name, (size_t)(parameters - region->name), i};
    }
    join_orphans(pairs, orphans, count);
    free(orphans);
}

/* The new run's come first. */
static struct region_pairs pair_children(struct region_pair parents)
{
    struct region_pairs pairs = {0};

    for (size_t i = 0; parents.new &&i < parents.new->child_count; i++) {
        const struct region *new = parents.new->children[i];

        *APPEND(pairs.list, pairs.count) =
            (struct region_pair){region_find(parents.old, new->name), new};
    }
    for (size_t i = 0; parents.old && i < parents.old->child_count; i++) {
        const struct region *old = parents.old->children[i];

        if (!region_find(parents.new, old->name))
            *APPEND(pairs.list, pairs.count) = (struct region_pair){old, NULL};
    }
    return pairs;
}

static const struct region *if_measured(const struct region *region)
{
    return region && region->values ? region : NULL;
}

static void add_pairs(struct region_pairs *all, struct region_pair parents, bool are_functions)
{
    struct region_pairs children = pair_children(parents);
    struct region_pair measured = {if_measured(parents.old), if_measured(parents.new)};

    if (either_region(measured))
        *APPEND(all->list, all->count) = measured;
    if (are_functions)
        match_overloads(children);
    for (size_t i = 0; i < children.count; i++) {
        if (either_region(children.list[i]))
            add_pairs(all, children.list[i], are_functions);
    }
    free(children.list);
}

const struct region *either_region(struct region_pair pair)
{
    return pair.new ? pair.new : pair.old;
}

struct region_pairs pair_regions(const struct results *old, const struct results *new)
{
    struct region_pairs pairs = {0};

    add_pairs(&pairs, (struct region_pair){old->root, new->root},
              new->conditions[FUNCTIONS_BY] != NULL);
    return pairs;
}
