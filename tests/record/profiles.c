/* `pmc record`, through the real kernel's ring and under the simulator. */
#include "command/mock_pmu.h"
#include "record.h"

#include <sys/resource.h>

#define FAULTS RECORD "-e page-faults "
#define GUILTY " '" BUILD_FOLDER "/tests/guilty' "

static void require_kernel(void)
{
    struct pmc_counters set;

    enter_scratch_folder();
    if (pmc_counters_open(&set, "page-faults", 0) < 0)
        cr_skip_test("%s", pmc_counters_error(&set));
    pmc_counters_close(&set);
}

TestSuite(sampled, .init = require_kernel, .fini = leave_scratch_folder);
TestSuite(simulated, .init = require_simulator, .fini = leave_scratch_folder);

/* Of the region's places whose value of `key` holds `part`. */
static uint64_t count_in(json_t *region, const char *event, const char *key, const char *part)
{
    uint64_t count = 0;
    json_t *place;
    size_t i;

    json_array_foreach(json_object_get(region, "places"), i, place) {
        char *value = json_dumps(json_object_get(place, key), JSON_ENCODE_ANY);

        if (value && strstr(value, part))
            count += (uint64_t)json_integer_value(
                json_object_get(json_object_get(place, "counts"), event));
        free(value);
    }
    return count;
}

static uint64_t count_at(const char *path, const char *event, const char *key, const char *part)
{
    return count_in(find_region(saved(), path), event, key, part);
}

static uint64_t count_everywhere(const char *event)
{
    uint64_t count = 0;
    json_t *region;
    size_t i;
    json_t *regions = json_object_get(saved(), "regions");

    json_array_foreach(regions, i, region)
        count += count_in(region, event, "function", "");
    return count;
}

static uint64_t guilt(const char *path, const char *event, const char *comment)
{
    char line[32];

    snprintf(line, sizeof line, "/%.24s\"", line_with("guilty.c", comment));
    return count_at(path, event, "line", line);
}

static uint64_t faults_in(const char *path)
{
    return guilt(path, "page-faults", "guilty of page-faults");
}

static json_t *sampling_of(const char *event)
{
    return json_object_get(json_object_get(json_object_get(saved(), "sampling"), "events"), event);
}

/* So few fit in the ring, so none is lost however busy the machine is. */
Test(sampled, page_faults_fall_on_the_guilty_line_in_its_region)
{
    expect_success(FAULTS GUILTY "faults 10000");
    expect_contains(file_text("err"), "  touch\n");
    expect_equal(faults_in("load/pages"), 10000);
    expect_equal(faults_in("load"), 100);
    expect_between(count_everywhere("page-faults"), 10100, 11000);
    expect_equal(count_at("load", "page-faults", "callers", "[\"fault\"]"), 100);
    expect_between(total_of("load", "page-faults"), 10100, 10110);
    cr_expect_str_eq(text_at(value_of(saved(), "load", "page-faults"), "status"), "exact");
    expect_equal(number_at(find_region(saved(), "load/pages"), "calls"), 1);
    expect_equal(json_array_size(json_object_get(saved(), "problems")), 0);

    expect_success("PMC_REGIONS=load" FAULTS "-c 10 -r 2 --pin 0" GUILTY "faults 10000");
    expect_within(faults_in("load"), 10100, 20);
    cr_expect_null(find_region(saved(), "load/pages"));
    cr_expect_str_eq(text_at(value_of(saved(), "load", "page-faults"), "status"), "scaled");
}

Test(sampled, regions_stay_right_when_they_change_millions_of_times_and_memory_stays_flat)
{
    struct rusage before;
    struct rusage after;

    expect_success(FAULTS GUILTY "alternate 100000");
    getrusage(RUSAGE_CHILDREN, &before);
    expect_success(FAULTS GUILTY "alternate 3000000");
    getrusage(RUSAGE_CHILDREN, &after);
    expect_equal(faults_in("one"), 30000);
    expect_equal(faults_in("two"), 60000);
    expect_equal(faults_in("(process)"), 30000);
    expect_between(after.ru_maxrss, 0, before.ru_maxrss + 2048);
}

