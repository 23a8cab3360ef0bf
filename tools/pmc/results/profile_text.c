/* A profile for people: its options, a listing for each event, and how it was taken. */
#include "listing.h"

#include <limits.h>
#include <pmc_impl/format/write_table.h>

bool take_profile_option(struct view_options *options, int option)
{
    static const char *const groupings[] = {"line", "function", "object", "data", NULL};

    if (option == 'B')
        options->grouping = (enum grouping)word_option("--by", optarg, groupings);
    if (option == 'T')
        options->top = number_option("--top", optarg, 1, 1000000);
    options->has_grouping |= option == 'B';
    options->shows_callers |= option == 'g';
    options->annotates |= option == 'A';
    options->shows_innermost |= option == 'N';
    options->shows_full_names |= option == 'W';
    if (options->annotates && options->grouping != GROUP_BY_LINE)
        die("--annotate shows lines; leave --by out");
    return option < CHAR_MAX && strchr("BTgANW", option);
}

static bool is_by_data(const struct results *results, struct view_options options)
{
    return options.has_grouping ? options.grouping == GROUP_BY_DATA
                                : results->has_data && !options.annotates && !options.shows_callers;
}

static void put_method(struct pmci_sink *sink, const struct listing *listing)
{
    const struct sampling *sampling = &listing->results->sampling[listing->event];
    const struct region *process = region_find(listing->results->root, PROCESS_REGION);
    const struct pmc_stats *whole =
        process && process->values ? &process->values[listing->event].stats : NULL;

    pmci_put(sink, "- ");
    pmci_put_text(sink, listing->results->report.events[listing->event].name, listing->escape);
    pmci_put(sink, ": ");
    if (strcmp(sampling->mechanism, BY_SIMULATOR) == 0) {
        pmci_put(sink, "every event, from the simulator\n");
        if (sampling->has_fetches && is_by_data(listing->results, listing->options))
            pmci_put(sink,
                     "- used: how much of the cache lines that missed was touched before they "
                     "missed again\n");
        return;
    }
    pmci_put_grouped(sink, sampling->samples, ',');
    pmci_put(sink, sampling->samples == 1 ? " sample by " : " samples by ");
    pmci_put_text(sink, sampling->mechanism, listing->escape);
    if (sampling->precision)
        pmci_put(sink, text_of(" at precision %u", sampling->precision));
    else if (strcmp(sampling->mechanism, "interrupt") == 0)
        pmci_put(sink, ", which is not precise, so a sample may fall a few lines late");
    if (whole && pmci_has_value(whole)) {
        pmci_put(sink, "; the whole process counted ");
        pmci_put_count(sink, &listing->results->report.events[listing->event], whole->total);
    }
    if (whole && whole->status != PMC_EXACT && whole->reason) {
        pmci_put(sink, "; ");
        pmci_put_text(sink, whole->reason, listing->escape);
    }
    pmci_put(sink, "\n");
}

static void put_listing(struct pmci_sink *sink, struct listing listing)
{
    struct group all = all_places(&listing);

    listing.total = all.count;
    free(all.places);
    if (listing.options.annotates)
        list_source(&listing);
    else if (is_by_data(listing.results, listing.options))
        list_data(&listing);
    else
        list_hotspots(&listing);
    listing_put(sink, &listing);
}

/* Source is listed once, with all the events beside it. */
static void put_listings(struct pmci_sink *sink, struct listing listing)
{
    uint32_t events = 0;
    uint32_t chosen;

    for (unsigned i = 0; i < listing.results->report.event_count; i++)
        events |= listing.results->sampling[i].mechanism ? 1U << i : 0;
    chosen = events & (listing.options.event < 0 ? UINT32_MAX : 1U << listing.options.event);
    for (; chosen; chosen = listing.options.annotates ? 0 : chosen & (chosen - 1)) {
        listing.event = (unsigned)__builtin_ctz(chosen);
        listing.further_events = listing.options.annotates ? events & ~(1U << listing.event) : 0;
        put_listing(sink, listing);
    }
}

/* Of those that data come from. An annotation has its own. */
static void put_source_doubts(struct pmci_sink *sink, const struct listing *listing)
{
    const struct results *results = listing->results;
    struct texts told = {0};

    for (size_t i = 0; i < results->datum_count; i++) {
        const struct source_text *source = source_of(results, results->data[i]->line);

        if (!source || (source->state != SOURCE_NEWER && source->state != SOURCE_CHANGED) ||
            texts_hold(&told, source->path))
            continue;
        texts_add(&told, source->path);
        pmci_put(sink, "- ");
        pmci_put_text(sink, basename(source->path), listing->escape);
        pmci_put(sink, " ");
        pmci_put(sink, source_doubt(source));
        pmci_put(sink, "\n");
    }
    free(told.list);
}

void write_hotspots(struct pmci_sink *sink, const struct results *results,
                    struct view_options options, enum pmci_escape escape)
{
    const struct pmci_report *report = &results->report;
    struct listing listing = {.results = results, .options = options, .escape = escape};

    pmci_put(sink, escape == PMCI_FOR_MARKDOWN ? "### pmc: " : "pmc: ");
    pmci_put(sink, is_by_data(results, options) ? "which data the events fell on"
                                                : "where the events happened");
    pmci_put(sink, report->runs > 1 ? text_of("; the mean of %lu runs\n", report->runs) : "\n");
    put_listings(sink, listing);
    pmci_put(sink, escape == PMCI_FOR_MARKDOWN ? "\n### Method\n\n" : "\nMethod\n");
    for (listing.event = 0; listing.event < report->event_count; listing.event++) {
        if (results->sampling[listing.event].mechanism)
            put_method(sink, &listing);
    }
    if (is_by_data(results, options))
        put_source_doubts(sink, &listing);
    pmci_put_meanings(sink, report, escape);
    pmci_put_problems(sink, report, escape);
}
