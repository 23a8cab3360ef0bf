/* Adds up the processes of one run, and takes the median of several runs. */
#include "results.h"

static const struct value missing_value = {
    .stats = {.status = PMC_NOT_COUNTED, .reason = "a process was counting other events"}};

static void add_samples(struct results *owner, struct value *sum, const struct value *part)
{
    struct pmc_stats *stats = &sum->stats;
    struct pmci_tally tally;

    if (part->extra.end_bucket == 0)
        return;
    for (uint64_t i = part->extra.first_bucket; i < part->extra.end_bucket; i++) {
        if (*pmci_bucket_at(part->tally.origin, i))
            value_add_samples(owner, sum, i, *pmci_bucket_at(part->tally.origin, i));
    }
    tally = sum->tally;
    tally.min = stats->samples ? pmci_min(stats->min, part->stats.min) : part->stats.min;
    tally.max = pmci_max(stats->max, part->stats.max);
    if (pmci_bucket_of(tally.min) < sum->extra.first_bucket ||
        pmci_bucket_of(tally.max) >= sum->extra.end_bucket)
        die("a process's report is damaged: a histogram does not span its min and max");
    if (stats->samples == 0) { /* its own percentiles may be finer than the histogram */
        pmci_tally_summarise(&tally, stats);
        stats->p50 = part->stats.p50;
        stats->p90 = part->stats.p90;
        stats->p99 = part->stats.p99;
    } else {
        pmci_tally_summarise(&tally, stats);
    }
}

/* If any process lacks the value, so does the sum. */
static void add_value(struct results *owner, struct value *sum, const struct value *part,
                      uint64_t calls)
{
    struct pmc_stats *stats = &sum->stats;
    double counted =
        stats->coverage * (double)stats->total + part->stats.coverage * (double)part->stats.total;
    bool is_first = stats->calls == 0;

    if (calls == 0 && !is_first)
        return;
    stats->calls += calls;
    if (is_first || part->stats.status > stats->status) {
        stats->status = part->stats.status;
        stats->reason = part->stats.reason;
    }
    stats->total = pmci_add_capped(stats->total, part->stats.total);
    stats->self = pmci_add_capped(stats->self, part->stats.self);
    stats->raw = pmci_add_capped(stats->raw, part->stats.raw);
    stats->overhead = pmci_add_capped(stats->overhead, part->stats.overhead);
    stats->coverage = stats->total ? counted / (double)stats->total : part->stats.coverage;
    if (stats->total > INT64_MAX || stats->raw > INT64_MAX) {
        stats->status = PMC_NOT_COUNTED;
        stats->reason = PMCI_WHY_TOO_LARGE;
    }
    add_samples(owner, sum, part);
}

/* `columns` gives each of the sum's events in the part, or -1. */
static void add_regions(struct results *owner, struct region *sum, const struct region *part,
                        const int *columns)
{
    const struct pmci_report *report = &owner->report;
    unsigned events = report->event_count;

    if (part->values && !sum->values)
        sum->values = NEW(struct value, events);
    sum->calls += part->calls;
    sum->operations += part->operations;
    sum->items = pmci_max(sum->items, part->items);
    sum->bytes = pmci_max(sum->bytes, part->bytes);
    for (unsigned i = 0; part->values && i < events; i++) {
        add_value(owner, &sum->values[i],
                  columns[i] < 0 ? &missing_value : &part->values[columns[i]], part->calls);
        if (sum->values[i].stats.status == PMC_UNAVAILABLE && report->events[i].reason)
            sum->values[i].stats.reason = report->events[i].reason; /* the command knows best */
    }
    for (size_t i = 0; i < part->child_count; i++)
        add_regions(owner, region_child(sum, reported_name(sum, part->children[i]->name)),
                    part->children[i], columns);
}

static void add_read_method(struct pmci_report_event *sum, const struct pmci_report_event *part)
{
    if (part->read)
        sum->read = !sum->read || strcmp(sum->read, part->read) == 0 ? part->read : "mixed";
}

void results_add_problems(struct results *sum, const struct results *part)
{
    for (size_t i = 0; i < part->report.problem_count; i++) {
        const struct pmci_report_problem *problem = &part->report.problems[i];

        /* The command has tried each event itself, and said why it failed. */
        if (problem_kind(problem) != PMCI_UNAVAILABLE_EVENT)
            results_copy_problem(sum, problem);
    }
}

void results_add(struct results *sum, const struct results *part)
{
    struct pmci_report *report = &sum->report;
    int columns[PMC_MAX_EVENTS] = {0};

    for (unsigned i = 0; i < report->event_count; i++) {
        columns[i] = pmci_report_event_named(&part->report, report->events[i].name);
        if (columns[i] >= 0)
            add_read_method(&report->events[i], &part->report.events[columns[i]]);
    }
    for (unsigned i = 0; !sum->is_profile && i < part->report.event_count; i++) {
        if (pmci_report_event_named(report, part->report.events[i].name) < 0)
            results_add_problem(
                sum, PMCI_OTHER_EVENTS,
                text_of("a process chose %s for itself, which is left out; add it to -e",
                        part->report.events[i].name),
                1);
    }
    report->threads += part->report.threads;
    report->compiler = report->compiler ? report->compiler : part->report.compiler;
    report->libc = report->libc ? report->libc : part->report.libc;
    add_regions(sum, sum->root, part->root, columns);
    for (size_t i = 0; i < part->view_count; i++) {
        struct thread_view view = {part->views[i].name, part->views[i].id, NEW(struct region, 0)};

        add_regions(sum, view.root, part->views[i].root, columns);
        results_add_view(sum, view);
    }
    results_add_problems(sum, part);
}