Test(sampled, threads_forks_and_execs_keep_their_own_regions)
{
    static const char *const paths[] = {"parent", "child", "\"(process)\"", "bad \\xff;name"};

    expect_success(FAULTS "sh -c \"" GUILTY "family; true\"");
    for (size_t i = 0; i < LENGTH(paths); i++)
        expect_equal(faults_in(paths[i]), 1000);
    expect_equal(faults_in("load/pages"), 300);
    expect_equal(faults_in("fork"), 500);
    expect_equal(number_at(find_region(saved(), "child"), "calls"), 1);
    expect_equal(number_at(find_region(saved(), "bad \\xff;name"), "calls"), 1);
    expect_success(PMC "report -f folded r.json");
    expect_contains(file_text("out"), "\npage-faults;bad \\xff\\x3bname;fault;touch 1000\n");
}

static void build_libraries(void)
{
    expect_success(
        "echo 'static __attribute__((noinline)) void inner(volatile char *m, long n) {"
        "while (n--) m[n * 4096] = 1; } void work(char *m, long n) { inner(m, n); }' >l.c"
        "&& cc -g -shared -fPIC l.c -o first.so && cc -s -shared -fPIC l.c -o second.so");
}

static void expect_libraries(const char *event)
{
    expect_within(count_at("(process)", event, "function", "\"inner\""), 1000, 5);
    expect_within(count_at("(process)", event, "line", "l.c:1"), 1000, 5);
    expect_within(count_at("(process)", event, "function", "(second.so)"), 1000, 10);
    expect_between(count_at("(process)", event, "line", "\"+0x1"), 1000, 1500);
}

Test(sampled, libraries_that_share_an_address_keep_their_names_or_offsets)
{
    build_libraries();
    expect_success(FAULTS GUILTY "libraries");
    expect_libraries("page-faults");
    expect_success(FAULTS "sh -c \"" GUILTY "libraries; sleep 1; touch first.so\"");
    expect_within(count_at("(process)", "page-faults", "function", "(first.so)"), 1000, 10);
}

static void expect_generated_code(const char *event)
{
    cr_expect_gt(count_at("(process)", event, "function", "LazyCompile:~hot a.js:1"),
                 count_everywhere(event) / 2);
}

Test(sampled, generated_code_and_the_vdso_have_names)
{
    expect_success("rm $(" RECORD "-e task-clock" GUILTY "generated 20000000)");
    expect_generated_code("task-clock");
    expect_success(RECORD "-e task-clock" GUILTY "vdso 50000000");
    cr_expect_gt(count_at("(process)", "task-clock", "object", "[vdso]"), 0);
    cr_expect_gt(count_at("(process)", "task-clock", "function", "time\""), 0);
}

static void expect_callers(const char *event, uint64_t each)
{
    expect_within(
        count_at(
            "(process)", event, "callers",
            "\"main\", \"call_both\", \"left\", \"descend\", \"descend\", \"descend\", \"fault\"]"),
        2 * each, 20);
    expect_within(
        count_at("(process)", event, "callers", "\"main\", \"call_both\", \"right\", \"fault\"]"),
        each, 20);
    expect_equal(count_at("(process)", event, "callers", "[\"main\""), 0);
}

Test(sampled, callers_are_found_without_frame_pointers)
{
    expect_success(FAULTS "-c 10 --pin 0 --callers" GUILTY "callers 200");
    expect_callers("page-faults", 100);
    expect_success(PMC "report --callers --top 1 r.json | tr -s ' ' | tr -d 0-9");
    expect_contains(file_text("out"),
                    " guilty.c: from right\n guilty.c: from call_both\n guilty.c: from main\n");
    expect_success(PMC "report -f folded r.json");
    expect_contains(file_text("out"), "page-faults;_start;");
}

Test(sampled, ctrl_c_ends_it_and_keeps_the_open_region)
{
    cr_expect_neq(run("setsid -w env --default-signal" FAULTS GUILTY "interrupt"), 0);
    expect_equal(faults_in("endless"), 1000);
    expect_equal(problem_count(saved(), "killed", "Interrupt"), 1);
}

/* pmc wakes only when the command has ended, and so with both signals still pending. */
Test(sampled, signals_that_come_as_the_command_ends_do_not_lose_the_profile)
{
    expect_success("env --default-signal" FAULTS "sh -c 'kill -STOP $PPID; kill -INT $PPID;"
                   "kill -TERM $PPID; (sleep 0.5; kill -CONT $PPID) &'");
    cr_expect_gt(total_of("(process)", "page-faults"), 0);
}

Test(sampled, lost_samples_are_counted_and_shown)
{
    uint64_t lost;

    expect_success(FAULTS GUILTY "overrun 100000");
    expect_contains(file_text("err"), "a sample was lost");
    lost = number_at(json_object_get(saved(), "sampling"), "lost");
    cr_expect_gt(lost, 50000);
    expect_equal(problem_count(saved(), "lost-samples", ""), lost);
    expect_within(lost + number_at(sampling_of("page-faults"), "samples"),
                  total_of("(process)", "page-faults"), 5);
}

