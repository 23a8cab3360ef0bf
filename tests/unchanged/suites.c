/* Google Benchmark suites as they are. PMC_TEST_BENCHMARK may give the flags for another version of
 * the library, or for a static one. */
#include "gate/gate.h"

#define SUITE(flags)                                                \
    "g++ -O2 -g -pthread" SOURCE("tests/unchanged/suite.cpp") flags \
        " ${PMC_TEST_BENCHMARK--lbenchmark}"

static void set_up(void)
{
    require_simulator();
    expect_success(SUITE("-o old"));
}

TestSuite(suites, .init = set_up, .fini = leave_scratch_folder);

/* Its name is one step of a path, slashes and all. */
static json_t *benchmark(const char *name)
{
    json_t *region;
    size_t i;

    json_array_foreach(json_object_get(saved(), "regions"), i, region) {
        if (strcmp(json_string_value(json_array_get(json_object_get(region, "path"), 0)), name) ==
            0)
            return region;
    }
    cr_assert_fail("there is no %s in %s", name, file_text("err"));
    return NULL;
}

static uint64_t per_iteration(const char *name, const char *event)
{
    json_t *region = benchmark(name);

    return number_at(json_object_get(json_object_get(region, "events"), event), "total") /
           number_at(region, "operations");
}

Test(suites, give_each_benchmark_its_own_work)
{
    static const struct {
        const char *name;
        uint64_t instructions;
    } cases[] = {{"BM_spin/64", 128},
                 {"BM_spin/4096", 8192},
                 {"BM_spin/1000000", 2000000},
                 {"threaded/50/threads:1", 100},
                 {"threaded/50/threads:3", 100},
                 {"fixed/50/iterations:77", 100},
                 {"patient/50/min_time:60.000/repeats:2", 100},
                 {"BM_paused", 2000},
                 {"BM_batches", 200},
                 {"twice/10 #2", 20},
                 {"BM_manual/manual_time", 2000}};

    expect_success(PMC
                   "run --benchmarks -e instructions,l1d-misses,estimated-cycles -o r.json ./old");
    for (size_t i = 0; i < LENGTH(cases); i++)
        expect_within(per_iteration(cases[i].name, "instructions"), cases[i].instructions + 10, 10);
    expect_equal(number_at(benchmark("fixed/50/iterations:77"), "operations"), 77);
    expect_equal(number_at(benchmark("BM_spin/64"), "operations"), 4096);
    expect_equal(number_at(benchmark("threaded/50/threads:3"), "operations"), 3 * 65536);
    cr_expect_lt(per_iteration("BM_warm", "instructions"), 2500);
    expect_equal(per_iteration("BM_warm", "l1d-misses"), 0);
    cr_expect_lt(per_iteration("BM_fresh", "estimated-cycles"), 1000000);
    expect_equal(problem_count(saved(), "broken-benchmark", "BM_skipped"), 1);
    cr_expect_str_empty(file_text("out"));
    expect_verdict(PMC "report --regions BM_spin/64 r.json", 0, "means of one iteration");
}

Test(suites, are_gated_with_no_flag)
{
    expect_success(SUITE("-DTURNS=2000 -o new"));
    expect_verdict(PMC "gate --against ./old -- ./new", 1, "FAILED: 2 of 16");
    expect_contains(file_text("out"), ", suite.cpp:900: +");
    expect_contains(file_text("out"), "\n- BM_changed/1, instructions/op");
    expect_contains(file_text("out"), "spin, suite.cpp:10: +3,800");
    expect_no_word("operations, and now has");
    expect_verdict(
        GATE
        "-r 1 -l instructions=off@BM_changed/1 -l instructions=off@lambda --against ./old ./new",
        0, "14 of 14");
}

Test(suites, are_measured_as_their_baseline_was)
{
    expect_success(GATE "-r 1 -l instructions=0 --save r.json ./old --benchmark_filter=BM_[cw]");
    expect_verdict(CHECK "./old --benchmark_filter=BM_[cw]", 0, "passed: 2 of 2");
    expect_success("sed -i '/\"benchmarks\": /d' r.json");
    expect_verdict(CHECK "./old --benchmark_list_tests", 3, "vanished");
}

Test(suites, are_recorded_on_request)
{
    expect_success(PMC "record --benchmarks -o r.json ./old --benchmark_filter=BM_paused 2>shown");
    expect_contains(file_text("shown"), "  BM_paused\n");
    expect_success("grep -q ' 32,0..    suite.cpp:10 ' shown");
}

Test(suites, that_cannot_be_read_say_why)
{
    expect_success(PMC "run --benchmarks true");
    expect_contains(file_text("err"), "no benchmark of Google Benchmark ran");
    expect_success("echo 'int main(){return puts(\"[--benchmark_list_tests={true|false}]\")<0;}' |"
                   "cc -include stdio.h -s -xc - -o stripped");
    expect_equal(run(PMC "run --benchmarks ./stripped"), 125);
    expect_contains(file_text("err"), "link it without -s");
    expect_verdict(GATE "-r 1 --against ./stripped ./stripped", 3, "link it without -s");
}

Test(suites, of_catch2_follow_the_recipe)
{
    expect_success("g++ -std=c++17 -I" SOURCE("include") SOURCE("tests/unchanged/catch2.cpp") LIBPMC
                   "-o tests &&" GATE "--save r.json ./tests");
    expect_within(total_of("with a result", "instructions"), 160000, 2500);
    expect_within(total_of("with none", "instructions"), 320000, 2500);
}
