/* What pmc's own work does to short regions: their ratios, and their parents' estimates. */
#include "known_work.h"

TestSuite(overhead, .init = require_pmu);

static void expect_ipc(const char *region, double share)
{
    json_t *metrics = json_object_get(find_region(report_json(), region), "metrics");
    double ipc = json_real_value(json_object_get(metrics, "ipc"));

    cr_expect_float_eq(ipc, known_ipc(), known_ipc() * share, "%s has %f", region, ipc);
}

static void by_macros(unsigned long length)
{
    PMC_BEGIN("macros");
    SPEND(length);
    PMC_END("macros");
}

static void by_name(unsigned long length)
{
    pmc_region_begin("name");
    SPEND(length);
    pmc_region_end("name");
}

static void around_a_pause(unsigned long length)
{
    PMC_BEGIN("paused");
    pmc_pause();
    pmc_resume();
    SPEND(length);
    PMC_END("paused");
}

static void around_a_hidden_region(unsigned long length)
{
    PMC_BEGIN("shown");
    PMC_BEGIN("hidden");
    SPEND(length);
    PMC_END("hidden");
    PMC_END("shown");
}

static void check_ratios(const char *events)
{
    known_ipc();
    configure(
        (struct pmc_config){.events = events, .regions = "all,first,macros,name,paused,shown"});
    PMC_BEGIN("first");
    SPEND(200);
    PMC_END("first");
    PMC_BEGIN("all");
    for (int i = 0; i < 300; i++) {
        by_macros(200);
        by_name(200);
        around_a_pause(200);
        around_a_hidden_region(200);
    }
    PMC_END("all");
    expect_ipc("first", 0.1);
    expect_ipc("all/macros", 0.1);
    expect_ipc("all/name", 0.1);
    expect_ipc("all/paused", 0.1);
    expect_ipc("all/shown", 0.1);
    expect_ipc("all", 0.1);
}

Test(overhead, leaves_ratios_right_on_every_path)
{
    check_ratios(NULL);
}

Test(overhead, leaves_ratios_right_beside_software_events)
{
    check_ratios("cycles,page-faults,instructions");
}

/* For a second after a loss, every call takes the slow path, and may make a system call. */
Test(overhead, leaves_ratios_right_after_the_pmu_was_taken)
{
    known_ipc();
    use_events(NULL);
    pmc_thread_prepare();
    take_the_pmu();
    give_back_the_pmu();
    for (int i = 0; i < 300; i++)
        by_macros(200);
    expect_equal(stats_of("macros", "cycles").status, PMC_EXACT);
    expect_ipc("macros", 0.1);
}

Test(overhead, leaves_ratios_right_when_groups_take_turns)
{
    char list[512];

    known_ipc();
    snprintf(list, sizeof list, "cycles,%s", instructions_and_copies(10));
    use_events(list);
    for (int i = 0; i < 4000; i++)
        by_macros(4000);
    expect_equal(stats_of("macros", "cycles").status, PMC_SCALED);
    expect_ipc("macros", 0.05);
}

/* The PMU is taken for the middle half of the calls. A third of the parent's work is its own. */
static void check_scaled_parent(void (*child)(unsigned long), const char *name)
{
    const uint64_t calls = 8000;
    const uint64_t share = getenv("PMC_TEST_EXPECT") ? 33 : 3;

    use_events("instructions,cycles");
    PMC_BEGIN("parent");
    for (uint64_t i = 0; i < calls; i++) {
        if (i == calls / 4 || i == calls / 4 * 3) {
            pmc_pause();
            i == calls / 4 ? take_the_pmu() : give_back_the_pmu();
            pmc_resume();
        }
        SPEND(500);
        child(1000);
    }
    PMC_END("parent");
    expect_equal(stats_of("parent", "instructions").status, PMC_SCALED);
    expect_within(stats_of("parent", "instructions").total, calls * 1500, calls * 1500 / share);
    expect_within(stats_of(name, "instructions").total, calls * 1000, calls * 1000 / 50);
    expect_between(stats_of(name, "instructions").samples, calls / 2 - 10, calls / 2);
    cr_expect_geq(stats_of("parent", "cycles").total, stats_of(name, "cycles").total);
    expect_contains(stats_of(name, "instructions").reason, "another profiler");
}

Test(overhead, is_left_out_of_a_scaled_parent_of_macros)
{
    check_scaled_parent(by_macros, "macros");
}

Test(overhead, is_left_out_of_a_scaled_parent_of_names)
{
    check_scaled_parent(by_name, "name");
}
