/* Fills the private work tree. `git worktree` would leave an entry in the repository and run its
 * hooks, so the tree is a repository of its own that borrows the objects. */
#include "internal.h"

#define SUBMODULE_ENTRY "160000 commit "

enum {
    SHA256_DIGITS = 64
};

static bool write_text(const char *folder, const char *name, const char *text)
{
    const char *path = path_in(folder, name);
    FILE *file = make_folders(path) ? fopen(path, "we") : NULL;
    bool is_written = file && fprintf(file, "%s%s", text, text[0] ? "\n" : "") >= 0;

    return file && fclose(file) == 0 && is_written;
}

/* Enough of one for a build that runs `git describe` or `git rev-parse HEAD`. */
static bool make_repository(const struct repository *source, const char *id, const char *git_dir)
{
    const char *tags =
        git_answer(source, WORDS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));
    const char *config =
        strlen(id) == SHA256_DIGITS
            ? "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256"
            : "";
    struct job copy = {.words = WORDS("cp", git_common_path(source, "shallow"), git_dir)};

    return make_folders(path_in(git_dir, "refs/")) && write_text(git_dir, "HEAD", id) &&
           write_text(git_dir, "config", config) &&
           write_text(git_dir, "packed-refs", tags ? tags : "") &&
           write_text(git_dir, "objects/info/alternates", git_common_path(source, "objects")) &&
           (!is_shallow(source) || run_job(copy) == 0);
}

/* By the source's own git, which knows its filters, but with the tree's index. */
static bool write_files(const struct repository *source, const char *id, const char *top)
{
    struct environment environment = environment_new();
    bool is_written;

    environment_set(&environment, "GIT_INDEX_FILE", path_in(top, ".git/index"));
    is_written =
        run_git(&(struct repository){.top = top, .git_dir = source->git_dir},
                (struct job){
                    .words = WORDS("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false",
                                   "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false",
                                   "read-tree", "--reset", "-u", "--no-recurse-submodules", id),
                    .folder = top,
                    .environment = environment.list});
    environment_free(&environment);
    return is_written;
}

/* One that has since been moved or removed is still among the modules. NULL if the user never
 * fetched it. */
static const char *submodule_git_dir(const struct repository *source, const char *path)
{
    const char *link = text_of("%s/%s/.git", source->top, path);
    const char *module = text_of("%s/modules/%s", source->git_dir, path);
    const char *git_dir = git_answer(NULL, WORDS("rev-parse", "--resolve-git-dir", link));

    return git_dir ? git_dir : access(path_in(module, "HEAD"), F_OK) == 0 ? module : NULL;
}

static const char *fill(const struct repository *source, const char *id, const char *top);

/* `entry` is like "ID\tPATH". */
static const char *fill_submodule(const struct repository *source, char *entry, const char *top)
{
    const char *id = strsep(&entry, "\t");
    struct repository module = {.top = path_in(source->top, entry),
                                .git_dir = submodule_git_dir(source, entry)};

    if (!module.git_dir)
        return NULL;
    if (!git_answer(&module, WORDS("cat-file", "-e", id)))
        return text_of("the submodule %s lacks commit %s; run `git fetch origin %s` in it", entry,
                       id, id);
    return fill(&module, id, path_in(top, entry));
}

static const char *fill(const struct repository *source, const char *id, const char *top)
{
    const char *why = NULL;
    struct output files;
    struct job list = {.words = WORDS("ls-tree", "-r", "-z", "--full-tree", id), .output = &files};

    if (!make_repository(source, id, path_in(top, ".git")))
        return text_of("cannot write in %s: %s", top, strerror(errno));
    if (!write_files(source, id, top) || !run_git(source, list))
        return "git cannot read its files, and has said why";
    for (char *entry = files.text, *next; !why && entry < files.text + files.size; entry = next) {
        next = entry + strlen(entry) + 1;
        if (pmci_after_name(entry, SUBMODULE_ENTRY))
            why = fill_submodule(source, entry + strlen(SUBMODULE_ENTRY), top);
    }
    free(files.text);
    return why;
}

/* The user's folder may be one that git does not track, such as build/. */
const char *check_out(struct work_tree *tree, const struct commit *commit)
{
    const char *why;

    if (!empty_folder(tree->root))
        return text_of("cannot remove the last build from %s", tree->root);
    why = fill(tree->repository, commit->id, tree->top);
    if (!why && !make_folders(text_of("%s/", tree->folder)))
        why = text_of("cannot make %s: %s", tree->folder, strerror(errno));
    clock_gettime(CLOCK_REALTIME_COARSE, &tree->checked_out);
    return why;
}
