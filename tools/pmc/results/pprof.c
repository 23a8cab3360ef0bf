/* pprof's format: a gzipped protocol buffer. A sample's stack has its regions at the root, and in a
 * profile its callers and its function on those. */
#include "writers.h"

#define ZLIB_CONST
#include <zlib.h>

/* The numbers of the fields in pprof's profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
    ID = 1, /* of a mapping, a location or a function */
    TYPE_NAME = 1,
    TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_TEXT = 2,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_FILES = 8,
    MAPPING_HAS_LINES = 9,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4
};

enum {
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2,
    THE_MAPPING = 1,
    GZIP_WINDOW = 16 + MAX_WBITS,
    GZIP_MEMORY = 8
};

struct message {
    unsigned char *bytes;
    size_t size;
};

/* A function, as its name, whole name and file; or a location, as its function and line. */
struct item {
    uint64_t key[3];
    uint64_t id;
};

struct items {
    void *tree;
    uint64_t count;
};

struct pprof {
    const struct results *results;
    struct view_options options;
    struct pmci_sink *sink;
    z_stream gzip;
    struct numbering strings;
    struct items functions, locations;
    void *frames; /* items with the id of their location, for tsearch() */
    const char *default_type;
    unsigned events[PMC_MAX_EVENTS]; /* that have figures */
    unsigned event_count;
};

/* ---- The encoding ---- */

static void add_varint(struct message *message, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *APPEND(message->bytes, message->size) = (unsigned char)(number | 0x80);
    *APPEND(message->bytes, message->size) = (unsigned char)number;
}

static void add_number(struct message *message, unsigned field, uint64_t number)
{
    add_varint(message, field << 3 | WIRE_NUMBER);
    add_varint(message, number);
}

/* Frees the part. */
static void add_part(struct message *message, unsigned field, struct message part)
{
    add_varint(message, field << 3 | WIRE_BYTES);
    add_varint(message, part.size);
    for (size_t i = 0; i < part.size; i++)
        *APPEND(message->bytes, message->size) = part.bytes[i];
    free(part.bytes);
}

static struct message pair(unsigned field, uint64_t number, unsigned other_field, uint64_t other)
{
    struct message message = {0};

    add_number(&message, field, number);
    add_number(&message, other_field, other);
    return message;
}

/* Frees the message. */
static void compress_out(struct pprof *pprof, struct message message, int flush)
{
    z_stream *gzip = &pprof->gzip;
    unsigned char packed[4096];

    gzip->next_in = message.bytes;
    gzip->avail_in = (uInt)message.size;
    do {
        gzip->next_out = packed;
        gzip->avail_out = sizeof packed;
        deflate(gzip, flush);
        for (const unsigned char *byte = packed; byte < gzip->next_out; byte++)
            pmci_put_char(pprof->sink, (char)*byte);
    } while (gzip->avail_out == 0);
    gzip->next_in = gzip->next_out = NULL;
    free(message.bytes);
}

/* The profile's fields may come in any order, so each is written as soon as it is known. */
static void put_part(struct pprof *pprof, unsigned field, struct message part)
{
    struct message message = {0};

    add_part(&message, field, part);
    compress_out(pprof, message, Z_NO_FLUSH);
}

static uint64_t string(struct pprof *pprof, const char *text)
{
    return number_of_text(&pprof->strings, text);
}

static void put_text(struct pprof *pprof, unsigned field, const char *text)
{
    struct message message = {0};

    add_number(&message, field, string(pprof, text));
    compress_out(pprof, message, Z_NO_FLUSH);
}

/* Readers print these, and some take only UTF-8, so they are spelt as for a terminal. */
static void put_strings(struct pprof *pprof)
{
    for (size_t i = 0; i < pprof->strings.texts.count; i++) {
        struct pmci_sink sink;
        char *text;
        size_t size;

        pmci_sink_init(&sink, checked(open_memstream(&text, &size)), -1);
        pmci_put_text(&sink, pprof->strings.texts.list[i], PMCI_FOR_TERMINAL);
        pmci_sink_flush(&sink);
        fclose(sink.stream);
        put_part(pprof, PROFILE_STRING, (struct message){(unsigned char *)text, size});
    }
}

/* ---- Stacks ---- */

static int by_key(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct item, id));
}

