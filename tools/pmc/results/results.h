/* Results as the command holds them: loaded from JSON, combined, and laid out for the writers. */
#ifndef RESULTS_H
#define RESULTS_H

#include "../cli.h"

#include <pmc_impl/format/report.h>
#include <pmc_impl/tree/glob.h>

#define PROCESS_REGION PMCI_PROCESS_REGION
#define OUTSIDE_REGIONS "(outside regions)" /* the process's own share, as it is shown */

struct value {
    struct pmc_stats stats;
    struct pmci_details details;
    struct pmci_spread spread;
    struct pmci_tally tally; /* only its histogram, where the source had one */
    struct pmci_tally_extra extra;
    bool lacks_histogram;   /* of some of the calls that it adds up */
    bool first_run_differs; /* from all the others, by far more than they differ among themselves */
    bool gave_way;          /* of (process): there is no count, as the regions needed the counter */
};

/* Where in the code a region's own events happened. A gate knows only the program's own function
 * and line, and for what a library did, the function that was called there. */
struct place {
    const char *function, *object;
    const char *line;         /* FILE:NUMBER, or the offset in stripped code */
    const char *callers;      /* outermost first, each followed by a newline */
    const char *caller_lines; /* the same for their lines, which may be empty; or NULL */
    /* The nearest of the program's own code, if this is not that. It may have no line. */
    const char *own_function, *own_line;
    const char *data; /* the id of the datum that it touched */
    const char *callee;
    uint64_t calls; /* of that */
    uint64_t fetched,
        used; /* bytes of the datum that it brought into the cache, and that were then used */
    uint64_t *counts; /* by event */
};

enum datum_kind {
    DATUM_HEAP,
    DATUM_MAPPED,
    DATUM_GLOBAL,
    DATUM_STACK,
    DATUM_OTHER,
    DATUM_KINDS
};

extern const char *const datum_kinds[DATUM_KINDS];

/* What `pmc record --data` lays misses on: a global, or all the blocks that one place allocated. */
struct datum {
    const char *id;
    enum datum_kind kind;
    const char *name;   /* of a global, or of the function that allocated the blocks */
    const char *object; /* this and the rest may be NULL or 0 */
    const char *line;   /* that allocated or declared it */
    unsigned column;
    const char *callers, *caller_lines; /* as a place's, but only the program's own */
    uint64_t blocks, bytes;             /* all that were allocated, or a global's size */
};

/* A source file that a profile's lines are in, as it was then. */
struct source_mark {
    const char *path;
    const char *hash;
    bool is_newer; /* than the code that was built from it */
};

struct region {
    const char *name;
    struct region *parent;
    struct region **children;
    size_t child_count;
    void *children_by_name; /* for tsearch() */
    uint64_t calls;
    uint64_t threads; /* these six are as in a row */
    const char *other_threads;
    uint64_t operations, items, bytes;
    const struct pmci_bench_facts *facts; /* they last, and may be shared */
    struct place **places;
    size_t place_count;
    struct set places_by_key; /* place_like() fills it anew if it does not hold them all */
    struct value *values;     /* by event; NULL if it is only a step in the paths below */
};

struct thread_view {
    const char *name;
    long id;
    struct region *root;
};

/* How a gate measured. */
enum condition {
    EVENT_LIST,
    REGION_GLOBS,
    FUNCTION_GLOBS,
    FUNCTIONS_BY, /* the simulator; unset for hooks */
    SUITE,
    PLACES, /* by line; an older baseline has them by function */
    PASSES,
    STRING_ROUTINES,
    TUNABLES,
    ASLR,
    CPU_FEATURES,
    INHERIT,
    SHARED_FIGURES,
    CLOCK,
    CLOCK_STEP, /* the mean nanoseconds of a read, if there were many */
    MODEL,
    ENDED_EARLY, /* no count of runs was given, and the first two were identical */
    JUDGE,
    RULES,          /* one on each line */
    OUTSIDE_FIGURE, /* the instructions outside regions, rounded */
    CONDITIONS
};

/* The values of STRING_ROUTINES, besides "static". */
#define STRINGS_BY_LENGTH "by-length"
#define STRINGS_OF_LIBC "libc"
#define STRINGS_PRELOADED "alignment-blind"

extern const char *const condition_keys[CONDITIONS];

/* How `pmc record` found an event's places. */
struct sampling {
    const char *mechanism; /* NULL if it did not */
    unsigned precision;    /* the kernel's precise_ip */
    uint64_t samples;
    bool has_fetches; /* the places' bytes are those that its misses fetched */
};

#define BY_SIMULATOR "simulator"

/* It owns its regions, places and lists. Its texts are literals or interned, but for the regions'
 * names, so other results can take them over. */
