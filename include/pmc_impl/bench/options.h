/* The command line of a program of benchmarks. */
#ifndef PMCI_BENCH_OPTIONS_H
#define PMCI_BENCH_OPTIONS_H

#include "../events/parse_terms.h"
#include "case.h"

static const char pmci_bench_help[] =
    "Runs this program's benchmarks, and prints the median cost of one operation.\n"
    "\n"
    "  --list            print their names\n"
    "  --filter GLOBS    run only these: NAME, NAME/SIZE, or globs of them\n"
    "  --baseline NAME   compare all the others with this one\n"
    "  --events LIST     what to count (PMC_EVENTS); more than fit are counted in several passes\n"
    "  --format FORMAT   table, json, csv, markdown, or google for Google Benchmark's JSON\n"
    "  --output FILE     save the report there (PMC_OUTPUT), and print the table\n"
    "  --cold LEVEL      evict l1, l2 or llc before each operation\n"
    "  --max-time S      seconds for each benchmark and size; 0.5 by default\n"
    "  --iterations N    operations in each batch; by default as many as the time allows\n"
    "\n"
    "With no PMU, on x86-64 `pmc run -- PROGRAM` gives simulated instructions and misses.\n";

enum {
    PMCI_GOOGLE_JSON = PMC_MARKDOWN + 1
};

struct pmci_bench_command {
    int lists, helps;
    const char *filter, *baseline, *events, *output;
    int format; /* -1 if it is not given */
    struct pmci_run_options options;
};

static int pmci_word_index(const char *text, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (pmci_same_name(text, words[i]))
            return i;
    }
    return -1;
}

/* Returns NULL, or what is wrong. */
static const char *pmci_bench_take_option(struct pmci_bench_command *command, const char *option,
                                          const char *value)
{
    static const char *const formats[] = {"table", "json", "csv", "markdown", "google", NULL};
    static const char *const levels[] = {"l1", "l2", "llc", NULL};
    struct pmci_run_options *options = &command->options;

    if (strcmp(option, "--filter") == 0) {
        command->filter = value;
    } else if (strcmp(option, "--baseline") == 0) {
        command->baseline = value;
    } else if (strcmp(option, "--events") == 0) {
        command->events = value;
    } else if (strcmp(option, "--output") == 0) {
        command->output = value;
    } else if (strcmp(option, "--format") == 0) {
        command->format = pmci_word_index(value, formats);
        return command->format < 0 ? "it takes table, json, csv, markdown or google" : NULL;
    } else if (strcmp(option, "--cold") == 0) {
        options->cold = (enum pmc_cache)(pmci_word_index(value, levels) + 1);
        return options->cold ? NULL : "it takes l1, l2 or llc";
    } else if (strcmp(option, "--max-time") == 0) {
        double seconds = pmci_parse_scale(value);

        options->max_ns = seconds <= 1e6 ? (uint64_t)(seconds * 1e9) : 0;
        return options->max_ns ? NULL : "it takes seconds, such as 0.5, up to a million";
    } else if (strcmp(option, "--iterations") == 0) {
        if (!pmci_parse_number(value, 10, &options->iterations) ||
            options->iterations - 1 >= PMCI_MOST_ITERATIONS)
            return "it takes a whole number from 1 to 2^30";
    } else {
        return "there is no such option; see --help";
    }
    return *value ? NULL : "it needs a value";
}

/* Takes --option VALUE and --option=VALUE. Returns 0 after saying what is wrong. */
static int pmci_bench_parse(struct pmci_bench_command *command, int argc, char **argv)
{
    memset(command, 0, sizeof *command);
    command->format = -1;
    command->options.max_ns = 500000000;
    for (int i = 1; i < argc; i++) {
        const char *equals = strchr(argv[i], '=');
        const char *mistake = NULL;
        char option[32] = "";

        pmci_append(option, sizeof option, argv[i]);
        option[strcspn(option, "=")] = '\0';
        if (strcmp(argv[i], "--list") == 0)
            command->lists = 1;
        else if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            command->helps = 1;
        else
            mistake = pmci_bench_take_option(command, option,
                                             equals         ? equals + 1
                                             : i + 1 < argc ? argv[++i]
                                                            : "");
        if (mistake) {
            pmci_notice(option, mistake);
            return 0;
        }
    }
    return 1;
}

#endif
