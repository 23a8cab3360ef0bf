/* The names that mean the same on every machine: perf's generic ones, and pmc's portable ones. */
#ifndef PMCI_EVENTS_NAMES_H
#define PMCI_EVENTS_NAMES_H

#include "modifiers.h"

enum pmci_cache {
    PMCI_L1D,
    PMCI_L1I,
    PMCI_LLC,
    PMCI_DTLB,
    PMCI_CACHES = 7
};

#define PMCI_CACHE_CONFIG(cache, operation, misses) ((cache) | (operation) << 8 | (misses) << 16)

/* Only reports show what an event means, so a build without them is spared the text. */
#ifdef PMC_COUNTERS_ONLY
#define PMCI_MEANS(text) NULL
#else
#define PMCI_MEANS(text) text
#endif

struct pmci_name {
    const char *name;
    unsigned role;
    uint32_t type; /* a portable name has this code only where the table of CPUs has none */
    unsigned config;
    const char *meaning;
};

#define PMCI_GENERIC(name, role, config, meaning)                   \
    {                                                               \
        name, role, PMCI_TYPE_HARDWARE, config, PMCI_MEANS(meaning) \
    }
#define PMCI_KERNELS(name, config, meaning)                                 \
    {                                                                       \
        name, PMCI_NO_ROLE, PMCI_TYPE_SOFTWARE, config, PMCI_MEANS(meaning) \
    }
#define PMCI_PORTABLE(name, role, cache, operation, misses, perf_name)                       \
    {                                                                                        \
        name, PMCI_SIM_##role, PMCI_TYPE_CACHE, PMCI_CACHE_CONFIG(cache, operation, misses), \
            PMCI_MEANS("whatever the kernel counts as " perf_name " on this CPU")            \
    }
#define PMCI_SIMULATED(name, role)                     \
    {                                                  \
        name, PMCI_SIM_##role, PMCI_TYPE_NONE, 0, NULL \
    }

static const struct pmci_name pmci_names[] = {
    {"time", PMCI_NO_ROLE, PMCI_TYPE_NONE, 0, "monotonic wall time"},
    PMCI_GENERIC("instructions", PMCI_SIM_INSTRUCTIONS, 1, "instructions retired"),
    PMCI_GENERIC("cycles", PMCI_CYCLES, 0, "core cycles, at the current frequency"),
    PMCI_GENERIC("ref-cycles", PMCI_NO_ROLE, 9, "cycles at a fixed reference frequency"),
    PMCI_GENERIC("branches", PMCI_SIM_BRANCHES, 4, "branches retired"),
    PMCI_GENERIC("branch-misses", PMCI_SIM_BRANCH_MISSES, 5, "branches mispredicted"),
    PMCI_PORTABLE("loads", LOADS, PMCI_L1D, 0, 0, "L1-dcache-loads"),
    PMCI_PORTABLE("stores", STORES, PMCI_L1D, 1, 0, "L1-dcache-stores"),
    PMCI_PORTABLE("l1d-accesses", L1D_ACCESSES, PMCI_L1D, 0, 0, "L1-dcache-loads"),
    PMCI_PORTABLE("l1d-misses", L1D_MISSES, PMCI_L1D, 0, 1, "L1-dcache-load-misses"),
    PMCI_PORTABLE("l1i-accesses", L1I_ACCESSES, PMCI_L1I, 0, 0, "L1-icache-loads"),
    PMCI_PORTABLE("l1i-misses", L1I_MISSES, PMCI_L1I, 0, 1, "L1-icache-load-misses"),
    {"l2-accesses", PMCI_SIM_L2_ACCESSES, PMCI_TYPE_NONE, 0, "requests to the L2 cache"},
    {"l2-misses", PMCI_SIM_L2_MISSES, PMCI_TYPE_NONE, 0, "requests that miss the L2 cache"},
    PMCI_PORTABLE("llc-accesses", LLC_ACCESSES, PMCI_LLC, 0, 0, "LLC-loads"),
    PMCI_PORTABLE("llc-misses", LLC_MISSES, PMCI_LLC, 0, 1, "LLC-load-misses"),
    PMCI_PORTABLE("dtlb-misses", DTLB_MISSES, PMCI_DTLB, 0, 1, "dTLB-load-misses"),
    PMCI_SIMULATED("estimated-cycles", ESTIMATED_CYCLES),
    PMCI_SIMULATED("l2-exposed-misses", L2_EXPOSED_MISSES),
    PMCI_SIMULATED("llc-exposed-misses", LLC_EXPOSED_MISSES),
    PMCI_SIMULATED("allocations", ALLOCATIONS),
    PMCI_SIMULATED("allocated-bytes", ALLOCATED_BYTES),
    PMCI_SIMULATED("syscalls", SYSCALLS),
    PMCI_GENERIC("cache-references", PMCI_CACHE_REFERENCES, 2,
                 "accesses to a cache of the kernel's choice"),
    PMCI_GENERIC("cache-misses", PMCI_CACHE_MISSES, 3, "misses of a cache of the kernel's choice"),
    PMCI_GENERIC("bus-cycles", PMCI_NO_ROLE, 6, "cycles of the bus clock"),
    PMCI_GENERIC("stalled-cycles-frontend", PMCI_NO_ROLE, 7, "cycles with nothing to issue"),
    PMCI_GENERIC("stalled-cycles-backend", PMCI_NO_ROLE, 8, "cycles with no room to issue"),
    PMCI_KERNELS("task-clock", PMCI_TASK_CLOCK, "time on a CPU, in the kernel too"),
    PMCI_KERNELS("cpu-clock", PMCI_CPU_CLOCK, "time on a CPU, by that CPU's clock"),
    PMCI_KERNELS("page-faults", PMCI_PAGE_FAULTS, "page faults"),
    PMCI_KERNELS("minor-faults", PMCI_MINOR_FAULTS, "page faults that need no disk"),
    PMCI_KERNELS("major-faults", PMCI_MAJOR_FAULTS, "page faults that wait for a disk"),
    PMCI_KERNELS("alignment-faults", PMCI_ALIGNMENT_FAULTS, "unaligned accesses that trap"),
    PMCI_KERNELS("emulation-faults", PMCI_EMULATION_FAULTS,
                 "instructions that the kernel emulates"),
    PMCI_KERNELS("context-switches", PMCI_CONTEXT_SWITCHES, "times that the thread left its CPU"),
    PMCI_KERNELS("cpu-migrations", PMCI_MIGRATIONS, "moves to another CPU"),
    PMCI_KERNELS("cgroup-switches", PMCI_CGROUP_SWITCHES, "switches to a task of another cgroup"),
};

