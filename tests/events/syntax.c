/* Every spelling of an event, against hand-made codes and against perf itself. */
#include "events.h"

static void set_up(void)
{
    mock_machine();
    mock_x86(INTEL, 6, 0x55);
    fake_pmu_file("cpu", "format/wide", "config3:0-7\n");
    fake_pmu_file("cpu", "events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n");
    fake_pmu_file("cpu", "events/asks", "event=0x12,cmask=?\n");
    fake_pmu_file("cpu", "events/lines", "event=0x2e,umask=0x41\n");
    fake_pmu_file("cpu", "events/lines.scale", "6.103515625e-5\n");
    fake_pmu_file("cpu", "events/lines.unit", "MiB\n");
}

TestSuite(syntax, .init = set_up, .fini = leave_scratch_folder);

Test(syntax, gives_each_spelling_its_code)
{
    static const struct {
        const char *text, *name;
        uint32_t type;
        uint64_t config, config1;
    } cases[] = {
        {" L2_Misses ,", "l2-misses", 4, 0x3f24, 0},
        {"l2 misses :u", "l2-misses:u", 4, 0x3f24, 0},
        {"papi_l2_tcm", "PAPI_L2_TCM", 4, 0x3f24, 0},
        {"PAPI_TOT_INS", "PAPI_TOT_INS", 0, 1, 0},
        {"INSTRUCTIONS_RETIRED", "INSTRUCTIONS_RETIRED", 0, 1, 0},
        {"perf::BRANCH-MISSES:u", "perf::BRANCH-MISSES:u", 0, 5, 0},
        {"perf::L1-DCACHE-LOAD-MISSES", "perf::L1-DCACHE-LOAD-MISSES", 3, 0x10000, 0},
        {"PERF_COUNT_HW_REF_CPU_CYCLES", "PERF_COUNT_HW_REF_CPU_CYCLES", 0, 9, 0},
        {"perf::PERF_COUNT_HW_CPU_CYCLES:k", "perf::PERF_COUNT_HW_CPU_CYCLES:k", 0, 0, 0},
        {"cpu/event=0xa8,name=perf::CYCLES/", "perf::CYCLES", 4, 0xa8, 0},
        {"4/config=0xa8,name=cycles/", "cycles", 4, 0xa8, 0},
        {"instructions:U", "instructions:U", 0, 1, 0},
        {"llc_miss_store", "llc_miss_store", 3, 0x10102, 0},
        {"R1A8", "r1a8", 4, 0x1a8, 0},
        {"cpu/event=0xa8,umask=0x01/", "cpu/event=0xa8,umask=0x01/", 4, 0x1a8, 0},
        {"CPU/ Event = 0x28F, umask=3, name=x.y /", "x.y", 4, 0x20000038f, 0},
        {"cpu/r1a8,inv,name='a,b/c'/u", "a,b/c", 4, 0x8001a8, 0},
        {"cpu/offcore_rsp=0xffffffffffffffff,name=a/", "a", 4, 0, UINT64_MAX},
        {"MEM_LOADS", "MEM_LOADS", 4, 0x1cd, 3},
        {"cpu/ldlat=30,mem-loads,name=a/", "a", 4, 0x1cd, 30},
        {"cpu/asks,cmask=2/", "cpu/asks,cmask=2/", 4, 0x2000012, 0},
        {"cpu/l2-misses/", "cpu/l2-misses/", 4, 0x3f24, 0},
        {"{ cycles }:k", "cycles:k", 0, 0, 0},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        open_set(cases[i].text);
        expect_equal(set.size, 1);
        cr_expect_str_eq(set.events[0].name, cases[i].name);
        expect_code(0, cases[i].type, cases[i].config);
        expect_equal(attr_at(0)->config1 & ~(uint64_t)PMCI_ARCH_CONFIG1,
                     cases[i].config1 & ~(uint64_t)PMCI_ARCH_CONFIG1);
    }
}

