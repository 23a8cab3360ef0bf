/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The log in which each process leaves its totals for `pmc run`, a line at a time:
 *
 *     start                 a program starts
 *     counts NUMBER...      it ends, with a number for each event
 *     spawn                 a fork or an exec, which will log those two
 *     clock READS TIME      it read the clock that repeats, which moved so far for that
 *     no-allocator          it has no function that is known to allocate
 *     unreported            it has regions, and does not know where to report them
 *     unknown, avx512       an instruction could not be run
 *     suite PROBLEM NAME    a benchmark was skipped, or is unreadable
 *     limit NAME DETAIL     Valgrind made it take another path; see tools/pmc/measure/limits.c
 */
#include "vpmu.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_vki.h>

enum {
    MOST_LIMITS = 32,
    LIMIT_SIZE = 200
};

const HChar *log_path;

/* Opened anew each time, since the client may close any descriptor. */
void log_line(const HChar *line)
{
    Int file = log_path ? VG_(fd_open)(log_path, VKI_O_WRONLY | VKI_O_APPEND, 0) : -1;

    if (file < 0)
        return;
    VG_(write)(file, line, (Int)VG_(strlen)(line));
    VG_(close)(file);
}

void log_limit(const HChar *name, const HChar *detail)
{
    static HChar lines[MOST_LIMITS + 1][LIMIT_SIZE];
    static UInt count;
    HChar *line = lines[count];

    VG_(snprintf)(line, LIMIT_SIZE - 1, "limit %s %s", name, detail);
    for (HChar *newline; (newline = VG_(strchr)(line, '\n'));)
        *newline = ' ';
    VG_(strcat)(line, "\n");
    for (UInt i = 0; i < count; i++) {
        if (VG_(strcmp)(lines[i], line) == 0)
            return;
    }
    if (count < MOST_LIMITS)
        log_line(lines[count++]);
}

void note_unknown_instruction(UWord is_avx512)
{
    log_line(is_avx512 ? "avx512\n" : "unknown\n");
}
