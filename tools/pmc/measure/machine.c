/* The simulator's cache geometry, and pinning. hwloc knows the host. */
#include "internal.h"

#include <hwloc.h>
#include <sched.h>
#include <strings.h>

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    LARGEST_CACHE = 1 << 30,
    MOST_WAYS = 256
};

static const char *const level_names[CACHE_LEVELS] = {"l1d", "l1i", "l2", "llc", "dtlb"};

/* Fixed for good, so that results agree between machines and between versions. */
static const struct cache_model default_model = {
    64, {{32 * KIB, 8}, {32 * KIB, 8}, {MIB, 16}, {8 * MIB, 16}, {64, 4}}, false};

static hwloc_topology_t load_topology(void)
{
    hwloc_topology_t topology;

    if (hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL) != 0 ||
        hwloc_topology_load(topology) != 0)
        die("hwloc cannot describe this machine: %s", strerror(errno));
    return topology;
}

/* hwloc does not know the TLB, which stays as it is. */
static void take_host_caches(struct cache_model *model)
{
    static const hwloc_obj_type_t types[] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L1ICACHE,
                                             HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE};
    hwloc_topology_t topology = load_topology();

    for (int level = L1D; level <= LLC; level++) {
        hwloc_obj_t cache = hwloc_get_obj_by_type(topology, types[level], 0);

        if (!cache || cache->attr->cache.associativity <= 0 || cache->attr->cache.linesize == 0)
            die("hwloc does not know this machine's %s; give it as --cache %s=SIZE:WAYS",
                level_names[level], level_names[level]);
        model->levels[level].size = (unsigned long)cache->attr->cache.size;
        model->levels[level].ways = (unsigned long)cache->attr->cache.associativity;
        model->line = cache->attr->cache.linesize;
    }
    hwloc_topology_destroy(topology);
}

/* Takes 512, 48K, 48KB or 48KiB. Returns 0 if it is too large. */
static unsigned long parse_size(const char *text, char **rest)
{
    unsigned long size = strtoul(text, rest, 10);
    const char *unit = **rest ? strchr("kKmMgG", **rest) : NULL;

    if (unit) {
        *rest += 1 + strspn(*rest + 1, "iBb");
        size = size > LARGEST_CACHE ? 0
                                    : size << (pmci_lower(*unit) == 'k'   ? 10
                                               : pmci_lower(*unit) == 'm' ? 20
                                                                          : 30);
    }
    return size > LARGEST_CACHE ? 0 : size;
}

static bool parse_level(struct cache_model *model, const char *item)
{
    const char *equals = strchr(item, '=');
    char *rest = NULL;
    unsigned long size = equals ? parse_size(equals + 1, &rest) : 0;

    if (size == 0)
        return false;
    if (strncasecmp(item, "line=", strlen("line=")) == 0) {
        model->line = size;
        return *rest == '\0';
    }
    for (int level = 0; level < CACHE_LEVELS; level++) {
        if (strlen(level_names[level]) == (size_t)(equals - item) &&
            strncasecmp(item, level_names[level], (size_t)(equals - item)) == 0) {
            model->levels[level].size = size;
            if (*rest == ':')
                model->levels[level].ways = strtoul(rest + 1, &rest, 10);
            return *rest == '\0';
        }
    }
    return false;
}

static void check_model(const struct cache_model *model)
{
    if (model->line < 16 || model->line > 4096 || model->line & (model->line - 1))
        die("--cache: the line size must be a power of two from 16 to 4096");
    for (int level = 0; level < CACHE_LEVELS; level++) {
        unsigned long ways = model->levels[level].ways;

        if (ways == 0 || ways > MOST_WAYS ||
            model->levels[level].size % (ways * (level == DTLB ? 1 : model->line)))
            die("--cache: %s needs 1 to %d ways, and a size that is a whole number of sets",
                level_names[level], MOST_WAYS);
    }
}

struct cache_model cache_model_parse(const char *text)
{
    struct cache_model model = default_model;
    char *list = checked(strdup(text));

    for (char *item = strtok(list, ", "); item; item = strtok(NULL, ", ")) {
        if (strcasecmp(item, "host") == 0)
            take_host_caches(&model);
        else if (strcasecmp(item, "shared") == 0)
            model.is_shared = true;
        else if (strcasecmp(item, "default") != 0 && !parse_level(&model, item))
            die("--cache cannot take \"%s\"; it takes host, shared, or a list such as %s, with "
                "sizes up to "
                "1G",
                item, cache_model_text(&default_model));
    }
    free(list);
    check_model(&model);
    return model;
}

const char *cache_model_text(const struct cache_model *model)
{
    char *text = text_of("line=%lu", model->line);

    for (int level = 0; level < CACHE_LEVELS; level++) {
        unsigned long size = model->levels[level].size;
        int unit = size % MIB == 0 ? 2 : size % KIB == 0;

        text = text_of("%s,%s=%lu%s:%lu", text, level_names[level], size >> 10 * unit,
                       (const char *[]){"", "K", "M"}[unit], model->levels[level].ways);
    }
    return model->is_shared ? text_of("%s,shared", text) : text;
}

void pin_to(const char *cpus)
{
    hwloc_topology_t topology = load_topology();
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(topology);
    hwloc_bitmap_t set = checked(hwloc_bitmap_alloc());
    char choices[256];

    hwloc_bitmap_list_snprintf(choices, sizeof choices, allowed);
    if (cpus[strspn(cpus, "0123456789,-")] || hwloc_bitmap_list_sscanf(set, cpus) != 0 ||
        hwloc_bitmap_iszero(set) || !hwloc_bitmap_isincluded(set, allowed))
        die("--pin takes a list of CPUs from %s, not \"%s\"", choices, cpus);
    if (hwloc_set_cpubind(topology, set, HWLOC_CPUBIND_PROCESS) != 0)
        die("cannot pin to CPU %s: %s", cpus, strerror(errno));
    hwloc_bitmap_free(set);
    hwloc_topology_destroy(topology);
}

/* Returns false if pmc may not run on any of them. */
static bool move_to(const char *cpus)
{
    hwloc_bitmap_t list = checked(hwloc_bitmap_alloc());
    cpu_set_t set;

    CPU_ZERO(&set);
    hwloc_bitmap_list_sscanf(list, cpus);
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (hwloc_bitmap_isset(list, cpu))
            CPU_SET(cpu, &set);
    }
    hwloc_bitmap_free(list);
    return sched_setaffinity(0, sizeof set, &set) == 0;
}

bool holds_on_each(const char *const *cpu_lists, unsigned count,
                   bool (*test)(unsigned index, void *context), void *context)
{
    bool holds = true;
    cpu_set_t before;

    if (sched_getaffinity(0, sizeof before, &before) != 0)
        die("cannot tell which CPUs pmc runs on: %s", strerror(errno));
    for (unsigned i = 0; holds && i < count; i++)
        holds = !move_to(cpu_lists[i]) || test(i, context);
    sched_setaffinity(0, sizeof before, &before);
    return holds;
}
