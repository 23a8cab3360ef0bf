/* A verdict for people, on a terminal or in Markdown: what failed, what changed, and a count of the
 * rest. */
#include "internal.h"

#include <math.h>
#include <pmc_impl/format/grid.h>

/* What counts as a change. */
#define LEAST_GATED_CHANGE 0.001
#define LEAST_OTHER_CHANGE 0.05
#define LEAST_OTHER_COUNT 100

enum {
    TABLE_COLUMNS = 8,
    ALWAYS_BLAMED = 3,  /* failures; later ones are only if their culprit is new */
    MOST_CHANGES = 10,  /* rows that did not fail */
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

/* Whether it stands among the failures. */
static bool is_explained(const struct verdict *verdict, const struct finding *finding)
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
        return (finding->rule && !finding->runs_differ) ||
               (!finding->old_region && region && finding->column == 0 && !is_of_process(region));
    if (change <= finding_noise(finding))
        return false;
    if (finding->rule)
        return change >= LEAST_GATED_CHANGE * finding->old.value;
    return change >= LEAST_OTHER_CHANGE * finding->old.value && total > LEAST_OTHER_COUNT &&
           !is_of_process(region);
}

static bool is_cautioned(const struct verdict *verdict, const struct finding *finding)
{
    char *start =
        text_of("%s, %s%s: ", finding->path, finding->event, finding->per_operation ? "/op" : "");
    bool is_there = false;

    for (size_t i = 0; !finding->rule && !is_there && i < verdict->cautions.count; i++)
        is_there = strncmp(verdict->cautions.list[i], start, strlen(start)) == 0;
    free(start);
    return is_there;
}

/* The reason why a check is unjudged has no figures. A run by itself shows what will be gated. */
static bool deserves_row(const struct verdict *verdict, const struct finding *finding)
{
    if (finding->outcome > PASSED)
        return finding->runs_differ
                   ? has_changed(finding)
                   : !is_explained(verdict, finding) || (finding->reason && finding->new.exists);
    if (verdict->is_of_one_run)
        return finding->rule != NULL;
    return has_changed(finding) && !is_cautioned(verdict, finding);
}

/* Failures stay first. Then come the checks, and among those the greatest changes. */
static int row_order(const void *first, const void *second)
{
    const struct finding *a = *(const struct finding *const *)first;
    const struct finding *b = *(const struct finding *const *)second;
    double changes[] = {fabs(finding_change(a)), fabs(finding_change(b))};
    int order = ORDER(b->outcome, a->outcome);

    if (!order && a->outcome <= PASSED)
        order = ORDER(isnan(changes[1]) ? INFINITY : changes[1],
                      isnan(changes[0]) ? INFINITY : changes[0]);
    return order ? order : ORDER(a, b);
}

/* Returns how many it has left out. */
static size_t keep_greatest(struct rows *rows)
{
    size_t kept = 0;
    size_t left_out;

    if (rows->count > 1)
        qsort(rows->list, rows->count, sizeof *rows->list, row_order);
    while (kept < rows->count && rows->list[kept]->outcome > PASSED)
        kept++;
    left_out = rows->count - pmci_min(rows->count, kept + MOST_CHANGES);
    rows->count -= left_out;
    return left_out;
}

static void put_counts(struct pmci_sink *sink, size_t left_out, size_t unchanged)
{
    pmci_put(sink, left_out + unchanged > 0 ? "\n" : "");
    if (left_out > 0)
        pmci_put(sink, text_of("%zu more %s changed%s", left_out,
                               left_out == 1 ? "figure" : "figures", unchanged ? ", and " : "\n"));
    if (unchanged > 0)
        pmci_put(sink, text_of("%zu %s unchanged\n", unchanged,
                               unchanged == 1 ? "check is" : "checks are"));
}

