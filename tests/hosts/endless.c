/* Programs that do not exit, and a command that is killed. */
#include "hosts.h"

#include <signal.h>

TestSuite(endless, .init = enter_scratch_folder, .fini = leave_scratch_folder);

static const struct {
    const char *how;
    int status;
} endings[] = {
    {"15", 128 + SIGTERM}, {"2", 128 + SIGINT},  {"9", 128 + SIGKILL}, {"abort", 128 + SIGABRT},
    {"_exit", 7},          {"handler", SIGTERM}, {"exec", 0},          {"clone", 0},
    {"no-files", 0}};

static void leave_by(size_t ending, const char *command)
{
    setenv("HOW", endings[ending].how, 1);
    expect_equal(run(command), endings[ending].status);
    expect_equal(calls_of("request"), 300);
    expect_equal(calls_of("open"), 1);
    expect_equal(number_at(find_region(saved(), "request"), "thread_count"), 3);
    expect_equal(problem_count(saved(), "stray-end", "\"stray\""), 1);
}

#define LEAVE "env --default-signal" HOST "leave $HOW; exit $?"

Test(endless, calls_that_ended_are_reported_however_the_process_leaves)
{
    for (size_t i = 0; i < LENGTH(endings); i++)
        leave_by(i, "ulimit -c 0;" NATIVE LEAVE);
    leave_by(0, "PMC_THREADS=1" NATIVE LEAVE);
    expect_equal(json_array_size(json_object_get(saved(), "threads")), 3);
    expect_equal(run("PMC_INHERIT=1" NATIVE LEAVE), 128 + SIGTERM);
    expect_equal(calls_of("open/request"), 200);
    cr_expect_str_eq(text_at(find_region(saved(), "open"), "other_threads"), "excluded");
}

Test(endless, their_figures_are_those_of_a_process_that_exits)
{
    json_t *expected;

    skip_without_simulator();
    expect_success(SIMULATED HOST "leave 0");
    expected = json_deep_copy(find_region(saved(), "request"));
    for (size_t i = 0; i < LENGTH(endings); i++) {
        leave_by(i, "ulimit -c 0;" SIMULATED LEAVE);
        cr_expect(json_equal(find_region(saved(), "request"), expected), "%s: %s", endings[i].how,
                  file_text("err"));
    }
    json_decref(expected);
}

Test(endless, forked_workers_count_once_and_their_memory_is_freed)
{
    expect_success(NATIVE HOST "fork-workers 0200");
    expect_equal(calls_of("parent"), 1);
    expect_equal(calls_of("parent/request"), 20000);
    expect_between(number_in_output(0), 1, 200);
}

Test(endless, figures_that_were_written_over_are_refused)
{
    uint64_t refused = 0;

    for (int offset = 72; offset < 2000; offset += 56) {
        char text[8];

        snprintf(text, sizeof text, "%d", offset);
        setenv("OFFSET", text, 1);
        expect_success(NATIVE HOST "scribble $OFFSET");
        refused += problem_count(saved(), "lost-report", "written over");
    }
    cr_expect_gt(refused, 3);
}

Test(endless, periods_add_up_to_the_whole)
{
    expect_success(PMC "run -e page-faults --interval 0.1 -o r.json -- sh -c \"" HOST "pace;" HOST
                       "pace\" 2>&1 | sed '/threads;/q' | "
                       "awk '$1 == \"request\" { periods++; calls += $2; faults += $3 } END { "
                       "print periods, calls, faults }'");
    expect_between(number_in_output(0), 3, 60);
    expect_equal(number_in_output(1), 60);
    expect_equal(number_in_output(2), total_of("request", "page-faults"));
    expect_between(number_in_output(2), 600, 620);
    expect_equal(run(PMC "run --interval 0,5 true"), 125);
    expect_contains(file_text("err"), "such as 2 or 0.5");
}

static void expect_nothing_left(const char *pmc)
{
    setenv("PMC", pmc, 1);
    expect_success(
        "rm -f pid; mkdir t && { eval TMPDIR=$PWD/t exec $PMC \"sh -c 'setsid sleep 100 & echo "
        "\\$\\$ \\$! >p; mv p pid; wait'\" &" UNTIL("[ -e pid ]") "; kill -KILL $!; } &&" UNTIL(
            "rmdir t") "&&" UNTIL("! ps -o stat= -p \"$(cat pid)\" | grep -qv Z"));
}

Test(endless, a_command_that_is_killed_leaves_no_child_and_no_folder)
{
    skip_without_simulator();
    expect_nothing_left(NATIVE);
    expect_nothing_left(SIMULATED);
    expect_nothing_left(PMC "record -e page-faults");
}
