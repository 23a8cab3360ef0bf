/* Why an event did not open, and the cure. The call is always tried first; the machine's settings
 * are read only to explain its failure. */
#ifndef PMCI_EVENTS_EXPLAIN_H
#define PMCI_EVENTS_EXPLAIN_H

#include "pmus.h"

#define PMCI_PARANOID_ADVICE(is, needed)                                                      \
    "kernel.perf_event_paranoid is " is ", which forbids this event (EACCES); allow it with " \
    "`sudo sysctl kernel.perf_event_paranoid=" needed "`"

static const char *pmci_explain_refusal(const struct pmci_event *event)
{
    static const char *const advice[][2] = {
        {NULL, PMCI_PARANOID_ADVICE("2", "1")},
        {PMCI_PARANOID_ADVICE("3", "2"), PMCI_PARANOID_ADVICE("3", "1")},
        {PMCI_PARANOID_ADVICE("4", "2"), PMCI_PARANOID_ADVICE("4", "1")},
        {PMCI_PARANOID_ADVICE("above 4", "2"), PMCI_PARANOID_ADVICE("above 4", "1")},
    };
    int level = pmci_sys_paranoid_level();
    int kernel_side = !(event->flags & PMCI_ATTR_EXCLUDE_KERNEL);

    if (level == PMCI_PARANOID_UNKNOWN)
        return "permission was denied (EACCES), and kernel.perf_event_paranoid cannot be read "
               "here; on the host, set it to 2 or less";
    if (level >= 2 && advice[pmci_min((uint64_t)level - 2, 3)][kernel_side])
        return advice[pmci_min((uint64_t)level - 2, 3)][kernel_side];
    return "permission was denied (EACCES) although kernel.perf_event_paranoid allows this event; "
           "allow perf_event in the SELinux or AppArmor policy";
}

/* 0 if `cycles` or `instructions` opens. */
static int pmci_try_pmu(void)
{
    return pmci_try_generic(0) == 0 ? 0 : pmci_try_generic(1);
}

#define PMCI_WHY_NOT_SIMULATED                                                                     \
    "the simulator counts only user code, and has no cycles, time, software events or raw codes; " \
    "it has instructions, estimated-cycles, branch-misses, loads, stores, l1d-misses, "            \
    "l1i-misses, "                                                                                 \
    "l2-misses, llc-misses, dtlb-misses, and more in `pmc list`"
#define PMCI_WHY_NO_ALLOCATOR "the program has no malloc() that can be found; do not strip it"
#define PMCI_WHY_NO_PMU                                                                \
    "this machine has no usable hardware counters (no PMU), as is usual in a virtual " \
    "machine; turn on the hypervisor's virtual PMU"
#define PMCI_WHY_NO_CODE                                                                         \
    "pmc knows no code for this on this CPU, and does not guess; give the vendor's name or raw " \
    "code"

#define PMCI_OR_SIMULATOR ", or use `pmc run --pmu sim`"

/* The reason, and the simulator as a cure if it runs here and has the event. */
#define PMCI_OR_SIMULATE(event, why)                                                          \
    (strcmp(PMCI_ARCH_NAME, "x86_64") == 0 && pmci_event_simulated_as(event) != PMCI_SIM_NONE \
         ? why PMCI_OR_SIMULATOR                                                              \
         : (why))

static const char *pmci_explain_open(const struct pmci_event *event, int error, int joins_group);

