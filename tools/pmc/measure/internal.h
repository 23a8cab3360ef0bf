/* What the files of this folder share. */
#ifndef MEASURE_INTERNAL_H
#define MEASURE_INTERNAL_H

#include "../sampling/sampling.h"
#include "../symbols/answer.h"
#include "measure.h"

#include <pmc_impl/tree/board.h>
#include <sys/types.h>

/* ---- plan.c ---- */

/* The value of PMC_EVENTS that gives the plan's events. */
char *plan_event_list(const struct plan *plan);

struct sampling_plan plan_sampling(const struct plan *plan);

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

/* ---- meters.c ---- */

#define ATTR_INHERIT PMCI_FLAG_BIT(1)
#define ATTR_ENABLE_ON_EXEC PMCI_FLAG_BIT(12)

struct meters {
    const struct plan *plan;
    struct target { /* a command, or a thread that was running; each with what it starts */
        int descriptors[PMC_MAX_EVENTS][PMCI_MAX_KINDS];
        bool leads[PMC_MAX_EVENTS];
    } * targets;
    size_t target_count;
    const char *why_closed[PMC_MAX_EVENTS]; /* NULL while it counts */
    uint32_t gave_way;                /* those that were closed to make room for the regions */
    uint32_t kept[PMCI_METERS_STEPS]; /* the meters that stay after each step */
    int pipes[PMCI_METERS_STEPS];
    uint64_t start;
};

/* Makes the pipes in `folder`. */
struct meters *meters_new(const struct plan *plan, const char *folder);
struct watcher meters_watcher(struct meters *meters);

/* Gives the results what they have counted so far. */
void meters_read(const struct meters *meters, struct results *results);

/* Frees them. */
void meters_collect(struct meters *meters, struct results *results);

/* Once the regions are in, withholds each estimate that they have spoilt. */
void meters_check(const struct plan *plan, struct results *results);

/* Whether the regions took a counter from the whole process. */
bool meters_gave_way(const struct results *results);

/* Fills those gaps from a run that counted only the process. */
void meters_fill_in(struct results *results, const struct results *process_run);

/* ---- folder.c ---- */

struct folder {
    const char *path;
    key_t key; /* of the semaphores of PMCI_MISSING_VARIABLE, which last as long as the folder */
    int semaphores;
    /* The one whose path and key the command is given. If that is another, the simulator leads the
     * command here; see tools/vpmu/alias.c. */
    const struct folder *shown;
    pid_t command; /* or 0 */
    pid_t sweeper;
    int to_sweeper; /* a pipe, which closes when pmc ends */
    struct folder *next;
};

/* For one run. If pmc exits or is killed before it removes the folder, that is done for it, and the
 * command that was last noted is killed with its descendants. 0 notes that there is none.
 * The command finds the folder's name in its environment, so it may be `like_the_last`. */
struct folder *folder_make(bool like_the_last);
void folder_note_command(struct folder *folder, pid_t command);
void folder_remove(struct folder *folder);

/* Makes a symbolic link. Returns the path to give the command, or NULL. */
const char *folder_link(const struct folder *folder, const char *name, const char *target);

/* If there are no semaphores, these give NULL and -1. */
const char *folder_semaphore_key(const struct folder *folder);
int folder_semaphore(const struct folder *folder, enum pmci_missing kind);

/* The command that was last noted, and its descendants. */
struct ids running_family(const struct folder *folder);

/* The paths of its files whose names start so, in order. The list ends with NULL. */
char **folder_files(const struct folder *folder, const char *start);

/* ---- input.c ---- */

struct input_files {
    struct input_file {
        int descriptor;
        off_t start;
    } * list;
    size_t count;
};

/* Each file that the command inherits for reading, and where it was at the first call. */
struct input_files input_files(void);
void rewind_inputs(void);
bool input_is_a_pipe(void);

/* ---- streams.c ---- */

bool output_is_dropped(void);

/* Input and output for a run that goes at the same time as others. */
struct streams *streams_new(const struct folder *folder);
void streams_take_over(const struct streams *streams); /* in the command's process */
void streams_close_inputs(struct streams *streams);    /* and then in pmc's */

/* Writes what the run has printed since the last call to where it would have gone. */
void streams_pass_on(struct streams *streams);
void streams_free(struct streams *streams);

