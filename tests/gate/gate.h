/* What the tests of `pmc gate` share. */
#ifndef TESTS_GATE_H
#define TESTS_GATE_H

#include "command/command.h"

#define COMPILE(file) "cc -O1 -g -I" SOURCE("include") SOURCE("tests/gate/" file) LIBPMC
#define BUILD(flags) COMPILE("program.c") flags
#define GATE PMC "gate -e instructions "
#define CHECK PMC "gate --baseline r.json "

static inline void expect_verdict(const char *command, int status, const char *part)
{
    int actual = run(command);

    cr_expect_eq(actual, status, "%s gave %d: %s", command, actual, file_text("out"));
    expect_contains(file_text("out"), part);
}

static inline void expect_no_word(const char *part)
{
    cr_expect_null(strstr(file_text("out"), part), "\"%s\" is in: %s", part, file_text("out"));
}

#endif
