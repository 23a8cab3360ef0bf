/* The problems that results list. pmc_impl/tree/problem_kinds.h has the kinds. */
#include "results.h"

#include <search.h>

/* Of one of the two trees. `number` is the problem's index, or the count of a subject's. */
struct listing {
    const char *kind, *text;
    uint64_t number;
};

static int listing_order(const void *first, const void *second)
{
    const struct listing *a = first;
    const struct listing *b = second;
    int order = strcmp(a->kind, b->kind);

    return order ? order : strcmp(a->text, b->text);
}

/* What a problem is about: a benchmark's name, which comes first, or else all names in quotes. The
 * rest of its message may be worded otherwise in the release that stored a baseline. */
static struct listing subject_of(const struct pmci_report_problem *problem)
{
    enum pmci_problem_kind kind = problem_kind(problem);
    char *subject = checked(strdup(problem->message));
    char *end = subject;
    bool in_quotes = false;

    if (kind == PMCI_EMPTY_BENCHMARK || kind == PMCI_BROKEN_BENCHMARK) {
        subject[strcspn(subject, " ")] = '\0';
        return (struct listing){problem->kind, interned(subject), 0};
    }
    for (const char *c = problem->message; *c; c++) {
        in_quotes ^= *c == '"';
        if (in_quotes)
            *end++ = *c;
    }
    *end = '\0';
    return (struct listing){problem->kind, interned(subject), 0};
}

static struct listing *listing_like(void **tree, struct listing key)
{
    return kept_like(&key, sizeof key, tree, listing_order);
}

static const struct listing *find_listing(void *const *tree, struct listing key)
{
    struct listing **found = tfind(&key, tree, listing_order);

    return found ? *found : NULL;
}

void results_copy_problem(struct results *results, const struct pmci_report_problem *problem)
{
    struct pmci_report *report = &results->report;
    struct listing key = {problem->kind, problem->message, report->problem_count};
    uint64_t index = listing_like(&results->problems_by_text, key)->number;

    if (index == report->problem_count)
        *APPEND(report->problems, report->problem_count) =
            (struct pmci_report_problem){problem->kind, problem->message, 0, 0};
    report->problems[index].count += problem->count;
    listing_like(&results->problems_by_subject, subject_of(problem))->number += problem->count;
}

bool results_have_problem(const struct results *results, const struct pmci_report_problem *problem)
{
    return find_listing(&results->problems_by_text,
                        (struct listing){problem->kind, problem->message, 0});
}

uint64_t results_count_alike(const struct results *results,
                             const struct pmci_report_problem *problem)
{
    const struct listing *subject =
        find_listing(&results->problems_by_subject, subject_of(problem));

    return subject ? subject->number : 0;
}

void results_free_problems(struct results *results)
{
    tdestroy(results->problems_by_text, free);
    tdestroy(results->problems_by_subject, free);
    free(results->report.problems);
    results->problems_by_text = results->problems_by_subject = NULL;
    results->report.problems = NULL;
    results->report.problem_count = 0;
}

void results_drop_problems(struct results *results, enum pmci_problem_kind kind)
{
    struct pmci_report_problem *problems = results->report.problems;
    size_t count = results->report.problem_count;

    results->report.problems = NULL;
    results_free_problems(results);
    for (size_t i = 0; i < count; i++) {
        if (problem_kind(&problems[i]) == kind)
            continue;
        results_copy_problem(results, &problems[i]);
        results->report.problems[results->report.problem_count - 1].announced =
            problems[i].announced;
    }
    free(problems);
}

void results_add_problem(struct results *results, enum pmci_problem_kind kind, const char *message,
                         uint64_t count)
{
    results_copy_problem(results,
                         &(struct pmci_report_problem){pmci_problem_name(kind), message, count, 0});
}

enum pmci_problem_kind problem_kind(const struct pmci_report_problem *problem)
{
    enum pmci_problem_kind kind = 0;

    while (kind < PMCI_PROBLEM_KINDS && strcmp(problem->kind, pmci_problem_name(kind)) != 0)
        kind++;
    return kind;
}
