/* Changes that a gate must not pass in silence. */
#include "gate.h"

#define SHAPE(flags) COMPILE("shapes.c") flags " -ldl "
#define AGAINST GATE "-r 1 --against ./old "
#define ON_KERNEL \
    PMC "gate --pmu hardware -e page-faults -l instructions=off -l page-faults=50%+50 "

static void set_up(void)
{
    require_simulator();
    expect_success(SHAPE("-o old"));
}

TestSuite(silence, .init = set_up, .fini = leave_scratch_folder);

static void require_page_faults(void)
{
    if (run(PMC "run --pmu hardware -e page-faults true") != 0)
        cr_skip_test("perf_event_open is not allowed");
}

static void expect_caution(const char *part)
{
    const char *verdict = file_text("out");
    const char *cautions = strstr(verdict, "\nCautions\n");
    const char *found = cautions ? strstr(cautions, part) : NULL;

    cr_expect(found && found < strstr(verdict, "\nregion "), "no caution \"%s\" in: %s", part,
              verdict);
    expect_no_word("gain");
    expect_no_word("fewer");
}

Test(silence, each_call_gets_dearer_as_calls_get_fewer)
{
    expect_success(SHAPE("-DCALLS=50 -DTURNS=3000 -o new") "&&" GATE "--save r.json -r 1 ./old");
    expect_verdict(CHECK "./new", 0, "passed");
    expect_caution("work, instructions for each call: 4,");
    expect_caution("The rule instructions/call=1% gates that");
    expect_verdict(CHECK "-l instructions/call=1% ./new", 1,
                   "work, instructions/call (simulated): 4,");
    expect_contains(file_text("out"), "  - work, shapes.c:38: +2,000");
    expect_verdict(GATE "-r 1 --against ./new -l instructions/call=1% ./old", 0, "passed: 1 of 1");
    expect_verdict(CHECK "-l instructions/call=max:5000 ./old", 0, "passed: 2 of 2");
    expect_verdict(CHECK "-l instructions/call=max:5000 ./new", 1, "over the budget");
}

Test(silence, work_moves_out_of_a_region)
{
    expect_success(SHAPE("-DTURNS=1500 -DOUTSIDE_TURNS=100000 -o new"));
    expect_verdict(AGAINST "./new", 0, "passed");
    expect_caution("most of all in helper");
    expect_success(GATE "--save r.json -r 1 ./old");
    expect_verdict("A=1 B=$(seq 500)" CHECK "./old", 0, "passed");
    expect_no_word("Cautions");
    expect_verdict(CHECK "./new", 0, "passed");
    expect_caution("work outside all regions, instructions: ");
    expect_verdict(CHECK "-l 'instructions=1%@(outside regions)' ./new", 3, "save it again");
    expect_success(GATE "--save r.json -r 1 -l 'instructions=1%@(outside regions)' ./old");
    expect_verdict(CHECK "./old", 0, "passed: 2 of 2");
    expect_verdict(CHECK "./new", 1, "  - helper, shapes.c:28: +198,000");
    expect_equal(run(GATE "--save r.json --accept work ./new"), 2);
    expect_success(GATE "--save r.json --accept work --accept '(outside regions)' ./new");
    expect_verdict(CHECK "./new", 0, "passed: 2 of 2");
}

Test(silence, a_rise_inside_a_region_is_not_one_outside)
{
    expect_success(SHAPE("-DCALLS=200 -DTURNS=9000 -o new"));
    expect_verdict(AGAINST "./new", 1, "FAILED");
    expect_no_word("Cautions");
    expect_success(SHAPE("-DTURNS=9000 -o new"));
    expect_verdict(AGAINST "-l instructions=off -l 'instructions=1%@(outside regions)' ./new", 0,
                   "passed: 1 of 1");
}

Test(silence, another_event_rises)
{
    expect_success(SHAPE("-DSTRIDE=256 -DTURNS=1500 -o new"));
    expect_verdict(PMC "gate -r 1 --against ./old -o v.json ./new", 0, "passed");
    expect_caution("work, l2-misses: ");
    expect_contains(file_text("v.json"), "\"notes\": [\n    \"work, estimated-cycles");
}

