/* Fixes what would change exact counts from one run to the next: addresses, the size of the
 * environment, lazy binding, and libc's choice of routines. */
#include "internal.h"

#include <inttypes.h>
#include <sys/personality.h>

/* Every x86-64 CPU gets the same routines, and the same sizes at which they change their method. */
#define PINNED_TUNABLES                                                                           \
    "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD,-AVX2,-AVX,-FMA,-FMA4,"    \
    "-BMI1,-BMI2,-LZCNT,-MOVBE,-RTM,-ERMS,-FSRM,-SSSE3,-SSE4_1,-SSE4_2,-AVX_Fast_Unaligned_Load," \
    "-Fast_Rep_String,-Fast_Copy_Backward,-Slow_BSF,-Prefer_ERMS,-Prefer_FSRM,"                   \
    "-Prefer_PMINUB_for_stringop,Fast_Unaligned_Load,Fast_Unaligned_Copy"                         \
    ":glibc.cpu.x86_data_cache_size=0x8000:glibc.cpu.x86_shared_cache_size=0x800000"              \
    ":glibc.cpu.x86_non_temporal_threshold=0x600000:glibc.cpu.name=generic"

static const struct {
    const char *condition, *library;
} string_routines[] = {
    [LIBCS_STRINGS] = {STRINGS_OF_LIBC, NULL},
    [STRINGS_CHARGED] = {STRINGS_BY_LENGTH, "libpmc-by-length.so"},
    [STRINGS_REPLACED] = {STRINGS_PRELOADED, "libpmc-strings.so"},
};

enum {
    MANY_READS = 32, /* of the clock; fewer are seeds and stopwatches */
    VARIABLE_STEP = 256,
    SIZE_STEP = 96 << 10 /* one variable may have 128 KiB */
};

static bool aslr_is_off;

const char *string_routines_missing(enum string_routines strings)
{
    const char *library = string_routines[strings].library;

    if (!library || access(helper_file(library), R_OK) == 0)
        return NULL;
    return text_of("%s is missing; install pmc again, or give --libc-strings",
                   helper_file(library));
}

/* Children inherit the setting. Containers often refuse it. */
static bool turn_aslr_off(void)
{
    const unsigned long query = 0xffffffff;
    int persona = personality(query);

    return persona >= 0 && personality((unsigned long)persona | ADDR_NO_RANDOMIZE) >= 0 &&
           personality(query) & ADDR_NO_RANDOMIZE;
}

/* To a variable that is a list with colons, after what the user has there. */
static void add_to_list(struct environment *environment, const char *name, const char *item)
{
    const char *users = pmci_sys_variable(name);

    environment_set(environment, name, users ? text_of("%s:%s", users, item) : item);
}

static size_t size_of(char *const *strings)
{
    size_t size = 0;

    for (; *strings; strings++)
        size += strlen(*strings) + 1 + sizeof *strings;
    return size;
}

static void set_padding(struct environment *environment, size_t index, const char *value)
{
    char name[32];

    snprintf(name, sizeof name, "PMC_PAD_%03zu", index);
    environment_set(environment, name, value);
}

/* The stack starts below the arguments, the environment and the program's path, and the loader and
 * getenv() walk the variables. So both their size and their number are rounded up. */
static void pad(const struct plan *plan, struct environment *environment)
{
    const char *file = command_file(plan->command[0]);
    size_t missing;
    size_t size;
    char *filler;

    for (size_t i = 0; i < VARIABLE_STEP; i++)
        set_padding(environment, i, NULL);
    missing = VARIABLE_STEP - environment->count % VARIABLE_STEP;
    for (size_t i = 0; i < missing; i++)
        set_padding(environment, i, "");
    size = size_of(environment->list) + size_of(plan->command);
    if (plan->simulates) /* Valgrind adds its own preload, and gives the path as it was typed */
        size += strlen(environment_get(environment, "VALGRIND_LIB")) + strlen(plan->command[0]);
    else
        size += strlen(file ? file : "");
    size = SIZE_STEP - size % SIZE_STEP;
    filler = memset(NEW(char, size), '.', size);
    set_padding(environment, 0, filler);
    free(filler);
}

