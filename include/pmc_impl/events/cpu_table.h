/* What the portable names mean on each CPU. The kernel does not check a raw code, so a CPU that is
 * not listed gets none. */
#ifndef PMCI_EVENTS_CPU_TABLE_H
#define PMCI_EVENTS_CPU_TABLE_H

#include "names.h"
#include "pmus.h"

/* Cores that share their codes. */
enum pmci_core {
    PMCI_HASWELL = 1,       /* and Broadwell and Skylake */
    PMCI_ICE_LAKE = 1 << 1, /* clients; and Tiger Lake and Rocket Lake */
    PMCI_ICE_LAKE_SERVER = 1 << 2,
    PMCI_GOLDEN_COVE = 1 << 3, /* and Raptor Cove and Redwood Cove */
    PMCI_LION_COVE = 1 << 4,   /* and Cougar Cove */
    PMCI_COYOTE_COVE = 1 << 5,
    PMCI_GRACEMONT = 1 << 6,
    PMCI_CRESTMONT = 1 << 7,
    PMCI_SKYMONT = 1 << 8,
    PMCI_DARKMONT = 1 << 9,
    PMCI_ARCTIC_WOLF = 1 << 10,
    PMCI_OTHER_INTEL = 1 << 11, /* it has the architectural events */
    PMCI_ZEN2 = 1 << 12,
    PMCI_ZEN3 = 1 << 13,
    PMCI_ZEN4 = 1 << 14,
    PMCI_ZEN5 = 1 << 15,
    PMCI_ZEN6 = 1 << 16,
    PMCI_OTHER_AMD = 1 << 17,
    PMCI_ARM = 1 << 18,

    PMCI_LAKES = PMCI_HASWELL | PMCI_ICE_LAKE | PMCI_ICE_LAKE_SERVER,
    PMCI_P_CORES = PMCI_LAKES | PMCI_GOLDEN_COVE | PMCI_LION_COVE | PMCI_COYOTE_COVE,
    PMCI_E_CORES =
        PMCI_GRACEMONT | PMCI_CRESTMONT | PMCI_SKYMONT | PMCI_DARKMONT | PMCI_ARCTIC_WOLF,
    PMCI_KNOWN_INTEL = PMCI_P_CORES | PMCI_E_CORES,
    PMCI_ANY_INTEL = PMCI_KNOWN_INTEL | PMCI_OTHER_INTEL,
    PMCI_ZEN = PMCI_ZEN2 | PMCI_ZEN3 | PMCI_ZEN4 | PMCI_ZEN5 | PMCI_ZEN6
};

/* No model is 0, which pads the lists. */
static const struct {
    uint16_t core, atom; /* behind the PMUs `cpu` or `cpu_core`, and `cpu_atom` */
    unsigned char family, models[9];
} pmci_intel_models[] = {
    {PMCI_HASWELL, 0, 6, {0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56}},
    {PMCI_HASWELL, 0, 6, {0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6, 0x55}}, /* Skylake */
    {PMCI_ICE_LAKE, 0, 6, {0x7d, 0x7e, 0x8c, 0x8d, 0xa7}},
    {PMCI_ICE_LAKE_SERVER, 0, 6, {0x6a, 0x6c}},
    {PMCI_GOLDEN_COVE, 0, 6, {0x8f, 0xcf, 0xad, 0xae, 0xd7}},
    {PMCI_GOLDEN_COVE, PMCI_GRACEMONT, 6, {0x97, 0x9a, 0xb7, 0xba, 0xbf}},
    {PMCI_GOLDEN_COVE, PMCI_CRESTMONT, 6, {0xaa, 0xac, 0xb5}},
    {PMCI_LION_COVE, PMCI_SKYMONT, 6, {0xbd, 0xc5, 0xc6}},
    {PMCI_LION_COVE, PMCI_DARKMONT, 6, {0xcc, 0xd5, 0xe5}}, /* Panther and Wildcat Lake */
    {PMCI_COYOTE_COVE, PMCI_ARCTIC_WOLF, 18, {0x01, 0x03}}, /* Nova Lake */
    {PMCI_GRACEMONT, 0, 6, {0xbe}},
    {PMCI_CRESTMONT, 0, 6, {0xaf, 0xb6}}, /* Sierra Forest and Grand Ridge */
    {PMCI_DARKMONT, 0, 6, {0xdd}},        /* Clearwater Forest */
};

