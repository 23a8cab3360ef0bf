/* Uses counters beside a region's, and prints a number that `pmc run` must not change. */
#include "../support/internals.h"

enum {
    MOST_SETS = 16,
    TURNS = 5000000 /* longer than a turn on the PMU */
};

static struct pmc_counters sets[MOST_SETS];
static struct pmc_reading starts[MOST_SETS];

static struct pmc_count since_start(int set)
{
    struct pmc_reading now;
    struct pmc_delta delta = {0};

    pmc_counters_read(&sets[set], &now);
    pmc_counters_delta(&sets[set], &starts[set], &now, &delta);
    return delta.counts[0];
}

static void start(int set, unsigned flags)
{
    if (pmc_counters_open(&sets[set], "instructions", flags) < 0)
        exit(EXIT_FAILURE);
    pmc_counters_read(&sets[set], &starts[set]);
}

/* How many sets can be started, one after the other, while all stay exact from their start. */
static uint64_t fill(unsigned flags)
{
    for (int set = 0; flags && set < MOST_SETS; set++)
        start(set, flags);
    for (int count = 0; count < MOST_SETS; count++) {
        if (flags)
            pmc_counters_enable(&sets[count]);
        else
            start(count, 0);
        pmci_arch_spin(TURNS);
        for (int set = 0; set <= count; set++) {
            if (since_start(set).status != PMC_EXACT)
                return (uint64_t)count;
        }
    }
    return MOST_SETS;
}

/* In thousands of instructions, which an interrupt does not change. */
static uint64_t toggle(void)
{
    start(0, PMC_OPEN_DISABLED);
    for (int i = 0; i < 100; i++) {
        pmc_counters_enable(&sets[0]);
        pmc_counters_disable(&sets[0]);
    }
    return since_start(0).value / 1000;
}

static void count_call(struct pmc_overflow *overflow, void *context)
{
    (void)context;
    ++*(uint64_t *)overflow->data;
}

static uint64_t overflow_in_region(void)
{
    static uint64_t calls;
    static struct pmc_overflow overflow = {
        .event = "instructions", .period = 900000, .function = count_call, .data = &calls};

    PMC_BEGIN("all");
    pmc_overflow_start(&overflow);
    pmci_arch_spin(2UL * TURNS);
    pmc_overflow_stop(&overflow);
    PMC_END("all");
    return calls;
}

int main(int argc, char **argv)
{
    const char *use = argc > 1 ? argv[1] : "";
    uint64_t number = strcmp(use, "open") == 0     ? fill(0)
                      : strcmp(use, "enable") == 0 ? fill(PMC_OPEN_DISABLED)
                      : strcmp(use, "toggle") == 0 ? toggle()
                                                   : overflow_in_region();

    printf("%llu\n", (unsigned long long)number);
    return EXIT_SUCCESS;
}
