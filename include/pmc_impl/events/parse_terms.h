/* The terms between the slashes of `cpu/event=0x24,umask=0x21/`, through the PMU's files in sysfs.
 */
#ifndef PMCI_EVENTS_PARSE_TERMS_H
#define PMCI_EVENTS_PARSE_TERMS_H

#include "parse_draft.h"

enum {
    PMCI_MAX_TERMS = 32,
    PMCI_ALIAS_SIZE = 256
};

struct pmci_term {
    const char *key;
    const char *value; /* NULL if it has none */
};

struct pmci_terms {
    struct pmci_term list[PMCI_MAX_TERMS];
    unsigned count;
};

/* Where terms go. */
struct pmci_target {
    struct pmci_draft *draft;
    const char *pmu;
    struct pmci_code *code;
};

static PMCI_COLD int pmci_terms_split(struct pmci_draft *draft, char *text,
                                      struct pmci_terms *terms)
{
    terms->count = 0;
    while (text) {
        char *key = pmci_list_cut(&text);
        char *value = strchr(key, '=');

        if (!*key)
            continue;
        if (terms->count == PMCI_MAX_TERMS)
            return pmci_draft_refuse(draft, "an event may have at most 32 terms", "", "");
        if (value) {
            *value = '\0';
            value = pmci_trim(value + 1);
        }
        if (value && value[0] == '\'' && value[1] && value[strlen(value) - 1] == '\'') {
            value[strlen(value) - 1] = '\0';
            value++;
        }
        terms->list[terms->count].key = pmci_trim(key);
        terms->list[terms->count++].value = value;
    }
    return 1;
}

/* `format` is like "config:0-7,32-35". The value's bits fill the ranges from the lowest up. */
static int pmci_format_apply(const struct pmci_target *to, const char *key, const char *format,
                             uint64_t value)
{
    const char *rest = pmci_after_name(format, "config");
    uint64_t word = 0;
    uint64_t mask = 0;

    if (rest && *rest != ':' && !pmci_take_number(&rest, 10, &word))
        rest = NULL;
    while (rest && word < 3 && (*rest == ':' || *rest == ',')) {
        uint64_t low = 64;
        uint64_t high;

        rest++;
        if (!pmci_take_number(&rest, 10, &low))
            low = 64;
        high = low;
        if (*rest == '-' && (rest++, !pmci_take_number(&rest, 10, &high)))
            high = 64;
        if (low > high || high > 63)
            rest = NULL;
        else
            mask |= UINT64_MAX << low & UINT64_MAX >> (63 - high);
    }
    if (!rest || *rest || !mask)
        return pmci_draft_refuse(to->draft, "the term \"", key,
                                 "\" lies outside config, config1 and config2, which are all that "
                                 "pmc can set; leave it out");
    to->code->config[word] &= ~mask;
    for (; mask; mask &= mask - 1, value >>= 1)
        to->code->config[word] |= value & 1 ? mask & (0 - mask) : 0;
    return value == 0 ||
           pmci_draft_refuse(
               to->draft, "the value of \"", key,
               "\" has more bits than its field; see the PMU's format folder in " PMCI_PMU_FOLDER);
}

static PMCI_COLD int pmci_term_apply(const struct pmci_target *to, const struct pmci_term *term)
{
    static const char *const words[] = {"config", "config1", "config2"};
    char file[PMCI_ENTRY_SIZE];
    char format[128];
    uint64_t value = 1;

    if (term->value && !pmci_parse_number(term->value, 10, &value))
        return pmci_draft_refuse(to->draft, "the term \"", term->key,
                                 "\" needs a number of up to 64 bits, in decimal or after 0x");
    for (size_t i = 0; i < PMCI_LENGTH(words); i++) {
        if (pmci_same_name(term->key, words[i])) {
            to->code->config[i] = value;
            return 1;
        }
    }
    if (pmci_pmu_find_entry(to->pmu, "format", term->key, file) &&
        pmci_pmu_read(to->pmu, "format", file, format, sizeof format))
        return pmci_format_apply(to, term->key, format, value);
    if (!term->value && pmci_lower(term->key[0]) == 'r' &&
        pmci_parse_number(term->key + 1, 16, &value)) {
        to->code->config[0] = value;
        return 1;
    }
    return pmci_draft_refuse(to->draft, "this PMU has no term or event \"", term->key,
                             "\"; see its format and events folders in " PMCI_PMU_FOLDER);
}

