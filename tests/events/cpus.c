/* The portable names on each mocked CPU, and the ratios that they allow. */
#include "events.h"

TestSuite(cpus, .init = mock_machine, .fini = leave_scratch_folder);

Test(cpus, l2_and_llc_misses_have_each_cpus_own_code)
{
    static const struct {
        unsigned vendor, family, model;
        uint64_t l2, llc;
    } cases[] = {
        {INTEL, 6, 0x5e, 0x3f24, 0x412e},  {INTEL, 6, 0x55, 0x3f24, 0x412e},
        {INTEL, 6, 0x8c, 0x3f24, 0x412e},  {INTEL, 6, 0x6a, 0x2124, 0x412e},
        {INTEL, 6, 0x8f, 0x3f24, 0x412e},  {INTEL, 6, 0xad, 0x3f24, 0x412e},
        {INTEL, 6, 0xbe, 0x0124, 0x412e},  {INTEL, 6, 0xaf, 0x0124, 0x412e},
        {AMD, 0x17, 0x31, 0x0964, 0x4843}, {AMD, 0x19, 0x21, 0x0964, 0x4843},
        {AMD, 0x19, 0x61, 0x0964, 0x4843}, {AMD, 0x1a, 0x44, 0x0964, 0x4843},
        {INTEL, 6, 0x3c, 0x3f24, 0x412e},  {INTEL, 6, 0x3f, 0x3f24, 0x412e},
        {INTEL, 6, 0x3d, 0x3f24, 0x412e},  {INTEL, 6, 0x4f, 0x3f24, 0x412e},
        {INTEL, 6, 0xb6, 0x0124, 0x412e},  {INTEL, 6, 0xdd, 0x10000007f24, 0x412e},
        {AMD, 0x1a, 0x50, 0x0964, 0x4843},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        mock_x86(cases[i].vendor, cases[i].family, cases[i].model);
        open_set("l2-misses,llc-misses");
        expect_code(0, PERF_TYPE_RAW, cases[i].l2);
        expect_code(1, PERF_TYPE_RAW, cases[i].llc);
    }
    open_set("l2-accesses");
    expect_code(0, PERF_TYPE_RAW, 0xf160);
    open_set("l1d-misses");
    expect_code(0, PERF_TYPE_RAW, 0xdf43);
    mock_x86(AMD, 0x1a, 0x44);
    open_set("l2-accesses,l1d-misses");
    expect_code(0, PERF_TYPE_RAW, 0xf160);
    expect_code(1, PERF_TYPE_RAW, 0xff43);
}

Test(cpus, each_kind_of_core_has_its_own_code)
{
    static const uint64_t cases[][3] = {
        {0x97, 0x0151, 0x08d1}, {0xaa, 0x0151, 0x40d1}, {0xbd, 0x0451, 0x40d1}};

    for (size_t i = 0; i < LENGTH(cases); i++) {
        fake_hybrid((unsigned)cases[i][0]);
        open_set("l1d-misses,l2-misses,cycles");
        expect_code(0, P_CORE, cases[i][1]);
        expect_code(1, E_CORE, cases[i][2]);
        expect_code(2, P_CORE, 0x3f24);
        expect_code(3, E_CORE, 0x0124);
        expect_code(4, PERF_TYPE_HARDWARE, (uint64_t)P_CORE << 32);
        expect_code(5, PERF_TYPE_HARDWARE, (uint64_t)E_CORE << 32);
    }
    fake_hybrid(0xc5);
    fake_pmu("cpu_lowpower", 11, "16-17");
    open_set("l2-accesses");
    expect_code(0, P_CORE, 0xff24);
    expect_code(1, E_CORE, 0x0724);
    expect_code(2, 11, 0x0324);
}

Test(cpus, the_newest_e_cores_have_codes_unlike_the_older)
{
    static const struct {
        unsigned family, model;
        uint64_t l1d, l2_accesses, l2;
    } cases[] = {{6, 0xcc, 0x40d1, 0x1000000ff24, 0x10000007f24},
                 {6, 0xd5, 0x40d1, 0x1000000ff24, 0x10000007f24},
                 {18, 0x01, 0x02d1, 0x02d1, 0x40d1},
                 {18, 0x03, 0x02d1, 0x02d1, 0x40d1}};

    for (size_t i = 0; i < LENGTH(cases); i++) {
        fake_hybrid(cases[i].model);
        fake_cpu(INTEL, cases[i].family, cases[i].model);
        open_set("l1d-misses,l2-accesses,l2-misses");
        expect_code(0, P_CORE, 0x0451);
        expect_code(1, E_CORE, cases[i].l1d);
        expect_code(2, P_CORE, 0xff24);
        expect_code(3, E_CORE, cases[i].l2_accesses);
        expect_code(4, P_CORE, 0x3f24);
        expect_code(5, E_CORE, cases[i].l2);
    }
}

