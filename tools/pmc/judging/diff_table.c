/* Lays out a table of changes. On a terminal the figures come first, and the names get the rest. */
#include "diff_table.h"
#include "internal.h"

#include <math.h>
#include <pmc_impl/format/cells.h>

enum column {
    OLD_FIGURE,
    NEW_FIGURE,
    DIFFERENCE,
    RATIO,
    SHARE,
    NOISE,
    COLUMNS
};

enum {
    GAP = 2,
    LEAST_NAME_WIDTH = 20
};

/* Only a figure for one operation has a fraction. */
static void put_amount(struct pmci_sink *sink, const struct diff_table *table, double amount)
{
    const double large = 1000;

    if (amount >= large || amount == floor(amount) || table->event->scale > 0) {
        pmci_put_count(sink, table->event, (uint64_t)fmin(round(amount), 1e19));
        return;
    }
    pmci_put_decimal(sink, amount, amount < 0.1 ? 4 : 2);
    pmci_put(sink, table->event->is_time ? " ns" : "");
}

static void put_mark(struct pmci_sink *sink, const struct diff_table *table, bool is_estimate)
{
    if (is_estimate)
        pmci_put(sink, table->is_markdown ? "\\~" : "~");
}

static void put_figure(struct pmci_sink *sink, const struct diff_table *table,
                       const struct change *change, enum side side)
{
    if (!change->figures[side].exists) {
        pmci_put(sink, "-");
        return;
    }
    put_mark(sink, table, change->figures[side].why_estimated);
    put_amount(sink, table, change->figures[side].value);
    pmci_put(sink, change->is_per_operation[side] ? "/op" : "");
}

static void put_sign(struct pmci_sink *sink, double number)
{
    pmci_put(sink, number > 0 ? "+" : number < 0 ? "-" : "");
}

static void put_ratio(struct pmci_sink *sink, const struct change *change)
{
    double ratio = change->ratio;

    if (change->is_in[OLD_SIDE] != change->is_in[NEW_SIDE]) {
        pmci_put(sink, change->is_in[OLD_SIDE] ? "only old" : "only new");
    } else if (isnan(ratio)) {
        pmci_put(sink, change->difference > 0 ? "from 0" : "-");
    } else {
        pmci_put_decimal(sink, ratio, ratio < 9.9995 ? 3 : ratio < 999.95 ? 1 : 0);
        pmci_put(sink, "x");
    }
}

/* As a share of the old figure, so that it can be held against the ratio. */
static void put_noise(struct pmci_sink *sink, const struct diff_table *table,
                      const struct change *change)
{
    double old = change->figures[OLD_SIDE].value;

    if (change->standing <= NOISE_UNKNOWN || change->noise == 0) {
        pmci_put(sink, change->standing == NOT_COMPARED    ? ""
                       : change->standing == NOISE_UNKNOWN ? "unknown"
                                                           : "none");
        return;
    }
    pmci_put(sink, change->standing == WITHIN_NOISE ? "within "
                   : change->standing == NEAR_NOISE ? "near "
                                                    : "");
    if (change->noise > old) {
        put_amount(sink, table, change->noise);
    } else {
        pmci_put_decimal(sink, fmax(100 * change->noise / old, 0.1), change->noise < 0.0995 * old);
        pmci_put(sink, "%");
    }
}

static void put_cell(struct pmci_sink *sink, const struct diff_table *table,
                     const struct diff_row *row, enum column column)
{
    static const char *const headings[] = {"old", "new", "difference", "ratio", "of all", "noise"};
    double difference = row ? row->change.difference : 0;

    if (!row) {
        pmci_put(sink, headings[column]);
    } else if (column == DIFFERENCE && !isnan(difference)) {
        put_sign(sink, difference);
        put_amount(sink, table, fabs(difference));
    } else if (column == SHARE && fabs(difference) > LEAST_SHARE * table->total) {
        put_sign(sink, difference);
        pmci_put_decimal(sink, 100 * fabs(difference) / table->total, 1);
        pmci_put(sink, "%");
    } else if (row->is_remainder) {
        return;
    } else if (column == OLD_FIGURE || column == NEW_FIGURE) {
        put_figure(sink, table, &row->change, column == OLD_FIGURE ? OLD_SIDE : NEW_SIDE);
    } else if (column == RATIO) {
        put_ratio(sink, &row->change);
    } else if (column == NOISE) {
        put_noise(sink, table, &row->change);
    }
}

static size_t cell_width(const struct diff_table *table, const struct diff_row *row,
                         enum column column)
{
    struct pmci_sink measurer;

    pmci_sink_init(&measurer, NULL, -1);
    put_cell(&measurer, table, row, column);
    return measurer.columns;
}

/* A column that is left out gets 0. */
static void measure(const struct diff_table *table, size_t widths[COLUMNS])
{
    bool knows_any_noise = false;

    for (enum column column = 0; column < COLUMNS; column++)
        widths[column] = cell_width(table, NULL, column);
    for (size_t i = 0; i < table->count; i++) {
        struct diff_row row = table->row_at(table, i);

        knows_any_noise |= row.change.standing > NOISE_UNKNOWN;
        for (enum column column = 0; column < COLUMNS; column++)
            widths[column] = (size_t)pmci_max(widths[column], cell_width(table, &row, column));
    }
    widths[SHARE] = table->total > 0 ? widths[SHARE] : 0;
    widths[NOISE] = knows_any_noise ? widths[NOISE] : 0;
}

static void put_figures(struct pmci_sink *sink, const struct diff_table *table,
                        const struct diff_row *row, const size_t widths[COLUMNS])
{
    for (enum column column = 0; column < COLUMNS; column++) {
        if (widths[column] == 0)
            continue;
        pmci_put_spaces(sink, widths[column] - cell_width(table, row, column));
        put_cell(sink, table, row, column);
        pmci_put(sink, table->is_markdown ? " | " : "  ");
    }
}

static void put_name(struct pmci_sink *sink, const struct diff_table *table,
                     const struct diff_row *row, size_t width)
{
    const char *name = !row ? table->subject : row->name[0] ? row->name : "\"\"";
    size_t indent = row && row->is_part ? GAP : 0;

    if (indent)
        pmci_put(sink, table->is_markdown ? "&emsp;" : "  ");
    pmci_put_shortened(sink, name, width - indent,
                       table->is_markdown ? PMCI_FOR_MARKDOWN : PMCI_FOR_TERMINAL);
}

static void put_line(struct pmci_sink *sink, const struct diff_table *table,
                     const struct diff_row *row, const size_t widths[COLUMNS], size_t width)
{
    size_t start = sink->columns;
    size_t left;

    pmci_put(sink, table->is_markdown ? "| " : "");
    put_figures(sink, table, row, widths);
    left = width - (size_t)pmci_min(sink->columns - start, width);
    put_name(sink, table, row, (size_t)pmci_max(left, LEAST_NAME_WIDTH));
    pmci_put(sink, table->is_markdown ? " |\n" : "\n");
}

void put_diff_table(struct pmci_sink *sink, const struct diff_table *table)
{
    size_t width = table->has_whole_names ? SIZE_MAX : pmci_table_width(sink);
    size_t widths[COLUMNS];

    measure(table, widths);
    put_line(sink, table, NULL, widths, width);
    for (enum column column = 0; table->is_markdown && column < COLUMNS; column++)
        pmci_put(sink, widths[column] ? "|--:" : "");
    pmci_put(sink, table->is_markdown ? "|---|\n" : "");
    for (size_t i = 0; i < table->count; i++) {
        struct diff_row row = table->row_at(table, i);

        put_line(sink, table, &row, widths, width);
    }
}
