/* The benchmark runner, and the programs in bench/ and examples/ that are about caches. */
#include "bench.h"

#define BENCH " '" BUILD_FOLDER "/tests/benchmarks' "
#define SLOWER " '" BUILD_FOLDER "/tests/benchmarks-slower' "
#define MISSES "-e l1d-misses,l2-misses,llc-misses"

TestSuite(runner, .init = enter_scratch_folder, .fini = leave_scratch_folder);
TestSuite(simulated, .init = require_simulator, .fini = leave_scratch_folder);

Test(runner, lists_and_filters)
{
    expect_success(BENCH "--list --filter 'h*,spin'");
    cr_expect_str_eq(file_text("out"), "hundred\nspin/10\nspin/100\nspin/500\n");
    expect_success(BENCH "--list --filter='*/100'");
    cr_expect_str_eq(file_text("out"), "spin/100\n");
}

Test(runner, refuses_bad_options_with_the_cure)
{
    static const char *const cases[][2] = {
        {BENCH "--filter nothing", "see --list"}, {BENCH "--events instrutions", "instructions"},
        {BENCH "--format xml", "json, csv"},      {BENCH "--cold l4", "l1, l2 or llc"},
        {BENCH "--max-time 0,5", "such as 0.5"},  {BENCH "--iterations 0", "from 1"},
        {BENCH "--output", "needs a value"},      {BENCH "hundred", "--help"}};

    for (size_t i = 0; i < LENGTH(cases); i++) {
        expect_equal(run(cases[i][0]), 2);
        expect_contains(file_text("err"), cases[i][1]);
    }
    expect_equal(run(BENCH "--filter hundred --max-time 0.01 --output /no/folder/r.json"), 1);
    expect_contains(file_text("out"), "hundred");
}

Test(runner, names_each_mistake_and_measures_the_rest)
{
    expect_equal(run(BENCH "--events time --max-time 0.01 --filter wrong,hundred --output r.json"),
                 1);
    expect_equal(problem_count(saved(), "broken-benchmark", "wrong/1 was not measured: it ret"), 1);
    expect_equal(problem_count(saved(), "broken-benchmark", "`break`"), 1);
    expect_equal(problem_count(saved(), "broken-benchmark", "do not pair up"), 1);
    expect_equal(problem_count(saved(), "broken-benchmark", "a second PMC_LOOP"), 1);
    expect_equal(problem_count(saved(), "broken-benchmark", "flush_size"), 1);
    cr_expect_null(find_region(saved(), "wrong/2"));
    cr_expect_gt(total_of("hundred", "time"), 0);
}

Test(runner, uses_one_set_of_counters_for_all)
{
    expect_success("ulimit -n 16;" BENCH
                   "--events page-faults --filter many --iterations 1 --output r.json");
    expect_equal(json_array_size(json_object_get(saved(), "regions")), 63);
    expect_equal(total_of("many/4611686018427387904", "page-faults"), 0);
}

Test(runner, writes_the_json_of_google_benchmark)
{
    json_t *first;

    expect_success(
        BENCH "--events time,page-faults --filter hundred --iterations 100000 --format google");
    first = json_array_get(json_object_get(json_loads(file_text("out"), 0, NULL), "benchmarks"), 0);
    cr_expect_str_eq(text_at(first, "name"), "hundred");
    cr_expect_str_eq(text_at(first, "time_unit"), "ns");
    expect_equal(number_at(first, "iterations") % 100000, 0);
    expect_within(json_number_value(json_object_get(first, "real_time")) *
                      json_number_value(json_object_get(first, "bytes_per_second")) / 1e9,
                  1000, 1);
    cr_expect(json_is_number(json_object_get(first, "page-faults")));
}

Test(runner, reports_come_back_from_the_command_as_they_were)
{
    expect_success(BENCH
                   "--events time --max-time 0.01 --filter hundred,spin --output r.json >table");
    expect_success(PMC "report r.json | diff -B - table");
    expect_success(PMC "report -f csv r.json");
    expect_contains(file_text("out"), "\noperation,all,\"spin/100\",");
    expect_success(PMC "report -f google r.json");
    expect_contains(file_text("out"), "\"name\": \"spin/500\"");
}

Test(runner, under_a_gate_the_clock_does_not_choose_the_iterations)
{
    uint64_t operations;

    expect_success("PMC_GATE=1" BENCH
                   "--events time --filter spin/10 --max-time 9 --output r.json");
    operations = operations_of("spin/10");
    expect_success("PMC_GATE=1" BENCH
                   "--events time --filter spin/10 --max-time 1e-9 --output r.json");
    expect_equal(operations_of("spin/10"), operations);
}

Test(simulated, a_loop_of_known_length_reads_as_that_length)
{
    uint64_t operations;

    expect_success(SIMULATE "-e instructions" BENCH "--filter hundred,spin,paused");
    expect_equal(per_operation("hundred", "instructions"), 100);
    expect_within(per_operation("paused", "instructions"), 100, 1);
    expect_between(per_operation("spin/100", "instructions"), 200, 202);
    expect_between(per_operation("spin/500", "instructions"), 1000, 1002);
    expect_equal(json_array_size(json_object_get(saved(), "problems")), 0);
    operations = operations_of("hundred");
    expect_success(SIMULATE "-e instructions" BENCH "--filter hundred --max-time 0.000001");
    expect_equal(operations_of("hundred"), operations);
}