static void list_batches(FILE *file, const struct region *region)
{
    if (region->operations && region->calls)
        fprintf(file, "%" PRIx64 " %s%c", region->operations / region->calls, region_path(region),
                0);
    for (size_t i = 0; i < region->child_count; i++)
        list_batches(file, region->children[i]);
}

/* Every run gets the file, so that all map the same. */
static void hand_over_batches(const struct plan *plan, const char *folder)
{
    const char *path = path_in(folder, PMCI_BATCHES_FILE);
    FILE *file = fopen(path, "we");

    if (file && plan->old_root)
        list_batches(file, plan->old_root);
    if (!file || fputc(0, file) == EOF || fclose(file) != 0)
        die("cannot write %s: %s; set TMPDIR to a folder with room", path, strerror(errno));
}

/* Through a link, as LD_PRELOAD takes no spaces. */
static void preload(const char *library, const struct folder *folder,
                    struct environment *environment)
{
    const char *link = folder_link(folder, library, helper_file(library));

    if (!link || strpbrk(link, " :"))
        die("cannot preload from %s; set TMPDIR to a folder with no space or colon in its path",
            folder->path);
    add_to_list(environment, "LD_PRELOAD", link);
}

void steady_environment(const struct plan *plan, const struct folder *folder,
                        struct environment *environment)
{
    aslr_is_off = turn_aslr_off();
    environment_set(environment, PMCI_GATE_VARIABLE, "1");
    environment_set(environment, "LD_BIND_NOW", "1");
    add_to_list(environment, "GLIBC_TUNABLES", PINNED_TUNABLES);
    if (string_routines[plan->strings].library)
        preload(string_routines[plan->strings].library, folder, environment);
    hand_over_batches(plan, folder->path);
    pad(plan, environment);
}

/* Those by which libraries choose their code. The simulator hides AVX-512. */
static const char *cpu_features(void)
{
    static const char *const features[] = {"sse4_2", "avx",   "avx2", "fma",
                                           "bmi2",   "asimd", "sve",  "atomics"};
    char cpuinfo[8192];
    char *found = text_of("%s", "");

    pmci_sys_read_text("/proc/cpuinfo", cpuinfo, sizeof cpuinfo);
    for (char *newline; (newline = strchr(cpuinfo, '\n'));)
        *newline = ' ';
    for (size_t i = 0; i < PMCI_LENGTH(features); i++) {
        if (strstr(cpuinfo, text_of(" %s ", features[i])))
            found = text_of("%s%s%s", found, found[0] ? " " : "", features[i]);
    }
    return found;
}

void steady_describe(const struct plan *plan, struct results *results)
{
    const char *users_tunables = pmci_sys_variable("GLIBC_TUNABLES");
    struct program_facts program = program_facts(command_file(plan->command[0]));

    results->conditions[REGION_GLOBS] = plan->regions;
    results->conditions[FUNCTION_GLOBS] = plan->functions;
    results->conditions[FUNCTIONS_BY] = plan->simulates_functions ? BY_SIMULATOR : NULL;
    results->conditions[PLACES] = plan->blames ? "by-line" : NULL;
    results->conditions[INHERIT] = plan->inherit;
    results->conditions[SHARED_FIGURES] = plan->shares_figures ? "yes" : NULL;
    results->conditions[PASSES] = plan->passes ? "yes" : NULL;
    results->conditions[STRING_ROUTINES] =
        program.is_static ? "static" : string_routines[plan->strings].condition;
    if (!plan->is_unmended)
        results->conditions[CLOCK] = plan->repeats ? "repeating" : "real";
    if (plan->simulates && plan->model > 1)
        results->conditions[MODEL] = text_of("%u", plan->model);
    if (results->clock_reads >= MANY_READS)
        results->conditions[CLOCK_STEP] =
            text_of("%" PRIu64, results->clock_time / results->clock_reads);
    results->conditions[TUNABLES] =
        users_tunables ? text_of("%s:pinned", users_tunables) : "pinned";
    results->conditions[ASLR] = aslr_is_off ? "off" : "on";
    results->conditions[CPU_FEATURES] = cpu_features();
    if (!results->report.compiler)
        results->report.compiler = program.compiler;
}
