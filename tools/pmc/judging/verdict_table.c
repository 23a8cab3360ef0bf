/* A verdict's figures, for people: those that changed, and a count of the rest. */
#include "internal.h"

#include <math.h>
#include <pmc_impl/format/grid.h>

/* What counts as a change. */
#define LEAST_GATED_CHANGE 0.001
#define LEAST_OTHER_CHANGE 0.05
#define LEAST_OTHER_COUNT 100

enum {
    TABLE_COLUMNS = 8,
    MOST_EXPLAINED = 20 /* the rest are only in the table */
};

static const char *noise_text(const struct finding *finding)
{
    double noise = finding_noise(finding);

    if (!finding->new.exists || noise == 0)
        return finding->new.exists ? "0%" : "-";
    return change_text(noise / fmax(finding->new.value, noise)) + strlen("+");
}

static const char *about(bool is_estimate, const char *text)
{
    return is_estimate ? text_of("about %s", text) : text;
}

const char *figure_cell(const struct figure *figure)
{
    return figure->exists ? about(figure->why_estimated, figure_text(figure->value)) : "-";
}

static const char *change_cell(const struct finding *finding)
{
    double change = finding_change(&(struct finding){.old = finding->old, .new = finding->new});

    return about(!isnan(change) && (finding->old.why_estimated || finding->new.why_estimated),
                 change_text(change));
}

static void fill_cells(const struct finding *finding, bool is_alone, const char **row)
{
    const char *const cells[TABLE_COLUMNS] = {
        finding->path,
        event_text(finding),
        is_alone ? "" : figure_cell(&finding->old),
        figure_cell(&finding->new),
        is_alone ? "" : change_cell(finding),
        noise_text(finding),
        finding->rule ? finding->rule->limit : "",
        finding->rule ? outcome_word(finding->outcome) : "",
    };

    memcpy(row, cells, sizeof cells);
}

static void put_cell(struct pmci_sink *sink, const struct pmci_grid *grid, size_t line,
                     unsigned column)
{
    static const char *const headings[] = {"region", "event", "old",   "new",
                                           "change", "noise", "limit", "result"};
    const char *const *cells = grid->content;

    pmci_put_text(sink, line ? cells[(line - 1) * grid->columns + column] : headings[column],
                  grid->markdown ? PMCI_FOR_MARKDOWN : PMCI_FOR_TERMINAL);
}

/* The findings that have a row. */
struct rows {
    const struct finding **list;
    size_t count;
};

static void put_table(struct pmci_sink *sink, const struct verdict *verdict, struct rows rows,
                      bool is_markdown)
{
    struct pmci_grid grid = {rows.count + 1, TABLE_COLUMNS, 0, is_markdown, 0, put_cell, NULL, {0}};
    const char **cells = NEW(const char *, rows.count *TABLE_COLUMNS);

    for (size_t i = 0; i < rows.count; i++)
        fill_cells(rows.list[i], verdict->is_of_one_run, &cells[i * TABLE_COLUMNS]);
    grid.content = cells;
    grid.bold_headings = sink->descriptor == STDOUT_FILENO && !is_markdown && wants_colour(stdout);
    if (rows.count > 0) {
        pmci_grid_measure(&grid);
        pmci_put(sink, "\n");
        pmci_grid_put(sink, &grid);
    }
    free(cells);
}

bool is_explained(const struct verdict *verdict, const struct finding *finding)
{
    return finding->outcome > PASSED && !finding->runs_differ &&
           finding < verdict->findings + MOST_EXPLAINED;
}

/* Misses and cycles move a little with anything, so those that no rule gates must move by more. */
static bool has_changed(const struct finding *finding)
{
    const struct region *region = finding->region;
    double change = fabs(finding->new.value - finding->old.value);
    double total = change * (double)(region && finding->per_operation ? region->operations : 1);

    if (!finding->old.exists || !finding->new.exists)
        return finding->rule ||
               (!finding->old_region && finding->column == 0 && !is_of_process(region));
    if (change <= finding_noise(finding))
        return false;
    if (finding->rule)
        return change >= LEAST_GATED_CHANGE * finding->old.value;
    return change >= LEAST_OTHER_CHANGE * finding->old.value && total > LEAST_OTHER_COUNT &&
           !is_of_process(region);
}

/* A run by itself shows what will be gated. */
static bool deserves_row(const struct verdict *verdict, const struct finding *finding)
{
    if (finding->outcome > PASSED)
        return !finding->runs_differ && !is_explained(verdict, finding);
    return verdict->is_of_one_run ? finding->rule != NULL : has_changed(finding);
}

/* What changed, and a count of the other checks. Markdown has all figures, folded away. */
void put_figures(struct pmci_sink *sink, const struct verdict *verdict, bool is_markdown)
{
    struct rows shown = {0};
    struct rows all = {0};
    size_t unchanged = 0;

    for (const struct finding *each = verdict->findings; each < verdict->findings + verdict->count;
         each++) {
        *APPEND(all.list, all.count) = each;
        if (deserves_row(verdict, each))
            *APPEND(shown.list, shown.count) = each;
        else
            unchanged += each->outcome == PASSED;
    }
    put_table(sink, verdict, shown, is_markdown);
    if (unchanged > 0)
        pmci_put(sink, text_of("\n%zu %s unchanged\n", unchanged,
                               unchanged == 1 ? "check is" : "checks are"));
    if (is_markdown && all.count > shown.count) {
        pmci_put(sink, text_of("\n<details><summary>All figures (%zu)</summary>\n", all.count));
        put_table(sink, verdict, all, true);
        pmci_put(sink, "\n</details>\n");
    }
    free(shown.list);
    free(all.list);
}