/* The first row that fits counts. */
static const struct {
    unsigned core;
    unsigned char family, first_model, last_model;
} pmci_amd_models[] = {
    {PMCI_ZEN2, 0x17, 0x30, 0xff}, {PMCI_ZEN3, 0x19, 0x00, 0x0f}, {PMCI_ZEN3, 0x19, 0x20, 0x2f},
    {PMCI_ZEN3, 0x19, 0x40, 0x5f}, {PMCI_ZEN4, 0x19, 0x00, 0xff}, {PMCI_ZEN5, 0x1a, 0x00, 0x2f},
    {PMCI_ZEN5, 0x1a, 0x40, 0x4f}, {PMCI_ZEN5, 0x1a, 0x60, 0x7f}, {PMCI_ZEN6, 0x1a, 0x00, 0xff},
};

struct pmci_table_row {
    unsigned cores;
    unsigned char role;
    unsigned char matches; /* as PMCI_MATCHES_ACCESSES */
    uint64_t config;
    const char *alias; /* on Arm, an entry that sysfs has if the core implements the event */
    const char *meaning;
};

#define PMCI_X86(cores, role, config, matches, meaning)                    \
    {                                                                      \
        cores, PMCI_SIM_##role, matches, config, NULL, PMCI_MEANS(meaning) \
    }
#define PMCI_ON_ARM(role, config, matches, alias, meaning)          \
    {                                                               \
        PMCI_ARM, role, matches, config, alias, PMCI_MEANS(meaning) \
    }

/* The second byte of a unit mask, on Intel's newer cores. */
#define PMCI_UMASK2(bits) ((uint64_t)(bits) << 40)

#define PMCI_LOADS_MISSED(level) "retired loads that missed " level "; no stores or prefetches"
#define PMCI_WITH_PREFETCH ", for data, code and prefetches"
#define PMCI_AMD_L2 ", for data and code, but not for L2's own prefetches"
#define PMCI_AMD_L3 ", as AMD's L3 cannot be counted by thread; no prefetches"

/* The first row that fits counts. A row for one of perf's generic names only gives its meaning,
 * unless pmci_generic_fails(). */
