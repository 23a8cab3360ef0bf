/* Finds the simulated PMU, puts a command under it, and reads the totals that it leaves. */
#include "internal.h"

#include <pmc_impl/events/explain.h>
#include <sys/resource.h>

const char *simulator_missing(void)
{
    if (strcmp(PMCI_ARCH_NAME, "x86_64") != 0)
        return "the simulator runs only on x86-64";
    if (access(helper_file("vpmu-amd64-linux"), X_OK) != 0)
        return "this pmc was built without the simulator; install valgrind and pkg-config (on "
               "Fedora, valgrind-tools-devel), and build it again";
    if (access(helper_file("valgrind"), X_OK) != 0 ||
        access(helper_file("vgpreload_core-amd64-linux.so"), R_OK) != 0)
        return "the Valgrind that the simulator was built with is gone; install it, and build pmc "
               "again";
    return NULL;
}

static char *geometry_option(const struct cache_model *model)
{
    char *option = text_of("--geometry=%d", __builtin_ctzl(model->line));

    for (int level = 0; level < CACHE_LEVELS; level++) {
        unsigned long lines = model->levels[level].size / (level == DTLB ? 1 : model->line);

        option = text_of("%s,%lu,%lu", option, lines / model->levels[level].ways,
                         model->levels[level].ways);
    }
    return option;
}

unsigned simulator_mask(const struct plan *plan, uint32_t wanted)
{
    unsigned mask = 0;

    for (unsigned i = 0; i < plan->event_count; i++) {
        if (!plan->events[i].error && wanted >> i & 1)
            mask |= 1U << pmci_event_simulated_as(&plan->events[i]);
    }
    return mask;
}

/* By itself, Valgrind gives the main thread no more than 16 MiB. */
static char *stack_option(void)
{
    struct rlimit limit = {0, 0};

    getrlimit(RLIMIT_STACK, &limit);
    return text_of("--main-stacksize=%lu", (unsigned long)pmci_min(limit.rlim_cur, 1 << 30));
}

/* Valgrind preloads from there, and LD_PRELOAD takes no space or colon. */
static const char *library_folder(const struct folder *folder)
{
    const char *own = helper_file("");
    const char *link = strpbrk(own, " :") ? folder_link(folder, "lib", own) : NULL;

    return link ? link : own;
}

static const char *alias_option(const struct folder *folder)
{
    if (folder->shown == folder)
        return "--alias=";
    return text_of("--alias=%d,%d,%s", folder->key, folder->shown->key, folder->shown->path);
}

/* Each process has a log of its own. Valgrind takes %% for a percent sign. */
static const char *log_option(const char *folder)
{
    const char *path = path_in(folder, VALGRIND_LOG);
    char *quoted = NEW(char, 2 * strlen(path));

    for (char *end = quoted; *path; path++) {
        if (*path == '%')
            *end++ = '%';
        *end++ = *path;
    }
    return text_of("--log-file=%s%%p", quoted);
}

