/* Adds up the reports of several processes. */
#include "results.h"

static const struct value missing_value = {
    .stats = {.status = PMC_NOT_COUNTED, .reason = "a process was counting other events"}};

struct addition {
    struct results *sum;
    int columns[PMC_MAX_EVENTS]; /* each of the sum's events in the part, or -1 */
    const char *rank;            /* what the part is called among the ranks, or NULL */
    bool is_stored;              /* the part is a user's file, whose (process) is the command's */
};

void value_summarise(struct value *value)
{
    struct pmci_tally tally = value->tally;

    tally.min = value->stats.min;
    tally.max = value->stats.max;
    if (tally.min > tally.max || pmci_bucket_of(tally.min) < value->extra.first_bucket ||
        pmci_bucket_of(tally.max) >= value->extra.end_bucket || pmci_tally_samples(&tally) == 0)
        die("a report is damaged: a histogram does not span its min and max; make it again");
    pmci_tally_summarise(&tally, &value->stats);
    value->details.p999 = pmci_tally_percentile(&tally, value->stats.samples, 999);
    value->details.has_p999 = 1;
}

/* Then they need no histogram. Recursive calls, and those counted in part, are in none. */
static bool is_all_alike(const struct pmc_stats *stats)
{
    return stats->calls > 0 && stats->min == stats->max &&
           stats->total == stats->min * stats->calls;
}

static void add_histogram(struct results *owner, struct value *sum, const struct value *part)
{
    for (uint64_t i = part->extra.first_bucket; i < part->extra.end_bucket; i++) {
        if (*pmci_bucket_at(part->tally.origin, i))
            value_add_samples(owner, sum, i, *pmci_bucket_at(part->tally.origin, i));
    }
    if (part->extra.end_bucket == 0 && is_all_alike(&part->stats))
        value_add_samples(owner, sum, pmci_bucket_of(part->stats.min), part->stats.calls);
    else
        sum->lacks_histogram |= part->lacks_histogram || part->extra.end_bucket == 0;
}

static void add_samples(struct results *owner, struct value *sum, const struct value *part)
{
    struct pmc_stats *stats = &sum->stats;
    bool is_first = stats->samples == 0;

    if (part->stats.samples == 0)
        return;
    add_histogram(owner, sum, part);
    stats->min = is_first ? part->stats.min : pmci_min(stats->min, part->stats.min);
    stats->max = pmci_max(stats->max, part->stats.max);
    if (is_first) { /* its own percentiles may be finer than the histogram */
        stats->samples = part->stats.samples;
        stats->p50 = part->stats.p50;
        stats->p90 = part->stats.p90;
        stats->p99 = part->stats.p99;
        sum->details.p999 = part->details.p999;
        sum->details.has_p999 = part->details.has_p999;
        sum->details.lacks_percentiles = part->details.lacks_percentiles;
    } else if (sum->lacks_histogram) {
        sum->details.lacks_percentiles = 1;
        sum->details.has_p999 = 0;
    } else {
        value_summarise(sum);
    }
}

/* If either range is not known, neither is that of both. */
static void add_range(struct pmci_range *sum, struct pmci_range part, bool is_first)
{
    if (is_first || !sum->count || !part.count)
        *sum = is_first ? part : (struct pmci_range){0};
    else
        *sum = (struct pmci_range){sum->count + part.count, pmci_min(sum->least, part.least),
                                   pmci_max(sum->most, part.most)};
}

/* A part that is itself a sum of ranks brings their range. */
static void add_rank(struct pmci_details *sum, const struct value *part, const char *rank,
                     bool is_first)
{
    bool is_sum = part->details.ranks.count > 0;
    struct pmci_range own = {rank != NULL, part->stats.total, part->stats.total};
    struct pmci_range range = is_sum ? part->details.ranks : own;

    if (is_first || range.most > sum->ranks.most)
        sum->slowest = is_sum ? part->details.slowest : rank;
    add_range(&sum->ranks, range, is_first);
}

/* If any process lacks the value, so does the sum. */
static void add_value(const struct addition *addition, struct value *sum, const struct value *part,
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
    add_range(&sum->details.threads, part->details.threads, is_first);
    add_rank(&sum->details, part, addition->rank, is_first);
    add_samples(addition->sum, sum, part);
}

/* An older header does not say how many threads a region had. */
static void add_facts(struct region *sum, const struct region *part)
{
    bool is_unknown = (sum->calls && !sum->threads) || (part->calls && !part->threads);

    sum->threads = is_unknown ? 0 : sum->threads + part->threads;
    sum->other_threads = sum->other_threads ? sum->other_threads : part->other_threads;
    sum->facts = sum->calls ? NULL : part->facts; /* those of two runs do not add up */
    sum->calls += part->calls;
    sum->operations += part->operations;
    sum->items = pmci_max(sum->items, part->items);
    sum->bytes = pmci_max(sum->bytes, part->bytes);
}

/* The command knows best, as it has tried each event itself. */
static const char *why_unavailable(const struct pmci_report_event *event, const char *reported)
{
    if (!event->reason && pmci_is_simulated(event) && reported &&
        strstr(reported, "no PMU of that"))
        return "the program was built with an older pmc.h, which lacks this event; build it again";
    return event->reason ? event->reason : reported;
}

