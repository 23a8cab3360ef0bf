/* Running a command under hardware counters or under the simulator. */
#ifndef MEASURE_H
#define MEASURE_H

#include "../symbols/symbols.h"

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
    bool is_shared; /* threads have one last level, and their own caches are coherent */
};

/* What is measured in place of a command, or for its length. */
struct attachment {
    pid_t process; /* 0 for none */
    bool all_cpus;
    double duration; /* in seconds; 0 for no limit */
};

/* What a gate does about libc's string routines, whose counts move with alignment. */
enum string_routines {
    LIBCS_STRINGS,
    STRINGS_CHARGED, /* by the simulator, by length */
    STRINGS_REPLACED /* for an old baseline */
};

struct plan {
    char **command; /* it is empty for an attachment that has none */
    struct attachment attachment;
    double interval; /* seconds between the tables of `pmc run --interval`, or 0 */
    struct pmci_event events[PMC_MAX_EVENTS]; /* those that cannot be counted have an error */
    unsigned event_count;
    unsigned groups; /* of hardware events that run together */
    bool simulates, passes;
    bool has_native_pass; /* beside the simulated one: the events of NATIVE_GROUP */
    bool is_users_list;
    uint32_t process_needs;   /* a bit for each event that a gate's rules need of (process) */
    bool counts_process_only; /* in a pass in which the regions count just time */
    bool is_steady;           /* see steady.c */
    enum string_routines strings;
    bool repeats;     /* the simulator's clock, process ids, random numbers and turns of threads */
    bool is_unmended; /* it leaves Valgrind's limits as an old baseline had them */
    const struct region *old_root; /* benchmarks take their batches from it; may be NULL */
    uint32_t profiled;             /* a bit for each event whose places the simulator gives */
    enum detail detail;
    bool records;                    /* for `pmc record` */
    bool finds_data;                 /* and lays events on data */
    unsigned long period, frequency; /* of the kernel's samples; 0 for the default */
    const char *functions;           /* globs of those that are to be regions, or NULL */
    unsigned long most_functions;
    bool simulates_functions; /* the simulator makes those regions, and not the program's hooks */
    bool reads_suite;         /* and one of each benchmark of Google Benchmark */
    bool blames;              /* places are the lines of the program's own source */
    const char *regions;      /* the command's PMC_REGIONS, or NULL */
    const char *inherit;      /* and its PMC_INHERIT */
    bool shares_figures;      /* so processes that write no report are in the results too */
    struct cache_model caches;
    unsigned model; /* the version of the simulator's; see tools/vpmu/vpmu.h */
    bool is_muted;  /* the simulator counts only instructions, and 0 for the rest */
    bool shows_valgrind_log;
    unsigned long jobs; /* how many of its runs may go at the same time */
    bool ends_early;    /* a series of it ends if the second run is identical to the first */
};

/* ---- plan.c ---- */

#define SIMULATED_EVENTS "instructions,l2-misses,llc-misses"
#define LATEST_MODEL 2
#define NATIVE_GROUP 1

enum pmu_choice {
    PMU_AUTO,
    PMU_HARDWARE,
    PMU_SIMULATOR
};

struct plan_options {
    enum pmu_choice pmu;
    const char *events, *pin, *cache;
    unsigned long runs, jobs; /* 0 if not given */
    const char *functions;
    unsigned long most_functions;
    bool passes, is_dry_run, shows_valgrind_log, reads_suite;
    struct attachment attachment;
    bool follows_simulator;   /* it is for the events that a simulated run cannot have */
    bool offers_native_pass;  /* for the same, but within this plan, under --passes */
    bool tolerates_no_events; /* the caller reports on that itself */
    /* A gate's list may be of its own making. Then these have a bit for each event that its rules
     * need of the regions and of (process); the others may be left out. */
    bool is_gates_list;
    uint32_t region_needs, process_needs;
    const struct results *baseline; /* whose codes and PMC_REGIONS are to be used, or NULL */
};

enum {
    MOST_RUNS = 10000,
    MOST_JOBS = 64, /* with the runs that wait, they stay within 1,024 descriptors */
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
    OPTION_BENCHMARKS,
    OPTION_VALGRIND_LOG,
    OPTION_DURATION,
    FIRST_OWN_OPTION
};

/* clang-format off */
#define PLAN_OPTIONS                                                  \
    {"events", required_argument, NULL, 'e'},                         \
    {"pmu", required_argument, NULL, OPTION_PMU},                     \
    {"repeat", required_argument, NULL, 'r'},                         \
    {"jobs", required_argument, NULL, 'j'},                           \
    {"pin", required_argument, NULL, OPTION_PIN},                     \
    {"cache", required_argument, NULL, OPTION_CACHE},                 \
    {"passes", no_argument, NULL, OPTION_PASSES},                     \
    {"functions", required_argument, NULL, OPTION_FUNCTIONS},         \
    {"max-functions", required_argument, NULL, OPTION_MAX_FUNCTIONS}, \
    {"dry-run", no_argument, NULL, OPTION_DRY_RUN},                   \
    {"benchmarks", no_argument, NULL, OPTION_BENCHMARKS},             \
    {"valgrind-log", no_argument, NULL, OPTION_VALGRIND_LOG},         \
    {"help", no_argument, NULL, 'h'}

#define ATTACH_OPTIONS                     \
    {"pid", required_argument, NULL, 'p'}, \
    {"duration", required_argument, NULL, OPTION_DURATION}
