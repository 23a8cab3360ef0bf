/* What the kernel is asked for when an event is sampled. */
#include "internal.h"
#include "pebs.h"

#include <pmc_impl/events/explain.h>

#define IBS_FOLDER "/sys/bus/event_source/devices/ibs_op"

enum {
    DEFAULT_FREQUENCY = 4000,
    FREQUENCY_WITH_CALLERS = 1000, /* each of those samples is large */
    SAMPLED_STACK = 16384,         /* bytes of each sample's stack, for its callers */
    TOP_OF_STACK = 1024,           /* or for just the nearest of the program's own */
    READ_LOST_SAMPLES = 16,        /* PERF_FORMAT_LOST, which older headers lack */
    HIGHEST_PRECISION = 2,         /* IBS has no more, and 3 leaves many Intel cores one counter */
    IBS_PERIOD_STEP = 16,
    IBS_SOFTWARE_FILTER = 1
};

/* Events that share a ring must share a clock, and the threads' trails go by this one. */
static void follow_command(struct perf_event_attr *attr)
{
    attr->size = sizeof *attr;
    attr->disabled = attr->inherit = attr->enable_on_exec = 1;
    attr->use_clockid = attr->sample_id_all = 1;
    attr->clockid = CLOCK_MONOTONIC;
    attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
}

static struct perf_event_attr dummy_attr(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};

    follow_command(&attr);
    attr.exclude_kernel = attr.exclude_hv = 1;
    return attr;
}

struct perf_event_attr ring_attr(size_t size)
{
    struct perf_event_attr attr = dummy_attr();

    attr.inherit = attr.enable_on_exec = 0;
    attr.watermark = 1;
    attr.wakeup_watermark = (uint32_t)size / 4;
    return attr;
}

struct perf_event_attr tracking_attr(void)
{
    struct perf_event_attr attr = dummy_attr();

    attr.mmap = attr.comm = attr.comm_exec = attr.task = 1;
    return attr;
}

static uint64_t highest_frequency(void)
{
    uint64_t highest = DEFAULT_FREQUENCY;
    char text[24];

    if (pmci_sys_read_text("/proc/sys/kernel/perf_event_max_sample_rate", text, sizeof text) == 0)
        pmci_parse_number(text, 10, &highest);
    return highest;
}