static const char *pmci_explain_rejection(const struct pmci_event *event, int joins_group)
{
    unsigned kind = pmci_first_kind(event->kinds);
    int pmu_error;

    if (pmci_sys_is_simulated())
        return pmci_event_simulated_as(event) == PMCI_SIM_NONE ? PMCI_WHY_NOT_SIMULATED
                                                               : PMCI_WHY_NO_ALLOCATOR;
    if (pmci_role_is_only_simulated(event->role))
        return "only the simulator has this event; use `pmc run --pmu sim`";
    if (event->source != PMCI_HARDWARE)
        return "this kernel does not have this software event; leave it out, or use a newer kernel";
    if (joins_group && pmci_event_try(event, kind) == 0)
        return "the CPU has no counter left for this event beside the others of its {group}; make "
               "the group smaller, or let pmc split it with :W";
    if (event->traits & PMCI_OFF_CORE)
        return "this PMU refuses the event: it may count only whole CPUs, as uncore and power PMUs "
               "do, or take no modifier; try `perf stat -a`";
    pmu_error = pmci_try_pmu();
    if (pmu_error == -ENOENT || pmu_error == -EINVAL || pmu_error == -EOPNOTSUPP)
        return PMCI_OR_SIMULATE(event, PMCI_WHY_NO_PMU);
    if (pmu_error)
        return pmci_explain_open(event, pmu_error, 0);
    if (event->codes[kind].type == PMCI_TYPE_NONE)
        return PMCI_OR_SIMULATE(event, PMCI_WHY_NO_CODE);
    return "this CPU does not have this event, or not with these modifiers; `pmc list` shows those "
           "that it has";
}

static PMCI_COLD const char *pmci_explain_open(const struct pmci_event *event, int error,
                                               int joins_group)
{
    switch (-error) {
    case EACCES:
        return pmci_explain_refusal(event);
    case EPERM:
        return "a system call policy forbids perf_event_open (EPERM), as containers do by default; "
               "start the container with --cap-add PERFMON, or allow the call in its seccomp "
               "profile";
    case ENOSYS:
        return "perf_event_open does not exist here (ENOSYS); allow it in the sandbox's system "
               "call policy, or use a kernel built with CONFIG_PERF_EVENTS";
    case ENODEV:
        return "perf events are not provided here (ENODEV), as under gVisor; run outside the "
               "sandbox";
    case EMFILE:
        return "the process is out of file descriptors (EMFILE), and each event needs one in each "
               "thread; raise the limit with `ulimit -n`";
    case ENFILE:
        return "the system is out of file descriptors (ENFILE); raise the sysctl fs.file-max";
    case ENOMEM:
        return "the kernel is out of memory (ENOMEM); free some, or raise the memory limit";
    case EBUSY:
        return "another program has the PMU to itself (EBUSY); stop that profiler";
    case ENXIO:
        return "the hypervisor hides a register that this event needs (ENXIO), as is usual for "
               "Intel's off-core events such as LLC-load-misses; use llc-misses or llc-accesses, "
               "which need none, or run on bare metal";
    case EPROTO:
        return "this program's pmc.h and the simulator speak different versions of their protocol; "
               "rebuild the program with the pmc.h that came with the `pmc` command";
    case ENOENT:
    case EINVAL:
    case EOPNOTSUPP:
        return pmci_explain_rejection(event, joins_group);
    default:
        return "perf_event_open failed in an unusual way; `strace -e perf_event_open` shows how";
    }
}

enum {
    PMCI_SUBJECT_SIZE = 256
};

/* Whether it is the other reason, with the simulator as a further cure. */
static PMCI_NOINLINE int pmci_adds_simulator(const char *reason, const char *other)
{
    const char *rest = reason && other && reason != other ? pmci_after_name(reason, other) : NULL;

    return rest && strcmp(rest, PMCI_OR_SIMULATOR) == 0;
}

/* So that events which fail for one reason get one notice. Names the event `first` and the later
 * ones with its reason, and takes them off `reasons`. Returns that reason, with every cure. */
static const char *pmci_name_events_alike(const struct pmci_event *events, unsigned count,
                                          const char **reasons, unsigned first,
                                          char subject[PMCI_SUBJECT_SIZE])
{
    const char *reason = reasons[first];

    subject[0] = '\0';
    for (unsigned i = first; i < count; i++) {
        if (pmci_adds_simulator(reasons[i], reason))
            reason = reasons[i];
        if (reasons[i] == reason || pmci_adds_simulator(reason, reasons[i])) {
            pmci_append(subject, PMCI_SUBJECT_SIZE, i == first ? "cannot count " : ", ");
            pmci_append(subject, PMCI_SUBJECT_SIZE, events[i].name);
            reasons[i] = NULL;
        }
    }
    return reason;
}

#endif
