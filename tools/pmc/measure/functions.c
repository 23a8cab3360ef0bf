/* --functions: finds those that match in the program's symbols, and hands them to its hooks. */
#include "internal.h"

#include <inttypes.h>
#include <pmc_impl/sys/files.h>
#include <pmc_impl/tree/glob.h>

#define BUILD_FLAGS "-finstrument-functions -DPMC_FUNCTIONS"

struct function {
    const char *name;
    uint64_t offset; /* from the entry point */
};

struct matches {
    const char *program;
    uint64_t inode;
    bool has_symbols, has_hooks;
    struct function *list; /* by name */
    size_t count, names;
    struct pmci_globs globs;
};

/* Cuts off the last pair of brackets, and all after it. Returns false if there is none. */
static bool cut_brackets(char *name, char opening, char closing)
{
    int depth = 0;

    for (char *at = strrchr(name, closing); at && at > name; at--) {
        depth += (*at == closing) - (*at == opening);
        if (depth == 0) {
            *at = '\0';
            return true;
        }
    }
    return false;
}

static bool name_matches(struct pmci_globs *globs, const char *name)
{
    return pmci_globs_select(globs, (struct pmci_glob_path){.name = name});
}

/* A C++ function also matches without its parameters, and then without its template's arguments
 * and the return type that comes with those. */
static bool is_wanted(struct pmci_globs *globs, const char *name)
{
    char *bare = checked(strdup(name));
    bool matches = name_matches(globs, name);

    if (cut_brackets(bare, '(', ')')) {
        matches |= name_matches(globs, bare);
        if (bare[strlen(bare) - 1] == '>')
            cut_brackets(bare, '<', '>');
        if (strstr(bare, "[abi:") && bare[strlen(bare) - 1] == ']')
            cut_brackets(bare, '[', ']');
        matches |= name_matches(globs, bare);
        if (strchr(bare, ' ') && !strstr(bare, "operator "))
            matches |= name_matches(globs, strrchr(bare, ' ') + 1);
    }
    free(bare);
    return matches;
}

/* Functions have no paths, and a comma among parameters ends no glob. */
static bool parse_globs(struct pmci_globs *globs, const char *list)
{
    char *quoted = NEW(char, 2 * strlen(list));
    char *end = quoted;
    int depth = 0;

    for (const char *at = list; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if ((*at == '/' || (*at == ',' && depth > 0)) && (at == list || at[-1] != '\\'))
            *end++ = '\\';
        *end++ = *at;
    }
    return pmci_globs_parse(globs, quoted) == 0 && globs->size > 0;
}

/* The hooks are given the address of a function itself, and never that of a part split off it. */
static void take_symbol(struct matches *matches, const char *symbol, uint64_t offset)
{
    const char *name;

    if (strstr(symbol, "pmci_") || strncmp(symbol, "pmc_", strlen("pmc_")) == 0 ||
        strstr(symbol, "__cyg_profile_func_") || strstr(symbol, ".cold"))
        return;
    name = readable_name(symbol);
    if (is_wanted(&matches->globs, name))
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

static void read_program(struct matches *matches)
{
    int file = open(command_file(matches->program), O_RDONLY | O_CLOEXEC);
    Elf *elf = file >= 0 && elf_version(EV_CURRENT) ? elf_begin(file, ELF_C_READ, NULL) : NULL;
    Elf_Scn *section = NULL;
    GElf_Shdr header;

    if (!elf || elf_kind(elf) != ELF_K_ELF)
        die("--functions needs the program itself as the command's first word, and %s is no "
            "compiled program that can be read",
            matches->program);
    matches->inode = pmci_sys_inode(file);
    while (next_section(elf, &section, &header)) {
        if (header.sh_type == SHT_SYMTAB)
            take_table(matches, elf, section, header.sh_link);
    }
    elf_end(elf);
    close(file);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct function *)a)->name, ((const struct function *)b)->name);
}

