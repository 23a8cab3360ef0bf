/* The page of a report: its JSON without the places, and for a profile a digest of those. */
#include "../page/page.h"
#include "writers.h"

struct showing {
    const struct results *results;
    struct view_options options;
};

static void put_keys_but_places(struct pmci_sink *sink, const struct pmci_report *report,
                                const struct pmci_row *row)
{
    if (!row)
        put_own_keys(sink, report, NULL);
}

static void write_document(struct pmci_sink *sink, const void *content)
{
    struct results bare = *((const struct showing *)content)->results;

    bare.report.put_more = put_keys_but_places;
    bare.has_data = false;
    bare.source_count = 0;
    pmci_write_json(sink, &bare.report);
}

static void put_flag(struct pmci_sink *sink, const char *before, const char *key, bool is_set)
{
    pmci_json_key(sink, before, key);
    pmci_put(sink, is_set ? "true" : "false");
}

static void put_metrics(struct pmci_sink *sink, const struct pmci_report *report)
{
    pmci_put(sink, ", \"metrics\": [");
    for (unsigned i = 0; i < report->metric_count; i++) {
        const struct pmci_report_metric *metric = &report->metrics[i];

        pmci_json_text(sink, i ? ", {" : "{", "name", metric->name);
        pmci_json_text(sink, ", ", "heading", metric->heading);
        pmci_json_number(sink, "event", metric->numerator);
        put_flag(sink, ", ", "is_share", metric->is_share);
        pmci_put(sink, "}");
    }
    pmci_put(sink, "]");
}

static void write_extras(struct pmci_sink *sink, const void *content)
{
    const struct showing *showing = content;

    put_flag(sink, "{", "full_names", showing->options.shows_full_names);
    put_flag(sink, ", ", "innermost", showing->options.shows_innermost);
    if (showing->options.event >= 0)
        pmci_json_number(sink, "event", (uint64_t)showing->options.event);
    if (showing->options.globs)
        pmci_json_text(sink, ", ", "globs", showing->options.globs);
    put_metrics(sink, &showing->results->report);
    if (showing->results->is_profile) {
        pmci_put(sink, ",\n\"profile\": ");
        put_digest(sink, showing->results);
    }
    pmci_put(sink, "}");
}

void write_report_page(struct pmci_sink *sink, const struct results *results,
                       struct view_options options)
{
    write_page(sink, write_document, write_extras, &(struct showing){results, options});
}
