/* Reads the simulator's profile of each process. tools/vpmu/profile.c has the format. */
#include "internal.h"

#include <sys/stat.h>

/* A region, or a chain of calls. */
struct context {
    struct region *region; /* the nearest that is shown */
    struct region *step;   /* on its path */
    struct nested *nested; /* if the simulator counts it */
    bool is_dropped;       /* it is in a benchmark's earlier round */
    struct chain chain;
    struct code code;  /* of its latest call */
    uint64_t outer;    /* the number of the chain before that */
    struct place call; /* out of the program's own code */
};

struct profile {
    const struct plan *plan;
    struct results *results;
    struct nests *nests;
    struct pmci_globs *selection; /* of PMC_REGIONS */
    pid_t process;
    struct code *files;
    struct context *contexts;
    size_t file_count, context_count;
    struct texts data; /* their ids */
};

static uint64_t take_number(char **rest)
{
    return strtoull(*rest, rest, 10);
}

static char *take_text(char *hex)
{
    char *text = hex += strspn(hex, " ");
    size_t length = strspn(hex, "0123456789abcdef") / 2;

    for (size_t i = 0; i < length; i++)
        text[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    text[length] = '\0';
    return text;
}

static struct context take_context(const struct profile *profile, char **rest)
{
    uint64_t id = take_number(rest);
    struct region *root = profile->results->root;

    if (id == 0 || id > profile->context_count)
        return (struct context){.region = region_child(root, PROCESS_REGION), .step = root};
    return profile->contexts[id - 1];
}

static struct code take_code(const struct profile *profile, char **rest)
{
    uint64_t file = take_number(rest);
    uint64_t offset = take_number(rest);

    if (file - 1 >= profile->file_count)
        return generated_code(profile->process, offset);
    profile->files[file - 1].offset = offset;
    return profile->files[file - 1];
}

/* A file that was rebuilt meanwhile would give wrong names. */
static void add_file(struct profile *profile, char *rest)
{
    uint64_t modified = take_number(&rest);
    struct code file = {.path = checked(strdup(take_text(rest)))};
    struct stat now;

    if (!texts_hold(&profile->results->files, file.path))
        texts_add(&profile->results->files, file.path);
    if (profile->plan->profiled && stat(file.path, &now) == 0 &&
        (uint64_t)now.st_mtim.tv_sec * 1000000000 + (uint64_t)now.st_mtim.tv_nsec == modified)
        file.object = object_of(file.path, profile->plan->detail);
    *APPEND(profile->files, profile->file_count) = file;
}

/* `pmc record` also keeps a region that is in no report, as its process was killed. */
static void add_region(struct profile *profile, char *rest)
{
    struct context context = take_context(profile, &rest);
    bool is_unselected = take_number(&rest);

    context.step = region_child(context.step, reported_name(context.step, take_text(rest)));
    if (context.step->values || (profile->plan->records && !is_unselected))
        context.region = context.step;
    *APPEND(profile->contexts, profile->context_count) = context;
}

static void add_nested(struct profile *profile, char *rest)
{
    struct context context = take_context(profile, &rest);
    struct region *origin = take_context(profile, &rest).step;

    context.is_dropped |= take_number(&rest);
    context.nested = NULL;
    if (!context.is_dropped) {
        context.step = region_child(context.step, reported_name(context.step, take_text(rest)));
        origin = origin->parent ? origin : NULL;
        if (origin ? origin->values != NULL
                   : pmci_globs_select(profile->selection, region_glob_path(context.step)))
            context.nested = nested_at(profile->nests, context.region = context.step, origin);
    }
    *APPEND(profile->contexts, profile->context_count) = context;
}

static void add_way_out(struct profile *profile, char *rest)
{
    struct code call = take_code(profile, &rest);
    struct context context = {.call = place_of_call(call, take_code(profile, &rest))};

    *APPEND(profile->contexts, profile->context_count) = context;
}

static void add_figures(const struct profile *profile, char *rest,
                        void (*add)(struct nested *nested, const uint64_t *numbers))
{
    struct nested *nested = take_context(profile, &rest).nested;
    uint64_t numbers[5];

    for (size_t i = 0; i < PMCI_LENGTH(numbers); i++)
        numbers[i] = take_number(&rest);
    if (nested)
        add(nested, numbers);
}

static void add_call(struct profile *profile, char *rest)
{
    uint64_t outer = strtoull(rest, NULL, 10);
    struct context context = take_context(profile, &rest);

    context.outer = outer <= profile->context_count ? outer : 0;
    context.code = take_code(profile, &rest);
    context.chain = chain_with(context.chain, context.code, profile->plan->detail);
    *APPEND(profile->contexts, profile->context_count) = context;
}

static struct datum datum_of_chain(const struct profile *profile, uint64_t id, bool is_mapped)
{
    struct code calls[16];
    size_t first = PMCI_LENGTH(calls);

    for (; id - 1 < profile->context_count && first > 0; id = profile->contexts[id - 1].outer)
        calls[--first] = profile->contexts[id - 1].code;
    return allocated_datum(profile->results, calls + first, PMCI_LENGTH(calls) - first, is_mapped);
}

static struct datum plain_datum(enum datum_kind kind, const char *name)
{
    return (struct datum){.id = name, .kind = kind, .name = name};
}

static struct datum datum_of_kind(const struct profile *profile, uint64_t kind, uint64_t chain,
                                  struct code file, const char *symbol)
{
    if (kind == MEMORY_HEAP || kind == MEMORY_MAPPED)
        return datum_of_chain(profile, chain, kind == MEMORY_MAPPED);
    if (kind == MEMORY_GLOBAL)
        return global_datum(profile->results, file, symbol);
    if (kind == MEMORY_STACK)
        return plain_datum(DATUM_STACK, "stacks");
    if (kind == MEMORY_OF_FILE && file.path)
        return plain_datum(DATUM_OTHER,
                           interned(text_of("unnamed data of %s", basename(file.path))));
    return plain_datum(DATUM_OTHER, "memory in no block or global, such as an allocator's own");
}

static void add_datum(struct profile *profile, char *rest)
{
    uint64_t kind = take_number(&rest);
    uint64_t chain = take_number(&rest);
    struct code file = take_code(profile, &rest);
    uint64_t blocks = take_number(&rest);
    uint64_t bytes = take_number(&rest);
    struct datum *datum =
        results_datum(profile->results, datum_of_kind(profile, kind, chain, file, take_text(rest)));

    datum_add_size(datum, blocks, bytes);
    *APPEND(profile->data.list, profile->data.count) = datum->id;
}

static void add_cost(const struct profile *profile, char *rest)
{
    const struct plan *plan = profile->plan;
    struct results *results = profile->results;
    struct context place = take_context(profile, &rest);
    struct region *region = place.nested ? place.region : region_with_values(place.region, results);
    struct context chain = take_context(profile, &rest);
    struct code code = take_code(profile, &rest);
    uint64_t calls = take_number(&rest);
    uint64_t datum = take_number(&rest) - 1;
    uint64_t fetched = take_number(&rest);
    uint64_t used = take_number(&rest);
    struct place *to;
    uint64_t by_role[PMCI_SIM_EVENTS] = {0};

    if (calls > 0 && chain.call.function)
        place_like(region, chain.call, plan->event_count)->calls += calls;
    for (unsigned mask = simulator_mask(plan, plan->profiled); mask; mask &= mask - 1)
        by_role[__builtin_ctz(mask)] = take_number(&rest);
    if (plan->blames)
        to = place_to_blame(results, region, code, chain.call, by_role[PMCI_SIM_INSTRUCTIONS]);
    else
        to = place_at(results, region, code, chain.chain,
                      datum < profile->data.count ? profile->data.list[datum] : NULL, plan->detail);
    to->fetched += fetched;
    to->used += used;
    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->profiled >> i & 1 && !plan->events[i].error)
            to->counts[i] += by_role[plan->events[i].role];
    }
}

