/* --functions under the simulator, on programs that have no hooks. */
#include "gate/gate.h"

#define HERE(file) SOURCE("tests/unchanged/" file)
#define LIBRARY(flags) "cc -O2 -g -shared -fPIC" HERE("library.c") flags
#define CALLS(flags) \
    "g++ -O2 -g -pthread -Wl,-z,now" HERE("calls.cpp") "-L. -lwork -Wl,-rpath,$PWD -ldl " flags
#define TRACE PMC "run -e instructions -o r.json --functions "

static void set_up(void)
{
    require_simulator();
    expect_success(LIBRARY("-o libwork.so"));
}

TestSuite(functions, .init = set_up, .fini = leave_scratch_folder);

static uint64_t calls_of(const char *path)
{
    return number_at(find_region(saved(), path), "calls");
}

static uint64_t instructions_in(const char *path)
{
    return total_of(path, "instructions");
}

Test(functions, are_left_in_every_way)
{
    expect_success(
        CALLS("-o calls") "&&" TRACE
                          "'spin,descend,ping,pong,leap,thrower,catcher,jumper,lander,in_library,"
                          "pool::work,forker,interrupted,leaver' ./calls");
    expect_equal(calls_of("leap()/spin"), 1);
    expect_equal(instructions_in("leap()/spin"), 1001);
    expect_equal(instructions_in("leap()"), 1003);
    expect_equal(calls_of("descend(int)"), 1000);
    expect_equal(instructions_in("descend(int)/spin"), 21000);
    expect_within(instructions_in("descend(int)"), 31000, 3000);
    expect_equal(calls_of("ping(long)"), 100001);
    expect_equal(calls_of("ping(long)/pong(long)"), 100000);
    expect_equal(instructions_in("catcher()/spin"), 200001);
    cr_expect_lt(instructions_in("catcher()/thrower()"), 100000);
    cr_expect_lt(instructions_in("lander()/jumper()"), 500);
    cr_expect_gt(instructions_in("lander()"), 300000);
    expect_within(instructions_in("in_library"), 600, 120);
    expect_equal(instructions_in("void pool::work<1000>()/spin"), 4002);
    expect_equal(number_at(find_region(saved(), "void pool::work<1000>()"), "thread_count"), 2);
    expect_equal(instructions_in("interrupted(stack_t*)/spin"), 100001);
    expect_equal(calls_of("forker()"), 1);
    expect_equal(instructions_in("forker()/spin"), 6001);
    expect_equal(calls_of("leaver()"), 1);
    expect_equal(json_array_size(json_object_get(saved(), "problems")), 0);
}

Test(functions, add_nothing_to_the_counts)
{
    uint64_t plain;

    expect_success(CALLS("-o calls") "&&" PMC "gate -r 1 -e instructions "
                                     "-l 'instructions=0@(process)' --save r.json ./calls");
    plain = instructions_in("(process)");
    expect_success("rm r.json &&" PMC "gate -r 1 -e instructions -l 'instructions=0@(process)' "
                   "--functions '*' --save r.json ./calls");
    expect_equal(instructions_in("(process)"), plain);
    expect_verdict(CHECK "./calls", 0, "passed");
}

static uint64_t callgrinds_count(const char *function)
{
    setenv("FUNCTION", function, 1);
    expect_success("valgrind -q --tool=callgrind --toggle-collect=$FUNCTION "
                   "--callgrind-out-file=counts ./compress text >/dev/null &&"
                   "sed -n 's/^summary: //p' counts");
    return strtoull(file_text("out"), NULL, 10);
}

/* Both tools get libc's plainest routines, as Callgrind counts each turn of a `rep`. */
Test(functions, agree_with_callgrind_on_zlib)
{
    static const char *const names[] = {"deflate", "inflate"};

    setenv("GLIBC_TUNABLES",
           "glibc.cpu.x86_rep_movsb_threshold=0x10000000:"
           "glibc.cpu.x86_rep_stosb_threshold=0x10000000",
           1);
    expect_success("cc -O2 -DPMC_DISABLE -Wl,-z,now -I" SOURCE("include") SOURCE(
        "examples/compress.c") "-lz -o compress && cp" SOURCE("README.md") "text");
    expect_success(TRACE "deflate,inflate ./compress text");
    for (size_t i = 0; i < LENGTH(names); i++)
        expect_within(instructions_in(names[i]), callgrinds_count(names[i]),
                      instructions_in(names[i]) / 1000);
}

Test(functions, nest_with_the_programs_regions)
{
    uint64_t read;

    expect_success("cc -O2 -g -I" SOURCE("include") HERE("mixed.c") LIBPMC
                   "-o mixed &&" PMC "run --pmu sim -e instructions -o r.json ./mixed");
    read = instructions_in("all/read");
    expect_success(TRACE "load,left,right,opener,spin ./mixed");
    expect_equal(instructions_in("all/load/read"), read);
    expect_within(instructions_in("all/load/read/spin"), 3000, 10);
    expect_within(instructions_in("all/load"), 3000, 100);
    expect_within(instructions_in("all/left/shared"), 30000, 50);
    expect_within(instructions_in("all/right/shared"), 60000, 50);
    expect_within(instructions_in("opened/spin"), 12000, 10);
    cr_expect_null(find_region(saved(), "all/read"));
    cr_expect_null(find_region(saved(), "all/shared"));
    cr_expect_null(find_region(saved(), "opener/opened"));
}

Test(functions, are_found_in_plugins_and_behind_scripts)
{
    expect_success(CALLS("-o calls") "&&" LIBRARY("-DNAME=in_plugin -o plugin.so"));
    expect_success(TRACE "in_plugin,leap sh -c './calls ./plugin.so; ./calls'");
    expect_equal(calls_of("in_plugin"), 1);
    expect_equal(calls_of("leap()"), 2);
    expect_success(PMC "record -o r.json --functions leap ./calls &&" PMC
                       "report --regions 'leap*' r.json");
    expect_contains(file_text("out"), "1,003    calls.cpp:51  leap, in spin\n");
}

Test(functions, that_cannot_be_followed_get_a_message)
{
    expect_success(CALLS("-o calls"));
    expect_equal(run(TRACE "vanished ./calls"), 125);
    expect_contains(file_text("err"), "\"vanished\" was inlined");
    expect_equal(run(TRACE "strlen ./calls"), 125);
    expect_contains(file_text("err"), "one of several routines");
    expect_success(TRACE "'[lv]*[dp]' ./calls");
    expect_contains(file_text("err"), "counts as part of its caller; that holds for vanished");
    expect_success(TRACE "yielder ./calls fiber");
    expect_contains(file_text("err"), "switched stacks");
    expect_equal(run(TRACE "leap --pmu hardware ./calls"), 125);
    expect_contains(file_text("err"), "has no hooks");
}

Test(functions, have_their_names_in_rust)
{
    if (run("rustc --version") != 0)
        cr_skip_test("there is no Rust compiler");
    expect_success(
        "echo 'mod text { #[inline(never)] pub fn count(s: &str) -> usize { s.split(\"-\")"
        ".count() } } fn main() { for a in std::env::args() { println!(\"{}\", "
        "text::count(&a)); } }' >words.rs");
    expect_success("rustc -O words.rs &&" TRACE "'words::text::*' ./words a-b c");
    expect_equal(calls_of("words::text::count"), 3);
}
