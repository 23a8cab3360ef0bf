/* With -DUSES_PMC, its first region comes in the middle of the library's. */
#include <pmc.h>
#include <stdlib.h>

int library_work(int calls, void (*callback)(void));

static void callback(void)
{
#ifdef USES_PMC
    PMC_SCOPE("host");
#endif
}

int main(int argc, char **argv)
{
    int calls = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;

    return library_work(0, callback) || library_work(calls, NULL);
}
