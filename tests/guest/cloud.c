/* A small cloud guest: two general counters, a filter on llc-misses, and a trapped rdpmc. Without
 * the watchdog, cycles and instructions have counters of their own besides. */
#include "guest.h"

TestSuite(cloud, .init = set_up_guest, .fini = leave_scratch_folder);

#define GATE PMC "gate -r 2 "
#define AGAINST_ITSELF " --against" WORK "--" WORK "20 65536"

Test(cloud, a_filtered_event_is_withheld_everywhere)
{
    expect_success(AS_USER("PMC_OUTPUT=r.json PMC_EVENTS=llc-misses,l2-misses" WORK "20 65536"));
    expect_status("all/one", "llc-misses", "unavailable");
    expect_reason("all/one", "llc-misses", "hypervisor filters");
    expect_status("all/one", "l2-misses", "exact");
    expect_success(AS_USER(RUN "--" WORK "20 65536"));
    expect_reason("all/one", "llc-misses", "hypervisor filters");
    expect_reason("(process)", "llc-misses", "hypervisor filters");
    expect_success(AS_USER(PMC "list cache-misses,r412e,cpu/cache-misses/,longest_lat_cache.miss"));
    expect_contains(file_text("out"), "hypervisor filters");
    cr_expect_null(strstr(file_text("out"), " yes  "), "%s", file_text("out"));
    expect_success(AS_USER(BUILD_FOLDER "/tests/benchmarks --filter hundred --max-time 0.01"));
    expect_contains(file_text("err"), "hypervisor filters");
    cr_expect_eq(run(AS_USER(GATE "-l llc-misses=max:0" AGAINST_ITSELF)), 3);
}

Test(cloud, no_event_that_counts_is_taken_for_filtered)
{
    expect_success(AS_USER(PMC "list "
                               "branches,branch-misses,loads,stores,l1d-misses,l2-accesses,l2-"
                               "misses,llc-accesses,dtlb-misses,LLC-load-misses"));
    cr_expect_null(strstr(file_text("out"), "no ["), "%s", file_text("out"));
}

Test(cloud, doctor_finds_the_trap)
{
    expect_success(AS_USER(
        PMC
        "doctor") " | grep -E 'it traps rdpmc.*adds 10[0-9]{2} ns|cost of a pair +6[0-9]{3} ns'");
    expect_contains(file_text("out"), "it traps");
    expect_contains(file_text("out"), "cost of a pair");
}

/* Two counters in all, for any event. */
TestSuite(two_counters, .init = set_up_guest, .fini = leave_scratch_folder);

Test(two_counters, default_events_that_do_not_fit_are_dropped_with_one_notice)
{
    expect_success(WATCHDOG(0) AS_USER("PMC_OUTPUT=r.json" WORK "20 65536"));
    expect_equal(times_said("cannot count"), 1);
    expect_contains(file_text("err"), "cannot count l2-misses, llc-misses: too few counters");
    expect_exact_work(20, 65536);
    expect_status("all/one", "cycles", "exact");
    expect_success(AS_USER(RUN "--" WORK "20 65536"));
    expect_equal(times_said("cannot count"), 1);
    expect_exact_work(20, 65536);
    expect_exact_process("instructions", 1);
    expect_reason("all/one", "cycles", "too few counters");
}

Test(two_counters, the_last_one_goes_to_the_regions)
{
    expect_success(AS_USER(RUN "--" WORK "20 65536"));
    expect_exact_work(20, 65536);
    expect_reason("(process)", "instructions", "regions needed");
}

Test(two_counters, a_list_of_the_users_own_takes_turns)
{
    expect_success(
        WATCHDOG(0) AS_USER(RUN "-e instructions,cycles,l2-misses,llc-misses --" WORK "400 65536"));
    expect_status("all", "llc-misses", "scaled");
    expect_within(total_of("all", "instructions"), 400 * 65536, 12 * 65536);
}

Test(two_counters, a_gate_counts_what_its_rules_need_first)
{
    expect_success(WATCHDOG(0) AS_USER(GATE AGAINST_ITSELF));
    expect_success(AS_USER(GATE "-l llc-misses=5%" AGAINST_ITSELF));
    expect_contains(file_text("out"), "passed: 4 of 4");
    expect_success(
        AS_USER(GATE "-l llc-misses=5% -l l2-misses=5% -l 'cycles=9%@(process)'" AGAINST_ITSELF));
    expect_contains(file_text("out"), "passed: 7 of 7");
    expect_success(AS_USER(GATE "-l llc-misses=5% --save b.json --" WORK "20 65536"));
    expect_success(AS_USER(GATE "-l llc-misses=5% --baseline b.json --" WORK "20 65536"));
    cr_expect_eq(run(AS_USER(GATE "-l llc-misses=5% -l instructions=off --baseline b.json --" WORK
                                  "30 65536")),
                 1);
}