Test(cpus, an_unknown_intel_core_has_the_architectural_llc_events)
{
    static const unsigned intels[][2] = {{6, 0x3a}, {6, 0x01}, {19, 0x01}, {18, 0x55}};

    for (size_t i = 0; i < LENGTH(intels); i++) {
        mock_x86(INTEL, intels[i][0], intels[i][1]);
        expect_refusal("l2-misses", ENOENT, "does not guess");
        open_set("llc-accesses,llc-misses");
        expect_code(0, PERF_TYPE_RAW, 0x4f2e);
        expect_code(1, PERF_TYPE_RAW, 0x412e);
    }
}

Test(cpus, arm_has_what_its_pmu_lists)
{
    fake_pmu("armv8_cortex_a55", 8, "0-3");
    fake_pmu_file("armv8_cortex_a55", "events/l2d_cache_refill", "event=0x0017");
    fake_pmu_file("armv8_cortex_a55", "events/l3d_cache_refill", "event=0x002a");
    open_set("l2-misses,llc-misses");
    expect_code(0, PERF_TYPE_RAW, 0x17);
    expect_code(1, PERF_TYPE_RAW, 0x2a);
    expect_refusal("l2-accesses", ENOENT, "does not guess");
    expect_refusal("loads", ENOENT, "does not guess");

    fake_pmu("armv8_cortex_a76", 9, "4-7");
    fake_pmu_file("armv8_cortex_a76", "events/ll_cache_miss_rd", "event=0x0037");
    fake_pmu_file("armv8_cortex_a76", "events/cpu_cycles", "event=0x0011");
    fake_pmu_file("armv8_cortex_a55", "events/cpu_cycles", "event=0x0011");
    open_set("llc-misses,cycles");
    expect_code(0, 8, 0x2a);
    expect_code(1, 9, 0x37);
    expect_code(2, 8, 0x11);
    expect_code(3, 9, 0x11);
}

static int lacks_generic_branches(const struct perf_event_attr *attr,
                                  const struct perf_event_attr *leader)
{
    (void)leader;
    return attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS
               ? ENOENT
               : 0;
}

