/* The line that a gate names, and how it reads. */
#include "gate/gate.h"

#define NUMBERS(flags) "cp" SOURCE("tests/unchanged/numbers.c") ". && cc -O2 numbers.c " flags
#define COPIES(compiler, flags) compiler " -g" SOURCE("tests/unchanged/copies.cpp") flags
#define SAVE GATE "-r 1 --save r.json --functions "

TestSuite(blame, .init = require_simulator, .fini = leave_scratch_folder);

Test(blame, falls_on_the_line_that_calls_the_library)
{
    expect_success(NUMBERS("-g -o old") "&&" SAVE "parse ./old");
    expect_success(NUMBERS("-g -DBUFFERS -o new") "&& rm old numbers.c");
    expect_verdict(CHECK "-o v.json ./new", 1, "\n  - parse_number, numbers.c:352");
    expect_contains(file_text("out"), ", in malloc, called 2,000 more times\n");
    expect_contains(file_text("out"), "\n  - release, numbers.c:400: +");
    expect_contains(file_text("out"), ", in free, called 2,000 more times; as release is ");
    expect_contains(file_text("v.json"), "\"file\": \"numbers.c\",\n          \"line\": 352");
    expect_success(NUMBERS("-g -DSORTS -o new"));
    expect_verdict(CHECK "./new", 1, "%\n  - by_value, numbers.c:500: +");
    expect_no_word("qsort");
}

Test(blame, follows_more_calls_up_to_their_cause)
{
    expect_success(NUMBERS("-g -o old") "&&" NUMBERS("-g -DTWICE -o new") "&&" SAVE "load ./old");
    expect_verdict(CHECK "./new", 1, "; as parse is called once more by load, numbers.c:600\n");
    expect_success(NUMBERS("-g -DBUFFERS -o new"));
    expect_verdict(CHECK "./new", 1, "parse_number, numbers.c:352");
    expect_contains(file_text("out"), "in malloc, called 2,000 more times\n");
}

Test(blame, passes_over_a_renamed_function)
{
    expect_success(NUMBERS("-g -o old") "&&" NUMBERS("-g -DSORTS -Dparse_number=scan -o new"));
    expect_verdict(GATE "-r 1 --functions load --against ./old ./new", 1, "%\n  - by_value");
    expect_no_word("scan");
}

Test(blame, holds_a_function_against_itself_with_other_parameters)
{
    expect_success("echo '#include <string>\n__attribute__((noipa)) int use(TYPE s){return s[0];}"
                   "int main(){return !use(std::string(99, 1));}' >use.cpp");
    expect_success("g++ -O2 -g '-DTYPE=const std::string&' use.cpp -o old &&"
                   "g++ -O0 -g -DTYPE=std::string use.cpp -o new");
    expect_verdict(GATE "-r 1 --functions use --against ./old ./new", 1, "FAILED: 1 of 1");
}

Test(blame, needs_no_debug_information_for_a_function)
{
    expect_success(NUMBERS("-o old") "&&" NUMBERS("-DBUFFERS -o new") "&&" SAVE "parse ./old");
    expect_verdict(CHECK "./new", 1, "\n  - parse_number: +");
    expect_contains(file_text("out"), "in malloc");
    expect_success(NUMBERS("-Dparse_number=PMC_number -DBUFFERS -o new"));
    expect_verdict(CHECK "./new", 1, "\n  - PMC_number: +");
}

Test(blame, names_a_copy_that_was_a_reference)
{
    static const char *const compilers[] = {"g++ -O2", "g++ -O0", "clang++ -O2", "g++ -O2 -static"};

    for (size_t i = 0; i < LENGTH(compilers); i++) {
        setenv("CXX", compilers[i], 1);
        expect_success(COPIES("$CXX", "-o old") "&&" COPIES("$CXX", "-DCOPIES -o new"));
        expect_success("rm -f r.json &&" SAVE "total ./old");
        expect_verdict(CHECK "./new", 1, "%\n  - total, copies.cpp:1010");
        expect_no_word("\n  - std::");
        expect_no_word("alloc:");
        expect_no_word("\n  - Row");
    }
}

Test(blame, is_by_function_for_a_baseline_that_has_no_lines)
{
    expect_success(NUMBERS("-g -o old") "&&" NUMBERS("-g -DBUFFERS -o new") "&&" SAVE
                                                                            "parse ./old");
    expect_success("sed -i '/\"places\": \"by-line\"/d' r.json");
    expect_verdict(CHECK "./new", 1, "\n  - malloc: +");
}

Test(blame, is_not_repeated_for_each_of_many_regions)
{
    expect_success(
        "for i in $(seq 20); do echo \"void f$i(void){spin();spin();}\"; done >all.h &&"
        "(echo '__attribute__((noinline)) void spin(void){for(volatile int i=0;i<N;i++);}';"
        "cat all.h; echo 'int main(){'; seq -f 'f%g();' 20; echo '}') >many.c");
    expect_success("cc -g -DN=1000 many.c -o old && cc -g -DN=1100 many.c -o new");
    expect_success(GATE "-r 1 --functions 'f[0-9]*' --against ./old ./new | grep -c spin,");
    cr_expect_str_eq(file_text("out"), "3\n");
    expect_verdict(GATE "-r 1 --functions 'f[0-9]*' --against ./new ./old", 0,
                   "\n10 more figures changed\n");
}

Test(blame, stands_above_a_count_of_what_is_unchanged)
{
    expect_success(NUMBERS("-g -o old") "&&" NUMBERS("-g -DSORTS -o new"));
    expect_verdict(PMC "gate -r 1 --functions parse_number,by_value -o v.md --against ./old ./new",
                   1, "\n1 check is unchanged\n");
    expect_no_word("parse_number");
    expect_no_word("(process)");
    expect_contains(file_text("v.md"), "1 check is unchanged\n\n<details>");
    expect_contains(strstr(file_text("v.md"), "<details>"), "parse\\_number");
}
