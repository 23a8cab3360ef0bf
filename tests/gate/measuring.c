/* `pmc gate` on real programs, under the simulator. */
#include "gate.h"

static void set_up(void)
{
    require_simulator();
    expect_success(BUILD("-o old"));
}

TestSuite(measuring, .init = set_up, .fini = leave_scratch_folder);

Test(measuring, catches_a_small_regression_and_names_its_function_first)
{
    const char *line;

    expect_success(BUILD("-DPARSE_TURNS=50100 -o new") "&&" GATE "--save r.json ./old");
    expect_success("cp r.json kept && ! grep -e process -e kernel\\\":.\\\" r.json");
    expect_verdict(CHECK "-l instructions=0.1% ./old", 0, "passed: 3 of 3");
    cr_expect_null(strstr(file_text("out"), "own output"));
    expect_verdict(CHECK "./new", 0, "+0.20%");
    expect_verdict(CHECK "-l instructions:u=0.01% ./new", 1, "FAILED: 2 of 3");
    line = strstr(file_text("out"), "\n- ");
    cr_expect(line && line == strstr(line, "\n- main/parse, instructions (simulated): 100,0"));
    expect_contains(line,
                    "over the limit instructions:u=0.01%\n  - tokenise, program.c:13: +200\n");
    cr_expect_null(strstr(line, "  - emit"), "a pause was charged to its region");
    expect_verdict(GATE "--against ./old -l instructions=0.1% ./new", 1,
                   "tokenise, program.c:13: +200");
    expect_success("cmp r.json kept &&" GATE "--save r.json ./old && cmp r.json kept");
}

Test(measuring, accepts_chosen_regions_and_leaves_the_rest)
{
    expect_success(BUILD("-DPARSE_TURNS=60000 -DEMIT='\"write\"' -o new"));
    expect_success(GATE "--save r.json ./old");
    expect_verdict(CHECK "./new", 1,
                   "main/emit, instructions (simulated): the region has vanished");
    expect_contains(file_text("out"), "main/write is new");
    expect_success(PMC "gate --save r.json --accept parse ./new");
    expect_within(total_of("main/parse", "instructions"), 120000, 20);
    expect_within(total_of("main", "instructions"), 500050, 50); /* with calls and returns */
    expect_success(PMC "gate --save r.json --accept main --accept write ./new");
    expect_verdict(CHECK "./new", 3, "vanished");
    expect_success(PMC "gate --save r.json --accept emit ./new &&" CHECK "./new");
    expect_equal(run(PMC "gate --save r.json --accept nothing ./new"), 2);
}

Test(measuring, applies_the_rules_that_a_baseline_keeps)
{
    expect_success(BUILD("-DPARSE_TURNS=50100 -o new"));
    expect_success(GATE "--save r.json -l instructions=0.1%@parse -l instructions=off@emit ./old");
    expect_verdict(CHECK "./new", 1, "FAILED: 1 of 2");
    expect_verdict(CHECK "-l instructions=1% ./new", 0, "passed: 3 of 3");
    expect_no_word("is not used");
    expect_success("cp r.json old.json &&" GATE "--save r.json ./new");
    expect_contains(file_text("err"), "keeping the baseline's rule instructions=0.1%@parse");
    expect_verdict(PMC "compare old.json r.json", 1, "over the limit instructions=0.1%@parse");
    expect_success("cp old.json r.json &&" GATE "--save r.json --accept main ./new");
    expect_verdict(CHECK "./new", 1, "FAILED: 1 of 2");
    expect_success(GATE "--save r.json -l instructions=5% ./old");
    expect_verdict(CHECK "./new", 0, "passed: 3 of 3");
    expect_success("sed -i 's/instructions=5%/instructions=five/' r.json");
    expect_verdict(CHECK "./new", 3, "cannot read the rules in r.json");
}

