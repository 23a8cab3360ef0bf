/* What the functions are in a file with PMC_LIBRARY. This continues pmc.h, and needs its names. */
#ifndef PMCI_LIBRARY_H
#define PMCI_LIBRARY_H

PMCI_API void pmci_library_region_begin(const char *name);
PMCI_API void pmci_library_region_end(const char *name);
PMCI_API void pmci_library_pause(void);
PMCI_API void pmci_library_resume(void);
PMCI_API int pmci_library_is_dormant(void);

#ifdef PMC_LIBRARY

#include <errno.h>

PMCI_INLINE int pmci_library_thread_prepare(void)
{
    return pmci_library_is_dormant() ? 0 : pmc_thread_prepare();
}

PMCI_INLINE int pmci_library_configure(const struct pmc_config *config)
{
    (void)config;
    return -EPERM;
}

PMCI_INLINE int pmci_library_reset(void)
{
    return -EPERM;
}

PMCI_INLINE int pmci_library_region_stats(const char *region, const char *event,
                                          struct pmc_stats *out)
{
    if (!pmci_library_is_dormant())
        return pmc_region_stats(region, event, out);
    pmc_region_stats(NULL, NULL, out); /* says that pmc is not measuring */
    return -ENOENT;
}

PMCI_INLINE int pmci_library_report_print(FILE *stream, enum pmc_format format)
{
    return pmci_library_is_dormant() ? 0 : pmc_report_print(stream, format);
}

PMCI_INLINE int pmci_library_report_save(const char *path)
{
    return pmci_library_is_dormant() ? 0 : pmc_report_save(path);
}

/* The implementation defines this otherwise for its own length. */
#define PMCI_FUNCTION(name) pmci_library_##name

#define pmc_region_begin PMCI_FUNCTION(region_begin)
#define pmc_region_end PMCI_FUNCTION(region_end)
#define pmc_pause PMCI_FUNCTION(pause)
#define pmc_resume PMCI_FUNCTION(resume)
#define pmc_thread_prepare PMCI_FUNCTION(thread_prepare)
#define pmc_configure PMCI_FUNCTION(configure)
#define pmc_reset PMCI_FUNCTION(reset)
#define pmc_region_stats PMCI_FUNCTION(region_stats)
#define pmc_report_print PMCI_FUNCTION(report_print)
#define pmc_report_save PMCI_FUNCTION(report_save)

#endif

#endif
