/* A verdict for people: on a terminal, or in Markdown. */
#include "internal.h"

#include <math.h>
#include <pmc_impl/format/grid.h>

enum {
    TABLE_COLUMNS = 8,
    MOST_EXPLAINED = 20 /* the rest are only in the table */
};

const char *figure_text(double value)
{
    uint64_t hundredths = (uint64_t)(fmod(fabs(value), 1) * 100 + 0.5);
    struct pmci_sink sink;

    pmci_sink_init(&sink, NULL, -1);
    pmci_put_grouped(&sink, (uint64_t)fmin(fabs(value), 1e19) + hundredths / 100, ',');
    return text_of(value == floor(value) ? "%s%.*s" : "%s%.*s.%02u", value < 0 ? "-" : "",
                   (int)sink.used, sink.buffer, (unsigned)(hundredths % 100));
}

static const char *signed_text(double value)
{
    return text_of("%s%s", value > 0 ? "+" : "", figure_text(value));
}

const char *change_text(double change)
{
    if (isnan(change) || isinf(change))
        return isnan(change) ? "-" : "from 0";
    return change == 0 ? "0%" : text_of("%+.*f%%", fabs(change) < 0.001 ? 4 : 2, 100 * change);
}

const char *outcome_word(enum outcome outcome)
{
    static const char *const words[] = {"shown", "pass", "unjudged", "regression", "error"};

    return words[outcome];
}

const char *verdict_summary(const struct verdict *verdict)
{
    size_t counts[MISUSED + 1] = {0};
    size_t gated;

    for (size_t i = 0; i < verdict->count; i++)
        counts[verdict->findings[i].outcome]++;
    gated = verdict->count - counts[SHOWN];
    if (verdict->outcome == PASSED)
        return text_of("passed: %zu of %zu checks within limits", counts[PASSED], gated);
    if (verdict->outcome == REGRESSED)
        return text_of("FAILED: %zu of %zu checks over the limit", counts[REGRESSED], gated);
    if (verdict->outcome == MISUSED)
        return "ERROR: a rule matches nothing";
    return counts[UNJUDGED] ? text_of("CANNOT JUDGE %zu of %zu checks", counts[UNJUDGED], gated)
                            : "CANNOT JUDGE";
}

static const char *event_text(const struct finding *finding)
{
    return text_of("%s%s%s", finding->event,
                   finding->per_operation ? "/op"
                   : finding->per_call    ? "/call"
                                          : "",
                   finding->is_simulated ? " (simulated)" : "");
}

const char *finding_text(const struct finding *finding)
{
    if (finding->reason)
        return text_of("%s, %s: %s", finding->path, event_text(finding), finding->reason);
    if (finding->rule->kind == BUDGET)
        return text_of("%s, %s: %s is %s over the budget %s", finding->path, event_text(finding),
                       figure_text(finding->new.value),
                       figure_text(finding->new.value - finding->rule->amount),
                       finding->rule->text);
    return text_of("%s, %s: %s -> %s (%s), over the limit %s", finding->path, event_text(finding),
                   figure_text(finding->old.value), figure_text(finding->new.value),
                   change_text(finding_change(finding)), finding->rule->text);
}

const char *culprit_text(const struct culprit *culprit)
{
    return text_of("%s in %s (%s -> %s)", signed_text(culprit->new - culprit->old),
                   culprit->function, figure_text(culprit->old), figure_text(culprit->new));
}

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

static const char *figure_cell(const struct figure *figure)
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

static void put_table(struct pmci_sink *sink, const struct verdict *verdict, bool is_markdown)
{
    struct pmci_grid grid = {verdict->count + 1, TABLE_COLUMNS, 0,  is_markdown, 0,
                             put_cell,           NULL,          {0}};
    const char **cells = NEW(const char *, verdict->count *TABLE_COLUMNS);

    for (size_t i = 0; i < verdict->count; i++)
        fill_cells(&verdict->findings[i], verdict->is_of_one_run, &cells[i * TABLE_COLUMNS]);
    grid.content = cells;
    grid.bold_headings = sink->descriptor == STDOUT_FILENO && !is_markdown && wants_colour(stdout);
    pmci_grid_measure(&grid);
    pmci_put(sink, "\n");
    pmci_grid_put(sink, &grid);
    free(cells);
}

static void put_item(struct pmci_sink *sink, const char *bullet, const char *text,
                     enum pmci_escape escape)
{
    pmci_put(sink, bullet);
    pmci_put_text(sink, text, escape);
    pmci_put(sink, "\n");
}

static void put_failures(struct pmci_sink *sink, const struct verdict *verdict,
                         enum pmci_escape escape)
{
    pmci_put(sink, verdict->outcome == PASSED ? "" : "\n");
    for (size_t i = 0; i < verdict->obstacles.count; i++)
        put_item(sink, "- ", verdict->obstacles.list[i], escape);
    for (size_t i = 0; i < verdict->count && i < MOST_EXPLAINED; i++) {
        const struct finding *finding = &verdict->findings[i];

        if (finding->outcome <= PASSED || finding->runs_differ)
            continue;
        put_item(sink, "- ", finding_text(finding), escape);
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
    if (verdict->count > 0)
        put_table(sink, verdict, escape == PMCI_FOR_MARKDOWN);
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
