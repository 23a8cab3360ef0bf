/* The data that a profile's events fell on: where each came from, and the lines that touch it. */
#include "listing.h"

enum {
    TOP_LINES = 3,
    NOTABLE_PART = 20, /* the loader and the allocator have less, and their lines are of no use */
    FARTHEST_CARET = 50
};

static int by_datum(const void *first, const void *second, void *listing)
{
    (void)listing;
    return text_order((*(struct place *const *)first)->data,
                      (*(struct place *const *)second)->data);
}

static const char *size_text(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;

    for (; size >= 1024 && unit + 1 < PMCI_LENGTH(units); unit++)
        size /= 1024;
    return interned(text_of("%.*f %s", unit > 0 && size < 99.95, size, units[unit]));
}

static const char *blocks_text(uint64_t blocks)
{
    struct pmci_sink sink;

    pmci_sink_init(&sink, NULL, -1);
    pmci_put_grouped(&sink, blocks, ',');
    return interned(text_of("%.*s block%s", (int)sink.used, sink.buffer, blocks == 1 ? "" : "s"));
}

static const char *title_of(const struct listing *listing, const struct datum *datum)
{
    const char *name = name_to_show(listing, datum->name);

    if (datum->kind == DATUM_GLOBAL && (datum->line || !datum->object))
        return text_of("global %s, %s", name, size_text(datum->bytes));
    if (datum->kind == DATUM_GLOBAL)
        return text_of("global %s, %s  [%s]", name, size_text(datum->bytes), datum->object);
    if (datum->kind > DATUM_MAPPED)
        return datum->name;
    return text_of("%s, %s in %s, from %s", datum->kind == DATUM_HEAP ? "heap" : "mapped memory",
                   size_text(datum->bytes), blocks_text(datum->blocks), name);
}

/* NULL unless the file is as it was recorded. */
static const char *source_at(const struct listing *listing, const char *line)
{
    const struct source_text *source = source_of(listing->results, line);
    unsigned long number;

    split_line(line, &number);
    return source && source->state <= SOURCE_NEWER ? text_of_line(source, number) : NULL;
}

/* The line's source if that can be had, and else the function's name. */
static void add_line(struct listing *listing, struct listing_row row, const char *line,
                     const char *function)
{
    const char *text = source_at(listing, line);

    row.if_too_long = text ? CUT_END : CUT_MIDDLE;
    row.what = text ? text + strspn(text, " ") : name_to_show(listing, function);
    listing_add(listing, row);
}

static bool shares_its_line(const struct results *results, const struct datum *datum)
{
    for (size_t i = 0; i < results->datum_count; i++) {
        const struct datum *other = results->data[i];

        if (other->column != datum->column && text_order(other->line, datum->line) == 0)
            return true;
    }
    return false;
}

/* Compilers count columns in bytes. */
static void add_caret(struct listing *listing, const struct datum *datum)
{
    const char *text = source_at(listing, datum->line);
    const char *raw;
    unsigned long number;
    size_t indent;

    if (!text || listing->escape == PMCI_FOR_MARKDOWN)
        return;
    split_line(datum->line, &number);
    raw = source_of(listing->results, datum->line)->lines.list[number - 1];
    indent = strspn(raw, " \t");
    if (datum->column - indent - 1 < FARTHEST_CARET)
        listing_add(listing,
                    (struct listing_row){
                        .where = "", .what = text_of("%*s", (int)(datum->column - indent), "^")});
}

static void add_origin(struct listing *listing, const struct datum *datum)
{
    bool has_column = datum->column && shares_its_line(listing->results, datum);
    struct listing_row row = {.depth = 1};
    const char *callers = datum->callers;
    const char *lines = datum->caller_lines;

    if (datum->line) {
        row.where = text_of("%s at %s%s", datum->kind == DATUM_GLOBAL ? "defined" : "allocated",
                            line_to_show(listing, datum->line),
                            has_column ? interned(text_of(":%u", datum->column)) : "");
        add_line(listing, row, datum->line, datum->name);
    }
    if (datum->line && has_column)
        add_caret(listing, datum);
    while (callers) {
        const char *function = take_last(&callers);
        const char *line = take_last(&lines);

        row.where = text_of("called from %s", line_to_show(listing, line));
        add_line(listing, row, line, function ? function : "");
    }
}

static void add_toucher(struct listing *listing, struct group group)
{
    const char *line = line_shown(listing, group.places[0]);
    struct listing_row row = row_of_group(group, 1);

    row.where = line_to_show(listing, line);
    add_line(listing, row, line, function_shown(listing, group.places[0]));
}

static void add_datum(struct listing *listing, struct group group)
{
    const struct datum *datum = datum_of(listing->results, group.places[0]);
    struct listing_row row = row_of_group(group, 0);

    row.what = datum ? title_of(listing, datum) : "no data: fetches of code, or pmc's own work";
    listing_add(listing, row);
    if (!datum || (datum->kind == DATUM_OTHER && group.count < listing->total / NOTABLE_PART))
        return;
    add_origin(listing, datum);
    add_groups(listing, group_split(listing, group, by_line_shown),
               listing->options.top ? listing->options.top : TOP_LINES, 1, add_toucher);
}

void list_data(struct listing *listing)
{
    struct group all = all_places(listing);
    struct groups data = group_split(listing, all, by_datum);

    listing->heading = "data, and the lines that touch it";
    listing->shows_use = listing->results->sampling[listing->event].has_fetches;
    if (data.count == 1 && !data.list[0].places[0]->data) { /* the event is not about data */
        free(data.list);
        listing->options.grouping = GROUP_BY_LINE;
        list_hotspots(listing);
    } else {
        add_groups(listing, data, usual_top(listing), 0, add_datum);
    }
    free(all.places);
}
