/* libperf's read through the mapped page, one event at a time. */
#include "overhead.h"

#include <perf/core.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
#include <pmc_arch/arch.h>
#include <stdlib.h>

static struct perf_evsel *events[MOST_EVENTS];
static int size;

static const char *open_events(const struct workload *workload)
{
    struct perf_thread_map *self = perf_thread_map__new_dummy();

    libperf_init(NULL);
    perf_thread_map__set_pid(self, 0, 0);
    for (size = 0; size < workload->size; size++) {
        struct perf_event_attr attr = attr_of(&workload->events[size]);

        attr.read_format &= ~(uint64_t)PERF_FORMAT_GROUP;
        attr.config1 = PMCI_ARCH_CONFIG1;
        events[size] = perf_evsel__new(&attr);
        if (!events[size] || perf_evsel__open(events[size], NULL, self) < 0 ||
            perf_evsel__mmap(events[size], 0) < 0)
            return "the events did not open";
    }
    return NULL;
}

static void read_events(int operations)
{
    struct perf_counts_values values;

    for (int i = 0; i < operations; i++) {
        for (int event = 0; event < size; event++) {
            if (perf_evsel__read(events[event], 0, 0, &values) < 0)
                abort();
        }
    }
}

const struct contender libperf_contender = {"libperf perf_evsel__read", open_events, read_events};