/* ---- limits.c ---- */

/* Takes "NAME DETAIL" from a line of the simulator's log. */
void note_limit(struct results *results, char *text);

/* ---- hangs.c ---- */

struct suspects {
    struct suspect *list;
    size_t count;
};

/* For every second while the simulator runs. Kills a process that hangs in it, and notes that. */
void end_hangs(const struct folder *folder, struct suspects *known, struct results *results);

/* ---- attach.c ---- */

/* Gives the watcher the process's threads, or every CPU, and starts it. */
void attach(const struct attachment *attachment, struct watcher watcher);

/* A descriptor that can be read once the process has ended; -1 if there is none. */
int attachment_end(const struct attachment *attachment);

/* ---- boards.c ---- */

/* The figures that a run's processes share; see PMCI_SHARED_FILE. The two results are empty ones of
 * the plan. `reported` may be NULL; it collects the processes that also wrote a report. */
struct boards *boards_new(const char *folder, struct results *unreported, struct results *reported);

/* Takes the figures of processes that have ended, and frees their memory. */
void boards_retire(struct boards *boards);

/* Adds all processes; or with no `has_all`, those that have not written a report. */
void boards_add(struct boards *boards, struct results *results, bool has_all);
void boards_free(struct boards *boards);

/* ---- board.c ---- */

/* One of a process's pieces, mapped here. */
struct piece {
    uint64_t address; /* in that process */
    uint64_t size;
    const char *start;
};

/* `pieces` are in the order of their addresses. Returns NULL, and a sentence in `why`, if they are
 * no whole figures. The process may be running. */
struct results *board_read(const struct pmci_board *board, const struct piece *pieces, size_t count,
                           const char **why);

/* ---- measure.c ---- */

/* With no figures yet. */
struct results *results_of_plan(const struct plan *plan);

struct run {
    const struct plan *plan;
    struct folder *folder;
    char **command;
    struct environment environment;
    struct results *results;
    struct boards *boards;  /* NULL if no figures are shared */
    struct meters *meters;  /* while they count */
    struct watcher answers; /* under the simulator */
    struct suspects suspects;
    /* For --interval: the sum at the end of the last period, or NULL, and that time. */
    struct results *so_far;
    uint64_t start, period_start;
};

/* The steps of measure(), for a simulated run that the caller starts and waits for. The run owns
 * the folder. run_finish() frees it and returns as measure() does, and run_drop() kills it. */
struct run *run_prepare(const struct plan *plan, struct folder *folder);
void run_each_second(struct run *run);
struct results *run_finish(struct run *run, int wait_status);
void run_drop(struct run *run);

/* ---- jobs.c ---- */

/* So many more runs of this plan will be asked for, in the present setting. */
void jobs_expect(const struct plan *plan, unsigned long runs);

/* As measure(). Meanwhile, it starts the runs that are expected. */
struct results *jobs_measure(const struct plan *plan, int *wait_status);

/* No more runs of this command will be asked for, so those that have started are killed. */
void jobs_cancel(char **command);

/* ---- steady.c ---- */

/* It must be the environment's last change before the launch. Its files go into `folder`. */
void steady_environment(const struct plan *plan, const struct folder *folder,
                        struct environment *environment);

/* ---- libraries.c ---- */

/* Their real paths, by ldd. */
struct texts libraries_of(const char *program, bool ignores_variables);

/* ---- function_globs.c ---- */

#define BUILD_FLAGS "-finstrument-functions -DPMC_FUNCTIONS"

/* Dies if there are too many. */
struct pmci_globs *function_globs(const char *list);

/* These note each glob that matches. The first takes a readable name. The others return the
 * symbol's, or NULL; the last is for the simulator. */
bool is_wanted(struct pmci_globs *globs, const char *name);
const char *name_if_wanted(struct pmci_globs *globs, const char *symbol, bool is_runtimes);
const char *name_if_traced(struct pmci_globs *globs, struct symbol symbol, bool is_runtimes);

/* ---- hooks.c ---- */

/* Whether the program has hooks, and a function of its own for each glob. */
bool hooks_suffice(const char *program, const char *globs);

/* These two die, with the cure, unless they do. The names are in order. */
struct texts hooked_names(const struct plan *plan);
void hooks_hand_over(const struct plan *plan, const char *folder);

