/* The table of a report's benchmarks: a line for each, with the median of one operation. */
#ifndef PMCI_FORMAT_WRITE_BENCHMARKS_H
#define PMCI_FORMAT_WRITE_BENCHMARKS_H

#include "grid.h"
#include "metrics.h"

enum {
    PMCI_EVENTS_ABREAST = 5
};

/* After the name, each event has its value and its spread, and `time` has CPU time too. The first
 * table then has the rates. */
enum pmci_operations_column {
    PMCI_VALUE_PART,
    PMCI_SPREAD_PART,
    PMCI_CPU_PART,
    PMCI_PARTS,
    PMCI_IPC_COLUMN = 1 + PMCI_PARTS * PMCI_EVENTS_ABREAST,
    PMCI_ITEMS_COLUMN,
    PMCI_BYTES_COLUMN
};

struct pmci_operations {
    const struct pmci_report *report;
    unsigned first_event, abreast;
    size_t name_width; /* beyond which a name is shortened */
    int per_item;
    enum pmci_escape escape;
};

/* PMC_MAX_EVENTS if the column is not used. */
static unsigned pmci_event_in_column(const struct pmci_operations *table, unsigned column)
{
    unsigned index = (column - 1) / PMCI_PARTS;

    return index < table->abreast ? table->first_event + index : PMC_MAX_EVENTS;
}

/* Three digits, or all of a larger whole. */
static void pmci_put_average(struct pmci_sink *sink, double value)
{
    if (value >= 99.95)
        pmci_put_grouped(sink, pmci_rounded(value), ',');
    else
        pmci_put_digits(sink, value, value >= 9.995 ? 1 : value >= 0.9995 ? 2 : value > 0 ? 3 : 0);
}

/* `units` each stand for a thousand of the one before, and end with NULL. */
static void pmci_put_in_thousands(struct pmci_sink *sink, double value, const char *const *units)
{
    for (; value >= 999.5 && units[1]; units++)
        value /= 1000;
    pmci_put_average(sink, value);
    pmci_put(sink, *units);
}

static void pmci_put_short_time(struct pmci_sink *sink, double ns)
{
    static const char *const times[] = {" ns", " us", " ms", " s", NULL};

    pmci_put_in_thousands(sink, ns, times);
}

static void pmci_put_rate(struct pmci_sink *sink, const struct pmci_report *report,
                          const struct pmci_row *row, unsigned column)
{
    static const char *const items[] = {"", "k", "M", "G", NULL};
    static const char *const bytes[] = {" B", " kB", " MB", " GB", NULL};
    double in_a_second = pmci_operations_in_a_second(report, row);
    double cycles = pmci_per_operation_of(report, row, "cycles");
    double instructions = pmci_per_operation_of(report, row, "instructions");

    if (column == PMCI_IPC_COLUMN && cycles > 0 && instructions >= 0)
        pmci_put_decimal(sink, instructions / cycles, 2);
    if (column == PMCI_ITEMS_COLUMN && in_a_second > 0 && row->items)
        pmci_put_in_thousands(sink, (double)row->items * in_a_second, items);
    if (column == PMCI_BYTES_COLUMN && in_a_second > 0 && row->bytes)
        pmci_put_in_thousands(sink, (double)row->bytes * in_a_second, bytes);
}

static void pmci_put_operation(struct pmci_sink *sink, const struct pmci_operations *table,
                               const struct pmci_row *row, unsigned event)
{
    const struct pmci_report_event *described = &table->report->events[event];
    double value = pmci_per_operation(row, event) / (double)(table->per_item ? row->items : 1);

    pmci_put(sink, row->stats[event].status == PMC_SCALED ? "about " : "");
    if (!pmci_has_value(&row->stats[event]))
        pmci_put(sink, "-");
    else if (described->is_time)
        pmci_put_short_time(sink, value);
    else
        pmci_put_average(sink, described->scale > 0 ? value * described->scale : value);
}

enum pmci_simulated_share {
    PMCI_NONE_SIMULATED,
    PMCI_ALL_SIMULATED,
    PMCI_SOME_SIMULATED
};

/* Of the events that are shown. */
static enum pmci_simulated_share pmci_simulated_share_of(const struct pmci_report *report)
{
    int has_simulated = 0;
    int has_real = 0;

    for (unsigned i = 0; i < report->event_count; i++) {
        has_simulated |= pmci_is_simulated(&report->events[i]);
        has_real |= !pmci_is_simulated(&report->events[i]) && !report->events[i].reason;
    }
    if (!has_simulated)
        return PMCI_NONE_SIMULATED;
    return has_real ? PMCI_SOME_SIMULATED : PMCI_ALL_SIMULATED;
}

