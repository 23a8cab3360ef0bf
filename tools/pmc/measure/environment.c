/* The environment that a command is given. */
#include "internal.h"

struct environment environment_new(void)
{
    struct environment copy = {0};

    while (environ[copy.count])
        copy.count++;
    copy.list = NEW(char *, copy.count);
    for (size_t i = 0; i < copy.count; i++)
        copy.list[i] = checked(strdup(environ[i]));
    return copy;
}

void environment_free(struct environment *environment)
{
    for (size_t i = 0; i < environment->count; i++)
        free(environment->list[i]);
    free(environment->list);
}

/* `count` if it is not set. */
static size_t index_of(const struct environment *environment, const char *name)
{
    size_t length = strlen(name);
    size_t i = 0;

    while (i < environment->count && (strncmp(environment->list[i], name, length) != 0 ||
                                      environment->list[i][length] != '='))
        i++;
    return i;
}

static void remove_variable(struct environment *environment, const char *name)
{
    for (size_t i; (i = index_of(environment, name)) < environment->count; environment->count--) {
        free(environment->list[i]);
        memmove(&environment->list[i], &environment->list[i + 1],
                (environment->count - i) * sizeof *environment->list);
    }
}

void environment_set(struct environment *environment, const char *name, const char *value)
{
    size_t i = index_of(environment, name);

    if (!value) {
        remove_variable(environment, name);
        return;
    }
    if (i == environment->count) {
        environment->list =
            checked(reallocarray(environment->list, i + 2, sizeof *environment->list));
        environment->list[++environment->count] = NULL;
    }
    free(environment->list[i]);
    environment->list[i] = text_of("%s=%s", name, value);
}

const char *environment_get(const struct environment *environment, const char *name)
{
    const char *entry = environment->list[index_of(environment, name)];

    return entry ? entry + strlen(name) + strlen("=") : NULL;
}

struct setting setting_now(void)
{
    return (struct setting){.environment.list = environ, .folder = getcwd(NULL, 0)};
}

void setting_leave(struct setting former)
{
    free((char *)setting_enter(former).folder);
    free((char *)former.folder);
}

struct setting setting_enter(struct setting setting)
{
    struct setting former = {.environment.list = environ};

    former.folder = setting.folder ? getcwd(NULL, 0) : NULL;
    if (setting.folder && chdir(setting.folder) != 0)
        die("cannot enter %s: %s", setting.folder, strerror(errno));
    environ = setting.environment.list;
    return former;
}
