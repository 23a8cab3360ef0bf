/* The hooks of -finstrument-functions, compiled under PMC_FUNCTIONS. `pmc run --functions` lists
 * the functions that are to be regions; protocol.h has the format. */
#ifndef PMCI_OPTIONAL_FUNCTIONS_H
#define PMCI_OPTIONAL_FUNCTIONS_H

#include "../process/api.h"

struct pmci_function {
    uintptr_t offset; /* from the program's entry point, so that it is the same in every run */
    struct pmci_site site;
};

static struct pmci_function pmci_no_function;

/* Open addressing, at most an eighth full, so a function that is no region mostly takes one probe.
 * The name is exported for the command, which learns from it that the program has the hooks. */
struct pmci_function_table {
    struct pmci_function *entries;
    uintptr_t mask, origin;
} pmci_function_table __attribute__((used)) = {&pmci_no_function, 0, 0};

/* Its entry, or the free one where that would go. */
PMCI_INLINE struct pmci_function *pmci_function_at(const struct pmci_function_table *table,
                                                   uintptr_t offset)
{
    uintptr_t index = (uintptr_t)(offset * UINT64_C(0x9e3779b97f4a7c15) >> 32) & table->mask;

    while (table->entries[index].site.name && table->entries[index].offset != offset)
        index = (index + 1) & table->mask;
    return &table->entries[index];
}

PMCI_INLINE struct pmci_site *pmci_function_site(const void *function)
{
    const struct pmci_function_table *table = &pmci_function_table;

    return &pmci_function_at(table, (uintptr_t)function - table->origin)->site;
}

PMCI_UNINSTRUMENTED __attribute__((used)) void __cyg_profile_func_enter(void *function,
                                                                        void *caller)
{
    struct pmci_site *site = pmci_function_site(function);

    (void)caller;
    if (site->name)
        pmci_begin(site);
}

PMCI_UNINSTRUMENTED __attribute__((used)) void __cyg_profile_func_exit(void *function, void *caller)
{
    struct pmci_site *site = pmci_function_site(function);

    (void)caller;
    if (site->name)
        pmci_end(site);
}

/* The list stays mapped, as the names are in it. NULL if there is none for this program. */
static const char *pmci_functions_map(const char *folder, uint64_t *count)
{
    char path[PMCI_PATH_SIZE];
    const char *list;
    uint64_t inode;
    int is_ours;
    int program;

    pmci_path_join(path, sizeof path, folder, PMCI_FUNCTIONS_FILE);
    list = pmci_sys_map_file(path);
    if (!list || !pmci_take_number(&list, 16, &inode))
        return NULL;
    program = pmci_sys_open("/proc/self/exe", O_RDONLY);
    is_ours = pmci_sys_inode(program) == inode;
    pmci_sys_close(program);
    list++;
    return is_ours && pmci_take_number(&list, 16, count) ? list + 1 : NULL;
}

static void pmci_functions_take(const char *list, uint64_t count)
{
    struct pmci_function_table table = {NULL, 7, (uintptr_t)getauxval(AT_ENTRY)};

    while (table.mask < 8 * count)
        table.mask = 2 * table.mask + 1;
    table.entries = (struct pmci_function *)pmci_sys_map((table.mask + 1) * sizeof *table.entries);
    if (!table.entries) {
        pmci_count_loss(PMCI_LOST_TO_MEMORY);
        return;
    }
    memset(table.entries, 0, (table.mask + 1) * sizeof *table.entries); /* no faults in regions */
    for (uint64_t offset; count-- > 0 && pmci_take_number(&list, 16, &offset);) {
        const struct pmci_function function = {(uintptr_t)offset,
                                               {NULL, PMCI_UNUSED_SITE, list + 1}};

        *pmci_function_at(&table, function.offset) = function;
        list += strlen(list) + 1;
    }
    pmci_function_table = table;
}

/* The lowest priority runs before the program's own constructors. */
__attribute__((constructor(101))) static void pmci_functions_load(void)
{
    const char *folder = pmci_command_folder(pmci_sys_variable(PMCI_RUN_VARIABLE));
    int saved_errno = errno;
    uint64_t count = 0;
    const char *list = folder ? pmci_functions_map(folder, &count) : NULL;

    if (list)
        pmci_functions_take(list, count);
    errno = saved_errno;
}

#endif
