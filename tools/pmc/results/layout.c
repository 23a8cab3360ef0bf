/* Selects and sorts results, and hands them to the header's writers. */
#include "writers.h"

#include <ctype.h>
#include <libgen.h>
#include <pmc_impl/format/output.h>
#include <pmc_impl/format/write_google.h>

struct layout {
    struct pmci_globs globs;
    int event;
    unsigned event_count;
    bool has_histograms; /* for a report that is to be added to others */
    struct pmci_section *section;
};

static bool has_spreads(const struct region *region, unsigned events)
{
    for (unsigned i = 0; i < events; i++) {
        if (region->values[i].spread.runs)
            return true;
    }
    return false;
}

static void fill_row(struct pmci_row *row, const struct region *region, const struct layout *layout)
{
    unsigned events = layout->event_count;
    struct pmc_stats *stats = NEW_EXACTLY(struct pmc_stats, events);
    struct pmci_details *details = NEW_EXACTLY(struct pmci_details, events);
    struct pmci_spread *spreads =
        has_spreads(region, events) ? NEW_EXACTLY(struct pmci_spread, events) : NULL;
    struct pmci_tally *tallies =
        layout->has_histograms ? NEW_EXACTLY(struct pmci_tally, events) : NULL;

    for (unsigned i = 0; i < events; i++) {
        stats[i] = region->values[i].stats;
        details[i] = region->values[i].details;
        if (spreads)
            spreads[i] = region->values[i].spread;
        if (tallies && !region->values[i].lacks_histogram)
            tallies[i] = region->values[i].tally;
    }
    row->calls = region->calls;
    row->threads = region->threads;
    row->other_threads = region->other_threads;
    row->details = details;
    row->tallies = tallies;
    row->operations = region->operations;
    row->items = region->items;
    row->bytes = region->bytes;
    row->facts = region->facts;
    row->origin = region;
    row->stats = stats;
    row->spreads = spreads;
}

static void add_rows(struct layout *layout, struct region *parent,
                     const struct pmci_row *parent_row)
{
    struct pmci_section *section = layout->section;

    sort_children(parent, layout->event);
    for (size_t i = 0; i < parent->child_count; i++) {
        struct region *region = parent->children[i];
        struct pmci_row *row = &section->rows[section->size++];

        *row = (struct pmci_row){.parent = parent_row,
                                 .name = region->name,
                                 .depth = parent_row ? parent_row->depth + 1 : 0};
        if (region->values && selection_takes(&layout->globs, region))
            fill_row(row, region, layout);
        add_rows(layout, region, row);
        if (!row->stats && row == &section->rows[section->size - 1])
            section->size--;
    }
}

static size_t count_regions(const struct region *region)
{
    size_t count = region->child_count;

    for (size_t i = 0; i < region->child_count; i++)
        count += count_regions(region->children[i]);
    return count;
}

static const struct pmci_report *lay_out(struct results *results, struct view_options options,
                                         int format)
{
    static struct layout layout;
    struct pmci_report *report = &results->report;

    selection_init(&layout.globs, options.globs);
    layout.event = options.event;
    layout.event_count = report->event_count;
    report->is_brief = results->conditions[STRING_ROUTINES] != NULL; /* it is a baseline */
    layout.has_histograms = !report->is_brief && (report->rank || report->ranks > 1);
    layout.has_histograms |= format == FORMAT_HTML;
    report->is_of_suite = results->conditions[SUITE] != NULL;
    report->shows_details = options.shows_details;
    report->put_more = put_own_keys;
    pmci_report_add_metrics(report);
    report->section_count = 1 + results->view_count;
    report->sections = NEW(struct pmci_section, report->section_count);
    for (size_t i = 0; i < report->section_count; i++) {
        struct thread_view view =
            i ? results->views[i - 1] : (struct thread_view){.root = results->root};

        layout.section = &report->sections[i];
        *layout.section = (struct pmci_section){view.name, i, view.id,
                                                NEW(struct pmci_row, count_regions(view.root)), 0};
        add_rows(&layout, view.root, NULL);
    }
    selection_check(&layout.globs);
    return report;
}