static void take_line(struct profile *profile, char *line)
{
    char *rest = line + strcspn(line, " \n");

    if (pmci_after_name(line, "cost "))
        add_cost(profile, rest);
    else if (pmci_after_name(line, "region "))
        add_region(profile, rest);
    else if (pmci_after_name(line, "nested "))
        add_nested(profile, rest);
    else if (pmci_after_name(line, "call "))
        add_call(profile, rest);
    else if (pmci_after_name(line, "datum "))
        add_datum(profile, rest);
    else if (pmci_after_name(line, "out "))
        add_way_out(profile, rest);
    else if (pmci_after_name(line, "calls "))
        add_figures(profile, rest, nested_add_calls);
    else if (pmci_after_name(line, "sum "))
        add_figures(profile, rest, nested_add_sum);
    else if (pmci_after_name(line, "sample "))
        add_figures(profile, rest, nested_add_sample);
    else if (pmci_after_name(line, "threads "))
        nests_add_threads(profile->nests, take_number(&rest));
    else if (pmci_after_name(line, "file "))
        add_file(profile, rest);
    else
        profile->file_count = profile->context_count = profile->data.count = 0;
}

static void load(struct profile profile, const char *path)
{
    FILE *file = fopen(path, "r");
    char *line = NULL;
    size_t size = 0;

    profile.process = (pid_t)strtol(strrchr(path, '.') + 1, NULL, 10);
    while (file && getline(&line, &size, file) > 0)
        take_line(&profile, line);
    if (file)
        fclose(file);
    free(line);
    free(profile.files);
    free(profile.contexts);
    free(profile.data.list);
}

void profiles_load(const struct plan *plan, const struct folder *folder, struct results *results)
{
    struct profile profile = {plan, results, nests_new(plan, results),
                              .selection = NEW(struct pmci_globs, 0)};

    pmci_globs_parse(profile.selection, plan->regions ? plan->regions : "");
    for (char **path = folder_files(folder, "counts.profile."); *path; path++)
        load(profile, *path);
    nests_settle(profile.nests);
    free(profile.selection);
}
