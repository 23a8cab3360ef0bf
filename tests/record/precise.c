/* A preloaded stand-in for a PMU with precise sampling. Hardware events become task-clock, and open
 * up to the level in MOST_PRECISE. With IBS set, they must also keep to what IBS demands. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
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

long syscall(long number, ...)
{
    long (*real)(long, ...);
    struct perf_event_attr attr = {0};
    long words[6];
    va_list list;

    *(void **)&real = dlsym(RTLD_NEXT, "syscall");
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_openat && strstr((const char *)words[1], "ibs_op/type"))
        words[1] = (long)(getenv("IBS") ? "/proc/self/comm" : "/nonexistent");
    if (number == SYS_perf_event_open)
        memcpy(&attr, (const void *)words[0], ((const struct perf_event_attr *)words[0])->size);
    if (number == SYS_perf_event_open && attr.type != PERF_TYPE_SOFTWARE) {
        if (is_refused(&attr)) {
            errno = EOPNOTSUPP;
            return -1;
        }
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_TASK_CLOCK;
        attr.precise_ip = 0;
        words[0] = (long)&attr;
    }
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
