/* CPU 0 is a P-core with eight general counters, and CPU 1 an E-core with six. */
#include "guest.h"

TestSuite(alderlake, .init = set_up_guest, .fini = leave_scratch_folder);

#define MOVING WORK "600 65536 8000"

Test(alderlake, counts_stay_exact_while_the_thread_moves)
{
    expect_success(AS_USER("taskset 1" RUN "--" MOVING));
    expect_exact_work(600, 65536);
    expect_exact_process("instructions", 1);
    expect_success(AS_USER("taskset 1" RUN "--passes --" MOVING));
    expect_exact_process("instructions", 1);
    expect_exact_process("cycles", 2);
    expect_exact_process("l2-misses", 1);
    expect_exact_process("llc-misses", 1);
}

Test(alderlake, a_group_that_fits_only_the_p_core_counts_again_there)
{
    expect_success(AS_USER("taskset 1" RUN "-e "
                           "instructions,cycles,branches,branch-misses,llc-"
                           "accesses,llc-misses,l2-misses,l2-accesses --" MOVING));
    expect_status("all/one", "instructions", "scaled");
    expect_reason("all/one", "instructions", "one kind of core");
    expect_coverage("all/one", 0.35, 0.8);
    expect_within(total_of("all/one", "instructions"), 600 * 65536, 6 * 65536);
}

/* The emulated E-core counts an event's code in each 65,536 instructions, and a P-core's slots are
 * 8 an instruction. */
Test(alderlake, topdown_is_counted_on_both_kinds_of_core)
{
    expect_success(AS_USER(RUN "--pin 1 -e topdown-retiring --" WORK "100 65536"));
    expect_status("all/one", "topdown-retiring", "exact");
    expect_within(total_of("all/one", "topdown-retiring"), 100 * 0xc2, 400);
    expect_within(total_of("all/one", "slots"), 5 * 2 * 6553600, 655360);
    expect_success(AS_USER(RUN "--pin 0 --passes -e topdown-retiring --" WORK "100 65536"));
    expect_within(total_of("all/one", "slots"), 8 * 6553600, 655360);
    expect_exact_process("slots", 8);
    expect_exact_process("topdown-retiring", 8);
    expect_success(AS_USER(RUN "--pin 1 -e topdown-retiring,topdown-heavy-ops --" WORK "1 200"));
    expect_reason("all/one", "topdown-retiring", "only some kinds of core");
}

/* Its encodings are made those of a pmc that counted topdown on P-cores only. */
Test(alderlake, a_baseline_is_measured_on_its_own_kinds_of_core)
{
    expect_success(AS_USER(PMC "gate -r 1 --pin 0 --passes -e instructions,topdown-retiring -l "
                               "topdown-retiring=50% --save b.json --" WORK "9 65536"));
    expect_success(
        "grep -q cpu_atom/config b.json && sed -i 's| + cpu_atom/config=0x[0-9a-f]*/u||' b.json");
    expect_success(
        AS_USER(PMC "gate --pin 0 -l topdown-retiring=50% --baseline b.json --" WORK "9 65536"));
}

Test(alderlake, intels_names_are_known)
{
    expect_success(AS_USER(RUN "--pin 0 -e mem_load_retired.l3_miss --" WORK "100 65536"));
    expect_within(total_of("all/one", "mem_load_retired.l3_miss"), 100 * 0x20d1, 0x20d1);
}

/* Here the E-core's ticks are 5 ms ahead. The kernel's own time is wrong until it stops using them,
 * so no other suite can share this machine. */
TestSuite(own_ticks, .init = set_up_guest, .fini = leave_scratch_folder);

/* Guest time passes for one CPU while the other runs, so a call can take a little longer. */
Test(own_ticks, time_is_true_where_each_cpu_has_ticks_of_its_own)
{
    expect_success(CLOCKSOURCE("hpet") AS_USER("taskset 1" RUN "--" WORK "600 65536 1000"));
    expect_between(number_at(value_of(saved(), "all/one", "time"), "min"), 65000, 67000);
    expect_between(number_at(value_of(saved(), "all/one", "time"), "max"), 65000, 3000000);
    expect_between(total_of("all", "time"), 600 * 65536, total_of("(process)", "time"));
}
