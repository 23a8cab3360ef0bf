/* The process's threads, and the figures of those that have ended.
 *
 * A thread joins the list without the lock, which regions never take. The lock is for those who
 * walk the list or take from it: reports, resets, forks and threads that end. */
#ifndef PMCI_PROCESS_REGISTRY_H
#define PMCI_PROCESS_REGISTRY_H

#include "../regions/event_status.h"
#include "merge.h"

/* One thread's own figures, under PMC_THREADS. */
struct pmci_thread_totals {
    struct pmci_thread_totals *next;
    struct pmci_node *root;
    unsigned long ordinal;
    long id;
    char name[PMCI_THREAD_NAME_SIZE];
};

/* The figures of any number of threads. All zero is an empty one. */
struct pmci_summary {
    struct pmci_tree tree;
    struct pmci_thread_totals *thread_totals; /* their nodes are in the tree's arena */
    unsigned long threads;
};

static struct {
    struct pmci_thread *threads;
    unsigned long joined;
    struct pmci_summary ended;
    int is_shut_down; /* the final report is out */
} pmci_registry;

static pthread_mutex_t pmci_registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static __thread volatile int pmci_holds_registry;
static int pmci_cancel_state; /* the holder's */

/* Returns 0 in a signal handler that interrupted the holder. */
static PMCI_NOINLINE int pmci_registry_lock(void)
{
    int cancel_state;

    if (pmci_holds_registry)
        return 0;
    pmci_holds_registry = 1;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&pmci_registry_mutex);
    pmci_cancel_state = cancel_state;
    return 1;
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
    thread->ordinal = PMCI_COUNT(pmci_registry.joined);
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

static int pmci_summary_ready(struct pmci_summary *summary)
{
    if (summary->tree.root || pmci_tree_init(&summary->tree, pmci_settings.event_count))
        return 1;
    pmci_tree_release(&summary->tree);
    PMCI_COUNT(pmci_memory_failures);
    return 0;
}

static void pmci_summary_release(struct pmci_summary *summary)
{
    pmci_tree_release(&summary->tree);
    memset(summary, 0, sizeof *summary);
}

/* Copies one thread's totals, with their nodes, into the summary. */
static PMCI_COLD struct pmci_thread_totals *
pmci_summary_add_totals(struct pmci_summary *summary, const struct pmci_merge *merge,
                        const struct pmci_thread_totals *from)
{
    struct pmci_thread_totals *totals =
        PMCI_TAKE(&summary->tree.arena, struct pmci_thread_totals, 1);
    struct pmci_node *root = pmci_node_new(&summary->tree, "");

    if (!totals || !root) {
        PMCI_COUNT(pmci_memory_failures);
        return NULL;
    }
    root->hash += from->ordinal << 4; /* spreads the threads' like names over the index */
    *totals = *from;
    totals->root = root;
    totals->next = summary->thread_totals;
    summary->thread_totals = totals;
    pmci_nodes_merge(merge, root, from->root);
    return totals;
}

/* Under PMC_THREADS the thread is copied once, and the sum is made from that copy, so the two
 * agree. */
static void pmci_summary_add_nodes(struct pmci_summary *summary, struct pmci_thread *thread)
{
    struct pmci_merge live = {&summary->tree, thread, thread->id == pmci_sys_thread_id()};
    struct pmci_merge unchanging = {&summary->tree, NULL, 0};
    struct pmci_thread_totals own = {NULL, thread->tree.root, thread->ordinal, thread->id, ""};
    const struct pmci_thread_totals *copy = NULL;

    if (pmci_settings.threads) {
        memcpy(own.name, thread->name, sizeof own.name);
        if (live.is_own_thread)
            pmci_sys_thread_name(own.name);
        copy = pmci_summary_add_totals(summary, &live, &own);
    }
    pmci_nodes_merge(copy ? &unchanging : &live, summary->tree.root, copy ? copy->root : own.root);
}

/* `is_over` means that the thread's open regions will never end. */
static PMCI_COLD void pmci_summary_add_thread(struct pmci_summary *summary,
                                              struct pmci_thread *thread, int is_over)
{
    pmci_status_note_read_methods(thread);
    if (!pmci_summary_ready(summary))
        return;
    if (PMCI_RECEIVE(thread->generation) == pmci_generation) {
        summary->threads++;
        pmci_summary_add_nodes(summary, thread);
        pmci_problems_merge(&summary->tree, &thread->tree);
    }
    if (!is_over)
        return;
    PMCI_EACH_NODE(node, thread->tree.root) {
        if (pmci_state_of(node) == PMCI_NODE_OPEN)
            pmci_problem_note(&summary->tree, PMCI_MISSING_END, node->name);
    }
    if (thread->id == pmci_sys_thread_id() && thread->pauses)
        pmci_problem_note(&summary->tree, PMCI_MISSING_RESUME, "");
}

/* Every thread's figures, as of now. Returns 0 if memory has run out. */
static PMCI_COLD int pmci_registry_summarise(struct pmci_summary *summary, int is_over)
{
    const struct pmci_summary *ended = &pmci_registry.ended;
    struct pmci_merge unchanging = {&summary->tree, NULL, 0};

    memset(summary, 0, sizeof *summary);
    if (!pmci_summary_ready(summary))
        return 0;
    if (ended->tree.root) {
        summary->threads = ended->threads;
        pmci_nodes_merge(&unchanging, summary->tree.root, ended->tree.root);
        pmci_problems_merge(&summary->tree, &ended->tree);
    }
    for (const struct pmci_thread_totals *totals = ended->thread_totals; totals;
         totals = totals->next)
        pmci_summary_add_totals(summary, &unchanging, totals);
    for (struct pmci_thread *thread = pmci_registry_first(); thread; thread = thread->next)
        pmci_summary_add_thread(summary, thread, is_over);
    return 1;
}

static void pmci_registry_forget(void)
{
    pmci_summary_release(&pmci_registry.ended);
    PMCI_PUBLISH(pmci_memory_failures, 0);
    PMCI_PUBLISH(pmci_interruptions, 0);
    PMCI_COUNT(pmci_generation);
}

#endif
