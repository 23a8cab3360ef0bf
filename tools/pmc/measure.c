/* One run of a command: counts the whole process, and gathers the reports of its regions. */
#include "measure.h"

#include <dirent.h>
#include <pmc_impl/explain.h>
#include <pmc_impl/report_machine.h>
#include <sys/wait.h>

/* The kernel's counters of the command and all its descendants. */
struct meters {
    const struct plan *plan;
    int descriptors[PMC_MAX_EVENTS];
    uint64_t start;
};

static int open_for_command(const struct pmci_event *event, pid_t child)
{
    const uint64_t inherit = PMCI_FLAG_BIT(1);
    const uint64_t enable_on_exec = PMCI_FLAG_BIT(12);
    struct pmci_attr attr = pmci_event_attr(event, 1);

    attr.size = sizeof attr;
    attr.flags |= inherit | enable_on_exec;
    attr.config1 = 0;
    attr.read_format = 1 | 2; /* both times, and no group */
    return (int)PMCI_SYSCALL(SYS_perf_event_open, &attr, (long)child, -1L, -1L,
                             (long)PMCI_OPEN_CLOEXEC);
}

static void open_meters(pid_t child, void *context)
{
    struct meters *meters = context;
    const struct plan *plan = meters->plan;

    for (unsigned i = 0; !plan->simulates && i < plan->event_count; i++) {
        bool is_kernels = !plan->events[i].error && plan->events[i].source != PMCI_CLOCK;

        meters->descriptors[i] = is_kernels ? open_for_command(&plan->events[i], child) : -1;
    }
    meters->start = pmci_sys_now();
}

static struct pmc_count read_meter(int descriptor)
{
    struct {
        uint64_t value, enabled, running;
    } data;
    bool is_read = descriptor >= 0 && read(descriptor, &data, sizeof data) == sizeof data;

    if (descriptor >= 0)
        close(descriptor);
    if (!is_read)
        return (struct pmc_count){.status = PMC_NOT_COUNTED, .reason = PMCI_WHY_UNREADABLE};
    if (data.running == 0)
        return (struct pmc_count){.status = PMC_NOT_COUNTED, .reason = PMCI_WHY_NEVER_RAN};
    if (data.running >= data.enabled)
        return (struct pmc_count){.value = data.value, .raw = data.value, .coverage = 1};
    return (struct pmc_count){.status = PMC_SCALED,
                              .reason = PMCI_WHY_SHARED,
                              .value = pmci_scale(data.value, data.enabled, data.running),
                              .raw = data.value,
                              .coverage = (double)data.running / (double)data.enabled};
}

static void collect_meters(const struct meters *meters, struct results *results)
{
    uint64_t ns = pmci_sys_now() - meters->start;

    for (unsigned i = 0; i < meters->plan->event_count; i++) {
        if (meters->plan->events[i].source == PMCI_CLOCK)
            set_process_count(results, i,
                              (struct pmc_count){.value = ns, .raw = ns, .coverage = 1});
        else if (!meters->plan->events[i].error)
            set_process_count(results, i, read_meter(meters->descriptors[i]));
    }
}

void set_process_count(struct results *results, unsigned event, struct pmc_count count)
{
    struct region *process = region_child(results->root, PROCESS_REGION);
    uint64_t value = count.value;

    if (!process->values)
        process->values = NEW(struct value, results->report.event_count);
    process->calls = 1;
    process->values[event].stats = (struct pmc_stats){.status = count.status,
                                                      .reason = count.reason,
                                                      .calls = 1,
                                                      .total = value,
                                                      .self = value,
                                                      .raw = count.raw,
                                                      .samples = count.status == PMC_EXACT,
                                                      .min = value,
                                                      .p50 = value,
                                                      .p90 = value,
                                                      .p99 = value,
                                                      .max = value,
                                                      .coverage = count.coverage};
}

