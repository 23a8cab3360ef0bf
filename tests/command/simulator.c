/* The simulated PMU, against counts made by hand, by analysis and by Valgrind's own tools. */
#include "command.h"

#include <signal.h>

#define SIMULATE PMC "run --pmu sim -o r.json "
#define WORKLOAD " '" BUILD_FOLDER "/bench/workload' "

TestSuite(simulator, .init = require_simulator, .fini = leave_scratch_folder);

Test(simulator, counts_a_program_as_one_would_by_hand)
{
    expect_success("cc -static -nostdlib" SOURCE("tests/command/by_hand.S") "-o by_hand");
    expect_success(SIMULATE "-e instructions,branches,loads,stores,l1d-accesses,l1d-misses,"
                            "l1i-misses,l2-accesses,llc-misses,dtlb-misses -- ./by_hand");
    expect_equal(total_of("(process)", "instructions"), 4012);
    expect_equal(total_of("(process)", "branches"), 1000);
    expect_equal(total_of("(process)", "loads"), 2002 + 4096);
    expect_equal(total_of("(process)", "stores"), 1 + 4096);
    expect_equal(total_of("(process)", "l1d-accesses"), 2003 + 2 * 4096);
    expect_equal(total_of("(process)", "l1d-misses"), 128);
    expect_equal(total_of("(process)", "l1i-misses"), 1);
    expect_equal(total_of("(process)", "l2-accesses"), 129);
    expect_equal(total_of("(process)", "llc-misses"), 129);
    expect_equal(total_of("(process)", "dtlb-misses"), 2);
    expect_success(SIMULATE "-e instructions -- ./by_hand");
    expect_equal(total_of("(process)", "instructions"), 4012);
}

Test(simulator, counts_a_region_through_rdpmc_and_labels_it)
{
    json_t *event;

    expect_success(SIMULATE "-e instructions,cycles,time,page-faults --" SUBJECT "loop 50000");
    expect_contains(file_text("err"), "instructions (simulated)");
    expect_within(total_of("spin", "instructions"), 100000, 8);
    event = json_array_get(json_object_get(saved(), "events"), 0);
    cr_expect_str_eq(text_at(event, "source"), "simulated");
    cr_expect_str_eq(text_at(event, "read"), "user");
    cr_expect_str_eq(text_at(value_of(saved(), "spin", "cycles"), "status"), "unavailable");
    cr_expect_str_eq(text_at(value_of(saved(), "spin", "time"), "status"), "unavailable");
    cr_expect_str_eq(text_at(value_of(saved(), "spin", "page-faults"), "status"), "unavailable");
    expect_success("for f in csv markdown folded; do" PMC
                   "report -f $f r.json | grep simulated || exit; done");
}

Test(simulator, counts_libpfms_spellings_in_regions_too)
{
    expect_success(SIMULATE "-e perf::INSTRUCTIONS,PERF_COUNT_HW_BRANCH_INSTRUCTIONS,"
                            "branches,perf::BRANCH-MISSES,PAPI_LD_INS --" SUBJECT "loop 50000");
    expect_between(total_of("spin", "perf::INSTRUCTIONS"), 100000, 101000);
    /* The two are read one after the other, with some of pmc's own branches between. */
    expect_equal(
        total_of("spin", "PERF_COUNT_HW_BRANCH_INSTRUCTIONS") -
            number_at(value_of(saved(), "spin", "PERF_COUNT_HW_BRANCH_INSTRUCTIONS"), "overhead"),
        total_of("spin", "branches") -
            number_at(value_of(saved(), "spin", "branches"), "overhead"));
    cr_expect_gt(total_of("(process)", "perf::BRANCH-MISSES"), 0);
    cr_expect_gt(total_of("(process)", "PAPI_LD_INS"), 0);
}

