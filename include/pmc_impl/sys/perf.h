/* The perf_event calls, and what /proc and /sys say about the PMU. Under the simulator, a
 * descriptor is one of its handles. */
#ifndef PMCI_SYS_PERF_H
#define PMCI_SYS_PERF_H

#include "simulator.h"

/* The second version of struct perf_event_attr. Every later kernel accepts it. */
struct pmci_attr {
    uint32_t type, size;
    uint64_t config, sample_period, sample_type, read_format, flags;
    uint32_t wakeup_events, bp_type;
    uint64_t config1, config2;
};

PMCI_STATIC_ASSERT(sizeof(struct pmci_attr) == 72, "it is PERF_ATTR_SIZE_VER1");

#define PMCI_ATTR_DISABLED PMCI_FLAG_BIT(0)
#define PMCI_ATTR_PINNED PMCI_FLAG_BIT(2)
#define PMCI_ATTR_EXCLUSIVE PMCI_FLAG_BIT(3)
#define PMCI_ATTR_EXCLUDE_USER PMCI_FLAG_BIT(4)
#define PMCI_ATTR_EXCLUDE_KERNEL PMCI_FLAG_BIT(5)
#define PMCI_ATTR_EXCLUDE_HYPERVISOR PMCI_FLAG_BIT(6)
#define PMCI_ATTR_EXCLUDE_IDLE PMCI_FLAG_BIT(7)
#define PMCI_ATTR_PRECISION(level) PMCI_FLAG_FIELD(15, 2, level)
#define PMCI_ATTR_EXCLUDE_HOST PMCI_FLAG_BIT(19)
#define PMCI_ATTR_EXCLUDE_GUEST PMCI_FLAG_BIT(20)

enum {
    PMCI_TYPE_HARDWARE = 0,
    PMCI_TYPE_SOFTWARE = 1,
    PMCI_TYPE_CACHE = 3,
    PMCI_TYPE_RAW = 4,
    PMCI_TYPE_NONE = 0x7fffffff, /* not the kernel's: no code is known for this CPU */
    PMCI_READ_GROUP_WITH_TIMES = 1 | 2 | 8,
    PMCI_OPEN_CLOEXEC = 8
};

/* What read() gives under PMCI_READ_GROUP_WITH_TIMES. */
struct pmci_group_data {
    uint64_t size, enabled, running;
    uint64_t values[PMC_MAX_EVENTS];
};

/* `attr` states its own size. `cpu` is -1 for any, and `leader` is -1 to start a group. */
static int pmci_sys_perf_open_for(void *attr, long process, long cpu, long leader)
{
    return (int)PMCI_SYSCALL(SYS_perf_event_open, attr, process, cpu, leader,
                             (long)PMCI_OPEN_CLOEXEC);
}

/* For the calling thread, on any CPU. */
static int pmci_sys_perf_open(struct pmci_attr *attr, int leader)
{
    attr->size = sizeof *attr;
    return pmci_sys_keep_off_streams(pmci_sys_perf_open_for(attr, 0, -1, leader));
}

static int pmci_sys_perf_switch(int leader, int on)
{
    if (pmci_sys_is_simulated())
        return (int)pmci_sys_simulate(PMCI_SIM_SWITCH, leader, (uintptr_t)on, 0);
    return (int)PMCI_SYSCALL(SYS_ioctl, (long)leader, (long)(on ? _IO('$', 0) : _IO('$', 1)), 0L);
}

static long pmci_sys_perf_read(int leader, struct pmci_group_data *data, size_t size)
{
    if (pmci_sys_is_simulated())
        return pmci_sys_simulate(PMCI_SIM_READ, leader, (uintptr_t)data, size);
    return pmci_sys_read(leader, data, size);
}

static void pmci_sys_perf_close(int descriptor)
{
    if (pmci_sys_is_simulated())
        pmci_sys_simulate(PMCI_SIM_CLOSE, descriptor, 0, 0);
    else
        pmci_sys_close(descriptor);
}

PMCI_INLINE uint64_t pmci_sys_kernel_id(int descriptor)
{
    uint64_t id = 0;

    pmci_libc_syscall(SYS_ioctl, (long)descriptor, (long)_IOR('$', 7, uint64_t *), &id);
    return id;
}

/* The event's unique number; 0 if the descriptor is no event, or the simulator's. */
static uint64_t pmci_sys_perf_id(int descriptor)
{
    return pmci_sys_is_simulated() ? 0 : pmci_sys_kernel_id(descriptor);
}

/* Reads only if the descriptor still has that `id`. An event that has one is not simulated, which
 * saves asking. */
PMCI_INLINE long pmci_sys_perf_read_checked(int leader, uint64_t id, struct pmci_group_data *data,
                                            size_t size)
{
    if (PMCI_UNLIKELY(id == 0))
        return pmci_sys_perf_read(pmci_sys_perf_id(leader) == 0 ? leader : -1, data, size);
    return pmci_sys_read(pmci_sys_kernel_id(leader) == id ? leader : -1, data, size);
}

/* NULL if it is refused, and under other Valgrind tools: there the page would look fine, and the
 * instruction would be illegal. */
static const volatile struct pmci_page *pmci_sys_perf_map(int descriptor)
{
    void *page = MAP_FAILED;

    if (pmci_sys_is_simulated())
        page = (void *)pmci_sys_simulate(PMCI_SIM_MAP, descriptor, 0, 0);
    else if (!pmci_sys_under_valgrind())
        page = mmap(NULL, pmci_sys_page_size(), PROT_READ, MAP_SHARED, descriptor, 0);
    return page == MAP_FAILED ? NULL : (const volatile struct pmci_page *)page;
}

/* If someone may yet read the page, a page of zeros is left in its place. */
static void pmci_sys_perf_unmap(const volatile struct pmci_page *page, int may_be_read)
{
    if (pmci_sys_is_simulated())
        return;
    if (may_be_read)
        (void)mmap((void *)(uintptr_t)page, pmci_sys_page_size(), PROT_READ,
                   MAP_PRIVATE | MAP_FIXED | PMCI_ARCH_MAP_ANONYMOUS, -1, 0);
    else
        pmci_sys_unmap(page, pmci_sys_page_size());
}

#define PMCI_PARANOID_UNKNOWN (-99)

static int pmci_sys_paranoid_level(void)
{
    char text[16];

    if (pmci_sys_read_text("/proc/sys/kernel/perf_event_paranoid", text, sizeof text) < 0)
        return PMCI_PARANOID_UNKNOWN;
    return (int)strtol(text, NULL, 10);
}

static int pmci_sys_clocksource_is_ticks(void)
{
    char name[32];

    pmci_sys_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", name,
                       sizeof name);
    return strcmp(name, PMCI_ARCH_CLOCKSOURCE) == 0;
}

/* Asks a yes-or-no question about the machine once. `answer` starts at 0. */
static int pmci_sys_remember(int *answer, int (*ask)(void))
{
    int known = PMCI_RECEIVE(*answer);

    if (!known) {
        known = ask() ? 1 : -1;
        PMCI_PUBLISH(*answer, known);
    }
    return known > 0;
}

/* Whether the kernel trusts the CPU's ticks enough to keep its own time by them. */
static int pmci_sys_ticks_are_steady(void)
{
    static int answer;

    return pmci_sys_remember(&answer, pmci_sys_clocksource_is_ticks);
}

#endif
