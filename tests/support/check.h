/* What the suites share: set-up, queries that must succeed, and reading reports back. */
#ifndef CHECK_H
#define CHECK_H

#include "descriptors.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <pmc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define expect_equal(actual, expected) expect_between(actual, expected, expected)
#define expect_between(actual, least, most)                                                        \
    do {                                                                                           \
        const uint64_t value_ = (uint64_t)(actual);                                                \
        const uint64_t least_ = (uint64_t)(least);                                                 \
        const uint64_t most_ = (uint64_t)(most);                                                   \
        cr_expect(value_ >= least_ && value_ <= most_,                                             \
                  "%s is %" PRId64 ", not from %" PRId64 " to %" PRId64, #actual, (int64_t)value_, \
                  (int64_t)least_, (int64_t)most_);                                                \
    } while (0)

#define expect_within(actual, expected, slack) \
    expect_between(actual, (uint64_t)(expected) - (slack), (uint64_t)(expected) + (slack))

#define expect_contains(text, part)                                                               \
    do {                                                                                          \
        const char *text_ = (text);                                                               \
        cr_expect(text_ &&strstr(text_, part), "no \"%s\" in: %s", part, text_ ? text_ : "NULL"); \
    } while (0)

/* Configures pmc with no notices and no report at exit, whatever the environment says. */
void configure(struct pmc_config config);
void use_events(const char *events);
void use_details(void); /* in tables; before either of those */

struct pmc_stats stats_of(const char *region, const char *event);
bool region_exists(const char *region, const char *event);
struct pmc_delta delta_of(const struct pmc_counters *set, const struct pmc_reading *before,
                          const struct pmc_reading *after);

/* The results of these last until the next call of any of them. */
const char *report_text(enum pmc_format format);
json_t *report_json(void);
json_t *parse_report(const char *text);
const char *file_text(const char *path);

/* `path` is the region's names, joined by slashes. NULL if there is none. */
json_t *find_region(json_t *holder, const char *path);
json_t *value_of(json_t *holder, const char *path, const char *event);
const char *text_at(json_t *object, const char *key);
uint64_t number_at(json_t *object, const char *key);

/* The summed count of the problems of a kind whose message holds `part`. */
uint64_t problem_count(json_t *report, const char *kind, const char *part);

/* A folder that becomes the working folder, and is removed by leave_scratch_folder(). */
void enter_scratch_folder(void);
void leave_scratch_folder(void);

/* Runs a shell command, with its output in the files "out" and "err". Returns its exit status. */
int run(const char *command);
void expect_success(const char *command);

int perf_mappings(void);

/* Runs `work` on that many threads at once, and waits for them. */
void on_threads(int count, void *(*work)(void *), void *argument);

/* Runs `work` in a forked child, and returns whether it returned true. */
bool in_child(bool (*work)(void));

/* Seeded, so that every run sees the same numbers. */
uint64_t next_random(void);

#endif
