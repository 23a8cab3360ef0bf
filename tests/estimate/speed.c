/* `pmc gate --judge speed` on changes that instructions do not see, or see the wrong way. */
#include "gate/gate.h"

#define CHANGES(flags) \
    "cc -O2 -g -I" SOURCE("include") SOURCE("tests/estimate/changes.c") LIBPMC flags

static void set_up(void)
{
    require_simulator();
    expect_success(CHANGES("-o old"));
}

TestSuite(speed, .init = set_up, .fini = leave_scratch_folder);

Test(speed, fails_what_is_slower_in_as_many_instructions)
{
    static const char *const regions[] = {"order", "branch",   "division", "lock",
                                          "rep",   "syscalls", "faults"};

    expect_success(CHANGES("-DSLOWER=1 -o new") "&&" PMC "gate --judge speed --save r.json ./old");
    expect_verdict(CHECK "./old", 0, "passed: 16 of 16");
    expect_verdict(CHECK "./new", 1, "FAILED: 7 of 16");
    for (size_t i = 0; i < LENGTH(regions); i++) {
        char line[64];

        snprintf(line, sizeof line, "\n- %s, estimated-cycles", regions[i]);
        expect_contains(file_text("out"), line);
    }
    expect_contains(file_text("out"), "\n  - divide, changes.c:");
    expect_verdict(CHECK "--judge instructions ./new", 0, "passed: 8 of 8");
}

Test(speed, is_pointed_out_by_default)
{
    expect_success(CHANGES("-DSLOWER=1 -o new"));
    expect_verdict(PMC "gate --against ./old ./new", 0, "no rule gates it; --judge speed does\n");
    expect_verdict(PMC "gate -f markdown --against ./old ./old", 0, "estimated-cycles (simulated)");
    expect_no_word("Cautions");
}

Test(speed, passes_more_instructions_that_save_time)
{
    expect_success(CHANGES("-DPREFETCHES=1 -o new"));
    expect_verdict(PMC "gate -r 1 --against ./old ./new", 1, "- gather, instructions");
    expect_verdict(PMC "gate -r 1 --judge speed --against ./old ./new", 0, "gather passes with +");
    expect_verdict(PMC "gate -r 1 --judge speed -l instructions=max:1@gather --against ./old ./new",
                   1, "over the budget");
    expect_verdict(PMC "gate -r 1 --judge speed --against ./new ./old", 1,
                   "- gather, estimated-cycles");
}

Test(speed, repeats_count_everything_if_the_instructions_differ)
{
    expect_verdict(
        PMC "gate -l 'instructions=99%@(process)' -l 'estimated-cycles=0@(process)' --save r.json "
            "sh -c 'echo x >>grows; while read x; do :; done <grows'",
        3, "estimated-cycles (simulated): the region is unstable");
    expect_success("[ $(wc -l <grows) = 4 ]");
}
