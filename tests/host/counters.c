/* A caller's own sets, on the fake kernel's read() path and on the real kernel's software events.
 */
#define _GNU_SOURCE
#include "support/check.h"
#include "support/fake_kernel.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static struct pmc_counters set;
static struct pmc_reading before, after;

static void set_up(void)
{
    fake.active = true;
    enter_scratch_folder();
}

TestSuite(counters, .init = set_up, .fini = leave_scratch_folder);

static void open_set(const char *events, unsigned flags)
{
    cr_assert_eq(pmc_counters_open(&set, events, flags), 0, "%s", pmc_counters_error(&set));
}

static struct pmc_delta measure(uint64_t work, uint64_t missed)
{
    pmc_counters_read(&set, &before);
    fake_work(work);
    fake_miss(missed);
    pmc_counters_read(&set, &after);
    return delta_of(&set, &before, &after);
}

Test(counters, a_delta_follows_the_order_of_the_list)
{
    struct pmc_delta delta;

    open_set(" Cycles , time,INSTRUCTIONS,r1A8,", 0);
    pmc_counters_read(&set, &before);
    for (unsigned i = 0; i < 3; i++) {
        struct fake_event *event = fake_event_at(i);

        event->count += 1000 + event->attr.config;
    }
    pmc_counters_read(&set, &after);
    delta = delta_of(&set, &before, &after);
    expect_equal(delta.size, 4);
    cr_expect_str_eq(delta.counts[0].event, "cycles");
    expect_equal(delta.counts[0].value, 1000 + PERF_COUNT_HW_CPU_CYCLES);
    expect_equal(delta.counts[2].value, 1000 + PERF_COUNT_HW_INSTRUCTIONS);
    expect_equal(delta.counts[3].value, 1000 + 0x1a8);
    expect_equal(delta.counts[3].status, PMC_EXACT);
}