/* clang-format off */
static const struct pmci_table_row pmci_event_table[] = {
    PMCI_X86(PMCI_KNOWN_INTEL, LOADS, 0x81d0, 0, "loads retired"),
    PMCI_X86(PMCI_KNOWN_INTEL, STORES, 0x82d0, 0, "stores retired"),
    PMCI_X86(PMCI_KNOWN_INTEL, L1D_ACCESSES, 0x81d0, 0, "loads retired; no stores or prefetches"),
    PMCI_X86(PMCI_LION_COVE | PMCI_COYOTE_COVE, L1D_MISSES, 0x0451, 0, "lines brought into L1D (not L0), prefetches too"),
    PMCI_X86(PMCI_P_CORES, L1D_MISSES, 0x0151, 0, "lines brought into L1D, prefetches too"),
    PMCI_X86(PMCI_GRACEMONT, L1D_MISSES, 0x08d1, 1, PMCI_LOADS_MISSED("L1D")),
    PMCI_X86(PMCI_ARCTIC_WOLF, L1D_MISSES, 0x02d1, 1, PMCI_LOADS_MISSED("L1D")),
    PMCI_X86(PMCI_E_CORES, L1D_MISSES, 0x40d1, 1, PMCI_LOADS_MISSED("L1D")),
    PMCI_X86(PMCI_ICE_LAKE_SERVER, L2_ACCESSES, 0xe124, 0, "demand data reads from L2; no stores, code or L2 prefetches"),
    PMCI_X86(PMCI_ICE_LAKE_SERVER, L2_MISSES, 0x2124, 1, "demand data reads that miss L2; no stores, code or L2 prefetches"),
    PMCI_X86(PMCI_P_CORES, L2_ACCESSES, 0xff24, 0, "requests to L2" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_P_CORES, L2_MISSES, 0x3f24, 1, "requests that miss L2" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_GRACEMONT, L2_ACCESSES, 0x0024, 0, "requests to L2" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_CRESTMONT, L2_ACCESSES, 0x0324, 0, "requests that hit or miss L2" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_SKYMONT, L2_ACCESSES, 0x0724, 0, "requests to L2" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_DARKMONT, L2_ACCESSES, 0xff24 | PMCI_UMASK2(1), 0, "requests to L2" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_DARKMONT, L2_MISSES, 0x7f24 | PMCI_UMASK2(1), 1, "requests that miss L2" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_ARCTIC_WOLF, L2_ACCESSES, 0x02d1, 0, PMCI_LOADS_MISSED("L1D")),
    PMCI_X86(PMCI_ARCTIC_WOLF, L2_MISSES, 0x40d1, 1, PMCI_LOADS_MISSED("L2")),
    PMCI_X86(PMCI_E_CORES, L2_MISSES, 0x0124, 1, "requests that miss L2" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_P_CORES, LLC_ACCESSES, 0x4f2e, 0, "requests to L3" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_P_CORES, LLC_MISSES, 0x412e, 1, "requests that miss L3" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_E_CORES, LLC_ACCESSES, 0x4f2e, 0, "requests to L3 (L2 on a core with none)" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_E_CORES, LLC_MISSES, 0x412e, 1, "requests that miss L3 (L2 on a core with none)" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_OTHER_INTEL, LLC_ACCESSES, 0x4f2e, 0, "on Intel, requests to the last level" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_OTHER_INTEL, LLC_MISSES, 0x412e, 1, "on Intel, misses of the last level" PMCI_WITH_PREFETCH),
    PMCI_X86(PMCI_LAKES, DTLB_MISSES, 0x0e08, 0, "page walks completed for loads"),
    PMCI_X86(PMCI_P_CORES, DTLB_MISSES, 0x0e12, 0, "page walks completed for loads"),
    {PMCI_ANY_INTEL, PMCI_CACHE_REFERENCES, 0, 0, NULL, "on Intel, requests to the last level" PMCI_WITH_PREFETCH},
    {PMCI_ANY_INTEL, PMCI_CACHE_MISSES, 1, 0, NULL, "on Intel, misses of the last level" PMCI_WITH_PREFETCH},

    PMCI_X86(PMCI_ZEN, LOADS, 0x0529, 0, "loads dispatched, speculative ones too"),
    PMCI_X86(PMCI_ZEN, STORES, 0x0629, 0, "stores dispatched, speculative ones too"),
    PMCI_X86(PMCI_ZEN, L1D_ACCESSES, 0x0729, 0, "loads and stores dispatched, speculative ones too"),
    PMCI_X86(PMCI_ZEN2, L1D_MISSES, 0x5b43, 1, "lines brought into L1D on demand; no prefetches"),
    PMCI_X86(PMCI_ZEN3, L1D_MISSES, 0x5f43, 1, "lines brought into L1D on demand; no prefetches"),
    PMCI_X86(PMCI_ZEN6, L1D_MISSES, 0xdf43, 1, "lines brought into L1D on demand; no prefetches"),
    PMCI_X86(PMCI_ZEN, L1D_MISSES, 0xff43, 1, "lines brought into L1D on demand; no prefetches"),
    PMCI_X86(PMCI_ZEN, L1I_MISSES, 0x1060, 0, "lines that L1I reads from L2"),
    PMCI_X86(PMCI_ZEN5 | PMCI_ZEN6, L2_ACCESSES, 0xf160, 0, "requests to L2" PMCI_AMD_L2),
    PMCI_X86(PMCI_ZEN, L2_ACCESSES, 0xf960, 0, "requests to L2" PMCI_AMD_L2),
    PMCI_X86(PMCI_ZEN, L2_MISSES, 0x0964, 1, "requests that miss L2" PMCI_AMD_L2),
    PMCI_X86(PMCI_ZEN2, LLC_ACCESSES, 0x5a43, 0, "demand L1D fills from beyond L2" PMCI_AMD_L3),
    PMCI_X86(PMCI_ZEN, LLC_ACCESSES, 0x5e43, 0, "demand L1D fills from beyond L2" PMCI_AMD_L3),
    PMCI_X86(PMCI_ZEN, LLC_MISSES, 0x4843, 1, "demand L1D fills from DRAM or I/O" PMCI_AMD_L3),
    PMCI_X86(PMCI_ZEN, DTLB_MISSES, 0xf045, 0, "data accesses that miss both levels of the TLB"),
    {PMCI_ZEN, PMCI_CACHE_REFERENCES, 0, 0, NULL, "on AMD, requests to L2, prefetches too"},
    {PMCI_ZEN, PMCI_CACHE_MISSES, 0, 0, NULL, "on AMD, misses of L2 and not of L3; no L2 prefetches"},

    PMCI_ON_ARM(PMCI_SIM_INSTRUCTIONS, 0x08, 0, "inst_retired", "instructions retired"),
    PMCI_ON_ARM(PMCI_CYCLES, 0x11, 0, "cpu_cycles", "core cycles, at the current frequency"),
    PMCI_ON_ARM(PMCI_SIM_BRANCHES, 0x21, 0, "br_retired", "branches retired"),
    PMCI_ON_ARM(PMCI_SIM_BRANCH_MISSES, 0x10, 0, "br_mis_pred", "branches mispredicted, speculative ones too"),
    PMCI_ON_ARM(PMCI_SIM_LOADS, 0x06, 0, "ld_retired", "loads retired"),
    PMCI_ON_ARM(PMCI_SIM_STORES, 0x07, 0, "st_retired", "stores retired"),
    /* sysfs never lists these two. In Arm's tables, each core with one of these others has them. */
    PMCI_ON_ARM(PMCI_SIM_LOADS, 0x70, 0, "br_retired", "loads executed, speculative ones too"),
    PMCI_ON_ARM(PMCI_SIM_LOADS, 0x70, 0, "inst_spec", "loads executed, speculative ones too"),
    PMCI_ON_ARM(PMCI_SIM_STORES, 0x71, 0, "br_retired", "stores executed, speculative ones too"),
    PMCI_ON_ARM(PMCI_SIM_STORES, 0x71, 0, "inst_spec", "stores executed, speculative ones too"),
    PMCI_ON_ARM(PMCI_SIM_L1D_ACCESSES, 0x04, 0, "l1d_cache", "loads and stores that reach L1D, speculative ones too"),
    PMCI_ON_ARM(PMCI_SIM_L1D_MISSES, 0x03, 1, "l1d_cache_refill", "lines brought into L1D; Neoverse leaves out prefetches"),
    PMCI_ON_ARM(PMCI_SIM_L1I_ACCESSES, 0x14, 0, "l1i_cache", "fetches from L1I"),
    PMCI_ON_ARM(PMCI_SIM_L1I_MISSES, 0x01, 1, "l1i_cache_refill", "lines brought into L1I"),
    PMCI_ON_ARM(PMCI_SIM_L2_ACCESSES, 0x16, 0, "l2d_cache", "requests to L2, for data, code, page walks and L1's write-backs"),
    PMCI_ON_ARM(PMCI_SIM_L2_MISSES, 0x17, 1, "l2d_cache_refill", "lines brought into L2, for data, code and page walks; prefetches vary by core"),
    PMCI_ON_ARM(PMCI_SIM_LLC_ACCESSES, 0x36, 0, "ll_cache_rd", "reads from the last level, which is the system cache only if firmware says so"),
    PMCI_ON_ARM(PMCI_SIM_LLC_MISSES, 0x37, 1, "ll_cache_miss_rd", "reads that miss the last level, which is the system cache only if firmware says so"),
    PMCI_ON_ARM(PMCI_SIM_LLC_ACCESSES, 0x2b, 0, "l3d_cache", "requests to the cluster's L3"),
    PMCI_ON_ARM(PMCI_SIM_LLC_MISSES, 0x2a, 1, "l3d_cache_refill", "lines brought into the cluster's L3"),
    PMCI_ON_ARM(PMCI_SIM_DTLB_MISSES, 0x34, 0, "dtlb_walk", "data accesses that start a page walk"),
    PMCI_ON_ARM(PMCI_CACHE_REFERENCES, 0x04, 0, "l1d_cache", "on Arm, accesses to L1D"),
    PMCI_ON_ARM(PMCI_CACHE_MISSES, 0x03, 1, "l1d_cache_refill", "on Arm, misses of L1D and not of the last level"),
};
/* clang-format on */

