/* What makes a benchmark's figures wrong, and its options. The program is features.c. */
#include "bench.h"

#define FEATURES BUILT("tests/features")
#define TIMED FEATURES "--events time --max-time 0.05 --output r.json --filter "
#define COUNTED SIMULATE "-e instructions" FEATURES "--filter "

TestSuite(timed, .init = enter_scratch_folder, .fini = leave_scratch_folder);
TestSuite(counted, .init = require_simulator, .fini = leave_scratch_folder);

static json_t *fact_of(const char *path, const char *key)
{
    return json_object_get(json_object_get(find_region(saved(), path), "benchmark"), key);
}

static double real_at(json_t *object, const char *key)
{
    cr_assert(json_is_number(json_object_get(object, key)), "no number \"%s\"", key);
    return json_number_value(json_object_get(object, key));
}

Test(counted, a_short_operation_costs_what_it_does_among_many)
{
    expect_success(SIMULATE "-e instructions,estimated-cycles" FEATURES "--filter 'multiply*'");
    expect_equal(per_operation("multiply_once", "instructions"), 1);
    expect_equal(per_operation("multiply_once", "estimated-cycles"), 3);
    expect_equal(per_operation("multiply_often", "estimated-cycles"), 300);
    expect_equal(json_array_size(json_object_get(saved(), "problems")), 0);
}

Test(counted, a_region_before_main_leaves_pauses_working)
{
    expect_success("EARLY=1" COUNTED "paused");
    expect_within(per_operation("paused", "instructions"), 100, 1);
    expect_equal(json_array_size(json_object_get(saved(), "problems")), 0);
    cr_expect_null(find_region(saved(), "early"));
}

Test(counted, a_batch_is_bounded_by_its_real_work)
{
    expect_success(COUNTED "copy,sleeps,hands_over");
    expect_between(operations_of("copy"), 5, 5 * 16);
    expect_between(operations_of("sleeps"), 5, 5 * 256);
    expect_equal(operations_of("hands_over"), 5);
}

Test(counted, small_figures_keep_their_digits)
{
    expect_success(SIMULATE "-e instructions,l2-misses" FEATURES
                            "--filter rare --iterations 1000000");
    expect_contains(file_text("err"), " 0.000010\n");
    expect_success(PMC "report -f csv r.json | grep '^operation.*l2-misses'");
    expect_contains(file_text("out"), ",0.00001000");
    expect_success(
        PMC "report -f google r.json | jq -e '.benchmarks[0][\"l2-misses\"] == 1e-5 and "
            ".context.caches[1] == {type: \"Unified\", level: 2, size: 1048576, num_sharing: 0}'");
}

Test(counted, work_on_other_threads_is_named_and_cautioned)
{
    expect_success(COUNTED "hands_over,paused,team");
    expect_equal(problem_count(saved(), "other-threads-worked", "hands_over"), 1);
    expect_equal(problem_count(saved(), "other-threads-worked", ""), 1);
    expect_success(PMC "gate -r 1 -l instructions=50% --against" FEATURES FEATURES
                       "--filter hands_over");
    expect_contains(file_text("out"), "other threads worked while hands_over ran");
}

Test(timed, work_on_other_threads_is_named)
{
    expect_success(TIMED "hands_over,paused");
    expect_equal(problem_count(saved(), "other-threads-worked", "hands_over"), 1);
    expect_equal(problem_count(saved(), "other-threads-worked", "paused"), 0);
}

Test(timed, cpu_time_stands_beside_time_and_a_gap_is_named)
{
    expect_success(TIMED "'sleeps*'");
    expect_contains(file_text("out"), "CPU time");
    expect_equal(problem_count(saved(), "off-cpu-benchmark", "sleeps had a CPU for only"), 1);
    expect_between(json_number_value(fact_of("sleeps", "cpu_time")), 1,
                   per_operation("sleeps", "time") / 2);
    expect_between(json_number_value(fact_of("sleeps_in_a_pause", "cpu_time")), 1000, 500000);
    expect_success(PMC
                   "report -f google r.json | jq -e '.benchmarks[0] | .cpu_time < .real_time / 2'");
}

