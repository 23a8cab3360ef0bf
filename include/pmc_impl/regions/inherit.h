/* PMC_INHERIT: a thread with no region open enters its regions under those of the main thread.
 *
 * It copies their path into its own tree, as borrowed nodes, which have no frames and no calls.
 * The main thread does nothing for this, so the other has to look each time: its root's site cache
 * stays empty, and each such BEGIN takes the slow path. */
#ifndef PMCI_REGIONS_INHERIT_H
#define PMCI_REGIONS_INHERIT_H

#include "nodes.h"

/* Set only under PMC_INHERIT. Its memory is never freed, as others may be looking at it. */
static struct pmci_thread *pmci_main_thread;

static int pmci_is_inheriting(const struct pmci_thread *thread)
{
    return thread->inherits && thread->top == thread->bottom;
}

/* The main thread often does its share of the work, and what it has open for that is no parent. It
 * is such a region if it is the one being entered. In an OpenMP team the main thread may also be a
 * region ahead or behind: then it has had this one beside it, or this thread has had that one. */
static int pmci_is_shared_work(const struct pmci_thread *lender, const struct pmci_node *open,
                               const struct pmci_node *own, const char *name, uint64_t hash)
{
    if (pmci_node_is(open, name, hash))
        return 1;
    return PMCI_LOAD(open->is_parallel) &&
           ((own && !own->is_borrowed) || pmci_tree_child(&lender->tree, open->parent, name, hash));
}

/* The node under which the thread is to enter a region. */
static PMCI_NOINLINE struct pmci_node *pmci_inherited_parent(struct pmci_thread *thread,
                                                             const char *name, uint64_t hash)
{
    const struct pmci_thread *lender = PMCI_RECEIVE(pmci_main_thread);
    const struct pmci_node *innermost = lender ? PMCI_RECEIVE(lender->node) : NULL;
    struct pmci_node *parent = thread->tree.root;

    while (innermost && parent != thread->null_node && parent->depth < innermost->depth) {
        const struct pmci_node *open = innermost;
        struct pmci_node *own;

        while (open->depth > parent->depth + 1)
            open = open->parent;
        own = pmci_tree_child(&thread->tree, parent, open->name, open->hash);
        if (pmci_is_shared_work(lender, open, own, name, hash))
            break;
        if (!own) {
            own = pmci_thread_add_node(thread, parent, open->name, open->hash);
            PMCI_STORE(own->is_borrowed, (unsigned char)1);
        }
        parent = own;
    }
    return parent;
}

#endif
