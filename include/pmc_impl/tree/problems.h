/* What went wrong with a tree's regions, counted by kind and by name. */
#ifndef PMCI_TREE_PROBLEMS_H
#define PMCI_TREE_PROBLEMS_H

#include "problem_kinds.h"
#include "tree.h"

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
    "or use PMC_SCOPE",
    "an END of \"\1\" found no such region open on its thread, and was ignored; check its "
    "spelling, and that BEGIN and END run on one thread",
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
    "a region was skipped because its thread was inside pmc: it was in a signal handler that "
    "interrupted pmc, or such a handler left by longjmp",
    "a thread was held up in the middle of an END of \"\1\" while the report was made, so that "
    "region may be off by one call",
    "\"\1\" in PMC_REGIONS matched no region; a glob with a / is matched against the whole path, "
    "and one without against the name",
    "a thread could not tell `pmc record` its regions, so its samples are outside regions; it "
    "needs room in TMPDIR, and a free descriptor",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

PMCI_STATIC_ASSERT(PMCI_LENGTH(pmci_problem_messages) == PMCI_UNTRACED_THREAD + 1,
                   "each kind that regions find has a message");

struct pmci_problem {
    struct pmci_problem *next;
    enum pmci_problem_kind kind;
    const char *names[2];
    uint64_t count;
};

/* For what cannot be put in a tree. */
static unsigned long pmci_memory_failures;
static unsigned long pmci_interruptions;

static struct pmci_problem *pmci_problem_find(const struct pmci_tree *tree,
                                              enum pmci_problem_kind kind, const char *first,
                                              const char *second)
{
    struct pmci_problem *problem = tree->problems;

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
    problem->next = tree->problems;
    tree->problem_count++;
    PMCI_PUBLISH(tree->problems, problem);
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
        PMCI_COUNT(pmci_memory_failures);
}

static PMCI_NOINLINE void pmci_problem_note(struct pmci_tree *tree, enum pmci_problem_kind kind,
                                            const char *name)
{
    pmci_problem_add(tree, kind, name, "", 1);
}

#endif
