/* Judging commits: what their messages declare, and where along them a cost stepped. */
#ifndef JUDGING_COMMITS_H
#define JUDGING_COMMITS_H

#include "judging.h"

struct commit {
    const char *id, *short_id, *tree;
    const char *parent; /* the first; NULL if it has none, or a shallow clone lacks it */
    bool is_merge;
    const char *subject, *message;
};

struct commits {
    const struct commit *list; /* the oldest first */
    size_t count;
};

/* ---- trailers.c ---- */

enum trailer_kind {
    TRAILER_ACCEPT,
    TRAILER_RENAME,
    TRAILER_NEW,
    TRAILER_MISTAKE
};

struct trailer {
    enum trailer_kind kind;
    const char *value;
    const char *old_name, *new_name; /* of a rename */
    const char *source;              /* the line and its commit, for messages */
    bool is_used;
};

struct trailers {
    struct trailer *list; /* the oldest first */
    size_t count;
};

struct trailers trailers_of(struct commits commits);

/* Gives the old regions their new names. */
void rename_regions(struct results *old, struct trailers *trailers);

/* What the program was called before the renames. */
const char *former_program(const char *program, struct trailers *trailers);

/* The trailer that declares the program new, or NULL. */
struct trailer *declared_new(char *const *command, struct trailers *trailers);

/* For the very end: says which renames were made, and which trailers did nothing. */
void remark_on_trailers(struct verdict *verdict, const struct trailers *trailers);

/* ---- accepting.c ---- */

/* Passes the findings that the trailers accept, each with a caution. */
void accept_findings(struct verdict *verdict, struct trailers *trailers);

/* ---- history.c ---- */

/* A commit with neither results nor a reason was left out by bisection. */
struct point {
    const struct commit *commit;
    struct results *results;
    const char *why_skipped;
    struct trailers trailers; /* its own, and those of the commits that it merges */
};

/* One region's figures for one event. */
struct series {
    struct finding finding; /* any of them, for its names and its unit */
    struct figure *figures; /* by point */
    bool has_stepped;
};

/* What differs between two points that were measured. */
struct step {
    size_t from, to;
    bool is_gradual; /* it is over the whole range, and no one commit is over the limit */
    struct finding *rises, *falls;
    size_t rise_count, fall_count;
};

struct history {
    struct point *points; /* the oldest first */
    size_t count;
    struct series *series;
    size_t series_count;
    struct step *steps;
    size_t step_count;
    struct texts obstacles;
    enum outcome outcome;
};

/* Whether a gated cost differs between two measured points by more than its limit, or a region
 * came or went. */
bool history_differs(const struct history *history, size_t from, size_t to, struct rules *rules);

/* Fills in all that follows from the points. */
void history_judge(struct history *history, struct rules *rules, bool shows_ungated);
int history_status(const struct history *history);

/* ---- history_text.c, history_data.c; the content is a struct history ---- */

void write_history_text(struct pmci_sink *sink, const void *content);
void write_history_markdown(struct pmci_sink *sink, const void *content);
void write_history_json(struct pmci_sink *sink, const void *content);

/* ---- delivery.c ---- */

/* Dies if one is asked for that only a verdict has. */
void check_history_formats(const struct judging_options *options);

/* As deliver(). */
int deliver_history(const struct history *history, const struct judging_options *options);

#endif
