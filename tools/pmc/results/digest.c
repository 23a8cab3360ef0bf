/* What a page holds of a profile. Places are added up twice, by line and by stack, and each list is
 * written greatest first until its room is spent. What is left out is added up for each region, so
 * the totals stay whole. */
#include "writers.h"

#include <math.h>
#include <pmc_impl/format/write_json.h>

enum {
    ROOM = 4 << 20, /* bytes for each list, with the texts that it needs */
    LONGEST_NAME = 4000,
    DEEPEST_STACK = 1000, /* its innermost frames are kept */
    BYTES_OF_DATUM = 400
};

/* Places of one region that are alike. */
struct entry {
    size_t region; /* its position in the report's JSON */
    const struct place *place;
    uint64_t *counts;
    uint64_t fetched, used;
    double weight; /* its greatest share of any event */
    size_t position;
};

struct entries {
    struct entry *list;
    size_t count;
};

struct digest {
    struct pmci_sink *sink;
    const struct results *results;
    unsigned events;
    uint64_t totals[PMC_MAX_EVENTS];
    struct numbering functions, texts, data;
    struct texts lines; /* of the entries that were written, the hottest first */
};

typedef int place_comparison(const void *a, const void *b);
typedef void entry_writer(struct digest *digest, const struct entry *entry);

static int by_line(const void *first, const void *second)
{
    struct place a = **(struct place *const *)first;
    struct place b = **(struct place *const *)second;

    a.callers = a.caller_lines = b.callers = b.caller_lines = NULL;
    return place_order(&a, &b);
}

static int by_stack(const void *first, const void *second)
{
    const struct place *a = *(struct place *const *)first;
    const struct place *b = *(struct place *const *)second;
    int order = text_order(a->function, b->function);

    order = order ? order : text_order(a->own_function, b->own_function);
    return order ? order : text_order(a->callers, b->callers);
}

static int greatest_first(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    int order = ORDER(b->weight, a->weight);

    return order ? order : ORDER(a->position, b->position);
}

static void add_place(const struct digest *digest, struct entry *entry, const struct place *place)
{
    entry->fetched += place->fetched;
    entry->used += place->used;
    for (unsigned i = 0; i < digest->events; i++) {
        entry->counts[i] += place->counts[i];
        if (digest->totals[i] > 0)
            entry->weight =
                fmax(entry->weight, (double)entry->counts[i] / (double)digest->totals[i]);
    }
}

static void add_region(const struct digest *digest, struct entries *entries,
                       const struct region *region, size_t index, place_comparison *compare)
{
    struct place **places = region->places;

    if (region->place_count > 1)
        qsort(places, region->place_count, sizeof *places, compare);
    for (size_t i = 0; i < region->place_count; i++) {
        size_t position = entries->count;

        if (i == 0 || compare(&places[i - 1], &places[i]) != 0)
            *APPEND(entries->list, entries->count) = (struct entry){
                index, places[i], NEW(uint64_t, digest->events), .position = position};
        add_place(digest, &entries->list[entries->count - 1], places[i]);
    }
}

static struct entries entries_by(const struct digest *digest, place_comparison *compare)
{
    const struct pmci_section *section = digest->results->report.sections;
    struct entries entries = {0};
    size_t index = 0;

    for (const struct pmci_row *row = section->rows; row < section->rows + section->size; row++) {
        if (row->stats)
            add_region(digest, &entries, row->origin, index++, compare);
    }
    if (entries.count > 1)
        qsort(entries.list, entries.count, sizeof *entries.list, greatest_first);
    return entries;
}

static void put_counts(const struct digest *digest, const char *before, const char *key,
                       const uint64_t *counts)
{
    pmci_json_key(digest->sink, before, key);
    pmci_put(digest->sink, "[");
    for (unsigned i = 0; i < digest->events; i++) {
        pmci_put(digest->sink, i ? "," : "");
        pmci_put_number(digest->sink, counts[i]);
    }
    pmci_put(digest->sink, "]");
}

static void put_reference(struct digest *digest, const char *key, struct numbering *numbering,
                          const char *text)
{
    if (text)
        pmci_json_number(digest->sink, key, number_of_text(numbering, text));
}

static void put_line(struct digest *digest, const struct entry *entry)
{
    const struct place *place = entry->place;
    const struct datum *datum = datum_of(digest->results, place);

    put_reference(digest, "function", &digest->functions, place->function);
    put_reference(digest, "object", &digest->texts, place->object);
    put_reference(digest, "line", &digest->texts, place->line);
    put_reference(digest, "own_function", &digest->functions, place->own_function);
    put_reference(digest, "own_line", &digest->texts, place->own_line);
    if (datum) {
        put_reference(digest, "datum", &digest->data, place->data);
        pmci_json_number(digest->sink, "fetched", entry->fetched);
        pmci_json_number(digest->sink, "used", entry->used);
    }
    *APPEND(digest->lines.list, digest->lines.count) = place->own_line;
    *APPEND(digest->lines.list, digest->lines.count) = place->line;
    *APPEND(digest->lines.list, digest->lines.count) = datum ? datum->line : NULL;
}

/* What calls main() is the same everywhere. */
static size_t first_to_show(struct frames frames)
{
    size_t first = frames.count - pmci_min(frames.count, DEEPEST_STACK);

    for (size_t i = first; i < frames.count; i++) {
        if (strcmp(frames.list[i].function, "main") == 0)
            return i;
    }
    return first;
}

