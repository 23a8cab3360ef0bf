/* --jobs: simulated runs that go at the same time.
 *
 * A series still asks for its runs one by one, and decides after each what comes next. It only says
 * beforehand which it expects to ask for, and those are started while it waits. A run that is not
 * asked for after all is killed and dropped. So the results are those of a series with no jobs. */
#include "internal.h"

#include <poll.h>
#include <sys/wait.h>

/* Runs that are alike. It is never freed, as their results point to the names in its plan. */
struct order {
    struct plan plan;
    struct setting setting;
    unsigned long expected, started; /* of those that have not been asked for yet */
    struct order *next;
};

/* A run that has started, and has not been handed over. */
struct job {
    struct order *order;
    struct run *run;
    struct streams *streams;
    int status, error; /* of its wait, and of its exec */
    struct job *next;
};

/* Both are in the order of their making. */
static struct order *orders;
static struct job *jobs;

/* Benchmarks take their batches from the old side's results, so they cannot start before those. */
static const struct region *batches_of(const struct plan *plan)
{
    return plan->old_root && has_benchmark(plan->old_root) ? plan->old_root : NULL;
}

/* One command's plans differ in no other way. */
static bool are_alike(const struct plan *a, const struct plan *b)
{
    return a->command == b->command && a->profiled == b->profiled && a->is_muted == b->is_muted;
}

static struct order *order_for(const struct plan *plan)
{
    struct order **link = &orders;

    for (const struct order *order = orders; order; order = order->next) {
        if (order->plan.command == plan->command && batches_of(&order->plan) != batches_of(plan)) {
            jobs_cancel(plan->command);
            break;
        }
    }
    while (*link && !are_alike(&(*link)->plan, plan))
        link = &(*link)->next;
    if (!*link) {
        *link = NEW(struct order, 0);
        (*link)->plan = *plan;
        (*link)->setting = setting_now();
    }
    return *link;
}

void jobs_expect(const struct plan *plan, unsigned long runs)
{
    struct order *order = order_for(plan);

    order->expected = runs > order->expected ? runs : order->expected;
}

/* Counts can follow the environment's very bytes, so all runs of a gate see one folder's name. */
static struct folder *folder_for(const struct plan *plan)
{
    static const struct folder *shown;
    struct folder *folder;

    if (plan->repeats && !shown)
        shown = folder_make(false);
    folder = folder_make(false);
    folder->shown = plan->repeats ? shown : folder;
    return folder;
}

static struct job *start_job(struct order *order, const struct waiting *waiting)
{
    struct setting former = setting_enter(order->setting);
    struct job *job = NEW(struct job, 0);
    struct job **link = &jobs;

    job->order = order;
    job->run = run_prepare(&order->plan, folder_for(&order->plan));
    job->streams = streams_new(job->run->folder);
    job->error = start_command(job->run, job->streams, waiting);
    streams_close_inputs(job->streams);
    setting_leave(former);
    while (*link)
        link = &(*link)->next;
    order->started++;
    return *link = job;
}

/* All but its run. */
static void remove_job(struct job *job)
{
    struct job **link = &jobs;

    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    job->order->started--;
    streams_free(job->streams);
    free(job);
}

/* 0 once it has ended. */
static pid_t process_of(const struct job *job)
{
    return job->run->folder->command;
}

static unsigned long count_jobs(bool only_running)
{
    unsigned long count = 0;

    for (const struct job *job = jobs; job; job = job->next)
        count += !only_running || process_of(job);
    return count;
}

static struct job *first_job_of(const struct order *order)
{
    struct job *job = jobs;

    while (job && job->order != order)
        job = job->next;
    return job;
}

/* That command's own come first; NULL if all have started. */
static struct order *next_order(char **command)
{
    struct order *other = NULL;

    for (struct order *order = orders; order; order = order->next) {
        if (order->started < order->expected && order->plan.command == command)
            return order;
        if (order->started < order->expected && !other)
            other = order;
    }
    return other;
}

