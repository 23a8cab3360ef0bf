/* Lines a profile's table up, for a terminal or as Markdown. */
#include "listing.h"

#include <pmc_impl/format/cells.h>

enum {
    SHARE,
    COUNT,
    USE = COUNT + 1 + PMC_MAX_EVENTS, /* the further events stand before it */
    FIGURES,
    WIDEST_WHERE = 36,
    NARROWEST_WHAT = 20
};

struct widths {
    size_t figures[FIGURES]; /* 0 leaves one out */
    size_t where, all;
};

void listing_add(struct listing *listing, struct listing_row row)
{
    *APPEND(listing->rows, listing->count) = row;
}

bool is_negligible(const struct listing *listing, uint64_t count)
{
    return count == 0 || (double)count < 0.0005 * (double)listing->total;
}

static bool has_figure(const struct listing *listing, unsigned column)
{
    if (column == USE)
        return listing->shows_use;
    return column <= COUNT || listing->further_events >> (column - COUNT - 1) & 1;
}

static unsigned event_in(const struct listing *listing, unsigned column)
{
    return column == COUNT ? listing->event : column - COUNT - 1;
}

static void put_percentage(struct pmci_sink *sink, uint64_t part, uint64_t whole, unsigned places)
{
    pmci_put_decimal(sink, 100 * (double)part / (double)whole, places);
    pmci_put(sink, "%");
}

static void put_heading(struct pmci_sink *sink, const struct listing *listing, unsigned column)
{
    const struct pmci_report_event *events = listing->results->report.events;

    if (column == SHARE || column == USE)
        pmci_put(sink, column == SHARE ? "share" : "used");
    else if (listing->further_events)
        pmci_put_text(sink, events[event_in(listing, column)].name, listing->escape);
    else
        pmci_put(sink, events[listing->event].is_time ? "time" : "count");
}

/* With no row, its heading. */
static void put_figure(struct pmci_sink *sink, const struct listing *listing,
                       const struct listing_row *row, unsigned column)
{
    const struct pmci_report_event *events = listing->results->report.events;

    if (!row)
        put_heading(sink, listing, column);
    else if (column == SHARE && !is_negligible(listing, row->count))
        put_percentage(sink, row->count, listing->total, 1);
    else if (column == USE && row->fetched)
        put_percentage(sink, row->used, row->fetched, 0);
    else if (column == COUNT && row->count)
        pmci_put_count(sink, &events[listing->event], row->count);
    else if (column > COUNT && column < USE && row->counts &&
             row->counts[event_in(listing, column)])
        pmci_put_count(sink, &events[event_in(listing, column)],
                       row->counts[event_in(listing, column)]);
}

static size_t figure_width(const struct listing *listing, const struct listing_row *row,
                           unsigned column)
{
    struct pmci_sink measurer;

    pmci_sink_init(&measurer, NULL, -1);
    put_figure(&measurer, listing, row, column);
    return measurer.columns;
}

static size_t text_width(const char *text)
{
    struct pmci_sink measurer;

    pmci_sink_init(&measurer, NULL, -1);
    pmci_put_text(&measurer, text, PMCI_FOR_TERMINAL);
    return measurer.columns;
}

static struct widths measure(const struct pmci_sink *sink, const struct listing *listing)
{
    const struct listing_row *end = listing->rows + listing->count;
    bool is_cut = !listing->options.shows_full_names;
    struct widths widths = {.all = is_cut ? pmci_table_width(sink) : SIZE_MAX};

    for (unsigned column = 0; column < FIGURES; column++) {
        size_t *width = &widths.figures[column];

        *width = has_figure(listing, column) ? figure_width(listing, NULL, column) : 0;
        for (const struct listing_row *row = listing->rows; *width && row < end; row++)
            *width = pmci_max(*width, figure_width(listing, row, column));
    }
    for (const struct listing_row *row = listing->rows; row < end; row++) {
        if (row->where && row->where[0])
            widths.where = pmci_max(widths.where, 2 * row->depth + text_width(row->where));
    }
    if (is_cut)
        widths.where = pmci_min(widths.where, pmci_min(WIDEST_WHERE, widths.all / 3));
    return widths;
}

static void put_start_of(struct pmci_sink *sink, const char *text, size_t width)
{
    size_t start = sink->columns;
    bool fits = text_width(text) <= width;

    while (*text && (fits || sink->columns - start + strlen("\\xff...") <= width))
        text = pmci_put_character(sink, text, PMCI_FOR_TERMINAL);
    pmci_put(sink, *text ? "..." : "");
}

