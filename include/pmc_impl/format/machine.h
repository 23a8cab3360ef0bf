/* Says in a report which machine it comes from. */
#ifndef PMCI_FORMAT_MACHINE_H
#define PMCI_FORMAT_MACHINE_H

#include "report.h"

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

#ifdef __clang__
#define PMCI_COMPILER __VERSION__
#else
#define PMCI_COMPILER "gcc " __VERSION__
#endif

static void pmci_describe_rank(struct pmci_report *report)
{
    report->rank = pmci_rank_text();
    if (report->rank)
        pmci_sys_host(report->host);
}

/* Nothing, unless it is glibc. */
static void pmci_append_libc(char *text, size_t size)
{
#ifdef __GLIBC__
    pmci_append(text, size, "glibc ");
    pmci_append(text, size, gnu_get_libc_version());
#else
    pmci_append(text, size, "");
#endif
}

static void pmci_describe_toolchain(struct pmci_report *report, struct pmci_arena *arena)
{
    char libc[32] = "";

    pmci_append_libc(libc, sizeof libc);
    report->compiler = PMCI_COMPILER;
    report->libc = pmci_keep_unless_empty(arena, libc);
}

/* The value of the first line of /proc/cpuinfo that starts with `key`. */
static void pmci_append_cpu_fact(char *out, size_t size, const char *cpuinfo, const char *key)
{
    const char *line = strstr(cpuinfo, key);
    const char *colon = line ? strstr(line, ": ") : NULL;

    if (!colon)
        return;
    pmci_append(out, size, out[0] ? " " : "");
    pmci_append(out, size, colon + 2);
    out[strcspn(out, "\n")] = '\0';
}

static void pmci_describe_machine(struct pmci_report *report)
{
    static const char *const keys[] = {"\nmodel name", "\nCPU implementer", "\nCPU part",
                                       "\nuarch"};
    char cpuinfo[2048];

    report->architecture = PMCI_ARCH_NAME;
    pmci_sys_read_text("/proc/sys/kernel/osrelease", report->kernel, sizeof report->kernel);
    pmci_sys_read_text("/proc/cpuinfo", cpuinfo, sizeof cpuinfo);
    for (size_t i = 0; i < PMCI_LENGTH(keys); i++)
        pmci_append_cpu_fact(report->cpu, sizeof report->cpu, cpuinfo, keys[i]);
}

#endif
