/* What the files of this folder share. */
#ifndef SAMPLING_INTERNAL_H
#define SAMPLING_INTERNAL_H

#include "sampling.h"

#include <linux/perf_event.h>
#include <pmc_impl/sys/protocol.h>
#include <sys/stat.h>

/* ---- attrs.c ---- */

/* Finds by trial the most precise attr that opens. Returns 0 or a negative errno. */
int sampling_attr(const struct sampling_plan *plan, const struct pmci_event *event, unsigned kind,
                  struct perf_event_attr *attr);

/* Of the event that owns a ring of that size, and of one that reports mappings, forks, execs and
 * exits. */
struct perf_event_attr ring_attr(size_t size);
struct perf_event_attr tracking_attr(void);

const char *mechanism_of(const struct pmci_event *event, const struct perf_event_attr *attr);

/* ---- spaces.c ---- */

/* A file of code as it was when it was mapped, or the generated code of one process. */
struct image {
    const char *path; /* NULL if it is generated */
    struct stat status;
    pid_t process;
    struct unwind_table *unwind_table;
};

struct spot {
    struct image *image; /* NULL in the kernel, where the offset is the address */
    uint64_t offset;
};

void space_fork(pid_t parent, pid_t child); /* the two are the same for a new thread */
void space_exec(pid_t process);
void space_exit(pid_t process); /* of one thread */
void space_map(pid_t process, uint64_t start, uint64_t size, uint64_t offset, const char *path);
void space_read(pid_t process); /* takes a running one's mappings and threads from /proc */
void spaces_clear(void);

/* An address that no mapping holds is taken for generated code. */
struct spot spot_at(pid_t process, uint64_t address, bool *is_mapped);
int spot_order(struct spot a, struct spot b);

/* Where its bytes can be read now; NULL if they are gone. */
const char *image_file(const struct image *image);
struct code code_at(struct spot spot, enum detail detail);

/* ---- unwind.c ---- */

enum {
    MOST_CALLERS = 128
};

struct callers {
    struct spot calls[MOST_CALLERS]; /* innermost first */
    unsigned count;
    bool is_cut; /* the outermost are missing */
};

/* For attr.sample_regs_user; 0 on an architecture that cannot be unwound. */
uint64_t unwinding_registers(void);

/* `words` are a sample's registers and stack. */
void unwind(pid_t process, const uint64_t *words, bool is_in_kernel, struct callers *out);

/* ---- trails.c ---- */

/* Makes the bell in the run's folder, and returns a descriptor to wait on. */
int trails_open(const char *folder, struct results *results);

/* Starts a round. Returns the time up to which all that the threads did can now be seen. */
uint64_t trails_start_round(void);

/* NULL inside pmc. In a round, times must not go back. */
struct region *trails_region_at(pid_t thread, uint64_t time);
void trails_fork(pid_t parent_thread, pid_t child, uint64_t time);
void trails_end_thread(pid_t thread, uint64_t time);
void trails_end_round(void);
void trails_close(void);

/* ---- tally.c ---- */

struct sample {
    struct region *region; /* NULL inside pmc */
    struct spot spot;
    unsigned event;
    uint64_t weight;
};

/* `callers` may be NULL. */
void tally_add(struct sample sample, const struct callers *callers);

/* Gives the regions their places, and forgets the samples. */
void tally_deliver(struct results *results, enum detail detail);

/* ---- records.c ---- */

/* One event on one CPU. */
struct source {
    int descriptor;
    uint64_t id;
    unsigned event; /* PMC_MAX_EVENTS if it only tracks */
    size_t target;  /* the command, a thread or a CPU */
    struct perf_event_attr attr;
};

struct records {
    struct results *results;
    struct source *sources; /* in the order of their ids */
    size_t source_count;
    struct queued *queue;
    size_t queued;
};

/* For ring_drain(); `context` is a struct records. */
void records_take(const struct perf_event_header *record, void *context);

/* Acts on those up to `horizon`, in the order of their times. */
void records_settle(struct records *records, uint64_t horizon);

#endif