static void put_stack(struct digest *digest, const struct entry *entry)
{
    struct frames frames = frames_of(entry->place);
    size_t first = first_to_show(frames);

    for (size_t i = first; i < frames.count; i++) {
        pmci_put(digest->sink, i > first ? "," : ", \"frames\": [");
        pmci_put_number(digest->sink, number_of_text(&digest->functions, frames.list[i].function));
    }
    pmci_put(digest->sink, "]");
    free(frames.list);
}

static void start_entry(const struct digest *digest, size_t before, size_t region,
                        const uint64_t *counts)
{
    put_counts(digest, before ? ",\n{" : "\n{", "counts", counts);
    pmci_json_number(digest->sink, "region", region);
}

static void put_rest(const struct digest *digest, struct entries entries, size_t kept)
{
    size_t regions = digest->results->report.sections->size;
    uint64_t **sums = NEW(uint64_t *, regions);
    size_t written = 0;

    for (size_t at = kept; at < entries.count; at++) {
        const struct entry *entry = &entries.list[at];

        if (!sums[entry->region])
            sums[entry->region] = NEW(uint64_t, digest->events);
        for (unsigned i = 0; i < digest->events; i++)
            sums[entry->region][i] += entry->counts[i];
    }
    pmci_json_number(digest->sink, "left_out", entries.count - kept);
    pmci_put(digest->sink, ", \"rest\": [");
    for (size_t region = 0; region < regions; region++) {
        if (sums[region]) {
            start_entry(digest, written++, region, sums[region]);
            pmci_put(digest->sink, "}");
        }
        free(sums[region]);
    }
    pmci_put(digest->sink, "]");
    free(sums);
}

/* A function's name is written both whole and short. Data are written last, so they are guessed. */
static size_t bytes_spent(const struct digest *digest)
{
    return digest->sink->columns + 2 * digest->functions.bytes + digest->texts.bytes +
           digest->data.texts.count * BYTES_OF_DATUM;
}

static void put_list(struct digest *digest, const char *key, place_comparison *compare,
                     entry_writer *put_entry)
{
    struct entries entries = entries_by(digest, compare);
    size_t limit = bytes_spent(digest) + ROOM;
    size_t kept = 0;

    pmci_json_key(digest->sink, ",\n", key);
    pmci_put(digest->sink, "{\"kept\": [");
    for (; kept < entries.count && bytes_spent(digest) < limit; kept++) {
        start_entry(digest, kept, entries.list[kept].region, entries.list[kept].counts);
        put_entry(digest, &entries.list[kept]);
        pmci_put(digest->sink, "}");
    }
    pmci_put(digest->sink, "]");
    put_rest(digest, entries, kept);
    pmci_put(digest->sink, "}");
    for (size_t i = 0; i < entries.count; i++)
        free(entries.list[i].counts);
    free(entries.list);
}

/* The last frame is where it was allocated or declared. */
static void put_datum(struct digest *digest, const struct datum *datum)
{
    struct frames frames = {0};

    frames_add_chain(&frames, datum->callers, datum->caller_lines);
    *APPEND(frames.list, frames.count) = (struct frame){datum->name, datum->line};
    pmci_json_text(digest->sink, "{", "kind", datum_kinds[datum->kind]);
    pmci_json_number(digest->sink, "column", datum->column);
    pmci_json_number(digest->sink, "blocks", datum->blocks);
    pmci_json_number(digest->sink, "bytes", datum->bytes);
    for (size_t i = 0; i < frames.count; i++) {
        pmci_put(digest->sink, i ? ", {\"function\": " : ", \"frames\": [{\"function\": ");
        pmci_put_number(digest->sink, number_of_text(&digest->functions, frames.list[i].function));
        put_reference(digest, "line", &digest->texts, frames.list[i].line);
        pmci_put(digest->sink, "}");
    }
    pmci_put(digest->sink, "]}");
    free(frames.list);
}

static void put_data(struct digest *digest)
{
    pmci_put(digest->sink, ",\n\"data\": [");
    for (size_t i = 0; i < digest->data.texts.count; i++) {
        pmci_json_item(digest->sink, i, 0);
        put_datum(digest,
                  datum_of(digest->results, &(struct place){.data = digest->data.texts.list[i]}));
    }
    pmci_put(digest->sink, "]");
}

static void put_texts(struct pmci_sink *sink, const char *key, const struct texts *texts,
                      bool are_shortened)
{
    pmci_json_key(sink, ",\n", key);
    pmci_put(sink, "[");
    for (size_t i = 0; i < texts->count; i++) {
        pmci_json_item(sink, i, 0);
        put_cut_string(sink, are_shortened ? shortened(texts->list[i]) : texts->list[i],
                       LONGEST_NAME);
    }
    pmci_put(sink, "]");
}

void put_digest(struct pmci_sink *sink, const struct results *results)
{
    struct digest digest = {sink, results, .events = results->report.event_count};

    for (unsigned i = 0; i < digest.events; i++)
        digest.totals[i] = region_count_below(results->root, i);
    put_counts(&digest, "{", "totals", digest.totals);
    put_list(&digest, "lines", by_line, put_line);
    put_list(&digest, "stacks", by_stack, put_stack);
    put_data(&digest);
    put_texts(sink, "functions", &digest.functions.texts, false);
    put_texts(sink, "short_names", &digest.functions.texts, true);
    put_texts(sink, "texts", &digest.texts.texts, false);
    pmci_put(sink, ",\n\"sources\": ");
    put_excerpts(sink, results, &digest.lines);
    pmci_put(sink, "}");
    free(digest.lines.list);
}
