/* Gathers a report's problems, and puts them into words. */
#ifndef PMCI_PROCESS_REPORT_PROBLEMS_H
#define PMCI_PROCESS_REPORT_PROBLEMS_H

#include "../format/report.h"
#include "../regions/event_status.h"

static void pmci_report_add_problem(struct pmci_report *report, enum pmci_problem_kind kind,
                                    const char *message, uint64_t count, int announced)
{
    struct pmci_report_problem problem = {pmci_problem_name(kind),
                                          message ? message : "(out of memory)", count,
                                          announced && !pmci_settings.quiet};

    report->problems[report->problem_count++] = problem;
}

/* The count is of threads. A failure in only some of them goes beyond the notice. */
static void pmci_describe_failed_events(struct pmci_report *report, struct pmci_arena *arena)
{
    const char *reasons[PMC_MAX_EVENTS] = {NULL};

    for (unsigned i = 0; i < report->event_count; i++)
        reasons[i] = PMCI_RECEIVE(pmci_status.events[i].reason);
    for (unsigned i = 0; i < report->event_count; i++) {
        unsigned long failed = PMCI_RECEIVE(pmci_status.events[i].failed);
        unsigned long opened = PMCI_RECEIVE(pmci_status.events[i].opened);
        char subject[PMCI_SUBJECT_SIZE + 64];
        const char *parts[2] = {subject, NULL};

        if (!reasons[i])
            continue;
        parts[1] =
            pmci_name_events_alike(pmci_settings.events, report->event_count, reasons, i, subject);
        if (opened)
            (void)snprintf(subject + strlen(subject), 64, " in %lu of %lu threads", failed,
                           failed + opened);
        pmci_report_add_problem(report, opened ? PMCI_UNMEASURED_THREADS : PMCI_UNAVAILABLE_EVENT,
                                pmci_fill_in(arena, "\1: \2", parts), opened ? failed : 1, !opened);
    }
}

static int pmci_problem_order(const void *first, const void *second)
{
    const struct pmci_report_problem *a = (const struct pmci_report_problem *)first;
    const struct pmci_report_problem *b = (const struct pmci_report_problem *)second;
    int order = strcmp(a->kind, b->kind);

    return order ? order : strcmp(a->message, b->message);
}

static void pmci_note_process_problems(struct pmci_tree *tree)
{
    const struct pmci_globs *globs = &pmci_settings.globs;

    pmci_problems_add_losses(tree, pmci_losses);
    for (unsigned i = 0; i < globs->size; i++) {
        if (!PMCI_RECEIVE(globs->matched[i]))
            pmci_problem_note(tree, PMCI_UNMATCHED_GLOB, globs->list[i]);
    }
}

static int pmci_describe_problems(struct pmci_report *report, struct pmci_tree *tree)
{
    const char *doubt = pmci_doubt_text(PMCI_RECEIVE(pmci_status.doubt));

    pmci_note_process_problems(tree);
    report->problems = PMCI_TAKE(&tree->arena, struct pmci_report_problem,
                                 tree->problem_count + PMC_MAX_EVENTS + PMCI_MAX_BAD_SETTINGS + 1);
    if (!report->problems)
        return 0;
    pmci_describe_failed_events(report, &tree->arena);
    if (doubt)
        pmci_report_add_problem(report, PMCI_DOUBTFUL_COUNTERS, doubt, 1, 1);
    for (unsigned i = 0; i < pmci_settings.mistake_count; i++)
        pmci_report_add_problem(report, PMCI_BAD_SETTING, pmci_settings.mistakes[i], 1, 1);
    for (const struct pmci_problem *problem = tree->head->problems; problem;
         problem = problem->next) {
        const char *pattern = pmci_problem_messages[problem->kind];

        pmci_report_add_problem(report, problem->kind,
                                pmci_fill_in(&tree->arena, pattern, problem->names), problem->count,
                                0);
    }
    qsort(report->problems, report->problem_count, sizeof *report->problems, pmci_problem_order);
    return 1;
}

#endif