Test(counted, parameters_run_in_every_combination)
{
    expect_success(FEATURES "--list --filter 'grid/*/4,grid/20,team'");
    cr_expect_str_eq(
        file_text("out"),
        "grid/10/4\ngrid/20/1\ngrid/20/2\ngrid/20/4\nteam/threads:1\nteam/threads:3\n");
    expect_success(COUNTED "grid");
    expect_between(per_operation("grid/10/2", "instructions"), 40, 42);
    expect_between(per_operation("grid/20/4", "instructions"), 160, 162);
}

Test(counted, a_variant_has_its_ratio_to_the_baseline_of_its_size)
{
    expect_success(COUNTED "'spin*'");
    expect_within(1000 * real_at(fact_of("spin3/2000", "relative"), "ratio"), 3000, 3);
    cr_expect_null(fact_of("spin1/2000", "relative"));
    expect_contains(file_text("err"), "3.00x more  spin1\n");
    expect_success(COUNTED "'spin*' --baseline spin3");
    expect_contains(file_text("err"), "3.00x fewer  spin3\n");
    expect_success(COUNTED "spin3");
    cr_expect_null(fact_of("spin3/2000", "relative"));
}

Test(counted, a_native_pass_gives_its_ratio_and_is_not_called_simulated)
{
    expect_success(SIMULATE "--passes -e time,instructions" FEATURES
                            "--max-time 0.05 --filter 'spin*/1000'");
    cr_expect_str_eq(text_at(fact_of("spin3/1000", "relative"), "event"), "time");
    cr_expect_null(strstr(file_text("err"), "(simulated)"));
    expect_contains(file_text("err"), "CPU time  instructions*\n");
    expect_success(PMC "report -f google r.json | jq -e '.context.caches[1].size == 1048576'");
}

Test(timed, variants_take_turns_and_their_ratio_has_an_interval)
{
    json_t *relative;

    expect_success("NOTES=1" TIMED "'spin*/1000' >shown && head -n 1 shown");
    expect_contains(file_text("out"), "31"
                                      "3113"
                                      "3113"
                                      "3113");
    relative = fact_of("spin3/1000", "relative");
    cr_expect(real_at(relative, "low") <= real_at(relative, "ratio") &&
              real_at(relative, "ratio") <= real_at(relative, "high") &&
              real_at(relative, "low") < real_at(relative, "high"));
    expect_success("grep -A1 '^relative time' shown >table &&" PMC
                   "report r.json | grep -A1 '^relative time' | cut -d x -f 1 | grep ' to '");
    expect_success(PMC "report -f csv r.json | grep -E "
                       "'^relative,all,\"spin3/"
                       "1000\",[0-9]+,\"time\",,ratio,,[0-9.]+,,[0-9.]+,,,,[0-9.]+,,,,\"spin1\"$'");
}

Test(timed, a_fixture_lasts_from_its_first_benchmark_to_its_last)
{
    expect_success("NOTES=1" TIMED "'fixed*'");
    expect_contains(file_text("out"), "<statestatestate>nonepmc");
    expect_success("NOTES=1" TIMED "fixed_never");
    cr_expect_null(strchr(file_text("out"), '<'));
    expect_equal(run("NO_FIXTURE=1" TIMED "'fixed*'"), 1);
    expect_equal(problem_count(saved(), "broken-benchmark", "its fixture returned NULL"), 3);
    cr_expect(find_region(saved(), "fixed_never"));
}

Test(counted, threads_are_counted_in_full_with_their_own_counters)
{
    expect_success(COUNTED "team");
    expect_between(per_operation("team/threads:1", "instructions"), 2000, 2010);
    expect_between(per_operation("team/threads:3", "instructions"), 4000, 4010);
    expect_equal(1000 * real_at(fact_of("team/threads:3", "counters"), "hits"), 2000);
    expect_contains(file_text("err"), "iterations  -0.00075\n");
    expect_success(PMC
                   "report -f google r.json | jq -e '.benchmarks[1] | .threads == 3 and .hits == 2 "
                   "and .[\"counter:iterations\"] == -0.00075'");
    expect_success(PMC "gate -e instructions -r 1 -l instructions=0.1% --against" FEATURES FEATURES
                       "--filter team");
    cr_expect_null(strstr(file_text("out"), "operations"));
}

Test(timed, the_rate_of_threads_is_that_of_all)
{
    expect_success(TIMED "team/threads:3 &&" PMC
                         "report -f google r.json | jq -e '.benchmarks[0] | "
                         ".items_per_second * .real_time / 1e9 | . > 29.99 and . < 30.01'");
}

