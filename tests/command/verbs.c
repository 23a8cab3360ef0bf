/* The command's verbs, on events that need neither a PMU nor the simulator. */
#include "mock_pmu.h"

#include <signal.h>
#include <sys/resource.h>

#define RUN PMC "run -e time -o r.json "
#define STRESS " '" BUILD_FOLDER "/tests/stress' "

TestSuite(verbs, .init = enter_scratch_folder, .fini = leave_scratch_folder);

Test(verbs, run_leaves_the_command_its_streams_and_status)
{
    expect_equal(run("echo in |" RUN "sh -c 'cat; ls /proc/$$/fd | wc -l >fds; exit 42'"), 42);
    cr_expect_str_eq(file_text("out"), "in\n");
    expect_contains(file_text("err"), "(process)");
    cr_expect_null(strchr(file_text("err"), '\033'));
    expect_equal(problem_count(saved(), "failed", "42"), 1);
    expect_success("grep ^Sig[BI] /proc/self/status >a &&" RUN
                   "grep ^Sig[BI] /proc/self/status >b && cmp a b");
}

Test(verbs, run_passes_a_signal_on_and_dies_of_it_too)
{
    expect_equal(run(RUN "sh -c 'touch up; exec sleep 30' & until [ -e up ]; do sleep 0.01; done; "
                         "kill $!; wait $!"),
                 128 + SIGTERM);
    expect_equal(problem_count(saved(), "killed", "Terminated"), 1);
}

Test(verbs, run_merges_children_and_cleans_up)
{
    expect_success("mkdir t && TMPDIR=$PWD/t" RUN "--" SUBJECT "family 1000 && rmdir t");
    expect_equal(number_at(find_region(saved(), "spin"), "calls"), 5);
    cr_expect_gt(total_of("(process)", "time"), total_of("spin", "time") / 5);
}

static uint64_t peak_kib_of_children(void)
{
    struct rusage usage;

    getrusage(RUSAGE_CHILDREN, &usage);
    return (uint64_t)usage.ru_maxrss;
}

Test(verbs, run_needs_no_more_memory_for_many_processes)
{
    uint64_t few_kib;

    expect_success("seq 3 |" RUN "-- xargs -I_" STRESS "regions 500");
    few_kib = peak_kib_of_children();
    expect_success("seq 100 |" RUN "-- xargs -I_" STRESS "regions 500");
    expect_between(peak_kib_of_children(), few_kib, few_kib + 4096);
    expect_equal(number_at(find_region(saved(), "r499"), "calls"), 100);
}

Test(verbs, each_run_gets_the_callers_environment_and_nothing_of_an_earlier_run)
{
    expect_success("env -i A=1 PMC_TRAIL=1 EMPTY= B=x=y" RUN
                   "-r 2 /usr/bin/env | grep -v ^PMC_RUN");
    cr_expect_str_eq(file_text("out"),
                     "A=1\nEMPTY=\nB=x=y\nPMC_EVENTS=time\nA=1\nEMPTY=\nB=x=y\nPMC_EVENTS=time\n");
}

Test(verbs, run_repeats_with_the_same_input)
{
    json_t *spread;

    expect_success(
        "echo line >in &&" RUN
        "-r 3 --pin 0 -- sh -c 'cat; grep allowed_list /proc/self/status | head -1' <in");
    cr_expect_str_eq(
        file_text("out"),
        "line\nCpus_allowed_list:\t0\nline\nCpus_allowed_list:\t0\nline\nCpus_allowed_list:\t0\n");
    expect_contains(file_text("err"), "spread");
    spread = json_object_get(value_of(saved(), "(process)", "time"), "spread");
    expect_equal(number_at(spread, "runs"), 3);
    expect_between(number_at(spread, "most"), number_at(spread, "least") + 1, INT64_MAX);
}

Test(verbs, run_keeps_spoilt_repeats_out_of_the_median_or_says_so)
{
    expect_equal(run(RUN "-r 5 -- sh -c 'mkdir once && sleep 0.3'"), 1);
    cr_expect_geq(total_of("(process)", "time"), 300000000);
    expect_equal(problem_count(saved(), "failed", "status 1"), 1);
    expect_success("echo in |" RUN "-r 2 -- cat");
    expect_equal(problem_count(saved(), "piped-input", ""), 1);
}

Test(verbs, run_hands_labels_modifiers_and_groups_to_the_program)
{
    expect_success(
        PMC "run -o r.json -e '{Page_Faults,software/config=5,name=minor/}:u,time' --" SUBJECT
            "loop 1");
    cr_expect_str_eq(text_at(value_of(saved(), "spin", "page-faults:u"), "status"), "exact");
    cr_expect_str_eq(text_at(value_of(saved(), "spin", "minor"), "status"), "exact");
    cr_expect_str_eq(text_at(json_array_get(json_object_get(saved(), "events"), 1), "encoding"),
                     "software/config=0x5/u");
    cr_expect_gt(total_of("(process)", "minor"), 10);
}

