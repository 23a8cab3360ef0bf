/* Finds a place for the private work tree. A program meets its tree's path in __FILE__, RUNPATH,
 * getcwd() and its arguments, and the work on a path follows its length and its depth. So the tree
 * gets a path that has both in common with the repository's. */
#include "internal.h"

#include <libgen.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
    ATTEMPTS = 200
};

static size_t depth_of(const char *path)
{
    size_t depth = 0;

    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

/* The last names of `top`, to stand below a new folder in `parent`. Where they leave that no room,
 * as many short ones do, or else none. */
static const char *tail_for(const char *top, const char *parent)
{
    size_t room = strlen(top) - strlen(parent) - strlen("/x");
    const char *tail = top;
    const char *stand_in = "";

    for (size_t i = 0; i <= depth_of(parent) && *tail; i++)
        tail = strchrnul(tail + 1, '/');
    if (strlen(tail) <= room)
        return tail;
    for (size_t i = depth_of(tail); i > 0; i--)
        stand_in = text_of("%s/x", stand_in);
    return strlen(stand_in) <= room ? stand_in : "";
}

/* Like mkdtemp(), for a name of any length. */
static const char *new_folder_in(const char *parent, size_t length)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    char *path = text_of("%s/%-*s", parent, (int)length, length >= 8 ? "pmc-" : "");
    char *name = path + strlen(parent) + strlen("/");
    char *start = strchr(name, ' ');

    srandom((unsigned)pmci_sys_now());
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        for (char *c = start; *c; c++)
            *c = letters[(size_t)random() % strlen(letters)];
        if (mkdir(path, S_IRWXU) == 0)
            return path;
    }
    return NULL;
}

static bool place_alike(struct work_tree *tree, const char *candidate, bool needs_depth)
{
    const char *top = tree->repository->top;
    const char *parent = realpath(candidate, NULL);
    struct statvfs mount;
    const char *tail;

    if (!parent || statvfs(parent, &mount) != 0 || mount.f_flag & ST_NOEXEC)
        return false;
    parent = parent[1] ? parent : "";
    if (strlen(parent) + strlen("/x") > strlen(top))
        return false;
    tail = tail_for(top, parent);
    if (needs_depth && depth_of(parent) + 1 + depth_of(tail) != depth_of(top))
        return false;
    tree->root = new_folder_in(parent, strlen(top) - strlen(parent) - strlen("/") - strlen(tail));
    tree->top = tree->root ? text_of("%s%s", tree->root, tail) : NULL;
    return tree->root;
}

/* Nothing in /tmp is as short as /src, so such a repository gets a neighbour. */
static bool place_in_turn(struct work_tree *tree, bool needs_depth)
{
    const char *top = tree->repository->top;

    return place_alike(tree, temporary_folder(), needs_depth) ||
           place_alike(tree, "/tmp", needs_depth) ||
           (strlen(top) < strlen("/tmp/xx") &&
            place_alike(tree, dirname(checked(strdup(top))), needs_depth));
}

static void place_anywhere(struct work_tree *tree)
{
    const char *parent = realpath(temporary_folder(), NULL);

    tree->root = tree->top = parent ? new_folder_in(parent, strlen("pmc-XXXXXX")) : NULL;
    if (!tree->root)
        die("cannot make a work tree in %s: %s; set TMPDIR to a folder that can be written",
            temporary_folder(), strerror(errno));
}

struct work_tree *work_tree_new(const struct repository *repository)
{
    struct work_tree *tree = NEW(struct work_tree, 0);

    tree->repository = repository;
    if (!place_in_turn(tree, true) && !place_in_turn(tree, false))
        place_anywhere(tree);
    sweeper_start(tree->root);
    tree->folder = text_of("%s%s", tree->top, getenv("PWD") + strlen(repository->top));
    return tree;
}
