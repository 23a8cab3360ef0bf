/* Tells the program's own code from that of its libraries, of which much is inlined in it. */
#include "internal.h"

#include <pmc_impl/sys/text.h>

enum {
    MOST_STEPS_UP = 3 /* from the present folder to a source */
};

static bool holds_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

bool is_runtime_library(const char *path)
{
    static const char *const names[] = {
        "libc.so",     "libc-2.",     "libm.so",     "libm-2.",       "ld-",
        "libpthread",  "libstdc++",   "libc++",      "libgcc_s",      "libunwind",
        "libjemalloc", "libtcmalloc", "libmimalloc", "libbenchmark.", "libbenchmark_main.",
        "libpmc",      "vgpreload_",  NULL};

    return starts_with_any(basename(path), names);
}

static bool is_own_source(const char *path)
{
    static const char *const folders[] = {
        "/usr/include/", "/usr/local/include/", "/usr/lib", "/usr/bin/",
        "/rustc/",       "/rust/deps/",         NULL};
    static const char *const parts[] = {"/include/c++/",
                                        "/lib/gcc/",
                                        "/lib/clang/",
                                        "library/core/src/",
                                        "library/alloc/src/",
                                        "library/std/src/",
                                        "/.cargo/",
                                        "/_deps/",
                                        "benchmark/benchmark.h",
                                        "pmc_impl/",
                                        "pmc_inline/",
                                        "pmc_arch/",
                                        "/pmc.h",
                                        "<built-in>",
                                        NULL};

    return path && !starts_with_any(path, folders) && !holds_any(path, parts);
}

bool is_own_symbol(const char *symbol)
{
    static const char *const starts[] = {
        "std::",       "__",           "core::",          "alloc::",     "pmc_", "pmci_",
        "benchmark::", "operator new", "operator delete", LINKAGE_TABLE, NULL};

    return !starts_with_any(short_name(symbol), starts);
}

/* Such as a copy constructor that nobody wrote. The bodies of lambdas, coroutines, OpenMP and
 * static initialisers are marked alike, and are the program's. */
static bool is_generated(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_diename(function);

    if (!dwarf_attr_integrate(function, DW_AT_artificial, &attribute) &&
        !dwarf_attr_integrate(function, DW_AT_defaulted, &attribute))
        return false;
    return name && name[0] != '_' && !strstr(name, "operator()") &&
           !strchr(symbol_of(function), '.');
}

static bool note_own_call(Dwarf_Die *inlined, void *has_one)
{
    *(bool *)has_one |= is_own_source(line_of_call(inlined));
    return false;
}

/* libdw knows no file for a lambda, nor for a function in the first file of clang's DWARF 5. */
static bool is_own_function(Dwarf_Die *function)
{
    const char *file = dwarf_decl_file(function);
    bool is_own = false;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;

    if (!file && dwarf_ranges(function, 0, &base, &start, &end) > 0) {
        visit_inlined(function, note_own_call, &is_own);
        file = line_at(function, start);
    }
    return (is_own || is_own_source(file)) && !is_generated(function);
}

static enum ownership ownership_of(struct object *object)
{
    if (object->ownership != NOT_YET_KNOWN)
        return object->ownership;
    object->ownership = NOTHING_OWN;
    if (is_in_system_folder(object->path) || is_runtime_library(object->path) ||
        object_is_stripped(object))
        return NOTHING_OWN;
    object->ownership = OWN_BY_NAME;
    for (size_t i = 0; object->ownership == OWN_BY_NAME && i < object->functions.count; i++) {
        if (is_own_function(&object->functions.list[i].function))
            object->ownership = OWN_BY_SOURCE;
    }
    return object->ownership;
}

struct search {
    const struct object *object;
    struct ranges ranges;
};

/* The addresses are the file's own. */
static void add_range(struct search *search, uint64_t start, uint64_t end)
{
    uint64_t offset = offset_in_file(search->object->elf, start);

    *APPEND(search->ranges.list, search->ranges.count) =
        (struct range){offset, offset + end - start};
}

/* Returns whether to look inside it. */
static bool add_if_own(Dwarf_Die *function, void *context)
{
    struct search *search = context;
    Dwarf_Addr shift = search->object->dwarf_bias - search->object->elf_bias;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;

    if (!is_own_function(function))
        return true;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;)
        add_range(search, start + shift, end + shift);
    return false;
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct range *)a)->start, ((const struct range *)b)->start);
}

static struct ranges merged(struct ranges ranges)
{
    struct range *list = ranges.list;
    size_t count = 0;

    if (ranges.count > 1)
        qsort(list, ranges.count, sizeof *list, by_start);
    for (size_t i = 0; i < ranges.count; i++) {
        if (count > 0 && list[i].start <= list[count - 1].end)
            list[count - 1].end = pmci_max(list[count - 1].end, list[i].end);
        else
            list[count++] = list[i];
    }
    return (struct ranges){list, count};
}

