/* The vendors' names through libpfm, and the table of CPUs against libpfm's codes for every model
 * that both know. A libpfm has only the models of its own architecture. */
#include "events.h"

#include <ctype.h>
#include <perfmon/pfmlib.h>

TestSuite(vendor, .init = mock_machine, .fini = leave_scratch_folder);

/* libpfm reads the variable once, so each test has one model. */
static void force_model(const char *name)
{
    setenv("LIBPFM_FORCE_PMU", name, 1);
    pfm_initialize();
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};

        if (pfm_get_pmu_info((pfm_pmu_t)id, &pmu) == PFM_SUCCESS && pmu.is_present &&
            strcmp(pmu.name, name) == 0)
            return;
    }
    cr_skip_test("this libpfm has no %s", name);
}

static uint64_t config_of(const char *name)
{
    open_set(name);
    return attr_at(0)->config;
}

static void expect_same(const char *portable, const char *vendors)
{
    uint64_t ours = config_of(portable);

    cr_expect_eq(ours, config_of(vendors), "%s is %#" PRIx64 ", but %s is %#" PRIx64, portable,
                 ours, vendors, config_of(vendors));
}

/* Where libpfm does not list the sum, ours must at least hold its demand requests. */
static void expect_holds(const char *portable, const char *vendors)
{
    uint64_t ours = config_of(portable);
    uint64_t part = config_of(vendors);

    cr_expect((ours & 0xff) == (part & 0xff) && (ours & part) == part, "%s", portable);
}

static void check_intel(const char *name, unsigned model)
{
    bool counts_uops = name[0] == 'h' || name[0] == 'b';
    const char *loads = counts_uops ? "MEM_UOPS_RETIRED:ALL_LOADS" : "MEM_INST_RETIRED:ALL_LOADS";

    force_model(name);
    mock_x86(INTEL, 6, model);
    expect_same("loads", loads);
    expect_same("stores",
                counts_uops ? "MEM_UOPS_RETIRED:ALL_STORES" : "MEM_INST_RETIRED:ALL_STORES");
    expect_same("l1d-accesses", loads);
    expect_same("l1d-misses", "L1D:REPLACEMENT");
    expect_same("llc-misses", "LONGEST_LAT_CACHE:MISS");
    expect_same("llc-accesses",
                name[0] == 'i' ? "LONGEST_LAT_CACHE:REFERENCES" : "LONGEST_LAT_CACHE:REFERENCE");
    expect_same("dtlb-misses", "DTLB_LOAD_MISSES:WALK_COMPLETED");
    if (model == 0x6a) {
        expect_same("l2-accesses", "L2_RQSTS:ALL_DEMAND_DATA_RD");
        expect_same("l2-misses", "L2_RQSTS:DEMAND_DATA_RD_MISS");
    } else if (counts_uops || model == 0x5e || model == 0x55) {
        expect_same("l2-accesses", "L2_RQSTS:REFERENCES");
        expect_same("l2-misses", "L2_RQSTS:MISS");
    } else {
        expect_holds("l2-accesses", "L2_RQSTS:ALL_DEMAND_REFERENCES");
        expect_holds("l2-misses", "L2_RQSTS:ALL_DEMAND_MISS");
    }
}

