/* The kernel's counters of a command and all its descendants. */
#include "measure.h"

#include <pmc_impl/schedule.h>
#include <pmc_impl/status.h>

/* Events are left free to take turns one by one, in whatever room the command's regions leave.
 * Only those that must stay together get a leader. */
static int leader_of(const struct meters *meters, unsigned event, unsigned kind)
{
    const struct pmci_event *events = meters->plan->events;

    for (unsigned i = 0; i < meters->plan->event_count; i++) {
        if (meters->leads[i] && events[i].bundle == events[event].bundle &&
            events[i].source == events[event].source &&
            pmci_events_can_share_group(&events[i], &events[event]))
            return meters->descriptors[i][kind];
    }
    return -1;
}

static void open_meter(struct meters *meters, unsigned index, pid_t child)
{
    const struct pmci_event *event = &meters->plan->events[index];
    int leader = -1;

    PMCI_EACH_KIND(kind, event->kinds) {
        struct pmci_attr attr;

        leader = leader_of(meters, index, kind);
        attr = pmci_event_attr(event, kind, leader < 0);
        attr.size = sizeof attr;
        attr.flags |= ATTR_INHERIT | ATTR_ENABLE_ON_EXEC;
        attr.read_format = 1 | 2; /* both times, and no group */
        meters->descriptors[index][kind] = pmci_sys_perf_open_for(&attr, child, -1, leader);
    }
    meters->leads[index] = leader < 0;
}

static bool is_metered(const struct pmci_event *event)
{
    return !event->error && event->source != PMCI_CLOCK;
}

void meters_open(pid_t child, void *context)
{
    struct meters *meters = context;
    const struct plan *plan = meters->plan;

    for (int leads = 1; leads >= 0; leads--) {
        for (unsigned i = 0; i < plan->event_count; i++) {
            if (is_metered(&plan->events[i]) && !!(plan->events[i].traits & PMCI_LEADS) == leads)
                open_meter(meters, i, child);
        }
    }
    meters->start = pmci_sys_now();
}

/* Its copies were all enabled by the same exec, and each ran on its own kind of core. */
static struct pmc_count read_meter(const int *descriptors, const struct pmci_event *event)
{
    struct {
        uint64_t value, enabled, running;
    } copy, sum = {0, UINT64_MAX, 0};
    struct pmc_count count = {.coverage = 1};

    PMCI_EACH_KIND(kind, event->kinds) {
        if (read(descriptors[kind], &copy, sizeof copy) != sizeof copy)
            return (struct pmc_count){.status = PMC_NOT_COUNTED, .reason = PMCI_WHY_UNREADABLE};
        sum.value += copy.value;
        sum.running += copy.running;
        sum.enabled = pmci_min(sum.enabled, copy.enabled);
    }
    count.value = count.raw = sum.value;
    if (sum.running < sum.enabled || sum.running == 0)
        pmci_count_scale(&count, event,
                         (struct pmci_times){sum.enabled, sum.enabled - sum.running});
    return count;
}

/* With even one counter to take turns on, each event gets its share. Less than that was counted
 * before the regions took them all, and says nothing of the rest. */
static struct pmc_count unless_shut_out(struct pmc_count count, const struct plan *plan)
{
    if (count.value != count.raw && count.coverage < 0.5 / plan->event_count)
        pmci_count_withhold(&count, PMC_NOT_COUNTED,
                            "the regions left no counter for the whole process; use --passes");
    return count;
}

void meters_collect(const struct meters *meters, struct results *results)
{
    const struct plan *plan = meters->plan;
    uint64_t ns = pmci_sys_now() - meters->start;

    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->events[i].source == PMCI_CLOCK)
            set_process_count(results, i,
                              (struct pmc_count){.value = ns, .raw = ns, .coverage = 1});
        else if (is_metered(&plan->events[i]))
            set_process_count(
                results, i,
                unless_shut_out(read_meter(meters->descriptors[i], &plan->events[i]), plan));
    }
    for (unsigned i = 0; i < plan->event_count; i++) {
        PMCI_EACH_KIND(kind, is_metered(&plan->events[i]) ? plan->events[i].kinds : 0)
            close(meters->descriptors[i][kind]);
    }
}
