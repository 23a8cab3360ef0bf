/* What the two files of `pmc history` share. */
#ifndef HISTORY_H
#define HISTORY_H

#include "../revisions/revisions.h"
#include "gate.h"

struct survey {
    struct gate gate;
    const char *range;
    char **command;
    bool bisects, ignores_kept;
    const struct repository *repository;
    struct work_tree *tree; /* NULL until a commit has to be built */
    struct history history;
};

/* ---- history_measure.c ---- */

/* Gives the point its results or the reason for having none. Returns whether it has results. */
bool survey_visit(struct survey *survey, struct point *point);

#endif
