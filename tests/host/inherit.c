/* Other threads' regions under the main thread's, and how evenly threads share a region. */
#include "support/check.h"
#include "support/fake_kernel.h"

#include <stdatomic.h>

static void set_up(void)
{
    fake.active = true;
}

TestSuite(inherit, .init = set_up);

/* The first to come does 100 in two calls, the next 200, and so on. */
static void *share_of_work(void *counter)
{
    uint64_t share = 50 * (atomic_fetch_add((atomic_ulong *)counter, 1) + 1);

    for (int i = 0; i < 2; i++) {
        PMC_SCOPE("kernel");
        fake_work(share);
    }
    return NULL;
}

static void run_step(const char *name)
{
    atomic_ulong counter = 0;

    pmc_region_begin(name);
    share_of_work(&counter);
    on_threads(3, share_of_work, &counter);
    pmc_region_end(name);
}

Test(inherit, is_off_unless_it_is_asked_for)
{
    use_events("cycles");
    run_step("step");
    expect_equal(stats_of("step/kernel", "cycles").calls, 2);
    expect_equal(stats_of("/kernel", "cycles").calls, 6);
    cr_expect_null(json_object_get(find_region(report_json(), "step"), "other_threads"));
}

Test(inherit, follows_the_main_thread_and_leaves_its_figures_its_own)
{
    atomic_ulong counter = 0;

    configure((struct pmc_config){.events = "cycles", .inherit = 1});
    run_step("first");
    run_step("second");
    on_threads(1, share_of_work, &counter);
    expect_equal(stats_of("first/kernel", "cycles").total, 1000);
    expect_equal(stats_of("second/kernel", "cycles").total, 1000);
    expect_equal(stats_of("/kernel", "cycles").total, 100);
    expect_equal(stats_of("first", "cycles").calls, 1);
    expect_equal(stats_of("first", "cycles").total, 100);
    cr_expect_str_eq(text_at(find_region(report_json(), "first"), "other_threads"), "excluded");
    expect_contains(report_text(PMC_TABLE), "other threads excluded");
    expect_equal(json_array_size(json_object_get(report_json(), "problems")), 0);
}

Test(inherit, passes_over_the_main_threads_own_share_of_the_work)
{
    atomic_ulong counter = 0;

    setenv("PMC_INHERIT", "1", 1);
    use_events("cycles");
    PMC_BEGIN("step");
    PMC_BEGIN("kernel");
    PMC_BEGIN("inner");
    on_threads(1, share_of_work, &counter);
    expect_equal(stats_of("step/kernel", "cycles").calls, 2);
    expect_equal(stats_of("kernel", "cycles").calls, 2);
}

Test(inherit, leaves_other_threads_pairs_out_of_a_parents_overhead)
{
    atomic_ulong counter = 0;

    fake.per_read = 1000;
    configure((struct pmc_config){.events = "cycles", .inherit = 1});
    for (int threads = 0; threads <= 8; threads += 8) {
        pmc_region_begin(threads ? "shared" : "alone");
        fake_work(1000000);
        on_threads(threads, share_of_work, &counter);
        pmc_region_end(threads ? "shared" : "alone");
    }
    cr_expect_gt(stats_of("alone", "cycles").overhead, 0);
    expect_equal(stats_of("shared", "cycles").overhead, stats_of("alone", "cycles").overhead);
    expect_equal(number_at(value_of(report_json(), "shared", "cycles"), "overhead"),
                 stats_of("alone", "cycles").overhead);
}

Test(inherit, or_not_reports_give_the_range_of_the_threads_totals)
{
    json_t *range;

    use_details();
    configure((struct pmc_config){.events = "cycles", .inherit = 1, .threads = 1});
    run_step("step");
    expect_equal(number_at(find_region(report_json(), "step"), "thread_count"), 1);
    expect_equal(number_at(find_region(report_json(), "step/kernel"), "thread_count"), 4);
    range = json_object_get(value_of(report_json(), "step/kernel", "cycles"), "by_thread");
    expect_equal(number_at(range, "least"), 100);
    expect_equal(number_at(range, "mean"), 250);
    expect_equal(number_at(range, "most"), 400);
    expect_equal(stats_of("kernel", "cycles").total, 1000); /* and not the threads' copies too */
    expect_contains(report_text(PMC_TABLE), " 1,000  1000%    1.60\n");
    expect_contains(report_text(PMC_TABLE), "4    100   250   400       1.60\n");
    expect_contains(
        report_text(PMC_CSV),
        "\nthreads,all,\"step/kernel\",4,\"cycles\",\"hardware\",count,,250,,100,,,,400,,,,\n");
}
