/* Joins the passes of one run, and takes the median of several runs. */
#include "results.h"

#include <math.h>

/* Rounds up, so that no place vanishes. */
static void divide(uint64_t *count, uint64_t runs)
{
    *count = (*count + runs - 1) / runs;
}

static void divide_data(struct results *results, uint64_t runs)
{
    for (size_t i = 0; i < results->datum_count; i++) {
        divide(&results->data[i]->bytes, results->data[i]->blocks ? runs : 1);
        divide(&results->data[i]->blocks, runs);
    }
}

static void divide_places(struct region *region, unsigned events, uint64_t runs)
{
    for (size_t i = 0; i < region->place_count; i++) {
        for (unsigned event = 0; event < events; event++)
            divide(&region->places[i]->counts[event], runs);
        divide(&region->places[i]->fetched, runs);
        divide(&region->places[i]->used, runs);
    }
    for (size_t i = 0; i < region->child_count; i++)
        divide_places(region->children[i], events, runs);
}

/* A benchmark chooses its number of operations anew in each run. This gives one run's value as if
 * it had made as many, in as many calls, as `like`. The histogram is left out. */
static struct value value_for(const struct region *like, const struct region *from, unsigned event)
{
    struct value value = {.stats = from->values[event].stats,
                          .details = from->values[event].details,
                          .spread = from->values[event].spread};
    struct pmc_stats *stats = &value.stats;
    uint64_t *const of_one_call[] = {&stats->min, &stats->p50, &stats->p90, &stats->p99,
                                     &stats->max};

    if (!like->operations || !from->operations || !like->calls)
        return value;
    value.details = (struct pmci_details){0};
    stats->calls = like->calls;
    stats->raw = stats->self = stats->total =
        pmci_scale(stats->total, like->operations, from->operations);
    for (size_t i = 0; i < PMCI_LENGTH(of_one_call); i++)
        *of_one_call[i] = pmci_scale(*of_one_call[i], like->operations * from->calls,
                                     from->operations * like->calls);
    return value;
}

/* A native run's ratios are of time, and so say more than a simulated run's. */
static void prefer_timed_facts(struct region *to, const struct region *from)
{
    if (from->facts && from->facts->has_cpu_ns)
        to->facts = from->facts;
}

static void join_regions(struct results *whole, struct region *to, const struct region *from,
                         const struct pmci_report *part, bool is_first)
{
    static const struct value absent = {
        .stats = {.status = PMC_NOT_COUNTED, .reason = "the region was not in this event's pass"}};

    if (from->values && (is_first || !to->values)) {
        to->values = NEW_EXACTLY(struct value, whole->report.event_count);
        to->calls = is_first ? from->calls : 0;
        region_take_facts(to, from);
        for (unsigned i = 0; i < whole->report.event_count; i++)
            to->values[i] = absent;
    }
    prefer_timed_facts(to, from);
    for (unsigned i = 0; from->values && i < part->event_count; i++)
        to->values[pmci_report_event_named(&whole->report, part->events[i].name)] =
            value_for(to, from, i);
    if (to->calls != from->calls && !to->operations)
        results_add_problem(whole, PMCI_UNSTEADY_CALLS,
                            text_of("the calls of \"%s\" differ between passes, so its events do "
                                    "not describe the same work; those of the first are shown",
                                    to->name),
                            1);
    for (size_t i = 0; i < from->child_count; i++)
        join_regions(whole, region_child(to, from->children[i]->name), from->children[i], part,
                     is_first);
}

void results_join(struct results *whole, const struct results *part, bool is_first)
{
    for (unsigned i = 0; i < part->report.event_count; i++) {
        const struct pmci_report_event *event = &part->report.events[i];

        results_add_read_method(
            &whole->report.events[pmci_report_event_named(&whole->report, event->name)], event);
    }
    if (is_first) {
        whole->report.threads = part->report.threads;
        whole->report.rank = part->report.rank;
        whole->report.ranks = part->report.ranks;
        whole->report.are_ranks = part->report.are_ranks;
        whole->report.compiler = part->report.compiler;
        whole->report.libc = part->report.libc;
        memcpy(whole->report.cache_sizes, part->report.cache_sizes,
               sizeof whole->report.cache_sizes);
    }
    join_regions(whole, whole->root, part->root, &part->report, is_first);
    results_add_problems(whole, part);
    results_add_profile(whole, part);
}

/* The new part is zero. */
static void *widened(const void *items, size_t count, size_t new_count, size_t size)
{
    void *wider = checked(calloc(new_count + 1, size));

    return items ? memcpy(wider, items, count * size) : wider;
}

/* The spread of a benchmark follows its total. */
static struct value value_with_spread(const struct region *like, const struct region *from,
                                      unsigned event)
{
    struct value value = value_for(like, from, event);
    uint64_t *const totals[] = {&value.spread.least, &value.spread.most, &value.spread.low,
                                &value.spread.high};

    for (size_t i = 0; like->operations && from->operations && i < PMCI_LENGTH(totals); i++)
        *totals[i] = pmci_scale(*totals[i], like->operations, from->operations);
    return value;
}

/* `from` may be NULL. */
static void append_values(struct region *to, const struct region *from, unsigned own, unsigned all)
{
    static const struct value absent = {
        .stats = {.status = PMC_NOT_COUNTED, .reason = "the region was not in this event's run"}};
    const struct region *source = from && from->values ? from : NULL;

    if (source && !to->values) {
        to->values = NEW_EXACTLY(struct value, own);
        to->calls = source->calls;
        region_take_facts(to, source);
        for (unsigned i = 0; i < own; i++)
            to->values[i] = absent;
    }
    if (source)
        prefer_timed_facts(to, source);
    if (to->values)
        to->values = widened(to->values, own, all, sizeof *to->values);
    for (unsigned i = own; to->values && i < all; i++)
        to->values[i] = source ? value_with_spread(to, source, i - own) : absent;
    for (size_t i = 0; i < to->place_count; i++)
        to->places[i]->counts = widened(to->places[i]->counts, own, all, sizeof(uint64_t));
    for (size_t i = 0; from && i < from->child_count; i++)
        region_child(to, from->children[i]->name);
    for (size_t i = 0; i < to->child_count; i++)
        append_values(to->children[i], region_find(from, to->children[i]->name), own, all);
}

