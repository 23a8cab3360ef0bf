/* program [MODE], for the released header and for today's. Macros make its other builds. */
#define _GNU_SOURCE
#include <pmc.h>

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef TURNS
#define TURNS 50000
#endif
#ifndef MISSPELT
#define MISSPELT "prase"
#endif

static __attribute__((noinline)) void parse(unsigned long turns, int calls)
{
    while (calls-- > 0) {
        PMC_BEGIN("parse");
        pmci_arch_spin(turns);
        PMC_END("parse");
    }
}

/* A gate's own string routines are part of what a baseline has measured. */
static void copy(void)
{
    static char from[4096];
    static char to[4096];
    size_t size = sizeof from - 1;
    PMC_SCOPE("copy");

    PMC_OPAQUE(size);
    PMC_KEEP(memset(from, 'x', size));
    for (int i = 0; i < 20; i++) {
        PMC_KEEP(memcpy(to, from, size));
        PMC_KEEP(strlen(to));
        PMC_KEEP(memchr(to, 'y', size));
    }
}

/* No one process has the percentiles of all three. */
static void family(void)
{
    for (int child = 0; child < 2; child++) {
        if (fork() == 0) {
            parse(child ? 100000 : 10000, child ? 5 : 65);
            exit(0);
        }
        wait(NULL);
    }
    parse(1000, 30);
}

static void touch_pages(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory = mmap(NULL, 200 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    PMC_SCOPE("touch");

    for (size_t i = 0; i < 200; i++)
        memory[i * page] = 1;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";

    if (strcmp(mode, "family") == 0) {
        family();
    } else if (strcmp(mode, "pages") == 0) {
        touch_pages();
    } else {
        parse(TURNS, 1);
        copy();
        PMC_END(MISSPELT); /* a problem, which the baseline has too */
    }
    return 0;
}
