/* Reads the Pmc-* lines of commit messages, and carries out the renames among them. */
#include "commits.h"

#include <strings.h>

#define ARROW " -> "

static enum trailer_kind kind_named(const char *key)
{
    static const char *const keys[] = {"Pmc-Accept", "Pmc-Rename", "Pmc-New"};
    enum trailer_kind kind = 0;

    while (kind < TRAILER_MISTAKE && strcasecmp(key, keys[kind]) != 0)
        kind++;
    return kind;
}

static bool split_rename(struct trailer *trailer)
{
    char *names = checked(strdup(trailer->value));
    char *arrow = strstr(names, ARROW);

    if (!arrow)
        return false;
    *arrow = '\0';
    trailer->old_name = pmci_trim(names);
    trailer->new_name = pmci_trim(arrow + strlen(ARROW));
    return true;
}

static void take_line(struct trailers *trailers, char *line, const struct commit *commit)
{
    char *colon = line + strcspn(line, ": ");
    struct trailer trailer = {0};

    if (strncasecmp(line, "Pmc-", strlen("Pmc-")) != 0 || *colon != ':')
        return;
    trailer.source = text_of("\"%s\" in commit %s", pmci_trim(line), commit->short_id);
    *colon = '\0';
    trailer.kind = kind_named(line);
    trailer.value = pmci_trim(colon + 1);
    if (!trailer.value[0] || (trailer.kind == TRAILER_RENAME && !split_rename(&trailer)))
        trailer.kind = TRAILER_MISTAKE;
    *APPEND(trailers->list, trailers->count) = trailer;
}

/* Any line counts, as squashing commits moves their trailers out of the last paragraph. */
struct trailers trailers_of(struct commits commits)
{
    struct trailers trailers = {0};

    for (size_t i = 0; i < commits.count; i++) {
        char *rest = checked(strdup(commits.list[i].message));

        for (char *line; (line = strsep(&rest, "\n"));)
            take_line(&trailers, line, &commits.list[i]);
    }
    return trailers;
}

/* `from` stays behind with no figures, so nothing judges it. */
static void move_region(struct region *from, struct region *to)
{
    const char *name = to->name;

    *to = *from;
    to->name = name;
    for (size_t i = 0; i < to->child_count; i++)
        to->children[i]->parent = to;
    *from = (struct region){.name = from->name, .parent = from->parent};
}

static bool is_vacant(const struct region *region)
{
    return !region || (!region->values && region->child_count == 0);
}

/* A family of benchmarks, such as sum/8 and sum/64, goes by the part before a slash. */
static const char *renamed(const char *name, const struct trailer *rename)
{
    size_t length = strlen(rename->old_name);

    if (strncmp(name, rename->old_name, length) != 0 || (name[length] && name[length] != '/'))
        return NULL;
    return text_of("%s%s", rename->new_name, name + length);
}

/* The trailer may give names, or whole paths. NULL if it is not about this region. */
static const char *new_name_of(const struct region *region, const struct trailer *rename)
{
    const char *name = renamed(region->name, rename);
    const char *old_path = region_path(region);
    size_t above = strlen(old_path) - strlen(region->name);
    const char *path = renamed(old_path, rename);

    if (name || !path || strncmp(path, old_path, above) != 0)
        return name;
    return path + above;
}

static void rename_below(struct region *parent, struct trailer *rename)
{
    size_t count = parent->child_count;

    for (size_t i = 0; i < count; i++) {
        struct region *region = parent->children[i];
        const char *name = new_name_of(region, rename);

        rename_below(region, rename);
        if (!name || is_vacant(region) || region_is_process(region) ||
            !is_vacant(region_find(parent, name)))
            continue;
        move_region(region, region_child(parent, name));
        rename->is_used = true;
    }
}

void rename_regions(struct results *old, struct trailers *trailers)
{
    for (size_t i = 0; i < trailers->count; i++) {
        if (trailers->list[i].kind == TRAILER_RENAME)
            rename_below(old->root, &trailers->list[i]);
    }
}

const char *former_program(const char *program, struct trailers *trailers)
{
    for (size_t i = trailers->count; i-- > 0;) {
        struct trailer *trailer = &trailers->list[i];

        if (trailer->kind == TRAILER_RENAME && strcmp(trailer->new_name, program) == 0) {
            program = trailer->old_name;
            trailer->is_used = true;
        }
    }
    return program;
}

/* The program may follow a wrapper or an interpreter. */
struct trailer *declared_new(char *const *command, struct trailers *trailers)
{
    for (size_t i = 0; i < trailers->count; i++) {
        struct trailer *trailer = &trailers->list[i];

        for (char *const *word = command; trailer->kind == TRAILER_NEW && *word; word++) {
            if (strcmp(basename(trailer->value), basename(*word)) == 0)
                return trailer;
        }
    }
    return NULL;
}

void remark_on_trailers(struct verdict *verdict, const struct trailers *trailers)
{
    for (size_t i = 0; i < trailers->count; i++) {
        const struct trailer *trailer = &trailers->list[i];

        if (trailer->kind == TRAILER_MISTAKE)
            texts_add(&verdict->cautions,
                      text_of("%s is ignored; write Pmc-Accept: GLOB or RULE, Pmc-Rename: "
                              "OLD" ARROW "NEW, or Pmc-New: PROGRAM",
                              trailer->source));
        else if (!trailer->is_used)
            texts_add(&verdict->notes, text_of("%s changes nothing here", trailer->source));
        else if (trailer->kind == TRAILER_RENAME)
            texts_add(&verdict->cautions,
                      text_of("%s is compared with the old %s, by %s", trailer->new_name,
                              trailer->old_name, trailer->source));
    }
}
