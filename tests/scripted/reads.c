/* The inline read, with its real rdpmc, against pages in every state. */
#include "cpu.h"

TestSuite(reads, .init = cpu_set_up, .fini = leave_scratch_folder);

static struct pmc_counters set;
static struct pmc_reading before, after;

static void open_set(const char *events)
{
    cr_assert_eq(pmc_counters_open(&set, events, 0), 0);
    fake.reads = 0;
}

static void *read_before(void *unused)
{
    pmc_counters_read(&set, &before);
    return unused;
}

static void expect_gain(uint64_t least, uint64_t most)
{
    struct pmc_delta delta = delta_of(&set, &before, &after);

    for (unsigned i = 0; i < delta.size; i++) {
        expect_equal(delta.counts[i].status, PMC_EXACT);
        expect_between(delta.counts[i].value, least, most);
    }
}

Test(reads, extend_the_sign_at_every_width_and_across_the_wrap)
{
    open_set("cycles,branches");
    fake_work(UINT64_C(0x123456789abcdef));
    for (cpu.width = 1; cpu.width <= 64; cpu.width++) {
        uint64_t half = UINT64_C(1) << (cpu.width - 1);
        uint64_t distance = 1 + next_random() % half;
        /* To the last value below the wrap, to the wrap, and as far beyond it as fits. */
        const uint64_t gains[] = {0, distance - 1, distance, distance + (half - 1) / 4};

        for (size_t i = 0; i < LENGTH(gains); i++) {
            unsigned long reads;

            if (gains[i] > INT64_MAX)
                continue;
            cpu_arm_at(distance);
            on_threads(1, read_before, NULL); /* through read(), so the two paths must agree */
            reads = fake.reads;
            fake_work(gains[i]);
            pmc_counters_read(&set, &after);
            expect_gain(gains[i], gains[i]);
            expect_equal(fake.reads, reads);
        }
    }
    expect_equal(cpu.forbidden_rdpmcs, 0);
}

static void enter_state(int state)
{
    cpu.hides_index = state == 1;
    cpu.denies_access = state == 2;
    cpu.width = state == 3 ? 0 : 48;
    cpu_reschedule();
    if (state == 4)
        fake_event_at(1)->page->cap_bit0_is_deprecated = 0;
    if (state == 5)
        fake_event_at(1)->page->index = (1U << 29) + 1;
}

Test(reads, fall_back_in_any_unreadable_state_and_stay_continuous)
{
    open_set("cycles,branches");
    for (int first = 0; first < 6; first++) {
        for (int second = 0; second < 6; second++) {
            unsigned long reads = fake.reads;

            enter_state(first);
            pmc_counters_read(&set, &before);
            fake_work(1000);
            enter_state(second);
            fake_work(1);
            pmc_counters_read(&set, &after);
            expect_gain(1001, 1001);
            expect_equal(fake.reads - reads, (first > 0) + (second > 0));
        }
    }
    expect_equal(cpu.forbidden_rdpmcs, 0);
}

Test(reads, check_the_index_and_the_capability_even_if_the_lock_stands)
{
    open_set("cycles");
    fake_event_at(0)->page->cap_user_rdpmc = 0;
    pmc_counters_read(&set, &before);
    cpu_reschedule();
    pmc_counters_read(&set, &before);
    fake_event_at(0)->page->index = 0;
    pmc_counters_read(&set, &after);
    expect_equal(fake.reads, 2);
    expect_equal(cpu.forbidden_rdpmcs, 0);
}

static void read_in_handler(void)
{
    struct pmc_reading reading;

    cpu_reschedule();
    pmc_counters_read(&set, &reading);
}

/* Returns how many instructions the read takes when nothing happens. */
static unsigned long interrupt_each_instruction(void (*event)(void), bool decodes_first)
{
    cpu.event = event;
    for (unsigned long step = 1;; step++) {
        pmc_counters_read(&set, &before);
        if (decodes_first)
            cpu_reschedule();
        fake_work(5000);
        cpu.steps = 0;
        cpu.event_step = step;
        cpu_start_stepping();
        pmc_counters_read(&set, &after);
        cpu_stop_stepping();
        expect_gain(5000, 5000 + cpu.steps);
        if (cpu.steps < step)
            return cpu.steps;
    }
}