/* ---- functions.c ---- */

/* These die, with the cure, unless the plan's program has functions that can be regions. */
void functions_print(const struct plan *plan);
void functions_announce(const struct plan *plan);

void functions_check_results(const struct plan *plan, struct results *results);

/* ---- suite.c ---- */

/* Dies if the program is a suite that cannot be read. */
void suite_announce(const struct plan *plan);

/* ENTRY_FUNCTION for a symbol that is none of the library's entries. */
enum entry_kind suite_entry(const char *symbol);

/* Takes "PROBLEM NAME" from a line of the simulator's log. */
void note_suite_problem(struct results *results, char *text);
void suite_check_results(struct results *results);
bool has_benchmark(const struct region *region);

/* ---- answers.c ---- */

/* Makes the pipe for the simulator's questions in `folder`. */
struct watcher answers_watcher(const struct plan *plan, const char *folder);

/* For a caller that waits by itself: when the first can be read, the second answers. */
int answers_descriptor(struct watcher watcher);
void answers_give(struct watcher watcher);
void answers_end(struct watcher watcher);

/* ---- nests.c ---- */

/* The figures of the regions that the simulator has made, over all processes. */
struct nests *nests_new(const struct plan *plan, struct results *results);

void nests_add_threads(struct nests *nests, uint64_t count);

/* `origin` is the program's own region that `at` stands for, or NULL. */
struct nested *nested_at(struct nests *nests, struct region *at, struct region *origin);

/* Each takes the numbers of that line of the simulator's profile, after the region's. */
void nested_add_calls(struct nested *nested, const uint64_t *numbers);
void nested_add_sum(struct nested *nested, const uint64_t *numbers);
void nested_add_sample(struct nested *nested, const uint64_t *numbers);

/* Puts them into the results, and frees them. */
void nests_settle(struct nests *nests);

/* ---- profile.c ---- */

/* Gives regions their places, and makes the simulator's own, from its files in the run's folder. */
void profiles_load(const struct plan *plan, const struct folder *folder, struct results *results);

/* ---- launch.c ---- */

/* What is done every so often while pmc waits. */
struct ticker {
    double seconds;
    void (*tick)(void *context);
    void (*each_second)(void *context);
    void *context;
};

/* Returns the wait status, or -1 with errno if the command could not be executed. Signals that are
 * sent to pmc are passed on. With no command, it waits for the attachment's end or a signal, and
 * returns 0. */
int launch(const struct run *run, struct watcher watcher, struct ticker ticker);

/* The parts of that, for several commands at once. Between these two, signals wait for pmc. */
struct waiting *waiting_new(struct watcher watcher, struct ticker ticker);
void waiting_end(struct waiting *waiting);

/* Starts the run's command, whose id is then in its folder. Returns 0, or the errno of its exec.
 * `streams` may be NULL. */
int start_command(const struct run *run, const struct streams *streams,
                  const struct waiting *waiting);

/* Waits until something has happened. Returns a signal that is to be passed on to all commands but
 * its sender, or 0. */
int wait_for_news(const struct waiting *waiting, pid_t *sender);

/* The signal by which pmc was asked to stop, or 0. */
int interruption(void);

_Noreturn void exit_as(int wait_status);

/* ---- simulator.c ---- */

/* With --data, the first event that counts the misses of a cache of data; or -1. */
int event_of_fetches(const struct plan *plan);

/* Sets up the environment, and returns the command line. Its files go into `folder`. */
char **simulator_command(const struct plan *plan, const struct folder *folder,
                         struct environment *environment);
/* Under --valgrind-log, each process leaves a file with this name and its id. */
#define VALGRIND_LOG "valgrind."

/* Prints one of those. Returns false if it is empty. */
bool simulator_show_log(const char *path);

void simulator_collect(const struct plan *plan, const char *folder, struct results *results);

/* ---- machine.c ---- */

const char *cache_model_text(const struct cache_model *model);

/* Binds pmc, and so its command, to a list of CPUs such as "2" or "0-3". */
void pin_to(const char *cpus);

/* Calls `test` on each of these lists of CPUs that pmc may use, whatever it is pinned to, until one
 * call returns false. Returns whether none did. */
bool holds_on_each(const char *const *cpu_lists, unsigned count,
                   bool (*test)(unsigned index, void *context), void *context);

#endif
