/* From an offset in a file of code to its function and source line, through elfutils. */
#ifndef SYMBOLS_H
#define SYMBOLS_H

#include "cli.h"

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
const char *object_name(const struct object *object);

/* The answer lasts, and is the same pointer each time. */
const struct location *object_locate(struct object *object, uint64_t offset);

/* What a program's file says of itself. */
struct program_facts {
    bool is_static;
    const char *compiler; /* may be NULL */
};

struct program_facts program_facts(const char *path);

#endif