Test(silence, simulated_and_kernel_events_are_gated_together)
{
    require_page_faults();
    expect_success(SHAPE("-DSTRIDE=256 -o faulting") "&&" SHAPE("-DTURNS=2100 -o longer"));
    expect_success(PMC "gate --pmu sim --save r.json -r 2 -l page-faults=5%+10 ./old");
    expect_contains(file_text("err"), "also runs natively, for page-faults");
    expect_verdict(CHECK "./old", 0, "passed: 2 of 2");
    expect_verdict(CHECK "./faulting", 1, "- work, page-faults: ");
    expect_verdict(CHECK "./longer", 1, "  - work, shapes.c:38: +20,000");
}

Test(silence, only_the_first_run_gets_the_input)
{
    expect_success(SHAPE("-DTURNS=2100 -o new") "&& seq 100 >in && mkfifo named");
    expect_verdict("(sleep 1; cat in) |" AGAINST "./new read", 3, "standard input is a pipe");
    expect_verdict("bash -c \"" AGAINST "./new read <(cat in)\"", 3,
                   "put its contents into a file");
    expect_verdict("cat in >named & timeout 60" AGAINST "./new read named", 3, "named is a pipe");
    expect_verdict(AGAINST "./new read-3 3<in", 1, "- read, instructions");
    expect_verdict("(sleep 1; cat in) |" AGAINST "./old", 0, "passed");
    expect_success("cat in |" GATE "-r 1 --save r.json ./old read");
}

Test(silence, only_the_first_run_does_the_work)
{
    expect_verdict(GATE "-r 11 --against ./old ./old cache", 3, "its old runs differ by");
    expect_contains(file_text("out"), "The first run stands apart");
}

Test(silence, a_process_can_neither_share_nor_report)
{
    require_page_faults();
    expect_verdict(ON_KERNEL "-r 1 --against ./old ./old child runs-out", 3, "could neither share");
    expect_verdict(ON_KERNEL "-r 1 --against ./old ./old child recovers-and-quits", 3,
                   "could neither share");
    run(ON_KERNEL "-r 1 --against ./old ./old child recovers");
    expect_no_word("could neither share");
    if (geteuid() == 0)
        expect_verdict(ON_KERNEL "-r 1 --against ./old ./old child drops-root", 3,
                       "could neither share");
}

Test(silence, a_process_is_started_with_no_environment)
{
    expect_verdict(GATE "-r 1 --save r.json sh -c './old; env -u PMC_RUN ./old'", 3,
                   "started without PMC_RUN");
}

#define LIBRARY(turns, path)                                                      \
    "echo 'void work(void) { for (volatile int i = 0; i < " #turns "; i++); }' |" \
    "cc -shared -fPIC -xc - -o " path
#define LINKED(folder, flags) SHAPE("-Wl,--no-as-needed -L" folder " -lwork " flags)
#define TWO_TREES GATE "-r 1 --against a/bin/p b/bin/p library "

Test(silence, both_sides_load_one_library)
{
    expect_success("mkdir -p a/bin a/lib b/bin b/lib &&" LIBRARY(
        1000, "a/lib/libwork.so") "&&" LIBRARY(2000, "b/lib/libwork.so"));
    expect_success(
        LINKED("a/lib",
               "-Wl,--enable-new-dtags,-rpath,'$ORIGIN/../lib' -o a/bin/p") "&& cp a/bin/p b/bin");
    expect_verdict(TWO_TREES "libwork.so", 1, "FAILED");
    expect_no_word("both programs");
    expect_verdict("LD_LIBRARY_PATH=b/lib" TWO_TREES "libwork.so", 3, "unset LD_LIBRARY_PATH");
    expect_success("cp old a/bin/p && cp old b/bin/p");
    expect_verdict(TWO_TREES "b/lib/libwork.so", 3, "b/lib/libwork.so, and neither");
    expect_success("cp a/lib/libwork.so b/lib && touch a/bin/p");
    expect_verdict(TWO_TREES "b/lib/libwork.so", 0, "a change in it is not measured");
    expect_success("rm a/lib/* && touch -d yesterday a/bin/p");
    expect_verdict(TWO_TREES "b/lib/libwork.so", 3, "built after the old one");
}
