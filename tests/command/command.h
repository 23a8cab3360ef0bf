/* What the tests of the `pmc` command share. */
#ifndef COMMAND_H
#define COMMAND_H

#include "support/check.h"

#define PMC " '" BUILD_FOLDER "/bin/pmc' "
#define SUBJECT " '" BUILD_FOLDER "/tests/subject' "

/* Reads back what `-o r.json` wrote. */
static inline json_t *saved(void)
{
    return parse_report(file_text("r.json"));
}

static inline uint64_t total_of(const char *path, const char *event)
{
    return number_at(value_of(saved(), path, event), "total");
}

#endif
