/* From a list of names to the events that the kernel is asked for. */
#ifndef PMCI_EVENTS_H
#define PMCI_EVENTS_H

#include "sys_perf.h"

#define PMCI_DEFAULT_EVENTS "time,instructions,cycles"

/* In the order of a set's columns. */
enum pmci_source {
    PMCI_HARDWARE,
    PMCI_SOFTWARE,
    PMCI_CLOCK,
    PMCI_UNKNOWN_SOURCE
};

enum {
    PMCI_CYCLES,
    PMCI_INSTRUCTIONS,
    PMCI_CACHE_REFERENCES,
    PMCI_CACHE_MISSES,
    PMCI_BRANCHES,
    PMCI_BRANCH_MISSES,
    PMCI_BUS_CYCLES,
    PMCI_FRONTEND_STALLS,
    PMCI_BACKEND_STALLS,
    PMCI_REF_CYCLES
};

enum {
    PMCI_CPU_CLOCK,
    PMCI_TASK_CLOCK,
    PMCI_PAGE_FAULTS,
    PMCI_CONTEXT_SWITCHES,
    PMCI_MIGRATIONS,
    PMCI_MINOR_FAULTS,
    PMCI_MAJOR_FAULTS,
    PMCI_ALIGNMENT_FAULTS,
    PMCI_EMULATION_FAULTS,
    PMCI_CGROUP_SWITCHES = 11
};

static const struct {
    const char *name;
    uint32_t type;
    unsigned config;
} pmci_event_names[] = {
    {"cycles", PMCI_TYPE_HARDWARE, PMCI_CYCLES},
    {"cpu-cycles", PMCI_TYPE_HARDWARE, PMCI_CYCLES},
    {"instructions", PMCI_TYPE_HARDWARE, PMCI_INSTRUCTIONS},
    {"cache-references", PMCI_TYPE_HARDWARE, PMCI_CACHE_REFERENCES},
    {"cache-misses", PMCI_TYPE_HARDWARE, PMCI_CACHE_MISSES},
    {"branches", PMCI_TYPE_HARDWARE, PMCI_BRANCHES},
    {"branch-instructions", PMCI_TYPE_HARDWARE, PMCI_BRANCHES},
    {"branch-misses", PMCI_TYPE_HARDWARE, PMCI_BRANCH_MISSES},
    {"bus-cycles", PMCI_TYPE_HARDWARE, PMCI_BUS_CYCLES},
    {"stalled-cycles-frontend", PMCI_TYPE_HARDWARE, PMCI_FRONTEND_STALLS},
    {"idle-cycles-frontend", PMCI_TYPE_HARDWARE, PMCI_FRONTEND_STALLS},
    {"stalled-cycles-backend", PMCI_TYPE_HARDWARE, PMCI_BACKEND_STALLS},
    {"idle-cycles-backend", PMCI_TYPE_HARDWARE, PMCI_BACKEND_STALLS},
    {"ref-cycles", PMCI_TYPE_HARDWARE, PMCI_REF_CYCLES},
    {"cpu-clock", PMCI_TYPE_SOFTWARE, PMCI_CPU_CLOCK},
    {"task-clock", PMCI_TYPE_SOFTWARE, PMCI_TASK_CLOCK},
    {"page-faults", PMCI_TYPE_SOFTWARE, PMCI_PAGE_FAULTS},
    {"faults", PMCI_TYPE_SOFTWARE, PMCI_PAGE_FAULTS},
    {"context-switches", PMCI_TYPE_SOFTWARE, PMCI_CONTEXT_SWITCHES},
    {"cs", PMCI_TYPE_SOFTWARE, PMCI_CONTEXT_SWITCHES},
    {"cpu-migrations", PMCI_TYPE_SOFTWARE, PMCI_MIGRATIONS},
    {"migrations", PMCI_TYPE_SOFTWARE, PMCI_MIGRATIONS},
    {"minor-faults", PMCI_TYPE_SOFTWARE, PMCI_MINOR_FAULTS},
    {"major-faults", PMCI_TYPE_SOFTWARE, PMCI_MAJOR_FAULTS},
    {"alignment-faults", PMCI_TYPE_SOFTWARE, PMCI_ALIGNMENT_FAULTS},
    {"emulation-faults", PMCI_TYPE_SOFTWARE, PMCI_EMULATION_FAULTS},
    {"cgroup-switches", PMCI_TYPE_SOFTWARE, PMCI_CGROUP_SWITCHES},
    {"loads", PMCI_TYPE_SIMULATED, PMCI_SIM_LOADS},
    {"stores", PMCI_TYPE_SIMULATED, PMCI_SIM_STORES},
    {"l1d-accesses", PMCI_TYPE_SIMULATED, PMCI_SIM_L1D_ACCESSES},
    {"l1d-misses", PMCI_TYPE_SIMULATED, PMCI_SIM_L1D_MISSES},
    {"l1i-accesses", PMCI_TYPE_SIMULATED, PMCI_SIM_L1I_ACCESSES},
    {"l1i-misses", PMCI_TYPE_SIMULATED, PMCI_SIM_L1I_MISSES},
    {"l2-accesses", PMCI_TYPE_SIMULATED, PMCI_SIM_L2_ACCESSES},
    {"l2-misses", PMCI_TYPE_SIMULATED, PMCI_SIM_L2_MISSES},
    {"llc-accesses", PMCI_TYPE_SIMULATED, PMCI_SIM_LLC_ACCESSES},
    {"llc-misses", PMCI_TYPE_SIMULATED, PMCI_SIM_LLC_MISSES},
    {"dtlb-misses", PMCI_TYPE_SIMULATED, PMCI_SIM_DTLB_MISSES},
};

