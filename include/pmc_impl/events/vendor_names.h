/* The CPU vendors' own names, through libpfm4. It is there only under PMC_LIBPFM. */
#ifndef PMCI_EVENTS_VENDOR_NAMES_H
#define PMCI_EVENTS_VENDOR_NAMES_H

#include "cpu_table.h"
#include "hints.h"

#ifdef PMC_LIBPFM

#include "intel_names.h"

#include <perfmon/pfmlib.h>

#define PMCI_VENDOR_ADVICE \
    ", and on a CPU that is newer than libpfm a vendor's event needs its raw code"

/* pfm_perf_encode_arg_t, whose header clashes with <linux/perf_event.h>. */
struct pmci_vendor_request {
    void *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

static void pmci_vendor_initialise(void)
{
    pfm_initialize();
}

/* What pmc itself knows of a name that libpfm refuses. Returns 0 if neither knows it. */
static int pmci_vendor_fall_back(struct pmci_draft *draft, char *name, int error)
{
    char *colon = strchr(name, ':');

    if (colon)
        *colon = '.'; /* as perf writes a unit mask */
    if (pmci_intel_resolve(draft, name) || pmci_draft_hint(draft, name))
        return 1;
    if (error == PFM_ERR_NOTFOUND || error == PFM_ERR_NOINIT || error == PFM_ERR_NOTSUPP)
        return 0;
    pmci_draft_refuse(draft, "libpfm has this event, but says: ", pfm_strerror(error),
                      "; `pmc list 'EVENT:*'` shows its unit masks");
    return 1;
}

/* Returns 0 if it is no vendor's name. `levels` gets the attr's flags for them. */
static int pmci_vendor_resolve(struct pmci_draft *draft, const char *name, uint64_t *levels)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct pmci_attr attr[4]; /* room for any later version of it */
    struct pmci_vendor_request request = {attr, NULL, sizeof request, 0, 0, 0, 0};
    char spelt[PMCI_NAME_SIZE] = "";
    pfm_event_info_t info;
    struct pmci_code *code;
    int error;

    pmci_append(spelt, sizeof spelt, name);
    /* Only the names that libpfm has from perf keep their dashes. */
    for (char *dash; !pmci_after_name(spelt, "perf::") && (dash = strchr(spelt, '-')) != NULL;)
        *dash = '_';
    pthread_once(&once, pmci_vendor_initialise);
    memset(attr, 0, sizeof attr);
    attr->size = sizeof *attr;
    error = pfm_get_os_event_encoding(pmci_trim(spelt), PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (error != PFM_SUCCESS)
        return pmci_vendor_fall_back(draft, pmci_trim(spelt), error);
    code = pmci_draft_place(draft, attr->type);
    code->config[0] = attr->config;
    code->config[1] = attr->config1;
    code->config[2] = attr->config2;
    memset(&info, 0, sizeof info);
    if (pfm_get_event_info(request.index, PFM_OS_NONE, &info) == PFM_SUCCESS)
        code->meaning = info.desc;
    *levels = (attr->flags & PMCI_LEVEL_FLAGS) | PMCI_ATTR_EXCLUDE_HYPERVISOR;
    draft->event->traits |= PMCI_LABELLED;
    return 1;
}

/* Steps through the events of this CPU's cores, from an `index` of -1. NULL after the last. */
static const char *pmci_vendor_next(int *pmu_number, int *index)
{
    pfm_event_info_t event;

    *index = *index < 0 ? -1 : pfm_get_event_next(*index);
    for (; *index < 0 && *pmu_number < PFM_PMU_MAX; ++*pmu_number) {
        pfm_pmu_info_t pmu;

        memset(&pmu, 0, sizeof pmu);
        if (pfm_get_pmu_info((pfm_pmu_t)*pmu_number, &pmu) == PFM_SUCCESS && pmu.is_present &&
            pmu.type == PFM_PMU_TYPE_CORE)
            *index = pmu.first_event;
    }
    memset(&event, 0, sizeof event);
    return pfm_get_event_info(*index, PFM_OS_NONE, &event) == PFM_SUCCESS ? event.name : NULL;
}

#else

#define PMCI_VENDOR_ADVICE ", and a vendor's name needs `pmc run` or -DPMC_LIBPFM"

static int pmci_vendor_resolve(struct pmci_draft *draft, const char *name, uint64_t *levels)
{
    (void)draft;
    (void)name;
    *levels = 0;
    return 0;
}

static const char *pmci_vendor_next(int *pmu_number, int *index)
{
    *pmu_number = *index = -1;
    return NULL;
}

#endif

#endif
