/* pmc doctor */
#include "../measure/measure.h"
#include "verbs.h"

#include <inttypes.h>
#include <math.h>
#include <pmc_impl/events/pmus.h>
#include <pmc_impl/format/machine.h>
#include <pmc_impl/format/width.h>

static const char help[] =
    "Usage: pmc doctor\n"
    "Says what works on this machine, and the smallest change that would help.\n"
    "Exits with 1 if neither hardware nor the simulator can count instructions.\n"
    "\n"
    "Example:\n"
    "  pmc doctor || echo 'only time can be measured here'\n";

enum {
    /* A counter instruction takes tens of nanoseconds, and a trip to a hypervisor many hundreds. */
    LEAST_TRAP_NS = 200,
    TOPIC_WIDTH = 17
};

enum verdict {
    GOOD,
    BAD,
    FACT
};

static void show(enum verdict verdict, const char *topic, const char *finding)
{
    static const char *const words[] = {"ok", "no", ""};
    bool colour = verdict != FACT && wants_colour(stdout);
    struct pmci_sink sink;

    printf("%s%-2s%s  %-*s ",
           !colour           ? ""
           : verdict == GOOD ? "\033[32m"
                             : "\033[31m",
           words[verdict], colour ? "\033[0m" : "", TOPIC_WIDTH, topic);
    pmci_sink_init(&sink, stdout, -1);
    pmci_wrap_line(&sink, strlen("ok  ") + TOPIC_WIDTH + 1, PMCI_FOR_TERMINAL);
    pmci_put_text(&sink, finding, PMCI_FOR_TERMINAL);
    pmci_put(&sink, "\n");
    pmci_sink_flush(&sink);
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

/* What is left if the kernel's setting is right. */
#define ALLOWED_IN_VAIN                                                                            \
    "the kernel's setting allows user-space reads, but the counter's page was not mapped or does " \
    "not offer them; see `ulimit -l`"

/* Each PMU driver has a setting of its own, or none. Only root can read x86's. */
static const char *why_no_user_reads(void)
{
    char path[PMCI_SYSFS_PATH_SIZE];
    struct pmci_cores cores;
    char value[8];

    pmci_cores_find(&cores);
    pmci_pmu_path(path, cores.kinds[0].name, "", "rdpmc");
    if (pmci_sys_read_text(path, value, sizeof value) != -ENOENT)
        return value[0] > '0' ? ALLOWED_IN_VAIN
                              : text_of("as root, write 1 to %s if it is 0", path);
    if (pmci_after_name(cores.kinds[0].name, "apple"))
        return "the driver for Apple's cores has no other way";
    if (cores.count > 1)
        return "no setting changes that, as on mixed cores a user-space read could fault";
    if (PMCI_ARCH_SPIN_LENGTH == 0)
        return "pmc has no other way on this architecture";
    if (pmci_sys_read_text("/proc/sys/kernel/perf_user_access", value, sizeof value) == -ENOENT)
        return "this kernel has no other way; arm64 needs Linux 5.17, and riscv64 6.6";
    return value[0] == '1' ? ALLOWED_IN_VAIN : "try `sudo sysctl kernel.perf_user_access=1`";
}

static void show_cost(const char *path, double ns)
{
    if (ns >= 0)
        show(FACT, "cost of a read", text_of("%.0f ns %s", ns, path));
}

/* What a second counter adds to a read is one more counter instruction, without the fixed costs. */
static void show_trap(void)
{
    const char *name = strcmp(PMCI_ARCH_CLOCKSOURCE, "tsc") == 0 ? "rdpmc" : "the read instruction";
    double one = time_a_read("instructions", false);
    double two = time_a_read("instructions,cycles", false);
    double each = two < 0 ? one : fmin(one, fmax(two - one, 0));

    if (one < 0)
        return;
    if (each < LEAST_TRAP_NS)
        show(GOOD, "hypervisor",
             text_of("none traps %s: a counter adds %.0f ns to a read", name, each));
    else
        show(BAD, "hypervisor",
             text_of("it traps %s, to judge by the time: a counter adds %.0f ns to a read; count "
                     "fewer events, or longer regions",
                     name, each));
}

/* The command has no regions of its own to time. */
static void show_cost_of_pair(void)
{
    double ns = time_a_read(NULL, false);

    if (ns >= 0)
        show(FACT, "cost of a pair",
             text_of("%.0f ns for the two reads of the default events in PMC_BEGIN and PMC_END; "
                     "their bookkeeping was not timed",
                     2 * ns));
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
             probe.reads_in_user_space
                 ? "counters are read with no system call"
                 : text_of("each read is a system call; %s", why_no_user_reads()));
    }
    if (probe.reads_in_user_space)
        show_trap();
    if (!probe.reason)
        show_cache_events("");
    if (probe.reads_in_user_space)
        show_cost("from user space", time_a_read("instructions", false));
    show_cost(probe.error ? "by read(), of a software event" : "by read()",
              time_a_read(probe.error ? "page-faults" : "instructions", true));
    show_cost("of the clock", time_a_read("time", false));
    if (!probe.error)
        show_cost_of_pair();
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
