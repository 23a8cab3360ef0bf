/* The top places of each region, and the calls that led to them. */
#include "listing.h"

enum {
    TOP_CHAINS = 3,
    LONGEST_CHAIN = 12
};

static int by_object(const void *first, const void *second, void *listing)
{
    const struct place *a = *(struct place *const *)first;
    const struct place *b = *(struct place *const *)second;

    (void)listing;
    return text_order(a->object ? a->object : a->function, b->object ? b->object : b->function);
}

static int by_function_shown(const void *first, const void *second, void *listing)
{
    return text_order(function_shown(listing, *(struct place *const *)first),
                      function_shown(listing, *(struct place *const *)second));
}

static int by_innermost(const void *first, const void *second, void *listing)
{
    (void)listing;
    return text_order((*(struct place *const *)first)->function,
                      (*(struct place *const *)second)->function);
}

static int by_callers(const void *first, const void *second, void *listing)
{
    const struct place *a = *(struct place *const *)first;
    const struct place *b = *(struct place *const *)second;
    int order = text_order(a->callers, b->callers);

    (void)listing;
    return order ? order : text_order(a->caller_lines, b->caller_lines);
}

static size_t count_texts(const char *texts)
{
    size_t count = 0;

    for (const char *c = texts; c && *c; c++)
        count += *c == '\n';
    return count;
}

/* How many of the texts there are from the last that is `wanted` on; 0 if none is. */
static size_t distance_of_last(const char *texts, const char *wanted)
{
    size_t length = strlen(wanted);
    size_t distance = 0;

    for (const char *at = texts; at && *at; at = strchr(at, '\n') + 1) {
        distance += distance > 0;
        if (strncmp(at, wanted, length) == 0 && at[length] == '\n')
            distance = 1;
    }
    return distance;
}

static const char *without_last(const char *texts, size_t dropped)
{
    const char *end = texts;

    for (size_t count = count_texts(texts); count > dropped; count--)
        end = strchr(end, '\n') + 1;
    return end == texts ? NULL : interned(checked(strndup(texts, (size_t)(end - texts))));
}

/* With only the callers of the function that is shown. take_last() would keep every shorter chain
 * of every place. */
static struct place seen_from_own_code(const struct listing *listing, struct place place)
{
    size_t dropped;

    if (!place.own_function || listing->options.shows_innermost)
        return place;
    dropped = place.own_line ? distance_of_last(place.caller_lines, place.own_line)
                             : distance_of_last(place.callers, place.own_function);
    place.callers = without_last(place.callers, dropped);
    place.caller_lines = without_last(place.caller_lines, dropped);
    return place;
}

/* Of C, Go or Rust. */
static bool is_main(const char *function)
{
    const char *scope = function ? strstr(function, "::") : NULL;

    return text_order(function, "main") == 0 || text_order(function, "main.main") == 0 ||
           text_order(scope, "::main") == 0;
}

/* Innermost first, and as far as main(). */
static void add_chain(struct listing *listing, struct group group)
{
    struct listing_row row = row_of_group(group, 2);
    struct place rest = *group.places[0];

    for (int shown = 1; rest.callers && shown <= LONGEST_CHAIN; shown++) {
        const char *function = take_last(&rest.callers);

        row.where = line_to_show(listing, take_last(&rest.caller_lines));
        if (is_main(function))
            rest.callers = NULL;
        row.what = text_of("from %s%s", name_to_show(listing, function ? function : ""),
                           rest.callers && shown == LONGEST_CHAIN ? ", and so on" : "");
        listing_add(listing, row);
        row = (struct listing_row){.depth = 3};
    }
}

static void add_chains(struct listing *listing, struct group group)
{
    struct place *copies = NEW(struct place, group.size);
    struct place **places = NEW(struct place *, group.size);
    struct groups chains;

    for (size_t i = 0; i < group.size; i++) {
        copies[i] = seen_from_own_code(listing, *group.places[i]);
        places[i] = &copies[i];
    }
    chains = group_split(listing, group_of(listing, places, group.size), by_callers);
    for (size_t i = 0; i < pmci_min(chains.count, TOP_CHAINS); i++) {
        if (!is_negligible(listing, chains.list[i].count))
            add_chain(listing, chains.list[i]);
    }
    free(chains.list);
    free(places);
    free(copies);
}

