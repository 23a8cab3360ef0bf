/* From the text of one event to its codes on this machine. */
#ifndef PMCI_EVENTS_PARSE_EVENT_H
#define PMCI_EVENTS_PARSE_EVENT_H

#include "cpu_table.h"
#include "modifiers.h"
#include "parse_terms.h"
#include "suggest.h"

#define PMCI_ALL_KINDS ((1U << PMCI_MAX_KINDS) - 1)

/* Gives the event a code on each of these kinds of core that has one. */
static void pmci_draft_encode(struct pmci_draft *draft, const struct pmci_name *name,
                              unsigned kinds)
{
    struct pmci_event *event = draft->event;
    int matches = 1;

    event->source = PMCI_HARDWARE;
    event->kinds = 0;
    kinds &= (1U << pmci_max(draft->cores->count, 1)) - 1;
    PMCI_EACH_KIND(kind, kinds) {
        matches &= pmci_name_encode(name, draft->cores, kind, &event->codes[kind]);
        if (event->codes[kind].type != PMCI_TYPE_NONE)
            event->kinds |= 1U << kind;
    }
    if (!event->kinds)
        event->kinds = 1U << pmci_first_kind(kinds);
    if (matches)
        event->traits |= PMCI_MATCHES_ACCESSES;
}

/* A generic, portable or cache name. Returns its proper spelling, or NULL if it is none. */
static const char *pmci_resolve_known(struct pmci_draft *draft, const char *text, unsigned kinds)
{
    int cache_config = pmci_cache_name_parse(text);
    struct pmci_name cache = {text, PMCI_NO_ROLE, PMCI_TYPE_CACHE, (unsigned)cache_config,
                              "one of perf's cache events; the kernel chooses its code"};
    const char *spelling;
    const struct pmci_name *name = pmci_name_find(text, &spelling);

    if (!name && cache_config < 0)
        return NULL;
    if (name && (name->type == PMCI_TYPE_SOFTWARE || name == pmci_names)) {
        if (kinds != PMCI_ALL_KINDS)
            return NULL;
        pmci_draft_place(draft, PMCI_TYPE_SOFTWARE)->config[0] = name->config;
        draft->event->codes[0].meaning = name->meaning;
        draft->event->source = name == pmci_names ? PMCI_CLOCK : PMCI_SOFTWARE;
        return spelling;
    }
    pmci_draft_encode(draft, name ? name : &cache, kinds);
    if (name && kinds == PMCI_ALL_KINDS)
        draft->event->role = name->role;
    return name ? spelling : text;
}

/* As in perf, each kind of core gets the same code. */
static int pmci_resolve_raw(struct pmci_draft *draft, char *text)
{
    const struct pmci_name raw = {text, PMCI_NO_ROLE, PMCI_TYPE_RAW, 0, NULL};
    uint64_t config;

    if (pmci_lower(text[0]) != 'r' || !pmci_parse_number(text + 1, 16, &config))
        return 0;
    pmci_draft_encode(draft, &raw, PMCI_ALL_KINDS);
    PMCI_EACH_KIND(kind, draft->event->kinds)
        draft->event->codes[kind].config[0] = config;
    for (; *text; text++)
        *text = pmci_lower(*text);
    return 1;
}

struct pmci_alias_search {
    struct pmci_draft *draft;
    const char *name;
};

static int pmci_try_alias_on(const struct pmci_pmu_id *pmu, void *context)
{
    const struct pmci_alias_search *search = (const struct pmci_alias_search *)context;
    struct pmci_target to = {search->draft, pmu->name, NULL};
    char alias[PMCI_ENTRY_SIZE];

    if (!pmci_pmu_find_entry(pmu->name, "events", search->name, alias))
        return 0;
    to.code = pmci_draft_place(search->draft, pmu->type);
    pmci_alias_apply(&to, alias, NULL);
    return 1;
}

/* An alias with no PMU before it is on each kind of core that has it, or else on any one PMU. */
static int pmci_resolve_alias(struct pmci_draft *draft, const char *name)
{
    struct pmci_alias_search search = {draft, name};
    struct pmci_pmu_id pmu;
    int found = 0;

    for (unsigned kind = 0; kind < draft->cores->count && !draft->event->error; kind++)
        found |= pmci_try_alias_on(&draft->cores->kinds[kind], &search);
    return found || pmci_pmus_search(pmci_try_alias_on, &search, &pmu);
}

/* As in perf's cpu_core/mem_load_retired.l3_miss/. libpfm chooses a kind of core by itself. */
static int pmci_term_apply_vendors(struct pmci_draft *draft, const char *name)
{
    unsigned kinds = draft->event->kinds;
    uint64_t levels;

    if (!strchr(name, '.') || !pmci_vendor_resolve(draft, name, &levels))
        return 0;
    if (draft->event->kinds != kinds)
        pmci_draft_refuse(draft, "libpfm has this event only for another kind of core", "", "");
    return 1;
}

