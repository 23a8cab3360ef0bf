/* A caller's own sets, on real counters. */
#include "known_work.h"

#include <unistd.h>

TestSuite(counters, .init = require_pmu);

static struct pmc_counters set;
static struct pmc_reading before, after;

static void open_set(const char *events)
{
    cr_assert_eq(pmc_counters_open(&set, events, 0), 0, "%s", pmc_counters_error(&set));
}

static __attribute__((noinline)) struct pmc_count count_work(void (*work)(uint64_t),
                                                             uint64_t instructions)
{
    pmc_counters_read(&set, &before);
    work(instructions);
    pmc_counters_read(&set, &after);
    return delta_of(&set, &before, &after).counts[0];
}

static void spend(uint64_t instructions)
{
    SPEND((unsigned long)instructions);
}

static struct pmc_count count_loop(uint64_t instructions)
{
    return count_work(spend, instructions);
}

Test(counters, count_a_longer_loop_as_that_much_longer)
{
    uint64_t base = UINT64_MAX;
    uint64_t longer = UINT64_MAX;

    open_set("instructions,cycles");
    for (int i = 0; i < 5; i++) {
        uint64_t first = count_loop(1000).value;
        uint64_t second = count_loop(21000).value;

        base = first < base ? first : base;
        longer = second < longer ? second : longer;
    }
    expect_equal(longer - base, 20000);
}

/* The set's own leader on each kind of core, read behind its back. */
static uint64_t kernel_count(void)
{
    uint64_t data[3 + 2];
    uint64_t sum = 0;

    for (unsigned kind = 0; set.groups[0].kinds >> kind; kind++) {
        cr_assert(read(set.handles[0][kind].descriptor, data, sizeof data) > 0);
        sum += data[3];
    }
    return sum;
}

Test(counters, agree_with_read_over_millions_of_preempted_reads)
{
    long reads = expects_user_reads() ? 3000000 : 30000;
    uint64_t last[2] = {0, 0};
    long wrong = 0;

    open_set("instructions,cycles");
    start_pest();
    for (long i = 0; i < reads; i++) {
        uint64_t least = i % 1000 == 0 ? kernel_count() : last[0];

        pmc_counters_read(&set, &after);
        wrong += after.values[0] < least || after.values[1] < last[1];
        wrong += i % 1000 == 0 && after.values[0] > kernel_count();
        last[0] = after.values[0];
        last[1] = after.values[1];
    }
    cr_expect_gt(stop_pest(), 100);
    expect_equal(wrong, 0);
}

Test(counters, stay_continuous_past_32_bits)
{
    const uint64_t length = count_blocks(4400000000);

    if (!expects_user_reads())
        cr_skip_test("only a user-space read sees the counter's width");
    open_set("instructions");
    expect_within(count_work(spend_in_blocks, 4400000000).value, length, 1000 + slack(0, length));
}

Test(counters, are_scaled_when_they_take_turns)
{
    const unsigned long length = 600000000;
    struct pmc_count count;

    open_set("instructions");
    crowd_the_pmu();
    count = count_work(spend_in_blocks, length);
    expect_equal(count.status, PMC_SCALED);
    expect_within(count.value, length, length / (getenv("PMC_TEST_EXPECT") ? 50 : 5));
    cr_expect(count.coverage > 0.05 && count.coverage < 0.95, "coverage is %f", count.coverage);
}

Test(counters, that_are_disabled_leave_the_pmu_to_others)
{
    static struct pmc_counters sets[16];

    for (size_t i = 0; i < LENGTH(sets); i++)
        cr_assert_eq(pmc_counters_open(&sets[i], "instructions,cycles", PMC_OPEN_DISABLED), 0);
    for (size_t i = 0; i < LENGTH(sets); i++) {
        struct pmc_count count;

        pmc_counters_read(&sets[i], &before);
        SPEND(1000000);
        pmc_counters_enable(&sets[i]);
        SPEND(10000000);
        pmc_counters_disable(&sets[i]);
        SPEND(1000000);
        pmc_counters_read(&sets[i], &after);
        count = delta_of(&sets[i], &before, &after).counts[0];
        expect_equal(count.status, PMC_EXACT);
        expect_between(count.value, 10000000, 10010000);
    }
}

static void *spend_and_read(void *unused)
{
    SPEND(5000000);
    pmc_counters_read(&set, &after);
    return unused;
}

Test(counters, count_their_own_thread_whoever_reads_them)
{
    open_set("instructions");
    pmc_counters_read(&set, &before);
    SPEND(1000000);
    on_threads(1, spend_and_read, NULL);
    expect_between(delta_of(&set, &before, &after).counts[0].value, 1000000, 1500000);
}

static bool reopens(void)
{
    bool stale = pmc_counters_read(&set, &after) == -ESTALE;

    pmc_counters_close(&set);
    return stale && pmc_counters_open(&set, "instructions", 0) == 0 &&
           pmc_counters_read(&set, &after) == 0;
}

Test(counters, are_not_touched_by_a_forked_child)
{
    open_set("instructions");
    cr_expect(in_child(reopens));
    expect_between(count_loop(100000).value, 100000, 101000);
}

/* Pinned events that were opened earlier go first. */
Test(counters, that_are_pinned_count_again_after_a_loss_but_not_across_it)
{
    struct pmc_reading earlier;

    take_the_pmu();
    cr_assert_eq(pmc_counters_open(&set, "instructions:D", PMC_OPEN_DISABLED), 0);
    pmc_counters_read(&set, &earlier);
    pmc_counters_enable(&set);
    expect_contains(count_loop(1000).reason, "pinned");
    give_back_the_pmu();
    pmc_counters_read(&set, &after);
    expect_between(count_loop(100000).value, 100000, 110000);
    expect_equal(delta_of(&set, &earlier, &after).counts[0].status, PMC_NOT_COUNTED);
}
