/* Starts so many processes, one after the other, which all have the same 200 regions. */
#include <pmc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void enter_regions(void)
{
    for (int i = 0; i < 200; i++) {
        char name[16];

        snprintf(name, sizeof name, "r%d", i);
        pmc_region_begin(name);
        pmc_region_end(name);
    }
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

    while (count-- > 0 && fork() > 0)
        wait(NULL);
    if (count >= 0)
        enter_regions();
}
