/* `pmc compare` on reports that are written by hand. */
#include "command/command.h"

#define COMPARE PMC "compare old.json new.json "

TestSuite(verdicts, .init = enter_scratch_folder, .fini = leave_scratch_folder);

/* One region of instructions and misses. Zero means the default. */
struct report {
    uint64_t total, noise, misses, calls, operations;
    unsigned runs; /* if it is set, the interval is 10,000 wide */
    const char *name, *status, *cpu, *architecture, *source, *encoding, *libc, *problem, *caches;
    const char *message;
};

#define OR(value, otherwise) ((value) ? (value) : (otherwise))

static void write_report(const char *path, struct report r)
{
    FILE *file = fopen(path, "w");
    uint64_t total = OR(r.total, 3000000);
    char interval[64] = "";

    if (r.runs)
        snprintf(interval, sizeof interval, ", \"low\": %" PRIu64 ", \"high\": %" PRIu64, total,
                 total + 10000);
    fprintf(file,
            "{\"format\": \"pmc-report\", \"version\": 1, \"runs\": 3,\n"
            "\"machine\": {\"architecture\": \"%s\", \"cpu\": \"%s\", \"libc\": \"%s\", "
            "\"cache_model\": %s},\n"
            "\"events\": [{\"name\": \"instructions\", \"unit\": \"count\", \"source\": \"%s\", "
            "\"encoding\": \"%s\"}, {\"name\": \"l2-misses\", \"unit\": \"count\"}],\n",
            OR(r.architecture, "x86_64"), OR(r.cpu, "A"), OR(r.libc, "1"),
            OR(r.caches, "\"usual\""), OR(r.source, "hardware"), OR(r.encoding, "r1"));
    fprintf(file,
            "\"regions\": [{\"path\": [\"%s\"], \"calls\": %" PRIu64 ", \"operations\": %" PRIu64
            ", \"events\": {\"instructions\": {\"status\": \"%s\", \"total\": %" PRIu64
            ", \"self\": 0, \"spread\": {\"runs\": %u, \"least\": %" PRIu64 ", \"most\": %" PRIu64
            "%s}},\n\"l2-misses\": {\"status\": \"exact\", \"total\": %" PRIu64
            ", \"self\": 0}}}],\n",
            OR(r.name, "parse"), OR(r.calls, 1), r.operations, OR(r.status, "exact"), total,
            OR(r.runs, 3), total, total + r.noise, interval, OR(r.misses, 2));
    fprintf(file,
            r.problem ? "\"problems\": [{\"kind\": \"%s\", \"message\": \"%s\"}]}\n"
                      : "\"problems\": []}\n",
            r.problem, OR(r.message, "trouble"));
    fclose(file);
}