static bool is_of_the_command(const struct results *results, const char *object)
{
    return !object ||
           (results->command.count > 0 && strcmp(basename(results->command.list[0]), object) == 0);
}

/* With the library's function that has most of the count, if one does; or else with its file. */
static void describe(const struct listing *listing, struct group group, struct listing_row *row)
{
    const char *function = function_shown(listing, group.places[0]);
    struct groups parts = group_split(listing, group, by_innermost);
    const struct place *most = parts.list[0].places[0];

    row->what = name_to_show(listing, function);
    if (text_order(most->function, function) != 0 && parts.list[0].count > group.count / 2)
        row->aside = text_of(", in %s", name_to_show(listing, most->function));
    if (text_order(most->function, function) == 0 &&
        !is_of_the_command(listing->results, most->object))
        row->aside = text_of(most->object[0] == '[' ? "  %s" : "  [%s]", most->object);
    free(parts.list);
}

static void add_place(struct listing *listing, struct group group)
{
    const struct place *place = group.places[0];
    struct listing_row row = row_of_group(group, 1);

    if (listing->options.grouping == GROUP_BY_LINE)
        row.where = line_to_show(listing, line_shown(listing, place));
    if (listing->options.grouping == GROUP_BY_OBJECT)
        row.what = place->object ? place->object : place->function;
    else
        describe(listing, group, &row);
    listing_add(listing, row);
    if (listing->options.shows_callers && !is_main(function_shown(listing, place)))
        add_chains(listing, group);
}

struct region_group {
    const struct region *region;
    struct group group;
    size_t position;
};

static int regions_in_order(const void *first, const void *second)
{
    const struct region_group *a = first;
    const struct region_group *b = second;
    int order = ORDER(b->group.count, a->group.count);

    return order ? order : ORDER(a->position, b->position);
}

static void add_region(struct listing *listing, const struct region *region, struct group group)
{
    static place_comparison *const comparisons[] = {[GROUP_BY_LINE] = by_line_shown,
                                                    [GROUP_BY_FUNCTION] = by_function_shown,
                                                    [GROUP_BY_OBJECT] = by_object};
    struct listing_row row = row_of_group(group, 0);
    bool is_outside = region_is_process(region) && region->parent->child_count > 1;

    row.what = is_outside ? OUTSIDE_REGIONS : region_path(region);
    listing_add(listing, row);
    add_groups(listing, group_split(listing, group, comparisons[listing->options.grouping]),
               usual_top(listing), 1, add_place);
}

void list_hotspots(struct listing *listing)
{
    static const char *const headings[] = {[GROUP_BY_LINE] = "region, line and function",
                                           [GROUP_BY_FUNCTION] = "region and function",
                                           [GROUP_BY_OBJECT] = "region and object"};
    const struct pmci_section *section = listing->results->report.sections;
    struct region_group *regions = NEW(struct region_group, section->size);
    struct listing_row rest = {0};
    size_t left_out = 0;

    listing->heading = headings[listing->options.grouping];
    for (size_t i = 0; i < section->size; i++) {
        const struct region *region = section->rows[i].origin;

        if (region)
            regions[i] = (struct region_group){
                region, group_of(listing, region->places, region->place_count), i};
    }
    qsort(regions, section->size, sizeof *regions, regions_in_order);
    for (size_t i = 0; i < section->size && regions[i].group.count > 0; i++) {
        if (is_negligible(listing, regions[i].group.count)) {
            rest.count += regions[i].group.count;
            left_out++;
        } else {
            add_region(listing, regions[i].region, regions[i].group);
        }
    }
    rest.what = interned(text_of("(%zu more region%s, too small to show without --regions)",
                                 left_out, left_out == 1 ? "" : "s"));
    if (left_out > 0)
        listing_add(listing, rest);
    free(regions);
}