Test(reads, survive_a_page_update_between_any_two_instructions)
{
    open_set("cycles,branches,branch-misses");
    cr_expect_gt(interrupt_each_instruction(cpu_reschedule, false), 40);
    cr_expect_gt(interrupt_each_instruction(cpu_rearm_last, false), 40);
    cr_expect_gt(interrupt_each_instruction(cpu_reschedule, true), 150);
    expect_equal(fake.reads, 0);
}

Test(reads, survive_a_signal_handlers_read_between_any_two_instructions)
{
    open_set("cycles,branches");
    cr_expect_gt(interrupt_each_instruction(read_in_handler, false), 30);
    cr_expect_gt(interrupt_each_instruction(read_in_handler, true), 100);
}

Test(reads, notice_time_off_the_pmu_between_two_user_space_reads)
{
    open_set("cycles");
    pmc_counters_read(&set, &before);
    fake_work(100);
    fake_miss(300);
    cpu_reschedule();
    fake_work(200); /* the page's times are stale by this much */
    pmc_counters_read(&set, &after);
    expect_equal(delta_of(&set, &before, &after).counts[0].status, PMC_SCALED);
    expect_equal(delta_of(&set, &before, &after).counts[0].value, 600);
}

Test(reads, return_to_user_space_once_the_contention_is_over)
{
    unsigned long reads;

    open_set("cycles");
    fake_miss(1);
    cpu_reschedule();
    pmc_counters_read(&set, &before);
    fake_work(2000000000);
    pmc_counters_read(&set, &before);
    reads = fake.reads;
    pmc_counters_read(&set, &after);
    expect_equal(reads, 2);
    expect_equal(fake.reads, reads);
}

static void *read_and_switch(void *error)
{
    pmc_counters_read(&set, &after);
    *(int *)error = pmc_counters_disable(&set);
    return NULL;
}

Test(reads, by_another_thread_never_execute_rdpmc)
{
    int error;

    open_set("cycles");
    pmc_counters_read(&set, &before);
    fake_work(42);
    cpu.rdpmcs = 0;
    on_threads(1, read_and_switch, &error);
    expect_equal(cpu.rdpmcs, 0);
    expect_equal(error, -EPERM);
    expect_gain(42, 42);
}

Test(reads, on_mixed_cores_avoid_counters_that_some_cores_lack)
{
    fake_hybrid(0x97);
    open_set("cycles");
    for (cpu.first_counter = 0; cpu.first_counter < 8; cpu.first_counter++) {
        fake.reads = 0;
        cpu_arm_at(1000);
        pmc_counters_read(&set, &after);
        expect_equal(fake.reads, cpu.first_counter >= 6 ? 2 : 0);
    }
}

Test(reads, on_mixed_cores_add_up_whenever_the_thread_migrates)
{
    fake_hybrid(0x97);
    open_set("cycles,branches");
    cr_expect_gt(interrupt_each_instruction(cpu_migrate, false), 30);
    fake.reads = 0;
    for (int i = 0; i < 3; i++)
        pmc_counters_read(&set, &before);
    expect_equal(fake.reads, 0);
}

Test(reads, on_mixed_cores_never_fault_on_a_counter_that_the_next_core_lacks)
{
    fake_hybrid(0x97);
    cpu.first_counter = 7;
    open_set("cycles");
    cpu.event = cpu_migrate;
    for (cpu.event_step = 1; cpu.event_step < 150; cpu.event_step++) {
        fake.core = E_CORE;
        cpu_migrate();
        pmc_counters_read(&set, &before);
        cpu.steps = 0;
        cpu_start_stepping();
        pmc_counters_read(&set, &after);
        cpu_stop_stepping();
    }
    expect_equal(cpu.faults, 0);
}

Test(reads, of_topdown_events_never_execute_rdpmc)
{
    fake_cpu(INTEL, 6, 0x8f);
    fake_pmu("cpu", P_CORE, NULL);
    open_set("cpu/umask=4/,cpu/umask=0x80/");
    pmc_counters_read(&set, &before);
    fake_work(42);
    pmc_counters_read(&set, &after);
    expect_gain(42, 42);
    expect_equal(cpu.rdpmcs, 0);
}
