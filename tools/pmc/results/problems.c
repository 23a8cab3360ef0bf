/* The problems that results list. pmc_impl/tree/problem_kinds.h has the kinds. */
#include "results.h"

void results_copy_problem(struct results *results, const struct pmci_report_problem *problem)
{
    struct pmci_report *report = &results->report;

    for (size_t i = 0; i < report->problem_count; i++) {
        struct pmci_report_problem *known = &report->problems[i];

        if (strcmp(known->kind, problem->kind) == 0 &&
            strcmp(known->message, problem->message) == 0) {
            known->count += problem->count;
            return;
        }
    }
    *APPEND(report->problems, report->problem_count) =
        (struct pmci_report_problem){problem->kind, problem->message, problem->count, 0};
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
