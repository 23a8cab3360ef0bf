/* From an instruction to its function and source line, and to a place of a region. */
#ifndef SYMBOLS_H
#define SYMBOLS_H

#include "../results/results.h"

#include <gelf.h>

/* ---- symbols.c ---- */

/* Each includes those before it. */
enum detail {
    BY_FUNCTION,
    BY_LINE,
    BY_CALLERS
};

PMCI_STATIC_ASSERT(BY_FUNCTION < BY_LINE && BY_LINE < BY_CALLERS, "details are compared");

struct own_place {
    /* NULL if the instruction is not the program's own. With BY_FUNCTION, this is its short name,
     * and the line's path starts from the present folder. */
    const char *function;
    const char *line; /* may be NULL */
    unsigned column;
    const char *callee; /* with BY_FUNCTION, if it calls another function of the program's own */
    struct timespec built;
};

struct location {
    const char *function; /* the innermost, if it is inlined; NULL if there is no symbol */
    const char *hosts, *host_lines; /* those that it is inlined in, as a place's callers; or "" */
    const char *line;               /* NULL if there is no debug information */
    bool is_pmcs;                   /* in one of the header's own functions */
    struct own_place own;
};

struct object;

/* Each version of a file is opened once. One that cannot be read has no symbols. */
struct object *object_of(const char *path, enum detail detail);

/* The address that the file gives to one of its bytes; 0 if no segment holds it. */
uint64_t address_in_file(Elf *elf, uint64_t offset);

/* Steps to the next section. Returns its name, or NULL after the last. */
const char *next_section(Elf *elf, Elf_Scn **section, GElf_Shdr *header);

/* What a program's file says of itself. */
struct program_facts {
    bool is_static;
    const char *compiler; /* may be NULL */
};

struct program_facts program_facts(const char *path);

/* ---- locations.c ---- */

/* The answer lasts, and is the same pointer each time. */
const struct location *object_locate(struct object *object, uint64_t offset);

/* ---- names.c ---- */

/* Demangled, and without what gcc adds to a clone (.isra.0, .cold). */
const char *readable_name(const char *symbol);

/* ---- contents.c ---- */

struct symbols {
    struct symbol {
        const char *name;
        uint64_t start, end; /* offsets in the file */
        enum {
            DEFINED,
            CHOSEN_AT_LOAD, /* among several routines, as an IFUNC */
            IMPORTED
        } kind;
    } * list;
    size_t count;
};

/* Its functions. The caller frees the list. */
struct symbols object_symbols(const struct object *object);
bool object_is_elf(const struct object *object);
bool object_is_stripped(const struct object *object);

/* Once for each place where a function is inlined. */
void object_visit_inlined(struct object *object, void (*visit)(const char *symbol, void *context),
                          void *context);

bool file_holds(const char *path, const char *text);

/* ---- own_code.c ---- */

struct ranges {
    struct range {
        uint64_t start, end; /* offsets in the file */
    } * list;
    size_t count;
};

/* Those that come from the program's own source, in order and apart. The caller frees the list. */
struct ranges object_own_code(struct object *object);

/* By its name alone. */
bool is_own_symbol(const char *symbol);

/* Of C or C++, an allocator, or what a program is measured with. */
bool is_runtime_library(const char *path);

/* ---- places.c ---- */

/* An instruction. With no path it was generated at run time, and its offset is its address. */
struct code {
    const char *path;
    struct object *object; /* NULL if the file cannot be had */
    uint64_t offset;
    const char *symbol; /* what a JIT compiler calls it, or NULL */
};

/* The calls that led to an instruction. */
struct chain {
    const char *callers, *lines; /* as a place has them; NULL if there are none */
    struct own_place own;        /* the latest from the program's own code */
};

/* With one more call. Its callers are kept only with BY_CALLERS. */
struct chain chain_with(struct chain chain, struct code call, enum detail detail);

/* The instruction's place, for a datum or NULL. pmc's own code is the process's. */
struct place *place_at(struct results *results, struct region *region, struct code code,
                       struct chain chain, const char *data, enum detail detail);
struct place *place_inside_pmc(struct results *results);

/* The place of a call out of the program's own code. It has no function if that is not known. */
struct place place_of_call(struct code call, struct code target);

/* For a gate: the instruction's line if it is the program's own, or else the call's. It ran
 * `times`. */
struct place *place_to_blame(struct results *results, struct region *region, struct code code,
                             struct place call, uint64_t times);

/* ---- data.c ---- */

/* What those calls allocated, outermost first. */
struct datum allocated_datum(struct results *results, const struct code *calls, size_t count,
                             bool is_mapped);

/* `file`'s offset is the global's address. */
struct datum global_datum(struct results *results, struct code file, const char *symbol);

/* ---- kernel.c ---- */

/* With its name, if this user may see the kernel's addresses; if not, it says so once. */
struct code kernel_code(uint64_t address);

/* ---- jit.c ---- */

/* With its name from the process's perf map, if that has one. */
struct code generated_code(pid_t process, uint64_t address);

#endif
