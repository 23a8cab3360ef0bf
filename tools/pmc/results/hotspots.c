/* A profile for people: for each event, the top places of each region. */
#include "writers.h"

#include <pmc_impl/format/write_table.h>

enum {
    USUAL_TOP = 10,
    TOP_CHAINS = 3,
    LONGEST_CHAIN = 12
};

enum column {
    NAME,
    SHARE,
    COUNT,
    LINE,
    OBJECT,
    COLUMNS
};

/* A line of the table. Places that it adds up are next to each other in `members`. */
struct entry {
    const char *name, *line, *object;
    uint64_t count; /* 0 leaves it blank */
    unsigned depth;
    struct place **members;
    size_t member_count;
};

struct table {
    const struct results *results;
    struct view_options options;
    enum pmci_escape escape;
    unsigned event;
    uint64_t total;
    struct entry *entries;
    size_t count;
};

typedef int place_comparison(const void *a, const void *b, void *table);

bool take_profile_option(struct view_options *options, int option)
{
    static const char *const groupings[] = {"line", "function", "object", NULL};

    if (option == 'B')
        options->grouping = (enum grouping)word_option("--by", optarg, groupings);
    if (option == 'T')
        options->top = number_option("--top", optarg, 1, 1000000);
    options->shows_callers |= option == 'g';
    return option == 'B' || option == 'T' || option == 'g';
}

static int by_grouping(const void *first, const void *second, void *table)
{
    const struct place *a = *(struct place *const *)first;
    const struct place *b = *(struct place *const *)second;
    enum grouping grouping = ((const struct table *)table)->options.grouping;
    int order = text_order(a->object, b->object);

    order = order || grouping == GROUP_BY_OBJECT ? order : text_order(a->function, b->function);
    return order || grouping != GROUP_BY_LINE ? order : text_order(a->line, b->line);
}

static int by_callers(const void *a, const void *b, void *table)
{
    (void)table;
    return text_order((*(struct place *const *)a)->callers, (*(struct place *const *)b)->callers);
}

/* Equal counts keep the order that they had. */
static int greatest_first(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;

    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->members, b->members);
}

/* Splits an entry into those of its members that are alike. Returns how many have a count. */
static size_t split(struct table *table, struct entry whole, place_comparison *compare,
                    struct entry **parts)
{
    size_t count = 0;

    *parts = NEW(struct entry, whole.member_count);
    qsort_r(whole.members, whole.member_count, sizeof *whole.members, compare, table);
    for (size_t i = 0; i < whole.member_count; i++) {
        if (i == 0 || compare(&whole.members[i - 1], &whole.members[i], table) != 0)
            (*parts)[count++] =
                (struct entry){.depth = whole.depth + 1, .members = &whole.members[i]};
        (*parts)[count - 1].count += whole.members[i]->counts[table->event];
        (*parts)[count - 1].member_count++;
    }
    qsort(*parts, count, sizeof **parts, greatest_first);
    while (count > 0 && (*parts)[count - 1].count == 0)
        count--;
    return count;
}

/* Innermost first, and as far as main(). */
static void add_chain(struct table *table, struct entry chain)
{
    const char *callers = chain.members[0]->callers;
    const char *end = callers ? callers + strlen(callers) : NULL;

    for (int shown = 1; end != callers; shown++) {
        const char *gap = memrchr(callers, '\n', (size_t)(end - callers) - 1);
        const char *name = gap ? gap + 1 : callers;

        chain.name = text_of("from %.*s%s", (int)(end - name) - 1, name,
                             gap && shown == LONGEST_CHAIN ? ", and so on" : "");
        *APPEND(table->entries, table->count) = chain;
        chain = (struct entry){.depth = chain.depth + (shown == 1)};
        end = shown == LONGEST_CHAIN || strncmp(name, "main\n", strlen("main\n")) == 0 ? callers
                                                                                       : name;
    }
}

static void add_place(struct table *table, struct entry entry)
{
    const struct place *place = entry.members[0];
    enum grouping grouping = table->options.grouping;
    struct entry *chains = NULL;
    size_t count;

    entry.name = grouping == GROUP_BY_OBJECT && place->object ? place->object : place->function;
    entry.object = grouping == GROUP_BY_OBJECT ? NULL : place->object;
    if (grouping == GROUP_BY_LINE && place->line)
        entry.line = basename(place->line);
    *APPEND(table->entries, table->count) = entry;
    count = table->options.shows_callers ? split(table, entry, by_callers, &chains) : 0;
    for (size_t i = 0; i < count && i < TOP_CHAINS; i++)
        add_chain(table, chains[i]);
    free(chains);
}

static void add_region(struct table *table, struct entry region)
{
    size_t top = table->options.top ? table->options.top : USUAL_TOP;
    struct entry rest = {.count = region.count, .depth = 1};
    struct entry *places;
    size_t count = split(table, region, by_grouping, &places);

    *APPEND(table->entries, table->count) = region;
    for (size_t i = 0; i < count && i < top; i++) {
        add_place(table, places[i]);
        rest.count -= places[i].count;
    }
    if (count > top) {
        rest.name = text_of("(%zu more)", count - top);
        *APPEND(table->entries, table->count) = rest;
    }
    free(places);
}

static int regions_in_order(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;

    return a->count != b->count ? ORDER(b->count, a->count) : strcmp(a->name, b->name);
}

