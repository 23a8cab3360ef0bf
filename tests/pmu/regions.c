/* Regions on real counters: loops of known length must read as that length. */
#include "known_work.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

TestSuite(regions, .init = require_pmu);

#define expect_length(region, length, pairs)                        \
    do {                                                            \
        struct pmc_stats stats_ = stats_of(region, "instructions"); \
        expect_equal(stats_.status, PMC_EXACT);                     \
        expect_within(stats_.total, length, slack(pairs, length));  \
    } while (0)

static void nested_loops(void)
{
    PMC_BEGIN("outer");
    SPEND(2000);
    PMC_BEGIN("first");
    SPEND(1000);
    PMC_END("first");
    PMC_BEGIN("second");
    pmc_region_begin("named");
    SPEND(500);
    pmc_region_end("named");
    PMC_END("second");
    PMC_END("outer");
}

/* Every call is checked, the first use among them. */
static void check_nested_loops(const char *events)
{
    const uint64_t calls = expects_user_reads() ? 5000 : 500;
    struct pmc_stats first;

    use_events(events);
    nested_loops();
    expect_length("outer", 3500, 4);
    expect_length("first", 1000, 1);
    expect_length("second", 500, 2);
    start_pest();
    for (uint64_t i = 1; i < calls; i++)
        nested_loops();
    cr_expect_gt(stop_pest(), 0);
    expect_length("outer", calls * 3500, calls * 4);
    expect_within(stats_of("outer", "instructions").self, calls * 2000,
                  slack(calls * 3, calls * 2000));
    first = stats_of("first", "instructions");
    expect_within(first.min, 1000, 8);
    expect_within(first.p99, 1000, slack(1, 0));
    expect_equal(first.raw, first.total + first.overhead);
    cr_expect_gt(first.overhead, calls * 20);
    cr_expect_str_eq(text_at(json_array_get(json_object_get(report_json(), "events"), 0), "read"),
                     expects_user_reads() ? "user" : "syscall");
}

Test(regions, are_exact_with_one_event)
{
    check_nested_loops("instructions");
}

Test(regions, are_exact_with_the_default_events)
{
    check_nested_loops("instructions,time,cycles");
}

Test(regions, are_exact_beside_software_events)
{
    check_nested_loops("cycles,page-faults,instructions,time");
}

Test(regions, are_exact_over_many_timer_ticks)
{
    use_events(NULL);
    start_pest();
    PMC_BEGIN("long");
    SPEND(100000000);
    PMC_END("long");
    cr_expect_gt(stop_pest(), 0);
    expect_length("long", 100000000, 1);
}

/* Most of the time goes to slow paths, so the pest often comes in the middle of their readings. */
Test(regions, are_exact_when_slow_paths_are_preempted)
{
    struct pmc_stats stats;

    use_events("instructions");
    start_pest();
    for (int i = 0; i < (expects_user_reads() ? 20000 : 2000); i++) {
        PMC_SCOPE("paused");
        pmc_pause();
        pmc_resume();
    }
    cr_expect_gt(stop_pest(), 50);
    stats = stats_of("paused", "instructions");
    expect_between(stats.max, stats.min, stats.min + slack(1, 0));
}

Test(regions, are_exact_around_pauses_reports_and_unselected_regions)
{
    configure((struct pmc_config){.events = "instructions", .regions = "outer"});
    PMC_BEGIN("outer");
    for (int i = 0; i < 100; i++) {
        PMC_BEGIN("hidden");
        SPEND(1000);
        PMC_END("hidden");
        pmc_pause();
        SPEND(7000);
        pmc_resume();
    }
    pmc_report_save("/dev/null");
    PMC_END("outer");
    expect_length("outer", 100 * 1000, 202);
}

#define FOUR_TIMES(code) code code code code

Test(regions, are_exact_in_recursion)
{
    use_events("instructions");
    for (int i = 0; i < 10; i++) {
        FOUR_TIMES(PMC_BEGIN("self"); SPEND(100);)
        FOUR_TIMES(PMC_END("self");)
    }
    expect_length("self", 10 * 400, 40);
    expect_equal(stats_of("self", "instructions").self, stats_of("self", "instructions").total);
}

static bool forbid_system_calls_but(unsigned allowed)
{
    struct sock_filter only_exit[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, allowed, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
    };
    struct sock_fprog filter = {LENGTH(only_exit), only_exit};

    return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
           !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

static bool clock_is_in_vdso(void)
{
    struct timespec now;

    return forbid_system_calls_but(SYS_exit_group) && clock_gettime(CLOCK_MONOTONIC, &now) == 0;
}

/* Now and then the clock's line is drawn anew, by clock_gettime(). A move to another kind of core
 * takes a read(), so the thread stays where it is. */
static bool runs_with_system_calls_forbidden(void)
{
    unsigned allowed = in_child(clock_is_in_vdso) ? SYS_exit_group : SYS_clock_gettime;

    stay_on_this_cpu();
    nested_loops();
    if (!forbid_system_calls_but(allowed))
        return false;
    for (int i = 0; i < 10000; i++)
        nested_loops();
    return true;
}

Test(regions, make_system_calls_only_where_user_reads_are_off)
{
    use_events(NULL);
    cr_expect_eq(in_child(runs_with_system_calls_forbidden), expects_user_reads());
}

/* `length` is that of the short region. */
static void check_scaling(uint64_t length)
{
    const uint64_t share = getenv("PMC_TEST_EXPECT") ? 33 : 5;

    PMC_BEGIN("long");
    for (int i = 0; i < 1000; i++) {
        PMC_BEGIN("short");
        spend_in_blocks(500000);
        PMC_END("short");
    }
    PMC_END("long");
    expect_equal(stats_of("long", "instructions").status, PMC_SCALED);
    expect_within(stats_of("long", "instructions").total, 500000000, 500000000 / share);
    expect_within(stats_of("short", "instructions").total, 500000000, 500000000 / share);
    expect_equal(stats_of("long", "instructions").samples, 0);
    expect_between(stats_of("short", "instructions").samples, 1, 999);
    expect_within(stats_of("short", "instructions").min, length, slack(1, length));
    expect_equal(stats_of("long", "time").status, PMC_EXACT);
}

Test(regions, with_more_events_than_counters_are_scaled_within_two_percent)
{
    const uint64_t length = 2000000000;
    char *list = instructions_and_copies(11);

    use_events(list);
    PMC_BEGIN("long");
    spend_in_blocks(length);
    PMC_END("long");
    for (char *event = strtok(list, ","); event; event = strtok(NULL, ",")) {
        struct pmc_stats stats = stats_of("long", event);

        expect_equal(stats.status, PMC_SCALED);
        expect_within(stats.total, length, length / (getenv("PMC_TEST_EXPECT") ? 50 : 10));
        cr_expect(stats.coverage > 0.2 && stats.coverage < 0.8, "coverage is %f", stats.coverage);
    }
}

Test(regions, are_scaled_once_others_crowd_the_pmu)
{
    uint64_t length = count_blocks(500000);

    use_events("time,instructions,cycles");
    cr_assert_eq(pmc_thread_prepare(), 0);
    crowd_the_pmu();
    check_scaling(length);
}

Test(regions, are_scaled_when_the_pmu_is_crowded_from_the_start)
{
    uint64_t length = count_blocks(500000);

    use_events(NULL);
    crowd_the_pmu();
    check_scaling(length);
}
