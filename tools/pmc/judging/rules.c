/* The limits: their syntax, and which of them applies. */
#include "internal.h"

#include <pmc_impl/format/metrics.h>
#include <strings.h>

#define RULE_FORMS \
    "write EVENT=LIMIT[@GLOB], where LIMIT is like 0.5%, 100, 0.5%+100, max:5000 or off"

enum {
    LONGEST_LINE = 8191
};

/* Steps over a number with an optional k, M or G, and the spaces around it. */
static bool take_amount(const char **text, double *amount)
{
    const char *start = *text + strspn(*text, " ");
    size_t length = strspn(start, "0123456789.");
    const char *unit = start[length] ? strchr("kKMG", start[length]) : NULL;
    char *end;

    *amount = strtod(start, &end);
    if (length == 0 || length > 20 || end != start + length)
        return false;
    if (unit)
        *amount *= *unit == 'G' ? 1e9 : *unit == 'M' ? 1e6 : 1e3;
    end += unit != NULL;
    *text = end + strspn(end, " ");
    return true;
}

static bool parse_limit(struct rule *rule, const char *text)
{
    const char *budget = pmci_after_name(text, "max:");
    bool seen[2] = {false, false};

    rule->kind = strcasecmp(text, "off") == 0 ? OFF : budget ? BUDGET : GROWTH;
    if (rule->kind != GROWTH)
        return !budget || (take_amount(&budget, &rule->amount) && !*budget);
    do {
        double number;
        bool is_percent;

        text += *text == '+';
        if (!take_amount(&text, &number) || seen[is_percent = *text == '%'])
            return false;
        seen[is_percent] = true;
        *(is_percent ? &rule->percent : &rule->amount) = number;
        text += is_percent + strspn(text + is_percent, " ");
    } while (*text == '+');
    return !*text;
}

/* Cuts it off. */
static bool take_per_call(char *event)
{
    char *slash = strrchr(event, '/');

    if (!slash || strcasecmp(pmci_trim(checked(strdup(slash + 1))), "call") != 0)
        return false;
    *slash = '\0';
    return true;
}

const char *parse_rule(struct rule *rule, const char *text)
{
    char *copy = checked(strdup(text));
    char *at = strchr(copy, '@');
    char *equals;

    *rule = (struct rule){.text = text};
    if (at) {
        *at = '\0';
        rule->glob = pmci_trim(at + 1);
    }
    equals = strrchr(copy, '=');
    if (!equals || (at && !rule->glob[0]))
        return RULE_FORMS;
    *equals = '\0';
    rule->per_call = take_per_call(copy);
    rule->event = pmci_trim(copy);
    if (strchr(equals + 1, ','))
        return "a limit has a comma; write decimals with a point, thousands with nothing between, "
               "and each rule by itself";
    rule->limit = pmci_trim(equals + 1);
    return rule->event[0] && parse_limit(rule, rule->limit) ? NULL : RULE_FORMS;
}

void rules_add(struct rules *rules, const char *text)
{
    const char *mistake = parse_rule(APPEND(rules->list, rules->count), text);

    if (mistake)
        die("--limit %s: %s", text, mistake);
}

struct rules rules_new(void)
{
    struct rules rules = {0};

    rules_add(&rules, "instructions=1%");
    rules.list[0].is_default = true;
    return rules;
}

size_t rules_default_count(const struct rules *rules)
{
    return rules->aim == AIM_SPEED ? 2 : 1;
}

void rules_set_aim(struct rules *rules, enum aim aim)
{
    const struct rules given = *rules;

    *rules = rules_new();
    rules->aim = aim;
    if (aim == AIM_SPEED) {
        rules_add(rules, ESTIMATE "=" PMCI_QUOTE(NOTABLE_ESTIMATE) "%");
        rules->list[1].is_default = true;
    }
    for (size_t i = rules_default_count(&given); i < given.count; i++)
        *APPEND(rules->list, rules->count) = given.list[i];
}

static bool is_among(const struct rule *rule, const struct rule *from, const struct rule *end)
{
    for (; from < end; from++) {
        if (strcmp(from->text, rule->text) == 0)
            return true;
    }
    return false;
}

enum aim aim_of(const struct results *baseline)
{
    return text_order(baseline->conditions[JUDGE], "speed") == 0 ? AIM_SPEED : AIM_NOT_GIVEN;
}

