/* pmc's own entries. */
#include "overhead.h"

#include <pmc.h>

static struct pmc_counters set;

static const char *open_set(const struct workload *workload)
{
    return pmc_counters_open(&set, workload->list, 0) < 0 ? pmc_counters_error(&set) : NULL;
}

static void read_set(int operations)
{
    struct pmc_reading reading;

    for (int i = 0; i < operations; i++) {
        pmc_counters_read(&set, &reading);
        PMC_KEEP(&reading);
    }
}

static const char *select_regions(const struct workload *workload, const char *globs)
{
    struct pmc_config config = {.events = workload->list, .regions = globs, .quiet = 1};

    if (pmc_configure(&config) < 0 || pmc_thread_prepare() < 0)
        return "the events did not open";
    return NULL;
}

static const char *select_all(const struct workload *workload)
{
    return select_regions(workload, NULL);
}

static const char *select_others(const struct workload *workload)
{
    return select_regions(workload, "other");
}

#define PAIR(name)   \
    PMC_BEGIN(name); \
    PMC_END(name)

static void repeat_pair(int operations)
{
    for (int i = 0; i < operations; i++) {
        PAIR("region");
    }
}

static void take_turns(int operations)
{
    for (int i = 0; i < operations; i += 8) {
        PAIR("north");
        PAIR("north-east");
        PAIR("east");
        PAIR("south-east");
        PAIR("south");
        PAIR("south-west");
        PAIR("west");
        PAIR("north-west");
    }
}

static void repeat_named_pair(int operations)
{
    for (int i = 0; i < operations; i++) {
        pmc_region_begin("region");
        pmc_region_end("region");
    }
}

/* The one outermost pair is small beside the rest. */
static void repeat_reentry(int operations)
{
    PMC_BEGIN("region");
    repeat_pair(operations - 1);
    PMC_END("region");
}

const struct contender pmc_read_contender = {"pmc_counters_read", open_set, read_set};
const struct contender pmc_pair_contender = {"PMC_BEGIN + PMC_END", select_all, repeat_pair};
const struct contender pmc_siblings_contender = {"  8 siblings in turn", select_all, take_turns};
const struct contender pmc_unselected_contender = {"  not selected", select_others, repeat_pair};
const struct contender pmc_named_contender = {"  named at run time", select_all, repeat_named_pair};
const struct contender pmc_recursive_contender = {"  in recursion", select_all, repeat_reentry};
