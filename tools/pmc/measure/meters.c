/* The meters: pmc's own events, which count a command with all its descendants for (process). They
 * are closed when the command's regions need their counters. */
#include "internal.h"

#include <pmc_impl/events/explain.h>
#include <pmc_impl/events/scaling.h>
#include <pmc_impl/events/schedule.h>
#include <poll.h>
#include <sys/stat.h>

static const char why_given_up[] =
    PROCESS_REGION " has no count of an event whose counter the program's regions needed; `pmc run "
                   "--passes` counts both";
static const char why_given_up_to_sets[] =
    PROCESS_REGION " has no count of an event whose counter the program needed for a set of its "
                   "own; count fewer events";
static const char why_disturbed[] =
    PROCESS_REGION " has no count of an event that lost its counter for a while, to the program, "
                   "another profiler or the NMI watchdog; count fewer events";
static const char why_below_regions[] =
    PROCESS_REGION " has no count of an event that it had a run of its own for, as that came to "
                   "less than the regions did in theirs";

/* Events are left free to take turns one by one. Only those that must stay together get a leader.
 */
static int leader_of(const struct meters *meters, const struct target *target, unsigned event,
                     unsigned kind)
{
    const struct pmci_event *events = meters->plan->events;

    for (unsigned i = 0; i < meters->plan->event_count; i++) {
        if (target->leads[i] && events[i].bundle == events[event].bundle &&
            events[i].source == events[event].source &&
            pmci_events_can_share_group(&events[i], &events[event]))
            return target->descriptors[i][kind];
    }
    return -1;
}

static bool is_metered(const struct pmci_event *event)
{
    return !event->error && event->source != PMCI_CLOCK;
}

static void close_descriptors(struct meters *meters, unsigned index)
{
    for (struct target *target = meters->targets; target < meters->targets + meters->target_count;
         target++) {
        PMCI_EACH_KIND(kind, meters->plan->events[index].kinds) {
            if (target->descriptors[index][kind] >= 0)
                close(target->descriptors[index][kind]);
            target->descriptors[index][kind] = -1;
        }
    }
}

static void close_meter(struct meters *meters, unsigned index, const char *why)
{
    if (meters->why_closed[index] || !is_metered(&meters->plan->events[index]))
        return;
    close_descriptors(meters, index);
    meters->why_closed[index] = why;
}

/* For the latest target. A thread that has ended meanwhile has nothing to count. */
static void open_meter(struct meters *meters, unsigned index, pid_t id, uint64_t flags)
{
    const struct pmci_event *event = &meters->plan->events[index];
    struct target *target = &meters->targets[meters->target_count - 1];
    int leader = -1;
    int error = 0;

    PMCI_EACH_KIND(kind, event->kinds) {
        struct pmci_attr attr;

        leader = leader_of(meters, target, index, kind);
        attr = pmci_event_attr(event, kind, leader < 0);
        attr.size = sizeof attr;
        attr.flags |= flags;
        attr.read_format = 1 | 2; /* both times, and no group */
        target->descriptors[index][kind] = pmci_sys_perf_open_for(&attr, id, -1, leader);
        error = target->descriptors[index][kind] < 0 ? target->descriptors[index][kind] : error;
    }
    target->leads[index] = leader < 0 && !error;
    if (error && error != -ESRCH)
        close_meter(meters, index,
                    text_of("a counter of " PROCESS_REGION " did not open: %s",
                            pmci_explain_open(event, error, leader >= 0)));
}

static void open_meters(struct meters *meters, uint32_t mask, pid_t id, uint64_t flags)
{
    const struct plan *plan = meters->plan;

    for (int leads = 1; leads >= 0; leads--) {
        for (unsigned i = 0; i < plan->event_count; i++) {
            if (mask >> i & 1 && is_metered(&plan->events[i]) && !meters->why_closed[i] &&
                !!(plan->events[i].traits & PMCI_LEADS) == leads)
                open_meter(meters, i, id, flags);
        }
    }
}

struct meters *meters_new(const struct plan *plan, const char *folder)
{
    struct meters *meters = NEW(struct meters, 0);
    uint32_t open_ones = events_on_counters(plan);

