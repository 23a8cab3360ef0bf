/* An event once its name is resolved, and how the kernel or the simulator is asked for it. */
#ifndef PMCI_EVENTS_EVENT_H
#define PMCI_EVENTS_EVENT_H

#include "../sys/perf.h"

/* In the order of a set's columns. */
enum pmci_source {
    PMCI_HARDWARE,
    PMCI_SOFTWARE,
    PMCI_CLOCK,
    PMCI_UNKNOWN_SOURCE
};

PMCI_STATIC_ASSERT(PMCI_HARDWARE == 0 && PMCI_SOFTWARE == 1 && PMCI_CLOCK == 2 &&
                       PMCI_UNKNOWN_SOURCE == 3,
                   "the kernel's sources come first, and reports index the names");

/* What an event stands for on any CPU. The other roles are enum pmci_simulated_event. */
enum pmci_role {
    PMCI_CYCLES = PMCI_SIM_NONE,
    PMCI_CACHE_REFERENCES,
    PMCI_CACHE_MISSES,
    PMCI_NO_ROLE
};

PMCI_STATIC_ASSERT(PMCI_NO_ROLE + 1 == PMCI_SIM_ESTIMATED_CYCLES, "they fill the gap there");

static int pmci_role_is_simulated(unsigned role)
{
    return role < PMCI_CYCLES || role > PMCI_NO_ROLE;
}

static int pmci_role_is_only_simulated(unsigned role)
{
    return role > PMCI_NO_ROLE;
}

enum pmci_trait {
    PMCI_ON_MIXED_CORES = 1,
    PMCI_OFF_CORE = 2,   /* on a PMU of its own, such as `msr` */
    PMCI_TOPDOWN = 4,    /* Intel's slots, or a share of them */
    PMCI_LEADS = 8,      /* it must be the first of its group */
    PMCI_CORRECTED = 16, /* the list's first `instructions`, from which regions subtract pmc's */
    PMCI_MATCHES_ACCESSES = 32, /* its misses are a subset of what its `-accesses` counts */
    PMCI_LABELLED = 64,         /* its name alone does not give its code */
    PMCI_ON_SOME_KINDS = 128,   /* only some of the mixed cores have it */
    PMCI_PRECISE = 256,         /* its samples are to be as precise as the CPU allows */
    PMCI_OPTIONAL = 512,        /* a default event, which is left out rather than take turns */
    PMCI_TAKES_TURNS = 1024,    /* its list has more than one group */
    PMCI_TESTABLE = 2048,       /* filtered.h can test whether it counts */
    PMCI_READ_BY_SYSCALL = PMCI_OFF_CORE | PMCI_TOPDOWN
};

/* The kernel's software events. */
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

#define PMCI_USER_ONLY (PMCI_ATTR_EXCLUDE_KERNEL | PMCI_ATTR_EXCLUDE_HYPERVISOR)
#define PMCI_LEVEL_FLAGS (PMCI_USER_ONLY | PMCI_ATTR_EXCLUDE_USER)
#define PMCI_LEADER_FLAGS (PMCI_ATTR_PINNED | PMCI_ATTR_EXCLUSIVE)

/* NOLINTBEGIN(bugprone-macro-parentheses): `kind` is being declared */
#define PMCI_EACH_KIND(kind, kinds)                      \
    for (unsigned kind = 0; (kinds) >> (kind); (kind)++) \
        if ((kinds) >> (kind)&1)
/* NOLINTEND(bugprone-macro-parentheses) */

PMCI_INLINE unsigned pmci_first_kind(unsigned kinds)
{
    return (unsigned)__builtin_ctz(kinds);
}

PMCI_INLINE int pmci_several_kinds(unsigned kinds)
{
    return (kinds & (kinds - 1)) != 0;
}

static int pmci_event_is_software(const struct pmci_event *event, uint64_t config)
{
    return event->source == PMCI_SOFTWARE && event->codes[0].config[0] == config;
}

static int pmci_event_is_corrected(const struct pmci_event *event)
{
    return (event->traits & PMCI_CORRECTED) != 0;
}

static void pmci_events_make_optional(struct pmci_event *events, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        events[i].traits |= PMCI_OPTIONAL;
}

