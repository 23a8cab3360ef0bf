/* Chooses the events and the regions that a diff shows. */
#include "diff.h"
#include "internal.h"

static bool has_event(const struct diff *diff, const char *name)
{
    for (unsigned i = 0; i < diff->event_count; i++) {
        if (same_event(diff->events[i].name, name))
            return true;
    }
    return false;
}

static void add_event(struct diff *diff, const char *name)
{
    struct event_diff event = {0};

    for (enum side side = OLD_SIDE; side < SIDES; side++) {
        const struct pmci_report_event *own;

        event.columns[side] = column_of(diff->results[side], name);
        event.weights[side] = sample_weight(diff->results[side], event.columns[side]);
        own = event_on(diff, &event, side);
        event.name = own ? own->name : event.name;
        event.is_time |= own && own->is_time;
    }
    if (!event.name)
        die("neither report has the event \"%s\"; without -e, all that they have are shown", name);
    if (!has_event(diff, event.name))
        diff->events[diff->event_count++] = event;
}

static void add_events_of(struct diff *diff, const struct pmci_report *report)
{
    for (unsigned i = 0; i < report->event_count; i++)
        add_event(diff, report->events[i].name);
}

static void choose_events(struct diff *diff)
{
    const struct texts *chosen = &diff->options.events;

    for (size_t i = 0; i < chosen->count; i++)
        add_event(diff, chosen->list[i]);
    if (chosen->count > 0)
        return;
    add_events_of(diff, &diff->results[NEW_SIDE]->report);
    add_events_of(diff, &diff->results[OLD_SIDE]->report);
}

static void sort_tree(struct region *region)
{
    sort_children(region, -1);
    for (size_t i = 0; i < region->child_count; i++)
        sort_tree(region->children[i]);
}

static bool is_selected(struct pmci_globs *globs, struct region_pair pair)
{
    bool takes_old = pair.old && selection_takes(globs, pair.old);

    return (pair.new &&selection_takes(globs, pair.new)) || takes_old;
}

static void choose_regions(struct diff *diff)
{
    struct pmci_globs globs = {0};
    struct region_pairs *regions = &diff->regions;
    size_t kept = 0;

    selection_init(&globs, diff->options.view.globs);
    sort_tree(diff->results[OLD_SIDE]->root);
    sort_tree(diff->results[NEW_SIDE]->root);
    *regions = pair_regions(diff->results[OLD_SIDE], diff->results[NEW_SIDE]);
    for (size_t i = 0; i < regions->count; i++) {
        if (is_selected(&globs, regions->list[i]))
            regions->list[kept++] = regions->list[i];
    }
    regions->count = kept;
    selection_check(&globs);
}

void diff_compare(struct diff *diff)
{
    choose_events(diff);
    choose_regions(diff);
    if (diff->results[OLD_SIDE]->is_profile && diff->results[NEW_SIDE]->is_profile)
        compare_places(diff);
    remark_on_diff(diff);
}