    meters->plan = plan;
    meters->kept[PMCI_LEAVE_ROOM] = plan->counts_process_only ? open_ones : meters_that_fit(plan);
    meters->kept[PMCI_KEEP_ONE] = meters->kept[PMCI_LEAVE_ROOM] & first_meters(plan);
    for (unsigned step = 0; step < PMCI_METERS_STEPS; step++) {
        char *path = path_in(folder, text_of(PMCI_METERS_PIPE "%u", step));
        bool frees_some = meters->kept[step] != open_ones;

        if (mkfifo(path, 0600) != 0)
            die("cannot make the pipe %s: %s; set TMPDIR to another folder", path, strerror(errno));
        meters->pipes[step] = frees_some ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
        open_ones = meters->kept[step];
        free(path);
    }
    return meters;
}

/* The kernel gives counters to the earliest first. */
static void open_target(void *context, pid_t id, bool is_running)
{
    struct meters *meters = context;
    struct target *target = APPEND(meters->targets, meters->target_count);
    uint64_t flags = ATTR_INHERIT | (is_running ? 0 : ATTR_ENABLE_ON_EXEC);
    uint32_t first = first_meters(meters->plan);

    memset(target->descriptors, -1, sizeof target->descriptors);
    memset(target->leads, 0, sizeof target->leads);
    open_meters(meters, first, id, flags);
    open_meters(meters, ~first, id, flags);
    meters->start = pmci_sys_now();
}

static void close_targets(void *context)
{
    struct meters *meters = context;

    for (unsigned i = 0; i < meters->plan->event_count; i++)
        close_descriptors(meters, i);
    meters->target_count = 0;
}

static void start_targets(void *context, pid_t process)
{
    struct meters *meters = context;

    (void)process;
    for (const struct target *target = meters->targets;
         target < meters->targets + meters->target_count; target++) {
        for (unsigned i = 0; i < meters->plan->event_count; i++) {
            PMCI_EACH_KIND(kind, target->leads[i] ? meters->plan->events[i].kinds : 0)
                pmci_sys_perf_switch(target->descriptors[i][kind], 1);
        }
    }
    meters->start = pmci_sys_now();
}

/* Closing its pipe tells the processes that wait. */
static void take_step(struct meters *meters, unsigned step)
{
    uint32_t given_up = events_on_counters(meters->plan) & ~meters->kept[step];

    for (unsigned i = 0; i < meters->plan->event_count; i++) {
        if (!(given_up >> i & 1) || meters->why_closed[i])
            continue;
        close_meter(meters, i, step == PMCI_LEAVE_ROOM ? why_given_up : why_disturbed);
        meters->gave_way |= (uint32_t)(step == PMCI_LEAVE_ROOM) << i;
    }
    close(meters->pipes[step]);
    meters->pipes[step] = -1;
}

static void serve_pipes(void *context, int others)
{
    struct meters *meters = context;
    struct pollfd watched[PMCI_METERS_STEPS + 1] = {[PMCI_METERS_STEPS] = {others, POLLIN, 0}};

    for (unsigned step = 0; step < PMCI_METERS_STEPS; step++)
        watched[step] = (struct pollfd){meters->pipes[step], POLLIN, 0};
    poll(watched, PMCI_LENGTH(watched), -1);
    for (unsigned step = 0; step < PMCI_METERS_STEPS; step++) {
        if (watched[step].revents)
            take_step(meters, step);
    }
}

struct watcher meters_watcher(struct meters *meters)
{
    return (struct watcher){open_target, close_targets, start_targets, serve_pipes, meters};
}

struct meter_reading {
    uint64_t value, enabled, running;
};

/* Its copies were all enabled together, and each ran on its own kind of core. */
static bool add_reading(struct meter_reading *sum, const int *descriptors,
                        const struct pmci_event *event)
{
    uint64_t enabled = UINT64_MAX;
    struct meter_reading copy = {0};

    PMCI_EACH_KIND(kind, event->kinds) {
        if (descriptors[kind] >= 0 && read(descriptors[kind], &copy, sizeof copy) != sizeof copy)
            return false;
        sum->value += copy.value * pmci_code_factor(&event->codes[kind]);
        sum->running += copy.running;
        enabled = pmci_min(enabled, copy.enabled);
    }
    sum->enabled += enabled;
    return true;
}

