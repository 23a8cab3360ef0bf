/* pmc record */
#include "../measure/measure.h"
#include "verbs.h"

#define DEFAULT_OUTPUT "pmc-record.json"

enum {
    SHORTEST_TIMER_NS = 10000
};

static const char help[] =
    "Usage: pmc record [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "   or: pmc record [OPTION]... --pid PID | --all-cpus\n"
    "Runs a command, and prints on stderr the lines where its events happened, in each region.\n"
    "With no PMU, on x86-64 cache, TLB and branch events come exactly from the simulator.\n"
    "Exits as the command did, or with 125, 126 or 127 as env(1) does.\n"
    "\n"
    "  -e, --events LIST     what to sample; cycles by default, or task-clock with no PMU\n"
    "  -o, --output FILE     save the profile there, for `pmc report`; " DEFAULT_OUTPUT
    " by default\n"
    "      --data            find which globals, stacks and heap blocks miss, in the simulator;\n"
    "                        the default event is then l2-misses\n"
    "  -F, --frequency HZ    samples a second; 4000 by default, or 1000 with --callers\n"
    "  -c, --period N        or one sample in N events; 1 by default for page-faults\n" ATTACH_HELP
    "  -a, --all-cpus        the whole machine with its kernel, until Ctrl-C or a command's "
    "end\n" PROFILE_HELP "  It takes the options of `pmc run` too, but for --interval.\n"
    "\n"
    "Examples:\n"
    "  pmc record -- ./program input.txt\n"
    "  pmc record -e llc-misses,dtlb-misses,branch-misses -- ./program\n"
    "  pmc record --data -- ./program\n"
    "  pmc record --callers -e cycles:P -o flames.folded -- ./program\n";

struct recording {
    struct plan plan;
    struct plan_options options;
    struct view_options view;
    const char *output;
};

static void parse_options(struct recording *recording, int argc, char **argv)
{
    static const struct option known[] = {PLAN_OPTIONS,
                                          PROFILE_OPTIONS,
                                          ATTACH_OPTIONS,
                                          {"all-cpus", no_argument, NULL, 'a'},
                                          {"data", no_argument, NULL, 'd'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"frequency", required_argument, NULL, 'F'},
                                          {"period", required_argument, NULL, 'c'},
                                          {0}};

    for (int option;
         (option = next_option(argc, argv, "+:e:o:r:j:F:c:p:agh", known, help)) != -1;) {
        if (take_plan_option(&recording->options, option) ||
            take_profile_option(&recording->view, option))
            continue;
        if (option == 'a')
            recording->options.attachment.all_cpus = true;
        else if (option == 'd')
            recording->plan.finds_data = true;
        else if (option == 'F')
            recording->plan.frequency = number_option("--frequency", optarg, 1, 100000);
        else if (option == 'c')
            recording->plan.period = number_option("--period", optarg, 1, INT32_MAX);
        else
            recording->output = optarg;
    }
    if (recording->plan.frequency && recording->plan.period)
        die("give --frequency or --period, but not both");
    attachment_check(&recording->options, "record", argv + optind);
}

static const char *default_event(const struct plan_options *options, const char *program)
{
    bool has_no_pmu = options->pmu == PMU_AUTO && probe_counters().reason;

    if (options->pmu == PMU_SIMULATOR || why_only_simulator(options, program))
        return "instructions";
    if (options->attachment.all_cpus)
        return has_no_pmu ? "cpu-clock:uk" : "cycles:uk";
    return has_no_pmu ? "task-clock" : "cycles";
}

static void check_events(struct plan *plan, const char *list)
{
    plan_take_events(plan, list);
    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->events[i].source == PMCI_CLOCK)
            die("wall time cannot be sampled; use task-clock");
        if (pmci_event_is_time(&plan->events[i]) && plan->period &&
            plan->period < SHORTEST_TIMER_NS)
            die("the period of %s is in nanoseconds, and must be at least %d; use --frequency",
                plan->events[i].name, SHORTEST_TIMER_NS);
    }
}

static void prepare_for_data(struct recording *recording)
{
    struct plan_options *options = &recording->options;

    if (options->pmu == PMU_HARDWARE || is_attached(&options->attachment))
        die("--data needs the simulator; give a command, and leave --pmu hardware out");
    options->pmu = PMU_SIMULATOR;
    options->events = options->events ? options->events : "l2-misses";
    recording->plan.finds_data = true;
}

static void check_for_data(const struct plan *plan)
{
    const unsigned about_data =
        1U << PMCI_SIM_LOADS | 1U << PMCI_SIM_STORES | 1U << PMCI_SIM_L1D_ACCESSES |
        1U << PMCI_SIM_L1D_MISSES | 1U << PMCI_SIM_L2_ACCESSES | 1U << PMCI_SIM_L2_MISSES |
        1U << PMCI_SIM_LLC_ACCESSES | 1U << PMCI_SIM_LLC_MISSES | 1U << PMCI_SIM_DTLB_MISSES |
        1U << PMCI_SIM_L2_EXPOSED_MISSES | 1U << PMCI_SIM_LLC_EXPOSED_MISSES;

    if (!(simulator_mask(plan, UINT32_MAX) & about_data))
        die("--data needs an event of data, such as l1d-misses, l2-misses, llc-misses, "
            "dtlb-misses, loads or stores");
}

int record_verb(int argc, char **argv)
{
    static struct recording recording = {.plan = {.records = true, .profiled = UINT32_MAX},
                                         .view.event = -1,
                                         .output = DEFAULT_OUTPUT};
    struct plan *plan = &recording.plan;
    int status;

    failure_status = EXIT_RUN_FAILED;
    parse_options(&recording, argc, argv);
    plan->detail = recording.view.shows_callers ? BY_CALLERS : BY_LINE;
    if (plan->finds_data || recording.view.grouping == GROUP_BY_DATA)
        prepare_for_data(&recording);
    if (!recording.options.events)
        recording.options.events = default_event(&recording.options, argv[optind]);
    check_events(plan, recording.options.events);
    check_output(recording.output);
    remark_on_extension(recording.output);
    status = plan_make(plan, &recording.options, argv + optind);
    if (status != 0)
        return status;
    if (plan->finds_data)
        check_for_data(plan);
    if (plan->simulates && (plan->period || plan->frequency))
        say("the simulator takes every event, so the rate is not used");
    measure_and_exit(plan, recording.options.runs, recording.view, recording.output);
}