Test(sampled, a_program_does_not_wait_for_pmc_for_ever)
{
    expect_success(FAULTS GUILTY "outlast 10000");
    expect_equal(problem_count(saved(), "untraced-thread", ""), 1);
    expect_equal(number_at(find_region(saved(), "one"), "calls"), 10000);
}

Test(sampled, a_lost_trail_is_reported_even_if_its_thread_has_ended)
{
    expect_success(FAULTS "sh -c \"kill -STOP \\$PPID;" GUILTY
                          "alternate 10000; kill -CONT \\$PPID\"");
    expect_equal(problem_count(saved(), "untraced-thread", ""), 1);
}

Test(sampled, time_that_no_sample_stands_for_is_pointed_out)
{
    expect_success(RECORD "-e task-clock dd if=/dev/zero of=/dev/null bs=1M count=10000");
    expect_equal(problem_count(saved(), "unsampled", ":uk"), 1);
    expect_equal(run(RECORD "-e task-clock -c 9999 true"), 125);
}

Test(sampled, take_the_most_precise_mechanism_that_leaves_every_counter)
{
    static const struct {
        const char *machine, *event, *mechanism;
        unsigned precision;
    } cases[] = {{"MOST_PRECISE=3", "cycles:P", "PEBS", 2},
                 {"MOST_PRECISE=2", "cycles:p", "PEBS", 2},
                 {"MOST_PRECISE=1", "cycles:pp", "PEBS", 1},
                 {"MOST_PRECISE=0", "cycles:pp", "interrupt", 0},
                 {"MOST_PRECISE=3", "cycles", "interrupt", 0},
                 {"MOST_PRECISE=2 IBS=1", "cycles:P", "IBS", 2}};

    mock_cores(INTEL_MODEL(8F), ONE_KIND);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        setenv("MACHINE", cases[i].machine, 1);
        setenv("EVENT", cases[i].event, 1);
        expect_success("env $MACHINE" MOCKED RECORD "--pmu hardware -c 100001 -e $EVENT" GUILTY
                       "burn 1000000");
        expect_contains(file_text("err"), cases[i].mechanism);
        cr_expect_str_eq(text_at(sampling_of(cases[i].event), "mechanism"), cases[i].mechanism);
        expect_equal(number_at(sampling_of(cases[i].event), "precision"), cases[i].precision);
    }
}

static json_t *record_mocked(const char *events)
{
    setenv("EVENT", events, 1);
    expect_success(MOCKED RECORD "--pmu hardware -e $EVENT" GUILTY "burn 1000");
    return json_array_get(json_object_get(saved(), "events"), 0);
}

