#include "model.h"

#include <search.h>

static struct pmci_arena histograms;

/* Makes room for one more in an array whose capacity is the next power of two. */
static void *grown(void *array, size_t count, size_t size)
{
    return count & (count - 1) ? array : checked(reallocarray(array, count ? 2 * count : 1, size));
}

struct results *results_new(void)
{
    struct results *results = NEW(struct results, 0);

    results->root = NEW(struct region, 0);
    return results;
}

void results_add_view(struct results *results, struct thread_view view)
{
    results->views = grown(results->views, results->view_count, sizeof view);
    results->views[results->view_count++] = view;
}

void results_add_problem(struct results *results, const char *kind, const char *message,
                         uint64_t count)
{
    struct pmci_report *report = &results->report;

    for (size_t i = 0; i < report->problem_count; i++) {
        if (strcmp(report->problems[i].message, message) == 0) {
            report->problems[i].count += count;
            return;
        }
    }
    report->problems = grown(report->problems, report->problem_count, sizeof *report->problems);
    report->problems[report->problem_count++] =
        (struct pmci_report_problem){kind, message, count, 0};
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct region *)a)->name, ((const struct region *)b)->name);
}

struct region *region_find(const struct region *parent, const char *name)
{
    struct region key = {.name = name};
    struct region **found = parent ? tfind(&key, &parent->children_by_name, by_name) : NULL;

    return found ? *found : NULL;
}

struct region *region_child(struct region *parent, const char *name)
{
    struct region *child = region_find(parent, name);

    if (child)
        return child;
    child = checked(calloc(1, sizeof *child));
    child->name = checked(strdup(name));
    child->parent = parent;
    checked(tsearch(child, &parent->children_by_name, by_name));
    parent->children = grown(parent->children, parent->child_count, sizeof *parent->children);
    parent->children[parent->child_count++] = child;
    return child;
}

void value_add_samples(struct value *value, uint64_t bucket, uint64_t calls)
{
    uint64_t middle = pmci_bucket_middle(bucket);

    if (value->ledger.end_bucket == 0)
        pmci_tally_clear(&value->tally, &value->ledger);
    if (!pmci_tally_widen(&value->tally, &value->ledger, &histograms, middle, middle))
        die("out of memory");
    *pmci_bucket_at(value->tally.origin, bucket) += calls;
}
