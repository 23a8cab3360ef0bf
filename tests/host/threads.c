/* Regions on many threads, across forks, and in signal handlers. */
#define _GNU_SOURCE
#include "support/check.h"
#include "support/fake_kernel.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

static pthread_barrier_t barrier;
static atomic_bool stop;

static void set_up(void)
{
    fake.active = true;
}

TestSuite(threads, .init = set_up);

static void *one_job(void *unused)
{
    PMC_SCOPE("job");
    fake_work(7);
    return unused;
}

static void *jobs_together(void *unused)
{
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 100; i++)
        one_job(unused);
    pthread_barrier_wait(&barrier);
    return unused;
}

Test(threads, that_start_together_merge_exactly)
{
    setenv("PMC_EVENTS", "cycles,time", 1); /* so that they race to read the settings too */
    setenv("PMC_OUTPUT", "/dev/null", 1);
    pthread_barrier_init(&barrier, NULL, 64);
    on_threads(64, jobs_together, NULL);
    expect_equal(stats_of("job", "cycles").calls, 6400);
    expect_equal(stats_of("job", "cycles").total, 6400 * 7);
    expect_equal(stats_of("job", "time").samples, 6400);
}

Test(threads, free_their_descriptors_and_leave_their_totals)
{
    int descriptors = open_descriptors();

    use_events("cycles,branches");
    for (int i = 0; i < 100; i++)
        on_threads(20, one_job, NULL);
    expect_equal(open_descriptors(), descriptors);
    expect_equal(stats_of("job", "branches").total, 2000 * 7);
}

static void *named_job(void *name)
{
    pthread_setname_np(pthread_self(), name);
    return one_job(NULL);
}

Test(threads, each_has_a_view_of_its_own_on_request)
{
    json_t *views;

    configure((struct pmc_config){.events = "cycles", .threads = 1});
    on_threads(1, named_job, "first");
    one_job(NULL);
    one_job(NULL);
    views = json_object_get(report_json(), "threads");
    expect_equal(json_array_size(views), 2);
    cr_expect_str_eq(text_at(json_array_get(views, 0), "name"), "first");
    expect_equal(number_at(value_of(json_array_get(views, 0), "job", "cycles"), "total"), 7);
    expect_equal(number_at(value_of(json_array_get(views, 1), "job", "cycles"), "total"), 14);
    expect_equal(stats_of("job", "cycles").total, 21);
    expect_contains(report_text(PMC_TABLE), "Thread 1: first");
}

static void *begin_only(void *unused)
{
    PMC_BEGIN("handed over");
    pmc_pause();
    return unused;
}

Test(threads, a_pair_split_between_two_is_discarded)
{
    use_events("cycles");
    on_threads(1, begin_only, NULL);
    PMC_END("handed over");
    cr_expect_not(region_exists("handed over", "cycles"));
    expect_equal(problem_count(report_json(), "missing-end", "handed over"), 1);
    expect_equal(problem_count(report_json(), "stray-end", "handed over"), 1);
    expect_equal(problem_count(report_json(), "missing-resume", ""), 1);
}

Test(threads, without_descriptors_are_counted_and_make_totals_estimates)
{
    struct rlimit limit;
    struct rlimit low;

    use_events("cycles");
    getrlimit(RLIMIT_NOFILE, &limit);
    low = (struct rlimit){32, limit.rlim_max};
    setrlimit(RLIMIT_NOFILE, &low);
    pthread_barrier_init(&barrier, NULL, 64);
    on_threads(64, jobs_together, NULL);
    setrlimit(RLIMIT_NOFILE, &limit);
    expect_between(problem_count(report_json(), "unmeasured-threads", "ulimit -n"), 32, 63);
    expect_equal(stats_of("job", "cycles").calls, 6400);
    expect_equal(stats_of("job", "cycles").status, PMC_SCALED);
    expect_equal(stats_of("job", "cycles").total, 6400 * 7);
}

static void *huge_job(void *unused)
{
    for (int i = 0; i < 3; i++) {
        PMC_SCOPE("huge");
        fake_work(UINT64_C(1) << 61 | 1);
    }
    return unused;
}

Test(threads, totals_are_exact_to_64_bits_and_never_wrap)
{
    use_events("cycles");
    on_threads(1, huge_job, NULL);
    expect_contains(report_text(PMC_JSON), "\"total\": 6917529027641081859,");
    expect_contains(report_text(PMC_TABLE), "6,917,529,027,641,081,859");
    on_threads(1, huge_job, NULL);
    expect_equal(stats_of("huge", "cycles").status, PMC_NOT_COUNTED);
    expect_contains(stats_of("huge", "cycles").reason, "64-bit");
}

static void *jobs_until_stopped(void *calls)
{
    for (; !stop; ++*(atomic_ulong *)calls) {
        PMC_SCOPE("job");
        if (fake.active)
            fake_work(7);
    }
    return NULL;
}

