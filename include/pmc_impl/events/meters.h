/* The `pmc` command counts the whole process with events of its own, its meters. This asks it to
 * close those whose counters the process needs; see PMCI_METERS_PIPE. */
#ifndef PMCI_EVENTS_METERS_H
#define PMCI_EVENTS_METERS_H

#include "../sys/files.h"
#include "../sys/simulator.h"

enum {
    PMCI_METERS_TIMEOUT_S = 5 /* the command may have been stopped */
};

static struct {
    const char *folder; /* NULL unless there is a command to ask */
    unsigned next_step;
} pmci_meters;

/* From the value of PMCI_RUN_VARIABLE; NULL if that is unset, or of another version. */
static const char *pmci_command_folder(const char *value)
{
    return value ? pmci_after_name(value, PMCI_QUOTE(PMCI_PROTOCOL_VERSION) ":") : NULL;
}

static int pmci_meters_remain(void)
{
    return PMCI_RECEIVE(pmci_meters.folder) &&
           PMCI_RECEIVE(pmci_meters.next_step) < PMCI_METERS_STEPS;
}

/* Returns 0 if the command has no pipe for it. */
static PMCI_COLD int pmci_meters_take_step(const char *folder, unsigned step)
{
    const char digit[2] = {(char)('0' + step), '\0'};
    char path[PMCI_PATH_SIZE];
    int saved_errno = errno;
    int pipe;

    pmci_path_join(path, sizeof path, folder, PMCI_METERS_PIPE);
    pmci_append(path, sizeof path, digit);
    pipe = pmci_sys_open(path, O_WRONLY | O_NONBLOCK);
    if (pipe >= 0) {
        if (pmci_sys_write(pipe, digit, 1) == 0)
            pmci_sys_await_hang_up(pipe, PMCI_METERS_TIMEOUT_S);
        pmci_sys_close(pipe);
    }
    PMCI_PUBLISH(pmci_meters.next_step, step + 1);
    errno = saved_errno;
    return pipe != -ENOENT;
}

/* For before the process's first hardware event is enabled. */
static void pmci_meters_make_room(void)
{
    const char *folder = pmci_command_folder(pmci_sys_variable(PMCI_RUN_VARIABLE));

    if (folder && !pmci_sys_is_simulated() && !PMCI_RECEIVE(pmci_meters.folder) &&
        pmci_meters_take_step(folder, PMCI_LEAVE_ROOM))
        PMCI_PUBLISH(pmci_meters.folder, folder);
}

/* For when a group is kept off the PMU all the same. */
static void pmci_meters_make_more_room(void)
{
    if (pmci_meters_remain())
        pmci_meters_take_step(PMCI_RECEIVE(pmci_meters.folder),
                              PMCI_RECEIVE(pmci_meters.next_step));
}

#endif
