/* Says what a name that is no event was probably meant to be. */
#ifndef PMCI_EVENT_SUGGEST_H
#define PMCI_EVENT_SUGGEST_H

#include "event_names.h"
#include "event_vendor.h"

struct pmci_suggestion {
    const char *typed;
    char name[PMCI_ENTRY_SIZE];
    size_t distance; /* a closer name replaces it */
};

/* The fewest letters to add, drop or change. `name` is shorter than PMCI_ENTRY_SIZE. */
static size_t pmci_edit_distance(const char *typed, const char *name)
{
    size_t length = strlen(name);
    uint16_t row[PMCI_ENTRY_SIZE];

    for (size_t i = 0; i <= length; i++)
        row[i] = (uint16_t)i;
    for (; *typed; typed++) {
        uint16_t diagonal = row[0]++;

        for (size_t i = 1; i <= length; i++) {
            uint64_t changed = diagonal + (uint64_t)(pmci_fold(*typed) != pmci_fold(name[i - 1]));

            diagonal = row[i];
            row[i] = (uint16_t)pmci_min(changed, pmci_min(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

static void pmci_suggestion_consider(struct pmci_suggestion *best, const char *name)
{
    size_t distance =
        strlen(name) < sizeof best->name ? pmci_edit_distance(best->typed, name) : SIZE_MAX;

    if (distance >= best->distance)
        return;
    best->distance = distance;
    memcpy(best->name, name, strlen(name) + 1);
}

static void pmci_suggestion_consider_aliases(struct pmci_suggestion *best, const char *pmu)
{
    char path[PMCI_SYSFS_PATH_SIZE];
    struct pmci_folder folder;
    const char *alias;

    pmci_pmu_path(path, pmu, "/events/", "");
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
    struct pmci_suggestion best = {typed, "", strlen(typed) / 3 + 2};
    const char *after_l2 = pmci_after_name(typed, "l2");
    char name[PMCI_NAME_SIZE] = "LLC";

    pmci_append(name, sizeof name, after_l2 ? after_l2 : "?");
    if (pmci_cache_name_parse(name) >= 0)
        return pmci_draft_refuse(
            draft, "to perf this means ", name,
            ", the last level; write that, or l2-accesses or l2-misses for L2");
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
