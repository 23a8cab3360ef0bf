/* Regions on the x86 fast path, with every instruction counted by single steps. */
#include "cpu.h"

#include <pmc_arch/arch.h>
#include <pthread.h>
#include <unistd.h>

TestSuite(regions, .init = cpu_set_up, .fini = leave_scratch_folder);

enum {
    TURNS = 10,
    LOOP = 2 * TURNS + 1,
    SLACK = 8,
    WARM_UP = 6 /* calls until none is a new extreme */
};

static __attribute__((noinline)) void nested_pairs(void)
{
    PMC_BEGIN("outer");
    pmci_arch_spin(TURNS);
    PMC_BEGIN("inner");
    pmci_arch_spin(TURNS);
    PMC_END("inner");
    PMC_END("outer");
}

static void step_through(void (*work)(void))
{
    cpu.steps = 0;
    cpu_start_stepping();
    work();
    cpu_stop_stepping();
}

static void expect_known_lengths(void)
{
    struct pmc_stats inner = stats_of("inner", "instructions");
    struct pmc_stats outer = stats_of("outer", "instructions");

    expect_equal(inner.status, PMC_EXACT);
    expect_within(inner.min, LOOP, SLACK);
    expect_within(inner.max, LOOP, SLACK);
    expect_within(outer.min, 2 * LOOP, 2 * SLACK);
    expect_within(outer.max, 2 * LOOP, 2 * SLACK);
    expect_equal(outer.self, outer.total - inner.total);
    expect_equal(problem_count(report_json(), "doubtful-counters", ""), 0);
}

/* Returns how many times it has run `work`. */
static unsigned long interrupt_each_step(void (*work)(void), void (*event)(void))
{
    unsigned long length;

    for (int i = 0; i < WARM_UP; i++)
        step_through(work);
    length = cpu.steps;
    cpu.event = event;
    for (cpu.event_step = 1; cpu.event_step <= length; cpu.event_step++)
        step_through(work);
    return WARM_UP + length;
}

static void interrupt_each_instruction(void (*event)(void))
{
    unsigned long calls = interrupt_each_step(nested_pairs, event);

    expect_equal(stats_of("inner", "instructions").calls, calls);
    expect_known_lengths();
}

static __attribute__((noinline)) void reentry_by_name(void)
{
    PMC_BEGIN("self");
    pmc_region_begin("self");
    pmci_arch_spin(TURNS);
    pmc_region_end("self");
    PMC_END("self");
}

Test(regions, by_name_and_in_recursion_keep_their_length_whenever_it_is_rescheduled)
{
    struct pmc_stats self;

    use_events("instructions");
    step_through(nested_pairs);
    for (int i = 0; i < 20; i++) /* until it is no longer watched for overlap */
        reentry_by_name();
    pmc_reset();
    interrupt_each_step(reentry_by_name, cpu_reschedule);
    self = stats_of("self", "instructions");
    expect_within(self.min, LOOP, SLACK);
    expect_within(self.max, LOOP, SLACK);
    expect_equal(self.self, self.total);
}

/* The fast path takes the usual width for granted, so any other must keep it away. */
static void check_width(unsigned at_first, unsigned later)
{
    cpu.width = at_first;
    use_events("cycles");
    for (int i = 0; i < WARM_UP; i++) {
        cpu.width = i < 2 ? at_first : later;
        cpu_arm_at(500);
        for (int call = 0; call < 3; call++) {
            PMC_SCOPE("work");
            fake_work(400); /* the second wraps the counter */
        }
    }
    expect_equal(stats_of("work", "cycles").total, WARM_UP * 3 * 400);
    expect_equal(stats_of("work", "cycles").max, 400);
}

Test(regions, are_right_on_counters_of_another_width)
{
    check_width(40, 40);
}

Test(regions, are_right_when_the_width_changes)
{
    check_width(48, 32);
}

Test(regions, read_no_counter_that_the_page_forbids)
{
    use_events("cycles");
    for (int i = 0; i < 2 * WARM_UP; i++) {
        PMC_SCOPE("work");
        fake_work(100);
        fake_event_at(0)->page->cap_user_rdpmc = i < WARM_UP;
    }
    expect_equal(stats_of("work", "cycles").total, 2 * WARM_UP * 100);
    expect_equal(cpu.forbidden_rdpmcs, 0);
}

Test(regions, keep_their_length_whenever_the_thread_is_rescheduled)
{
    use_events("instructions,cycles");
    interrupt_each_instruction(cpu_reschedule);
    expect_equal(fake.reads, 2); /* the trials of the group */
}

static __attribute__((noinline)) void migrating_pair(void)
{
    PMC_BEGIN("moved");
    cpu.event_step = cpu.steps + 2 * TURNS;
    pmci_arch_spin(4 * TURNS);
    PMC_END("moved");
}

Test(regions, on_mixed_cores_keep_their_length_and_the_hot_path)
{
    unsigned long hot_length;
    struct pmc_stats moved;

    fake_hybrid(0x97);
    use_events("instructions,cycles");
    for (int i = 0; i < WARM_UP; i++)
        step_through(nested_pairs);
    hot_length = cpu.steps;
    cpu.event = cpu_migrate;
    for (int i = 0; i < 3; i++)
        step_through(migrating_pair);
    cpu.event_step = fake.reads = 0;
    for (int i = 0; i < WARM_UP; i++)
        step_through(nested_pairs);
    expect_equal(fake.core, E_CORE);
    expect_equal(cpu.steps, hot_length);
    expect_equal(fake.reads, 0);
    expect_known_lengths();
    moved = stats_of("moved", "instructions");
    expect_equal(moved.status, PMC_EXACT);
    expect_within(moved.min, 8 * TURNS + 4, SLACK);
    expect_within(moved.max, 8 * TURNS + 4, SLACK);
}