/* With a fixed period, asking for it in each sample would make a software event ignore it. */
static void set_rate(struct perf_event_attr *attr, const struct sampling_plan *plan,
                     const struct pmci_event *event)
{
    bool has_callers = plan->detail == BY_CALLERS;
    bool is_rare = event->source == PMCI_SOFTWARE && !pmci_event_is_time(event);
    uint64_t frequency = has_callers ? FREQUENCY_WITH_CALLERS : DEFAULT_FREQUENCY;

    if (plan->period || (is_rare && !plan->frequency)) {
        attr->sample_period = plan->period ? plan->period : 1;
        return;
    }
    attr->freq = 1;
    attr->sample_freq =
        pmci_min(plan->frequency ? plan->frequency : frequency, highest_frequency());
    attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static int try_attr(struct perf_event_attr *attr)
{
    int descriptor = pmci_sys_perf_open_for(attr, 0, -1, -1);

    return descriptor < 0 ? descriptor : close(descriptor);
}

static bool has_ibs(void)
{
    char type[16];

    return pmci_sys_read_text(IBS_FOLDER "/type", type, sizeof type) == 0;
}

/* IBS leaves the kernel out only through its software filter, and knows nothing of guests. PEBS
 * would hold samples back, past their region's end, without the wake-up. */
static bool try_precisely(struct perf_event_attr *attr)
{
    struct perf_event_attr precise = *attr;

    precise.wakeup_events = 1;
    if (has_ibs()) {
        precise.exclude_guest = 0;
        precise.config2 |= IBS_SOFTWARE_FILTER;
        if (!precise.freq)
            precise.sample_period += -precise.sample_period % IBS_PERIOD_STEP;
    }
    for (precise.precise_ip = HIGHEST_PRECISION; precise.precise_ip > 0; precise.precise_ip--) {
        if (try_attr(&precise) == 0) {
            *attr = precise;
            return true;
        }
    }
    return false;
}

/* At a higher rate, or at one that is not known, samples would be lost for it. In a profile of the
 * whole machine, the unwinding itself would show. */
static bool has_room_for_stack(const struct sampling_plan *plan, const struct perf_event_attr *attr)
{
    return attr->freq && attr->sample_freq <= DEFAULT_FREQUENCY && !plan->is_of_all_cpus &&
           unwinding_registers();
}

int sampling_attr(const struct sampling_plan *plan, const struct pmci_event *event, unsigned kind,
                  struct perf_event_attr *attr)
{
    struct pmci_attr counting = pmci_event_attr(event, kind, 1);
    int error;

    memset(attr, 0, sizeof *attr);
    memcpy(attr, &counting, sizeof counting);
    follow_command(attr);
    attr->sample_type |= PERF_SAMPLE_IP;
    attr->read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | READ_LOST_SAMPLES;
    set_rate(attr, plan, event);
    if (plan->detail == BY_CALLERS || has_room_for_stack(plan, attr)) {
        attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr->sample_regs_user = unwinding_registers();
        attr->sample_stack_user = plan->detail == BY_CALLERS ? SAMPLED_STACK : TOP_OF_STACK;
    }
    error = try_attr(attr);
    if (error == -EINVAL) { /* before Linux 6.0 */
        attr->read_format &= ~(uint64_t)READ_LOST_SAMPLES;
        error = try_attr(attr);
    }
    if (event->traits & PMCI_PRECISE && try_precisely(attr))
        return 0;
    return error;
}

const char *mechanism_of(const struct pmci_event *event, const struct perf_event_attr *attr)
{
    if (attr->precise_ip)
        return has_ibs() ? "IBS" : "PEBS";
    if (event->source == PMCI_HARDWARE)
        return "interrupt";
    return pmci_event_is_time(event) ? "timer" : "software";
}

static const char *why_not_sampled(const struct pmci_event *event, int error)
{
    if (error == -EOPNOTSUPP || error == -EINVAL)
        return "it can be counted here, but not sampled in this way; try another period, or "
               "task-clock";
    return pmci_explain_open(event, error, 0);
}

static bool opens_precisely(const struct sampling_plan *plan, const struct pmci_event *event)
{
    PMCI_EACH_KIND(kind, event->kinds) {
        struct perf_event_attr attr;

        if (sampling_attr(plan, event, kind, &attr) != 0 || !attr.precise_ip)
            return false;
    }
    return true;
}

/* An event is precise on all its kinds of core or on none, since a profile names one mechanism.
 * Without PEBS it keeps its own codes. That it opens proves little: Arm's PMU accepts any
 * precision, and ignores it. */
static void settle_precision(const struct sampling_plan *plan, struct pmci_event *event)
{
    struct pmci_event precise = *event;

    if (event->source == PMCI_HARDWARE && (has_ibs() || pebs_choose_codes(&precise)) &&
        opens_precisely(plan, &precise))
        *event = precise;
    else
        event->traits &= ~(unsigned)PMCI_PRECISE;
}

void sampling_check_plan(const struct sampling_plan *plan)
{
    if (plan->detail == BY_CALLERS && !unwinding_registers())
        die("pmc cannot find callers on this architecture; leave --callers out");
    if (plan->frequency > highest_frequency())
        say("sampling at %lu Hz, which is all that kernel.perf_event_max_sample_rate allows",
            (unsigned long)highest_frequency());
}

void sampling_check_event(const struct sampling_plan *plan, struct pmci_event *event)
{
    if (!event->error && event->traits & PMCI_PRECISE)
        settle_precision(plan, event);
    PMCI_EACH_KIND(kind, event->kinds) {
        struct perf_event_attr attr;

        if (!event->error && (event->error = sampling_attr(plan, event, kind, &attr)) != 0)
            event->reason = why_not_sampled(event, event->error);
    }
}
