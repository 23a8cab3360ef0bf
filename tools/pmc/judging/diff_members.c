/* A profile's places, named and sorted so that those of two builds can be set side by side. */
#include "diff_places.h"

#include <search.h>

struct collection {
    const struct diff *diff;
    enum side side;
    void *done; /* the regions that have been collected, for tsearch() */
    struct members members;
};

static const char *function_name(const struct diff *diff, const char *name)
{
    return diff->options.view.shows_full_names ? interned_copy(name) : shortened(name);
}

/* Ids hold for one profile only. The blocks that one function allocated differ by their lines. */
static const char *datum_name(const struct diff *diff, const struct datum *datum)
{
    if (!datum)
        return function_name(diff, "(no data)");
    return interned(text_of("%s: %s", datum_kinds[datum->kind], function_name(diff, datum->name)));
}

static struct member member_of(const struct collection *collection, const struct place *place)
{
    const struct diff *diff = collection->diff;
    const struct datum *datum = datum_of(diff->results[collection->side], place);
    enum grouping grouping = diff->options.view.grouping;
    struct member member = {.place = place};
    unsigned long number;

    if (grouping == GROUP_BY_DATA) {
        member.name = datum_name(diff, datum);
        member.line = datum && datum->kind != DATUM_GLOBAL ? datum->line : NULL;
    } else if (grouping == GROUP_BY_OBJECT) {
        member.name = interned_copy(place->object ? place->object : place->function);
    } else {
        member.name =
            function_name(diff, place->own_function ? place->own_function : place->function);
        member.line = place->own_function ? place->own_line : place->line;
    }
    /* An offset in stripped code means nothing in another build. */
    if (grouping == GROUP_BY_FUNCTION || !split_line(member.line, &number))
        member.line = NULL;
    return member;
}

static void collect_region(struct collection *collection, const struct region *region,
                           double factor)
{
    struct members *members = &collection->members;

    if (tfind(region, &collection->done, address_order))
        return;
    checked(tsearch(region, &collection->done, address_order));
    for (size_t i = 0; i < region->place_count; i++) {
        struct member member = member_of(collection, region->places[i]);

        member.factor = factor;
        *APPEND(members->list, members->count) = member;
    }
    for (size_t i = 0; i < region->child_count; i++)
        collect_region(collection, region->children[i], factor);
}

static double factor_of(struct region_pair pair, enum side side)
{
    if (side == NEW_SIDE || !pair.new || !pair.old->operations || !pair.new->operations)
        return 1;
    return (double)pair.new->operations / (double)pair.old->operations;
}

int member_name_order(const void *first, const void *second)
{
    return address_order(((const struct member *)first)->name,
                         ((const struct member *)second)->name);
}

int member_file_order(const void *first, const void *second)
{
    const char *a = ((const struct member *)first)->line;
    const char *b = ((const struct member *)second)->line;
    size_t lengths[2];

    if (!a || !b)
        return ORDER(a != NULL, b != NULL);
    a = basename(a);
    b = basename(b);
    lengths[0] = strcspn(a, ":");
    lengths[1] = strcspn(b, ":");
    return lengths[0] != lengths[1] ? ORDER(lengths[0], lengths[1]) : strncmp(a, b, lengths[0]);
}

int member_line_order(const void *first, const void *second)
{
    unsigned long a;
    unsigned long b;

    split_line(((const struct member *)first)->line, &a);
    split_line(((const struct member *)second)->line, &b);
    return ORDER(a, b);
}

static int member_order(const void *a, const void *b)
{
    int order = member_name_order(a, b);

    order = order ? order : member_file_order(a, b);
    return order ? order : member_line_order(a, b);
}

struct members collect_members(const struct diff *diff, enum side side)
{
    struct collection collection = {.diff = diff, .side = side};

    for (size_t i = 0; i < diff->regions.count; i++) {
        struct region_pair pair = diff->regions.list[i];

        if (region_on(pair, side))
            collect_region(&collection, region_on(pair, side), factor_of(pair, side));
    }
    tdestroy(collection.done, keep_item);
    if (collection.members.count > 1)
        qsort(collection.members.list, collection.members.count, sizeof(struct member),
              member_order);
    return collection.members;
}

static struct members take_alike(struct members *rest, const struct member *like,
                                 int (*order)(const void *, const void *))
{
    struct members taken = {rest->list, 0};

    for (; rest->count > 0 && order(rest->list, like) == 0; rest->list++, rest->count--)
        taken.count++;
    return taken;
}

struct group take_group(struct group *rest, int (*order)(const void *, const void *))
{
    struct members *old = &rest->sides[OLD_SIDE];
    struct members *new = &rest->sides[NEW_SIDE];
    bool is_old = new->count == 0 || (old->count > 0 && order(old->list, new->list) < 0);
    const struct member *first = is_old ? old->list : new->list;

    return (struct group){{take_alike(old, first, order), take_alike(new, first, order)}};
}

bool group_is_empty(struct group group)
{
    return group.sides[OLD_SIDE].count == 0 && group.sides[NEW_SIDE].count == 0;
}

double members_count(struct members members, int column)
{
    double count = 0;

    for (size_t i = 0; i < members.count; i++)
        count += members.list[i].factor * (double)members.list[i].place->counts[column];
    return count;
}
