/* The four formats, and the files that they are saved in. */
#define _GNU_SOURCE
#include "support/check.h"
#include "support/fake_kernel.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void use_fake_kernel(void)
{
    fake.active = true;
}

static void set_up(void)
{
    use_fake_kernel();
    enter_scratch_folder();
    use_events("cycles");
}

TestSuite(reports, .init = set_up, .fini = leave_scratch_folder);
TestSuite(other_reports, .init = use_fake_kernel);

static void region(const char *name, uint64_t cost)
{
    pmc_region_begin(name);
    fake_work(cost);
    pmc_region_end(name);
}

static void run_tree(void)
{
    region("z", 5);
    PMC_BEGIN("m");
    region("日本", 1234567);
    region("b", 3);
    region("b", 9);
    PMC_END("m");
    region("a", 1);
    PMC_END("x");
    PMC_END("x");
}

#define STRAY_END                                                                                 \
    "found no such region open on its thread, and was ignored; check its spelling, that no goto " \
    "jumps past its BEGIN or PMC_SCOPE, and that work which changes threads uses "                \
    "pmc_task_suspend()"

Test(reports, the_table_is_a_tree_in_the_order_of_names)
{
    run_tree();
    cr_expect_str_eq(
        report_text(PMC_TABLE),
        "pmc: 1 thread; each region counts the thread that entered it; counters read by system "
        "call\n\n"
        "region  calls     cycles  share\n"
        "a           1          1\n"
        "m           1  1,234,579\n"
        "  b         2         12  <0.1%\n"
        "  日本      1  1,234,567   100%\n"
        "z           1          5\n"
        "\nProblems\n"
        "- an END of \"x\" found no such region open on its thread, and was ignored; check its "
        "spelling, that\n"
        "  no goto jumps past its BEGIN or PMC_SCOPE, and that work which changes threads uses\n"
        "  pmc_task_suspend() (2 times)\n");
}

Test(other_reports, have_one_notice_for_a_machine_with_no_pmu)
{
    fake.open_error = ENOENT;
    use_events("cycles,instructions,ref-cycles");
    region("a", 1);
    expect_equal(json_array_size(json_object_get(report_json(), "problems")), 1);
    expect_contains(report_text(PMC_TABLE), "cannot count cycles, instructions, ref-cycles: ");
}

Test(reports, markdown_is_the_same_table)
{
    region("a", 1);
    cr_expect_str_eq(strchr(report_text(PMC_MARKDOWN), '|'), "| region | calls | cycles |\n"
                                                             "|--------|------:|-------:|\n"
                                                             "| a      |     1 |      1 |\n");
}

Test(reports, csv_has_a_line_for_each_value_and_problem)
{
    run_tree();
    expect_contains(
        report_text(PMC_CSV),
        "record,thread,path,calls,name,source,unit,status,total,self,min,p50,p90,p99,max,"
        "overhead,raw,coverage,reason\nevent,all,\"a\",");
    expect_contains(report_text(PMC_CSV),
                    "\nevent,all,\"m/"
                    "b\",2,\"cycles\",\"hardware\",count,exact,12,12,3,3,9,9,9,0,12,1.000000,\n");
    expect_contains(report_text(PMC_CSV), "\nproblem,all,,2,\"stray-end\",,,,,,,,,,,,,,\"an END of "
                                          "\"\"x\"\" " STRAY_END "\"\n");
}

Test(reports, json_has_the_promised_keys)
{
    json_t *report;
    json_int_t version, calls, total, self, min, max, p50, p99;
    const char *format, *name, *unit, *source, *read, *first, *second, *status;

    PMC_BEGIN("a");
    region("b", 12);
    PMC_END("a");
    report = report_json();
    cr_assert_eq(json_unpack(report, "{s:s, s:I, s:{}, s:[{s:s, s:s, s:s, s:s}], s:[!]}", "format",
                             &format, "version", &version, "machine", "events", "name", &name,
                             "unit", &unit, "source", &source, "read", &read, "problems"),
                 0);
    cr_assert_eq(json_unpack(find_region(report, "a/b"),
                             "{s:[ss!], s:I, s:{s:{s:s, s:I, s:I, s:I, s:I, s:I, s:I}}}", "path",
                             &first, &second, "calls", &calls, "events", "cycles", "status",
                             &status, "total", &total, "self", &self, "min", &min, "max", &max,
                             "p50", &p50, "p99", &p99),
                 0);
    cr_expect(!strcmp(format, "pmc-report") && version == 1);
    cr_expect(!strcmp(name, "cycles") && !strcmp(unit, "count") && !strcmp(source, "hardware"));
    cr_expect(!strcmp(status, "exact") && calls == 1 && total == 12 && self == 12);
    cr_expect(min == 12 && max == 12 && p50 == 12 && p99 == 12);
}

#define RTL_MARK "\xe2\x80\x8f"