Test(measuring, gives_no_advice_that_cannot_be_followed)
{
    expect_success(BUILD("-DPARSE_TURNS=40000 -DEMIT='\"write\"' -o new"));
    expect_verdict(GATE "--against ./old -r 1 ./new", 3,
                   "add --limit 'instructions=off@main/emit'");
    expect_contains(file_text("out"), "main/parse has 20% fewer instructions\n");
    expect_no_word("baseline");
    expect_verdict(GATE "--against ./old -r 1 -l instructions=off@main/emit ./new", 0, "passed");
    expect_verdict(GATE "--against ./new -r 1 -l instructions=off@main/emit ./new", 0,
                   "matches nothing, and can go");
    expect_verdict(GATE "--real-clock --save r.json -l 'instructions=0@(process)' sh -c "
                        "'echo x >>grows; while read x; do :; done <grows'",
                   3, "unstable");
    expect_no_word("no regions");
}

Test(measuring, measures_an_old_baseline_in_its_own_way)
{
    expect_success(GATE "--save r.json -r 1 ./old touchy");
    expect_verdict(CHECK "-f markdown ./old touchy", 0, " 0% ");
    expect_no_word("anew");
    expect_success("sed -i 's/by-length/alignment-blind/; /\"clock\"/d' r.json");
    expect_verdict(CHECK "./old touchy", 1, "Save the baseline anew");
    expect_success(GATE "--save r.json --accept touchy ./old touchy && ! grep clock r.json");
    expect_verdict(CHECK "./old touchy", 0, "Save the baseline anew");
}

Test(measuring, counts_a_process_that_writes_no_report_unless_the_baseline_could_not)
{
    expect_success(GATE "--save r.json ./old");
    expect_verdict(CHECK "./old _exit", 0, "3 of 3 checks");
    cr_expect_null(strstr(file_text("out"), "Notes"));
    expect_success("sed -i 's/\"shared_figures\"/\"unknown\"/' r.json");
    expect_verdict(CHECK "./old _exit", 3, "no regions were recorded");
}

Test(measuring, never_passes_what_it_did_not_measure)
{
    expect_success(GATE "--save r.json ./old");
    expect_verdict(CHECK "./old fail", 3, "exited with status 1");
    expect_verdict(CHECK "true", 3, "no regions were recorded");
    expect_verdict(CHECK "./old unended", 3, "still open");
    expect_verdict(CHECK "./missing", 3, "cannot be run");
    expect_verdict(CHECK "--cache l2=512K ./old", 3, "cache model was");
    expect_verdict(CHECK "--libc-strings ./old", 3, "string routines");
    expect_verdict(CHECK "--pmu hardware ./old", 3, "the source of the counts");
    expect_verdict(CHECK "-l l2-misses=1% ./old", 3, "the old run does not have this event");
    expect_verdict(CHECK "-l l2-misses=max:1M ./old", 0, "passed: 6 of 6");
    expect_verdict(PMC "gate --baseline none.json -o v.xml ./old", 3, "--save` makes a baseline");
    expect_contains(file_text("v.xml"), "errors=\"1\"");
    expect_success("cp r.json kept");
    expect_verdict(GATE "--save r.json ./old fail", 3, "exited with status 1");
    expect_equal(run(CHECK "--save r.json ./old"), 2);
    expect_equal(run(CHECK "-o ./r.json ./old"), 2);
    expect_success("cmp r.json kept");
}

Test(measuring, gates_a_whole_process_only_on_request)
{
    expect_verdict(GATE "--save r.json true", 3, "instructions=1%@(process)");
    expect_verdict(GATE "--save r.json -l 'instructions=1%@*' true", 3, "no regions");
    expect_success(GATE "--save r.json -l 'instructions=1%@(process)' true");
    expect_verdict("A=1 B=2 C=3" CHECK "-l 'instructions=0.5%@(process)' true", 0,
                   "passed: 1 of 1");
    expect_verdict(CHECK "-l 'instructions=1%@(process)' ls", 1, "(process), instructions");
}

