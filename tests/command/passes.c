/* Real time beside simulated events, from two runs. */
#include "command.h"

#define TWICE PMC "run --pmu sim --passes -o r.json "
#define NOTE_RUN "sh -c 'echo >>runs; "

TestSuite(passes, .init = require_simulator, .fini = leave_scratch_folder);

static const char *source_of(size_t event)
{
    return text_at(json_array_get(json_object_get(saved(), "events"), event), "source");
}

/* Valgrind's own pages would be thousands of faults. */
Test(passes, give_the_native_runs_events_in_the_order_of_the_list)
{
    expect_success(TWICE "-e page-faults,instructions,time --" SUBJECT "loop 50000");
    expect_contains(file_text("err"),
                    "runs twice: simulated, and then natively for page-faults, time");
    cr_expect_str_eq(source_of(0), "software");
    cr_expect_str_eq(source_of(1), "simulated");
    cr_expect_str_eq(source_of(2), "clock");
    expect_within(total_of("spin", "instructions"), 100000, 8);
    expect_between(total_of("(process)", "page-faults"), 20, 1000);
    expect_between(total_of("spin", "time"), 1, total_of("(process)", "time"));
    expect_equal(json_array_size(json_object_get(saved(), "problems")), 0);
}

Test(passes, add_time_to_the_default_events_and_repeat_with_the_same_input)
{
    expect_success("echo in >in &&" TWICE "-r 2 cat <in");
    cr_expect_str_eq(file_text("out"), "in\nin\nin\nin\n");
    expect_contains(file_text("err"), "  time  spread  instr");
    expect_equal(
        number_at(json_object_get(value_of(saved(), "(process)", "time"), "spread"), "runs"), 2);
}

Test(passes, are_only_offered_without_the_flag)
{
    expect_success(PMC "run --pmu sim -e time,instructions " NOTE_RUN "' && wc -l <runs");
    cr_expect_str_eq(file_text("out"), "1\n");
    expect_success(PMC "run --pmu sim -e time,instructions true");
    expect_contains(
        file_text("err"),
        "--passes adds them with a second, native run, which repeats the command's effects");
    expect_success("rm runs &&" TWICE "-e instructions " NOTE_RUN "' && wc -l <runs");
    cr_expect_str_eq(file_text("out"), "1\n");
}

Test(passes, stop_after_a_run_that_fails_or_empties_a_pipe)
{
    expect_equal(run(TWICE NOTE_RUN "exit 7'"), 7);
    expect_contains(file_text("err"), "the native run was not made");
    cr_expect_str_eq(file_text("runs"), "\n");
    cr_expect_str_eq(text_at(value_of(saved(), "(process)", "time"), "status"), "not-counted");
    expect_success("rm runs && echo in |" TWICE NOTE_RUN "cat'");
    cr_expect_str_eq(file_text("runs"), "\n");
    expect_equal(problem_count(saved(), "piped-input", "standard input"), 1);
    expect_success("echo unread |" TWICE "true");
    expect_equal(json_array_size(json_object_get(saved(), "problems")), 0);
    cr_expect_gt(total_of("(process)", "time"), 0);
}

Test(passes, time_only_the_process_where_the_simulator_makes_regions)
{
    expect_success(TWICE "--functions main --" SUBJECT "loop 50000");
    expect_contains(file_text("err"), "of that run there is only (process)");
    cr_expect_gt(total_of("(process)", "time"), 0);
    cr_expect_str_eq(text_at(value_of(saved(), "main/spin", "time"), "status"), "not-counted");
    cr_expect_null(find_region(saved(), "spin"));
    expect_equal(json_array_size(json_object_get(saved(), "problems")), 0);
}
