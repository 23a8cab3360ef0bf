/* Puts into words what a resolved event is: its encoding, and its meaning on this machine. */
#ifndef PMCI_EVENTS_DESCRIBE_H
#define PMCI_EVENTS_DESCRIBE_H

#include "modifiers.h"
#include "pmus.h"

enum {
    PMCI_DESCRIPTION_SIZE = 512
};

/* By role. */
static const char *const pmci_simulated_meanings[PMCI_SIM_EVENTS] = {
    "instructions; one with a rep prefix counts once",
    "jumps, calls and returns",
    "branches that the predictor gets wrong",
    "memory operands that are read",
    "memory operands that are written",
    "loads and stores",
    "lines brought into L1D; no prefetcher",
    "one fetch for each instruction",
    "lines brought into L1I; no prefetcher",
    "misses of L1D and L1I",
    "lines brought into L2, for data and code; no prefetcher",
    "misses of L2",
    "lines brought into the last level, for data and code; no prefetcher",
    "misses of a one-level TLB with 4 KiB pages",
    NULL,
    NULL,
    NULL,
    NULL,
    "an estimate, for a generic core",
    "misses of L2 that no stream prefetcher would hide",
    "misses of the last level that none would hide",
    "calls of malloc(), new and their kin",
    "the bytes that those ask for",
    "system calls",
};

static int pmci_pmu_has_type(const struct pmci_pmu_id *pmu, void *type)
{
    return pmu->type == *(const uint32_t *)type;
}

/* Other types than the kernel's fixed ones change from boot to boot, so they go by name. */
static void pmci_code_pmu_name(const struct pmci_event *event, const struct pmci_code *code,
                               struct pmci_pmu_id *pmu)
{
    static const char *const fixed[] = {"hardware", "software", "tracepoint", "cache", "raw"};
    int is_generic = code->type == PMCI_TYPE_HARDWARE || code->type == PMCI_TYPE_CACHE;
    uint32_t type = is_generic ? (uint32_t)(code->config[0] >> 32) : code->type;
    int by_name = event->traits & PMCI_ON_MIXED_CORES || type >= PMCI_LENGTH(fixed);

    if (!by_name || !pmci_pmus_search(pmci_pmu_has_type, &type, pmu))
        (void)snprintf(pmu->name, sizeof pmu->name, "%s",
                       code->type < PMCI_LENGTH(fixed) ? fixed[code->type] : "unknown");
}

/* Appends "config=0x1,config1=0x2". */
static void pmci_append_configs(char text[PMCI_DESCRIPTION_SIZE], const char *first_key,
                                const uint64_t config[3])
{
    const char *const keys[] = {first_key, ",config1", ",config2"};

    for (size_t i = 0; i < PMCI_LENGTH(keys); i++) {
        size_t used = strlen(text);

        if (i == 0 || config[i])
            (void)snprintf(text + used, PMCI_DESCRIPTION_SIZE - used, "%s=0x%llx", keys[i],
                           (unsigned long long)config[i]);
    }
}

/* Such as "raw/config=0x3f24/u", or one of those for each kind of core; "" if it has none. */
static void pmci_event_encoding(const struct pmci_event *event, char text[PMCI_DESCRIPTION_SIZE])
{
    char modifiers[PMCI_MODIFIERS_SIZE];

    text[0] = '\0';
    pmci_modifiers_spell(event->flags & ~PMCI_LEADER_FLAGS, modifiers);
    PMCI_EACH_KIND(kind, event->source <= PMCI_SOFTWARE ? event->kinds : 0) {
        struct pmci_code code = event->codes[kind];
        const char *key = "config";
        struct pmci_pmu_id pmu;

        if (code.type == PMCI_TYPE_NONE)
            continue;
        pmci_code_pmu_name(event, &code, &pmu);
        if (event->traits & PMCI_ON_MIXED_CORES && code.type < PMCI_TYPE_RAW) {
            key = code.type == PMCI_TYPE_CACHE ? "cache" : "hardware";
            code.config[0] &= UINT32_MAX;
        }
        pmci_append(text, PMCI_DESCRIPTION_SIZE, text[0] ? " + " : "");
        pmci_append(text, PMCI_DESCRIPTION_SIZE, pmu.name);
        pmci_append(text, PMCI_DESCRIPTION_SIZE, "/");
        pmci_append_configs(text, key, code.config);
        pmci_append(text, PMCI_DESCRIPTION_SIZE, "/");
        pmci_append(text, PMCI_DESCRIPTION_SIZE, modifiers);
    }
}

/* One line; "" for a code of the user's own. */
static void pmci_event_meaning(const struct pmci_event *event, char text[PMCI_DESCRIPTION_SIZE])
{
    text[0] = '\0';
    PMCI_EACH_KIND(kind, event->source != PMCI_UNKNOWN_SOURCE ? event->kinds : 0) {
        const struct pmci_code *code = &event->codes[kind];
        struct pmci_pmu_id pmu;

        if (!code->meaning || strstr(text, code->meaning) ||
            (code->type == PMCI_TYPE_NONE && event->source == PMCI_HARDWARE))
            continue;
        if (text[0]) {
            pmci_code_pmu_name(event, code, &pmu);
            pmci_append(text, PMCI_DESCRIPTION_SIZE, "; on ");
            pmci_append(text, PMCI_DESCRIPTION_SIZE, pmu.name);
            pmci_append(text, PMCI_DESCRIPTION_SIZE, ", ");
        }
        pmci_append(text, PMCI_DESCRIPTION_SIZE, code->meaning);
    }
}

#endif
