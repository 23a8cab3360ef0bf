/* Tasks, and calls that overlap without them. */
#include "support/check.h"
#include "support/fake_kernel.h"

#include <pthread.h>

enum {
    TASKS = 10
};

static struct pmc_task tasks[TASKS];

static void set_up(void)
{
    fake.active = true;
    use_events("cycles,branches,time");
}

TestSuite(tasks, .init = set_up);

static void expect_figures(const char *region, uint64_t calls, uint64_t total, uint64_t self)
{
    struct pmc_stats stats = stats_of(region, "branches");

    expect_equal(stats.status, PMC_EXACT);
    expect_equal(stats.calls, calls);
    expect_equal(stats.total, total);
    expect_equal(stats.self, self);
}

static size_t problems(void)
{
    return json_array_size(json_object_get(report_json(), "problems"));
}

/* A request costs 1,111, of which its two parts take 110 and 1,000. */
static void run_slice(int slice)
{
    if (slice == 0) {
        PMC_BEGIN("request");
        fake_work(1);
        PMC_BEGIN("parse");
        fake_work(10);
    } else if (slice == 1) {
        fake_work(100);
        PMC_END("parse");
        pmc_region_begin("reply");
    } else {
        fake_work(1000);
        pmc_region_end("reply");
        PMC_END("request");
    }
}

static void *give_each_a_turn(void *slice)
{
    for (int i = 0; i < TASKS; i++) {
        expect_equal(pmc_task_resume(&tasks[i]), 0);
        run_slice(*(int *)slice);
        expect_equal(pmc_task_suspend(&tasks[i]), 0);
        fake_work(5); /* the scheduler's own */
    }
    return NULL;
}

static void expect_whole_requests(void)
{
    expect_figures("request", TASKS, TASKS * 1111, TASKS);
    expect_figures("parse", TASKS, TASKS * 110, TASKS * 110);
    expect_figures("reply", TASKS, TASKS * 1000, TASKS * 1000);
    expect_equal(stats_of("request", "cycles").min, 1111);
    expect_equal(stats_of("request", "cycles").max, 1111);
    expect_equal(problems(), 0);
}

Test(tasks, that_take_turns_count_their_own_work_inside_the_scheduler)
{
    PMC_BEGIN("loop");
    for (int slice = 0; slice < 3; slice++)
        give_each_a_turn(&slice);
    PMC_END("loop");
    expect_whole_requests();
    expect_figures("loop", 1, TASKS * (1111 + 15), TASKS * 15);
    cr_expect(region_exists("loop/request/reply", "cycles"));
}

Test(tasks, outlive_the_threads_that_they_ran_on)
{
    for (int slice = 0; slice < 3; slice++)
        on_threads(1, give_each_a_turn, &slice);
    expect_whole_requests();
}

Test(tasks, hold_any_depth_with_its_recursion_and_may_be_moved)
{
    static const char *const names[] = {"even", "odd"};

    for (int depth = 0; depth < 200; depth++) {
        pmc_region_begin(names[depth % 2]);
        fake_work(1);
    }
    expect_equal(pmc_task_suspend(&tasks[0]), 0);
    expect_equal(pmc_task_suspend(&tasks[0]), -EALREADY);
    fake_work(5000);
    tasks[1] = tasks[0];
    memset(&tasks[0], 0xff, sizeof tasks[0]);
    expect_equal(pmc_task_resume(&tasks[1]), 0);
    for (int depth = 200; depth-- > 0;)
        pmc_region_end(names[depth % 2]);
    expect_figures("even", 100, 200, 100);
    expect_figures("odd", 100, 199, 100);
    expect_equal(problems(), 0);
}

Test(tasks, are_scaled_only_by_the_time_that_they_missed_themselves)
{
    static const char *const names[] = {"shared", "alone"};

    for (int i = 0; i < 2; i++) {
        pmc_task_resume(&tasks[i]);
        pmc_region_begin(names[i]);
        fake_work(1000000);
        fake_miss(i == 0 ? 2000000 : 0);
        pmc_task_suspend(&tasks[i]);
    }
    fake_miss(50000000);
    for (int i = 0; i < 2; i++) {
        pmc_task_resume(&tasks[i]);
        fake_work(1000000);
        pmc_region_end(names[i]);
        pmc_task_suspend(&tasks[i]);
    }
    expect_figures("alone", 1, 2000000, 2000000);
    expect_equal(stats_of("shared", "branches").status, PMC_SCALED);
    expect_within(stats_of("shared", "branches").total, 4000000, 40000);
}

Test(tasks, have_no_value_after_a_thread_that_lacked_the_event)
{
    for (int slice = 0; slice < 3; slice++) {
        fake.open_error_of[PERF_COUNT_HW_CPU_CYCLES] = slice == 1 ? EMFILE : 0;
        on_threads(1, give_each_a_turn, &slice);
    }
    expect_equal(stats_of("request", "cycles").calls, TASKS);
    expect_equal(stats_of("request", "cycles").status, PMC_NOT_COUNTED);
}

/* As an event loop's callbacks do. Those of the first 100 rounds do not overlap. */
Test(tasks, are_the_cure_for_calls_that_overlap_on_one_stack)
{
    for (int round = 0; round < 102; round++) {
        int calls = round < 100 ? 1 : 3;

        PMC_OPAQUE(calls);
        for (int i = 0; i < calls; i++)
            PMC_BEGIN("callback");
        for (int i = 0; i < calls; i++)
            PMC_END("callback");
    }
    expect_equal(problem_count(report_json(), "overlapping-calls", "pmc_task_suspend"), 4);
}

static void descend(int depth)
{
    PMC_SCOPE("descend");
    if (depth > 0)
        descend(depth - 1);
}

static __attribute__((noinline)) void descend_with_large_frames(int depth)
{
    PMC_SCOPE("large"); /* its END may be a tail call */
    {
        char buffer[100000];

        PMC_KEEP(&buffer[0]);
        if (depth > 0)
            descend_with_large_frames(depth - 1);
        PMC_KEEP(&buffer[0]);
    }
}

Test(tasks, are_not_asked_of_true_recursion)
{
    for (int depth = 0; depth < 6; depth++) {
        descend(depth);
        descend_with_large_frames(depth);
    }
    expect_equal(stats_of("descend", "cycles").calls, 21);
    cr_expect(problems() == 0, "%s", report_text(PMC_TABLE));
}
