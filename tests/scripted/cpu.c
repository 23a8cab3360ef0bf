#define _GNU_SOURCE
#include "cpu.h"

#include <signal.h>
#include <sys/prctl.h>
#include <ucontext.h>

enum {
    TRAP_FLAG = 0x100,
    COUNTERS = 8,
    TICKS_OF_A_READ = 50
};

volatile struct cpu cpu;
static volatile bool stepping;
static uint64_t arming_distance = 1000000;
static volatile uint64_t ticks; /* one a nanosecond; 0 unless time is scripted */

int __real_clock_gettime(clockid_t clock, struct timespec *now);

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    uint64_t ns = ticks;

    if (ns == 0)
        return __real_clock_gettime(clock, now);
    *now = (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    return 0;
}

void cpu_script_time(bool on)
{
    ticks = on;
    cr_assert_eq(prctl(PR_SET_TSC, on ? PR_TSC_SIGSEGV : PR_TSC_ENABLE), 0);
}

static uint64_t counter_mask(void)
{
    return cpu.width >= 64 ? UINT64_MAX : (UINT64_C(1) << cpu.width) - 1;
}

/* As the kernel does, sets the counter to minus the distance, and the offset to make up for it. */
static void publish(struct fake_event *event)
{
    struct perf_event_mmap_page *page = event->page;

    page->lock += 2;
    page->index = fake_runs(event) && !cpu.hides_index
                      ? (cpu.first_counter + event->position) % COUNTERS + 1
                      : 0;
    page->offset = (int64_t)(event->count + (page->index ? arming_distance : 0));
    page->pmc_width = (uint16_t)cpu.width;
    page->cap_bit0_is_deprecated = 1;
    page->cap_user_rdpmc = !cpu.denies_access;
    page->time_enabled = event->time_enabled;
    page->time_running = event->time_running;
}

void cpu_arm_at(uint64_t distance)
{
    arming_distance = distance;
    for (int i = 0; i < fake.end; i++) {
        struct fake_event *event = &fake.events[i];

        /* The kernel leaves the pages of the other kind of core as they are. */
        if (event->open && event->page && (event->page->index || fake_runs(event)))
            publish(event);
    }
}

void cpu_migrate(void)
{
    fake.core = fake.core == P_CORE ? E_CORE : P_CORE;
    cpu_arm_at(arming_distance + 54321);
}

void cpu_reschedule(void)
{
    cpu.first_counter += 3;
    cpu_arm_at(arming_distance + 12345);
}

void cpu_rearm_last(void)
{
    unsigned last = 0;

    while (fake_event_at(last + 1))
        last++;
    arming_distance += 777;
    publish(fake_event_at(last));
}

/* The bits above the width are junk, and so is a counter that no event is on. */
static uint64_t read_counter(uint64_t selector)
{
    const uint64_t junk = UINT64_C(0x5a5a5a5a5a5a5a5a);

    cpu.rdpmcs++;
    cpu.faults += fake.core == E_CORE && selector >= 6;
    for (int i = 0; i < fake.end; i++) {
        const struct fake_event *event = &fake.events[i];

        if (event->open && event->page && event->page->cap_user_rdpmc &&
            event->page->index == selector + 1)
            return ((event->count - (uint64_t)event->page->offset) & counter_mask()) |
                   (junk & ~counter_mask());
    }
    cpu.forbidden_rdpmcs++;
    return junk;
}

static void finish_instruction(const greg_t *registers)
{
    if (cpu.watch)
        cpu.watch((const void *)registers[REG_RIP]);
    for (int i = 0; i < fake.end; i++)
        fake.events[i].count += fake_runs(&fake.events[i]);
    ticks += ticks != 0;
    if (++cpu.steps == cpu.event_step)
        cpu.event();
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    bool is_counter = memcmp((const void *)registers[REG_RIP], "\x0f\x33", 2) == 0;
    uint64_t value;

    (void)info;
    if (!is_counter && memcmp((const void *)registers[REG_RIP], "\x0f\x31", 2) != 0) {
        signal(number, SIG_DFL);
        return;
    }
    value = is_counter ? read_counter((uint32_t)registers[REG_RCX]) : (ticks += TICKS_OF_A_READ);
    registers[REG_RAX] = (greg_t)(value & UINT32_MAX);
    registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += 2;
    if (registers[REG_EFL] & TRAP_FLAG || (is_counter && cpu.counts_reads))
        finish_instruction(registers);
}

static void on_step(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    greg_t *flags = &registers[REG_EFL];

    (void)number;
    (void)info;
    if (stepping && *flags & TRAP_FLAG)
        finish_instruction(registers);
    *flags = stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

void cpu_start_stepping(void)
{
    stepping = true;
    __asm__ __volatile__("int3" ::: "memory");
}

void cpu_stop_stepping(void)
{
    stepping = false;
}

void cpu_set_up(void)
{
    struct sigaction fault = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    struct sigaction step = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};

    sigaction(SIGSEGV, &fault, NULL);
    sigaction(SIGTRAP, &step, NULL);
    __asm__ __volatile__("rdpmc" : : "c"(0) : "eax", "edx", "memory");
    if (cpu.rdpmcs == 0)
        cr_skip_test("rdpmc is always allowed here, so it cannot be scripted");
    cpu.rdpmcs = cpu.forbidden_rdpmcs = 0;
    cpu.width = 48;
    enter_scratch_folder();
    fake_pmu("software", PERF_TYPE_SOFTWARE, NULL);
    fake.active = true;
    fake.pages = UINT32_MAX;
    fake.on_change = publish;
}
