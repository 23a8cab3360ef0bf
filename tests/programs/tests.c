/* What a user sees of whole programs: at exit, across fork and exec, and at dlclose. */
#include "support/check.h"

#include <glob.h>
#include <signal.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCENARIO " '" BUILD_FOLDER "/tests/scenario' "

static void set_up(void)
{
    enter_scratch_folder();
    unsetenv("PMC_REGIONS");
    setenv("PMC_EVENTS", "time,page-faults", 1);
}

TestSuite(programs, .init = set_up, .fini = leave_scratch_folder);

static int occurrences(const char *text, const char *part)
{
    int count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static uint64_t calls_in(const char *file, const char *path)
{
    json_t *region = find_region(parse_report(file_text(file)), path);

    return region ? number_at(region, "calls") : 0;
}

/* Checks how many files match, and returns the region's calls over them all. */
static uint64_t calls_in_files(const char *pattern, size_t files, const char *path)
{
    glob_t found = {0};
    uint64_t calls = 0;

    glob(pattern, 0, NULL, &found);
    expect_equal(found.gl_pathc, files);
    for (size_t i = 0; i < found.gl_pathc; i++)
        calls += calls_in(found.gl_pathv[i], path);
    globfree(&found);
    return calls;
}

Test(programs, print_a_table_on_stderr_and_each_notice_once)
{
    expect_equal(run("PMC_EVENTS=time,nonsense" SCENARIO "plain"), 0);
    cr_expect_str_eq(file_text("out"), "program output\n");
    expect_contains(file_text("err"), "\njob     1,235 ");
    expect_equal(occurrences(file_text("err"), "no event has this name"), 1);
}

Test(programs, with_nothing_to_say_print_nothing)
{
    expect_equal(run(SCENARIO "nothing"), 0);
    cr_expect_str_empty(file_text("err"));
    expect_equal(run("PMC_EVENTS=none PMC_OUTPUT=r.json" SCENARIO "plain"), 0);
    cr_expect_str_empty(file_text("err"));
    cr_expect_neq(access("r.json", F_OK), 0);
}

Test(programs, with_no_regions_still_replace_the_last_report)
{
    expect_equal(run("PMC_OUTPUT=r.json" SCENARIO "plain"), 0);
    expect_equal(calls_in("r.json", "job"), 1235);
    expect_equal(run("PMC_OUTPUT=r.json" SCENARIO "nothing"), 0);
    expect_equal(calls_in("r.json", "job"), 0);
}

Test(programs, write_where_they_started)
{
    expect_equal(run("PMC_OUTPUT=r.json" SCENARIO "moves-away"), 0);
    expect_equal(calls_in("r.json", "job"), 1);
}

Test(programs, fall_back_on_stderr_when_the_file_fails)
{
    expect_equal(run("PMC_OUTPUT=missing/r.json" SCENARIO "plain"), 0);
    expect_contains(file_text("err"), "missing/r.json: the report cannot be written (No such file");
    expect_contains(file_text("err"), "1,235");
    expect_equal(run("PMC_OUTPUT=/dev/full" SCENARIO "plain"), 0);
    expect_contains(file_text("err"), "No space left");
    expect_contains(file_text("err"), "1,235");
}

Test(programs, tell_a_sandbox_from_absent_hardware)
{
    expect_equal(run("PMC_EVENTS=time,cycles" SCENARIO "in-a-sandbox EPERM"), 0);
    expect_contains(file_text("err"), "--cap-add PERFMON");
    expect_equal(run("PMC_EVENTS=time,cycles" SCENARIO "in-a-sandbox ENOSYS"), 0);
    expect_contains(file_text("err"), "allow it in the sandbox");
    expect_contains(file_text("err"), "1,235");
}

Test(programs, with_few_descriptors_count_every_call_and_say_who_went_without)
{
    expect_equal(run("ulimit -n 32; PMC_OUTPUT=r.json" SCENARIO "crowd"), 0);
    expect_equal(calls_in("r.json", "job"), 64);
    expect_between(
        problem_count(parse_report(file_text("r.json")), "unmeasured-threads", "ulimit -n"), 32,
        63);
}

Test(programs, can_append_the_table_to_their_own_output)
{
    expect_equal(run("PMC_OUTPUT=/dev/stdout" SCENARIO "plain"), 0);
    expect_contains(file_text("out"), "program output\npmc: 2 threads");
}

Test(programs, ignore_the_locale)
{
    if (run("localedef -i fr_FR -f UTF-8 ./fr") != 0) {
        cr_assert_null(getenv("CI"), "%s", file_text("err"));
        cr_skip_test("no French locale can be made; install locales");
    }
    expect_equal(run("LOCPATH=$PWD LC_ALL=fr PMC_OUTPUT=r.csv" SCENARIO "in-locale"), 0);
    expect_contains(file_text("r.csv"), "\"job\",1235,\"time\",\"clock\",ns,exact,");
    expect_contains(file_text("r.csv"), ",1.000000,\n");
}

Test(programs, that_fork_keep_their_report_and_children_write_their_own)
{
    expect_equal(run("PMC_OUTPUT=r.json" SCENARIO "forks"), 0);
    expect_equal(calls_in("r.json", "parent"), 1);
    expect_equal(calls_in("r.json", "job"), 0);
    expect_equal(calls_in_files("r.*.json", 2, "job"), 1);
    expect_equal(calls_in_files("r.*.json", 2, "parent"), 0);
    expect_equal(run("grep -l -e stray-end -e missing-end r*.json"), 1);
    expect_equal(run("PMC_OUTPUT=p%p.json" SCENARIO "forks"), 0);
    expect_equal(calls_in_files("p*.json", 3, "job"), 1);
    calls_in_files("p*.*.json", 0, "job");
}

Test(programs, that_start_others_before_their_first_region_keep_their_report)
{
    expect_equal(run("PMC_OUTPUT=r.json" SCENARIO "starts-children"), 0);
    expect_equal(calls_in("r.json", "parent"), 1);
    expect_equal(calls_in_files("r.*.json", 2, "job"), 2 * 1235);
}

Test(programs, leave_no_descriptor_to_what_they_exec)
{
    expect_equal(run("mkdir reports && PMC_OUTPUT=reports/r.json" SCENARIO "execs"), 0);
    expect_contains(file_text("out"), "/err");
    expect_equal(occurrences(file_text("out"), "perf_event"), 0);
    expect_equal(occurrences(file_text("out"), "reports"), 0);
}

Test(programs, can_exit_while_threads_run_regions)
{
    for (int i = 0; i < 20; i++) {
        cr_assert_eq(run("PMC_OUTPUT=r.json" SCENARIO "exits-in-the-thick-of-it"), 7);
        expect_equal(calls_in("r.json", "unfinished/atexit"), 1);
        expect_equal(problem_count(parse_report(file_text("r.json")), "missing-end", "unfinished"),
                     1);
    }
}

Test(programs, can_exit_from_a_handler_that_interrupted_pmc)
{
    for (int i = 0; i < 20; i++) {
        cr_assert_eq(run("PMC_EVENTS=time PMC_OUTPUT=r.json" SCENARIO "exits-from-a-handler"),
                     SIGALRM);
        cr_expect_gt(calls_in("r.json", "job"), 0);
    }
}

Test(programs, can_call_pmc_after_its_shutdown)
{
    expect_equal(run("PMC_OUTPUT=r.json" SCENARIO "calls-after-shutdown"), 0);
    cr_expect_str_eq(file_text("out"), "survived\n");
    expect_equal(calls_in("r.json", "job"), 1);
}

Test(programs, can_unload_a_copy_of_pmc_under_living_threads)
{
    expect_equal(
        run("PMC_OUTPUT=r.json" SCENARIO "loads-plugins '" BUILD_FOLDER "/tests/libplugin.so'"), 0);
    expect_equal(calls_in("r.json", "job"), 1);
    expect_equal(calls_in_files("r.*.json", 3, "plugin"), 6);
}

Test(programs, that_are_setuid_ignore_the_environment)
{
    struct statvfs mount;

    if (geteuid() != 0 || statvfs(".", &mount) != 0 || mount.f_flag & ST_NOSUID)
        cr_skip_test("only root can make a setuid program, and not on a nosuid mount");
    cr_assert_eq(run("cp" SCENARIO "s && chown nobody s && chmod 4755 s && chmod 777 ."), 0);
    expect_equal(run("PMC_REGIONS=other PMC_OUTPUT=r.json ./s plain"), 0);
    cr_expect_neq(access("r.json", F_OK), 0);
    expect_contains(file_text("err"), "1,235");
}

Test(programs, use_read_under_valgrind)
{
    if (run("command -v valgrind") != 0) {
        cr_assert_null(getenv("CI"));
        cr_skip_test("valgrind is missing");
    }
    expect_equal(run("valgrind --tool=none '" BUILD_FOLDER "/tests/under-valgrind'"), 0);
}

Test(programs, the_examples_run_here)
{
    expect_equal(run("PMC_EVENTS= PMC_OUTPUT=r.json '" BUILD_FOLDER "/examples/compress'" SCENARIO),
                 0);
    cr_expect_gt(calls_in("r.json", "file/verify/inflate"), 1);
    cr_expect_gt(
        number_at(value_of(parse_report(file_text("r.json")), "file/deflate", "time"), "total"), 0);
    expect_equal(run("'" BUILD_FOLDER "/examples/counters'"), 0);
    expect_contains(file_text("out"), "page-faults");
}
