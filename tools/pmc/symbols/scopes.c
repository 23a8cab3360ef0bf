/* Functions and lines in debug information. */
#include "internal.h"

/* What has been read of an entry. Each instruction of a profile asks again, and libdw would decode
 * it each time. */
struct known_entry {
    uint64_t key;     /* where libdw has it, which lasts */
    const char *name; /* NULL until it has been found */
    struct extents inner;
    bool has_inner;
};

static struct known_entry *known_entry(const Dwarf_Die *entry)
{
    static struct set entries;
    bool is_new;

    return item_with_key(&entries, (uintptr_t)entry->addr, sizeof(struct known_entry), &is_new);
}

const char *symbol_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

    return name && is_mangled(name) ? name : dwarf_diename(function);
}

const char *name_of(Dwarf_Die *function)
{
    struct known_entry *known = known_entry(function);
    const char *symbol = known->name ? NULL : symbol_of(function);

    if (symbol)
        known->name = readable_name(symbol);
    return known->name;
}

struct known_file {
    uint64_t key; /* the address of libdw's own text, which lasts */
    const char *path;
    struct set lines;
};

struct known_line {
    uint64_t number;
    const char *text;
};

static const char *real_path_of(Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    const char *path = file[0] != '/' && folder && folder[0] == '/' ? path_in(folder, file) : file;
    const char *real = realpath(path, NULL);

    return real ? real : path;
}

/* Its path is found once for each unit, as that takes many system calls. */
static struct known_file *known_file(Dwarf_Die *unit, const char *file)
{
    static struct set files;
    bool is_new;
    struct known_file *known = item_with_key(&files, (uintptr_t)file, sizeof *known, &is_new);

    if (is_new)
        known->path = real_path_of(unit, file);
    return known;
}

static const char *line_in(Dwarf_Die *entry, const char *file, unsigned long number)
{
    struct known_line *line;
    struct known_file *known;
    Dwarf_Die unit;
    bool is_new;

    if (!file || !dwarf_diecu(entry, &unit, NULL, NULL))
        return NULL;
    known = known_file(&unit, file);
    line = item_with_key(&known->lines, number, sizeof *line, &is_new);
    if (is_new)
        line->text = interned(text_of("%s:%lu", known->path, number));
    return line->text;
}

static Dwarf_Line *row_at(Dwarf_Die *function, Dwarf_Addr address)
{
    Dwarf_Die unit;

    return dwarf_diecu(function, &unit, NULL, NULL) ? dwarf_getsrc_die(&unit, address) : NULL;
}

const char *line_at(Dwarf_Die *function, Dwarf_Addr address)
{
    Dwarf_Line *row = row_at(function, address);
    int number;

    if (dwarf_lineno(row, &number) != 0)
        return NULL;
    return line_in(function, dwarf_linesrc(row, NULL, NULL), (unsigned)number);
}

unsigned column_at(Dwarf_Die *function, Dwarf_Addr address)
{
    int column = 0;

    dwarf_linecol(row_at(function, address), &column);
    return (unsigned)column;
}

/* Of the unit that has the attribute, which with LTO is not the entry's own. */
static const char *line_by(Dwarf_Die *entry, unsigned file_key, unsigned number_key)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word index;
    Dwarf_Word number;
    Dwarf_Die unit;

    if (dwarf_formudata(dwarf_attr_integrate(entry, number_key, &attribute), &number) != 0 ||
        dwarf_formudata(dwarf_attr_integrate(entry, file_key, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return line_in(&unit, dwarf_filesrc(files, index, NULL, NULL), number);
}

const char *line_of_call(Dwarf_Die *inlined)
{
    return line_by(inlined, DW_AT_call_file, DW_AT_call_line);
}

const char *line_of_declaration(Dwarf_Die *entry)
{
    return line_by(entry, DW_AT_decl_file, DW_AT_decl_line);
}

unsigned column_of_call(Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word column = 0;

    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_column, &attribute), &column);
    return (unsigned)column;
}

bool whole_unit(Dwarf_Die *unit, Dwarf_Die *whole)
{
    uint8_t type = 0;

    dwarf_cu_info(unit->cu, NULL, &type, NULL, whole, NULL, NULL, NULL);
    if (type != DW_UT_skeleton)
        *whole = *unit;
    return whole->addr != NULL;
}

/* The entries inside a scope that have code, in their order, with an extent for each range. */
static const struct extents *inner_scopes(Dwarf_Die *scope)
{
    struct known_entry *known = known_entry(scope);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Die inner;

    if (known->has_inner)
        return &known->inner;
    known->has_inner = true;
    for (int more = dwarf_child(scope, &inner); more == 0; more = dwarf_siblingof(&inner, &inner)) {
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&inner, at, &base, &start, &end)) > 0;)
            *APPEND(known->inner.list, known->inner.count) =
                (struct extent){start, end, NULL, inner};
    }
    return &known->inner;
}

/* The first that holds the address, or NULL. They may overlap. */
static Dwarf_Die *inner_scope_at(Dwarf_Die *scope, Dwarf_Addr address)
{
    const struct extents *inner = inner_scopes(scope);

    for (size_t i = 0; i < inner->count; i++) {
        if (inner->list[i].start <= address && address < inner->list[i].end)
            return &inner->list[i].function;
    }
    return NULL;
}

bool step_into_inlined(Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die *inner = inner_scope_at(scope, address);

    while (inner && dwarf_tag(inner) != DW_TAG_inlined_subroutine)
        inner = inner_scope_at(inner, address);
    if (inner)
        *scope = *inner;
    return inner != NULL;
}

void visit_inlined(Dwarf_Die *scope, bool (*visit)(Dwarf_Die *inlined, void *context),
                   void *context)
{
    Dwarf_Die inner;

    for (int more = dwarf_child(scope, &inner); more == 0; more = dwarf_siblingof(&inner, &inner)) {
        int tag = dwarf_tag(&inner);

        if (tag == DW_TAG_lexical_block ||
            (tag == DW_TAG_inlined_subroutine && visit(&inner, context)))
            visit_inlined(&inner, visit, context);
    }
}
