/* Reads a large JSON document in pieces. Jansson's tree of a text takes some twenty times its size,
 * so the long lists of an object are left out of it, and their items are then loaded one by one. */
#ifndef RESULTS_OUTLINE_H
#define RESULTS_OUTLINE_H

#include "../cli.h"

#include <jansson.h>

enum {
    MOST_LONG_LISTS = 5
};

/* The keys of an object's long lists, each with the shape of its items, which may be NULL. */
struct shape {
    struct {
        const char *key;
        const struct shape *items;
    } lists[MOST_LONG_LISTS];
};

/* A document's text, and the first mistake that was found in it. */
struct json_text {
    const char *start, *end;
    const char *mistake; /* NULL if there is none */
    size_t mistake_line;
};

/* The items of a long list that are still to be loaded. */
struct long_list {
    struct json_text *text;
    const char *next, *end; /* between its brackets */
    const struct shape *items;
    const char *key;
    bool has_begun;
};

struct outline {
    json_t *json; /* in which the long lists are empty */
    struct long_list lists[MOST_LONG_LISTS];
    size_t list_count;
};

/* Both return false if the text has a mistake, and the second also after the last item. The caller
 * frees the outline's `json`. */
bool outline_document(struct json_text *text, const struct shape *shape, struct outline *outline);
bool outline_next(struct long_list *list, struct outline *item);

/* It is empty if there is no such list. */
struct long_list outline_list(const struct outline *outline, const char *key);

#endif
