/* One run of a command: counts the whole process, and gathers the reports of its regions. */
#include "internal.h"

#include <dirent.h>
#include <pmc_impl/format/machine.h>
#include <sys/wait.h>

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
        results_add_problem(results, PMCI_UNAVAILABLE_EVENT,
                            text_of("cannot count %s: %s", event->name, event->reason), 1);
        report->problems[report->problem_count - 1].announced = 1;
    }
    return results;
}

static void take_report(const char *path, struct results *results)
{
    const char *why = NULL;
    struct results *part = results_load(path, &why);

    if (!part) {
        results_add_problem(
            results, PMCI_LOST_REPORT,
            text_of("the regions of a process are missing, as its report cannot be read: %s", why),
            1);
        return;
    }
    results_add(results, part);
    results_free(part);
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
static void make_folder(void)
{
    static bool is_removed_at_exit;
    const char *temporary = pmci_sys_variable("TMPDIR");
    char *name = path_in(temporary && temporary[0] == '/' ? temporary : "/tmp", "pmc-XXXXXX");

    folder = mkdtemp(name);
    if (!folder)
        die("cannot make a folder like %s: %s; set TMPDIR to one that can be written", name,
            strerror(errno));
    is_removed_at_exit = is_removed_at_exit || atexit(remove_folder) == 0;
}

/* While the kernel samples, or the whole process is counted alone, regions leave it the counters.
 */
static struct environment environment_for(const struct plan *plan)
{
    struct environment environment = environment_new();
    bool is_sampled = plan->records && !plan->simulates;

    environment_set(&environment, "PMC_REGIONS", plan->regions);
    environment_set(&environment, "PMC_EVENTS",
                    is_sampled || plan->counts_process_only ? "time" : plan_event_list(plan));
    environment_set(&environment, PMCI_RUN_VARIABLE,
                    text_of("%d:%s", PMCI_PROTOCOL_VERSION, folder));
    environment_set(&environment, PMCI_TRAIL_VARIABLE, is_sampled ? "1" : NULL);
    return environment;
}

/* The paths of the run's files whose names start so, in order. The list ends with NULL. */
static char **files_named(const char *start)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    char **paths = NEW(char *, count > 0 ? (size_t)count : 0);
    size_t found = 0;

    for (int i = 0; i < count; i++) {
        if (pmci_after_name(entries[i]->d_name, start))
            paths[found++] = path_in(folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return paths;
}

/* The reports come first, as they say which regions there are. */
static void gather(const struct plan *plan, struct results *results)
{
    for (char **path = files_named(PMCI_RUN_REPORT); *path; path++)
        take_report(*path, results);
    for (char **path = files_named("counts.profile."); *path; path++)
        profile_load(plan, *path, results);
}

static void show_valgrind_logs(void)
{
    bool has_lines = false;

    for (char **path = files_named(VALGRIND_LOG); *path; path++)
        has_lines |= simulator_show_log(*path);
    if (!has_lines)
        say("Valgrind's log is empty");
}

/* These three return as launch() does. */

static int run_simulated(const struct plan *plan, struct environment *environment,
                         struct results *results)
{
    char **command = simulator_command(plan, folder, environment);
    int status;

    if (plan->is_steady)
        steady_environment(plan, folder, environment);
    status = launch(command, environment, (struct launch_hooks){0});
    if (status < 0)
        return status;
    if (plan->shows_valgrind_log)
        show_valgrind_logs();
    simulator_collect(plan, folder, results);
    gather(plan, results);
    for (unsigned i = 0; plan->records && i < plan->event_count; i++)
        results->sampling[i].mechanism = plan->events[i].error ? NULL : BY_SIMULATOR;
    return status;
}

static int run_counted(const struct plan *plan, struct environment *environment,
                       struct results *results)
{
    struct meters *meters = meters_new(plan, folder);
    int status;

    if (plan->is_steady)
        steady_environment(plan, folder, environment);
    status =
        launch(plan->command, environment, (struct launch_hooks){meters_open, meters_wait, meters});
    if (status < 0)
        return status;
    meters_collect(meters, results);
    gather(plan, results);
    meters_check(plan, results);
    return status;
}

static int run_sampled(const struct plan *plan, struct environment *environment,
                       struct results *results)
{
    struct sampler *sampler = sampler_new(plan_sampling(plan), folder, results);
    int status = launch(plan->command, environment,
                        (struct launch_hooks){sampler_open, sampler_wait, sampler});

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
        results_add_problem(results, PMCI_COMMAND_KILLED,
                            text_of("the command was killed by signal %d (%s); the %s of "
                                    "processes that had not exited are lost",
                                    WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)),
                                    plan->records ? "call counts" : "regions"),
                            1);
    else if (WEXITSTATUS(wait_status) != 0)
        results_add_problem(results, PMCI_COMMAND_FAILED,
                            text_of("the command exited with status %d", WEXITSTATUS(wait_status)),
                            1);
}

static void note_regions_without_calls(struct results *results, const struct region *region)
{
    if (region->place_count > 0 && region->calls == 0)
        results_add_problem(results, PMCI_UNREPORTED_CALLS,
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
    struct environment environment;

    make_folder();
    environment = environment_for(plan);
    if (plan->functions)
        functions_hand_over(plan, folder);
    *wait_status = plan->simulates ? run_simulated(plan, &environment, results)
                   : plan->records ? run_sampled(plan, &environment, results)
                                   : run_counted(plan, &environment, results);
    if (*wait_status < 0)
        say("cannot run %s: %s", plan->command[0], strerror(errno));
    remove_folder();
    environment_free(&environment);
    if (*wait_status < 0)
        return NULL;
    note_failure(plan, *wait_status, results);
    if (plan->records && !WIFSIGNALED(*wait_status))
        note_regions_without_calls(results, results->root);
    if (plan->functions && *wait_status == 0)
        functions_check_results(plan, results);
    return results;
}
