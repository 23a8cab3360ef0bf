/* pmc report */
#include "../results/results.h"
#include "verbs.h"

static const char help[] =
    "Usage: pmc report [OPTION]... FILE\n"
    "Shows a report that was saved as JSON. A FILE of - is standard input.\n"
    "\n"
    "  -f, --format FORMAT   table, json, csv, markdown, folded for a flame graph, or google for\n"
    "                        Google Benchmark's JSON\n"
    "  -o, --output FILE     write there; .json, .csv, .md and .folded choose the format\n"
    "      --regions GLOBS   show only these; a glob with a / matches the whole path\n"
    "  -s, --sort EVENT      put the greatest total first; also the event to fold\n"
    "For a profile from `pmc record`:\n" PROFILE_HELP "\n"
    "Examples:\n"
    "  pmc report --regions 'parse*' --sort l2-misses report.json\n"
    "  pmc report --format folded report.json | flamegraph.pl >flames.svg\n";

static int event_named(const struct pmci_report *report, const char *name)
{
    int event = pmci_report_event_named(report, name);
    char names[1024] = "";

    for (unsigned i = 0; i < report->event_count; i++) {
        pmci_append(names, sizeof names, i ? ", " : "");
        pmci_append(names, sizeof names, report->events[i].name);
    }
    if (event < 0)
        die("the report has no event \"%s\"; it has %s", name, names);
    if (report->events[event].reason)
        die("%s was not counted: %s", name, report->events[event].reason);
    return event;
}

int report_verb(int argc, char **argv)
{
    static const char *const formats[] = {"table",  "json",   "csv", "markdown",
                                          "folded", "google", NULL};
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"regions", required_argument, NULL, 'R'},
        {"sort", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        PROFILE_OPTIONS,
        {0},
    };
    struct view_options view = {.event = -1};
    const char *output = NULL;
    const char *sort = NULL;
    struct results *results;
    const char *why;
    int format = -1;
    int error;

    for (int option; (option = next_option(argc, argv, ":f:o:s:gh", options, help)) != -1;) {
        take_profile_option(&view, option);
        if (option == 'f')
            format = word_option("--format", optarg, formats);
        output = option == 'o' ? optarg : output;
        sort = option == 's' ? optarg : sort;
        view.globs = option == 'R' ? optarg : view.globs;
    }
    if (optind != argc - 1)
        die("report takes one FILE; see `pmc report --help`");
    results = results_load(argv[optind], &why);
    if (!results)
        die("cannot read %s: %s", argv[optind], why);
    if (!results->is_profile && (view.shows_callers || view.top || view.grouping))
        die("%s has no places to show; make it with `pmc record`", argv[optind]);
    if (view.shows_callers && !results->has_callers)
        die("%s was recorded without callers; use `pmc record --callers`", argv[optind]);
    if (sort)
        view.event = event_named(&results->report, sort);
    if (format < 0)
        format = output ? format_of_path(output) : PMC_TABLE;
    error = output ? results_save(results, view, format, output)
                   : results_print(results, view, format, stdout);
    if (error && error != -EPIPE)
        die("cannot write %s: %s", output ? output : "the report", strerror(-error));
    return EXIT_SUCCESS;
}
