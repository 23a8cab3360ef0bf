/* What a command needs to run in the private tree as it would in the user's. */
#include "internal.h"

#include <sys/stat.h>

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

char *variable_in_tree(const struct work_tree *tree, const char *variable)
{
    char *rest = checked(strdup(variable));
    char *result = text_of("%s=", strsep(&rest, "="));

    for (const char *item; (item = strsep(&rest, ":"));) {
        const char *moved = moved_to_tree(tree, item);

        result = text_of("%s%s%s", result, exists(item) && !exists(moved) ? item : moved,
                         rest ? ":" : "");
    }
    return result;
}

struct setting setting_in_tree(const struct work_tree *tree, char *const *command)
{
    struct setting setting = {NEW(char *, word_count(command)), environment_new(), tree->folder};
    char **variables = setting.environment.list;

    for (size_t i = 0; command[i]; i++)
        setting.command[i] = moved_to_tree(tree, command[i]);
    for (size_t i = 0; variables[i]; i++) {
        if (strcmp(moved_to_tree(tree, variables[i]), variables[i]) != 0)
            variables[i] = variable_in_tree(tree, variables[i]);
    }
    return setting;
}

/* With the user's program in the tree, a wrapper would compare that with itself. */
static bool is_input(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 &&
           (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && access(path, X_OK) != 0));
}

/* A copy, as the old program may write to it, or look for its neighbours. */
static bool lend(const struct work_tree *tree, const char *name)
{
    const char *from = path_in(tree->repository->top, name);
    const char *to = path_in(tree->top, name);

    if (exists(to) || !is_input(from))
        return false;
    if (!make_folders(to) || run_job((struct job){.words = WORDS("cp", "-RHp", from, to)}) != 0)
        die("cannot copy %s to the private work tree; move it out of the repository", name);
    return true;
}

struct texts lend_inputs(const struct work_tree *tree, char *const *command)
{
    struct texts lent = {0};

    for (size_t i = 1; command[i]; i++) {
        const char *name = path_from_top(tree->repository, path_in_word(command[i]));

        if (name && lend(tree, name))
            texts_add(&lent, name);
    }
    return lent;
}

/* NULL if it cannot be run. */
static const char *real_program(const char *name)
{
    const char *file = command_file(name);

    return file && access(file, X_OK) == 0 ? realpath(file, NULL) : NULL;
}

static bool has_changed_since(const char *path, struct timespec time)
{
    struct stat status;

    return stat(path, &status) == 0 && time_order(status.st_mtim, time) >= 0;
}

/* If the tree lacks it, PATH or a link may still lead to the user's build or to the system's. */
enum program_state program_state(const struct work_tree *tree, struct setting setting,
                                 const char *program)
{
    const char *users = real_program(program);
    struct setting former = setting_enter(setting);
    const char *found = real_program(setting.command[0]);

    setting_enter(former);
    if (is_within(found, tree->top))
        return PROGRAM_OF_TREE;
    if (!found || is_within(found, tree->repository->top) ||
        is_within(users, tree->repository->top))
        return PROGRAM_MISSING;
    return has_changed_since(found, tree->checked_out) ? PROGRAM_OVERWRITTEN : PROGRAM_INSTALLED;
}

const char *why_overwritten(const char *program)
{
    return text_of("every revision's build writes %s, so one could be taken for another; build "
                   "inside the repository",
                   program);
}
