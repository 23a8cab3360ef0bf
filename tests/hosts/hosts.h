/* What the tests of pmc in programs of every shape share. */
#ifndef HOSTS_H
#define HOSTS_H

#include "command/command.h"

#define HOST " '" BUILD_FOLDER "/tests/hosted' "
#define FLAGS " -O2 -Wall -Wextra -Werror -I" SOURCE("include")
#define REPORTED " PMC_EVENTS=time PMC_OUTPUT=r.json "
#define NATIVE PMC "run -e time,page-faults -o r.json "
#define SIMULATED PMC "run --pmu sim -e instructions -o r.json "
#define UNTIL(condition) " timeout 30 sh -c 'until " condition "; do sleep 0.01; done' "

/* 0 if there is no such region. */
static inline uint64_t calls_of(const char *path)
{
    json_t *region = find_region(saved(), path);

    return region ? number_at(region, "calls") : 0;
}

static inline size_t problems(void)
{
    return json_array_size(json_object_get(saved(), "problems"));
}

static inline uint64_t number_in_output(int index)
{
    char *rest = (char *)file_text("out");

    while (index-- > 0)
        (void)strtoull(rest, &rest, 10);
    return strtoull(rest, NULL, 10);
}

/* In CI, nothing that can be installed may be missing. */
static inline void require(const char *command)
{
    if (run(command) == 0)
        return;
    cr_assert(!getenv("CI"), "this fails: %s", command);
    cr_skip_test("this fails: %s", command);
}

#endif
