/* The layout of tables, on stored reports with figures that no machine here would give. */
#include "command.h"

#define REPORT PMC "report r.json "
#define EXPECT_WIDTH(width) \
    " >table && cat table && [ $(LC_ALL=C.UTF-8 wc -L <table) -le " width " ]"
#define HARDWARE "time instructions cycles l2-misses llc-misses"
#define LONG_NAME "początek::std::vector<std::pair<日本語, int>>::_M_realloc_insert_日本語_końcówka"

static json_t *report;

TestSuite(tables, .init = enter_scratch_folder, .fini = leave_scratch_folder);

static void start_report(const char *names, const char *source)
{
    json_t *events = json_array();
    char copy[2048];

    snprintf(copy, sizeof copy, "%s", names);
    for (char *name = strtok(copy, " "); name; name = strtok(NULL, " ")) {
        bool is_time = strcmp(name, "time") == 0;

        json_array_append_new(events, json_pack("{ssssss sb}", "name", name, "unit",
                                                is_time ? "ns" : "count", "source",
                                                is_time ? "clock" : source, "overhead_subtracted",
                                                !strcmp(name, "instructions")));
    }
    report = json_pack("{ss si si so s[] s[]}", "format", "pmc-report", "version", 1,
                       "thread_count", 1, "events", events, "regions", "problems");
}

/* Each event has half the total of the one before. The report is saved anew. */
static void add_region(json_t *path, json_int_t calls, json_int_t total)
{
    json_t *events = json_object_get(report, "events");
    json_t *values = json_object();

    for (size_t i = 0; i < json_array_size(events); i++, total /= 2) {
        json_int_t each = total / calls;

        json_object_set_new(values, text_at(json_array_get(events, i), "name"),
                            json_pack("{ss sI sI sI sI sI sI sI si}", "status", "exact", "total",
                                      total, "self", total, "min", each, "p50", each, "p90", each,
                                      "p99", each, "max", each, "overhead", 0));
    }
    json_array_append_new(json_object_get(report, "regions"),
                          json_pack("{so sI so}", "path", path, "calls", calls, "events", values));
    json_dump_file(report, "r.json", 0);
}

static void change(const char *path, const char *event, const char *changes)
{
    json_object_update(value_of(report, path, event), json_loads(changes, 0, NULL));
    json_dump_file(report, "r.json", 0);
}

static void add_huge_regions(void)
{
    add_region(json_pack("[s]", "(process)"), 1, 16000000000000);
    add_region(json_pack("[s]", "load"), 1, 8000000000000);
    add_region(json_pack("[ss]", "load", LONG_NAME), 123456789, 2000000000000);
}

Test(tables, have_a_row_for_each_region_with_its_share_and_ratios)
{
    start_report("instructions l2-misses llc-misses", "simulated");
    add_region(json_pack("[s]", "(process)"), 1, 4000000);
    add_region(json_pack("[s]", "load"), 1, 2000000);
    add_region(json_pack("[ss]", "load", "parse"), 1000, 500000);
    expect_success(REPORT "| tail -n +3");
    cr_expect_str_eq(file_text("out"),
                     "region     calls  instructions*  share  l2-misses*  MPKI  llc-misses*  MPKI\n"
                     "(process)      1      4,000,000          2,000,000   500    1,000,000   250\n"
                     "load           1      2,000,000  50.0%   1,000,000   500      500,000   250\n"
                     "  parse    1,000        500,000  25.0%     250,000   500      125,000   250\n"
                     "\n* = simulated\nMPKI = misses per 1,000 instructions\n");
}

Test(tables, fit_the_default_events_in_trillions_into_one_block)
{
    start_report(HARDWARE, "hardware");
    add_huge_regions();
    expect_success(REPORT EXPECT_WIDTH("100"));
    expect_contains(
        file_text("out"),
        " calls     time  share  instr  cycles   IPC  l2-misses  MPKI  llc-misses  MPKI\n");
    expect_contains(
        file_text("out"),
        "  123M   2000 s  25.0%  1.00T    500G  2.00       250G   250        125G   125\n");
    expect_contains(file_text("out"), "\n  początek...");
    expect_success(REPORT "--details" EXPECT_WIDTH("100"));
    expect_contains(file_text("out"), " 8,000,000,000,000 ");
}

Test(tables, follow_the_variable_or_else_the_terminal)
{
    start_report(HARDWARE, "hardware");
    add_huge_regions();
    expect_success(
        "for COLUMNS in $(seq 40 3 250); do export COLUMNS; for flag in '' --details; do" REPORT
        "$flag" EXPECT_WIDTH("$COLUMNS") " && iconv -f UTF-8 table || exit; done; done >/dev/null");
    expect_success("COLUMNS=300" REPORT);
    expect_contains(file_text("out"), "\n  " LONG_NAME "  123,456,789 ");
    expect_success("NO_COLOR=1 script -qc \"stty cols 60;" REPORT
                   "\" /dev/null | tr -d '\\r'" EXPECT_WIDTH("60"));
    expect_success("COLUMNS=300 script -qc \"stty cols 60;" REPORT "\" /dev/null");
    expect_contains(file_text("out"), LONG_NAME);
    expect_success("COLUMNS=wide" REPORT "> other &&" REPORT "| cmp other");
}