Test(timed, a_mistake_on_one_thread_ends_all)
{
    static const char *const mistakes[] = {"wrong/0/threads:2 was not measured: it returned",
                                           "wrong/1/threads:2 was not measured: it returned",
                                           "`break`",
                                           "before its PMC_LOOP",
                                           "more than 8",
                                           "no number"};

    expect_equal(run(TIMED "wrong"), 1);
    for (size_t i = 0; i < LENGTH(mistakes); i++)
        cr_expect(problem_count(saved(), "broken-benchmark", mistakes[i]) > 0, "%s", mistakes[i]);
    expect_equal(problem_count(saved(), "broken-benchmark", ""), 6);
}

Test(timed, wrong_options_are_refused_with_the_cure)
{
    static const char *const cases[][2] = {{"REFUSED=range" FEATURES, "0 < first <= last"},
                                           {"REFUSED=threads" FEATURES, "1 to 1,024 threads"},
                                           {"REFUSED=many" FEATURES, "10,000 combinations"},
                                           {"REFUSED=twice" FEATURES, "two benchmarks"},
                                           {"REFUSED=chain" FEATURES, "is a baseline, and has one"},
                                           {FEATURES "--baseline spin", "see --list"}};

    for (size_t i = 0; i < LENGTH(cases); i++) {
        expect_equal(run(cases[i][0]), 1);
        expect_contains(file_text("err"), cases[i][1]);
    }
}

Test(timed, hwloc_gives_each_thread_a_cpu_of_its_own)
{
    if (run("[ $(nproc) -gt 1 ]") != 0)
        cr_skip_test("there is only one CPU");
    expect_success(
        "echo '#define _GNU_SOURCE\n#define PMC_BENCH_MAIN\n#include <pmc.h>\n#include <sched.h>\n"
        "PMC_BENCH_WITH(b, .threads = PMC_VALUES(2)) { cpu_set_t set;"
        "sched_getaffinity(0, sizeof set, &set);"
        "printf(\"on %d of %d \", sched_getcpu(), CPU_COUNT(&set)); PMC_LOOP(bench); }' >b.c &&"
        "cc -DPMC_HWLOC -I" SOURCE(
            "include") "b.c -lhwloc -pthread &&"
                       "./a.out --iterations 1 | grep -o 'on [0-9]* of 1 ' | sort -u | wc -l");
    cr_expect_str_eq(file_text("out"), "2\n");
}

Test(counted, the_examples_run_lambdas_and_show_false_sharing)
{
    expect_success(
        "g++ -std=c++11 -O1 -Wall -Wextra -Wpedantic -Wconversion -Werror -pthread -I" SOURCE(
            "include") SOURCE("examples/sorts.cpp") "&&" SIMULATE
                                                    "./a.out --filter '*double*/1000'");
    expect_between(100 * real_at(fact_of("heap_sort<double>/1000", "relative"), "ratio"), 110, 400);
    /* In a gate the threads take turns, however busy the machine is. */
    expect_success(PMC
                   "gate -r 1 --cache shared -e l1d-misses -l l1d-misses=10% --save r.json" BUILT(
                       "examples/sharing"));
    cr_expect_gt(total_of("one_line/threads:2", "l1d-misses"),
                 100 * (total_of("own_lines/threads:2", "l1d-misses") + 1));
}

#define FUNCTIONS(compiler)                                           \
    compiler " -Wall -Wextra -Wpedantic -Werror -I" SOURCE("include") \
        SOURCE("tests/bench/functions.cpp") "-xnone" LIBPMC

Test(counted, regions_take_their_functions_names_and_any_program_has_the_caches_sizes)
{
    expect_success(FUNCTIONS("cc -xc -std=c99") "&&" SIMULATE "./a.out");
    cr_expect_str_eq(file_text("out"), "1048576\n");
    cr_expect(find_region(saved(), "parse"));
    expect_success(FUNCTIONS("clang++ -std=c++11") "&&" SIMULATE "./a.out");
    cr_expect(find_region(saved(), "void parse()/static void Box<char>::fill() [Number = char]"));
    expect_success(FUNCTIONS("g++ -std=c++11") "&&" SIMULATE "./a.out");
    expect_equal(json_array_size(json_object_get(saved(), "regions")), 4);
    expect_success(FUNCTIONS("cc -xc -DPMC_DISABLE") "&& ./a.out");
    cr_expect_str_eq(file_text("out"), "0\n");
}
