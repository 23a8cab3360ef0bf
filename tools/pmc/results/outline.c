/* Finds where an object's long lists are, by their brackets alone. Jansson still reads and checks
 * every byte, but for the commas between their items. */
#include "outline.h"

#include <string.h>

static const char *after_spaces(const char *at, const char *end)
{
    while (at < end && *at && strchr(" \t\r\n", *at))
        at++;
    return at;
}

/* The closing quote of the string at `at`, or `end`. */
static const char *string_end(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at;
}

/* The bracket that closes the one at `at`, or `end`. */
static const char *closing_bracket(const char *at, const char *end)
{
    for (size_t depth = 0; at < end; at += at < end) {
        if (*at == '"')
            at = string_end(at, end);
        else if (*at == '[' || *at == '{')
            depth++;
        else if ((*at == ']' || *at == '}') && --depth == 0)
            break;
    }
    return at;
}

/* `key` is the text of the string before the list. */
static void add_if_long(struct outline *outline, const struct shape *shape, const char *key,
                        struct long_list list)
{
    json_t *name =
        json_loadb(key, (size_t)(list.next - key), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);

    for (size_t i = 0; name && i < MOST_LONG_LISTS && shape->lists[i].key; i++) {
        list.key = shape->lists[i].key;
        list.items = shape->lists[i].items;
        if (strcmp(list.key, json_string_value(name)) == 0 && outline->list_count < MOST_LONG_LISTS)
            outline->lists[outline->list_count++] = list;
    }
    json_decref(name);
}

static void find_lists(struct outline *outline, struct json_text *text, const char *at,
                       const struct shape *shape)
{
    const char *key = NULL;

    for (at++; at < text->end && *at != '}'; at += at < text->end) {
        const char *start = at;

        if (*at == '"') {
            key = at;
            at = string_end(at, text->end);
        } else if (*at == '[' || *at == '{') {
            at = closing_bracket(at, text->end);
        }
        if (*start == '[' && key)
            add_if_long(outline, shape, key,
                        (struct long_list){.text = text, .next = start + 1, .end = at});
    }
}

static void note_mistake(struct json_text *text, const char *at, const char *mistake)
{
    if (text->mistake)
        return;
    text->mistake = interned_copy(mistake);
    text->mistake_line = 1;
    for (const char *c = text->start; c < at && c < text->end; c++)
        text->mistake_line += *c == '\n';
}

static void check_items(struct long_list list)
{
    for (struct outline item; outline_next(&list, &item); json_decref(item.json)) {
        for (size_t i = 0; i < item.list_count; i++)
            check_items(item.lists[i]);
    }
}

/* A stray quote or bracket within a list misleads the search for its end. So the lists before a
 * mistake are read first, as they may hold its cause. `at` leaves their lengths out. */
static void trace_mistake(const struct outline *outline, struct json_text *text, const char *at,
                          const char *mistake)
{
    for (size_t i = 0; i < outline->list_count && outline->lists[i].next <= at; i++) {
        check_items(outline->lists[i]);
        at += outline->lists[i].end - outline->lists[i].next;
    }
    note_mistake(text, at, mistake);
}

/* What Jansson is given: the text up to `end`, less the items of the outline's lists. */
struct feed {
    const struct outline *outline;
    const char *at, *end;
    size_t list;
};

static size_t feed_text(void *buffer, size_t size, void *argument)
{
    struct feed *feed = argument;
    const struct long_list *lists = feed->outline->lists;
    size_t count = feed->outline->list_count;
    size_t left;

    if (feed->list < count && feed->at == lists[feed->list].next)
        feed->at = lists[feed->list++].end;
    left = (size_t)((feed->list < count ? lists[feed->list].next : feed->end) - feed->at);
    size = left < size ? left : size;
    memcpy(buffer, feed->at, size);
    feed->at += size;
    return size;
}

/* Returns what follows the value at `at`, or NULL after a mistake. */
static const char *load_value(struct outline *outline, struct json_text *text, const char *at,
                              const struct shape *shape, size_t flags)
{
    struct feed feed = {outline, at, text->end, 0};
    json_error_t error;

    *outline = (struct outline){0};
    if (shape && at < text->end && *at == '{')
        find_lists(outline, text, at, shape);
    outline->json = json_load_callback(feed_text, &feed, JSON_REJECT_DUPLICATES | flags, &error);
    at += (unsigned)error.position;
    if (!outline->json) {
        trace_mistake(outline, text, at, error.text);
        return NULL;
    }
    for (size_t i = 0; i < outline->list_count; i++)
        at += outline->lists[i].end - outline->lists[i].next;
    return at;
}

bool outline_document(struct json_text *text, const struct shape *shape, struct outline *outline)
{
    return load_value(outline, text, after_spaces(text->start, text->end), shape, 0);
}

bool outline_next(struct long_list *list, struct outline *item)
{
    const char *at = after_spaces(list->next, list->end);

    if (at >= list->end || list->text->mistake)
        return false;
    if (list->has_begun && *at++ != ',') {
        note_mistake(list->text, at - 1, "',' or ']' expected");
        return false;
    }
    list->has_begun = true;
    list->next = load_value(item, list->text, after_spaces(at, list->end), list->items,
                            JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK);
    return list->next;
}

struct long_list outline_list(const struct outline *outline, const char *key)
{
    for (size_t i = 0; i < outline->list_count; i++) {
        if (strcmp(outline->lists[i].key, key) == 0)
            return outline->lists[i];
    }
    return (struct long_list){0};
}
