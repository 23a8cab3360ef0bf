/* Regions as compilers, linkers and libraries meet them. */
#include "hosts.h"

#define SCOPES FLAGS SOURCE("tests/hosts/scopes.cpp")
#define LIBRARY FLAGS "-DPMC_LIBRARY" SOURCE("tests/hosts/library.c")
#define LIBRARY_HOST FLAGS SOURCE("tests/hosts/library_host.c")
#define SHARED_LIBPMC " '" BUILD_FOLDER "/lib/libpmc.so' -Wl,-rpath,'" BUILD_FOLDER "/lib' "
#define IMPLEMENTATION " -O0 -I" SOURCE("include") SOURCE("tests/support/implementation.c")

TestSuite(building, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(building, scopes_of_an_inline_function_keep_their_names_in_every_file)
{
    require("clang++ --version");
    expect_success("echo 'extern \"C\" void a(), b(); int main() { a(); b(); }' >main.cpp");
    for (int i = 0; i < 4; i++) {
        setenv("CXX", i / 2 ? "clang++" : "g++", 1);
        setenv("LEVEL", i % 2 ? "-O0" : "-O2", 1);
        expect_success("$CXX" SCOPES "$LEVEL -DENTRY=a -DNAME='\"a\"' -c -o a.o &&"
                       "$CXX" SCOPES "$LEVEL -DENTRY=b -DNAME='\"b\"' -DSHIFTED -c -o b.o &&"
                       "$CXX main.cpp a.o b.o" LIBPMC "&&" REPORTED "./a.out");
        expect_equal(calls_of("a/cheap") + calls_of("a/dear") + calls_of("a/step/lambda"), 3);
        expect_equal(calls_of("b/cheap"), 1);
        expect_equal(calls_of("b/dear"), 1);
    }
}

Test(building, plugins_that_share_a_template_each_use_their_own_pmc)
{
    expect_success("cc -fPIC -c" IMPLEMENTATION "&& for name in a b; do g++" SCOPES
                   "-shared -fPIC -DENTRY=run -DNAME=\\\"$name\\\" implementation.o -o $name.so || "
                   "exit; done");
    expect_success(
        "echo '#include <dlfcn.h>\nint main(int n, char **v) { while (*++v) "
        "((void (*)(void))dlsym(dlopen(*v, RTLD_NOW), \"run\"))(); }' | cc -x c - -ldl &&" NATIVE
        "./a.out ./a.so ./b.so");
    expect_equal(calls_of("a/step/lambda"), 1);
    expect_equal(calls_of("b/step/lambda"), 1);
    expect_equal(calls_of("b/dear"), 1);
}

Test(building, a_goto_past_a_scope_is_a_named_problem_and_no_crash)
{
    expect_success(
        "echo '#include <pmc.h>\n"
        "static int f(int fails) { if (fails) goto out; PMC_SCOPE(\"load\"); out: return 0; }\n"
        "static void soil(void) { volatile char b[256]; for (int i = 0; i < 256; i++) b[i] = 85; "
        "(void)b; }\n"
        "int main(int n, char **v) { soil(); return f(n) + f(!v); }' >goto.c");
    for (int i = 0; i < 2; i++) {
        setenv("LEVEL", i ? "-O0" : "-O2", 1);
        expect_success("gcc" FLAGS "$LEVEL -Wtrampolines goto.c" LIBPMC "&&" REPORTED "./a.out");
        expect_equal(calls_of("load"), 1);
        expect_equal(problem_count(saved(), "stray-end", "goto"), 1);
    }
}

Test(building, strict_cpp_gets_no_warning)
{
    require("clang++ --version");
    expect_success(
        "echo '#include <pmc.h>\nPMC_BENCH(a) { PMC_LOOP(bench) PMC_CLOBBER(); }\n"
        "PMC_BENCH_SIZES(b, 1, 2) { PMC_LOOP(bench) PMC_KEEP(bench->size); }' >bench.cpp");
    expect_success(
        "for cxx in 'g++ -Wuseless-cast' clang++; do for flag in -DPMC_LIBRARY -DPMC_BENCH_MAIN; "
        "do "
        "$cxx $flag -std=c++11 -Wold-style-cast -Wzero-as-null-pointer-constant -Wshadow -pedantic "
        "-fsyntax-only" SCOPES "bench.cpp || exit; done; done");
}

static void expect_little_left_behind(void)
{
    expect_success("PMC_EVENTS=page-faults,minor-faults PMC_OUTPUT=r.json timeout 60 ./a.out");
    expect_between(number_in_output(0), 0, 8);
    expect_between(number_in_output(1), 0, 32);
    expect_between(calls_of("malloc"), 100, 1000);
}

Test(building, an_allocator_may_have_regions)
{
    expect_success("cc" FLAGS "-fno-builtin -I" SOURCE("tests") SOURCE("tests/hosts/allocator.c")
                       LIBPMC);
    expect_little_left_behind();
    cr_expect_gt(problem_count(saved(), "after-thread-end", "free()"), 0);
    expect_equal(problem_count(saved(), "interrupted", ""), 0);
    require("musl-gcc --version");
    expect_success("musl-gcc -fno-builtin -I" SOURCE("tests") SOURCE("tests/hosts/allocator.c")
                       IMPLEMENTATION);
    expect_little_left_behind();
}

static void expect_dormant_until_asked(void)
{
    expect_success("./plain");
    cr_expect_str_empty(file_text("err"));
    expect_success("PMC_EVENTS=time ./plain");
    expect_contains(file_text("err"), "\n  inner ");
    expect_success(NATIVE "./plain");
    expect_equal(calls_of("library/named"), 2);
    expect_success("./user");
    expect_contains(file_text("err"), "\nhost ");
    expect_contains(file_text("err"), "\n  named ");
    cr_expect_null(strstr(file_text("err"), "Problems"));
}

Test(building, a_library_is_silent_until_asked_and_cannot_turn_its_host_off)
{
    expect_success("cc" LIBRARY "-shared -fPIC" SHARED_LIBPMC "-o lib.so && cc" LIBRARY_HOST
                   "./lib.so -o plain && "
                   "cc -DUSES_PMC" LIBRARY_HOST "./lib.so" SHARED_LIBPMC "-o user");
    expect_dormant_until_asked();
    expect_success("cc" LIBRARY
                   "-O0 -DPMC_IMPLEMENTATION -shared -fPIC -o lib.so && cc -DUSES_PMC" LIBRARY_HOST
                   "./lib.so" LIBPMC "-o user");
    expect_dormant_until_asked();
}

Test(building, a_dormant_librarys_pair_costs_next_to_nothing)
{
    uint64_t without;

    skip_without_simulator();
    expect_success("cc" LIBRARY LIBRARY_HOST LIBPMC "&&" SIMULATED
                   "env -u PMC_RUN -u PMC_EVENTS ./a.out 000000");
    without = total_of("(process)", "instructions");
    expect_success(SIMULATED "env -u PMC_RUN -u PMC_EVENTS ./a.out 100000");
    expect_between((total_of("(process)", "instructions") - without) / 100000, 10, 32);
}

static void expect_same_in_a_library(const char *calls)
{
    uint64_t counts[2];
    uint64_t costs[2];

    setenv("CALLS", calls, 1);
    for (int i = 0; i < 2; i++) {
        setenv("KIND", i ? "-DPMC_LIBRARY" : "", 1);
        expect_success("cc" FLAGS "$KIND -DCALLS=\"$CALLS\" loop.c" LIBPMC "&&" SIMULATED
                       "./a.out");
        counts[i] = total_of("outer", "instructions");
        costs[i] = total_of("(process)", "instructions");
    }
    expect_between(counts[0], 10000, 10 * 10000);
    expect_within(counts[1], counts[0], 100);
    cr_expect_lt(costs[1], costs[0] + costs[0] / 20, "with %s", calls);
}

Test(building, a_librarys_names_and_pauses_cost_and_count_as_a_programs_do)
{
    skip_without_simulator();
    expect_success("echo '#include <pmc.h>\nint main(void) { PMC_SCOPE(\"outer\");"
                   "for (int i = 0; i < 10000; i++) { CALLS; } }' >loop.c");
    expect_same_in_a_library("pmc_region_begin(\"named\"); pmc_region_end(\"named\")");
    expect_same_in_a_library("pmc_pause(); pmc_resume()");
}