Test(tables, shorten_and_round_nothing_in_markdown)
{
    start_report("instructions l2-misses", "simulated");
    add_huge_regions();
    expect_success("COLUMNS=40" REPORT "-f markdown | tr -d '\\\\' | tr -s ' '");
    expect_contains(file_text("out"),
                    "| instructions (simulated) | share | l2-misses (simulated) |");
    expect_contains(file_text("out"), LONG_NAME " | 123,456,789 | 2,000,000,000,000 | 25.0% |");
}

Test(tables, go_on_in_blocks_with_many_events)
{
    char names[2048] = "";

    for (int i = 0; i < PMC_MAX_EVENTS; i++)
        sprintf(names + strlen(names), "a_vendors_long_event.mask%d ", i);
    start_report(names, "hardware");
    add_huge_regions();
    expect_success(
        REPORT EXPECT_WIDTH("100") " && [ $(grep -o 'mask[0-9]*' table | sort -u | wc -l) = 32 ]");
    expect_contains(file_text("out"), " 7,450\n");
    expect_success(REPORT "-f markdown | grep -o 'mask[0-9]*' | wc -l | grep -x 32");
}

Test(tables, number_a_depth_that_they_cannot_indent)
{
    json_t *path = json_array();

    start_report(HARDWARE, "hardware");
    for (int depth = 0; depth < 60; depth++) {
        json_array_append_new(path, json_string("step"));
        add_region(json_copy(path), 1, 1000000);
    }
    expect_success(REPORT EXPECT_WIDTH("100"));
    expect_contains(file_text("out"), "\n    step ");
    expect_contains(file_text("out"), "\n  [59] step ");
}

Test(tables, mark_a_region_that_is_too_short_to_judge)
{
    static const struct {
        const char *event, *changes;
        bool is_short;
    } cases[] = {
        {"time", "{\"overhead\": 40000}", false},
        {"time", "{\"overhead\": 40001}", true},
        {"time", "{\"total\": 1000, \"self\": 0}", false},
        {"time", "{\"total\": 999, \"self\": 0}", true},
        {"instructions", "{\"overhead\": 80000}", false},
        {"instructions", "{\"overhead\": 80001}", true},
        {"cycles", "{\"overhead\": 10001}", true},
        {"l2-misses", "{\"overhead\": 20000}", false},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        start_report(HARDWARE, "hardware");
        add_region(json_pack("[s]", "a"), 10, 160000);
        change("a", cases[i].event, cases[i].changes);
        expect_success(REPORT);
        cr_expect_eq(strstr(file_text("out"), "  !\n") != NULL, cases[i].is_short, "case %zu", i);
        cr_expect_eq(strstr(file_text("out"), "\n! = too short") != NULL, cases[i].is_short);
    }
}

Test(tables, mark_all_that_comes_from_an_estimate)
{
    start_report("instructions cycles", "hardware");
    add_region(json_pack("[s]", "a"), 1, 4000);
    add_region(json_pack("[ss]", "a", "b"), 1, 1000);
    change("a", "instructions",
           "{\"status\": \"scaled\", \"coverage\": 0.5, \"reason\": \"turns\"}");
    expect_success(REPORT "| tr -s ' '");
    expect_contains(file_text("out"),
                    "\na 1 ~4,000 2,000 ~2.00\n b 1 1,000 ~25.0% 500 2.00\n\n~ = not exact\n");
    expect_contains(file_text("out"), "\n- turns\n");
}

Test(tables, have_details_by_flag_or_variable_and_one_call_no_distribution)
{
    start_report("cycles", "hardware");
    add_region(json_pack("[s]", "once"), 1, 777);
    add_region(json_pack("[s]", "twice"), 2, 50);
    expect_success(REPORT "| tee short && PMC_DETAILS=0" REPORT "| cmp short");
    cr_expect_null(strstr(file_text("out"), "p50"));
    expect_success(REPORT "--details >long && PMC_DETAILS=1" REPORT
                          "| cmp long && tr -s ' ' <long");
    expect_contains(file_text("out"), "\ncycles calls total self min p50 p90 p99 max overhead\n"
                                      "once 1 777 777 0\ntwice 2 50 50 25 25 25 25 25 0\n");
    expect_success(PMC "run -e time --details true 2>&1 | grep overhead && PMC_DETAILS=1" PMC
                       "run -e time true 2>&1 | grep overhead");
    expect_success("PMC_DETAILS=much" PMC "run -e time" SUBJECT
                   "family 1 2>&1 | grep -c 'PMC_DETAILS is ignored' | grep -x 1");
}

Test(tables, of_benchmarks_keep_to_the_width)
{
    start_report(HARDWARE, "hardware");
    add_region(json_pack("[ss]", LONG_NAME, "1024"), 10, 16000000000000);
    json_object_set_new(find_region(report, LONG_NAME "/1024"), "operations", json_integer(1000));
    json_dump_file(report, "r.json", 0);
    expect_success("COLUMNS=80" REPORT EXPECT_WIDTH("80"));
    expect_contains(file_text("out"), "wka/1024 ");
    expect_contains(file_text("out"), " 1,000,000,000\n");
}

Test(tables, of_list_and_doctor_wrap_and_lose_no_word)
{
    expect_success("COLUMNS=9999" PMC
                   "list '*' | xargs -d '\\n' | tr -s ' ' >whole && COLUMNS=80" PMC
                   "list '*'" EXPECT_WIDTH(
                       "80") " >/dev/null && xargs -d '\\n' <table | tr -s ' ' | cmp whole");
    expect_success("COLUMNS=50" PMC "list" EXPECT_WIDTH("50"));
    expect_success("COLUMNS=60" PMC "doctor | sed '/cost of a read/q'" EXPECT_WIDTH("60"));
}
