/* A diff for people, on a terminal or in Markdown. */
#include "diff_table.h"

#include <math.h>
#include <pmc_impl/format/grid.h>

enum {
    USUAL_TOP = 10,
    TOP_LINES = 3 /* beneath each function */
};

struct page {
    struct pmci_sink *sink;
    const struct diff *diff;
    bool is_markdown;
    const struct event_diff *event; /* the one that is being written */
};

struct rows {
    struct diff_row *list;
    size_t count;
};

static void put_text(const struct page *page, const char *text)
{
    pmci_put_text(page->sink, text, page->is_markdown ? PMCI_FOR_MARKDOWN : PMCI_FOR_TERMINAL);
}

static size_t word_width(const char *word)
{
    struct pmci_sink measurer;

    pmci_sink_init(&measurer, NULL, -1);
    pmci_put_text(&measurer, word, PMCI_FOR_TERMINAL);
    return measurer.columns;
}

static void put_wrapped(const struct page *page, const char *before, const char *text)
{
    size_t width = page->is_markdown ? SIZE_MAX : pmci_table_width(page->sink);
    char *copy = checked(strdup(text));
    size_t used = strlen(before);

    pmci_put(page->sink, before);
    for (char *rest = copy, *word; (word = strsep(&rest, " "));) {
        bool is_full = word != copy && used + 1 + word_width(word) > width;
        const char *gap = is_full ? "\n  " : word != copy ? " " : "";

        pmci_put(page->sink, gap);
        put_text(page, word);
        used = (is_full ? strlen("  ") : used + strlen(gap)) + word_width(word);
    }
    pmci_put(page->sink, "\n");
    free(copy);
}

static void put_heading(const struct page *page, const char *heading)
{
    bool is_bold =
        !page->is_markdown && page->sink->descriptor == STDOUT_FILENO && wants_colour(stdout);

    pmci_put(page->sink, is_bold ? "\n\033[1m" : "\n");
    put_wrapped(page, page->is_markdown ? "#### " : "", heading);
    pmci_put(page->sink, is_bold ? "\033[0m" : page->is_markdown ? "\n" : "");
}

static void put_list(const struct page *page, const char *heading, const struct texts *texts)
{
    if (texts->count > 0)
        put_heading(page, heading);
    for (size_t i = 0; i < texts->count; i++)
        put_wrapped(page, "- ", texts->list[i]);
}

static struct diff_table table_for(const struct page *page, const char *subject)
{
    static const struct pmci_report_event calls = {0};
    const struct event_diff *event = page->event;

    return (struct diff_table){
        .subject = subject,
        .event = event ? event_on(page->diff, event, event->columns[NEW_SIDE] >= 0) : &calls,
        .is_markdown = page->is_markdown,
        .has_whole_names = page->diff->options.view.shows_full_names};
}

static struct diff_row stored_row(const struct diff_table *table, size_t index)
{
    return ((const struct diff_row *)table->content)[index];
}

/* Frees them. */
static void put_rows(const struct page *page, struct diff_table table, struct rows rows)
{
    table.count = rows.count;
    table.row_at = stored_row;
    table.content = rows.list;
    put_diff_table(page->sink, &table);
    free(rows.list);
}

/* A benchmark's calls are only its batches. */
static void put_calls(const struct page *page)
{
    struct rows rows = {0};

    for (size_t i = 0; i < page->diff->regions.count; i++) {
        struct region_pair pair = page->diff->regions.list[i];

        if (pair.old && pair.new &&pair.old->calls != pair.new->calls && !pair.new->operations)
            *APPEND(rows.list, rows.count) =
                (struct diff_row){.name = region_path(pair.new), .change = calls_change(pair)};
    }
    if (rows.count == 0)
        return;
    put_heading(page, "calls that changed");
    put_rows(page, table_for(page, "region"), rows);
}

static struct diff_row region_row(const struct diff_table *table, size_t index)
{
    const struct page *page = table->content;
    struct region_pair pair = page->diff->regions.list[index];

    return (struct diff_row){.name = region_path(either_region(pair)),
                             .change = region_change(page->diff, pair, page->event)};
}

