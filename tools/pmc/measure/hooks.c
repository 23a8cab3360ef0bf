/* --functions by the compiler's hooks: finds those that match in the program's symbols, and hands
 * them to it. */
#include "internal.h"

#include <inttypes.h>
#include <pmc_impl/sys/files.h>
#include <sys/stat.h>

struct function {
    const char *name;
    uint64_t offset; /* from the entry point */
};

struct matches {
    const char *program;
    uint64_t inode;
    bool is_elf, has_symbols, has_hooks;
    struct function *list; /* by name */
    size_t count;
    struct pmci_globs *globs;
};

static void take_symbol(struct matches *matches, const char *symbol, uint64_t offset)
{
    const char *name = name_if_wanted(matches->globs, symbol, false);

    if (name)
        *APPEND(matches->list, matches->count) = (struct function){name, offset};
}

static void take_table(struct matches *matches, Elf *elf, Elf_Scn *section, size_t texts)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Ehdr header;
    GElf_Sym symbol;

    matches->has_symbols = gelf_getehdr(elf, &header) != NULL;
    for (int i = 1; matches->has_symbols && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, texts, symbol.st_name);

        if (!name)
            continue;
        /* libc has hooks that do nothing, and gives them a version. */
        matches->has_hooks |= symbol.st_shndx == SHN_UNDEF
                                  ? strcmp(name, "__cyg_profile_func_enter") == 0
                                  : strcmp(name, "pmci_function_table") == 0;
        if (symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            take_symbol(matches, name, symbol.st_value - header.e_entry);
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct function *)a)->name, ((const struct function *)b)->name);
}

static struct matches read_program(const char *program, const char *globs)
{
    struct matches matches = {.program = program, .globs = function_globs(globs)};
    const char *path = command_file(program);
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    Elf *elf = file >= 0 && elf_version(EV_CURRENT) ? elf_begin(file, ELF_C_READ, NULL) : NULL;
    Elf_Scn *section = NULL;
    GElf_Shdr header;

    matches.is_elf = elf && elf_kind(elf) == ELF_K_ELF;
    matches.inode = matches.is_elf ? pmci_sys_inode(file) : 0;
    while (matches.is_elf && next_section(elf, &section, &header)) {
        if (header.sh_type == SHT_SYMTAB)
            take_table(&matches, elf, section, header.sh_link);
    }
    elf_end(elf);
    if (file >= 0)
        close(file);
    if (matches.count > 1)
        qsort(matches.list, matches.count, sizeof *matches.list, by_name);
    return matches;
}

/* NULL if they can be regions. */
static const char *why_unhooked(const struct matches *matches)
{
    if (!matches->is_elf)
        return text_of("--functions needs the program itself as the command's first word, and %s "
                       "is no compiled program that can be read; or use --pmu sim",
                       matches->program);
    if (!matches->has_symbols)
        return text_of("%s is stripped, so its functions have no names; link it without -s",
                       matches->program);
    if (!matches->has_hooks)
        return text_of(
            "%s has no hooks for --functions; use --pmu sim, or build it with " BUILD_FLAGS
            ", with PMC_IMPLEMENTATION in one file",
            matches->program);
    for (unsigned i = 0; i < matches->globs->size; i++) {
        if (!matches->globs->matched[i])
            return text_of("\"%s\" matches no function of %s; `--functions '*' --dry-run` lists "
                           "them all, and those of its libraries need --pmu sim",
                           matches->globs->list[i], matches->program);
    }
    return NULL;
}

/* Planning asks several times, and so does each run. */
static const struct matches *matches_in(const char *program, const char *globs)
{
    static struct matches latest;
    static const char *latest_key;
    const char *path = command_file(program);
    struct stat file = {0};
    const char *key;

    if (path)
        stat(path, &file);
    key = interned(text_of("%ju %ju %jd.%ld %s\n%s", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino,
                           (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec, program, globs));
    if (key != latest_key) {
        free(latest.list);
        free(latest.globs);
        latest = read_program(program, globs);
        latest_key = key;
    }
    return &latest;
}

bool hooks_suffice(const char *program, const char *globs)
{
    return !why_unhooked(matches_in(program, globs));
}

static struct matches matches_of(const struct plan *plan)
{
    const struct matches *matches = matches_in(plan->command[0], plan->functions);
    const char *why = why_unhooked(matches);

    if (why)
        die("%s", why);
    return *matches;
}

struct texts hooked_names(const struct plan *plan)
{
    struct matches matches = matches_of(plan);
    struct texts names = {0};

    for (size_t i = 0; i < matches.count; i++)
        texts_add(&names, matches.list[i].name);
    return names;
}

void hooks_hand_over(const struct plan *plan, const char *folder)
{
    struct matches matches = matches_of(plan);
    const char *path = path_in(folder, PMCI_FUNCTIONS_FILE);
    FILE *file = fopen(path, "we");

    if (file)
        fprintf(file, "%" PRIx64 "%c%zx%c", matches.inode, 0, matches.count, 0);
    for (size_t i = 0; file && i < matches.count; i++)
        fprintf(file, "%" PRIx64 " %s%c", matches.list[i].offset, matches.list[i].name, 0);
    if (!file || ferror(file) || fclose(file) != 0)
        die("cannot write %s: %s; set TMPDIR to a folder with room", path, strerror(errno));
}
