/* A process that is running already, and the whole machine. */
#include "hosts.h"

/* Starts the process as $host. It does its work when a line is written to descriptor 9. */
#define START                              \
    "rm -f go ready said; mkfifo go;" HOST \
    "await-go <go & host=$!; exec 9>go;" UNTIL("[ -e ready ]") ";"
#define WHEN_MEASURING " 2>said &" UNTIL("grep -qs measuring said") ";"

TestSuite(attached, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(attached, run_counts_every_thread_as_perf_does)
{
    uint64_t counted;

    expect_success(START PMC "run -o r.json -e page-faults --pid $host" WHEN_MEASURING
                             "echo >&9; wait $!");
    counted = total_of("(process)", "page-faults");
    expect_between(counted, 4000, 4100);
    require("perf --version");
    expect_success(START
                   "perf stat -x' ' -e page-faults:u -p $host -o stat -- sh -c 'echo >&9; while [ "
                   "-d /proc/'$host'/fd/0 -o -p /proc/'$host'/fd/0 ]; do sleep 0.01; done';"
                   "grep page-faults stat");
    expect_within(number_in_output(0), counted, 20);
}

Test(attached, record_names_the_function)
{
    expect_success(START PMC "record -o r.json -e page-faults --pid $host" WHEN_MEASURING
                             "echo >&9; wait $! &&" PMC
                             "report --by function -f folded r.json | awk '/touch_pages/ { sum += "
                             "$NF } END { print sum }'");
    expect_equal(number_in_output(0), 4000);
}

Test(attached, end_at_a_signal_or_in_time_and_leave_the_process_running)
{
    expect_success(START PMC "run -o r.json --pid $host" WHEN_MEASURING
                             "kill $!; wait $! && kill -0 $host");
    expect_equal(total_of("(process)", "task-clock") / 10000000, 0);
    expect_success(START PMC
                   "run -o r.json --pid $host --duration 0.3 --interval 0.1 && kill -0 $host");
    expect_between(total_of("(process)", "time"), 300000000, 20000000000);
    expect_contains(file_text("err"), "from 0.00 s to ");
}

Test(attached, refuse_what_cannot_be_done_with_the_cure)
{
    static const char *const cases[][2] = {
        {PMC "run --pid 2147483647", "no running process"},
        {PMC "run --pid $$ true", "but not both"},
        {PMC "run --pid $$ --pmu sim", "cannot use the simulator"},
        {PMC "record --all-cpus -r 2", "--repeat"},
        {PMC "run --duration 1 true", "timeout 1"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        expect_equal(run(cases[i][0]), 125);
        expect_contains(file_text("err"), cases[i][1]);
    }
}

Test(attached, all_cpus_sees_other_processes_and_the_kernels_functions)
{
    if (run(PMC "record --all-cpus --duration 0.01") != 0) {
        expect_contains(file_text("err"), "perf_event_paranoid=0");
        cr_skip_test("this user may not watch every CPU");
    }
    expect_success(START PMC
                   "record --all-cpus -o r.json -e page-faults,cpu-clock:uk" WHEN_MEASURING
                   "echo >&9; wait $host; sleep 0.1; kill $!; wait $! &&" PMC
                   "report --by function -s page-faults -f folded r.json | awk '/touch_pages/ { "
                   "sum += $NF } END { print sum }'");
    expect_between(number_in_output(0), 1000,
                   100000); /* other tests may run it too, and crowd the rings */
    expect_success("grep -m1 -v '^0* ' /proc/kallsyms || exit 0;" PMC
                   "report -f csv r.json | grep -E '\"[a-z_0-9]+ in .kernel.\"'");
}
