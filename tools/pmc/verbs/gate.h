/* What the two files of `pmc gate` share. */
#ifndef GATE_H
#define GATE_H

#include "../judging/judging.h"
#include "../measure/measure.h"

enum gate_option {
    OPTION_SAVE = FIRST_OWN_OPTION,
    OPTION_BASELINE,
    OPTION_AGAINST,
    OPTION_ACCEPT,
    OPTION_LIBC_STRINGS,
    OPTION_REAL_CLOCK
};

struct gate {
    struct plan_options measuring;
    struct judging_options judging;
    int mode; /* one of the first three options */
    char *subject;
    struct texts accepted;
    bool keeps_libc_strings, keeps_real_clock;
    struct plan plan;
    struct plan native; /* for the events that a simulated plan cannot have; it may have none */
};

/* ---- gate_plan.c ---- */

/* `old` is the baseline whose way of measuring is to be followed, or NULL. */
void gate_make_plans(struct gate *gate, const struct results *old, char **command);

#endif