Test(reports, names_stay_text_in_every_format)
{
    static const struct {
        const char *name, *json, *csv, *markdown, *table;
    } cases[] = {
        {"a\"b\\c,d", "a\"b\\c,d", "\"a\"\"b\\\\c,d\"", "a\"b\\\\c,d", "a\"b\\c,d"},
        {"a\nb\033[2J", "a\nb\033[2J", "\"a\\x0ab\\x1b[2J\"", "a\\\\x0ab\\\\x1b\\[2J",
         "a\\x0ab\\x1b[2J"},
        {"\xff\xc0\x80é", "\\xff\\xc0\\x80é", "\"\\xff\\xc0\\x80é\"", "\\\\xff",
         "\\xff\\xc0\\x80é"},
        {"=1+1", "=1+1", ",\"'=1+1\"", "=1+1", "=1+1"},
        {" @SUM(A1)", " @SUM(A1)", ",\"' @SUM(A1)\"", "\\@<!---->SUM", "@SUM"},
        {"a" RTL_MARK "b", "a" RTL_MARK "b", "\"a" RTL_MARK "b\"", "a\\\\u200fb", "a\\u200fb"},
        {"-2", "-2", ",\"'-2\"", "-2", "-2"},
        {"<b>|*x*/y", "<b>|*x*/y", "<b>|*x*\\/y", "\\<b\\>\\|\\*x\\*/y", "<b>|*x*/y"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        pmc_reset();
        region(cases[i].name, 1);
        cr_expect_not_null(find_region(report_json(), cases[i].json), "case %zu", i);
        expect_contains(report_text(PMC_CSV), cases[i].csv);
        expect_contains(report_text(PMC_MARKDOWN), cases[i].markdown);
        expect_contains(report_text(PMC_TABLE), cases[i].table);
    }
}

Test(reports, any_bytes_give_valid_json_and_even_csv)
{
    size_t commas = 0;
    bool quoted = false;

    for (int i = 0; i < 500; i++) {
        char name[16] = {(char)('A' + i / 26), (char)('a' + i % 26)};

        for (size_t at = 2; at < sizeof name - 1; at++)
            name[at] = (char)next_random();
        region(name, 1);
        pmc_region_end(name);
    }
    expect_equal(json_array_size(json_object_get(report_json(), "regions")), 500);
    for (const char *at = report_text(PMC_CSV); *at; at++) {
        quoted ^= *at == '"';
        commas += *at == ',' && !quoted;
        if (*at == '\n') {
            cr_assert(!quoted && commas == 18);
            commas = 0;
        }
    }
}

static size_t files_here(void)
{
    glob_t found;
    size_t count = glob("{*,.[!.]*}", GLOB_BRACE, NULL, &found) == 0 ? found.gl_pathc : 0;

    globfree(&found);
    return count;
}

Test(reports, the_extension_chooses_the_format)
{
    static const char *const cases[][2] = {
        {"r.json", "{\n"}, {"r.JSON", "{\n"}, {"r.csv", "record,"},
        {"r.md", "### "},  {"r", "pmc: "},
    };
    char own[32];

    for (size_t i = 0; i < LENGTH(cases); i++) {
        cr_assert_eq(pmc_report_save(cases[i][0]), 0);
        cr_expect_eq(strncmp(file_text(cases[i][0]), cases[i][1], strlen(cases[i][1])), 0);
    }
    cr_assert_eq(pmc_report_save("%p-%%p-%x"), 0);
    snprintf(own, sizeof own, "%d-%%p-%%x", getpid());
    expect_contains(file_text(own), "No region");
    expect_equal(files_here(), LENGTH(cases) + 1);
}

Test(reports, a_failed_save_leaves_the_old_file_and_the_program_alone)
{
    struct rlimit limit;
    struct rlimit tiny;

    cr_assert_eq(pmc_report_save("r.json"), 0);
    run_tree();
    getrlimit(RLIMIT_FSIZE, &limit);
    tiny = (struct rlimit){100, limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tiny);
    int error = pmc_report_save("r.json");
    setrlimit(RLIMIT_FSIZE, &limit);
    expect_equal(error, -EFBIG);
    expect_equal(json_array_size(json_object_get(parse_report(file_text("r.json")), "regions")), 0);
    expect_equal(files_here(), 1);
    expect_equal(pmc_report_save("/dev/full"), -ENOSPC);
    expect_equal(pmc_report_save("missing/r.json"), -ENOENT);
    expect_equal(pmc_report_save("."), -EISDIR);
}

Test(reports, a_closed_pipe_is_an_error_and_no_signal)
{
    int ends[2];
    int error;
    int saved = dup(STDERR_FILENO);

    signal(SIGPIPE, SIG_DFL);
    cr_assert_eq(pipe(ends), 0);
    close(ends[0]);
    dup2(ends[1], STDERR_FILENO);
    error = pmc_report_save("/dev/stderr");
    dup2(saved, STDERR_FILENO);
    expect_equal(error, -EPIPE);
}

Test(reports, saving_keeps_a_link_and_the_files_mode)
{
    struct stat status;

    cr_assert(!mkdir("in", 0777) && !pmc_report_save("in/real") && !chmod("in/real", 0600));
    cr_assert(!symlink("real", "in/link") && !symlink("in/link", "link.json"));
    cr_assert_eq(pmc_report_save("link.json"), 0);
    expect_contains(file_text("in/real"), "pmc-report");
    cr_expect(!lstat("link.json", &status) && S_ISLNK(status.st_mode));
    cr_expect(!stat("in/real", &status) && (status.st_mode & 0777) == 0600);
}

Test(other_reports, have_the_greatest_of_999_calls_in_a_thousand)
{
    use_details();
    use_events("cycles");
    for (int i = 0; i < 10000; i++) {
        PMC_SCOPE("request");
        fake_work(i < 5 ? 4000 : i < 50 ? 15 : 3);
    }
    expect_equal(number_at(value_of(report_json(), "request", "cycles"), "p99"), 3);
    expect_equal(number_at(value_of(report_json(), "request", "cycles"), "p999"), 15);
    expect_contains(report_text(PMC_TABLE), "p99  p99.9    max");
    expect_contains(report_text(PMC_TABLE), "  3     15  4,000");
    expect_contains(report_text(PMC_CSV),
                    "\np999,all,\"request\",10000,\"cycles\",\"hardware\",count,,15,");
}