/* clang-format on */

#define ATTACH_HELP                                                                \
    "  -p, --pid PID         measure a running process, until it ends or Ctrl-C\n" \
    "      --duration SECS   or for so long\n"

/* Returns whether it is one of PLAN_OPTIONS or ATTACH_OPTIONS. */
bool take_plan_option(struct plan_options *options, int option);

/* Says how it will measure. Returns 0, or as check_command() does. A dry run exits here. */
int plan_make(struct plan *plan, const struct plan_options *options, char **command);
void plan_take_events(struct plan *plan, const char *list);

/* Takes the events that the simulator lacks out of the list, but for hardware's that cannot be
 * counted here. Returns a list of those, or NULL if there are none, or no others. */
const char *take_native_events(const char **list);

/* Gives each event that cannot be counted in the plan's way its error and reason. */
void plan_check_events(struct plan *plan);

/* NULL unless the options ask for regions that only the simulator can make of this program. */
const char *why_only_simulator(const struct plan_options *options, const char *program);

/* ---- suite.c ---- */

/* NULL unless it is a Google Benchmark suite that cannot be read. */
const char *why_unreadable(const char *program);

/* Whether it is one that can, and has no regions of its own. */
bool is_plain_suite(const char *program);

/* ---- series.c ---- */

/* Stops at the first run that fails, which counts only if it is the first. A gate profiles
 * only the first. */
struct results *measure_repeatedly(const struct plan *plan, unsigned long runs, int *wait_status);

/* Says that this call will come, in the present setting, so that its runs can start as jobs. */
void expect_series(const struct plan *plan, unsigned long runs);

/* Saves the results if there is an `output`, shows them on stderr, and exits as the command did. */
_Noreturn void measure_and_exit(struct plan *plan, unsigned long runs, struct view_options view,
                                const char *output);

/* ---- jobs.c ---- */

/* Until no run goes on, so that a native one has the machine to itself. */
void jobs_wait_for_running(void);

/* ---- input.c ---- */

/* Whether standard input is a pipe with something in it. */
bool input_is_piped_in(void);

/* From now on, a series ends once a run has read from a pipe that the next would find empty. */
void watch_inputs(char **command);

/* The name of such a pipe, or NULL. */
const char *spent_input(void);

/* ---- environment.c ---- */

/* A command's environment. No run changes pmc's own, so each starts from the same one. */
struct environment {
    char **list; /* of NAME=VALUE; it ends with NULL */
    size_t count;
};

/* A copy of pmc's own. */
struct environment environment_new(void);
void environment_free(struct environment *environment);

/* A new variable goes last, and one that exists keeps its place. A `value` of NULL removes it. */
void environment_set(struct environment *environment, const char *name, const char *value);

/* NULL if it is not set. */
const char *environment_get(const struct environment *environment, const char *name);

/* How a command is started, where one side of a gate differs from the other. */
struct setting {
    char **command;
    struct environment environment;
    const char *folder; /* NULL for the present one */
};

/* Makes its environment and its folder pmc's own. Returns the setting that leads back. */
struct setting setting_enter(struct setting setting);
void setting_leave(struct setting former);

/* pmc's own, with no command. */
struct setting setting_now(void);

/* ---- folder.c ---- */

/* TMPDIR, or /tmp. */
const char *temporary_folder(void);

/* ---- libraries.c ---- */

/* A program that was measured, and what it loads. Call this in the program's setting. */
const struct build *build_of(const char *program, const struct results *results);

/* Of a library that both sides load. */
struct sharing {
    bool is_one_program;
    const char *obstacle; /* if each should have had its own; or NULL */
    struct texts others;  /* but for the system's */
};

struct sharing find_shared_libraries(const struct build *old, const struct build *new);

/* ---- measure.c ---- */

/* Runs the command once. Returns NULL, after saying why, if it could not be started. */
struct results *measure(const struct plan *plan, int *wait_status);

/* ---- attach.c ---- */

bool is_attached(const struct attachment *attachment);

/* Dies, with the cure, unless there is just one thing to measure, and pmc is allowed to. */
void attachment_check(const struct plan_options *options, const char *verb, char **command);

/* ---- steady.c ---- */

/* NULL if the library that they need is there; otherwise a sentence with the cure. */
const char *string_routines_missing(enum string_routines strings);

void steady_describe(const struct plan *plan, struct results *results);

/* ---- streams.c ---- */

/* From now on, what commands print on stdout is dropped. */
void drop_command_output(void);

/* ---- launch.c ---- */

/* Returns 0, or after saying why, the status that env(1) would exit with. */
int check_command(const char *name);

/* The file that a command's name stands for; NULL if there is none. */
const char *command_file(const char *name);

/* A file of pmc's own, in libexec/pmc beside the folder that the command is in; "" for that folder.
 */
const char *helper_file(const char *name);

/* Whether someone has asked pmc to stop while a command ran. */
bool was_interrupted(void);

/* ---- simulator.c ---- */

/* NULL if the simulator is there; otherwise a sentence with the cure. */
const char *simulator_missing(void);

/* A bit for the simulator's number of each event that has a bit in `wanted`. */
unsigned simulator_mask(const struct plan *plan, uint32_t wanted);

/* ---- machine.c ---- */

/* "default", "host", or changes to the default such as "l2=512K:8,llc=32M:16". */
struct cache_model cache_model_parse(const char *text);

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