static bool has_new_name(const struct matches *matches, size_t i)
{
    return i == 0 || by_name(&matches->list[i - 1], &matches->list[i]) != 0;
}

static void check(const struct matches *matches)
{
    if (!matches->has_symbols)
        die("%s is stripped, so its functions have no names; link it without -s", matches->program);
    if (!matches->has_hooks)
        die("%s has no hooks for --functions; build it with " BUILD_FLAGS
            ", with PMC_IMPLEMENTATION in one file",
            matches->program);
    for (unsigned i = 0; i < matches->globs.size; i++) {
        if (!matches->globs.matched[i])
            die("\"%s\" matches no function of %s; `--functions '*' --dry-run` lists them all, "
                "and those of its libraries cannot be chosen",
                matches->globs.list[i], matches->program);
    }
}

static const struct matches *matches_of(const struct plan *plan)
{
    static struct matches *matches;

    if (matches && matches->program == plan->command[0])
        return matches;
    matches = NEW(struct matches, 0);
    matches->program = plan->command[0];
    if (!parse_globs(&matches->globs, plan->functions))
        die("--functions takes from 1 to %d globs, in %d bytes", PMCI_MAX_GLOBS,
            PMCI_MAX_GLOB_TEXT);
    read_program(matches);
    check(matches);
    qsort(matches->list, matches->count, sizeof *matches->list, by_name);
    for (size_t i = 0; i < matches->count; i++)
        matches->names += has_new_name(matches, i);
    return matches;
}

static void put_names(struct pmci_sink *sink, const struct matches *matches)
{
    for (size_t i = 0; i < matches->count; i++) {
        if (has_new_name(matches, i)) {
            pmci_put_text(sink, matches->list[i].name, PMCI_FOR_TERMINAL);
            pmci_put(sink, "\n");
        }
    }
}

void functions_print(const struct plan *plan)
{
    struct pmci_sink sink;

    pmci_sink_init(&sink, NULL, STDOUT_FILENO);
    put_names(&sink, matches_of(plan));
    pmci_sink_flush(&sink);
}

void functions_announce(const struct plan *plan)
{
    size_t names = matches_of(plan)->names;

    if (names > plan->most_functions)
        die("%zu functions match, and the limit is %lu; narrow the globs with the help of "
            "--dry-run, or give --max-functions %zu",
            names, plan->most_functions, names);
    say("%zu %s \"%s\"", names, names == 1 ? "function matches" : "functions match",
        plan->functions);
}

void functions_hand_over(const struct plan *plan, const char *folder)
{
    const struct matches *matches = matches_of(plan);
    const char *path = path_in(folder, PMCI_FUNCTIONS_FILE);
    FILE *file = fopen(path, "we");

    if (file)
        fprintf(file, "%" PRIx64 "%c%zx%c", matches->inode, 0, matches->count, 0);
    for (size_t i = 0; file && i < matches->count; i++)
        fprintf(file, "%" PRIx64 " %s%c", matches->list[i].offset, matches->list[i].name, 0);
    if (!file || ferror(file) || fclose(file) != 0)
        die("cannot write %s: %s; set TMPDIR to a folder with room", path, strerror(errno));
}

static void match_regions(struct pmci_globs *globs, const struct region *region)
{
    for (size_t i = 0; i < region->child_count; i++) {
        if (!region_is_process(region->children[i]))
            is_wanted(globs, region->children[i]->name);
        match_regions(globs, region->children[i]);
    }
}

void functions_check_results(const struct plan *plan, struct results *results)
{
    struct pmci_globs *globs = NEW(struct pmci_globs, 0);

    parse_globs(globs, plan->functions);
    match_regions(globs, results->root);
    for (unsigned i = 0; i < globs->size; i++) {
        if (!globs->matched[i])
            results_add_problem(results, PMCI_NO_FUNCTION_RAN,
                                text_of("no function that matches \"%s\" was entered; if one ran, "
                                        "build its file with " BUILD_FLAGS,
                                        globs->list[i]),
                                1);
    }
    free(globs);
}
