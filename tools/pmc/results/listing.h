/* A profile's table for people: figures first, and then what they are of. */
#ifndef RESULTS_LISTING_H
#define RESULTS_LISTING_H

#include "writers.h"

struct listing_row {
    uint64_t count;         /* of the listing's event; 0 leaves the figures blank */
    const uint64_t *counts; /* by event, if the listing has further ones; or NULL */
    uint64_t fetched, used;
    unsigned depth;
    const char *where; /* NULL lets `what` start in its column */
    const char *what;
    const char *aside; /* follows `what` if there is room; may be NULL */
    enum {
        CUT_MIDDLE,
        CUT_END,
        CUT_NOTHING
    } if_too_long;
};

struct listing {
    const struct results *results;
    struct view_options options;
    enum pmci_escape escape;
    unsigned event;
    uint32_t further_events; /* a bit for each */
    bool shows_use;
    const char *heading; /* of the texts */
    uint64_t total;      /* of the event, in the regions that are shown */
    struct listing_row *rows;
    size_t count;
};

/* Places that are added up, which lie next to each other. */
struct group {
    struct place **places;
    size_t size;
    uint64_t count, fetched, used;
};

struct groups {
    struct group *list;
    size_t count;
};

typedef int place_comparison(const void *first, const void *second, void *listing);

/* ---- listing.c ---- */

void listing_add(struct listing *listing, struct listing_row row);

/* Writes nothing if it has no rows, and leaves it empty. */
void listing_put(struct pmci_sink *sink, struct listing *listing);

/* Whether its share rounds to 0.0%. */
bool is_negligible(const struct listing *listing, uint64_t count);

/* ---- groups.c ---- */

/* The places of all the regions that are shown. The caller frees their list. */
struct group all_places(const struct listing *listing);
struct group group_of(const struct listing *listing, struct place **places, size_t size);

/* Into those that are alike and have a count, the greatest first. The caller frees the list. */
struct groups group_split(const struct listing *listing, struct group whole,
                          place_comparison *compare);

/* Adds the first `top` groups that are not negligible, and a row for the rest. */
void add_groups(struct listing *listing, struct groups groups, size_t top, unsigned depth,
                void (*add)(struct listing *listing, struct group group));
size_t usual_top(const struct listing *listing);
struct listing_row row_of_group(struct group group, unsigned depth);

/* The program's own, if the place has those and the options do not ask for the innermost. */
const char *function_shown(const struct listing *listing, const struct place *place);
const char *line_shown(const struct listing *listing, const struct place *place);
int by_line_shown(const void *first, const void *second, void *listing);

/* Short, unless the options ask for whole ones. A line may be NULL, and then gives "". */
const char *name_to_show(const struct listing *listing, const char *name);
const char *line_to_show(const struct listing *listing, const char *line);

/* ---- hotspots.c, data_listing.c and annotation.c ---- */

void list_hotspots(struct listing *listing);
void list_data(struct listing *listing);
void list_source(struct listing *listing);

#endif
