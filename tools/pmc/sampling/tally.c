/* Adds samples up by region, callers and instruction. Names are looked up only at the end, as that
 * is too slow to do while the rings fill. */
#include "internal.h"

#include <search.h>

struct call {
    struct call *outer;
    struct spot spot;
    struct chain chain; /* its callers are NULL until it is known */
};

struct cell {
    struct region *region;
    struct call *call;
    struct spot spot;
    unsigned event;
    uint64_t weight;
};

static struct call no_caller;
static struct call unknown_callers = {.chain = {.callers = "(unknown callers)\n", .lines = "\n"}};
static void *calls, *cells_by_key; /* for tsearch() */
static struct cell **cells;
static size_t cell_count;

static int call_order(const void *first, const void *second)
{
    const struct call *a = first;
    const struct call *b = second;

    return a->outer != b->outer ? ORDER((uintptr_t)a->outer, (uintptr_t)b->outer)
                                : spot_order(a->spot, b->spot);
}

static int cell_order(const void *first, const void *second)
{
    const struct cell *a = first;
    const struct cell *b = second;
    int order = spot_order(a->spot, b->spot);

    order = order ? order : ORDER((uintptr_t)a->region, (uintptr_t)b->region);
    order = order ? order : ORDER((uintptr_t)a->call, (uintptr_t)b->call);
    return order ? order : ORDER(a->event, b->event);
}

/* A call that is twice on its chain is not added again, so that recursion has few chains. */
static struct call *call_inside(struct call *outer, struct spot spot)
{
    struct call key = {.outer = outer, .spot = spot};
    unsigned repeats = 0;

    for (const struct call *each = outer; each->outer; each = each->outer)
        repeats += spot_order(each->spot, spot) == 0;
    return repeats == 2 ? outer : kept_like(&key, sizeof key, &calls, call_order);
}

void tally_add(struct sample sample, const struct callers *callers)
{
    struct cell key = {sample.region, &no_caller, sample.spot, sample.event, 0};
    struct cell *cell;

    if (callers && callers->is_cut)
        key.call = &unknown_callers;
    for (unsigned i = callers ? callers->count : 0; i-- > 0;)
        key.call = call_inside(key.call, callers->calls[i]);
    cell = kept_like(&key, sizeof key, &cells_by_key, cell_order);
    if (cell->weight == 0)
        *APPEND(cells, cell_count) = cell;
    cell->weight += pmci_max(sample.weight, 1);
}

static struct chain chain_of(struct call *call, enum detail detail)
{
    if (call->outer && !call->chain.callers)
        call->chain =
            chain_with(chain_of(call->outer, detail), code_at(call->spot, detail), detail);
    return call->chain;
}

void tally_deliver(struct results *results, enum detail detail)
{
    for (size_t i = 0; i < cell_count; i++) {
        const struct cell *cell = cells[i];
        struct place *place = cell->region
                                  ? place_at(results, cell->region, code_at(cell->spot, detail),
                                             chain_of(cell->call, detail), NULL, detail)
                                  : place_inside_pmc(results);

        place->counts[cell->event] += cell->weight;
    }
    tdestroy(cells_by_key, free);
    tdestroy(calls, free);
    cells_by_key = calls = NULL;
    cell_count = 0;
}
