/* A table with a row for each region, which is made to fit the width.
 *
 * Its writer lists the columns. The first style in which they all stand side by side is taken; if
 * there is none, they go on in further blocks, and nothing is rounded or left out. */
#ifndef PMCI_FORMAT_SHEET_H
#define PMCI_FORMAT_SHEET_H

#include "cells.h"
#include "legend.h"
#include "metrics.h"

enum pmci_style {
    PMCI_IN_FULL,
    PMCI_TERSE,   /* short headings, and long names are shortened */
    PMCI_ROUNDED, /* terse, and counts have three digits */
    PMCI_SPARSE,  /* terse, and dispensable columns are left out */
    PMCI_BARE,    /* both */
    PMCI_IN_BLOCKS
};

enum pmci_column_role {
    PMCI_MAY_LEAD, /* a further block may start with it */
    PMCI_FOLLOWS,  /* it belongs to the column before it */
    PMCI_DISPENSABLE
};

enum {
    /* An event's total, its spread and two metrics; and a few for the whole row. */
    PMCI_SHEET_COLUMNS = 4 * PMC_MAX_EVENTS + 4,
    PMCI_REMARK_COLUMN = PMCI_GRID_COLUMNS - 1,
    PMCI_LEAST_NAME_WIDTH = 12
};

struct pmci_sheet;
struct pmci_column;

/* A `row` of NULL asks for the heading. Any other has figures. */
typedef void pmci_cell_writer(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                              const struct pmci_row *row, const struct pmci_column *column);

struct pmci_column {
    pmci_cell_writer *put;
    unsigned char event;
    unsigned char item; /* which of its writer's figures it has */
    unsigned char role; /* enum pmci_column_role */
};

struct pmci_sheet {
    struct pmci_table table;
    struct pmci_legend *legend;   /* NULL while cells are only measured */
    pmci_cell_writer *put_title;  /* above the names */
    pmci_cell_writer *put_remark; /* at the end of each block, set left; may be NULL */
    struct pmci_column columns[PMCI_SHEET_COLUMNS];
    unsigned count;
    int may_round;
    uint32_t cost_events; /* for the summary: a bit for each that tells how long a region is */
    /* Of the block that is being laid out: */
    enum pmci_style style;
    unsigned first;
    size_t width, name_width;
};

static void pmci_sheet_init(struct pmci_sheet *sheet, const struct pmci_table *table,
                            struct pmci_legend *legend)
{
    memset(sheet, 0, sizeof *sheet);
    sheet->table = *table;
    sheet->legend = legend;
}

static PMCI_NOINLINE void pmci_sheet_add(struct pmci_sheet *sheet, pmci_cell_writer *put,
                                         unsigned event, unsigned item, enum pmci_column_role role)
{
    struct pmci_column column = {put, (unsigned char)event, (unsigned char)item,
                                 (unsigned char)role};

    sheet->columns[sheet->count++] = column;
}

/* ---- For the writers of cells ---- */

static PMCI_NOINLINE void pmci_put_term(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                        enum pmci_term_kind term)
{
    pmci_put_text(sink, pmci_legend_terms[term].text, sheet->table.escape);
    if (sheet->legend)
        sheet->legend->terms |= 1U << term;
}

static int pmci_sheet_rounds(const struct pmci_sheet *sheet)
{
    return sheet->style == PMCI_ROUNDED || sheet->style == PMCI_BARE;
}

static PMCI_NOINLINE void pmci_put_event_name(struct pmci_sink *sink,
                                              const struct pmci_sheet *sheet, unsigned index)
{
    const struct pmci_report_event *event = &sheet->table.report->events[index];
    int is_abridged = pmci_sheet_rounds(sheet) && strcmp(event->name, "instructions") == 0;

    pmci_put_shortened(sink, is_abridged ? "instr" : event->name,
                       sheet->style == PMCI_IN_FULL ? sheet->width : sheet->width * 2 / 5,
                       sheet->table.escape);
    if (pmci_is_simulated(event) && sheet->style == PMCI_IN_FULL)
        pmci_put(sink, " (simulated)");
    else if (pmci_is_simulated(event))
        pmci_put_term(sink, sheet, PMCI_TERM_SIMULATED);
}

