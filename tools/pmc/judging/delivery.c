/* The options that `gate`, `compare` and `history` share, and the writing of their verdict. */
#include "../page/page.h"
#include "commits.h"
#include "internal.h"

#include <pmc_impl/format/output.h>

static const char *const format_names[] = {"text", "markdown", "junit", "bencher",
                                           "json", "html",     NULL};

static const char *const aim_names[] = {"instructions", "speed", NULL};

enum document {
    VERDICT,
    HISTORY,
    DOCUMENTS
};

static void write_verdict_extras(struct pmci_sink *sink, const void *content)
{
    const struct verdict *verdict = content;

    pmci_put(sink, verdict->is_of_one_run ? "{\"one_run\": true, " : "{");
    put_own_origin(sink);
    pmci_put(sink, "}");
}

static void write_verdict_page(struct pmci_sink *sink, const void *verdict)
{
    write_page(sink, write_verdict_json, write_verdict_extras, verdict);
}

static void write_history_page(struct pmci_sink *sink, const void *history)
{
    write_page(sink, write_history_json, write_own_origin, history);
}

/* In the order of the formats' names. */
static const struct format {
    const char *ending;
    pmci_writer *write[DOCUMENTS];
} formats[] = {
    {".txt", {write_verdict_text, write_history_text}},
    {".md", {write_verdict_markdown, write_history_markdown}},
    {".xml", {write_verdict_junit, NULL}},
    {".bmf.json", {write_verdict_bencher, NULL}},
    {".json", {write_verdict_json, write_history_json}},
    {".html", {write_verdict_page, write_history_page}},
};

static const struct format *format_for(const char *path)
{
    for (size_t i = 0; i < PMCI_LENGTH(formats); i++) {
        if (has_ending(path, formats[i].ending))
            return &formats[i];
    }
    die("-o takes a name that ends in .txt, .md, .html, .xml, .json or .bmf.json, not \"%s\"",
        path);
}

bool take_judging_option(struct judging_options *options, int option)
{
    switch (option) {
    case 'l':
        rules_add(&options->rules, optarg);
        return true;
    case OPTION_RULES:
        rules_add_file(&options->rules, optarg);
        return true;
    case OPTION_JUDGE:
        rules_set_aim(&options->rules,
                      AIM_INSTRUCTIONS + (unsigned)word_option("--judge", optarg, aim_names));
        return true;
    case 'f':
        options->format = word_option("--format", optarg, format_names);
        return true;
    case 'o':
        format_for(optarg);
        check_output(optarg);
        texts_add(&options->outputs, optarg);
        return true;
    default:
        return false;
    }
}

void protect_from_outputs(const char *path, const struct judging_options *options)
{
    char *kept = realpath(path, NULL);

    for (size_t i = 0; i < options->outputs.count; i++) {
        const char *output = options->outputs.list[i];

        if (strcmp(output, path) == 0 || (kept && text_order(realpath(output, NULL), kept) == 0))
            die("-o %s would put the verdict in the place of a report; name another file", output);
    }
}

/* A verdict that cannot be written is no pass. */
static int write_everywhere(enum document document, const void *content, int status,
                            const struct judging_options *options)
{
    int error = pmci_output(formats[options->format].write[document], content, NULL, STDOUT_FILENO);

    if (error && error != -EPIPE)
        say("cannot write the verdict: %s", strerror(-error));
    status = error && error != -EPIPE && !status ? EXIT_CANNOT_JUDGE : status;
    for (size_t i = 0; i < options->outputs.count; i++) {
        char path[PMCI_PATH_SIZE] = "";

        pmci_path_append(path, options->outputs.list[i]);
        error = pmci_output_to_path(format_for(path)->write[document], content, path);
        if (error)
            say("cannot write %s: %s", options->outputs.list[i], strerror(-error));
        status = error && !status ? EXIT_CANNOT_JUDGE : status;
    }
    return status;
}

int deliver(const struct verdict *verdict, const struct judging_options *options)
{
    int status = write_everywhere(VERDICT, verdict, verdict_status(verdict), options);

    if (status != 0 && options->format != 0)
        say("%s", verdict_summary(verdict));
    return status;
}

void check_history_formats(const struct judging_options *options)
{
    bool can_be_written = formats[options->format].write[HISTORY];

    for (size_t i = 0; i < options->outputs.count; i++)
        can_be_written &= format_for(options->outputs.list[i])->write[HISTORY] != NULL;
    if (!can_be_written)
        die("a history cannot be written as junit or bencher; choose text, markdown, html or json");
}

int deliver_history(const struct history *history, const struct judging_options *options)
{
    return write_everywhere(HISTORY, history, history_status(history), options);
}

void give_up(const char *obstacle, const struct judging_options *options)
{
    struct verdict verdict = {.outcome = UNJUDGED};

    texts_add(&verdict.obstacles, obstacle);
    if (options->format != 0)
        say("%s", obstacle);
    exit(deliver(&verdict, options));
}

struct results *load_to_judge(const char *path, const struct judging_options *options)
{
    const char *why;
    struct results *results;

    protect_from_outputs(path, options);
    results = results_load(path, &why);
    if (!results)
        give_up(text_of("cannot read %s: %s%s", path, why,
                        access(path, F_OK) == 0 ? "" : "; `pmc gate --save` makes a baseline"),
                options);
    return results;
}

struct results *load_with_rules(const char *path, struct judging_options *options)
{
    struct results *results = load_to_judge(path, options);
    const char *mistake = rules_add_stored(&options->rules, results);

    if (mistake)
        give_up(text_of("cannot read the rules in %s: %s", path, mistake), options);
    return results;
}