static unsigned pmci_intel_core(const struct pmci_cores *cores, const char *pmu)
{
    for (size_t i = 0; i < PMCI_LENGTH(pmci_intel_models); i++) {
        unsigned atom = pmci_intel_models[i].atom;

        if (cores->family != pmci_intel_models[i].family || cores->model == 0 ||
            cores->model > 0xff ||
            !memchr(pmci_intel_models[i].models, (int)cores->model,
                    sizeof pmci_intel_models[i].models))
            continue;
        if (strcmp(pmu, "cpu_lowpower") == 0)
            return PMCI_CRESTMONT;
        return atom && strcmp(pmu, "cpu_atom") == 0 ? atom : pmci_intel_models[i].core;
    }
    return cores->family == 15 ? 0 : (unsigned)PMCI_OTHER_INTEL; /* Pentium 4 has other codes */
}

static unsigned pmci_amd_core(const struct pmci_cores *cores)
{
    for (size_t i = 0; i < PMCI_LENGTH(pmci_amd_models); i++) {
        if (cores->family == pmci_amd_models[i].family &&
            cores->model >= pmci_amd_models[i].first_model &&
            cores->model <= pmci_amd_models[i].last_model)
            return pmci_amd_models[i].core;
    }
    return PMCI_OTHER_AMD;
}

