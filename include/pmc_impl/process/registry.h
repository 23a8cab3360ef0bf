/* The process's threads, and the figures of those that have ended.
 *
 * A thread joins the list without the lock, which regions never wait for. The lock is for those who
 * walk the list or take from it: reports, resets, forks and threads that end. */
#ifndef PMCI_PROCESS_REGISTRY_H
#define PMCI_PROCESS_REGISTRY_H

#include "../regions/setup.h"
#include "../tree/merge.h"

static struct {
    struct pmci_thread *threads;
    unsigned long joined;
    unsigned long next_sweep; /* when so many have joined */
    struct pmci_tree ended;   /* it has no root until a thread has ended */
    int is_shut_down;         /* the final report is out */
} pmci_registry;

static pthread_mutex_t pmci_registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static __thread volatile int pmci_holds_registry;
static int pmci_cancel_state; /* the holder's */

/* Returns 0 in a signal handler that interrupted the holder, or if `lock` fails. */
static PMCI_NOINLINE int pmci_registry_lock_by(int (*lock)(pthread_mutex_t *))
{
    int cancel_state;

    if (pmci_holds_registry)
        return 0;
    pmci_holds_registry = 1;
    if (lock(&pmci_registry_mutex) != 0) {
        pmci_holds_registry = 0;
        return 0;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pmci_cancel_state = cancel_state;
    return 1;
}

static int pmci_registry_lock(void)
{
    return pmci_registry_lock_by(pthread_mutex_lock);
}

static PMCI_NOINLINE void pmci_registry_unlock(void)
{
    int cancel_state = pmci_cancel_state;

    pthread_mutex_unlock(&pmci_registry_mutex);
    pthread_setcancelstate(cancel_state, &cancel_state);
    pmci_holds_registry = 0;
}

static struct pmci_thread *pmci_registry_first(void)
{
    return __atomic_load_n(&pmci_registry.threads, __ATOMIC_SEQ_CST);
}

static int pmci_registry_swap_first(struct pmci_thread **expected, struct pmci_thread *thread)
{
    return __atomic_compare_exchange_n(&pmci_registry.threads, expected, thread, 0,
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static void pmci_registry_join(struct pmci_thread *thread)
{
    thread->tree.head->label.ordinal = PMCI_COUNT(pmci_registry.joined);
    thread->next = pmci_registry_first();
    while (!pmci_registry_swap_first(&thread->next, thread))
        continue;
}

/* The caller of all that follows holds the lock. */

static void pmci_registry_remove(struct pmci_thread *thread)
{
    struct pmci_thread *before = thread;

    if (pmci_registry_swap_first(&before, thread->next))
        return;
    while (before->next != thread)
        before = before->next;
    before->next = thread->next;
}

static void pmci_registry_alert(enum pmci_alert reason)
{
    for (struct pmci_thread *thread = pmci_registry_first(); thread; thread = thread->next)
        pmci_thread_alert(thread, reason);
}

enum {
    PMCI_QUIET_ATTEMPTS = 3, /* before the thread is asked to wait */
    PMCI_EAGER_ATTEMPTS = 1000,
    PMCI_MOST_ATTEMPTS = 11000 /* about a second of short sleeps */
};

/* A node that changes too fast to be copied has its thread asked to wait. */
static int pmci_after_copy_attempt(void *writer, int failures, int is_whole)
{
    struct pmci_thread *thread = (struct pmci_thread *)writer;

    if (is_whole || failures == PMCI_MOST_ATTEMPTS) {
        if (failures >= PMCI_QUIET_ATTEMPTS)
            __atomic_and_fetch(&thread->alerts, ~(unsigned)PMCI_BEING_COPIED, __ATOMIC_SEQ_CST);
        return 0;
    }
    if (failures == PMCI_QUIET_ATTEMPTS)
        pmci_thread_alert(thread, PMCI_BEING_COPIED);
    if (failures > PMCI_EAGER_ATTEMPTS)
        pmci_sys_sleep_briefly();
    return 1;
}

/* The merge has no source if the thread's figures have been reset. */
static PMCI_COLD struct pmci_merge pmci_merge_from_thread(struct pmci_tree *sum,
                                                          struct pmci_thread *thread)
{
    const struct pmci_tree_head *head = thread->tree.head;
    struct pmci_merge merge = {sum, head, pmci_after_copy_attempt, thread};

    if (head->label.id == pmci_sys_thread_id())
        merge.after_attempt = NULL;
    if (PMCI_RECEIVE(head->generation) != pmci_generation)
        merge.from = NULL;
    return merge;
}

/* Returns 0 if memory has run out. */
static PMCI_COLD int pmci_sum_init(struct pmci_tree *sum, int is_shared)
{
    if (!pmci_tree_init(sum, pmci_settings.event_count, is_shared)) {
        pmci_tree_release(sum);
        pmci_count_loss(PMCI_LOST_TO_MEMORY);
        return 0;
    }
    sum->head->is_sum = 1;
    sum->head->generation = pmci_generation;
    return 1;
}

/* `is_over` means that the thread's open regions will never end. */
static PMCI_COLD void pmci_sum_add_thread(struct pmci_tree *sum, struct pmci_thread *thread,
                                          int is_over)
{
    const struct pmci_merge merge = pmci_merge_from_thread(sum, thread);
    struct pmci_thread_label label = thread->tree.head->label;
    int is_own = !merge.after_attempt;

    pmci_status_note_read_methods(thread);
    if (is_own && pmci_settings.threads)
        pmci_sys_thread_name(label.name);
    if (merge.from)
        pmci_tree_merge(&merge, pmci_settings.threads ? &label : NULL);
    if (!is_over)
        return;
    pmci_note_open_regions(sum, thread->tree.root);
    if (is_own && thread->pauses)
        pmci_problem_note(sum, PMCI_MISSING_RESUME, "");
}

/* Every thread's figures, as of now. Returns 0 if memory has run out. */
static PMCI_COLD int pmci_registry_sum_up(struct pmci_tree *sum, int is_over)
{
    const struct pmci_merge ended = {sum, pmci_registry.ended.head, NULL, NULL};

    if (!pmci_sum_init(sum, 0))
        return 0;
    if (ended.from)
        pmci_tree_merge(&ended, NULL);
    for (struct pmci_thread *thread = pmci_registry_first(); thread; thread = thread->next)
        pmci_sum_add_thread(sum, thread, is_over);
    return 1;
}

static void pmci_board_note_move(void)
{
    struct pmci_board *board = pmci_own_board();

    if (board)
        PMCI_COUNT(board->moves);
}

/* Keeps the figures of a thread that has ended, and frees the rest. */
static PMCI_COLD void pmci_registry_retire(struct pmci_thread *thread)
{
    struct pmci_tree *ended = &pmci_registry.ended;

    pmci_board_note_move();
    if (!pmci_registry.is_shut_down &&
        (ended->root || pmci_sum_init(ended, pmci_own_board() != NULL)))
        pmci_sum_add_thread(ended, thread, 1);
    PMCI_STORE(thread->tree.head->root, (struct pmci_node *)NULL); /* for the command */
    pmci_board_note_move();
    pmci_registry_remove(thread);
    pmci_thread_free(thread);
}

static PMCI_COLD void pmci_registry_forget(void)
{
    struct pmci_board *board = pmci_own_board();

    for (int loss = 0; loss < PMCI_LOSSES; loss++) {
        PMCI_PUBLISH(pmci_losses[loss], 0);
        if (board)
            PMCI_PUBLISH(board->losses[loss], 0);
    }
    PMCI_COUNT(pmci_generation);
    if (board)
        PMCI_PUBLISH(board->generation, pmci_generation);
    pmci_tree_release(&pmci_registry.ended);
}

/* This one takes the lock itself, if it is free. A thread whose first region comes after its last
 * destructor, as in a free() that libc calls then, ends unnoticed. So new threads look for such,
 * seldom enough that each pays for about eight system calls. */
static PMCI_COLD void pmci_registry_sweep(void)
{
    unsigned long joined = PMCI_RECEIVE(pmci_registry.joined);
    unsigned long alive = 0;
    struct pmci_thread *next;

    if (joined <= PMCI_RECEIVE(pmci_registry.next_sweep) ||
        !pmci_registry_lock_by(pthread_mutex_trylock))
        return;
    for (struct pmci_thread *thread = pmci_registry_first(); thread; thread = next) {
        next = thread->next;
        if (pmci_sys_thread_has_ended(thread->tree.head->label.id))
            pmci_registry_retire(thread);
        else
            alive++;
    }
    PMCI_PUBLISH(pmci_registry.next_sweep, joined + alive / 8);
    pmci_registry_unlock();
}

#endif
