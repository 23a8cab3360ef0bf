/* The arithmetic of regions, on counts that the test dictates. */
#include "support/check.h"
#include "support/fake_kernel.h"

#include <setjmp.h>

static void set_up(void)
{
    fake.active = true;
    use_details();
    use_events("cycles,branches,time");
}

TestSuite(regions, .init = set_up);

static void expect_figures(const char *region, uint64_t calls, uint64_t total, uint64_t self)
{
    struct pmc_stats stats = stats_of(region, "branches");

    cr_expect(stats.status == PMC_EXACT && stats.calls == calls && stats.total == total &&
                  stats.self == self,
              "%s has status %d, %" PRIu64 " calls, total %" PRIu64 ", self %" PRIu64, region,
              stats.status, stats.calls, stats.total, stats.self);
}

static void leaf(uint64_t cost)
{
    PMC_SCOPE("leaf");
    fake_work(cost);
}

Test(regions, are_known_by_their_path)
{
    for (int i = 0; i < 10; i++) {
        PMC_BEGIN("load");
        fake_work(1);
        leaf(20);
        leaf(30);
        PMC_END("load");
        leaf(500);
    }
    expect_figures("load", 10, 510, 10);
    expect_figures("load/leaf", 20, 500, 500);
    expect_figures("/leaf", 10, 5000, 5000);
    expect_figures("leaf", 30, 5500, 5500);
    expect_equal(stats_of("load/leaf", "cycles").min, 20);
    expect_equal(stats_of("load/leaf", "cycles").max, 30);
    cr_expect_not(region_exists("oad/leaf", "cycles"));
}

Test(regions, names_from_run_time_are_copied_and_meet_the_literals)
{
    char name[8] = "leaf";

    leaf(1);
    pmc_region_begin(name);
    memcpy(name, "gone", 5);
    fake_work(10);
    PMC_END("leaf");
    expect_figures("leaf", 2, 11, 11);
}