/* What changed, and a count of the other checks. Markdown has all figures, folded away. */
static void put_figures(struct pmci_sink *sink, const struct verdict *verdict, bool is_markdown)
{
    struct rows shown = {0};
    struct rows all = {0};
    size_t unchanged = 0;
    size_t left_out;

    for (const struct finding *each = verdict->findings; each < verdict->findings + verdict->count;
         each++) {
        *APPEND(all.list, all.count) = each;
        if (deserves_row(verdict, each))
            *APPEND(shown.list, shown.count) = each;
        else
            unchanged += each->outcome == PASSED;
    }
    left_out = verdict->is_of_one_run ? 0 : keep_greatest(&shown);
    put_table(sink, verdict, shown, is_markdown);
    put_counts(sink, left_out, unchanged);
    if (is_markdown && all.count > shown.count) {
        pmci_put(sink, text_of("\n<details><summary>All figures (%zu)</summary>\n", all.count));
        put_table(sink, verdict, all, true);
        pmci_put(sink, "\n</details>\n");
    }
    free(shown.list);
    free(all.list);
}

static void put_item(struct pmci_sink *sink, const char *bullet, const char *text,
                     enum pmci_escape escape)
{
    pmci_put(sink, bullet);
    pmci_put_text(sink, text, escape);
    pmci_put(sink, "\n");
}

static bool has_new_culprit(const struct verdict *verdict, const struct finding *finding)
{
    for (const struct finding *earlier = verdict->findings; earlier < finding; earlier++) {
        if (earlier->culprit_count > 0 &&
            text_order(earlier->culprits[0].function, finding->culprits[0].function) == 0 &&
            text_order(earlier->culprits[0].line, finding->culprits[0].line) == 0)
            return false;
    }
    return true;
}

static void put_failures(struct pmci_sink *sink, const struct verdict *verdict,
                         enum pmci_escape escape)
{
    pmci_put(sink, verdict->outcome == PASSED ? "" : "\n");
    for (size_t i = 0; i < verdict->obstacles.count; i++)
        put_item(sink, "- ", verdict->obstacles.list[i], escape);
    for (size_t i = 0; i < verdict->count; i++) {
        const struct finding *finding = &verdict->findings[i];

        if (!is_explained(verdict, finding))
            continue;
        put_item(sink, "- ", finding_text(finding), escape);
        if (i >= ALWAYS_BLAMED && !has_new_culprit(verdict, finding))
            continue;
        for (unsigned j = 0; j < finding->culprit_count; j++)
            put_item(sink, "  - ", culprit_text(&finding->culprits[j]), escape);
    }
}

/* Once for each reason. */
static void put_estimates(struct pmci_sink *sink, const struct verdict *verdict,
                          enum pmci_escape escape)
{
    struct texts reasons = {0};

    for (size_t i = 0; i < 2 * verdict->count; i++) {
        const struct finding *finding = &verdict->findings[i / 2];
        const char *why = (i % 2 ? &finding->new : &finding->old)->why_estimated;
        size_t known = 0;

        while (why && known < reasons.count && strcmp(reasons.list[known], why) != 0)
            known++;
        if (why && known == reasons.count)
            put_item(sink, known ? "- " : "\nWhere a value is not exact\n- ",
                     *APPEND(reasons.list, reasons.count) = why, escape);
    }
    free(reasons.list);
}

static void write_for(struct pmci_sink *sink, const struct verdict *verdict,
                      enum pmci_escape escape)
{
    put_item(sink, escape == PMCI_FOR_MARKDOWN ? "### pmc " : "pmc ", verdict_summary(verdict),
             escape);
    put_failures(sink, verdict, escape);
    pmci_put(sink, verdict->cautions.count ? "\nCautions\n" : "");
    for (size_t i = 0; i < verdict->cautions.count; i++)
        put_item(sink, "- ", verdict->cautions.list[i], escape);
    put_figures(sink, verdict, escape == PMCI_FOR_MARKDOWN);
    put_estimates(sink, verdict, escape);
    pmci_put(sink, verdict->notes.count ? "\nNotes\n" : "");
    for (size_t i = 0; i < verdict->notes.count; i++)
        put_item(sink, "- ", verdict->notes.list[i], escape);
}

void write_verdict_text(struct pmci_sink *sink, const void *content)
{
    write_for(sink, content, PMCI_FOR_TERMINAL);
}

void write_verdict_markdown(struct pmci_sink *sink, const void *content)
{
    write_for(sink, content, PMCI_FOR_MARKDOWN);
}
