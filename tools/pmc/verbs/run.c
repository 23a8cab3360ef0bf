/* pmc run */
#include "../measure/measure.h"
#include "verbs.h"

#include <pmc_impl/events/check_list.h>

static const char help[] =
    "Usage: pmc run [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "   or: pmc run [OPTION]... --pid PID\n"
    "Runs a command, and prints on stderr what it cost, as a whole and in each region.\n"
    "Exits as the command did, or with 125, 126 or 127 as env(1) does.\n"
    "\n"
    "  -e, --events LIST     what to count (PMC_EVENTS); see `pmc list`. By default,\n"
    "                        " PMCI_DEFAULT_EVENTS " on hardware, and\n"
    "                        " SIMULATED_EVENTS " when simulated\n"
    "      --pmu PMU         auto, hardware or sim; auto simulates where hardware cannot count\n"
    "  -o, --output FILE     save the report there (PMC_OUTPUT); .json, .csv, .md, .html,\n"
    "                        .folded or .pb.gz\n"
    "      --details         add distributions and pmc's overhead to the table (PMC_DETAILS=1)\n"
    "  -r, --repeat N        run N times, and show the median and the spread\n"
    "  -j, --jobs N          let up to N simulated runs go at the same time, at most 64;\n"
    "                        they must not share the files that they write\n"
    "  -I, --interval SECS   also show what each period cost, while it runs\n" ATTACH_HELP
    "      --passes          with more events than counters, run once for each group, unscaled;\n"
    "                        when simulated, run once more natively, for time and software events\n"
    "      --pin CPUS        run only on these CPUs, such as 2 or 0-3\n"
    "      --cache GEOMETRY  the simulator's caches: host, shared, or a list such as l2=512K:8\n"
    "      --valgrind-log    show what Valgrind had to say, if the simulator fails\n"
    "      --benchmarks      make a region of each benchmark in a Google Benchmark suite\n"
    "      --functions GLOB  make regions of these functions; on hardware, the program needs\n"
    "                        -finstrument-functions -DPMC_FUNCTIONS\n"
    "      --max-functions N allow so many to match; 500 by default\n"
    "      --dry-run         only list the functions that match\n"
    "\n"
    "Examples:\n"
    "  pmc run -- ./program input.txt\n"
    "  pmc run --pmu sim -e instructions,branch-misses -o report.json -- ./program\n"
    "  pmc run -e time,page-faults --repeat 10 --pin 1 -- ./program\n"
    "  pmc run --pid 1234 --interval 1 --duration 10\n"
    "  pmc run --functions '*__new' -- ./program\n";

int run_verb(int argc, char **argv)
{
    static const struct option known[] = {PLAN_OPTIONS,
                                          ATTACH_OPTIONS,
                                          {"output", required_argument, NULL, 'o'},
                                          {"interval", required_argument, NULL, 'I'},
                                          {"details", no_argument, NULL, 'D'},
                                          {0}};
    static struct plan plan;
    const char *output = pmci_sys_variable("PMC_OUTPUT");
    struct plan_options options = {.offers_native_pass = true};
    struct view_options view = {.event = -1, .shows_details = wants_details()};
    int status;

    failure_status = EXIT_RUN_FAILED;
    for (int option; (option = next_option(argc, argv, "+:e:o:r:j:p:I:h", known, help)) != -1;) {
        if (option == 'I')
            plan.interval = seconds_option("--interval", optarg);
        else if (option == 'D')
            view.shows_details = true;
        else if (!take_plan_option(&options, option))
            output = optarg;
    }
    attachment_check(&options, "run", argv + optind);
    if (!options.events)
        options.events = pmci_sys_variable("PMC_EVENTS");
    if (!options.events && is_attached(&options.attachment))
        options.events = probe_counters().reason ? "time,task-clock,page-faults"
                                                 : "task-clock," PMCI_DEFAULT_EVENTS;
    if (output) {
        check_output(output);
        remark_on_extension(output);
    }
    status = plan_make(&plan, &options, argv + optind);
    if (status != 0)
        return status;
    measure_and_exit(&plan, options.runs, view, output);
}
