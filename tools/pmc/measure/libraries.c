/* Finds a library that two builds both load, so that a gate would compare it with itself. */
#include "internal.h"

#include <libgen.h>
#include <sys/stat.h>

struct build {
    const char *program; /* its real path, as are the others */
    struct texts files;  /* that it loads */
    struct texts own;    /* and would, but for the loader's variables */
};

static void add_file(struct texts *files, const char *path)
{
    const char *real = realpath(path, NULL);

    if (real && !texts_hold(files, real))
        texts_add(files, real);
}

/* ldd's lines are like "libz.so.1 => /lib/libz.so.1 (0x7f...)". */
struct texts libraries_of(const char *program, bool ignores_variables)
{
    char *quoted = NEW(char, 4 * strlen(program));
    struct texts files = {0};
    char *line = NULL;
    size_t size = 0;
    FILE *ldd;

    for (char *end = quoted; *program; program++)
        end = *program == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, program, 1);
    ldd =
        checked(popen(text_of("%s ldd '%s' </dev/null 2>/dev/null",
                              ignores_variables ? "unset LD_LIBRARY_PATH LD_PRELOAD;" : "", quoted),
                      "re"));
    while (getline(&line, &size, ldd) > 0) {
        char *arrow = strstr(line, " => ");
        char *address = strrchr(line, '(');

        if (!address)
            continue;
        *address = '\0';
        add_file(&files, pmci_trim(arrow ? arrow + strlen(" => ") : line));
    }
    pclose(ldd);
    free(line);
    return files;
}

static struct texts copy_of(struct texts files)
{
    struct texts copy = {0};

    for (size_t i = 0; i < files.count; i++)
        texts_add(&copy, files.list[i]);
    return copy;
}

const struct build *build_of(const char *program, const struct results *results)
{
    const char *file = command_file(program);
    const char *real = file ? realpath(file, NULL) : NULL;
    struct build *build = NEW(struct build, 0);

    build->program = real ? real : program;
    build->files = libraries_of(build->program, false);
    if (getenv("LD_LIBRARY_PATH") || getenv("LD_PRELOAD"))
        build->own = libraries_of(build->program, true);
    else
        build->own = copy_of(build->files);
    for (size_t i = 0; i < results->files.count; i++)
        add_file(&build->files, results->files.list[i]);
    return build;
}

static bool has_same_bytes(const char *first_path, const char *second_path)
{
    FILE *first = fopen(first_path, "re");
    FILE *second = fopen(second_path, "re");
    bool is_same = first && second;

    for (int byte = 0; is_same && byte != EOF;)
        is_same = (byte = getc(first)) == getc(second);
    if (first)
        fclose(first);
    if (second)
        fclose(second);
    return is_same;
}

/* Another library of the same name, whatever its version. */
static const char *namesake_in(const struct texts *files, const char *library)
{
    const char *name = strrchr(library, '/');
    const char *suffix = strstr(name, ".so");
    size_t length = suffix ? (size_t)(suffix - name) + strlen(".so") : strlen(name) + 1;

    for (size_t i = 0; i < files->count; i++) {
        if (strncmp(strrchr(files->list[i], '/'), name, length) == 0 &&
            !has_same_bytes(files->list[i], library))
            return files->list[i];
    }
    return NULL;
}

/* Goes up from both programs together, as from old/bin and new/bin to old and new, and looks for
 * the library's path below the one in the other. */
static const char *counterpart(const char *library, const char *program, const char *other_program)
{
    char *folder = checked(strdup(program));
    char *other = checked(strdup(other_program));

    do {
        size_t length = strlen(folder = dirname(folder));
        const char *path;

        other = dirname(other);
        if (strncmp(library, folder, length) != 0 || library[length] != '/')
            continue;
        path = path_in(other, library + length + 1);
        if (access(path, F_OK) == 0 && !has_same_bytes(path, library))
            return path;
    } while (strlen(folder) > 1 && strlen(other) > 1 &&
             strcmp(strrchr(folder, '/'), strrchr(other, '/')) == 0);
    return NULL;
}

static bool is_newer(const char *path, const char *than)
{
    struct stat a;
    struct stat b;

    return stat(path, &a) == 0 && stat(than, &b) == 0 && time_order(a.st_mtim, b.st_mtim) > 0;
}

static const char *why_not_to_share(const char *library, const struct build *old,
                                    const struct build *new)
{
    const char *other = namesake_in(&old->own, library);

    other = other ? other : namesake_in(&new->own, library);
    if (other && !(texts_hold(&old->own, other) && texts_hold(&new->own, other)))
        return text_of("both programs load %s, though one has its own, %s; unset LD_LIBRARY_PATH "
                       "and LD_PRELOAD",
                       library, other);
    other = counterpart(library, old->program, new->program);
    other = other ? other : counterpart(library, new->program, old->program);
    if (other && !texts_hold(&old->files, other) && !texts_hold(&new->files, other))
        return text_of("both programs load %s, and neither %s; link each with "
                       "-Wl,-rpath,'$ORIGIN/...', or gate with --save and --baseline",
                       library, other);
    if (is_newer(library, old->program) && has_same_bytes(old->program, new->program))
        return text_of("the two programs are the same, and both load %s, which was built after the "
                       "old one; give each its own, or gate with --save and --baseline",
                       library);
    return NULL;
}

static bool is_the_systems(const char *path)
{
    return pmci_after_name(path, "/usr/lib") || pmci_after_name(path, "/lib") ||
           pmci_after_name(path, "/usr/bin/") || pmci_after_name(path, "/bin/") ||
           pmci_after_name(path, helper_file("")) || strstr(path, "/vgpreload_");
}

struct sharing find_shared_libraries(const struct build *old, const struct build *new)
{
    struct sharing sharing = {.is_one_program = strcmp(old->program, new->program) == 0};

    for (size_t i = 0; i < old->files.count && !sharing.is_one_program; i++) {
        const char *library = old->files.list[i];
        const char *why;

        if (is_the_systems(library) || !texts_hold(&new->files, library))
            continue;
        why = why_not_to_share(library, old, new);
        if (!why && !is_runtime_library(library))
            texts_add(&sharing.others, library);
        if (!sharing.obstacle)
            sharing.obstacle = why;
    }
    return sharing;
}
