/* Threads and forks, on real counters. */
#include "known_work.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(lifecycle, .init = require_pmu);

static void *jobs(void *unused)
{
    for (int i = 0; i < 50; i++) {
        PMC_BEGIN("job");
        SPEND(200000);
        PMC_END("job");
    }
    return unused;
}

Test(lifecycle, threads_count_only_themselves_and_release_everything)
{
    const uint64_t calls = 16 * UINT64_C(50);
    int descriptors = open_descriptors();

    use_events(NULL);
    on_threads(16, jobs, NULL);
    expect_equal(stats_of("job", "instructions").calls, calls);
    expect_within(stats_of("job", "instructions").total, calls * 200000,
                  slack(calls, calls * 200000));
    expect_equal(open_descriptors(), descriptors);
    expect_equal(perf_mappings(), 0);
}

static int descriptors_without_pmc;

static bool child_counts_for_itself(void)
{
    bool closed_parents = open_descriptors() == descriptors_without_pmc;
    struct pmc_stats stats;

    PMC_END("around fork");
    PMC_BEGIN("child");
    SPEND(3000000);
    PMC_END("child");
    return closed_parents && pmc_region_stats("/child", "instructions", &stats) == 0 &&
           stats.total >= 3000000 - 8 && stats.total <= 3000000 + slack(1, 3000000);
}

Test(lifecycle, a_child_forked_inside_a_region_opens_its_own_counters)
{
    use_events(NULL);
    descriptors_without_pmc = open_descriptors();
    pmc_thread_prepare();
    cr_assert_gt(open_descriptors(), descriptors_without_pmc);
    PMC_BEGIN("around fork");
    bool child_passed = in_child(child_counts_for_itself);
    SPEND(1000000);
    PMC_END("around fork");
    cr_expect(child_passed);
    expect_between(stats_of("around fork", "instructions").total, 1000000, 1200000);
    cr_expect_not(region_exists("child", "instructions"));
}

static void region_in_handler(int number)
{
    PMC_BEGIN("handler");
    PMC_END("handler");
    _exit(number == SIGUSR1 ? 0 : 1);
}

Test(lifecycle, a_child_may_be_signalled_before_it_has_run)
{
    use_events(NULL);
    jobs(NULL);
    signal(SIGUSR1, region_in_handler);
    for (int i = 0; i < 20; i++) {
        int status = -1;
        pid_t child = fork();

        if (child == 0)
            _exit(pause());
        kill(child, SIGUSR1);
        waitpid(child, &status, 0);
        expect_equal(status, 0);
    }
}
