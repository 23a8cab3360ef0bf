/* What sysfs and the kernel say about this machine's PMUs and its CPU. */
#ifndef PMCI_EVENTS_PMUS_H
#define PMCI_EVENTS_PMUS_H

#include "../sys/paths.h"
#include "event.h"

#define PMCI_PMU_FOLDER "/sys/bus/event_source/devices/"

enum {
    PMCI_ENTRY_SIZE = 64,
    PMCI_SYSFS_PATH_SIZE = 256
};

struct pmci_pmu_id {
    char name[PMCI_ENTRY_SIZE];
    uint32_t type;
};

enum pmci_vendor {
    PMCI_OTHER_VENDOR,
    PMCI_INTEL,
    PMCI_AMD
};

/* All zero under the simulator. */
struct pmci_cores {
    struct pmci_pmu_id kinds[PMCI_MAX_KINDS]; /* in the order of their types */
    unsigned count;
    enum pmci_vendor vendor;
    uint64_t family, model;
};

/* `part` is a subfolder such as "format" or "events". Any of the three may be "". */
static void pmci_pmu_path(char path[PMCI_SYSFS_PATH_SIZE], const char *pmu, const char *part,
                          const char *file)
{
    pmci_path_join(path, PMCI_SYSFS_PATH_SIZE, PMCI_PMU_FOLDER, pmu);
    pmci_path_join(path, PMCI_SYSFS_PATH_SIZE, path, part);
    pmci_path_join(path, PMCI_SYSFS_PATH_SIZE, path, file);
}

/* Returns whether the file is there and not empty. */
static int pmci_pmu_read(const char *pmu, const char *part, const char *file, char *text,
                         size_t size)
{
    char path[PMCI_SYSFS_PATH_SIZE];

    pmci_pmu_path(path, pmu, part, file);
    return pmci_sys_read_text(path, text, size) == 0 && text[0];
}

/* Finds the entry that a user means by `name`, and gives its own spelling. */
static PMCI_COLD int pmci_pmu_find_entry(const char *pmu, const char *part, const char *name,
                                         char found[PMCI_ENTRY_SIZE])
{
    char path[PMCI_SYSFS_PATH_SIZE];
    struct pmci_folder folder;
    const char *entry;

    pmci_pmu_path(path, pmu, part, "");
    pmci_folder_open(&folder, path);
    do
        entry = pmci_folder_next(&folder);
    while (entry && (!pmci_same_name(name, entry) || strchr(entry, '.')));
    found[0] = '\0';
    pmci_append(found, PMCI_ENTRY_SIZE, entry ? entry : "");
    pmci_folder_close(&folder);
    return entry != NULL;
}

static int pmci_pmu_identify(const char *name, struct pmci_pmu_id *pmu)
{
    char text[16];
    uint64_t type = 0;
    int found = pmci_pmu_read(name, "", "type", text, sizeof text) &&
                pmci_parse_number(text, 10, &type) && type < PMCI_TYPE_NONE;

    pmu->name[0] = '\0';
    pmci_append(pmu->name, sizeof pmu->name, name);
    pmu->type = (uint32_t)type;
    return found;
}

/* Visits each PMU until `is_wanted` says yes, and leaves that one in `pmu`. */
static int pmci_pmus_search(int (*is_wanted)(const struct pmci_pmu_id *, void *), void *context,
                            struct pmci_pmu_id *pmu)
{
    struct pmci_folder folder;
    const char *name;

    pmci_folder_open(&folder, PMCI_PMU_FOLDER);
    do
        name = pmci_folder_next(&folder);
    while (name && !(pmci_pmu_identify(name, pmu) && is_wanted(pmu, context)));
    pmci_folder_close(&folder);
    return name != NULL;
}

static void pmci_cores_add(struct pmci_cores *cores, const struct pmci_pmu_id *pmu)
{
    unsigned place = cores->count++;

    for (; place > 0 && cores->kinds[place - 1].type > pmu->type; place--)
        cores->kinds[place] = cores->kinds[place - 1];
    cores->kinds[place] = *pmu;
}

/* A core's PMU is called `cpu`, or else lists its `cpus`. On x86 its name starts with `cpu`, which
 * spares start-up a look into dozens of others. */
static void pmci_cores_find_kinds(struct pmci_cores *cores)
{
    struct pmci_folder folder;
    const char *name;

    pmci_folder_open(&folder, PMCI_PMU_FOLDER);
    while (cores->count < PMCI_MAX_KINDS && (name = pmci_folder_next(&folder)) != NULL) {
        struct pmci_pmu_id pmu;
        char cpus[8];

        if (cores->vendor != PMCI_OTHER_VENDOR && !pmci_after_name(name, "cpu"))
            continue;
        if ((strcmp(name, "cpu") == 0 || pmci_pmu_read(name, "", "cpus", cpus, sizeof cpus)) &&
            pmci_pmu_identify(name, &pmu))
            pmci_cores_add(cores, &pmu);
    }
    pmci_folder_close(&folder);
}

static int pmci_take_field(const char **text, const char *label, uint64_t *number)
{
    char digits[5] = "";
    const char *rest = pmci_after_name(*text, label);

    if (!rest || strlen(rest) < 4)
        return 0;
    memcpy(digits, rest, 4);
    *text = rest + 4;
    return pmci_parse_number(digits, 16, number);
}

/* From "cpu:type:x86,ven0000fam0006mod0055:...". /proc/cpuinfo can take milliseconds to read. */
static void pmci_cores_find_model(struct pmci_cores *cores)
{
    char text[48] = "";
    const char *rest = text;
    uint64_t vendor;

    pmci_sys_read_text("/sys/devices/system/cpu/modalias", text, sizeof text);
    if (pmci_take_field(&rest, "cpu:type:x86,ven", &vendor) &&
        pmci_take_field(&rest, "fam", &cores->family) &&
        pmci_take_field(&rest, "mod", &cores->model))
        cores->vendor = vendor == 0 ? PMCI_INTEL : vendor == 2 ? PMCI_AMD : PMCI_OTHER_VENDOR;
}

static void pmci_cores_find(struct pmci_cores *cores)
{
    memset(cores, 0, sizeof *cores);
    if (pmci_sys_is_simulated())
        return;
    pmci_cores_find_model(cores);
    pmci_cores_find_kinds(cores);
}

/* 0 if the generic hardware event with this config opens. */
static PMCI_NOINLINE int pmci_try_generic(unsigned config)
{
    struct pmci_event event;

    memset(&event, 0, sizeof event);
    event.flags = PMCI_USER_ONLY | PMCI_ATTR_EXCLUDE_GUEST;
    event.codes[0].config[0] = config;
    return pmci_event_try(&event, 0);
}

#endif