/* A problem that both runs have counts once. */
void results_append_events(struct results *whole, const struct results *part)
{
    struct pmci_report *report = &whole->report;
    unsigned own = report->event_count;

    for (unsigned i = 0; i < part->report.event_count; i++)
        report->events[report->event_count++] = part->report.events[i];
    append_values(whole->root, part->root, own, report->event_count);
    whole->view_count = 0;
    for (size_t i = 0; i < part->report.problem_count; i++) {
        if (!results_have_problem(whole, &part->report.problems[i]))
            results_copy_problem(whole, &part->report.problems[i]);
    }
}

static int by_total(const void *first, const void *second)
{
    return ORDER((*(const struct value *const *)first)->stats.total,
                 (*(const struct value *const *)second)->stats.total);
}

/* Over the runs that have a value. `fallback` is a run that has the region. */
static struct value median_value(struct region **runs, size_t count, unsigned event,
                                 const struct region *fallback, const struct pmci_report *report)
{
    uint64_t *totals = NEW(uint64_t, count);
    const struct value **values = NEW(const struct value *, count);
    struct value median = fallback->values[event];
    size_t found = 0;

    for (size_t i = 0; i < count; i++) {
        if (!runs[i] || !runs[i]->values)
            continue;
        runs[i]->values[event] = value_for(fallback, runs[i], event);
        if (!pmci_has_value(&runs[i]->values[event].stats))
            continue;
        totals[found] = runs[i]->values[event].stats.total;
        values[found++] = &runs[i]->values[event];
    }
    if (found > 0) {
        qsort(values, found, sizeof *values, by_total);
        median = *values[(found - 1) / 2];
        for (size_t i = 0; i < found; i++) {
            if (values[i]->stats.status > median.stats.status) { /* the median rests on it */
                median.stats.status = values[i]->stats.status;
                median.stats.reason = values[i]->stats.reason;
                median.stats.coverage = values[i]->stats.coverage;
            }
        }
        value_take_spread(&median, totals, found, &report->events[event]);
    }
    free(totals);
    free(values);
    return median;
}

static double cost_of_operation(const struct region *region)
{
    return region->values ? (double)region->values->stats.total / (double)region->operations : 0;
}

/* Those of the run that is nearest to the median, in the first event. */
static const struct pmci_bench_facts *median_facts(const struct region *median,
                                                   struct region **runs, size_t count)
{
    const struct pmci_bench_facts *facts = NULL;
    double least = INFINITY;

    for (size_t i = 0; i < count; i++) {
        double distance;

        if (!runs[i] || !runs[i]->facts)
            continue;
        distance = fabs(cost_of_operation(runs[i]) - cost_of_operation(median));
        facts = distance < least ? runs[i]->facts : facts;
        least = fmin(least, distance);
    }
    return facts;
}

/* `runs` holds this region of each run, or NULL. */
static void take_medians(struct results *results, struct region *median, struct region **runs,
                         size_t count)
{
    struct region **children = NEW(struct region *, count);
    const struct region *first = NULL;
    bool calls_differ = false;

    for (size_t run = 0; run < count; run++) {
        first = !first && runs[run] && runs[run]->values ? runs[run] : first;
        calls_differ |= (runs[run] ? runs[run]->calls : 0) != (runs[0] ? runs[0]->calls : 0);
        for (size_t i = 0; runs[run] && i < runs[run]->child_count; i++)
            region_child(median, runs[run]->children[i]->name);
    }
    if (first) {
        median->calls = first->calls;
        region_take_facts(median, first);
        median->places = first->places;
        median->place_count = first->place_count;
        median->values = NEW_EXACTLY(struct value, results->report.event_count);
        for (unsigned event = 0; event < results->report.event_count; event++)
            median->values[event] = median_value(runs, count, event, first, &results->report);
        for (unsigned event = results->report.event_count; event-- > 0;) {
            if (pmci_has_value(&median->values[event].stats))
                median->calls = median->values[event].stats.calls;
        }
    }
    if (median->facts)
        median->facts = median_facts(median, runs, count);
    if (calls_differ && !median->operations)
        results_add_problem(
            results, PMCI_UNSTEADY_CALLS,
            text_of(
                "the calls of \"%s\" differ between runs; they go with the first event's figures",
                median->name),
            1);
    for (size_t i = 0; i < median->child_count; i++) {
        for (size_t run = 0; run < count; run++)
            children[run] = region_find(runs[run], median->children[i]->name);
        take_medians(results, median->children[i], children, count);
    }
    free(children);
}

struct results *results_median(struct results **runs, size_t count)
{
    struct results *median = runs[0];
    struct region **roots = NEW(struct region *, count);

    for (size_t run = 0; run < count; run++) {
        roots[run] = runs[run]->root;
        if (run > 0)
            results_add_problems(median, runs[run]);
        if (run > 0 && median->is_profile)
            results_add_profile(median, runs[run]);
    }
    if (median->is_profile && count > 1) {
        divide_places(median->root, median->report.event_count, count);
        divide_data(median, count);
    }
    median->root = NEW(struct region, 0);
    median->report.runs = count;
    take_medians(median, median->root, roots, count);
    free(roots);
    return median;
}
