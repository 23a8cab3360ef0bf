/* elfutils looks an address up by walking every symbol, or every entry of a unit. A profile has too
 * many addresses for that, so each file gets sorted lists of both. */
#include "internal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int by_start(const void *first, const void *second)
{
    const struct extent *a = first;
    const struct extent *b = second;

    if (a->start != b->start || !a->symbol)
        return ORDER(a->start, b->start);
    /* Of several names the last wins, so the plainest goes there. */
    if (strlen(a->symbol) != strlen(b->symbol))
        return strlen(a->symbol) > strlen(b->symbol) ? -1 : 1;
    return strcmp(a->symbol, b->symbol);
}

struct extent *extent_at(const struct extents *extents, Dwarf_Addr address)
{
    size_t low = count_up_to(extents->list, extents->count, sizeof *extents->list, address);

    return low > 0 && address < extents->list[low - 1].end ? &extents->list[low - 1] : NULL;
}

static void index_symbols(struct object *object)
{
    int count = dwfl_module_getsymtab(object->module);

    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(object->module, i, &symbol, &address, NULL, NULL, NULL);

        if (name && symbol.st_size > 0 && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            *APPEND(object->symbols.list, object->symbols.count) =
                (struct extent){.start = address, .end = address + symbol.st_size, .symbol = name};
    }
}

const char *next_section(Elf *elf, Elf_Scn **section, GElf_Shdr *header)
{
    size_t names;
    const char *name;

    *section = elf_nextscn(elf, *section);
    if (!*section || !gelf_getshdr(*section, header) || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    name = elf_strptr(elf, names, header->sh_name);
    return name ? name : "";
}

static void index_linkage_tables(struct object *object)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;

    for (const char *name; (name = next_section(object->elf, &section, &header));) {
        Dwarf_Addr start = header.sh_addr + object->elf_bias;

        if (strncmp(name, ".plt", strlen(".plt")) == 0)
            *APPEND(object->symbols.list, object->symbols.count) = (struct extent){
                .start = start, .end = start + header.sh_size, .symbol = LINKAGE_TABLE};
    }
}

static int index_function(Dwarf_Die *function, void *context)
{
    struct extents *functions = context;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;) {
        if (start > 0) /* the linker puts functions that it has dropped at 0 */
            *APPEND(functions->list, functions->count) =
                (struct extent){start, end, NULL, *function};
    }
    return DWARF_CB_OK;
}

static void index_units(struct object *object)
{
    Dwarf_Die whole;

    for (Dwarf_Die *unit = NULL;
         (unit = dwfl_module_nextcu(object->module, unit, &object->dwarf_bias));) {
        if (whole_unit(unit, &whole))
            dwarf_getfuncs(&whole, index_function, &object->functions, 0);
        else
            index_function(unit, &object->units);
    }
}

/* libdw unpacks those that it can, when it opens them. */
static bool has_packed_debug_information(Elf *elf)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;

    for (const char *name; (name = next_section(elf, &section, &header));) {
        if (strcmp(name, ".debug_info") == 0 && header.sh_flags & SHF_COMPRESSED)
            return true;
    }
    return false;
}

static void explain_missing_lines(const struct object *object)
{
    if (object->units.count > 0)
        say("%s has split debug information whose .dwo files are missing, so inlined functions and "
            "libraries are not told from its own lines; put them back, or build it without "
            "-gsplit-dwarf",
            object->path);
    else if (object->functions.count == 0 && has_packed_debug_information(object->elf))
        say("%s has no lines, as libdw cannot unpack its debug information; build it with "
            "-gz=zlib, "
            "or run `objcopy --decompress-debug-sections` on it",
            object->path);
}

void sort_extents(struct extents *extents)
{
    if (extents->count > 1)
        qsort(extents->list, extents->count, sizeof *extents->list, by_start);
}

static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
    *found = NULL;
    return -1;
}

bool is_in_system_folder(const char *path)
{
    return strncmp(path, "/usr/lib", strlen("/usr/lib")) == 0 ||
           strncmp(path, "/lib", strlen("/lib")) == 0;
}

/* A baseline's names must not depend on which machine has the system's debug packages. */
static void object_open(struct object *object, enum detail detail)
{
    static const Dwfl_Callbacks callbacks[] = {
        {.find_elf = dwfl_build_id_find_elf, .find_debuginfo = dwfl_standard_find_debuginfo},
        {.find_elf = dwfl_build_id_find_elf, .find_debuginfo = find_nothing}};
    bool is_systems = is_in_system_folder(object->path);
    Dwfl *session = checked(dwfl_begin(&callbacks[is_systems && detail == BY_FUNCTION]));

    object->module = dwfl_report_elf(session, object->path, object->path, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    object->elf = object->module ? dwfl_module_getelf(object->module, &object->elf_bias) : NULL;
    if (!object->elf)
        return;
    index_symbols(object);
    index_linkage_tables(object);
    index_units(object);
    sort_extents(&object->symbols);
    sort_extents(&object->functions);
    sort_extents(&object->units);
    if (detail >= BY_LINE)
        explain_missing_lines(object);
}

struct object *object_of(const char *path, enum detail detail)
{
    static struct object **objects;
    static size_t count;
    const char *servers = getenv("DEBUGINFOD_URLS");
    struct stat status = {0};
    struct object *object;

    stat(path, &status);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(objects[i]->path, path) == 0 &&
            time_order(objects[i]->modified, status.st_mtim) == 0)
            return objects[i];
    }
    object = *APPEND(objects, count) = NEW(struct object, 0);
    object->path = checked(strdup(path));
    object->modified = status.st_mtim;
    object->detail = detail;
    if (servers) /* nothing must wait for the network; unset, it would lose its place */
        setenv("DEBUGINFOD_URLS", "", 1);
    object_open(object, detail);
    if (servers)
        setenv("DEBUGINFOD_URLS", servers, 1);
    return object;
}

uint64_t address_in_file(Elf *elf, uint64_t offset)
{
    GElf_Phdr segment;

    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    }
    return 0;
}

/* The start files put gcc's name in every program, so any other compiler's comes later. */
static const char *last_comment(Elf *elf)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;

    for (const char *name; (name = next_section(elf, &section, &header));) {
        Elf_Data *data = strcmp(name, ".comment") == 0 ? elf_getdata(section, NULL) : NULL;

        if (data && data->d_buf && data->d_size > 1) {
            const char *text = data->d_buf;
            const char *gap = memrchr(text, '\0', data->d_size - 1);
            const char *last = gap ? gap + 1 : text;

            return checked(strndup(last, (size_t)(text + data->d_size - last)));
        }
    }
    return NULL;
}

struct program_facts program_facts(const char *path)
{
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    Elf *elf = file >= 0 && elf_version(EV_CURRENT) ? elf_begin(file, ELF_C_READ, NULL) : NULL;
    struct program_facts facts = {.is_static = elf && elf_kind(elf) == ELF_K_ELF};
    GElf_Phdr segment;

    facts.compiler = facts.is_static ? last_comment(elf) : NULL;
    for (int i = 0; facts.is_static && gelf_getphdr(elf, i, &segment); i++)
        facts.is_static = segment.p_type != PT_INTERP;
    elf_end(elf);
    if (file >= 0)
        close(file);
    return facts;
}
