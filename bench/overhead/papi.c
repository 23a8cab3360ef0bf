/* PAPI's low-level read, and its high-level regions. */
#include "overhead.h"

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int event_set = PAPI_NULL;

static const char *start_set(const struct workload *workload)
{
    int status = PAPI_library_init(PAPI_VER_CURRENT);

    if (status == PAPI_VER_CURRENT)
        status = PAPI_create_eventset(&event_set);
    for (int i = 0; i < workload->size && status == PAPI_OK; i++)
        status = PAPI_add_named_event(event_set, workload->events[i].papi_name);
    if (status == PAPI_OK)
        status = PAPI_start(event_set);
    return status == PAPI_OK ? NULL : PAPI_strerror(status);
}

static void read_set(int operations)
{
    long long values[MOST_EVENTS];

    for (int i = 0; i < operations; i++) {
        if (PAPI_read(event_set, values) != PAPI_OK)
            abort();
    }
}

static void repeat_pair(int operations)
{
    for (int i = 0; i < operations; i++) {
        if (PAPI_hl_region_begin("region") != PAPI_OK || PAPI_hl_region_end("region") != PAPI_OK)
            abort();
    }
}

/* The high-level calls would drop an event that fails, so another process first tries the list. */
static const char *name_events(const struct workload *workload)
{
    char list[256] = "";
    int status = -1;

    if (fork() == 0)
        _exit(start_set(workload) != NULL);
    wait(&status);
    if (status != 0)
        return "the events did not open";
    for (int i = 0; i < workload->size; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? "," : "",
                 workload->events[i].papi_name);
    setenv("PAPI_EVENTS", list, 1);
    status = PAPI_hl_region_begin("region");
    if (status == PAPI_OK)
        status = PAPI_hl_region_end("region");
    return status == PAPI_OK ? NULL : PAPI_strerror(status);
}

const struct contender papi_read_contender = {"PAPI_read", start_set, read_set};
const struct contender papi_region_contender = {"PAPI_hl_region_begin + _end", name_events,
                                                repeat_pair};