static void add_places(struct results *sum, struct region *to, const struct region *from,
                       const struct pmci_report *part)
{
    if (from->values)
        region_with_values(to, sum);
    for (size_t i = 0; i < from->place_count; i++) {
        uint64_t *counts = region_place(to, *from->places[i], sum->report.event_count);

        for (unsigned event = 0; event < part->event_count; event++)
            counts[pmci_report_event_named(&sum->report, part->events[event].name)] +=
                from->places[i]->counts[event];
    }
    for (size_t i = 0; i < from->child_count; i++)
        add_places(sum, region_child(to, from->children[i]->name), from->children[i], part);
}

static void add_profile(struct results *sum, const struct results *part)
{
    add_places(sum, sum->root, part->root, &part->report);
    sum->lost_samples += part->lost_samples;
    sum->throttlings += part->throttlings;
    for (unsigned i = 0; i < part->report.event_count; i++) {
        struct sampling *sampling =
            &sum->sampling[pmci_report_event_named(&sum->report, part->report.events[i].name)];
        uint64_t samples = sampling->samples;

        *sampling = part->sampling[i];
        sampling->samples += samples;
    }
}

/* Rounds up, so that no place vanishes. */
static void divide_places(struct region *region, unsigned events, uint64_t runs)
{
    for (size_t i = 0; i < region->place_count; i++) {
        for (unsigned event = 0; event < events; event++)
            region->places[i]->counts[event] = (region->places[i]->counts[event] + runs - 1) / runs;
    }
    for (size_t i = 0; i < region->child_count; i++)
        divide_places(region->children[i], events, runs);
}

/* A benchmark chooses its number of operations anew in each run. This gives one run's value as if
 * it had made as many, in as many calls, as `like`. The histogram is left out. */
static struct value value_for(const struct region *like, const struct region *from, unsigned event)
{
    struct value value = {.stats = from->values[event].stats, .spread = from->values[event].spread};
    struct pmc_stats *stats = &value.stats;
    uint64_t *const of_one_call[] = {&stats->min, &stats->p50, &stats->p90, &stats->p99,
                                     &stats->max};

    if (!like->operations || !from->operations || !like->calls)
        return value;
    stats->calls = like->calls;
    stats->raw = stats->self = stats->total =
        pmci_scale(stats->total, like->operations, from->operations);
    for (size_t i = 0; i < PMCI_LENGTH(of_one_call); i++)
        *of_one_call[i] = pmci_scale(*of_one_call[i], like->operations * from->calls,
                                     from->operations * like->calls);
    return value;
}

static void join_regions(struct results *whole, struct region *to, const struct region *from,
                         const struct pmci_report *part, bool is_first)
{
    static const struct value absent = {
        .stats = {.status = PMC_NOT_COUNTED, .reason = "the region was not in this event's pass"}};

    if (from->values && (is_first || !to->values)) {
        to->values = NEW(struct value, whole->report.event_count);
        to->calls = is_first ? from->calls : 0;
        region_take_benchmark(to, from);
        for (unsigned i = 0; i < whole->report.event_count; i++)
            to->values[i] = absent;
    }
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

        add_read_method(&whole->report.events[pmci_report_event_named(&whole->report, event->name)],
                        event);
    }
    if (is_first) {
        whole->report.threads = part->report.threads;
        whole->report.compiler = part->report.compiler;
        whole->report.libc = part->report.libc;
    }
    join_regions(whole, whole->root, part->root, &part->report, is_first);
    results_add_problems(whole, part);
    add_profile(whole, part);
}

static int by_total(const void *first, const void *second)
{
    return ORDER((*(const struct value *const *)first)->stats.total,
                 (*(const struct value *const *)second)->stats.total);
}

/* Over the runs that have a value. `fallback` is a run that has the region. */
static struct value median_value(struct region **runs, size_t count, unsigned event,
                                 const struct region *fallback)
{
    const struct value **values = NEW(const struct value *, count);
    struct value median = fallback->values[event];
    size_t found = 0;

    for (size_t i = 0; i < count; i++) {
        if (!runs[i] || !runs[i]->values)
            continue;
        runs[i]->values[event] = value_for(fallback, runs[i], event);
        if (pmci_has_value(&runs[i]->values[event].stats))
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
        median.spread =
            (struct pmci_spread){found, values[0]->stats.total, values[found - 1]->stats.total};
    }
    free(values);
    return median;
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
        region_take_benchmark(median, first);
        median->places = first->places;
        median->place_count = first->place_count;
        median->values = NEW(struct value, results->report.event_count);
        for (unsigned event = 0; event < results->report.event_count; event++)
            median->values[event] = median_value(runs, count, event, first);
        for (unsigned event = results->report.event_count; event-- > 0;) {
            if (pmci_has_value(&median->values[event].stats))
                median->calls = median->values[event].stats.calls;
        }
    }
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
            add_profile(median, runs[run]);
    }
    if (median->is_profile && count > 1)
        divide_places(median->root, median->report.event_count, count);
    median->root = NEW(struct region, 0);
    median->report.runs = count;
    take_medians(median, median->root, roots, count);
    free(roots);
    return median;
}
