/* pmc_region_stats(). It looks only at the regions that it asks for, in each tree. */
#ifndef PMCI_PROCESS_QUERY_H
#define PMCI_PROCESS_QUERY_H

#include "../tree/stats.h"
#include "registry.h"

struct pmci_query {
    const char *region, *event;
    struct pmc_stats *stats;
};

/* The figures are added to the root of merge.into. */
struct pmci_search {
    struct pmci_merge merge;
    const struct pmci_tree *tree;
    const char *region;
};

static PMCI_COLD void pmci_search_add(const struct pmci_search *search, struct pmci_node *node)
{
    struct pmci_node *sum = search->merge.into->root;

    if (pmci_state_of(node) == PMCI_NODE_UNSELECTED || PMCI_LOAD(node->is_borrowed))
        return;
    pmci_node_merge(&search->merge, sum, node);
    PMCI_EACH_NODE(inner, node) {
        sum->nested += PMCI_LOAD(inner->sequence) / 2;
        sum->inherited_calls += inner->inherited_calls;
        pmci_node_add_inner_costs(sum, inner, &search->merge, 1);
    }
}

/* The tree of the threads that have ended may hold each one's own totals too. */
static void pmci_search_by_name(const struct pmci_search *search)
{
    struct pmci_node *node =
        pmci_tree_child(search->tree, NULL, search->region, pmci_hash(search->region));

    for (; node; node = PMCI_RECEIVE(node->next_of_name)) {
        const struct pmci_node *root = node;

        while (root->parent)
            root = root->parent;
        if (root == search->tree->root)
            pmci_search_add(search, node);
    }
}

/* A name may hold slashes, so each slash may or may not end one. `path` is put back as it was. */
static PMCI_COLD void pmci_search_by_path(const struct pmci_search *search,
                                          const struct pmci_node *parent, char *path)
{
    for (char *end = path;; end++) {
        struct pmci_node *node;
        char after;

        end += strcspn(end, "/");
        after = *end;
        *end = '\0';
        node = pmci_tree_child(search->tree, parent, path, pmci_hash(path));
        *end = after;
        if (node && after)
            pmci_search_by_path(search, node, end + 1);
        else if (node && strcmp(node->name, search->region) != 0) /* else its name has found it */
            pmci_search_add(search, node);
        if (!after)
            return;
    }
}

static PMCI_COLD void pmci_search_tree(struct pmci_merge merge, const struct pmci_tree *tree,
                                       const char *region, char *path)
{
    const struct pmci_search search = {merge, tree, region};

    if (!merge.from)
        return;
    pmci_search_by_name(&search);
    pmci_search_by_path(&search, tree->root, path);
    if (path[0] == '/')
        pmci_search_by_path(&search, tree->root, path + 1);
}

/* The caller holds the registry's lock. */
static int pmci_search_process(struct pmci_tree *sum, const char *region)
{
    char *path = pmci_sum_init(sum, 0) ? PMCI_TAKE(&sum->arena, char, strlen(region) + 1) : NULL;
    const struct pmci_merge ended = {sum, pmci_registry.ended.head, NULL, NULL};

    if (!path)
        return -ENOMEM;
    memcpy(path, region, strlen(region) + 1);
    pmci_search_tree(ended, &pmci_registry.ended, region, path);
    for (struct pmci_thread *thread = pmci_registry_first(); thread; thread = thread->next)
        pmci_search_tree(pmci_merge_from_thread(sum, thread), &thread->tree, region, path);
    return 0;
}

static PMCI_COLD int pmci_work_query(struct pmci_thread *thread, const void *argument)
{
    const struct pmci_query *query = (const struct pmci_query *)argument;
    int event = pmci_settings_find_event(query->event);
    struct pmci_tree sum;
    int error;

    (void)thread;
    if (event < 0) {
        query->stats->reason = "this event is not in the list; add it to PMC_EVENTS";
        return -EINVAL;
    }
    if (!pmci_registry_lock())
        return -EBUSY;
    error = pmci_search_process(&sum, query->region);
    pmci_registry_unlock();
    if (!error)
        *query->stats = pmci_stats_of(&pmci_status, sum.root, (unsigned)event);
    pmci_tree_release(&sum);
    return error;
}

#endif