/* By the clock that the kernel stamps files with. */
static long long time_of_first_run(void)
{
    static struct timespec time;

    if (!time.tv_sec)
        clock_gettime(CLOCK_REALTIME_COARSE, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec + 1;
}

/* Whose misses it counts; CACHE_LEVELS if it is none that holds data. */
static enum cache_level level_of(unsigned role)
{
    if (role == PMCI_SIM_LLC_MISSES || role == PMCI_SIM_LLC_EXPOSED_MISSES)
        return LLC;
    if (role == PMCI_SIM_L2_MISSES || role == PMCI_SIM_L2_EXPOSED_MISSES)
        return L2;
    return role == PMCI_SIM_L1D_MISSES ? L1D : CACHE_LEVELS;
}

int event_of_fetches(const struct plan *plan)
{
    for (unsigned i = 0; plan->finds_data && i < plan->event_count; i++) {
        if (!plan->events[i].error && level_of(plan->events[i].role) != CACHE_LEVELS)
            return (int)i;
    }
    return -1;
}

static char *data_option(const struct plan *plan)
{
    int event = event_of_fetches(plan);
    enum cache_level level = event < 0 ? L1I : level_of(plan->events[event].role);

    return text_of("--data=%d", plan->finds_data ? 1 + (int)level : 0);
}

char **simulator_command(const struct plan *plan, const struct folder *folder,
                         struct environment *environment)
{
    const char *const before[] = {
        helper_file("valgrind"),
        "--tool=vpmu",
        "--command-line-only=yes",
        "--trace-children=yes",
        "--vgdb=no",
        plan->shows_valgrind_log ? "--sigill-diagnostics=yes" : "--sigill-diagnostics=no",
        "--max-threads=2048",
        "--fair-sched=try",
        "--quiet",
        plan->shows_valgrind_log ? log_option(folder->path) : "--log-file=/dev/null",
        stack_option(),
        text_of("--counts-file=%s", path_in(folder->path, "counts")),
        alias_option(folder),
        text_of("--events=%u", simulator_mask(plan, UINT32_MAX)),
        text_of("--profile=%u", simulator_mask(plan, plan->profiled)),
        text_of("--records=%d", plan->records),
        data_option(plan),
        text_of("--calls=%d", plan->detail == BY_CALLERS),
        text_of("--blames=%d", plan->blames && plan->profiled),
        text_of("--nests=%d", plan->simulates_functions || plan->reads_suite),
        text_of("--repeats-since=%lld", plan->repeats ? time_of_first_run() : 0),
        text_of("--mends=%d", !plan->is_unmended),
        text_of("--checks=%d", plan->shows_valgrind_log),
        text_of("--model=%u", plan->model),
        text_of("--muted=%d", plan->is_muted),
        text_of("--shared=%d", plan->caches.is_shared),
        geometry_option(&plan->caches),
        "--",
    };
    size_t words = 0;
    char **command;

    while (plan->command[words])
        words++;
    command = NEW(char *, PMCI_LENGTH(before) + words);
    memcpy(command, before, sizeof before);
    memcpy(command + PMCI_LENGTH(before), plan->command, words * sizeof *command);
    close(open(path_in(folder->path, "counts"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    environment_set(environment, "VALGRIND_LIB", library_folder(folder));
    return command;
}

static void note_unknown_instruction(struct results *results, bool is_avx512)
{
    results_add_problem(
        results, PMCI_UNKNOWN_INSTRUCTION,
        is_avx512 ? "the program ran an AVX-512 instruction, which the simulator cannot; build it "
                    "with -march=x86-64-v3 or -mno-avx512f, or use --pmu hardware"
                  : "the program ran an instruction that the simulator does not know; build it "
                    "with -march=x86-64-v3, or use --pmu hardware",
        1);
}

/* Returns whether every process that started has left its counts. Under PMCI_SIM_NONE, it notes
 * that one had no allocator. */
static bool read_counts(FILE *log, uint64_t totals[PMCI_SIM_EVENTS], struct results *results)
{
    char line[1024];
    long expected = 1;
    long started = 0;
    long ended = 0;

    while (fgets(line, sizeof line, log)) {
        char *rest = line + strlen("counts");

        if (strncmp(line, "counts", strlen("counts")) == 0) {
            for (int event = 0; event < PMCI_SIM_EVENTS; event++)
                totals[event] += strtoull(rest, &rest, 10);
            ended++;
        } else if (strcmp(line, "start\n") == 0) {
            started++;
        } else if (strcmp(line, "spawn\n") == 0) {
            expected++;
        } else if (pmci_after_name(line, "clock ")) {
            results->clock_reads += strtoull(line + strlen("clock "), &rest, 10);
            results->clock_time += strtoull(rest, NULL, 10);
        } else if (strcmp(line, "no-allocator\n") == 0) {
            totals[PMCI_SIM_NONE] = 1;
        } else if (strcmp(line, "unreported\n") == 0) {
            results_add_problem(results, PMCI_LOST_REPORT,
                                "the regions of a process are missing, as it was started without "
                                "PMC_RUN; pass the environment on to it",
                                1);
        } else if (pmci_after_name(line, "suite ")) {
            note_suite_problem(results, line + strlen("suite "));
        } else if (pmci_after_name(line, "limit ")) {
            note_limit(results, line + strlen("limit "));
        } else {
            note_unknown_instruction(results, strcmp(line, "avx512\n") == 0);
        }
    }
    return started == expected && ended == expected;
}

/* Valgrind complains of each rdpmc, in four lines, before the simulator executes it. */
static int lines_about_rdpmc(const char *first_line)
{
    return strstr(first_line, "unhandled instruction bytes: 0xF 0x33 ") ? 4 : 0;
}

bool simulator_show_log(const char *path)
{
    FILE *log = fopen(path, "re");
    char *line = NULL;
    size_t size = 0;
    bool has_lines = false;
    int to_skip = 0;

    while (log && getline(&line, &size, log) > 0) {
        to_skip += lines_about_rdpmc(line);
        if (to_skip > 0) {
            to_skip--;
            continue;
        }
        line[strcspn(line, "\n")] = '\0';
        say("valgrind: %s", line);
        has_lines = true;
    }
    if (log)
        fclose(log);
    free(line);
    return has_lines;
}

void simulator_collect(const struct plan *plan, const char *folder, struct results *results)
{
    static const char why[] =
        "a process left no counts: it was killed outright, outlived the "
        "command, or is more than the simulator can run; --valgrind-log may say which";
    FILE *log = fopen(path_in(folder, "counts"), "r");
    uint64_t totals[PMCI_SIM_EVENTS] = {0};
    bool is_whole = log && read_counts(log, totals, results);

    if (log)
        fclose(log);
    if (!is_whole)
        results_add_problem(results, PMCI_LOST_COUNTS, why, 1);
    for (unsigned i = 0; i < plan->event_count; i++) {
        struct pmc_count count = {.status = PMC_NOT_COUNTED, .reason = why};
        unsigned role = plan->events[i].role;

        if (plan->events[i].error)
            continue;
        if (totals[PMCI_SIM_NONE] &&
            (role == PMCI_SIM_ALLOCATIONS || role == PMCI_SIM_ALLOCATED_BYTES)) {
            count.reason = PMCI_WHY_NO_ALLOCATOR;
        } else if (is_whole) {
            count = (struct pmc_count){.value = totals[role], .coverage = 1};
            count.raw = count.value;
        }
        set_process_count(results, i, count);
    }
}