Test(counters, names_mean_what_they_do_to_the_kernel)
{
    static const struct {
        const char *name;
        uint32_t type;
        uint64_t config;
    } cases[] = {
        {"cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
        {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
        {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
        {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
        {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
        {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
        {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
        {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
        {"r20000038f", PERF_TYPE_RAW, 0x20000038f},
        {"r0xffffffffffffffff", PERF_TYPE_RAW, UINT64_MAX},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        const struct perf_event_attr *attr;

        open_set(cases[i].name, 0);
        attr = &fake_event_at(0)->attr;
        expect_equal(attr->type, cases[i].type);
        expect_equal(attr->config, cases[i].config);
        cr_expect(attr->disabled && attr->exclude_kernel && !attr->exclude_user && !attr->inherit);
        pmc_counters_close(&set);
    }
}

Test(counters, a_wrong_list_is_refused_by_name)
{
    static const char *const lists[][2] = {
        {"cycles,instrucions", "instrucions: no event has this name"},
        {"cycles instructions", "separate names with commas"},
        {"cycles,software/config=1,umask=2/", "software/config=1,umask=2/:"},
        {"r12345678123456789", "r12345678123456789:"},
        {" , ", "names no event"},
    };
    char many[256] = "";

    for (size_t i = 0; i < LENGTH(lists); i++) {
        expect_equal(pmc_counters_open(&set, lists[i][0], PMC_OPEN_PARTIAL), -EINVAL);
        expect_contains(pmc_counters_error(&set), lists[i][1]);
    }
    for (size_t i = 0; i <= PMC_MAX_EVENTS; i++)
        memcpy(many + 3 * i, "r1,", 4);
    expect_equal(pmc_counters_open(&set, many, 0), -E2BIG);
    expect_contains(pmc_counters_error(&set), "at most 32");
    open_set(many + 3, 0);
    expect_equal(measure(5, 0).counts[PMC_MAX_EVENTS - 1].value, 5);
}

Test(counters, each_failure_names_its_cause_and_cure)
{
    static const struct {
        int error;
        const char *event, *paranoid, *cause, *cure;
    } cases[] = {
        {ENOENT, "cycles", "2", "no PMU", "virtual PMU"},
        {EACCES, "cycles", "3", "paranoid is 3", "perf_event_paranoid=2"},
        {EACCES, "cycles", "4", "paranoid is 4", "perf_event_paranoid=2"},
        {EACCES, "cs", "2", "paranoid is 2", "perf_event_paranoid=1"},
        {EACCES, "cycles", "2", "although", "SELinux"},
        {EPERM, "cycles", "2", "containers", "--cap-add PERFMON"},
        {ENOSYS, "cycles", "2", "ENOSYS", "sandbox"},
        {EMFILE, "cycles", "2", "file descriptors", "ulimit -n"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        fake_file("/proc/sys/kernel/perf_event_paranoid", cases[i].paranoid);
        fake.open_error = cases[i].error;
        errno = EDOM;
        expect_equal(pmc_counters_open(&set, cases[i].event, 0), -cases[i].error);
        expect_equal(errno, EDOM);
        expect_contains(pmc_counters_error(&set), cases[i].cause);
        expect_contains(pmc_counters_error(&set), cases[i].cure);
    }
}

Test(counters, the_paranoid_level_stops_nothing_that_works)
{
    fake_file("/proc/sys/kernel/perf_event_paranoid", "3");
    open_set("cycles", 0);
    cr_expect_str_empty(pmc_counters_error(&set));
}

Test(counters, one_missing_event_fails_the_open_unless_it_is_partial)
{
    int descriptors = open_descriptors();
    struct pmc_delta delta;

    fake.open_error_of[PERF_COUNT_HW_REF_CPU_CYCLES] = ENOENT;
    expect_equal(pmc_counters_open(&set, "ref-cycles,cycles,branches", 0), -ENOENT);
    expect_contains(pmc_counters_error(&set), "ref-cycles: this CPU does not have");
    expect_equal(open_descriptors(), descriptors);
    expect_equal(pmc_counters_read(&set, &before), -EBADF);

    open_set("ref-cycles,cycles,branches", PMC_OPEN_PARTIAL);
    delta = measure(70, 0);
    expect_equal(delta.counts[0].status, PMC_UNAVAILABLE);
    expect_contains(delta.counts[0].reason, "does not have");
    expect_equal(delta.counts[2].value, 70);
    pmc_counters_close(&set);
    pmc_counters_close(&set);
    expect_equal(open_descriptors(), descriptors);
}

Test(counters, the_default_list_gives_time_where_there_is_no_pmu)
{
    struct pmc_delta delta;

    fake.open_error = ENOENT;
    open_set(NULL, 0);
    delta = measure(0, 0);
    expect_equal(delta.counts[0].status, PMC_EXACT);
    expect_equal(delta.counts[1].status, PMC_UNAVAILABLE);
    expect_contains(pmc_counters_error(&set), "no PMU");
}

Test(counters, a_group_beyond_the_last_counter_says_so)
{
    fake.counters = 2;
    expect_equal(pmc_counters_open(&set, "{cycles,branches,branch-misses}", 0), -EINVAL);
    expect_contains(pmc_counters_error(&set), "branch-misses: the CPU has no counter left");
}

Test(counters, each_delta_is_scaled_by_its_own_times)
{
    struct pmc_count count;

    open_set("cycles,time", 0);
    count = measure(1000, 2000).counts[0];
    expect_equal(count.status, PMC_SCALED);
    expect_equal(count.value, 3000);
    expect_equal(count.raw, 1000);
    cr_expect_float_eq(count.coverage, 1.0 / 3, 1e-9);
    expect_equal(measure(900, 100).counts[0].value, 1000);
    expect_equal(measure(900, 100).counts[1].status, PMC_EXACT);
    expect_equal(measure(500, 0).counts[0].status, PMC_EXACT);
    count = measure(0, 500).counts[0];
    expect_equal(count.status, PMC_NOT_COUNTED);
    expect_contains(count.reason, "nmi_watchdog");
}

Test(counters, a_short_read_spoils_only_its_own_deltas)
{
    open_set("cycles,time", 0);
    pmc_counters_read(&set, &before);
    fake.reads_nothing = true;
    expect_equal(pmc_counters_read(&set, &after), -EIO);
    expect_equal(delta_of(&set, &before, &after).counts[0].status, PMC_NOT_COUNTED);
    expect_equal(delta_of(&set, &before, &after).counts[1].status, PMC_EXACT);
    fake.reads_nothing = false;
    expect_equal(measure(8, 0).counts[0].value, 8);
}

Test(counters, readings_in_the_wrong_order_are_refused)
{
    struct pmc_delta delta;

    open_set("cycles", 0);
    measure(10, 0);
    expect_equal(pmc_counters_delta(&set, &after, &before, &delta), -EINVAL);
}

Test(counters, sets_count_only_while_enabled)
{
    struct pmc_counters other;
    struct pmc_reading other_before;
    struct pmc_delta delta;

    open_set("cycles,time", PMC_OPEN_DISABLED);
    cr_assert_eq(pmc_counters_open(&other, "branches", 0), 0);
    expect_equal(measure(1, 0).counts[0].status, PMC_NOT_COUNTED);
    pmc_counters_read(&other, &other_before);
    for (int i = 0; i < 3; i++) {
        cr_assert(!pmc_counters_disable(&other) && !pmc_counters_enable(&set));
        fake_work(100);
        cr_assert(!pmc_counters_disable(&set) && !pmc_counters_enable(&other));
        fake_work(7);
        usleep(200000);
    }
    pmc_counters_read(&set, &after);
    delta = delta_of(&set, &before, &after);
    expect_equal(delta.counts[0].status, PMC_EXACT);
    expect_equal(delta.counts[0].value, 300);
    expect_between(delta.counts[1].value, 1, 200000000);
    pmc_counters_read(&other, &after);
    expect_equal(delta_of(&other, &other_before, &after).counts[0].value, 21);
}

static bool set_is_stale(void)
{
    bool stale = pmc_counters_read(&set, &after) == -ESTALE && pmc_counters_enable(&set) == -ESTALE;

    pmc_counters_close(&set);
    return stale && pmc_counters_open(&set, "cycles", 0) == 0;
}

Test(counters, a_forked_child_cannot_use_its_parents_set)
{
    open_set("cycles", 0);
    cr_expect(in_child(set_is_stale));
}

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* Each reading lies between two of the system's clock, so no load can upset the bounds. */
static void check_time_against_the_clock(void)
{
    open_set("time", 0);
    for (int i = 0; i < 200; i++) {
        uint64_t outer = now();
        uint64_t inner;

        pmc_counters_read(&set, &before);
        inner = now();
        usleep((useconds_t)(next_random() % (i % 50 ? 300 : 40000)));
        inner = now() - inner;
        pmc_counters_read(&set, &after);
        outer = now() - outer;
        expect_between(delta_of(&set, &before, &after).counts[0].value, inner - 5000, outer + 5000);
    }
}

Test(counters, time_is_the_monotonic_clock)
{
    check_time_against_the_clock();
}

Test(counters, time_needs_no_steady_ticks)
{
    fake_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", "hpet\n");
    check_time_against_the_clock();
}

static void open_real_events(const char *events)
{
    fake.active = false;
    if (pmc_counters_open(&set, events, 0) < 0)
        cr_skip_test("%s", pmc_counters_error(&set));
}

Test(counters, the_real_kernel_counts_page_faults)
{
    size_t page = (size_t)getpagesize();
    char *memory = mmap(NULL, 100 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    open_real_events("page-faults,task-clock");
    pmc_counters_read(&set, &before);
    for (size_t i = 0; i < 100; i++)
        memory[i * page] = 1;
    pmc_counters_read(&set, &after);
    /* A sanitizer's shadow memory takes faults too. */
    expect_between(delta_of(&set, &before, &after).counts[0].value, 100, 450);
    cr_expect_gt(delta_of(&set, &before, &after).counts[1].value, 0);
}

Test(counters, context_switches_do_not_stay_at_zero)
{
    open_real_events("context-switches");
    pmc_counters_read(&set, &before);
    usleep(1000);
    pmc_counters_read(&set, &after);
    cr_expect_gt(delta_of(&set, &before, &after).counts[0].value, 0);
}

Test(counters, close_spares_a_descriptor_that_the_program_has_reused)
{
    int number = dup(0);

    close(number);
    open_real_events("page-faults");
    cr_assert_eq(dup2(0, number), number);
    pmc_counters_close(&set);
    cr_expect_geq(fcntl(number, F_GETFD), 0);
}
