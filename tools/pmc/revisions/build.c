/* Runs the user's build command. */
#include "internal.h"

#include <sys/wait.h>

/* Frees the environment. */
static const char *run_build(const struct repository *repository, const char *build,
                             const char *folder, struct environment environment)
{
    struct job job = {.words = WORDS("/bin/sh", "-c", build), .folder = folder};
    int status;

    environment_set(&environment, "PMC_REPOSITORY", repository->top);
    job.environment = environment.list;
    status = run_job(job);
    environment_free(&environment);
    if (WIFSIGNALED(status))
        return text_of("the build was killed by signal %d", WTERMSIG(status));
    return status ? text_of("the build exited with status %d", WEXITSTATUS(status)) : NULL;
}

const char *build_in_place(const struct repository *repository, const char *build)
{
    return build ? run_build(repository, build, NULL, environment_new()) : NULL;
}

/* No path may lead the build into the user's tree, but for PATH: tools that git does not track, as
 * in a virtual environment, are found there after the private tree's. */
static struct environment environment_in_tree(const struct work_tree *tree)
{
    struct environment environment = environment_new();
    const char *path = getenv("PATH");

    for (size_t i = 0; i < environment.count; i++) {
        char *variable = environment.list[i];

        environment.list[i] = moved_to_tree(tree, variable);
        free(variable);
    }
    environment_set(&environment, "TMPDIR", getenv("TMPDIR"));
    if (path && text_order(path, environment_get(&environment, "PATH")) != 0)
        environment_set(&environment, "PATH", text_of("%s:%s", moved_to_tree(tree, path), path));
    return environment;
}

const char *build_in_tree(const struct work_tree *tree, const char *build)
{
    if (!build)
        return NULL;
    return run_build(tree->repository, moved_to_tree(tree, build), tree->folder,
                     environment_in_tree(tree));
}