static int fib(int n)
{
    PMC_SCOPE("fib");
    fake_work(1);
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

Test(regions, recursion_adds_calls_and_is_totalled_once)
{
    PMC_KEEP(fib(20));
    expect_figures("fib", 21891, 21891, 21891);
    expect_equal(stats_of("fib", "cycles").samples, 1);
    expect_equal(json_array_size(json_object_get(report_json(), "regions")), 1);
}

static void ping(int turns)
{
    PMC_SCOPE("ping");
    fake_work(1);
    if (turns > 0) {
        PMC_SCOPE("pong");
        fake_work(100);
        ping(turns - 1);
    }
}

Test(regions, mutual_recursion_shares_out_self)
{
    ping(5);
    ping(5);
    expect_figures("ping", 12, 1012, 12);
    expect_figures("ping/pong", 10, 1010, 1000);
}

Test(regions, entries_beyond_the_depth_limit_are_counted)
{
    for (int i = 0; i < 100000; i++)
        PMC_BEGIN("deep");
    leaf(5);
    for (int i = 0; i < 100000; i++)
        PMC_END("deep");
    leaf(3);
    expect_figures("deep", 100000, 5, 5);
    expect_equal(stats_of("deep/leaf", "cycles").calls, 1);
    expect_equal(stats_of("deep/leaf", "cycles").status, PMC_NOT_COUNTED);
    expect_figures("/leaf", 1, 3, 3);
    expect_equal(problem_count(report_json(), "too-deep", "\"deep\""), 100000 - 1024);
    expect_equal(problem_count(report_json(), "stray-end", ""), 0);
}

Test(regions, an_outer_end_recovers_from_any_number_of_missing_ones)
{
    PMC_BEGIN("outer");
    for (int i = 0; i < 2000; i++)
        PMC_BEGIN("leaky");
    fake_work(9);
    PMC_END("outer");
    leaf(3);
    expect_figures("outer", 1, 9, 9);
    expect_figures("/leaf", 1, 3, 3);
}

Test(regions, calls_inside_a_missed_end_are_left_out_and_named)
{
    PMC_BEGIN("outer");
    for (int i = 0; i < 10; i++) {
        PMC_BEGIN("request");
        fake_work(10);
        if (i != 3)
            PMC_END("request");
    }
    expect_figures("request", 3, 30, 30);
    expect_equal(problem_count(report_json(), "unfinished-recursion", "request"), 6);
    PMC_END("outer");
    PMC_BEGIN("outer");
    PMC_BEGIN("request");
    fake_work(10);
    PMC_END("request");
    PMC_END("outer");
    expect_equal(stats_of("request", "cycles").calls, 4);
    expect_equal(stats_of("request", "cycles").total, 40);
    expect_equal(problem_count(report_json(), "unfinished-recursion", "request"), 6);
}

Test(regions, a_mismatched_end_names_both_and_discards_one)
{
    static jmp_buf escape;

    for (volatile int i = 0; i < 3; i++) {
        PMC_BEGIN("a");
        if (!setjmp(escape)) {
            PMC_BEGIN("b");
            fake_work(10);
            leaf(1);
            longjmp(escape, 1);
        }
        PMC_END("a");
    }
    expect_figures("a", 3, 33, 30);
    expect_figures("a/b/leaf", 3, 3, 3);
    cr_expect(json_is_null(json_object_get(value_of(report_json(), "a/b", "cycles"), "total")));
    expect_equal(
        problem_count(report_json(), "mismatched-end", "\"b\" was still open at the END of \"a\""),
        3);
}

Test(regions, stray_calls_are_counted_and_change_nothing)
{
    PMC_BEGIN("a");
    PMC_END("typo");
    pmc_resume();
    pmc_region_begin(NULL);
    leaf(4);
    PMC_END("a");
    PMC_END("a");
    expect_figures("a", 1, 4, 0);
    expect_equal(problem_count(report_json(), "stray-end", "\"typo\""), 1);
    expect_equal(problem_count(report_json(), "stray-end", "\"a\""), 1);
    expect_equal(problem_count(report_json(), "stray-resume", ""), 1);
    expect_equal(problem_count(report_json(), "null-name", ""), 1);
}

Test(regions, problems_beyond_the_named_ones_are_still_counted)
{
    for (int i = 0; i < 500; i++) {
        char name[16];

        snprintf(name, sizeof name, "%d", i);
        pmc_region_end(name);
    }
    expect_equal(problem_count(report_json(), "stray-end", ""), 500);
    expect_between(json_array_size(json_object_get(report_json(), "problems")), 100, 101);
}

Test(regions, paused_work_counts_for_nothing)
{
    PMC_BEGIN("run");
    for (int i = 0; i < 50; i++) {
        pmc_pause();
        pmc_pause();
        leaf(1000);
        pmc_resume();
        fake_miss(1000);
        fake_work(1000);
        pmc_resume();
        leaf(2);
    }
    pmc_pause();
    PMC_END("run");
    PMC_BEGIN("straddles");
    fake_work(1000);
    pmc_resume();
    fake_work(7);
    PMC_END("straddles");
    expect_figures("run", 1, 100, 0);
    expect_figures("run/leaf", 50, 100, 100);
    expect_figures("straddles", 1, 7, 7);
}

Test(regions, a_reset_starts_open_regions_afresh)
{
    PMC_END("stray");
    leaf(1);
    PMC_BEGIN("run");
    leaf(1000);
    cr_assert_eq(pmc_reset(), 0);
    leaf(5);
    fake_work(1);
    PMC_END("run");
    expect_figures("run", 1, 6, 1);
    expect_equal(stats_of("leaf", "cycles").max, 5);
    cr_expect_null(find_region(report_json(), "leaf"));
    expect_equal(json_array_size(json_object_get(report_json(), "problems")), 0);
}

static int compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

Test(regions, percentiles_are_within_a_sixteenth_at_every_scale)
{
    uint64_t costs[300];

    for (unsigned bits = 1; bits <= 52; bits++) {
        size_t calls = 1 + next_random() % LENGTH(costs);
        struct pmc_stats stats;

        pmc_reset();
        for (size_t i = 0; i < calls; i++) {
            costs[i] = next_random() >> (64 - bits) >> next_random() % 8;
            leaf(costs[i]);
        }
        qsort(costs, calls, sizeof costs[0], compare);
        stats = stats_of("leaf", "cycles");
        expect_equal(stats.min, costs[0]);
        expect_equal(stats.max, costs[calls - 1]);
        expect_equal(stats.samples, calls);
        for (size_t i = 0; i < 3; i++) {
            uint64_t found = (uint64_t[]){stats.p50, stats.p90, stats.p99}[i];
            uint64_t truth = costs[(calls * (size_t[]){50, 90, 99}[i] + 99) / 100 - 1];

            expect_within(found, truth, truth / 16);
        }
    }
}

Test(regions, calls_that_lost_the_pmu_are_scaled_and_give_no_sample)
{
    struct pmc_stats stats;

    PMC_BEGIN("outer");
    for (int i = 0; i < 4; i++) {
        PMC_BEGIN("shared");
        fake_work(i == 3 ? 0 : 100);
        fake_miss(i == 0 ? 0 : 200);
        PMC_END("shared");
        leaf(10);
    }
    PMC_END("outer");
    stats = stats_of("shared", "cycles");
    expect_equal(stats.status, PMC_SCALED);
    expect_equal(stats.raw, 300);
    expect_equal(stats.total, 933); /* 100, twice 300, and one more like them */
    expect_equal(stats.samples, 1);
    cr_expect_float_eq(stats.coverage, 300.0 / 933, 1e-9);
    expect_equal(stats_of("outer", "cycles").total, 940);
    expect_equal(stats_of("outer", "time").status, PMC_EXACT);
    expect_figures("leaf", 4, 40, 40);
    expect_contains(report_text(PMC_TABLE), "scaled from 32.2%");
}

Test(regions, a_region_that_never_had_the_pmu_is_null)
{
    json_t *value;

    PMC_BEGIN("unseen");
    fake_miss(10000);
    PMC_END("unseen");
    value = value_of(report_json(), "unseen", "cycles");
    cr_expect_str_eq(text_at(value, "status"), "not-counted");
    cr_expect(json_is_null(json_object_get(value, "total")));
    expect_contains(text_at(value, "reason"), "fewer events");
}

Test(regions, a_failed_read_leaves_its_calls_unmeasured)
{
    leaf(10);
    leaf(10);
    for (int at_end = 0; at_end < 2; at_end++) {
        fake.reads_nothing = !at_end;
        PMC_BEGIN("leaf");
        fake_work(999);
        fake.reads_nothing = at_end;
        PMC_END("leaf");
    }
    fake.reads_nothing = false;
    leaf(10);
    expect_equal(stats_of("leaf", "cycles").status, PMC_SCALED);
    expect_equal(stats_of("leaf", "cycles").raw, 30);
    expect_equal(stats_of("leaf", "cycles").total, 50);
    expect_equal(stats_of("leaf", "time").status, PMC_EXACT);
}

Test(regions, errno_survives_every_path)
{
    errno = EDOM;
    leaf(1);
    leaf(1);
    fake.reads_nothing = true;
    pmc_region_begin("x");
    pmc_report_save("/no/such/folder/report");
    pmc_region_end("x");
    expect_equal(errno, EDOM);
}

Test(regions, a_hundred_thousand_names_stay_apart)
{
    for (unsigned i = 0; i < 100000; i++) {
        char name[16];

        snprintf(name, sizeof name, "%u", i);
        pmc_region_begin(name);
        fake_work(i);
        pmc_region_end(name);
    }
    expect_figures("77777", 1, 77777, 77777);
}

Test(regions, running_out_of_memory_is_reported)
{
    uint64_t kept;

    leaf(1);
    fake.refuses_memory = true;
    for (unsigned i = 0; i < 5000; i++) {
        char name[16];

        snprintf(name, sizeof name, "%u", i);
        pmc_region_begin(name);
        pmc_region_end(name);
    }
    expect_equal(pmc_report_save("/dev/null"), -ENOMEM);
    fake.refuses_memory = false;
    leaf(1);
    expect_figures("leaf", 2, 2, 2);
    kept = json_array_size(json_object_get(report_json(), "regions")) - 1;
    expect_between(kept, 1, 4999);
    cr_expect_geq(problem_count(report_json(), "out-of-memory", ""), 5000 - kept);
    expect_equal(problem_count(report_json(), "stray-end", ""), 0);
}

Test(regions, a_query_tells_a_wrong_region_from_a_wrong_event)
{
    struct pmc_stats stats;

    leaf(1);
    expect_equal(pmc_region_stats("nothing", "cycles", &stats), -ENOENT);
    expect_equal(pmc_region_stats("leaf", "instructions", &stats), -EINVAL);
    expect_equal(stats.status, PMC_UNAVAILABLE);
    expect_equal(pmc_region_stats("leaf", "CYCLES", &stats), 0);
}
