/* One run of a command: counts the whole process, and gathers the reports of its regions. */
#include "internal.h"

#include <pmc_impl/format/machine.h>
#include <sys/wait.h>

/* The figures of such an event compare only within one model, which stands for its encoding. */
static bool depends_on_model(unsigned role)
{
    return role == PMCI_SIM_BRANCH_MISSES || role == PMCI_SIM_L1D_MISSES ||
           (role >= PMCI_SIM_L2_ACCESSES && role <= PMCI_SIM_LLC_MISSES) ||
           (role >= PMCI_SIM_ESTIMATED_CYCLES && role <= PMCI_SIM_LLC_EXPOSED_MISSES);
}

static void describe_origin(struct results *results, char **command)
{
    char date[sizeof "2000-01-01T00:00:00Z"];
    struct tm parts;

    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&start_time, &parts));
    results->date = interned(text_of("%s", date));
    pmci_sys_host(results->report.host);
    for (; *command; command++)
        *APPEND(results->command.list, results->command.count) = *command;
}

struct results *results_of_plan(const struct plan *plan)
{
    static struct pmci_arena texts;
    struct results *results = results_new();
    struct pmci_report *report = &results->report;

    pmci_describe_machine(report);
    pmci_describe_rank(report);
    describe_origin(results, plan->command);
    results->is_profile = plan->records;
    results->conditions[SUITE] = plan->reads_suite ? "google" : NULL;
    results->has_data = plan->finds_data;
    results->has_callers = plan->detail == BY_CALLERS;
    report->cache_model = plan->simulates ? cache_model_text(&plan->caches) : NULL;
    report->event_count = plan->event_count;
    for (unsigned i = 0; i < plan->event_count; i++) {
        const struct pmci_event *event = &plan->events[i];

        report->events[i] = pmci_report_event_of(event, plan->simulates, &texts);
        report->events[i].reason = event->reason;
        if (plan->simulates && depends_on_model(event->role) && plan->model > 1)
            report->events[i].encoding = interned(text_of("simulator/model=%u/", plan->model));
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
    results_add(results, part, NULL);
    results_free(part);
}

/* While the kernel samples, or the whole process is counted alone, regions leave it the counters.
 */
static struct environment environment_for(const struct plan *plan, const struct folder *folder)
{
    struct environment environment = environment_new();
    bool is_sampled = plan->records && !plan->simulates;

    environment_set(&environment, "PMC_REGIONS", plan->regions);
    environment_set(&environment, "PMC_INHERIT", plan->inherit);
    environment_set(&environment, "PMC_EVENTS",
                    is_sampled || plan->counts_process_only ? "time" : plan_event_list(plan));
    environment_set(&environment, PMCI_RUN_VARIABLE,
                    text_of("%d:%s", PMCI_PROTOCOL_VERSION, folder->shown->path));
    environment_set(&environment, PMCI_MISSING_VARIABLE, folder_semaphore_key(folder));
    environment_set(&environment, PMCI_TRAIL_VARIABLE, is_sampled ? "1" : NULL);
    if (plan->reads_suite) /* so that its description of the machine is dropped with its stdout */
        environment_set(&environment, "BENCHMARK_FORMAT", "json");
    return environment;
}

/* With the events of the run's results, and nothing else. */
static struct results *empty_results(const struct run *run)
{
    struct results *results = results_new();

