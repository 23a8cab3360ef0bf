/* Asks git about a repository and its commits. Nothing here writes to it. */
#include "internal.h"

bool run_git(const struct repository *repository, struct job job)
{
    struct texts words = {0};
    bool is_done;

    *APPEND(words.list, words.count) = "git";
    if (repository) {
        *APPEND(words.list, words.count) = interned(text_of("--git-dir=%s", repository->git_dir));
        *APPEND(words.list, words.count) = interned(text_of("--work-tree=%s", repository->top));
    }
    do
        *APPEND(words.list, words.count) = *job.words;
    while (*job.words++);
    job.words = words.list;
    is_done = run_job(job) == 0;
    free(words.list);
    return is_done;
}

char *git_answer(const struct repository *repository, const char *const *words)
{
    struct output output;

    if (!run_git(repository, (struct job){.words = words, .output = &output, .hides_errors = true}))
        return NULL;
    if (output.size > 0)
        output.text[output.size - 1] = '\0';
    return output.text;
}

const char *git_common_path(const struct repository *repository, const char *name)
{
    const char *answer = git_answer(repository, WORDS("rev-parse", "--git-common-dir"));
    const char *folder = answer ? realpath(answer, NULL) : NULL;

    return path_in(folder ? folder : repository->git_dir, name);
}

/* `top` is NULL if there is none. */
static struct repository locate(void)
{
    const char *top = git_answer(NULL, WORDS("rev-parse", "--show-toplevel"));
    const char *git_dir = git_answer(NULL, WORDS("rev-parse", "--absolute-git-dir"));

    if (!top || !git_dir)
        return (struct repository){0};
    return (struct repository){.top = realpath(top, NULL), .git_dir = realpath(git_dir, NULL)};
}

/* With only GIT_DIR set, as in a hook, git takes any subfolder for the top. So the repository is
 * also looked for without that. */
static struct repository locate_and_forget_variables(void)
{
    static const char *const variables[] = {
        "GIT_DIR",    "GIT_WORK_TREE",        "GIT_INDEX_FILE",        "GIT_COMMON_DIR",
        "GIT_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_IMPLICIT_WORK_TREE"};
    struct repository named = locate();
    struct repository found;

    for (size_t i = 0; i < PMCI_LENGTH(variables); i++)
        unsetenv(variables[i]);
    found = locate();
    return named.top && text_order(named.git_dir, found.git_dir) != 0 ? named : found;
}

static const char *typed_top(const struct repository *repository)
{
    char *typed = text_of("%s/", getenv("PWD") ? getenv("PWD") : "");
    size_t below = strlen(repository->prefix) + strlen("/");

    if (typed[0] != '/' || strlen(typed) <= below)
        return repository->top;
    typed[strlen(typed) - below] = '\0';
    return text_order(realpath(typed, NULL), repository->top) == 0 ? typed : repository->top;
}

const struct repository *repository_open(void)
{
    static struct repository repository;
    const char *folder = getcwd(NULL, 0);

    if (!command_file("git"))
        die("git is not on PATH; install it");
    repository = locate_and_forget_variables();
    if (!repository.top || !folder || !is_within(folder, repository.top))
        die("this folder is in no git work tree that can be read; `git status` may say why");
    if (strcmp(repository.top, "/") == 0)
        die("the repository's top is /, which no other tree can stand in for; move it");
    repository.prefix = text_of("%s/", folder) + strlen(repository.top) + strlen("/");
    repository.typed_top = typed_top(&repository);
    setenv("PWD", folder, 1);
    return &repository;
}

static struct commit parse_commit(char *text)
{
    struct commit commit;
    char *parents;

    commit.id = strsep(&text, "\n");
    commit.short_id = strsep(&text, "\n");
    commit.tree = strsep(&text, "\n");
    parents = strsep(&text, "\n");
    commit.parent = parents && parents[0] ? strsep(&parents, " ") : NULL;
    commit.is_merge = commit.parent && parents;
    commit.subject = strsep(&text, "\n");
    commit.message = text ? text : "";
    return commit;
}

static struct commits log_of(const struct repository *repository, const char *option,
                             const char *range)
{
    struct commit *list = NULL;
    size_t count = 0;
    struct output output;
    struct job job = {.words =
                          WORDS("log", "-z", "--reverse", "--no-show-signature", "--encoding=UTF-8",
                                "--format=%H%n%h%n%T%n%P%n%s%n%B", option, range, "--"),
                      .output = &output,
                      .hides_errors = true};

    if (range[0] == '-' || !run_git(repository, job))
        return (struct commits){0};
    for (char *entry = output.text, *next; entry < output.text + output.size; entry = next) {
        next = entry + strlen(entry) + 1;
        *APPEND(list, count) = parse_commit(entry);
    }
    return (struct commits){list, count};
}

const struct commit *find_commit(const struct repository *repository, const char *name)
{
    const char *id =
        name[0] == '-' ? NULL : git_answer(repository, WORDS("rev-parse", "--verify", name));

    return id ? log_of(repository, "--max-count=1", text_of("%s^{commit}", id)).list : NULL;
}

struct commits commits_in(const struct repository *repository, const char *range)
{
    return log_of(repository, "--topo-order", range);
}

struct commits first_parents_in(const struct repository *repository, const char *range)
{
    return log_of(repository, "--first-parent", range);
}

bool is_shallow(const struct repository *repository)
{
    return access(git_common_path(repository, "shallow"), F_OK) == 0;
}
