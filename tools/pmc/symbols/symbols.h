/* From an offset in a file of code to its function and source line, through elfutils. */
#ifndef SYMBOLS_H
#define SYMBOLS_H

#include "../cli.h"

#include <gelf.h>

enum detail {
    BY_FUNCTION,
    BY_LINE,
    BY_CALLERS
};

struct location {
    const char *function; /* the innermost, if it is inlined; NULL if there is no symbol */
    const char *hosts;    /* those that it is inlined in, as a place's callers; or "" */
    const char *line;     /* NULL if there is no debug information */
    bool is_pmcs;         /* in one of the header's own functions */
};

struct object;

/* Each file is opened once. One that cannot be read has no symbols. */
struct object *object_of(const char *path, enum detail detail);

/* The answer lasts, and is the same pointer each time. */
const struct location *object_locate(struct object *object, uint64_t offset);

/* The address that the file gives to one of its bytes; 0 if no segment holds it. */
uint64_t address_in_file(Elf *elf, uint64_t offset);

/* Steps to the next section. Returns its name, or NULL after the last. */
const char *next_section(Elf *elf, Elf_Scn **section, GElf_Shdr *header);

/* Without what gcc adds to a clone (.isra.0, .cold), and demangled if libstdc++ is there. */
const char *readable_name(const char *symbol);

/* What a program's file says of itself. */
struct program_facts {
    bool is_static;
    const char *compiler; /* may be NULL */
};

struct program_facts program_facts(const char *path);

#endif