/* From perf, from the kernel's constants, from PAPI's presets and from Intel's architectural
 * events. */
static const struct {
    const char *synonym, *name;
} pmci_synonyms[] = {
    {"cpu-cycles", "cycles"},
    {"branch-instructions", "branches"},
    {"idle-cycles-frontend", "stalled-cycles-frontend"},
    {"idle-cycles-backend", "stalled-cycles-backend"},
    {"faults", "page-faults"},
    {"cs", "context-switches"},
    {"migrations", "cpu-migrations"},
    {"duration_time", "time"},
    {"REF_CPU_CYCLES", "ref-cycles"},
    {"PAGE_FAULTS_MIN", "minor-faults"},
    {"PAGE_FAULTS_MAJ", "major-faults"},
    {"l3-accesses", "llc-accesses"},
    {"l3-misses", "llc-misses"},
    {"PAPI_TOT_INS", "instructions"},
    {"PAPI_TOT_CYC", "cycles"},
    {"PAPI_REF_CYC", "ref-cycles"},
    {"PAPI_BR_INS", "branches"},
    {"PAPI_BR_MSP", "branch-misses"},
    {"PAPI_LD_INS", "loads"},
    {"PAPI_SR_INS", "stores"},
    {"PAPI_L1_DCA", "l1d-accesses"},
    {"PAPI_L1_DCM", "l1d-misses"},
    {"PAPI_L1_ICA", "l1i-accesses"},
    {"PAPI_L1_ICM", "l1i-misses"},
    {"PAPI_L2_TCA", "l2-accesses"},
    {"PAPI_L2_TCM", "l2-misses"},
    {"PAPI_L3_TCA", "llc-accesses"},
    {"PAPI_L3_TCM", "llc-misses"},
    {"PAPI_TLB_DM", "dtlb-misses"},
    {"INSTRUCTION_RETIRED", "instructions"},
    {"INSTRUCTIONS_RETIRED", "instructions"},
    {"UNHALTED_CORE_CYCLES", "cycles"},
    {"UNHALTED_REFERENCE_CYCLES", "ref-cycles"},
};

