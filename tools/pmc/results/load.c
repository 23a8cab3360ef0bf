/* Reads a JSON report. Keys that it does not know are passed over. */
#include "outline.h"
#include "results.h"

#include <setjmp.h>

enum {
    FORMAT_VERSION = 1,
    DEEPEST_PATH = 2048 /* twice what the header allows */
};

static const struct shape region_shape = {{{"places", NULL}}};
static const struct shape thread_shape = {{{"regions", &region_shape}}};
static const struct shape report_shape = {{{"regions", &region_shape},
                                           {"threads", &thread_shape},
                                           {"problems", NULL},
                                           {"data", NULL},
                                           {"sources", NULL}}};

struct loader {
    struct results *results;
    struct json_text text;
    struct region *root;   /* of the regions that are being loaded */
    struct region *region; /* of the places */
    jmp_buf escape;
    const char *volatile why;
};

static _Noreturn void refuse(struct loader *loader, const char *why)
{
    loader->why = why;
    longjmp(loader->escape, 1);
}

static void require(struct loader *loader, bool condition, const char *key, const char *kind)
{
    if (!condition)
        refuse(loader,
               text_of("it is damaged: a \"%s\" is missing, or is not %s; make the report again",
                       key, kind));
}

static json_t *list_at(struct loader *loader, json_t *object, const char *key)
{
    require(loader, json_is_array(json_object_get(object, key)), key, "a list");
    return json_object_get(object, key);
}

static _Noreturn void refuse_syntax(struct loader *loader)
{
    refuse(loader,
           text_of("line %zu is not JSON (%s); only a whole report saved as .json can be read",
                   loader->text.mistake_line, loader->text.mistake));
}

/* For the long lists that the shapes above name. */
static void load_each(struct loader *loader, const struct outline *holder, const char *key,
                      void (*load_item)(struct loader *loader, const struct outline *item))
{
    struct long_list list = outline_list(holder, key);

    for (struct outline item; outline_next(&list, &item); json_decref(item.json))
        load_item(loader, &item);
    if (loader->text.mistake)
        refuse_syntax(loader);
}

static uint64_t number_in(struct loader *loader, json_t *number, const char *key)
{
    require(loader, json_is_integer(number) && json_integer_value(number) >= 0, key,
            "a whole number");
    return (uint64_t)json_integer_value(number);
}

static uint64_t number_at(struct loader *loader, json_t *object, const char *key)
{
    return number_in(loader, json_object_get(object, key), key);
}

static bool has(json_t *object, const char *key)
{
    return json_object_get(object, key) && !json_is_null(json_object_get(object, key));
}

static uint64_t number_or(struct loader *loader, json_t *object, const char *key,
                          uint64_t otherwise)
{
    return has(object, key) ? number_at(loader, object, key) : otherwise;
}

/* NULL if there is none. */
static const char *optional_text(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? interned_copy(text) : NULL;
}

static const char *text_at(struct loader *loader, json_t *object, const char *key)
{
    require(loader, json_is_string(json_object_get(object, key)), key, "text");
    return optional_text(object, key);
}

static enum pmc_status status_of(struct loader *loader, json_t *value)
{
    const char *name = json_string_value(json_object_get(value, "status"));

    for (enum pmc_status status = PMC_EXACT; name && status <= PMC_UNAVAILABLE; status++) {
        if (strcmp(name, pmci_status_name(status)) == 0)
            return status;
    }
    refuse(loader,
           "it is damaged: an event of a region has no known \"status\"; make the report again");
}

static void load_histogram(struct loader *loader, struct value *value, json_t *pairs)
{
    json_t *pair;
    size_t i;

    json_array_foreach(pairs, i, pair) {
        uint64_t bucket = number_in(loader, json_array_get(pair, 0), "histogram");

        require(loader, bucket < PMCI_BUCKETS, "histogram", "in range");
        value_add_samples(loader->results, value, bucket,
                          number_in(loader, json_array_get(pair, 1), "histogram"));
    }
}

