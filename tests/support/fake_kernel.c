#define _GNU_SOURCE
#include "fake_kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

long __real_syscall(long number, ...);
void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);

struct fake_kernel fake;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static long fail(int error)
{
    errno = error;
    return -1;
}

static struct fake_event *event_of(long descriptor)
{
    bool is_event = descriptor >= 0 && descriptor < fake.end && fake.events[descriptor].open;

    return is_event ? &fake.events[descriptor] : NULL;
}

static void announce(struct fake_event *event)
{
    if (fake.on_change && event->page)
        fake.on_change(event);
}

static unsigned group_size(int leader)
{
    unsigned size = 0;

    for (int i = 0; i < fake.end; i++)
        size += fake.events[i].open && fake.events[i].leader == leader;
    return size;
}

static unsigned pmu_of(const struct perf_event_attr *attr)
{
    if (attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE)
        return attr->type;
    return attr->config >> 32 ? (unsigned)(attr->config >> 32) : P_CORE;
}

bool fake_runs(const struct fake_event *event)
{
    return event->open && event->enabled && !event->lacks_counter &&
           (!fake.core || pmu_of(&event->attr) == fake.core);
}

/* For the calling thread's enabled events. */
static void pass_time(uint64_t count, uint64_t ns, uint64_t missed)
{
    long thread = gettid();
    unsigned turns = fake.turns ? fake.turns : 1;

    for (int i = 0; i < fake.end; i++) {
        struct fake_event *event = &fake.events[i];

        if (!event->open || !event->enabled || event->thread != thread)
            continue;
        event->time_enabled += ns + missed;
        event->count += fake_runs(event) ? count / turns : 0;
        event->time_running += fake_runs(event) ? ns / turns : 0;
    }
}

static long open_event(const struct perf_event_attr *attr, int leader)
{
    static uint64_t last_id;
    bool is_generic = attr->type == PERF_TYPE_HARDWARE && attr->config < FAKE_CONFIGS;
    unsigned position = leader < 0 ? 0 : group_size(leader);
    struct fake_event *event;
    int descriptor;

    if (fake.open_error)
        return fail(fake.open_error);
    if (is_generic && fake.open_error_of[attr->config])
        return fail(fake.open_error_of[attr->config]);
    if (fake.refusal && fake.refusal(attr, leader < 0 ? NULL : &fake.events[leader].attr))
        return fail(fake.refusal(attr, leader < 0 ? NULL : &fake.events[leader].attr));
    if (leader >= 0 && fake.core && pmu_of(attr) != pmu_of(&fake.events[leader].attr))
        return fail(EINVAL);
    if (fake.counters && position >= fake.counters)
        return fail(EINVAL);
    descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    event = &fake.events[descriptor];
    *event = (struct fake_event){
        .open = true,
        .enabled = leader < 0 ? !attr->disabled : fake.events[leader].enabled,
        .thread = gettid(),
        .leader = leader < 0 ? descriptor : leader,
        .position = position,
        .id = ++last_id,
    };
    memcpy(&event->attr, attr, attr->size);
    fake.end = descriptor >= fake.end ? descriptor + 1 : fake.end;
    return descriptor;
}

/* The same number of instructions each time, as the scripted CPU counts them as pmc's. */
static long read_group(int leader, uint64_t *data)
{
    struct fake_event *first = &fake.events[leader];

    fake.reads++;
    if (fake.reads_nothing || (first->lacks_counter && first->attr.pinned && fake.pins_fail))
        return 0;
    if (fake.ns_per_call)
        pass_time(0, fake.ns_per_call, 0);
    first->time_enabled += fake.missed_per_read;
    data[0] = 0;
    data[1] = first->time_enabled;
    data[2] = first->time_running;
    for (int i = 0; i < fake.end; i++) {
        struct fake_event *event = &fake.events[i];

        if (event->open && event->leader == leader) {
            event->count +=
                fake.per_read * (!fake.dead_config | (event->attr.config != fake.dead_config));
            data[3 + event->position] = event->count;
            data[0]++;
        }
    }
    return (long)((3 + data[0]) * sizeof data[0]);
}

static long control(int descriptor, unsigned long request, uint64_t *result)
{
    if (request == PERF_EVENT_IOC_ID) {
        *result = fake.events[descriptor].id;
        return 0;
    }
    if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE)
        return fail(ENOTTY);
    for (int i = 0; i < fake.end; i++) {
        if (fake.events[i].open && fake.events[i].leader == descriptor) {
            fake.events[i].enabled = request == PERF_EVENT_IOC_ENABLE;
            if (request == PERF_EVENT_IOC_ENABLE)
                fake.events[i].lacks_counter =
                    fake.free_counters && group_size(descriptor) > fake.free_counters;
            announce(&fake.events[i]);
        }
    }
    pass_time(0, fake.ns_per_call, 0);
    return 0;
}

