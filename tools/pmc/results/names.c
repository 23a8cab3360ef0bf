/* Short forms of the names and lines that a profile holds. They are worked out from the text, so
 * that stored profiles have them too. */
#include "results.h"

#include <ctype.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* What follows the bracket that closes the one at `text`. Comparisons in a template's arguments are
 * in parentheses, so angles do not count there. */
static const char *after_brackets(const char *text)
{
    bool counts_angles = *text == '<';
    int others = 0;
    int angles = 0;

    for (const char *at = text; *at; at++) {
        others += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (counts_angles && others == 0)
            angles += (*at == '<') - (*at == '>' && at[-1] != '-');
        if (others == 0 && angles == 0)
            return at + 1;
    }
    return text + strlen(text);
}

/* Of `operator` with its symbol or its words; 0 if that is not at `at`. */
static size_t operator_length(const char *name, const char *at)
{
    const char *rest = at + strlen("operator");

    if (!starts_with(at, "operator") || (at > name && is_in_word(at[-1])) || is_in_word(*rest))
        return 0;
    if (starts_with(rest, "()") || starts_with(rest, "[]"))
        return strlen("operator()");
    return strlen("operator") +
           (strchr(" \"", *rest) ? strcspn(rest, "<(") : strspn(rest, "+-*/%^&|~!=<>,"));
}

/* The length of a part that tells a reader nothing, or 0. */
static size_t clutter_length(const char *name, const char *at)
{
    static const char *const scopes[] = {"__cxx11::", "__1::", "(anonymous namespace)::"};
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};

    for (size_t i = 0; (at == name || !is_in_word(at[-1])) && i < PMCI_LENGTH(scopes); i++) {
        if (starts_with(at, scopes[i]))
            return strlen(scopes[i]);
    }
    for (size_t i = 0; at > name && !isupper((unsigned char)at[-1]) && i < PMCI_LENGTH(qualifiers);
         i++) {
        if (starts_with(at, qualifiers[i]) && !is_in_word(at[strlen(qualifiers[i])]))
            return strlen(qualifiers[i]);
    }
    if (starts_with(at, " <")) /* after operator< */
        return 1;
    return starts_with(at, "::<") && !starts_with(at, "::<impl ") ? strlen("::") : 0;
}

/* Rust has <Type as Trait>::method and a::<impl Trait for Type>, and Go has pkg.(*Type).Method. */
static bool opens_arguments(const char *name, const char *at)
{
    if (at == name || !strchr("<([", *at) || starts_with(at, "<impl "))
        return false;
    if (*at == '<')
        return at[-1] != '<';
    return *at == '(' ? !strchr(".& ", at[-1]) || strstr(name, "decltype (") : is_in_word(at[-1]);
}

/* Go's symbols start with the whole path of their package. */
static const char *without_import_path(const char *name)
{
    const char *slash = memrchr(name, '/', strcspn(name, "[(<: "));

    return slash && strchr(slash, '.') ? slash + 1 : name;
}

const char *shortened(const char *name)
{
    char *text = NEW(char, strlen(name));
    bool has_return_type = strstr(name, ">(") && name[0] != '<';
    char *end = text;

    name = without_import_path(name);
    for (const char *at = name; *at;) {
        size_t kept = operator_length(name, at);

        if (kept) {
            end = mempcpy(end, at, kept);
            at += kept;
        } else if (clutter_length(name, at)) {
            at += clutter_length(name, at);
        } else if (opens_arguments(name, at)) {
            at = after_brackets(at);
        } else if (*at == ' ' && has_return_type && !memchr(text, '{', (size_t)(end - text))) {
            end = text;
            at++;
        } else {
            *end++ = *at++;
        }
    }
    *end = '\0';
    return interned(text);
}

size_t split_line(const char *line, unsigned long *number)
{
    const char *colon = line ? strrchr(line, ':') : NULL;

    *number = colon ? strtoul(colon + 1, NULL, 10) : 0;
    return colon ? (size_t)(colon - line) : 0;
}

const char *take_last(const char **texts)
{
    const char *gap = *texts ? memrchr(*texts, '\n', strlen(*texts) - 1) : NULL;
    const char *last = gap ? gap + 1 : *texts;

    *texts = gap ? interned(checked(strndup(*texts, (size_t)(last - *texts)))) : NULL;
    return last && *last != '\n' ? interned(checked(strndup(last, strlen(last) - 1))) : NULL;
}

const char *with_item(const char *list, const char *more, const char *item)
{
    return interned(text_of("%s%s%s\n", list ? list : "", more, item ? item : ""));
}
