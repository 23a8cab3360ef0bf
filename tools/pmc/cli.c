#include "cli.h"

#include <dirent.h>
#include <pmc_impl/format/report.h>
#include <pmc_impl/sys/paths.h>
#include <pmc_impl/sys/text.h>
#include <pmc_impl/tree/node.h>
#include <search.h>
#include <stdarg.h>
#include <strings.h>

int failure_status = EXIT_USAGE;
time_t start_time;

static void say_list(const char *format, va_list arguments)
{
    struct pmci_sink sink;
    char message[8192];

    vsnprintf(message, sizeof message, format, arguments);
    pmci_sink_init(&sink, NULL, STDERR_FILENO);
    pmci_put(&sink, "pmc: ");
    pmci_put_text(&sink, message, PMCI_FOR_TERMINAL);
    pmci_put(&sink, "\n");
    pmci_sink_flush(&sink);
}

void say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

void die(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    exit(failure_status);
}

void *checked(void *memory)
{
    if (!memory)
        die("out of memory");
    return memory;
}

void *grown(void *array, size_t count, size_t size)
{
    return count & (count - 1) ? array : checked(reallocarray(array, count ? 2 * count : 1, size));
}

int time_order(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? ORDER(a.tv_sec, b.tv_sec) : ORDER(a.tv_nsec, b.tv_nsec);
}

void *kept_like(const void *key, size_t size, void **tree, int (*order)(const void *, const void *))
{
    void **kept = checked(tsearch(key, tree, order));

    if (*kept == key)
        *kept = memcpy(checked(malloc(size)), key, size);
    return *kept;
}

void keep_item(void *item)
{
    (void)item;
}

int address_order(const void *a, const void *b)
{
    return ORDER((uintptr_t)a, (uintptr_t)b);
}

