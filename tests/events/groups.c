/* More events than counters, mixed cores and topdown, on the fake kernel's read() path. */
#include "events.h"

static struct pmc_reading before;

static void set_up(void)
{
    mock_machine();
    fake.ns_per_call = 3;
}

TestSuite(groups, .init = set_up, .fini = leave_scratch_folder);

#define TWELVE "r1,r2,r3,r4,r5,r6,r7,r8,r9,ra,rb,rc"

static struct pmc_delta since_before(void)
{
    struct pmc_reading after;

    pmc_counters_read(&set, &after);
    return delta_of(&set, &before, &after);
}

static struct pmc_delta measure(uint64_t work)
{
    pmc_counters_read(&set, &before);
    fake_work(work);
    return since_before();
}

static void expect_all_exact(struct pmc_delta delta, uint64_t value)
{
    for (unsigned i = 0; i < delta.size; i++) {
        expect_equal(delta.counts[i].status, PMC_EXACT);
        expect_equal(delta.counts[i].value, value);
    }
}

static int leader_of(uint64_t config)
{
    for (int i = 0; i < fake.end; i++) {
        if (fake.events[i].open && fake.events[i].attr.config == config)
            return fake.events[i].leader;
    }
    return -1;
}

Test(groups, are_as_large_as_really_runs_whatever_opens)
{
    static const unsigned cases[][3] = {{4, 0, 3}, {4, 3, 4}, {0, 1, 12}, {0, 0, 1}};
    int descriptors = open_descriptors();

    for (size_t i = 0; i < 2 * LENGTH(cases); i++) {
        fake.pins_fail = i % 2;
        fake.counters = cases[i / 2][0];
        fake.free_counters = cases[i / 2][1];
        open_set(TWELVE);
        expect_equal(set.group_count, cases[i / 2][2]);
        expect_equal(open_descriptors(), descriptors + 12);
        expect_all_exact(measure(500), 500);
    }
}

Test(groups, keep_braces_together_unless_they_are_weak)
{
    fake.counters = 3;
    open_set("r1,r2,{r3,r4},r5");
    cr_expect(leader_of(3) == leader_of(4) && leader_of(3) != leader_of(1));
    expect_equal(leader_of(5), leader_of(1));
    open_set("{r1,r2,r3,r4}:W");
    expect_equal(set.group_count, 2);
    fake.free_counters = 2;
    open_set("{r1,r2,r3},r4");
    expect_equal(measure(9).counts[0].status, PMC_NOT_COUNTED);
    expect_contains(measure(9).counts[0].reason, "nmi_watchdog");
    expect_equal(measure(9).counts[3].value, 9);
}

static int parts_one_from_two(const struct perf_event_attr *attr,
                              const struct perf_event_attr *leader)
{
    if (attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_REF_CPU_CYCLES)
        return ENOENT;
    return leader && attr->config + leader->config == 3 ? EINVAL : 0;
}

Test(groups, give_the_same_results_in_any_order)
{
    static const char *const orders[] = {"r1,r2,ref-cycles", "r2,ref-cycles,r1",
                                         "ref-cycles,r2,r1"};

    fake.refusal = parts_one_from_two;
    for (unsigned i = 0; i < LENGTH(orders); i++) {
        struct pmc_delta delta;

        pmc_counters_close(&set);
        cr_assert_eq(pmc_counters_open(&set, orders[i], PMC_OPEN_PARTIAL), 0);
        expect_contains(pmc_counters_error(&set), "ref-cycles: this CPU does not have");
        delta = measure(77);
        for (unsigned event = 0; event < 3; event++)
            expect_equal(delta.counts[event].value, event == 2 - i ? 0 : 77);
    }
}

Test(groups, that_take_turns_are_scaled_in_each_region)
{
    fake.counters = 4;
    use_details();
    use_events(TWELVE);
    PMC_BEGIN("whole");
    fake_work(500);
    PMC_END("whole");
    fake.turns = 3;
    PMC_BEGIN("outer");
    work_in_region(3000000);
    work_in_region(6000000);
    PMC_END("outer");
    for (char list[] = TWELVE, *event = strtok(list, ","); event; event = strtok(NULL, ",")) {
        expect_equal(stats_of("whole", event).status, PMC_EXACT);
        expect_equal(stats_of("work", event).status, PMC_SCALED);
        expect_within(stats_of("work", event).total, 9000000, 100);
        expect_within(stats_of("outer", event).total, 9000000, 100);
        cr_expect_float_eq(stats_of("work", event).coverage, 1.0 / 3, 0.001);
    }
    expect_contains(report_text(PMC_TABLE), "scaled from 33.3%");
}

static void bench_group_of(uint64_t config, bool is_benched)
{
    int leader = leader_of(config);

    for (int i = 0; i < fake.end; i++) {
        if (fake.events[i].leader == leader)
            fake.events[i].lacks_counter = is_benched;
    }
}

Test(groups, have_a_coverage_of_their_own_in_each_region)
{
    fake.counters = 1;
    use_events("r1,r2");
    PMC_BEGIN("outer");
    fake_work(3000000);
    bench_group_of(2, true);
    work_in_region(1000000);
    bench_group_of(2, false);
    PMC_END("outer");
    expect_equal(stats_of("work", "r1").status, PMC_EXACT);
    expect_equal(stats_of("work", "r2").status, PMC_NOT_COUNTED);
    expect_equal(stats_of("outer", "r1").total, 4000000);
    expect_equal(stats_of("outer", "r2").raw, 3000000);
    expect_within(stats_of("outer", "r2").total, 4000000, 100);
}

