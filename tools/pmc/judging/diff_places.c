/* The functions, objects or data whose counts changed between two profiles, with their lines. */
#include "diff_places.h"
#include "internal.h"

#include <math.h>

/* The comparison of one event. */
struct comparison {
    const struct diff *diff;
    struct event_diff *event;
    const struct event_diff *guide;
    double scales[SIDES];
};

static bool has_places_on(const struct diff *diff, const struct event_diff *event, enum side side)
{
    return event->columns[side] >= 0 &&
           diff->results[side]->sampling[event->columns[side]].mechanism;
}

static struct change change_of(const struct comparison *comparison, struct group group)
{
    const struct event_diff *event = comparison->event;
    struct change change = {0};

    for (enum side side = OLD_SIDE; side < SIDES; side++) {
        double count = round(comparison->scales[side] *
                             members_count(group.sides[side], event->columns[side]));
        struct figure *figure = &change.figures[side];

        *figure = exact_figure(count);
        change.is_in[side] = group.sides[side].count > 0;
        change.knows_noise[side] = event->weights[side] > 0;
        if (change.knows_noise[side])
            add_sampling_noise(figure, event->weights[side]);
        if (change.knows_noise[side] || comparison->scales[side] > 1)
            figure->why_estimated = "this is an estimate from samples";
    }
    change_weigh(&change);
    return change;
}

static bool is_notable(const struct comparison *comparison, const struct change *change)
{
    return fabs(change->difference) > LEAST_SHARE * comparison->event->place_total;
}

static int greatest_change_first(const void *first, const void *second)
{
    const struct place_change *a = first;
    const struct place_change *b = second;
    int order = ORDER(fabs(b->change.difference), fabs(a->change.difference));

    order = order ? order : text_order(a->name, b->name);
    order = order ? order : text_order(a->lines[NEW_SIDE], b->lines[NEW_SIDE]);
    return order ? order : text_order(a->lines[OLD_SIDE], b->lines[OLD_SIDE]);
}

static void sort_changes(struct place_change *changes, size_t count)
{
    if (count > 1)
        qsort(changes, count, sizeof *changes, greatest_change_first);
}

static void add_lines(const struct comparison *comparison, struct place_change *place,
                      struct group group)
{
    struct groups lines = group_lines(comparison->diff, group, comparison->guide);

    for (size_t i = 0; i < lines.count; i++) {
        struct place_change line = {.change = change_of(comparison, lines.list[i])};

        for (enum side side = OLD_SIDE; side < SIDES; side++)
            line.lines[side] =
                line.change.is_in[side] ? lines.list[i].sides[side].list->line : NULL;
        if (is_notable(comparison, &line.change))
            *APPEND(place->parts, place->part_count) = line;
    }
    sort_changes(place->parts, place->part_count);
    free(lines.list);
}

static const char *name_of(struct members members)
{
    return members.count > 0 ? members.list->name : NULL;
}

static void add_place(const struct comparison *comparison, struct group group)
{
    struct event_diff *event = comparison->event;
    struct place_change place = {.change = change_of(comparison, group)};
    const char *old_name = name_of(group.sides[OLD_SIDE]);
    const char *new_name = name_of(group.sides[NEW_SIDE]);

    if (!is_notable(comparison, &place.change)) {
        event->smaller_count += place.change.difference != 0;
        event->smaller_difference += place.change.difference;
        return;
    }
    place.name = new_name ? new_name : old_name;
    place.old_name = old_name != place.name ? old_name : NULL;
    add_lines(comparison, &place, group);
    *APPEND(event->places, event->place_count) = place;
}

/* The program is the object that has main(). Two builds of it often go by different names. */
static struct group find_programs(struct group all)
{
    struct group programs = {0};

    while (!group_is_empty(all)) {
        struct group object = take_group(&all, member_name_order);
        enum side side = object.sides[OLD_SIDE].count > 0 ? OLD_SIDE : NEW_SIDE;

        for (size_t i = 0; !object.sides[!side].count && i < object.sides[side].count; i++) {
            if (strcmp(object.sides[side].list[i].place->function, "main") == 0)
                programs.sides[side] = object.sides[side];
        }
    }
    return programs.sides[OLD_SIDE].count && programs.sides[NEW_SIDE].count ? programs
                                                                            : (struct group){0};
}

static bool overlap(struct group a, struct group b)
{
    for (enum side side = OLD_SIDE; side < SIDES; side++) {
        if (a.sides[side].count && a.sides[side].list == b.sides[side].list)
            return true;
    }
    return false;
}

static void compare_event(struct comparison *comparison, struct group all)
{
    struct event_diff *event = comparison->event;
    bool is_by_object = comparison->diff->options.view.grouping == GROUP_BY_OBJECT;
    struct group programs = is_by_object ? find_programs(all) : (struct group){0};
    struct change whole;

    for (enum side side = OLD_SIDE; side < SIDES; side++)
        comparison->scales[side] =
            place_scale(comparison->diff->results[side], event->columns[side]);
    whole = change_of(comparison, all);
    event->place_total = fmax(whole.figures[OLD_SIDE].value, whole.figures[NEW_SIDE].value);
    if (!group_is_empty(programs))
        add_place(comparison, programs);
    while (!group_is_empty(all)) {
        struct group group = take_group(&all, member_name_order);

        if (!overlap(group, programs))
            add_place(comparison, group);
    }
    sort_changes(event->places, event->place_count);
}

/* Instructions move least with what else has changed, so they pair lines best, even under -e. */
static struct event_diff guide_for(const struct diff *diff, const struct event_diff *event)
{
    struct event_diff guide = {.columns = {column_of(diff->results[OLD_SIDE], "instructions"),
                                           column_of(diff->results[NEW_SIDE], "instructions")}};

    return has_places_on(diff, &guide, OLD_SIDE) && has_places_on(diff, &guide, NEW_SIDE) ? guide
                                                                                          : *event;
}

void compare_places(struct diff *diff)
{
    struct group all = {{collect_members(diff, OLD_SIDE), collect_members(diff, NEW_SIDE)}};

    for (struct event_diff *event = diff->events; event < diff->events + diff->event_count;
         event++) {
        struct event_diff guide = guide_for(diff, event);

        event->has_places =
            has_places_on(diff, event, OLD_SIDE) && has_places_on(diff, event, NEW_SIDE);
        if (event->has_places)
            compare_event(&(struct comparison){diff, event, &guide, {0}}, all);
    }
    free(all.sides[OLD_SIDE].list);
    free(all.sides[NEW_SIDE].list);
}

bool line_has_moved(const struct place_change *line)
{
    unsigned long old;
    unsigned long new;

    return split_line(line->lines[OLD_SIDE], &old) && split_line(line->lines[NEW_SIDE], &new) &&
           old != new;
}

struct shown_places places_shown(const struct diff *diff, const struct event_diff *event,
                                 size_t usual_top)
{
    size_t top = diff->options.view.top ? diff->options.view.top : usual_top;
    struct shown_places shown = {(size_t)pmci_min(top, event->place_count), event->smaller_count,
                                 event->smaller_difference};

    for (size_t i = shown.count; i < event->place_count; i++) {
        shown.rest_count++;
        shown.rest_difference += event->places[i].change.difference;
    }
    return shown;
}