struct results {
    struct pmci_report report;          /* all but the sections */
    const char *conditions[CONDITIONS]; /* each may be NULL */
    struct region *root;
    struct thread_view *views;
    size_t view_count;
    bool is_profile, has_callers, has_data;
    uint64_t clock_reads, clock_time; /* of the clock that repeats, and what they added to it */
    bool is_loaded;                   /* from a file */
    bool is_of_revision;              /* so commit messages can speak of it */
    struct texts files;               /* whose code ran, as far as the simulator's profile tells */
    const char *first_rank;           /* of those that were added, as their `slowest` would be */
    bool ranks_differ;
    struct sampling sampling[PMC_MAX_EVENTS];
    uint64_t lost_samples, throttlings;
    struct datum **data; /* in the order of their first use */
    size_t datum_count;
    void *data_by_id;            /* for tsearch() */
    struct source_mark *sources; /* by path */
    size_t source_count;
    struct texts command; /* these two are unset in a program's own report */
    const char *date;     /* in UTC, as ISO 8601 has it */
    void *problems_by_text, *problems_by_subject; /* for tsearch() */
    struct pmci_arena histograms;
};

PMCI_STATIC_ASSERT(offsetof(struct results, report) == 0,
                   "the header's writers call back with the report, which leads here");

/* ---- model.c ---- */

struct results *results_new(void);
void results_add_view(struct results *results, struct thread_view view);

void results_free(struct results *results);

bool is_baseline(const struct results *results);

/* Whether it was saved before gates made the clock repeat and charged strings by length. */
bool is_old_baseline(const struct results *results);

/* Gives the (process) region a count; the reason is for any status but PMC_EXACT. */
void set_process_count(struct results *results, unsigned event, struct pmc_count count);

struct region *region_find(const struct region *parent, const char *name);
struct region *region_child(struct region *parent, const char *name); /* made if need be */
/* Gives it values that are not counted, if it has none. */
struct region *region_with_values(struct region *region, const struct results *results);

/* (process) first; then by their totals of an event, or if that is negative, by name. */
void sort_children(struct region *parent, int event);

/* A name as a process's report would give it. It lasts until the next call. */
const char *reported_name(const struct region *parent, const char *name);
void region_take_facts(struct region *to, const struct region *from); /* those six */
bool region_is_process(const struct region *region);
bool has_regions(const struct region *root);
bool region_is_lone_process(const struct region *region); /* of a program with no regions */
const char *region_path(const struct region *region);     /* its names, joined by slashes */

/* No two paths give the same text: each slash or backslash in a name gets a backslash. */
char *region_escaped_path(const struct region *region);

/* Its total, or if it is only a step in paths, that of the regions below. */
uint64_t region_total(const struct region *region, int event);
uint64_t region_own_count(const struct region *region, unsigned event);   /* in its places */
uint64_t region_count_below(const struct region *region, unsigned event); /* and in those below */

/* It is made if need be. */
struct place *place_like(struct region *region, struct place key, unsigned events);
int place_order(const void *first, const void *second);
int text_order(const char *a, const char *b); /* NULL is like "" */
void value_add_samples(struct results *owner, struct value *value, uint64_t bucket, uint64_t calls);

/* For the header's globs, so that the command matches them as PMC_REGIONS does. */
struct pmci_glob_path region_glob_path(const struct region *region);
bool region_matches(const struct region *region, const char *glob);

/* ---- selection.c ---- */

void selection_init(struct pmci_globs *globs, const char *list); /* NULL selects all */
bool selection_takes(struct pmci_globs *globs, const struct region *region);
void selection_check(const struct pmci_globs *globs); /* dies if a glob has taken nothing */

/* ---- data.c ---- */

/* The datum with that id. If there is none, it is a copy of `like`, with no blocks or bytes. */
struct datum *results_datum(struct results *results, struct datum like);
const struct datum *datum_of(const struct results *results,
                             const struct place *place); /* or NULL */
void datum_add_size(struct datum *datum, uint64_t blocks, uint64_t bytes);
void results_free_data(struct results *results);

/* ---- names.c ---- */

/* A function's name with no parameters, return type or template's arguments. */
const char *shortened(const char *name);

/* The length of FILE in FILE:NUMBER, and 0 for anything else. `line` may be NULL. */
size_t split_line(const char *line, unsigned long *number);

/* A list of texts that each end with a newline, with `more` of them and an item. It and the list
 * may be NULL. */
const char *with_item(const char *list, const char *more, const char *item);

/* Of texts that each end with a newline: returns the last, or NULL if that is empty, and leaves the
 * others, or NULL. */
const char *take_last(const char **texts);

/* ---- sources.c ---- */

struct source_text {
    const char *path;
    enum source_state {
        SOURCE_SAME,
        SOURCE_NEWER,     /* it was changed between the build and the recording */
        SOURCE_CHANGED,   /* since the recording */
        SOURCE_UNCHECKED, /* the profile has no mark of it */
        SOURCE_MISSING
    } state;
    struct texts lines; /* without their ends */
};

/* Notes the file of a FILE:NUMBER whose code was built at that time. Either may be NULL. */
void results_mark_source(struct results *results, const char *line, const struct timespec *built);
void results_add_mark(struct results *results, struct source_mark mark);

/* The file of a FILE:NUMBER as it is now, which is read once; NULL if `line` is not one. */
const struct source_text *source_of(const struct results *results, const char *line);

/* With spaces for tabs; NULL if the file has no such line. */
const char *text_of_line(const struct source_text *source, unsigned long number);

