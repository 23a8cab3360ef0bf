/* Building a repository's other commits, without changing the repository. */
#ifndef REVISIONS_H
#define REVISIONS_H

#include "../judging/commits.h"
#include "../measure/measure.h"

/* The paths are absolute, and but for `typed_top` hold no links. */
struct repository {
    const char *top, *git_dir;
    const char *typed_top; /* as PWD spells it */
    const char *prefix;    /* the user's folder below the top: "", or it ends with a slash */
};

/* The private work tree. It holds one commit at a time, and goes when pmc ends. */
struct work_tree {
    const struct repository *repository;
    const char *root;   /* the folder that was made for it; `top` is that, or inside it */
    const char *top;    /* as long as the repository's, if that can be had */
    const char *folder; /* the counterpart of the user's */
    struct timespec checked_out;
};

/* ---- git.c ---- */

/* Dies if pmc is not in one. Takes the variables that git gives its hooks out of pmc's environment,
 * as they would lead a build in the private tree to the user's repository. */
const struct repository *repository_open(void);

/* NULL if there is no such commit. */
const struct commit *find_commit(const struct repository *repository, const char *name);

/* Both give none for a range that git refuses. */
struct commits commits_in(const struct repository *repository, const char *range);
struct commits first_parents_in(const struct repository *repository, const char *range);

bool is_shallow(const struct repository *repository);

/* ---- work_tree.c ---- */

struct work_tree *work_tree_new(const struct repository *repository);

/* ---- checkout.c ---- */

/* Puts the commit, with its submodules, in the place of all that the tree held. Returns NULL, or a
 * sentence on what failed. */
const char *check_out(struct work_tree *tree, const struct commit *commit);

/* ---- build.c; both return NULL, or how the build ended. `build` may be NULL ---- */

const char *build_in_place(const struct repository *repository, const char *build);
const char *build_in_tree(const struct work_tree *tree, const char *build);

/* ---- paths.c ---- */

/* A copy in which each path can be followed from the private tree too. */
char **portable_command(const struct repository *repository, char *const *command);

/* ---- counterparts.c; these are for after the build ---- */

/* The same command and environment, with paths into the repository leading into the tree. */
struct setting setting_in_tree(const struct work_tree *tree, char *const *command);

/* NAME=VALUE, where that may be a list with colons. An item that only the user's tree has stays. */
char *variable_in_tree(const struct work_tree *tree, const char *variable);

/* Copies the files that the arguments name and the tree lacks. Returns their names. */
struct texts lend_inputs(const struct work_tree *tree, char *const *command);

enum program_state {
    PROGRAM_OF_TREE,
    PROGRAM_MISSING,
    PROGRAM_INSTALLED,  /* it lies outside the repository, as an interpreter does */
    PROGRAM_OVERWRITTEN /* it lies outside, and the tree's build wrote it */
};

/* `program` is the user's name for it. */
enum program_state program_state(const struct work_tree *tree, struct setting setting,
                                 const char *program);

const char *why_overwritten(const char *program);

/* ---- kept.c ---- */

/* Where the results of this commit are kept. `options` are all those that affect a measurement. */
const char *kept_path(const struct repository *repository, const struct commit *commit,
                      const struct texts *options, char *const *command);

/* ---- jobs.c ---- */

/* Calls the function in a child process, which exits with its result. Returns the wait status. */
int run_apart(int (*function)(void *context), void *context);

#endif
