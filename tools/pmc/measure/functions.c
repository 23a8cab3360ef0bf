/* --functions: says before a run which functions will be regions and which cannot, and after it,
 * which never ran. */
#include "internal.h"

enum {
    MOST_NAMED = 5
};

/* Of a program and the libraries that it is linked with. */
struct survey {
    struct pmci_globs *globs, *inlined_globs, *indirect_globs;
    struct texts names, inlined;
    bool may_run_more; /* code, of a plug-in or another program */
};

static bool starts_more_code(const char *symbol)
{
    static const char *const starts[] = {"dlopen",      "dlmopen", "exec", "fexecve",
                                         "posix_spawn", "system",  "popen"};

    for (size_t i = 0; i < PMCI_LENGTH(starts); i++) {
        if (pmci_after_name(symbol, starts[i]))
            return true;
    }
    return false;
}

/* Thousands of the runtime's functions are inlined in any C++ or Rust program. */
static void note_inlined(const char *symbol, void *context)
{
    struct survey *survey = context;
    const char *name = name_if_wanted(survey->inlined_globs, symbol, !is_own_symbol(symbol));

    if (name)
        texts_add(&survey->inlined, name);
}

static void survey_file(struct survey *survey, struct object *object, bool is_runtimes)
{
    struct symbols symbols = object_symbols(object);

    for (const struct symbol *each = symbols.list; each < symbols.list + symbols.count; each++) {
        const char *name = name_if_traced(survey->globs, *each, is_runtimes);

        if (name)
            texts_add(&survey->names, name);
        else if (each->kind == CHOSEN_AT_LOAD)
            name_if_wanted(survey->indirect_globs, each->name, is_runtimes);
        else if (each->kind == IMPORTED && !is_runtimes)
            survey->may_run_more |= starts_more_code(each->name);
    }
    free(symbols.list);
    if (!is_runtimes)
        object_visit_inlined(object, note_inlined, survey);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct texts in_order(struct texts texts)
{
    struct texts distinct = {0};

    if (texts.count > 1)
        qsort(texts.list, texts.count, sizeof *texts.list, by_text);
    for (size_t i = 0; i < texts.count; i++)
        texts_add(&distinct, texts.list[i]);
    free(texts.list);
    return distinct;
}

/* A function of the program that the glob would match in another namespace, or NULL. */
static const char *near_match(const char *glob, const struct object *object)
{
    const char *part = strrchr(glob, ':') ? strrchr(glob, ':') + 1 : glob;
    struct pmci_globs *globs = function_globs(text_of("*::%s", part));
    struct symbols symbols = object_symbols(object);
    const char *name = NULL;

    for (size_t i = 0; !name && i < symbols.count; i++)
        name = name_if_traced(globs, symbols.list[i], false);
    free(symbols.list);
    free(globs);
    return name;
}

static void refuse_unmatched(const struct survey *survey, unsigned index, const char *program,
                             const struct object *object)
{
    const char *glob = survey->globs->list[index];
    const char *near = survey->may_run_more ? NULL : near_match(glob, object);

    if (survey->inlined_globs->matched[index])
        die("\"%s\" was inlined wherever it is called, so it has no calls to count; choose its "
            "caller, mark it noinline, or build with -fno-inline",
            glob);
    if (survey->indirect_globs->matched[index])
        die("\"%s\" stands for one of several routines, which the loader chooses; choose its "
            "caller",
            glob);
    if (near)
        die("\"%s\" matches no function, as a name includes its namespace; there is %s", glob,
            near);
    if (survey->may_run_more)
        say("\"%s\" matches no function yet; it may in what %s loads or starts", glob, program);
    else if (object_is_stripped(object))
        die("%s is stripped, so \"%s\" matches no function; link it without -s", program, glob);
    else
        die("\"%s\" matches no function of %s or its libraries. Without -g, it may have been "
            "inlined unseen; `--functions '*' --dry-run` lists what there is",
            glob, program);
}

static void announce_inlined(struct texts names)
{
    const char *list = "";

    for (size_t i = 0; i < names.count && i < MOST_NAMED; i++)
        list = text_of("%s%s%s", list, i ? ", " : "", names.list[i]);
    if (names.count > 0)
        say("where a function was inlined, it counts as part of its caller; that holds for %s%s",
            list,
            names.count > MOST_NAMED ? text_of(" and %zu more", names.count - MOST_NAMED) : "");
}

static struct texts simulated_names(const struct plan *plan)
{
    const char *path = checked(realpath(command_file(plan->command[0]), NULL));
    struct object *program = object_of(path, plan->detail);
    struct texts libraries = libraries_of(path, false);
    struct survey survey = {function_globs(plan->functions), function_globs(plan->functions),
                            function_globs(plan->functions),
                            .may_run_more = !object_is_elf(program)};

    survey_file(&survey, program, false);
    for (size_t i = 0; i < libraries.count; i++)
        survey_file(&survey, object_of(libraries.list[i], plan->detail),
                    is_runtime_library(libraries.list[i]));
    for (unsigned i = 0; i < survey.globs->size; i++) {
        if (!survey.globs->matched[i] ||
            (survey.indirect_globs->matched[i] && !strpbrk(survey.globs->list[i], "*?[")))
            refuse_unmatched(&survey, i, plan->command[0], program);
    }
    announce_inlined(in_order(survey.inlined));
    return in_order(survey.names);
}

static struct texts names_of(const struct plan *plan)
{
    return plan->simulates_functions ? simulated_names(plan) : hooked_names(plan);
}

void functions_print(const struct plan *plan)
{
    struct texts names = names_of(plan);
    struct pmci_sink sink;

    pmci_sink_init(&sink, NULL, STDOUT_FILENO);
    for (size_t i = 0; i < names.count; i++) {
        pmci_put_text(&sink, names.list[i], PMCI_FOR_TERMINAL);
        pmci_put(&sink, "\n");
    }
    pmci_sink_flush(&sink);
}

void functions_announce(const struct plan *plan)
{
    size_t names = names_of(plan).count;

    if (names > plan->most_functions)
        die("%zu functions match, and the limit is %lu; narrow the globs with the help of "
            "--dry-run, or give --max-functions %zu",
            names, plan->most_functions, names);
    if (names > 0)
        say("%zu %s \"%s\"", names, names == 1 ? "function matches" : "functions match",
            plan->functions);
}

static void match_regions(struct pmci_globs *globs, const struct region *region)
{
    for (size_t i = 0; i < region->child_count; i++) {
        if (!region_is_process(region->children[i]))
            is_wanted(globs, region->children[i]->name);
        match_regions(globs, region->children[i]);
    }
}

void functions_check_results(const struct plan *plan, struct results *results)
{
    struct pmci_globs *globs = function_globs(plan->functions);
    const char *cure = plan->simulates_functions ? "it was inlined there, or has no symbol"
                                                 : "build its file with " BUILD_FLAGS;

    match_regions(globs, results->root);
    for (unsigned i = 0; i < globs->size; i++) {
        if (!globs->matched[i])
            results_add_problem(
                results, PMCI_NO_FUNCTION_RAN,
                text_of("no function that matches \"%s\" was entered; if one ran, %s",
                        globs->list[i], cure),
                1);
    }
    free(globs);
}