static int pmci_event_is_time(const struct pmci_event *event)
{
    return event->source == PMCI_CLOCK || pmci_event_is_software(event, PMCI_CPU_CLOCK) ||
           pmci_event_is_software(event, PMCI_TASK_CLOCK);
}

/* Of a count times the event's scale. */
static const char *pmci_event_unit(const struct pmci_event *event)
{
    return pmci_event_is_time(event) ? "ns" : event->unit;
}

/* With the kernel excluded these would open, and stay at 0. */
static int pmci_event_is_kernel_side(const struct pmci_event *event)
{
    return pmci_event_is_software(event, PMCI_CONTEXT_SWITCHES) ||
           pmci_event_is_software(event, PMCI_MIGRATIONS) ||
           pmci_event_is_software(event, PMCI_CGROUP_SWITCHES);
}

static int pmci_event_is_user_only(const struct pmci_event *event)
{
    return (event->flags & (PMCI_LEVEL_FLAGS | PMCI_ATTR_EXCLUDE_HOST)) == PMCI_USER_ONLY;
}

/* PMCI_SIM_NONE if the simulator does not have it. */
static unsigned pmci_event_simulated_as(const struct pmci_event *event)
{
    return pmci_role_is_simulated(event->role) && pmci_event_is_user_only(event)
               ? event->role
               : (unsigned)PMCI_SIM_NONE;
}

static unsigned pmci_code_factor(const struct pmci_code *code)
{
    return code->factor ? code->factor : 1;
}

/* Of its copy on one kind of core. */
static struct pmci_attr pmci_event_attr(const struct pmci_event *event, unsigned kind, int leads)
{
    const struct pmci_code *code = &event->codes[kind];
    struct pmci_attr attr;

    memset(&attr, 0, sizeof attr);
    attr.type = code->type;
    attr.config = code->config[0];
    attr.config1 = code->config[1];
    attr.config2 = code->config[2];
    attr.read_format = PMCI_READ_GROUP_WITH_TIMES;
    /* The kernel's test of whether a group fits skips disabled members. */
    attr.flags = leads ? event->flags | PMCI_ATTR_DISABLED : event->flags & ~PMCI_LEADER_FLAGS;
    return attr;
}

/* Returns a descriptor. Under the simulator, the kernel's events would describe Valgrind. */
static int pmci_event_open(const struct pmci_event *event, unsigned kind, int leader,
                           uint64_t leader_flags)
{
    struct pmci_attr attr = pmci_event_attr(event, kind, leader < 0);

    if (pmci_sys_pmu() == PMCI_FOREIGN_SIMULATOR)
        return -EPROTO;
    if (pmci_sys_is_simulated())
        return (int)pmci_sys_simulate(PMCI_SIM_OPEN, (long)pmci_event_simulated_as(event),
                                      (uintptr_t)leader, 0);
    if (event->source == PMCI_HARDWARE && !(event->traits & PMCI_OFF_CORE))
        attr.config1 |= PMCI_ARCH_CONFIG1;
    if (leader < 0)
        attr.flags |= leader_flags;
    return attr.type == PMCI_TYPE_NONE ? -ENOENT : pmci_sys_perf_open(&attr, leader);
}

/* Opens it alone, and closes it again. */
static int pmci_event_try(const struct pmci_event *event, unsigned kind)
{
    int descriptor = pmci_event_open(event, kind, -1, 0);

    if (descriptor < 0)
        return descriptor;
    pmci_sys_perf_close(descriptor);
    return 0;
}

/* Opens it on each of its kinds of core, or on none. `leaders` is NULL to start a group. */
static int pmci_event_open_copies(const struct pmci_event *event, const int *leaders,
                                  uint64_t leader_flags, int descriptors[PMCI_MAX_KINDS])
{
    PMCI_EACH_KIND(kind, event->kinds) {
        descriptors[kind] =
            pmci_event_open(event, kind, leaders ? leaders[kind] : -1, leader_flags);
        if (descriptors[kind] >= 0)
            continue;
        PMCI_EACH_KIND(earlier, event->kinds & ((1U << kind) - 1))
            pmci_sys_perf_close(descriptors[earlier]);
        return descriptors[kind];
    }
    return 0;
}

#endif
