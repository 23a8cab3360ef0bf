/* A history for people: the steps, then a table with a plot for each cost that moved. */
#include "commits.h"
#include "internal.h"

#include <math.h>
#include <pmc_impl/format/grid.h>

#define LONGEST_BAR "####################"
#define LEAST_MOVE 0.001 /* a cost that moves by less gets no table of its own */

enum {
    COLUMNS = 5
};

struct page {
    struct pmci_sink *sink;
    enum pmci_escape escape;
    const struct history *history;
};

static void put_line(const struct page *page, const char *markup, const char *text)
{
    pmci_put(page->sink, markup);
    pmci_put_text(page->sink, text, page->escape);
    pmci_put(page->sink, "\n");
}

static void put_heading(const struct page *page, const char *text)
{
    put_line(page, page->escape == PMCI_FOR_MARKDOWN ? "\n#### " : "\n", text);
}

static void add_row(struct texts *cells, const char *const row[COLUMNS])
{
    for (int i = 0; i < COLUMNS; i++)
        *APPEND(cells->list, cells->count) = row[i];
}

static void put_cell(struct pmci_sink *sink, const struct pmci_grid *grid, size_t line,
                     unsigned column)
{
    const struct texts *cells = grid->content;

    pmci_put_text(sink, cells->list[line * COLUMNS + column],
                  grid->markdown ? PMCI_FOR_MARKDOWN : PMCI_FOR_TERMINAL);
}

static void put_table(const struct page *page, const struct texts *cells, unsigned also_left)
{
    struct pmci_grid grid = {.lines = cells->count / COLUMNS,
                             .columns = COLUMNS,
                             .also_left = also_left,
                             .markdown = page->escape == PMCI_FOR_MARKDOWN,
                             .put_cell = put_cell,
                             .content = cells};

    pmci_grid_measure(&grid);
    pmci_put(page->sink, grid.markdown ? "\n" : "");
    pmci_grid_put(page->sink, &grid);
    free(cells->list);
}

static const char *summary_of(const struct history *history)
{
    size_t measured = 0;
    size_t rises = 0;

    for (size_t i = 0; i < history->count; i++)
        measured += history->points[i].results != NULL;
    for (size_t i = 0; i < history->step_count; i++)
        rises += history->steps[i].rise_count > 0;
    return text_of("history: %s; %zu of %zu commits measured",
                   history->outcome == MISUSED    ? "ERROR"
                   : history->outcome == UNJUDGED ? "CANNOT JUDGE"
                   : rises == 0                   ? "no step up"
                                : text_of("%zu step%s up", rises, rises > 1 ? "s" : ""),
                   measured, history->count);
}

static const char *title_of(const struct finding *finding)
{
    return text_of("%s, %s", finding->path, event_text(finding));
}

static const char *step_heading(const struct history *history, const struct step *step)
{
    const struct commit *from = history->points[step->from].commit;
    const struct commit *to = history->points[step->to].commit;

    if (step->is_gradual)
        return text_of("Little by little, from %s to %s", from->short_id, to->short_id);
    if (step->to - step->from > 1)
        return text_of("At %s %s, or at a skipped commit after %s", to->short_id, to->subject,
                       from->short_id);
    return text_of("At %s %s", to->short_id, to->subject);
}

static void put_step(const struct page *page, const struct step *step)
{
    put_heading(page, step_heading(page->history, step));
    for (const struct finding *rise = step->rises; rise < step->rises + step->rise_count; rise++) {
        put_line(page, "- ", finding_text(rise));
        for (unsigned i = 0; i < rise->culprit_count; i++)
            put_line(page, "  - ", culprit_text(&rise->culprits[i]));
    }
    for (const struct finding *fall = step->falls; fall < step->falls + step->fall_count; fall++)
        put_line(page, "- ",
                 text_of("%s: fell from %s to %s (%s)", title_of(fall),
                         figure_text(fall->old.value), figure_text(fall->new.value),
                         change_text(finding_change(fall))));
}