static void put_texts(struct pmci_sink *sink, const struct listing_row *row,
                      const struct widths *widths, size_t line_start)
{
    size_t start = sink->columns;
    size_t indent = 2 * (size_t)row->depth;
    size_t room = SIZE_MAX;

    pmci_put_spaces(sink, indent);
    if (row->where && widths->where > 0) {
        pmci_put_shortened(sink, row->where, widths->where - indent, PMCI_FOR_TERMINAL);
        if (row->what[0])
            pmci_put_spaces(sink, pmci_at_least_zero(start + widths->where - sink->columns) + 2);
    }
    if (widths->all != SIZE_MAX && row->if_too_long != CUT_NOTHING)
        room =
            pmci_max(pmci_at_least_zero(line_start + widths->all - sink->columns), NARROWEST_WHAT);
    if (row->if_too_long == CUT_END)
        put_start_of(sink, row->what, room);
    else
        pmci_put_shortened(sink, row->what, room, PMCI_FOR_TERMINAL);
    if (row->aside && text_width(row->what) + text_width(row->aside) <= room)
        pmci_put_text(sink, row->aside, PMCI_FOR_TERMINAL);
}

static void put_line(struct pmci_sink *sink, const struct listing *listing,
                     const struct listing_row *row, const struct widths *widths)
{
    size_t start = sink->columns;

    for (unsigned column = 0; column < FIGURES; column++) {
        if (widths->figures[column] == 0)
            continue;
        pmci_put_spaces(sink, widths->figures[column] - figure_width(listing, row, column));
        put_figure(sink, listing, row, column);
        pmci_put(sink, "  ");
    }
    put_texts(sink, row ? row : &(struct listing_row){.what = listing->heading}, widths, start);
    pmci_put(sink, "\n");
}

static void put_markdown_line(struct pmci_sink *sink, const struct listing *listing,
                              const struct listing_row *row)
{
    const char *what = row ? row->what : listing->heading;

    for (unsigned column = 0; column < FIGURES; column++) {
        pmci_put(sink, has_figure(listing, column) ? "| " : "");
        if (has_figure(listing, column))
            put_figure(sink, listing, row, column);
        pmci_put(sink, has_figure(listing, column) ? " " : "");
    }
    pmci_put(sink, "| ");
    for (unsigned i = 0; row && i < row->depth; i++)
        pmci_put(sink, "&emsp;");
    if (row && row->where && row->where[0]) {
        pmci_put_text(sink, row->where, PMCI_FOR_MARKDOWN);
        pmci_put(sink, "&emsp;");
    }
    for (; *what == ' '; what++)
        pmci_put(sink, "&nbsp;");
    pmci_put_text(sink, what, PMCI_FOR_MARKDOWN);
    pmci_put_text(sink, row && row->aside ? row->aside : "", PMCI_FOR_MARKDOWN);
    pmci_put(sink, " |\n");
}

static void put_title(struct pmci_sink *sink, const struct listing *listing)
{
    const struct pmci_report_event *event = &listing->results->report.events[listing->event];
    bool is_markdown = listing->escape == PMCI_FOR_MARKDOWN;
    bool is_bold = listing->results->report.colour && !is_markdown;

    pmci_put(sink, is_markdown ? "\n#### " : is_bold ? "\n\033[1m" : "\n");
    pmci_put_text(sink, event->name, listing->escape);
    pmci_put(sink, pmci_is_simulated(event) ? " (simulated)" : "");
    pmci_put(sink, is_markdown ? "\n\n" : is_bold ? "\033[0m\n" : "\n");
}

static void put_markdown(struct pmci_sink *sink, const struct listing *listing)
{
    put_markdown_line(sink, listing, NULL);
    for (unsigned column = 0; column < FIGURES; column++)
        pmci_put(sink, has_figure(listing, column) ? "|--:" : "");
    pmci_put(sink, "|---|\n");
    for (size_t i = 0; i < listing->count; i++)
        put_markdown_line(sink, listing, &listing->rows[i]);
}

static void put_for_terminal(struct pmci_sink *sink, const struct listing *listing)
{
    struct widths widths = measure(sink, listing);

    put_line(sink, listing, NULL, &widths);
    for (size_t i = 0; i < listing->count; i++)
        put_line(sink, listing, &listing->rows[i], &widths);
}

void listing_put(struct pmci_sink *sink, struct listing *listing)
{
    if (listing->count == 0)
        return;
    put_title(sink, listing);
    if (listing->escape == PMCI_FOR_MARKDOWN)
        put_markdown(sink, listing);
    else
        put_for_terminal(sink, listing);
    free(listing->rows);
    listing->rows = NULL;
    listing->count = 0;
}