Test(sampled, ask_for_pebs_only_with_a_precise_code)
{
    /* What is opened is TYPE:CONFIG:PRECISION, for each kind of core. */
    static const char *const cases[][4] = {
        {INTEL_MODEL(8F), ONE_KIND, "l1d-misses:p", "4:8d1:2 "},
        {INTEL_MODEL(8F), ONE_KIND, "l2-misses:pp", "4:10d1:2 "},
        {INTEL_MODEL(8F), ONE_KIND, "llc-misses:P", "4:20d1:2 "},
        {INTEL_MODEL(8F), ONE_KIND, "dtlb-misses:p", "4:11d0:2 "},
        {INTEL_MODEL(8F), ONE_KIND, "cache-misses:p", "4:20d1:2 "},
        {INTEL_MODEL(8F), ONE_KIND, "LLC-load-misses:p", "4:20d1:2 "},
        {INTEL_MODEL(8F), ONE_KIND, "branch-misses:p", "0:5:2 "},
        {INTEL_MODEL(8F), ONE_KIND, "r20d1:p", "4:20d1:2 "},
        {INTEL_MODEL(8F), ONE_KIND, "llc-misses", "4:412e:0 "},
        {INTEL_MODEL(8F), ONE_KIND, "r412e:p", "4:412e:0 "},
        {INTEL_MODEL(8F), ONE_KIND, "r10020d1:p", "4:10020d1:0 "},
        {INTEL_MODEL(8F), ONE_KIND, "l2-accesses:p", "4:ff24:0 "},
        {INTEL_MODEL(8F), ONE_KIND, "l1i-misses:p", "3:10001:0 "},
        {INTEL_MODEL(8F), ONE_KIND, "ref-cycles:p", "0:9:0 "},
        {INTEL_MODEL(3F), ONE_KIND, "branch-misses:p", "4:4c5:2 "},
        {INTEL_MODEL(55), ONE_KIND, "instructions:p", "4:1c0:2 "},
        {INTEL_MODEL(55), ONE_KIND, "rc5:p", "4:c5:0 "},
        {INTEL_MODEL(3A), ONE_KIND, "llc-misses:p", "4:412e:0 "},
        {INTEL_MODEL(AF), ONE_KIND, "llc-misses:p", "4:ffd3:2 "},
        {INTEL_MODEL(97), TWO_KINDS, "llc-misses:p", "4:20d1:2 10:80d1:2 "},
        {INTEL_MODEL(97), TWO_KINDS, "dtlb-misses:p", "4:11d0:2 10:11d0:2 "},
        {INTEL_MODEL(AA), TWO_KINDS, "l2-misses:p", "4:10d1:2 10:80d1:2 "},
        {INTEL_MODEL(C6), TWO_KINDS, "llc-misses:p", "4:412e:0 10:412e:0 "},
        {INTEL_MODEL(C6), TWO_KINDS, "cpu_core/llc-misses/p", "4:20d1:2 "},
        {"ven0000fam0012mod0001", TWO_KINDS, "l1d-misses:p", "4:10d1:2 10:2d1:2 "},
        {"", "armv8_pmuv3_0:8", "cycles:p", "0:0:0 "},
    };

    setenv("MOST_PRECISE", "3", 1);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        mock_cores(cases[i][0], cases[i][1]);
        record_mocked(cases[i][2]);
        cr_expect_str_eq(file_text("opened"), cases[i][3], "%s: %s", cases[i][2],
                         file_text("opened"));
        cr_expect_str_eq(text_at(sampling_of(cases[i][2]), "mechanism"),
                         strstr(cases[i][3], ":2 ") ? "PEBS" : "interrupt");
    }
}

Test(sampled, a_profile_has_the_encoding_and_meaning_of_what_was_sampled)
{
    json_t *event;

    mock_cores(INTEL_MODEL(97), TWO_KINDS);
    setenv("MOST_PRECISE", "2", 1);
    event = record_mocked("llc-misses:p");
    cr_expect_str_eq(text_at(event, "encoding"),
                     "cpu_core/config=0x20d1/u + cpu_atom/config=0x80d1/u");
    expect_contains(text_at(event, "meaning"), "retired loads that missed L3");
    expect_contains(text_at(event, "meaning"), "on cpu_atom, retired loads that DRAM served");
    cr_expect_not(json_is_true(json_object_get(event, "matches_accesses")));

    setenv("MOST_PRECISE", "0", 1); /* as in most guests */
    event = record_mocked("llc-misses:p");
    cr_expect_str_eq(text_at(event, "encoding"),
                     "cpu_core/config=0x412e/u + cpu_atom/config=0x412e/u");
    expect_contains(text_at(event, "meaning"), "requests that miss L3");
    cr_expect(json_is_true(json_object_get(event, "matches_accesses")));
}

Test(sampled, a_profile_reads_back_whole_in_every_format)
{
    expect_success(FAULTS GUILTY "faults 2>shown");
    expect_success(PMC "report -f json r.json | cmp - r.json");
    expect_success(PMC "report r.json >again && grep -v -e 'needs a hardware counter' -e saved "
                       "shown | cmp - again");
    expect_success(PMC "report -f csv r.json | grep "
                       "'^place,all,\"load/"
                       "pages\",1,\"page-faults\",\"software\",count,exact,,1000,,,,,,,,,\"fault;"
                       "touch at .*guilty.c:[0-9]* in guilty\"$'");
    expect_success(PMC "report -f markdown --by object --regions pages r.json");
    expect_contains(file_text("out"), "| &emsp;guilty ");
    cr_expect_null(strstr(file_text("out"), "outside"));
    expect_equal(run(PMC "report --callers r.json"), 2);
    expect_contains(file_text("err"), "pmc record --callers");
    expect_equal(run(RECORD "-e time true"), 125);
    expect_contains(file_text("err"), "use task-clock");
}

Test(simulated, each_kind_of_miss_falls_on_its_line_in_its_region)
{
    static const char *const cases[][3] = {{"stream", "llc-misses", "guilty of llc"},
                                           {"hop", "dtlb-misses", "guilty of dtlb"},
                                           {"toss", "branch-misses", "guilty of branch"}};

    expect_success(RECORD "--pmu sim -e llc-misses,dtlb-misses,branch-misses" GUILTY "misses");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        uint64_t all = count_everywhere(cases[i][1]);

        expect_between(guilt(cases[i][0], cases[i][1], cases[i][2]), all * 9 / 10, all);
        expect_equal(all, total_of("(process)", cases[i][1]));
    }
    expect_success(PMC "report r.json | grep -c '(simulated)$' | grep -x 3");
}

