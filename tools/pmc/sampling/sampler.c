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
    int number, tracker;
    struct perf_event_mmap_page *ring;
};

struct sampler {
    struct sampling_plan plan;
    const char *folder;
    struct records records;
    struct cpu *cpus;
    size_t cpu_count, mapped_size;
    struct pollfd *waits; /* for signals, the bell, and each ring */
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
        close(sampler->cpus[i].tracker);
    }
    sampler->cpu_count = 0;
}

/* Returns false if so much cannot be locked in memory. */
static bool open_rings(struct sampler *sampler, pid_t child, size_t size)
{
    struct perf_event_attr attr = tracking_attr();

    attr.wakeup_watermark = (uint32_t)size / 4;
    sampler->mapped_size = pmci_sys_page_size() + size;
    for (int number = 0; number < sysconf(_SC_NPROCESSORS_CONF); number++) {
        struct cpu cpu = {number, pmci_sys_perf_open_for(&attr, child, number, -1), NULL};

        if (cpu.tracker == -ENODEV) /* it is offline */
            continue;
        if (cpu.tracker < 0)
            die("cannot follow the command: %s", strerror(-cpu.tracker));
        cpu.ring =
            mmap(NULL, sampler->mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, cpu.tracker, 0);
        if (cpu.ring == MAP_FAILED) {
            close(cpu.tracker);
            close_rings(sampler);
            return false;
        }
        *APPEND(sampler->cpus, sampler->cpu_count) = cpu;
    }
    return true;
}

/* On mixed cores, a kind's copy does not open on the CPUs of the others. */
static void open_sources(struct sampler *sampler, pid_t child, unsigned index, unsigned kind)
{
    const struct pmci_event *event = &sampler->plan.events[index];
    struct records *records = &sampler->records;
    struct source source = {.event = index};

    sampling_attr(&sampler->plan, event, kind, &source.attr);
    records->results->sampling[index].mechanism = mechanism_of(event, &source.attr);
    records->results->sampling[index].precision = source.attr.precise_ip;
    for (const struct cpu *cpu = sampler->cpus; cpu < sampler->cpus + sampler->cpu_count; cpu++) {
        source.descriptor = pmci_sys_perf_open_for(&source.attr, child, cpu->number, -1);
        if (source.descriptor < 0 && event->traits & PMCI_ON_MIXED_CORES &&
            (source.descriptor == -ENOENT || source.descriptor == -EINVAL))
            continue;
        if (source.descriptor < 0)
            die("cannot sample %s on CPU %d: %s", event->name, cpu->number,
                pmci_explain_open(event, source.descriptor, 0));
        if (ioctl(source.descriptor, PERF_EVENT_IOC_SET_OUTPUT, cpu->tracker) != 0)
            die("cannot give %s a ring: %s", event->name, strerror(errno));
        source.id = pmci_sys_perf_id(source.descriptor);
        *APPEND(records->sources, records->source_count) = source;
    }
}

/* Each event takes a descriptor on each CPU. The child has kept the old limit. */
static void raise_descriptor_limit(struct rlimit *old)
{
    getrlimit(RLIMIT_NOFILE, old);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){old->rlim_max, old->rlim_max});
}

void sampler_open(pid_t child, void *context)
{
    struct sampler *sampler = context;
    const struct sampling_plan *plan = &sampler->plan;
    size_t size = plan->detail == BY_CALLERS ? RING_SIZE_WITH_CALLERS : RING_SIZE;

    raise_descriptor_limit(&sampler->descriptor_limit);
    while (!open_rings(sampler, child, size)) {
        size /= 2;
        if (size < pmci_max(LEAST_RING_SIZE, pmci_sys_page_size()))
            die("there is no locked memory left for the samples; stop other profilers, or raise "
                "`ulimit -l` or kernel.perf_event_mlock_kb");
    }
    for (unsigned i = 0; i < plan->event_count; i++) {
        PMCI_EACH_KIND(kind, plan->events[i].error ? 0 : plan->events[i].kinds)
            open_sources(sampler, child, i, kind);
    }
    sampler->waits = NEW(struct pollfd, 2 + sampler->cpu_count);
    sampler->waits[1] =
        (struct pollfd){trails_open(sampler->folder, sampler->records.results), POLLIN, 0};
    for (size_t i = 0; i < sampler->cpu_count; i++)
        sampler->waits[2 + i] = (struct pollfd){sampler->cpus[i].tracker, POLLIN, 0};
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

void sampler_wait(int signals, void *context)
{
    struct sampler *sampler = context;

    sampler->waits[0] = (struct pollfd){signals, POLLIN, 0};
    poll(sampler->waits, 2 + sampler->cpu_count, LONGEST_ROUND_MS);
    for (size_t i = 0; i < sampler->cpu_count; i++) {
        if (sampler->waits[2 + i].revents & POLLHUP)
            sampler->waits[2 + i].fd = -1;
    }
    drain(sampler);
}

/* Each CPU's copy is enabled throughout, and runs while the command is on that CPU. Their times
 * are not taken at the same instant, so a little that is missing means nothing. */
static struct pmc_count count_of(const struct sampler *sampler, unsigned event, uint64_t *lost)
{
    const struct records *records = &sampler->records;
    struct pmc_count count = {.coverage = 1};
    uint64_t enabled = 0;
    uint64_t running = 0;

    for (size_t i = 0; i < records->source_count; i++) {
        struct {
            uint64_t value, enabled, running, lost;
        } copy = {0};

        if (records->sources[i].event != event)
            continue;
        if (read(records->sources[i].descriptor, &copy, sizeof copy) <= 0)
            return (struct pmc_count){.status = PMC_NOT_COUNTED, .reason = PMCI_WHY_NEVER_RAN};
        count.value = count.raw += copy.value;
        enabled = pmci_max(enabled, copy.enabled);
        running += copy.running;
        *lost += copy.lost;
    }
    if (running > 0 && running >= enabled - enabled / 1000)
        running = enabled;
    if (sampler->plan.events[event].source == PMCI_HARDWARE)
        pmci_count_scale(&count, &sampler->plan.events[event], pmci_span_of(enabled, running));
    if (count.status == PMC_EXACT && records->results->throttlings) {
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

    drain(sampler);
    for (unsigned i = 0; i < sampler->plan.event_count; i++) {
        if (!sampler->plan.events[i].error)
            set_process_count(results, i, count_of(sampler, i, &lost));
    }
    results->lost_samples = pmci_max(results->lost_samples, lost);
    for (size_t i = 0; i < records->source_count; i++)
        close(records->sources[i].descriptor);
    close_rings(sampler);
    trails_close();
    spaces_clear();
    tally_deliver(results, sampler->plan.detail);
    setrlimit(RLIMIT_NOFILE, &sampler->descriptor_limit);
}