struct ranges object_own_code(struct object *object)
{
    enum ownership ownership = ownership_of(object);
    struct search search = {.object = object};

    for (size_t i = 0; ownership == OWN_BY_SOURCE && i < object->functions.count; i++) {
        Dwarf_Die *function = &object->functions.list[i].function;

        if (add_if_own(function, &search))
            visit_inlined(function, add_if_own, &search);
    }
    for (size_t i = 0; ownership == OWN_BY_NAME && i < object->symbols.count; i++) {
        const struct extent *symbol = &object->symbols.list[i];

        if (is_own_symbol(symbol->symbol))
            add_range(&search, symbol->start - object->elf_bias, symbol->end - object->elf_bias);
    }
    return merged(search.ranges);
}

/* From the present folder, so that a baseline does not depend on where the project lies. */
static const char *nearby_path(const char *path)
{
    char *folder = realpath(".", NULL);
    const char *nearby = NULL;

    for (int up = 0; folder && folder[0] && !nearby && up <= MOST_STEPS_UP; up++) {
        const char *rest = pmci_after_name(path, folder);

        if (rest && rest[0] == '/')
            nearby = interned(text_of("%.*s%s", 3 * up, "../../../", rest + 1));
        *strrchr(folder, '/') = '\0';
    }
    free(folder);
    return nearby ? nearby : interned(text_of("%s", basename(path)));
}

struct source {
    const char *path, *nearby;
};

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct source *)a)->path, ((const struct source *)b)->path);
}

/* Once for each source, as it takes many system calls. */
static const char *portable_source(struct object *object, const char *path)
{
    struct source key = {interned(text_of("%s", path)), NULL};
    struct source *source = kept_like(&key, sizeof key, &object->sources, by_path);

    if (!source->nearby) {
        char *real = realpath(path, NULL);

        source->nearby = nearby_path(real ? real : path);
        free(real);
    }
    return source->nearby;
}

static const char *portable_line(struct object *object, const char *line, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    const char *folder = dwarf_formstring(
        dwarf_attr(dwarf_diecu(function, &unit, NULL, NULL), DW_AT_comp_dir, &attribute));
    char *path = line[0] == '/' || !folder ? text_of("%s", line) : path_in(folder, line);
    char *number = strrchr(path, ':');

    *number++ = '\0';
    line = interned(text_of("%s:%s", portable_source(object, path), number));
    free(path);
    return line;
}

/* Line 0 is the compiler's word for none. */
static void take_if_own(struct own_place *place, const char *function, const char *line)
{
    if (!is_own_source(line))
        return;
    place->function = function;
    place->line = strcmp(strrchr(line, ':'), ":0") != 0 ? line : place->line;
}

/* A lambda goes by the function that it is inlined in, if that is the program's too. */
static struct own_place own_place_in(struct object *object, Dwarf_Die scope, const char *function,
                                     Dwarf_Addr address)
{
    const char *innermost_line = line_at(&scope, address);
    struct own_place place = {0};

    for (Dwarf_Die outer = scope; step_into_inlined(&scope, address); outer = scope) {
        const char *name = symbol_of(&scope);

        if (!is_generated(&outer))
            take_if_own(&place, function, line_of_call(&scope));
        if (name && !(place.function && strstr(short_name(name), "operator()")))
            function = name;
    }
    if (is_own_function(&scope))
        take_if_own(&place, function, innermost_line);
    if (place.function)
        place.function = short_name(place.function);
    if (place.line)
        place.line = portable_line(object, place.line, &scope);
    return place;
}

static struct own_place find_own_place(struct object *object, uint64_t offset)
{
    enum ownership ownership = ownership_of(object);
    Dwarf_Addr address = address_in_file(object->elf, offset) + object->elf_bias;
    const struct extent *symbol = extent_at(&object->symbols, address);
    struct extent *function = extent_at(&object->functions, address - object->dwarf_bias);
    const char *name = symbol ? symbol->symbol : NULL;

    if (ownership == OWN_BY_NAME && symbol && is_own_symbol(symbol->symbol))
        return (struct own_place){.function = short_name(name)};
    if (ownership != OWN_BY_SOURCE || !function)
        return (struct own_place){0};
    return own_place_in(object, function->function, name ? name : symbol_of(&function->function),
                        address - object->dwarf_bias);
}

struct own_place own_place_at(struct object *object, uint64_t offset)
{
    struct own_place place = find_own_place(object, offset);
    uint64_t target = place.function ? target_of_call(object, offset) : 0;

    if (target && find_own_place(object, target).function)
        place.callee = object_callee(object, target);
    if (place.callee == place.function)
        place.callee = NULL;
    return place;
}
