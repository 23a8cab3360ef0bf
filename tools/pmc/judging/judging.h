/* Judging new figures against old ones, for `gate` and `compare`. */
#ifndef JUDGING_H
#define JUDGING_H

#include "../results/results.h"

/* ---- rules.c ---- */

enum limit_kind {
    GROWTH,
    BUDGET,
    OFF
};

struct rule {
    const char *text; /* as it was written, for messages */
    const char *event, *limit;
    const char *glob; /* NULL for every region */
    enum limit_kind kind;
    double percent, amount; /* growth may be their sum; a budget is `amount` */
    bool per_call;
    bool is_default, is_stored, has_matched, has_won;
};

/* What --judge chooses. */
enum aim {
    AIM_NOT_GIVEN,
    AIM_INSTRUCTIONS,
    AIM_SPEED
};

#define ESTIMATE "estimated-cycles"
#define NOTABLE_ESTIMATE 5 /* percent */

struct rules {
    struct rule *list; /* the defaults first */
    size_t count;
    enum aim aim;
    bool take_lone_process; /* a rule with no glob then covers a process that has no regions */
};

struct rules rules_new(void);

/* Both die on a mistake. */
void rules_add(struct rules *rules, const char *text);
void rules_add_file(struct rules *rules, const char *path);

void rules_set_aim(struct rules *rules, enum aim aim);
enum aim aim_of(const struct results *baseline);
size_t rules_default_count(const struct rules *rules);

/* Puts the rules that a baseline keeps before those that were given, and takes its aim if none was.
 * Returns NULL, or a sentence on the mistake. */
const char *rules_add_stored(struct rules *rules, const struct results *baseline);

/* As a baseline keeps them; NULL if there is only the default. */
const char *rules_text(const struct rules *rules);

/* Whether it is on the whole process, or on its work outside regions. */
bool rule_needs_process(const struct rule *rule);
bool gates_process(const struct rules *rules); /* by any such rule */

/* Whether two names are the same event, as `instructions` and `instructions:u` are. */
bool same_event(const char *a, const char *b);
bool rule_covers(const struct rule *rule, const struct region *region);

/* The last rule of this kind that applies; NULL if there is none, or a later one is OFF. */
const struct rule *rules_find(struct rules *rules, enum limit_kind kind,
                              const struct region *region, const char *event);

/* ---- pairs.c ---- */

/* One of the two is NULL if only the other run has measured it. */
struct region_pair {
    const struct region *old, *new;
};

struct region_pairs {
    struct region_pair *list;
    size_t count;
};

struct region_pairs pair_regions(const struct results *old, const struct results *new);
const struct region *either_region(struct region_pair pair); /* the new one, if it is there */

/* ---- judge.c ---- */

/* In the order in which they outrank each other. */
enum outcome {
    SHOWN, /* no rule applies */
    PASSED,
    UNJUDGED,
    REGRESSED,
    MISUSED
};

PMCI_STATIC_ASSERT(SHOWN < PASSED && PASSED < UNJUDGED && UNJUDGED < REGRESSED &&
                       REGRESSED < MISUSED,
                   "outcomes are compared");

/* For a benchmark, of one operation; and under a rule for each call, of one call. */
struct figure {
    bool exists;
    double value, least, most;
    double low, high;          /* what is judged; their distance is the noise */
    unsigned long runs;        /* behind those two; 0 if they are only the least and the greatest */
    const char *why_estimated; /* NULL if it is exact */
};

enum {
    MOST_CULPRITS = 5,
    MOST_CALLEES = 3
};

/* A function of the program's own, with what libraries did for it. */
struct culprit {
    const char *function;
    double old, new;
    const char *line, *second_line; /* that rose most, as FILE:NUMBER; each may be NULL */
    struct callee {
        const char *function;
        double rise, more_calls;
    } callees[MOST_CALLEES];
    unsigned callee_count;
    struct cause { /* the calls that make it run more often; `caller` is NULL if none do */
        const char *caller, *line;
        struct callee callee;
    } cause;
};

