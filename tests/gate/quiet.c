/* What a gate makes repeat under the simulator. */
#include "gate.h"
#include "support/internals.h"

#define QUEUE " '" BUILD_FOLDER "/bench/task-queue' "

static void set_up(void)
{
    require_simulator();
    expect_success(COMPILE("restless.c") "-o restless");
}

TestSuite(quiet, .init = set_up, .fini = leave_scratch_folder);

Test(quiet, every_seed_repeats_unless_that_is_declined)
{
    expect_success(GATE "--save r.json -l instructions=0 ./restless && sleep 1");
    expect_verdict(CHECK "./restless", 0, "passed: 8 of 8");
    expect_verdict(GATE "--real-clock --save r.json -l instructions=0 ./restless", 3,
                   "CANNOT JUDGE 8 of 8");
    expect_contains(file_text("out"), "the clock or a random seed");
}

Test(quiet, regions_do_not_move_the_clock)
{
    expect_success(GATE "--save r.json -r 1 ./restless growing && ! grep clock_step r.json");
}

Test(quiet, a_run_that_is_no_gate_has_the_real_date)
{
    expect_success("[ $(" PMC "run --pmu sim date +%s) -le $(date +%s) ]");
}

Test(quiet, waits_take_their_time_on_both_clocks)
{
    uint64_t start = pmci_sys_now();

    expect_success(GATE "--save r.json -r 1 ./restless waits");
    cr_expect_geq(pmci_sys_now() - start, 600000000);
    expect_success(GATE "--save r.json -r 1 -l 'instructions=1%@(process)' sh -c 'timeout 0.2 "
                        "sleep 50; [ $? = 124 ]'");
}

Test(quiet, process_ids_still_name_their_processes)
{
    expect_success(GATE "--save r.json -r 1 ./restless ids");
}

Test(quiet, files_agree_with_the_clock_and_keep_real_times)
{
    expect_success(GATE "--save r.json -r 1 ./restless files");
    expect_success("[ $(find dated -mmin +0 -mmin -10) ]");
}

Test(quiet, a_clock_that_runs_otherwise_is_pointed_out)
{
    expect_success(GATE "--save r.json -r 1 ./restless deadline 7000");
    expect_verdict(CHECK "./restless deadline 7700", 1, "(+9.");
    expect_no_word("Cautions");
    expect_verdict(CHECK "./restless deadline 9000", 0, "Cautions\n- the simulator's clock moved");
}

Test(quiet, a_command_that_fails_gets_a_word_on_what_repeats)
{
    expect_verdict(GATE "--save r.json sh -c 'mkdir $$'", 3, "give --real-clock");
}

Test(quiet, threads_take_the_same_turns)
{
    expect_success(GATE "--save r.json -r 4 -l instructions=0.01%" QUEUE "0");
    expect_success(GATE "--save spin.json -l instructions=0.01% ./restless spin");
    expect_verdict(CHECK "-r 1" QUEUE "200000", 1, "- worker, instructions");
}

Test(quiet, an_interpreter_that_seeds_its_hashes_counts_the_same)
{
    if (access("/usr/bin/perl", X_OK) != 0)
        cr_skip_test("perl is missing");
    expect_success(GATE "--save r.json -l 'instructions=0@(process)' /usr/bin/perl -e "
                        "'$h{$_} = rand for 1 .. 2000; print sort keys %h'");
}
