/* From a symbol to the name that a programmer wrote. */
#include "internal.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

bool is_mangled(const char *symbol)
{
    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

bool is_pmcs_name(const char *name)
{
    return strncmp(name, "pmci_", strlen("pmci_")) == 0;
}

/* Rust's newer symbols write a method as <a::Type>::method, and its older ones without brackets. */
static char *without_type_brackets(char *name)
{
    char *closing = strstr(name, ">::");

    if (name[0] == '<' && closing && !strstr(name, " as ")) {
        memmove(closing, closing + 1, strlen(closing));
        memmove(name, name + 1, strlen(name));
    }
    return name;
}

/* Rust's symbols have dots of their own. */
static char *demangled(const char *symbol, int options)
{
    char *name = is_mangled(symbol) ? rust_demangle(symbol, options) : NULL;
    char *plain;

    if (name)
        return without_type_brackets(name);
    plain = checked(strndup(symbol, strcspn(symbol, symbol[0] == '.' ? "@" : ".@")));
    name = is_mangled(plain) ? cplus_demangle_v3(plain, options) : NULL;
    if (!name)
        return plain;
    free(plain);
    return name;
}

const char *readable_name(const char *symbol)
{
    return interned(demangled(symbol, DMGL_PARAMS));
}

/* A bracket that starts the name is Rust's, around a type; one after `operator` is that. */
const char *short_name(const char *symbol)
{
    char *name = demangled(symbol, DMGL_NO_OPTS);
    const char *symbols = strstr(name, "::operator");
    char *end = name;
    int depth = 0;

    for (const char *at = name; *at; at++) {
        bool is_bracket = name[0] != '<' && (depth > 0 || !symbols || at < symbols);

        if (strncmp(at, "::__cxx11::", strlen("::__cxx11::")) == 0)
            at += strlen("::__cxx11");
        if (is_bracket && strncmp(at, "::<", strlen("::<")) == 0)
            at += strlen("::");
        depth += is_bracket && *at == '<';
        if (depth == 0)
            *end++ = *at;
        depth -= is_bracket && *at == '>' && depth > 0;
    }
    *end = '\0';
    return interned(name);
}