static void load_samples(struct loader *loader, struct value *value, json_t *from)
{
    struct pmc_stats *stats = &value->stats;

    stats->samples = 1; /* a stored report tells only that there were some */
    stats->min = number_at(loader, from, "min");
    stats->max = number_at(loader, from, "max");
    value->details.lacks_percentiles = json_is_null(json_object_get(from, "p50"));
    if (value->details.lacks_percentiles)
        return;
    stats->p50 = number_at(loader, from, "p50");
    stats->p99 = number_at(loader, from, "p99");
    stats->p90 = number_or(loader, from, "p90", stats->p99);
    value->details.p999 = number_or(loader, from, "p999", 0);
    value->details.has_p999 = has(from, "p999");
    load_histogram(loader, value, json_object_get(from, "histogram"));
}

static struct pmci_range load_range(struct loader *loader, json_t *from)
{
    if (!from)
        return (struct pmci_range){0};
    return (struct pmci_range){number_at(loader, from, "count"), number_at(loader, from, "least"),
                               number_at(loader, from, "most")};
}

/* The range of a single thread is not written. */
static void load_ranges(struct loader *loader, struct value *value, json_t *from, uint64_t threads)
{
    json_t *ranks = json_object_get(from, "by_rank");

    value->details.threads = load_range(loader, json_object_get(from, "by_thread"));
    if (threads == 1 && value->stats.status == PMC_EXACT)
        value->details.threads = (struct pmci_range){1, value->stats.total, value->stats.total};
    value->details.ranks = load_range(loader, ranks);
    value->details.slowest = ranks ? text_at(loader, ranks, "slowest") : NULL;
}

static struct pmci_spread load_spread(struct loader *loader, json_t *from)
{
    struct pmci_spread spread = {.runs = number_at(loader, from, "runs"),
                                 .least = number_at(loader, from, "least"),
                                 .most = number_at(loader, from, "most"),
                                 .has_interval = has(from, "high")};

    spread.low = spread.has_interval ? number_at(loader, from, "low") : spread.least;
    spread.high = number_or(loader, from, "high", spread.most);
    return spread;
}

static void load_value(struct loader *loader, struct value *value, json_t *from)
{
    struct pmc_stats *stats = &value->stats;
    json_t *spread = json_object_get(from, "spread");

    stats->status = status_of(loader, from);
    stats->reason = optional_text(from, "reason");
    if (!pmci_has_value(stats))
        return;
    stats->total = number_at(loader, from, "total");
    stats->self = number_at(loader, from, "self");
    stats->raw = number_or(loader, from, "raw", stats->total);
    stats->overhead = number_or(loader, from, "overhead", 0);
    stats->coverage =
        has(from, "coverage") ? json_number_value(json_object_get(from, "coverage")) : 1;
    require(loader, stats->coverage >= 0 && stats->coverage <= 1, "coverage", "from 0 to 1");
    if (has(from, "min"))
        load_samples(loader, value, from);
    if (spread)
        value->spread = load_spread(loader, spread);
}

static struct region *follow_path(struct loader *loader, struct region *region, json_t *path)
{
    json_t *name;
    size_t depth;

    require(loader, json_array_size(path) - 1 < DEEPEST_PATH, "path", "a list of 1 to 2048 names");
    json_array_foreach(path, depth, name) {
        require(loader, json_is_string(name), "path", "a list of names");
        region = region_child(region, json_string_value(name));
    }
    require(loader, !region->values, "path", "unique");
    return region;
}

/* The texts of a list, each followed by a newline; NULL if there are none. */
static const char *chain_at(struct loader *loader, json_t *object, const char *key)
{
    json_t *list = json_object_get(object, key);
    size_t size = 0;
    char *chain;
    char *end;
    json_t *item;
    size_t i;

    json_array_foreach(list, i, item) {
        require(loader, json_is_string(item) || json_is_null(item), key, "a list of texts");
        size += json_string_length(item) + 1;
    }
    if (size == 0)
        return NULL;
    end = chain = NEW(char, size);
    json_array_foreach(list, i, item) {
        end = stpcpy(stpcpy(end, json_is_null(item) ? "" : json_string_value(item)), "\n");
    }
    return interned(chain);
}

