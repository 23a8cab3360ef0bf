/* Puts the records of all CPUs into the order of time, and acts on each. */
#include "internal.h"

struct task {
    uint32_t process, thread;
};

/* These follow from sample_type, as attrs.c sets it. Other records end with a trailer. */
struct sample_record {
    struct perf_event_header header;
    uint64_t id, address;
    struct task task;
    uint64_t time;
    uint64_t rest[]; /* the period, if it is not fixed; then what unwind() takes */
};

struct trailer {
    struct task task;
    uint64_t time, id;
};

struct mapping_record {
    struct perf_event_header header;
    struct task task;
    uint64_t start, size, offset;
    char path[];
};

struct task_record {
    struct perf_event_header header;
    uint32_t process, parent, thread, parent_thread;
};

struct lost_record {
    struct perf_event_header header;
    uint64_t id, count;
};

struct queued {
    uint64_t time;
    size_t rank; /* in the queue, which keeps one ring's order where times are equal */
    struct perf_event_header *record;
};

static const struct trailer *trailer_of(const struct perf_event_header *record)
{
    return (const struct trailer *)(const void *)((const char *)record + record->size) - 1;
}

void records_take(const struct perf_event_header *record, void *context)
{
    struct records *records = context;
    struct queued queued = {.rank = records->queued};

    if (record->type == PERF_RECORD_LOST)
        records->results->lost_samples += ((const struct lost_record *)record)->count;
    records->results->throttlings += record->type == PERF_RECORD_THROTTLE;
    if (record->type == PERF_RECORD_SAMPLE)
        queued.time = ((const struct sample_record *)record)->time;
    else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_FORK ||
             record->type == PERF_RECORD_EXIT ||
             (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC))
        queued.time = trailer_of(record)->time;
    else
        return;
    queued.record = memcpy(checked(malloc(record->size)), record, record->size);
    *APPEND(records->queue, records->queued) = queued;
}

static int by_id(const void *id, const void *source)
{
    return ORDER(*(const uint64_t *)id, ((const struct source *)source)->id);
}

/* Where they serve only to find the program's own line. */
static void keep_nearest(struct callers *callers)
{
    const unsigned most = 8;

    callers->count = callers->count < most ? callers->count : most;
    callers->is_cut = false;
}

static void take_sample(const struct records *records, const struct sample_record *record)
{
    static struct callers callers;
    const struct source *source =
        bsearch(&record->id, records->sources, records->source_count, sizeof *source, by_id);
    bool is_in_kernel =
        (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    pid_t process = (pid_t)record->task.process;
    struct sample sample = {0};
    bool has_callers;
    bool is_mapped;

    if (!source)
        return;
    sample.region = trails_region_at((pid_t)record->task.thread, record->time);
    sample.event = source->event;
    sample.weight = source->attr.freq ? record->rest[0] : source->attr.sample_period;
    if (sample.region && !is_in_kernel)
        sample.spot = spot_at(process, record->address, &is_mapped);
    else if (sample.region)
        sample.spot.offset = record->address;
    has_callers = sample.region && source->attr.sample_stack_user;
    if (has_callers)
        unwind(process, &record->rest[source->attr.freq], is_in_kernel, &callers);
    if (!records->results->has_callers)
        keep_nearest(&callers);
    tally_add(sample, has_callers ? &callers : NULL);
    records->results->sampling[source->event].samples++;
}

static void act_on(const struct records *records, struct queued queued)
{
    const struct mapping_record *mapping = (const void *)queued.record;
    const struct task_record *task = (const void *)queued.record;

    switch (queued.record->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(records, (const void *)queued.record);
        break;
    case PERF_RECORD_MMAP:
        space_map((pid_t)mapping->task.process, mapping->start, mapping->size, mapping->offset,
                  mapping->path);
        break;
    case PERF_RECORD_FORK:
        space_fork((pid_t)task->parent, (pid_t)task->process);
        if (task->process != task->parent)
            trails_fork((pid_t)task->parent_thread, (pid_t)task->thread, queued.time);
        break;
    case PERF_RECORD_EXIT:
        trails_end_thread((pid_t)task->thread, queued.time);
        space_exit((pid_t)task->process);
        break;
    default: /* an exec, after which the thread's id is that of its process */
        trails_end_thread((pid_t)task->process, queued.time);
        space_exec((pid_t)task->process);
    }
}

static int by_time(const void *first, const void *second)
{
    const struct queued *a = first;
    const struct queued *b = second;

    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->rank, b->rank);
}

void records_settle(struct records *records, uint64_t horizon)
{
    size_t kept = 0;

    if (records->queued > 1)
        qsort(records->queue, records->queued, sizeof *records->queue, by_time);
    for (size_t i = 0; i < records->queued; i++) {
        if (records->queue[i].time > horizon) {
            records->queue[kept] = records->queue[i];
            records->queue[kept].rank = kept;
            kept++;
            continue;
        }
        act_on(records, records->queue[i]);
        free(records->queue[i].record);
    }
    records->queued = kept;
}