Test(simulator, gives_its_own_name_for_each_of_perfs_cache_events)
{
    static const char *const cases[][2] = {{"L1-dcache-load-misses", "l1d-misses"},
                                           {"L1-icache-load-misses", "l1i-misses"},
                                           {"LLC-load-misses", "llc-misses"},
                                           {"dTLB-load-misses", "dtlb-misses"},
                                           {"L1-dcache-stores", " stores"},
                                           {"PERF_COUNT_HW_CACHE_L1D:READ:MISS", "l1d-misses"}};

    for (size_t i = 0; i < LENGTH(cases); i++) {
        setenv("EVENT", cases[i][0], 1);
        expect_equal(run(SIMULATE "-e $EVENT true"), 125);
        expect_contains(file_text("err"), cases[i][1]);
    }
}

static uint64_t number_after(const char *file, const char *label, int position)
{
    char *rest = strstr(file_text(file), label);
    uint64_t number = 0;

    cr_assert_not_null(rest);
    rest += strlen(label);
    while (position-- >= 0)
        number = strtoull(rest, &rest, 10);
    return number;
}

Test(simulator, agrees_with_callgrind_and_cachegrind_on_zlib)
{
    uint64_t instructions;
    uint64_t misses;

    setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-ERMS", 1); /* they count each repeat of a rep */
    expect_success("valgrind --tool=callgrind --callgrind-out-file=call" WORKLOAD "zlib 1");
    expect_success("valgrind --tool=cachegrind --cachegrind-out-file=cache --cache-sim=yes "
                   "--D1=32768,8,64" WORKLOAD "zlib 1");
    instructions = number_after("call", "\nsummary:", 0);
    misses = number_after("cache", "\nsummary:", 4) + number_after("cache", "\nsummary:", 7);
    expect_success(SIMULATE "-e instructions,l1d-misses,l1i-accesses --" WORKLOAD "zlib 1");
    expect_within(total_of("(process)", "instructions"), instructions, instructions / 1000);
    expect_within(total_of("(process)", "l1d-misses"), misses, misses / 50);
    misses = total_of("(process)", "l1d-misses");
    expect_success(SIMULATE "-e instructions,l1d-misses,l1d-accesses --" WORKLOAD
                            "zlib 1"); /* every access is traced */
    expect_equal(total_of("(process)", "l1d-misses"), misses);
}

/* Under LRU, a ring that fits never misses, and one that does not always does. */
Test(simulator, gives_a_chase_its_analytic_misses_at_each_level)
{
    static const struct {
        const char *cache;
        uint64_t kib, levels_missed;
    } cases[] = {
        {"default", 16, 0},    {"default", 512, 1},    {"default", 4096, 2},
        {"default", 16384, 3}, {"l2=640K:20", 512, 1}, {"l2=320K:20", 512, 2},
        {"l2=192K:4", 512, 2},
    };
    static const char *const events[] = {"l1d-misses", "l2-misses", "llc-misses"};
    const uint64_t pmcs_own = 200;

    for (size_t i = 0; i < LENGTH(cases); i++) {
        uint64_t steps = 4 * cases[i].kib * 1024 / 64;
        uint64_t pages = cases[i].kib > 256 ? steps / 64 : 0;
        char command[512];

        snprintf(command, sizeof command,
                 SIMULATE "--cache %s -e l1d-misses,l2-misses,llc-misses,dtlb-misses --" SUBJECT
                          "chase %" PRIu64,
                 cases[i].cache, cases[i].kib * 1024);
        expect_success(command);
        for (size_t level = 0; level < LENGTH(events); level++) {
            uint64_t expected = level < cases[i].levels_missed ? steps : 0;

            expect_between(total_of("chase", events[level]), expected, expected + pmcs_own);
        }
        expect_between(total_of("chase", "dtlb-misses"), pages, pages + 40);
    }
    expect_contains(text_at(json_object_get(saved(), "machine"), "cache_model"),
                    "l2=192K:4,llc=8M:16");
}

/* Of scatter.S, in a cache of eight sets. */
static uint64_t misses_under_lru(size_t ways)
{
    uint32_t sets[8][32] = {{0}};
    uint32_t state = 1;
    uint64_t misses = 0;

    for (int i = 0; i < 20000; i++) {
        uint32_t line = (state = state * 69069 + 1) >> 24;
        uint32_t *set = sets[line % 8];
        size_t way = 0;

        while (way < ways - 1 && set[way] != line + 1)
            way++;
        misses += set[way] != line + 1;
        memmove(set + 1, set, way * sizeof *set);
        set[0] = line + 1;
    }
    return misses;
}

