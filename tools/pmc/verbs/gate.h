/* What the files of `pmc gate` and `pmc history` share. */
#ifndef GATE_H
#define GATE_H

#include "../judging/judging.h"
#include "../measure/measure.h"

enum gate_option {
    OPTION_SAVE = FIRST_OWN_OPTION,
    OPTION_BASELINE,
    OPTION_AGAINST,
    OPTION_AGAINST_REV,
    OPTION_ACCEPT,
    OPTION_BUILD,
    OPTION_OLD_ARGS,
    OPTION_OLD_ENV,
    OPTION_LIBC_STRINGS,
    OPTION_REAL_CLOCK,
    FIRST_HISTORY_OPTION
};

/* clang-format off */
#define GATE_OPTIONS                                          \
    PLAN_OPTIONS,                                             \
    JUDGING_OPTIONS,                                          \
    {"build", required_argument, NULL, OPTION_BUILD},         \
    {"libc-strings", no_argument, NULL, OPTION_LIBC_STRINGS}, \
    {"real-clock", no_argument, NULL, OPTION_REAL_CLOCK}
/* clang-format on */

#define GATE_LETTERS "+:e:r:j:l:f:o:h"

#define STEADY_HELP                                                                      \
    "      --libc-strings     count libc's string routines as they run, not by length\n" \
    "      --real-clock       do not make the clock, process ids and random numbers repeat\n"

#define REPEAT_HELP                                                                            \
    "  -r, --repeat N         run N times; by default 3, or 2 if those are identical, and 5\n" \
    "                         if any run is native\n"                                          \
    "  -j, --jobs N           let up to N simulated runs go at the same time, at most 64;\n"   \
    "                         they must not share the files that they write\n"

struct gate {
    struct plan_options measuring;
    struct judging_options judging;
    int mode; /* one of the first four options */
    char *subject;
    struct texts accepted;
    const char *build;
    char **old_arguments; /* NULL if they are the new side's */
    struct texts old_variables;
    struct texts method; /* the options that affect what is measured, as they were given */
    bool keeps_libc_strings, keeps_real_clock;
    bool may_end_early; /* nobody has chosen the number of runs, and all are simulated */
    struct plan plan;
    struct plan native; /* for the events that a simulated plan cannot have; it may have none */
};

/* ---- gate_plan.c ---- */

/* `old` is the baseline whose way of measuring is to be followed, or NULL. */
void gate_make_plans(struct gate *gate, const struct results *old, char **command);

/* ---- gate_measure.c ---- */

/* Returns whether it is one of GATE_OPTIONS. */
bool take_gate_option(struct gate *gate, int option);

/* Whether an old program runs too. */
bool has_two_sides(const struct gate *gate);

/* Makes the plans, and sees that each run will get the same input. */
void gate_prepare(struct gate *gate, const struct results *old, char **command);

/* Lets the runs of the new side start as jobs while the old side is measured. */
void expect_new_side(struct gate *gate);

/* `old` may be NULL. */
struct results *measure_steadily(struct gate *gate, char **command, const struct results *old);

/* ---- gate_against.c ---- */

/* Returns whether it is --old-args or --old-env. */
bool take_old_side_option(struct gate *gate, int option);

/* A copy of the command with this program, and with --old-args. */
char **old_command(const struct gate *gate, const char *program, char **command);

struct side {
    const char *program;
    struct results *results;
    const struct build *build;
};

/* --old-env is added to the setting. */
struct side measure_old_side(struct gate *gate, struct setting setting);

/* Measures the new side, and judges it. */
struct verdict judge_against(struct gate *gate, struct side old, char **command);

int gate_against_program(struct gate *gate, char **command);

/* ---- gate_revision.c ---- */

int gate_against_revision(struct gate *gate, char **command);

#endif
