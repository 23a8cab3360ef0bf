/* Lines up a grid of cells, for a terminal or as a Markdown table. */
#ifndef PMCI_FORMAT_GRID_H
#define PMCI_FORMAT_GRID_H

#include "width.h"

enum {
    PMCI_GRID_COLUMNS = 24,
    PMCI_WIDEST_COLUMN = 60 /* a longer cell pushes only its own line out */
};

struct pmci_grid {
    size_t lines; /* line 0 holds the headings */
    /* Column 0 is set left, and the others right. A line with nothing in it is left out. */
    unsigned columns;
    unsigned also_left; /* a bit for each further column that is set left */
    int markdown, bold_headings;
    void (*put_cell)(struct pmci_sink *sink, const struct pmci_grid *grid, size_t line,
                     unsigned column);
    const void *content;
    size_t widths[PMCI_GRID_COLUMNS]; /* a column with only a heading has 0, and is left out */
};

static size_t pmci_cell_width(const struct pmci_grid *grid, size_t line, unsigned column)
{
    struct pmci_sink measurer;

    pmci_sink_init(&measurer, NULL, -1);
    grid->put_cell(&measurer, grid, line, column);
    return measurer.columns;
}

/* Below the heading. */
static PMCI_NOINLINE size_t pmci_widest_cell(const struct pmci_grid *grid, unsigned column)
{
    size_t width = 0;

    for (size_t line = 1; line < grid->lines; line++)
        width = (size_t)pmci_max(width, pmci_cell_width(grid, line, column));
    return width;
}

static size_t pmci_column_width(const struct pmci_grid *grid, unsigned column)
{
    size_t width = pmci_widest_cell(grid, column);

    return width || column == 0 ? (size_t)pmci_max(width, pmci_cell_width(grid, 0, column)) : 0;
}

/* Only ever widens, so that several grids can be made to line up. */
static inline void pmci_grid_measure(struct pmci_grid *grid)
{
    for (unsigned column = 0; column < grid->columns; column++) {
        uint64_t width = pmci_max(pmci_column_width(grid, column), column == 0);

        grid->widths[column] =
            (size_t)pmci_max(grid->widths[column], pmci_min(width, PMCI_WIDEST_COLUMN));
    }
}

/* Of its lines on a terminal. */
static PMCI_NOINLINE size_t pmci_grid_width(const struct pmci_grid *grid)
{
    size_t width = grid->widths[0];

    for (unsigned column = 1; column < grid->columns; column++)
        width += grid->widths[column] ? 2 + grid->widths[column] : 0;
    return width;
}

static int pmci_column_is_left(const struct pmci_grid *grid, unsigned column)
{
    return ((grid->also_left | 1) >> column & 1) != 0;
}

static void pmci_grid_put_line(struct pmci_sink *sink, const struct pmci_grid *grid, size_t line)
{
    size_t owed = 0; /* spaces, written only if something follows them */

    if (pmci_cell_width(grid, line, 0) == 0)
        return;
    for (unsigned column = 0; column < grid->columns; column++) {
        size_t width = grid->widths[column] ? pmci_cell_width(grid, line, column) : 0;
        size_t padding = grid->widths[column] - (size_t)pmci_min(width, grid->widths[column]);
        int is_left = pmci_column_is_left(grid, column);

        if (grid->widths[column] == 0)
            continue;
        if (grid->markdown) {
            pmci_put_spaces(sink, owed);
            pmci_put(sink, column ? " |" : "|");
            owed = 1;
        } else if (column > 0) {
            owed += 2;
        }
        owed += is_left ? 0 : padding;
        if (width > 0) {
            pmci_put_spaces(sink, owed);
            grid->put_cell(sink, grid, line, column);
            owed = 0;
        }
        owed += is_left ? padding : 0;
    }
    pmci_put_spaces(sink, grid->markdown ? owed : 0);
    pmci_put(sink, grid->markdown ? " |\n" : "\n");
}

static void pmci_grid_put_rule(struct pmci_sink *sink, const struct pmci_grid *grid)
{
    for (unsigned column = 0; column < grid->columns; column++) {
        if (grid->widths[column] == 0)
            continue;
        pmci_put(sink, "|");
        for (size_t i = 0; i <= grid->widths[column]; i++)
            pmci_put(sink, "-");
        pmci_put(sink, pmci_column_is_left(grid, column) ? "-" : ":");
    }
    pmci_put(sink, "|\n");
}

static void pmci_grid_put(struct pmci_sink *sink, const struct pmci_grid *grid)
{
    for (size_t line = 0; line < grid->lines; line++) {
        pmci_put(sink, line == 0 && grid->bold_headings ? "\033[1m" : "");
        pmci_grid_put_line(sink, grid, line);
        pmci_put(sink, line == 0 && grid->bold_headings ? "\033[0m" : "");
        if (line == 0 && grid->markdown)
            pmci_grid_put_rule(sink, grid);
    }
}

#endif