static int pmci_event_is(const struct pmci_event *event, uint32_t type, uint64_t config)
{
    return event->source <= PMCI_SOFTWARE && event->type == type && event->config == config;
}

static int pmci_event_is_instructions(const struct pmci_event *event)
{
    return pmci_event_is(event, PMCI_TYPE_HARDWARE, PMCI_INSTRUCTIONS);
}

static int pmci_event_is_time(const struct pmci_event *event)
{
    return event->source == PMCI_CLOCK ||
           pmci_event_is(event, PMCI_TYPE_SOFTWARE, PMCI_CPU_CLOCK) ||
           pmci_event_is(event, PMCI_TYPE_SOFTWARE, PMCI_TASK_CLOCK);
}

/* With the kernel excluded these would open, and stay at 0. */
static int pmci_event_is_kernel_side(const struct pmci_event *event)
{
    return pmci_event_is(event, PMCI_TYPE_SOFTWARE, PMCI_CONTEXT_SWITCHES) ||
           pmci_event_is(event, PMCI_TYPE_SOFTWARE, PMCI_MIGRATIONS) ||
           pmci_event_is(event, PMCI_TYPE_SOFTWARE, PMCI_CGROUP_SWITCHES);
}

/* Only user code is counted, whatever the privileges, so that a figure means the same for all. */
static struct pmci_attr pmci_event_attr(const struct pmci_event *event, int leads)
{
    struct pmci_attr attr;

    memset(&attr, 0, sizeof attr);
    attr.type = event->type;
    attr.config = event->config;
    attr.read_format = PMCI_READ_GROUP_WITH_TIMES;
    /* The kernel's test of whether a group fits skips disabled members. */
    if (leads)
        attr.flags |= PMCI_ATTR_DISABLED;
    if (!pmci_event_is_kernel_side(event))
        attr.flags |= PMCI_ATTR_EXCLUDE_KERNEL | PMCI_ATTR_EXCLUDE_HYPERVISOR;
    if (event->source == PMCI_HARDWARE) {
        attr.flags |= PMCI_ATTR_EXCLUDE_GUEST; /* as perf does; Apple's cores insist */
        attr.config1 = PMCI_ARCH_CONFIG1;
    }
    return attr;
}

/* PMCI_SIM_EVENTS if the simulator does not have it. */
static unsigned pmci_event_simulated_as(const struct pmci_event *event)
{
    if (pmci_event_is_instructions(event))
        return PMCI_SIM_INSTRUCTIONS;
    if (pmci_event_is(event, PMCI_TYPE_HARDWARE, PMCI_BRANCHES))
        return PMCI_SIM_BRANCHES;
    if (pmci_event_is(event, PMCI_TYPE_HARDWARE, PMCI_BRANCH_MISSES))
        return PMCI_SIM_BRANCH_MISSES;
    return event->type == PMCI_TYPE_SIMULATED ? (unsigned)event->config : (unsigned)PMCI_SIM_EVENTS;
}

