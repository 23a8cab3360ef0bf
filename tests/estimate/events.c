/* The events that only the simulator has, on work that is known. */
#include "gate/gate.h"

#define KNOWN(flags) "cc -O2 -g -I" SOURCE("include") SOURCE("tests/estimate/known.c") LIBPMC flags
#define RUN(events) PMC "run --pmu sim -o r.json -e " events " "
#define CYCLES "estimated-cycles"
#define ALLOCATIONS RUN("allocations,allocated-bytes,syscalls")

static void set_up(void)
{
    require_simulator();
    expect_success(KNOWN("-o known"));
}

TestSuite(events, .init = set_up, .fini = leave_scratch_folder);

static void expect_cycles(const char *region, uint64_t cycles)
{
    expect_between(total_of(region, CYCLES), cycles - cycles / 50, cycles + cycles / 50);
}

Test(events, a_chain_takes_its_latencies_and_the_rest_the_width)
{
    expect_success(RUN(CYCLES) "./known chains");
    expect_cycles("sums", 1000000);
    expect_cycles("products", 3000000);
    expect_cycles("floating", 3000000);
    expect_cycles("loads", 4000000);
    expect_cycles("independent", 183333);
    expect_contains(file_text("err"), "estimated-cycles (simulated)");
}

Test(events, each_thread_has_its_own_cycles_and_they_repeat)
{
    uint64_t first;

    expect_success(RUN(CYCLES) "./known threads");
    expect_cycles("products", 9000000);
    first = total_of("products", CYCLES);
    expect_success(RUN(CYCLES) "./known threads");
    expect_equal(total_of("products", CYCLES), first);
}

Test(events, pmc_takes_no_cycles)
{
    expect_success(RUN("instructions," CYCLES) "./known short");
    expect_between(number_at(value_of(saved(), "parent/empty", CYCLES), "p50"), 0, 2);
    expect_between(number_at(value_of(saved(), "parent/short", CYCLES), "p50"), 29, 33);
    expect_between(total_of("parent", CYCLES), 300000, 400000);
}

Test(events, prefetchers_hide_the_misses_of_streams)
{
    expect_success(RUN(CYCLES ",llc-misses,llc-exposed-misses,l2-exposed-misses") "./known memory");
    expect_between(total_of("in order", "llc-misses"), 99000, 101000);
    expect_between(total_of("in order", "llc-exposed-misses"), 0, 1000);
    expect_between(total_of("strided", "l2-exposed-misses"), 0, 1000);
    expect_between(total_of("shuffled", "llc-exposed-misses"),
                   total_of("shuffled", "llc-misses") * 9 / 10, total_of("shuffled", "llc-misses"));
    cr_expect_gt(total_of("shuffled", CYCLES), 8 * total_of("in order", CYCLES));
    cr_expect_gt(total_of("gather", "llc-misses"), 40000);
    expect_between(total_of("prefetched", "llc-misses"), 0, 7000);
}

Test(events, history_predicts_cycles_of_calls_and_long_patterns)
{
    expect_success(RUN("branch-misses") "./known branches");
    expect_between(total_of("cycle", "branch-misses"), 0, 200);
    expect_between(total_of("random calls", "branch-misses"), 72000, 78000);
    expect_between(total_of("periodic", "branch-misses"), 0, 8000);
    expect_between(total_of("random", "branch-misses"), 47000, 53000);
}

Test(events, a_baseline_keeps_its_model)
{
    expect_success(PMC "gate -r 1 -e instructions,branch-misses -l branch-misses=1% --save r.json "
                       "./known branches");
    expect_success(
        "cp r.json new.json && sed -i '/\"model\"/d; s|\"simulator/model=2/\"|null|' r.json");
    expect_verdict(CHECK "./known branches", 1, "- cycle, branch-misses");
    expect_verdict(PMC "compare r.json new.json", 3, "different models of the simulator");
    expect_success("sed 's/\"model\": \"2\"/\"model\": \"3\"/' new.json >r.json");
    expect_equal(run(CHECK "./known branches"), 3);
    expect_contains(file_text("err"), "upgrade pmc");
}

Test(events, prefetches_do_nothing_in_the_first_model)
{
    expect_success(PMC "gate -r 1 -e instructions,llc-misses -l llc-misses=50%@prefetched "
                       "--save r.json ./known memory");
    expect_verdict(CHECK "./known memory", 0, "passed");
    expect_success("sed -i '/\"model\"/d; s|\"simulator/model=2/\"|null|' r.json");
    expect_verdict(CHECK "./known memory", 1, "- prefetched, llc-misses");
}

Test(events, a_shared_cache_shows_false_sharing_and_spares_a_new_thread)
{
    expect_success(RUN("l1d-misses,llc-misses," CYCLES) "./known share");
    expect_between(total_of("one line", "l1d-misses"), 0, 100);
    cr_expect_gt(total_of("new thread", "llc-misses"), 65000);
    expect_success(
        PMC "gate -r 1 --cache shared --save r.json -e instructions,l1d-misses,llc-misses," CYCLES
            " ./known share");
    cr_expect_gt(total_of("one line", "l1d-misses"), 800);
    expect_between(total_of("own lines", "l1d-misses"), 0, 100);
    expect_between(total_of("new thread", "llc-misses"), 0, 100);
    cr_expect_lt(total_of("new thread", CYCLES), total_of("first reader", CYCLES));
}

