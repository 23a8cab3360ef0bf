/* Reads the simulator's profile of each process. tools/vpmu/profile.c has the format. */
#include "internal.h"

#include <sys/stat.h>

/* A region, or a chain of calls. */
struct context {
    struct region *region; /* the nearest that is shown */
    struct region *step;   /* on its path */
    struct nested *nested; /* if the simulator counts it */
    bool is_dropped;       /* it is in a benchmark's earlier round */
    const char *callers;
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
        return (struct context){
            .region = region_child(root, PROCESS_REGION), .step = root, .callers = ""};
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
    struct context context = {.callers = "",
                              .call = place_of_call(call, take_code(profile, &rest))};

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
    struct context context = take_context(profile, &rest);

    context.callers = callers_with(context.callers, take_code(profile, &rest));
    *APPEND(profile->contexts, profile->context_count) = context;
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
    uint64_t *counts;
    uint64_t by_role[PMCI_SIM_EVENTS] = {0};

    if (calls > 0 && chain.call.function)
        place_like(region, chain.call, plan->event_count)->calls += calls;
    for (unsigned mask = simulator_mask(plan, plan->profiled); mask; mask &= mask - 1)
        by_role[__builtin_ctz(mask)] = take_number(&rest);
    counts = plan->blames ? counts_to_blame(results, region, code, chain.call,
                                            by_role[PMCI_SIM_INSTRUCTIONS])
                          : counts_at(results, region, code, chain.callers, plan->detail);
    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->profiled >> i & 1 && !plan->events[i].error)
            counts[i] += by_role[plan->events[i].role];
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
        profile->file_count = profile->context_count = 0;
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
}

void profiles_load(const struct plan *plan, struct results *results)
{
    struct profile profile = {plan, results, nests_new(plan, results),
                              .selection = NEW(struct pmci_globs, 0)};

    pmci_globs_parse(profile.selection, plan->regions ? plan->regions : "");
    for (char **path = folder_files("counts.profile."); *path; path++)
        load(profile, *path);
    nests_settle(profile.nests);
    free(profile.selection);
}
