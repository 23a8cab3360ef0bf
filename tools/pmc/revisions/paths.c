/* Paths in commands and variables: which lead into the repository, and their twins in the tree. */
#include "internal.h"

#include <ctype.h>
#include <sys/stat.h>

bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);

    return path && strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

const char *path_in_word(const char *word)
{
    const char *equals = strchr(word, '=');

    return word[0] == '-' && equals ? equals + 1 : word;
}

const char *path_from_top(const struct repository *repository, const char *path)
{
    char *rest = path[0] == '/' ? text_of("%s", path)
                                : text_of("%s/%s%s", repository->top, repository->prefix, path);
    char *plain = NEW(char, strlen(rest));
    char *end = plain;

    if (!is_within(rest, repository->top))
        return NULL;
    rest += strlen(repository->top);
    for (const char *name; (name = strsep(&rest, "/"));) {
        if (strcmp(name, "..") == 0) {
            end = strrchr(plain, '/');
            if (!end)
                return NULL;
            *end = '\0';
        } else if (name[0] && strcmp(name, ".") != 0) {
            end += sprintf(end, "/%s", name);
        }
    }
    return plain[0] ? plain + 1 : plain;
}

/* An absolute path may reach the repository through a link. */
static const char *without_links_to(const char *top, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *real = realpath(text_of("%.*s", (int)(slash - path), path), NULL);

        if (is_within(real, top))
            return text_of("%s%s", real, slash);
    }
    return path;
}

/* A path that leaves the repository by .. would lead elsewhere from the tree. */
static const char *portable_path(const struct repository *repository, const char *path)
{
    const char *real;

    if (path[0] == '/')
        path = without_links_to(repository->top, path);
    if (path_from_top(repository, path) || (path[0] == '/' && !is_within(path, repository->top)))
        return path;
    real = realpath(path, NULL);
    return real ? real : path;
}

char **portable_command(const struct repository *repository, char *const *command)
{
    char **copy = NEW(char *, word_count(command));

    for (size_t i = 0; command[i]; i++) {
        const char *path = path_in_word(command[i]);

        copy[i] = text_of("%.*s%s", (int)(path - command[i]), command[i],
                          portable_path(repository, path));
    }
    return copy;
}

static bool is_of_a_name(char c)
{
    return isalnum((unsigned char)c) || c & 0x80 || (c && strchr("._-+~@", c));
}

/* A path may follow an option's letter, as in -I/src. */
static bool can_start_path(const char *text, const char *at)
{
    const char *start = at;

    while (start > text && is_of_a_name(start[-1]))
        start--;
    return start == at || (*start == '-' && (start == text || start[-1] != '/'));
}

/* The length of the repository's top if a path at `at` starts with it, or else 0. */
static size_t top_at(const struct repository *repository, const char *text, const char *at)
{
    const char *const tops[] = {repository->top, repository->typed_top};

    for (size_t i = 0; i < PMCI_LENGTH(tops); i++) {
        size_t length = strlen(tops[i]);

        if (strncmp(at, tops[i], length) == 0 && !is_of_a_name(at[length]) &&
            can_start_path(text, at))
            return length;
    }
    return 0;
}

char *moved_to_tree(const struct work_tree *tree, const char *text)
{
    char *moved;
    size_t size;
    FILE *stream = checked(open_memstream(&moved, &size));

    for (const char *at = text; *at;) {
        size_t length = top_at(tree->repository, text, at);

        if (length)
            fputs(tree->top, stream);
        else
            fputc(*at, stream);
        at += length ? length : 1;
    }
    fclose(stream);
    return moved;
}

bool make_folders(const char *path)
{
    char *copy = checked(strdup(path));
    bool is_made = true;

    for (char *slash = copy; is_made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        is_made = mkdir(copy, ACCESSPERMS) == 0 || errno == EEXIST;
        *slash = '/';
    }
    free(copy);
    return is_made;
}
