/* Which of a function's old lines is which of its new ones. Files go by their names alone, since
 * two builds may lie in different folders. */
#include "diff_places.h"
#include "internal.h"

static int by_path(const void *path, const void *mark)
{
    return strcmp(path, ((const struct source_mark *)mark)->path);
}

/* NULL if the profile has no mark of that line's file. */
static const char *hash_at(const struct results *results, const char *line)
{
    unsigned long number;
    char *path = checked(strndup(line, split_line(line, &number)));
    const struct source_mark *mark =
        results->source_count
            ? bsearch(path, results->sources, results->source_count, sizeof *mark, by_path)
            : NULL;

    free(path);
    return mark && !mark->is_newer ? mark->hash : NULL;
}

static bool is_unedited(const struct diff *diff, struct group file)
{
    const char *old = hash_at(diff->results[OLD_SIDE], file.sides[OLD_SIDE].list->line);

    return old &&
           text_order(old, hash_at(diff->results[NEW_SIDE], file.sides[NEW_SIDE].list->line)) == 0;
}

static void add_by_number(struct groups *lines, struct group file)
{
    while (!group_is_empty(file))
        *APPEND(lines->list, lines->count) = take_group(&file, member_line_order);
}

/* The lines of one side of a file. */
static struct groups lines_on(struct group file, enum side side)
{
    struct groups lines = {0};

    file.sides[!side].count = 0;
    add_by_number(&lines, file);
    return lines;
}

static struct lines costs_of(struct groups lines, enum side side, const struct event_diff *guide)
{
    struct lines costs = {NEW(struct line_cost, lines.count), lines.count};

    for (size_t i = 0; i < lines.count; i++) {
        struct members members = lines.list[i].sides[side];

        costs.list[i].line = members.list->line;
        costs.list[i].cost = members_count(members, guide->columns[side]);
    }
    return costs;
}

static long shift_between(const struct line_cost *old, const struct line_cost *new)
{
    unsigned long from;
    unsigned long to;

    split_line(old->line, &from);
    split_line(new->line, &to);
    return (long)(to - from);
}

/* As when the edit was elsewhere in the file. */
static bool have_moved_together(struct lines old, struct lines new)
{
    for (size_t i = 0; old.count == new.count &&i < old.count; i++) {
        if (shift_between(&old.list[i], &new.list[i]) != shift_between(old.list, new.list))
            return false;
    }
    return old.count == new.count;
}

static void add_across_edit(struct groups *lines, struct group file, const struct event_diff *guide)
{
    struct groups old = lines_on(file, OLD_SIDE);
    struct groups new = lines_on(file, NEW_SIDE);
    struct lines old_costs = costs_of(old, OLD_SIDE, guide);
    struct lines new_costs = costs_of(new, NEW_SIDE, guide);
    size_t *partners =
        have_moved_together(old_costs, new_costs) ? NULL : pair_lines(old_costs, new_costs);

    for (size_t j = 0; j < new.count; j++) {
        size_t i = partners ? partners[j] : j;

        if (i < old.count) {
            new.list[j].sides[OLD_SIDE] = old.list[i].sides[OLD_SIDE];
            old.list[i] = (struct group){0};
        }
        *APPEND(lines->list, lines->count) = new.list[j];
    }
    for (size_t i = 0; i < old.count; i++) {
        if (!group_is_empty(old.list[i]))
            *APPEND(lines->list, lines->count) = old.list[i];
    }
    free(partners);
    free(old_costs.list);
    free(new_costs.list);
    free(old.list);
    free(new.list);
}

/* Those with no line come first. */
static bool lacks_lines(struct members members)
{
    return members.count > 0 && !members.list[members.count - 1].line;
}

struct groups group_lines(const struct diff *diff, struct group function,
                          const struct event_diff *guide)
{
    struct groups lines = {0};

    if (lacks_lines(function.sides[OLD_SIDE]) || lacks_lines(function.sides[NEW_SIDE]))
        return lines;
    while (!group_is_empty(function)) {
        struct group file = take_group(&function, member_file_order);
        bool is_in_both = file.sides[OLD_SIDE].count > 0 && file.sides[NEW_SIDE].count > 0;

        if (lacks_lines(file.sides[OLD_SIDE]) || lacks_lines(file.sides[NEW_SIDE]))
            continue;
        if (is_in_both && !is_unedited(diff, file))
            add_across_edit(&lines, file, guide);
        else
            add_by_number(&lines, file);
    }
    return lines;
}
