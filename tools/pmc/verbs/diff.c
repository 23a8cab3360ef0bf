/* pmc diff */
#include "../judging/diff.h"
#include "../page/page.h"
#include "verbs.h"

#include <pmc_impl/format/output.h>

static const char help[] =
    "Usage: pmc diff [OPTION]... OLD.json NEW.json\n"
    "Shows what changed between two reports, baselines, benchmark reports or profiles. It gives "
    "no\n"
    "verdict, and exits with 0 whatever changed. One file may be -, for standard input.\n"
    "\n"
    "  -e, --events LIST     show only these events\n"
    "  -f, --format FORMAT   text, markdown, html, csv or json\n"
    "  -o, --output FILE     write there; .txt, .md, .html, .csv and .json choose the format\n"
    "      --regions GLOBS   show only these; a glob with a / matches the whole path\n"
    "      --full-names      do not shorten names\n"
    "For two profiles from `pmc record`:\n"
    "      --by WHAT         line, for functions with their lines; function, object or data\n"
    "      --top N           show so many for each event; 10 by default, and all in CSV and JSON\n"
    "\n"
    "Examples:\n"
    "  pmc diff before.json after.json\n"
    "  pmc diff -e l1d-misses --regions 'parse*' -o changes.md before.json after.json\n";

static const char *const format_names[] = {"text", "markdown", "csv", "json", "html", NULL};

static void write_diff_page(struct pmci_sink *sink, const void *diff)
{
    write_page(sink, write_diff_json, write_own_origin, diff);
}

/* In the order of their names. */
static const struct format {
    const char *extension;
    pmci_writer *write;
} formats[] = {
    {".txt", write_diff_text},  {".md", write_diff_markdown}, {".csv", write_diff_csv},
    {".json", write_diff_json}, {".html", write_diff_page},
};

struct request {
    struct diff diff;
    const struct format *format; /* NULL if none is given */
    const char *output;
    bool asks_for_places;
};

static const struct format *format_for(const char *path)
{
    const char *extension = strrchr(basename(path), '.');

    for (size_t i = 0; extension && i < PMCI_LENGTH(formats); i++) {
        if (pmci_equal_ignoring_case(extension, formats[i].extension))
            return &formats[i];
    }
    if (extension)
        die("-o takes a name that ends in .txt, .md, .html, .csv or .json, not \"%s\"; for "
            "another, give "
            "--format too",
            path);
    return formats;
}

/* The commas within cpu/event=1,umask=2/ belong to that name. */
static void add_events(struct texts *events, const char *list)
{
    bool is_in_terms = false;

    for (const char *name = list, *at = list; name; at++) {
        is_in_terms ^= *at == '/';
        if (*at && (*at != ',' || is_in_terms))
            continue;
        name += strspn(name, " ");
        texts_add(events, checked(strndup(name, (size_t)(at - name))));
        name = *at ? at + 1 : NULL;
    }
}

static void take_option(struct request *request, int option)
{
    static const char *const groupings[] = {"line", "function", "object", "data", NULL};
    struct view_options *view = &request->diff.options.view;

    if (option == 'e')
        add_events(&request->diff.options.events, optarg);
    if (option == 'f')
        request->format = &formats[word_option("--format", optarg, format_names)];
    if (option == 'o' && request->output)
        die("diff writes one file; give -o once");
    if (option == 'B')
        view->grouping = (enum grouping)word_option("--by", optarg, groupings);
    if (option == 'T')
        view->top = number_option("--top", optarg, 1, 1000000);
    request->output = option == 'o' ? optarg : request->output;
    request->asks_for_places |= option == 'B' || option == 'T';
    view->globs = option == 'R' ? optarg : view->globs;
    view->shows_full_names |= option == 'N';
}

static bool are_one_file(const char *first, const char *second)
{
    struct stat a;
    struct stat b;

    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void load_side(struct request *request, enum side side)
{
    const char *path = request->diff.files[side];
    struct results *results;
    const char *why;

    if (request->output && are_one_file(strcmp(path, "-") ? path : "/dev/stdin", request->output))
        die("-o %s would put the diff in the place of a report; name another file",
            request->output);
    results = request->diff.results[side] = results_load(path, &why);
    if (!results)
        die("cannot read %s: %s", path, why);
    if (request->asks_for_places && !results->is_profile)
        die("%s has no places to compare; make it with `pmc record`", path);
    if (request->diff.options.view.grouping == GROUP_BY_DATA && !results->has_data)
        die("%s was recorded without data; use `pmc record --data`", path);
}

static void write_diff(const struct request *request)
{
    char path[PMCI_PATH_SIZE] = "";
    int error;

    if (request->output) {
        pmci_path_append(path, request->output);
        error = pmci_output_to_path(request->format->write, &request->diff, path);
    } else {
        error = pmci_output(request->format->write, &request->diff, NULL, STDOUT_FILENO);
    }
    if (error && error != -EPIPE)
        die("cannot write %s: %s", request->output ? request->output : "the diff",
            strerror(-error));
}

int diff_verb(int argc, char **argv)
{
    static const struct option options[] = {
        {"events", required_argument, NULL, 'e'},
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"regions", required_argument, NULL, 'R'},
        {"full-names", no_argument, NULL, 'N'},
        {"by", required_argument, NULL, 'B'},
        {"top", required_argument, NULL, 'T'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static struct request request;

    for (int option; (option = next_option(argc, argv, ":e:f:o:h", options, help)) != -1;)
        take_option(&request, option);
    if (argc - optind != SIDES)
        die("diff takes two files, the old and the new; see `pmc diff --help`");
    if (strcmp(argv[optind], "-") == 0 && strcmp(argv[optind + 1], "-") == 0)
        die("only one of the two files can be standard input");
    if (!request.format)
        request.format = request.output ? format_for(request.output) : formats;
    if (request.output)
        check_output(request.output);
    for (enum side side = OLD_SIDE; side < SIDES; side++) {
        request.diff.files[side] = argv[optind + (int)side];
        load_side(&request, side);
    }
    diff_compare(&request.diff);
    write_diff(&request);
    return EXIT_SUCCESS;
}
