/* A preloaded stand-in for a PMU with precise sampling. Hardware events become task-clock, and open
 * up to the level in MOST_PRECISE. With IBS set, they must also keep to what IBS demands. The
 * folder "mock" stands in for the kernel's files on PMUs, and the file "opened" gets a line for
 * each hardware event that opens on CPU 0. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static int is_refused(const struct perf_event_attr *attr)
{
    const char *most = getenv("MOST_PRECISE");

    if (!attr->precise_ip)
        return 0;
    if (attr->precise_ip > atoi(most ? most : "0") || attr->sample_period == 0)
        return 1;
    return getenv("IBS") && (attr->exclude_guest || (attr->exclude_kernel && !attr->config2) ||
                             (!attr->freq && attr->sample_period % 16));
}

static const char *mocked(const char *path, char copy[512])
{
    if (strstr(path, "ibs_op/type"))
        return getenv("IBS") ? "/proc/self/comm" : "/nonexistent";
    if (!strstr(path, "/event_source/") && !strstr(path, "/modalias") &&
        !strstr(path, "/perf_user_access"))
        return path;
    snprintf(copy, 512, "mock%s", path);
    return copy;
}

static void note(const struct perf_event_attr *attr)
{
    FILE *file = fopen("opened", "a");

    if (file) {
        fprintf(file, "%u:%llx:%u ", attr->type, attr->config, attr->precise_ip);
        fclose(file);
    }
}

long syscall(long number, ...)
{
    long (*real)(long, ...);
    struct perf_event_attr attr = {0};
    char path[512];
    long words[6];
    va_list list;

    *(void **)&real = dlsym(RTLD_NEXT, "syscall");
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_openat)
        words[1] = (long)mocked((const char *)words[1], path);
    if (number == SYS_perf_event_open)
        memcpy(&attr, (const void *)words[0], ((const struct perf_event_attr *)words[0])->size);
    if (number == SYS_perf_event_open && attr.type != PERF_TYPE_SOFTWARE) {
        if (is_refused(&attr)) {
            errno = EOPNOTSUPP;
            return -1;
        }
        if ((int)words[2] == 0)
            note(&attr);
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_TASK_CLOCK;
        attr.precise_ip = 0;
        words[0] = (long)&attr;
    }
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
