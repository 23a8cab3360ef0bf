/* Every route of BEGIN and END, for every length of list: each reads exactly, and none costs more
 * when an event is left out. */
#include "known_work.h"

#include <inttypes.h>
#include <sys/mman.h>

TestSuite(routes, .init = require_pmu);

enum {
    MOST_COUNTERS = 7, /* one more than the fast path has bits for */
    CALLS = 40,
    BATCHES = 5
};

enum route {
    MACROS,
    SHORT_NAME,
    LONG_NAME,
    UNSELECTED,
    RECURSION,
    ROUTES
};

static const char *const names[ROUTES] = {
    "macros", "n", "a name from run time that is longer than those which calibration uses",
    "hidden", "self"};

static const char *const parents[ROUTES] = {"in-macros", "in-short", "in-long", "in-hidden",
                                            "self"};

static __attribute__((noinline)) void take_route(enum route route, unsigned long length)
{
    if (route == MACROS) {
        PMC_SCOPE("macros");
        SPEND(length);
    } else if (route == UNSELECTED) {
        PMC_SCOPE("hidden");
        SPEND(length);
    } else if (route == RECURSION) {
        PMC_SCOPE("self");
        SPEND(length);
    } else {
        pmc_region_begin(names[route]);
        SPEND(length);
        pmc_region_end(names[route]);
    }
}

/* Each call is longer than the last, and so leaves the tallies at a new maximum, or else is not. */
static void run_batch(enum route route, bool grows)
{
    pmc_region_begin(parents[route]);
    for (unsigned long i = 0; i < CALLS; i++)
        take_route(route, grows ? 200 + 20 * i : 200 + 20 * (CALLS - 1) / 2);
    pmc_region_end(parents[route]);
}

/* What a child has found with one list, by route. */
struct findings {
    bool fits; /* the PMU had room for the list */
    uint64_t growing[ROUTES], steady[ROUTES], cost[ROUTES];
    uint64_t calls, samples, self, total; /* of "macros", in the list's last event */
};

static char list[512];
static struct findings *found;

static struct pmc_stats batch_stats(enum route route, bool grows)
{
    struct pmc_stats before = {0};
    struct pmc_stats after = {0};

    pmc_region_stats(parents[route], "instructions", &before);
    run_batch(route, grows);
    pmc_region_stats(parents[route], "instructions", &after);
    after.total -= before.total;
    after.overhead -= before.overhead;
    return after;
}

static bool try_list(void)
{
    const struct pmc_config config = {.events = list, .regions = "in-*,macros,n,a name*,self"};
    struct pmc_stats last = {0};

    if (pmc_configure(&config) < 0 || pmc_thread_prepare() < 0)
        return true;
    for (enum route route = 0; route < ROUTES; route++) {
        found->growing[route] = batch_stats(route, true).total;
        found->cost[route] = UINT64_MAX;
        for (int i = 0; i < BATCHES; i++) {
            struct pmc_stats batch = batch_stats(route, false);

            if (batch.overhead < found->cost[route]) {
                found->cost[route] = batch.overhead;
                found->steady[route] = batch.total;
            }
        }
    }
    pmc_region_stats("macros", strrchr(list, ',') ? strrchr(list, ',') + 1 : list, &last);
    found->calls = last.calls;
    found->samples = last.samples;
    found->self = last.self;
    found->total = last.total;
    found->fits = last.status == PMC_EXACT && found->cost[MACROS] < found->cost[LONG_NAME];
    return true;
}

/* The second counter is `cycles`, which most PMUs have one of their own for. */
static struct findings findings_for(int counters, bool has_time)
{
    snprintf(list, sizeof list, "%s%s%s", instructions_and_copies(counters < 2 ? 0 : counters - 2),
             counters > 1 ? ",cycles" : "", has_time ? ",time" : "");
    memset(found, 0, sizeof *found);
    cr_assert(in_child(try_list), "with %s", list);
    return *found;
}

static void expect_exact(const struct findings *findings)
{
    const uint64_t work = CALLS * (200 + 20 * (CALLS - 1) / 2);
    const uint64_t calling = CALLS * 40; /* at most, in the loop and in take_route() */

    for (enum route route = 0; route < ROUTES; route++) {
        cr_expect(findings->steady[route] >= work &&
                      findings->steady[route] <= work + calling + slack(0, work),
                  "%s reads %" PRIu64 " with %s", parents[route], findings->steady[route], list);
        expect_within(findings->growing[route], findings->steady[route], slack(CALLS / 2, work));
    }
    expect_within(findings->steady[LONG_NAME], findings->steady[SHORT_NAME], slack(4, work));
    expect_equal(findings->calls, CALLS * (BATCHES + 1));
    expect_equal(findings->samples, findings->calls);
    expect_equal(findings->self, findings->total);
}

/* An unselected pair does the same for every list, give or take the compiler's moves. */
static void expect_no_dearer(const struct findings *shorter, const struct findings *longer)
{
    for (enum route route = 0; route < ROUTES && expects_user_reads(); route++)
        cr_expect_leq(shorter->cost[route],
                      longer->cost[route] + (route == UNSELECTED ? 2 * CALLS : 0), "%s, below %s",
                      parents[route], list);
}

Test(routes, are_exact_and_never_dearer_for_a_shorter_list)
{
    struct findings previous[2] = {{0}};
    int counters;

    found = mmap(NULL, sizeof *found, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (counters = 1; counters <= MOST_COUNTERS; counters++) {
        struct findings now[2];

        for (int has_time = 0; has_time < 2; has_time++) {
            now[has_time] = findings_for(counters, has_time);
            if (!now[has_time].fits)
                goto no_room;
            expect_exact(&now[has_time]);
            expect_no_dearer(&previous[has_time], &now[has_time]);
        }
        expect_no_dearer(&now[0], &now[1]);
        memcpy(previous, now, sizeof previous);
    }
no_room:
    /* The arm64 guest has room for all. */
    cr_expect_gt(counters, getenv("PMC_TEST_EXPECT") && known_ipc() == 1 ? MOST_COUNTERS : 2);
}

static void open_unselected_frames(void)
{
    PMC_BEGIN("outer");
    for (int i = 0; i < 50; i++)
        PMC_BEGIN("hidden");
    SPEND(1000);
}

static void close_unselected_frames(void)
{
    for (int i = 0; i < 50; i++)
        PMC_END("hidden");
    PMC_END("outer");
}

/* A fast BEGIN leaves its cost to its END, which these never reach or do not pair with. */
Test(routes, leave_no_cost_behind_when_open_calls_are_discarded_reset_or_moved)
{
    struct pmc_task task = {0};
    uint64_t whole;

    configure((struct pmc_config){.events = "instructions", .regions = "outer", .quiet = 1});
    for (int i = 0; i < 2; i++) {
        open_unselected_frames();
        close_unselected_frames();
    }
    whole = stats_of("outer", "instructions").min;
    expect_between(whole, 1000, 1000 + 100 * 4);

    open_unselected_frames();
    pmc_reset();
    close_unselected_frames();
    expect_between(stats_of("outer", "instructions").total, 50, 50 * 4 + slack(2, 0));

    pmc_reset();
    open_unselected_frames();
    PMC_END("outer");
    expect_between(stats_of("outer", "instructions").total, 1000, 1000 + 50 * 4 + slack(2, 0));

    pmc_reset();
    pmc_task_resume(&task);
    open_unselected_frames();
    pmc_task_suspend(&task);
    SPEND(5000);
    pmc_task_resume(&task);
    close_unselected_frames();
    expect_within(stats_of("outer", "instructions").total, whole, slack(4, 0));
}