    memcpy(results->report.events, run->results->report.events, sizeof results->report.events);
    results->report.event_count = run->results->report.event_count;
    results->is_profile = run->results->is_profile;
    return results;
}

static void print_period(struct run *run)
{
    struct results *now = empty_results(run);
    uint64_t time = pmci_sys_now();

    if (run->meters)
        meters_read(run->meters, now);
    if (run->boards)
        boards_add(run->boards, now, true);
    period_print(now, run->so_far, (double)(run->period_start - run->start) / 1e9,
                 (double)(time - run->start) / 1e9);
    if (run->so_far)
        results_free(run->so_far);
    run->so_far = now;
    run->period_start = time;
}

static void tick(void *run)
{
    print_period(run);
}

void run_each_second(struct run *run)
{
    if (run->boards)
        boards_retire(run->boards);
    if (run->plan->simulates)
        end_hangs(run->folder, &run->suspects, run->results);
}

static void each_second(void *run)
{
    run_each_second(run);
}

static int run_command(struct run *run, struct watcher watcher)
{
    const struct plan *plan = run->plan;
    int status;

    run->start = run->period_start = pmci_sys_now();
    status = launch(run, watcher, (struct ticker){plan->interval, tick, each_second, run});
    if (status >= 0 && plan->interval > 0) {
        print_period(run);
        results_free(run->so_far);
    }
    return status;
}

/* Without shared figures, a process that does not exit is left out by design. */
static void note_missing_processes(const struct run *run)
{
    int count = folder_semaphore(run->folder, run->boards ? PMCI_NOT_SHARED : PMCI_NOT_WRITTEN);

    if (count > 0)
        results_add_problem(
            run->results, PMCI_LOST_REPORT,
            "the regions of a process are missing, as it could neither share its figures nor write "
            "a report; let it enter a region before it gives up its rights or runs out of "
            "descriptors, and end by exit()",
            (uint64_t)count);
}

/* The reports come first, as they say which regions there are. A process that reports meanwhile may
 * be missed, but is never added twice. */
static void gather(const struct run *run)
{
    for (char **path = folder_files(run->folder, PMCI_RUN_REPORT); *path; path++)
        take_report(*path, run->results);
    if (run->boards)
        boards_add(run->boards, run->results, false);
    note_missing_processes(run);
    results_settle_ranks(run->results);
    profiles_load(run->plan, run->folder, run->results);
}

static void show_valgrind_logs(const struct folder *folder)
{
    bool has_lines = false;

    for (char **path = folder_files(folder, VALGRIND_LOG); *path; path++)
        has_lines |= simulator_show_log(*path);
    if (!has_lines)
        say("Valgrind's log is empty");
}

static void collect_simulated(struct run *run)
{
    const struct plan *plan = run->plan;

    if (plan->shows_valgrind_log)
        show_valgrind_logs(run->folder);
    simulator_collect(plan, run->folder->path, run->results);
    gather(run);
    for (unsigned i = 0; plan->records && i < plan->event_count; i++)
        run->results->sampling[i].mechanism = plan->events[i].error ? NULL : BY_SIMULATOR;
    if (event_of_fetches(plan) >= 0)
        run->results->sampling[event_of_fetches(plan)].has_fetches = true;
}

/* These two return as launch() does. */

static int run_counted(struct run *run)
{
    int status;

    run->meters = meters_new(run->plan, run->folder->path);
    status = run_command(run, meters_watcher(run->meters));
    if (status < 0)
        return status;
    meters_collect(run->meters, run->results);
    gather(run);
    meters_check(run->plan, run->results);
    return status;
}

static int run_sampled(struct run *run)
{
    struct sampler *sampler =
        sampler_new(plan_sampling(run->plan), run->folder->path, run->results);
    int status = run_command(run, sampler_watcher(sampler));

    if (status < 0)
        return status;
    sampler_collect(sampler);
    gather(run);
    estimate_regions(run->results);
    return status;
}

static void note_failure(int wait_status, struct results *results)
{
    if (WIFSIGNALED(wait_status))
        results_add_problem(results, PMCI_COMMAND_KILLED,
                            text_of("the command was killed by signal %d (%s)",
                                    WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status))),
                            1);
    else if (WEXITSTATUS(wait_status) != 0)
        results_add_problem(results, PMCI_COMMAND_FAILED,
                            text_of("the command exited with status %d", WEXITSTATUS(wait_status)),
                            1);
}

static void note_regions_without_calls(struct results *results, const struct region *region)
{
    if (region->place_count > 0 && region->calls == 0)
        results_add_problem(
            results, PMCI_UNREPORTED_CALLS,
            text_of("\"%s\" has its events but no calls, as none of them ended", region->name), 1);
    for (size_t i = 0; i < region->child_count; i++)
        note_regions_without_calls(results, region->children[i]);
}

struct run *run_prepare(const struct plan *plan, struct folder *folder)
{
    struct run *run = NEW(struct run, 0);

    *run = (struct run){.plan = plan,
                        .folder = folder,
                        .command = plan->command,
                        .environment = environment_for(plan, folder),
                        .results = results_of_plan(plan)};
    if (plan->shares_figures && plan->command[0])
        run->boards = boards_new(folder->path, empty_results(run),
                                 plan->interval > 0 ? empty_results(run) : NULL);
    if (plan->functions && !plan->simulates_functions)
        hooks_hand_over(plan, folder->path);
    if (plan->simulates) {
        run->answers = answers_watcher(plan, folder->path);
        run->command = simulator_command(plan, folder, &run->environment);
    }
    if (plan->is_steady)
        steady_environment(plan, folder, &run->environment);
    return run;
}

/* All but its results. */
static void run_free(struct run *run)
{
    if (run->plan->simulates)
        answers_end(run->answers);
    if (run->boards)
        boards_free(run->boards);
    folder_remove(run->folder);
    environment_free(&run->environment);
    free(run->suspects.list);
    free(run);
}

void run_drop(struct run *run)
{
    results_free(run->results);
    run_free(run);
}

struct results *run_finish(struct run *run, int wait_status)
{
    const struct plan *plan = run->plan;
    struct results *results = run->results;

    if (wait_status < 0) {
        say("cannot run %s: %s", plan->command[0], strerror(errno));
        run_drop(run);
        return NULL;
    }
    if (plan->simulates)
        collect_simulated(run);
    run_free(run);
    note_failure(wait_status, results);
    if (plan->records && !WIFSIGNALED(wait_status))
        note_regions_without_calls(results, results->root);
    if (plan->functions && wait_status == 0)
        functions_check_results(plan, results);
    if (plan->reads_suite && wait_status == 0)
        suite_check_results(results);
    return results;
}

struct results *measure(const struct plan *plan, int *wait_status)
{
    struct run *run = run_prepare(plan, folder_make(plan->repeats));

    *wait_status = plan->simulates ? run_command(run, run->answers)
                   : plan->records ? run_sampled(run)
                                   : run_counted(run);
    return run_finish(run, *wait_status);
}
