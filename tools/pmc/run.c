/* pmc run */
#include "measure.h"

#include <libgen.h>
#include <sys/stat.h>

#define SIMULATED_EVENTS "instructions,l2-misses,llc-misses"

static const char help[] =
    "Usage: pmc run [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "Runs a command, and prints on stderr what it cost, as a whole and in each region.\n"
    "Exits as the command did, or with 125, 126 or 127 as env(1) does.\n"
    "\n"
    "  -e, --events LIST     what to count (PMC_EVENTS); by default " PMCI_DEFAULT_EVENTS "\n"
    "                        on hardware, and " SIMULATED_EVENTS " when simulated\n"
    "      --pmu PMU         auto, hardware or sim; auto simulates where hardware cannot count\n"
    "  -o, --output FILE     save the report there (PMC_OUTPUT); .json, .csv, .md or .folded\n"
    "  -r, --repeat N        run N times, and show the median and the spread\n"
    "      --pin CPUS        run only on these CPUs, such as 2 or 0-3\n"
    "      --cache GEOMETRY  the simulator's caches: host, or a list such as l2=512K:8,llc=32M:16\n"
    "\n"
    "Examples:\n"
    "  pmc run -- ./program input.txt\n"
    "  pmc run --pmu sim -e instructions,branch-misses -o report.json -- ./program\n"
    "  pmc run -e time,page-faults --repeat 10 --pin 1 -- ./program\n";

enum pmu_choice {
    AUTO,
    HARDWARE,
    SIMULATOR
};

enum {
    MOST_RUNS = 10000
};

struct run_options {
    enum pmu_choice pmu;
    const char *events, *output, *pin, *cache;
    unsigned long runs;
};

static struct run_options parse_options(int argc, char **argv)
{
    static const char *const pmus[] = {"auto", "hardware", "sim", NULL};
    static const struct option known[] = {
        {"events", required_argument, NULL, 'e'}, {"pmu", required_argument, NULL, 'm'},
        {"output", required_argument, NULL, 'o'}, {"repeat", required_argument, NULL, 'r'},
        {"pin", required_argument, NULL, 'p'},    {"cache", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    struct run_options options = {.output = pmci_sys_variable("PMC_OUTPUT"), .runs = 1};

    for (int option; (option = next_option(argc, argv, "+:e:o:r:h", known, help)) != -1;) {
        if (option == 'e')
            options.events = text_of("%s,%s", options.events ? options.events : "", optarg);
        if (option == 'm')
            options.pmu = (enum pmu_choice)word_option("--pmu", optarg, pmus);
        if (option == 'r')
            options.runs = number_option("--repeat", optarg, 1, MOST_RUNS);
        options.output = option == 'o' ? optarg : options.output;
        options.pin = option == 'p' ? optarg : options.pin;
        options.cache = option == 'c' ? optarg : options.cache;
    }
    if (optind == argc)
        die("run needs a command, as in `pmc run -- ./program`");
    if (!options.events)
        options.events = pmci_sys_variable("PMC_EVENTS");
    return options;
}

static void take_events(struct plan *plan, const char *list)
{
    if (pmci_events_parse(list, plan->events, &plan->event_count) < 0)
        die("%s", PMCI_TOO_MANY_EVENTS);
    if (plan->event_count == 0)
        die("the list of events is empty; leave -e out for the default");
    pmci_events_drop_repeats(plan->events, &plan->event_count);
    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->events[i].error)
            die("%s: %s", plan->events[i].name, plan->events[i].reason);
    }
}

/* NULL if hardware will do, or if the simulator could count none of the events either. */
static const char *why_simulate(const struct plan *plan)
{
    bool would_help = false;

    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->events[i].type == PMCI_TYPE_SIMULATED)
            return text_of("only the simulator has %s", plan->events[i].name);
        would_help |= pmci_event_simulated_as(&plan->events[i]) != PMCI_SIM_EVENTS;
    }
    return would_help && probe_counters().reason
               ? "no hardware counter works here (see `pmc doctor`)"
               : NULL;
}