/* Sets the item's id, and returns whether that is a new one. */
static bool identify(struct items *items, struct item *item)
{
    item->id = items->count + 1;
    item->id = ((struct item *)kept_like(item, sizeof *item, &items->tree, by_key))->id;
    if (item->id <= items->count)
        return false;
    items->count++;
    return true;
}

/* pprof shortens a name by its own rules unless the system's name differs from it. */
static uint64_t function_id(struct pprof *pprof, const char *name, const char *whole,
                            const char *file)
{
    struct item item = {.key = {string(pprof, name),
                                string(pprof, text_order(name, whole) ? whole : NULL),
                                string(pprof, file)}};

    if (identify(&pprof->functions, &item)) {
        struct message function = pair(ID, item.id, FUNCTION_NAME, item.key[0]);

        add_number(&function, FUNCTION_SYSTEM_NAME, item.key[1]);
        add_number(&function, FUNCTION_FILE, item.key[2]);
        put_part(pprof, PROFILE_FUNCTION, function);
    }
    return item.id;
}

static uint64_t location_id(struct pprof *pprof, uint64_t function, uint64_t line)
{
    struct item item = {.key = {function, line}};

    if (identify(&pprof->locations, &item)) {
        struct message location = pair(ID, item.id, LOCATION_MAPPING, THE_MAPPING);

        add_part(&location, LOCATION_LINE, pair(LINE_FUNCTION, function, LINE_NUMBER, line));
        put_part(pprof, PROFILE_LOCATION, location);
    }
    return item.id;
}

static uint64_t frame_location(struct pprof *pprof, struct frame frame)
{
    const char *name = pprof->options.shows_full_names ? frame.function : shortened(frame.function);
    unsigned long line;
    size_t length = split_line(frame.line, &line);
    const char *file = length ? interned(checked(strndup(frame.line, length))) : NULL;

    return location_id(pprof, function_id(pprof, name, frame.function, file), line);
}

/* A frame's texts are interned, and the same frame is in many stacks. */
static uint64_t frame_id(struct pprof *pprof, struct frame frame)
{
    struct item key = {.key = {(uintptr_t)frame.function, (uintptr_t)frame.line}};
    struct item *known = kept_like(&key, sizeof key, &pprof->frames, by_key);

    if (!known->id)
        known->id = frame_location(pprof, frame);
    return known->id;
}

static bool is_outside(const struct region *region)
{
    return region_is_process(region) && region->parent->child_count > 1;
}

/* Innermost first. Among functions, a region is set apart by brackets. */
static void add_regions(struct pprof *pprof, struct message *stack, const struct region *region)
{
    for (; region->parent; region = region->parent) {
        const char *name = is_outside(region) ? OUTSIDE_REGIONS : region->name;

        if (pprof->results->is_profile && !region_is_process(region))
            name = interned(text_of("[%s]", name));
        name = name[0] ? name : "\"\"";
        add_varint(stack, location_id(pprof, function_id(pprof, name, name, NULL), 0));
    }
}

static void add_label(struct pprof *pprof, struct message *sample, const char *key,
                      const char *text)
{
    if (text && text[0])
        add_part(sample, SAMPLE_LABEL,
                 pair(LABEL_KEY, string(pprof, key), LABEL_TEXT, string(pprof, text)));
}

/* ---- Samples ---- */

static struct message sample_of(struct pprof *pprof, struct message stack, const uint64_t *counts)
{
    struct message sample = {0};
    struct message values = {0};

    for (unsigned i = 0; i < pprof->event_count; i++)
        add_varint(&values, counts[pprof->events[i]]);
    add_part(&sample, SAMPLE_LOCATIONS, stack);
    add_part(&sample, SAMPLE_VALUES, values);
    return sample;
}

static void put_places(struct pprof *pprof, const struct region *region)
{
    const char *path = is_outside(region) ? OUTSIDE_REGIONS : region_path(region);

    for (size_t i = 0; i < region->place_count; i++) {
        const struct place *place = region->places[i];
        const struct datum *datum = datum_of(pprof->results, place);
        struct frames frames = frames_of(place);
        struct message stack = {0};
        struct message sample;

        while (frames.count > 0)
            add_varint(&stack, frame_id(pprof, frames.list[--frames.count]));
        free(frames.list);
        add_regions(pprof, &stack, region);
        sample = sample_of(pprof, stack, place->counts);
        add_label(pprof, &sample, "region", path);
        add_label(pprof, &sample, "object", place->object);
        add_label(pprof, &sample, "data", datum ? datum->id : NULL);
        put_part(pprof, PROFILE_SAMPLE, sample);
    }
}