static void while_workers_run(void (*check)(atomic_ulong *calls))
{
    pthread_t workers[2];
    atomic_ulong calls = 0;

    for (size_t i = 0; i < LENGTH(workers); i++)
        pthread_create(&workers[i], NULL, jobs_until_stopped, &calls);
    while (calls < 100)
        usleep(100);
    check(&calls);
    stop = true;
    for (size_t i = 0; i < LENGTH(workers); i++)
        pthread_join(workers[i], NULL);
}

static void check_reports(atomic_ulong *calls)
{
    for (int i = 0; i < 1000; i++) {
        uint64_t least = *calls;
        struct pmc_stats stats = stats_of("job", "time");

        expect_between(stats.calls, least, *calls + 2);
        expect_equal(stats.self, stats.total);
    }
    expect_equal(problem_count(report_json(), "torn-figures", ""), 0);
}

Test(threads, a_report_is_whole_while_others_run_flat_out)
{
    fake.active = false;
    use_events("time");
    while_workers_run(check_reports);
}

static void check_resets(atomic_ulong *calls)
{
    for (int i = 0; i < 100; i++) {
        uint64_t before = *calls;
        uint64_t after;
        struct pmc_stats stats;

        pmc_reset();
        for (after = *calls; *calls < after + 20;)
            usleep(50);
        stats = stats_of("job", "cycles");
        expect_between(stats.calls, 20 - 2, *calls - before + 2);
        expect_equal(stats.total, stats.calls * 7);
    }
}

Test(threads, a_reset_reaches_those_that_run)
{
    use_events("cycles");
    while_workers_run(check_resets);
}

static void *timed_job(void *unused)
{
    PMC_SCOPE("job");
    return unused;
}

static bool child_has_only_its_own(void)
{
    struct pmc_stats job;
    struct pmc_stats outer;

    timed_job(NULL);
    PMC_END("outer");
    return pmc_region_stats("job", "time", &job) == 0 && job.calls == 1 &&
           pmc_region_stats("outer/job", "time", &job) == 0 &&
           pmc_region_stats("outer", "time", &outer) == -ENOENT;
}

static void *timed_jobs_until_stopped(void *unused)
{
    while (!stop)
        timed_job(NULL);
    return unused;
}

Test(threads, a_forked_child_starts_with_no_figures)
{
    pthread_t churner;

    fake.active = false;
    use_events("time");
    pthread_create(&churner, NULL, timed_jobs_until_stopped, NULL);
    PMC_BEGIN("outer");
    for (int i = 0; i < 20; i++)
        cr_expect(in_child(child_has_only_its_own));
    PMC_END("outer");
    stop = true;
    pthread_join(churner, NULL);
    expect_equal(stats_of("outer", "time").calls, 1);
}

static atomic_ulong signals_taken;

static void on_signal(int number)
{
    (void)number;
    PMC_BEGIN("handler");
    PMC_END("handler");
    pmc_region_begin("handler");
    pmc_region_end("handler");
    signals_taken++;
}

static void *send_signals(void *target)
{
    for (unsigned long sent = 0; sent < 2000; sent++) {
        pthread_kill(*(pthread_t *)target, SIGUSR1);
        while (signals_taken == sent)
            usleep(10);
    }
    stop = true;
    return NULL;
}

Test(threads, a_region_in_a_signal_handler_is_recorded_or_counted_as_skipped)
{
    pthread_t self = pthread_self();
    pthread_t sender;
    struct pmc_stats handler;
    uint64_t calls = 0;

    fake.active = false;
    use_events("time");
    signal(SIGUSR1, on_signal);
    pthread_create(&sender, NULL, send_signals, &self);
    for (; !stop; calls++) {
        timed_job(NULL);
        free(malloc(100000));
        if (calls % 1000 == 0)
            pmc_report_save("/dev/null");
    }
    pthread_join(sender, NULL);
    pmc_region_stats("handler", "time", &handler);
    expect_equal(stats_of("job", "time").calls, calls);
    expect_equal(handler.calls + problem_count(report_json(), "interrupted", ""), 2 * 2000);
    expect_equal(problem_count(report_json(), "stray-end", ""), 0);
    expect_equal(problem_count(report_json(), "mismatched-end", ""), 0);
}

static pthread_key_t late_key;

static void late_destructor(void *value)
{
    one_job(value);
}

static void *job_with_late_destructor(void *value)
{
    pthread_setspecific(late_key, value);
    return one_job(NULL);
}

Test(threads, a_region_after_pmc_has_let_the_thread_go_still_counts)
{
    int descriptors = open_descriptors();

    use_events("cycles");
    pthread_key_create(&late_key, late_destructor);
    on_threads(4, job_with_late_destructor, &late_key);
    expect_equal(stats_of("job", "cycles").total, 8 * 7);
    expect_equal(open_descriptors(), descriptors);
}
