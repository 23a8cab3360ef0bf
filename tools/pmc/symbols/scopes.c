/* Functions and lines in debug information. */
#include "internal.h"

const char *symbol_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

    return name && is_mangled(name) ? name : dwarf_diename(function);
}

const char *name_of(Dwarf_Die *function)
{
    const char *symbol = symbol_of(function);

    return symbol ? readable_name(symbol) : NULL;
}

struct known_file {
    const char *file; /* libdw's own text, which lasts */
    const char *path;
};

static int by_file(const void *a, const void *b)
{
    return ORDER((uintptr_t)((const struct known_file *)a)->file,
                 (uintptr_t)((const struct known_file *)b)->file);
}

/* Once for each file of a unit, as it takes many system calls. */
static const char *real_path_of(Dwarf_Die *unit, const char *file)
{
    static void *known_files;
    struct known_file *known =
        kept_like(&(struct known_file){file, NULL}, sizeof *known, &known_files, by_file);
    Dwarf_Attribute attribute;
    const char *folder;
    char *real;

    if (known->path)
        return known->path;
    folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    known->path = file[0] != '/' && folder && folder[0] == '/' ? path_in(folder, file) : file;
    real = realpath(known->path, NULL);
    return known->path = real ? real : known->path;
}

static const char *line_in(Dwarf_Die *entry, const char *file, unsigned long number)
{
    Dwarf_Die unit;

    if (!file || !dwarf_diecu(entry, &unit, NULL, NULL))
        return NULL;
    return interned(text_of("%s:%lu", real_path_of(&unit, file), number));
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

bool step_into_inlined(Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die inner;

    for (int more = dwarf_child(scope, &inner); more == 0;) {
        if (dwarf_haspc(&inner, address) <= 0) {
            more = dwarf_siblingof(&inner, &inner);
        } else if (dwarf_tag(&inner) != DW_TAG_inlined_subroutine) {
            more = dwarf_child(&inner, &inner);
        } else {
            *scope = inner;
            return true;
        }
    }
    return false;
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