static void expect_allocations(void)
{
    expect_equal(total_of("allocating", "allocations"), 600);
    expect_equal(total_of("allocating", "allocated-bytes"), 25100);
    expect_equal(total_of("calling", "allocations"), 0);
}

Test(events, allocations_and_system_calls_are_exact)
{
    expect_success(ALLOCATIONS "./known system");
    expect_allocations();
    expect_equal(total_of("calling", "syscalls"), 100);
    expect_equal(total_of("calling/inner", "syscalls"), 100);
    expect_equal(total_of("hot", "syscalls"), 0);
    expect_success(KNOWN("-static -o static 2>/dev/null") "&&" ALLOCATIONS "./static system");
    expect_allocations();
    expect_success("strip static &&" ALLOCATIONS "./static system");
    expect_contains(text_at(value_of(saved(), "allocating", "allocations"), "reason"),
                    "do not strip");
    expect_contains(text_at(value_of(saved(), "(process)", "allocations"), "reason"),
                    "do not strip");
}

/* Beyond the width of a real counter, which the simulator's have at first. */
Test(events, huge_counts_do_not_wrap)
{
    expect_success("echo '#include <pmc.h>\n#include <stdlib.h>\n"
                   "int main(void) { for (int i = 0; i < 40; i++) { PMC_SCOPE(\"asking\");"
                   "PMC_KEEP(malloc((size_t)1 << 44)); } }' >huge.c");
    expect_success("cc -I" SOURCE("include") "huge.c" LIBPMC "&&" ALLOCATIONS "./a.out");
    expect_equal(total_of("asking", "allocated-bytes"), UINT64_C(40) << 44);
}

Test(events, other_allocators_count_the_same)
{
    static const char *const libraries[] = {"libjemalloc.so.2", "libtcmalloc_minimal.so.4",
                                            "libmimalloc.so.2"};

    for (size_t i = 0; i < LENGTH(libraries); i++) {
        setenv("LIBRARY", libraries[i], 1);
        if (run("LD_PRELOAD=$LIBRARY env true 2>&1 | grep .") == 0) {
            cr_assert_null(getenv("CI"), "%s is missing", libraries[i]);
            cr_skip_test("%s is missing", libraries[i]);
        }
        expect_success(ALLOCATIONS "env LD_PRELOAD=$LIBRARY ./known system");
        expect_allocations();
    }
}

Test(events, new_counts_once_and_also_after_it_has_thrown)
{
    expect_success("echo '#include <pmc.h>\n#include <new>\n"
                   "int main() { try { PMC_KEEP(new char[1L << 60]); } catch (std::bad_alloc &) {}"
                   "PMC_SCOPE(\"new\"); PMC_KEEP(new int); PMC_KEEP(new (std::nothrow) char[9]);"
                   "char room[4]; PMC_KEEP(new (room) int); }' >new.cpp && c++ -I" SOURCE(
                       "include") "new.cpp" LIBPMC "&&" ALLOCATIONS "./a.out");
    expect_equal(total_of("new", "allocations"), 2);
    expect_equal(total_of("new", "allocated-bytes"), 13);
}

Test(events, work_as_rules)
{
    expect_verdict(
        PMC "gate -r 1 -l 'syscalls=max:0@hot*' -l allocations=0% --save r.json ./known system", 0,
        "passed");
    expect_verdict(CHECK "-l syscalls=max:0@inner ./known system", 1, "100 is 100 over the budget");
    expect_contains(file_text("out"), ": +100, in getppid, called 100 more times");
}

static uint64_t count_in_function(const char *region, const char *function, const char *event)
{
    json_t *places = json_object_get(find_region(saved(), region), "places");
    uint64_t count = 0;

    for (size_t i = 0; i < json_array_size(places); i++) {
        json_t *place = json_array_get(places, i);

        if (strcmp(text_at(place, "function"), function) == 0)
            count += (uint64_t)json_integer_value(
                json_object_get(json_object_get(place, "counts"), event));
    }
    return count;
}

Test(events, are_laid_on_the_programs_own_lines)
{
    expect_success(PMC "record -o r.json -e allocations,syscalls ./known system");
    expect_equal(count_in_function("allocating", "allocate", "allocations"), 600);
    expect_equal(count_in_function("calling/inner", "call_kernel", "syscalls"), 100);
    expect_success(PMC "record -g -o r.json --top 1 -e " CYCLES " ./known memory");
    expect_cycles("shuffled", count_in_function("shuffled", "walk", CYCLES));
    expect_success(
        PMC
        "report --top 1 --regions shuffled r.json | grep \"known.c:$(grep -n 'the guilty'" SOURCE(
            "tests/estimate/known.c") "| cut -d: -f1) \"");
}