/* Returns a descriptor. Under the simulator, the kernel's events would describe Valgrind. */
static int pmci_event_open(const struct pmci_event *event, int leader)
{
    struct pmci_attr attr = pmci_event_attr(event, leader < 0);

    if (pmci_sys_pmu() == PMCI_FOREIGN_SIMULATOR)
        return -EPROTO;
    if (pmci_sys_is_simulated())
        return (int)pmci_sys_simulate(PMCI_SIM_OPEN, (long)pmci_event_simulated_as(event),
                                      (uintptr_t)leader, 0);
    return event->type == PMCI_TYPE_SIMULATED ? -ENOENT : pmci_sys_perf_open(&attr, leader);
}

static int pmci_event_parse_raw(const char *name, uint64_t *config)
{
    const char *digits = name + (strncmp(name, "r0x", 3) == 0 ? 3 : 1);
    size_t length = strspn(digits, "0123456789abcdef");

    if (name[0] != 'r' || length == 0 || length > 16 || digits[length] != '\0')
        return 0;
    *config = strtoull(digits, NULL, 16);
    return 1;
}

static void pmci_event_resolve(struct pmci_event *event)
{
    char name[sizeof event->name];

    for (size_t i = 0; i < sizeof name; i++)
        name[i] = pmci_lower(event->name[i]);
    if (strcmp(name, "time") == 0)
        event->source = PMCI_CLOCK;
    if (pmci_event_parse_raw(name, &event->config)) {
        event->source = PMCI_HARDWARE;
        event->type = PMCI_TYPE_RAW;
    }
    for (size_t i = 0; i < PMCI_LENGTH(pmci_event_names); i++) {
        if (strcmp(name, pmci_event_names[i].name) == 0) {
            event->type = pmci_event_names[i].type;
            event->source = event->type == PMCI_TYPE_SOFTWARE ? PMCI_SOFTWARE : PMCI_HARDWARE;
            event->config = pmci_event_names[i].config;
        }
    }
    if (event->source != PMCI_UNKNOWN_SOURCE) {
        memcpy(event->name, name, sizeof name);
        return;
    }
    event->error = -EINVAL;
    event->reason = "no event has this name; separate names with commas, and use time, one of "
                    "perf's generic names (instructions, cycles, cache-misses, branch-misses, "
                    "page-faults, ...) or a raw code such as r1a8";
}

static void pmci_event_parse(struct pmci_event *event, const char *name, size_t length)
{
    memset(event, 0, sizeof *event);
    event->source = PMCI_UNKNOWN_SOURCE;
    memcpy(event->name, name, (size_t)pmci_min(length, sizeof event->name - 1));
    pmci_event_resolve(event);
}

/* Steps over one item of a list. Returns its start and its length, without the spaces around it.
 * As in perf, a comma inside /.../ or {...} does not end the item. */
static const char *pmci_events_next(const char **list, size_t *length)
{
    const char *start = *list;
    const char *end;
    int in_terms = 0;
    int in_group = 0;

    while (pmci_is_space(*start))
        start++;
    for (end = start; *end && (*end != ',' || in_terms || in_group); end++) {
        in_terms ^= *end == '/';
        in_group = *end == '{' || (in_group && *end != '}');
    }
    *list = *end ? end + 1 : end;
    while (end > start && pmci_is_space(end[-1]))
        end--;
    *length = (size_t)(end - start);
    return start;
}

#define PMCI_TOO_MANY_EVENTS \
    "a list may name at most " PMCI_QUOTE(PMC_MAX_EVENTS) " events; split it over several runs"

/* A wrong name becomes an event with an error. Returns -E2BIG if events had to be left out. */
static int pmci_events_parse(const char *list, struct pmci_event *events, unsigned *size)
{
    *size = 0;
    while (*list) {
        size_t length;
        const char *name = pmci_events_next(&list, &length);

        if (length == 0)
            continue;
        if (*size == PMC_MAX_EVENTS)
            return -E2BIG;
        pmci_event_parse(&events[(*size)++], name, length);
    }
    return 0;
}

/* A report has one key for each name. */
static void pmci_events_drop_repeats(struct pmci_event *events, unsigned *size)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < *size; i++) {
        unsigned earlier = 0;

        while (earlier < kept && !pmci_equal_ignoring_case(events[earlier].name, events[i].name))
            earlier++;
        if (earlier == kept)
            memmove(&events[kept++], &events[i], sizeof events[i]);
    }
    *size = kept;
}

#endif
