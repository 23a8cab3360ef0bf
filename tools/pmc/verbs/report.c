/* pmc report */
#include "../results/results.h"
#include "verbs.h"

static const char help[] =
    "Usage: pmc report [OPTION]... FILE...\n"
    "Shows a report that was saved as JSON. A FILE of - is standard input. Several, such as those "
    "of\n"
    "an MPI job's ranks, are added up and compared.\n"
    "\n"
    "  -f, --format FORMAT   table, json, csv, markdown, html for a page to send, pprof,\n"
    "                        folded for a flame graph, or google for Google Benchmark's JSON\n"
    "  -o, --output FILE     write there; .json, .csv, .md, .html, .pb.gz and .folded choose the "
    "format\n"
    "      --regions GLOBS   show only these; a glob with a / matches the whole path\n"
    "  -s, --sort EVENT      put the greatest total first; also the event to fold\n"
    "      --details         add distributions and pmc's overhead to a table (PMC_DETAILS=1)\n"
    "For a profile from `pmc record`:\n" PROFILE_HELP "\n"
    "Examples:\n"
    "  pmc report --regions 'parse*' --sort l2-misses report.json\n"
    "  pmc report rank-*.json\n"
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

static struct results *load(const char *path)
{
    const char *why;
    struct results *results = results_load(path, &why);

    if (!results)
        die("cannot read %s: %s", path, why);
    return results;
}

/* NULL if the two can be added up. */
static const char *why_unlike(const struct results *a, const struct results *b)
{
    if (a->is_profile != b->is_profile || a->has_callers != b->has_callers ||
        a->has_data != b->has_data)
        return "they are not both profiles of one kind";
    if (a->report.event_count != b->report.event_count)
        return "they have other events";
    for (unsigned i = 0; i < a->report.event_count; i++) {
        const struct pmci_report_event *event = &a->report.events[i];
        int other = pmci_report_event_named(&b->report, event->name);

        if (other < 0 || pmci_report_event_named(&a->report, b->report.events[i].name) < 0)
            return "they have other events";
        if (pmci_is_simulated(event) != pmci_is_simulated(&b->report.events[other]))
            return "only one of them is simulated";
    }
    return NULL;
}

/* With no figures yet. */
static struct results *results_like(const struct results *first)
{
    struct results *sum = results_new();
    const struct pmci_report *report = &first->report;

    sum->report = *report;
    sum->report.threads = sum->report.ranks = sum->report.problem_count = 0;
    sum->report.problems = NULL;
    sum->report.rank = NULL;
    sum->is_profile = first->is_profile;
    sum->has_callers = first->has_callers;
    sum->has_data = first->has_data;
    sum->report.host[0] = '\0';
    for (size_t i = 0; i < report->problem_count; i++) {
        if (problem_kind(&report->problems[i]) == PMCI_UNAVAILABLE_EVENT)
            results_copy_problem(sum, &report->problems[i]);
    }
    return sum;
}

/* Only one of them is in memory at a time. */
static struct results *load_sum(char **paths)
{
    struct results *sum = NULL;

    for (char **path = paths; *path; path++) {
        struct results *part = load(*path);
        const char *why = sum ? why_unlike(sum, part) : NULL;

        if (why)
            die("%s cannot be added to %s: %s; measure all alike", *path, paths[0], why);
        sum = sum ? sum : results_like(part);
        results_add(sum, part, *path);
        results_add_profile(sum, part);
        results_free(part);
    }
    return sum;
}

int report_verb(int argc, char **argv)
{
    static const char *const formats[] = {"table",  "json", "csv",   "markdown", "folded",
                                          "google", "html", "pprof", NULL};
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"regions", required_argument, NULL, 'R'},
        {"sort", required_argument, NULL, 's'},
        {"details", no_argument, NULL, 'D'},
        {"help", no_argument, NULL, 'h'},
        PROFILE_OPTIONS,
        {0},
    };
    struct view_options view = {.event = -1, .shows_details = wants_details()};
    const char *output = NULL;
    const char *sort = NULL;
    struct results *results;
    int format = -1;
    int error;

    for (int option; (option = next_option(argc, argv, ":f:o:s:gh", options, help)) != -1;) {
        take_profile_option(&view, option);
        if (option == 'f')
            format = word_option("--format", optarg, formats);
        output = option == 'o' ? optarg : output;
        view.shows_details |= option == 'D';
        sort = option == 's' ? optarg : sort;
        view.globs = option == 'R' ? optarg : view.globs;
    }
    if (optind == argc)
        die("report needs a FILE; see `pmc report --help`");
    if (output && format < 0)
        remark_on_extension(output);
    results = optind == argc - 1 ? load(argv[optind]) : load_sum(argv + optind);
    if (!results->is_profile && (view.shows_callers || view.top || view.grouping || view.annotates))
        die("%s has no places to show; make it with `pmc record`", argv[optind]);
    if (view.shows_callers && !results->has_callers)
        die("%s was recorded without callers; use `pmc record --callers`", argv[optind]);
    if (view.grouping == GROUP_BY_DATA && !results->has_data)
        die("%s was recorded without data; use `pmc record --data`", argv[optind]);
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
