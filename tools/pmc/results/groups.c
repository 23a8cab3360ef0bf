/* Adds a profile's places up, for the rows of a listing. */
#include "listing.h"

enum {
    USUAL_TOP = 10
};

struct group group_of(const struct listing *listing, struct place **places, size_t size)
{
    struct group group = {.places = places, .size = size};

    for (size_t i = 0; i < size; i++) {
        group.count += places[i]->counts[listing->event];
        group.fetched += places[i]->fetched;
        group.used += places[i]->used;
    }
    return group;
}

struct group all_places(const struct listing *listing)
{
    const struct pmci_section *section = listing->results->report.sections;
    struct place **places = NULL;
    size_t size = 0;

    for (const struct pmci_row *row = section->rows; row < section->rows + section->size; row++) {
        const struct region *region = row->origin;

        for (size_t i = 0; region && i < region->place_count; i++)
            *APPEND(places, size) = region->places[i];
    }
    return group_of(listing, places, size);
}

/* Equal counts keep the order that they had. */
static int greatest_first(const void *first, const void *second)
{
    const struct group *a = first;
    const struct group *b = second;

    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->places, b->places);
}

struct groups group_split(const struct listing *listing, struct group whole,
                          place_comparison *compare)
{
    void *context = (void *)listing;
    struct groups groups = {0};

    if (whole.size > 1)
        qsort_r(whole.places, whole.size, sizeof *whole.places, compare, context);
    for (size_t first = 0, end = 1; first < whole.size; first = end++) {
        struct group group;

        while (end < whole.size && compare(&whole.places[first], &whole.places[end], context) == 0)
            end++;
        group = group_of(listing, whole.places + first, end - first);
        if (group.count > 0)
            *APPEND(groups.list, groups.count) = group;
    }
    if (groups.count > 1)
        qsort(groups.list, groups.count, sizeof *groups.list, greatest_first);
    return groups;
}

struct listing_row row_of_group(struct group group, unsigned depth)
{
    return (struct listing_row){
        .count = group.count, .fetched = group.fetched, .used = group.used, .depth = depth};
}

void add_groups(struct listing *listing, struct groups groups, size_t top, unsigned depth,
                void (*add)(struct listing *listing, struct group group))
{
    struct listing_row rest = {.depth = depth};
    size_t shown = 0;

    while (shown < pmci_min(groups.count, top) && !is_negligible(listing, groups.list[shown].count))
        add(listing, groups.list[shown++]);
    for (size_t i = shown; i < groups.count; i++)
        rest.count += groups.list[i].count;
    rest.what = interned(text_of("(%zu more)", groups.count - shown));
    if (shown > 0 && !is_negligible(listing, rest.count))
        listing_add(listing, rest);
    free(groups.list);
}

size_t usual_top(const struct listing *listing)
{
    return listing->options.top ? listing->options.top : USUAL_TOP;
}

static bool shows_own(const struct listing *listing, const struct place *place)
{
    return place->own_function && !listing->options.shows_innermost;
}

const char *function_shown(const struct listing *listing, const struct place *place)
{
    return shows_own(listing, place) ? place->own_function : place->function;
}

const char *line_shown(const struct listing *listing, const struct place *place)
{
    return shows_own(listing, place) ? place->own_line : place->line;
}

int by_line_shown(const void *first, const void *second, void *listing)
{
    const struct place *a = *(struct place *const *)first;
    const struct place *b = *(struct place *const *)second;
    int order = text_order(line_shown(listing, a), line_shown(listing, b));

    return order ? order : text_order(function_shown(listing, a), function_shown(listing, b));
}

const char *name_to_show(const struct listing *listing, const char *name)
{
    return listing->options.shows_full_names ? name : shortened(name);
}

const char *line_to_show(const struct listing *listing, const char *line)
{
    if (!line)
        return "";
    return listing->options.shows_full_names ? line : basename(line);
}