struct span {
    double least, most;
    bool has_gap; /* a commit that was measured lacks the region */
};

static struct span span_of(const struct history *history, const struct series *series)
{
    struct span span = {INFINITY, 0, false};

    for (size_t i = 0; i < history->count; i++) {
        if (series->figures[i].exists) {
            span.least = fmin(span.least, series->figures[i].value);
            span.most = fmax(span.most, series->figures[i].value);
        }
        span.has_gap |= history->points[i].results && !series->figures[i].exists;
    }
    return span;
}

/* From one mark for the least to all of them for the most, so that a small step shows. */
static const char *bar_of(double value, struct span span)
{
    double share = span.most > span.least ? (value - span.least) / (span.most - span.least) : 0;

    return text_of("%.*s", 1 + (int)lround(share * (double)(strlen(LONGEST_BAR) - 1)), LONGEST_BAR);
}

static void put_series(const struct page *page, const struct series *series, struct span span)
{
    struct texts cells = {0};
    struct finding move = {0};

    add_row(&cells, (const char *[]){"commit", "cost", "change", "plot", "subject"});
    for (size_t i = 0; i < page->history->count; i++) {
        const struct point *point = &page->history->points[i];
        const char *row[] = {point->commit->short_id, point->results ? "-" : "skipped", "", "",
                             point->commit->subject};

        if (series->figures[i].exists) {
            move = (struct finding){.old = move.new, .new = series->figures[i]};
            row[1] = figure_cell(&move.new);
            row[2] = move.old.exists ? change_text(finding_change(&move)) : "";
            row[3] = bar_of(move.new.value, span);
        }
        if (point->results || point->why_skipped)
            add_row(&cells, row);
    }
    put_heading(page, title_of(&series->finding));
    put_table(page, &cells, 1 << 3 | 1 << 4);
}

static void put_costs(const struct page *page)
{
    const struct history *history = page->history;
    struct texts steady = {0};

    add_row(&steady, (const char *[]){"region", "event", "least", "most", ""});
    for (size_t i = 0; i < history->series_count; i++) {
        const struct series *series = &history->series[i];
        struct span span = span_of(history, series);

        if (series->has_stepped || span.has_gap || span.most - span.least > LEAST_MOVE * span.least)
            put_series(page, series, span);
        else
            add_row(&steady, (const char *[]){series->finding.path, event_text(&series->finding),
                                              figure_text(span.least), figure_text(span.most), ""});
    }
    if (steady.count > COLUMNS) {
        put_heading(page, "Steady");
        put_table(page, &steady, 1 << 1);
    }
}

static void put_skipped(const struct page *page)
{
    bool is_first = true;

    for (size_t i = 0; i < page->history->count; i++) {
        const struct point *point = &page->history->points[i];

        if (!point->why_skipped)
            continue;
        if (is_first)
            put_heading(page, "Skipped");
        is_first = false;
        put_line(page, "- ",
                 text_of("%s %s: %s", point->commit->short_id, point->commit->subject,
                         point->why_skipped));
    }
}

static void put_page(const struct page *page)
{
    const struct history *history = page->history;

    put_line(page, page->escape == PMCI_FOR_MARKDOWN ? "### pmc " : "pmc ", summary_of(history));
    for (size_t i = 0; i < history->obstacles.count; i++)
        put_line(page, i ? "- " : "\n- ", history->obstacles.list[i]);
    for (size_t i = 0; i < history->step_count; i++)
        put_step(page, &history->steps[i]);
    put_costs(page);
    put_skipped(page);
}

void write_history_text(struct pmci_sink *sink, const void *content)
{
    put_page(&(struct page){sink, PMCI_FOR_TERMINAL, content});
}

void write_history_markdown(struct pmci_sink *sink, const void *content)
{
    put_page(&(struct page){sink, PMCI_FOR_MARKDOWN, content});
}