Test(simulated, warns_of_a_body_that_vanished_or_varies)
{
    expect_success(SIMULATE "-e instructions" BENCH "--filter 'odd_*,amortised,opaque'");
    expect_equal(problem_count(saved(), "unstable-benchmark", "amortised"), 1);
    expect_between(per_operation("opaque", "instructions"), 3, 8);
    expect_equal(problem_count(saved(), "empty-benchmark", "odd_vanished"), 1);
    expect_equal(problem_count(saved(), "unstable-benchmark", "odd_growing"), 1);
}

Test(simulated, cold_modes_empty_just_the_chosen_levels)
{
    static const char *const events[] = {"l1d-misses", "l2-misses", "llc-misses"};
    static const struct {
        const char *path;
        uint64_t misses[3];
    } cases[] = {{"warm", {0, 0, 0}},         {"cold/1", {100, 0, 0}},   {"cold/2", {100, 100, 0}},
                 {"cold/3", {100, 100, 100}}, {"flushed", {50, 50, 50}}, {"refilled", {100, 0, 0}}};

    expect_success(SIMULATE MISSES BENCH "--filter warm,cold,flushed,refilled");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        for (size_t level = 0; level < LENGTH(events); level++)
            expect_within(per_operation(cases[i].path, events[level]) + 2,
                          cases[i].misses[level] + 2, 2);
    }
    expect_success(SIMULATE MISSES BENCH "--filter warm --cold l2");
    expect_within(per_operation("warm", "l2-misses"), 100, 2);
}

Test(simulated, cold_misses_do_not_follow_the_stacks_alignment)
{
    expect_success("for size in 1 17 33 49; do PAD=$(printf %0${size}d 0)" SIMULATE
                   "-e l1d-misses" BENCH
                   "--filter cold/1,refilled 2>&1 | cksum; done | uniq | wc -l");
    cr_expect_str_eq(file_text("out"), "1\n");
    expect_within(per_operation("refilled", "l1d-misses"), 100, 2);
}

Test(simulated, a_gate_judges_one_operation)
{
    expect_success(PMC "gate -e instructions --save r.json --" BENCH "--filter spin");
    expect_success(PMC "gate --baseline r.json -l instructions=0 --" BENCH
                       "--filter spin --iterations 7");
    expect_equal(run(PMC "gate --baseline r.json --" SLOWER "--filter spin"), 1);
    expect_contains(file_text("out"), "FAILED: 2 of 3");
    expect_contains(file_text("out"), "  - pmc_benchmark_spin, program.c:");
    expect_equal(run(PMC "gate --baseline r.json --" BENCH "--filter spin,wrong"), 3);
}

Test(simulated, a_gate_gives_both_builds_the_same_operations_and_sees_amortised_work)
{
    expect_equal(
        run(PMC "gate -e instructions -r 1 --against" BENCH SLOWER "--filter uneven,amortised"), 1);
    expect_contains(file_text("out"), "FAILED: 2 of 2");
    expect_contains(file_text("out"), "  - pmc_benchmark_uneven, program.c:");
}

/* The three figures after the time, in the sweep's line for a size. */
static void expect_chase(const char *size, const char *misses)
{
    const char *line = strstr(file_text("table"), size);

    cr_assert(line, "no line for %s", size);
    cr_expect(strncmp(line + strlen(size) + 9, misses, strlen(misses)) == 0, "%.40s", line);
}

Test(simulated, the_sweep_has_one_miss_beyond_each_level_and_none_inside)
{
    expect_success(PMC "run --pmu sim --cache llc=2M " MISSES BUILT(
        "bench/sweep") "--max-size 4 --svg s.svg >table");
    expect_chase("\n   16 KiB", "   0.00   0.00   0.00");
    expect_chase("\n   64 KiB", "   1.00   0.00   0.00");
    expect_chase("\n  1.5 MiB", "   1.00   1.00   0.00");
    expect_chase("\n    4 MiB", "   1.00   1.00   1.00");
    expect_success("grep -E '^L2 +1 MiB +- +(1 MiB|896 KiB)$' table && grep -c polyline s.svg");
    expect_success(PMC "doctor | grep -c '^ok  sim l.*-misses'");
    cr_expect_str_eq(file_text("out"), "2\n");
}

Test(simulated, a_pair_touches_few_cache_lines)
{
    expect_success(SIMULATE BUILT("bench/pollution") "| awk '/instructions/ { print $1 }' >lines");
    expect_between(strtoul(file_text("lines"), NULL, 10), 5, 10);
    expect_between(strtoul(strchr(file_text("lines"), '\n'), NULL, 10), 11, 22);
}

Test(simulated, the_examples_show_the_misses_that_they_promise)
{
    expect_success(SIMULATE BUILT("examples/matrix"));
    expect_within(per_operation("by_columns/2048", "l2-misses") * 10 /
                      per_operation("by_rows/2048", "l2-misses"),
                  160, 2);
    expect_success(SIMULATE BUILT("examples/particles"));
    expect_within(per_operation("array_of_structs/1048576", "l2-misses") * 10 /
                      per_operation("struct_of_arrays/1048576", "l2-misses"),
                  160, 2);
    expect_success(SIMULATE BUILT("examples/search"));
    cr_expect_gt(per_operation("binary_search/16777216", "l2-misses"),
                 4 * per_operation("line_tree/16777216", "l2-misses"));
}