static void add_regions(const struct addition *addition, struct region *sum,
                        const struct region *part)
{
    const struct pmci_report *report = &addition->sum->report;

    if (part->values && !sum->values)
        sum->values = NEW_EXACTLY(struct value, report->event_count);
    add_facts(sum, part);
    for (unsigned i = 0; part->values && i < report->event_count; i++) {
        int column = addition->columns[i];

        add_value(addition, &sum->values[i], column < 0 ? &missing_value : &part->values[column],
                  part->calls);
        if (sum->values[i].stats.status == PMC_UNAVAILABLE)
            sum->values[i].stats.reason =
                why_unavailable(&report->events[i], sum->values[i].stats.reason);
    }
    for (size_t i = 0; i < part->child_count; i++) {
        const struct region *child = part->children[i];
        bool is_process = region_is_process(child) && child->threads == 0 && addition->is_stored;

        add_regions(addition,
                    region_child(sum, is_process ? child->name : reported_name(sum, child->name)),
                    child);
    }
}

void results_add_read_method(struct pmci_report_event *sum, const struct pmci_report_event *part)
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

/* Returns what the part is called among the ranks, or NULL. */
static const char *count_rank(struct results *sum, const struct results *part, const char *name)
{
    const struct pmci_report *report = &part->report;
    bool are_ranks = report->ranks ? report->are_ranks : report->rank != NULL;

    if (report->rank)
        name = interned(
            text_of("rank %s%s%s", report->rank, report->host[0] ? " on " : "", report->host));
    else if (part->first_rank && !name)
        name = part->first_rank;
    if (!name)
        return NULL;
    sum->report.are_ranks = are_ranks && (sum->report.are_ranks || !sum->first_rank);
    sum->report.ranks += pmci_max(report->ranks, 1);
    sum->first_rank = sum->first_rank ? sum->first_rank : name;
    sum->ranks_differ |= part->ranks_differ || sum->first_rank != name;
    return name;
}

static void match_events(struct addition *addition, const struct pmci_report *part)
{
    struct pmci_report *report = &addition->sum->report;

    for (unsigned i = 0; i < report->event_count; i++) {
        addition->columns[i] = pmci_report_event_named(part, report->events[i].name);
        if (addition->columns[i] >= 0)
            results_add_read_method(&report->events[i], &part->events[addition->columns[i]]);
    }
    for (unsigned i = 0; !addition->sum->is_profile && i < part->event_count; i++) {
        if (pmci_report_event_named(report, part->events[i].name) < 0)
            results_add_problem(
                addition->sum, PMCI_OTHER_EVENTS,
                interned(text_of("a process chose %s for itself, which is left out; add it to -e",
                                 part->events[i].name)),
                1);
    }
}

void results_add(struct results *sum, const struct results *part, const char *name)
{
    struct pmci_report *report = &sum->report;
    struct addition addition = {
        .sum = sum, .rank = count_rank(sum, part, name), .is_stored = name != NULL};

    match_events(&addition, &part->report);
    report->threads += part->report.threads;
    report->compiler = report->compiler ? report->compiler : part->report.compiler;
    if (!report->cache_sizes[0])
        memcpy(report->cache_sizes, part->report.cache_sizes, sizeof report->cache_sizes);
    report->libc = report->libc ? report->libc : part->report.libc;
    add_regions(&addition, sum->root, part->root);
    addition.rank = NULL;
    for (size_t i = 0; !addition.is_stored && i < part->view_count; i++) {
        struct thread_view view = {part->views[i].name, part->views[i].id, NEW(struct region, 0)};

        add_regions(&addition, view.root, part->views[i].root);
        results_add_view(sum, view);
    }
    results_add_problems(sum, part);
}

static void forget_ranks(struct region *region, unsigned events)
{
    for (unsigned i = 0; region->values && i < events; i++)
        region->values[i].details.ranks.count = 0;
    for (size_t i = 0; i < region->child_count; i++)
        forget_ranks(region->children[i], events);
}

void results_settle_ranks(struct results *sum)
{
    if (sum->ranks_differ) {
        sum->report.rank = NULL;
        return;
    }
    sum->report.ranks = 0;
    forget_ranks(sum->root, sum->report.event_count);
}

static void add_places(struct results *sum, struct region *to, const struct region *from,
                       const struct pmci_report *part)
{
    if (from->values)
        region_with_values(to, sum);
    for (size_t i = 0; i < from->place_count; i++) {
        struct place *place = place_like(to, *from->places[i], sum->report.event_count);

        place->fetched += from->places[i]->fetched;
        place->used += from->places[i]->used;
        for (unsigned event = 0; event < part->event_count; event++)
            place->counts[pmci_report_event_named(&sum->report, part->events[event].name)] +=
                from->places[i]->counts[event];
    }
    for (size_t i = 0; i < from->child_count; i++)
        add_places(sum, region_child(to, from->children[i]->name), from->children[i], part);
}

static void add_data(struct results *sum, const struct results *part)
{
    for (size_t i = 0; i < part->datum_count; i++) {
        const struct datum *from = part->data[i];

        datum_add_size(results_datum(sum, *from), from->blocks, from->bytes);
    }
}

void results_add_profile(struct results *sum, const struct results *part)
{
    add_places(sum, sum->root, part->root, &part->report);
    add_data(sum, part);
    for (size_t i = 0; i < part->source_count; i++)
        results_add_mark(sum, part->sources[i]);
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
