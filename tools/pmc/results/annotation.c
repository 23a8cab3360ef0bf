/* The hottest source, with each line's counts beside it. */
#include "listing.h"

enum {
    CONTEXT = 3 /* lines before and after a hot one */
};

struct counted_line {
    const char *line; /* FILE:NUMBER */
    const char *path;
    unsigned long number;
    uint64_t counts[PMC_MAX_EVENTS];
    bool is_hot;
};

struct counted_file {
    struct counted_line *lines, *end;
    uint64_t counts[PMC_MAX_EVENTS];
    bool is_hot;
};

struct annotation {
    struct listing *listing;
    struct counted_line *lines; /* by file and number */
    size_t line_count;
    uint64_t without_line[PMC_MAX_EVENTS];
};

static int by_line_alone(const void *first, const void *second, void *listing)
{
    return text_order(line_shown(listing, *(struct place *const *)first),
                      line_shown(listing, *(struct place *const *)second));
}

static int by_position(const void *first, const void *second)
{
    const struct counted_line *a = first;
    const struct counted_line *b = second;
    int order = text_order(a->path, b->path);

    return order ? order : ORDER(a->number, b->number);
}

static void add_counts(uint64_t *sums, const uint64_t *counts, const struct listing *listing)
{
    for (unsigned i = 0; i < listing->results->report.event_count; i++)
        sums[i] += counts[i];
}

/* Returns the counts that the line adds to. */
static uint64_t *counts_of_line(struct annotation *annotation, const char *line)
{
    struct counted_line *last =
        annotation->line_count ? &annotation->lines[annotation->line_count - 1] : NULL;
    unsigned long number;
    size_t length = split_line(line, &number);

    if (number == 0)
        return annotation->without_line;
    if (!last || text_order(last->line, line) != 0) {
        last = APPEND(annotation->lines, annotation->line_count);
        *last = (struct counted_line){
            .line = line, .path = interned(checked(strndup(line, length))), .number = number};
    }
    return last->counts;
}

static void count_lines(struct annotation *annotation)
{
    struct listing *listing = annotation->listing;
    struct group all = all_places(listing);

    if (all.size > 1)
        qsort_r(all.places, all.size, sizeof *all.places, by_line_alone, listing);
    for (size_t i = 0; i < all.size; i++)
        add_counts(counts_of_line(annotation, line_shown(listing, all.places[i])),
                   all.places[i]->counts, listing);
    free(all.places);
}

static int lines_by_count(const void *first, const void *second, void *event)
{
    int order = ORDER(((const struct counted_line *)second)->counts[*(unsigned *)event],
                      ((const struct counted_line *)first)->counts[*(unsigned *)event]);

    return order ? order : by_position(first, second);
}

/* The top lines of the event, but unless --top says how many, none with under a hundredth. */
static void mark_hot_lines(struct annotation *annotation, unsigned event)
{
    const struct listing *listing = annotation->listing;
    struct counted_line *lines = annotation->lines;
    uint64_t total = annotation->without_line[event];

    qsort_r(lines, annotation->line_count, sizeof *lines, lines_by_count, &event);
    for (size_t i = 0; i < annotation->line_count; i++)
        total += lines[i].counts[event];
    for (size_t i = 0; i < pmci_min(annotation->line_count, usual_top(listing)); i++)
        lines[i].is_hot |= lines[i].counts[event] > (listing->options.top ? 0 : total / 100);
}

static struct listing_row row_with(const struct listing *listing, const uint64_t *counts)
{
    uint64_t *copy = NEW(uint64_t, PMC_MAX_EVENTS);

    add_counts(copy, counts, listing);
    return (struct listing_row){.count = counts[listing->event], .counts = copy};
}

/* `counted` is the first line with counts that is not before it. */
static void add_source_line(struct listing *listing, const struct counted_file *file,
                            const struct counted_line *counted, unsigned long number)
{
    const char *text = text_of_line(source_of(listing->results, file->lines->line), number);
    bool has_counts = counted < file->end && counted->number == number;
    struct listing_row row =
        has_counts ? row_with(listing, counted->counts) : (struct listing_row){0};

    if (!text && !has_counts)
        return;
    row.where = text_of("%5lu", number);
    row.what = text ? text : "";
    row.if_too_long = CUT_END;
    listing_add(listing, row);
}

static const char *seen_from_here(const char *path)
{
    char *folder = realpath(".", NULL);
    size_t length = folder ? strlen(folder) : 0;
    bool is_inside = folder && strncmp(path, folder, length) == 0 && path[length] == '/';

    free(folder);
    return is_inside ? path + length + 1 : path;
}

static void add_file(struct listing *listing, const struct counted_file *file)
{
    const char *doubt = source_doubt(source_of(listing->results, file->lines->line));
    struct listing_row heading = row_with(listing, file->counts);
    const struct counted_line *counted = file->lines;
    unsigned long next = 1;

    heading.what = seen_from_here(file->lines->path);
    listing_add(listing, heading);
    if (doubt)
        listing_add(listing, (struct listing_row){.what = text_of("This file %s.", doubt),
                                                  .if_too_long = CUT_NOTHING});
    for (const struct counted_line *hot = file->lines; hot < file->end; hot++) {
        unsigned long first = pmci_max(next, pmci_at_least_zero(hot->number - CONTEXT));

        if (hot->is_hot && next > 1 && first > next)
            listing_add(listing, (struct listing_row){.where = "  ...", .what = ""});
        for (; hot->is_hot && first <= hot->number + CONTEXT; next = ++first) {
            while (counted < file->end && counted->number < first)
                counted++;
            add_source_line(listing, file, counted, first);
        }
    }
}

static int files_by_count(const void *first, const void *second, void *event)
{
    const struct counted_file *a = first;
    const struct counted_file *b = second;
    int order = ORDER(b->counts[*(unsigned *)event], a->counts[*(unsigned *)event]);

    return order ? order : ORDER(a->lines, b->lines);
}

static void add_files(const struct annotation *annotation)
{
    struct listing *listing = annotation->listing;
    struct counted_file *files = NULL;
    size_t count = 0;

    for (size_t i = 0; annotation->lines && i < annotation->line_count; i++) {
        struct counted_line *line = &annotation->lines[i];

        if (count == 0 || files[count - 1].lines->path != line->path)
            *APPEND(files, count) = (struct counted_file){.lines = line};
        files[count - 1].end = line + 1;
        files[count - 1].is_hot |= line->is_hot;
        add_counts(files[count - 1].counts, line->counts, listing);
    }
    if (count > 1)
        qsort_r(files, count, sizeof *files, files_by_count, &listing->event);
    for (size_t i = 0; i < count; i++) {
        if (files[i].is_hot)
            add_file(listing, &files[i]);
    }
    free(files);
}

void list_source(struct listing *listing)
{
    struct annotation annotation = {.listing = listing};
    struct listing_row rest;

    listing->heading = " line  source";
    count_lines(&annotation);
    for (unsigned i = 0; annotation.lines && i < listing->results->report.event_count; i++) {
        if (i == listing->event || (listing->options.event < 0 && listing->further_events >> i & 1))
            mark_hot_lines(&annotation, i);
    }
    if (annotation.lines)
        qsort(annotation.lines, annotation.line_count, sizeof *annotation.lines, by_position);
    add_files(&annotation);
    rest = row_with(listing, annotation.without_line);
    rest.what = "(code with no lines; compile it with -g)";
    if (!is_negligible(listing, rest.count))
        listing_add(listing, rest);
    free(annotation.lines);
}