Test(syntax, refuses_by_naming_the_item_and_the_cure)
{
    static const char *const cases[][2] = {
        {"cycles,l2-mises", "l2-mises: no event has this name; did you mean l2-misses?"},
        {"LLC-load-mises", "did you mean LLC-load-misses?"},
        {"mem-load:u", "did you mean mem-loads?"},
        {"cylces", "did you mean cycles?"},
        {"l2misses", "did you mean l2-misses?"},
        {"tlb-misses", "did you mean dtlb-misses?"},
        {"PAPI_TOT_INST", "did you mean PAPI_TOT_INS?"},
        {"perf::BRANCH-MISES", "did you mean branch-misses?"},
        {"PAPI_L2_DCM", "nearest is l2-misses"},
        {"papi_l1_ldm", "nearest is l1d-misses"},
        {"LLC_REFERENCES:u", "nearest is llc-accesses"},
        {"L2-load-misses", "to perf this means LLC-load-misses"},
        {"mem_load_retired.l3_miss", "-DPMC_LIBPFM"},
        {"cycles:x", "\"x\" is no modifier"},
        {"task-clock:k", "every level"},
        {"time:k", "no modifier"},
        {"context-switches:u", "would stay at 0"},
        {"cycles,cpu/evnt=1,umask=2/,time", "cpu/evnt=1,umask=2/: this PMU has no term"},
        {"cpu/umask=0x100/", "more bits than its field"},
        {"cpu/event=0x10000000000000000/", "up to 64 bits"},
        {"cpu/event=a8/", "needs a number"},
        {"cpu/wide=1/", "outside config"},
        {"cpu/asks/", "cmask=NUMBER"},
        {"cpu/lines.scale/", "no term or event"},
        {"cpu/event=1", "slash is missing"},
        {"cpu/event=1,name=/", "needs a value"},
        {"{cycles,{branches}}", "no group inside"},
        {"{cycles,branches", "write a group as"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++)
        expect_refusal(cases[i][0], EINVAL, cases[i][1]);
    expect_refusal("uncore_imc/event=1/", ENOENT, "no PMU of that name");
    expect_refusal("none/name='llc-misses'/", ENOENT,
                   "llc-misses: `pmc run` has left this event out");
}

Test(syntax, suggests_no_event_that_counts_something_else)
{
    static const char *const names[] = {
        "PAPI_FP_OPS",
        "PAPI_DP_OPS",
        "PAPI_FP_INS",
        "PAPI_BR_CN",
        "PAPI_L1_DCH",
        "PAPI_L2_ICM",
        "PAPI_TOT_IIS",
        "PAPI_L2",
        "l4-misses",
        "l2-hits",
        "mem-stores",
        "locks",
        "stalls",
        "ipc",
        "ics",
        "flops",
        "stlb-misses",
        "perf::",
        "a_name_of_more_than_sixty_four_letters_which_is_too_long_to_be_compared_with_any"};

    for (size_t i = 0; i < LENGTH(names); i++)
        expect_refusal(names[i], EINVAL, "`pmc list` shows them all");
}

Test(syntax, has_limits_and_states_them)
{
    char text[3000];

    snprintf(text, sizeof text, "cpu/event=%0116d/", 1);
    open_set(text);
    snprintf(text, sizeof text, "cpu/event=%0117d/", 1);
    expect_refusal(text, EINVAL, "at most 127 bytes");
    snprintf(text, sizeof text, "cpu/name=a,event=%01005d/", 1);
    open_set(text);
    snprintf(text, sizeof text, "cpu/name=a,event=%01006d/", 1);
    expect_refusal(text, EINVAL, "at most 1023 bytes");
    strcpy(text, "cpu/");
    for (size_t i = 0; i < 33; i++)
        memcpy(text + 4 + 4 * i, "inv,/", 6);
    expect_refusal(text, EINVAL, "at most 32 terms");
}

Test(syntax, keeps_an_aliass_scale_and_unit)
{
    use_events("lines");
    work_in_region(3 * 8192);
    expect_equal(stats_of("work", "LINES").total, 3 * 8192);
    cr_expect_float_eq(json_real_value(json_object_get(reported_event(0), "scale")), 1.0 / 16384,
                       1e-14);
    cr_expect_str_eq(text_at(reported_event(0), "scale_unit"), "MiB");
    expect_contains(report_text(PMC_TABLE), "1.5000 MiB");
}

Test(syntax, libpfms_spellings_have_their_metrics)
{
    json_t *metrics;

    use_events("perf::INSTRUCTIONS,perf::CYCLES,perf::BRANCHES:k,perf::BRANCH-MISSES:k");
    work_in_region(1000);
    metrics = json_object_get(find_region(report_json(), "work"), "metrics");
    expect_equal(json_object_size(metrics), 2);
    cr_expect_not_null(json_object_get(metrics, "ipc"));
    cr_expect_not_null(json_object_get(metrics, "branch-miss-ratio:k"));
}

static void expect_complaint(const char *events)
{
    const struct pmc_config config = {events, .quiet = 1, .output = "/dev/null"};

    unsetenv("PMC_EVENTS");
    expect_equal(pmc_configure(&config), -EINVAL);
    expect_equal(problem_count(report_json(), "bad-setting", "stands twice"), 1);
}

Test(syntax, two_events_under_one_name_are_not_merged_in_silence)
{
    expect_complaint("cpu/event=1,name=a/,cpu/event=2,name=a/");
}

Test(syntax, a_repeat_is_not_taken_from_its_group_in_silence)
{
    expect_complaint("{cycles,r1},{cycles,r2}");
}

/* `perf stat -vv` prints the fields that are not 0. */
static uint64_t perfs(const char *field)
{
    char key[40];
    const char *at;

    snprintf(key, sizeof key, "\n  %s ", field);
    at = strstr(file_text("attr"), key);
    return at ? strtoull(at + strlen(key), NULL, 0) : 0;
}

Test(syntax, agrees_with_perf)
{
    /* perf counts the kernel too unless it is told otherwise, so each has its levels. */
    static const char *const texts[] = {
        "cycles:u",
        "branch-misses:k",
        "ref-cycles:uk",
        "instructions:h",
        "cycles:upp",
        "cycles:uD",
        "cycles:uI",
        "cycles:uG",
        "r20000038f:u",
        "LLC-load-misses:u",
        "L1-icache-prefetches:u",
        "dTLB-store-misses:u",
        "iTLB-loads:u",
        "branch-load-misses:u",
        "node-stores:u",
        "l1d-miss-write:u",
        "cpu/event=0x28f,umask=3/u",
        "cpu/event=36,inv,cmask=0xff,name=x/k",
        "cpu/config=0x1234,config1=5/u",
        "cpu/offcore_rsp=0x8000000000000001,event=0xb7/u",
        "cpu/mem-loads/u",
        "{cycles:k,branches}:u",
    };

    if (run("perf --version") != 0)
        cr_skip_test("perf is not installed");
    for (size_t i = 0; i < LENGTH(texts); i++) {
        const struct perf_event_attr *attr;
        char command[256];

        snprintf(command, sizeof command,
                 "SYSFS_PATH=$PWD/sys perf stat -vv -e '%s' true 2>&1 | "
                 "sed -n '/^perf_event_attr/,/^---/{p;/^---/q}' >attr; grep -q size attr",
                 texts[i]);
        expect_success(command);
        open_set(texts[i]);
        attr = attr_at(0);
        expect_code(0, (uint32_t)perfs("type"), perfs("config"));
        expect_equal(attr->config1 & ~(uint64_t)PMCI_ARCH_CONFIG1,
                     perfs("{ bp_addr, config1 }") & ~(uint64_t)PMCI_ARCH_CONFIG1);
        cr_expect(attr->exclude_user == perfs("exclude_user") &&
                      attr->exclude_kernel == perfs("exclude_kernel") &&
                      attr->exclude_hv == perfs("exclude_hv") &&
                      attr->exclude_host == perfs("exclude_host") &&
                      attr->exclude_idle == perfs("exclude_idle") &&
                      attr->precise_ip == perfs("precise_ip") && attr->pinned == perfs("pinned"),
                  "%s", texts[i]);
    }
}

static void append_varied(char *text, const char *word)
{
    text += strlen(text);
    for (; *word; word++) {
        bool varies = next_random() % 2;

        *text++ = (char)(!varies ? *word : *word == '-' ? '_' : *word >= 'a' ? *word - 32 : *word);
    }
    *text = '\0';
}

Test(syntax, any_list_in_any_style_keeps_its_events_and_their_codes)
{
    static const struct {
        const char *name;
        uint64_t config;
    } names[] = {{"l2-misses", 0x3f24},
                 {"ref-cycles", 9},
                 {"mem-loads", 0x1cd},
                 {"r4f2e", 0x4f2e},
                 {"llc-load-misses", 0x10002}};
    static const char *const commas[] = {",", " , ", ",,", ",\t", "\r\n,"};

    for (int round = 0; round < 200; round++) {
        uint64_t configs[8];
        size_t count = 1 + next_random() % LENGTH(configs);
        char text[1024] = "";

        for (size_t i = 0; i < count; i++) {
            size_t choice = next_random() % (LENGTH(names) + 1);
            uint64_t event = next_random() % 0xfff + 1;

            configs[i] = choice < LENGTH(names) ? names[choice].config
                                                : (event & 0xff) | event >> 8 << 32 | 0x100;
            if (choice < LENGTH(names))
                append_varied(text, names[choice].name);
            else
                sprintf(text + strlen(text), "cpu/umask=1, event=%" PRIu64 "/", event);
            append_varied(text, commas[next_random() % LENGTH(commas)]);
        }
        open_set(text);
        expect_equal(set.size, count);
        for (size_t i = 0; i < count; i++)
            expect_equal(attr_at((int)i)->config, configs[i]);
    }
}

Test(syntax, any_jumble_opens_or_says_why_and_leaks_nothing)
{
    static const char *const pieces[] = {"cpu", "/",    "/",      ",",    "=",   ":",  "{", "}",
                                         "'",   "u",    "cycles", "name", "0x",  "r1", " ", "event",
                                         "1",   "\xff", "lines",  "-",    "LLC", "W"};
    int descriptors = open_descriptors();
    int opened = 0;

    for (int round = 0; round < 3000; round++) {
        char text[128] = "";

        for (uint64_t left = next_random() % 10; left-- > 0;)
            sprintf(text + strlen(text), "%s", pieces[next_random() % LENGTH(pieces)]);
        if (pmc_counters_open(&set, text, 0) == 0)
            opened++;
        else
            cr_assert_gt(strlen(pmc_counters_error(&set)), 20, "%s", text);
        pmc_counters_close(&set);
    }
    cr_expect_gt(opened, 20);
    expect_equal(open_descriptors(), descriptors);
}
