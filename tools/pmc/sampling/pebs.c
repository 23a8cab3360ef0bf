#include "pebs.h"

#include <pmc_impl/events/cpu_table.h>

enum {
    LATER_P_CORES = PMCI_P_CORES & ~PMCI_HASWELL,
    LATER_E_CORES = PMCI_CRESTMONT | PMCI_SKYMONT | PMCI_DARKMONT,
    EVENT = 0x00ff,
    EVENT_AND_UMASK = 0xffff,
    THRESHOLD_FIELDS_SHIFT = 16 /* edge, any, inv and cmask, in 16 bits */
};

/* From Intel's tables of events. */
static const struct {
    unsigned cores, config, compared;
} precise_codes[] = {
    /* No one instruction causes a cycle, so the next to retire is the right one. */
    {PMCI_ANY_INTEL, 0x003c, EVENT_AND_UMASK},
    {PMCI_ANY_INTEL, 0xcd, EVENT}, /* latency */
    {PMCI_ANY_INTEL, 0xd0, EVENT}, /* loads and stores, and loads by their source */
    {PMCI_ANY_INTEL, 0xd1, EVENT},
    {PMCI_ANY_INTEL, 0xd2, EVENT},
    {PMCI_ANY_INTEL, 0xd3, EVENT},
    {PMCI_KNOWN_INTEL, 0xd4, EVENT},
    {PMCI_COYOTE_COVE, 0xd6, EVENT},
    {PMCI_ANY_INTEL, 0x01c0, EVENT_AND_UMASK}, /* instructions */
    {LATER_P_CORES | PMCI_E_CORES, 0xc0, EVENT},
    {LATER_P_CORES | PMCI_E_CORES, 0x0100, EVENT_AND_UMASK},
    {PMCI_KNOWN_INTEL, 0xc4, EVENT}, /* branches, and their misses */
    {PMCI_KNOWN_INTEL, 0xc5, EVENT},
    {PMCI_P_CORES, 0xc6, EVENT}, /* instructions that the front end delayed */
    {PMCI_E_CORES, 0xc2, EVENT}, /* uops */
    {PMCI_E_CORES, 0x03, EVENT}, /* blocked loads */
};

#define MISSED_L1D PMCI_LOADS_MISSED("L1D")
#define MISSED_L2 PMCI_LOADS_MISSED("L2")
#define MISSED_L3 PMCI_LOADS_MISSED("L3")
#define FROM_DRAM "retired loads that DRAM served; no stores or prefetches"

/* What is sampled in place of one of pmc's events. The first row that fits counts. */
static const struct stand_in {
    unsigned cores, role;
    uint64_t config;
    unsigned model;      /* 0 for any */
    const char *meaning; /* NULL if it counts the same */
} stand_ins[] = {
    {PMCI_HASWELL, PMCI_SIM_INSTRUCTIONS, 0x01c0, 0, NULL},
    {PMCI_HASWELL, PMCI_SIM_BRANCHES, 0x04c4, 0, NULL},
    {PMCI_HASWELL, PMCI_SIM_BRANCH_MISSES, 0x04c5, 0, NULL},
    {PMCI_KNOWN_INTEL, PMCI_SIM_LOADS, 0x81d0, 0, "loads retired"},
    {PMCI_KNOWN_INTEL, PMCI_SIM_STORES, 0x82d0, 0, "stores retired"},

    {PMCI_COYOTE_COVE, PMCI_SIM_L1D_MISSES, 0x10d1, 0, MISSED_L1D},
    {PMCI_P_CORES | PMCI_GRACEMONT, PMCI_SIM_L1D_MISSES, 0x08d1, 0, MISSED_L1D},
    {LATER_E_CORES, PMCI_SIM_L1D_MISSES, 0x40d1, 0, MISSED_L1D},

    {PMCI_COYOTE_COVE, PMCI_SIM_L2_MISSES, 0x00d1 | PMCI_UMASK2(0x80), 0, MISSED_L2},
    {PMCI_P_CORES | PMCI_GRACEMONT, PMCI_SIM_L2_MISSES, 0x10d1, 0, MISSED_L2},
    {LATER_E_CORES, PMCI_SIM_L2_MISSES, 0x80d1, 0, MISSED_L2},

    {PMCI_P_CORES & ~PMCI_COYOTE_COVE, PMCI_SIM_LLC_MISSES, 0x20d1, 0, MISSED_L3},
    {PMCI_GRACEMONT, PMCI_SIM_LLC_MISSES, 0x80d1, 0, FROM_DRAM},
    {PMCI_CRESTMONT, PMCI_SIM_LLC_MISSES, 0xffd3, 0xaf, MISSED_L3},
    {PMCI_CRESTMONT, PMCI_SIM_LLC_MISSES, 0x01d3, 0xb6, FROM_DRAM},
    {PMCI_CRESTMONT, PMCI_SIM_LLC_MISSES, 0x02d4, 0, FROM_DRAM},
    {PMCI_SKYMONT, PMCI_SIM_LLC_MISSES, 0x01d3, 0xbd, FROM_DRAM},
    {PMCI_DARKMONT, PMCI_SIM_LLC_MISSES, 0xffd3, 0, MISSED_L3},

    {PMCI_KNOWN_INTEL, PMCI_SIM_DTLB_MISSES, 0x11d0, 0, PMCI_LOADS_MISSED("the last TLB")},
};