static void load_place(struct loader *loader, const struct outline *item)
{
    const struct pmci_report *report = &loader->results->report;
    json_t *from = item->json;
    struct place key = {.function = text_at(loader, from, "function"),
                        .object = optional_text(from, "object"),
                        .line = optional_text(from, "line"),
                        .callers = chain_at(loader, from, "callers"),
                        .caller_lines = chain_at(loader, from, "caller_lines"),
                        .own_function = optional_text(from, "own_function"),
                        .own_line = optional_text(from, "own_line"),
                        .data = optional_text(from, "data"),
                        .callee = optional_text(from, "callee")};
    struct place *place = place_like(loader->region, key, report->event_count);

    place->calls += number_or(loader, from, "calls", 0);
    place->fetched += number_or(loader, from, "fetched_bytes", 0);
    place->used += number_or(loader, from, "used_bytes", 0);
    for (unsigned event = 0; event < report->event_count; event++)
        place->counts[event] +=
            number_or(loader, json_object_get(from, "counts"), report->events[event].name, 0);
}

static double real_in(struct loader *loader, json_t *number, const char *key)
{
    require(loader, json_is_number(number), key, "a number");
    return json_number_value(number);
}

static double amount_at(struct loader *loader, json_t *object, const char *key)
{
    double amount = real_in(loader, json_object_get(object, key), key);

    require(loader, amount >= 0 && amount < 1e19, key, "an amount");
    return amount;
}

static struct pmci_comparison load_comparison(struct loader *loader, json_t *from)
{
    bool has_interval = has(from, "low");

    return (struct pmci_comparison){.baseline = text_at(loader, from, "baseline"),
                                    .event = text_at(loader, from, "event"),
                                    .ratio = amount_at(loader, from, "ratio"),
                                    .low = has_interval ? amount_at(loader, from, "low") : 0,
                                    .high = has_interval ? amount_at(loader, from, "high") : 0,
                                    .has_interval = has_interval};
}

static const struct pmci_bench_facts *load_facts(struct loader *loader, json_t *from)
{
    struct pmci_bench_facts facts = {.threads = number_at(loader, from, "threads"),
                                     .has_cpu_ns = has(from, "cpu_time")};
    json_t *counters = json_object_get(from, "counters");
    const char *name;
    json_t *value;

    if (facts.has_cpu_ns)
        facts.cpu_ns = amount_at(loader, from, "cpu_time");
    require(loader, json_object_size(counters) <= PMCI_MOST_FIGURES, "counters", "8 at most");
    json_object_foreach(counters, name, value) {
        double figure = real_in(loader, value, "counters");

        require(loader, figure > -1e19 && figure < 1e19, "counters", "in range");
        facts.figures[facts.figure_count++] =
            (struct pmci_bench_figure){interned_copy(name), figure};
    }
    if (has(from, "relative"))
        facts.comparison = load_comparison(loader, json_object_get(from, "relative"));
    return memcpy(NEW(struct pmci_bench_facts, 0), &facts, sizeof facts);
}

static const char *other_threads_at(json_t *region)
{
    const char *word = optional_text(region, "other_threads");

    if (!word)
        return NULL;
    return strcmp(word, PMCI_THREADS_INCLUDED) == 0 ? PMCI_THREADS_INCLUDED : PMCI_THREADS_EXCLUDED;
}

static void load_region(struct loader *loader, const struct outline *item)
{
    const struct pmci_report *report = &loader->results->report;
    json_t *from = item->json;
    struct region *region = follow_path(loader, loader->root, list_at(loader, from, "path"));

    region->calls = number_at(loader, from, "calls");
    region->threads = number_or(loader, from, "thread_count", 0);
    region->other_threads = other_threads_at(from);
    region->operations = number_or(loader, from, "operations", 0);
    region->items = number_or(loader, from, "items", 0);
    region->bytes = number_or(loader, from, "bytes", 0);
    if (region->operations && has(from, "benchmark"))
        region->facts = load_facts(loader, json_object_get(from, "benchmark"));
    loader->region = region;
    load_each(loader, item, "places", load_place);
    set_clear(&region->places_by_key);
    region->values = NEW_EXACTLY(struct value, report->event_count);
    for (unsigned event = 0; event < report->event_count; event++) {
        const char *name = report->events[event].name;
        json_t *value = json_object_get(json_object_get(from, "events"), name);

        require(loader, json_is_object(value), name, "a value, in a region");
        load_value(loader, &region->values[event], value);
        load_ranges(loader, &region->values[event], value, region->threads);
        region->values[event].stats.calls = region->calls;
    }
}

static void load_regions(struct loader *loader, struct region *root, const struct outline *holder)
{
    list_at(loader, holder->json, "regions");
    loader->root = root;
    load_each(loader, holder, "regions", load_region);
}

