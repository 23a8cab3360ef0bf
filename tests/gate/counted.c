/* A program that notes each of its runs in the file `runs`: counted [WORK [OUTSIDE]]. The digits of
 * WORK are a region's work in its first run, its second, and so on; the last digit holds for all
 * that follow. OUTSIDE is the same for work in no region. */
#include "../support/internals.h"

static size_t earlier_runs(void)
{
    FILE *file = fopen("runs", "a");
    long size = file && fputs("\n", file) >= 0 ? ftell(file) : 0;

    if (size <= 0 || fclose(file) != 0)
        exit(EXIT_FAILURE);
    return (size_t)size - 1;
}

static unsigned long turns_in(size_t run, const char *digits)
{
    return 10000 * (unsigned long)(digits[pmci_min(run, strlen(digits) - 1)] - '0');
}

/* It follows the very bytes of the environment, as an interpreter's hash table does. */
static __attribute__((noinline)) void hash_environment(char **variables)
{
    uint64_t hash = 0;
    PMC_SCOPE("environment");

    for (char **variable = variables; *variable; variable++) {
        for (const char *byte = *variable; *byte; byte++)
            hash = hash * 31 + (unsigned char)*byte;
    }
    pmci_arch_spin(1 + hash % 9973);
}

int main(int argc, char **argv, char **variables)
{
    size_t run = earlier_runs();
    unsigned long turns = turns_in(run, argc > 1 ? argv[1] : "1");

    pmci_arch_spin(turns_in(run, argc > 2 ? argv[2] : "1"));
    PMC_BEGIN("work");
    pmci_arch_spin(turns);
    PMC_END("work");
    if (getenv("HASH_ENVIRONMENT"))
        hash_environment(variables);
    return 0;
}
