/* What went wrong with a tree's regions, counted by kind and by name. */
#ifndef PMCI_TREE_PROBLEMS_H
#define PMCI_TREE_PROBLEMS_H

#include "board.h"
#include "problem_kinds.h"

#define PMCI_MAX_DEPTH 1024
#define PMCI_MAX_DEPTH_TEXT PMCI_QUOTE(PMCI_MAX_DEPTH)
#define PMCI_MAX_REGIONS_TEXT PMCI_QUOTE(PMCI_MAX_REGIONS)

enum {
    PMCI_MAX_NAMED_PROBLEMS = 100 /* further ones are counted by kind alone */
};

/* By kind. \1 and \2 stand for the two names. A gate tells two problems of one kind apart by what
 * stands in double quotes, so nothing else may. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static const char *const pmci_problem_messages[] = {
    "\"\1\" was still open at the END of \"\2\", so its call was discarded; end it on every path, "
    "or use PMC_SCOPE; for fibers and coroutines, use pmc_task_suspend()",
    "an END of \"\1\" found no such region open on its thread, and was ignored; check its "
    "spelling, that no goto jumps past its BEGIN or PMC_SCOPE, and that work which changes threads "
    "uses pmc_task_suspend()",
    "\"\1\" was still open when its thread or the program ended, so that call was discarded; end "
    "it first",
    "calls of \"\1\" are left out, as they were made inside a call of it that has not ended; if it "
    "is not recursive, an END is missing",
    "pmc_resume() was called with nothing paused, and was ignored",
    "a thread ended while paused, so its later regions were not recorded; call pmc_resume() after "
    "each pmc_pause()",
    "a region's name was NULL, so the call was ignored",
    "\"\1\" was entered more than " PMCI_MAX_DEPTH_TEXT
    " regions deep, where calls are counted but not measured apart; if it is not recursive, an END "
    "is missing",
    "calls were dropped because a thread had " PMCI_MAX_REGIONS_TEXT
    " regions; keep ever-changing values out of their names",
    "figures were dropped because memory ran out",
    "a region was skipped because its thread was inside pmc: it was in a function that pmc called, "
    "such as malloc, or in a signal handler that "
    "interrupted pmc, or such a handler left by longjmp",
    "a thread was held up in the middle of an END of \"\1\" while the report was made, so that "
    "region may be off by one call",
    "\"\1\" in PMC_REGIONS matched no region; a glob with a / is matched against the whole path, "
    "and one without against the name",
    "a thread could not tell `pmc record` its regions, so its samples are outside regions; it "
    "needs room in TMPDIR, and a free descriptor",
    "\"\1\" was entered while it was open, but not from inside that call, so its figures take "
    "calls that overlap for recursive ones; for fibers, coroutines and callbacks use "
    "pmc_task_suspend(), and otherwise look for a missing END",
    "a task was suspended with regions open, and never resumed, so those calls were discarded; "
    "call pmc_task_resume() before a task goes on or is destroyed",
    "a region was skipped because its thread had ended, as when libc frees the thread's memory "
    "with a free() that has a region",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

PMCI_STATIC_ASSERT(PMCI_LENGTH(pmci_problem_messages) == PMCI_AFTER_THREAD_END + 1,
                   "each kind that regions find has a message");

struct pmci_problem {
    struct pmci_problem *next;
    enum pmci_problem_kind kind;
    const char *names[2];
    uint64_t count;
};

static struct pmci_problem *pmci_problem_find(const struct pmci_tree *tree,
                                              enum pmci_problem_kind kind, const char *first,
                                              const char *second)
{
    struct pmci_problem *problem = tree->head->problems;

    while (problem && !(problem->kind == kind && strcmp(problem->names[0], first) == 0 &&
                        strcmp(problem->names[1], second) == 0))
        problem = problem->next;
    return problem;
}

static struct pmci_problem *pmci_problem_new(struct pmci_tree *tree, enum pmci_problem_kind kind,
                                             const char *first, const char *second)
{
    struct pmci_problem *problem = PMCI_TAKE(&tree->arena, struct pmci_problem, 1);

    if (!problem)
        return NULL;
    problem->kind = kind;
    problem->names[0] = pmci_arena_copy(&tree->arena, first);
    problem->names[1] = pmci_arena_copy(&tree->arena, second);
    if (!problem->names[0] || !problem->names[1])
        return NULL;
    problem->next = tree->head->problems;
    tree->problem_count++;
    PMCI_PUBLISH(tree->head->problems, problem);
    return problem;
}

static PMCI_NOINLINE void pmci_problem_add(struct pmci_tree *tree, enum pmci_problem_kind kind,
                                           const char *first, const char *second, uint64_t count)
{
    struct pmci_problem *problem;

    PMCI_ASSERT(kind < PMCI_LENGTH(pmci_problem_messages));
    if (count == 0)
        return;
    problem = pmci_problem_find(tree, kind, first, second);
    if (!problem && tree->problem_count >= PMCI_MAX_NAMED_PROBLEMS) {
        first = second = "(other regions)";
        problem = pmci_problem_find(tree, kind, first, second);
    }
    if (!problem)
        problem = pmci_problem_new(tree, kind, first, second);
    if (problem)
        PMCI_ADD(problem->count, count);
    else
        pmci_count_loss(PMCI_LOST_TO_MEMORY);
}

static PMCI_NOINLINE void pmci_problem_note(struct pmci_tree *tree, enum pmci_problem_kind kind,
                                            const char *name)
{
    pmci_problem_add(tree, kind, name, "", 1);
}

static PMCI_COLD void pmci_problems_add_losses(struct pmci_tree *tree, const unsigned long *losses)
{
    static const enum pmci_problem_kind kinds[PMCI_LOSSES] = {PMCI_NO_MEMORY, PMCI_INTERRUPTED,
                                                              PMCI_AFTER_THREAD_END};

    for (int loss = 0; loss < PMCI_LOSSES; loss++)
        pmci_problem_add(tree, kinds[loss], "", "", PMCI_RECEIVE(losses[loss]));
}

/* Replaces \1 and \2 with the two names. */
static const char *pmci_fill_in(struct pmci_arena *arena, const char *pattern,
                                const char *const names[2])
{
    size_t size = strlen(pattern) + strlen(names[0]) + strlen(names[1]) + 1;
    char *message = PMCI_TAKE(arena, char, size);

    for (; message && *pattern; pattern++) {
        const char letter[2] = {*pattern, '\0'};

        pmci_append(message, size,
                    *pattern == '\1' || *pattern == '\2' ? names[*pattern - '\1'] : letter);
    }
    return message;
}

#endif
