/* What the files of this folder share. */
#ifndef REVISIONS_INTERNAL_H
#define REVISIONS_INTERNAL_H

#include "revisions.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ---- sweeper.c ---- */

/* From now on, however pmc ends, the running job is stopped and the folder removed. */
void sweeper_start(const char *folder);

/* As kill() takes it: a process, a group if it is negative, or 0 for none. */
void sweeper_note_job(pid_t job);

/* It follows no link. Returns whether the folder is now empty. */
bool empty_folder(const char *path);

/* ---- jobs.c ---- */

struct output {
    char *text; /* a null byte follows it */
    size_t size;
};

/* A helping program. It gets no input, and never writes to pmc's stdout. */
struct job {
    const char *const *words;
    const char *folder;    /* NULL for pmc's own, */
    char **environment;    /* and so is this */
    struct output *output; /* NULL sends it to stderr */
    bool hides_errors;
};

/* Returns the wait status. */
int run_job(struct job job);

/* ---- git.c ---- */

/* Runs git on that repository. The job's words are its arguments. Returns whether it succeeded. */
bool run_git(const struct repository *repository, struct job job);

/* What it prints, less the last newline; NULL if it fails. */
char *git_answer(const struct repository *repository, const char *const *words);

/* Of a file that all of a repository's work trees share. */
const char *git_common_path(const struct repository *repository, const char *name);

/* ---- paths.c ---- */

bool is_within(const char *path, const char *folder);

/* What may be a path in a word of a command: all of it, or the value of --option=VALUE. */
const char *path_in_word(const char *word);

/* From the repository's top, by its text alone; NULL if it lies outside. */
const char *path_from_top(const struct repository *repository, const char *path);

/* With each mention of the repository's top replaced by the tree's. */
char *moved_to_tree(const struct work_tree *tree, const char *text);

/* Makes those that the path lacks before its last slash. Returns false with errno set. */
bool make_folders(const char *path);

#endif
