/* Reads the simulator's profile of one process. tools/vpmu/profile.c has the format. */
#include "internal.h"

#include <sys/stat.h>

/* A region, or a chain of calls. */
struct context {
    struct region *region; /* the nearest that is shown */
    struct region *step;   /* on its path */
    const char *callers;
};

struct profile {
    const struct plan *plan;
    struct results *results;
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
        return (struct context){region_child(root, PROCESS_REGION), root, ""};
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
    if (stat(file.path, &now) == 0 &&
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

static void add_call(struct profile *profile, char *rest)
{
    struct context context = take_context(profile, &rest);

    context.callers = callers_with(context.callers, take_code(profile, &rest));
    *APPEND(profile->contexts, profile->context_count) = context;
}

static void add_cost(const struct profile *profile, char *rest)
{
    const struct plan *plan = profile->plan;
    struct region *region =
        region_with_values(take_context(profile, &rest).region, profile->results);
    const char *callers = take_context(profile, &rest).callers;
    struct code code = take_code(profile, &rest);
    uint64_t *counts = counts_at(profile->results, region, code, callers, plan->detail);
    uint64_t by_role[PMCI_SIM_EVENTS] = {0};

    for (unsigned mask = simulator_mask(plan, plan->profiled); mask; mask &= mask - 1)
        by_role[__builtin_ctz(mask)] = take_number(&rest);
    for (unsigned i = 0; i < plan->event_count; i++) {
        if (plan->profiled >> i & 1 && !plan->events[i].error)
            counts[i] += by_role[plan->events[i].role];
    }
}

void profile_load(const struct plan *plan, const char *path, struct results *results)
{
    struct profile profile = {.plan = plan,
                              .results = results,
                              .process = (pid_t)strtol(strrchr(path, '.') + 1, NULL, 10)};
    FILE *file = fopen(path, "r");
    char *line = NULL;
    size_t size = 0;

    while (file && getline(&line, &size, file) > 0) {
        char *rest = line + strcspn(line, " \n");

        if (pmci_after_name(line, "cost "))
            add_cost(&profile, rest);
        else if (pmci_after_name(line, "region "))
            add_region(&profile, rest);
        else if (pmci_after_name(line, "call "))
            add_call(&profile, rest);
        else if (pmci_after_name(line, "file "))
            add_file(&profile, rest);
        else
            profile.file_count = profile.context_count = 0;
    }
    if (file)
        fclose(file);
    free(line);
    free(profile.files);
    free(profile.contexts);
}