/* An event's time passes only while its process runs, and one that pmc did not start may sleep
 * throughout. */
static struct pmc_count read_meter(const struct meters *meters, unsigned index)
{
    const struct pmci_event *event = &meters->plan->events[index];
    struct pmc_count count = {.coverage = 1};
    struct meter_reading sum = {0};

    for (size_t i = 0; i < meters->target_count; i++) {
        if (!add_reading(&sum, meters->targets[i].descriptors[index], event))
            return (struct pmc_count){.status = PMC_NOT_COUNTED, .reason = PMCI_WHY_UNREADABLE};
    }
    count.value = count.raw = sum.value;
    if (sum.enabled > 0 || !is_attached(&meters->plan->attachment))
        pmci_count_scale(&count, event, pmci_span_of(sum.enabled, sum.running));
    return count;
}

static struct pmc_count withheld(const char *why)
{
    return (struct pmc_count){.status = PMC_NOT_COUNTED, .reason = why};
}

static struct value *process_value(const struct results *results, unsigned event)
{
    return &region_find(results->root, PROCESS_REGION)->values[event];
}

void meters_read(const struct meters *meters, struct results *results)
{
    const struct plan *plan = meters->plan;
    uint64_t ns = pmci_sys_now() - meters->start;

    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->events[i].source == PMCI_CLOCK)
            set_process_count(results, i,
                              (struct pmc_count){.value = ns, .raw = ns, .coverage = 1});
        else if (meters->why_closed[i])
            set_process_count(results, i, withheld(meters->why_closed[i]));
        else if (is_metered(&plan->events[i]))
            set_process_count(results, i, read_meter(meters, i));
    }
}

void meters_collect(struct meters *meters, struct results *results)
{
    const struct plan *plan = meters->plan;

    meters_read(meters, results);
    for (unsigned i = 0; i < plan->event_count; i++) {
        process_value(results, i)->gave_way = meters->gave_way >> i & 1;
        close_meter(meters, i, "");
    }
    for (unsigned step = 0; step < PMCI_METERS_STEPS; step++) {
        if (meters->pipes[step] >= 0)
            close(meters->pipes[step]);
    }
    free(meters->targets);
    free(meters);
}

static uint64_t regions_total(const struct results *results, unsigned event)
{
    return region_total(results->root, (int)event) -
           region_total(region_find(results->root, PROCESS_REGION), (int)event);
}

/* A meter that takes turns with regions counts when they do not, so its estimate is no fair one.
 * Only a long list of the user's own is scaled, as perf would. */
void meters_check(const struct plan *plan, struct results *results)
{
    bool may_scale = (plan->is_users_list || is_attached(&plan->attachment)) && !plan->passes &&
                     results->report.threads == 0;

    for (unsigned i = 0; i < plan->event_count; i++) {
        const struct pmc_stats *stats = &process_value(results, i)->stats;
        bool is_own_count = plan->events[i].traits & PMCI_ON_SOME_KINDS &&
                            stats->total >= regions_total(results, i);

        if (stats->status == PMC_SCALED && !may_scale && !is_own_count)
            set_process_count(results, i, withheld(why_disturbed));
        else if (process_value(results, i)->gave_way && results->report.threads == 0)
            set_process_count(results, i, withheld(why_given_up_to_sets));
    }
}

bool meters_gave_way(const struct results *results)
{
    for (unsigned i = 0; i < results->report.event_count; i++) {
        if (process_value(results, i)->gave_way)
            return true;
    }
    return false;
}

void meters_fill_in(struct results *results, const struct results *process_run)
{
    for (unsigned i = 0; i < results->report.event_count; i++) {
        const struct pmc_stats *stats = &process_value(process_run, i)->stats;

        if (!process_value(results, i)->gave_way)
            continue;
        if (pmci_has_value(stats) && stats->total < regions_total(results, i))
            set_process_count(results, i, withheld(why_below_regions));
        else if (process_value(process_run, i)->gave_way)
            set_process_count(results, i, withheld(why_disturbed));
        else
            *process_value(results, i) = (struct value){.stats = *stats};
    }
}