const char *rules_add_stored(struct rules *rules, const struct results *baseline)
{
    const struct rules given = *rules;
    char *rest = baseline->conditions[RULES] ? checked(strdup(baseline->conditions[RULES])) : NULL;

    *rules = rules_new();
    rules_set_aim(rules, given.aim ? given.aim : aim_of(baseline));
    for (const char *text; (text = strsep(&rest, "\n"));) {
        struct rule rule;
        const char *mistake = parse_rule(&rule, text);

        if (mistake)
            return text_of("%s: %s", text, mistake);
        rule.is_stored = true;
        if (!is_among(&rule, given.list + rules_default_count(&given), given.list + given.count))
            *APPEND(rules->list, rules->count) = rule;
    }
    for (size_t i = rules_default_count(&given); i < given.count; i++)
        *APPEND(rules->list, rules->count) = given.list[i];
    return NULL;
}

/* A glob's ? matches a line break too. */
const char *rules_text(const struct rules *rules)
{
    char *text = NULL;
    size_t size;
    size_t first = rules_default_count(rules);
    FILE *stream = rules->count > first ? checked(open_memstream(&text, &size)) : NULL;

    for (size_t i = first; i < rules->count; i++) {
        fputs(i > first ? "\n" : "", stream);
        for (const char *c = pmci_trim(checked(strdup(rules->list[i].text))); *c; c++)
            putc(*c == '\n' ? '?' : *c, stream);
    }
    if (stream)
        fclose(stream);
    return text;
}

/* A # starts a comment unless it is part of a word, as in a region's name. */
static char *without_comment(char *line)
{
    for (char *hash = line; (hash = strchr(hash, '#')); hash++) {
        if (hash == line || pmci_is_space(hash[-1])) {
            *hash = '\0';
            break;
        }
    }
    return pmci_trim(line);
}

/* Lines may end as on any system. Returns false at the end of the file. */
static bool read_line(FILE *file, const char *path, char line[LONGEST_LINE + 1])
{
    size_t length = 0;
    int c;

    while ((c = getc(file)) != EOF && c != '\n' && c != '\r') {
        if (c == '\0' || (length == 0 && c >= 0xfe))
            die("%s is not UTF-8 text, but perhaps UTF-16; save it as UTF-8", path);
        if (length == LONGEST_LINE)
            die("%s has a line of more than %d bytes; put one rule on each", path, LONGEST_LINE);
        line[length++] = (char)c;
    }
    line[length] = '\0';
    if (ferror(file))
        die("cannot read %s: %s", path, strerror(errno));
    if (c == '\r' && (c = getc(file)) != '\n')
        ungetc(c, file);
    return c != EOF || length > 0;
}

void rules_add_file(struct rules *rules, const char *path)
{
    FILE *file = fopen(path, "r");
    size_t before = rules->count;
    char line[LONGEST_LINE + 1] = "";

    if (!file)
        die("cannot read %s: %s", path, strerror(errno));
    for (unsigned long number = 1; read_line(file, path, line); number++) {
        const char *text = without_comment(line + (strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
        const char *mistake =
            *text ? parse_rule(APPEND(rules->list, rules->count), checked(strdup(text))) : NULL;

        if (mistake)
            die("%s:%lu: %s: %s", path, number, text, mistake);
    }
    fclose(file);
    if (rules->count == before)
        die("%s has no rule; leave --rules out for the default", path);
}

bool same_event(const char *a, const char *b)
{
    struct pmci_name_facts first = pmci_facts_of(a);
    struct pmci_name_facts second = pmci_facts_of(b);

    return pmci_same_name(a, b) || (first.role != PMCI_NO_ROLE && first.role == second.role &&
                                    first.levels == second.levels);
}

bool rule_needs_process(const struct rule *rule)
{
    return text_order(rule->glob, PROCESS_REGION) == 0 ||
           text_order(rule->glob, OUTSIDE_REGIONS) == 0;
}

bool gates_process(const struct rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        if (rules->list[i].kind != OFF && rule_needs_process(&rules->list[i]))
            return true;
    }
    return false;
}

bool rule_covers(const struct rule *rule, const struct region *region)
{
    if (is_of_process(region))
        return text_order(rule->glob, region->name) == 0;
    return !rule->glob || region_matches(region, rule->glob);
}

const struct rule *rules_find(struct rules *rules, enum limit_kind kind,
                              const struct region *region, const char *event)
{
    bool is_lone = rules->take_lone_process && region_is_lone_process(region);
    struct rule *found = NULL;

    for (struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        if ((rule->kind == kind || rule->kind == OFF) &&
            (rule_covers(rule, region) || (is_lone && !rule->glob)) &&
            same_event(rule->event, event)) {
            rule->has_matched = true;
            found = rule;
        }
    }
    if (found)
        found->has_won = true;
    return found && found->kind != OFF ? found : NULL;
}
