/* The order of fences and reads among the instructions that really run. No emulator runs them out
 * of order, so only this can show that a fence is missing. pmc_inline/page.h has the argument. */
#include "cpu.h"

#include <pmc_arch/arch.h>

TestSuite(fences, .init = cpu_set_up, .fini = leave_scratch_folder);

/* Stands for the program's own work. */
#define WORK() __asm__ __volatile__("sfence" ::: "memory")

static struct {
    bool follows_fence; /* the last instruction was one */
    bool follows_work;  /* with no fence since */
    bool follows_read;  /* of a counter or the ticks, with no fence since */
    bool follows_counter;
    unsigned long fences, counters, ticks;
    unsigned long early, late, loose;
} seen;

static void watch(const void *instruction)
{
    bool is_fence = memcmp(instruction, "\x0f\xae\xe8", 3) == 0;
    bool is_work = memcmp(instruction, "\x0f\xae\xf8", 3) == 0;
    bool is_counter = memcmp(instruction, "\x0f\x33", 2) == 0;
    bool is_ticks = memcmp(instruction, "\x0f\x31", 2) == 0;

    seen.fences += is_fence;
    seen.counters += is_counter;
    seen.ticks += is_ticks;
    seen.early += (is_counter || is_ticks) && seen.follows_work;
    seen.late += is_work && seen.follows_read;
    seen.loose += is_counter && !seen.follows_counter && !seen.follows_fence;
    seen.follows_work = !is_fence && (is_work || seen.follows_work);
    seen.follows_read = !is_fence && (is_counter || is_ticks || seen.follows_read);
    seen.follows_counter = !is_fence && (is_counter || seen.follows_counter);
    seen.follows_fence = is_fence;
}

static void expect_fenced(void (*work)(void), bool reads_ticks)
{
    memset(&seen, 0, sizeof seen);
    cpu.steps = 0;
    cpu.watch = watch;
    cpu_start_stepping();
    WORK();
    work();
    WORK();
    cpu_stop_stepping();
    cr_expect_gt(seen.counters, 0);
    cr_expect(!reads_ticks || seen.ticks > 0);
    cr_expect_eq(seen.early, 0, "%lu reads can pass the work before them", seen.early);
    cr_expect_eq(seen.late, 0, "work can pass %lu reads before it", seen.late);
    cr_expect_eq(seen.loose, 0, "%lu first counters do not come straight after a fence",
                 seen.loose);
}

static void pair(void)
{
    PMC_BEGIN("pair");
    WORK();
    PMC_END("pair");
}

static void slow_paths(void)
{
    pmc_region_begin("named");
    WORK();
    pmc_pause();
    WORK();
    pmc_resume();
    WORK();
    pmc_region_end("named");
}

/* The first pair takes the slow path, as calibration does. Later ones come to be far shorter. A
 * fast path has `fences`, and reads each of the `counters` once; a slow one reads each twice. */
static void check_regions(const char *events, unsigned counters, unsigned fences)
{
    unsigned long first;
    int pairs = 0;

    cpu.counts_reads = true; /* so they are not found dead, with calibration not stepped */
    use_events(events);
    cpu_script_time(true);
    cr_assert_eq(pmc_thread_prepare(), 0);
    expect_fenced(pair, false);
    first = cpu.steps;
    expect_equal(seen.counters, 4 * counters);
    do
        expect_fenced(pair, strstr(events, "time"));
    while (cpu.steps > first / 4 && ++pairs < 100);
    cr_expect_lt(pairs, 100, "no pair took the fast path");
    expect_equal(seen.counters, 2 * counters);
    expect_equal(seen.fences, fences);
    cpu_reschedule();
    expect_fenced(pair, false);
    expect_between(seen.counters, 3 * counters, 4 * counters); /* END may find a new extreme */
    expect_fenced(slow_paths, false);
    cpu_script_time(false);
}

Test(fences, stand_around_each_reading_of_one_event)
{
    check_regions("instructions", 1, 4);
}

Test(fences, stand_around_each_reading_of_four_events_and_the_time)
{
    check_regions("time,instructions,cycles,ref-cycles,bus-cycles", 4, 4);
}

Test(fences, stand_around_each_reading_of_any_other_list)
{
    check_regions("time,instructions,page-faults", 1, 5);
}

static void begin(void)
{
    PMC_BEGIN("time");
}

static void end(void)
{
    PMC_END("time");
}

/* Returns whether it took the fast path, which reads the ticks once. */
static bool watch_half(void (*half)(void))
{
    memset(&seen, 0, sizeof seen);
    cpu.watch = watch;
    cpu_start_stepping();
    WORK();
    half();
    WORK();
    cpu_stop_stepping();
    cr_expect_eq(seen.early, 0);
    return seen.ticks == 1;
}

Test(fences, keep_the_work_between_the_reads_of_the_time_alone)
{
    bool is_fast = false;

    fake_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", "tsc");
    use_events("time");
    cpu_script_time(true);
    cr_assert_eq(pmc_thread_prepare(), 0);
    for (int i = 0; i < 100 && !is_fast; i++) {
        is_fast = watch_half(begin);
        cr_expect_eq(seen.late, 0);
        cr_expect(!is_fast || seen.fences == 2);
        is_fast &= watch_half(end);
    }
    cpu_script_time(false);
    cr_expect(is_fast, "no pair took the fast path");
    expect_equal(seen.fences, 1);
}

static struct pmc_counters set;

static void read_set(void)
{
    struct pmc_reading reading;

    pmc_counters_read(&set, &reading);
}

Test(fences, stand_around_each_reading_of_a_set)
{
    static const char *const lists[] = {"instructions,cycles", "time,instructions"};

    for (size_t i = 0; i < LENGTH(lists); i++) {
        cr_assert_eq(pmc_counters_open(&set, lists[i], 0), 0);
        expect_fenced(read_set, false);
        cpu_reschedule();
        expect_fenced(read_set, false);
        pmc_counters_close(&set);
    }
}
