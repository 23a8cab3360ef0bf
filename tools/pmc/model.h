/* Results as the command holds them: loaded from JSON, combined, and laid out for the writers. */
#ifndef MODEL_H
#define MODEL_H

#include "cli.h"

#include <pmc_impl/report.h>

/* The whole command. It is no region's parent, and includes pmc's own cost. */
#define PROCESS_REGION "(process)"

struct value {
    struct pmc_stats stats;
    struct pmci_spread spread;
    struct pmci_tally tally; /* only its histogram, where the source had one */
    struct pmci_ledger ledger;
};

struct region {
    const char *name;
    struct region *parent;
    struct region **children;
    size_t child_count;
    void *children_by_name; /* for tsearch() */
    uint64_t calls;
    struct value *values; /* by event; NULL if it is only a step in the paths below */
};

struct thread_view {
    const char *name;
    long id;
    struct region *root;
};

struct results {
    struct pmci_report report; /* all but the sections */
    struct region *root;
    struct thread_view *views;
    size_t view_count;
};

/* ---- model.c ---- */

struct results *results_new(void);
void results_add_view(struct results *results, struct thread_view view);

/* A problem that is there already has its count raised. */
void results_add_problem(struct results *results, const char *kind, const char *message,
                         uint64_t count);

struct region *region_find(const struct region *parent, const char *name);
struct region *region_child(struct region *parent, const char *name); /* made if need be */
void value_add_samples(struct value *value, uint64_t bucket, uint64_t calls);

/* ---- load.c ---- */

/* Returns NULL, and a sentence in `why`, if the file is not a whole report. */
struct results *results_load(const char *path, const char **why);

/* ---- combine.c ---- */

/* Adds another process's regions. Only the events of `sum` are kept. */
void results_add(struct results *sum, const struct results *part);
void results_add_problems(struct results *sum, const struct results *part);

/* Takes in the values of a run that counted only some of the events. */
void results_join(struct results *whole, const struct results *part, bool is_first);

/* For each region and event, the figures of the run with the median total. */
struct results *results_median(struct results **runs, size_t count);

/* ---- layout.c ---- */

enum {
    FORMAT_FOLDED = PMC_MARKDOWN + 1
};

struct view_options {
    const char *globs; /* NULL for every region */
    int event;         /* to sort by and to fold; negative for the order of names */
};

/* Both return a negative errno on failure. A format is an enum pmc_format, or FORMAT_FOLDED. */
int results_print(struct results *results, struct view_options options, int format, FILE *stream);
int results_save(struct results *results, struct view_options options, int format,
                 const char *path);
int format_of_path(const char *path);

#endif
