/* What the files of this folder share. */
#ifndef JUDGING_INTERNAL_H
#define JUDGING_INTERNAL_H

#include "judging.h"

/* ---- rules.c ---- */

/* Returns NULL, or a sentence on the mistake. */
const char *parse_rule(struct rule *rule, const char *text);

/* ---- judge.c ---- */

void sort_findings(struct verdict *verdict); /* the worst first */

#define LEAST_CALLS 0.005 /* for each operation; fewer would be shown as none */

/* ---- verdict.c ---- */

/* Its address tells outside_regions() from a user's region of that name. */
extern const char outside_name[];

bool region_is_outside(const struct region *region);

/* Whether it is that or (process), which are gated only by name. */
bool is_of_process(const struct region *region);

/* The new run's, or if it has vanished, the old one's. */
const struct region *finding_region(const struct finding *finding);

int verdict_status(const struct verdict *verdict);

/* How far the new figure is above its budget or the old one, as a share of that. */
double finding_change(const struct finding *finding);

/* ---- figures.c ---- */

/* -1 if the results lack the event. */
int column_of(const struct results *results, const char *event);

/* `region` may be NULL, and `column` -1. */
struct figure figure_of(const struct results *results, const struct region *region, int column);

struct figure exact_figure(double value);

/* Whether that figure's noise was measured. It must exist. */
bool knows_noise(const struct results *results, const struct region *region, int column);

/* The same finding, for one call. A benchmark's stays as it is. */
struct finding for_each_call(struct finding finding);
double finding_noise(const struct finding *finding);

/* PASSED, REGRESSED, or UNJUDGED if the noise could decide. */
enum outcome weigh(const struct finding *finding, const struct rule *rule);

/* ---- outside.c ---- */

/* What the process did in no region, as a region that is in no tree. NULL if it is not known. */
const struct region *outside_regions(const struct results *results);

/* For a baseline that leaves (process) out; NULL if it is not known. */
const char *rounded_outside_figure(const struct results *results);

/* ---- cautions.c ---- */

/* For after the findings. */
void add_cautions(struct verdict *verdict, const struct results *old, const struct results *new);

/* ---- advice.c; each says only what can be done with these two runs ---- */

const char *why_unstable(const struct finding *finding, const struct results *old,
                         const struct results *new);
const char *why_vanished(const struct finding *finding, const struct results *old);
const char *why_unmatched(const struct rule *rule);

/* ---- problems.c ---- */

/* Adds the problems of one run to the verdict. `old` is the run before it, or NULL if it is the old
 * one itself. Returns whether its figures are complete. */
bool remark_on_problems(struct verdict *verdict, const struct results *run,
                        const struct results *old);

/* ---- remarks.c ---- */

/* Phrases on what keeps two runs from being compared, and on what else sets them apart. */
struct texts mismatches_of(const struct results *old, const struct results *new);
struct texts changes_of(const struct results *old, const struct results *new);

/* For after the cautions. */
void remark_on_regions(struct verdict *verdict, const struct results *old);

/* ---- culprits.c ---- */

void find_culprits(struct finding *finding);

/* ---- causes.c ---- */

/* A place of one run, in the unit of the finding's figures. */
struct share {
    const struct place *place;
    bool is_new;
    double count, calls;
};

struct shares {
    struct share *list;
    size_t count;
};

/* `shares` are those of the whole region, sorted by function. */
void find_cause(struct culprit *culprit, struct shares shares);

/* ---- moves.c ---- */

/* Gives an old share the place that its code has in the new build, if that is in another function.
 */
void follow_moves(struct shares shares, double total);

/* ---- lines.c ---- */

/* What one line of a function cost in one run, by itself or in one callee. */
struct line_cost {
    const char *line; /* FILE:NUMBER */
    const char *callee;
    double cost, rise;
};

struct lines {
    struct line_cost *list;
    size_t count;
};

#define NO_PARTNER SIZE_MAX

/* For each new line, the index of the old one that it was. Both are in source order. */
size_t *pair_lines(struct lines old, struct lines new);

/* Leaves one entry for each new line, with its rise. The greatest comes first. */
void find_rises(struct lines old, struct lines *new);

/* ---- verdict_text.c, verdict_page.c, verdict_data.c ---- */

/* With thousands apart, and decimals only for a fraction. */
const char *figure_text(double value);
const char *change_text(double change);
const char *figure_cell(const struct figure *figure);
const char *event_text(const struct finding *finding);
const char *verdict_summary(const struct verdict *verdict);
const char *outcome_word(enum outcome outcome);

/* A sentence on a finding that did not pass. */
const char *finding_text(const struct finding *finding);
const char *culprit_text(const struct culprit *culprit);

void write_verdict_text(struct pmci_sink *sink, const void *content);
void write_verdict_markdown(struct pmci_sink *sink, const void *content);
void write_verdict_junit(struct pmci_sink *sink, const void *content);
void write_verdict_json(struct pmci_sink *sink, const void *content);
void write_verdict_bencher(struct pmci_sink *sink, const void *content);

#endif