/* 0 if nothing is known of it. */
static unsigned pmci_core_of(const struct pmci_cores *cores, unsigned kind)
{
    const char *pmu = cores->kinds[kind].name;

    if (cores->vendor == PMCI_INTEL)
        return pmci_intel_core(cores, pmu);
    if (cores->vendor == PMCI_AMD)
        return pmci_amd_core(cores);
    return pmci_after_name(pmu, "armv8") || pmci_after_name(pmu, "armv9") ? (unsigned)PMCI_ARM : 0;
}

static const struct pmci_table_row *pmci_table_find(const struct pmci_cores *cores, unsigned kind,
                                                    unsigned role)
{
    unsigned core = pmci_core_of(cores, kind);

    for (size_t i = 0; i < PMCI_LENGTH(pmci_event_table); i++) {
        const struct pmci_table_row *row = &pmci_event_table[i];
        char terms[8];

        if (row->cores & core && row->role == role &&
            (!row->alias ||
             pmci_pmu_read(cores->kinds[kind].name, "events", row->alias, terms, sizeof terms)))
            return row;
    }
    return NULL;
}

/* Where the kernel's generic event is known to count something else than the name says: its last
 * level is L2 on old AMD CPUs, and its loads include stores on AMD and Arm. */
static int pmci_generic_misleads(const struct pmci_cores *cores, unsigned kind, unsigned role)
{
    if (role == PMCI_SIM_LOADS || role == PMCI_SIM_STORES)
        return cores->vendor == PMCI_AMD || pmci_core_of(cores, kind) == PMCI_ARM;
    return cores->vendor == PMCI_AMD &&
           (role == PMCI_SIM_LLC_ACCESSES || role == PMCI_SIM_LLC_MISSES);
}

/* On Arm, older kernels cannot bind a generic code to one kind of core, and take `branches` for an
 * event that the larger cores lack. Where the generic code works it stays, as baselines have it. */
static int pmci_generic_fails(const struct pmci_name *name, const struct pmci_cores *cores)
{
    return cores->count > 1 ||
           (name->role == PMCI_SIM_BRANCHES && pmci_try_generic(name->config) == -ENOENT);
}

/* The code of a hardware name on one kind of core. Returns whether it matches its accesses. */
static int pmci_name_encode(const struct pmci_name *name, const struct pmci_cores *cores,
                            unsigned kind, struct pmci_code *code)
{
    const struct pmci_table_row *row = pmci_table_find(cores, kind, name->role);
    int is_mixed = cores->count > 1;
    int is_portable = name->role != PMCI_NO_ROLE && name->type != PMCI_TYPE_HARDWARE;

    code->meaning = row ? row->meaning : name->meaning;
    code->type = name->type;
    code->config[0] = name->config;
    if (name->type == PMCI_TYPE_RAW ||
        (row && (is_portable || (row->alias && pmci_generic_fails(name, cores))))) {
        code->type = is_mixed ? cores->kinds[kind].type : (uint32_t)PMCI_TYPE_RAW;
        code->config[0] = row ? row->config : 0;
    } else if (pmci_generic_misleads(cores, kind, name->role)) {
        code->type = PMCI_TYPE_NONE;
    } else if (is_mixed) {
        code->config[0] |= (uint64_t)cores->kinds[kind].type << 32;
    }
    if (row)
        return row->matches;
    return name->role == PMCI_SIM_BRANCH_MISSES || name->role == PMCI_SIM_LLC_MISSES;
}

#endif