static int event_to_fold(const struct pmci_report *report, int chosen)
{
    for (unsigned i = 0; chosen < 0 && i < report->event_count; i++)
        chosen = report->events[i].reason ? -1 : (int)i;
    if (chosen < 0)
        die("no event of this report was counted, so there is nothing to fold");
    return chosen;
}

struct printing {
    struct results *results;
    int format;
    struct view_options options;
};

static void write_results(struct pmci_sink *sink, const void *argument)
{
    const struct printing *printing = argument;
    const struct pmci_report *report = &printing->results->report;

    if (printing->format == FORMAT_FOLDED && printing->results->is_profile &&
        printing->options.event < 0) {
        for (unsigned event = 0; event < report->event_count; event++)
            write_folded(sink, printing->results, (int)event);
        return;
    }
    if (printing->format == FORMAT_FOLDED)
        write_folded(sink, printing->results, event_to_fold(report, printing->options.event));
    else if (printing->format == FORMAT_GOOGLE)
        pmci_write_google(sink, report);
    else if (printing->format == FORMAT_HTML)
        write_report_page(sink, printing->results, printing->options);
    else if (printing->format == FORMAT_PPROF)
        write_pprof(sink, printing->results, printing->options);
    else if (printing->results->is_profile && printing->format == PMC_TABLE)
        write_hotspots(sink, printing->results, printing->options, PMCI_FOR_TERMINAL);
    else if (printing->results->is_profile && printing->format == PMC_MARKDOWN)
        write_hotspots(sink, printing->results, printing->options, PMCI_FOR_MARKDOWN);
    else
        pmci_write_report(sink, report, (enum pmc_format)printing->format);
    if (printing->format == PMC_CSV)
        write_places_as_csv(sink, report);
}

int results_print(struct results *results, struct view_options options, int format, FILE *stream)
{
    struct printing printing = {results, format, options};
    struct pmci_sink sink;

    lay_out(results, options, format);
    results->report.colour = wants_colour(stream);
    pmci_sink_init(&sink, NULL, fileno(stream));
    write_results(&sink, &printing);
    return pmci_sink_flush(&sink);
}

int results_save(struct results *results, struct view_options options, int format, const char *path)
{
    struct printing printing = {results, format, options};
    char expanded[PMCI_PATH_SIZE];
    int error = pmci_path_expand(expanded, "", path);

    lay_out(results, options, format);
    results->report.colour = 0;
    if (format == FORMAT_FOLDED && !results->is_profile)
        printing.options.event = event_to_fold(&results->report, options.event);
    return error ? error : pmci_output_to_path(write_results, &printing, expanded);
}

bool has_ending(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) &&
           pmci_equal_ignoring_case(path + strlen(path) - strlen(ending), ending);
}

int format_of_path(const char *path)
{
    if (has_ending(path, ".folded"))
        return FORMAT_FOLDED;
    if (has_ending(path, ".html") || has_ending(path, ".htm"))
        return FORMAT_HTML;
    if (has_ending(path, ".pb.gz") || has_ending(path, ".pprof"))
        return FORMAT_PPROF;
    return (int)pmci_format_of(path);
}

/* What follows a dot may also be a number, a date or a placeholder. */
void remark_on_extension(const char *path)
{
    static const char *const of_text[] = {".txt", ".text", ".log", ".out"};
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    bool is_unknown = dot && dot > name && isalpha((unsigned char)dot[1]) &&
                      format_of_path(path) == PMC_TABLE && !pmci_path_is_stream(path);

    for (size_t i = 0; i < PMCI_LENGTH(of_text); i++)
        is_unknown &= !has_ending(path, of_text[i]);
    if (is_unknown)
        say("%s gets the table as text, since there is no format for %s; the extensions are .json, "
            ".csv, .md, .html, .folded, .pb.gz and .txt",
            path, dot);
}

void check_output(const char *path)
{
    char expanded[PMCI_PATH_SIZE];
    struct stat status;
    bool exists;

    if (pmci_path_expand(expanded, "", path) < 0)
        die("cannot write %s: %s", path, strerror(ENAMETOOLONG));
    exists = stat(expanded, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        die("cannot write %s: it is a folder; name a file in it", path);
    if (access(exists && !S_ISREG(status.st_mode) ? expanded : dirname(expanded), W_OK) != 0)
        die("cannot write %s: %s", path, strerror(errno));
}
