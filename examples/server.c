/* A server that never exits, and has no signal handler. Each line of input is a request for that
 * many thousand turns of a loop. `pmc run` reports those that were served when it is stopped.
 *
 *     cc -O2 -DPMC_IMPLEMENTATION server.c && seq 100 | timeout 3 pmc run --interval 1 -- ./a.out
 */
#include <pmc.h>
#include <stdlib.h>
#include <unistd.h>

static void serve(long turns)
{
    PMC_SCOPE("request");
    for (long i = 0; i < turns; i++)
        PMC_KEEP(i);
}

int main(void)
{
    char line[32];

    while (fgets(line, sizeof line, stdin)) {
        serve(1000 * strtol(line, NULL, 10));
        if (printf("served %s", line) < 0 || fflush(stdout) != 0)
            return EXIT_FAILURE;
    }
    pause();
}
