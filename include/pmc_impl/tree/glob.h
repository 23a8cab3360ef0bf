/* The globs of PMC_REGIONS: *, ?, [a-z], [!a-z] and \ within a name; / between names; and ** for
 * any number of names. fnmatch() follows the locale, and is not safe in a signal handler. */
#ifndef PMCI_TREE_GLOB_H
#define PMCI_TREE_GLOB_H

#include "../sys/syscalls.h"

#define PMCI_MAX_GLOBS 256
#define PMCI_MAX_GLOB_TEXT 8191

struct pmci_globs {
    char text[PMCI_MAX_GLOB_TEXT + 1];
    const char *list[PMCI_MAX_GLOBS];
    unsigned char matched[PMCI_MAX_GLOBS];
    unsigned size;
};

/* A region's path, from its own name upwards, in any kind of tree. */
struct pmci_glob_path {
    const char *name; /* NULL once the top has been passed */
    const void *parent;
    /* Returns the name of `*parent`, or NULL for the root, and moves `*parent` up. */
    const char *(*up)(const void **parent);
};

static void pmci_glob_path_up(struct pmci_glob_path *path)
{
    path->name = path->parent ? path->up(&path->parent) : NULL;
}

/* Steps over a character, a \ with what it quotes, or a whole [class]. */
static const char *pmci_glob_step(const char *glob)
{
    const char *close = glob[0] == '[' && glob[1] ? strchr(glob + 2, ']') : NULL;

    if (close)
        return close + 1;
    return glob + (glob[0] == '\\' && glob[1] ? 2 : 1);
}

static int pmci_glob_class_has(const char *first, const char *end, unsigned char c)
{
    int negated = *first == '!' || *first == '^';

    for (const char *at = first + negated; at < end; at++) {
        unsigned char low = (unsigned char)*at;

        if (at + 2 < end && at[1] == '-')
            at += 2;
        if (c >= low && c <= (unsigned char)*at)
            return !negated;
    }
    return negated;
}

/* Returns the rest of the name after one item of the glob, or NULL if they differ. */
static const char *pmci_glob_match_item(const char *item, const char *name)
{
    const char *last = pmci_glob_step(item) - 1;
    int is_class = *item == '[' && last > item;

    if (*item != '?' && !is_class)
        return *last == *name ? name + 1 : NULL;
    if (is_class && !pmci_glob_class_has(item + 1, last, (unsigned char)*name))
        return NULL;
    do
        name++;
    while ((*name & 0xc0) == 0x80); /* the rest of a UTF-8 character */
    return name;
}

/* Only the latest star is ever tried again, so the time is at worst the product of the lengths. */
static int pmci_glob_match_name(const char *glob, const char *end, const char *name)
{
    const char *after_star = NULL;
    const char *resume = NULL;

    while (*name) {
        const char *rest = glob < end ? pmci_glob_match_item(glob, name) : NULL;

        if (glob < end && *glob == '*') {
            after_star = ++glob;
            resume = name;
        } else if (rest) {
            glob = pmci_glob_step(glob);
            name = rest;
        } else if (after_star) {
            glob = after_star;
            name = ++resume;
        } else {
            return 0;
        }
    }
    while (glob < end && *glob == '*')
        glob++;
    return glob >= end;
}

/* The start of the last /-separated part of [glob, end). */
static const char *pmci_glob_last_part(const char *glob, const char *end)
{
    const char *part = glob;

    for (const char *at = glob; at < end; at = pmci_glob_step(at)) {
        if (*at == '/')
            part = at + 1;
    }
    return part;
}

/* The same search over names, from the leaf upwards. `end` is NULL once the glob is used up. */
static int pmci_glob_match_path(const char *glob, struct pmci_glob_path path)
{
    const char *end = glob + strlen(glob);
    const char *after_stars = NULL;
    struct pmci_glob_path resume = {NULL, NULL, NULL};

    while (end || path.name) {
        const char *part = end ? pmci_glob_last_part(glob, end) : glob;
        const char *next = part == glob ? NULL : part - 1;

        if (end && end - part == 2 && part[0] == '*' && part[1] == '*') {
            after_stars = end = next;
            resume = path;
        } else if (end && path.name && pmci_glob_match_name(part, end, path.name)) {
            end = next;
            pmci_glob_path_up(&path);
        } else if (resume.name) {
            end = after_stars;
            pmci_glob_path_up(&resume);
            path = resume;
        } else {
            return 0;
        }
    }
    return 1;
}

static int pmci_glob_match(const char *glob, struct pmci_glob_path path)
{
    const char *end = glob + strlen(glob);

    if (pmci_glob_last_part(glob, end) == glob)
        return pmci_glob_match_name(glob, end, path.name);
    return pmci_glob_match_path(glob + (glob[0] == '/'), path);
}

/* Ends the glob that starts at `glob`, less its trailing spaces. Returns the rest of the list. */
static char *pmci_glob_cut(char *glob)
{
    char *at = glob;
    char *end = glob;
    char *rest;

    while (*at && *at != ',') {
        int is_space = pmci_is_space(*at);

        at += pmci_glob_step(at) - at;
        if (!is_space)
            end = at;
    }
    rest = *at ? at + 1 : at;
    *end = '\0';
    return rest;
}

/* Returns -E2BIG, and then selects everything, if the list is over the limits. */
static int pmci_globs_parse(struct pmci_globs *globs, const char *list)
{
    char *rest = globs->text;

    globs->size = 0;
    if (strlen(list) > PMCI_MAX_GLOB_TEXT)
        return -E2BIG;
    memcpy(globs->text, list, strlen(list) + 1);
    while (*rest) {
        if (pmci_is_space(*rest) || *rest == ',') {
            rest++;
        } else if (globs->size == PMCI_MAX_GLOBS) {
            globs->size = 0;
            return -E2BIG;
        } else {
            globs->list[globs->size++] = rest;
            rest = pmci_glob_cut(rest);
        }
    }
    return 0;
}

/* Whether any glob matches, or there is none. Notes each that does. */
static int pmci_globs_select(struct pmci_globs *globs, struct pmci_glob_path path)
{
    int selected = globs->size == 0;

    for (unsigned i = 0; i < globs->size; i++) {
        if (pmci_glob_match(globs->list[i], path)) {
            PMCI_PUBLISH(globs->matched[i], 1);
            selected = 1;
        }
    }
    return selected;
}

#endif
