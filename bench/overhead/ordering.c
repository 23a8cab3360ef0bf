/* The fences, counter reads and read() calls of a pair on each path. A hypervisor may trap every
 * read of a counter, so their number can matter more than that of instructions.
 *
 * The implementation is compiled here, with a count added to each of those steps. */
#include <pmc_arch/arch.h>

static struct steps {
    unsigned fences, counters, calls;
} counted_steps;

#define pmci_arch_fence() (counted_steps.fences++, pmci_arch_fence())
#define pmci_arch_read_counter(selector) \
    (counted_steps.counters++, pmci_arch_read_counter(selector))
#define pmci_arch_read_first_counter(selector, is_sole) \
    (counted_steps.fences++, counted_steps.counters++,  \
     pmci_arch_read_first_counter(selector, is_sole))

#define PMC_IMPLEMENTATION
#include <pmc.h>

#include <limits.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TRIES = 41, /* the least is shown, as an interrupt or a new extreme adds a slow path */
    ARGUMENTS = 6
};

long __real_syscall(long number, ...);
long __wrap_syscall(long number, ...);

long __wrap_syscall(long number, ...)
{
    long words[ARGUMENTS];
    va_list arguments;

    va_start(arguments, number);
    for (int i = 0; i < ARGUMENTS; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    counted_steps.calls += number == SYS_read;
    return __real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

static void pair(void)
{
    PMC_BEGIN("region");
    PMC_END("region");
}

static void named_pair(void)
{
    pmc_region_begin("region");
    pmc_region_end("region");
}

static void unselected_pair(void)
{
    PMC_BEGIN("other");
    PMC_END("other");
}

static void first_pair(void)
{
    static char name[] = "region!";

    name[sizeof name - 2]++;
    pmc_region_begin(name);
    pmc_region_end(name);
}

static void pair_with_a_switch(void)
{
    PMC_BEGIN("region-that-sleeps");
    usleep(1);
    PMC_END("region-that-sleeps");
}

static void pause_and_resume(void)
{
    pmc_pause();
    pmc_resume();
}

static unsigned sum_of(struct steps steps)
{
    return steps.fences + steps.counters + steps.calls;
}

static void print_least(const char *label, void (*run)(void))
{
    struct steps least = {UINT_MAX, 0, 0};

    for (int i = 0; i < TRIES; i++) {
        counted_steps = (struct steps){0, 0, 0};
        run();
        if (sum_of(counted_steps) < sum_of(least))
            least = counted_steps;
    }
    printf("  %-28s %8u %14u %8u\n", label, least.fences, least.counters, least.calls);
}

static void print_paths(const char *events)
{
    const struct pmc_config config = {.events = events, .regions = "region*", .quiet = 1};

    if (pmc_configure(&config) < 0 || pmc_thread_prepare() < 0) {
        printf("\n%s: not measured, as the events did not open\n", events);
        return;
    }
    printf("\n%s\n  %-28s %8s %14s %8s\n", events, "", "fences", "counter reads", "read()s");
    print_least("PMC_BEGIN + PMC_END", pair);
    print_least("  named at run time", named_pair);
    print_least("  not selected", unselected_pair);
    print_least("  with a task switch inside", pair_with_a_switch);
    print_least("  at its first use", first_pair);
    print_least("pmc_pause + pmc_resume", pause_and_resume);
}

/* Its arguments are lists of events. Each is set up in a process of its own. */
int main(int argc, char **argv)
{
    static const char *const usual[] = {"time", "instructions", "time,instructions,cycles"};
    int count = argc > 1 ? argc - 1 : (int)PMCI_LENGTH(usual);
    int status = 0;

    unsetenv("PMC_EVENTS");
    unsetenv("PMC_REGIONS");
    for (int i = 0; i < count && status == 0; i++) {
        if (fork() == 0) {
            print_paths(argc > 1 ? argv[i + 1] : usual[i]);
            _exit(fflush(stdout));
        }
        wait(&status);
    }
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