static void *enter_region(void *unused)
{
    work_in_region(1);
    return unused;
}

Test(groups, are_tried_once_for_all_threads)
{
    unsigned long first_thread;

    fake.counters = 4;
    use_events(TWELVE);
    on_threads(1, enter_region, NULL);
    first_thread = fake.calls;
    on_threads(1, enter_region, NULL);
    cr_expect_lt(fake.calls - first_thread, 200);
    expect_equal(stats_of("work", "rc").total, 2);
}

Test(groups, on_mixed_cores_add_up_without_scaling)
{
    fake_hybrid(0x97);
    for (int start = 0; start < 2; start++) {
        fake.core = start ? E_CORE : P_CORE;
        open_set("cycles,l2-misses");
        expect_all_exact(measure(100), 100);
        pmc_counters_read(&set, &before);
        for (int i = 0; i < 51; i++) {
            fake.core = fake.core == P_CORE ? E_CORE : P_CORE;
            fake_work(1000);
            expect_all_exact(since_before(), 1000 * (uint64_t)(i + 1));
        }
    }
}

Test(groups, on_mixed_cores_still_notice_lost_time_after_many_switches)
{
    fake_hybrid(0x97);
    fake.core = E_CORE;
    open_set("cycles");
    for (int i = 0; i < 1000; i++)
        cr_assert(!pmc_counters_disable(&set) && !pmc_counters_enable(&set));
    expect_all_exact(measure(100), 100);
    fake_miss(100);
    expect_equal(since_before().counts[0].status, PMC_SCALED);
}

static int e_cores_lack_cache_events(const struct perf_event_attr *attr,
                                     const struct perf_event_attr *leader)
{
    (void)leader;
    return attr->type == PERF_TYPE_HW_CACHE && attr->config >> 32 == E_CORE ? ENOENT : 0;
}

Test(groups, on_mixed_cores_flag_the_time_on_a_kind_without_the_event)
{
    fake_hybrid(0x97);
    fake.refusal = e_cores_lack_cache_events;
    fake.core = E_CORE;
    use_details();
    use_events("cycles,L1-dcache-load-misses,cpu_atom/cycles/");
    work_in_region(300000);
    expect_equal(stats_of("work", "cycles").status, PMC_EXACT);
    expect_equal(stats_of("work", "L1-dcache-load-misses").status, PMC_NOT_COUNTED);
    expect_equal(stats_of("work", "cpu_atom/cycles/").total, 300000);
    PMC_BEGIN("moved");
    fake_work(300000);
    fake.core = P_CORE;
    fake_work(100000);
    PMC_END("moved");
    expect_equal(stats_of("moved", "cycles").status, PMC_EXACT);
    expect_equal(stats_of("moved", "cycles").total, 400000);
    cr_expect_float_eq(stats_of("moved", "L1-dcache-load-misses").coverage, 0.25, 0.001);
    expect_equal(stats_of("moved", "cpu_atom/cycles/").total, 300000);
    expect_contains(report_text(PMC_TABLE), "covers 75.0%");
    expect_contains(report_text(PMC_TABLE), "- only some kinds of core have this event");
    fake.counters = 4;
    open_set("cpu_atom/r11/,cpu_atom/r12/,cpu_atom/r13/");
    expect_equal(set.group_count, 1);
}

static int wants_slots_first(const struct perf_event_attr *attr,
                             const struct perf_event_attr *leader)
{
    return attr->config >> 12 == 8 && !(leader && leader->config == 0x400) ? EINVAL : 0;
}

Test(groups, of_topdown_events_are_led_by_slots)
{
    mock_x86(INTEL, 6, 0x8f);
    fake_pmu_file("cpu", "events/slots", "event=0x00,umask=0x4");
    fake_pmu_file("cpu", "events/topdown-retiring", "event=0x00,umask=0x80");
    fake.refusal = wants_slots_first;
    open_set("topdown-retiring,cycles,slots");
    expect_all_exact(measure(5), 5);
    cr_expect_neq(leader_of(0x8000), leader_of(PERF_COUNT_HW_CPU_CYCLES));
    open_set("topdown-retiring");
    cr_expect_str_eq(measure(5).counts[1].event, "slots");
    expect_refusal("slots,topdown-retiring:k", EINVAL, "one filter");
}

Test(groups, leave_out_an_event_that_runs_and_never_counts)
{
    mock_x86(INTEL, 6, 0x55);
    fake.ns_per_call = 1000;
    fake.per_read = 1;
    fake.dead_config = 0x412e;
    expect_refusal("l2-misses,llc-misses", ENODATA, "llc-misses: the counter opens");
    expect_refusal("r412e", ENODATA, "hypervisor");
    open_set("l2-misses,llc-misses:k");
    fake.dead_config = 0x1234;
    open_set("r1234");
    fake.dead_config = PERF_COUNT_HW_CACHE_LL | 1 << 16;
    expect_refusal("LLC-load-misses", ENODATA, "hypervisor");
    fake.core = E_CORE; /* so it never runs, and nothing is known */
    open_set("LLC-load-misses");
}

Test(groups, of_the_default_events_leave_out_what_does_not_fit)
{
    mock_x86(INTEL, 6, 0x55);
    fake.counters = 3;
    cr_assert_eq(pmc_counters_open(&set, NULL, 0), 0);
    expect_equal(set.group_count, 1);
    expect_contains(pmc_counters_error(&set), "llc-misses: too few counters");
    open_set("time,instructions,cycles,l2-misses,llc-misses");
    expect_equal(set.group_count, 2);
}
