/* The API under PMC_DISABLE and off Linux: nothing is measured, and what would return a figure
 * fails with -ENOSYS. This continues pmc.h, and needs its names. */
#ifndef PMCI_STUBS_H
#define PMCI_STUBS_H

#include <errno.h>
#include <string.h>

#define PMCI_CALL_SITE(function, name) ((void)sizeof("" name ""))
#define PMCI_SCOPE(name) ((void)sizeof("" name ""))
#define PMCI_SCOPE_FUNCTION() ((void)0)

#ifdef PMC_DISABLE
#define PMCI_WHY_OFF "counters are unavailable: this file was compiled with PMC_DISABLE"
#else
#define PMCI_WHY_OFF "counters are unavailable: pmc needs Linux, and gcc or clang"
#endif

struct pmc_counters {
    char unused;
};

struct pmc_reading {
    char unused;
};

PMCI_API void pmc_region_begin(const char *name)
{
    (void)name;
}

PMCI_API void pmc_region_end(const char *name)
{
    (void)name;
}

PMCI_API void pmc_pause(void)
{
}

PMCI_API void pmc_resume(void)
{
}

PMCI_API int pmc_thread_prepare(void)
{
    return -ENOSYS;
}

PMCI_API int pmc_task_resume(struct pmc_task *task)
{
    (void)task;
    return 0;
}

PMCI_API int pmc_task_suspend(struct pmc_task *task)
{
    (void)task;
    return 0;
}

PMCI_API int pmc_configure(const struct pmc_config *config)
{
    (void)config;
    return 0;
}

PMCI_API int pmc_region_stats(const char *region, const char *event, struct pmc_stats *out)
{
    (void)region;
    (void)event;
    memset(out, 0, sizeof *out);
    out->status = PMC_UNAVAILABLE;
    out->reason = PMCI_WHY_OFF;
    return -ENOSYS;
}

PMCI_API int pmc_reset(void)
{
    return 0;
}

PMCI_API int pmc_report_print(FILE *stream, enum pmc_format format)
{
    (void)stream;
    (void)format;
    return -ENOSYS;
}

PMCI_API int pmc_report_save(const char *path)
{
    (void)path;
    return -ENOSYS;
}

PMCI_API int pmc_counters_open(struct pmc_counters *set, const char *events, unsigned flags)
{
    (void)events;
    (void)flags;
    set->unused = 0;
    return -ENOSYS;
}

PMCI_API const char *pmc_counters_error(const struct pmc_counters *set)
{
    (void)set;
    return PMCI_WHY_OFF;
}

PMCI_INLINE int pmc_counters_read(struct pmc_counters *set, struct pmc_reading *out)
{
    (void)set;
    out->unused = 0;
    return -ENOSYS;
}

PMCI_API int pmc_counters_delta(const struct pmc_counters *set, const struct pmc_reading *before,
                                const struct pmc_reading *after, struct pmc_delta *out)
{
    (void)set;
    (void)before;
    (void)after;
    memset(out, 0, sizeof *out);
    return -ENOSYS;
}

PMCI_API int pmc_counters_enable(struct pmc_counters *set)
{
    (void)set;
    return -ENOSYS;
}

PMCI_API int pmc_counters_disable(struct pmc_counters *set)
{
    (void)set;
    return -ENOSYS;
}

PMCI_API void pmc_counters_close(struct pmc_counters *set)
{
    (void)set;
}

PMCI_API size_t pmc_cache_size(enum pmc_cache level)
{
    (void)level;
    return 0;
}

PMCI_API int pmc_overflow_start(struct pmc_overflow *overflow)
{
    memcpy(overflow->error, PMCI_WHY_OFF, sizeof PMCI_WHY_OFF);
    return -ENOSYS;
}

PMCI_API int pmc_overflow_stop(struct pmc_overflow *overflow)
{
    (void)overflow;
    return -ENOSYS;
}

#endif
