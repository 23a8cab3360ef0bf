/* Regions of the program's own, inside functions and around them. */
#include <pmc.h>

#define APART __attribute__((noinline))

APART static void spin(int turns)
{
    for (int i = 0; i < turns; i++)
        PMC_KEEP(i);
}

APART static void load(void)
{
    PMC_SCOPE("read");
    spin(1000);
    pmc_pause();
    spin(50000);
    pmc_resume();
}

APART static void shared(int turns)
{
    PMC_SCOPE("shared");
    spin(turns);
}

APART static void left(void)
{
    shared(10000);
    PMC_KEEP(0);
}

APART static void right(void)
{
    shared(20000);
    PMC_KEEP(0);
}

APART static void opener(void)
{
    pmc_region_begin("opened");
    PMC_KEEP(0);
}

int main(void)
{
    PMC_BEGIN("all");
    load();
    left();
    right();
    PMC_END("all");
    opener();
    spin(4000);
    pmc_region_end("opened");
}
