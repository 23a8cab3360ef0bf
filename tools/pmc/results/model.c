/* Results, their regions and their places: making them, finding them and freeing them. */
#include "results.h"

#include <search.h>

const char *const condition_keys[CONDITIONS] = {
    [EVENT_LIST] = "events",
    [REGION_GLOBS] = "regions",
    [FUNCTION_GLOBS] = "functions",
    [FUNCTIONS_BY] = "functions_by",
    [SUITE] = "benchmarks",
    [PLACES] = "places",
    [PASSES] = "passes",
    [STRING_ROUTINES] = "string_routines",
    [TUNABLES] = "glibc_tunables",
    [ASLR] = "aslr",
    [CPU_FEATURES] = "cpu_features",
    [INHERIT] = "inherit",
    [SHARED_FIGURES] = "shared_figures",
    [CLOCK] = "clock",
    [CLOCK_STEP] = "clock_step",
    [MODEL] = "model",
    [ENDED_EARLY] = "ended_early",
    [JUDGE] = "judge",
    [RULES] = "rules",
    [OUTSIDE_FIGURE] = "outside_regions",
};

struct results *results_new(void)
{
    struct results *results = NEW(struct results, 0);

    results->root = NEW(struct region, 0);
    return results;
}

/* They follow the place in one block, until more events are appended. */
static uint64_t *first_counts(struct place *place)
{
    return (uint64_t *)(void *)(place + 1);
}

static void region_free(struct region *region)
{
    tdestroy(region->children_by_name, keep_item);
    set_clear(&region->places_by_key);
    for (size_t i = 0; i < region->child_count; i++)
        region_free(region->children[i]);
    for (size_t i = 0; i < region->place_count; i++) {
        if (region->places[i]->counts != first_counts(region->places[i]))
            free(region->places[i]->counts);
        free(region->places[i]);
    }
    free(region->children);
    free(region->places);
    free(region->values);
    free((char *)region->name);
    free(region);
}

void results_free(struct results *results)
{
    region_free(results->root);
    for (size_t i = 0; i < results->view_count; i++)
        region_free(results->views[i].root);
    pmci_arena_release(&results->histograms);
    results_free_data(results);
    free(results->sources);
    free(results->command.list);
    free(results->views);
    free(results->files.list);
    results_free_problems(results);
    free(results);
}

bool is_baseline(const struct results *results)
{
    return results->is_loaded && results->conditions[STRING_ROUTINES];
}

bool is_old_baseline(const struct results *results)
{
    return is_baseline(results) && !results->conditions[CLOCK];
}

void results_add_view(struct results *results, struct thread_view view)
{
    results->views = grown(results->views, results->view_count, sizeof view);
    results->views[results->view_count++] = view;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct region *)a)->name, ((const struct region *)b)->name);
}

struct region *region_find(const struct region *parent, const char *name)
{
    struct region key = {.name = name};
    struct region **found = parent ? tfind(&key, &parent->children_by_name, by_name) : NULL;

    return found ? *found : NULL;
}

struct region *region_child(struct region *parent, const char *name)
{
    struct region *child = region_find(parent, name);

    if (child)
        return child;
    child = checked(calloc(1, sizeof *child));
    child->name = checked(strdup(name));
    child->parent = parent;
    checked(tsearch(child, &parent->children_by_name, by_name));
    parent->children = grown(parent->children, parent->child_count, sizeof *parent->children);
    parent->children[parent->child_count++] = child;
    return child;
}

struct region *region_with_values(struct region *region, const struct results *results)
{
    const struct pmc_stats missing = {.status = PMC_NOT_COUNTED,
                                      .reason = "its process ended without a report"};

    if (region->values)
        return region;
    region->values = NEW_EXACTLY(struct value, results->report.event_count);
    for (unsigned i = 0; i < results->report.event_count; i++)
        region->values[i].stats = missing;
    return region;
}

