/* pmc doctor */
#include "measure.h"

#include <inttypes.h>
#include <pmc_impl/report_machine.h>

static const char help[] =
    "Usage: pmc doctor\n"
    "Says what works on this machine, and the smallest change that would help.\n"
    "Exits with 1 if neither hardware nor the simulator can count instructions.\n"
    "\n"
    "Example:\n"
    "  pmc doctor || echo 'only time can be measured here'\n";

enum verdict {
    GOOD,
    BAD,
    FACT
};

static void show(enum verdict verdict, const char *topic, const char *finding)
{
    static const char *const words[] = {"ok", "no", ""};
    bool colour = verdict != FACT && wants_colour(stdout);

    printf("%s%-2s%s  %-17s %s\n",
           !colour           ? ""
           : verdict == GOOD ? "\033[32m"
                             : "\033[31m",
           words[verdict], colour ? "\033[0m" : "", topic, finding);
}

/* A software event needs no PMU, so it shows what is allowed apart from what exists. */
static void show_access(void)
{
    struct plan plan = {0};
    const struct pmci_event *event = &plan.events[0];
    int level = pmci_sys_paranoid_level();
    bool is_sandboxed;

    plan_take_events(&plan, "page-faults");
    plan_check_events(&plan);
    is_sandboxed = event->error == -EPERM || event->error == -ENOSYS || event->error == -ENODEV;
    show(is_sandboxed ? BAD : GOOD, "container policy",
         is_sandboxed ? event->reason : "perf_event_open is allowed");
    if (is_sandboxed)
        show(FACT, "permissions", "not known until the call is allowed");
    else if (event->error)
        show(BAD, "permissions", event->reason);
    else
        show(GOOD, "permissions",
             text_of("this user may count its own programs (kernel.perf_event_paranoid is %d)",
                     level));
}

static const char *user_read_cure(void)
{
    if (strcmp(PMCI_ARCH_CLOCKSOURCE, "tsc") == 0)
        return "each read is a system call; write 1 to /sys/bus/event_source/devices/cpu*/rdpmc";
    if (PMCI_ARCH_SPIN_LENGTH > 0)
        return "each read is a system call; try `sudo sysctl kernel.perf_user_access=1`";
    return "each read is a system call, as pmc has no other way on this architecture";
}

static void show_cost(const char *path, double ns)
{
    if (ns >= 0)
        show(FACT, "cost of a read", text_of("%.0f ns %s", ns, path));
}

/* A chase well inside a level should not miss it, and one well beyond it should on every step. */
static void show_cache_event(const char *event, enum pmc_cache level, const char *label)
{
    const char *topic = text_of("%s%s", label, event);
    struct chase_probe probe = probe_chase(event, level);
    bool is_right = probe.inside < 0.2 && probe.beyond > 0.5 && probe.beyond < 2;

    if (probe.reason)
        show(BAD, topic, probe.reason);
    else
        show(is_right ? GOOD : BAD, topic,
             text_of("a pointer chase gives %.2f a step inside the cache, and %.2f beyond it%s",
                     probe.inside, probe.beyond,
                     is_right ? "" : ", not about 0 and 1; see what it counts in `pmc list`"));
}

static void show_cache_events(const char *label)
{
    show_cache_event("l2-misses", PMC_L2, label);
    show_cache_event("llc-misses", PMC_LLC, label);
}

static bool show_hardware(void)
{
    struct probe probe = probe_counters();

    show(probe.error ? BAD : GOOD, "PMU", probe.error ? probe.reason : "hardware events open");
    if (!probe.error) {
        show(probe.reason ? BAD : GOOD, "known loop",
             probe.reason
                 ? probe.reason
                 : text_of("%" PRIu64 " instructions, with a read, were counted as %" PRIu64,
                           probe.expected, probe.counted));
        show(probe.reads_in_user_space ? GOOD : BAD, "user-space reads",
             probe.reads_in_user_space ? "counters are read with no system call"
                                       : user_read_cure());
    }
    if (!probe.reason)
        show_cache_events("");
    if (probe.reads_in_user_space)
        show_cost("from user space", time_a_read("instructions", false));
    show_cost(probe.error ? "by read(), of a software event" : "by read()",
              time_a_read(probe.error ? "page-faults" : "instructions", true));
    show_cost("of the clock", time_a_read("time", false));
    return !probe.reason;
}

/* Runs `pmc doctor --known-loop` under the simulator. */
static bool show_simulator(void)
{
    char *command[] = {realpath("/proc/self/exe", NULL), "doctor", "--known-loop", NULL};
    struct plan plan = {.command = command, .simulates = true, .caches = cache_model_parse("")};
    const char *why = simulator_missing();
    int status = 0;

    plan_take_events(&plan, SIMULATED_EVENTS);
    if (!why && (!command[0] || !measure(&plan, &status) || status != 0))
        why = "it does not run, or miscounts a loop of known length; build pmc again with this "
              "machine's Valgrind";
    show(why ? BAD : GOOD, "simulator",
         why ? why : "counts a loop of known length; `pmc run --pmu sim` uses it");
    free(command[0]);
    return !why;
}

int doctor_verb(int argc, char **argv)
{
    static const struct option options[] = {
        {"known-loop", no_argument, NULL, 'k'}, {"help", no_argument, NULL, 'h'}, {0}};
    static struct pmci_report machine;
    bool hardware_works;

    if (next_option(argc, argv, ":h", options, help) == 'k') {
        if (probe_counters().reason)
            return EXIT_FAILURE;
        show_cache_events("sim ");
        return EXIT_SUCCESS;
    }
    if (optind != argc)
        die("doctor takes no arguments");
    pmci_describe_machine(&machine);
    show(FACT, "machine",
         text_of("%s, %s, Linux %s", machine.architecture, machine.cpu, machine.kernel));
    show_access();
    hardware_works = show_hardware();
    fflush(stdout);
    return show_simulator() || hardware_works ? EXIT_SUCCESS : EXIT_FAILURE;
}