#define INTEL_TEST(name, model)    \
    Test(vendor, agrees_on_##name) \
    {                              \
        check_intel(#name, model); \
    }

INTEL_TEST(hsw, 0x3c)
INTEL_TEST(hsw_ep, 0x3f)
INTEL_TEST(bdw, 0x3d)
INTEL_TEST(bdw_ep, 0x4f)
INTEL_TEST(skl, 0x5e)
INTEL_TEST(skx, 0x55)
INTEL_TEST(clx, 0x55)
INTEL_TEST(icl, 0x7e)
INTEL_TEST(icx, 0x6a)
INTEL_TEST(spr, 0x8f)

/* `sources` are the unit masks of the demand fills: L2, caches beyond it, DRAM, and any others. */
static void check_zen(const char *fills, const char *const sources[4])
{
    char name[256];

    expect_same("loads", "LS_DISPATCH:LD_DISPATCH:LD_ST_DISPATCH");
    expect_same("stores", "LS_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH");
    expect_same("l1d-accesses", "LS_DISPATCH:LD_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH");
    expect_same("l1i-misses", "REQUESTS_TO_L2_GROUP1:CACHEABLE_IC_READ");
    expect_same("l2-misses", "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C:IC_FILL_MISS");
    expect_holds("l2-accesses", "REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:LS_RD_BLK_C_S:"
                                "CACHEABLE_IC_READ:CHANGE_TO_X");
    expect_same("dtlb-misses", "L1_DTLB_MISS:TLB_RELOAD_1G_L2_MISS:TLB_RELOAD_2M_L2_MISS:"
                               "TLB_RELOAD_COALESCED_PAGE_MISS:TLB_RELOAD_4K_L2_MISS");
    snprintf(name, sizeof name, "%s:%s", fills, sources[2]);
    expect_same("llc-misses", name);
    snprintf(name, sizeof name, "%s:%s:%s", fills, sources[1], sources[2]);
    expect_same("llc-accesses", name);
    snprintf(name, sizeof name, "%s:%s:%s:%s", fills, sources[0], sources[1], sources[2]);
    (sources[3] ? expect_holds : expect_same)("l1d-misses", name);
}

Test(vendor, agrees_on_zen2)
{
    force_model("amd64_fam17h_zen2");
    mock_x86(AMD, 0x17, 0x31);
    check_zen("DATA_CACHE_REFILLS_FROM_SYSTEM",
              (const char *[4]){"MABRESP_LCL_L2", "LS_MABRESP_LCL_CACHE:LS_MABRESP_RMT_CACHE",
                                "LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_DRAM"});
}

Test(vendor, agrees_on_zen3)
{
    force_model("amd64_fam19h_zen3");
    mock_x86(AMD, 0x19, 0x01);
    check_zen("DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM",
              (const char *[4]){"LCL_L2", "INT_CACHE:EXT_CACHE_LCL:EXT_CACHE_RMT",
                                "MEM_IO_LCL:MEM_IO_RMT"});
}

Test(vendor, agrees_on_zen4)
{
    force_model("amd64_fam19h_zen4");
    mock_x86(AMD, 0x19, 0x11);
    check_zen("DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM",
              (const char *[4]){"LCL_L2", "LOCAL_CCX:NEAR_CACHE_NEAR_FAR:FAR_CACHE_NEAR_FAR",
                                "DRAM_IO_NEAR:DRAM_IO_FAR", "ALT_MEM_NEAR_FAR"});
}

/* Arm's names in sysfs are also its names in libpfm. Each is compared if that model has it. */
static void check_arm(const char *model)
{
    static const char *const names[][2] = {
        {"loads", "ld_retired"},         {"stores", "st_retired"},
        {"l1d-accesses", "l1d_cache"},   {"l1d-misses", "l1d_cache_refill"},
        {"l1i-accesses", "l1i_cache"},   {"l1i-misses", "l1i_cache_refill"},
        {"l2-accesses", "l2d_cache"},    {"l2-misses", "l2d_cache_refill"},
        {"llc-accesses", "l3d_cache"},   {"llc-misses", "l3d_cache_refill"},
        {"llc-accesses", "ll_cache_rd"}, {"llc-misses", "ll_cache_miss_rd"},
        {"dtlb-misses", "dtlb_walk"},
    };
    int compared = 0;

    force_model(model);
    fake_pmu("armv8_pmuv3", 8, "0");
    for (size_t i = 0; i < LENGTH(names); i++) {
        char text[64];

        snprintf(text, sizeof text, "%s::%s", model, names[i][1]);
        if (pfm_find_event(text) < 0)
            continue;
        compared++;
        snprintf(text, sizeof text, "events/%s", names[i][1]);
        fake_pmu_file("armv8_pmuv3", text, "event=0");
        snprintf(text, sizeof text, "%s::%s", model, names[i][1]);
        expect_same(names[i][0], text);
    }
    cr_expect_geq(compared, 3);
}

#define ARM_TEST(name)             \
    Test(vendor, agrees_on_##name) \
    {                              \
        check_arm(#name);          \
    }

ARM_TEST(arm_ac53)
ARM_TEST(arm_ac57)
ARM_TEST(arm_n1)
ARM_TEST(arm_n2)
ARM_TEST(arm_v1)
ARM_TEST(arm_v2)
ARM_TEST(arm_a64fx)
ARM_TEST(arm_thunderx2)
ARM_TEST(arm_xgene)
ARM_TEST(arm_kunpeng)

/* Whatever libpfm lists under perf:: had libpfm's code before pmc knew the spelling. */
Test(vendor, perfs_names_have_the_codes_that_libpfm_gives_them)
{
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    int compared = 0;

    pfm_initialize();
    cr_assert_eq(pfm_get_pmu_info(PFM_PMU_PERF_EVENT, &pmu), PFM_SUCCESS);
    for (int index = pmu.first_event; index >= 0; index = pfm_get_event_next(index)) {
        pfm_event_info_t event = {.size = sizeof event};
        struct pmci_code ours;
        char name[128];

        pfm_get_event_info(index, PFM_OS_NONE, &event);
        if (event.nattrs > 0 &&
            (strncmp(event.name, "PERF_COUNT_HW_CACHE_", 20) == 0 || islower(event.name[0])))
            continue; /* these need unit masks, or are tracepoints */
        snprintf(name, sizeof name, "perf::%s", event.name);
        pmc_counters_close(&set);
        pmc_counters_open(&set, name, 0);
        ours = set.events[0].codes[0];
        cr_expect_neq(set.events[0].error, -EINVAL, "%s", name);
        snprintf(name, sizeof name, "perf::%s:u=1:k=1", event.name); /* only libpfm takes these */
        pmc_counters_close(&set);
        pmc_counters_open(&set, name, 0);
        cr_expect(ours.type == set.events[0].codes[0].type &&
                      ours.config[0] == set.events[0].codes[0].config[0],
                  "%s", name);
        compared++;
    }
    cr_expect_gt(compared, 60);
}

Test(vendor, names_work_in_perfs_spelling_and_libpfms)
{
    force_model("skl");
    mock_x86(INTEL, 6, 0x5e);
    expect_equal(config_of("mem_load_retired.l3_miss"), 0x20d1);
    cr_expect(attr_at(0)->exclude_kernel && !attr_at(0)->exclude_user);
    expect_equal(config_of("L2_RQSTS:MISS:k"), 0x3f24);
    cr_expect(!attr_at(0)->exclude_kernel && attr_at(0)->exclude_user);
    expect_equal(config_of("L2_RQSTS:MISS:c=1:e"), 0x1043f24);
    expect_refusal("L2_RQSTS:MIS", EINVAL, "shows its unit masks");
    expect_equal(config_of("mem-load-retired.l3-miss :I"), 0x20d1);
    cr_expect(attr_at(0)->exclude_idle);
    expect_equal(config_of("{L2_RQSTS:MISS}:e"), 0x3f24);
    expect_refusal("mem_lod_retired.l3_miss", EINVAL, "did you mean MEM_LOAD_RETIRED?");
    expect_refusal("l2-mises", EINVAL, "did you mean l2-misses?");
    expect_equal(config_of("cpu/mem_load_retired.l3_miss,cmask=1/"), 0x10020d1);
    expect_refusal("inst_retired.any", EINVAL, "nearest is instructions");
    fake_hybrid(0x97);
    expect_refusal("cpu_atom/mem_load_retired.l3_miss/", EINVAL, "another kind of core");
}

static void expect_only_code(const char *name, uint32_t type, uint64_t config)
{
    open_set(name);
    expect_code(0, type, config);
    expect_equal(attr_at(1)->type, UINT32_MAX);
}

/* An old libpfm finds only the architectural events on these CPUs. */
Test(vendor, intels_memory_events_work_on_cpus_that_libpfm_lacks)
{
    force_model("ix86arch");
    fake_hybrid(0x97);
    expect_only_code("mem_load_retired.l3_miss", P_CORE, 0x20d1);
    expect_only_code("cpu_core/mem_load_retired.l3_miss/", P_CORE, 0x20d1);
    expect_only_code("MEM_LOAD_RETIRED:L2_MISS:k", P_CORE, 0x10d1);
    cr_expect(!attr_at(0)->exclude_kernel && attr_at(0)->exclude_user);
    expect_only_code("mem_load_uops_retired.l2_miss", E_CORE, 0x10d1);
    expect_refusal("cpu_atom/mem_load_retired.l3_miss/", EINVAL, "no term or event");
    expect_refusal("longest_lat_cache.miss", EINVAL, "nearest is llc-misses");
    expect_refusal("BR_MISP_RETIRED:ALL_BRANCHES", EINVAL, "nearest is branch-misses");
    expect_refusal("uops_issued.any", EINVAL, "needs its raw code");
    fake_hybrid(0xaa);
    expect_only_code("mem_load_uops_retired.l2_miss", E_CORE, 0x80d1);
    fake_cpu(INTEL, 18, 0x01);
    expect_refusal("mem_load_retired.l3_miss", EINVAL, "no event has this name");
}
