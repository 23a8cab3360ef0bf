/* Lays a sum of threads out as a report, in the sum's own arena. */
#ifndef PMCI_PROCESS_REPORT_BUILD_H
#define PMCI_PROCESS_REPORT_BUILD_H

#include "../format/machine.h"
#include "../format/metrics.h"
#include "registry.h"
#include "report_problems.h"

static void pmci_describe_events(struct pmci_report *report, struct pmci_arena *arena)
{
    report->event_count = pmci_settings.event_count;
    for (unsigned i = 0; i < report->event_count; i++) {
        report->events[i] =
            pmci_report_event_of(&pmci_settings.events[i], pmci_sys_is_simulated(), arena);
        report->events[i].read = pmci_read_method_names[pmci_status.events[i].read_methods];
        report->events[i].reason = pmci_why_unavailable(&pmci_status, i);
    }
}

static struct pmci_node *pmci_siblings_interleave(struct pmci_node *a, struct pmci_node *b)
{
    struct pmci_node *first = NULL;
    struct pmci_node **link = &first;

    while (a && b) {
        struct pmci_node **least = strcmp(a->name, b->name) < 0 ? &a : &b;

        *link = *least;
        link = &(*least)->next_sibling;
        *least = *link;
    }
    *link = a ? a : b;
    return first;
}

/* Drops the children that have nothing to show, and merge-sorts the others by name: the order of
 * first use depends on how threads were scheduled. runs[i] is empty, or holds 2^i nodes. */
static void pmci_node_arrange_children(struct pmci_node *parent)
{
    struct pmci_node *runs[sizeof(size_t) * 8] = {NULL};
    struct pmci_node *next;

    for (struct pmci_node *node = parent->first_child; node; node = next) {
        size_t i = 0;

        next = node->next_sibling;
        node->next_sibling = NULL;
        if (pmci_calls(node) == 0 && node->nested == 0)
            continue;
        for (; runs[i]; i++) {
            node = pmci_siblings_interleave(runs[i], node);
            runs[i] = NULL;
        }
        runs[i] = node;
    }
    parent->first_child = NULL;
    for (size_t i = 0; i < PMCI_LENGTH(runs); i++)
        parent->first_child = pmci_siblings_interleave(runs[i], parent->first_child);
}

static int pmci_row_fill(struct pmci_row *row, struct pmci_tree *tree, struct pmci_node *node,
                         int has_histograms)
{
    struct pmci_details *details;
    struct pmc_stats *stats;

    row->name = node->name;
    row->depth = node->depth - 1;
    row->calls = pmci_calls(node);
    row->parent = row->depth > 0 ? pmci_row_at_depth(row - 1, row->depth - 1) : NULL;
    if (pmci_state_of(node) == PMCI_NODE_UNSELECTED)
        return 1;
    row->threads = node->threads;
    row->other_threads = node->inherited_calls ? PMCI_THREADS_EXCLUDED : NULL;
    row->tallies = has_histograms ? pmci_tallies(node) : NULL;
    row->stats = stats = PMCI_TAKE(&tree->arena, struct pmc_stats, tree->columns);
    row->details = details = PMCI_TAKE(&tree->arena, struct pmci_details, tree->columns);
    for (unsigned i = 0; stats && details && i < tree->columns; i++) {
        stats[i] = pmci_stats_of(&pmci_status, node, i);
        details[i] = pmci_details_of(node, i, &stats[i]);
    }
    return stats && details;
}

static int pmci_section_fill(struct pmci_section *section, struct pmci_tree *tree,
                             struct pmci_node *root)
{
    int is_to_be_added_up = pmci_settings.reports_to_command || pmci_rank_text();
    size_t size = 0;

    pmci_count_nested_calls(root, tree->columns);
    pmci_node_arrange_children(root);
    PMCI_EACH_NODE(node, root) {
        if (node->first_child)
            pmci_node_arrange_children(node);
        size++;
    }
    section->rows = PMCI_TAKE(&tree->arena, struct pmci_row, size);
    if (!section->rows)
        return 0;
    PMCI_EACH_NODE(node, root) {
        if (!pmci_row_fill(&section->rows[section->size++], tree, node, is_to_be_added_up))
            return 0;
    }
    return 1;
}

static int pmci_section_order(const void *first, const void *second)
{
    unsigned long a = ((const struct pmci_section *)first)->thread;
    unsigned long b = ((const struct pmci_section *)second)->thread;

    return (a > b) - (a < b);
}

static int pmci_describe_regions(struct pmci_report *report, struct pmci_tree *tree)
{
    const struct pmci_tree_head *head = tree->head;

    report->threads = head->threads;
    report->sections =
        PMCI_TAKE(&tree->arena, struct pmci_section, 1 + (head->thread_totals ? head->threads : 0));
    if (!report->sections || !pmci_section_fill(report->sections, tree, tree->root))
        return 0;
    report->section_count = 1;
    for (const struct pmci_thread_totals *totals = head->thread_totals; totals;
         totals = totals->next) {
        struct pmci_section *section = &report->sections[report->section_count++];

        section->thread_name = totals->label.name;
        section->thread = totals->label.ordinal;
        section->thread_id = totals->label.id;
        if (!pmci_section_fill(section, tree, totals->root))
            return 0;
    }
    qsort(report->sections, report->section_count, sizeof *report->sections, pmci_section_order);
    return 1;
}

/* The caller holds the registry's lock. Returns NULL if memory has run out. */
static PMCI_COLD struct pmci_report *pmci_report_build(struct pmci_tree *sum)
{
    struct pmci_report *report = PMCI_TAKE(&sum->arena, struct pmci_report, 1);

    if (!report)
        return NULL;
    if (!pmci_settings.reports_to_command) /* its cost varies, and would be counted */
        pmci_describe_machine(report);
    report->shows_details = pmci_settings.details;
    pmci_describe_rank(report);
    pmci_describe_toolchain(report, &sum->arena);
    pmci_describe_events(report, &sum->arena);
    pmci_report_add_metrics(report);
    if (!pmci_describe_regions(report, sum) || !pmci_describe_problems(report, sum))
        return NULL;
    return report;
}

#endif