Test(verdicts, follow_the_rules)
{
    static const struct {
        struct report old, new;
        const char *options;
        int status;
        const char *part;
    } cases[] = {
        {{0}, {.total = 3030000}, "", 0, "+1.00%"},
        {{0}, {.total = 3030001}, "", 1, "3,000,000 -> 3,030,001"},
        {{0}, {.total = 3000030}, "-l instructions=30", 0, "passed"},
        {{0}, {.total = 3000031}, "-l instructions=30", 1, "over the limit instructions=30"},
        {{0}, {.total = 3003030}, "-l 'instructions = 0.1% + 30 @ par*'", 0, "passed"},
        {{0}, {.total = 3003031}, "-l instructions=30+0.1%", 1, "FAILED"},
        {{0}, {0}, "-l instructions=max:3M", 0, "passed: 2 of 2"},
        {{0}, {.total = 3000001}, "-l instructions=max:3M", 1, "1 over the budget"},
        {{0}, {.total = 4000000}, "-l instructions=1% -l instructions=50%@parse", 0, "passed"},
        {{0}, {.misses = 3}, "-f markdown", 0, "+50.00%"},
        {{0}, {.misses = 3}, "-l L2_misses=1%", 1, "l2-misses: 2 -> 3"},
        {{0}, {.misses = 3}, "-l l2-misses=1%+5", 0, "passed: 2 of 2"},
        {{.operations = 10}, {.total = 6000000, .operations = 20}, "-f markdown", 0, "300,000"},
        {{.operations = 10}, {.operations = 9}, "", 1, "instructions/op: 300,000 -> 333,333.33"},
        {{0},
         {.total = 6000000, .calls = 2},
         "-f markdown -l instructions/call=1%",
         0,
         "instructions/call"},
        {{.calls = 2}, {0}, "-l 'instructions / Call = 99%'", 1, "1,500,000 -> 3,000,000"},
        {{0}, {0}, "-l instructions=1%@prase", 2, "instructions=1%@prase matches nothing"},
        {{0}, {0}, "-l cycles=1%", 2, "matches nothing"},
        {{0}, {0}, "-l instructions=off", 3, "no rule applies"},
        /* Noise */
        {{.noise = 20000}, {.total = 3005000, .noise = 20000}, "-f markdown", 0, "0.67%"},
        {{0}, {.noise = 40000}, "", 3, "unstable"},
        {{.noise = 40000}, {.total = 3100000}, "", 3, "unstable"},
        {{.noise = 40000}, {.total = 3200000}, "", 1, "FAILED"},
        {{0}, {.total = 2000000, .noise = 40000}, "", 0, "33% fewer instructions"},
        {{0}, {.noise = 2}, "-l instructions=max:3000001", 3, "unstable"},
        {{.noise = 40000}, {0}, "", 3, "its old runs differ by 40,000"},
        {{.noise = 40000}, {.total = 2900000}, "", 0, "passed"},
        {{.noise = 900000, .runs = 31}, {.noise = 900000, .runs = 31}, "", 0, "passed"},
        {{.noise = 900000, .runs = 31}, {.total = 3060000, .runs = 31}, "", 1, "FAILED"},
        {{.noise = 900000, .runs = 31}, {.total = 3035000, .runs = 31}, "", 3, "unstable"},
        /* What was not measured, or not alike */
        {{0}, {.status = "scaled"}, "", 3, "scaled in the new run"},
        {{.status = "not-counted"}, {0}, "", 3, "not-counted in the old run"},
        {{0}, {.status = "unavailable", .misses = 9}, "-l l2-misses=0", 1, "unavailable"},
        {{0}, {.name = "other"}, "", 3, "vanished"},
        {{0}, {.total = 4000000, .cpu = "B"}, "", 3, "4,000,000"},
        {{0}, {.architecture = "aarch64"}, "", 3, "the architecture was x86_64"},
        {{0}, {.source = "simulated"}, "", 3, "now the simulator"},
        {{0}, {.encoding = "r2"}, "", 3, "its encoding was r1"},
        {{.source = "simulated"}, {.source = "simulated", .cpu = "B"}, "", 0, "passed"},
        {{.source = "simulated"},
         {.source = "simulated", .caches = "\"other\""},
         "",
         3,
         "was usual"},
        {{.source = "simulated", .caches = "null"},
         {.source = "simulated", .caches = "null"},
         "",
         3,
         "lacks the cache model"},
        {{.problem = "failed"}, {0}, "", 3, "in the old run, trouble"},
        {{0}, {.problem = "mismatched-end"}, "", 3, "in the new run, trouble"},
        {{.problem = "missing-end"}, {.problem = "missing-end"}, "", 0, "trouble"},
        {{.problem = "stray-end", .message = "an END of \\\"a\\\""},
         {.problem = "stray-end", .message = "\\\"a\\\", in other words"},
         "",
         0,
         "other words"},
        {{.problem = "stray-end", .message = "an END of \\\"a\\\""},
         {.problem = "stray-end", .message = "an END of \\\"b\\\""},
         "",
         3,
         "END of \"b\""},
        {{0}, {.problem = "of-a-later-release"}, "", 3, "in the new run, trouble"},
        /* What is pointed out */
        {{0}, {.libc = "2"}, "", 0, "libc was 1, and is now 2"},
        {{0}, {.calls = 2}, "", 0, "had 1 calls, and now has 2"},
        {{0}, {.misses = 200}, "", 0, "Cautions\n- parse, l2-misses: 2 -> 200"},
        {{.calls = 4}, {.total = 2250000, .calls = 2}, "", 0, "750,000 -> 1,125,000 (+50.00%)"},
        {{0}, {0}, "-l instructions=off@gone", 0, "can go"},
        {{0}, {.problem = "simulator-differs"}, "", 0, "Cautions\n- trouble"},
        {{.problem = "simulator-differs"}, {0}, "", 0, "Cautions\n- trouble"},
        {{0}, {.total = 1000}, "", 0, "check that it still does its work"},
        {{.total = 3}, {.total = 3}, "", 0, "PMC_KEEP"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        char command[256];
        int status;

        write_report("old.json", cases[i].old);
        write_report("new.json", cases[i].new);
        snprintf(command, sizeof command, COMPARE "%s", cases[i].options);
        status = run(command);
        cr_expect_eq(status, cases[i].status, "case %zu gave %d: %s", i, status, file_text("out"));
        expect_contains(file_text("out"), cases[i].part);
    }
}

static void write_regression(const char *name)
{
    write_report("old.json", (struct report){.name = name});
    write_report("new.json", (struct report){.name = name, .total = 3020000});
}

Test(verdicts, take_rules_as_people_save_them_or_say_why_not)
{
    static const struct {
        const char *text;
        int status;
        const char *part;
    } cases[] = {
        {"# why\\n\\n  instructions = 0.5%% @ parse  # and why\\n", 1, ""},
        {"\\357\\273\\277instructions=2%%\\r\\ninstructions=0.5%%\\r\\n", 1, ""},
        {"instructions=2%%\\rinstructions=.5%%", 1, ""},
        {"#\\ninstructions=0,5%%\\n", 2, "rules:2: instructions=0,5%: a limit has a comma"},
        {"instructions=1e3\\n", 2, "write EVENT=LIMIT"},
        {"instructions=-1%%\\n", 2, "write EVENT=LIMIT"},
        {"instructions=1%%+2%%\\n", 2, "write EVENT=LIMIT"},
        {"instructions=1%%@\\n", 2, "write EVENT=LIMIT"},
        {"\\377\\376i\\0n\\0", 2, "UTF-16"},
        {"# nothing\\n", 2, "has no rule"},
    };

    write_regression(NULL);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char command[256];

        snprintf(command, sizeof command, "printf '%s' >rules;" COMPARE "--rules rules",
                 cases[i].text);
        expect_equal(run(command), cases[i].status);
        expect_contains(file_text("err"), cases[i].part);
    }
}

