/* Names a commit's stored results after its files and all else that went into them. A needless
 * difference costs only a measurement, but a missed one gives a false figure. */
#include "internal.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pmc_impl/format/machine.h>
#include <sys/stat.h>

/* FNV-1a. */
#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)
#define HASH_PRIME UINT64_C(0x100000001b3)

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * HASH_PRIME;
    return hash;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_bytes(hash, text, strlen(text) + 1) : hash;
}

static uint64_t hash_file(uint64_t hash, const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    char buffer[4096];

    for (size_t size; file && (size = fread(buffer, 1, sizeof buffer, file)) > 0;)
        hash = hash_bytes(hash, buffer, size);
    if (file)
        fclose(file);
    return hash_text(hash, "");
}

/* Links to folders inside it are not followed. */
static uint64_t hash_contents(uint64_t hash, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);

    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *child = path_in(path, name);

        hash = hash_file(hash_text(hash, name), child);
        if (entries[i]->d_type == DT_DIR && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            hash = hash_contents(hash, child);
        free(child);
        free(entries[i]);
    }
    free(entries);
    return hash_file(hash, path);
}

/* Those that differ from one terminal, login or CI job to the next. */
static bool is_of_session(const char *variable)
{
    static const char *const patterns[] = {"_",
                                           "PWD",
                                           "OLDPWD",
                                           "SHLVL",
                                           "TMPDIR",
                                           "DISPLAY",
                                           "LINES",
                                           "COLUMNS",
                                           "TERM",
                                           "TERM_*",
                                           "COLORTERM",
                                           "STY",
                                           "TMUX*",
                                           "WINDOW",
                                           "WINDOWID",
                                           "SSH_*",
                                           "GPG_*",
                                           "DBUS_*",
                                           "XDG_SESSION_*",
                                           "GNOME_TERMINAL_*",
                                           "KONSOLE_*",
                                           "KITTY_*",
                                           "VSCODE_*",
                                           "HOSTNAME",
                                           "INVOCATION_ID",
                                           "JOURNAL_STREAM",
                                           "CI_*",
                                           "GITHUB_*",
                                           "RUNNER_*",
                                           "ACTIONS_*"};
    char *name = checked(strndup(variable, strcspn(variable, "=")));
    bool matches = false;

    for (size_t i = 0; i < PMCI_LENGTH(patterns); i++)
        matches |= fnmatch(patterns[i], name, 0) == 0;
    free(name);
    return matches;
}

/* In any order. */
static uint64_t hash_environment(uint64_t hash)
{
    uint64_t sum = 0;

    for (char **variable = environ; *variable; variable++)
        sum += is_of_session(*variable) ? 0 : hash_text(EMPTY_HASH, *variable);
    return hash_bytes(hash, &sum, sizeof sum);
}

/* By its size and its time, as it may be large. */
static uint64_t hash_tool(uint64_t hash, const char *name)
{
    const char *file = name ? command_file(name) : NULL;
    struct stat status;

    if (!file || stat(file, &status) != 0)
        return hash;
    return hash_text(
        hash, text_of("%s %jd %jd", name, (intmax_t)status.st_size, (intmax_t)status.st_mtime));
}

static uint64_t hash_machine(void)
{
    const char *const tools[] = {"cc",      "c++",   "gcc", "g++",        "clang",
                                 "clang++", "rustc", "go",  getenv("CC"), getenv("CXX")};
    struct pmci_report *machine = NEW(struct pmci_report, 0);
    uint64_t hash = hash_contents(hash_file(EMPTY_HASH, "/proc/self/exe"), helper_file(""));
    char libc[64] = "";

    confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc);
    pmci_describe_machine(machine);
    hash = hash_text(hash_text(hash, machine->cpu), libc);
    for (size_t i = 0; i < PMCI_LENGTH(tools); i++)
        hash = hash_tool(hash, tools[i]);
    return hash_file(hash_environment(hash), "/proc/self/fd/0");
}

/* What an argument names, unless the commit has its own. A folder outside the repository is left
 * out, as that may be /tmp or /usr. */
static uint64_t hash_input(uint64_t hash, const struct repository *repository,
                           const struct commit *commit, const char *path)
{
    const char *name = path_from_top(repository, path);

    if (access(path, F_OK) != 0)
        return hash;
    if (!name)
        return hash_file(hash, path);
    if (git_answer(repository, WORDS("rev-parse", "--verify", text_of("%s:%s", commit->id, name))))
        return hash;
    return hash_contents(hash, path);
}

const char *kept_path(const struct repository *repository, const struct commit *commit,
                      const struct texts *options, char *const *command)
{
    static uint64_t machine;
    const char *program = command_file(command[0]);
    const char *path;
    uint64_t hash;

    machine = machine ? machine : hash_machine();
    hash = hash_text(hash_text(machine, repository->top), repository->prefix);
    for (size_t i = 0; i < options->count; i++)
        hash = hash_text(hash, options->list[i]);
    hash = hash_text(hash, command[0]);
    if (program && !path_from_top(repository, program))
        hash = hash_tool(hash, program);
    for (size_t i = 1; command[i]; i++)
        hash =
            hash_input(hash_text(hash, command[i]), repository, commit, path_in_word(command[i]));
    path = git_common_path(repository, text_of("pmc/%s-%016" PRIx64 ".json", commit->tree, hash));
    if (!make_folders(path))
        die("cannot keep results in %s: %s; use a clone that can be written", path,
            strerror(errno));
    return path;
}
