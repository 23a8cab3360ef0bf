/* Adds a region to a thread's tree, at its first use. */
#ifndef PMCI_REGIONS_NODES_H
#define PMCI_REGIONS_NODES_H

#include "settings.h"
#include "thread.h"
#include "trail.h"

/* Kept mapped after a region's first use, so that its histograms can grow with no system call. */
enum {
    PMCI_HEADROOM = PMCI_CHUNK_SIZE / 2
};

/* NULL in a program without OpenMP. */
extern int pmci_omp_in_parallel(void) __asm__("omp_in_parallel") __attribute__((weak));

/* Returns thread->null_node if it cannot. */
static PMCI_COLD struct pmci_node *pmci_thread_add_node(struct pmci_thread *thread,
                                                        struct pmci_node *parent, const char *name,
                                                        uint64_t hash)
{
    struct pmci_tree *tree = &thread->tree;
    int full = tree->nodes >= PMCI_MAX_REGIONS + 2; /* the root, and null_node */
    struct pmci_node *node = NULL;

    if (!full && parent != thread->null_node) {
        int selected = pmci_globs_select(&pmci_settings.globs, pmci_node_path(parent, name));

        pmci_arena_reserve(&tree->arena, PMCI_HEADROOM);
        node = pmci_tree_add(tree, parent, name, hash,
                             selected ? PMCI_NODE_CLOSED : PMCI_NODE_UNSELECTED);
    }
    if (!node) {
        pmci_problem_note(tree, full ? PMCI_TOO_MANY_REGIONS : PMCI_NO_MEMORY, "");
        return thread->null_node;
    }
    if (pmci_settings.inherit && pmci_omp_in_parallel)
        PMCI_STORE(node->is_parallel, (unsigned char)(pmci_omp_in_parallel() != 0));
    if (thread->trail)
        pmci_trail_introduce(&thread->trail, node);
    return node;
}

#endif