Test(verdicts, on_a_missing_empty_damaged_or_newer_file_are_no_pass)
{
    static const char *const cases[][2] = {
        {"rm old.json", "No such file"},
        {": >old.json", "empty"},
        {"head -c 300 new.json >old.json", "not JSON"},
        {"sed 's/\"total\"/\"sum\"/' new.json >old.json", "damaged"},
        {"sed 's/\"version\": 1/\"version\": 2/' new.json >old.json", "newer format"},
    };

    write_regression(NULL);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        expect_success(cases[i][0]);
        expect_equal(run(COMPARE), 3);
        expect_contains(file_text("out"), cases[i][1]);
    }
}

Test(verdicts, come_in_every_format_with_names_as_text)
{
    json_t *finding;
    json_t *measure;

    write_regression("<a|b>&\\u0001");
    expect_equal(run(COMPARE "-l instructions=0.5% -o v.md -o v.xml -o v.bmf.json -f json"), 1);
    expect_contains(file_text("err"), "FAILED");
    expect_equal(number_at(parse_report(file_text("out")), "exit_status"), 1);
    finding = json_array_get(json_object_get(parse_report(file_text("out")), "findings"), 0);
    cr_expect_str_eq(text_at(finding, "result"), "regression");
    cr_expect_str_eq(text_at(finding, "rule"), "instructions=0.5%");
    expect_equal(number_at(json_object_get(finding, "new"), "value"), 3020000);
    measure = json_object_get(parse_report(file_text("v.bmf.json")), "<a|b>&\\x01");
    expect_equal(number_at(json_object_get(measure, "instructions"), "upper_value"), 3020000);
    expect_contains(file_text("v.md"), "\n| \\<a\\|b\\>\\&\\\\x01 | instructions | 3,000,000 |");
    expect_contains(file_text("v.xml"), "tests=\"1\" failures=\"1\" errors=\"0\"");
    expect_contains(file_text("v.xml"), "classname=\"&#x3c;a|b&#x3e;&#x26;\\x01\"");
    expect_equal(run(COMPARE ">/dev/full"), 3);
}

Test(verdicts, need_no_instructions_that_neither_report_has)
{
    write_regression(NULL);
    expect_success("sed -i s/instructions/cycles/ old.json new.json");
    expect_equal(run(COMPARE), 3);
    expect_contains(file_text("out"), "neither run has instructions");
    expect_equal(run(COMPARE "-l cycles=1%"), 0);
    expect_equal(run(COMPARE "-l cycles=0.5%"), 1);
    expect_equal(run(COMPARE "-l cycles=1% -l instructions=1%"), 3);
}

Test(verdicts, are_xml_whatever_a_name_holds)
{
    write_regression("a\\ufffe\\uffff");
    expect_success(COMPARE "-o v.xml");
    expect_contains(file_text("v.xml"), "\"a\\xef\\xbf\\xbe\\xef\\xbf\\xbf\"");
}

Test(verdicts, give_bencher_each_region_under_a_label_of_its_own)
{
    json_t *labels;

    write_regression("a/b");
    expect_success(COMPARE "-f bencher");
    cr_expect(json_object_get(parse_report(file_text("out")), "a/b"));
    expect_success(
        "sed -i 's|\"regions\": \\[|&{\"path\": [\"a\", \"b\"], \"calls\": 1, \"events\": {"
        "\"instructions\": {\"status\": \"exact\", \"total\": 77, \"self\": 77}, "
        "\"l2-misses\": {\"status\": \"unavailable\"}}},|' new.json &&" COMPARE "-f bencher");
    labels = parse_report(file_text("out"));
    expect_equal(
        number_at(json_object_get(json_object_get(labels, "a/b"), "instructions"), "value"), 77);
    expect_equal(
        number_at(json_object_get(json_object_get(labels, "a\\/b"), "instructions"), "value"),
        3020000);
}
