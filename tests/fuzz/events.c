/* libFuzzer's target for lists of events. It runs on a mock hybrid CPU and the fake kernel. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

#include "support/fake_kernel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void mock_machine(void)
{
    fake_hybrid(0x97);
    fake_pmu_file("cpu_core", "events/slots", "umask=4");
    fake_pmu_file("cpu_core", "events/share", "umask=0x80,cmask=?");
    fake_pmu_file("cpu_core", "events/share.scale", "2.5e-3");
    fake.counters = 4;
    fake.active = true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct pmc_counters set;
    char *text = strndup((const char *)data, size);

    if (!fake.active)
        mock_machine();
    if (pmc_counters_open(&set, text, PMC_OPEN_PARTIAL) < 0 && !pmc_counters_error(&set)[0])
        abort();
    for (unsigned i = 0; i < set.size; i++) {
        char description[PMCI_DESCRIPTION_SIZE];

        pmci_event_encoding(&set.events[i], description);
        pmci_event_meaning(&set.events[i], description);
        PMC_KEEP(pmci_facts_of(set.events[i].name).role);
    }
    pmc_counters_close(&set);
    free(text);
    return 0;
}
