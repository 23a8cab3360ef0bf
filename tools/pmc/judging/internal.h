/* What the files of this folder share. */
#ifndef JUDGING_INTERNAL_H
#define JUDGING_INTERNAL_H

#include "judging.h"

/* ---- verdict.c ---- */

int verdict_status(const struct verdict *verdict);

/* How far the new figure is above its budget or the old one, as a share of that. */
double finding_change(const struct finding *finding);

/* ---- problems.c ---- */

/* Adds the problems of one run to the verdict. `old` is the run before it, or NULL if it is the old
 * one itself. Returns whether its figures are complete. */
bool remark_on_problems(struct verdict *verdict, const struct results *run,
                        const struct results *old);

/* ---- remarks.c ---- */

void remark_on_region(struct verdict *verdict, const struct finding *finding);

/* ---- culprits.c ---- */

void find_culprits(struct finding *finding);

/* ---- verdict_text.c, verdict_data.c ---- */

/* With thousands apart, and decimals only for a fraction. */
const char *figure_text(double value);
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
