/* One read() of the whole group. */
#include "overhead.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int leader = -1;

static const char *open_group(const struct workload *workload)
{
    for (int i = 0; i < workload->size; i++) {
        struct perf_event_attr attr = attr_of(&workload->events[i]);
        int descriptor = open_event(&attr, leader);

        if (descriptor < 0)
            return strerror(errno);
        if (i == 0)
            leader = descriptor;
    }
    return NULL;
}

static void read_group(int operations)
{
    uint64_t data[3 + MOST_EVENTS];

    for (int i = 0; i < operations; i++) {
        if (read(leader, data, sizeof data) <= 0)
            abort();
    }
}

const struct contender syscall_contender = {"read()", open_group, read_group};