/* NULL if there is none. Otherwise `spelling` is `text` as the tables spell it. */
static const struct pmci_name *pmci_name_find(const char *text, const char **spelling)
{
    *spelling = NULL;
    for (size_t i = 0; !*spelling && i < PMCI_LENGTH(pmci_synonyms); i++) {
        if (pmci_same_name(text, pmci_synonyms[i].synonym)) {
            *spelling = pmci_synonyms[i].synonym;
            text = pmci_synonyms[i].name;
        }
    }
    for (size_t i = 0; i < PMCI_LENGTH(pmci_names); i++) {
        if (pmci_same_name(text, pmci_names[i].name)) {
            *spelling = *spelling ? *spelling : pmci_names[i].name;
            return &pmci_names[i];
        }
    }
    return NULL;
}

/* libpfm, and so PAPI, writes perf's names as perf::NAME, PERF_COUNT_HW_NAME or both at once. */
static PMCI_NOINLINE size_t pmci_prefix_length(const char *text)
{
    static const char prefixes[][16] = {"perf::", "PERF_COUNT_HW_", "PERF_COUNT_SW_"};
    size_t length = 0;

    for (size_t i = 0; i < PMCI_LENGTH(prefixes); i++)
        length += pmci_after_name(text + length, prefixes[i]) ? strlen(prefixes[i]) : 0;
    return length;
}

/* Gives an event's name without prefix and modifiers, and returns those from their colon. `base` is
 * empty if they are not perf's, as libpfm's unit masks can change what a name counts. */
static PMCI_NOINLINE const char *pmci_name_split(const char *text, char base[PMCI_NAME_SIZE])
{
    const char *name = text + pmci_prefix_length(text);
    const char *modifiers = name + strcspn(name, ":");

    base[0] = '\0';
    if (modifiers[strspn(modifiers, PMCI_MODIFIER_LETTERS)] == '\0')
        pmci_append(base, PMCI_NAME_SIZE, name);
    base[strcspn(base, ":")] = '\0';
    return modifiers;
}

/* ---- perf's cache names: CACHE[-OPERATION][-RESULT] ---- */

/* Each row is in the kernel's order, and lists the usual spelling first. perf's `L2` is left out,
 * because it means the last level. */
typedef const char *const pmci_spellings[5];

static pmci_spellings pmci_cache_words[PMCI_CACHES] = {
    {"L1-dcache", "l1-d", "l1d", "L1-data"},
    {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    {"LLC"},
    {"dTLB", "d-tlb", "Data-TLB"},
    {"iTLB", "i-tlb", "Instruction-TLB"},
    {"branch", "bpu", "btb", "bpc"},
    {"node"},
};
static pmci_spellings pmci_operation_words[] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};
static pmci_spellings pmci_result_words[] = {{"refs", "reference", "ops", "access"},
                                             {"misses", "miss"}};

/* Steps over one word and its dash, and returns the word's row; -1 if there is none. */
static int pmci_take_word(const char **text, pmci_spellings *rows, size_t row_count)
{
    for (size_t row = 0; row < row_count; row++) {
        for (const char *const *word = rows[row]; *word; word++) {
            const char *rest = pmci_after_name(*text, *word);

            if (rest && (*rest == '\0' || (pmci_fold(*rest) == '-' && rest[1]))) {
                *text = *rest ? rest + 1 : rest;
                return (int)row;
            }
        }
    }
    return -1;
}

/* Returns the config, or -1. The operation and the result may come in either order. */
static int pmci_cache_name_parse(const char *text)
{
    int cache = pmci_take_word(&text, pmci_cache_words, PMCI_CACHES);
    int operation = pmci_take_word(&text, pmci_operation_words, PMCI_LENGTH(pmci_operation_words));
    int result = pmci_take_word(&text, pmci_result_words, PMCI_LENGTH(pmci_result_words));

    if (operation < 0)
        operation = pmci_take_word(&text, pmci_operation_words, PMCI_LENGTH(pmci_operation_words));
    if (cache < 0 || *text)
        return -1;
    return PMCI_CACHE_CONFIG(cache, operation < 0 ? 0 : operation, result == 1);
}

enum {
    PMCI_CACHE_NAMES = PMCI_CACHES * 3 * 2
};

/* The usual spelling of each, for `index` below PMCI_CACHE_NAMES. */
static void pmci_cache_name(unsigned index, char name[PMCI_NAME_SIZE])
{
    unsigned misses = index % 2;

    name[0] = '\0';
    pmci_append(name, PMCI_NAME_SIZE, pmci_cache_words[index / 6][0]);
    pmci_append(name, PMCI_NAME_SIZE, "-");
    pmci_append(name, PMCI_NAME_SIZE, pmci_operation_words[index / 2 % 3][!misses]);
    pmci_append(name, PMCI_NAME_SIZE, misses ? "-misses" : "");
}

#endif