static void put_self(struct pprof *pprof, const struct region *region)
{
    uint64_t counts[PMC_MAX_EVENTS] = {0};
    struct message stack = {0};

    for (unsigned i = 0; i < pprof->results->report.event_count; i++) {
        if (pmci_has_value(&region->values[i].stats))
            counts[i] = region_is_process(region) ? rest_of_process(region->parent, (int)i)
                                                  : region->values[i].stats.self;
    }
    add_regions(pprof, &stack, region);
    put_part(pprof, PROFILE_SAMPLE, sample_of(pprof, stack, counts));
}

/* ---- The whole ---- */

/* How many of the regions have the event with that status. */
static size_t regions_with(const struct pmci_report *report, unsigned event, enum pmc_status status)
{
    size_t count = 0;

    for (size_t i = 0; i < report->sections->size; i++) {
        const struct pmc_stats *stats = report->sections->rows[i].stats;

        count += stats && stats[event].status == status;
    }
    return count;
}

/* The format has neither statuses nor null, so the type's name and the comments must tell. */
static void put_sample_type(struct pprof *pprof, unsigned index)
{
    const struct results *results = pprof->results;
    const struct pmci_report *report = &results->report;
    const struct pmci_report_event *event = &report->events[index];
    size_t exact = regions_with(report, index, PMC_EXACT);
    size_t scaled = regions_with(report, index, PMC_SCALED);
    size_t lacking =
        regions_with(report, index, PMC_NOT_COUNTED) + regions_with(report, index, PMC_UNAVAILABLE);
    const char *name = text_of("%s%s%s", event->name, pmci_is_simulated(event) ? "-simulated" : "",
                               scaled && !results->is_profile ? "-scaled" : "");

    if (results->is_profile ? !results->sampling[index].mechanism : exact + scaled == 0) {
        put_text(pprof, PROFILE_COMMENT, text_of("%s has no figures, and is left out", name));
        return;
    }
    if (lacking && !results->is_profile)
        put_text(pprof, PROFILE_COMMENT,
                 text_of("%s stands as 0 where it was not counted: in %zu of %zu regions", name,
                         lacking, exact + scaled + lacking));
    if (pprof->event_count == 0 || pprof->options.event == (int)index)
        pprof->default_type = name;
    pprof->events[pprof->event_count++] = index;
    put_part(pprof, PROFILE_SAMPLE_TYPE,
             pair(TYPE_NAME, string(pprof, name), TYPE_UNIT,
                  string(pprof, event->is_time ? "nanoseconds" : "count")));
}

/* It says that all is named already, so that a reader looks for no program. */
static void put_mapping(struct pprof *pprof)
{
    const struct texts *command = &pprof->results->command;
    struct message mapping =
        pair(ID, THE_MAPPING, MAPPING_FILE, string(pprof, command->count ? command->list[0] : ""));

    add_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
    add_number(&mapping, MAPPING_HAS_FILES, true);
    add_number(&mapping, MAPPING_HAS_LINES, true);
    put_part(pprof, PROFILE_MAPPING, mapping);
}

void write_pprof(struct pmci_sink *sink, const struct results *results, struct view_options options)
{
    const struct pmci_report *report = &results->report;
    struct pprof pprof = {.results = results, .options = options, .sink = sink};

    if (isatty(sink->descriptor))
        die("pprof's format is binary, and is not for a terminal; use -o FILE.pb.gz");
    if (deflateInit2(&pprof.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        die("out of memory");
    string(&pprof, ""); /* must be the first */
    put_mapping(&pprof);
    for (unsigned i = 0; i < report->event_count; i++)
        put_sample_type(&pprof, i);
    put_text(&pprof, PROFILE_DEFAULT_TYPE, pprof.default_type);
    for (size_t i = 0; i < report->problem_count; i++)
        put_text(&pprof, PROFILE_COMMENT, report->problems[i].message);
    for (size_t i = 0; pprof.event_count > 0 && i < report->sections->size; i++) {
        const struct region *region = report->sections->rows[i].origin;

        if (region)
            (results->is_profile ? put_places : put_self)(&pprof, region);
    }
    put_strings(&pprof);
    compress_out(&pprof, (struct message){0}, Z_FINISH);
    deflateEnd(&pprof.gzip);
}
