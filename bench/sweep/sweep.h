/* What the parts of the cache sweep share. */
#ifndef SWEEP_H
#define SWEEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum pattern {
    CHASE,
    STRIDE,
    STREAM,
    PATTERNS
};

enum {
    LEVELS = 3,
    MOST_SIZES = 96
};

extern const char *const pattern_names[PATTERNS], *const level_names[LEVELS];

/* For one access; negative where it was not measured. */
struct cost {
    double ns, misses[LEVELS];
};

struct sweep {
    size_t caches[LEVELS]; /* 0 if unknown */
    size_t sizes[MOST_SIZES], count;
    struct cost costs[PATTERNS][MOST_SIZES];
    bool is_simulated, has_huge_pages;
};

/* ---- measure.c ---- */

/* Fills in the costs that this process can count. Returns whether those include any misses. */
bool measure_sweep(struct sweep *sweep);

/* ---- knees.c ---- */

/* The sizes, up to LEVELS of them, beyond which a step of the chase gets slower. */
size_t find_time_knees(const struct sweep *sweep, size_t knees[LEVELS]);

/* The largest size at which under half of the chase's steps miss; 0 if none beyond it does. */
size_t find_miss_knee(const struct sweep *sweep, int level);

/* Such as "48 KiB". The text lasts for seven more calls. */
const char *size_text(size_t size);

/* ---- plot.c ---- */

void plot(FILE *out, const struct sweep *sweep);

#endif
