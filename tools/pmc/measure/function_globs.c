/* Which functions the globs of --functions match. */
#include "internal.h"

/* Cuts off the last pair of brackets, and all after it. Returns false if there is none. */
static bool cut_brackets(char *name, char opening, char closing)
{
    int depth = 0;

    for (char *at = strrchr(name, closing); at && at > name; at--) {
        depth += (*at == closing) - (*at == opening);
        if (depth == 0) {
            *at = '\0';
            return true;
        }
    }
    return false;
}

static bool name_matches(struct pmci_globs *globs, const char *name)
{
    return pmci_globs_select(globs, (struct pmci_glob_path){.name = name});
}

/* A C++ function also matches without its parameters, and then without its template's arguments
 * and the return type that comes with those. */
bool is_wanted(struct pmci_globs *globs, const char *name)
{
    char *bare = checked(strdup(name));
    bool matches = name_matches(globs, name);

    if (cut_brackets(bare, '(', ')')) {
        matches |= name_matches(globs, bare);
        if (strchr(bare, ' ') && strchr(bare, ' ') < strchrnul(bare, '<') &&
            !strstr(bare, "operator "))
            matches |= name_matches(globs, strchr(bare, ' ') + 1);
        if (bare[strlen(bare) - 1] == '>')
            cut_brackets(bare, '<', '>');
        if (strstr(bare, "[abi:") && bare[strlen(bare) - 1] == ']')
            cut_brackets(bare, '[', ']');
        matches |= name_matches(globs, bare);
        if (strchr(bare, ' ') && !strstr(bare, "operator "))
            matches |= name_matches(globs, strrchr(bare, ' ') + 1);
    } else if (strstr(bare, "::<")) { /* a generic function of Rust's */
        *strstr(bare, "::<") = '\0';
        matches |= name_matches(globs, bare);
    }
    free(bare);
    return matches;
}

/* Functions have no paths, and a comma among parameters ends no glob. */
struct pmci_globs *function_globs(const char *list)
{
    struct pmci_globs *globs = NEW(struct pmci_globs, 0);
    char *quoted = NEW(char, 2 * strlen(list));
    char *end = quoted;
    int depth = 0;

    for (const char *at = list; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if ((*at == '/' || (*at == ',' && depth > 0)) && (at == list || at[-1] != '\\'))
            *end++ = '\\';
        *end++ = *at;
    }
    if (pmci_globs_parse(globs, quoted) != 0 || globs->size == 0)
        die("--functions takes from 1 to %d globs, in %d bytes", PMCI_MAX_GLOBS,
            PMCI_MAX_GLOB_TEXT);
    free(quoted);
    return globs;
}

/* A glob that starts with a star would match hundreds of the runtime's functions. */
static bool is_wanted_by_its_start(struct pmci_globs *globs, const char *name)
{
    static struct pmci_globs one = {.size = 1};
    bool matches = false;

    for (unsigned i = 0; i < globs->size; i++) {
        one.list[0] = globs->list[i];
        if (one.list[0][0] != '*' && is_wanted(&one, name)) {
            globs->matched[i] = true;
            matches = true;
        }
    }
    return matches;
}

/* The code that starts a program is the runtime's too. */
const char *name_if_traced(struct pmci_globs *globs, struct symbol symbol, bool is_runtimes)
{
    if (symbol.kind != DEFINED)
        return NULL;
    return name_if_wanted(globs, symbol.name,
                          is_runtimes || symbol.start == symbol.end ||
                              strcmp(symbol.name, "_start") == 0);
}

/* No call leads to a function's cold part. */
const char *name_if_wanted(struct pmci_globs *globs, const char *symbol, bool is_runtimes)
{
    const char *name;

    if (strstr(symbol, "pmci_") || strncmp(symbol, "pmc_", strlen("pmc_")) == 0 ||
        strstr(symbol, "__cyg_profile_func_") || strstr(symbol, ".cold"))
        return NULL;
    name = readable_name(symbol);
    return (is_runtimes ? is_wanted_by_its_start : is_wanted)(globs, name) ? name : NULL;
}