/* Also of perf's cache names, and of a name inside PMU/.../. A user's own code has none. */
static unsigned role_of(const struct pmci_event *event, const struct pmci_cores *cores,
                        unsigned kind)
{
    const struct pmci_code *code = &event->codes[kind];
    bool is_generic = code->type == PMCI_TYPE_HARDWARE || code->type == PMCI_TYPE_CACHE;

    for (const struct pmci_name *name = pmci_names; name < pmci_names + PMCI_LENGTH(pmci_names);
         name++) {
        struct pmci_code named = {0};

        if (is_generic && name->type == code->type && name->config == (uint32_t)code->config[0])
            return name->role == PMCI_CACHE_MISSES ? PMCI_SIM_LLC_MISSES : name->role;
        pmci_name_encode(name, cores, kind, &named);
        if (!is_generic && code->meaning && strcmp(named.meaning, code->meaning) == 0 &&
            named.config[0] == code->config[0])
            return name->role;
    }
    return PMCI_NO_ROLE;
}

static const struct stand_in *stand_in_for(const struct pmci_event *event,
                                           const struct pmci_cores *cores, unsigned kind)
{
    unsigned role = role_of(event, cores, kind);

    for (const struct stand_in *row = stand_ins; row < stand_ins + PMCI_LENGTH(stand_ins); row++) {
        if (row->cores & pmci_core_of(cores, kind) && row->role == role &&
            (!row->model || row->model == cores->model))
            return row;
    }
    return NULL;
}

/* 0, which is no event, for a generic one that the kernel gives no precise code. */
static uint64_t raw_config(const struct pmci_code *code)
{
    static const uint64_t generic[] = {0x3c, 0xc0, 0, 0, 0xc4, 0xc5};
    uint32_t index = (uint32_t)code->config[0];

    if (code->type == PMCI_TYPE_HARDWARE)
        return index < PMCI_LENGTH(generic) ? generic[index] : 0;
    return code->type == PMCI_TYPE_CACHE ? 0 : code->config[0];
}

/* An event with a threshold counts cycles. Up to Skylake, branches need a unit mask. */
static bool is_precise(uint64_t config, unsigned core)
{
    if ((uint16_t)(config >> THRESHOLD_FIELDS_SHIFT) != 0 ||
        (core == PMCI_HASWELL && (config == 0xc4 || config == 0xc5)))
        return false;
    for (size_t i = 0; i < PMCI_LENGTH(precise_codes); i++) {
        if (precise_codes[i].cores & core &&
            (config & precise_codes[i].compared) == precise_codes[i].config)
            return true;
    }
    return false;
}

static void substitute(struct pmci_event *event, const struct pmci_cores *cores, unsigned kind,
                       const struct stand_in *row)
{
    struct pmci_code *code = &event->codes[kind];

    if (row->meaning && row->config != code->config[0])
        event->traits &= ~(unsigned)PMCI_MATCHES_ACCESSES;
    code->type = cores->count > 1 ? cores->kinds[kind].type : PMCI_TYPE_RAW;
    code->config[0] = row->config;
    code->meaning = row->meaning ? row->meaning : code->meaning;
}

bool pebs_choose_codes(struct pmci_event *event)
{
    struct pmci_cores cores;

    if (event->traits & PMCI_OFF_CORE)
        return false;
    pmci_cores_find(&cores);
    PMCI_EACH_KIND(kind, event->kinds) {
        const struct stand_in *row = stand_in_for(event, &cores, kind);

        if (row)
            substitute(event, &cores, kind, row);
        if (!is_precise(raw_config(&event->codes[kind]), pmci_core_of(&cores, kind)))
            return false;
    }
    return true;
}