Test(simulated, has_callers_libraries_and_generated_code_too)
{
    expect_success(RECORD "--pmu sim -e dtlb-misses --callers" GUILTY "callers");
    expect_callers("dtlb-misses", 500);
    build_libraries();
    expect_success(RECORD "--pmu sim -e dtlb-misses" GUILTY "libraries");
    expect_libraries("dtlb-misses");
    expect_success("rm $(" RECORD "--pmu sim" GUILTY "generated 100000)");
    expect_generated_code("instructions");
}

Test(simulated, keeps_unreported_regions_and_gives_no_names_from_a_changed_file)
{
    expect_success(RECORD "--pmu sim -e dtlb-misses" GUILTY "family");
    expect_within(guilt("child", "dtlb-misses", "guilty of page-faults"), 1000, 2);
    expect_success("PMC_REGIONS=load" RECORD "--pmu sim -e dtlb-misses" GUILTY "faults");
    expect_within(guilt("load", "dtlb-misses", "guilty of page-faults"), 1010, 2);
    expect_success("cp" GUILTY "copy &&" RECORD
                   "--pmu sim -e dtlb-misses sh -c './copy faults; touch copy'");
    expect_within(count_at("load/pages", "dtlb-misses", "function", "(no symbol)"), 1000, 20);
}

Test(simulated, ctrl_c_keeps_the_open_region)
{
    cr_expect_neq(
        run("setsid -w env --default-signal" RECORD "--pmu sim -e dtlb-misses" GUILTY "interrupt"),
        0);
    expect_within(guilt("endless", "dtlb-misses", "guilty of page-faults"), 1000, 2);
}

Test(simulated, cannot_share_a_run_with_the_kernels_events)
{
    expect_equal(run(RECORD "--pmu sim -e llc-misses,page-faults touch ran"), 125);
    expect_contains(file_text("err"), "one run cannot give both llc-misses");
    expect_success("test ! -e ran");
}

static void expect_own_line_in_libc(const char *event, unsigned least_percentage)
{
    char line[32];

    snprintf(line, sizeof line, "/%.24s\"", line_with("touching.c", "calls libc"));
    expect_between(100 * count_at("(process)", event, "own_line", line),
                   1 + least_percentage * count_everywhere(event), 100 * count_everywhere(event));
    line[strlen(line) - 1] = ' ';
    expect_contains(file_text("err"), line + 1);
}

Test(sampled, a_library_is_shown_at_the_line_that_called_it)
{
    expect_success(RECORD "-e task-clock" TOUCHING "deep 3000");
    expect_own_line_in_libc("task-clock", 50);
}

Test(simulated, a_library_is_shown_at_the_line_that_called_it_however_deep)
{
    expect_success(RECORD "--pmu sim -e l1d-misses" TOUCHING "deep 10");
    expect_own_line_in_libc("l1d-misses", 98);
    expect_success(RECORD "--pmu sim -e estimated-cycles" TOUCHING "deep 30");
    expect_own_line_in_libc("estimated-cycles", 80);
}

static void expect_long_names(const char *options)
{
    char command[4096];
    json_t *regions;
    json_t *region;
    size_t i;

    snprintf(command, sizeof command,
             "echo '#include <pmc.h>\n#include <string.h>\nchar name[50001], pages[2][1 << 20];"
             "int main(void) { memset(name, 110, 50000); for (int i = 0; i < 2; i++) {"
             "name[49999] = 97 + i; pmc_region_begin(name); memset(pages[i], 1, 1 << 20);"
             "pmc_region_end(name); } }' >long.c && cc -I%s long.c %s && %s %s ./a.out",
             SOURCE("include"), LIBPMC, RECORD, options);
    expect_success(command);
    expect_between(widest_line(file_text("err")), 50, 100);
    expect_equal(json_array_size(json_object_get(saved(), "regions")), 3);
    regions = json_object_get(saved(), "regions");
    json_array_foreach(regions, i, region)
        cr_expect(json_array_size(json_object_get(region, "places")) > 0);
}

Test(sampled, long_names_of_regions_stay_apart)
{
    expect_long_names("-e page-faults");
}

Test(simulated, long_names_of_regions_stay_apart)
{
    expect_long_names("--pmu sim -e instructions");
}
