/* What the tests of whole commands in the x86-64 guest share. They run there as root, to change the
 * machine, and start each command as an ordinary user. Each suite is for a kind of machine, which
 * tests/CMakeLists.txt gives it. */
#ifndef GUEST_H
#define GUEST_H

#include "command/command.h"

#include <sys/stat.h>

#define WORK " " BUILD_FOLDER "/tests/work "
#define RUN PMC "run -o r.json "

#define WATCHDOG(on) "echo " #on " >/proc/sys/kernel/nmi_watchdog; "
#define CLOCKSOURCE(name) \
    "echo " name " >/sys/devices/system/clocksource/clocksource0/current_clocksource; "

/* A shell command, for run(). It must hold no double quote. */
#define AS_USER(command) "su nobody -c \"" command "\""

static inline void set_up_guest(void)
{
    enter_scratch_folder();
    expect_success(WATCHDOG(1) CLOCKSOURCE("tsc") "true");
    chmod(".", 0777);
}

static inline const char *status_of(const char *path, const char *event)
{
    return text_at(value_of(saved(), path, event), "status");
}

static inline void expect_status(const char *path, const char *event, const char *status)
{
    cr_expect_str_eq(status_of(path, event), status, "%s of %s is %s: %s", event, path,
                     status_of(path, event), file_text("err"));
}

static inline void expect_reason(const char *path, const char *event, const char *part)
{
    expect_contains(text_at(value_of(saved(), path, event), "reason"), part);
}

static inline void expect_coverage(const char *path, double least, double most)
{
    double coverage =
        json_number_value(json_object_get(value_of(saved(), path, "instructions"), "coverage"));

    cr_expect(coverage >= least && coverage <= most, "the coverage of %s is %f", path, coverage);
}

/* Of `work`. A call may have 8 more, and one for each interrupt where the CPU counts those. */
static inline void expect_exact_work(uint64_t calls, uint64_t length)
{
    expect_status("all/one", "instructions", "exact");
    expect_between(total_of("all/one", "instructions"), calls * length, calls * (length + 8) + 200);
}

/* Starting and reporting take a million instructions or so. */
static inline void expect_exact_process(const char *event, uint64_t per_instruction)
{
    uint64_t regions = total_of("all", event);

    expect_status("all", event, "exact");
    expect_status("(process)", event, "exact");
    expect_between(total_of("(process)", event), regions,
                   regions + regions / 50 + 3000000 * per_instruction);
}

static inline unsigned times_said(const char *part)
{
    unsigned count = 0;

    for (const char *at = file_text("err"); (at = strstr(at, part)); at++)
        count++;
    return count;
}

#endif