Test(cpus, arm_has_branches_where_the_kernel_has_no_code_for_them)
{
    fake_pmu("armv8_pmuv3_0", 8, "0-3");
    fake.refusal = lacks_generic_branches;
    expect_refusal("branches", ENOENT, "does not have this event");
    fake_pmu_file("armv8_pmuv3_0", "events/br_retired", "event=0x0021");
    open_set("branches");
    expect_code(0, PERF_TYPE_RAW, 0x21);
    fake.refusal = NULL;
    open_set("branches");
    expect_code(0, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
}

Test(cpus, arm_counts_speculative_loads_and_stores_where_it_has_no_retired_ones)
{
    fake_pmu("armv8_cortex_a55", 8, "0-3");
    fake_pmu_file("armv8_cortex_a55", "events/br_retired", "event=0x0021");
    fake_pmu_file("armv8_cortex_a55", "events/ld_retired", "event=0x0006");
    fake_pmu_file("armv8_cortex_a55", "events/st_retired", "event=0x0007");
    fake_pmu("armv8_cortex_a76", 9, "4-5");
    fake_pmu_file("armv8_cortex_a76", "events/br_retired", "event=0x0021");
    fake_pmu("armv8_cortex_a72", 10, "6-7");
    fake_pmu_file("armv8_cortex_a72", "events/inst_spec", "event=0x001b");
    open_set("loads,stores");
    for (int kind = 0; kind < 3; kind++) {
        expect_code(kind, 8 + (uint32_t)kind, kind ? 0x70 : 0x06);
        expect_code(3 + kind, 8 + (uint32_t)kind, kind ? 0x71 : 0x07);
    }
    expect_contains(set.events[0].codes[1].meaning, "speculative");
    expect_contains(set.events[1].codes[2].meaning, "speculative");
}

Test(cpus, an_unknown_one_gets_what_the_kernel_offers_and_no_guess)
{
    static const unsigned amds[][2] = {{0x17, 0x01}, {0x1b, 0x00}, {0x10, 0x04}};

    mock_x86(INTEL, 15, 0x04);
    expect_refusal("l2-misses", ENOENT, "does not guess");
    open_set("cycles,llc-misses");
    expect_code(1, PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL | 1 << 16);
    for (size_t i = 0; i < LENGTH(amds); i++) {
        mock_x86(AMD, amds[i][0], amds[i][1]);
        expect_refusal("l2-misses", ENOENT, "does not guess");
        expect_refusal("llc-misses", ENOENT, "does not guess");
        open_set("cycles");
    }
    fake.open_error = ENOENT;
    expect_refusal("l2-misses", ENOENT, "no PMU");
    fake.open_error = EPERM;
    expect_refusal("l2-misses", ENOENT, "containers");
}

static bool advises_the_simulator(const char *event, const char *reason)
{
    expect_refusal(event, ENOENT, reason);
    return strstr(pmc_counters_error(&set), "sim") != NULL;
}

Test(cpus, the_simulator_is_advised_only_where_it_runs_and_has_the_event)
{
    static const char *const lacking[] = {"cycles", "cache-misses", "r1a8", "instructions:k"};
    bool runs_here = strcmp(PMCI_ARCH_NAME, "x86_64") == 0;

    mock_x86(AMD, 0x10, 0x04);
    expect_equal(advises_the_simulator("l2-misses", "does not guess"), runs_here);
    cr_expect_not(advises_the_simulator("l2-misses:k", "does not guess"));
    fake.open_error = ENOENT;
    expect_equal(advises_the_simulator("instructions", "no PMU"), runs_here);
    for (size_t i = 0; i < LENGTH(lacking); i++)
        cr_expect_not(advises_the_simulator(lacking[i], "no PMU"), "%s", lacking[i]);
}

Test(cpus, a_register_that_the_hypervisor_hides_is_explained)
{
    mock_x86(INTEL, 6, 0x55);
    fake.open_error = ENXIO;
    expect_refusal("LLC-load-misses", ENXIO, "hypervisor");
    expect_contains(pmc_counters_error(&set), "use llc-misses");
}

Test(cpus, the_report_records_encoding_and_meaning)
{
    mock_x86(AMD, 0x19, 0x61);
    setenv("PMC_EVENTS", "l2-misses,llc-misses", 1);
    cr_assert_eq(pmc_configure(&(struct pmc_config){.output = "/dev/null"}), 0);
    work_in_region(10);
    cr_expect_str_eq(text_at(reported_event(0), "encoding"), "raw/config=0x964/u");
    expect_contains(text_at(reported_event(0), "meaning"), "not for L2's own prefetches");
    expect_contains(text_at(reported_event(1), "meaning"), "L3 cannot be counted by thread");
    expect_contains(report_text(PMC_TABLE), "- llc-misses: demand L1D fills from DRAM");
    expect_contains(report_text(PMC_CSV), "encoding,all,\"raw/config=0x4843/u\",,\"llc-misses\"");
}

Test(cpus, the_report_of_mixed_cores_has_both_encodings)
{
    fake_hybrid(0x97);
    use_events("l1d-misses,cycles");
    work_in_region(10);
    cr_expect_str_eq(text_at(reported_event(0), "encoding"),
                     "cpu_core/config=0x151/u + cpu_atom/config=0x8d1/u");
    expect_contains(text_at(reported_event(0), "meaning"), "too; on cpu_atom, retired loads");
    cr_expect_str_eq(text_at(reported_event(1), "encoding"),
                     "cpu_core/hardware=0x0/u + cpu_atom/hardware=0x0/u");
}

static int lacks_llc_references(const struct perf_event_attr *attr,
                                const struct perf_event_attr *leader)
{
    (void)leader;
    return attr->config == 0x4f2e ? ENOENT : 0;
}

Test(cpus, a_miss_ratio_needs_both_events_and_needs_them_to_match)
{
    json_t *region;
    json_t *ratios;
    json_t *reasons;

    mock_x86(INTEL, 6, 0x55);
    fake.refusal = lacks_llc_references;
    use_events("l2-accesses,l2-misses,l2-misses:k,l1d-accesses,l1d-misses,llc-accesses,llc-misses");
    PMC_BEGIN("work");
    fake_work(100);
    fake_event_at(0)->count += 300;
    PMC_END("work");
    region = find_region(report_json(), "work");
    ratios = json_object_get(region, "metrics");
    reasons = json_object_get(region, "metric_reasons");
    expect_equal(json_object_size(ratios), 3);
    cr_expect_float_eq(json_real_value(json_object_get(ratios, "l2-miss-ratio")), 0.25, 1e-9);
    cr_expect(json_is_null(json_object_get(ratios, "l1d-miss-ratio")));
    cr_expect(json_is_null(json_object_get(ratios, "llc-miss-ratio")));
    expect_contains(text_at(reasons, "l1d-miss-ratio"), "the same requests");
    expect_contains(text_at(reasons, "llc-miss-ratio"), "unavailable");
    expect_contains(report_text(PMC_TABLE), " 25.0%");
}