/* Returns whether the term stands for a whole event, and so has been applied. */
static int pmci_term_apply_event(const struct pmci_target *to, const struct pmci_term *term,
                                 const struct pmci_terms *all)
{
    struct pmci_event *event = to->draft->event;
    char alias[PMCI_ENTRY_SIZE];

    if (term->value)
        return 0;
    if (pmci_pmu_find_entry(to->pmu, "events", term->key, alias)) {
        pmci_alias_apply(to, alias, all);
        return 1;
    }
    return event->source == PMCI_HARDWARE && !(event->traits & PMCI_OFF_CORE) &&
           (pmci_resolve_known(to->draft, term->key, event->kinds) ||
            pmci_term_apply_vendors(to->draft, term->key));
}

/* Whole events go first, so that the user's own terms change them in any order. */
static void pmci_terms_apply(const struct pmci_target *to, const struct pmci_terms *terms)
{
    uint32_t applied = 0;

    for (unsigned i = 0; i < terms->count; i++) {
        if (!pmci_same_name(terms->list[i].key, "name") &&
            !pmci_term_apply_event(to, &terms->list[i], terms))
            continue;
        applied |= 1U << i;
    }
    for (unsigned i = 0; i < terms->count && !to->draft->event->error; i++) {
        if (applied >> i & 1)
            continue;
        pmci_term_apply(to, &terms->list[i]);
        to->code->meaning = NULL;
    }
}

/* A PMU is given by its name in sysfs, or by the number of its type. */
static int pmci_pmu_find(const char *text, struct pmci_pmu_id *pmu)
{
    char name[PMCI_ENTRY_SIZE];
    uint64_t type;

    if (pmci_parse_number(text, 10, &type) && type < PMCI_TYPE_NONE) {
        memset(pmu, 0, sizeof *pmu);
        pmu->type = (uint32_t)type;
        return 1;
    }
    return pmci_pmu_find_entry("", "", text, name) && pmci_pmu_identify(name, pmu);
}

/* The command passes a name such as perf::BRANCHES as TYPE/config=CODE,name=NAME/, which older
 * headers understand too. The name says more: its role, and its code on each kind of core. */
static int pmci_resolve_label(struct pmci_draft *draft, int needs_prefix)
{
    char base[PMCI_NAME_SIZE];

    if (!draft->label || (needs_prefix && pmci_prefix_length(draft->label) == 0))
        return 0;
    pmci_name_split(draft->label, base);
    return pmci_resolve_known(draft, base, PMCI_ALL_KINDS) != NULL;
}

static void pmci_resolve_terms(struct pmci_draft *draft, const char *pmu_name, char *text)
{
    struct pmci_pmu_id pmu;
    struct pmci_target to = {draft, pmu.name, NULL};
    struct pmci_terms terms;

    if (!pmci_terms_split(draft, text, &terms))
        return;
    for (unsigned i = 0; i < terms.count; i++) {
        if (pmci_same_name(terms.list[i].key, "name"))
            draft->label = terms.list[i].value ? terms.list[i].value : "";
    }
    if (strcmp(pmu_name, PMCI_SIMULATORS_NAME) == 0 && pmci_resolve_label(draft, 0))
        return;
    if (pmci_pmu_find(pmu_name, &pmu)) {
        if (!pmu.name[0] && pmci_resolve_label(draft, 1))
            return;
        to.code = pmci_draft_place(draft, pmu.type);
        pmci_terms_apply(&to, &terms);
        return;
    }
    pmci_draft_place(draft, PMCI_TYPE_NONE);
    draft->event->error = -ENOENT;
    draft->event->reason = strcmp(pmu_name, "none") == 0
                               ? "`pmc run` has left this event out, and its notice says why"
                               : "this machine has no PMU of that name; see " PMCI_PMU_FOLDER;
}

static int pmci_is_all_of(const char *text, const char *letters)
{
    return text[strspn(text, letters)] == '\0';
}

/* Returns its modifiers, or NULL if it is no vendor's name. Such a name has colons of its own, and
 * its `:e` means something else. */
static const char *pmci_resolve_vendor(struct pmci_draft *draft, char *text, uint64_t *levels)
{
    char *colon = strchr(text, ':');
    int found;

    while (colon && !pmci_is_all_of(colon, ":ukhpPWDIGH "))
        colon = strchr(colon + 1, ':');
    if (colon)
        *colon = '\0';
    found = pmci_vendor_resolve(draft, text, levels);
    if (colon)
        *colon = ':';
    return !found ? NULL : colon ? colon + 1 : "";
}

static void pmci_event_rename(struct pmci_event *event, const char *name, const char *modifiers)
{
    event->name[0] = '\0';
    pmci_append(event->name, sizeof event->name, name);
    pmci_append(event->name, sizeof event->name, *modifiers ? ":" : "");
    pmci_append(event->name, sizeof event->name, modifiers);
}

