/* `pmc run --functions` */
#include "command/command.h"

#define BUILD(compiler, flags) \
    compiler " -I" SOURCE("include") SOURCE("tests/record/shapes.c") flags
#define HOOKS " -finstrument-functions -DPMC_FUNCTIONS "
#define RUN PMC "run -o r.json -e time --functions "

TestSuite(functions, .init = enter_scratch_folder, .fini = leave_scratch_folder);

static uint64_t calls_of(const char *path)
{
    return number_at(find_region(saved(), path), "calls");
}

static void expect_exact_calls(void)
{
    expect_equal(calls_of("line__new"), 1000);
    expect_equal(calls_of("line__new/point__new"), 2000);
    expect_equal(calls_of("point__new"), 1);
    expect_equal(calls_of("tree__new"), 21891);
    expect_equal(json_array_size(json_object_get(saved(), "regions")), 5);
    expect_equal(json_array_size(json_object_get(saved(), "problems")), 0);
}

Test(functions, become_regions_with_exact_calls)
{
    expect_success(BUILD("cc", HOOKS "-static -o static") "&&" RUN "'*__new' ./static");
    expect_exact_calls();
    expect_success(BUILD("c++ -x c++", HOOKS "-o plus") "&&" RUN "'p*__new,tree__new(int)' ./plus");
    expect_equal(calls_of("point__new(int)"), 2001);
    expect_equal(calls_of("tree__new(int)"), 21891);
    expect_success("./plus 2>&1 | cmp - /dev/null");
}

TestSuite(simulated_functions, .init = require_simulator, .fini = leave_scratch_folder);

Test(simulated_functions, are_counted_recorded_and_gated)
{
    expect_success(BUILD("cc", HOOKS "-O2 -o shapes"));
    expect_success(PMC "run -o r.json --pmu sim --functions '*__new' ./shapes");
    expect_contains(file_text("err"), "pmc: 4 functions match \"*__new\"\npmc: using");
    expect_exact_calls();
    expect_between(total_of("line__new/point__new", "instructions"), 2000 * 2000, 2000 * 2030);
    expect_success(PMC "record -o r.json --pmu sim --functions '*__new' ./shapes");
    expect_exact_calls();
    expect_success(PMC "gate --save r.json -r 1 --functions '*__new' ./shapes");
    expect_success(PMC "gate --baseline r.json ./shapes");
    expect_contains(file_text("out"), "passed: 4 of 4");
}

Test(functions, of_cplusplus_match_as_printed_or_bare)
{
    expect_success(
        "echo '#include <string>\n template <class T> T twice(T x) { return x; }"
        "std::string name(int) { return {}; } int two(int, int) { return twice(1); }"
        "struct V { int operator/(int) const; }; int V::operator/(int) const { return 0; }"
        "void back(int (*)(int)) {}' >more.cpp");
    expect_success(BUILD("c++ more.cpp -x c++", HOOKS "-o plus"));
    expect_success(RUN "'twice,name,two(int, int),V::operator/,back' --dry-run ./plus");
    cr_expect_str_eq(file_text("out"),
                     "V::operator/(int) const\nback(int (*)(int))\nint twice<int>(int)\n"
                     "name[abi:cxx11](int)\ntwo(int, int)\n");
    expect_success(RUN "twice,main ./plus");
    expect_equal(problem_count(saved(), "no-function-ran", ""), 1);
}

Test(functions, that_cannot_be_had_get_a_cure)
{
    static const char *const cases[][2] = {
        {RUN "'*__new,*__old' ./shapes", "\"*__old\" matches no function"},
        {RUN "'*__new' --max-functions 3 ./shapes", "give --max-functions 4"},
        {RUN "main ./hookless", "build it with -finstrument-functions -DPMC_FUNCTIONS"},
        {RUN "main ./stripped", "link it without -s"},
        {RUN "main ./script", "the program itself"},
        {PMC "run --dry-run ./shapes", "go with --functions"},
    };

    expect_success(BUILD("cc", HOOKS "-o shapes") "&& strip shapes -o stripped");
    expect_success(BUILD("cc", "-finstrument-functions -o hookless"));
    expect_success("echo ./shapes >script && chmod +x script");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        expect_equal(run(cases[i][0]), 125);
        expect_contains(file_text("err"), cases[i][1]);
    }
    expect_success(RUN "'*__new' --max-functions 1 --dry-run ./shapes && test ! -e r.json");
    cr_expect_str_eq(file_text("out"), "line__new\nnever__new\npoint__new\ntree__new\n");
    expect_success(BUILD("cc", "-DPMC_FUNCTIONS -o uncalled") "&&" RUN "main ./uncalled");
    expect_equal(problem_count(saved(), "no-function-ran", "-finstrument-functions"), 1);
}