static PMCI_NOINLINE void pmci_put_figure(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                          unsigned index, uint64_t count)
{
    const struct pmci_report_event *event = &sheet->table.report->events[index];

    if (pmci_sheet_rounds(sheet) && !event->is_time && event->scale <= 0)
        pmci_put_rounded(sink, count);
    else
        pmci_put_count(sink, event, count);
}

static void pmci_put_marked_total(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                  unsigned event, const struct pmc_stats *stats)
{
    if (stats->status == PMC_SCALED)
        pmci_put_term(sink, sheet, PMCI_TERM_INEXACT);
    if (pmci_has_value(stats))
        pmci_put_figure(sink, sheet, event, stats->total);
    else
        pmci_put(sink, "-");
}

static PMCI_COLD void pmci_put_region_title(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                            const struct pmci_row *row,
                                            const struct pmci_column *column)
{
    (void)sheet;
    (void)row;
    (void)column;
    pmci_put(sink, "region");
}

static PMCI_COLD void pmci_put_calls(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                     const struct pmci_row *row, const struct pmci_column *column)
{
    (void)column;
    if (!row)
        pmci_put(sink, "calls");
    else if (pmci_sheet_rounds(sheet))
        pmci_put_rounded(sink, row->calls);
    else
        pmci_put_grouped(sink, row->calls, ',');
}

/* An unavailable event is left out, unless there is no other to show the calls. */
static int pmci_event_is_shown(const struct pmci_report *report, unsigned event)
{
    unsigned available = 0;

    for (unsigned i = 0; i < report->event_count; i++)
        available += !report->events[i].reason;
    return available ? !report->events[event].reason : event == 0;
}

/* ---- The layout ---- */

/* Where indenting would leave a name too little room, its depth is written as a number. */
static void pmci_put_fitted_name(struct pmci_sink *sink, const struct pmci_sheet *sheet,
                                 const struct pmci_row *row)
{
    const char *name = row->name[0] ? row->name : "\"\"";
    size_t end = sink->columns + sheet->name_width;

    if (2 * (size_t)row->depth + pmci_min(strlen(name), 8) > sheet->name_width) {
        pmci_put(sink, "  [");
        pmci_put_number(sink, row->depth);
        pmci_put(sink, "] ");
    } else {
        for (unsigned i = 0; i < row->depth; i++)
            pmci_put(sink, sheet->table.escape == PMCI_FOR_MARKDOWN ? "&emsp;" : "  ");
    }
    pmci_put_shortened(sink, name, end - sink->columns, sheet->table.escape);
}

static PMCI_COLD void pmci_put_sheet_cell(struct pmci_sink *sink, const struct pmci_grid *grid,
                                          size_t line, unsigned index)
{
    const struct pmci_sheet *sheet = (const struct pmci_sheet *)grid->content;
    const struct pmci_row *row = line ? &sheet->table.section->rows[line - 1] : NULL;
    const struct pmci_column *column = sheet->columns;
    pmci_cell_writer *put = index == 0 ? sheet->put_title : sheet->put_remark;

    if (index > 0 && index < PMCI_REMARK_COLUMN) {
        column += sheet->first + index - 1;
        if (column->role == PMCI_DISPENSABLE &&
            (sheet->style == PMCI_SPARSE || sheet->style == PMCI_BARE))
            return;
        put = column->put;
    }
    if (row && index == 0)
        pmci_put_fitted_name(sink, sheet, row);
    else if (put && (!row || row->stats))
        put(sink, sheet, row, column);
}

/* The least that the names are given, unless they need less. */
static size_t pmci_sheet_name_share(const struct pmci_sheet *sheet)
{
    static const unsigned char percent[] = {100, 32, 18, 24, 12, 30}; /* by style */

    return (size_t)pmci_max(sheet->width * percent[sheet->style] / 100, PMCI_LEAST_NAME_WIDTH);
}