static void load_thread(struct loader *loader, const struct outline *item)
{
    struct thread_view view = {text_at(loader, item->json, "name"),
                               (long)number_at(loader, item->json, "tid"), NEW(struct region, 0)};

    results_add_view(loader->results, view);
    load_regions(loader, view.root, item);
}

static void load_problem(struct loader *loader, const struct outline *item)
{
    struct pmci_report_problem problem = {text_at(loader, item->json, "kind"),
                                          text_at(loader, item->json, "message"),
                                          number_or(loader, item->json, "count", 1), 0};

    results_copy_problem(loader->results, &problem);
}

static void load_events(struct loader *loader, json_t *events)
{
    struct pmci_report *report = &loader->results->report;
    json_t *from;
    size_t i;

    require(loader, json_array_size(events) <= PMC_MAX_EVENTS, "events", "a list of at most 32");
    json_array_foreach(events, i, from) {
        report->events[report->event_count++] = (struct pmci_report_event){
            .name = text_at(loader, from, "name"),
            .source = optional_text(from, "source"),
            .read = optional_text(from, "read"),
            .reason = optional_text(from, "reason"),
            .encoding = optional_text(from, "encoding"),
            .meaning = optional_text(from, "meaning"),
            .scale = json_number_value(json_object_get(from, "scale")),
            .scale_unit = optional_text(from, "scale_unit"),
            .matches_accesses = json_is_true(json_object_get(from, "matches_accesses")),
            .is_time = strcmp(text_at(loader, from, "unit"), "ns") == 0,
            .is_corrected = json_is_true(json_object_get(from, "overhead_subtracted")),
        };
    }
}

static void load_sampling(struct loader *loader, json_t *sampling)
{
    struct results *results = loader->results;

    results->is_profile = true;
    results->has_callers = json_is_true(json_object_get(sampling, "callers"));
    results->lost_samples = number_at(loader, sampling, "lost");
    results->throttlings = number_at(loader, sampling, "throttled");
    for (unsigned i = 0; i < results->report.event_count; i++) {
        json_t *from =
            json_object_get(json_object_get(sampling, "events"), results->report.events[i].name);

        if (from)
            results->sampling[i] =
                (struct sampling){text_at(loader, from, "mechanism"),
                                  (unsigned)number_or(loader, from, "precision", 0),
                                  number_or(loader, from, "samples", 0),
                                  json_is_true(json_object_get(from, "fetches"))};
    }
}

static enum datum_kind datum_kind_named(const char *name)
{
    enum datum_kind kind = DATUM_HEAP;

    while (kind < DATUM_OTHER && strcmp(name, datum_kinds[kind]) != 0)
        kind++;
    return kind;
}

static void load_datum(struct loader *loader, const struct outline *item)
{
    json_t *from = item->json;
    struct datum like = {.id = text_at(loader, from, "id"),
                         .kind = datum_kind_named(text_at(loader, from, "kind")),
                         .name = text_at(loader, from, "name"),
                         .object = optional_text(from, "object"),
                         .line = optional_text(from, "line"),
                         .column = (unsigned)number_or(loader, from, "column", 0),
                         .callers = chain_at(loader, from, "callers"),
                         .caller_lines = chain_at(loader, from, "caller_lines")};
    struct datum *datum = results_datum(loader->results, like);

    datum->blocks = number_or(loader, from, "blocks", 0);
    datum->bytes = number_or(loader, from, "bytes", 0);
}

static void load_source(struct loader *loader, const struct outline *item)
{
    json_t *from = item->json;
    struct source_mark mark = {text_at(loader, from, "path"), text_at(loader, from, "hash"),
                               json_is_true(json_object_get(from, "newer_than_code"))};

    results_add_mark(loader->results, mark);
}

static void load_origin(struct loader *loader, json_t *document)
{
    struct texts *command = &loader->results->command;
    json_t *word;
    size_t i;

    loader->results->date = optional_text(document, "date");
    json_array_foreach(json_object_get(document, "command"), i, word) {
        require(loader, json_is_string(word), "command", "a list of texts");
        *APPEND(command->list, command->count) = interned_copy(json_string_value(word));
    }
}

