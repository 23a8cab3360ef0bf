/* How wide a table may be, and text that is shortened or wrapped to fit. */
#ifndef PMCI_FORMAT_WIDTH_H
#define PMCI_FORMAT_WIDTH_H

#include "../sys/text.h"

/* Stands for no limit, and can still be added to or taken a percentage of. */
#define PMCI_ANY_WIDTH (SIZE_MAX / 256)

enum {
    PMCI_USUAL_WIDTH = 100,
    PMCI_LEAST_WIDTH = 40,
    PMCI_MOST_WIDTH = 10000
};

/* COLUMNS, or else the width of the terminal that the sink writes to, or else the usual. */
static inline size_t pmci_table_width(const struct pmci_sink *sink)
{
    const char *variable = pmci_sys_variable("COLUMNS");
    uint64_t width;

    if (!variable || !pmci_parse_number(variable, 10, &width) || width == 0)
        width = pmci_sys_terminal_columns(sink->stream ? pmci_libc_fileno(sink->stream)
                                                       : sink->descriptor);
    if (width == 0)
        return PMCI_USUAL_WIDTH;
    return (size_t)pmci_min(pmci_max(width, PMCI_LEAST_WIDTH), PMCI_MOST_WIDTH);
}

/* The rest of the line breaks at spaces. It stands at column `indent`, and so do the further lines.
 * Markdown is left alone. */
static inline void pmci_wrap_line(struct pmci_sink *sink, size_t indent, enum pmci_escape escape)
{
    size_t width = pmci_table_width(sink);

    if (escape != PMCI_FOR_TERMINAL || indent >= width)
        return;
    sink->indent = indent;
    sink->room = width - indent;
    sink->margin = sink->columns + sink->room;
}

/* Like pmci_put_text(). On a terminal, a text of more than `width` columns has "..." for its
 * middle. A character, or its spelling, is kept or dropped whole. */
static inline void pmci_put_shortened(struct pmci_sink *sink, const char *text, size_t width,
                                      enum pmci_escape escape)
{
    size_t kept = width > 3 ? width - 3 : 0;
    size_t start = sink->columns;
    struct pmci_sink measurer;
    size_t whole;

    pmci_sink_init(&measurer, NULL, -1);
    pmci_put_text(&measurer, text, escape);
    whole = measurer.columns;
    if (escape == PMCI_FOR_TERMINAL && whole > width) {
        measurer.columns = 0;
        for (const char *next = pmci_put_character(&measurer, text, escape);
             measurer.columns <= (kept + 1) / 2; next = pmci_put_character(&measurer, next, escape))
            text = pmci_put_character(sink, text, escape);
        measurer.columns = sink->columns - start;
        kept -= measurer.columns;
        pmci_put(sink, "...");
        while (whole - measurer.columns > kept)
            text = pmci_put_character(&measurer, text, escape);
    }
    pmci_put_text(sink, text, escape);
}

#endif
