/* When a gate's repeats end. */
#include "gate.h"

/* With the default events, whose repeats first count only instructions. */
#define FULL_GATE PMC "gate "

static void set_up(void)
{
    require_simulator();
    expect_success(COMPILE("counted.c") "-o counted");
}

TestSuite(repeats, .init = set_up, .fini = leave_scratch_folder);

static void expect_runs(const char *command, int status, const char *part, size_t runs)
{
    unlink("runs");
    expect_verdict(command, status, part);
    cr_expect_eq(strlen(file_text("runs")), runs, "%s made %zu runs", command,
                 strlen(file_text("runs")));
}

Test(repeats, two_identical_runs_are_enough)
{
    expect_runs(FULL_GATE "--save r.json ./counted", 0, "passed", 2);
    cr_expect_eq(number_at(saved(), "runs"), 2);
    expect_runs(CHECK "./counted", 0, "passed", 2);
    expect_runs(CHECK "./counted 2", 1, "FAILED", 2);
    expect_runs(GATE "--against ./counted ./counted", 0, "passed", 4);
}

Test(repeats, a_gated_process_needs_no_more)
{
    expect_runs(FULL_GATE "-l 'instructions=1%@(process)' --save r.json ./counted", 0, "passed", 2);
    expect_runs(CHECK "./counted 1 191", 3, "unstable", 3);
}

Test(repeats, a_count_that_was_given_is_kept)
{
    expect_runs(GATE "-r 3 --save r.json ./counted", 0, "passed", 3);
    expect_runs(CHECK "./counted", 0, "passed", 3);
    expect_runs(GATE "-r 2 --save r.json ./counted", 0, "passed", 2);
    expect_runs(CHECK "./counted 12", 3, "unstable", 2);
}

Test(repeats, runs_that_differ_are_all_made)
{
    expect_runs(GATE "--save r.json ./counted", 0, "passed", 2);
    expect_runs(CHECK "./counted 121", 3, "unstable", 3);
    expect_runs(CHECK "-r 3 ./counted 112", 3, "unstable", 3);
}

/* The second run is made again with all events, and then agrees with the first. */
Test(repeats, a_difference_in_a_quick_repeat_counts)
{
    expect_runs(FULL_GATE "--save r.json ./counted 1212", 3, "unstable", 4);
}

Test(repeats, if_the_old_runs_differed_the_new_ones_are_all_made)
{
    expect_runs(GATE "-l instructions=200% --against ./counted ./counted 121", 0, "passed", 6);
}

Test(repeats, native_runs_are_all_made)
{
    expect_runs(PMC "gate -e page-faults -l instructions=off -l page-faults=1k --save r.json "
                    "./counted",
                0, "passed", 5);
}