Test(measuring, names_an_unstable_region_before_saving)
{
    expect_verdict(GATE "--save r.json --real-clock -r 5 ./old timed", 3,
                   "timed, instructions (simulated): the region is unstable");
    expect_success("! [ -e r.json ] &&" GATE
                   "--save r.json --real-clock -l instructions=off@timed ./old timed &&" CHECK
                   "./old timed");
    expect_verdict(CHECK "-r 5 -l instructions=1% ./old timed", 3, "unstable");
}

Test(measuring, holds_the_environment_the_path_and_alignment_still)
{
    expect_success(GATE "--save r.json -r 1 ./old touchy");
    expect_success("mkdir 'a long folder' && cp old 'a long folder/with a longer name'");
    expect_verdict("SHIFT=37 BIG=$(seq 999) GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2" CHECK
                   "-l instructions=0 './a long folder/with a longer name' touchy and more",
                   0, "GLIBC_TUNABLES was pinned, and is now glibc.cpu.hwcaps=-AVX2:pinned");
    expect_success(GATE "--save r.json -r 1 --libc-strings ./old touchy");
    expect_verdict("SHIFT=37" CHECK "-l instructions=0.1% ./old touchy", 1, "FAILED");
    expect_success("KEPT=yes" GATE "--against sh -r 1 sh -c './old; [ $KEPT = yes ]'");
    expect_success(PMC "run -e time sh -c '[ -z \"$LD_PRELOAD$LD_BIND_NOW\" ]'");
}

Test(measuring, refuses_what_would_measure_the_wrong_thing)
{
    expect_verdict("echo input |" GATE "--against ./old ./old", 3, "use <FILE");
    expect_equal(run(GATE "--against ./old env ./old"), 2);
    expect_verdict(GATE "--against ./old -r 1 -l instructions=0@parse -l instructions=9% ./old", 0,
                   "instructions=0@parse is not used");
}

Test(measuring, goes_on_where_aslr_cannot_be_turned_off)
{
    expect_success("echo 'int personality(unsigned long p) { return -1; }' >refuse.c &&"
                   "cc -shared -fPIC refuse.c -o refuse.so &&"
                   "LD_PRELOAD=$PWD/refuse.so" GATE "--save r.json ./old");
    cr_expect_str_eq(text_at(json_object_get(saved(), "conditions"), "aslr"), "on");
}

Test(measuring, notes_a_static_program_and_another_compiler)
{
    expect_success(BUILD("-static -o static") "&&" GATE "--save r.json ./static");
    expect_contains(file_text("out"), "the program is static");
    if (run("clang -DPMC_IMPLEMENTATION -I" SOURCE("include")
                SOURCE("tests/gate/program.c") "-o new") != 0)
        cr_skip_test("clang is missing");
    expect_verdict(GATE "--against ./old ./new", 0, "the compiler was gcc");
}

#define BUILD_PAIRS \
    "cc -O2 -Iinclude" SOURCE("tests/gate/pairs.c") SOURCE("tests/support/implementation.c")

Test(measuring, fails_pmcs_own_gate_on_one_planted_instruction)
{
    expect_success("cp -r" SOURCE("include") ". &&" BUILD_PAIRS "-o old");
    expect_success("sed -i 's/^    pmci_fast_finish_call(call, own);/&__asm__(\"nop\");/' "
                   "include/*/regions/begin_end_fast.h");
    expect_success(BUILD_PAIRS "-o new");
    expect_verdict(PMC "gate -e l1i-accesses --against ./old --rules" SOURCE(
                       "tests/gate/fast-path.rules") "./new",
                   1, "pairs, l1i-accesses");
}

Test(measuring, lets_a_criterion_test_assert_a_budget)
{
    unsetenv("BXFI_MAP"); /* or it would take itself for a part of this suite */
    expect_success(PMC "run --pmu sim -e instructions '" BUILD_FOLDER "/examples/budget'");
    expect_equal(run("PMC_EVENTS=time '" BUILD_FOLDER "/examples/budget'"), 1);
}
