/* A program that notes each of its runs in the file `runs`: counted [WORK]. The digits of WORK are
 * the work of its first run, its second, and so on; the last digit holds for all that follow. */
#include "../support/internals.h"

static size_t earlier_runs(void)
{
    FILE *file = fopen("runs", "a");
    long size = file && fputs("\n", file) >= 0 ? ftell(file) : 0;

    if (size <= 0 || fclose(file) != 0)
        exit(EXIT_FAILURE);
    return (size_t)size - 1;
}

/* It follows the very bytes of the environment, as an interpreter's hash table does. */
static __attribute__((noinline)) void hash_environment(void)
{
    uint64_t hash = 0;
    PMC_SCOPE("environment");

    for (char **variable = environ; *variable; variable++) {
        for (const char *byte = *variable; *byte; byte++)
            hash = hash * 31 + (unsigned char)*byte;
    }
    pmci_arch_spin(1 + hash % 9973);
}

int main(int argc, char **argv)
{
    const char *work = argc > 1 ? argv[1] : "1";
    size_t run = pmci_min(earlier_runs(), strlen(work) - 1);
    unsigned long turns = 10000 * (unsigned long)(work[run] - '0');

    PMC_BEGIN("work");
    pmci_arch_spin(turns);
    PMC_END("work");
    if (getenv("HASH_ENVIRONMENT"))
        hash_environment();
    return 0;
}
