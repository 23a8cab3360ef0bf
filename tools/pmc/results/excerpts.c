/* The source that a page holds. A page is sent to others, and a profile may come from others, so it
 * gets only the lines around those with counts, and only of files that are as the profile says. */
#include "writers.h"

#include <pmc_impl/format/write_json.h>

enum {
    CONTEXT = 3, /* lines on each side */
    ROOM = 2 << 20,
    BYTES_AROUND_LINE = 12,
    LONGEST_LINE = 300
};

struct excerpt {
    const struct source_text *source;
    bool *is_taken; /* by line, from 0; NULL if no text may be shown */
};

struct excerpts {
    struct numbering paths;
    struct excerpt *list; /* in the order of those */
    size_t count, bytes;
};

void put_cut_string(struct pmci_sink *sink, const char *text, size_t longest)
{
    const char *at = text;

    pmci_put(sink, "\"");
    while (*at && (size_t)(at - text) < longest)
        at = pmci_put_character(sink, at, PMCI_FOR_JSON);
    pmci_put(sink, *at ? "\\u2026\"" : "\"");
}

static struct excerpt *excerpt_of(struct excerpts *excerpts, const struct source_text *source)
{
    size_t index = number_of_text(&excerpts->paths, source->path);
    bool is_as_recorded = source->state == SOURCE_SAME || source->state == SOURCE_NEWER;

    if (index == excerpts->count)
        *APPEND(excerpts->list, excerpts->count) =
            (struct excerpt){source, is_as_recorded ? NEW(bool, source->lines.count) : NULL};
    return &excerpts->list[index];
}

static void take_around(struct excerpts *excerpts, struct excerpt *excerpt, unsigned long number)
{
    const struct texts *lines = &excerpt->source->lines;

    if (!excerpt->is_taken || number == 0 || number > lines->count || excerpts->bytes >= ROOM)
        return;
    for (size_t i = number > CONTEXT ? number - 1 - CONTEXT : 0;
         i < number + CONTEXT && i < lines->count; i++) {
        if (!excerpt->is_taken[i])
            excerpts->bytes += strnlen(lines->list[i], LONGEST_LINE) + BYTES_AROUND_LINE;
        excerpt->is_taken[i] = true;
    }
}

static void put_excerpt(struct pmci_sink *sink, const struct excerpt *excerpt)
{
    const struct source_text *source = excerpt->source;
    size_t written = 0;

    pmci_json_text(sink, "{", "path", source->path);
    pmci_json_text(sink, ", ", "doubt", source_doubt(source));
    pmci_put(sink, ", \"lines\": [");
    for (size_t i = 0; excerpt->is_taken && i < source->lines.count; i++) {
        if (!excerpt->is_taken[i])
            continue;
        pmci_put(sink, written++ ? ",\n[" : "\n[");
        pmci_put_number(sink, i + 1);
        pmci_put(sink, ", ");
        put_cut_string(sink, text_of_line(source, i + 1), LONGEST_LINE);
        pmci_put(sink, "]");
    }
    pmci_put(sink, "]}");
}

void put_excerpts(struct pmci_sink *sink, const struct results *results, const struct texts *lines)
{
    struct excerpts excerpts = {0};

    for (size_t i = 0; i < lines->count; i++) {
        const struct source_text *source = source_of(results, lines->list[i]);
        unsigned long number;

        if (source && split_line(lines->list[i], &number))
            take_around(&excerpts, excerpt_of(&excerpts, source), number);
    }
    pmci_put(sink, "[");
    for (size_t i = 0; i < excerpts.count; i++) {
        pmci_json_item(sink, i, 0);
        put_excerpt(sink, &excerpts.list[i]);
        free(excerpts.list[i].is_taken);
    }
    pmci_put(sink, "]");
    free(excerpts.list);
}
