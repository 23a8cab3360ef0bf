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

const char *line_at(Dwarf_Die *function, Dwarf_Addr address)
{
    Dwarf_Die unit;
    Dwarf_Line *line =
        dwarf_diecu(function, &unit, NULL, NULL) ? dwarf_getsrc_die(&unit, address) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number;

    return file && dwarf_lineno(line, &number) == 0 ? interned(text_of("%s:%d", file, number))
                                                    : NULL;
}

const char *line_of_call(Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word index;
    Dwarf_Word number;
    Dwarf_Die unit;
    const char *file;

    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &index) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &number) != 0 ||
        !dwarf_diecu(inlined, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    file = dwarf_filesrc(files, index, NULL, NULL);
    return file ? interned(text_of("%s:%lu", file, (unsigned long)number)) : NULL;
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