static void choose_pmu(struct plan *plan, const struct run_options *options)
{
    const char *why = options->pmu == AUTO ? why_simulate(plan) : NULL;
    const char *missing = simulator_missing();

    if (options->pmu == SIMULATOR && missing)
        die("%s", missing);
    plan->simulates = options->pmu == SIMULATOR || (why && !missing);
    if (plan->simulates && !options->events)
        take_events(plan, SIMULATED_EVENTS);
    plan_check_events(plan);
    if (why && missing)
        say("%s, and %s", why, missing);
    if (plan->simulates)
        say("using the simulated PMU%s%s", why ? ", as " : "", why ? why : "");
    else if (options->cache)
        die("--cache sets the simulator's caches; add --pmu sim");
}

/* With --pmu hardware, a run in which no hardware event counts would be a waste. */
static void announce_events(const struct plan *plan, enum pmu_choice pmu)
{
    unsigned counted = 0;
    unsigned hardware = 0;
    unsigned hardware_counted = 0;

    for (const struct pmci_event *event = plan->events; event < plan->events + plan->event_count;
         event++) {
        if (event->error)
            say("cannot count %s: %s", event->name, event->reason);
        counted += !event->error;
        hardware += event->source == PMCI_HARDWARE;
        hardware_counted += event->source == PMCI_HARDWARE && !event->error;
    }
    if (counted == 0 || (pmu == HARDWARE && hardware > 0 && hardware_counted == 0))
        die("there is nothing to count %s, so the command was not run",
            plan->simulates ? "in the simulator" : "on hardware");
    if (!plan->simulates)
        say("%s", hardware_counted ? "using the hardware counters" : "using no PMU");
}

/* A long run must not end in a report that has nowhere to go. */
static void check_output(const char *path)
{
    char *copy = checked(strdup(path));
    struct stat status;
    bool exists = stat(path, &status) == 0;

    if (exists && S_ISDIR(status.st_mode))
        die("cannot write %s: it is a folder; name a file in it", path);
    if (access(exists && !S_ISREG(status.st_mode) ? path : dirname(copy), W_OK) != 0)
        die("cannot write %s: %s", path, strerror(errno));
    free(copy);
}

static bool input_is_a_pipe(void)
{
    struct stat status;

    return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* Stops at the first run that fails, which counts only if it is the first. Input from a file is
 * rewound for each. */
static struct results *measure_repeatedly(const struct plan *plan, unsigned long runs, int *status)
{
    struct results **all = NEW(struct results *, runs);
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    struct results *results;
    size_t done = 0;

    do {
        if (runs > 1 && isatty(STDERR_FILENO))
            say("run %zu of %lu", done + 1, runs);
        if (done > 0 && input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        all[done] = measure(plan, status);
        if (!all[done++])
            exit(EXIT_CANNOT_EXECUTE);
    } while (done < runs && *status == 0 && !was_interrupted());
    if (done > 1 && (*status != 0 || was_interrupted()))
        results_add_problems(all[0], all[--done]);
    if (done > 1 && input_is_a_pipe())
        results_add_problem(all[0], "piped-input",
                            "standard input is a pipe, so what one run read was gone for the next; "
                            "if the command reads it, use <FILE, and if not, </dev/null",
                            1);
    results = done > 1 ? results_median(all, done) : all[0];
    free(all);
    return results;
}

int run_verb(int argc, char **argv)
{
    static struct plan plan;
    const struct view_options everything = {.event = -1};
    struct run_options options;
    struct results *results;
    int status;
    int error;

    failure_status = EXIT_RUN_FAILED;
    options = parse_options(argc, argv);
    plan.command = argv + optind;
    plan.caches = cache_model_parse(options.cache ? options.cache : "");
    take_events(&plan, options.events ? options.events : PMCI_DEFAULT_EVENTS);
    if (options.output)
        check_output(options.output);
    status = check_command(plan.command[0]);
    if (status != 0)
        return status;
    if (options.pin)
        pin_to(options.pin);
    choose_pmu(&plan, &options);
    announce_events(&plan, options.pmu);

    results = measure_repeatedly(&plan, options.runs, &status);
    error = options.output
                ? results_save(results, everything, format_of_path(options.output), options.output)
                : 0;
    results->report.follows_notices = 1;
    results_print(results, everything, PMC_TABLE, stderr);
    if (error)
        die("cannot write %s: %s", options.output, strerror(-error));
    exit_as(status);
}