static const char *line_name(const struct place_change *line)
{
    const char *shown = basename(line->lines[line->change.is_in[NEW_SIDE]]);
    unsigned long old;

    split_line(line->lines[OLD_SIDE], &old);
    return line_has_moved(line) ? text_of("%s (was %lu)", shown, old) : shown;
}

static void add_place(struct rows *rows, const struct place_change *place)
{
    const char *name =
        place->old_name ? text_of("%s (was %s)", place->name, place->old_name) : place->name;

    *APPEND(rows->list, rows->count) = (struct diff_row){.name = name, .change = place->change};
    for (size_t i = 0; i < place->part_count && i < TOP_LINES; i++)
        *APPEND(rows->list, rows->count) = (struct diff_row){
            .name = line_name(&place->parts[i]), .is_part = true, .change = place->parts[i].change};
}

static void put_places(const struct page *page)
{
    static const char *const subjects[] = {"function and line", "function", "object", "data"};
    struct shown_places shown = places_shown(page->diff, page->event, USUAL_TOP);
    struct diff_table table = table_for(page, subjects[page->diff->options.view.grouping]);
    struct rows rows = {0};

    pmci_put(page->sink, "\n");
    if (shown.count == 0) {
        put_wrapped(page, "",
                    shown.rest_count ? "No place changed by as much as 0.1% of all."
                                     : "No place changed.");
        return;
    }
    for (size_t i = 0; i < shown.count; i++)
        add_place(&rows, &page->event->places[i]);
    if (shown.count < page->event->place_count ||
        fabs(shown.rest_difference) > LEAST_SHARE * page->event->place_total)
        *APPEND(rows.list, rows.count) =
            (struct diff_row){.name = text_of("(%zu more)", shown.rest_count),
                              .is_remainder = true,
                              .change.difference = shown.rest_difference};
    table.total = page->event->place_total;
    put_rows(page, table, rows);
}

static const char *source_mark(const struct page *page)
{
    const struct pmci_report_event *old = event_on(page->diff, page->event, OLD_SIDE);
    const struct pmci_report_event *new = event_on(page->diff, page->event, NEW_SIDE);

    if (old && new &&pmci_is_simulated(old) != pmci_is_simulated(new))
        return pmci_is_simulated(old) ? " (old simulated)" : " (new simulated)";
    return pmci_is_simulated(old ? old : new) ? " (simulated)" : "";
}

/* An event with no figures has a note that says why. */
static void put_event(const struct page *page)
{
    const struct diff *diff = page->diff;
    struct diff_table table = table_for(page, "region");
    enum standing best = NOT_COMPARED;
    bool has_figures = false;

    for (size_t i = 0; i < diff->regions.count; i++) {
        struct change change = region_change(diff, diff->regions.list[i], page->event);

        has_figures |= change.figures[OLD_SIDE].exists || change.figures[NEW_SIDE].exists;
        best = change.standing > best ? change.standing : best;
    }
    if (!has_figures)
        return;
    put_heading(page, text_of("%s%s%s", page->event->name, source_mark(page),
                              best == NOISE_UNKNOWN ? "; noise unknown" : ""));
    table.count = diff->regions.count;
    table.row_at = region_row;
    table.content = page;
    put_diff_table(page->sink, &table);
    if (page->event->has_places)
        put_places(page);
}

static const char *side_text(const struct diff *diff, enum side side)
{
    unsigned long runs = diff->results[side]->report.runs;

    return runs > 1 ? text_of("%s (%lu runs)", diff->files[side], runs) : diff->files[side];
}

static void put_page(struct page page)
{
    const struct diff *diff = page.diff;

    put_wrapped(
        &page, page.is_markdown ? "### " : "",
        text_of("pmc: from %s to %s", side_text(diff, OLD_SIDE), side_text(diff, NEW_SIDE)));
    put_list(&page, "Cautions", &diff->cautions);
    put_calls(&page);
    for (page.event = diff->events; page.event < diff->events + diff->event_count; page.event++)
        put_event(&page);
    put_list(&page, "Notes", &diff->notes);
}

void write_diff_text(struct pmci_sink *sink, const void *content)
{
    put_page((struct page){sink, content, false, NULL});
}

void write_diff_markdown(struct pmci_sink *sink, const void *content)
{
    put_page((struct page){sink, content, true, NULL});
}
