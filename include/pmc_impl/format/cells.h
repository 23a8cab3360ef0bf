/* What the tables of regions share. */
#ifndef PMCI_FORMAT_CELLS_H
#define PMCI_FORMAT_CELLS_H

#include "grid.h"
#include "report.h"

struct pmci_table {
    const struct pmci_report *report;
    const struct pmci_section *section;
    unsigned event;
    enum pmci_escape escape;
    int of_ranks; /* in a table of ranges; or else of threads */
};

/* Not inline, as each conversion takes a dozen instructions. */
static PMCI_NOINLINE double pmci_quotient(uint64_t numerator, uint64_t denominator)
{
    return (double)numerator / (double)denominator;
}

/* To three digits, but with no more than two places. */
static PMCI_NOINLINE void pmci_put_briefly(struct pmci_sink *sink, double value)
{
    pmci_put_decimal(sink, value, (unsigned)(value < 99.95) + (value < 9.995));
}

/* A count of five digits or more becomes one such as 12.3k or 1.23G. */
static void pmci_put_rounded(struct pmci_sink *sink, uint64_t count)
{
    const char *prefix = "kMGTPE";
    double value = pmci_quotient(count, 1000);

    if (count < 10000) {
        pmci_put_grouped(sink, count, ',');
        return;
    }
    for (; value >= 999.5; prefix++)
        value /= 1000;
    pmci_put_briefly(sink, value);
    pmci_put_char(sink, *prefix);
}

/* Starts an item of a list, which wraps. */
static PMCI_NOINLINE void pmci_put_bullet(struct pmci_sink *sink, enum pmci_escape escape)
{
    pmci_put(sink, "- ");
    pmci_wrap_line(sink, 2, escape);
}

static void pmci_put_duration(struct pmci_sink *sink, uint64_t ns)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    double value = (double)ns;
    size_t unit = 0;

    for (; value >= 999.5 && unit + 1 < PMCI_LENGTH(units); unit++)
        value /= 1000;
    if (unit == 0)
        pmci_put_number(sink, ns);
    else
        pmci_put_briefly(sink, value);
    pmci_put(sink, units[unit]);
}

static void pmci_put_in_unit(struct pmci_sink *sink, const struct pmci_report_event *event,
                             uint64_t count)
{
    pmci_put_decimal(sink, (double)count * event->scale, event->scale < 1 ? 4 : 0);
    pmci_put(sink, event->scale_unit ? " " : "");
    pmci_put_text(sink, event->scale_unit ? event->scale_unit : "", PMCI_FOR_MARKDOWN);
}

static inline void pmci_put_region_name(struct pmci_sink *sink, const struct pmci_table *table,
                                        const struct pmci_row *row)
{
    for (unsigned i = 0; i < row->depth; i++)
        pmci_put(sink, table->escape == PMCI_FOR_MARKDOWN ? "&emsp;" : "  ");
    pmci_put_text(sink, row->name[0] ? row->name : "\"\"", table->escape);
}

static inline void pmci_put_title_cell(struct pmci_sink *sink, const struct pmci_table *table,
                                       const char *title, unsigned event)
{
    pmci_put_text(sink, title, table->escape);
    pmci_put(sink, pmci_is_simulated(&table->report->events[event]) ? " (simulated)" : "");
}

static PMCI_NOINLINE void pmci_put_count(struct pmci_sink *sink,
                                         const struct pmci_report_event *event, uint64_t count)
{
    if (event->is_time)
        pmci_put_duration(sink, count);
    else if (event->scale > 0)
        pmci_put_in_unit(sink, event, count);
    else
        pmci_put_grouped(sink, count, ',');
}

#endif
