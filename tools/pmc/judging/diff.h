/* What changed between two reports, with no verdict, for `pmc diff`. */
#ifndef JUDGING_DIFF_H
#define JUDGING_DIFF_H

#include "judging.h"

enum side {
    OLD_SIDE,
    NEW_SIDE,
    SIDES
};

/* How a change compares with its noise. */
enum standing {
    NOT_COMPARED, /* a figure is missing, or the two are in different units */
    NOISE_UNKNOWN,
    WITHIN_NOISE,
    NEAR_NOISE, /* beyond it, but by too little for so few runs */
    BEYOND_NOISE
};

struct change {
    struct figure figures[SIDES];
    bool knows_noise[SIDES];
    bool is_per_operation[SIDES];
    bool is_in[SIDES]; /* whether that report has the region and the event, or the place */
    /* change_weigh() works out the rest. Each number is NAN if there is none. */
    double difference, ratio, noise;
    enum standing standing;
};

/* A function, an object or a datum; or one of its lines. */
struct place_change {
    const char *name;         /* NULL for a line */
    const char *old_name;     /* of an object that was renamed, or NULL */
    const char *lines[SIDES]; /* FILE:NUMBER, of a line on each side that has it */
    struct change change;
    struct place_change *parts; /* its lines that changed, the greatest change first */
    size_t part_count;
};

struct event_diff {
    const char *name;
    int columns[SIDES]; /* -1 where a report lacks it */
    bool is_time;
    double weights[SIDES]; /* what a sample stands for; 0 where it was not sampled */
    /* If both profiles have its places: */
    bool has_places;
    double place_total;          /* the greater of their two sums */
    struct place_change *places; /* the greatest change first */
    size_t place_count;
    size_t smaller_count; /* of places whose change is too small to be among those */
    double smaller_difference;
};

struct diff_options {
    struct view_options view; /* its globs, grouping, top and shows_full_names */
    struct texts events;      /* none for all */
};

struct diff {
    const char *files[SIDES];
    struct results *results[SIDES];
    struct diff_options options;
    struct event_diff events[SIDES * PMC_MAX_EVENTS];
    unsigned event_count;
    struct region_pairs regions; /* those that are selected, parents first */
    struct texts cautions;       /* why the figures may not be alike */
    struct texts notes;
};

/* ---- diff.c ---- */

/* Fills in all that follows `options`. Dies if those name what neither report has. */
void diff_compare(struct diff *diff);

/* ---- diff_figures.c ---- */

const struct region *region_on(struct region_pair pair, enum side side);

/* NULL if that report lacks it. */
const struct pmci_report_event *event_on(const struct diff *diff, const struct event_diff *event,
                                         enum side side);

/* What a profile's places are multiplied by, as the event had a counter only part of the time. */
double place_scale(const struct results *results, int column);

/* What one sample stands for; 0 if there are none, or every event is one. */
double sample_weight(const struct results *results, int column);

/* Widens the figure by the chance in its number of samples. */
void add_sampling_noise(struct figure *figure, double weight);

void change_weigh(struct change *change);
struct change region_change(const struct diff *diff, struct region_pair pair,
                            const struct event_diff *event);

struct change calls_change(struct region_pair pair);

/* As JSON and CSV have them. Each may be NULL. */
const char *standing_word(enum standing standing);
const char *only_side(const struct change *change);

/* Why a region has no figure on that side, or only an estimate; NULL if neither holds. */
const char *value_reason(struct region_pair pair, const struct event_diff *event, enum side side);

/* ---- diff_places.c ---- */

#define LEAST_SHARE 0.0005 /* of the total; a smaller change would be shown as 0.0% */

void compare_places(struct diff *diff);
bool line_has_moved(const struct place_change *line);

struct shown_places {
    size_t count;      /* from the first on */
    size_t rest_count; /* of all the others that changed */
    double rest_difference;
};

struct shown_places places_shown(const struct diff *diff, const struct event_diff *event,
                                 size_t usual_top);

/* ---- diff_remarks.c ---- */

void remark_on_diff(struct diff *diff);

/* ---- diff_text.c, diff_json.c and diff_csv.c; the content is a struct diff ---- */

void write_diff_text(struct pmci_sink *sink, const void *content);
void write_diff_markdown(struct pmci_sink *sink, const void *content);
void write_diff_json(struct pmci_sink *sink, const void *content);
void write_diff_csv(struct pmci_sink *sink, const void *content);

#endif