/* Why its text may not be that of the profile's lines; NULL if it is. */
const char *source_doubt(const struct source_text *source);

/* ---- problems.c ---- */

/* A problem that is there already has its count raised. */
void results_add_problem(struct results *results, enum pmci_problem_kind kind, const char *message,
                         uint64_t count);

/* The same for one from another report, whose kind may be of a later release. */
void results_copy_problem(struct results *results, const struct pmci_report_problem *problem);

bool results_have_problem(const struct results *results, const struct pmci_report_problem *problem);

/* Of all problems of that kind that are about the same regions or benchmark. */
uint64_t results_count_alike(const struct results *results,
                             const struct pmci_report_problem *problem);

void results_drop_problems(struct results *results, enum pmci_problem_kind kind);
void results_free_problems(struct results *results);

/* PMCI_PROBLEM_KINDS if this release does not know it. */
enum pmci_problem_kind problem_kind(const struct pmci_report_problem *problem);

/* ---- load.c ---- */

/* Returns NULL, and a sentence in `why`, if the file is not a whole report. */
struct results *results_load(const char *path, const char **why);

/* ---- sum.c; these and results_join() take copies, so `part` can be freed ---- */

/* Adds another process's regions. Only the events of `sum` are kept. It is one among the ranks if
 * it has a rank. A stored report is in any case, and has its file's `name`; its threads' own
 * figures are left out. */
void results_add(struct results *sum, const struct results *part, const char *name);
void results_add_problems(struct results *sum, const struct results *part);
void results_add_profile(struct results *sum, const struct results *part);
void results_add_read_method(struct pmci_report_event *sum, const struct pmci_report_event *part);

/* Works out the percentiles from the histogram, which must span the value's min and max. */
void value_summarise(struct value *value);

/* For after the last part. The parts of a single rank are no ranks to compare. */
void results_settle_ranks(struct results *sum);

/* ---- period.c ---- */

/* Prints what was added between two sums, of which the first may be NULL. */
void period_print(struct results *now, const struct results *before, double from, double to);

/* ---- spread.c ---- */

/* Gives `median` the spread of these totals, which are in the order of their runs. */
void value_take_spread(struct value *median, const uint64_t *totals, size_t count,
                       const struct pmci_report_event *event);

/* ---- combine.c ---- */

/* Takes in the values of a run that counted only some of the events. */
void results_join(struct results *whole, const struct results *part, bool is_first);

/* Takes over the events of another run of the same command, after its own. */
void results_append_events(struct results *whole, const struct results *part);

/* For each region and event, the figures of the run with the median total. A profile's places get
 * their mean. */
struct results *results_median(struct results **runs, size_t count);

/* ---- layout.c ---- */

enum {
    FORMAT_FOLDED = PMC_MARKDOWN + 1,
    FORMAT_GOOGLE,
    FORMAT_HTML,
    FORMAT_PPROF
};

enum grouping {
    GROUP_BY_LINE,
    GROUP_BY_FUNCTION,
    GROUP_BY_OBJECT,
    GROUP_BY_DATA
};

struct view_options {
    const char *globs;  /* NULL for every region */
    int event;          /* to sort by and to fold; negative for the order of names */
    bool shows_details; /* distributions and overhead, in a table */
    /* For a profile: */
    enum grouping grouping;
    bool has_grouping; /* it was chosen; if not, a profile of data is shown by those */
    unsigned long top; /* places in each region; 0 for the default */
    bool shows_callers;
    bool shows_full_names;
    bool shows_innermost; /* line, and not the nearest of the program's own */
    bool annotates;
};

/* Both return a negative errno on failure. A format is an enum pmc_format, or one of those. */
int results_print(struct results *results, struct view_options options, int format, FILE *stream);
int results_save(struct results *results, struct view_options options, int format,
                 const char *path);
int format_of_path(const char *path);

/* Dies unless a file can be put there: a long run must not end in a report with nowhere to go. */
void check_output(const char *path);

/* For a path that chooses its format: says so if its extension is that of none. */
void remark_on_extension(const char *path);
bool has_ending(const char *path, const char *ending); /* in either case */

/* ---- profile_text.c ---- */

#define PROFILE_HELP                                                                  \
    "      --by WHAT         add places up by line, function, object or data\n"       \
    "      --top N           show so many in each region; 10 by default\n"            \
    "  -g, --callers         with the chains of calls that led there\n"               \
    "      --annotate        show the hottest source, with each line's counts\n"      \
    "      --innermost       lines in libraries too, and not the program's nearest\n" \
    "      --full-names      with parameters and templates' arguments, and never cut\n"

/* clang-format off */
#define PROFILE_OPTIONS                     \
    {"by", required_argument, NULL, 'B'},   \
    {"top", required_argument, NULL, 'T'},  \
    {"callers", no_argument, NULL, 'g'},    \
    {"annotate", no_argument, NULL, 'A'},   \
    {"innermost", no_argument, NULL, 'N'},  \
    {"full-names", no_argument, NULL, 'W'}
/* clang-format on */

/* Returns whether it is one of PROFILE_OPTIONS. */
bool take_profile_option(struct view_options *options, int option);

#endif