size_t count_up_to(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = (low + count) / 2;

        if (*(const uint64_t *)(const void *)((const char *)items + middle * size) <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

char *text_of(const char *format, ...)
{
    va_list arguments;
    char *text;
    int length;

    va_start(arguments, format);
    length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

char *path_in(const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + strlen("/") + 2;
    char *path = NEW(char, size);

    pmci_path_join(path, size, folder, name);
    return path;
}

/* The lowest bits of a pmci_hash() are always 0. */
static void **slot_for(const struct set *set, const struct set_kind *kind, const void *key)
{
    size_t at = (size_t)(kind->hash(key) >> 8) & (set->capacity - 1);

    while (set->slots[at] && kind->order(set->slots[at], key) != 0)
        at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

static void set_grow(struct set *set, const struct set_kind *kind)
{
    struct set old = *set;

    set->capacity = old.capacity ? 2 * old.capacity : 4;
    set->slots = NEW(void *, set->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i])
            *slot_for(set, kind, old.slots[i]) = old.slots[i];
    }
    free(old.slots);
}

void **set_slot(struct set *set, const struct set_kind *kind, const void *key)
{
    void **slot;

    if (4 * set->count >= 3 * set->capacity)
        set_grow(set, kind);
    slot = slot_for(set, kind, key);
    set->count += !*slot;
    return slot;
}

void set_clear(struct set *set)
{
    free(set->slots);
    *set = (struct set){0};
}

static uint64_t key_hash(const void *item)
{
    return *(const uint64_t *)item * UINT64_C(0x9e3779b97f4a7c15) >> 24;
}

static int key_order(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

void *item_with_key(struct set *set, uint64_t key, size_t size, bool *is_new)
{
    static const struct set_kind kind = {key_hash, key_order};
    void **slot = set_slot(set, &kind, &key);

    *is_new = !*slot;
    if (*is_new)
        *slot = memcpy(checked(calloc(1, size)), &key, sizeof key);
    return *slot;
}

static uint64_t text_hash(const void *text)
{
    return pmci_hash(text);
}

const char *interned_copy(const char *text)
{
    static const struct set_kind kind = {text_hash, (int (*)(const void *, const void *))strcmp};
    static struct pmci_arena arena;
    static struct set texts;
    void **slot = set_slot(&texts, &kind, text);

    if (!*slot)
        *slot = checked((char *)pmci_arena_copy(&arena, text));
    return *slot;
}

const char *interned(char *text)
{
    const char *kept = interned_copy(text);

    free(text);
    return kept;
}

void texts_add(struct texts *texts, const char *text)
{
    if (texts->count == 0 || strcmp(texts->list[texts->count - 1], text) != 0)
        *APPEND(texts->list, texts->count) = text;
}

bool texts_hold(const struct texts *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++) {
        if (strcmp(texts->list[i], text) == 0)
            return true;
    }
    return false;
}

size_t word_count(char *const *words)
{
    size_t count = 0;

    while (words[count])
        count++;
    return count;
}

struct ids ids_in(const char *folder)
{
    DIR *listing = opendir(folder);
    struct ids ids = {0};
    uint64_t id;

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (pmci_parse_number(entry->d_name, 10, &id))
            *APPEND(ids.list, ids.count) = (pid_t)id;
    }
    if (listing)
        closedir(listing);
    return ids;
}

bool ids_hold(const struct ids *ids, pid_t id)
{
    for (size_t i = 0; i < ids->count; i++) {
        if (ids->list[i] == id)
            return true;
    }
    return false;
}

bool wants_colour(FILE *stream)
{
    const char *terminal = getenv("TERM");

    return isatty(fileno(stream)) && !pmci_sys_variable("NO_COLOR") &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

bool wants_details(void)
{
    const char *value = pmci_sys_variable("PMC_DETAILS");
    int is_on = value ? pmci_parse_switch(value) : 0;

    if (is_on < 0)
        say(PMCI_BAD_DETAILS);
    return is_on > 0;
}

/* The long options that start with what was typed, such as "--pin or --pid". NULL unless there are
 * several. */
static const char *candidates(const char *typed, const struct option *options)
{
    const char *list = NULL;
    const char *last = NULL;

    for (; options->name; options++) {
        if (strncmp(options->name, typed + strlen("--"), strlen(typed) - strlen("--")) != 0)
            continue;
        if (last)
            list = list ? text_of("%s, --%s", list, last) : text_of("--%s", last);
        last = options->name;
    }
    return list && typed[strlen("--")] ? text_of("%s or --%s", list, last) : NULL;
}

/* `word` is NULL for a short option. For a long one, getopt sets optopt only if it knows it. */
static _Noreturn void refuse_option(const char *verb, const char *word, bool lacks_value,
                                    const struct option *options)
{
    const char *typed =
        word ? text_of("%.*s", (int)strcspn(word, "="), word) : text_of("-%c", optopt);
    const char *help = text_of("see `pmc %s --help`", verb);

    if (lacks_value)
        die("%s needs a value; %s", typed, help);
    if (word && optopt)
        die("%s takes no value, so leave out \"%s\"; %s", typed, word + strlen(typed), help);
    if (word && candidates(typed, options))
        die("%s is ambiguous: it may be %s; %s", typed, candidates(typed, options), help);
    die("%s has no option %s; %s", verb, typed, help);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options,
                const char *help)
{
    int before = optind;
    int option;

    opterr = 0;
    option = getopt_long(argc, argv, letters, options, NULL);
    if (option == 'h')
        exit(fputs(help, stdout) < 0);
    if (option == ':' || option == '?') {
        /* In the middle of a word of short options, getopt has not moved on. */
        bool is_long = optind > before && strncmp(argv[optind - 1], "--", 2) == 0;

        refuse_option(argv[0], is_long ? argv[optind - 1] : NULL, option == ':', options);
    }
    return option;
}

unsigned long number_option(const char *option, const char *text, unsigned long least,
                            unsigned long most)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);

    if (end == text || *end || number < least || number > most)
        die("%s takes a whole number from %lu to %lu, not \"%s\"", option, least, most, text);
    return number;
}

double seconds_option(const char *option, const char *text)
{
    const double year = 365 * 86400;
    char *end;
    double seconds = strtod(text, &end);

    if (end == text || (*end && strcmp(end, "s") != 0) || !(seconds >= 0.01 && seconds <= year))
        die("%s takes seconds from 0.01 to a year, such as 2 or 0.5, not \"%s\"", option, text);
    return seconds;
}

int word_option(const char *option, const char *text, const char *const *words)
{
    char choices[128] = "";

    for (int i = 0; words[i]; i++) {
        if (strcasecmp(text, words[i]) == 0)
            return i;
        pmci_append(choices, sizeof choices, i == 0 ? "" : words[i + 1] ? ", " : " or ");
        pmci_append(choices, sizeof choices, words[i]);
    }
    die("%s takes %s, not \"%s\"", option, choices, text);
}
