/* One run of a command: counts the whole process, and gathers the reports of its regions. */
#include "measure.h"

#include <dirent.h>
#include <pmc_impl/format/machine.h>
#include <sys/wait.h>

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

struct results *results_of_plan(const struct plan *plan)
{
    static struct pmci_arena texts;
    struct results *results = results_new();
    struct pmci_report *report = &results->report;

    pmci_describe_machine(report);
    results->is_profile = plan->records;
    results->has_callers = plan->detail == BY_CALLERS;
    report->cache_model = plan->simulates ? cache_model_text(&plan->caches) : NULL;
    report->event_count = plan->event_count;
    for (unsigned i = 0; i < plan->event_count; i++) {
        const struct pmci_event *event = &plan->events[i];

        report->events[i] = pmci_report_event_of(event, plan->simulates, &texts);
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

static void take_report(const char *path, struct results *results)
{
    const char *why = NULL;
    const struct results *part = results_load(path, &why);

    if (part)
        results_add(results, part);
    else
        results_add_problem(
            results, "lost-report",
            text_of("the regions of a process are missing, as its report cannot be read: %s", why),
            1);
}

static char *folder; /* of the run, while it lasts */

static void remove_folder(void)
{
    DIR *listing = folder ? opendir(folder) : NULL;

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing) {
        closedir(listing);
        rmdir(folder);
    }
    folder = NULL;
}

/* Its name has the same length in every run, as the environment's size moves cache counts. */
static void make_folder(const struct plan *plan)
{
    static bool is_removed_at_exit;
    const char *temporary = pmci_sys_variable("TMPDIR");
    char *name = text_of("%s/pmc-XXXXXX", temporary && temporary[0] == '/' ? temporary : "/tmp");

    folder = mkdtemp(name);
    if (!folder)
        die("cannot make a folder like %s: %s; set TMPDIR to one that can be written", name,
            strerror(errno));
    is_removed_at_exit = is_removed_at_exit || atexit(remove_folder) == 0;
    setenv("PMC_EVENTS", plan->counts_process_only ? "time" : plan_event_list(plan), 1);
    setenv(PMCI_RUN_VARIABLE, text_of("%d:%s", PMCI_PROTOCOL_VERSION, folder), 1);
    unsetenv(PMCI_TRAIL_VARIABLE);
}

/* The reports come first, as they say which regions there are. */
static void gather(const struct plan *plan, struct results *results)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);

    for (int i = 0; i < count; i++) {
        if (pmci_after_name(entries[i]->d_name, PMCI_RUN_REPORT))
            take_report(text_of("%s/%s", folder, entries[i]->d_name), results);
    }
    for (int i = 0; i < count; i++) {
        if (pmci_after_name(entries[i]->d_name, "counts.profile."))
            profile_load(plan, text_of("%s/%s", folder, entries[i]->d_name), results);
        free(entries[i]);
    }
    free(entries);
}

/* These three return as launch() does. */

static int run_simulated(const struct plan *plan, struct results *results)
{
    char **command = simulator_command(plan, folder);
    int status;

    if (plan->is_steady)
        steady_environment(plan, folder);
    status = launch(command, (struct launch_hooks){0});
    if (status < 0)
        return status;
    simulator_collect(plan, folder, results);
    gather(plan, results);
    for (unsigned i = 0; plan->records && i < plan->event_count; i++)
        results->sampling[i].mechanism = plan->events[i].error ? NULL : BY_SIMULATOR;
    return status;
}

static int run_counted(const struct plan *plan, struct results *results)
{
    struct meters *meters = meters_new(plan, folder);
    int status;

    if (plan->is_steady)
        steady_environment(plan, folder);
    status = launch(plan->command, (struct launch_hooks){meters_open, meters_wait, meters});
    if (status < 0)
        return status;
    meters_collect(meters, results);
    gather(plan, results);
    meters_check(plan, results);
    return status;
}

static int run_sampled(const struct plan *plan, struct results *results)
{
    struct sampler *sampler = sampler_new(plan, folder, results);
    int status = launch(plan->command, (struct launch_hooks){sampler_open, sampler_wait, sampler});

    if (status < 0)
        return status;
    sampler_collect(sampler);
    gather(plan, results);
    estimate_regions(results);
    return status;
}

static void note_failure(const struct plan *plan, int wait_status, struct results *results)
{
    if (WIFSIGNALED(wait_status))
        results_add_problem(results, "killed",
                            text_of("the command was killed by signal %d (%s); the %s of "
                                    "processes that had not exited are lost",
                                    WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)),
                                    plan->records ? "call counts" : "regions"),
                            1);
    else if (WEXITSTATUS(wait_status) != 0)
        results_add_problem(results, "failed",
                            text_of("the command exited with status %d", WEXITSTATUS(wait_status)),
                            1);
}

static void note_regions_without_calls(struct results *results, const struct region *region)
{
    if (region->place_count > 0 && region->calls == 0)
        results_add_problem(results, "unreported-calls",
                            text_of("\"%s\" has its events but no calls, as it never ended or its "
                                    "process left by _exit or exec",
                                    region->name),
                            1);
    for (size_t i = 0; i < region->child_count; i++)
        note_regions_without_calls(results, region->children[i]);
}

struct results *measure(const struct plan *plan, int *wait_status)
{
    struct results *results = results_of_plan(plan);

    make_folder(plan);
    if (plan->functions)
        functions_hand_over(plan, folder);
    *wait_status = plan->simulates ? run_simulated(plan, results)
                   : plan->records ? run_sampled(plan, results)
                                   : run_counted(plan, results);
    if (*wait_status < 0)
        say("cannot run %s: %s", plan->command[0], strerror(errno));
    remove_folder();
    if (*wait_status < 0)
        return NULL;
    note_failure(plan, *wait_status, results);
    if (plan->records && !WIFSIGNALED(*wait_status))
        note_regions_without_calls(results, results->root);
    if (plan->functions && *wait_status == 0)
        functions_check_results(plan, results);
    return results;
}
