/* What the tests of the `pmc` command share. */
#ifndef COMMAND_H
#define COMMAND_H

#include "support/check.h"

#include <unistd.h>

#define PMC " '" BUILD_FOLDER "/bin/pmc' "
#define SUBJECT " '" BUILD_FOLDER "/tests/subject' "
#define LIBPMC " '" BUILD_FOLDER "/lib/libpmc.a' -pthread "

#define SOURCE(file) " '" SOURCE_FOLDER "/" file "' "

static inline void skip_without_simulator(void)
{
    if (access(BUILD_FOLDER "/libexec/pmc/vpmu-amd64-linux", X_OK) != 0) {
        cr_assert(!getenv("CI") || strcmp(PMCI_ARCH_NAME, "x86_64") != 0,
                  "the simulator was not built");
        cr_skip_test("the simulator was not built");
    }
}

static inline void require_simulator(void)
{
    enter_scratch_folder();
    skip_without_simulator();
}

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
