/* The tests of revisions change these macros from one commit to the next. */
#include <pmc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PARSE_NAME "parse"
#define PARSE_TURNS 10000
#define EMIT_TURNS 10000
#define OWN_TURNS 10000

static __attribute__((noinline)) void spin(long turns)
{
    for (long i = 0; i < turns; i++)
        PMC_KEEP(i);
}

/* It follows the length and the depth of the path. */
static void walk(const char *path)
{
    for (; path && *path; path++)
        spin(*path == '/' ? 7 : 1);
}

/* An argument is a file, which must be there, and costs as much as it is long. */
static void take(const char *path)
{
    FILE *file = fopen(path, "r");

    if (!file)
        exit(9);
    while (getc(file) != EOF)
        spin(100);
    fclose(file);
}

int main(int argc, char **argv)
{
    const char *extra = getenv("EXTRA_TURNS");
    char *folder = realpath(".", NULL);

    PMC_BEGIN("all");
    spin(OWN_TURNS);
    PMC_BEGIN(PARSE_NAME);
    spin(PARSE_TURNS + (extra ? strtol(extra, NULL, 10) : 0));
    PMC_END(PARSE_NAME);
    PMC_BEGIN("emit");
    spin(EMIT_TURNS);
    for (int i = 1; i < argc; i++)
        take(argv[i]);
    PMC_END("emit");
    walk(__FILE__);
    walk(argv[0]);
    walk(folder);
    walk(getenv("PWD"));
    PMC_END("all");
    free(folder);
    return 0;
}