void set_process_count(struct results *results, unsigned event, struct pmc_count count)
{
    struct region *process = region_child(results->root, PROCESS_REGION);
    uint64_t value = count.value;

    if (!process->values)
        process->values = NEW_EXACTLY(struct value, results->report.event_count);
    process->calls = 1;
    process->values[event].gave_way = false;
    process->values[event].stats = (struct pmc_stats){.status = count.status,
                                                      .reason = count.reason,
                                                      .calls = 1,
                                                      .total = value,
                                                      .self = value,
                                                      .raw = count.raw,
                                                      .samples = count.status == PMC_EXACT,
                                                      .min = value,
                                                      .p50 = value,
                                                      .p90 = value,
                                                      .p99 = value,
                                                      .max = value,
                                                      .coverage = count.coverage};
}

const char *reported_name(const struct region *parent, const char *name)
{
    static char *spelt;
    char *end;

    if (!parent->parent && strcmp(name, PROCESS_REGION) == 0)
        return "\"" PROCESS_REGION "\"";
    end = spelt = checked(realloc(spelt, strlen("\\xff") * strlen(name) + 1));
    while (*name) {
        uint32_t code;
        unsigned length = pmci_utf8_decode(name, &code);

        end = length ? mempcpy(end, name, length) : end + sprintf(end, "\\x%02hhx", *name);
        name += length ? length : 1;
    }
    *end = '\0';
    return spelt;
}

uint64_t region_total(const struct region *region, int event)
{
    uint64_t total = 0;

    if (region->values)
        return pmci_has_value(&region->values[event].stats) ? region->values[event].stats.total : 0;
    for (size_t i = 0; i < region->child_count; i++)
        total += region_total(region->children[i], event);
    return total;
}

uint64_t region_own_count(const struct region *region, unsigned event)
{
    uint64_t count = 0;

    for (size_t i = 0; i < region->place_count; i++)
        count += region->places[i]->counts[event];
    return count;
}

uint64_t region_count_below(const struct region *region, unsigned event)
{
    uint64_t count = region_own_count(region, event);

    for (size_t i = 0; i < region->child_count; i++)
        count += region_count_below(region->children[i], event);
    return count;
}

struct sibling {
    struct region *region;
    uint64_t total; /* worked out once, as it may be that of a whole tree */
};

static int sibling_order(const void *first, const void *second)
{
    const struct sibling *one = first;
    const struct sibling *other = second;
    const struct region *a = one->region;
    const struct region *b = other->region;

    if (region_is_process(a) != region_is_process(b))
        return region_is_process(a) ? -1 : 1;
    if (one->total != other->total)
        return ORDER(other->total, one->total);
    return (a->operations && b->operations ? strverscmp : strcmp)(a->name, b->name);
}

void sort_children(struct region *parent, int event)
{
    struct sibling *siblings;

    if (parent->child_count < 2)
        return;
    siblings = NEW(struct sibling, parent->child_count);
    for (size_t i = 0; i < parent->child_count; i++)
        siblings[i] = (struct sibling){parent->children[i],
                                       event < 0 ? 0 : region_total(parent->children[i], event)};
    qsort(siblings, parent->child_count, sizeof *siblings, sibling_order);
    for (size_t i = 0; i < parent->child_count; i++)
        parent->children[i] = siblings[i].region;
    free(siblings);
}

void region_take_facts(struct region *to, const struct region *from)
{
    to->threads = from->threads;
    to->other_threads = from->other_threads;
    to->operations = from->operations;
    to->items = from->items;
    to->bytes = from->bytes;
    to->facts = from->facts;
}

bool region_is_process(const struct region *region)
{
    return region->parent && !region->parent->parent && strcmp(region->name, PROCESS_REGION) == 0;
}

bool has_regions(const struct region *region)
{
    for (size_t i = 0; i < region->child_count; i++) {
        if (has_regions(region->children[i]))
            return true;
    }
    return region->values && !region_is_process(region);
}

