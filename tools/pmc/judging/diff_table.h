/* A table of changes for people. */
#ifndef JUDGING_DIFF_TABLE_H
#define JUDGING_DIFF_TABLE_H

#include "diff.h"

struct diff_row {
    const char *name;
    bool is_part;      /* a line, beneath its function */
    bool is_remainder; /* it has only a difference */
    struct change change;
};

struct diff_table {
    const char *subject;                   /* what the names are of */
    const struct pmci_report_event *event; /* for its unit */
    double total;                          /* of which changes are shown as shares; or 0 */
    bool is_markdown, has_whole_names;
    size_t count;
    struct diff_row (*row_at)(const struct diff_table *table, size_t index);
    const void *content;
};

/* Its column of noise is left out if no row knows any. */
void put_diff_table(struct pmci_sink *sink, const struct diff_table *table);

#endif
