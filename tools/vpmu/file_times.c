/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * The times of files, under the clock that repeats. A file that was written during the gate must
 * look new, so it is shown within the second before that clock's start, in its true order. Older
 * files keep their times, which caches and build tools have recorded. */
#include "system.h"

enum {
    SQUEEZE = 10000 /* so that a gate of hours fits into that second */
};

#define DAY (86400 * SECOND)

Long gate_start;

/* Both kinds of time stamp start with these. */
static void show_time(void *stamp)
{
    struct {
        Long seconds;
        UInt nanoseconds;
    } __attribute__((packed, may_alias)) *time = stamp;
    Long since;

    if (time->seconds < gate_start / SECOND || time->seconds > real_time(CLOCK_REAL) / SECOND)
        return;
    since = time->seconds * SECOND + time->nanoseconds - gate_start;
    if (since < 0)
        return;
    time->seconds = clock_origin(CLOCK_REAL) / SECOND - 1;
    time->nanoseconds = (UInt)VG_MIN(since / SQUEEZE, SECOND - 1);
}

void file_times_after(const struct call *call)
{
    Bool is_plain =
        call->number == __NR_stat || call->number == __NR_lstat || call->number == __NR_fstat;
    struct vki_stat *status = (struct vki_stat *)call->arguments[is_plain ? 1 : 2];
    struct vki_statx *extended = (struct vki_statx *)call->arguments[4];

    if (is_plain || call->number == __NR_newfstatat) {
        show_time(&status->st_atime);
        show_time(&status->st_mtime);
        show_time(&status->st_ctime);
    } else if (call->number == __NR_statx) {
        show_time(&extended->stx_atime);
        show_time(&extended->stx_btime);
        show_time(&extended->stx_ctime);
        show_time(&extended->stx_mtime);
    }
}

/* A time that was taken from that clock must not outlast the gate in a file. */
void file_times_before(struct call *call)
{
    const struct vki_timespec *times =
        call->number == __NR_utimensat ? readable(call->arguments[2], sizeof call->times) : NULL;
    Long now = clock_origin(CLOCK_REAL) + clock_peek();

    for (UInt i = 0; times && i < LENGTH(call->times); i++) {
        Bool is_near = times[i].tv_nsec < SECOND && times[i].tv_sec > (now - 365 * DAY) / SECOND &&
                       times[i].tv_sec < (now + 365 * DAY) / SECOND;

        call->times[i] = is_near ? timespec_of(times[i].tv_sec * SECOND + times[i].tv_nsec - now +
                                               real_time(CLOCK_REAL))
                                 : times[i];
    }
    if (times)
        call_swap(call, 2, (UWord)call->times);
}
