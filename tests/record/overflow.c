/* Overflow, on the real kernel: page faults wherever it runs, and cycles with a PMU. */
#include "pmu/known_work.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE = 1 << 16 /* the largest that any kernel has */
};

static __thread volatile unsigned calls;

static void count_call(struct pmc_overflow *overflow, void *context)
{
    calls += context != NULL;
    errno = EDOM;
    if (overflow->data && calls == *(const unsigned *)overflow->data)
        pmc_overflow_stop(overflow);
}

static void fault(size_t pages)
{
    volatile char *memory =
        mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise((void *)memory, pages * PAGE, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        memory[i * PAGE] = 1;
    munmap((void *)memory, pages * PAGE);
}

static struct pmc_overflow faults = {.event = "page-faults", .period = 100, .function = count_call};

static void require_kernel(void)
{
    if (pmc_overflow_start(&faults) < 0)
        cr_skip_test("%s", faults.error);
    pmc_overflow_stop(&faults);
}

static bool has_handler(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
}

TestSuite(overflow, .init = require_kernel);

Test(overflow, calls_once_for_each_period_and_leaves_nothing_behind)
{
    int descriptors = open_descriptors();

    use_events("page-faults");
    PMC_BEGIN("faults");
    cr_expect_not(has_handler(SIGRTMIN + 4));
    cr_assert_eq(pmc_overflow_start(&faults), 0);
    expect_equal(pmc_overflow_start(&faults), -EBUSY);
    errno = 0;
    fault(1020);
    expect_equal(errno, 0);
    expect_equal(pmc_overflow_stop(&faults), 0);
    fault(500);
    PMC_END("faults");
    expect_equal(calls, 10);
    expect_between(stats_of("faults", "page-faults").total, 1520, 1600);
    expect_equal(pmc_overflow_stop(&faults), -EPERM);
    cr_expect_not(has_handler(SIGRTMIN + 4));
    expect_equal(open_descriptors(), descriptors + 1);
}

Test(overflow, can_be_stopped_by_its_function_or_with_a_signal_pending)
{
    unsigned last = 3;
    sigset_t all;

    faults.data = &last;
    cr_assert_eq(pmc_overflow_start(&faults), 0);
    fault(1000);
    expect_equal(calls, 3);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    cr_assert_eq(pmc_overflow_start(&faults), 0);
    fault(200);
    pmc_overflow_stop(&faults);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    expect_equal(calls, 3);
}

static void *overflow_on_own_thread(void *unused)
{
    struct pmc_overflow own = {.event = "page-faults", .period = 50, .function = count_call};

    expect_equal(pmc_overflow_stop(&faults), -EPERM);
    expect_equal(pmc_overflow_start(&faults), -EBUSY);
    expect_equal(pmc_overflow_start(&own), 0);
    fault(510);
    pmc_overflow_stop(&own);
    expect_equal(calls, 10);
    return unused;
}

static bool stop_in_child(void)
{
    return pmc_overflow_stop(&faults) == 0;
}

Test(overflow, belongs_to_its_thread_and_its_process)
{
    cr_assert_eq(pmc_overflow_start(&faults), 0);
    on_threads(3, overflow_on_own_thread, NULL);
    cr_expect(in_child(stop_in_child));
    expect_between(calls, 0, 1);
    calls = 0;
    fault(500);
    expect_between(calls, 5, 6);
}

static void do_nothing(int number)
{
    (void)number;
}

Test(overflow, is_refused_with_the_cure)
{
    const struct {
        struct pmc_overflow overflow;
        const char *cure;
    } cases[] = {
        {{.event = "page-faults,time", .period = 1}, "one event"},
        {{.event = NULL, .period = 1}, "one event"},
        {{.event = "page-fautls", .period = 1}, "page-faults"},
        {{.event = "time", .period = 1000000}, "use task-clock"},
        {{.event = "page-faults", .period = 0}, "at least"},
        {{.event = "task-clock", .period = 9999}, "at least"},
        {{.event = "page-faults", .period = 1, .signal = SIGINT}, "SIGRTMIN"},
        {{.event = "page-faults", .period = 1, .signal = SIGRTMIN}, "choose another"},
    };
    int descriptors = open_descriptors();

    signal(SIGRTMIN, do_nothing);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct pmc_overflow overflow = cases[i].overflow;

        overflow.function = count_call;
        cr_expect_lt(pmc_overflow_start(&overflow), 0);
        expect_contains(overflow.error, cases[i].cure);
    }
    expect_equal(open_descriptors(), descriptors);
}

Test(overflow, of_cycles_leaves_a_regions_count_right, .init = require_pmu)
{
    struct pmc_overflow overflow = {.event = "cycles", .period = 1000000, .function = count_call};
    struct pmc_stats stats;

    use_events("instructions,cycles");
    cr_assert_eq(pmc_overflow_start(&overflow), 0, "%s", overflow.error);
    for (int i = 0; i < 10000; i++) {
        PMC_BEGIN("spin");
        SPEND(10000);
        PMC_END("spin");
    }
    pmc_overflow_stop(&overflow);
    stats = stats_of("spin", "instructions");
    expect_between(calls, stats_of("spin", "cycles").total / 1000000 - 1,
                   stats_of("spin", "cycles").total / 800000);
    expect_equal(stats.status, PMC_EXACT);
    expect_within(stats.p50, 10000, 700);
    expect_between(stats.total, 100000000, 100000000 + slack(10000, 100000000) + 200 * calls);
    expect_between(stats.max, 10000, 10400);
}
