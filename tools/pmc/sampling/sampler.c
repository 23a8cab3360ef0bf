/* Opens the events and the rings for a command, and drains them while it runs. */
#include "internal.h"
#include "ring.h"

#include <pmc_impl/events/explain.h>
#include <pmc_impl/events/scaling.h>
#include <poll.h>
#include <sys/resource.h>

enum {
    RING_SIZE = 512 << 10, /* what the kernel lets any user lock, for each CPU */
    RING_SIZE_WITH_CALLERS = 4 << 20,
    LEAST_RING_SIZE = 64 << 10,
    LONGEST_ROUND_MS = 100
};

struct cpu {
    int number;
    int owner; /* of the ring: an event on pmc itself, which outlasts any thread that it watches */
    struct perf_event_mmap_page *ring;
};

struct sampler {
    struct sampling_plan plan;
    const char *folder;
    struct records records;
    struct cpu *cpus;
    size_t cpu_count, mapped_size;
    size_t target_count;
    bool is_attached;
    struct pollfd *waits; /* for the caller's descriptor, the bell, and each ring */
    struct rlimit descriptor_limit;
};

struct sampler *sampler_new(struct sampling_plan plan, const char *folder, struct results *results)
{
    struct sampler *sampler = NEW(struct sampler, 0);

    *sampler = (struct sampler){.plan = plan, .folder = folder, .records.results = results};
    return sampler;
}

static void close_rings(struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->cpu_count; i++) {
        munmap(sampler->cpus[i].ring, sampler->mapped_size);
        close(sampler->cpus[i].owner);
    }
    sampler->cpu_count = 0;
}

/* Returns false if so much cannot be locked in memory. */
static bool try_rings(struct sampler *sampler, size_t size)
{
    struct perf_event_attr attr = ring_attr(size);

    sampler->mapped_size = pmci_sys_page_size() + size;
    for (int number = 0; number < sysconf(_SC_NPROCESSORS_CONF); number++) {
        struct cpu cpu = {number, pmci_sys_perf_open_for(&attr, 0, number, -1), NULL};

        if (cpu.owner == -ENODEV) /* it is offline */
            continue;
        if (cpu.owner < 0)
            die("cannot make a ring for the samples: %s", strerror(-cpu.owner));
        cpu.ring =
            mmap(NULL, sampler->mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, cpu.owner, 0);
        if (cpu.ring == MAP_FAILED) {
            close(cpu.owner);
            close_rings(sampler);
            return false;
        }
        *APPEND(sampler->cpus, sampler->cpu_count) = cpu;
    }
    return true;
}

/* Each event takes a descriptor on each CPU. The child has kept the old limit. */
static void open_rings(struct sampler *sampler)
{
    size_t size = sampler->plan.detail == BY_CALLERS ? RING_SIZE_WITH_CALLERS : RING_SIZE;
    struct rlimit *limit = &sampler->descriptor_limit;

    getrlimit(RLIMIT_NOFILE, limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit->rlim_max, limit->rlim_max});
    while (!try_rings(sampler, size)) {
        size /= 2;
        if (size < pmci_max(LEAST_RING_SIZE, pmci_sys_page_size()))
            die("there is no locked memory left for the samples; stop other profilers, or raise "
                "`ulimit -l` or kernel.perf_event_mlock_kb");
    }
    sampler->waits = NEW(struct pollfd, 2 + sampler->cpu_count);
    sampler->waits[1] =
        (struct pollfd){trails_open(sampler->folder, sampler->records.results), POLLIN, 0};
    for (size_t i = 0; i < sampler->cpu_count; i++)
        sampler->waits[2 + i] = (struct pollfd){sampler->cpus[i].owner, POLLIN, 0};
}

/* A running thread may have ended, and a CPU may be offline. On mixed cores, a kind's copy does not
 * open on the CPUs of the others. */
static bool is_no_failure(const struct pmci_event *event, int error)
{
    return error == -ESRCH || error == -ENODEV ||
           (event->traits & PMCI_ON_MIXED_CORES && (error == -ENOENT || error == -EINVAL));
}

static void open_on_each_cpu(struct sampler *sampler, pid_t target, struct source source,
                             const struct pmci_event *event)
{
    struct records *records = &sampler->records;

    source.attr.enable_on_exec = !sampler->is_attached;
    source.attr.inherit = target != EVERY_PROCESS;
    for (size_t i = 0; i < sampler->cpu_count; i++) {
        const struct cpu *cpu = &sampler->cpus[i];

        source.descriptor = pmci_sys_perf_open_for(&source.attr, target, cpu->number, -1);
        if (source.descriptor < 0 && is_no_failure(event, source.descriptor))
            continue;
        if (source.descriptor < 0)
            die("cannot sample %s on CPU %d: %s", event->name, cpu->number,
                pmci_explain_open(event, source.descriptor, 0));
        if (ioctl(source.descriptor, PERF_EVENT_IOC_SET_OUTPUT, cpu->owner) != 0)
            die("cannot give %s a ring: %s", event->name, strerror(errno));
        source.id = pmci_sys_perf_id(source.descriptor);
        source.target = target == EVERY_PROCESS ? i : sampler->target_count;
        *APPEND(records->sources, records->source_count) = source;
    }
}