struct finding {
    const struct region *region, *old_region; /* either may be NULL */
    const char *path, *event;
    int column, old_column; /* the event's in each report, or -1 */
    bool per_operation, per_call, is_simulated, is_unstable;
    bool runs_differ; /* it is unjudged for a cause that is among the obstacles */
    struct figure old, new;
    const struct rule *rule; /* NULL if it is only shown */
    enum outcome outcome;
    const char *reason; /* why it is unjudged */
    struct culprit culprits[MOST_CULPRITS];
    unsigned culprit_count;
};

struct verdict {
    enum outcome outcome;
    struct finding *findings; /* the worst first */
    size_t count;
    struct texts obstacles; /* what keeps it from passing, besides findings */
    struct texts cautions;  /* what no rule fails, and yet may be a regression */
    struct texts notes;
    bool is_of_one_run; /* against itself */
};

enum {
    EXIT_REGRESSION = 1,
    EXIT_CANNOT_JUDGE = 3
};

struct verdict judge(struct results *old, struct results *new, struct rules *rules);

/* Whether they have no region, and no rule is on the whole process. */
bool has_nothing_to_gate(const struct results *results, const struct rules *rules);

/* For what the caller has found against the measurement. */
void verdict_add_obstacle(struct verdict *verdict, const char *obstacle);

/* ---- remarks.c ---- */

/* Adds what spoils either run, or sets the two apart. Returns whether figures can be judged. */
bool remark_on_runs(struct verdict *verdict, const struct results *old, const struct results *new);

/* NULL if the event's figures in the two can be compared. */
const char *why_events_differ(const struct pmci_report_event *old,
                              const struct pmci_report_event *new);

/* ---- baseline.c ---- */

/* Drops the functions that are too small to explain anything. */
void trim_places(struct region *region, unsigned events);
void baseline_trim(struct results *results, const struct rules *rules);

/* Copies the regions that match from the new results to the old, and returns their number. */
size_t baseline_accept(struct results *old, struct results *new, const char *glob);

/* ---- delivery.c ---- */

struct judging_options {
    struct rules rules;
    int format; /* of stdout */
    struct texts outputs;
};

enum {
    OPTION_RULES = 512,
    OPTION_JUDGE
};

/* clang-format off */
#define JUDGING_OPTIONS                               \
    {"limit", required_argument, NULL, 'l'},          \
    {"rules", required_argument, NULL, OPTION_RULES}, \
    {"judge", required_argument, NULL, OPTION_JUDGE}, \
    {"format", required_argument, NULL, 'f'},         \
    {"output", required_argument, NULL, 'o'}

#define JUDGING_HELP                                                                              \
    "  -l, --limit RULE       EVENT=LIMIT[@GLOB]; a LIMIT is 0.5%, 100, 0.5%+100, max:5000 or off.\n" \
    "                         EVENT/call judges each call; @" OUTSIDE_REGIONS " the work in none.\n" \
    "                         The last that matches counts. If none does: instructions=1%\n"       \
    "      --rules FILE       a rule on each line; # starts a comment\n"                          \
    "      --judge WHAT       instructions, or speed: also " ESTIMATE "=5%, and a rise in\n"      \
    "                         instructions passes if those fall by as much\n"                     \
    "  -f, --format FORMAT    of stdout: text, markdown, html, junit, json or bencher\n"          \
    "  -o, --output FILE      also write the verdict to FILE.md, .html, .xml, .json or .bmf.json\n"
/* clang-format on */

/* Returns whether it is one of JUDGING_OPTIONS. */
bool take_judging_option(struct judging_options *options, int option);

/* Writes the verdict everywhere that was asked for, and returns the exit status. */
int deliver(const struct verdict *verdict, const struct judging_options *options);

/* Exits with a verdict that has no figures. */
_Noreturn void give_up(const char *obstacle, const struct judging_options *options);

/* Dies if -o names this file. */
void protect_from_outputs(const char *path, const struct judging_options *options);
struct results *load_to_judge(const char *path, const struct judging_options *options);

/* The same for the old side, whose rules then apply too. */
struct results *load_with_rules(const char *path, struct judging_options *options);

#endif
