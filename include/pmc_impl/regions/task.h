/* Tasks: the frames that a task has open are taken off one thread, and later put on another.
 *
 * A saved frame holds what it has counted so far in place of where it started. Since x = now - x
 * turns either into the other, saving and restoring are the same arithmetic. */
#ifndef PMCI_REGIONS_TASK_H
#define PMCI_REGIONS_TASK_H

#include "begin_end_slow.h"

enum pmci_task_state {
    PMCI_TASK_NEW,
    PMCI_TASK_RUNNING,
    PMCI_TASK_SUSPENDED
};

/* Followed by a pmci_frame_column for each column, a pmci_times for each group, and the name. */
struct pmci_saved_frame {
    uint64_t hash, skew, enabled;
    uint32_t size; /* with all that follows */
    uint32_t failed;
    unsigned char columns, groups, is_recorded;
};

/* Those that have frames. */
static unsigned long pmci_suspended_tasks;

static char *pmci_task_storage(struct pmc_task *task)
{
    return (char *)(task->pmci.mapping ? task->pmci.mapping : (void *)task->pmci.storage);
}

/* Counts can only move between threads that have the same columns. */
static uint64_t pmci_columns_key(const struct pmc_counters *set)
{
    uint64_t key = set->group_count;

    for (unsigned i = 0; i < set->size; i++)
        key = key << 1 | (set->events[i].error == 0);
    return key;
}

static struct pmci_frame_column *pmci_saved_columns(struct pmci_saved_frame *saved)
{
    return (struct pmci_frame_column *)(saved + 1);
}

static struct pmci_times *pmci_saved_times(struct pmci_saved_frame *saved)
{
    return (struct pmci_times *)(pmci_saved_columns(saved) + saved->columns);
}

static char *pmci_saved_name(struct pmci_saved_frame *saved)
{
    return (char *)(pmci_saved_times(saved) + saved->groups);
}

static size_t pmci_saved_size(const struct pmci_thread *thread, const struct pmci_frame *frame)
{
    return sizeof(struct pmci_saved_frame) +
           thread->set.columns * sizeof(struct pmci_frame_column) +
           thread->set.group_count * sizeof(struct pmci_times) + (strlen(frame->node->name) | 7) +
           1;
}

static void pmci_frame_save(struct pmci_thread *thread, struct pmci_frame *frame,
                            struct pmci_saved_frame *saved)
{
    pmci_frame_mark(thread, frame);
    saved->hash = frame->node->hash;
    saved->skew = pmci_frozen_skew(thread, frame) - frame->skew;
    saved->enabled = thread->frozen.times[0].enabled - frame->enabled;
    saved->failed = frame->failed;
    saved->columns = (unsigned char)thread->set.columns;
    saved->groups = (unsigned char)thread->set.group_count;
    saved->is_recorded = frame->kind <= PMCI_FRAME_REENTRY;
    for (unsigned i = 0; i < saved->groups; i++)
        pmci_saved_times(saved)[i] =
            pmci_times_since(thread->frozen.times[i], pmci_frame_starts(thread, frame)[i]);
    memcpy(pmci_saved_name(saved), frame->node->name, strlen(frame->node->name) + 1);
}

/* To the regions around it, the top frame ends here. Its saved `self_sum` is what those inside
 * took. */
static void pmci_frame_take_off(struct pmci_thread *thread, struct pmci_saved_frame *saved)
{
    struct pmci_frame *frame = thread->top;

    for (unsigned i = 0; saved->is_recorded && i < saved->columns; i++) {
        const struct pmci_frame_column *column = &pmci_frame_columns(frame)[i];
        uint64_t value = pmci_frame_value(thread, frame, i);

        if (saved->failed >> i & 1)
            continue;
        pmci_saved_columns(saved)[i].start = value;
        pmci_saved_columns(saved)[i].self_sum =
            value - pmci_add_self(&thread->set.slots[i], column->self_sum, value);
    }
    if (frame->kind == PMCI_FRAME_OUTERMOST) /* its re-entries have a call that will end */
        PMCI_STORE(frame->node->run_length, (uint64_t)0);
    pmci_stack_pop(thread, 0);
}

/* Gives the top frame, which has just been opened, what it had counted. */
static void pmci_frame_put_back(struct pmci_thread *thread, struct pmci_saved_frame *saved)
{
    struct pmci_frame *frame = thread->top;

    frame->skew -= saved->skew;
    pmci_frame_columns(frame)->start -= saved->skew;
    frame->enabled =
        (thread->frozen.times[0].enabled - saved->enabled) | 1 /* 0 is for a bare frame */;
    frame->failed = saved->failed;
    for (unsigned i = 0; i < saved->groups; i++)
        pmci_frame_starts(thread, frame)[i] =
            pmci_times_since(thread->frozen.times[i], pmci_saved_times(saved)[i]);
    for (unsigned i = 0; i < saved->columns; i++) {
        struct pmci_frame_column *column = &pmci_frame_columns(frame)[i];

        if (saved->failed >> i & 1)
            continue;
        column->start -= pmci_saved_columns(saved)[i].start;
        column->self_sum -= pmci_saved_columns(saved)[i].start;
        thread->set.slots[i].self_sum = column->self_sum + pmci_saved_columns(saved)[i].self_sum;
    }
}