static void fill(struct table *table)
{
    const struct region *root = table->results->root;
    const struct pmci_section *section = table->results->report.sections;
    struct entry *regions = NEW(struct entry, section->size);
    size_t count = 0;

    table->total = region_count_below(root, table->event);
    for (const struct pmci_row *row = section->rows; row < section->rows + section->size; row++) {
        const struct region *region = row->origin;
        uint64_t own = region ? region_own_count(region, table->event) : 0;

        if (own == 0)
            continue;
        regions[count++] = (struct entry){.name = region_is_process(region) && root->child_count > 1
                                                      ? OUTSIDE_REGIONS
                                                      : region_path(region),
                                          .count = own,
                                          .members = region->places,
                                          .member_count = region->place_count};
    }
    qsort(regions, count, sizeof *regions, regions_in_order);
    for (size_t i = 0; i < count; i++)
        add_region(table, regions[i]);
    free(regions);
}

static void put_count(struct pmci_sink *sink, const struct table *table, uint64_t count)
{
    if (table->results->report.events[table->event].is_time)
        pmci_put_duration(sink, count);
    else
        pmci_put_grouped(sink, count, ',');
}

static void put_cell(struct pmci_sink *sink, const struct pmci_grid *grid, size_t line,
                     unsigned column)
{
    static const char *const headings[] = {NULL, "share", "self", "line", "object"};
    const struct table *table = grid->content;
    const struct pmci_table names = {&table->results->report, NULL, 0, table->escape, 0};
    const struct entry *entry = line ? &table->entries[line - 1] : NULL;

    if (!entry && column == NAME) {
        pmci_put_title_cell(sink, &names, names.report->events[table->event].name, table->event);
    } else if (!entry) {
        pmci_put(sink, headings[column]);
    } else if (column == NAME) {
        pmci_put_region_name(sink, &names,
                             &(struct pmci_row){.name = entry->name, .depth = entry->depth});
    } else if (column == SHARE && entry->count) {
        pmci_put_decimal(sink, 100 * (double)entry->count / (double)table->total, 1);
        pmci_put(sink, "%");
    } else if (column == COUNT && entry->count) {
        put_count(sink, table, entry->count);
    } else if (column >= LINE) {
        const char *text = column == LINE ? entry->line : entry->object;

        pmci_put_text(sink, text ? text : "", table->escape);
    }
}

static void put_method(struct pmci_sink *sink, const struct table *table)
{
    const struct sampling *sampling = &table->results->sampling[table->event];
    const struct region *process = region_find(table->results->root, PROCESS_REGION);
    const struct pmc_stats *whole =
        process && process->values ? &process->values[table->event].stats : NULL;

    pmci_put(sink, "- ");
    pmci_put_text(sink, table->results->report.events[table->event].name, table->escape);
    pmci_put(sink, ": ");
    if (strcmp(sampling->mechanism, BY_SIMULATOR) == 0) {
        pmci_put(sink, "every event, from the simulator\n");
        return;
    }
    pmci_put_grouped(sink, sampling->samples, ',');
    pmci_put(sink, sampling->samples == 1 ? " sample by " : " samples by ");
    pmci_put_text(sink, sampling->mechanism, table->escape);
    if (sampling->precision)
        pmci_put(sink, text_of(" at precision %u", sampling->precision));
    else if (strcmp(sampling->mechanism, "interrupt") == 0)
        pmci_put(sink, ", which is not precise, so a sample may fall a few lines late");
    if (whole && pmci_has_value(whole)) {
        pmci_put(sink, "; the whole process counted ");
        put_count(sink, table, whole->total);
    }
    if (whole && whole->status != PMC_EXACT && whole->reason) {
        pmci_put(sink, "; ");
        pmci_put_text(sink, whole->reason, table->escape);
    }
    pmci_put(sink, "\n");
}

static void put_table(struct pmci_sink *sink, struct table *table)
{
    struct pmci_grid grid = {.columns = COLUMNS,
                             .also_left = 1 << LINE | 1 << OBJECT,
                             .markdown = table->escape == PMCI_FOR_MARKDOWN,
                             .put_cell = put_cell,
                             .content = table};

    fill(table);
    grid.bold_headings = table->results->report.colour && !grid.markdown;
    grid.lines = 1 + table->count;
    pmci_grid_measure(&grid);
    if (table->count > 0) {
        pmci_put(sink, "\n");
        pmci_grid_put(sink, &grid);
    }
    free(table->entries);
}

void write_hotspots(struct pmci_sink *sink, const struct results *results,
                    struct view_options options, enum pmci_escape escape)
{
    const struct pmci_report *report = &results->report;

    pmci_put(sink, escape == PMCI_FOR_MARKDOWN ? "### " : "");
    pmci_put(sink, "pmc: where the events happened");
    pmci_put(sink, report->runs > 1 ? text_of("; the mean of %lu runs\n", report->runs) : "\n");
    for (unsigned i = 0; i < report->event_count; i++) {
        if (results->sampling[i].mechanism && (options.event < 0 || options.event == (int)i))
            put_table(sink, &(struct table){results, options, escape, .event = i});
    }
    pmci_put(sink, escape == PMCI_FOR_MARKDOWN ? "\n### Method\n\n" : "\nMethod\n");
    for (unsigned i = 0; i < report->event_count; i++) {
        if (results->sampling[i].mechanism)
            put_method(sink, &(struct table){results, options, escape, .event = i});
    }
    pmci_put_meanings(sink, report, escape);
    pmci_put_problems(sink, report, escape);
}
