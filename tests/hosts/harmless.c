/* pmc leaves its host what is the host's, and says what it could not measure. */
#include "hosts.h"

TestSuite(harmless, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(harmless, leaves_a_quarter_of_the_descriptors)
{
    expect_success(
        "ulimit -n 320; PMC_EVENTS=time,page-faults,minor-faults,major-faults,task-clock "
        "PMC_OUTPUT=r.json" HOST "crowd");
    expect_between(number_in_output(0), 80, 160);
    expect_between(problem_count(saved(), "unmeasured-threads", "left to the program"), 30, 60);
    expect_equal(calls_of("request"), 10000);
    cr_expect_str_eq(text_at(value_of(saved(), "request", "time"), "status"), "exact");
}

Test(harmless, reads_no_descriptor_that_is_no_longer_its_own)
{
    expect_success("PMC_EVENTS=page-faults PMC_OUTPUT=r.json" HOST "reuse-descriptors");
    expect_equal(calls_of("request"), 200);
    expect_contains(text_at(value_of(saved(), "request", "page-faults"), "reason"),
                    "closed their descriptors");
}

Test(harmless, keeps_off_the_numbers_of_closed_streams)
{
    expect_success("PMC_EVENTS=page-faults,minor-faults PMC_OUTPUT=r.json" HOST "close-streams");
    expect_equal(calls_of("request"), 100);
    expect_success(NATIVE HOST "close-streams 2>&-");
    expect_equal(calls_of("request"), 100);
}

Test(harmless, locks_no_memory_of_its_own)
{
    uint64_t locked;
    uint64_t resident;

    if (run("PMC_EVENTS=none" HOST "lock-memory") == 77)
        cr_skip_test("mlockall() is not allowed here");
    locked = number_in_output(0);
    resident = number_in_output(1);
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        expect_success(is_shared ? NATIVE HOST "lock-memory" : REPORTED HOST "lock-memory");
        expect_equal(calls_of("request"), 1600);
        expect_within(number_in_output(0), locked, 64);
        expect_between(number_in_output(1), 0, resident + 16 * 256);
    }
}

Test(harmless, a_query_costs_the_same_however_many_regions_there_are)
{
    uint64_t few;

    skip_without_simulator();
    expect_success(SIMULATED HOST "query-each 200");
    few = total_of("(process)", "instructions");
    expect_success(SIMULATED HOST "query-each 2000");
    expect_between(total_of("(process)", "instructions"), 5 * few, 12 * few);
}

Test(harmless, fibers_that_overlap_and_a_lost_task_are_named)
{
    for (int i = 0; i < 2; i++) {
        expect_success(i ? REPORTED HOST "overlap-fibers 0" : REPORTED HOST "overlap-fibers 1");
        expect_equal(problem_count(saved(), "overlapping-calls", "\"request\""), 1);
    }
    expect_success(REPORTED HOST "abandon-task");
    expect_equal(problem_count(saved(), "suspended-task", ""), 1);
}