Test(simulator, evicts_the_least_recently_used_line_with_any_number_of_ways)
{
    static const size_t ways[] = {1, 3, 8, 9, 16, 17};

    expect_success("cc -static -nostdlib" SOURCE("tests/command/scatter.S") "-o scatter");
    for (size_t i = 0; i < LENGTH(ways); i++) {
        char command[512];

        snprintf(command, sizeof command, SIMULATE "--cache l1d=%zu:%zu -e l1d-misses ./scatter",
                 8 * ways[i] * 64, ways[i]);
        expect_success(command);
        expect_equal(total_of("(process)", "l1d-misses"), misses_under_lru(ways[i]));
    }
}

/* The program's two buffers share their sets. The first line of each was used just before. */
Test(simulator, misses_at_every_byte_of_a_copy_only_in_a_cache_of_one_way)
{
    expect_success("cc -static -nostdlib" SOURCE("tests/command/by_hand.S") "-o by_hand");
    expect_success(SIMULATE "--cache l1d=4K:1 -e l1d-misses ./by_hand");
    expect_equal(total_of("(process)", "l1d-misses"), 2 + 2 * 4096);
    expect_success(SIMULATE "--cache l1d=8K:2 -e l1d-misses ./by_hand");
    expect_equal(total_of("(process)", "l1d-misses"), 128);
}

Test(simulator, shows_a_signal_handler_the_registers_at_a_fault)
{
    expect_success("cc" SOURCE("tests/command/faults.c") "-o faults && ./faults");
    expect_success(SIMULATE "-e l1d-misses ./faults");
    expect_success(SIMULATE "-e estimated-cycles ./faults");
}

Test(simulator, mispredicts_half_of_a_random_branch)
{
    expect_success(SIMULATE "-e branches,branch-misses --" SUBJECT "branches 100000");
    expect_within(total_of("random", "branch-misses"), 50000, 2000);
    expect_between(total_of("steady", "branch-misses"), 0, 200);
    expect_between(total_of("random", "branches"), 200000, 260000);
}

static void expect_family(void)
{
    json_t *value = value_of(saved(), "spin", "instructions");

    expect_within(number_at(value, "total"), 4 * 2000000 + 10000, 5 * 8);
    expect_within(number_at(value, "min"), 10000, 8);
    expect_within(number_at(value, "p50"), 2000000, 2000000 / 16);
    expect_between(total_of("(process)", "instructions"), 8010000, 11000000);
}

Test(simulator, follows_threads_forks_and_execs)
{
    expect_success("PMC_THREADS=1" SIMULATE "--" SUBJECT "family 1000000");
    expect_family();
    expect_equal(json_array_size(json_object_get(saved(), "threads")), 5);
}

#define BUILD_SUBJECT                                                                        \
    " -O2 -DPMC_IMPLEMENTATION -I" SOURCE("include") SOURCE("tests/command/subject.c") "-o " \
                                                                                       "subject"

Test(simulator, runs_static_programs_and_clangs_debug_information)
{
    expect_success("cc -static" BUILD_SUBJECT " &&" SIMULATE "-- ./subject family 1000000");
    expect_family();
    if (run("command -v clang") != 0 && !getenv("CI"))
        cr_skip_test("clang is missing");
    expect_success("clang -g" BUILD_SUBJECT " &&" SIMULATE "-- ./subject family 1000000");
    expect_family();
}

Test(simulator, gives_the_same_counts_twenty_times)
{
    json_t *region;
    size_t i;

    expect_success(SIMULATE "-r 20 -- '" BUILD_FOLDER
                            "/examples/compress'" SOURCE("include/pmc.h"));
    expect_equal(json_array_size(json_object_get(saved(), "regions")), 6);
    json_array_foreach(json_object_get(saved(), "regions"), i, region) {
        const char *event;
        json_t *value;

        if (i == 0) /* the process also spells out its pid */
            continue;
        json_object_foreach(json_object_get(region, "events"), event, value) {
            json_t *spread = json_object_get(value, "spread");

            expect_equal(number_at(spread, "runs"), 20);
            expect_equal(number_at(spread, "least"), number_at(spread, "most"));
        }
    }
}

