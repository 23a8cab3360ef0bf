/* A CPU with four general counters, of which the NMI watchdog can make one too few. */
#include "guest.h"

TestSuite(skylake, .init = set_up_guest, .fini = leave_scratch_folder);

#define SIX "instructions,cycles,branches,loads,stores,l2-misses"

Test(skylake, a_group_that_lost_a_counter_counts_again_when_it_is_free)
{
    expect_success(WATCHDOG(0) "(usleep 60000; " WATCHDOG(1) "usleep 10000; " WATCHDOG(
        0) ") & " AS_USER(RUN "-e " SIX " --" WORK "1200 100000"));
    expect_status("all/one", "instructions", "scaled");
    expect_reason("all/one", "instructions", "NMI watchdog");
    expect_coverage("all/one", 0.85, 0.99);
    expect_within(total_of("all/one", "instructions"), 120000000, 120000);
    expect_within(total_of("all", "instructions"), 120000000, 1200000);
}

Test(skylake, a_scaled_parent_of_short_regions_is_within_three_percent)
{
    expect_success(WATCHDOG(0) "(usleep 30000; " WATCHDOG(1) ") & " AS_USER(
        "PMC_OUTPUT=r.json PMC_EVENTS=" SIX WORK "6000 10000"));
    expect_status("all", "instructions", "scaled");
    expect_within(total_of("all", "instructions"), 60000000, 1800000);
}

Test(skylake, a_list_of_the_users_own_takes_turns_and_every_output_says_so)
{
    expect_success(AS_USER(RUN "-e " SIX " --" WORK "100 200000"));
    expect_status("all", "instructions", "scaled");
    expect_status("(process)", "instructions", "not-counted");
    cr_expect_eq(run(AS_USER(PMC "compare -o v.json -o v.md r.json r.json")), 3);
    expect_contains(file_text("out"), "about 20,");
    expect_contains(file_text("out"), "Where a value is not exact");
    expect_contains(file_text("v.md"), "about 20,");
    expect_contains(file_text("v.json"), "\"status\": \"scaled\"");
    expect_success(AS_USER("PMC_EVENTS=none " RUN "-e " SIX
                           " -- sh -c 'for i in 1 2 3 4 5 6; do ls -lR /bin; done'"));
    expect_status("(process)", "instructions", "scaled");
}

Test(skylake, a_run_shorter_than_a_turn_is_told_so)
{
    expect_success(AS_USER("PMC_EVENTS=" SIX WORK "1 200"));
    expect_contains(file_text("err"), "take turns");
    cr_expect_null(strstr(file_text("err"), "other profilers"));
}

Test(skylake, passes_count_the_process_apart_where_there_is_one_counter)
{
    expect_success(AS_USER(RUN "--passes -e ref-cycles --" WORK "100 65536"));
    expect_contains(file_text("err"), "runs up to 2 times");
    expect_exact_process("ref-cycles", 3);
}

/* The code is what a pmc that did not know the CPU chose. */
Test(skylake, a_baseline_is_measured_with_its_own_codes)
{
    expect_success(
        AS_USER(PMC "gate -r 1 -e instructions,llc-misses -l llc-misses=1000% --save b.json --" WORK
                    "9 65536"));
    expect_success(
        "sed -i 's|raw/config=0x412e/|cache/config=0x10002/|' b.json; grep -q 0x10002 b.json");
    expect_success(AS_USER(PMC "gate -l llc-misses=1000% --baseline b.json --" WORK "9 65536"));
}

Test(skylake, doctor_finds_no_trap)
{
    expect_success(
        AS_USER(PMC "doctor") " | grep -E 'none traps rdpmc|cost of a pair +[0-9]{3} ns'");
    expect_contains(file_text("out"), "none traps");
    expect_contains(file_text("out"), "cost of a pair");
}

/* The work starts when pmc has said that it measures. */
#define ON_RUNNING(verb)                                                                          \
    "rm -f go said; mkfifo go; sh -c 'read x; exec" WORK                                          \
    "100 1048576' <go 2>&- & exec 9>go;" PMC verb                                                 \
    " -o r.json --pid $! 2>said & until grep -qs measuring said; do sleep 0.01; done; echo >&9; " \
    "wait $!"

Test(skylake, a_running_process_and_every_cpu_give_the_cycles_of_known_work)
{
    const uint64_t cycles = 2 * 100 * 1048576;

    expect_success("export PMC_EVENTS=none;" ON_RUNNING("run -e cycles"));
    expect_status("(process)", "cycles", "exact");
    expect_between(total_of("(process)", "cycles"), cycles, cycles + cycles / 100);
    expect_success("export PMC_EVENTS=none;" ON_RUNNING(
        "record") "&&" PMC "report --by object r.json | grep -E '^ *(9[5-9]|100).*  work$'");
    expect_between(total_of("(process)", "cycles"), cycles, cycles + cycles / 100);
    expect_success(
        PMC
        "record --all-cpus -o r.json -- dd if=/dev/zero of=/dev/null bs=64k count=2000 &&" PMC
        "report --by function --top 3 r.json | grep -E '(clear_user|read_zero)[a-z_]*  .kernel.$'");
    expect_equal(run(AS_USER(PMC "record --all-cpus --duration 1")), 125);
    expect_contains(file_text("err"), "perf_event_paranoid=0");
    expect_equal(run(AS_USER(PMC "run --pid 1")), 125);
    expect_contains(file_text("err"), "it must be your own");
}