bool region_is_lone_process(const struct region *region)
{
    return region_is_process(region) && !has_regions(region->parent);
}

static void put_path(FILE *stream, const struct region *region, const char *escaped)
{
    if (region->parent->parent) {
        put_path(stream, region->parent, escaped);
        fputc('/', stream);
    }
    for (const char *rest = region->name; *rest;) {
        rest += fwrite(rest, 1, strcspn(rest, escaped), stream);
        if (*rest)
            fprintf(stream, "\\%c", *rest++);
    }
}

static char *path_with(const struct region *region, const char *escaped)
{
    char *path = NULL;
    size_t size;
    FILE *stream = checked(open_memstream(&path, &size));

    put_path(stream, region, escaped);
    return checked(fclose(stream) == 0 ? path : NULL);
}

const char *region_path(const struct region *region)
{
    return region->parent->parent ? interned(path_with(region, "")) : region->name;
}

char *region_escaped_path(const struct region *region)
{
    return path_with(region, "/\\");
}

static const char *region_up(const void **parent)
{
    const struct region *region = *parent;

    *parent = region->parent;
    return region->name; /* the root has none */
}

struct pmci_glob_path region_glob_path(const struct region *region)
{
    return (struct pmci_glob_path){region->name, region->parent, region_up};
}

/* The names of a suite's benchmarks have slashes of their own. */
bool region_matches(const struct region *region, const char *glob)
{
    return pmci_glob_match(glob, region_glob_path(region)) ||
           (region->operations && pmci_glob_match_name(glob, strchr(glob, '\0'), region->name));
}

int text_order(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

int place_order(const void *first, const void *second)
{
    const struct place *a = first;
    const struct place *b = second;
    int order = text_order(a->function, b->function);

    order = order ? order : text_order(a->object, b->object);
    order = order ? order : text_order(a->line, b->line);
    order = order ? order : text_order(a->callee, b->callee);
    order = order ? order : text_order(a->own_line, b->own_line);
    order = order ? order : text_order(a->own_function, b->own_function);
    order = order ? order : text_order(a->data, b->data);
    order = order ? order : text_order(a->callers, b->callers);
    return order ? order : text_order(a->caller_lines, b->caller_lines);
}

static uint64_t place_hash(const void *item)
{
    const struct place *place = item;
    const char *const texts[] = {place->function, place->object,   place->line,
                                 place->callee,   place->own_line, place->own_function,
                                 place->data,     place->callers,  place->caller_lines};
    uint64_t hash = 0;

    for (size_t i = 0; i < PMCI_LENGTH(texts); i++)
        hash = 31 * hash + pmci_hash(texts[i] ? texts[i] : "");
    return hash;
}

struct place *place_like(struct region *region, struct place key, unsigned events)
{
    static const struct set_kind kind = {place_hash, place_order};
    struct set *known = &region->places_by_key;
    struct place *place;
    void **slot;

    if (known->count != region->place_count) {
        set_clear(known);
        for (size_t i = 0; i < region->place_count; i++)
            *set_slot(known, &kind, region->places[i]) = region->places[i];
    }
    slot = set_slot(known, &kind, &key);
    if (*slot)
        return *slot;
    *slot = place = checked(calloc(1, sizeof *place + events * sizeof *place->counts));
    *place = key;
    place->counts = first_counts(place);
    place->calls = place->fetched = place->used = 0;
    *APPEND(region->places, region->place_count) = place;
    return place;
}

void value_add_samples(struct results *owner, struct value *value, uint64_t bucket, uint64_t calls)
{
    uint64_t middle = pmci_bucket_middle(bucket);

    if (value->extra.end_bucket == 0)
        pmci_tally_clear(&value->tally, &value->extra);
    if (!pmci_tally_widen(&value->tally, &value->extra, &owner->histograms, middle, middle))
        die("out of memory");
    *pmci_bucket_at(value->tally.origin, bucket) += calls;
}