Test(simulator, needs_no_more_memory_for_a_million_entries)
{
    uint64_t few_kib;

    expect_success(SIMULATE "--" SUBJECT "entries 1000");
    few_kib = number_after("out", "", 0);
    expect_success(SIMULATE "--" SUBJECT "entries 1000000");
    expect_between(number_after("out", "", 0), 1, few_kib + 2048);
    expect_equal(number_at(find_region(saved(), "entry"), "calls"), 1000000);
}

Test(simulator, serves_a_programs_own_sets_and_refuses_bad_requests)
{
    expect_success(SIMULATE "-e instructions --" SUBJECT "own-set");
    expect_success(SIMULATE "--" SUBJECT "bad-requests");
}

Test(simulator, names_the_cure_for_avx512)
{
    expect_success("cc -static -nostdlib -DAVX512" SOURCE("tests/command/by_hand.S") "-o wide");
    expect_equal(run(SIMULATE "-- ./wide"), 128 + SIGILL);
    expect_contains(file_text("err"), "-mno-avx512f");
    expect_equal(run(SIMULATE "--valgrind-log -- ./wide"), 128 + SIGILL);
    expect_contains(file_text("err"), "instruction bytes: 0x62 ");
}

Test(simulator, shows_valgrinds_log_only_on_request)
{
    expect_success(SIMULATE "--" SUBJECT "unknown-call");
    cr_expect_null(strstr(file_text("err"), "syscall: 9999"));
    expect_success("mkdir 100%p && TMPDIR=$PWD/100%p" SIMULATE "--valgrind-log -- sh -c \"" SUBJECT
                   "unknown-call; true\" && rmdir 100%p");
    expect_contains(file_text("err"), "syscall: 9999");
    expect_success(SIMULATE "--valgrind-log --" SUBJECT "loop 1");
    cr_expect_null(strstr(file_text("err"), "amd64->IR"), "%s", file_text("err"));
}

Test(simulator, keeps_what_it_can_of_a_crash)
{
    expect_equal(run(SIMULATE "--" SUBJECT "crash 1000000"), 128 + SIGSEGV);
    expect_equal(problem_count(saved(), "killed", "Segmentation fault"), 1);
    expect_equal(number_at(find_region(saved(), "spin"), "calls"), 5);
    cr_expect_gt(total_of("(process)", "instructions"), 8000000);
    expect_equal(run(SIMULATE "-- sh -c 'sh -c \"kill -9 $$\"; sleep 9'"), 128 + SIGKILL);
    cr_expect_str_eq(text_at(value_of(saved(), "(process)", "instructions"), "status"),
                     "not-counted");
}

Test(simulator, lets_a_child_outlive_the_command_and_says_so)
{
    expect_success(SIMULATE "-- sh -c '(until [ -e go ]; do sleep 0.1; done; touch done) &'");
    expect_equal(problem_count(saved(), "lost-counts", ""), 1);
    expect_success("touch go; timeout 60 sh -c 'until [ -e done ]; do sleep 0.1; done'");
}

Test(simulator, leaves_input_output_and_status_alone)
{
    expect_equal(run("echo in |" SIMULATE "-- sh -c 'cat; echo \"$0\"; exit 3' '--a b'"), 3);
    cr_expect_str_eq(file_text("out"), "in\n--a b\n");
}

Test(simulator, is_checked_by_the_doctor_and_asked_for_when_missing)
{
    expect_success(PMC "doctor");
    expect_contains(file_text("out"), "ok  simulator");
    expect_equal(run("mkdir bin && cp" PMC "bin && bin/pmc run --pmu sim -- true"), 125);
    expect_contains(file_text("err"), "install valgrind");
    expect_success("bin/pmc run -- true");
}
