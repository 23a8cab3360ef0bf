/* The CPU vendors' own names, through libpfm4. It is there only under PMC_LIBPFM. */
#ifndef PMCI_EVENT_VENDOR_H
#define PMCI_EVENT_VENDOR_H

#include "event_draft.h"

#ifdef PMC_LIBPFM

#include <perfmon/pfmlib.h>

#define PMCI_VENDOR_ADVICE ""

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

/* Returns 0 if libpfm does not have the name. `levels` gets the attr's flags for them. */
static int pmci_vendor_resolve(struct pmci_draft *draft, const char *name, uint64_t *levels)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct pmci_attr attr[4]; /* room for any later version of it */
    struct pmci_vendor_request request = {attr, NULL, sizeof request, 0, 0, 0, 0};
    struct pmci_code *code;
    int error;

    pthread_once(&once, pmci_vendor_initialise);
    memset(attr, 0, sizeof attr);
    attr->size = sizeof *attr;
    error = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (error == PFM_ERR_NOTFOUND || error == PFM_ERR_NOINIT || error == PFM_ERR_NOTSUPP)
        return 0;
    if (error != PFM_SUCCESS) {
        pmci_draft_refuse(draft, "libpfm has this event, but says: ", pfm_strerror(error),
                          "; `pmc list 'EVENT:*'` shows its unit masks");
        return 1;
    }
    code = pmci_draft_place(draft, attr->type);
    code->config[0] = attr->config;
    code->config[1] = attr->config1;
    code->config[2] = attr->config2;
    *levels = (attr->flags & PMCI_LEVEL_FLAGS) | PMCI_ATTR_EXCLUDE_HYPERVISOR;
    draft->event->traits |= PMCI_LABELLED;
    return 1;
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

#endif

#endif