static void load_machine(struct pmci_report *report, json_t *machine)
{
    const char *cpu = optional_text(machine, "cpu");
    const char *kernel = optional_text(machine, "kernel");

    report->architecture = optional_text(machine, "architecture");
    report->compiler = optional_text(machine, "compiler");
    report->libc = optional_text(machine, "libc");
    report->cache_model = optional_text(machine, "cache_model");
    for (size_t i = 0; i < PMCI_LENGTH(report->cache_sizes); i++)
        report->cache_sizes[i] = pmci_at_least_zero((uint64_t)json_integer_value(
            json_array_get(json_object_get(machine, "cache_sizes"), i)));
    pmci_append(report->cpu, sizeof report->cpu, cpu ? cpu : "");
    pmci_append(report->kernel, sizeof report->kernel, kernel ? kernel : "");
}

static void load_ranks(struct loader *loader, json_t *document)
{
    struct pmci_report *report = &loader->results->report;
    const char *host = optional_text(json_object_get(document, "machine"), "host");
    json_t *sum = json_object_get(document, "sum");

    pmci_append(report->host, sizeof report->host, host ? host : "");
    if (has(document, "rank"))
        report->rank =
            interned(text_of("%llu", (unsigned long long)number_at(loader, document, "rank")));
    report->ranks = (unsigned long)number_or(loader, sum, "reports", 0);
    report->are_ranks = json_is_true(json_object_get(sum, "ranks"));
}

static void load_report(struct loader *loader, const struct outline *outline)
{
    struct results *results = loader->results;
    json_t *document = outline->json;
    const char *format = json_string_value(json_object_get(document, "format"));

    if (!format || strcmp(format, "pmc-report") != 0)
        refuse(loader, "it is JSON, but no pmc report; `pmc run -o FILE.json` makes one");
    if (number_at(loader, document, "version") > FORMAT_VERSION)
        refuse(loader, "it is in a newer format than this pmc reads; upgrade pmc");
    results->is_loaded = true;
    load_machine(&results->report, json_object_get(document, "machine"));
    load_ranks(loader, document);
    load_origin(loader, document);
    results->has_data = json_is_array(json_object_get(document, "data"));
    load_each(loader, outline, "data", load_datum);
    load_each(loader, outline, "sources", load_source);
    for (size_t i = 0; i < CONDITIONS; i++)
        results->conditions[i] =
            optional_text(json_object_get(document, "conditions"), condition_keys[i]);
    results->report.runs = (unsigned long)number_or(loader, document, "runs", 1);
    results->report.threads = (unsigned long)number_or(loader, document, "thread_count", 1);
    load_events(loader, list_at(loader, document, "events"));
    if (has(document, "sampling"))
        load_sampling(loader, json_object_get(document, "sampling"));
    load_regions(loader, results->root, outline);
    load_each(loader, outline, "threads", load_thread);
    list_at(loader, document, "problems");
    load_each(loader, outline, "problems", load_problem);
}

/* Editors on Windows put a byte order mark first. */
static void load_text(struct loader *loader, const char *text, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    bool has_mark = size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
    struct outline outline;

    if (size == 0)
        refuse(loader, "it is empty; make the report again");
    if (text[0] == '\xff' || text[0] == '\xfe')
        refuse(loader, "it is UTF-16; save it as UTF-8");
    loader->text =
        (struct json_text){.start = text + (has_mark ? strlen(mark) : 0), .end = text + size};
    if (!outline_document(&loader->text, &report_shape, &outline))
        refuse_syntax(loader);
    load_report(loader, &outline);
    json_decref(outline.json);
}

static void try_load(struct loader *loader, const char *text, size_t size)
{
    if (!setjmp(loader->escape))
        load_text(loader, text, size);
}

struct results *results_load(const char *path, const char **why)
{
    struct loader loader = {.results = results_new()};
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;
    /* JSON has no null byte, so this reads it all, and stops early in most other files. */
    ssize_t size = file ? getdelim(&text, &capacity, '\0', file) : -1;

    if (!file || ferror(file) || (size < 0 && !feof(file)))
        loader.why = strerror(errno);
    else
        try_load(&loader, text, size < 0 ? 0 : (size_t)size);
    if (file)
        fclose(file);
    free(text);
    if (!loader.why)
        return loader.results;
    *why = loader.why;
    results_free(loader.results);
    return NULL;
}
