/* Ends a process that hangs in the simulator.
 *
 * Valgrind runs one thread at a time, under a lock, with all signals blocked. It gives up both for
 * the system calls that it knows can wait. If another call waits, no thread can run to end that
 * wait, and no signal arrives. A program cannot block the signal that Valgrind keeps for itself, so
 * a thread that sleeps with that blocked either holds the lock or wants it. */
#include "internal.h"

enum {
    PATIENCE = 10,             /* seconds, while other threads want the lock */
    PATIENCE_AFTER_SIGNAL = 2, /* once pmc has been asked to stop */
    VALGRINDS_SIGNAL = 64
};

struct suspect {
    pid_t process;
    uint64_t sleeps; /* of its stuck threads together; any progress changes it */
    unsigned stuck, seconds;
    long call; /* in which the holder of the lock sleeps, or -1 */
};

static const char *field(const char *status, const char *name)
{
    const char *start = strstr(status, name);

    return start ? start + strlen(name) : "";
}

/* Those that want the lock wait in futex(). */
static void note_call(struct suspect *suspect, pid_t thread)
{
    char path[64];
    char text[64];
    char *end;
    long number;

    snprintf(path, sizeof path, "/proc/%d/task/%d/syscall", suspect->process, thread);
    pmci_sys_read_text(path, text, sizeof text);
    number = strtol(text, &end, 10);
    if (end != text && number != SYS_futex)
        suspect->call = number;
}

/* No thread counts as stuck while another is awake. */
static struct suspect look_at(pid_t process)
{
    struct suspect suspect = {.process = process, .call = -1};
    char path[64];
    struct ids threads;

    snprintf(path, sizeof path, "/proc/%d/task", process);
    threads = ids_in(path);
    for (size_t i = 0; i < threads.count; i++) {
        char status[8192];

        snprintf(path, sizeof path, "/proc/%d/task/%d/status", process, threads.list[i]);
        pmci_sys_read_text(path, status, sizeof status);
        if (*field(status, "\nState:\t") == 'R') {
            suspect.stuck = 0;
            break;
        }
        if (*field(status, "\nState:\t") != 'S' ||
            !(strtoull(field(status, "\nSigBlk:"), NULL, 16) >> (VALGRINDS_SIGNAL - 1)))
            continue;
        suspect.stuck++;
        suspect.sleeps += strtoull(field(status, "\nvoluntary_ctxt_switches:"), NULL, 10);
        note_call(&suspect, threads.list[i]);
    }
    free(threads.list);
    return suspect;
}

static bool hangs(const struct suspect *suspect)
{
    return (suspect->stuck > 1 && suspect->seconds >= PATIENCE) ||
           (was_interrupted() && suspect->seconds >= PATIENCE_AFTER_SIGNAL);
}

static void end(const struct suspect *suspect, struct results *results)
{
    kill(suspect->process, SIGKILL);
    results_add_problem(
        results, PMCI_SIMULATOR_DIFFERS,
        text_of("a process hung in the simulator, and was killed: it waited in %s, during which "
                "Valgrind runs no other thread and delivers no signal; use --pmu hardware",
                suspect->call < 0 ? "the kernel" : text_of("system call %ld", suspect->call)),
        1);
}

void end_hangs(const struct folder *folder, struct suspects *known, struct results *results)
{
    struct ids family = running_family(folder);
    struct suspect *suspects = NULL;
    size_t count = 0;

    for (size_t i = 0; i < family.count; i++) {
        struct suspect suspect = look_at(family.list[i]);

        for (const struct suspect *old = known->list; old && old < known->list + known->count;
             old++) {
            if (old->process == suspect.process && old->sleeps == suspect.sleeps)
                suspect.seconds = old->seconds + 1;
        }
        if (suspect.stuck > 0 && hangs(&suspect))
            end(&suspect, results);
        else if (suspect.stuck > 0)
            *APPEND(suspects, count) = suspect;
    }
    free(family.list);
    free(known->list);
    *known = (struct suspects){suspects, count};
}
