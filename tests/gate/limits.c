/* Where the simulator would change a program, it is mended or it is said. */
#include "gate.h"

#define SIMULATE PMC "run --pmu sim -e instructions -o r.json ./demanding "

static void set_up(void)
{
    require_simulator();
    expect_success(COMPILE("demanding.c") "-lm -o demanding");
}

TestSuite(limits, .init = set_up, .fini = leave_scratch_folder);

static void expect_limit(const char *command, const char *cause)
{
    cr_expect_neq(run(command), 0, "%s", command);
    expect_contains(file_text("err"), cause);
    expect_contains(file_text("r.json"), "\"simulator-differs\"");
}

static void expect_mended(const char *natively, const char *simulated)
{
    if (run(natively) != 0)
        cr_skip_test("it does not work natively here");
    expect_success(simulated);
}

Test(limits, are_not_met_by_a_plain_program)
{
    expect_success(SIMULATE "plain && ! grep simulator-differs r.json");
    expect_success("echo 'int main() { try { throw 1; } catch (int) {} }' | c++ -xc++ - -o "
                   "demanding &&" SIMULATE "&& ! grep simulator-differs r.json");
}

Test(limits, are_named_with_their_cure)
{
    expect_limit(SIMULATE "long-double", "code in demanding computes with long double");
    expect_limit(SIMULATE "rounding", "set a rounding mode");
    expect_limit(SIMULATE "flag", "exception flags");
    expect_limit(SIMULATE "heap", "sbrk()");
    expect_limit(SIMULATE "call", "refused system call 999");
    expect_limit(SIMULATE "reservation", "refused to map 1024 GiB");
    expect_limit(SIMULATE "mappings", "more mappings");
    expect_limit("ulimit -Sn 100;" SIMULATE "descriptors", "ulimit -n");
    expect_limit(SIMULATE "signal", "SIGRTMAX");
}

Test(limits, stand_above_the_table_of_a_verdict_that_passes)
{
    expect_verdict(GATE "-r 1 -l 'instructions=1%@(process)' --against sh sh -c "
                        "'./demanding long-double || true'",
                   0, "within limits\n\nCautions\n- code in demanding computes with long double");
}

Test(limits, of_features_are_named)
{
    if (run("./demanding vectors") != 0)
        cr_skip_test("this CPU has neither AVX-512 nor SHA");
    expect_limit(SIMULATE "vectors", "code in demanding asks for the CPU's features");
}

Test(limits, spare_adx)
{
    expect_mended("./demanding adx", SIMULATE "adx");
}

Test(limits, spare_newer_system_calls)
{
    expect_mended("./demanding pidfd", SIMULATE "pidfd");
}

Test(limits, spare_io_uring)
{
    expect_mended("./demanding io_uring", SIMULATE "io_uring");
    cr_expect_null(strstr(file_text("err"), "hung"));
}

Test(limits, end_a_hang_with_a_message)
{
    expect_success("./demanding hang");
    if (run(SIMULATE "hang") == 0)
        cr_skip_test("this Valgrind lets the call wait");
    expect_contains(file_text("err"),
                    "hung in the simulator, and was killed: it waited in system call 72");
}

Test(limits, let_sigterm_end_a_call_that_takes_no_signal)
{
    cr_expect_gt(
        run(SIMULATE
            "hang-alone & until [ -e locked ]; do sleep 0.1; done; sleep 1; kill $!; wait $!"),
        128);
}

Test(limits, take_no_long_sleep_for_a_hang)
{
    expect_success(PMC "run --pmu sim -e instructions sh -c 'trap : TERM; kill $PPID; sleep 5'");
}