/* Returns the modifiers. `levels` gets those that a vendor's name brings with it. */
static const char *pmci_resolve_name(struct pmci_draft *draft, char *text, uint64_t *levels)
{
    char *name = text + pmci_prefix_length(text);
    char *end = name + strcspn(name, ":");
    const char *modifiers = *end ? end + 1 : end;
    int has_masks = !pmci_is_all_of(modifiers, PMCI_MODIFIER_LETTERS); /* as in L1D:REPLACEMENT */
    const char *vendors = has_masks ? pmci_resolve_vendor(draft, text, levels) : NULL;
    const char *spelling;
    char cut;

    if (vendors)
        return vendors;
    while (end > name && pmci_is_space(end[-1]))
        end--;
    cut = *end;
    *end = '\0';
    spelling = pmci_resolve_known(draft, name, PMCI_ALL_KINDS);
    if (spelling && name > text) {
        spelling = text;
        draft->event->traits |= PMCI_LABELLED;
    }
    if (spelling || pmci_resolve_raw(draft, text) || pmci_resolve_alias(draft, text)) {
        pmci_event_rename(draft->event, spelling ? spelling : text, modifiers);
        return modifiers;
    }
    *end = cut;
    vendors = pmci_resolve_vendor(draft, text, levels);
    if (vendors)
        return vendors;
    *end = '\0';
    pmci_draft_refuse_name(draft, name);
    return "";
}

/* Unless asked otherwise, only user code is counted, so that a figure means the same for all. */
static void pmci_draft_modify(struct pmci_draft *draft, const char *modifiers, uint64_t levels)
{
    struct pmci_event *event = draft->event;
    uint64_t flags = levels ? levels : PMCI_USER_ONLY;

    if (pmci_event_is_kernel_side(event) || event->traits & PMCI_OFF_CORE)
        flags = 0; /* such PMUs refuse every filter */
    else if (event->source == PMCI_HARDWARE)
        flags |= PMCI_ATTR_EXCLUDE_GUEST; /* as perf does; Apple's cores insist */
    event->flags = pmci_modifiers_apply(modifiers, flags);
    if (strpbrk(modifiers, "pP"))
        event->traits |= PMCI_PRECISE;
    if (!pmci_is_all_of(modifiers, PMCI_MODIFIER_LETTERS))
        pmci_draft_refuse(draft, "\"", modifiers,
                          "\" is no modifier; use u, k, h, G, H, I, D, e, p, P or W");
    else if (event->source == PMCI_CLOCK && event->flags != flags)
        pmci_draft_refuse(draft, "wall time takes no modifier; leave it out", "", "");
    else if (pmci_event_is_time(event) && event->flags & PMCI_ATTR_EXCLUDE_USER)
        pmci_draft_refuse(draft, "this clock runs at every level; leave the modifier out", "", "");
    else if (pmci_event_is_kernel_side(event) && event->flags & PMCI_ATTR_EXCLUDE_KERNEL)
        pmci_draft_refuse(draft, "this happens in the kernel, so under \"", modifiers,
                          "\" it would stay at 0; leave the modifier out");
}

/* The first slash that is not in quotes. */
static char *pmci_closing_slash(char *terms)
{
    int in_quotes = 0;

    for (; *terms && (*terms != '/' || in_quotes); terms++)
        in_quotes ^= *terms == '\'';
    return *terms ? terms : NULL;
}

/* `text` is trimmed, and gets cut up. The event is zero but for its name, which is the text. */
static void pmci_event_resolve(struct pmci_draft *draft, char *text)
{
    struct pmci_event *event = draft->event;
    size_t length = strlen(text);
    char *opening = strchr(text, '/');
    char *closing = opening ? pmci_closing_slash(opening + 1) : NULL;
    const char *modifiers = "";
    char all_modifiers[PMCI_NAME_SIZE] = "";
    uint64_t levels = 0;

    event->role = PMCI_NO_ROLE;
    event->scale = 1;
    if (closing) {
        *opening = *closing = '\0';
        pmci_resolve_terms(draft, pmci_trim(text), opening + 1);
        modifiers = closing + 1;
    } else if (opening) {
        pmci_draft_refuse(draft, "a slash is missing; write PMU/TERM=VALUE,.../", "", "");
    } else {
        modifiers = pmci_resolve_name(draft, text, &levels);
    }
    if (draft->shared[0]) {
        pmci_append(event->name, sizeof event->name, closing ? "" : ":");
        pmci_append(event->name, sizeof event->name, draft->shared);
        length += 1 + strlen(draft->shared);
    }
    if (draft->label && draft->label[0] && !strchr(draft->label, '\'')) {
        pmci_event_rename(event, draft->label, "");
        event->traits |= PMCI_LABELLED;
        length = strlen(draft->label);
    } else if (draft->label) {
        pmci_draft_refuse(draft, "the term \"name\" needs a value, with no quote inside", "", "");
    }
    if (length >= sizeof event->name)
        pmci_draft_refuse(draft, "a name may have at most 127 bytes; add a shorter name= term", "",
                          "");
    pmci_append(all_modifiers, sizeof all_modifiers, modifiers);
    pmci_append(all_modifiers, sizeof all_modifiers, draft->shared);
    if (event->source != PMCI_UNKNOWN_SOURCE)
        pmci_draft_modify(draft, all_modifiers, levels);
}

#endif
