/* Running a command under hardware counters or under the simulator. */
#ifndef MEASURE_H
#define MEASURE_H

#include "../results/results.h"
#include "../symbols/symbols.h"

#include <pmc_impl/sys/protocol.h>
#include <sys/types.h>

enum cache_level {
    L1D,
    L1I,
    L2,
    LLC,
    DTLB,
    CACHE_LEVELS
};

struct cache_model {
    unsigned long line;
    struct {
        unsigned long size, ways; /* the size is in bytes, but the TLB's is in entries */
    } levels[CACHE_LEVELS];
};

struct plan {
    char **command;
    struct pmci_event events[PMC_MAX_EVENTS]; /* those that cannot be counted have an error */
    unsigned event_count;
    unsigned groups; /* of hardware events that run together */
    bool simulates, passes;
    bool is_users_list;
    uint32_t process_needs;   /* a bit for each event that a gate's rules need of (process) */
    bool counts_process_only; /* in a pass in which the regions count just time */
    bool is_steady, steadies_strings; /* see steady.c */
    const struct region *old_root;    /* benchmarks take their batches from it; may be NULL */
    uint32_t profiled;                /* a bit for each event whose places the simulator gives */
    enum detail detail;
    bool records;                    /* for `pmc record` */
    unsigned long period, frequency; /* of the kernel's samples; 0 for the default */
    const char *functions;           /* globs of those that are to be regions, or NULL */
    unsigned long most_functions;
    struct cache_model caches;
};

/* ---- plan.c ---- */

#define SIMULATED_EVENTS "instructions,l2-misses,llc-misses"

enum pmu_choice {
    PMU_AUTO,
    PMU_HARDWARE,
    PMU_SIMULATOR
};

struct plan_options {
    enum pmu_choice pmu;
    const char *events, *pin, *cache;
    unsigned long runs; /* 0 if not given */
    const char *functions;
    unsigned long most_functions;
    bool passes, is_dry_run;
    bool tolerates_no_events; /* the caller reports on that itself */
    /* A gate's list may be of its own making. Then these have a bit for each event that its rules
     * need of the regions and of (process); the others may be left out. */
    bool is_gates_list;
    uint32_t region_needs, process_needs;
    const struct pmci_report *baseline; /* whose codes are to be used, or NULL */
};

enum {
    MOST_RUNS = 10000,
    USUAL_FUNCTIONS = 500,
    MOST_FUNCTIONS = 1000000
};

enum {
    OPTION_PMU = 256,
    OPTION_PIN,
    OPTION_CACHE,
    OPTION_PASSES,
    OPTION_FUNCTIONS,
    OPTION_MAX_FUNCTIONS,
    OPTION_DRY_RUN,
    FIRST_OWN_OPTION
};

/* clang-format off */
#define PLAN_OPTIONS                                                  \
    {"events", required_argument, NULL, 'e'},                         \
    {"pmu", required_argument, NULL, OPTION_PMU},                     \
    {"repeat", required_argument, NULL, 'r'},                         \
    {"pin", required_argument, NULL, OPTION_PIN},                     \
    {"cache", required_argument, NULL, OPTION_CACHE},                 \
    {"passes", no_argument, NULL, OPTION_PASSES},                     \
    {"functions", required_argument, NULL, OPTION_FUNCTIONS},         \
    {"max-functions", required_argument, NULL, OPTION_MAX_FUNCTIONS}, \
    {"dry-run", no_argument, NULL, OPTION_DRY_RUN},                   \
    {"help", no_argument, NULL, 'h'}
/* clang-format on */

/* Returns whether it is one of PLAN_OPTIONS. */
bool take_plan_option(struct plan_options *options, int option);

/* Says how it will measure. Returns 0, or as check_command() does. A dry run exits here. */
int plan_make(struct plan *plan, const struct plan_options *options, char **command);
void plan_take_events(struct plan *plan, const char *list);

/* Gives each event that cannot be counted in the plan's way its error and reason. */
void plan_check_events(struct plan *plan);

/* The value of PMC_EVENTS that gives the plan's events. */
char *plan_event_list(const struct plan *plan);