static void open_target(void *context, pid_t target, bool is_running)
{
    static const struct pmci_event tracking = {
        .name = "the mappings", .source = PMCI_SOFTWARE, .flags = PMCI_ATTR_EXCLUDE_KERNEL};
    struct sampler *sampler = context;
    const struct sampling_plan *plan = &sampler->plan;

    if (!sampler->waits)
        open_rings(sampler);
    sampler->is_attached = is_running;
    open_on_each_cpu(sampler, target,
                     (struct source){.event = PMC_MAX_EVENTS, .attr = tracking_attr()}, &tracking);
    for (unsigned i = 0; i < plan->event_count; i++) {
        const struct pmci_event *event = &plan->events[i];

        PMCI_EACH_KIND(kind, event->error ? 0 : event->kinds) {
            struct source source = {.event = i};

            sampling_attr(plan, event, kind, &source.attr);
            sampler->records.results->sampling[i].mechanism = mechanism_of(event, &source.attr);
            sampler->records.results->sampling[i].precision = source.attr.precise_ip;
            open_on_each_cpu(sampler, target, source, event);
        }
    }
    sampler->target_count += target == EVERY_PROCESS ? sampler->cpu_count : 1;
}

static void close_targets(void *context)
{
    struct sampler *sampler = context;

    while (sampler->records.source_count > 0)
        close(sampler->records.sources[--sampler->records.source_count].descriptor);
    sampler->target_count = 0;
}

static void switch_sources(const struct records *records, bool of_samples, bool on)
{
    for (size_t i = 0; i < records->source_count; i++) {
        if ((records->sources[i].event != PMC_MAX_EVENTS) == of_samples)
            pmci_sys_perf_switch(records->sources[i].descriptor, on);
    }
}

/* The kernel reports only the mappings that are made from now on. */
static void start_targets(void *context, pid_t process)
{
    const struct sampler *sampler = context;
    struct ids all = process == EVERY_PROCESS ? ids_in("/proc") : (struct ids){0};

    switch_sources(&sampler->records, false, true);
    if (process != EVERY_PROCESS)
        space_read(process);
    for (size_t i = 0; i < all.count; i++)
        space_read(all.list[i]);
    free(all.list);
    switch_sources(&sampler->records, true, true);
}

/* Whatever led to a record before the horizon is in some ring by then. */
static void drain(struct sampler *sampler)
{
    uint64_t horizon = trails_start_round();

    for (size_t i = 0; i < sampler->cpu_count; i++)
        ring_drain(sampler->cpus[i].ring, records_take, &sampler->records);
    records_settle(&sampler->records, horizon);
    trails_end_round();
}

static void wait_and_drain(void *context, int others)
{
    struct sampler *sampler = context;

    sampler->waits[0] = (struct pollfd){others, POLLIN, 0};
    poll(sampler->waits, 2 + sampler->cpu_count, LONGEST_ROUND_MS);
    drain(sampler);
}

struct watcher sampler_watcher(struct sampler *sampler)
{
    return (struct watcher){open_target, close_targets, start_targets, wait_and_drain, sampler};
}

struct source_reading {
    uint64_t value, enabled, running, lost;
};

/* Each CPU's copy is enabled as long as its target, and runs while that is on the CPU. */
static bool read_sources(const struct sampler *sampler, unsigned event, struct source_reading *sum)
{
    const struct records *records = &sampler->records;
    uint64_t *enabled = NEW(uint64_t, sampler->target_count);
    bool is_read = true;

    for (const struct source *source = records->sources;
         source < records->sources + records->source_count; source++) {
        struct source_reading copy = {0};

        if (source->event != event)
            continue;
        is_read &= read(source->descriptor, &copy, sizeof copy) > 0;
        sum->value += copy.value;
        sum->running += copy.running;
        sum->lost += copy.lost;
        enabled[source->target] = pmci_max(enabled[source->target], copy.enabled);
    }
    for (size_t i = 0; i < sampler->target_count; i++)
        sum->enabled += enabled[i];
    free(enabled);
    return is_read;
}

/* The copies' times are not taken at the same instant, so a little that is missing means nothing. A
 * process that pmc did not start may sleep throughout. */
static struct pmc_count count_of(const struct sampler *sampler, unsigned event, uint64_t *lost)
{
    struct pmc_count count = {.coverage = 1};
    struct source_reading sum = {0};

    if (!read_sources(sampler, event, &sum))
        return (struct pmc_count){.status = PMC_NOT_COUNTED, .reason = PMCI_WHY_NEVER_RAN};
    count.value = count.raw = sum.value;
    *lost += sum.lost;
    if (sum.running > 0 && sum.running >= sum.enabled - sum.enabled / 1000)
        sum.running = sum.enabled;
    if (sampler->plan.events[event].source == PMCI_HARDWARE &&
        (sum.enabled > 0 || !sampler->is_attached))
        pmci_count_scale(&count, &sampler->plan.events[event],
                         pmci_span_of(sum.enabled, sum.running));
    if (count.status == PMC_EXACT && sampler->records.results->throttlings) {
        count.status = PMC_SCALED;
        count.reason = "this may be too low, as an event does not count while it is throttled";
    }
    return count;
}

/* The ring tells of a loss only once it has room again, which may be never. */
void sampler_collect(struct sampler *sampler)
{
    struct records *records = &sampler->records;
    struct results *results = records->results;
    uint64_t lost = 0;

    switch_sources(records, true, false);
    drain(sampler);
    for (unsigned i = 0; i < sampler->plan.event_count; i++) {
        if (!sampler->plan.events[i].error)
            set_process_count(results, i, count_of(sampler, i, &lost));
    }
    results->lost_samples = pmci_max(results->lost_samples, lost);
    close_targets(sampler);
    close_rings(sampler);
    trails_close();
    spaces_clear();
    tally_deliver(results, sampler->plan.detail);
    setrlimit(RLIMIT_NOFILE, &sampler->descriptor_limit);
}