/* A run that has ended keeps its files until it is asked for, so there is a limit on those too. */
static void start_expected(const struct plan *plan, const struct waiting *waiting)
{
    while (!was_interrupted() && count_jobs(true) < plan->jobs &&
           count_jobs(false) < 2 * plan->jobs && next_order(plan->command))
        start_job(next_order(plan->command), waiting);
}

/* Debug information may have paths that start from the run's own folder. */
static void answer(const struct job *job)
{
    struct setting former = setting_enter(job->order->setting);

    answers_give(job->run->answers);
    setting_leave(former);
}

static void serve(void *context, int others)
{
    struct pollfd *watched = NEW(struct pollfd, count_jobs(false) + 1);
    nfds_t count = 0;

    (void)context;
    for (const struct job *job = jobs; job; job = job->next)
        watched[count++] = (struct pollfd){answers_descriptor(job->run->answers), POLLIN, 0};
    watched[count] = (struct pollfd){others, POLLIN, 0};
    poll(watched, count + 1, -1);
    count = 0;
    for (const struct job *job = jobs; job; job = job->next) {
        if (watched[count++].revents)
            answer(job);
    }
    free(watched);
}

/* `awaited` is an order, or NULL. What its run prints need not wait. */
static void each_second(void *awaited)
{
    for (struct job *job = jobs; job; job = job->next) {
        if (process_of(job))
            run_each_second(job->run);
    }
    if (first_job_of(awaited))
        streams_pass_on(first_job_of(awaited)->streams);
}

static struct waiting *begin_waiting(struct order *awaited)
{
    return waiting_new((struct watcher){.wait = serve},
                       (struct ticker){.each_second = each_second, .context = awaited});
}

/* Returns whether there was one. */
static bool note_ended_jobs(void)
{
    bool has_one = false;

    for (struct job *job = jobs; job; job = job->next) {
        if (process_of(job) && waitpid(process_of(job), &job->status, WNOHANG) != 0) {
            folder_note_command(job->run->folder, 0);
            has_one = true;
        }
    }
    return has_one;
}

static void wait_a_step(const struct waiting *waiting)
{
    pid_t sender = 0;
    int signal = note_ended_jobs() ? 0 : wait_for_news(waiting, &sender);

    for (const struct job *job = jobs; signal && job; job = job->next) {
        if (process_of(job) && process_of(job) != sender)
            kill(process_of(job), signal);
    }
}

/* If pmc was asked to stop before the run could start, the run gets that signal too. */
static struct job *wait_for_job(struct order *order, const struct waiting *waiting)
{
    struct job *job = first_job_of(order);

    while (!job && count_jobs(true) >= order->plan.jobs)
        wait_a_step(waiting);
    if (!job) {
        job = start_job(order, waiting);
        if (was_interrupted())
            kill(process_of(job), interruption());
    }
    while (process_of(job)) {
        start_expected(&order->plan, waiting);
        wait_a_step(waiting);
    }
    return job;
}

void jobs_wait_for_running(void)
{
    struct waiting *waiting = begin_waiting(NULL);

    while (count_jobs(true) > 0)
        wait_a_step(waiting);
    waiting_end(waiting);
}

/* After a signal to stop, each run gets the time to end by itself that a lone one would. */
struct results *jobs_measure(const struct plan *plan, int *wait_status)
{
    struct order *order = order_for(plan);
    struct waiting *waiting = begin_waiting(order);
    struct job *job = wait_for_job(order, waiting);
    struct run *run = job->run;
    int error = job->error;

    waiting_end(waiting);
    streams_pass_on(job->streams);
    *wait_status = error ? -1 : job->status;
    remove_job(job);
    order->expected -= order->expected > 0;
    if (was_interrupted())
        jobs_wait_for_running();
    errno = error;
    return run_finish(run, *wait_status);
}

static void drop_job(struct job *job)
{
    struct run *run = job->run;
    pid_t process = process_of(job);

    remove_job(job);
    run_drop(run);
    if (process)
        waitpid(process, NULL, 0);
}

void jobs_cancel(char **command)
{
    for (struct order **link = &orders; *link;) {
        struct order *order = *link;

        if (order->plan.command != command) {
            link = &order->next;
            continue;
        }
        while (first_job_of(order))
            drop_job(first_job_of(order));
        *link = order->next;
    }
}
