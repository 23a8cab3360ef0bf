/* What the files of this folder share. */
#ifndef SYMBOLS_INTERNAL_H
#define SYMBOLS_INTERNAL_H

#include "symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

#define LINKAGE_TABLE "(PLT)"

struct extent {
    Dwarf_Addr start, end;
    const char *symbol;
    Dwarf_Die function;
};

struct extents {
    struct extent *list;
    size_t count;
};

/* How the program's own code is told from the rest of a file. */
enum ownership {
    NOT_YET_KNOWN,
    NOTHING_OWN,
    OWN_BY_SOURCE,
    OWN_BY_NAME /* it has symbols, and no debug information */
};

struct object {
    const char *path;
    struct timespec modified;
    enum detail detail;
    Dwfl_Module *module;
    Elf *elf;
    Dwarf_Addr elf_bias, dwarf_bias;
    struct extents symbols, functions;
    struct extents units; /* whose functions are in a file that is missing */
    struct extents variables;
    bool has_variables; /* they have been looked for */
    enum ownership ownership;
    const char *go_library; /* the folder of Go's own packages, or NULL */
    struct set located;
    void *sources; /* for tsearch() */
};

/* ---- symbols.c ---- */

struct extent *extent_at(const struct extents *extents, Dwarf_Addr address);
void sort_extents(struct extents *extents);
bool is_in_system_folder(const char *path);

/* ---- scopes.c; addresses are those of the debug information ---- */

/* These give NULL if there is none. A line is FILE:NUMBER, with the file's real path. */
const char *symbol_of(Dwarf_Die *function);
const char *name_of(Dwarf_Die *function);
const char *line_at(Dwarf_Die *function, Dwarf_Addr address);
const char *line_of_call(Dwarf_Die *inlined);
const char *line_of_declaration(Dwarf_Die *entry);

/* 0 if there is none. */
unsigned column_at(Dwarf_Die *function, Dwarf_Addr address);
unsigned column_of_call(Dwarf_Die *inlined);

/* The unit itself, or its part in a .dwo file. Returns false if that is missing. */
bool whole_unit(Dwarf_Die *unit, Dwarf_Die *whole);

/* Steps to the function that is inlined in `*scope` at that address. Returns whether there is one.
 */
bool step_into_inlined(Dwarf_Die *scope, Dwarf_Addr address);

/* Visits each function that is inlined in `scope`, and if that returns true, those inside it. */
void visit_inlined(Dwarf_Die *scope, bool (*visit)(Dwarf_Die *inlined, void *context),
                   void *context);

/* ---- names.c ---- */

bool is_mangled(const char *symbol);
bool is_pmcs_name(const char *name);

/* With no parameters and no template's arguments. */
const char *short_name(const char *symbol);

/* ---- contents.c ---- */

/* The inverse of address_in_file(). */
uint64_t offset_in_file(Elf *elf, uint64_t address);

/* The offset of the function that the instruction calls directly, or 0. */
uint64_t target_of_call(const struct object *object, uint64_t offset);

/* The short name of what a call of that offset leads to, through the PLT too; or NULL. */
const char *object_callee(const struct object *object, uint64_t offset);

/* ---- places.c ---- */

struct location location_of(struct code code);
const char *file_name(struct code code);
const char *function_of(struct code code, struct location location);

/* ---- own_code.c ---- */

/* `line` is one that scopes.c gave, or NULL. */
bool is_own_source(const struct object *object, const char *line);

/* The innermost of the program's own functions that holds the instruction, if only by inlining. */
struct own_place own_place_at(struct object *object, uint64_t offset);

#endif
