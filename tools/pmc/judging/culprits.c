/* The functions inside a region whose counts changed most, with their lines and callees. */
#include "internal.h"

#include <math.h>

#define FUNCTIONS_SHARE 0.05 /* of the greatest rise, the least that is worth naming */

/* Of a function's rise, the least that is worth naming. */
#define CALLEES_SHARE 0.1
#define SECOND_LINES_SHARE 0.25

#define WEIGHT_OF_FREEING 0.1

struct suspect {
    struct culprit culprit;
    struct shares shares; /* its own */
};

static void add_places(struct shares *shares, const struct region *region, int column, double parts,
                       bool is_new)
{
    for (size_t i = 0; column >= 0 && i < region->place_count; i++) {
        const struct place *place = region->places[i];

        if (place->counts[column] || place->calls)
            *APPEND(shares->list, shares->count) = (struct share){
                place, is_new, (double)place->counts[column] / parts, (double)place->calls / parts};
    }
    if (region_is_process(region))
        region = region->parent;
    for (size_t i = 0; i < region->child_count; i++) {
        if (!region_is_process(region->children[i]))
            add_places(shares, region->children[i], column, parts, is_new);
    }
}

static void add_run(struct shares *shares, const struct finding *finding, bool is_new)
{
    const struct region *region = is_new ? finding->region : finding->old_region;
    uint64_t parts = finding->per_call ? region->calls : region->operations;

    add_places(shares, region, is_new ? finding->column : finding->old_column,
               (double)(parts ? parts : 1), is_new);
}

static int by_function_and_callee(const void *first, const void *second)
{
    const struct place *a = ((const struct share *)first)->place;
    const struct place *b = ((const struct share *)second)->place;
    int order = strcmp(a->function, b->function);

    return order ? order : text_order(a->callee, b->callee);
}

static int greatest_rise_first(const void *first, const void *second)
{
    const struct culprit *a = &((const struct suspect *)first)->culprit;
    const struct culprit *b = &((const struct suspect *)second)->culprit;

    if (a->new - a->old != b->new - b->old)
        return a->new - a->old > b->new - b->old ? -1 : 1;
    return strcmp(a->function, b->function);
}

/* Returns their number. */
static size_t find_suspects(struct shares shares, struct suspect *suspects)
{
    size_t count = 0;

    qsort(shares.list, shares.count, sizeof *shares.list, by_function_and_callee);
    for (struct share *share = shares.list; share < shares.list + shares.count; share++) {
        struct suspect *last;

        if (count == 0 || strcmp(suspects[count - 1].culprit.function, share->place->function) != 0)
            suspects[count++] = (struct suspect){{.function = share->place->function}, {share, 0}};
        last = &suspects[count - 1];
        last->shares.count++;
        *(share->is_new ? &last->culprit.new : &last->culprit.old) += share->count;
    }
    qsort(suspects, count, sizeof *suspects, greatest_rise_first);
    return count;
}

/* What a line makes is freed on another, and that can cost more. The first is the one to mend. */
static double weight_of(const char *callee)
{
    bool frees = callee && (strcmp(callee, "free") == 0 || strstr(callee, "operator delete") ||
                            strstr(callee, "::~") || strstr(callee, "drop_in_place"));

    return frees ? WEIGHT_OF_FREEING : 1;
}

static void name_lines(struct culprit *culprit, struct shares shares)
{
    struct lines old = {0};
    struct lines new = {0};

    for (const struct share *share = shares.list; share < shares.list + shares.count; share++) {
        struct lines *lines = share->is_new ? &new : &old;

        if (share->place->line && strchr(share->place->line, ':'))
            *APPEND(lines->list, lines->count) =
                (struct line_cost){share->place->line, share->place->callee,
                                   share->count * weight_of(share->place->callee), 0};
    }
    find_rises(old, &new);
    /* If only the new build has lines, its dearest need not be the one that rose. */
    if (new.count > 0 && (old.count > 0 || culprit->old == 0))
        culprit->line = new.list[0].line;
    if (culprit->line && new.count > 1 &&
        new.list[1].rise >= SECOND_LINES_SHARE *(culprit->new - culprit->old))
        culprit->second_line = new.list[1].line;
    free(old.list);
    free(new.list);
}

/* Keeps those that rose most, in order. */
static void consider(struct culprit *culprit, struct callee callee)
{
    unsigned at = culprit->callee_count;

    if (!callee.function || callee.rise < CALLEES_SHARE * (culprit->new - culprit->old))
        return;
    for (; at > 0 && culprit->callees[at - 1].rise < callee.rise; at--) {
        if (at < MOST_CALLEES)
            culprit->callees[at] = culprit->callees[at - 1];
    }
    if (at < MOST_CALLEES)
        culprit->callees[at] = callee;
    culprit->callee_count += culprit->callee_count < MOST_CALLEES;
}

static void name_callees(struct culprit *culprit, struct shares shares)
{
    struct callee callee = {0};

    for (const struct share *share = shares.list; share < shares.list + shares.count; share++) {
        if (text_order(callee.function, share->place->callee) != 0) {
            consider(culprit, callee);
            callee = (struct callee){.function = share->place->callee};
        }
        callee.rise += share->is_new ? share->count : -share->count;
        callee.more_calls += share->is_new ? share->calls : -share->calls;
    }
    consider(culprit, callee);
}

/* The last may be a fall. */
static void choose(struct finding *finding, struct shares all, struct suspect *suspects,
                   size_t count)
{
    double greatest = suspects[0].culprit.new - suspects[0].culprit.old;

    for (size_t i = 0; i < count && greatest > 0; i++) {
        struct culprit *culprit = &suspects[i].culprit;
        double rise = culprit->new - culprit->old;

        if (fabs(rise) < greatest * FUNCTIONS_SHARE ||
            (rise > 0 ? i >= MOST_CULPRITS - 1 : i < count - 1))
            continue;
        if (rise > 0) {
            name_lines(culprit, suspects[i].shares);
            name_callees(culprit, suspects[i].shares);
            find_cause(culprit, all);
        }
        finding->culprits[finding->culprit_count++] = *culprit;
    }
}

/* Over a budget with nothing to compare, they are the costliest. */
void find_culprits(struct finding *finding)
{
    bool compares = finding->rule->kind == GROWTH;
    struct shares shares = {0};
    struct suspect *suspects;

    if (finding->old_region && compares)
        add_run(&shares, finding, false);
    if (shares.count == 0 && compares && finding->old.value > 0)
        return;
    add_run(&shares, finding, true);
    if (shares.count == 0)
        return;
    follow_moves(shares, finding->old.value);
    suspects = NEW(struct suspect, shares.count);
    choose(finding, shares, suspects, find_suspects(shares, suspects));
    free(suspects);
    free(shares.list);
}