/* Saves the frames above the task's floor, outermost first. They stay open unless `takes_them`. */
static PMCI_COLD int pmci_task_save(struct pmci_thread *thread, struct pmc_task *task,
                                    int takes_them)
{
    struct pmci_frame *frame = thread->top;
    size_t size = 0;

    for (; pmci_frame_depth(thread, frame) > task->pmci.floor;
         frame = pmci_frame_below(frame, thread->set.columns))
        size += pmci_saved_size(thread, frame);
    task->pmci.mapping = size > sizeof task->pmci.storage ? pmci_sys_map(size) : NULL;
    if (size > sizeof task->pmci.storage && !task->pmci.mapping)
        return -ENOMEM;
    task->pmci.size = size;
    task->pmci.columns = pmci_columns_key(&thread->set);
    for (frame = thread->top; size > 0; frame = pmci_frame_below(frame, thread->set.columns)) {
        size_t own_size = pmci_saved_size(thread, frame);
        struct pmci_saved_frame *saved =
            (struct pmci_saved_frame *)(void *)(pmci_task_storage(task) + (size -= own_size));

        saved->size = (uint32_t)own_size;
        pmci_frame_save(thread, frame, saved);
        if (takes_them)
            pmci_frame_take_off(thread, saved);
    }
    return 0;
}

static void pmci_task_clear(struct pmc_task *task)
{
    if (task->pmci.mapping)
        pmci_sys_unmap(task->pmci.mapping, task->pmci.size);
    task->pmci.mapping = NULL;
    task->pmci.size = 0;
}

/* Opens the saved frames. Unless `are_recorded`, they only stand in the paths of later regions. */
static PMCI_COLD int pmci_task_restore(struct pmci_thread *thread, struct pmc_task *task,
                                       int are_recorded)
{
    int has_same_columns = task->pmci.columns == pmci_columns_key(&thread->set);
    size_t at = 0;
    int error;

    while (at < task->pmci.size && thread->top < thread->last) {
        struct pmci_saved_frame *saved =
            (struct pmci_saved_frame *)(void *)(pmci_task_storage(task) + at);
        struct pmci_node *node =
            saved->hash == PMCI_NO_HASH
                ? thread->null_node
                : pmci_stack_resolve(thread, pmci_saved_name(saved), saved->hash);

        pmci_stack_push(thread, node, saved->hash, are_recorded && saved->is_recorded);
        pmci_frame_mark(thread, thread->top);
        pmci_origin_forget(thread, thread->top);
        if (!has_same_columns)
            thread->top->failed = UINT32_MAX;
        else if (thread->top->kind <= PMCI_FRAME_REENTRY)
            pmci_frame_put_back(thread, saved);
        at += saved->size;
    }
    error = at < task->pmci.size ? -E2BIG : 0;
    pmci_task_clear(task);
    return error;
}

/* `thread` is NULL if it has had no region, and the task has none either. */
static int pmci_work_resume_task(struct pmci_thread *thread, const void *argument)
{
    struct pmc_task *task = (struct pmc_task *)(uintptr_t)argument;

    task->pmci.state = PMCI_TASK_RUNNING;
    task->pmci.floor = thread ? (uint32_t)pmci_frame_depth(thread, thread->top) : 0;
    if (!thread || task->pmci.size == 0)
        return 0;
    __atomic_sub_fetch(&pmci_suspended_tasks, task->pmci.forks == pmci_forks, __ATOMIC_RELAXED);
    thread->has_moved_task = 1;
    return pmci_task_restore(thread, task, task->pmci.forks == pmci_forks);
}

static int pmci_work_suspend_task(struct pmci_thread *thread, const void *argument)
{
    struct pmc_task *task = (struct pmc_task *)(uintptr_t)argument;
    int error = 0;

    if (task->pmci.state == PMCI_TASK_SUSPENDED)
        return -EALREADY;
    if (thread) {
        error = thread->deep ? -E2BIG : pmci_task_save(thread, task, 1);
        thread->has_moved_task = 1;
    }
    if (error)
        return error;
    task->pmci.state = PMCI_TASK_SUSPENDED;
    task->pmci.forks = pmci_forks;
    __atomic_add_fetch(&pmci_suspended_tasks, task->pmci.size > 0, __ATOMIC_RELAXED);
    return 0;
}

#endif