void plan_check_events(struct plan *plan)
{
    for (struct pmci_event *event = plan->events; event < plan->events + plan->event_count;
         event++) {
        int descriptor;

        if (plan->simulates && pmci_event_simulated_as(event) == PMCI_SIM_EVENTS) {
            event->error = -ENOENT;
            event->reason = PMCI_WHY_NOT_SIMULATED;
        }
        if (plan->simulates || event->source == PMCI_CLOCK)
            continue;
        descriptor = pmci_event_open(event, -1);
        if (descriptor >= 0) {
            close(descriptor);
        } else {
            event->error = descriptor;
            event->reason = pmci_explain_open(event, descriptor, 0);
        }
    }
}

static struct results *start_results(const struct plan *plan)
{
    struct results *results = results_new();
    struct pmci_report *report = &results->report;

    pmci_describe_machine(report);
    report->cache_model = plan->simulates ? cache_model_text(&plan->caches) : NULL;
    report->event_count = plan->event_count;
    for (unsigned i = 0; i < plan->event_count; i++) {
        const struct pmci_event *event = &plan->events[i];

        report->events[i] = pmci_report_event_of(event, plan->simulates);
        report->events[i].reason = event->reason;
        if (!event->error)
            continue;
        set_process_count(results, i,
                          (struct pmc_count){.status = PMC_UNAVAILABLE, .reason = event->reason});
        results_add_problem(results, "unavailable-event",
                            text_of("cannot count %s: %s", event->name, event->reason), 1);
        report->problems[report->problem_count - 1].announced = 1;
    }
    return results;
}

/* Takes in the reports, and removes the folder with all that is in it. */
static void gather(const char *folder, struct results *results)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);

    for (int i = 0; i < count; i++) {
        char *path = text_of("%s/%s", folder, entries[i]->d_name);
        bool is_report = strncmp(entries[i]->d_name, PMCI_RUN_REPORT, strlen(PMCI_RUN_REPORT)) == 0;
        const char *why = NULL;
        const struct results *part = is_report ? results_load(path, &why) : NULL;

        if (part)
            results_add(results, part);
        else if (is_report)
            results_add_problem(
                results, "lost-report",
                text_of("the regions of a process are missing, as its report cannot be read: %s",
                        why),
                1);
        unlink(path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    rmdir(folder);
}

/* Its name has the same length in every run, as the environment's size moves cache counts. */
static char *make_folder(const struct plan *plan)
{
    const char *temporary = pmci_sys_variable("TMPDIR");
    char *folder = text_of("%s/pmc-XXXXXX", temporary && temporary[0] == '/' ? temporary : "/tmp");
    char list[PMC_MAX_EVENTS * sizeof plan->events[0].name] = "";

    if (!mkdtemp(folder))
        die("cannot make a folder like %s: %s; set TMPDIR to one that can be written", folder,
            strerror(errno));
    for (unsigned i = 0; i < plan->event_count; i++) {
        pmci_append(list, sizeof list, i ? "," : "");
        pmci_append(list, sizeof list, plan->events[i].name);
    }
    setenv("PMC_EVENTS", list, 1);
    setenv(PMCI_RUN_VARIABLE, text_of("%d:%s", PMCI_PROTOCOL_VERSION, folder), 1);
    return folder;
}

struct results *measure(const struct plan *plan, int *wait_status)
{
    struct results *results = start_results(plan);
    struct meters meters = {.plan = plan};
    char *folder = make_folder(plan);

    *wait_status = launch(plan->simulates ? simulator_command(plan, folder) : plan->command,
                          open_meters, &meters);
    if (*wait_status < 0)
        say("cannot run %s: %s", plan->command[0], strerror(errno));
    else if (plan->simulates)
        simulator_collect(plan, folder, results);
    else
        collect_meters(&meters, results);
    gather(folder, results);
    if (*wait_status < 0)
        return NULL;
    if (WIFSIGNALED(*wait_status))
        results_add_problem(results, "killed",
                            text_of("the command was killed by signal %d (%s); the regions of "
                                    "processes that had not exited are lost",
                                    WTERMSIG(*wait_status), strsignal(WTERMSIG(*wait_status))),
                            1);
    else if (WEXITSTATUS(*wait_status) != 0)
        results_add_problem(results, "failed",
                            text_of("the command exited with status %d", WEXITSTATUS(*wait_status)),
                            1);
    return results;
}