Test(verbs, list_says_what_each_event_means_and_whether_it_opens)
{
    expect_success(PMC "list >all && grep -Eq '^time +yes +no +monotonic' all &&"
                       "grep -Eq '^LLC-load-misses +(yes|no ...) +no +[a-z]' all");
    expect_success(PMC "list 'L2_*' | cut -c1-12 | grep ^l2");
    cr_expect_str_eq(file_text("out"), "l2-accesses \nl2-misses   \nl2-exposed-m\n");
    expect_success(PMC "list r1A8");
    expect_contains(file_text("out"), "config=0x1a8/u");
}

Test(verbs, vendor_names_need_no_libpfm_in_the_program)
{
    if (run("LIBPFM_FORCE_PMU=skl" PMC "list 'l2_rqsts.miss'") != 0)
        cr_skip_test("this libpfm does not know Skylake");
    expect_contains(file_text("out"), "config=0x3f24/u");
    expect_success("LIBPFM_FORCE_PMU=skl" PMC
                   "run -e time,mem_load_retired.l3_miss,L2_RQSTS:MISS:k "
                   "printenv PMC_EVENTS");
    cr_expect_str_eq(file_text("out"), "time,4/config=0x20d1,name='mem_load_retired.l3_miss'/u,"
                                       "4/config=0x3f24,name='L2_RQSTS:MISS:k'/k\n");
}

Test(verbs, libpfms_spellings_reach_an_older_header_as_codes)
{
    expect_success(PMC "run -e duration_time,perf::TASK-CLOCK,PERF_COUNT_SW_PAGE_FAULTS_MIN:u "
                       "printenv PMC_EVENTS");
    cr_expect_str_eq(file_text("out"), "duration_time,1/config=0x1,name='perf::TASK-CLOCK'/u,"
                                       "1/config=0x5,name='PERF_COUNT_SW_PAGE_FAULTS_MIN:u'/u\n");
}

Test(verbs, doctor_names_a_setting_for_user_reads_only_where_it_helps)
{
    static const struct {
        const char *pmus, *setting, *finding;
        bool advises_sysctl;
    } cases[] = {
        {"armv8_pmuv3_0:8", "echo 0 >$SYSCTL", "perf_user_access=1", true},
        {"armv8_pmuv3_0:8", "echo 1 >$SYSCTL", "setting allows", false},
        {"armv8_pmuv3_0:8", "true", "Linux 5.17", false},
        {"armv8_cortex_a55:8 armv8_cortex_a76:9", "echo 0 >$SYSCTL", "mixed cores", false},
        {"apple_icestorm_pmu:8 apple_firestorm_pmu:9", "true", "Apple", false},
        {TWO_KINDS, "echo 0 >" MOCK_PMUS "/cpu_core/rdpmc", "devices/cpu_core/rdpmc", false},
        {ONE_KIND, "echo 1 >" MOCK_PMUS "/cpu/rdpmc", "setting allows", false},
    };

    if (run(PMC "run -e page-faults true") != 0 || PMCI_ARCH_SPIN_LENGTH == 0)
        cr_skip_test("this needs perf events, and an architecture with user-space reads");
    setenv("SYSCTL", "mock/proc/sys/kernel/perf_user_access", 1);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        mock_cores("", cases[i].pmus);
        expect_success(cases[i].setting);
        expect_success("COLUMNS=999" MOCKED PMC "doctor | sed '/cost of a pair/q'");
        expect_contains(file_text("out"), cases[i].finding);
        expect_equal(strstr(file_text("out"), "perf_user_access") != NULL, cases[i].advises_sysctl);
        cr_expect_null(strstr(file_text("out"), "traps"));
    }
}

Test(verbs, an_old_or_new_header_refuses_another_protocol)
{
    expect_success("PMC_RUN=999:/nowhere" SUBJECT "loop 1");
    expect_contains(file_text("err"), "cannot report to this `pmc` command");
    expect_contains(file_text("err"), "\nspin ");
}

