/* What the files that compare two profiles' places share. */
#ifndef JUDGING_DIFF_PLACES_H
#define JUDGING_DIFF_PLACES_H

#include "diff.h"

/* A place of one profile, under the name and the line by which it is compared. */
struct member {
    const char *name; /* interned */
    const char *line; /* FILE:NUMBER, or NULL */
    const struct place *place;
    double factor; /* for its counts, so that a benchmark has as many operations on both sides */
};

/* They are next to each other in one array. */
struct members {
    struct member *list;
    size_t count;
};

/* Of one function or one line, on each side. */
struct group {
    struct members sides[SIDES];
};

struct groups {
    struct group *list;
    size_t count;
};

/* ---- diff_members.c ---- */

/* Of the selected regions and those below them, sorted by name, file and line. */
struct members collect_members(const struct diff *diff, enum side side);

/* Takes from the front of both sides what `order` finds to be like the first of either. */
struct group take_group(struct group *rest, int (*order)(const void *, const void *));
bool group_is_empty(struct group group);

int member_name_order(const void *first, const void *second);
int member_file_order(const void *first, const void *second); /* whatever its folder */
int member_line_order(const void *first, const void *second); /* within one file */

double members_count(struct members members, int column);

/* ---- diff_lines.c ---- */

/* A group for each line of a function. `guide` is the event whose costs help to pair them. */
struct groups group_lines(const struct diff *diff, struct group function,
                          const struct event_diff *guide);

#endif