/* ---- fitting.c; each mask has a bit for an event of the plan ---- */

/* Those that take one of the core's counters. */
uint32_t events_on_counters(const struct plan *plan);

/* Leaves out those that are not `needed` and would not fit beside the rest. Returns whether the
 * needed ones fit. */
bool fit_default_events(struct plan *plan, uint32_t needed);

/* Groups the events so that each group fits twice, for regions and for the whole process. Returns
 * how many groups have an event for which the CPU has only one counter. */
unsigned fit_passes(struct plan *plan);

/* The meters that should be the last to go, and all that fit beside the regions. */
uint32_t first_meters(const struct plan *plan);
uint32_t meters_that_fit(const struct plan *plan);

/* ---- series.c ---- */

/* Stops at the first run that fails, which counts only if it is the first. A gate profiles
 * only the first. */
struct results *measure_repeatedly(const struct plan *plan, unsigned long runs, int *wait_status);

/* Saves the results if there is an `output`, shows them on stderr, and exits as the command did. */
_Noreturn void measure_and_exit(const struct plan *plan, unsigned long runs,
                                struct view_options view, const char *output);

/* Whether standard input is a pipe with something in it. */
bool input_is_piped_in(void);

/* ---- meters.c ---- */

#define ATTR_INHERIT PMCI_FLAG_BIT(1)
#define ATTR_ENABLE_ON_EXEC PMCI_FLAG_BIT(12)

struct meters {
    const struct plan *plan;
    int descriptors[PMC_MAX_EVENTS][PMCI_MAX_KINDS];
    bool leads[PMC_MAX_EVENTS];
    const char *why_closed[PMC_MAX_EVENTS]; /* NULL while it counts */
    uint32_t kept[PMCI_METERS_STEPS];       /* the meters that stay after each step */
    int pipes[PMCI_METERS_STEPS];
    uint64_t start;
};

/* Makes the pipes in `folder`. The next two are for launch(), with the meters as their context. */
struct meters *meters_new(const struct plan *plan, const char *folder);
void meters_open(pid_t child, void *context);
void meters_wait(int signals, void *context);

/* Frees them. */
void meters_collect(struct meters *meters, struct results *results);

/* Once the regions are in, withholds each estimate that they have spoilt. */
void meters_check(const struct plan *plan, struct results *results);

/* Whether the regions took a counter from the whole process. */
bool meters_gave_way(const struct results *results);

/* Fills those gaps from a run that counted only the process. */
void meters_fill_in(struct results *results, const struct results *process_run);

/* ---- measure.c ---- */

/* With no figures yet. */
struct results *results_of_plan(const struct plan *plan);

/* Runs the command once. Returns NULL, after saying why, if it could not be started. */
struct results *measure(const struct plan *plan, int *wait_status);

/* Gives the (process) region a count; the reason is for any status but PMC_EXACT. */
void set_process_count(struct results *results, unsigned event, struct pmc_count count);

/* ---- steady.c ---- */

/* NULL if the library of string routines is there; otherwise a sentence with the cure. */
const char *string_routines_missing(void);

/* Sets up the environment, with a link in `folder`. It must be the last change before the launch.
 */
void steady_environment(const struct plan *plan, const char *folder);
void steady_describe(const struct plan *plan, struct results *results);

/* ---- places.c ---- */

/* An instruction. With no path it was generated at run time, and its offset is its address. */
struct code {
    const char *path;
    struct object *object; /* NULL if the file cannot be had */
    uint64_t offset;
    const char *symbol; /* what a JIT compiler calls it, or NULL */
};

/* `callers`, as a place has them, with the function that makes one more call. */
const char *callers_with(const char *callers, struct code call);

/* The counts, by event, of the instruction's place. pmc's own code is the process's. */
uint64_t *counts_at(struct results *results, struct region *region, struct code code,
                    const char *callers, enum detail detail);
uint64_t *counts_inside_pmc(struct results *results);

/* ---- jit.c ---- */