/* strtod() follows the locale. Returns 0 unless it is a positive number. */
static double pmci_parse_scale(const char *text)
{
    double scale = 0;
    uint64_t exponent = 0;
    long power = 0;
    int in_fraction = 0;

    for (; (*text >= '0' && *text <= '9') || (*text == '.' && !in_fraction); text++) {
        power -= in_fraction;
        in_fraction |= *text == '.';
        scale = *text == '.' ? scale : scale * 10 + (*text - '0');
    }
    if (pmci_lower(*text) == 'e') {
        int is_negative = text[1] == '-';

        if (!pmci_parse_number(text + 1 + (is_negative || text[1] == '+'), 10, &exponent) ||
            exponent > 99)
            return 0;
        power += is_negative ? -(long)exponent : (long)exponent;
    } else if (*text) {
        return 0;
    }
    for (; power != 0; power += power < 0 ? 1 : -1)
        scale = power < 0 ? scale / 10 : scale * 10;
    return scale;
}

/* Reads the file that stands beside an alias's own, with `ending` added to its name. */
static int pmci_alias_read(const char *pmu, const char *alias, const char *ending, char *text,
                           size_t size)
{
    char file[PMCI_ENTRY_SIZE + 8] = "";

    pmci_append(file, sizeof file, alias);
    pmci_append(file, sizeof file, ending);
    return pmci_pmu_read(pmu, "events", file, text, size);
}

static int pmci_alias_take_scale(const struct pmci_target *to, const char *alias)
{
    struct pmci_event *event = to->draft->event;
    char text[64];

    pmci_alias_read(to->pmu, alias, ".unit", event->unit, sizeof event->unit);
    if (pmci_alias_read(to->pmu, alias, ".scale", text, sizeof text))
        event->scale = pmci_parse_scale(text);
    return event->scale > 0 || pmci_draft_refuse(to->draft, "the kernel's scale for \"", alias,
                                                 "\" is not a number; give the event by its terms");
}

static int pmci_terms_have(const struct pmci_terms *terms, const char *key)
{
    for (unsigned i = 0; terms && i < terms->count; i++) {
        if (terms->list[i].value && pmci_same_name(terms->list[i].key, key))
            return 1;
    }
    return 0;
}

/* `alias` is a file in the PMU's events folder. A `?` in it asks for one of the `users` terms. */
static PMCI_COLD int pmci_alias_apply(const struct pmci_target *to, const char *alias,
                                      const struct pmci_terms *users)
{
    char text[PMCI_ALIAS_SIZE];
    struct pmci_terms terms;

    if (!pmci_pmu_read(to->pmu, "events", alias, text, sizeof text) ||
        strlen(text) == sizeof text - 1)
        return pmci_draft_refuse(to->draft, "the kernel's terms for \"", alias,
                                 "\" cannot be read; give the event by its own terms");
    if (!pmci_terms_split(to->draft, text, &terms))
        return 0;
    for (const struct pmci_term *term = terms.list; term < terms.list + terms.count; term++) {
        int asks = term->value && strcmp(term->value, "?") == 0;

        if (asks && !pmci_terms_have(users, term->key))
            return pmci_draft_refuse(to->draft, "this event needs a value; write PMU/EVENT,",
                                     term->key, "=NUMBER/");
        if (!asks && !pmci_term_apply(to, term))
            return 0;
    }
    to->code->meaning = "one of the PMU's own events, as sysfs lists it";
    return pmci_alias_take_scale(to, alias);
}

#endif