static void pmci_put_operations_heading(struct pmci_sink *sink, const struct pmci_operations *table,
                                        unsigned column)
{
    static const char *const rates[] = {"IPC", "items/s", "bytes/s"};
    const struct pmci_report *report = table->report;
    enum pmci_simulated_share share = pmci_simulated_share_of(report);

    if (column == 0) {
        pmci_put(sink, table->per_item ? "per item" : "per operation");
        pmci_put(sink, share == PMCI_ALL_SIMULATED ? " (simulated)" : "");
    } else if (column >= PMCI_IPC_COLUMN) {
        pmci_put(sink, rates[column - PMCI_IPC_COLUMN]);
    } else {
        static const char *const parts[] = {NULL, "spread", "CPU time"};
        unsigned event = pmci_event_in_column(table, column);
        const char *part = parts[(column - 1) % PMCI_PARTS];

        if (event >= report->event_count)
            return;
        pmci_put_text(sink, part ? part : report->events[event].name, table->escape);
        if (!part && share == PMCI_SOME_SIMULATED && pmci_is_simulated(&report->events[event]))
            pmci_put_text(sink, "*", table->escape);
    }
}

/* Each part of the path leaves some room for those after it, which are sizes as a rule. */
static void pmci_put_benchmark_name(struct pmci_sink *sink, const struct pmci_operations *table,
                                    const struct pmci_row *row)
{
    const size_t least = 8;
    size_t end = sink->columns + table->name_width;

    for (unsigned depth = 0; depth <= row->depth; depth++) {
        size_t taken = sink->columns + (depth > 0) + (row->depth - depth) * (least + 1);

        pmci_put(sink, depth ? "/" : "");
        pmci_put_shortened(sink, pmci_row_at_depth(row, depth)->name,
                           end > taken + least ? end - taken : least, table->escape);
    }
}

static void pmci_put_part(struct pmci_sink *sink, const struct pmci_operations *table,
                          const struct pmci_row *row, unsigned event, unsigned part)
{
    double spread = 100 * pmci_relative_spread(&row->stats[event]);

    if (part == PMCI_VALUE_PART)
        pmci_put_operation(sink, table, row, event);
    if (part == PMCI_SPREAD_PART && spread >= 0.05 && !table->per_item) {
        pmci_put_decimal(sink, spread, spread < 9.95);
        pmci_put(sink, "%");
    }
    if (part == PMCI_CPU_PART && !table->per_item && row->facts && row->facts->has_cpu_ns &&
        (int)event == pmci_report_event_named(table->report, "time"))
        pmci_put_short_time(sink, row->facts->cpu_ns);
}

static PMCI_COLD void pmci_put_operations_cell(struct pmci_sink *sink, const struct pmci_grid *grid,
                                               size_t line, unsigned column)
{
    const struct pmci_operations *table = (const struct pmci_operations *)grid->content;
    const struct pmci_row *row = line ? &table->report->sections->rows[line - 1] : NULL;
    unsigned event = pmci_event_in_column(table, column);

    if (!row) {
        pmci_put_operations_heading(sink, table, column);
    } else if (!row->operations || (table->per_item && !row->items)) {
        return;
    } else if (column == 0) {
        pmci_put_benchmark_name(sink, table, row);
    } else if (column >= PMCI_IPC_COLUMN) {
        if (table->first_event == 0 && !table->per_item)
            pmci_put_rate(sink, table->report, row, column);
    } else if (event < table->report->event_count && !table->report->events[event].reason) {
        pmci_put_part(sink, table, row, event, (column - 1) % PMCI_PARTS);
    }
}

/* A table that is too wide gets shorter names, and then fewer events. Returns the width of its
 * figures. */
static size_t pmci_operations_fit(struct pmci_operations *table, struct pmci_grid *grid,
                                  size_t width)
{
    table->name_width = PMCI_ANY_WIDTH;
    table->abreast = PMCI_EVENTS_ABREAST;
    for (;;) {
        size_t figures;

        memset(grid->widths, 0, sizeof grid->widths);
        pmci_grid_measure(grid);
        figures = pmci_grid_width(grid) - grid->widths[0];
        if (grid->markdown || table->abreast == 1 ||
            (grid->widths[0] + figures <= width &&
             (grid->widths[0] < PMCI_WIDEST_COLUMN || table->name_width != PMCI_ANY_WIDTH)))
            return figures;
        if (table->name_width == PMCI_ANY_WIDTH)
            table->name_width =
                (size_t)pmci_min(pmci_max(pmci_at_least_zero((uint64_t)width - figures), width / 3),
                                 PMCI_WIDEST_COLUMN);
        else
            table->abreast--;
    }
}

static void pmci_put_operations(struct pmci_sink *sink, const struct pmci_report *report,
                                enum pmci_escape escape)
{
    struct pmci_operations table = {report, 0, 0, 0, 0, escape};
    struct pmci_grid grid = {1 + report->sections->size,
                             PMCI_BYTES_COLUMN + 1,
                             0,
                             escape == PMCI_FOR_MARKDOWN,
                             report->colour && escape == PMCI_FOR_TERMINAL,
                             pmci_put_operations_cell,
                             &table,
                             {0}};

    for (; table.per_item < 2; table.per_item++) {
        for (table.first_event = 0; table.first_event < report->event_count;
             table.first_event += table.abreast) {
            if (pmci_operations_fit(&table, &grid, pmci_table_width(sink)) == 0)
                continue;
            pmci_put(sink, "\n");
            pmci_grid_put(sink, &grid);
        }
    }
    if (pmci_simulated_share_of(report) == PMCI_SOME_SIMULATED) {
        pmci_put(sink, "\n");
        pmci_put_text(sink, "* = simulated", escape);
        pmci_put(sink, "\n");
    }
}

#endif