Test(regions, on_mixed_cores_are_doubted_once_pushed_to_a_counter_out_of_reach)
{
    fake_hybrid(0x97);
    use_events("instructions");
    step_through(nested_pairs);
    expect_equal(stats_of("inner", "instructions").status, PMC_EXACT);
    cpu.first_counter = 3;
    cpu_reschedule();
    step_through(nested_pairs);
    expect_equal(stats_of("inner", "instructions").status, PMC_SCALED);
    expect_contains(stats_of("inner", "instructions").reason, "only some cores have");
}

Test(regions, keep_their_length_whenever_another_counter_overflows)
{
    use_events("cycles,instructions");
    interrupt_each_instruction(cpu_rearm_last);
}

Test(regions, keep_their_length_through_read)
{
    cpu.hides_index = true;
    fake.on_change = NULL;
    use_events("instructions");
    for (int i = 0; i < 3; i++)
        step_through(nested_pairs);
    expect_known_lengths();
    expect_equal(cpu.rdpmcs, 0);
}

static void work_in_region(void)
{
    PMC_SCOPE("work");
    fake_work(100);
}

static unsigned long handler_runs;

static void region_in_handler(void)
{
    PMC_SCOPE("handler");
    handler_runs++;
}

Test(regions, in_a_handler_at_any_instruction_are_recorded_or_skipped)
{
    unsigned long length;
    uint64_t skipped;

    use_events("cycles");
    for (int i = 0; i < WARM_UP; i++)
        step_through(nested_pairs);
    length = cpu.steps;
    cpu.event = region_in_handler;
    for (cpu.event_step = 1; cpu.event_step <= length; cpu.event_step++)
        step_through(nested_pairs);
    skipped = problem_count(report_json(), "interrupted", "");
    expect_between(skipped, 100, length - 2 * LOOP);
    expect_equal(stats_of("handler", "cycles").calls, handler_runs - skipped);
    expect_equal(stats_of("outer/inner", "cycles").calls, WARM_UP + length);
    expect_equal(json_array_size(json_object_get(report_json(), "problems")), 1);
}

enum {
    BIG = 1000000
};

static pthread_t reader;
static struct pmc_stats seen;

static void big_region(void)
{
    PMC_SCOPE("big");
    fake_event_at(0)->count += BIG;
}

static void *query(void *unused)
{
    pmc_region_stats("big", "cycles", &seen);
    return unused;
}

static void let_another_thread_look(void)
{
    pthread_create(&reader, NULL, query, NULL);
    usleep(2000);
}

Test(regions, are_whole_to_another_thread_at_any_instruction)
{
    use_events("cycles");
    for (int i = 0; i < WARM_UP; i++)
        step_through(big_region);
    cpu.event = let_another_thread_look;
    for (cpu.event_step = 1; step_through(big_region), cpu.steps >= cpu.event_step;
         cpu.event_step++) {
        pthread_join(reader, NULL);
        expect_equal(seen.total / BIG, seen.calls);
        expect_equal(seen.self, seen.total);
    }
    cr_expect_gt(cpu.event_step, 100);
}

Test(regions, make_no_system_call_after_their_first_use)
{
    use_events("cycles,branches,time");
    work_in_region();
    fake.calls = 0;
    for (unsigned bits = 0; bits < 40; bits++) {
        PMC_BEGIN("work");
        fake_work(UINT64_C(1) << bits);
        cpu_reschedule();
        PMC_END("work");
    }
    expect_equal(fake.calls, 0);
    expect_equal(stats_of("work", "branches").total, 100 + (UINT64_C(1) << 40) - 1);
}

Test(regions, say_when_both_paths_were_used)
{
    use_events("cycles");
    work_in_region();
    cr_expect_str_eq(text_at(json_array_get(json_object_get(report_json(), "events"), 0), "read"),
                     "user");
    PMC_BEGIN("work");
    fake_work(100);
    cpu.hides_index = true;
    cpu_reschedule();
    PMC_END("work");
    expect_equal(stats_of("work", "cycles").total, 200);
    cr_expect_str_eq(text_at(json_array_get(json_object_get(report_json(), "events"), 0), "read"),
                     "mixed");
}

static void costly_region(void)
{
    PMC_BEGIN("costly");
    fake_event_at(0)->count += 4000000;
    fake_event_at(1)->count += 2000000;
    fake_event_at(2)->count += 12000;
    PMC_END("costly");
}

Test(regions, have_ratios_and_show_the_overhead_that_stays_in)
{
    json_t *metrics;
    struct pmc_stats cycles;

    fake.open_error_of[PERF_COUNT_HW_BRANCH_MISSES] = ENOENT;
    use_events("instructions,cycles,cache-misses,branch-misses");
    for (int i = 0; i < 20; i++) {
        step_through(costly_region);
        step_through(nested_pairs);
    }
    metrics = json_object_get(find_region(report_json(), "costly"), "metrics");
    cr_expect_float_eq(json_real_value(json_object_get(metrics, "ipc")), 2, 0.001);
    cr_expect_float_eq(
        json_real_value(json_object_get(metrics, "cache-misses-per-1k-instructions")), 3, 0.1);
    cr_expect(json_is_null(json_object_get(metrics, "branch-misses-per-1k-instructions")));
    cycles = stats_of("outer", "cycles");
    expect_equal(cycles.raw, cycles.total);
    expect_within(cycles.overhead, cycles.total - 20 * 2 * LOOP, cycles.total / 10);
}
