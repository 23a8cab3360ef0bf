/* Says what a name that is no event was probably meant to be. */
#ifndef PMCI_EVENTS_SUGGEST_H
#define PMCI_EVENTS_SUGGEST_H

#include "hints.h"
#include "names.h"
#include "vendor_names.h"

struct pmci_suggestion {
    const char *typed;
    char name[PMCI_ENTRY_SIZE];
    size_t distance; /* a closer name replaces it */
};

enum {
    PMCI_MOST_TYPOS = 2
};

/* A word's first letter, and all of a short word, tell events apart: l1d and l1i, DCM and TCM. */
static int pmci_letter_tells_apart(const char *name, size_t at)
{
    size_t start = at;

    while (start > 0 && pmci_fold(name[start - 1]) != '-')
        start--;
    return pmci_fold(name[at]) != '-' && (at == start || strcspn(name + start, "-_") <= 3);
}

/* The fewest letters to add, drop or change. A telling letter counts as two if it is missing, and
 * as too many if another stands for it. Both are shorter than PMCI_ENTRY_SIZE. */
static size_t pmci_edit_distance(const char *typed, const char *name)
{
    size_t length = strlen(typed);
    uint16_t row[PMCI_ENTRY_SIZE];

    for (size_t i = 0; i <= length; i++)
        row[i] = (uint16_t)i;
    for (size_t at = 0; name[at]; at++) {
        uint64_t drop = pmci_letter_tells_apart(name, at) ? 2 : 1;
        uint64_t diagonal = row[0];

        row[0] = (uint16_t)(diagonal + drop);
        for (size_t i = 1; i <= length; i++) {
            uint64_t changed =
                diagonal + (pmci_fold(name[at]) == pmci_fold(typed[i - 1]) ? 0 : 2 * drop - 1);

            diagonal = row[i];
            row[i] = (uint16_t)pmci_min(changed, pmci_min(diagonal + drop, row[i - 1] + 1U));
        }
    }
    return row[length];
}

/* A short name has room for fewer typos. */
static PMCI_NOINLINE void pmci_suggestion_consider(struct pmci_suggestion *best, const char *name)
{
    size_t length = strlen(name);
    size_t distance = pmci_max(length, strlen(best->typed)) < sizeof best->name
                          ? pmci_edit_distance(best->typed, name)
                          : SIZE_MAX;

    if (distance >= best->distance || distance > length / 3)
        return;
    best->distance = distance;
    memcpy(best->name, name, length + 1);
}

static void pmci_suggestion_consider_aliases(struct pmci_suggestion *best, const char *pmu)
{
    char path[PMCI_SYSFS_PATH_SIZE];
    struct pmci_folder folder;
    const char *alias;

    pmci_pmu_path(path, pmu, "events", "");
    pmci_folder_open(&folder, path);
    while ((alias = pmci_folder_next(&folder)) != NULL) {
        if (!strchr(alias, '.'))
            pmci_suggestion_consider(best, alias);
    }
    pmci_folder_close(&folder);
}

/* Only the part before the unit mask is compared. */
static void pmci_suggestion_consider_vendors(struct pmci_suggestion *best)
{
    const char *typed = best->typed;
    char event[PMCI_NAME_SIZE] = "";
    const char *name;
    int pmu = 0;
    int index = -1;

    pmci_append(event, sizeof event, typed);
    event[strcspn(event, ".")] = '\0';
    best->typed = event;
    while ((name = pmci_vendor_next(&pmu, &index)) != NULL)
        pmci_suggestion_consider(best, name);
    best->typed = typed;
}

static int pmci_draft_refuse_name(struct pmci_draft *draft, const char *typed)
{
    struct pmci_suggestion best = {typed, "", PMCI_MOST_TYPOS + 1};
    const char *after_l2 = pmci_after_name(typed, "l2");
    char name[PMCI_NAME_SIZE] = "LLC";

    pmci_append(name, sizeof name, after_l2 ? after_l2 : "?");
    if (pmci_cache_name_parse(name) >= 0)
        return pmci_draft_refuse(
            draft, "to perf this means ", name,
            ", the last level; write that, or l2-accesses or l2-misses for L2");
    if (pmci_draft_hint(draft, typed))
        return 0;
    for (size_t i = 0; i < PMCI_LENGTH(pmci_names); i++)
        pmci_suggestion_consider(&best, pmci_names[i].name);
    for (size_t i = 0; i < PMCI_LENGTH(pmci_synonyms); i++)
        pmci_suggestion_consider(&best, pmci_synonyms[i].synonym);
    for (unsigned i = 0; i < PMCI_CACHE_NAMES; i++) {
        pmci_cache_name(i, name);
        pmci_suggestion_consider(&best, name);
    }
    for (unsigned kind = 0; kind < draft->cores->count; kind++)
        pmci_suggestion_consider_aliases(&best, draft->cores->kinds[kind].name);
    pmci_suggestion_consider_vendors(&best);
    if (best.name[0] && !strchr(typed, ' '))
        return pmci_draft_refuse(draft, "no event has this name; did you mean ", best.name, "?");
    return pmci_draft_refuse(draft,
                             "no event has this name here; separate names with commas; `pmc list` "
                             "shows them all" PMCI_VENDOR_ADVICE,
                             "", "");
}

#endif