static bool intercept(long number, const long *arguments, long *result)
{
    const struct perf_event_attr *attr = (const struct perf_event_attr *)arguments[0];
    int descriptor = (int)arguments[0];

    if (number == SYS_perf_event_open && (attr->type != PERF_TYPE_SOFTWARE || fake.open_error)) {
        *result = open_event(attr, (int)arguments[3]);
    } else if (number == SYS_read && event_of(arguments[0])) {
        *result = read_group(descriptor, (uint64_t *)arguments[1]);
    } else if (number == SYS_ioctl && event_of(arguments[0])) {
        *result = control(descriptor, (unsigned long)arguments[1], (uint64_t *)arguments[2]);
    } else if (number == SYS_close && event_of(arguments[0])) {
        fake.events[descriptor].open = false;
        *result = close(descriptor);
    } else {
        return false;
    }
    return true;
}

/* Like libc's, this takes six arguments whether or not they were passed. */
__attribute__((no_sanitize("address"))) long __wrap_syscall(long number, ...)
{
    long arguments[6];
    char stand_in[4200];
    long result = 0;
    bool intercepted = false;
    va_list list;

    va_start(list, number);
    for (int i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    __atomic_add_fetch(&fake.calls, 1, __ATOMIC_RELAXED);
    if (fake.active) {
        pthread_mutex_lock(&lock);
        intercepted = intercept(number, arguments, &result);
        pthread_mutex_unlock(&lock);
    }
    if (number == SYS_openat && fake.root) {
        snprintf(stand_in, sizeof stand_in, "%s%s", fake.root, (const char *)arguments[1]);
        if (access(stand_in, F_OK) == 0)
            arguments[1] = (long)stand_in;
    }
    return intercepted ? result
                       : __real_syscall(number, arguments[0], arguments[1], arguments[2],
                                        arguments[3], arguments[4], arguments[5]);
}

static void *map_event(struct fake_event *event, size_t size)
{
    if (fake.pages == 0) {
        errno = EPERM;
        return MAP_FAILED;
    }
    fake.pages--;
    event->page =
        __real_mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    announce(event);
    return event->page;
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    void *page = NULL;

    if (file < 0 && fake.refuses_memory) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    if (fake.active) {
        pthread_mutex_lock(&lock);
        page = event_of(file) ? map_event(event_of(file), size) : NULL;
        pthread_mutex_unlock(&lock);
    }
    return page ? page : __real_mmap(address, size, protection, flags, file, offset);
}

static void advance(uint64_t amount, uint64_t missed)
{
    pthread_mutex_lock(&lock);
    pass_time(amount, amount, missed);
    pthread_mutex_unlock(&lock);
}

void fake_work(uint64_t amount)
{
    advance(amount, 0);
}

void fake_miss(uint64_t ns)
{
    advance(0, ns);
}

struct fake_event *fake_event_at(unsigned position)
{
    for (int i = 0; i < fake.end; i++) {
        if (fake.events[i].open && fake.events[i].position == position)
            return &fake.events[i];
    }
    return NULL;
}

void fake_file(const char *path, const char *text)
{
    char whole[256];
    FILE *file;

    fake.root = ".";
    snprintf(whole, sizeof whole, ".%s", path);
    for (char *slash = strchr(whole, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(whole, 0777);
        *slash = '/';
    }
    file = fopen(whole, "w");
    fputs(text, file);
    fclose(file);
}

void fake_pmu_file(const char *pmu, const char *file, const char *text)
{
    char path[200];

    snprintf(path, sizeof path, "/sys/bus/event_source/devices/%s/%s", pmu, file);
    fake_file(path, text);
}

void fake_pmu(const char *name, unsigned type, const char *cpus)
{
    char number[16];

    snprintf(number, sizeof number, "%u\n", type);
    fake_pmu_file(name, "type", number);
    fake_pmu_file(name, "format/event", "config:0-7,32-35\n");
    fake_pmu_file(name, "format/umask", "config:8-15\n");
    fake_pmu_file(name, "format/inv", "config:23\n");
    fake_pmu_file(name, "format/cmask", "config:24-31\n");
    fake_pmu_file(name, "format/offcore_rsp", "config1:0-63\n");
    fake_pmu_file(name, "format/ldlat", "config1:0-15\n");
    if (cpus)
        fake_pmu_file(name, "cpus", cpus);
}

void fake_cpu(unsigned vendor, unsigned family, unsigned model)
{
    char text[80];

    snprintf(text, sizeof text, "cpu:type:x86,ven%04Xfam%04Xmod%04X:feature:,0000,0001\n", vendor,
             family, model);
    fake_file("/sys/devices/system/cpu/modalias", text);
}

void fake_hybrid(unsigned model)
{
    fake_cpu(INTEL, 6, model);
    fake_pmu("cpu_atom", E_CORE, "8-15\n");
    fake_pmu("cpu_core", P_CORE, "0-7\n");
    fake.core = P_CORE;
}
