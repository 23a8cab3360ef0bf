/* The names of the kernel's functions, from /proc/kallsyms. */
#include "symbols.h"

enum {
    LONGEST_FUNCTION = 1 << 20 /* the file gives no sizes */
};

struct kernel_symbol {
    uint64_t address;
    char *name;
};

static struct kernel_symbol *symbols;
static size_t symbol_count;

static int by_address(const void *first, const void *second)
{
    const struct kernel_symbol *a = first;
    const struct kernel_symbol *b = second;

    /* Of several names the last wins, so the plainest goes there. */
    return a->address != b->address ? ORDER(a->address, b->address)
                                    : ORDER(strlen(b->name), strlen(a->name));
}

/* ADDRESS TYPE NAME [MODULE]. Addresses that are hidden read as 0. */
static void take_symbol(char *line)
{
    uint64_t address = strtoull(line, &line, 16);

    if (address && strlen(line) > strlen(" t ") && strchr("tTwW", line[1]))
        *APPEND(symbols, symbol_count) = (struct kernel_symbol){
            address, checked(strndup(line + 3, strcspn(line + 3, ". \t\n")))};
}

static void load_symbols(void)
{
    FILE *file = fopen("/proc/kallsyms", "re");
    char *line = NULL;
    size_t size = 0;

    while (file && getline(&line, &size, file) > 0)
        take_symbol(line);
    if (file)
        fclose(file);
    free(line);
    if (symbol_count > 0)
        qsort(symbols, symbol_count, sizeof *symbols, by_address);
    else
        say("samples in the kernel have no names, as /proc/kallsyms hides its addresses; use sudo, "
            "or "
            "`sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`");
}

struct code kernel_code(uint64_t address)
{
    static bool is_loaded;
    struct code code = {.path = "[kernel]", .symbol = "(kernel)"};
    size_t below;

    if (!is_loaded)
        load_symbols();
    is_loaded = true;
    below = count_up_to(symbols, symbol_count, sizeof *symbols, address);
    if (below > 0 && address - symbols[below - 1].address < LONGEST_FUNCTION)
        code.symbol = symbols[below - 1].name;
    return code;
}