/* Measures the columns from `first` on, as long as they fit. Returns how many do, which is at least
 * one. If there are more, the block ends before one that leads. */
static unsigned pmci_sheet_take_columns(const struct pmci_sheet *sheet, struct pmci_grid *grid)
{
    unsigned left = sheet->count - sheet->first;
    unsigned before_leader = 0;

    for (unsigned taken = 0; taken < left; taken++) {
        if (taken > 1 && sheet->columns[sheet->first + taken].role == PMCI_MAY_LEAD)
            before_leader = taken;
        if (taken + 1 < PMCI_REMARK_COLUMN)
            grid->widths[taken + 1] = pmci_column_width(grid, taken + 1);
        if (taken + 1 == PMCI_REMARK_COLUMN || (taken > 0 && pmci_grid_width(grid) > sheet->width))
            return before_leader ? before_leader : taken;
    }
    return left;
}

/* Sets the grid's widths for a block, whose names get what the figures leave. `names` is what they
 * need. Returns the first column of the next block. */
static unsigned pmci_sheet_lay_out(struct pmci_sheet *sheet, struct pmci_grid *grid, size_t names)
{
    size_t *widths = grid->widths;
    unsigned taken;
    uint64_t spare;

    memset(widths, 0, sizeof grid->widths);
    widths[0] = (size_t)pmci_max(pmci_min(names, pmci_sheet_name_share(sheet)),
                                 pmci_cell_width(grid, 0, 0));
    widths[PMCI_REMARK_COLUMN] = pmci_column_width(grid, PMCI_REMARK_COLUMN);
    taken = pmci_sheet_take_columns(sheet, grid);
    for (unsigned i = taken + 1; i < PMCI_REMARK_COLUMN; i++)
        widths[i] = 0;
    spare = pmci_at_least_zero((uint64_t)sheet->width - pmci_grid_width(grid));
    widths[0] = (size_t)pmci_max(widths[0], pmci_min(names, widths[0] + spare));
    sheet->name_width = widths[0] < names ? widths[0] : PMCI_ANY_WIDTH;
    return sheet->first + taken;
}

/* Writes it after an empty line, and takes its columns away. */
static PMCI_COLD void pmci_sheet_put(struct pmci_sink *sink, struct pmci_sheet *sheet)
{
    int is_markdown = sheet->table.escape == PMCI_FOR_MARKDOWN;
    struct pmci_grid grid = {1 + sheet->table.section->size,
                             PMCI_GRID_COLUMNS,
                             1U << PMCI_REMARK_COLUMN,
                             is_markdown,
                             sheet->table.report->colour && !is_markdown,
                             pmci_put_sheet_cell,
                             sheet,
                             {0}};
    struct pmci_legend *legend = sheet->legend;
    size_t names;
    unsigned next;

    sheet->width = is_markdown ? PMCI_ANY_WIDTH : pmci_table_width(sink);
    sheet->name_width = PMCI_ANY_WIDTH;
    sheet->style = PMCI_IN_FULL;
    sheet->first = 0;
    names = pmci_widest_cell(&grid, 0);
    while (sheet->first < sheet->count) {
        sheet->legend = NULL;
        next = pmci_sheet_lay_out(sheet, &grid, names);
        sheet->legend = legend;
        if (!is_markdown && sheet->style != PMCI_IN_BLOCKS &&
            (next < sheet->count || pmci_grid_width(&grid) > sheet->width)) {
            sheet->style = sheet->style == PMCI_TERSE && !sheet->may_round
                               ? PMCI_IN_BLOCKS
                               : (enum pmci_style)(sheet->style + 1);
            continue;
        }
        if (is_markdown) /* padding is only for those who read the source */
            grid.widths[0] = (size_t)pmci_min(grid.widths[0], PMCI_WIDEST_COLUMN);
        pmci_put(sink, "\n");
        pmci_grid_put(sink, &grid);
        sheet->first = next;
    }
    sheet->count = 0;
}

#endif
