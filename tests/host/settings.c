/* Choosing events and regions, and what happens when the machine does not oblige. */
#include "support/check.h"
#include "support/fake_kernel.h"

static void set_up(void)
{
    fake.active = true;
    enter_scratch_folder();
}

TestSuite(settings, .init = set_up, .fini = leave_scratch_folder);

static void step(void)
{
    PMC_SCOPE("step");
    fake_work(10);
}

static void run_tree(void)
{
    for (int i = 0; i < 3; i++) {
        PMC_BEGIN("load");
        fake_work(1);
        PMC_BEGIN("parse é");
        fake_work(100);
        step();
        PMC_END("parse é");
        PMC_END("load");
        pmc_region_begin("GET /a,b");
        step();
        pmc_region_end("GET /a,b");
    }
}

static const char *const *glob_case;

static bool glob_selects_as_expected(void)
{
    struct pmc_config config = {.events = "cycles", .regions = glob_case[0], .quiet = 1};
    static const char *const paths[] = {"load", "load/parse é", "load/parse é/step", "GET /a,b",
                                        "GET /a,b/step"};
    bool good = pmc_configure(&config) == 0;

    run_tree();
    for (size_t i = 0; i < LENGTH(paths); i++)
        good &= region_exists(paths[i], "cycles") == (glob_case[1][i] == 'x');
    return good;
}

Test(settings, globs_match_names_or_paths)
{
    static const char *const cases[][2] = {
        {"*", "xxxxx"},
        {"step", "..x.x"},
        {"load", "x...."},
        {" load , p* ,", "xx..."},
        {"parse ?", ".x..."},
        {"[k-m]oad,[!a-z]*", "x..x."},
        {"load/*", ".x..."},
        {"load/**", "xxx.."},
        {"*/step", "....x"},
        {"**/step", "..x.x"},
        {"load/**/step", "..x.."},
        {"/load", "x...."},
        {"/step", "....."},
        {"GET \\/a\\,b", "...x."},
        {"*a*a*a*a*b,[,\\", "....."},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        glob_case = cases[i];
        cr_expect(in_child(glob_selects_as_expected), "for %s", cases[i][0]);
    }
}

Test(settings, an_unselected_region_is_part_of_its_parents_self)
{
    unsigned long reads;

    configure((struct pmc_config){.events = "cycles", .regions = "load,step,lod"});
    run_tree();
    expect_equal(stats_of("load", "cycles").total, 333);
    expect_equal(stats_of("load", "cycles").self, 303);
    cr_expect_null(find_region(report_json(), "load/parse é"));
    expect_equal(problem_count(report_json(), "unmatched-glob", ""), 1);
    expect_equal(problem_count(report_json(), "unmatched-glob", "\"lod\""), 1);
    for (int i = 0; i < 2; i++) {
        reads = fake.reads;
        PMC_BEGIN("other");
        PMC_END("other");
    }
    expect_equal(fake.reads, reads);
}

Test(settings, the_environment_wins)
{
    struct pmc_config config = {.events = "cycles", .output = "/dev/null", .quiet = 1};

    setenv("PMC_EVENTS", "branches,Branches", 1);
    cr_assert_eq(pmc_configure(&config), 0);
    expect_equal(pmc_configure(&config), -EBUSY);
    step();
    expect_equal(stats_of("step", "branches").total, 10);
    expect_equal(json_array_size(json_object_get(report_json(), "events")), 1);
}

Test(settings, wrong_settings_are_named_and_the_rest_applies)
{
    static char globs[9000];
    struct pmc_config config = {"cyles,branches", globs, "/dev/null", 0, 1, 0};

    memset(globs, 'x', sizeof globs - 1);
    setenv("PMC_THREADS", "maybe", 1);
    expect_equal(pmc_configure(&config), -EINVAL);
    step();
    expect_equal(stats_of("step", "cyles").status, PMC_UNAVAILABLE);
    expect_equal(stats_of("step", "branches").total, 10);
    expect_equal(problem_count(report_json(), "unavailable-event", "cyles: no event"), 1);
    expect_equal(problem_count(report_json(), "bad-setting", "PMC_THREADS"), 1);
    expect_equal(problem_count(report_json(), "bad-setting", "PMC_REGIONS"), 1);
}

Test(settings, none_opens_and_prints_nothing)
{
    use_events("none");
    fake.calls = 0;
    step();
    expect_equal(pmc_thread_prepare(), 0);
    cr_expect_str_empty(report_text(PMC_JSON));
    expect_equal(fake.calls, 0);
}

Test(settings, a_denied_event_is_null_and_fails_a_strict_start)
{
    json_t *value;

    fake.open_error_of[PERF_COUNT_HW_CPU_CYCLES] = EPERM;
    use_events("cycles,branches");
    expect_equal(pmc_thread_prepare(), -EPERM);
    step();
    expect_equal(stats_of("step", "branches").total, 10);
    value = value_of(report_json(), "step", "cycles");
    cr_expect_str_eq(text_at(value, "status"), "unavailable");
    cr_expect(json_is_null(json_object_get(value, "total")));
    expect_contains(text_at(value, "reason"), "EPERM");
}

Test(settings, calls_are_counted_with_no_event_at_all)
{
    fake.open_error = ENOENT;
    use_events("instructions");
    run_tree();
    expect_equal(stats_of("step", "instructions").calls, 6);
    expect_contains(report_text(PMC_TABLE), "parse é");
}

Test(settings, counters_that_stand_still_give_no_zeros)
{
    use_events("instructions,cycles,time");
    step();
    expect_equal(stats_of("step", "cycles").status, PMC_UNAVAILABLE);
    expect_contains(stats_of("step", "instructions").reason, "count nothing");
    expect_equal(stats_of("step", "time").status, PMC_EXACT);
}

Test(settings, counters_that_miscount_a_known_loop_are_doubted)
{
    fake.per_read = 16;
    use_events("instructions");
    step();
    expect_equal(problem_count(report_json(), "doubtful-counters", "miscounted"), 1);
    expect_equal(stats_of("step", "instructions").status, PMC_SCALED);
}

Test(settings, a_group_that_never_runs_is_not_counted)
{
    fake.missed_per_read = 1000000;
    use_events("instructions,time");
    PMC_BEGIN("step");
    PMC_END("step");
    expect_equal(stats_of("step", "instructions").status, PMC_NOT_COUNTED);
    expect_contains(stats_of("step", "instructions").reason, "nmi_watchdog");
}

Test(settings, a_refused_mmap_means_one_read_for_the_group)
{
    json_t *event;

    fake.pages = 1;
    use_events("cycles,branches,cache-misses");
    for (int i = 0; i < 2; i++) {
        fake.calls = 0;
        step();
    }
    expect_equal(fake.calls, 4); /* each after a check of the descriptor */
    expect_equal(stats_of("step", "cache-misses").total, 20);
    event = json_array_get(json_object_get(report_json(), "events"), 0);
    cr_expect_str_eq(text_at(event, "read"), "syscall");
}