Test(verbs, mistakes_name_their_cause_before_anything_runs)
{
    static const struct {
        const char *command;
        int status;
        const char *message;
    } cases[] = {
        {PMC "run -- no-such-program", 127, "No such file"},
        {"touch f;" PMC "run -- ./f", 126, "Permission denied"},
        {PMC "run -e instrucions -- touch ran", 125, "instrucions: no event"},
        {PMC "run --pmu real -- touch ran", 125, "auto, hardware or sim"},
        {PMC "run -r 0 -- touch ran", 125, "from 1 to"},
        {PMC "run -o no/r.json -- touch ran", 125, "cannot write no/r.json"},
        {PMC "run --pin 99999 -- touch ran", 125, "list of CPUs"},
        {PMC "run --cache l2=1000 -- touch ran", 125, "whole number of sets"},
        {PMC "run --cache l4=1M -- touch ran", 125, "l4=1M"},
        {PMC "run --pmu hardware -e no_pmu/event=1/ -- touch ran", 125, "no PMU of that name"},
        {PMC "list l2-mises", 2, "did you mean l2-misses?"},
        {PMC "list 'zz*'", 2, "no event matches"},
        {PMC "run --frobnicate", 125, "no option --frobnicate"},
        {PMC "run --passes=yes touch ran", 125, "--passes takes no value, so leave out \"=yes\""},
        {PMC "record --callers=dwarf touch ran", 125, "--callers takes no value"},
        {PMC "gate --real-c=1 touch ran", 2, "--real-c takes no value"},
        {PMC "doctor --help=me", 2, "--help takes no value"},
        {PMC "run --pi=1 touch ran", 125, "--pi is ambiguous: it may be --pin or --pid;"},
        {PMC "history --nope=1", 2, "history has no option --nope;"},
        {PMC "report --details -xs time", 2, "no option -x;"},
        {PMC "report --details -gs", 2, "pmc: -s needs a value"},
        {PMC "compare --limit", 2, "--limit needs a value"},
        {PMC "run", 125, "needs a command"},
        {PMC "./program", 2, "pmc run -- COMMAND"},
        {PMC "report none.json", 2, "No such file"},
        {": >e;" PMC "report e", 2, "empty"},
        {"echo '{\"a\": 1' |" PMC "report -", 2, "not JSON"},
        {"echo {} |" PMC "report -", 2, "no pmc report"},
        {"echo '{\"format\": \"pmc-report\", \"version\": 2}' |" PMC "report -", 2, "newer format"},
        {"echo '{\"format\": \"pmc-report\", \"version\": 1}' |" PMC "report -", 2,
         "\"events\" is missing"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        expect_equal(run(cases[i].command), cases[i].status);
        expect_contains(file_text("err"), cases[i].message);
    }
    expect_success("! [ -e ran ]");
}

Test(verbs, each_has_help_with_an_example)
{
    expect_success("for verb in '' run gate compare report list doctor; do" PMC
                   "$verb --help | grep ^Example || exit; done");
    expect_success(PMC "--version");
    cr_expect_str_eq(file_text("out"), "pmc " PMC_VERSION "\n");
}

Test(verbs, colour_is_only_for_a_terminal_that_wants_it)
{
    expect_success(RUN "true && TERM=xterm NO_COLOR= script -qc \"" PMC
                       "report r.json\" /dev/null");
    expect_contains(file_text("out"), "\033[1mregion");
    expect_success("TERM=xterm NO_COLOR=1 script -qc \"" PMC "report r.json\" /dev/null");
    expect_contains(file_text("out"), "\nregion");
}

Test(verbs, report_gives_back_what_the_header_wrote)
{
    expect_success("PMC_THREADS=1 PMC_OUTPUT=r.json '" BUILD_FOLDER
                   "/examples/compress'" SUBJECT SUBJECT);
    expect_success(PMC "report -o again.json r.json && cmp r.json again.json");
    expect_success("{ printf '\\357\\273\\277'; sed 's/$/\\r/' r.json; } |" PMC
                   "report -f json - | cmp r.json");
}

#define VALUE(total, self) \
    "\"events\": {\"n\": {\"status\": \"exact\", \"total\": " #total ", \"self\": " #self "}}}"

static void write_stored_report(void)
{
    FILE *file = fopen("r.json", "w");

    fputs("{\"format\": \"pmc-report\", \"version\": 1, \"problems\": [], \"new\": 1,"
          "\"events\": [{\"name\": \"n\", \"unit\": \"count\"}], \"regions\": [",
          file);
    fputs("{\"path\": [\"a\"], \"calls\": 1, " VALUE(10, 4) ",", file);
    fputs("{\"path\": [\"a\", \"x;y\"], \"calls\": 1, " VALUE(6, 6) ",", file);
    fputs("{\"path\": [\"b\"], \"calls\": 1, " VALUE(20, 20) ",", file);
    fputs("{\"path\": [\"(process)\"], \"calls\": 1, " VALUE(100, 100) "]}", file);
    fclose(file);
}

Test(verbs, report_sorts_filters_and_folds)
{
    write_stored_report();
    expect_success(PMC "report -f folded r.json");
    cr_expect_str_eq(file_text("out"), "n;(outside regions) 70\nn;a 4\nn;a;x\\x3by 6\nn;b 20\n");
    expect_success(PMC "report --sort N --regions 'b,a/*' -o f.folded r.json");
    cr_expect_str_eq(file_text("f.folded"), "n;b 20\nn;a;x\\x3by 6\n");
    expect_equal(run(PMC "report --sort m r.json"), 2);
    expect_contains(file_text("err"), "it has n");
    expect_equal(run(PMC "report --regions c r.json"), 2);
    expect_contains(file_text("err"), "matches no region");
}

/* Starting the command takes a few descriptors, so some limit leaves just too few for the meters.
 */
Test(verbs, run_says_why_a_counter_of_the_process_did_not_open)
{
    expect_success("for n in $(seq 8 30); do (ulimit -n $n;" PMC
                   "run -e page-faults,minor-faults,major-faults,task-clock,cpu-clock -- true) "
                   "2>&1; done; true");
    expect_contains(file_text("out"),
                    "(process) did not open: the process is out of file descriptors");
}