/* With its name from the process's perf map, if that has one. */
struct code generated_code(pid_t process, uint64_t address);

/* ---- functions.c ---- */

/* These die, with the cure, unless the plan's program has functions that can be regions. */
void functions_print(const struct plan *plan);
void functions_announce(const struct plan *plan);
void functions_hand_over(const struct plan *plan, const char *folder);

void functions_check_results(const struct plan *plan, struct results *results);

/* ---- sampling/ ---- */

/* Gives each event that the kernel cannot sample its error and reason. */
void sampling_check_events(struct plan *plan);

/* Sets up the environment. The next two are for launch(), with the sampler as their context. */
struct sampler *sampler_new(const struct plan *plan, const char *folder, struct results *results);
void sampler_open(pid_t child, void *context);
void sampler_wait(int signals, void *context);
void sampler_collect(struct sampler *sampler);

/* Once the processes' reports are in, which give only the calls. */
void estimate_regions(struct results *results);

/* ---- profile.c ---- */

/* Gives regions their places from the simulator's file. */
void profile_load(const struct plan *plan, const char *path, struct results *results);

/* ---- launch.c ---- */

/* The file that a command's name stands for; NULL if there is none. */
const char *command_file(const char *name);

/* A file of pmc's own, in libexec/pmc beside the folder that the command is in. */
const char *helper_file(const char *name);

/* From now on, what commands print on stdout is dropped. */
void drop_command_output(void);

/* Returns 0, or after saying why, the status that env(1) would exit with. */
int check_command(const char *name);

/* Either function may be NULL. */
struct launch_hooks {
    void (*prepare)(pid_t child, void *context); /* before the child runs anything */
    /* Called again and again while it runs. It must return once `signals` can be read. */
    void (*wait)(int signals, void *context);
    void *context;
};

/* Returns the wait status, or -1 with errno if the command could not be executed. Signals that are
 * sent to pmc are passed on. */
int launch(char **command, struct launch_hooks hooks);

/* Whether someone has asked pmc to stop while a command ran. */
bool was_interrupted(void);

_Noreturn void exit_as(int wait_status);

/* ---- simulator.c ---- */

/* NULL if the simulator is there; otherwise a sentence with the cure. */
const char *simulator_missing(void);

/* A bit for the simulator's number of each event that has a bit in `wanted`. */
unsigned simulator_mask(const struct plan *plan, uint32_t wanted);

/* Sets up the environment, and returns the command line. Its files go into `folder`. */
char **simulator_command(const struct plan *plan, const char *folder);
void simulator_collect(const struct plan *plan, const char *folder, struct results *results);

/* ---- machine.c ---- */

/* "default", "host", or changes to the default such as "l2=512K:8,llc=32M:16". */
struct cache_model cache_model_parse(const char *text);
const char *cache_model_text(const struct cache_model *model);

/* Binds pmc, and so its command, to a list of CPUs such as "2" or "0-3". */
void pin_to(const char *cpus);

/* Calls `test` on each of these lists of CPUs that pmc may use, whatever it is pinned to, until one
 * call returns false. Returns whether none did. */
bool holds_on_each(const char *const *cpu_lists, unsigned count,
                   bool (*test)(unsigned index, void *context), void *context);

/* ---- probe.c ---- */

struct probe {
    int error;          /* of opening `instructions`; then the rest is unset */
    const char *reason; /* also set if it opens and miscounts */
    uint64_t counted, expected;
    bool reads_in_user_space;
};

/* Checks `instructions` against a loop of known length, on whatever PMU this process has. */
struct probe probe_counters(void);

/* Opens the events as a thread would, and gives each its group, or its error and reason.
 * Returns the number of groups. */
unsigned probe_events(struct pmci_event *events, unsigned count);

struct chase_probe {
    const char *reason; /* why there are no figures, or NULL */
    double inside,
        beyond; /* the event's count for each step, well inside and at 4 times the size */
};

struct chase_probe probe_chase(const char *event, enum pmc_cache level);

/* Nanoseconds for one read of the events; negative if they do not open. */
double time_a_read(const char *events, bool by_system_call);

#endif
