/* One run of a command: counts the whole process, and gathers the reports of its regions. */
#include "measure.h"

#include <dirent.h>
#include <pmc_impl/report_machine.h>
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

/* Takes in the reports and then the profiles, and removes the folder with all that is in it. */
static void gather(const struct plan *plan, const char *folder, struct results *results)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);

    for (int i = 0; i < count; i++) {
        if (pmci_after_name(entries[i]->d_name, PMCI_RUN_REPORT))
            take_report(text_of("%s/%s", folder, entries[i]->d_name), results);
    }
    for (int i = 0; i < count; i++) {
        char *path = text_of("%s/%s", folder, entries[i]->d_name);

        if (pmci_after_name(entries[i]->d_name, "counts.profile."))
            profile_load(plan, path, results);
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

    if (!mkdtemp(folder))
        die("cannot make a folder like %s: %s; set TMPDIR to one that can be written", folder,
            strerror(errno));
    setenv("PMC_EVENTS", plan_event_list(plan), 1);
    setenv(PMCI_RUN_VARIABLE, text_of("%d:%s", PMCI_PROTOCOL_VERSION, folder), 1);
    return folder;
}

struct results *measure(const struct plan *plan, int *wait_status)
{
    struct results *results = results_of_plan(plan);
    struct meters meters = {.plan = plan};
    char *folder = make_folder(plan);
    char **command = plan->simulates ? simulator_command(plan, folder) : plan->command;

    if (plan->is_steady)
        steady_environment(plan, folder);
    *wait_status = launch(command, meters_open, &meters);
    if (*wait_status < 0)
        say("cannot run %s: %s", plan->command[0], strerror(errno));
    else if (plan->simulates)
        simulator_collect(plan, folder, results);
    else
        meters_collect(&meters, results);
    gather(plan, folder, results);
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
