/* Which lines of a function got dearer.
 *
 * An edit moves the lines after it, and the old source may be gone. So the two builds' lines are
 * paired as a diff would pair them: in order, and so that their costs differ least. Differences
 * count by their square roots, which prefers one large change to several that add up to as much. */
#include "internal.h"

#include <math.h>

#define MOST_PAIRS 25e6 /* beyond that, lines are paired by their rank */

static int in_source_order(const void *first, const void *second)
{
    const struct line_cost *a = first;
    const struct line_cost *b = second;
    int order = strverscmp(basename(a->line), basename(b->line));

    return order ? order : text_order(a->callee, b->callee);
}

static int greatest_rise_first(const void *first, const void *second)
{
    const struct line_cost *a = first;
    const struct line_cost *b = second;

    return a->rise != b->rise ? ORDER(b->rise, a->rise) : in_source_order(a, b);
}

static void add_up(struct lines *lines)
{
    size_t count = 0;

    if (lines->count > 1)
        qsort(lines->list, lines->count, sizeof *lines->list, in_source_order);
    for (size_t i = 0; i < lines->count; i++) {
        if (count == 0 || in_source_order(&lines->list[count - 1], &lines->list[i]) != 0) {
            lines->list[count++] = lines->list[i];
        } else {
            lines->list[count - 1].cost += lines->list[i].cost;
            lines->list[count - 1].rise += lines->list[i].rise;
        }
    }
    lines->count = count;
}

/* How far each line is from the first. */
static long *offsets_of(struct lines lines)
{
    long *offsets = NEW(long, lines.count);
    unsigned long first = 0;
    unsigned long number;

    for (size_t i = 0; i < lines.count; i++) {
        split_line(lines.list[i].line, &number);
        first = i == 0 ? number : first;
        offsets[i] = (long)(number - first);
    }
    return offsets;
}

/* Between equal costs, a line that has kept its distance from the function's start is preferred. */
static double difference(const struct line_cost *old, const struct line_cost *new, bool has_moved)
{
    if (text_order(old->callee, new->callee) != 0)
        return INFINITY;
    return sqrt(fabs(old->cost - new->cost)) + (has_moved ? 1e-6 : 0);
}

enum step {
    PAIRED,
    ADDED,
    REMOVED
};

/* For the first i old lines and j new ones, the last step of their best pairing. */
static char *best_steps(struct lines old, struct lines new)
{
    size_t width = new.count + 1;
    char *steps = NEW(char, (old.count + 1) * width);
    double *rows = NEW(double, 2 * width);
    long *old_offsets = offsets_of(old);
    long *new_offsets = offsets_of(new);

    for (size_t at = 1; at < (old.count + 1) * width; at++) {
        size_t i = at / width;
        size_t j = at % width;
        double *row = rows + i % 2 * width;
        const double *above = rows + (i + 1) % 2 * width;
        double paired = i && j ? above[j - 1] + difference(&old.list[i - 1], &new.list[j - 1],
                                                           old_offsets[i - 1] != new_offsets[j - 1])
                               : INFINITY;
        const double sums[] = {[PAIRED] = paired,
                               [ADDED] = j ? row[j - 1] + sqrt(new.list[j - 1].cost) : INFINITY,
                               [REMOVED] = i ? above[j] + sqrt(old.list[i - 1].cost) : INFINITY};
        enum step best = sums[ADDED] < sums[PAIRED] ? ADDED : PAIRED;

        best = sums[REMOVED] < sums[best] ? REMOVED : best;
        steps[at] = (char)best;
        row[j] = sums[best];
    }
    free(rows);
    free(old_offsets);
    free(new_offsets);
    return steps;
}

size_t *pair_lines(struct lines old, struct lines new)
{
    char *steps = (double)old.count * (double)new.count <= MOST_PAIRS ? best_steps(old, new) : NULL;
    size_t *partners = NEW(size_t, new.count);

    for (size_t i = old.count, j = new.count; j > 0;) {
        enum step step = steps ? (enum step)steps[i * (new.count + 1) + j] : i ? PAIRED : ADDED;

        i -= step != ADDED;
        j -= step != REMOVED;
        if (step != REMOVED)
            partners[j] = step == PAIRED ? i : NO_PARTNER;
    }
    free(steps);
    return partners;
}

void find_rises(struct lines old, struct lines *new)
{
    size_t *partners;

    add_up(&old);
    add_up(new);
    partners = pair_lines(old, *new);
    for (size_t j = 0; j < new->count; j++)
        new->list[j].rise =
            new->list[j].cost - (partners[j] == NO_PARTNER ? 0 : old.list[partners[j]].cost);
    free(partners);
    for (size_t j = 0; j < new->count; j++)
        new->list[j].callee = NULL;
    add_up(new);
    if (new->count > 1)
        qsort(new->list, new->count, sizeof *new->list, greatest_rise_first);
}
