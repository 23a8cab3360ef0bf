/* From a symbol to the name that a programmer wrote. */
#include "internal.h"

#include <ctype.h>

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

/* Where a compiler's suffix starts. Go's names have dots of their own. */
static size_t length_without_suffix(const char *symbol)
{
    static const char *const suffixes[] = {".isra.",     ".constprop.", ".part.",      ".cold",
                                           ".lto_priv.", ".llvm.",      ".localalias", "._omp_",
                                           ".__uniq.",   ".clone.",     ".resolver",   ".default",
                                           ".avx",       ".sse",        ".arch_"};
    const char *dot = symbol[0] ? strchr(symbol + 1, '.') : NULL;
    bool is_suffix = dot && (is_mangled(symbol) || isdigit((unsigned char)dot[1]));

    for (size_t i = 0; dot && i < PMCI_LENGTH(suffixes); i++) {
        size_t length = strlen(suffixes[i]);

        is_suffix |=
            strncmp(dot, suffixes[i], length) == 0 &&
            !(isalpha((unsigned char)dot[length - 1]) && isalpha((unsigned char)dot[length]));
    }
    return strcspn(symbol, is_suffix ? ".@" : "@");
}

/* So have Rust's symbols. */
static char *demangled(const char *symbol, int options)
{
    char *name = is_mangled(symbol) ? rust_demangle(symbol, options) : NULL;
    char *plain;

    if (name)
        return without_type_brackets(name);
    plain = checked(strndup(symbol, length_without_suffix(symbol)));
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

const char *short_name(const char *symbol)
{
    char *name = demangled(symbol, DMGL_NO_OPTS);
    const char *result = shortened(name);

    free(name);
    return result;
}
